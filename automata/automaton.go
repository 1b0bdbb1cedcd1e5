package automata

import (
	"context"

	"github.com/chanopt/chanopt/internal/transit"
)

// Automaton is a model with everything sliced away that does not bear on communication.
type Automaton struct {
	// States are the message states, the initial one first: the messages in transit, whichever
	// channel carries them. A message is its fields, with _ for one that is not tracked.
	States [][]string
	// Transitions are the moves that send or receive, between message states.
	Transitions []Transition
	// Nodes and Edges count the automaton itself, whose nodes also hold locations and tracked variables.
	Nodes, Edges int
	// CutShort says why only a part was built, such as the context's error; nil if all was.
	CutShort error
}

// Transition leads from one message state to another, both by index.
type Transition struct {
	From, To int
	Label    string // such as "user:1 chans[1]!0,1"
}

// AutomatonOptions say which automaton to build. The zero value is the coarse one, which tracks
// locations, what picks a channel and the fields that are matched. It lets any other condition go
// either way, so it has every message state of the model, and may have more.
type AutomatonOptions struct {
	Exact    bool // track every variable and field
	Lossy    bool // a send to a full channel is lost, as under spin -m
	MaxNodes int  // stop at this many; 0 for no limit
}

// Automaton builds the message automaton of the model under this structure. The error is the
// context's, if that ends before anything is built.
func (s *Structure) Automaton(ctx context.Context, options AutomatonOptions) (*Automaton, error) {
	m, placements := s.parts()
	analysed, err := m.inner().Analysed(ctx)
	if err != nil {
		return nil, err
	}
	built := transit.Build(ctx, transit.Subject{Survey: analysed.Survey, Structure: placements},
		transit.Options{Exact: options.Exact, Lossy: options.Lossy, MaxNodes: options.MaxNodes})
	a := &Automaton{States: built.States, Nodes: built.Nodes, Edges: built.Edges, CutShort: built.CutShort}
	for _, t := range built.Transitions {
		a.Transitions = append(a.Transitions, Transition{t.From, t.To, t.Label()})
	}
	return a, nil
}

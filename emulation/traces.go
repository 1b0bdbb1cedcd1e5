package emulation

import (
	"context"

	"github.com/chanopt/chanopt/automata"
	"github.com/chanopt/chanopt/internal/handle"
	"github.com/chanopt/chanopt/internal/prove"
	"github.com/chanopt/chanopt/internal/trail"
	"github.com/chanopt/chanopt/internal/transit"
)

// Run is a sequence of statements in one of the two structures.
type Run struct {
	InCandidate bool
	Steps       []Step
	// Cycle is -1 for a finite run. Otherwise Steps[Cycle:] repeat forever, or the last state does.
	Cycle int
}

// Step is one statement of a run.
type Step struct {
	Process   string // such as relay:1
	Statement string
	At        automata.Position
	// Channel and Message are what a send or a receive moves.
	Channel string
	Message []string
	Changes []string // such as "x = 2"
}

func newRun(t *trail.Trail, start int, inCandidate bool) *Run {
	run := &Run{InCandidate: inCandidate, Cycle: t.Cycle}
	for i, s := range t.Steps[start:] {
		if s.Implicit {
			if start+i < t.Cycle {
				run.Cycle--
			}
			continue
		}
		step := Step{Process: s.Instance, Statement: s.Text, At: automata.Position(s.Span.Position())}
		if s.Message != nil {
			step.Channel, step.Message = s.Message.Channel, s.Message.Values
		}
		for _, change := range s.Changes {
			step.Changes = append(step.Changes, change.String())
		}
		run.Steps = append(run.Steps, step)
	}
	return run
}

// Illustrate returns one typical difference sub-trace and its emulation: the same statements in
// another order, from the same state. It takes little time on a model of any size, and returns
// nil twice if it finds none.
func (c *Comparison) Illustrate(ctx context.Context) (difference, emulation *Run) {
	r, _ := (*handle.Comparison)(c).Parts()
	if r.Initial == nil {
		return nil, nil
	}
	e := prove.FindExample(ctx, r)
	if e == nil {
		return nil, nil
	}
	return newRun(e.Difference, e.Start, e.InCandidate), newRun(e.Emulation, e.Start, !e.InCandidate)
}

// SubTrace is a path that only one message automaton has, between message states that both have.
// It goes by messages alone: whether its emulation has the same effect on a property is what
// an [Answer] says.
type SubTrace struct {
	InCandidate bool
	From, To    []string // the messages in transit
	Moves       []string // such as "user:1 chans[1]!0,1"
	// Emulation has the same ends in the other automaton, and if possible the same statements.
	Emulation []string
	Emulated  bool // false if the other automaton has no such path
}

// SubTraces builds both message automata, and returns a shortest difference sub-trace for each
// pair of ends. It reports whether those are all: it lists at most 1,000, and none if an automaton
// outgrows maxNodes (0 for no limit) or the context.
func (c *Comparison) SubTraces(ctx context.Context, maxNodes int) (traces []SubTrace, all bool) {
	pair, ok := (*handle.Comparison)(c).Automata(ctx, transit.Options{MaxNodes: maxNodes})
	if !ok {
		return nil, false
	}
	d := transit.Compare(ctx, pair)
	for _, s := range d.SubTraces {
		states := d.Automata[s.Side].States
		traces = append(traces, SubTrace{
			InCandidate: s.Side == 1, From: states[s.Path[0].From], To: states[s.Path[len(s.Path)-1].To],
			Moves: transit.Labels(s.Path), Emulation: transit.Labels(s.Emulation), Emulated: s.Likeness != transit.NotEmulated,
		})
	}
	return traces, !d.Partial
}

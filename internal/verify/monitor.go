package verify

import (
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/buchi"
	"github.com/chanopt/chanopt/internal/claim"
	"github.com/chanopt/chanopt/internal/machine"
	"github.com/chanopt/chanopt/internal/model"
)

// monitor is an automaton that reads the states of a run, and accepts the violations.
type monitor struct {
	automaton *buchi.Automaton
	atoms     []*model.Expr

	endless     bool // a run that ends is dropped, and does not repeat its last state
	labels      bool // an accept label in a process accepts too
	cycles      bool // the sink is not the only way to be violated
	countsSteps bool // repeating a state may change the verdict
	timeout     bool // an atom reads timeout
}

// newMonitor returns nil for a property that needs none.
func newMonitor(ctx context.Context, p *model.Program, property *model.Property) (*monitor, error) {
	always := buchi.State{Edges: []buchi.Edge{{To: 0}}}
	switch property.Kind {
	case model.Acceptance:
		return &monitor{automaton: &buchi.Automaton{States: []buchi.State{always}, Sink: buchi.NoSink}, labels: true, cycles: true}, nil
	case model.Progress:
		stalls := buchi.Edge{Cond: buchi.Cond{{Atom: 0}}, To: 1}
		states := []buchi.State{{Edges: append(always.Edges, stalls)}, {Accepting: true, Edges: []buchi.Edge{stalls}}}
		return &monitor{
			automaton: &buchi.Automaton{States: states, Sink: buchi.NoSink},
			atoms:     []*model.Expr{{Op: model.OpNonProgress}}, cycles: true, endless: true,
		}, nil
	case model.Formula, model.Claim:
		return claimMonitor(ctx, p, property)
	}
	return nil, nil
}

func claimMonitor(ctx context.Context, p *model.Program, property *model.Property) (*monitor, error) {
	c, err := claim.Compile(ctx, property)
	if err != nil {
		return nil, err
	}
	m := &monitor{automaton: c.Automaton, atoms: c.Atoms, countsSteps: !c.StutterInvariant}
	m.labels = slices.ContainsFunc(p.Proctypes, func(t *model.Proctype) bool {
		return slices.ContainsFunc(t.Locations, func(l *model.Location) bool { return l.Accept })
	})
	m.cycles = m.labels || !c.Safety
	m.timeout = slices.ContainsFunc(c.Reads().Control, func(e *model.Expr) bool { return e.Op == model.OpTimeout })
	return m, nil
}

// read appends the values of the atoms in the runner's state.
func (m *monitor) read(letter []bool, r *machine.Runner, timeout bool) []bool {
	for _, atom := range m.atoms {
		letter = append(letter, r.Holds(atom, timeout) == machine.Yes)
	}
	return letter
}

func (m *monitor) accepts(state int, r *machine.Runner) bool {
	return m.automaton.States[state].Accepting || m.labels && r.Accepting()
}

package trail

import (
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/text/source"
)

// Statements returns the steps, from one on, that stand for a statement of the model, and where
// among them the cycle starts.
func (t *Trail) Statements(from int) (steps []Step, cycle int) {
	cycle = NoCycle
	for i := from; i <= len(t.Steps); i++ {
		if i == t.Cycle {
			cycle = len(steps)
		}
		if i < len(t.Steps) && !t.Steps[i].Implicit {
			steps = append(steps, t.Steps[i])
		}
	}
	return steps, cycle
}

// Messages returns the run with only its sends and receives, the steps that fail, and the first of the cycle.
func (t *Trail) Messages() *Trail {
	cut := *t
	steps, cycle := t.Statements(0)
	cut.Steps, cut.Cycle = nil, NoCycle
	for i, s := range steps {
		if i == cycle {
			cut.Cycle = len(cut.Steps)
		}
		if i == cycle || s.Message != nil || s.Failure.Fault != machine.NoFault {
			cut.Steps = append(cut.Steps, s)
		}
	}
	if cycle == len(steps) {
		cut.Cycle = len(cut.Steps)
	}
	return &cut
}

// Call is a use of an inline or a macro.
type Call struct {
	Name   string
	Inline bool
	Span   source.Span // of the use
}

// Calls returns the inlines and macros that the step stands in, innermost first.
func (s Step) Calls() []Call { return CallsOf(s.Span) }

// Calls is as for a Step.
func (r Resting) Calls() []Call { return CallsOf(r.Span) }

// CallsOf returns the inlines and macros that hold the whole of a statement, innermost first.
func CallsOf(at source.Span) (calls []Call) {
	toTheEnd := at.Last().Expansions()
	for _, x := range at.Expansions() {
		if slices.Contains(toTheEnd, x) {
			calls = append(calls, Call{x.Name, x.Kind == source.InlineBody, x.Use})
		}
	}
	return calls
}

// Assignments spells each change of a step.
func (s Step) Assignments() []string {
	var all []string
	for _, change := range s.Changes {
		all = append(all, change.String())
	}
	return all
}

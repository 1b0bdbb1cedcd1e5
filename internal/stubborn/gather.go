package stubborn

import (
	"slices"

	"github.com/chanopt/chanopt/internal/machine"
	"github.com/chanopt/chanopt/internal/model"
	"github.com/chanopt/chanopt/internal/moves"
)

// OpeningOf returns the opening of a move, given whether its first step offered a rendezvous.
func OpeningOf(steps []machine.Step, rendezvous bool) Opening {
	o := Opening{Pid: steps[0].Pid, Edge: steps[0].Edge}
	if rendezvous && len(steps) > 1 {
		o.Partner, o.PartnerEdge = steps[1].Pid, steps[1].Edge
	}
	return o
}

// OpeningOfMove is OpeningOf for a move that an Enumerator made. Only a rendezvous changes process.
func OpeningOfMove(m *moves.Move) Opening {
	steps := m.Steps
	return OpeningOf(steps, len(steps) > 1 && steps[1].Pid != steps[0].Pid && steps[0].Edge.Action == model.Send)
}

// Gather returns the transitions of a runner's state, with timeout false and with their footprints.
// It leaves the runner as it found it.
func Gather(r *machine.Runner) []*Transition {
	var transitions []*Transition
	var made [][]machine.Step
	enumerator := moves.New(r)
	for pid := range r.Layout().Processes {
		enumerator.EachOf(pid, func(m *moves.Move) bool {
			opening := OpeningOfMove(m)
			if !slices.ContainsFunc(transitions, func(t *Transition) bool { return t.Opening == opening }) {
				transitions = append(transitions, &Transition{Opening: opening, Sure: m.Sure})
			}
			made = append(made, slices.Clone(m.Steps))
			return true
		})
	}
	for _, steps := range made {
		opening := OpeningOfMove(&moves.Move{Steps: steps})
		t := transitions[slices.IndexFunc(transitions, func(t *Transition) bool { return t.Opening == opening })]
		t.AddMove(steps)
		mark := r.Mark()
		r.Footprint = &t.Footprint
		for i, step := range steps {
			Record(r, step, i == 0)
			r.Take(step)
		}
		r.Footprint = nil
		r.Undo(mark)
	}
	return transitions
}

// Record adds to the runner's footprint what decides that a step, about to be taken, is possible.
// Inside a sequence that is every edge of the location, for they all decide where the move can end.
func Record(r *machine.Runner, step machine.Step, opens bool) {
	if opens || r.Offering() {
		r.Justify(step)
	} else {
		r.Steps(nil, false)
	}
}

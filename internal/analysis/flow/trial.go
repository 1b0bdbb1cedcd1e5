package flow

import (
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// Trial takes single arcs again, with the value of one more slot known. It is for one goroutine.
type Trial struct {
	survey  *Survey
	runners map[bool]*machine.Runner // by whether _pid is known
}

// NewTrial returns a trial of the survey's arcs.
func (s *Survey) NewTrial() *Trial { return &Trial{s, map[bool]*machine.Runner{}} }

// First returns the value that a global slot starts with.
func (s *Survey) First(slot int) int32 { return s.base.State()[slot] }

// After returns what a slot holds after an arc, which may be machine.Unknown. It reports false if the
// arc cannot be taken while the slot holds the given value.
func (t *Trial) After(in *Instance, arc *Arc, slot int, value int32) (int32, bool) {
	if !machine.Covers(arc.Reads, slot) && !machine.Covers(arc.Writes, slot) {
		return value, true
	}
	r := t.runnerOf(in)
	defer r.Undo(r.Mark())
	in.Graph.Assume(r, arc.From)
	r.Set(r.Layout().Processes[in.Index].Base, int32(arc.From.Location.ID))
	r.Set(slot, value)
	// In a rendezvous a receive yields to nothing but other receives.
	if takeable, _ := r.Takeable(in.Index, arc.Edge); takeable == machine.No && arc.Edge.Action != model.Receive {
		return value, false
	}
	r.Take(machine.Step{Pid: in.Index, Edge: arc.Edge})
	return r.State()[slot], true
}

func (t *Trial) runnerOf(in *Instance) *machine.Runner {
	if t.runners[in.ExactPid] == nil {
		r := t.survey.NewRunner(machine.View{Unknowns: true, Alone: true, AnyPid: !in.ExactPid}, true)
		for i, slot := range r.Layout().Slots {
			if slot.Var != nil && t.survey.Unfolding.ranks[slot.Var.ID] != constant {
				r.Set(i, machine.Unknown)
			}
		}
		r.Forget()
		t.runners[in.ExactPid] = r
	}
	return t.runners[in.ExactPid]
}

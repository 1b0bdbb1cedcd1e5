package stubborn

import (
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// Independent returns a process whose enabled moves are a stubborn set of invisible moves by
// themselves, or -1. It is the cheap test: it goes by all that the other processes can ever do,
// and runs no move. Processes from the given pid down are tried; the caller must see that the one
// returned can move, and otherwise ask again from below it. If the state has unknown values, the answer
// is for each state that it stands for, that the model reaches, and in which the process can move.
func (a *Analysis) Independent(r *machine.Runner, from int) int {
	if a.full {
		return -1
	}
	s := a.scene(r.Layout())
	a.choice.nodes = append(a.choice.nodes[:0], make([]*flow.Node, len(s.processes))...)
	var room [8]machine.Step
	for pid := min(from, len(s.processes)-1); pid >= 0 && !a.full; pid-- {
		if len(r.StepsOf(room[:0], pid, false)) == 0 {
			continue // to see this costs less than to find its node
		}
		if a.anonymous && pid > 0 && r.Location(pid) == s.processes[pid].Type.Final {
			return pid
		}
		if o := s.nextAccess(s.processes[pid], s.nodeOf(r, pid)); (o.private || s.isIndependent(r, pid, o)) && !a.full {
			return pid
		}
	}
	return -1
}

// nodeOf finds the node of a process once in a call of Independent, and only if that needs it.
func (s *scene) nodeOf(r *machine.Runner, pid int) *flow.Node {
	nodes := s.choice.nodes
	if nodes[pid] == nil {
		nodes[pid] = s.node(s.processes[pid], r.State())
	}
	return nodes[pid]
}

func (s *scene) isIndependent(r *machine.Runner, pid int, o *nextAccess) bool {
	if o.entangled || o.visible {
		return false
	}
	for i := range s.processes {
		if other := (o.rival + i) % len(s.processes); other != pid && o.conflicts(s.futureOf(r, other)) {
			o.rival = other
			return false
		}
	}
	// A send that finds its buffer full, or a receive that finds nothing, is enabled by the other end.
	for _, arc := range s.nodeOf(r, pid).Arcs {
		if arc.Edge.Message == nil {
			continue
		}
		if takeable, _ := r.Takeable(pid, arc.Edge); takeable == machine.Yes {
			continue
		}
		othersUse := func(c *machine.Channel) bool {
			// What is added behind a first message cannot help a statement that looks no further.
			if r.Len(c) > 0 && !arc.Edge.Message.Random && arc.Edge.Action == model.Receive {
				return s.othersWrite(r, pid, c.Head(), c.Head())
			}
			return s.othersWrite(r, pid, c.Head(), c.Tail())
		}
		if a := s.action(s.processes[pid], arc); slices.ContainsFunc(a.sends, othersUse) || slices.ContainsFunc(a.receives, othersUse) {
			return false
		}
	}
	return true
}

func (s *scene) futureOf(r *machine.Runner, pid int) *future {
	return s.future(s.processes[pid], s.nodeOf(r, pid))
}

func (o *nextAccess) conflicts(h *future) bool {
	return meets(o.nextReads, h.writes) || meets(o.nextWrites, h.writes) || meets(o.nextWrites, h.reads)
}

func (s *scene) othersWrite(r *machine.Runner, pid, first, last int) bool {
	for other := range s.processes {
		if other != pid && s.futureOf(r, other).writes.HasAnyOf(first, last) {
			return true
		}
	}
	return false
}

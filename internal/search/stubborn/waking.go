package stubborn

import (
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/meaning/machine"
)

// A process that Independent has returned writes nothing that another reads to see if it can move. It
// can still let one move that was blocked, in the two ways below. Both are asked straight after it.

// MayWakeContender reports whether the next move of a process may serve one end of a buffer, while
// several processes may yet use the other end. One of them could then be woken and blocked again without end.
func (a *Analysis) MayWakeContender(r *machine.Runner, pid int) bool {
	s := a.scene(r.Layout())
	contended := func(end int) bool {
		others, users := 0, 0
		for user := range s.processes {
			if f := s.futureOf(r, user); f.writes.Has(end) {
				if users++; user != pid {
					others++
				}
				if f.spawns { // it may be its offspring that do
					users++
				}
			}
		}
		return others > 0 && users > 1
	}
	return s.anyNextArc(r, pid, func(p *process, arc *flow.Arc) bool {
		next := s.action(p, arc)
		return slices.ContainsFunc(next.sends, func(c *machine.Channel) bool { return contended(c.Head()) }) ||
			slices.ContainsFunc(next.receives, func(c *machine.Channel) bool { return contended(c.Tail()) })
	})
}

// MayWakeSender reports whether the next move of a process may take it to a receive from a rendezvous that exists.
func (a *Analysis) MayWakeSender(r *machine.Runner, pid int) bool {
	s := a.scene(r.Layout())
	return s.hasRendezvous && s.anyNextArc(r, pid, func(p *process, arc *flow.Arc) bool { return len(s.waitingAt(p, arc.Edge.To)) > 0 })
}

// anyNextArc errs towards true once the tables are full.
func (s *scene) anyNextArc(r *machine.Runner, pid int, is func(*process, *flow.Arc) bool) bool {
	p, n := s.processes[pid], s.nodeOf(r, pid)
	return slices.ContainsFunc(s.nextAccess(p, n).arcs, func(arc *flow.Arc) bool { return is(p, arc) }) || s.full
}

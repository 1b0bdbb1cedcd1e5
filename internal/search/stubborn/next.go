package stubborn

import (
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// nextAccess is what a process may touch in its next move from a node, whatever the state is.
type nextAccess struct {
	// next covers every move that can begin at the node, enabled or not.
	nextReads, nextWrites []machine.Range
	arcs                  []*flow.Arc
	// private is set if those moves touch nothing but locals that no one else can see.
	private bool
	// entangled is set if those ranges do not say all: for a rendezvous, a death or a trap.
	entangled bool
	visible   bool
	// rival is the process that last kept those moves from being independent, and is likely to again.
	rival int
}

func (s *scene) nextAccess(p *process, n *flow.Node) *nextAccess {
	if o := *entry(&p.nextAccesses, n.ID); o != nil {
		return o
	}
	o := &nextAccess{entangled: n.Location == p.Type.Final}
	spawns := false
	for _, at := range nodesOfMove(n) {
		o.entangled = o.entangled || s.trap(p, at) != nil
		for _, arc := range at.Arcs {
			if s.full {
				return &nextAccess{entangled: true}
			}
			a := s.action(p, arc)
			o.arcs = append(o.arcs, arc)
			o.nextReads, o.nextWrites = append(o.nextReads, a.reads...), append(o.nextWrites, a.writes...)
			rendezvous := slices.ContainsFunc(a.sends, isRendezvous) || slices.ContainsFunc(a.receives, isRendezvous)
			o.entangled = o.entangled || rendezvous
			if a.spawns != nil {
				spawns = true
				o.addStartOf(a.spawns)
			}
		}
	}
	o.nextReads, o.nextWrites = slices.Clone(flow.Merge(o.nextReads)), slices.Clone(flow.Merge(o.nextWrites))
	s.spend(int64(nextAccessBytes + entryBytes*(len(o.nextReads)+len(o.nextWrites)+len(o.arcs))))
	// The move may go on to use a channel that it has itself created.
	o.entangled = o.entangled || spawns && machine.Covers(o.nextReads, machine.ChannelTable)
	o.visible = meets(o.nextWrites, s.visible)
	o.private = !o.entangled && !o.visible && !s.remotelyRead[p.Type] &&
		s.allPrivate(p, o.nextReads) && s.allPrivate(p, o.nextWrites)
	p.nextAccesses[n.ID] = o
	return o
}

// addStartOf adds what the initialisers of a new process read. The rest of a run is in the process
// table, which it writes: every other run and death writes that too, and a sender that asks
// whether a receiver waits reads it.
func (o *nextAccess) addStartOf(t *model.Proctype) {
	for _, v := range t.Locals {
		for _, init := range v.Init {
			init.Walk(func(e *model.Expr) {
				o.nextReads, o.entangled = append(o.nextReads, flow.GlobalSlots(e)...), o.entangled || model.Outside.Has(e)
			})
		}
	}
}

// nodesOfMove returns a node, and those that a move from it may pass through.
func nodesOfMove(n *flow.Node) []*flow.Node {
	nodes, seen := []*flow.Node{n}, map[*flow.Node]bool{n: true}
	for i := 0; i < len(nodes); i++ {
		for _, arc := range nodes[i].Arcs {
			if arc.Edge.Control != model.Anyone && !seen[arc.To] {
				nodes, seen[arc.To] = append(nodes, arc.To), true
			}
		}
	}
	return nodes
}

func isRendezvous(c *machine.Channel) bool { return c.Capacity == 0 }

func (s *scene) allPrivate(p *process, ranges []machine.Range) bool {
	return !slices.ContainsFunc(ranges, func(r machine.Range) bool {
		return r.First < p.Locals || r.Last >= p.Locals+p.Type.LocalSize
	})
}

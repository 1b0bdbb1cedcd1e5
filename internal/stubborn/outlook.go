package stubborn

import (
	"slices"

	"github.com/chanopt/chanopt/internal/bitset"
	"github.com/chanopt/chanopt/internal/flow"
	"github.com/chanopt/chanopt/internal/machine"
	"github.com/chanopt/chanopt/internal/model"
)

// outlook is what a process may touch from one node on, whatever the state is.
type outlook struct {
	// next covers every move that can begin at the node, enabled or not.
	nextReads, nextWrites []machine.Range
	// private is set if those moves touch nothing but locals that no one else can see.
	private bool
	// shakesHands is set if one of them may involve a rendezvous, the process table or a trap.
	shakesHands bool
	visible     bool
	ever        *horizon
	// trap stands for the impossible edges whose conditions may be fatal errors; nil if there are none.
	trap *action
	// rival is the process that last kept those moves from being independent, and is likely to again.
	rival int
}

// horizon covers all that a process and its descendants can ever do from a node.
type horizon struct {
	reads, writes  bitset.Set
	spawns, mayEnd bool
}

func (s *scene) outlook(p *process, n *flow.Node) *outlook {
	if missing := n.ID + 1 - len(p.outlooks); missing > 0 {
		p.outlooks = append(p.outlooks, make([]*outlook, missing)...)
	}
	if p.outlooks[n.ID] != nil {
		return p.outlooks[n.ID]
	}
	o := &outlook{trap: s.trapAt(p, n)}
	o.shakesHands = n.Location == p.Type.Final || o.trap != nil
	for _, a := range s.actionsFrom(p, n, func(arc *flow.Arc) bool { return arc.Edge.Control != model.Anyone }) {
		o.nextReads, o.nextWrites = append(o.nextReads, a.reads...), append(o.nextWrites, a.writes...)
		rendezvous := slices.ContainsFunc(slices.Concat(a.sends, a.receives), func(c *machine.Channel) bool { return c.Capacity == 0 })
		o.shakesHands = o.shakesHands || rendezvous || a.spawns != nil
	}
	o.nextReads, o.nextWrites = flow.Merge(o.nextReads), flow.Merge(o.nextWrites)
	o.visible = meets(o.nextWrites, s.visible)
	o.private = !o.shakesHands && !o.visible && !s.remotelyRead[p.Type] &&
		s.allPrivate(p, o.nextReads) && s.allPrivate(p, o.nextWrites)
	p.outlooks[n.ID] = o
	return o
}

// actionsFrom returns the actions at a node, and at all that it leads to by arcs for which follow is true.
func (s *scene) actionsFrom(p *process, n *flow.Node, follow func(*flow.Arc) bool) []*action {
	var actions []*action
	nodes, seen := []*flow.Node{n}, map[*flow.Node]bool{n: true}
	for i := 0; i < len(nodes); i++ {
		for _, arc := range nodes[i].Arcs {
			actions = append(actions, s.action(p, arc))
			if follow(arc) && !seen[arc.To] {
				nodes, seen[arc.To] = append(nodes, arc.To), true
			}
		}
	}
	return actions
}

func (s *scene) allPrivate(p *process, ranges []machine.Range) bool {
	return !slices.ContainsFunc(ranges, func(r machine.Range) bool {
		return r.First < p.Locals || r.Last >= p.Locals+p.Type.LocalSize
	})
}

func (s *scene) horizon(p *process, n *flow.Node) *horizon {
	o := s.outlook(p, n)
	if o.ever == nil {
		s.fillHorizons(p)
	}
	return o.ever
}

// fillHorizons gives every node that the graph has so far its horizon, one per component.
func (s *scene) fillHorizons(p *process) {
	components := p.graph.Components()
	byComponent := make([]*horizon, len(components.Cyclic))
	for _, id := range components.Order {
		n, h := p.graph.Nodes[id], &byComponent[components.Of[id]]
		if o := s.outlook(p, n); o.ever != nil {
			*h = o.ever // all that it leads to was there when it was filled
			continue
		}
		if *h == nil {
			*h = &horizon{reads: bitset.New(len(s.layout.Slots)), writes: bitset.New(len(s.layout.Slots))}
		}
		if n.Location == p.Type.Final && !s.machine.Options.Immortal {
			(*h).add(s.deathOf(p))
		}
		if trap := p.outlooks[id].trap; trap != nil {
			(*h).add(trap)
		}
		for _, arc := range n.Arcs {
			a := s.action(p, arc)
			if (*h).add(a); a.spawns != nil {
				(*h).add(s.future(a.spawns))
			}
			if later := byComponent[components.Of[arc.To.ID]]; later != nil && later != *h {
				(*h).reads.Union(later.reads)
				(*h).writes.Union(later.writes)
				(*h).spawns, (*h).mayEnd = (*h).spawns || later.spawns, (*h).mayEnd || later.mayEnd
			}
		}
		p.outlooks[id].ever = *h
	}
}

func (h *horizon) add(a *action) {
	for _, r := range a.reads {
		h.reads.AddRange(r.First, r.Last)
	}
	for _, r := range a.writes {
		h.writes.AddRange(r.First, r.Last)
	}
	h.spawns, h.mayEnd = h.spawns || a.spawns != nil, h.mayEnd || a.mayEnd
}

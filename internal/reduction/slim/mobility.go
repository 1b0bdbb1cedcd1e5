package slim

import (
	"iter"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/analysis/overlap"
	"github.com/chanopt/chanopt/internal/base/bitset"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/text/source"
)

// sharing says what the processes have in common.
type sharing struct {
	overlap   *overlap.Overlap // set by join
	accesses  map[*model.Var][]access
	awaited   []bitset.Set          // by instance: the slots for which another process may wait
	inControl map[*flow.Node][]step // the steps that lead to a node within a move
	orders    map[int]*order
	trial     *flow.Trial
	unblocked map[*model.Location]bool
	current   *mobility
}

// access is a step that touches some slots of one global.
type access struct {
	step
	machine.Range
	writes bool
}

// mobility decides which steps are movers, under some assumptions.
type mobility struct {
	*proof
	*sharing
	// hunts is set if runs may be lost. A mover then only has to be invisible.
	hunts bool
	hope  *hope // nil if nothing is left to a search
	left  map[*flow.Node]error
	moves map[*flow.Arc]*move
	early map[[2]int]bool // for a certificate: the joined edges that have been put off, with their proctypes
}

// movers returns the mobility that joined steps are checked with.
func (p *proof) movers() *mobility {
	if p.sharing == nil {
		p.sharing = p.newSharing()
		p.assume(p.setting.OnlyGains && p.kind.may.joinSteps, nil)
	}
	return p.sharing.current
}

// assume starts afresh with other assumptions.
func (p *proof) assume(hunts bool, h *hope) *mobility {
	if p.sharing == nil {
		p.sharing = p.newSharing()
	}
	p.sharing.current = &mobility{p, p.sharing, hunts, h, map[*flow.Node]error{}, map[*flow.Arc]*move{}, map[[2]int]bool{}}
	return p.sharing.current
}

// demands reports whether a condition which only keeps runs from being lost has to hold.
func (m *mobility) demands(c condition) bool { return !m.hunts && m.waived != c }

func (p *proof) newSharing() *sharing {
	sh := &sharing{
		trial: p.survey.NewTrial(), unblocked: p.survey.Unblocked(nil),
		accesses: map[*model.Var][]access{}, inControl: map[*flow.Node][]step{}, orders: map[int]*order{},
	}
	add := func(s step, ranges []machine.Range, writes bool) {
		for v, r := range p.globalsIn(ranges) {
			sh.accesses[v] = append(sh.accesses[v], access{s, r, writes})
		}
	}
	for _, in := range p.survey.Instances {
		for _, arc := range in.Graph.Arcs {
			s := step{in, arc}
			add(s, arc.Reads, false)
			add(s, arc.Writes, true)
			if arc.Edge.Control != model.Anyone { // whether the move goes on depends on what comes next
				sh.inControl[arc.To] = append(sh.inControl[arc.To], s)
				add(s, arc.To.Tests.Reads, false)
			}
			if child := in.Child(arc); child != nil {
				add(s, child.Opening.Reads, false)
			}
		}
		awaited := p.newSlotSet()
		for _, n := range in.Graph.Nodes {
			if n.MayBlock {
				machine.AddRanges(awaited, n.Tests.Reads)
			}
		}
		sh.awaited = append(sh.awaited, awaited)
	}
	sh.awaited = p.ofOthers(sh.awaited)
	return sh
}

// globalsIn yields the globals that some ranges touch, with the part of each.
func (p *proof) globalsIn(ranges []machine.Range) iter.Seq2[*model.Var, machine.Range] {
	return func(yield func(*model.Var, machine.Range) bool) {
		for _, r := range ranges {
			for slot := r.First; slot <= r.Last; slot++ {
				if v := p.survey.Layout.Slots[slot].Var; v != nil && v.Owner == nil {
					part := machine.Range{First: slot, Last: min(r.Last, machine.GlobalSlot(v)+v.Size-1)}
					if slot = part.Last; !yield(v, part) {
						return
					}
				}
			}
		}
	}
}

// takes reports whether another process may take a step while one stands at a place. Under weak fairness
// a lock counts for nothing: a process may starve for want of it in just the states that go.
func (m *mobility) takes(at place, s step) bool {
	if m.visible.fair && m.waived != noStarving {
		return s.in != at.in || s.in.Many
	}
	return m.overlap.Takes(at.in, at.Node, s.in, s.Arc)
}

// checkData proves that an access is invisible, and independent of what others do while the process stands at a place.
func (m *mobility) checkData(at place, own flow.Access, span source.Span) error {
	if slot, seen := firstIn(m.visible.slots, own.Writes); seen {
		return m.refuse(private, span, "a property or another process watches `%s`", m.survey.Layout.Slots[slot].Var.Name)
	}
	if v := m.contested(at, own.Reads, false); v != nil {
		return m.refuse(private, span, "another process may write `%s` meanwhile", v.Name)
	}
	if v := m.contested(at, own.Writes, true); v != nil {
		return m.refuse(private, span, "another process may use `%s` meanwhile", v.Name)
	}
	return nil
}

func (m *mobility) contested(at place, ranges []machine.Range, writes bool) *model.Var {
	for v, r := range m.globalsIn(ranges) {
		if !m.hunts && slices.ContainsFunc(m.accesses[v], func(a access) bool {
			return (writes || a.writes) && a.First <= r.Last && r.First <= a.Last && m.takes(at, a.step)
		}) {
			return v
		}
	}
	return nil
}

// mayHoldUp reports whether a step may make another process wait, as taking a lock does.
func (m *mobility) mayHoldUp(s step) bool {
	_, awaited := firstIn(m.awaited[s.in.Index], s.Writes)
	return awaited || m.rendezvousReceive(s.Edge.From, func(int) bool { return true }) != nil ||
		slices.ContainsFunc(m.channelsAt(s.Edge), func(number int) bool {
			return m.traffic.Find(number, func(u *flow.Site) bool {
				return (u.By != s.in || s.in.Many) && (u.Looks() || u.Does(s.Edge.Action))
			}) != nil
		})
}

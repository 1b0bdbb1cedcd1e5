package edits

import (
	"slices"
	"sync"

	"github.com/chanopt/chanopt/internal/check/survey"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// overlap says what others may do while a process stands at a node. At a node that it passes in control, it
// stands for the state in which that move began.
type overlap struct {
	*side
	locks   []func() *lock
	started map[*survey.Instance]map[*survey.Node]bool // the nodes of its parent at which an instance may exist; nil for all
}

func newOverlap(s *side, locks [][2]int) *overlap {
	o := &overlap{side: s, started: map[*survey.Instance]map[*survey.Node]bool{}}
	for _, l := range locks {
		o.locks = append(o.locks, sync.OnceValue(func() *lock { return s.explore(l) }))
	}
	for _, in := range s.Instances {
		if p := in.Parent; p != nil && !p.Many && all(s.edges, func(e edge) bool { return all(s.arcs[e], func(a arc) bool { return a.Child != in || a.in == p }) }) {
			o.started[in] = p.Spread(func(a *survey.Arc) bool { return a.Child == in }, func(*survey.Arc) bool { return true })
		}
	}
	return o
}

// takes reports whether another process may take an arc while one stands at a node. Under fairness a lock
// counts for nothing: a process may starve for want of it in just the states that go.
func (o *overlap) takes(in *survey.Instance, at *survey.Node, a arc) bool {
	return o.Fair && (in != a.in || in.Many) ||
		o.coexist(in, at, a.in, a.From) && all(o.locks, func(l func() *lock) bool { return l() == nil || l().stands[at]&l().takes[a.Arc] != 0 })
}

// meet reports whether two processes may stand at two nodes at once.
func (o *overlap) meet(in *survey.Instance, at *survey.Node, other *survey.Instance, there *survey.Node) bool {
	return o.coexist(in, at, other, there) && all(o.locks, func(l func() *lock) bool { return l() == nil || l().stands[at]&l().stands[there] != 0 })
}

func (o *overlap) coexist(in *survey.Instance, at *survey.Node, other *survey.Instance, there *survey.Node) bool {
	exists := func(child, in *survey.Instance, at *survey.Node) bool {
		for o.started[child] != nil && child.Parent != in {
			child = child.Parent
		}
		return o.started[child] == nil || o.started[child][at]
	}
	return (in != other || in.Many) && exists(other, in, at) && exists(in, other, there)
}

// lock has, for each node and arc, the phases in which a move that gets there may begin. A phase is the value of one slot,
// or the length of one channel, with the instance that stored it. Each process runs alone, and between its moves the
// others change the phase as they have been seen to (Flanagan and Qadeer 2003).
type lock struct {
	stands map[*survey.Node]uint64
	takes  map[*survey.Arc]uint64
}

const mostPhases = 64

// explore returns nil if there are too many phases.
func (s *side) explore(given [2]int) *lock {
	type phase struct {
		value int32
		last  *survey.Instance
	}
	type position struct {
		in          *survey.Instance
		at          *survey.Node
		began, come int
		rests       bool
	}
	first, effect := s.effectOn(given)
	l, phases := &lock{map[*survey.Node]uint64{}, map[*survey.Arc]uint64{}}, []phase{{value: first}}
	var starts []position
	for _, in := range s.Instances[:len(s.Program.Startup)] {
		starts = append(starts, position{in, in.Start, 0, 0, true})
	}
	changes, grown := map[int][]position{}, true // by the phase in which it begins: who makes a move, and what comes of it
	for ; grown && len(phases) <= mostPhases; must(s.Ctx.Err()) {
		grown = false
		reach(starts, func(p position) (next []position) {
			for _, c := range when(p.rests, changes[p.come]...) {
				next = append(next, when(c.in != p.in || p.in.Many, position{p.in, p.at, c.come, c.come, true})...)
			}
			l.stands[p.at] |= 1 << p.began
			for _, a := range when(len(phases) <= mostPhases, p.at.Arcs...) {
				values, stores := effect(arc{p.in, a}, phases[p.come].value)
				for _, value := range values {
					after := phase{value, phases[p.come].last}
					if stores {
						after.last = p.in
					}
					phases = append(phases, when(!slices.Contains(phases, after), after)...)
					come, rests := slices.Index(phases, after), a.MayRest(s.MayMeet(a.Edge))
					if l.takes[a] |= 1 << p.began; a.Child != nil { // the rest of this move is one of the others'
						next = append(next, position{a.Child, a.Child.Start, p.began, p.began, true})
					}
					next = slices.Concat(next, when(keeps(a.Edge), position{p.in, a.To, p.began, come, false}), when(rests, position{p.in, a.To, come, come, true}))
					if c := (position{in: p.in, come: come}); rests && come != p.began && !slices.Contains(changes[p.began], c) {
						changes[p.began], grown = append(changes[p.began], c), true
					}
				}
			}
			return next
		})
	}
	if len(phases) > mostPhases {
		return nil
	}
	return l
}

// effectOn returns the first value of a lock, and what an arc may make of a value; none if it cannot be taken.
func (s *side) effectOn(given [2]int) (int32, func(a arc, value int32) (after []int32, stores bool)) {
	if given[0] < 0 {
		n, room := given[1]+1, int32(pick(s.Program.Channels, given[1]).Capacity)
		need(room > 0, "evidence", s.Channel(n).Decl.Span, "a rendezvous is no lock")
		return 0, func(a arc, length int32) ([]int32, bool) {
			if a.Edge.Message == nil || !a.Uses[0].Channels.Has(n) {
				return []int32{length}, false
			}
			sends, copies := a.Edge.Action == model.Send, a.Edge.Message.Copy
			stays := a.Uses[0].Channels.Len() > 1 || a.MayFail || sends && s.Lossy && length == room || copies && length > 0
			return slices.Concat(when(stays, length), when(sends && length < room, length+1), when(!sends && !copies && length > 0, length-1)), true
		}
	}
	v := pick(s.Program.Vars, given[0])
	need(v.Owner == nil && given[1] >= 0 && given[1] < v.Size, "evidence", v.Span, "a lock is no element of a global")
	slot, first, runners := machine.GlobalSlot(v)+given[1], s.Machine.NewRunner(machine.View{}), map[*survey.Instance]*machine.Runner{}
	first.StartEmpty()
	return first.State()[slot], func(a arc, value int32) ([]int32, bool) {
		stores := machine.Covers(a.Writes, slot)
		if !stores && !machine.Covers(a.Reads, slot) {
			return []int32{value}, false
		}
		alone := a.in.Visit(a.From)
		if view := alone.View(); runners[a.in] == nil { // it knows what the survey does, and the lock
			view.Tracked = &machine.Tracked{Vars: slices.Clone(view.Tracked.Vars)}
			view.Tracked.Vars[v.ID] = true
			runners[a.in] = s.Machine.NewRunner(view)
		}
		r := runners[a.in]
		r.Load(alone.State())
		for i := range v.Size {
			r.Set(machine.GlobalSlot(v)+i, machine.Unknown)
		}
		r.Set(slot, value)
		takeable, _ := r.Takeable(a.in.Index, a.Edge)
		r.Take(machine.Step{Pid: a.in.Index, Edge: a.Edge})
		return when(takeable != machine.No || a.Edge.Action == model.Receive, r.State()[slot]), stores // in a rendezvous it yields only to receives
	}
}

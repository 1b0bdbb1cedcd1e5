package edits

import (
	"slices"

	"github.com/chanopt/chanopt/internal/check/survey"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/text/source"
)

// movers judges the steps of the original. If runs may be lost, a mover only has to be invisible.
type movers struct {
	*overlap
	searched []int // see searchRoom
	roomy    map[int]bool
	hunts    bool
}

type access struct {
	arc
	machine.Range
	writes bool
}

// checkJoined is Lipton's rule. The move up to an early step is a right mover, which is put off until the next.
// After any other joined step, all that can follow in the block are left movers, which are brought forward.
func (w *walk) checkJoined() {
	s := w.old
	m := &movers{overlap: newOverlap(s, w.given.Locks), searched: w.given.Roomy, roomy: map[int]bool{}, hunts: w.OnlyGains && w.back == nil}
	var early, late, holding []arc
	inControl, followers, entered := map[*survey.Node][]arc{}, map[*survey.Node][]arc{}, map[*survey.Node]bool{}
	for _, e := range s.edges {
		putOff := w.back == nil && slices.Contains(w.given.Early, [2]int{s.owner[e.From].ID, e.ID}) // a resumed sender cannot wait with its send
		early, late = append(early, when(w.joined[e] && putOff, s.arcs[e]...)...), append(late, when(w.joined[e] && !putOff, s.arcs[e]...)...)
		for _, a := range when(keeps(e), s.arcs[e]...) {
			inControl[a.To] = append(inControl[a.To], a)
		}
	}
	passed, _ := reach(late, func(a arc) []arc {
		if entered[a.To] {
			return nil
		}
		entered[a.To] = true
		m.movesLeft(a.in, a.To)
		return filter(arcsAt(a.in, a.To), func(b arc) bool { return keeps(b.Edge) || w.joined[b.Edge] })
	})
	for _, last := range early {
		move, _ := reach([]arc{last}, func(a arc) []arc { return inControl[a.From] })
		for _, a := range move {
			m.movesRight(a, last.To)
			followers[a.From] = append(followers[a.From], last)
		}
		passed, holding = append(passed, move...), append(holding, when(!m.hunts && some(move, m.holdsUp), last)...)
	}
	// Two processes that each held what the other waits for would never both get there.
	holding, _ = reach(holding, func(a arc) []arc { return followers[a.To] })
	for _, a := range holding {
		need(!a.To.MayBlock, "F3", a.Edge.Span, "the process may wait after a step that can make others wait")
	}
	if s.finite(passed, true, "22"); len(m.searched) > 0 {
		w.searchRoom()
	}
}

func arcsAt(in *survey.Instance, n *survey.Node) (arcs []arc) {
	for _, a := range n.Arcs {
		arcs = append(arcs, arc{in, a})
	}
	return arcs
}

// findAccesses returns the steps that touch each global. Whether a move goes on depends on what is tested next.
func (s *side) findAccesses() map[*model.Var][]access {
	found := map[*model.Var][]access{}
	for _, in := range s.Instances {
		for _, a := range in.Arcs {
			reads := slices.Concat(a.Reads, when(keeps(a.Edge), a.To.Tests.Reads...))
			if a.Child != nil {
				reads = append(reads, a.Child.Opening.Reads...)
			}
			for i, r := range slices.Concat(reads, a.Writes) {
				if v := s.Layout.Slots[r.First].Var; v != nil && v.Owner == nil {
					found[v] = append(found[v], access{arc{in, a}, r, i >= len(reads)})
				}
			}
		}
	}
	return found
}

// touched reports whether an access to some slots of a global passes a test.
func (s *side) touched(r machine.Range, test func(access) bool) bool {
	return some(s.accesses()[s.Layout.Slots[r.First].Var], func(a access) bool { return a.First <= r.Last && r.First <= a.Last && test(a) })
}

// isDisturbed reports whether another process may write a variable beside one of some type.
func (s *side) isDisturbed(t *model.Proctype, v *model.Var) bool {
	return some(s.accesses()[v], func(a access) bool {
		return a.writes && (a.in.Type != t || a.in.Many || some(s.Instances, func(in *survey.Instance) bool { return in.Type == t && in != a.in }))
	})
}

// private makes sure that an access is invisible, and independent of what others do while the process stands at a node.
func (m *movers) private(in *survey.Instance, at *survey.Node, own survey.Access, span source.Span) {
	must(m.Ctx.Err())
	for i, r := range slices.Concat(own.Reads, own.Writes) {
		v, writes := m.Layout.Slots[r.First].Var, i >= len(own.Reads)
		need(v == nil || !writes || !m.seen.HasAnyOf(r.First, r.Last), "18", span, "a property or another process watches what this writes")
		need(m.hunts || !m.touched(r, func(a access) bool { return (writes || a.writes) && m.takes(in, at, a.arc) }), "18", span, "another process may use the same data meanwhile")
	}
}

// steady makes sure that a statement looks at no process, and at no channel that others change while its own stands
// at a node. If lasting is enough, they may do so in a way that leaves a guard true.
func (m *movers) steady(in *survey.Instance, at *survey.Node, e edge, lasting bool) {
	need(e.Spawn == nil && !(model.Outside&^model.Queries).In(e), "18", e.Span, "this looks at other processes, or starts one")
	e.Walk(func(query expr) {
		if channel := survey.Queried(query); channel != nil && !m.hunts {
			m.untimedFault(in.At(channel).Has(0), e)
			for _, n := range survey.Numbers(in.At(channel)) {
				need(!m.isRendezvous(n) && all(m.beside(in, at, n), func(u *survey.Use) bool {
					return u.Role == survey.Tests || lasting && !m.Fair && !m.isReordered(n) && m.staysTrue(e, query, u.Role == survey.Sends)
				}), "18", e.Span, "another process may change what this finds in a channel")
			}
		}
	})
}

// untimedFault allows a use of no channel only where both models come to that error: no channel dies, and no claim stops the search.
func (m *movers) untimedFault(stray bool, e edge) {
	need(!stray || len(m.Layout.Channels) == len(m.Program.Channels) && len(m.dropping.Properties) == 0, "7", e.Span, "this may name no channel")
}

// ends returns the channels of a send or receive that others have to be asked about.
func (m *movers) ends(a arc) []int {
	if a.Edge.Message == nil {
		return nil
	}
	e, numbers := a.Edge, survey.Numbers(a.Uses[0].Channels)
	m.untimedFault(a.Uses[0].Channels.Has(0), e)
	need(!m.Fair || m.hunts, "10", e.Span, "under fairness, another process may starve because it is blocked until this")
	for _, n := range numbers {
		need(!a.Uses[0].Misuses(m.Channel(n).Decl), "7", e.Span, "this may be an error")
		need(!m.isRendezvous(n), "19", e.Span, "a rendezvous moves another process too")
		need(all(m.Uses(n, m.properties...), func(u *survey.Use) bool { return u.By != nil }), "20", e.Span, "a property can tell when this happens")
	}
	return when(!m.hunts, numbers...)
}

// beside returns the uses of a channel that others may make while a process stands at a node. A statement that only
// waits matters once it is taken, and one that is asked wherever it stands.
func (m *movers) beside(in *survey.Instance, at *survey.Node, n int) []*survey.Use {
	return filter(m.Uses(n), func(u *survey.Use) bool {
		return u.By != nil && (u.By != in || in.Many) && (u.Edge == nil || m.Fair || some(m.arcs[u.Edge], func(a arc) bool {
			return a.in == u.By && (u.Role == survey.Tests || a.Uses[0].Channels.Has(n)) && (m.takes(in, at, a) || m.isAsked(u.Edge) && m.meet(in, at, a.in, a.From))
		}))
	})
}

// movesLeft shows that whatever a process can do at a node, it may as well do at once.
func (m *movers) movesLeft(in *survey.Instance, at *survey.Node) {
	span := spanOf(at.Location)
	need(len(at.Location.Edges) > 0 && !m.watched[at.Location], "12", span, "a label that is watched, or the end of a process, would be hidden")
	m.private(in, at, at.Tests, span)
	for _, e := range at.Location.Edges {
		m.steady(in, at, e, len(at.Location.Edges) == 1)
	}
	for _, a := range arcsAt(in, at) {
		e, sends := a.Edge, a.Edge.Action == model.Send
		m.private(in, at, a.Access, e.Span)
		m.unseen(e.To, e.Span)
		need(e.Control != model.Deterministic || !a.To.MayBlock, "7", e.Span, "the d_step may block after this")
		for _, n := range m.ends(a) {
			need(sends || !m.mayHideOverflow(n), "B4", e.Span, "this would come sooner, and might hide that the channel can be full")
			for _, u := range m.beside(in, at, n) {
				need(!m.isReordered(n) && (!m.Lossy || m.hasRoom(n)), "20", e.Span, "the order of a send and a receive decides what is taken or lost")
				switch {
				case u.Role == survey.Tests:
					need(u.Edge != nil && !m.isAsked(u.Edge) && m.staysTrue(u.Edge, u.Query, sends), "20", e.Span, "a test of the channel can tell when this happens")
					continue
				case u.Edge.Action == e.Action:
					need(sends && m.isBag(n), "19", e.Span, "another process may use the same end, and the order can be seen")
					need(m.hasRoom(n), "B2", e.Span, "the senders may race for the last slot")
				case m.isAsked(u.Edge):
					need(!sends && m.hasRoom(n), "20", e.Span, "something acts on the other end being blocked")
				}
				// Others may decide when this option is executable, so they must decide it of all.
				need(len(at.Arcs) == 1 || sends && m.hasRoom(n) || all(at.Arcs, func(b *survey.Arc) bool {
					return b.Edge.Action == e.Action && !b.Edge.Message.Random && !b.MayFail && model.Same(b.Edge.Message.Channel, e.Message.Channel)
				}), "21", e.Span, "this may become executable only later, and another option would be taken first")
			}
		}
	}
}

// movesRight shows that a step can wait for whatever the others do while its process rests at the end of the move.
func (m *movers) movesRight(a arc, end *survey.Node) {
	e := a.Edge
	// A process that arrives in control does not wait for a rendezvous.
	need(len(end.Location.Edges) > 0 && !m.watched[end.Location] && !m.mayReceive(end.Location), "12", e.Span, "the process is missed where it rests")
	m.unseen(e.From, e.Span)
	m.private(a.in, end, a.Access, e.Span)
	m.steady(a.in, end, e, true)
	for _, rival := range e.Yields {
		m.steady(a.in, end, rival, false)
	}
	need(m.hunts || all(e.Yields, func(rival edge) bool { return rival.Message == nil }), "F1", e.Span, "this gives way to a send or a receive")
	for _, n := range m.ends(a) {
		need(e.Action == model.Receive || !m.mayHideOverflow(n), "B4", e.Span, "this would come later, and might hide that the channel can be full")
		for _, u := range m.beside(a.in, end, n) {
			need(e.Action == model.Receive && u.Role == survey.Sends && !m.isReordered(n), "F1", e.Span, "another process can tell when this happens")
			need(m.hasRoom(n), "F2", e.Span, "a sender may need the room that this makes")
		}
	}
}

// holdsUp reports whether a step may make another process wait, as taking a lock does.
func (m *movers) holdsUp(a arc) bool {
	other := func(in *survey.Instance) bool { return in != a.in || a.in.Many }
	return m.mayReceive(a.Edge.From) || some(m.channels(a.Edge), func(n int) bool {
		return some(m.Uses(n), func(u *survey.Use) bool {
			return other(u.By) && (u.Role == survey.Tests || u.Edge.Action == a.Edge.Action)
		})
	}) || some(a.Writes, func(r machine.Range) bool {
		return m.touched(r, func(b access) bool {
			return other(b.in) && b.From.MayBlock && !b.writes && b.Edge.Action != model.Assign
		})
	})
}

// isAsked reports whether a statement's being blocked may decide something else.
func (s *side) isAsked(e edge) bool {
	return s.asked[e]&machine.ByRival != 0 || s.asked[e] != 0 && !s.goesOn(e.From)
}

// goesOn reports whether a process that comes to a location in control can always go on: the options cover every case,
// or its last step has found a message, or room, for one of them.
func (s *side) goesOn(at location) bool {
	return s.owner[at].Provided == nil && (machine.Exhaustive(at.Edges) || some(at.Edges, func(option edge) bool {
		return option.Message != nil && !s.MayMeet(option) && !model.Outside.In(option) &&
			all(filter(s.into[at], keeps), func(e edge) bool { return e.Action == model.Guard && e.Spawn == nil && ensures(e.Expr, option) })
	}))
}

// ensures reports whether a send or receive is executable if a condition holds.
func ensures(x expr, e edge) bool {
	if x.Op == model.OpAnd {
		return ensures(x.Args[0], e) || ensures(x.Args[1], e)
	} else if x.Op == model.OpGt && x.Args[0].Op == model.OpLen && isZero(x.Args[1]) {
		x = x.Args[0]
	}
	m, sends := e.Message, e.Action == model.Send
	matches := all(m.Fields, func(f model.Field) bool { return f.Value == nil }) || x.Op == model.OpPoll && (m.Random || !x.Message.Random) &&
		slices.EqualFunc(x.Message.Fields, m.Fields, func(f, g model.Field) bool { return g.Value == nil || model.Same(f.Value, g.Value) })
	return model.Same(survey.Queried(x), m.Channel) && sends == (x.Op == model.OpNotFull || x.Op == model.OpEmpty) && (sends || matches)
}

// staysTrue reports whether a statement is a guard that cannot fail, and that stays true while the channel of one
// of its queries gains messages at its tail, or else loses any.
func (s *side) staysTrue(e edge, query expr, gains bool) bool {
	var stays func(x expr, truth bool) bool
	stays = func(x expr, truth bool) bool {
		switch op := x.Op; {
		case !model.Contains(x, func(y expr) bool { return y == query }):
			return true
		case x == query:
			return truth == gains != (op == model.OpEmpty || op == model.OpNotFull) && (op != model.OpPoll || gains)
		case op == model.OpNot || op == model.OpAnd || op == model.OpOr:
			return all(x.Args, func(y expr) bool { return stays(y, truth != (op == model.OpNot)) })
		case query.Op != model.OpLen || opposite[op] == 0 || !slices.Contains(x.Args, query):
			return false
		case op == model.OpEq || op == model.OpNe:
			return some(x.Args, isZero) && truth == gains == (op == model.OpNe)
		}
		return truth == gains == (x.Args[0] == query) == (x.Op == model.OpGt || x.Op == model.OpGe)
	}
	return e.Action == model.Guard && !s.MayFail(e) && stays(e.Expr, true)
}

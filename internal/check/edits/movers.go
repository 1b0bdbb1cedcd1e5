package edits

import (
	"fmt"
	"slices"
	"sync"

	"github.com/chanopt/chanopt/internal/check/explore"
	"github.com/chanopt/chanopt/internal/check/survey"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/moves"
	"github.com/chanopt/chanopt/internal/meaning/resolve"
	"github.com/chanopt/chanopt/internal/meaning/structure"
	"github.com/chanopt/chanopt/internal/text/source"
)

// movers judges the steps of the original. If runs may be lost, a mover only has to be invisible.
type movers struct {
	*overlap
	given evidence
	roomy map[int]bool
	hunts bool
}

type access struct {
	arc
	machine.Range
	writes bool
}

// checkJoined is Lipton's rule. After a joined step, either all that can follow in the block are left movers, which
// are brought forward, or the move up to there is a right mover, which is put off until the next.
func (w *walk) checkJoined() {
	if len(w.joined) == 0 {
		return
	}
	s := w.old
	m := &movers{overlap: newOverlap(s, w.given.Locks), given: w.given, roomy: map[int]bool{}, hunts: w.OnlyGains && w.back == nil}
	var joined []arc
	for _, e := range filter(s.edges, func(e edge) bool { return w.joined[e] }) {
		joined = append(joined, s.arcs[e]...)
	}
	obstacles, into := map[*survey.Node]error{}, map[*survey.Node][]arc{}
	block, _ := reach(joined, func(a arc) (next []arc) {
		if into[a.To] = append(into[a.To], a); len(into[a.To]) == 1 {
			obstacles[a.To] = attempt(func() { m.movesLeft(a.in, a.To) })
			for _, b := range when(obstacles[a.To] == nil, a.To.Arcs...) {
				next = append(next, when(keeps(b.Edge) || w.joined[b.Edge], arc{a.in, b})...)
			}
		}
		must(w.Ctx.Err())
		return next
	})
	_, early := reach(filter(block, func(a arc) bool { return obstacles[a.To] != nil }), func(a arc) []arc {
		if obstacles[a.From] == nil {
			obstacles[a.From] = obstacles[a.To]
		}
		return into[a.From]
	})
	late, _ := reach(filter(joined, func(a arc) bool { return !early[a] }), func(a arc) []arc {
		return filter(arcsAt(a.in, a.To), func(b arc) bool { return keeps(b.Edge) || w.joined[b.Edge] })
	})
	inControl, followers := map[*survey.Node][]arc{}, map[*survey.Node][]arc{}
	for _, e := range filter(s.edges, keeps) {
		for _, a := range s.arcs[e] {
			inControl[a.To] = append(inControl[a.To], a)
		}
	}
	var holding []arc
	for _, last := range filter(joined, func(a arc) bool { return early[a] }) {
		move, _ := reach([]arc{last}, func(a arc) []arc { return inControl[a.From] })
		for _, send := range w.resumed {
			if send == last.Edge { // the rest of the sender's step cannot wait for the send
				must(obstacles[last.To])
			}
		}
		must(w.Ctx.Err())
		for _, a := range move {
			m.movesRight(a, last.To, obstacles[last.To])
			followers[a.From] = append(followers[a.From], last)
		}
		late, holding = append(late, move...), append(holding, when(!m.hunts && some(move, m.holdsUp), last)...)
	}
	// Two processes that each held what the other waits for would never both get there.
	holding, _ = reach(holding, func(a arc) []arc { return followers[a.To] })
	for _, a := range holding {
		need(!a.To.MayBlock, "F3", a.Edge.Span, "the process may wait after a step that can make others wait")
	}
	s.finite(late, true, "22")
	m.searchRoom(w.now)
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

// private makes sure that an access is invisible, and independent of what others do while the process stands at a node.
func (m *movers) private(in *survey.Instance, at *survey.Node, own survey.Access, span source.Span) {
	for i, r := range slices.Concat(own.Reads, own.Writes) {
		v, writes := m.Layout.Slots[r.First].Var, i >= len(own.Reads)
		need(v == nil || !writes || !m.seen.HasAnyOf(r.First, r.Last), "18", span, "a property or another process watches what this writes")
		need(m.hunts || !some(m.accesses()[v], func(a access) bool {
			return (writes || a.writes) && a.First <= r.Last && r.First <= a.Last && m.takes(in, at, a.arc)
		}), "18", span, "another process may use the same data meanwhile")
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
	need(!stray || len(m.Layout.Channels) == len(m.Program.Channels) && all(m.properties, func(p *model.Property) bool {
		c, _ := m.Claim(m.Ctx, p)
		return c == nil || !c.Automaton.MayDropRuns()
	}), "7", e.Span, "this may name no channel")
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
					need(sends && m.order(n) != ordered, "19", e.Span, "another process may use the same end, and the order can be seen")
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
func (m *movers) movesRight(a arc, end *survey.Node, notLeft error) {
	e := a.Edge
	if attempt(func() {
		// A process that arrives in control does not wait for a rendezvous.
		need(len(end.Location.Edges) > 0 && !m.watched[end.Location] && !m.mayReceive(end.Location), "12", e.Span, "the process is missed where it rests")
		m.unseen(e.From, e.Span)
		m.private(a.in, end, a.Access, e.Span)
		m.steady(a.in, end, e, true)
		for _, rival := range e.Yields {
			m.steady(a.in, end, rival, false)
		}
		m.ends(a)
	}) != nil {
		must(notLeft) // which says more
	}
	need(m.hunts || all(e.Yields, func(rival edge) bool { return rival.Message == nil }), "F1", e.Span, "this gives way to a send or a receive, and what follows is no left mover")
	for _, n := range m.ends(a) {
		need(e.Action == model.Receive || !m.mayHideOverflow(n), "B4", e.Span, "this would come later, and might hide that the channel can be full")
		for _, u := range m.beside(a.in, end, n) {
			need(e.Action == model.Receive && u.Role == survey.Sends && !m.isReordered(n), "F1", e.Span, "another process can tell when this happens, and what follows is no left mover")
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
		return r.Last <= machine.LastGlobalSlot(m.Program) && m.Layout.Slots[r.First].Var != nil &&
			some(m.Instances, func(in *survey.Instance) bool { return other(in) && m.awaited(in).HasAnyOf(r.First, r.Last) })
	})
}

// isAsked reports whether a statement's being blocked may decide something else.
func (s *side) isAsked(e edge) bool {
	return s.asked[e]&machine.ByRival != 0 || s.asked[e] != 0 && !s.goesOn(e.From, 8)
}

// goesOn reports whether a process that comes to a location in control can always go on: the options cover every case,
// or the same move has found a message, or room, for one of them, within a few steps.
func (s *side) goesOn(at location, steps int) bool {
	var ensures func(x expr, m *model.Message, sends bool) bool
	ensures = func(x expr, m *model.Message, sends bool) bool {
		if x.Op == model.OpAnd {
			return ensures(x.Args[0], m, sends) || ensures(x.Args[1], m, sends)
		} else if x.Op == model.OpGt && x.Args[0].Op == model.OpLen && isZero(x.Args[1]) {
			x = x.Args[0]
		}
		matches := all(m.Fields, func(f model.Field) bool { return f.Value == nil }) || x.Op == model.OpPoll && (m.Random || !x.Message.Random) &&
			slices.EqualFunc(x.Message.Fields, m.Fields, func(f, g model.Field) bool { return g.Value == nil || model.Same(f.Value, g.Value) })
		return model.Same(survey.Queried(x), m.Channel) && sends == (x.Op == model.OpNotFull || x.Op == model.OpEmpty) && (sends || matches)
	}
	var tested func(e, option edge, steps int) bool
	tested = func(e, option edge, steps int) bool {
		if e.Action == model.Guard && e.Spawn == nil && ensures(e.Expr, option.Message, option.Action == model.Send) {
			return keeps(e)
		}
		return keeps(e) && steps > 0 && e.From != s.owner[e.From].Start && !s.MayMeet(e) && s.goesOn(e.From, steps-1) &&
			!some(s.channels(e), func(n int) bool { return slices.Contains(s.channels(option), n) }) &&
			!some(survey.Targets(e), func(target expr) bool {
				return model.Contains(option, func(x expr) bool { return x.Var == target.Var && !slices.Contains(survey.Targets(option), x) })
			}) && all(s.into[e.From], func(f edge) bool { return tested(f, option, steps-1) })
	}
	return s.owner[at].Provided == nil && (machine.Exhaustive(at.Edges) || some(at.Edges, func(option edge) bool {
		return option.Message != nil && !s.MayMeet(option) && !model.Outside.In(option) && all(s.into[at], func(e edge) bool { return !keeps(e) || tested(e, option, steps) })
	}))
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

func (m *movers) isCounted(n int) bool { return m.Sends(n) <= m.Channel(n).Capacity }

// mayHideOverflow reports whether it is left to the search to show that a channel has room.
func (m *movers) mayHideOverflow(n int) bool { return len(m.given.Roomy) > 0 && !m.isCounted(n) }

// hasRoom reports whether no send finds a channel full. Where a search is to show that, no fact may rest on a capacity.
func (m *movers) hasRoom(n int) bool {
	if _, known := m.roomy[n]; !known && len(m.given.Roomy) == 0 {
		m.roomy[n] = m.Holds(m.Ctx, n, m.Channel(n).Capacity, m.Lossy)
	} else if !known {
		id := m.Channel(n).Decl.ID
		m.roomy[n] = m.isCounted(n) || slices.Contains(m.given.Roomy, id) && !slices.Contains(m.given.Locks, [2]int{-1, id})
	}
	return m.roomy[n]
}

// searchRoom gives some channels of the edited model one more slot, and shows that none is ever used. With unlimited
// room the fusion is exact, and leaves no queue shorter than in the original, whose first overflow is thus found.
func (m *movers) searchRoom(edited *side) {
	if len(m.given.Roomy) == 0 {
		return
	}
	need(!edited.hidesEffects() && !m.hidesEffects(), "1", source.Span{}, "a search for room is mixed with other edits")
	p, _ := resolve.Program(edited.Tree) // a copy, with the same numbers
	wider := map[*model.Channel]bool{}
	for n, c := range m.Layout.Channels {
		if slices.Contains(m.given.Roomy, c.Decl.ID) {
			wider[pick(structure.Channels(p), c.Decl.ID)] = true
			need(c.Capacity > 0 && all(m.Uses(n+1, m.properties...), func(u *survey.Use) bool {
				return u.Query == nil || u.Query.Op != model.OpFull && u.Query.Op != model.OpNotFull
			}), "B4", c.Decl.Span, "the capacity of this channel can be seen")
		}
	}
	for c := range wider {
		c.Capacity++
	}
	roomier, err := survey.New(m.Ctx, edited.Tree, p)
	must(err)
	must(explore.Moves(m.Ctx, roomier, m.Lossy, func(r *machine.Runner, _ *moves.Move) error {
		for _, w := range r.Written(0) {
			for _, c := range r.Layout().Channels {
				need(!wider[c.Decl] || int(w.Slot) != c.Base || r.Len(&c) < c.Capacity && int(w.Old) < c.Capacity, "B3", c.Decl.Span, "a send may find this channel full")
			}
		}
		return nil
	}))
}

// How much of the order of a channel's messages can be seen.
const (
	bag       = iota + 1
	perSender // only that in which one process has sent
	ordered
)

func (m *movers) isReordered(n int) bool {
	return some(m.Uses(n), func(u *survey.Use) bool { return u.Role == survey.Sends && u.Message().Sorted }) && m.order(n) != bag
}

func (s *side) checkBag(send edge) {
	need(!s.misuses(send), "7", send.Span, "this may be an error")
	for _, n := range s.channels(send) {
		need(!s.isRendezvous(n) && s.order(n) == bag, "B1", send.Span, "a receive can see the order of the messages")
	}
}

// order lets two messages change places if they are equal, or if no receive could take either. A ? looks at whichever is first.
func (s *side) order(n int) int {
	if s.orders[n] != 0 {
		return s.orders[n]
	}
	type message struct {
		in     *survey.Instance
		values []int32
		arcs   map[*survey.Arc]bool
	}
	var messages []message
	readers := map[string][2][]int32{} // their patterns, and which fields they compare
	for _, u := range s.Uses(n, s.properties...) {
		for _, a := range filter(s.arcs[u.Edge], func(a arc) bool { return u.Role != survey.Tests && a.in == u.By && a.Uses[0].Channels.Has(n) }) {
			values, compared := s.message(n, a.Values), make([]int32, len(a.Values))
			if u.Role == survey.Sends {
				i := slices.IndexFunc(messages, func(m message) bool { return m.in == a.in && slices.Equal(m.values, values) })
				if i < 0 {
					i, messages = len(messages), append(messages, message{a.in, values, map[*survey.Arc]bool{}})
				}
				messages[i].arcs[a.Arc] = true
			} else if u.Message().Random {
				for i, f := range u.Message().Fields {
					compared[i] = one(f.Value != nil)
				}
				readers[fmt.Sprint(values, compared)] = [2][]int32{values, compared}
			}
		}
		if u.By == nil && u.Query == nil { // a trace block
			s.orders[n] = ordered
		} else if u.Role != survey.Sends && u.Message() != nil && !u.Message().Random {
			readers[""] = [2][]int32{}
		}
	}
	s.orders[n] = max(s.orders[n], bag)
	for _, reader := range readers {
		matching := filter(messages, func(m message) bool { return mayEqual(m.values, reader[0]) })
		for _, a := range matching {
			later := sync.OnceValue(func() map[*survey.Node]bool {
				return a.in.Spread(func(x *survey.Arc) bool { return a.arcs[x] }, func(*survey.Arc) bool { return true })
			})
			for _, b := range when(s.orders[n] != ordered, matching...) {
				agree, differ := true, false
				for i, value := range a.values {
					if i < len(reader[1]) && reader[1][i] != 0 {
						agree = agree && mayEqual(a.values[i:i+1], b.values[i:i+1])
					} else {
						differ = differ || value != b.values[i] || value == machine.Unknown
					}
				}
				if agree && differ && (a.in != b.in || a.in.Many) {
					s.orders[n] = ordered
				} else if agree && differ && some(b.in.Arcs, func(x *survey.Arc) bool { return b.arcs[x] && later()[x.From] }) {
					s.orders[n] = max(s.orders[n], perSender)
				}
			}
		}
	}
	return s.orders[n]
}

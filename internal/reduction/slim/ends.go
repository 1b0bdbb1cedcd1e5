package slim

import (
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

func isTransfer(u *flow.Site) bool { return !u.Looks() }

func does(action model.Action) func(*flow.Site) bool {
	return func(u *flow.Site) bool { return u.Does(action) }
}

// isAsked reports whether a statement's being blocked may decide something else.
func (m *mobility) isAsked(e *model.Edge) bool {
	if m.unblocked[e.From] {
		return m.asked[e]&^(machine.ByAtomic|machine.ByDStep) != 0
	}
	return m.asked[e] != 0
}

// beside returns a site that passes a test, and at which another process may use a channel while one stands at a place.
func (m *mobility) beside(at place, number int, test func(*flow.Site) bool) *flow.Site {
	return m.traffic.Find(number, func(u *flow.Site) bool {
		switch {
		case u.By == nil || u.By == at.in && !at.in.Many || !test(u):
			return false
		case u.Edge == nil || m.visible.fair:
			return true
		}
		// A statement that only waits matters once it is taken. One that is asked matters wherever it stands.
		return slices.ContainsFunc(m.arcs[u.Edge], func(s step) bool {
			if s.in != u.By || !u.Looks() && !m.channelsOf(s.Arc).Has(number) {
				return false
			}
			return m.takes(at, s) || m.isAsked(u.Edge) && m.overlap.Meets(at.in, at.Node, s.in, s.From)
		})
	})
}

// mayBeTimedFault reports whether a use may name no channel, and the time of the step decide whether that is found.
// A channel can die with its owner, and a claim can stop the search. Otherwise both models come to the same error.
func (m *mobility) mayBeTimedFault(channels flow.ChannelSet) bool {
	return channels.Has(0) && (len(m.survey.Layout.Channels) > len(m.program.Channels) || len(m.visible.dropping) > 0)
}

// checkMessage checks what a send or receive needs to move either way, and then each of its channels.
func (m *mobility) checkMessage(s step, check func(number int) error) error {
	e := s.Edge
	if e.Message == nil {
		return nil
	}
	if m.mayBeTimedFault(m.channelsOf(s.Arc)) {
		return m.checkWellFormed(s.Arc)
	}
	if err := m.checkFields(s.Arc); err != nil {
		return err
	}
	if m.visible.fair && !m.hunts {
		return m.refuse(noStarving, e.Span, "under weak fairness, another process may starve because it is blocked until `%s`", e.Text)
	}
	return firstError(flow.Numbers(m.channelsOf(s.Arc)), func(number int) error {
		watcher := m.traffic.Find(number, func(u *flow.Site) bool { return u.Property != nil })
		switch {
		case m.isRendezvous(number):
			return m.refuse(soleUser, e.Span, "`%s` is a rendezvous, which moves another process too", e.Text)
		case watcher != nil:
			return m.refuse(untested, watcher.Span(), "this can tell when `%s` happens", e.Text)
		case m.hunts:
			return nil
		}
		return check(number)
	})
}

// checkLeftEnd proves that a send or receive commutes with all that others do to its channel, and
// can only enable them.
func (m *mobility) checkLeftEnd(ctx context.Context, s step, number int) error {
	e, at, name := s.Edge, place{s.in, s.From}, m.survey.ChannelName(number)
	sends := e.Action == model.Send
	if !sends && m.hope != nil && !m.isCounted(number) && m.waived != onlyFills {
		return m.refuse(onlyFills, e.Span, "`%s` would come sooner, and might hide that `%s` can be full", e.Text, name)
	}
	tester := m.beside(at, number, func(u *flow.Site) bool {
		return u.Looks() && (u.Edge == nil || m.isAsked(u.Edge) || !m.staysTrue(u.Edge, u.Query, sends))
	})
	asker := m.beside(at, number, func(u *flow.Site) bool { return u.Does(otherHalf(e)) && m.isAsked(u.Edge) })
	rival := m.beside(at, number, does(e.Action))
	switch {
	case m.beside(at, number, func(*flow.Site) bool { return true }) == nil:
		return nil
	case rival != nil && (!sends || m.orderOf(number).seenBy != nil):
		return m.refuse(soleUser, e.Span, "another process may use the same end of `%s`, and the order can be seen", name)
	case tester != nil:
		return m.refuse(untested, tester.Span(), "this can tell when `%s` happens", e.Text)
	case m.isReordered(number):
		return m.refuse(untested, e.Span, "`%s` is sorted, so the order of a send and a receive matters", name)
	case asker != nil && (sends || !m.isRoomy(ctx, number)):
		return m.refuse(untested, asker.Span(), "whether `%s` blocks decides what happens next, and depends on `%s`", asker.Edge.Text, e.Text)
	case m.setting.Lossy && !m.isRoomy(ctx, number):
		return m.refuse(untested, e.Span, "the order of a send and a receive decides what `%s` loses", name)
	case rival != nil && !m.isRoomy(ctx, number):
		return m.refuse(roomForAll, e.Span, "the senders may race for the last slot of `%s`", name)
	}
	return nil
}

// checkRightEnd proves that others can do before a send or receive all that they do to its channel after it.
func (m *mobility) checkRightEnd(ctx context.Context, s step, end place, number int) error {
	e, name := s.Edge, m.survey.ChannelName(number)
	sends := e.Action == model.Send
	user := m.beside(end, number, func(u *flow.Site) bool { return sends || !u.Does(model.Send) })
	sender := m.beside(end, number, does(model.Send))
	switch {
	case sends && m.hope != nil && !m.isCounted(number):
		return m.refuse(onlyFills, e.Span, "`%s` would come later, and might hide that `%s` can be full", e.Text, name)
	case user != nil || sender != nil && m.isReordered(number):
		return m.refuse(movesRight, e.Span, "another process can tell when `%s` happens, or change what it does", e.Text)
	case sender != nil && !m.isRoomy(ctx, number):
		return m.refuse(makesNoRoom, e.Span, "a sender may need the room that `%s` makes", e.Text)
	}
	return nil
}

// checkQueries proves that a statement looks at no process, and at no channel that others change while its
// own stands at a place. If lasting is enough, they may do so in a way that leaves a guard true.
func (m *mobility) checkQueries(at place, e *model.Edge, lasting bool) error {
	if e.Spawn != nil || (model.Outside &^ model.Queries).In(e) {
		return m.refuse(private, e.Span, "`%s` looks at other processes, or starts one", e.Text)
	}
	changes := func(query *model.Expr) bool {
		channel := flow.Queried(query)
		if channel == nil || m.hunts {
			return false
		}
		channels := at.in.At(channel)
		return m.mayBeTimedFault(channels) || slices.ContainsFunc(flow.Numbers(channels), func(number int) bool {
			return m.isRendezvous(number) || m.beside(at, number, func(u *flow.Site) bool {
				return isTransfer(u) && (!lasting || m.visible.fair || m.isReordered(number) || !m.staysTrue(e, query, u.Does(model.Send)))
			}) != nil
		})
	}
	if model.Contains(e, changes) {
		return m.refuse(private, e.Span, "another process may change what `%s` finds in a channel", e.Text)
	}
	return nil
}

// staysTrue reports whether a statement is a guard that cannot fail, and that stays true while the channel of one
// of its queries gains messages at its tail, or else loses any.
func (m *mobility) staysTrue(e *model.Edge, query *model.Expr, gains bool) bool {
	return e.Action == model.Guard && !slices.ContainsFunc(m.arcs[e], func(s step) bool { return s.MayFail }) && keeps(e.Expr, query, true, gains)
}

// keeps reports whether a condition keeps a truth value in that case.
func keeps(x, query *model.Expr, truth, gains bool) bool {
	holds := func(y *model.Expr) bool { return model.Contains(y, func(z *model.Expr) bool { return z == query }) }
	switch {
	case !holds(x):
		return true
	case x == query && x.Op == model.OpPoll:
		return gains && truth
	case x == query:
		return truth == gains != (x.Op == model.OpEmpty || x.Op == model.OpNotFull)
	case x.Op == model.OpNot:
		return keeps(x.Args[0], query, !truth, gains)
	case x.Op == model.OpAnd || x.Op == model.OpOr:
		return keeps(x.Args[0], query, truth, gains) && keeps(x.Args[1], query, truth, gains)
	case query.Op != model.OpLen || len(x.Args) != 2 || !slices.Contains(x.Args, query):
		return false
	}
	first := x.Args[0] == query
	switch x.Op {
	case model.OpGt, model.OpGe:
		return truth == gains == first
	case model.OpLt, model.OpLe:
		return truth == gains != first
	case model.OpEq, model.OpNe:
		return slices.ContainsFunc(x.Args, isZero) && truth == gains == (x.Op == model.OpNe)
	}
	return false
}

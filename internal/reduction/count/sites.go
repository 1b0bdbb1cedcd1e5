package count

import (
	"cmp"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// site is a statement of a process that stays, and that moves the counters in the edited model: no
// process could test a counter and offer a rendezvous in one step, so its partner does both halves.
type site struct {
	stays   bool // as the first option, for the partners that are not counted
	options []*step
}

// half is one side of a rendezvous. Its state is nil if its process is not counted.
type half struct {
	*model.Edge
	state *state
}

func (h half) locals() []int32 {
	if h.state == nil {
		return nil
	}
	return h.state.locals
}

// addMeetings adds the rendezvous of one state, with the other processes and with the states up to it.
func (q *quotient) addMeetings(last int) {
	s := q.states[last]
	for _, e := range s.at.Edges {
		c := q.rendezvousOf(e, s.locals)
		if c == nil {
			continue
		}
		own := half{e, s}
		q.checkUnasked(e)
		for _, partner := range q.partners(e, c) {
			q.addSite(partner, c, own)
		}
		for _, other := range q.states[:last+1] {
			for _, f := range other.at.Edges {
				if f.Action == e.Action || q.rendezvousOf(f, other.locals) != c || other == s && e.Action == model.Receive {
					continue
				}
				both := and(atLeast(1, s), atLeast(1, other))
				if other == s {
					both = atLeast(2, s)
				}
				q.moves = append(q.moves, q.meet(both, c, own, half{f, other})...)
			}
		}
	}
}

// partners returns the statements of the processes that stay which may be the other half of a rendezvous.
func (q *quotient) partners(e *model.Edge, c *model.Channel) (edges []*model.Edge) {
	for _, t := range q.remains {
		for _, f := range t.Edges {
			if q.mayAnswer(f, e, c) {
				edges = append(edges, f)
			}
		}
	}
	return edges
}

func (q *quotient) mayAnswer(f, e *model.Edge, c *model.Channel) bool {
	return f.Message != nil && f.Action != e.Action && slices.Contains(q.survey.DeclaredAt(f.Message.Channel), c)
}

func (q *quotient) checkUnasked(e *model.Edge) {
	if q.asked[e]&machine.ByRival != 0 || len(e.Yields) > 0 || e.InDStep || e.Escape {
		q.err = cmp.Or(q.err, q.refuse(plainRendezvous, e.Span, "an `else`, an `unless` or a `d_step` asks whether `%s` has a partner", e.Text))
	}
}

func (q *quotient) addSite(e *model.Edge, c *model.Channel, counted half) {
	if machine.Misuse(e.Message, e, c, 0) != machine.NoFault || q.isRiskyIn(e, e.Message.Channel) {
		q.fail(e.Span, "`%s` may be an error", e.Text)
		return
	}
	set := q.survey.At(e.Message.Channel)
	when, only := atLeast(1, counted.state), set.Len() == 1
	if !only {
		when = and(when, q.equal(q.expr(e.Message.Channel, nil), nameOf(c)))
	}
	options := q.meet(when, c, counted, half{Edge: e})
	if len(options) == 0 {
		return
	}
	q.checkUnasked(e)
	if q.sites[e] == nil {
		q.sites[e] = &site{stays: !only || len(q.partners(e, c)) > 0}
	}
	q.sites[e].options = append(q.sites[e].options, options...)
}

// meet returns the moves of a handshake. The sender rests after it, and the receiver goes on.
func (q *quotient) meet(when *model.Expr, c *model.Channel, send, receive half) (moves []*step) {
	if send.Action == model.Receive {
		send, receive = receive, send
	}
	options := []option{{edge: receive.Edge, when: when, locals: receive.locals()}}
	for i, f := range receive.Message.Fields {
		sent, pattern := q.expr(send.Message.Fields[i].Value, send.locals()), q.expr(f.Value, receive.locals())
		if q.isRiskyIn(send.Edge, sent) || q.isRiskyIn(receive.Edge, pattern) {
			q.fail(send.Span, "the message of this rendezvous, or its receiver's pattern, is more than data that cannot fail")
		}
		sent = q.narrowed(sent, c.Fields[i], send.Edge)
		var among []int32
		if send.state == nil {
			among = q.sent(c, i, func(e *model.Edge) bool { return e == send.Edge })
		}
		options = q.each(options, func(o option) []option {
			if pattern == nil {
				return q.store(o, f.Target, sent, among)
			}
			if o.when = and(o.when, q.equal(sent, pattern)); isFalse(o.when) {
				return nil
			}
			return []option{o}
		})
	}
	q.meeting = true
	defer func() { q.meeting = false }()
	for _, o := range options {
		steps := sequence(nil, o.does...)
		if receive.state != nil {
			steps = sequence(q.take(o), add(-1, receive.state))
		}
		if send.state != nil {
			steps = sequence(followed(q.arrive(send.To, send.locals()), steps), add(-1, send.state))
		}
		moves = append(moves, guarded(o.when, steps)...)
	}
	return moves
}

// offer returns the steps for a rendezvous send that follows an edge within an atomic sequence, or nil.
// The sequence goes on if a receiver is ready, and else is cut. So the new process really sends, having
// counted the sender as past it, and takes that back if nobody answers. No counted process may want to.
func (q *quotient) offer(before *model.Edge, locals []int32) []*step {
	if len(before.To.Edges) != 1 || before.To.Edges[0].Action != model.Send || q.meeting {
		return nil
	}
	e := before.To.Edges[0]
	c := q.rendezvousOf(e, locals)
	if c == nil || model.Contains(e, q.isRisky) || slices.ContainsFunc(q.of.Edges, func(f *model.Edge) bool { return q.mayAnswer(f, e, c) }) {
		return nil
	}
	q.offered = append(q.offered, c)
	past := q.rest(q.nearest(state{at: e.To, locals: q.cleared(q.of, e.To, locals)}))
	send := []*step{{Edge: &model.Edge{Action: model.Send, Message: q.message(e.Message, locals)}, offer: true}}
	cut := q.arrive(e.From, locals)
	if past == nil {
		return guarded(number(1), append(send, sequence(cut, &model.Edge{Action: model.Else})...))
	}
	return sequence(append(send, sequence(cut, &model.Edge{Action: model.Else}, add(-1, past))...), add(1, past))
}

// narrowed returns what is left of a value in a field of a message.
func (q *quotient) narrowed(e *model.Expr, t model.Type, send *model.Edge) *model.Expr {
	switch {
	case q.ranges.Fits(e, t):
		return e
	case t.Signed():
		q.fail(send.Span, "a value of `%s` may not fit its field", send.Text)
	}
	return q.expr(apply(model.OpBitAnd, e, number(t.Truncate(-1))), nil)
}

// isRendezvous reports whether a statement of a process that stays is never anything but this half of one.
func (q *quotient) isRendezvous(e *model.Edge, action model.Action) bool {
	if e.Action != action {
		return false
	}
	set := q.survey.At(e.Message.Channel)
	return set != nil && !set.Has(0) && !slices.ContainsFunc(flow.Numbers(set), func(n int) bool { return q.survey.Channel(n).Capacity > 0 })
}

// addRuns counts a process in where it was started. If one run also starts others, it tests the arguments.
func (q *quotient) addRuns() {
	for _, births := range partition(q.members, func(a, b *birth) bool { return a.run == b.run }) {
		e := births[0].run
		if e == nil {
			continue
		}
		if q.checkUnasked(e); !isBareRun(e) || slices.ContainsFunc(e.Spawn.Args, q.isRisky) {
			q.fail(e.Span, "`%s` does more than to start a process", e.Text)
			return
		}
		options := q.arrive(q.of.Start, q.members[0].locals)
		if len(options) == 0 {
			options = guarded(number(1), nil)
		}
		if slices.ContainsFunc(q.others, func(b *birth) bool { return b.run == e }) {
			counted := q.startsOneOf(births)
			options = append(guarded(counted, options), guarded(not(counted), sequence(nil, e))...)
		}
		q.sites[e] = &site{options: options}
	}
}

func isBareRun(e *model.Edge) bool { return e.Action == model.Guard && e.Expr.Op == model.OpNextPid }

// startsOneOf returns when a run has the arguments of one of its births, as far as those matter.
func (q *quotient) startsOneOf(births []*birth) *model.Expr {
	some, spawn := number(0), births[0].run.Spawn
	for _, b := range births {
		all := number(1)
		for _, v := range b.of.Params {
			for slot := v.Offset; slot < v.Offset+v.Size && q.decidesStart(v); slot++ {
				all = and(all, q.equal(q.expr(spawn.Args[slot], nil), q.literal(b.args[slot], &model.Expr{Var: v, Span: v.Span})))
			}
		}
		some = or(some, all)
	}
	return some
}

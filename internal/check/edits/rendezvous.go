package edits

import (
	"cmp"
	"slices"

	"github.com/chanopt/chanopt/internal/check/survey"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/structure"
)

// guarded returns the send or receive that alone follows a guard, or nil.
func guarded(guard edge) edge {
	if guard.Action != model.Guard || len(guard.To.Edges) != 1 || guard.To.Edges[0].Message == nil {
		return nil
	}
	return guard.To.Edges[0]
}

// gated returns the original's send or receive, past a guard that has moved into b, and b without the fields that
// were added. Two sides match in those just if the guards of both are true.
func (w *walk) gated(a, b edge) (op, plain edge) {
	op = cmp.Or(guarded(a), a)
	need(op.Message != nil && len(op.Message.Fields) <= len(b.Message.Fields), "1", b.Span, "this is not the original's statement")
	same, message := *b, *b.Message
	extra, wanted, channels := message.Fields[len(op.Message.Fields):], op != a && !isSkip(a), w.now.Declared(message.Channel)
	same.Message, message.Fields = &message, message.Fields[:len(op.Message.Fields)]
	for _, c := range channels {
		added := len(c.Fields) - len(pick(structure.Channels(w.old.Program), c.ID).Fields)
		need(len(extra) == added && (added == 0 && op == a || c.Capacity == 0 && machine.Misuse(b.Message, b, c, 0) == machine.NoFault), "L5", b.Span, "this is no rendezvous with the fields that were added")
	}
	for i, f := range extra {
		if model.Same(f.Value, number(1)) {
			continue
		}
		need(op != a && (w.Expr(apply(model.OpNe, a.Expr, number(0)), f.Value) || (a.Expr.Op == model.OpNot || a.Expr.Op >= model.OpEq && a.Expr.Op <= model.OpOr) && w.Expr(a.Expr, f.Value)),
			"L5", b.Span, "a field that was added is neither true nor the truth of the guard")
		for _, c := range channels {
			key := [2]int{c.ID, i}
			w.gates[key] = cmp.Or(w.gates[key], b.Action)
			need(w.gates[key] == b.Action, "L5", b.Span, "two guards that are false would match")
		}
		wanted = false
	}
	if need(!wanted, "L5", b.Span, "the guard is lost"); op != a {
		w.old.untimed(b.Span)
		w.checkLate(a, op, b)
	}
	return op, &same
}

// checkLate shows that a guard may be put off until its rendezvous, and dropped if there is none.
func (w *walk) checkLate(guard, op, b edge) {
	s, span := w.old, guard.Span
	need(s.owner[guard.From].Provided == nil, "11", span, "a provided clause can stop the process after this guard")
	need(!s.watched[guard.From] && !s.watched[guard.To], "12", span, "a label that is watched would be left at another time")
	need(!some(s.into[guard.From], keeps) && !some(w.now.into[b.From], keeps) && s.asked[guard] == 0 && len(guard.Yields)+len(op.Yields) == 0 && !guard.InDStep && !op.InDStep,
		"L2", span, "whether this guard is executable decides more than whether it is taken")
	need(guard.Spawn == nil && !model.Outside.In(guard) && all(s.arcs[guard], func(a arc) bool {
		return !some(a.Reads, func(r machine.Range) bool {
			return s.touched(r, func(b access) bool { return b.writes && (b.in != a.in || a.in.Many) })
		})
	}), "L1", span, "another process can make this guard false")
	need(!s.fails(guard) && !model.Outside.In(op) && !w.now.At(b.Message.Channel).Has(0) && (!w.now.MayFail(b) || !w.now.ranges().from(b.From).fails(b.Message.Channel) &&
		!some(b.Message.Fields, func(f model.Field) bool { return w.now.ranges().from(b.From).fails(f.Value) })), "7", span, "the guard may be an error, or the message where the guard is false")
	need(!w.now.awaits(b.From), "L3", span, "a sender can tell that the process is ready for longer")

	timeouts := model.OpTimeout.In(s.Program)
	endsCount := timeouts || !w.OnlyGains && some(s.properties, func(p *model.Property) bool {
		c, _ := s.Claim(w.Ctx, p)
		return p.Kind != model.Assertions && (c == nil || !c.Safety || s.Labelled())
	})
	need(guard.From.End == guard.To.End || !endsCount && !guard.To.End, "4", span, "it is a valid end to wait either before or after this guard, and not both")
	for _, a := range when(endsCount, s.arcs[guard]...) {
		for _, rival := range a.From.Arcs {
			// Before a timeout the original must take a guard that is true, and so loses a bare option.
			e, twin := rival.Edge, b.From.Edges[slices.Index(guard.From.Edges, rival.Edge)]
			need(e == guard || e.Action == model.Guard && machine.Disjoint(guard.Expr, e.Expr) || twin.Message != nil && (e.Message == nil || !timeouts) && s.samePartners(op, cmp.Or(guarded(e), e)),
				"L4", span, "the process may wait for ever after this guard, while another option would be executable")
		}
	}
}

// samePartners reports whether two sends, or two receives, of one process are executable together.
func (s *side) samePartners(a, b edge) bool {
	same := a.Action == b.Action && model.Same(a.Message.Channel, b.Message.Channel) && len(a.Message.Fields) == len(b.Message.Fields)
	for i, f := range when(same, a.Message.Fields...) {
		same = same && (model.Same(f.Value, b.Message.Fields[i].Value) || a.Action == model.Send && !some(s.channels(a), func(n int) bool {
			return some(s.Uses(n), func(u *survey.Use) bool {
				return u.Role == survey.Receives && (i >= len(u.Message().Fields) || u.Message().Fields[i].Value != nil)
			})
		}))
	}
	return same
}

// findBack finds the channel that only the edited model has. A send on it hands control back to a sender that waits.
func (w *walk) findBack() {
	i := slices.IndexFunc(w.now.Program.Channels, func(c *model.Channel) bool { return w.original[c.Var] == nil })
	if i < 0 {
		return
	}
	c, s := w.now.Program.Channels[i], w.old
	need(w.Kind == "resume" && len(w.given.Roomy) == 0 && c.Capacity == 0 && len(c.Fields) == 1 && c.Var.Size == 1, "1", c.Span, "this channel is new")
	need((i == s.Program.ChannelCount() && !some(s.edges, s.misuses) || survey.OnlyHandsDown(s.Program)) && len(w.now.Layout.Channels) < machine.MaxChannels && all(s.Instances, func(in *survey.Instance) bool { return !in.Many || len(in.Type.Channels) == 0 }),
		"U4", c.Span, "the model may use a channel as a number, or have as many as Spin allows")
	w.back = c.Var
	for at := range w.now.owner {
		if e := w.half(at, model.Send); e != nil {
			w.now.detours[e] = e.To
		}
	}
}

// half returns the only edge of a location, if it is back!0 or back?_ as the action says.
func (w *walk) half(at location, action model.Action) edge {
	if w.back == nil || len(at.Edges) != 1 || w.now.watched[at] {
		return nil
	}
	e := at.Edges[0]
	if m := e.Message; e.Action != action || e.InDStep || !survey.Plain(m.Channel) || m.Channel.Var != w.back || m.Copy || len(m.Fields) != 1 || m.Fields[0].Target != nil || m.Fields[0].Value != nil && !isZero(m.Fields[0].Value) {
		return nil
	}
	return e
}

// resume is gap for a sender that waits to be resumed, and so goes on at the end of the receiver's step.
func (w *walk) resume(a, b edge, to *pair) bool {
	wait := w.half(b.To, model.Receive)
	if wait == nil || a.Action != model.Send || b.Action != model.Send {
		return false
	}
	need(!w.old.At(a.Message.Channel).Has(0) && w.old.handsOver(a), "U1", b.Span, "this may be no rendezvous")
	w.old.untimed(b.Span)
	w.compare(a, wait, model.Anyone, wait.Control, to)
	return true
}

// checkResumptions shows that one sender waits on the new channel just while its receiver is on the way to resume it.
func (w *walk) checkResumptions() {
	s, resumed := w.now, map[int]bool{}
	waits := func(e edge) bool { return w.half(e.To, model.Receive) != nil }
	for _, e := range s.edges {
		for _, n := range when(waits(e), s.channels(e)...) {
			resumed[n] = true
		}
	}
	users := filter(s.edges, func(e edge) bool { return some(s.channels(e), func(n int) bool { return resumed[n] }) })
	for _, e := range users {
		need(s.owner[e.From].Provided == nil, "11", e.Span, "a provided clause can stop the process before it resumes or is resumed")
		need(e.Action == model.Send == waits(e) && all(s.channels(e), func(n int) bool { return resumed[n] }), "U2", e.Span, "this may meet a partner that does not agree on whether the sender is resumed")
	}
	_, owing := reach(filter(users, func(e edge) bool { return e.Action == model.Receive }), func(e edge) []edge {
		need(keeps(e), "U2", e.Span, "the sender is not resumed after this")
		next := when(w.half(e.To, model.Send) == nil, e.To.Edges...)
		need(w.half(e.To, model.Send) != nil || machine.Exhaustive(next) && all(next, func(f edge) bool { return f.Message == nil && f.Spawn == nil && !model.OfProcesses.In(f) }),
			"U3", e.Span, "the receiver may wait, or look at other processes, before it resumes the sender")
		return next
	})
	for at, t := range s.owner {
		arrivals := filter(s.into[at], func(e edge) bool { return len(s.arcs[e]) > 0 })
		owed := len(filter(arrivals, func(e edge) bool { return owing[e] }))
		need(owed == 0 && w.half(at, model.Send) == nil || owed == len(arrivals) && at != t.Start, "U2", spanOf(at), "the process may come here with no sender to resume")
	}
}

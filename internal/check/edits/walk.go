package edits

import (
	"slices"

	"github.com/chanopt/chanopt/internal/check/certificate"
	"github.com/chanopt/chanopt/internal/check/step"
	"github.com/chanopt/chanopt/internal/check/survey"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/text/source"
)

// walk checks that the pairs of a certificate are closed, and collects what lies between them.
type walk struct {
	*step.Step
	model.Comparer
	old, now *side
	given    certificate.Edit
	pairs    []*pair
	original map[*model.Var]*model.Var // by the variables afterwards
	labels   [][2]location             // that equal remote references name
	twins    [][2]edge
	joined   map[edge]bool // of the original: it rests after these, and the edited model goes on

	back  *model.Var // the channel on which a sender is resumed
	gates map[[2]int]model.Action
}

type pair struct {
	certificate.Pair
	old, now location
	frame    *frame // nil outside the calls
	held     bool   // a process may come here in control
}

func (w *walk) read() {
	w.original, w.joined, w.gates = map[*model.Var]*model.Var{}, map[edge]bool{}, map[[2]int]model.Action{}
	w.pairVariables(w.given.Vars, w.original)
	for _, p := range w.given.Pairs {
		at := func(i int, s *side) location {
			return pick(pick(s.Program.Proctypes, p.At[i][0]).Locations, p.At[i][1])
		}
		w.pairs = append(w.pairs, &pair{Pair: p, old: at(0, w.old), now: at(1, w.now)})
	}
	w.Vars = func(a, b *model.Var) bool { return w.original[b] == a }
	w.Labels = func(a, b location) bool {
		w.labels = append(w.labels, [2]location{a, b})
		return true
	}
}

// pairVariables reads a one-to-one map between variables that hold the same values.
func (w *walk) pairVariables(given [][2]int, into map[*model.Var]*model.Var) {
	taken := map[*model.Var]bool{}
	for _, ids := range given {
		a, b := pick(w.old.Program.Vars, ids[0]), pick(w.now.Program.Vars, ids[1])
		need(!taken[a] && into[b] == nil && sameType(a.Type, b.Type) && slices.Equal(a.Dims(), b.Dims()) && (a.Owner == nil) == (b.Owner == nil),
			"1", b.Span, "two variables that are paired differ")
		taken[a], into[b] = true, a
	}
}

func sameType(a, b model.Type) bool {
	return a.Bits == b.Bits && a.Signed() == b.Signed() && (a.Kind == model.Chan) == (b.Kind == model.Chan)
}

func startsAsZero(v *model.Var) bool { return all(v.Init, isZero) }

// next returns the pair that an edge leads to.
func (w *walk) next(p *pair, i int) *pair { return pick(w.pairs, pick(p.Next, i)) }

// start goes from the start of two proctypes to their first pair, and compares their declarations.
func (w *walk) start(a, b *model.Proctype) {
	first := pick(w.pairs, pick(w.given.Starts, b.ID))
	need(slices.EqualFunc(a.Params, b.Params, w.Vars) && a.Priority == b.Priority && w.Expr(a.Provided, b.Provided) && w.sameChannels(a.Channels, b.Channels),
		"1", b.Span, "the two models differ in the heading of a proctype, or in its channels")
	w.declared(a.Locals, b.Locals, len(a.Params))
	w.arrive(nil, &model.Edge{To: a.Start, Span: a.Span}, &model.Edge{To: b.Start, Span: b.Span}, first)
}

// declared compares the first values of two lists of variables. No statement that both models have can name one that is not paired.
func (w *walk) declared(old, now []*model.Var, params int) {
	kept := map[*model.Var]bool{}
	for _, b := range now[min(params, len(now)):] {
		a := w.original[b]
		kept[a] = true
		need(a == nil || slices.Index(old, a) >= params && (startsAsZero(a) && startsAsZero(b) || w.Exprs(a.Init, b.Init)), "1", b.Span, "a variable starts with another value")
		need(a != nil || !machine.MayFail(b.Init...), "7", b.Span, "a first value that is added may be an error")
	}
	for _, a := range old {
		need(kept[a] || !machine.MayFail(a.Init...), "7", a.Span, "a first value that is left out may be an error")
	}
}

// sameChannels lets a rendezvous gain fields, which gated then checks, and a call take channels away.
func (w *walk) sameChannels(old, now []*model.Channel) bool {
	old = filter(old, func(a *model.Channel) bool {
		return w.Kind != "call" || some(w.now.Program.Vars, func(b *model.Var) bool { return w.Vars(a.Var, b) })
	})
	return slices.EqualFunc(old, filter(now, func(c *model.Channel) bool { return c.Var != w.back }), func(a, b *model.Channel) bool {
		gains := w.Kind == "late" && a.Capacity == 0 && !survey.Traced(w.now.Program) && len(b.Fields) > len(a.Fields)
		return w.Vars(a.Var, b.Var) && a.Element == b.Element && a.Capacity == b.Capacity &&
			(gains || len(a.Fields) == len(b.Fields)) && slices.EqualFunc(a.Fields, b.Fields[:len(a.Fields)], sameType)
	})
}

func spanOf(at location) source.Span {
	if len(at.Edges) == 0 {
		return nowhere
	}
	return at.Edges[0].Span
}

// sameMarks compares the labels of a pair. Where a process cannot wait, it is at no end.
func (w *walk) sameMarks(p *pair, end bool, condition string) {
	moves := machine.Exhaustive(p.now.Edges) && w.now.owner[p.now].Provided == nil
	need((end == p.now.End || moves) && p.old.Accept == p.now.Accept && p.old.Progress == p.now.Progress, condition, spanOf(p.now), "a label marks this state in only one of the models")
}

// sameRank reports whether two edges yield to the same places among the edges of their locations.
func sameRank(a, b edge) bool {
	return a.InDStep == b.InDStep && a.Escape == b.Escape && slices.EqualFunc(a.Yields, b.Yields, func(x, y edge) bool { return slices.Index(a.From.Edges, x) == slices.Index(b.From.Edges, y) })
}

// pace is how control passes from a statement to the next pair.
type pace struct {
	early bool          // others could move before the last step
	last  model.Control // on arrival
}

func (p pace) rests() bool { return p.early || p.last == model.Anyone }

// pass follows every path up to a location, and takes the edges on the way for silent.
func (s *side) pass(from, to location, control model.Control) (paces []pace, edges []edge) {
	type point struct {
		at location
		pace
	}
	reach([]point{{from, pace{false, control}}}, func(p point) (next []point) {
		if p.at == to {
			paces = append(paces, p.pace)
			return nil
		}
		need(len(p.at.Edges) > 0, "S1", spanOf(from), "the paths through what only one model has do not all meet at the next pair")
		need(!s.watched[p.at], "12", spanOf(p.at), "a label that is watched stands in only one of the models")
		need(s.owner[p.at].Provided == nil, "11", spanOf(p.at), "a provided clause can stop the process before a step that only one model has")
		for _, e := range p.at.Edges {
			after := point{e.To, pace{p.rests(), e.Control}}
			if edges = append(edges, e); s.detours[e] != nil {
				after.at, after.last = s.detours[e], model.Anyone
			} else {
				need(isQuiet(e), "1", e.Span, "a statement that only one model has does more than to compute, print or send")
				s.silent[e], s.passed[e] = true, true
			}
			next = append(next, after)
		}
		return next
	})
	need(len(paces) > 0, "S1", spanOf(from), "no path comes to the next pair")
	return paces, edges
}

// gap goes on from two statements to the next pair.
func (w *walk) gap(a, b edge, to *pair) {
	if w.old.handsOver(a) || a.Action == model.Send && w.old.MayMeet(a) {
		w.compare(a, b, model.Anyone, model.Anyone, to)
	}
	if !w.old.handsOver(a) {
		w.compare(a, b, a.Control, b.Control, to)
	}
}

// compare holds each pace of one model against each of the other.
func (w *walk) compare(a, b edge, before, after model.Control, to *pair) {
	old, passed := w.old.pass(a.To, to.old, before)
	now, added := w.now.pass(b.To, to.now, after)
	for _, p := range old {
		for _, q := range now {
			if to.held = to.held || p.last != model.Anyone || q.last != model.Anyone; len(passed)+len(added) > 0 || p != q {
				w.old.untimed(b.Span)
				need(w.old.owner[to.old].Provided == nil, "11", b.Span, "a provided clause can stop the process between any two statements")
			}
			switch {
			case p == q:
			case !p.rests() || p.last == model.Deterministic || q.last == model.Deterministic:
				need(false, "1", b.Span, "an atomic sequence is cut, or a d_step has other bounds")
			case !q.rests():
				for _, e := range append(passed, a) {
					w.joined[e] = true
				}
			default: // both rest, one for more steps than the other
				need(p.last == q.last || !w.old.mayReceive(to.old), "13", b.Span, "a rendezvous receive is reached within an atomic sequence in only one of the models")
				w.now.unseen(to.now, b.Span)
				need(!w.old.watched[to.old], "12", b.Span, "a label that is watched would be reached at another time")
			}
		}
	}
}

// sameProperties compares the properties, and makes sure that each remote reference is true in the same states.
func (w *walk) sameProperties() {
	need(slices.EqualFunc(w.old.properties, w.now.properties, func(a, b *model.Property) bool { return survey.SameProperty(&w.Comparer, a, b) }),
		"1", nowhere, "the two models differ in their properties")
	for _, l := range w.labels {
		for _, p := range w.pairs {
			need((p.old == l[0]) == (p.now == l[1]), "4", spanOf(p.now), "a remote reference is true here in only one of the models")
		}
	}
}

// statements is the check of all edits that leave the processes as they are. The original has the verdicts of the
// model in which it keeps control wherever the edited one does, by Lipton's rule; that one and the edited one have one core.
func (w *walk) statements() {
	old, now := w.old.Program, w.now.Program
	w.findBack()
	need(len(old.Proctypes) == len(now.Proctypes) && w.sameChannels(old.Channels, now.Channels) &&
		slices.EqualFunc(old.Startup, now.Startup, func(a, b *model.Proctype) bool { return a.ID == b.ID }), "1", nowhere, "the two models differ in their processes or channels")
	w.declared(old.Globals, now.Globals, 0)
	for i, t := range old.Proctypes {
		w.start(t, now.Proctypes[i])
	}
	reshaped, numbered := w.Kind == "late", model.OpPCValue.In(old.With(w.old.properties...))
	for _, p := range w.pairs {
		must(w.Ctx.Err())
		need(len(p.old.Edges) == len(p.now.Edges), "1", spanOf(p.now), "the options here are not those of the original")
		need(p.old.SpinState == p.now.SpinState || !numbered, "9", spanOf(p.now), "pc_value can tell the two models apart")
		w.sameMarks(p, p.old.End, "4")
		for i, a := range p.old.Edges {
			b := p.now.Edges[i]
			need(sameRank(a, b), "1", b.Span, "this yields to other statements than in the original")
			plain := b
			if w.Kind == "late" && b.Message != nil {
				a, plain = w.gated(a, b)
			}
			reshaped = w.match(a, b, plain) || reshaped
			if !w.resume(a, b, w.next(p, i)) {
				w.gap(a, b, w.next(p, i))
			}
		}
	}
	// A sorted send and a late guard are judged in models that differ in nothing else.
	need(!reshaped || len(w.joined)+len(w.old.blanks)+len(w.now.blanks) == 0 && !w.old.hidesEffects() && !w.now.hidesEffects(), "1", nowhere, "this edit is mixed with others")
	w.old.checkSilent(false)
	w.now.checkSilent(w.Kind == "scrub")
	w.checkLeftovers()
	w.checkResumptions()
	w.checkJoined()
}

// match compares a statement with its twin, of which plain lacks the fields that were added. It reports a send that has become sorted.
func (w *walk) match(a, b, plain edge) (sorted bool) {
	if w.old.Merges(a) != w.now.Merges(b) {
		w.old.untimed(b.Span)
	}
	if a.Action == model.Send && b.Action == model.Send && len(a.Message.Fields) == len(plain.Message.Fields) {
		same, message := *plain, *plain.Message
		if sorted = message.Sorted && !a.Message.Sorted; sorted {
			need(!w.old.misuses(a) && all(w.old.channels(a), w.old.isBag), "B1", b.Span, "this may be an error, or a receive can see the order of the messages")
		}
		message.Sorted, same.Message, plain = message.Sorted && !sorted, &message, &same
		for i, f := range a.Message.Fields {
			if other := message.Fields[i].Value; !w.Expr(f.Value, other) {
				w.old.blanks[a] = append(w.old.blanks[a], when(isConst(other) || !isConst(f.Value), i)...)
				w.now.blanks[b] = append(w.now.blanks[b], when(!isConst(other), i)...)
			}
		}
		c := w.Comparer
		c.Fields = func(x, y *model.Message) bool { return x == a.Message || slices.EqualFunc(x.Fields, y.Fields, w.Field) }
		need(c.Statement(a, plain), "1", b.Span, "this is not the original's send")
	} else if !w.Statement(a, plain) {
		replaceable := func(e edge) bool {
			return isQuiet(e) && (isSkip(e) || e.Action != model.Guard && e.Action != model.Else)
		}
		need(replaceable(a) && replaceable(b), "1", b.Span, "this is not the original's statement")
		w.old.silent[a], w.now.silent[b] = true, true
		w.twins = append(w.twins, [2]edge{a, b})
		return false
	}
	w.keep(a, b)
	return sorted
}

func (w *walk) keep(a, b edge) {
	need(a.DubiousElse == b.DubiousElse, "5", b.Span, "this else is beside a bare channel operation in only one of the models")
	w.old.kept[a], w.now.kept[b], w.twins = true, true, append(w.twins, [2]edge{a, b})
}

package edits

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chanopt/chanopt/internal/check/certificate"
	"github.com/chanopt/chanopt/internal/check/survey"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/text/source"
)

// counting shows that the edited model is the quotient of the original by the permutations of some processes. It runs
// each move of either symbolically. A move needs one in the other model that assumes no more, and has the same effects.
type counting struct {
	*walk
	*certificate.Count
	of        *model.Proctype
	members   map[*model.Proctype]bool
	counters  []*model.Var
	locals    []int32 // with which each starts
	unchanged string
	first     *machine.Runner // knows the constants
	offered   map[int]bool    // a counted process sends on these channels within a move
	finishes  bool
	work      int

	found, impossible []path
}

func (w *walk) count() {
	old, now := w.old.Program, w.now.Program
	need(w.given.Count != nil && len(now.Proctypes) == len(old.Proctypes)+1 && len(w.given.Starts) == len(old.Proctypes), "N1", source.Span{}, "the edited model does not have one more proctype")
	c := &counting{walk: w, Count: w.given.Count, members: map[*model.Proctype]bool{}, offered: map[int]bool{}, first: w.old.Machine.NewRunner(machine.View{})}
	c.first.StartEmpty()
	c.of, c.unchanged = pick(old.Proctypes, c.Of), strings.Repeat("\x00", len(c.States))
	need(!w.Fair, "N5", c.of.Span, "no counter says who starves")
	need(!some(c.of.Locations, func(at location) bool { return w.old.watched[at] }), "N4", c.of.Span, "a label of the counted processes is watched")
	for _, s := range c.States {
		v := pick(now.Vars, s.Counter)
		need(len(s.Locals) == c.of.LocalSize && pick(c.of.Locations, s.At) != c.of.Final && v.Owner == nil && w.original[v] == nil && len(v.Dims()) == 0 &&
			v.Type.Kind == model.Byte && !slices.Contains(c.counters, v), "N1", v.Span, "this is no counter of one state")
		c.counters = append(c.counters, v)
	}
	loop := now.Proctypes[len(old.Proctypes)]
	for _, t := range filter(old.Startup, func(t *model.Proctype) bool { return !c.stays(t) }) {
		c.born(t, nil)
	}
	for _, p := range w.pairs {
		need(len(p.Twins) == len(p.old.Edges), "evidence", spanOf(p.old), "a statement lacks its twin")
		for i, e := range p.old.Edges {
			for _, run := range when(e.Spawn != nil && p.Twins[i] < 0, w.old.arcs[e]...) {
				c.born(e.Spawn.Proctype, run.Values)
			}
		}
	}
	need(c.members[c.of], "N1", c.of.Span, "no process of this type is counted")
	c.checkStart(loop)
	c.checkLoop(loop)
	for _, p := range w.pairs {
		c.checkPair(p)
	}
	for _, p := range w.pairs { // a guard does not cut an atomic sequence as a receive does
		need(!p.held || !some(p.old.Edges, func(e edge) bool { return e.Action == model.Receive && len(c.partners(e)) > 0 }), "N6", spanOf(p.old), "a process may come to this rendezvous in control")
	}
	c.checkAnonymous()
	w.onlyStutters("N7")
}

func (c *counting) stays(t *model.Proctype) bool { return c.given.Starts[t.ID] >= 0 }

func (c *counting) begin(s *side) path { return path{side: s, counts: []string{c.unchanged}} }

// checkStart compares the first states. A counted process may be left to wait for ever at a valid end.
func (c *counting) checkStart(loop *model.Proctype) {
	old, now := c.old.Program, c.now.Program
	c.declared(old.Globals, now.Globals, 0)
	for _, t := range filter(old.Proctypes, c.stays) {
		c.start(t, now.Proctypes[t.ID])
	}
	parked := func(t *model.Proctype) bool {
		return t != loop && !c.stays(t) && t.Start.End && isDeadEnd(t.Start) && !c.now.watched[t.Start] && len(t.Channels) == 0 && all(t.Locals, func(v *model.Var) bool { return !machine.MayFail(v.Init...) })
	}
	need(c.sameChannels(old.Channels, now.Channels) && len(loop.Locals) == 0 &&
		slices.EqualFunc(append(filter(old.Startup, c.stays), loop), filter(now.Startup, func(t *model.Proctype) bool { return !parked(t) }), func(a, b *model.Proctype) bool { return a.ID == b.ID }),
		"N1", loop.Span, "the two models differ in their channels or first processes")
	first, starts, active := c.now.Machine.NewRunner(machine.View{}), c.begin(c.now), filter(old.Startup, func(t *model.Proctype) bool { return !c.stays(t) })
	first.StartEmpty()
	for i, v := range c.counters {
		starts = starts.plus(int(first.State()[machine.GlobalSlot(v)]), i)
	}
	c.compare(loop.Span, func() {
		if len(active) == 0 {
			c.keep(c.begin(c.old))
		} else {
			c.enter(len(active), c.keep)
		}
	}, func() { c.keep(starts) })
}

func (c *counting) keep(p path) { c.found = append(c.found, p) }

func (c *counting) enter(n int, then func(path)) {
	c.arrive(path{side: c.old, counts: []string{c.unchanged}, locals: c.locals}, c.of.Start, n, nil, nil, then)
}

// born adds a process to those that are counted. Only the first values that all have in common stay known.
func (c *counting) born(t *model.Proctype, args []int32) {
	if !c.members[t] {
		same := &model.Comparer{Vars: func(a, b *model.Var) bool { return a == b || a.Owner == c.of && b.Owner == t && a.Offset == b.Offset }}
		need(len(t.Channels) == 0 && len(t.Params) == len(c.of.Params) && survey.Unlike(same, c.of, t) == nil && !some(t.Locations, func(at location) bool { return c.old.watched[at] }) &&
			slices.EqualFunc(c.of.Locals, t.Locals, func(a, b *model.Var) bool {
				return a.Type == b.Type && slices.Equal(a.Dims(), b.Dims()) && same.Exprs(a.Init, b.Init)
			}), "N1", t.Span, "the counted processes do not have equal graphs")
		c.members[t] = true
	}
	p := path{side: c.old, locals: make([]int32, t.LocalSize)}
	for place, v := range c.of.Locals {
		for i := range v.Size {
			value := number(0)
			if v.Offset+i < len(args) {
				value = number(args[v.Offset+i])
			} else if len(v.Init) > 0 {
				need(!c.isRisky(v.Init[i%len(v.Init)]), "7", v.Span, "a first value may be an error")
				value = c.term(p, v.Init[i%len(v.Init)])
			}
			if !isConst(value) {
				value = number(machine.Unknown)
			} else if slices.Contains(c.Alike[place], value.Value) && v.Type.Truncate(value.Value) == value.Value {
				value = number(c.Alike[place][0])
			}
			p = c.set(p, element(v, i), value.Value)
		}
	}
	for i := range c.locals {
		if c.locals[i] != p.locals[i] {
			p.locals[i] = machine.Unknown
		}
	}
	c.locals = p.locals
}

// handed returns who has control after an edge, which may hand it over.
func handed(e edge, over bool) model.Control {
	if over {
		return model.Anyone
	}
	return e.Control
}

func isDeadEnd(at location) bool {
	return len(at.Edges) == 1 && at.Edges[0].Action == model.Guard && isZero(at.Edges[0].Expr)
}

// compare holds the paths that two functions find against each other.
func (c *counting) compare(at source.Span, before, after func()) {
	var paths [2][]path
	c.impossible = nil
	for i, find := range []func(){before, after} {
		c.found = nil
		find()
		paths[i] = c.found
	}
	for i, own := range paths {
		for _, p := range own {
			must(c.Ctx.Err())
			implied := func(q path) bool {
				return all(q.facts, func(fact string) bool { return slices.Contains(p.facts, fact) })
			}
			need(some(paths[1-i], func(q path) bool {
				return q.trace == p.trace && some(q.counts, func(sum string) bool { return slices.Contains(p.counts, sum) }) && implied(q)
			}) || some(c.impossible, implied), "N1", at, [...]string{"a move of the original is lost here", "a move here is none of the original"}[i])
		}
	}
}

// arrive counts n processes in. They may as well take steps that nothing can see or disable, so each way through
// those must lead past one of the states that the edited model chooses.
func (c *counting) arrive(p path, at location, n int, states []int, passed []string, then func(path)) {
	p.locals = slices.Clone(p.locals)
	for _, v := range filter(c.of.Locals, func(v *model.Var) bool { return !c.old.Live(v, at) }) {
		copy(p.locals[v.Offset:], slices.Repeat([]int32{machine.Unknown}, v.Size))
	}
	c.finishes, states = c.finishes || at == c.of.Final, append(slices.Clip(states), when(at == c.of.Final, -1)...)
	for i, s := range c.States {
		states = append(states, when(s.At == at.ID && slices.EqualFunc(s.Locals, p.locals, func(known, value int32) bool { return known == value || known == machine.Unknown }), i)...)
	}
	var next []func()
	key, found, fresh := fmt.Sprint(at.ID, p.locals), c.found, path{side: c.old, counts: p.counts, locals: p.locals}
	silent := !slices.Contains(passed, key) && attempt(func() {
		for _, e := range at.Edges {
			need(c.rendezvous(fresh, e) == 0, "", e.Span, "")
			c.take(fresh, e, func(q path) {
				c.finish(q, e, false, func(q path, to location) {
					need(q.trace == "" && len(q.facts) == 0 && !c.old.awaits(to), "", e.Span, "")
					on := p
					on.locals, next = q.locals, append(next, func() { c.arrive(on, to, n, states, append(slices.Clip(passed), key), then) })
				})
			})
		}
	}) == nil
	if c.found = found; !silent || len(next) == 0 {
		need(len(states) > 0, "N1", spanOf(at), "no counter stands for a process that rests here")
		then(p.plus(n, states...))
		return
	}
	for _, goOn := range next {
		goOn()
	}
}

// finish follows a counted process from an edge that it has taken to where it rests.
func (c *counting) finish(p path, e edge, alone bool, rests func(path, location)) {
	if n := c.rendezvous(p, e); n > 0 && e.Action == model.Send {
		need(alone && !e.InDStep && !c.answers(true, model.Receive, n), "N6", e.Span, "whether this atomic sequence goes on depends on a receiver that the counters cannot ask")
		c.offered[n] = true
	} else if keeps(e) {
		for _, next := range e.To.Edges {
			c.take(p, next, func(p path) { c.finish(p, next, alone, rests) })
		}
		c.blocked(p, e.To.Edges, func(p path) {
			if machine.Exhaustive(e.To.Edges) {
				c.impossible = append(c.impossible, p)
			} else {
				need(e.Control != model.Deterministic, "N1", e.Span, "this d_step may block")
				rests(p, e.To)
			}
		})
		return
	}
	rests(p, e.To)
}

// answers reports whether a process that is counted, or one that stays, may have one half of a rendezvous on a channel.
func (c *counting) answers(counted bool, half model.Action, n int) bool {
	return some(c.old.Uses(n), func(u *survey.Use) bool {
		return u.Role != survey.Tests && u.Edge.Action == half && (counted && c.members[u.By.Type] || !counted && c.stays(u.By.Type))
	})
}

// follow runs the edited model from an edge up to a pair, or to where it loses control.
func (c *counting) follow(p path, e edge, done func(path, edge)) {
	c.take(p, e, func(p path) {
		if !keeps(e) || c.rendezvous(p, e) > 0 || some(c.pairs, func(q *pair) bool { return q.now == e.To }) {
			done(p, e)
			return
		}
		need(!c.now.watched[e.To], "N7", e.Span, "a label that is watched stands within a move")
		for _, next := range e.To.Edges {
			c.follow(p, next, done)
		}
		if !machine.Exhaustive(e.To.Edges) {
			c.blocked(p, e.To.Edges, func(p path) { c.keep(p.does("cut")) })
		}
	})
}

// half is one side of a rendezvous, with the state of its process; -1 if that is not counted.
type half struct {
	edge
	state int
}

func (c *counting) at(p path, state int) path {
	if p.locals = nil; state >= 0 {
		p.locals = append([]int32{}, c.States[state].Locals...)
	}
	return p
}

func (c *counting) atLeast(n int32, state int) expr {
	if state < 0 {
		return number(1)
	}
	return apply(model.OpGt, element(c.counters[state], 0), number(n-1))
}

// partners returns the halves that counted processes may offer to a send or receive.
func (c *counting) partners(e edge) (found []half) {
	for i, s := range when(e.Message != nil, c.States...) {
		for _, f := range c.of.Locations[s.At].Edges {
			n := c.rendezvous(c.at(c.begin(c.old), i), f)
			found = append(found, when(n > 0 && f.Action != e.Action && c.old.At(e.Message.Channel).Has(n), half{f, i})...)
		}
	}
	return found
}

// meet runs a handshake on a channel. The sender rests after it, and the receiver goes on.
func (c *counting) meet(p path, n int, send, receive half, then func(path)) {
	if send.Action == model.Receive {
		send, receive = receive, send
	}
	var values []expr
	test, fields := apply(model.OpAnd, c.atLeast(1+one(send.state == receive.state), send.state), c.atLeast(1+one(send.state == receive.state), receive.state)), c.old.Channel(n).Decl.Fields
	for _, h := range []half{send, receive} {
		need(c.old.asked[h.edge]&machine.ByRival == 0 && len(h.Yields) == 0 && !h.InDStep && machine.Misuse(h.Message, h.edge, c.old.Channel(n).Decl, 0) == machine.NoFault &&
			!model.Outside.In(h.edge) && !c.old.fails(h.edge), "N6", h.Span, "this rendezvous may be an error, or an else, an unless or a d_step asks for it")
	}
	for i, f := range receive.Message.Fields {
		value := c.term(c.at(p, send.state), send.Message.Fields[i].Value)
		if !c.anywhere().eval(value).within(ofType(fields[i])) {
			need(!fields[i].Signed(), "N1", send.Span, "a value may not fit its field")
			value = c.term(c.begin(c.old), apply(model.OpBitAnd, value, number(fields[i].Truncate(-1))))
		}
		if values = append(values, value); f.Value != nil {
			test = apply(model.OpAnd, test, apply(model.OpEq, value, c.term(c.at(p, receive.state), f.Value)))
		}
	}
	c.independent(receive.edge, values...)
	var from func(p path, i int) // the counted locals come first, as all their cases are tested before any effect
	from = func(p path, i int) {
		if k := i % max(len(values), 1); i < 2*len(values) {
			if target := receive.Message.Fields[k].Target; target == nil || c.target(p, target) == nil != (i < len(values)) {
				from(p, i+1)
			} else {
				c.store(p, receive.edge, target, values[k], c.sent(when(send.state < 0, send.edge), k), func(p path) { from(p, i+1) })
			}
			return
		}
		sent := func(p path) {
			if send.state < 0 {
				then(p)
			} else {
				c.arrive(c.at(p, send.state).plus(-1, send.state), send.To, 1, nil, nil, then)
			}
		}
		if p.steps++; receive.state < 0 {
			sent(p)
		} else {
			c.finish(p.plus(-1, receive.state), receive.edge, false, func(p path, to location) { c.arrive(p, to, 1, nil, nil, sent) })
		}
	}
	c.where(c.at(p, receive.state), test, true, func(p path) { from(p, 0) })
}

// checkLoop compares the moves that counted processes make among themselves with those of the new process, and the ends.
func (c *counting) checkLoop(loop *model.Proctype) {
	head, edges, stuck := loop.Start, loop.Start.Edges, map[*model.Var]bool{}
	need(len(edges) > 0 && !some(loop.Locations, func(at location) bool { return c.now.watched[at] }), "N4", loop.Span, "a label of the counters is watched")
	// A label cannot follow a counter. So the loop waits for a timeout, and then blocks at no label if any counted process does.
	if last := edges[len(edges)-1]; isDeadEnd(last.To) && !last.To.End && last.To != head && last.Action == model.Guard && last.Expr.Op == model.OpAnd && last.Expr.Args[0].Op == model.OpTimeout {
		tests, _ := reach(last.Expr.Args[1:], func(x expr) []expr { return when(x.Op == model.OpOr, x.Args...) })
		for _, x := range filter(tests, func(x expr) bool { return x.Op != model.OpOr }) {
			need(x.Op == model.OpGt && isZero(x.Args[1]) && slices.Contains(c.counters, x.Args[0].Var) && len(last.Yields) == 0 && c.now.asked[last] == 0, "N8", last.Span, "this is no test of the counters")
			stuck[x.Args[0].Var] = true
		}
		for _, e := range c.old.edges {
			need(!model.OpTimeout.In(e) || len(c.old.arcs[e]) == 0 || e.Action == model.Guard && e.Spawn == nil && isDeadEnd(e.To) && !e.To.End && !c.old.watched[e.From] && !c.old.watched[e.To], "N8", e.Span, "this timeout does more than to confirm a deadlock")
		}
		edges = edges[:len(edges)-1]
	}
	c.compare(loop.Span, func() {
		for i, s := range c.States {
			p, at := c.at(c.begin(c.old), i), c.of.Locations[s.At]
			blocks, found := false, c.found
			c.blocked(p, at.Edges, func(path) { blocks = !machine.Exhaustive(at.Edges) })
			need(!blocks || at.End == (head.End && !stuck[c.counters[i]]), "N8", spanOf(at), "to wait here is a valid end in only one of the models")
			c.found = found
			for _, e := range at.Edges {
				c.where(p, c.atLeast(1, i), true, func(p path) {
					c.take(p.plus(-1, i), e, func(p path) {
						c.finish(p, e, true, func(p path, to location) { c.arrive(p, to, 1, nil, nil, c.keep) })
					})
				})
				for _, other := range when(e.Action == model.Send && c.rendezvous(p, e) > 0, c.partners(e)...) {
					if n := c.rendezvous(p, e); n == c.rendezvous(c.at(p, other.state), other.edge) {
						c.meet(c.begin(c.old), n, half{e, i}, other, c.keep)
					}
				}
			}
		}
	}, func() {
		for _, e := range edges {
			c.follow(c.begin(c.now), e, func(p path, last edge) {
				paces, _ := c.now.pass(last.To, head, handed(last, c.rendezvous(p, last) > 0))
				need(all(paces, func(q pace) bool { return q.last == model.Anyone }), "N1", last.Span, "this move does not end")
				c.keep(p)
			})
		}
	})
}

// checkPair compares what a process that stays can do at a pair. It does both halves of a rendezvous with a counted process.
func (c *counting) checkPair(p *pair) {
	c.sameMarks(p, p.old.End, "N4")
	need((len(p.old.Edges) > 0) == (len(p.now.Edges) > 0) && c.old.owner[p.old].ID == c.now.owner[p.now].ID, "N1", spanOf(p.now), "the options here are not those of the original")
	twin := func(a edge) edge {
		if i := p.Twins[slices.Index(p.old.Edges, a)]; i >= 0 {
			return pick(p.now.Edges, i)
		}
		return nil
	}
	c.compare(spanOf(p.now), func() {
		for i, a := range p.old.Edges {
			b, to, partners := twin(a), c.next(p, i), c.partners(a)
			ends := func(q path) {
				paces, _ := c.old.pass(a.To, to.old, handed(a, a.Action == model.Send))
				if need(len(paces) == 1 && paces[0].last != model.Deterministic, "N1", a.Span, "this leads to more than one place"); paces[0].early() {
					c.old.unseen(to.old, a.Span)
				}
				to.held = to.held || paces[0].last != model.Anyone
				c.keep(q.does(fmt.Sprint(to.now.ID, paces[0].last)))
			}
			for _, h := range partners {
				n, channel := c.rendezvous(c.at(c.begin(c.old), h.state), h.edge), c.term(c.begin(c.old), a.Message.Channel)
				if c.old.At(a.Message.Channel).Len() == 1 {
					channel = number(int32(n))
				}
				c.where(c.begin(c.old), apply(model.OpEq, channel, number(int32(n))), true, func(q path) { c.meet(q, n, h, half{a, -1}, ends) })
			}
			switch {
			case b != nil:
				need(c.Statement(a, b) && a.InDStep == b.InDStep && slices.EqualFunc(a.Yields, b.Yields, func(x, y edge) bool { return twin(x) == y }) && (a.Spawn == nil || c.stays(a.Spawn.Proctype)),
					"N1", b.Span, "this is not the original's statement")
				c.gap(a, b, to)
			case a.Spawn != nil:
				need(isRun(a) && c.old.asked[a]&machine.ByRival == 0 && len(a.Yields) == 0 && !some(a.Spawn.Args, c.isRisky), "N1", a.Span, "this does more than to start a process")
				c.enter(1, ends)
			default:
				need(len(partners) > 0 && c.old.At(a.Message.Channel).Len() == 1 && !c.answers(false, model.Send+model.Receive-a.Action, c.old.channels(a)[0]) &&
					(a.Action == model.Send || !c.offered[c.old.channels(a)[0]]), "N1", a.Span, "this statement is lost")
			}
		}
	}, func() {
		for i, b := range p.now.Edges {
			if q := c.begin(c.now); !slices.Contains(p.Twins, i) {
				need(len(b.Yields) == 0 && c.now.asked[b]&machine.ByRival == 0 && !model.OpTimeout.In(b), "N6", b.Span, "this yields, or is yielded to")
				c.follow(q, b, func(q path, last edge) {
					need(c.rendezvous(q, last) == 0, "N6", last.Span, "this is a rendezvous within a move of the counters")
					at := pick(c.pairs, slices.IndexFunc(c.pairs, func(to *pair) bool { return to.now == last.To }))
					paces, _ := c.now.pass(last.To, at.now, last.Control)
					c.keep(q.does(fmt.Sprint(at.now.ID, paces[0].last)))
				})
			}
		}
	})
}

// checkAnonymous shows that nothing tells the counted processes apart, or sees that they are gone.
func (c *counting) checkAnonymous() {
	old, loop := c.old.Program, c.now.Program.Proctypes[len(c.old.Program.Proctypes)]
	need(c.old.DeathsUnseen(c.old.properties...) && c.now.DeathsUnseen(c.now.properties...), "N3", c.of.Span, "the model can tell how many processes there are, or when one dies")
	need(loop.Start.End || !c.finishes && !all(old.Startup, c.stays), "N8", loop.Span, "where no counted process is left, the end is valid in only one of the models")
	for _, in := range c.old.Instances {
		need(!loop.Start.End || !in.Mortal || !c.old.has(model.Deadlock) || all(in.Type.Channels, func(ch *model.Channel) bool { return ch.Capacity == 0 }),
			"N3", in.Type.Span, "pan -q sees the messages of this process only until it dies, which waits for younger ones")
		for _, a := range when(c.stays(in.Type), in.Arcs...) {
			if a.Child != nil && !isRun(a.Edge) {
				c.samePids(a.Child.Type, "N3")
			}
		}
		if c.stays(in.Type) && c.old.usesPid(in.Type) {
			c.samePids(in.Type, "N3")
		}
	}
	byName := map[expr]bool{}
	old.With(c.old.properties...).Walk(func(x expr) { // each expression comes before its operands
		if x.Proctype == nil || byName[x] {
			return
		}
		need(!c.members[x.Proctype], "N3", x.Span, "this names one of the counted processes")
		if x.Op == model.OpRemoteLabel && x.Args[0].Op == model.OpFirstPid && x.Args[0].Proctype == x.Proctype {
			byName[x.Args[0]] = true
			return
		}
		c.samePids(x.Proctype, "N3") // Spin takes the process that has the pid, whatever its type
		need(x.Op == model.OpFirstPid || isConst(x.Args[0]) && pick(c.old.Instances, int(x.Args[0].Value)).Type == x.Proctype, "N3", x.Span, "this may name one of the counted processes")
	})
	for place, values := range c.Alike {
		c.checkAlike(pick(c.of.Locals, place), place, values)
	}
}

// checkAlike shows that some values of a local may stand for each other: they are only copied, printed, and compared with others.
func (c *counting) checkAlike(local *model.Var, i int, values []int32) {
	s, holders, harmless := c.old, map[place]bool{}, map[expr]bool{}
	holds := func(x expr) bool { return x != nil && x.Op == model.OpVar && holders[place{v: x.Var}] }
	carries := func(x expr) bool { harmless[x] = holds(x); return holds(x) }
	hold := func(p place, t model.Type, does bool) {
		if does {
			need(t.Kind != model.Chan && all(values, func(v int32) bool { return t.Truncate(v) == v }), "N2", local.Span, "the first values of this local do not all fit where they are copied")
			holders[p] = true
		}
	}
	differs := func(x expr) bool { return !model.Contains(x, holds) && !some(values, c.anywhere().eval(x).has) }
	for t := range c.members {
		hold(place{v: t.Locals[i]}, local.Type, true)
	}
	for size := 0; size < len(holders); {
		size = len(holders)
		for _, e := range s.edges {
			survey.Passes(e, func(v *model.Var, x expr) { hold(place{v: v}, v.Type, carries(x)) })
			for _, x := range slices.Concat(survey.Targets(e), when(e.Action == model.Print, e.Args...)) {
				carries(x)
			}
		}
		for n, channel := range s.Layout.Channels {
			for _, u := range filter(s.Uses(n+1, s.properties...), func(u *survey.Use) bool { return u.Message() != nil }) {
				for k, f := range u.Message().Fields[:min(len(u.Message().Fields), len(channel.Decl.Fields))] {
					field := place{channel: channel.Decl, field: k}
					hold(field, channel.Decl.Fields[k], u.Role == survey.Sends && carries(f.Value))
					need(!holders[field] || !u.Message().Sorted && (u.Role == survey.Sends || f.Value == nil || differs(f.Value)), "N2", f.Span, "this may tell the counted processes apart")
					if f.Target != nil {
						hold(place{v: f.Target.Var}, f.Target.Var.Type, holders[field])
					}
				}
			}
		}
	}
	s.Program.With(s.properties...).Walk(func(x expr) { // each expression comes before its operands
		need(!holders[place{v: x.Var}] || harmless[x], "N2", x.Span, "this may tell the counted processes apart")
		x.Operands(func(y expr) {
			harmless[y] = holds(y) && (x.Op == model.OpEq || x.Op == model.OpNe) && (differs(x.Args[0]) || differs(x.Args[1]))
		})
	})
}

package edits

import (
	"cmp"
	"slices"

	"github.com/chanopt/chanopt/internal/check/survey"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/moves"
)

// frame is a call. A caller that only waits and its callee are one thread, whose location is the callee's.
type frame struct {
	model.Comparer
	kept    map[edge]bool // of the edited model
	run     edge
	callee  *model.Proctype
	channel *model.Channel
	replies map[edge]bool
	locals  map[*model.Var]*model.Var // by those of the edited model; also the results, by themselves
	results []expr
	entry   []edge // what is left of the run
}

func (w *walk) calls() {
	old, now, types := w.old.Program, w.now.Program, map[*model.Proctype]*model.Proctype{}
	var frames []*frame
	for i := range w.given.Calls {
		frames = append(frames, w.newFrame(i))
	}
	for _, p := range w.pairs {
		p.frame = pick(append([]*frame{nil}, frames...), p.Call)
		need(p.frame == nil || w.old.owner[p.old] == p.frame.callee && len(p.old.Edges) > 0, "C2", spanOf(p.now), "this is not in the callee, or that may end without a reply")
	}
	for _, b := range now.Proctypes {
		a := pick(old.Proctypes, slices.IndexFunc(old.Proctypes, func(a *model.Proctype) bool { return a.Name == b.Name }))
		types[a] = b
		w.start(a, b)
	}
	w.declared(old.Globals, now.Globals, 0)
	need(w.sameChannels(old.Channels, now.Channels) && slices.EqualFunc(old.Startup, now.Startup, func(a, b *model.Proctype) bool { return types[a] == b }),
		"C1", nowhere, "the two models differ in their channels or first processes")
	for _, p := range w.pairs {
		f, c, n := p.frame, &w.Comparer, 0
		next := func() *pair { n++; return w.next(p, n-1) }
		if need(len(p.old.Edges) == len(p.now.Edges), "C1", spanOf(p.now), "the options here are not those of the original"); f != nil {
			c = &f.Comparer
		}
		w.sameMarks(p, p.old.End && f == nil, "C7")
		for i, a := range p.old.Edges {
			b, same := p.now.Edges[i], *a
			if need(sameRank(a, b), "C1", b.Span, "this yields to other statements than in the original"); f != nil && f.replies[a] {
				w.reply(f, a, b, next)
			} else if to := next(); a.Spawn != nil && b.Spawn == nil {
				need(f == nil && to.frame != nil && to.frame.run == a, "C1", b.Span, "this run is lost")
				skip := when(len(to.frame.entry) == 0, &model.Edge{Action: model.Guard, Expr: number(1)})
				w.gap(&model.Edge{To: to.frame.callee.Start}, to.frame.expect(append(skip, to.frame.entry...), b), to)
			} else {
				if a.Spawn != nil {
					need(types[a.Spawn.Proctype] == b.Spawn.Proctype, "C1", b.Span, "this starts another process")
					same.Spawn = &model.Spawn{Proctype: b.Spawn.Proctype, Args: a.Spawn.Args}
				}
				need(c.Statement(&same, b), "C1", b.Span, "this is not the original's statement")
				w.keep(a, b)
				w.arrive(f, a, b, to)
			}
		}
	}
	w.checkUncounted()
	w.onlyStutters()
}

// arrive is gap, but goes into a call on the way if that passes nothing.
func (w *walk) arrive(f *frame, a, b edge, to *pair) {
	if to.frame != f {
		need(f == nil && len(to.frame.entry) == 0 && w.old.owner[a.To] != to.frame.callee, "C1", b.Span, "a call begins or ends unseen")
		w.old.detours[to.frame.run] = to.frame.callee.Start
	}
	w.gap(a, b, to)
	clear(w.old.detours)
}

// onlyStutters makes sure that the gaps between the pairs hide nothing live, and that nothing sees steps come and go.
func (w *walk) onlyStutters() {
	need(len(w.joined) == 0 && !w.old.hidesEffects() && !some(w.now.edges, func(e edge) bool { return w.now.silent[e] && e.Message != nil }), "1", nowhere, "this edit is mixed with others")
	for _, s := range []*side{w.old, w.now} {
		need(!survey.SeesOrder(s.Program, s.properties...) && !survey.Provided(s.Program), "9", nowhere, "something sees which process takes a step")
		s.untimed(nowhere)
		s.checkSilent(false)
	}
}

func assign(target, value expr) edge {
	return &model.Edge{Action: model.Assign, Stores: []model.Store{{Target: target, Value: value}}}
}

func element(v *model.Var, i int) expr {
	x := &model.Expr{Op: model.OpVar, Var: v}
	for _, length := range slices.Backward(v.Dims()) {
		x.Args, i = slices.Insert(x.Args, 0, number(int32(i%length))), i/length
	}
	return x
}

func (w *walk) newFrame(i int) *frame {
	given, s := w.given.Calls[i], w.old
	run := pick(pick(s.Program.Proctypes, given.Run[0]).Edges, given.Run[1])
	need(isRun(run) && len(s.arcs[run]) > 0 && len(run.Spawn.Args) == len(run.Spawn.Proctype.Params) && run.Spawn.Proctype != s.owner[run.From], "C1", run.Span, "this is no plain run")
	f := &frame{kept: w.now.kept, run: run, callee: run.Spawn.Proctype, replies: map[edge]bool{}, locals: map[*model.Var]*model.Var{}}
	for _, id := range given.Replies {
		f.replies[pick(f.callee.Edges, id)] = true
	}
	for _, a := range s.arcs[run] {
		s.checkPrivate(f, a)
	}
	w.pairVariables(given.Locals, f.locals)
	bound := map[*model.Var]bool{}
	for _, a := range f.locals {
		need(a.Owner == f.callee && !some(f.callee.Channels, func(c *model.Channel) bool { return c.Var == a }), "C1", a.Span, "this is no plain local of the callee")
		bound[a] = true
	}
	for i, t := range f.channel.Fields {
		v := pick(w.now.Program.Vars, pick(given.Results, i))
		need(f.locals[v] == nil && sameType(v.Type, t) && v.Owner != nil && len(v.Dims()) == 0, "C1", v.Span, "this cannot stand for a field of the reply")
		f.locals[v], f.results = v, append(f.results, element(v, 0))
	}
	f.Vars = func(a, b *model.Var) bool { return w.original[b] == a || f.locals[b] == a && w.original[b] == nil }
	f.Substitute = func(x expr) expr { // the caller's locals do not change while it waits
		i := slices.Index(f.callee.Params, x.Var)
		if i < 0 || bound[x.Var] {
			return x
		}
		arg, t := run.Spawn.Args[i], x.Var.Type
		fits := arg.Op == model.OpVar && arg.Var.Type == t || arg.Op == model.OpPid && t.Bits >= 8 || t.Kind != model.Chan && s.ranges().anywhere().eval(arg).within(ofType(t))
		need(fits && s.Constant(x.Var) && !model.Contains(arg, s.looksOut), "C5", run.Span, "an argument that is not copied may not keep the value of its parameter")
		return arg
	}
	for i, v := range f.callee.Locals {
		if i < len(f.callee.Params) && bound[v] {
			f.entry = append(f.entry, assign(element(v, 0), run.Spawn.Args[i]))
		} else if i < len(f.callee.Params) {
			need(!model.Outside.In(run.Spawn.Args[i]) && (!s.MayFail(run) || !machine.MayFail(run.Spawn.Args[i])), "7", run.Span, "an argument that is not copied may be an error")
		}
		for k := 0; k < v.Size && !startsAsZero(v); k++ {
			f.entry = append(f.entry, assign(element(v, k), v.Init[k%len(v.Init)]))
		}
	}
	for _, v := range filter(f.callee.Locals[len(f.callee.Params):], startsAsZero) {
		read := func(e edge) bool { return model.Contains(e, func(x expr) bool { return x.Var == v }) }
		need(!s.Live(v, f.callee.Start) && !some(f.entry, read), "C5", v.Span, "this local could keep its value from one call to the next")
	}
	need(!model.OpProcessCount.In(f.callee), "C8", run.Span, "the callee looks at the number of processes")
	need(!run.To.End && !s.watched[run.To] && !s.watched[f.callee.Final], "C7", run.Span, "a label marks the wait for this call, or its end")
	return f
}

// checkPrivate shows that the reply is the next message of its channel, and that only the caller can get it: whoever
// sends there is a child for which the caller does nothing but wait, and does nothing after its one message.
func (s *side) checkPrivate(f *frame, call arc) {
	caller, span := call.in, call.Edge.Span
	awaited := func(run arc) (n int) {
		for _, a := range run.To.Arcs {
			m := a.Edge.Message
			need(a.Edge.Action == model.Receive && !m.Copy && !a.Edge.InDStep && len(a.Edge.Yields) == 0 && len(run.To.Arcs) == len(run.Edge.To.Edges) && !s.misuses(a.Edge) &&
				a.Uses[0].Channels.Len() == 1 && (n == 0 || a.Uses[0].Channels.Has(n)), "C1", run.Edge.Span, "this run is not followed by a plain wait at one channel")
			n = survey.Numbers(a.Uses[0].Channels)[0]
		}
		need(n > 0 && run.in == caller && !caller.Many, "C3", run.Edge.Span, "this process is not waited for by one caller alone")
		return n
	}
	n := awaited(call)
	c := s.Channel(n)
	if f.channel == nil {
		f.channel = c.Decl
	}
	need(c.Capacity == f.channel.Capacity && slices.Equal(c.Decl.Fields, f.channel.Fields), "C1", span, "this may wait at channels of different types")
	for _, a := range call.Child.Arcs {
		need(f.replies[a.Edge] == (a.Edge.Action == model.Send && a.Uses[0].Channels.Has(n)), "C1", a.Edge.Span, "this may or may not be the reply")
	}
	for _, u := range s.Uses(n, s.properties...) {
		need(u.Role == survey.Sends && u.By.Parent == caller || u.Role == survey.Receives && u.By == caller, "C3", span, "others may use the channel of this call")
		for _, e := range when(u.Role == survey.Sends, s.edges...) {
			need(all(s.arcs[e], func(a arc) bool { return a.Child != u.By || awaited(a) == n }), "C3", e.Span, "this process may reply to another call")
		}
		if u.Role == survey.Sends {
			need(u.Channels.Len() == 1 && !s.misuses(u.Edge), "C3", u.Edge.Span, "this may or may not be the reply")
			rest, _ := reach(u.Edge.To.Edges, func(e edge) []edge { return e.To.Edges })
			need(all(rest, func(e edge) bool { return isSkip(e) || onlyPrints(e) }), "C2", u.Edge.Span, "the callee goes on after this reply")
		}
	}
}

// follower returns the only step that can come after an edge, which is then in the same move; or nil.
func follower(e edge) edge {
	if e.Control != model.Atomic || len(e.To.Edges) != 1 || e.To.Accept || e.To.Progress {
		return nil
	}
	return e.To.Edges[0]
}

// expect matches some statements with one move of the edited model, and returns its last edge.
func (f *frame) expect(statements []edge, next edge) (last edge) {
	for _, e := range statements {
		need(next != nil && !next.InDStep && f.Statement(e, next), "C1", f.run.Span, "the arguments or the results of this call are not passed as they should be")
		f.kept[next], last, next = true, next, follower(next)
	}
	return last
}

// reply matches a reply with stores to the results, and each receive with a test and copies of them.
func (w *walk) reply(f *frame, a, b edge, next func() *pair) {
	s, waits := w.old, f.run.To.Edges
	private := func(e edge) bool {
		return all(e.Message.Fields, func(x model.Field) bool {
			return !machine.MayFail(x.Value, x.Target) && !model.Contains(x.Value, s.looksOut) && !model.Contains(x.Target, s.looksOut)
		})
	}
	need(a.Action == model.Send && len(a.Message.Fields) == len(f.results) && !a.InDStep && !model.OfProcesses.In(a) && !s.watched[a.From], "C7", a.Span, "this is no plain reply")
	s.pass(a.To, f.callee.Final, a.Control)
	var stores []edge
	for i, field := range a.Message.Fields {
		stores = append(stores, assign(f.results[i], field.Value))
	}
	last := f.expect(stores, b)
	rests := !keeps(last)
	for steps := 0; len(last.To.Edges) == 1 && (isSkip(last.To.Edges[0]) || onlyPrints(last.To.Edges[0])) && !w.now.watched[last.To] && steps < len(w.now.edges); steps++ {
		last = last.To.Edges[0]
		rests = rests || !keeps(last)
	}
	need(len(last.To.Edges) == len(waits) && !last.InDStep && !last.To.End && !w.now.watched[last.To], "C7", b.Span, "the edited model does not wait as the caller did")
	accepted, settled, unseen := f.channel.Capacity > 0, len(a.From.Edges) == 1 && private(a), true
	for i, wait := range waits {
		var test expr
		var statements []edge
		sure, first := true, last.To.Edges[i]
		for k, field := range wait.Message.Fields {
			if statements = append(statements, when(field.Target != nil, assign(field.Target, f.results[k]))...); field.Value != nil {
				need(!machine.MayFail(field.Value) && !model.OfProcesses.In(field.Value), "C4", wait.Span, "this is no plain wait")
				sent, wanted := s.ranges().anywhere().eval(a.Message.Fields[k].Value).wrapped(ofType(f.channel.Fields[k])), s.ranges().anywhere().eval(field.Value)
				sure, settled = sure && sent == wanted && sent.low == sent.high, settled && !model.Contains(field.Value, s.looksOut)
				if equal := apply(model.OpEq, f.results[k], field.Value); test == nil {
					test = equal
				} else {
					test = apply(model.OpAnd, test, equal)
				}
			}
		}
		statements = append(when(test != nil, &model.Edge{Action: model.Guard, Expr: test}), statements...)
		need(len(first.Yields) == 0 && (statements != nil || len(waits) == 1), "C1", first.Span, "this is not what the caller did with the reply")
		to := next()
		w.arrive(nil, wait, cmp.Or(f.expect(statements, first), &model.Edge{To: last.To, Control: model.Atomic, Span: first.Span}), to)
		accepted, unseen = accepted || sure, unseen && private(wait) && !to.held && !s.watched[to.old] && !s.awaits(to.old)
	}
	need(accepted || settled && len(a.Yields) == 0, "C4", a.Span, "the caller may not accept this reply at once")
	// A reply or its receipt that is a whole move, and private, commutes with all that others do.
	need(rests == (f.channel.Capacity > 0) || unseen || len(a.From.Edges) == 1 && private(a) && !some(s.into[a.From], keeps),
		"C6", a.Span, "others can move between this reply and its receipt in only one of the models")
}

func usesPid(t *model.Proctype) (uses bool) {
	t.Preamble(func(x expr) { uses = uses || model.OpPid.In(x) })
	return uses || some(t.Edges, func(e edge) bool { return !onlyPrints(e) && model.OpPid.In(e) })
}

// isAlone reports whether a step comes before any other process has been started.
func (s *side) isAlone(a arc) bool {
	return len(s.Program.Startup) == 1 && a.in.Index == 0 && !a.in.Spread(func(b *survey.Arc) bool { return b.Child != nil }, func(*survey.Arc) bool { return true })[a.From]
}

// waitsForAll reports a guard that compares _nr_pr with 1, or with a local that is only set to it by a process that is alone.
func (s *side) waitsForAll(e edge) bool {
	count := apply(model.OpProcessCount)
	isFirst := func(x expr) bool {
		return model.Same(x, number(1)) || x.Op == model.OpVar && len(x.Args) == 0 && x.Var.Owner != nil && x.Var.Type.Bits > 1 && startsAsZero(x.Var) &&
			!slices.Contains(x.Var.Owner.Params, x.Var) && all(x.Var.Owner.Edges, func(f edge) bool {
			return !some(survey.Targets(f), func(y expr) bool { return y.Var == x.Var }) || len(f.Stores) == 1 && model.Same(f.Stores[0].Value, count) && all(s.arcs[f], s.isAlone)
		})
	}
	return e.Action == model.Guard && e.Expr.Op == model.OpEq && s.asked[e] == 0 && some(e.Expr.Args, isFirst) && some(e.Expr.Args, func(x expr) bool { return model.Same(x, count) })
}

// checkUncounted shows that nothing can tell which processes and channels there are. A process may wait until it is
// the only one, which it is in either model once all the others have ended.
func (w *walk) checkUncounted() {
	s, watching := w.old, &model.Program{Properties: w.old.properties}
	need(!(model.Remotes|1<<model.OpFirstPid).In(s.Program.With(s.properties...)) && !model.OpProcessCount.In(watching), "C8", nowhere, "a process is named from outside")
	for _, in := range s.Instances {
		need(in.Parent == nil || !usesPid(in.Type), "C8", in.Type.Span, "a pid that can be seen may differ")
		in.Type.Preamble(func(x expr) {
			need(!model.OpProcessCount.In(x), "C8", in.Type.Span, "a first value counts the processes")
		})
		for _, a := range in.Arcs {
			need(onlyPrints(a.Edge) || !model.OpProcessCount.In(a.Edge) || s.isAlone(arc{in, a}) || s.waitsForAll(a.Edge), "C8", a.Edge.Span, "this counts the processes")
			need(a.Child == nil || isRun(a.Edge), "C8", a.Edge.Span, "the pid that this returns may differ")
		}
		dies := in.Mortal && len(in.Type.Channels) > 0 && (in.Index > 0 || model.Contains(watching, expr.IsChannel))
		need(!dies && s.Program.ChannelCount() == w.now.Program.ChannelCount() || survey.OnlyHandsDown(s.Program), "C9", in.Type.Span, "a channel that may die or be renumbered is more than handed down")
	}
	if !s.Bounded || len(s.Instances) >= machine.MaxProcesses {
		s.search(s.Model, func(r *machine.Runner, _ *moves.Move) {
			need(len(r.Layout().Processes) < machine.MaxProcesses, "C10", nowhere, "finished processes may pile up until Spin reports too many")
		})
	}
}

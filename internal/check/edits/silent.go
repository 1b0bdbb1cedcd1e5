package edits

import (
	"slices"

	"github.com/chanopt/chanopt/internal/base/bitset"
	"github.com/chanopt/chanopt/internal/base/scc"
	"github.com/chanopt/chanopt/internal/check/explore"
	"github.com/chanopt/chanopt/internal/check/survey"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/moves"
)

// isQuiet reports whether a statement does no more than to test, store, print and send data.
func isQuiet(e edge) bool {
	return slices.Contains([]model.Action{model.Guard, model.Else, model.Assign, model.Print, model.Send}, e.Action) && e.Spawn == nil && !model.Outside.In(e)
}

func (s *side) hidesEffects() bool {
	return some(s.edges, func(e edge) bool { return s.silent[e] && (len(e.Stores) > 0 || e.Message != nil) })
}

// checkSilent shows that a model is a stuttering version of its core, which has a skip for each silent statement and
// any value in each blanked field. With search, the statements that never run need no values.
func (s *side) checkSilent(search bool) {
	var inside []arc
	needed := len(s.blanks) > 0
	for _, e := range filter(s.edges, func(e edge) bool { return s.silent[e] }) {
		need(!s.fails(e) && !s.misuses(e), "7", e.Span, "a statement that only one model has may be an error")
		for _, n := range s.channels(e) {
			need(all(s.Uses(n, s.properties...), func(u *survey.Use) bool { return u.Role == survey.Sends }), "16", e.Span, "something receives from this channel, tests it or traces it")
			need(!s.isRendezvous(n) && (s.Lossy || s.Holds(s.Ctx, n, s.Channel(n).Capacity, false)), "17", e.Span, "this send may block")
		}
		if needed = needed || len(e.Stores) > 0; s.passed[e] {
			need(some(e.From.Edges, func(f edge) bool { return f.Message != nil }) || !s.blocks[e.From] || s.ranges().covers(e.From), "S2", e.Span, "the process may wait here in only one of the models")
			inside = append(inside, s.arcs[e]...)
		}
	}
	s.finite(inside, false, "S3")
	if needed {
		s.checkDead(search)
	}
}

// finite makes sure that no process keeps to some arcs for ever. The survey has unfolded the short loops, and every
// other needs a counter that moves one way and never wraps. No other process may change it, unless this one is alone.
func (s *side) finite(arcs []arc, alone bool, condition string) {
	leaving, loops := map[*survey.Node][]int{}, make([][]arc, len(arcs))
	for i, a := range arcs {
		leaving[a.From] = append(leaving[a.From], i)
	}
	parts := scc.Build(len(arcs), func(i int, add func(int)) {
		for _, next := range leaving[arcs[i].To] {
			add(next)
		}
	}).Components()
	for i, a := range arcs {
		loops[parts.Of[i]] = append(loops[parts.Of[i]], when(parts.OnCycle(i), a)...)
	}
	for _, loop := range filter(loops, func(loop []arc) bool { return len(loop) > 0 }) {
		r := s.ranges()
		i := slices.IndexFunc(loop, func(a arc) bool {
			v, way := r.counts(a.Edge)
			return r.at[a.Edge.From] == nil || way != 0 && all(loop, func(b arc) bool {
				_, same := r.counts(b.Edge)
				return (same == way || !some(survey.Targets(b.Edge), func(x expr) bool { return x.Var == v })) && (alone || !s.isDisturbed(a.in.Type, v) || !b.MayRest(false))
			})
		})
		need(i >= 0, condition, loop[0].Edge.Span, "this loop may never end")
		s.finite(filter(loop, func(a arc) bool { return a.Edge != loop[i].Edge }), alone, condition)
	}
}

// liveness has the slots whose values can come to decide whether a step of the core is possible, whether it fails, or
// what a property sees. Two states that agree on those have the same moves, to two such states.
type liveness struct {
	*side
	own     map[*survey.Node]bitset.Set
	others  []bitset.Set         // by instance: what is seen, and the globals that another process may need after it has moved
	readers map[[2]int][][]int32 // by channel and field: the patterns of those that need it
	changed bool
}

func (s *side) checkDead(search bool) {
	l := &liveness{side: s, own: map[*survey.Node]bitset.Set{}, readers: map[[2]int][][]int32{}}
	runs, condition := func(edge) bool { return true }, map[string]string{"slice": "S4", "scrub": "K1"}[s.Kind]
	if search {
		taken := map[edge]bool{}
		s.search(s.Model, func(_ *machine.Runner, m *moves.Move) {
			for _, step := range m.Steps {
				taken[step.Edge] = true
			}
		})
		runs = func(e edge) bool { return taken[e] || e.Action == model.Send && s.MayMeet(e) } // its fields decide whether it runs (K3)
	} else if condition == "" {
		condition = "14"
	}
	l.solve(runs)
	for _, e := range filter(s.edges, runs) {
		for _, a := range s.arcs[e] {
			for _, x := range when(s.silent[e], survey.Targets(e)...) {
				need(!l.isLive(a.in, l.own[a.To], l.slots(a, x, a.Writes)), condition, e.Span, "what is written in only one of the models may still be read")
			}
			for _, i := range s.blanks[e] {
				x := e.Message.Fields[i].Value
				need(!model.Outside.In(x) && (!a.MayFail || !s.ranges().from(e.From).fails(x)), "7", e.Span, "a field that only one model computes may be an error")
				need(!l.isRead(a, i), "15", e.Span, "a field in which the models differ may be read, matched or sorted by")
			}
		}
	}
}

func (l *liveness) solve(runs func(edge) bool) {
	for n := 1; n <= len(l.Layout.Channels); n++ {
		for _, u := range filter(l.Uses(n, l.properties...), func(u *survey.Use) bool { return u.Message() != nil && (u.Role != survey.Sends || u.Message().Sorted) }) {
			for i, f := range u.Message().Fields {
				l.readers[[2]int{n, i}] = append(l.readers[[2]int{n, i}], when(f.Value != nil, []int32{})...)
			}
		}
	}
	exposed, needed, locals := make([]bitset.Set, len(l.Instances)), bitset.New(len(l.Layout.Slots)), bitset.New(len(l.Layout.Slots))
	locals.AddRange(machine.LastGlobalSlot(l.Program)+1, len(l.Layout.Slots)-1)
	for i, in := range l.Instances {
		exposed[i], l.others = bitset.New(len(l.Layout.Slots)), append(l.others, slices.Clone(l.seen))
		machine.AddRanges(exposed[i], in.Opening.Reads)
		for _, n := range in.Nodes {
			need(len(l.own) < 1<<32/len(l.Layout.Slots), "14", in.Type.Span, "the model has too much data to follow each element")
			l.own[n] = bitset.New(len(l.Layout.Slots))
			machine.AddRanges(l.own[n], when(some(n.Location.Edges, func(e edge) bool { return l.kept[e] || !l.silent[e] }), n.Tests.Reads...))
		}
	}
	for l.changed = true; l.changed; must(l.Ctx.Err()) {
		l.changed = false
		for i, in := range l.Instances {
			for _, a := range slices.Backward(in.Arcs) {
				if runs(a.Edge) {
					if copy(needed, l.own[a.To]); a.MayRest(l.MayMeet(a.Edge)) {
						exposed[i].Union(needed)
					}
					l.stepBack(arc{in, a}, needed)
					l.changed = l.own[a.From].Union(needed) || l.changed
				}
			}
			exposed[i].Union(l.own[in.Start])
			exposed[i].Subtract(locals)
			for k, others := range l.others {
				l.changed = (k != i || in.Many) && others.Union(exposed[i]) || l.changed
			}
		}
	}
}

// stepBack turns what is needed after an arc into what is needed before it.
func (l *liveness) stepBack(a arc, needed bitset.Set) {
	e := a.Edge
	if l.silent[e] && !l.kept[e] {
		return
	}
	read := func(x expr) {
		x.Walk(func(y expr) {
			if y.Op == model.OpVar {
				machine.AddRanges(needed, l.slots(a, y, a.Reads))
			}
		})
	}
	pass := func(x expr, wanted bool) {
		if wanted {
			read(x)
		} else {
			machine.Causes(x, func(y expr) bool { return model.Outside.Has(y) || machine.MayBeUndefined(y) }, read)
		}
	}
	store := func(target expr) (wanted bool) {
		if target != nil {
			slots := l.slots(a, target, a.Writes)
			wanted = l.isLive(a.in, needed, slots)
			if one := len(slots) > 0 && all(slots, func(r machine.Range) bool { return r == machine.One(slots[0].First) }); one && (!a.MayFail || len(e.Stores) == 1 && !slices.Contains(target.Var.Dims(), 1)) {
				needed.Remove(slots[0].First)
			}
			pass(target, false)
		}
		return wanted
	}
	for _, s := range slices.Backward(e.Stores) {
		pass(s.Value, store(s.Target))
	}
	for i := len(a.Values) - 1; i >= 0; i-- {
		switch {
		case e.Spawn != nil:
			slot := survey.ParamSlots(&l.Layout.Processes[a.Child.Index])[i]
			pass(e.Spawn.Args[i], machine.Covers(a.Child.Opening.Reads, slot) || l.isLive(a.Child, l.own[a.Child.Start], []machine.Range{machine.One(slot)}))
		case e.Action == model.Send:
			pass(e.Message.Fields[i].Value, l.isRead(a, i))
		case store(e.Message.Fields[i].Target):
			for _, n := range survey.Numbers(a.Uses[0].Channels) {
				if key := [2]int{n, i}; !some(l.readers[key], func(pattern []int32) bool { return slices.Equal(pattern, a.Values) }) {
					l.changed, l.readers[key] = true, append(l.readers[key], a.Values)
				}
			}
		}
	}
	for _, x := range e.Args {
		pass(x, e.Action != model.Print)
	}
	pass(e.Expr, e.Action == model.Assert) // the node's tests have the guards
}

// slots returns those that a reference may denote, among those that its arc touches.
func (s *side) slots(a arc, x expr, touched []machine.Range) (slots []machine.Range) {
	whole := survey.Static(s.first(a.in, x.Var), x)
	for _, r := range touched {
		if r.First <= whole.Last && whole.First <= r.Last {
			slots = append(slots, machine.Range{First: max(r.First, whole.First), Last: min(r.Last, whole.Last)})
		}
	}
	return slots
}

func (l *liveness) isLive(in *survey.Instance, own bitset.Set, slots []machine.Range) bool {
	return some(slots, func(r machine.Range) bool {
		return own.HasAnyOf(r.First, r.Last) || l.others[in.Index].HasAnyOf(r.First, r.Last)
	})
}

// isRead reports whether anything may need one field of what an arc sends.
func (l *liveness) isRead(a arc, field int) bool {
	return some(survey.Numbers(a.Uses[0].Channels), func(n int) bool {
		return some(l.readers[[2]int{n, field}], func(pattern []int32) bool { return mayEqual(l.message(n, a.Values), pattern) })
	})
}

// message returns what a channel's fields hold of some values, as far as that is known.
func (s *side) message(n int, values []int32) (fields []int32) {
	for i, t := range s.Channel(n).Decl.Fields {
		if fields = append(fields, machine.Unknown); i < len(values) && values[i] != machine.Unknown && (t.Kind != model.Chan || s.Exact) {
			fields[i] = t.Truncate(values[i])
		}
	}
	return fields
}

func mayEqual(a, b []int32) bool {
	n := min(len(a), len(b))
	return slices.EqualFunc(a[:n], b[:n], func(x, y int32) bool { return x == y || x == machine.Unknown || y == machine.Unknown })
}

// checkLeftovers keeps the verdict of pan -q, which reports the messages of a silent send at a valid end.
func (w *walk) checkLeftovers() {
	muted := func(s *side) bool { return some(s.edges, func(e edge) bool { return s.silent[e] && e.Message != nil }) }
	if !muted(w.old) && !muted(w.now) || !w.old.has(model.Deadlock) || some(w.old.Instances, func(in *survey.Instance) bool {
		return in.Parent == nil && !some(in.Nodes, func(n *survey.Node) bool { return n.Location.End })
	}) {
		return
	}
	fails := func(s *side) bool {
		fails, err := explore.Fails(s.Ctx, s.Model, &model.Property{Kind: model.Deadlock}, explore.Options{Lossy: s.Lossy, EmptyEnds: true})
		must(err)
		return fails
	}
	need(fails(w.old) == fails(w.now), "23", nowhere, "only one of the models may end with messages in a channel, which pan -q reports")
}

// cannotFail shows that the assertions hold, and that no other verdict is asked for.
func (s *side) cannotFail() {
	need(all(s.properties, func(p *model.Property) bool { return p.Kind == model.Assertions }), "S5", nowhere, "a property depends on what the processes do")
	need(s.Bounded && len(s.Instances) < machine.MaxProcesses && !survey.SeesTiming(s.Program) && !model.OpRemoteVar.In(s.Program.With()) &&
		(len(s.Layout.Channels) == len(s.Program.Channels) || survey.OnlyHandsDown(s.Program)) && s.Machine.NewRunner(machine.View{}).Start().Fault == machine.NoFault,
		"S6", nowhere, "the first state, a run, or a look at other processes may be an error")
	for _, in := range s.Instances {
		in.Type.Preamble(func(x expr) {
			need(x != in.Type.Provided && !in.Opening.MayFail || !s.ranges().anywhere().fails(x), "S6", in.Type.Span, "a first value or a provided clause may be an error")
		})
		need(!some(in.Opening.Uses, s.Misuses) && all(in.Nodes, func(n *survey.Node) bool { return !some(n.Tests.Uses, s.Misuses) }), "S6", in.Type.Span, "a channel may be misused")
		for _, a := range in.Arcs {
			e := a.Edge
			need(!s.fails(e) && !some(a.Uses, s.Misuses) && (e.Control != model.Deterministic || !a.To.MayBlock), "S6", e.Span, "this may fail")
		}
	}
}

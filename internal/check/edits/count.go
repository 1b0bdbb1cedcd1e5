package edits

import (
	"slices"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/check/certificate"
	"github.com/chanopt/chanopt/internal/check/survey"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/moves"
)

// mostPrivate bounds the states that private steps may pass after one move.
const mostPrivate = 1 << 12

// runner runs one of the two models of a count. No process dies in it.
type runner struct {
	*side
	*machine.Runner
	counted    map[*model.Proctype]bool // none in the edited model
	stays      map[*model.Proctype]bool
	places     map[location]int // of the pairs, from 1
	shown      []expr           // all that a property can read, and the counters of the edited model
	states     []certificate.Counted
	enumerator *moves.Enumerator
}

// arrival is the end of a move. After a fatal error it has no state.
type arrival struct {
	state  machine.State
	fault  machine.Fault
	movers []int
}

// count searches the edited model, and beside each of its states one of the original that looks the same. Each move of
// either must have such a twin. Of the states that differ only in which counted process is where, one stands for all.
func (w *walk) count() {
	old, now := w.newRunner(w.old), w.newRunner(w.now)
	for _, b := range filter(w.now.Program.Globals, func(b *model.Var) bool { return w.original[b] != nil }) {
		for i := range b.Size {
			old.shown, now.shown = append(old.shown, element(w.original[b], i)), append(now.shown, element(b, i))
		}
	}
	for i, p := range w.pairs {
		old.places[p.old], now.places[p.now], old.stays[w.old.owner[p.old]], now.stays[w.now.owner[p.now]] = i+1, i+1, true, true
	}
	for _, s := range w.given.States {
		old.states, now.shown = append(old.states, s), append(now.shown, element(pick(w.now.Program.Globals, s.Counter), 0))
	}
	for _, id := range w.given.Counted {
		old.admit(pick(w.old.Program.Proctypes, id), pick(w.old.Program.Proctypes, w.given.Counted[0]))
	}
	w.onlyStutters()

	seen, account := map[string]bool{}, budget.Open(w.Ctx)
	defer account.Close()
	var pending [][2]machine.State
	relate := func(a, b machine.State) {
		if key := old.anonymous(a) + string(moves.AppendKey(nil, b)); a != nil && !seen[key] {
			seen[key], pending = true, append(pending, [2]machine.State{a, b})
			must(account.Reserve(int64(len(key) + 4*len(a) + 4*len(b))))
		}
	}
	old.answer([]arrival{old.first()}, now, []arrival{now.first()}, relate)
	for len(pending) > 0 {
		a, b := pending[len(pending)-1][0], pending[len(pending)-1][1]
		pending = pending[:len(pending)-1]
		before, after := old.moves(a, -1), now.moves(b, -1)
		need(len(before)+len(after) > 0 || old.ValidEnd() == now.ValidEnd(), "N8", nowhere, "a run ends validly in only one of the models")
		// No label can follow a counter. So a process may go to a dead end, which the original matches by doing nothing.
		look, _ := now.look(arrival{state: b})
		old.answer(before, now, slices.DeleteFunc(after, func(to arrival) bool {
			same, _ := now.look(to)
			stops := same == look && isDeadEnd(now.Location(to.movers[0]))
			if stops {
				relate(a, to.state)
			}
			return stops
		}), relate)
	}
}

func (w *walk) newRunner(s *side) *runner {
	need(!s.Fair, "N5", nowhere, "no counter says who starves")
	need(s.DeathsUnseen(s.properties...) && !(s.has(model.Deadlock) && some(s.Instances, func(in *survey.Instance) bool {
		return in.Mortal && some(in.Type.Channels, func(c *model.Channel) bool { return c.Capacity > 0 }) // pan -q sees its messages until it dies
	})), "N3", nowhere, "the model can tell how many processes there are, or when one dies")
	var view machine.View
	var atoms []expr
	if (&model.Program{Properties: s.properties}).Walk(func(x expr) { atoms = append(atoms, x) }); w.given.Sliced {
		view.Tracked = s.Cone(append(s.Failures(true), atoms...)...)
	}
	on := machine.New(s.Program, machine.Options{Lossy: s.Lossy, Immortal: true}).NewRunner(view)
	r := &runner{
		side: s, Runner: on, enumerator: moves.New(on), shown: filter(atoms, func(x expr) bool { return x.Op == model.OpRemoteLabel }),
		counted: map[*model.Proctype]bool{}, stays: map[*model.Proctype]bool{}, places: map[location]int{},
	}
	r.enumerator.Context = s.Ctx
	return r
}

// admit shows that the processes of a type may change places with those of the first that is counted.
func (r *runner) admit(t, first *model.Proctype) {
	same := &model.Comparer{Vars: func(a, b *model.Var) bool { return a == b || a.Owner == first && b.Owner == t && a.Offset == b.Offset }}
	need(!r.stays[t] && len(t.Channels) == 0 && survey.Unlike(same, first, t) == nil &&
		slices.EqualFunc(first.Locals, t.Locals, func(a, b *model.Var) bool { return a.Type == b.Type && slices.Equal(a.Dims(), b.Dims()) }),
		"N1", t.Span, "the counted processes do not have equal graphs")
	need(!usesPid(t) && !model.Contains(r.Program.With(r.properties...), func(x expr) bool { // Spin goes by the pid, whatever its type
		return x.Proctype == t || x.Op == model.OpRemoteLabel && x.Args[0].Op != model.OpFirstPid && (!isConst(x.Args[0]) || pick(r.Instances, int(x.Args[0].Value)).Type == t)
	}), "N3", t.Span, "a pid or a remote reference may tell the counted processes apart")
	for _, s := range r.states {
		need(len(s.Locals) == t.LocalSize && all(t.Locals, func(v *model.Var) bool {
			tracked := r.View().Tracked
			return tracked != nil && !tracked.Vars[v.ID] || !slices.Contains(s.Locals[v.Offset:][:v.Size], machine.Unknown) || !isRead(v, pick(t.Locations, s.At))
		}), "N2", t.Span, "a local that the counters leave out may be read")
	}
	r.counted[t] = true
}

// isRead reports whether a local may be more than printed before it is written again.
func isRead(v *model.Var, at location) (read bool) {
	reach(at.Edges, func(e edge) []edge {
		survey.Reads(e, func(u *model.Var) { read = read || u == v && !onlyPrints(e) })
		return when(!some(survey.Targets(e), func(x expr) bool { return x.Var == v && len(x.Args) == 0 }), e.To.Edges...)
	})
	return read
}

func isDeadEnd(at location) bool {
	return len(at.Edges) == 1 && at.Edges[0].Action == model.Guard && isZero(at.Edges[0].Expr)
}

func (r *runner) first() arrival { return r.arrived(r.Start(), nil, 0) }

// arrived describes the runner's state after some steps, before which there were so many processes.
func (r *runner) arrived(f machine.Failure, steps []machine.Step, processes int) arrival {
	if f.Fault.Fatal() {
		return arrival{fault: f.Fault}
	}
	a := arrival{state: slices.Clone(r.State()), fault: f.Fault}
	for _, s := range steps {
		a.movers = slices.Compact(append(a.movers, s.Pid))
	}
	for pid := processes; pid < len(r.Runner.Layout().Processes); pid++ {
		a.movers = append(a.movers, pid)
	}
	return a
}

// moves returns those that one process begins, or with -1 all.
func (r *runner) moves(from machine.State, pid int) (found []arrival) {
	r.Load(from)
	processes := len(r.Runner.Layout().Processes)
	visit := func(m *moves.Move) bool {
		found = append(found, r.arrived(m.Failure, m.Steps, processes))
		return r.Ctx.Err() == nil
	}
	if pid < 0 {
		r.enumerator.Each(visit)
	} else {
		r.enumerator.EachOf(pid, visit)
	}
	must(r.Ctx.Err())
	need(!r.enumerator.Looped && !r.enumerator.TooLong, "N1", nowhere, "an atomic sequence may never end")
	return found
}

// look returns what the two models must agree in: all that a property sees, the counts, and what tells the other
// processes' states apart. It also returns the processes that stand where the other model has no place for them.
func (r *runner) look(a arrival) (_ string, between []int) {
	if a.state == nil {
		return a.fault.String(), nil
	}
	r.Load(a.state)
	values, counts, rest := []int32{int32(a.fault), 0, 0}, make([]int32, len(r.states)), []int32{int32(len(r.Runner.Layout().Channels))}
	for _, x := range r.shown {
		value, _ := r.Eval(-1, x)
		values = append(values, value)
	}
	for _, c := range r.Runner.Layout().Channels {
		rest = append(append(rest, int32(c.Capacity), int32(c.Width)), a.state[c.Base:c.Cell(c.Capacity)]...)
	}
	for pid, p := range r.Runner.Layout().Processes {
		at, locals := r.Location(pid), a.state[p.Locals:][:p.Type.LocalSize]
		values[1], values[2] = values[1]|one(r.watched[at] && at.Accept), values[2]|one(r.watched[at] && at.Progress)
		placed := len(r.counted) == 0 && (at == p.Type.Start || isDeadEnd(at))
		if r.stays[p.Type] {
			placed, rest = r.places[at] > 0, append(append(rest, int32(r.places[at])), locals...)
		} else if r.counted[p.Type] {
			i := slices.IndexFunc(r.states, func(s certificate.Counted) bool {
				return s.At == at.ID && slices.EqualFunc(s.Locals, locals, func(known, value int32) bool { return known == value || known == machine.Unknown })
			})
			if placed = i >= 0 || at == p.Type.Final; i >= 0 {
				counts[i]++
			}
		}
		between = append(between, when(!placed, pid)...)
	}
	return string(moves.AppendKey([]byte{0}, slices.Concat(values, counts, rest))), between
}

// anonymous returns a state without its counted processes, which the counters beside it describe.
func (r *runner) anonymous(s machine.State) string {
	if s = slices.Clone(s); s != nil {
		for _, p := range filter(r.Runner.Machine.Layout(s).Processes, func(p machine.Process) bool { return r.counted[p.Type] }) {
			clear(s[p.Base : p.Locals+p.Type.LocalSize])
		}
	}
	return string(moves.AppendKey(nil, s))
}

// answer matches some moves of the original with those of the edited model, and relates the states that they lead to.
func (r *runner) answer(before []arrival, now *runner, after []arrival, relate func(a, b machine.State)) {
	twins, unmet := map[string][]machine.State{}, map[string]bool{}
	for _, b := range after {
		now.settle(b, true, map[string]bool{}, func(look string, s machine.State) bool {
			twins[look], unmet[look] = append(twins[look], s), true
			return true
		})
	}
	for _, a := range before {
		r.settle(a, true, map[string]bool{}, func(look string, s machine.State) bool {
			for _, twin := range twins[look] {
				relate(s, twin)
			}
			delete(unmet, look)
			return twins[look] != nil
		})
	}
	need(len(unmet) == 0, "N1", nowhere, "a move of the edited model is none of the original")
}

// settle lets the processes that have just moved take their private steps, which are an ample set. While a twin is
// owed, each way through them must still come to a state that has one. Passed says of each state whether it is done.
func (r *runner) settle(a arrival, owed bool, passed map[string]bool, hasTwin func(string, machine.State) bool) {
	look, between := r.look(a)
	owed = (between != nil || !hasTwin(look, a.state)) && owed
	key := string(moves.AppendKey(nil, append([]int32{one(owed)}, a.state...)))
	done, met := passed[key]
	for _, pid := range when(!met && len(passed) < mostPrivate, a.movers...) {
		r.Load(a.state)
		if at := r.Location(pid); !done && (r.counted[r.owner[at]] || slices.Contains(between, pid)) && r.isPrivate(at) {
			next := r.moves(a.state, pid)
			passed[key], done = false, len(next) > 0 && all(next, func(b arrival) bool { return b.fault == machine.NoFault })
			for _, b := range when(done, next...) {
				r.settle(arrival{b.state, a.fault, a.movers}, owed, passed, hasTwin)
			}
		}
	}
	passed[key] = done
	need(done || !owed, "N1", nowhere, "a move of the original is lost, or a process rests where no counter stands for it")
}

// isPrivate reports whether the moves from a location touch nothing but locals, and nothing can tell when they are made.
func (s *side) isPrivate(at location) bool {
	edges, _ := reach(at.Edges, func(e edge) []edge { return when(keeps(e), e.To.Edges...) })
	return all(edges, func(e edge) bool {
		return (onlyPrints(e) || !s.isShared(e)) && !s.watched[e.From] && !s.watched[e.To] && !s.awaits(e.To)
	})
}

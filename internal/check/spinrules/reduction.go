package spinrules

import (
	"slices"

	"github.com/chanopt/chanopt/internal/base/bitset"
	"github.com/chanopt/chanopt/internal/check/certificate"
	"github.com/chanopt/chanopt/internal/check/survey"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/structure"
)

// sort finds where Spin's reduction may prefer a process.
func (j *judge) sort(t *model.Proctype) {
	if j.local == nil {
		j.sequence, j.local, j.within = map[*model.Edge]*[]*model.Edge{}, map[*model.Location]bool{}, map[*model.Location]bool{}
	}
	for _, e := range t.Edges {
		j.sequence[e] = &[]*model.Edge{e}
	}
	for _, e := range t.Edges {
		for _, next := range e.To.Edges {
			if own, other := j.sequence[e], j.sequence[next]; e.Control != model.Anyone && next.InAtomic && own != other {
				for _, moved := range *other {
					*own, j.sequence[moved] = append(*own, moved), own
				}
			}
		}
		j.within[e.To] = j.within[e.To] || e.Control != model.Anyone
	}
	global := map[*[]*model.Edge]bool{}
	for _, e := range t.Edges { // Spin assumes the worst of a jump back out of an atomic
		global[j.sequence[e]] = global[j.sequence[e]] || j.locality.Global(e) || e.Control != model.Anyone && j.Named[e.To] && slices.ContainsFunc(e.To.Edges, func(next *model.Edge) bool { return next.InAtomic }) ||
			e.InAtomic && e.Control == model.Anyone && e.Jump == model.Goto && e.To.SpinState < e.From.SpinState
	}
	for _, at := range t.Locations {
		j.local[at] = j.reduced && t.Provided == nil && !slices.ContainsFunc(at.Edges, func(e *model.Edge) bool {
			return global[j.sequence[e]] || j.Named[at] && (!at.Compound || e.InAtomic && len(at.Edges) == 1) || j.Named[e.To] && !e.InDStep
		})
	}
}

// findNoticed finds where it could show that a sequence is cut: after any step that is not private, and so cannot be put off
// unseen. To leave a rendezvous receive is private only if no sender can tell, which
// is shown a channel at a time: two that send to each other stay awaited.
func (j *judge) findNoticed() {
	_, remote := j.Program.Remote()
	shared := func(e *model.Edge) bool {
		return e.Message != nil || model.Contains(e, func(x *model.Expr) bool {
			return model.Outside.Has(x) || x.Var != nil && (remote[x.Var] || x.Var.Owner == nil && !j.Constant(x.Var))
		})
	}
	j.awaited = map[*model.Channel]bool{}
	for _, c := range structure.Channels(j.Program) {
		j.awaited[c] = true
	}
	for before := -1; before != len(j.awaited); {
		var pending []*model.Edge
		for _, t := range j.started {
			pending = append(pending, slices.DeleteFunc(slices.Clone(t.Edges), func(e *model.Edge) bool {
				return e.Control == model.Anyone || e.Control == model.Atomic && t.Provided == nil && e.Spawn == nil && !j.marked(e.From) && !j.marked(e.To) && !shared(e) &&
					!slices.ContainsFunc(e.Yields, shared) && !slices.ContainsFunc(e.From.Edges, j.isAwaited)
			})...)
		}
		for j.noticed = map[*model.Location]bool{}; len(pending) > 0; pending = pending[1:] {
			if e := pending[0]; e.Control != model.Anyone && !j.noticed[e.To] {
				j.noticed[e.To], pending = true, append(pending, e.To.Edges...)
			}
		}
		before, j.awaited = len(j.awaited), map[*model.Channel]bool{}
		for _, e := range j.Program.Edges() {
			if e.Action == model.Send && (j.decides(e) || j.noticed[e.From]) {
				for _, c := range j.Declared(e.Message.Channel) {
					j.awaited[c] = true
				}
			}
		}
	}
}

// isAwaited reports a rendezvous receive whose sender can tell whether the process has come to it.
func (j *judge) isAwaited(e *model.Edge) bool {
	return e.Action == model.Receive && slices.ContainsFunc(j.Declared(e.Message.Channel), func(c *model.Channel) bool { return c.Capacity == 0 && j.awaited[c] })
}

func (j *judge) marked(at *model.Location) bool { return at.Accept || at.Progress || j.Named[at] }

func (j *judge) decides(e *model.Edge) bool { return j.asked[e]&machine.ByRival != 0 }

// checkHints has the rules for xr and xs in docs/edits.md. What a hint lets Spin hurry through afterwards is left to checkHaste.
func (j *judge) checkHints() {
	owners := map[bool]map[int]*survey.Instance{false: {}, true: {}}
	for _, t := range j.Program.Proctypes {
		for _, h := range t.Hints[:len(t.Hints)*count(j.hinted)] {
			bar := func(found bool, rule string) {
				note(&j.Bars, found, rule, h.Span, "this xr or xs can change what Spin reports")
			}
			bar(h.Channel.Op != model.OpVar || len(h.Channel.Args) > 0, "array-element")
			bar(slices.ContainsFunc(j.Program.Proctypes[t.ID:], dubious), "dubious-else")
			if bar(j.CountsSteps(j.property), "no-step-count"); !j.reduced || j.Bars != nil {
				continue
			}
			bar(!j.Complete || !j.Constant(h.Channel.Var), "fixed-variable")
			bar(!slices.Contains(j.started, t) && slices.ContainsFunc(j.started, func(u *model.Proctype) bool {
				return model.Contains(u, func(x *model.Expr) bool { return x.Var == h.Channel.Var })
			}), "started")
			for _, in := range slices.DeleteFunc(slices.Clone(j.Instances), func(in *survey.Instance) bool { return in.Type != t }) {
				held := j.Holding(in, h.Channel)
				if bar(held.Len() != 1 || held.Has(0), "known-channel"); j.Bars == nil {
					n := survey.Numbers(held)[0]
					bar(j.Channel(n).Capacity == 0, "buffered")
					bar(!in.ExactPid || j.Channel(n).Owner >= 0 && !j.Exact, "fixed-pid")
					bar(owners[h.Send][n] != nil && owners[h.Send][n] != in, "one-claimant")
					owners[h.Send][n] = in
					j.checkUses(in, h, j.Uses(n, j.property), bar)
				}
			}
		}
	}
}

func count(b bool) int { return map[bool]int{true: 1}[b] }

func (j *judge) checkUses(owner *survey.Instance, h *model.Hint, uses []*survey.Use, bar func(bool, string)) {
	atEnd := func(u *survey.Use) bool { // that only the owner may use in this way
		return u.Query == nil && u.Role == map[bool]survey.Role{true: survey.Sends, false: survey.Receives}[h.Send] ||
			u.Query != nil && u.Query.Op != map[bool]model.Op{true: model.OpNotEmpty, false: model.OpNotFull}[h.Send]
	}
	random := func(m *model.Message) bool { return m != nil && m.Random }
	eager := false // Spin may run one of the owner's operations ahead of all others
	for _, u := range uses {
		bar(u.By != owner && atEnd(u), "one-user")
		if m := u.Message(); !h.Send && u.Role != survey.Tests {
			bar(m.Sorted || m.Random || m.Copy && slices.ContainsFunc(certificate.Messages(j.Program), random), "in-order")
		}
		if e := u.Edge; u.By == owner && e != nil && model.Same(u.Channel, h.Channel) && (u.Query != nil || atEnd(u)) && slices.ContainsFunc(*j.sequence[e], func(e *model.Edge) bool { return j.local[e.From] }) {
			// Spin tests the channel only as a sequence begins, and loses sight of an operation in an inner block.
			eager = true
			bar(len(e.From.Edges) > 1 && (j.within[e.From] || slices.ContainsFunc(*j.sequence[e], func(other *model.Edge) bool {
				return other != e && (other.Message != nil || model.Queries.In(other)) && !e.Block.Encloses(other)
			})), "own-choice")
		}
	}
	if bar(j.lossy && (h.Send || eager), "no-loss"); !eager {
		return
	}
	bar(slices.ContainsFunc(owner.Type.Edges, func(e *model.Edge) bool { return j.local[e.From] && j.within[e.From] && j.marked(e.To) }), "truly-local")
	var rival *survey.Instance
	for _, u := range uses {
		switch e := u.Edge; {
		case u.By == nil:
			bar(true, "unobserved")
		case u.By == owner:
			bar(h.Send && u.Role == survey.Sends && e.Message.Sorted, "no-sorted-send")
		case u.Query != nil && (e == nil || e.Action != model.Guard):
			bar(true, "no-probe")
		default:
			// A sequence that the hints make local has only left movers.
			movesLeft := j.local[e.From] && !slices.ContainsFunc(*j.sequence[e], func(e *model.Edge) bool { return e.InDStep || j.marked(e.To) })
			bar(j.decides(e), "no-alternative")
			cut := j.noticed[e.From] && !tested(u.By.Type, e, e.From, 32)
			bar(cut && !movesLeft, "no-cut")
			note(&j.Misses, j.fair && (cut || u.By.Many || rival != nil && rival != u.By), "no-starving", h.Span, "under fairness this xr or xs can hide a process that starves")
			rival = u.By
		}
	}
}

// tested reports whether each way to a location has, in the same move, found room for a send or a message for a receive that takes any.
func tested(t *model.Proctype, use *model.Edge, at *model.Location, depth int) bool {
	if use.Message == nil || use.Action == model.Receive && slices.ContainsFunc(use.Message.Fields, func(f model.Field) bool { return f.Value != nil }) {
		return false
	}
	var shows func(x *model.Expr) bool
	shows = func(x *model.Expr) bool {
		return x.Op == model.OpAnd && slices.ContainsFunc(x.Args, shows) ||
			(x.Op == model.OpNotFull && use.Action == model.Send || x.Op == model.OpNotEmpty && use.Action == model.Receive) && model.Same(x.Args[0], use.Message.Channel)
	}
	into := slices.DeleteFunc(slices.Clone(t.Edges), func(e *model.Edge) bool { return e.To != at })
	return depth > 0 && at != t.Start && !slices.ContainsFunc(into, func(e *model.Edge) bool {
		changes := slices.ContainsFunc(survey.Targets(e), func(x *model.Expr) bool {
			return model.Contains(use.Message.Channel, func(y *model.Expr) bool { return y.Var == x.Var })
		})
		return e.Control == model.Anyone || e.Message != nil || changes || (e.Action != model.Guard || !shows(e.Expr)) && (!machine.Exhaustive(e.From.Edges) || !tested(t, use, e.From, depth/len(into)-1))
	})
}

// checkHaste finds the steps that Spin merges or runs ahead of all others, although something can tell when they happen.
func (j *judge) checkHaste() {
	miss := func(found bool, e *model.Edge, what string) {
		note(&j.Misses, found, "3", e.Span, "Spin does not try this statement in every order, but "+what)
	}
	seen := j.Program.With(j.property)
	named, remote := seen.Remote()
	byProcess, _ := j.Program.With().Remote()
	preferred, hurried := map[*model.Edge]bool{}, map[*model.Edge]bool{}
	for _, t := range j.started {
		for _, e := range t.Edges {
			if e.Control == model.Anyone && j.locality.Merges(e) {
				hurried[e.To.Edges[0]] = true
			}
			for next := e; j.local[e.From] && !preferred[next]; next = next.To.Edges[0] {
				if preferred[next], hurried[next] = true, true; !j.locality.Merges(next) {
					break
				}
			}
		}
	}
	for _, e := range j.Program.Edges() {
		moves := preferred[e] && e.From != e.To
		miss(moves && (named[e.To] || byProcess[e.From]), e, "a remote reference sees it")
		miss(moves && slices.ContainsFunc(e.To.Edges, j.isAwaited), e, "a sender can tell whether the process has come to its rendezvous")
		miss(hurried[e] && (!j.Complete || slices.ContainsFunc(survey.Targets(e), func(x *model.Expr) bool {
			return remote[x.Var] || x.Var.Exclusive && model.Contains(j.property, func(y *model.Expr) bool { return y.Var == x.Var })
		})), e, "a property or a remote reference may see it")
	}
	early, mortal := j.prologue(), slices.ContainsFunc(j.Instances, func(in *survey.Instance) bool { return in.Mortal })
	j.checkRaces(hurried, early)
	note(&j.Misses, j.reduced && j.CountsSteps(j.property) && len(j.Instances) > 1 && (len(preferred) > 0 || mortal), "3", j.property.Span, "the claim may count steps, and Spin's reduction reorders them")
	var spawners []*model.Proctype
	for _, in := range j.Instances {
		if slices.ContainsFunc(in.Arcs, func(a *survey.Arc) bool { return a.Edge.Spawn != nil && hurried[a.Edge] && !early[a.From] }) {
			spawners = append(spawners, in.Type)
		}
	}
	if j.reduced && (mortal || spawners != nil) {
		j.checkCensus(spawners, early)
	}
}

// prologue returns the nodes at which the first process is before any other can move.
func (j *judge) prologue() map[*survey.Node]bool {
	early, always := map[*survey.Node]bool{}, func(*survey.Arc) bool { return true }
	if len(j.Program.Startup) == 1 && j.Complete {
		g := j.Instances[0].Graph
		company := g.Spread(func(a *survey.Arc) bool { return a.Edge.Spawn != nil }, always)
		joined := g.Spread(func(a *survey.Arc) bool { return (company[a.From] || a.Edge.Spawn != nil) && a.MayRest(j.Rendezvous) }, always)
		for _, n := range g.Nodes {
			early[n] = !joined[n]
		}
	}
	return early
}

// checkRaces finds a hurried step that shares a global with another process, or asks about one, where Spin does not look.
func (j *judge) checkRaces(hurried map[*model.Edge]bool, early map[*survey.Node]bool) {
	size := machine.LastGlobalSlot(j.Program) + 1
	touches := func(set [2]bitset.Set, a *survey.Arc) [2]bitset.Set {
		reads := slices.Concat(a.Reads, a.From.Tests.Reads)
		if a.Child != nil {
			reads = append(reads, a.Child.Opening.Reads...)
		}
		for i, ranges := range [...][]machine.Range{reads, a.Writes} {
			if set[i] == nil {
				set[i] = bitset.New(size)
			}
			for _, r := range ranges {
				if r.First < size && j.Layout.Slots[r.First].Var != nil && !early[a.From] {
					set[i].AddRange(r.First, r.Last)
				}
			}
		}
		return set
	}
	all := make([][2]bitset.Set, len(j.Instances))
	for i, in := range j.Instances {
		for _, a := range in.Arcs {
			all[i] = touches(all[i], a)
		}
	}
	for _, in := range j.Instances {
		for _, a := range slices.DeleteFunc(slices.Clone(in.Arcs), func(a *survey.Arc) bool { return !hurried[a.Edge] || early[a.From] }) {
			own := touches([2]bitset.Set{}, &survey.Arc{Access: a.Access, Child: a.Child, From: &survey.Node{}})
			races := (a.Edge.Action != model.Print || machine.MayFail(a.Edge.Args...)) && model.Contains(a.Edge, func(x *model.Expr) bool { return model.Outside.Has(x) && j.locality.Global(&model.Edge{Expr: x}) }) ||
				a.Child != nil && len(a.Child.Opening.Uses)+len(a.Child.Opening.Remotes) > 0
			for i, other := range all {
				races = races || (i != in.Index || in.Many) && other[0] != nil && (other[1].Intersects(own[0]) || other[1].Intersects(own[1]) || other[0].Intersects(own[1]))
			}
			note(&j.Misses, races, "3", a.Edge.Span, "Spin takes this statement for local, but it shares something with another process")
		}
	}
}

// checkCensus finds what can tell that Spin hurries each death, and most runs. To wait until others have died is harmless,
// unless a hurried process starts more.
func (j *judge) checkCensus(spawners []*model.Proctype, early map[*survey.Node]bool) {
	const reason = "this depends on when processes start and die, which Spin does not try in every order"
	keeps := func(e *model.Edge) bool { return len(e.Stores) == 1 && e.Stores[0].Value.Op == model.OpNextPid } // the pid counts where it is read
	pids := map[*model.Var]bool{}
	for _, e := range slices.DeleteFunc(j.Program.Edges(), func(e *model.Edge) bool { return !keeps(e) || e.Stores[0].Target == nil }) {
		pids[e.Stores[0].Target.Var] = true
	}
	counts := func(x *model.Expr) bool {
		return x.Op == model.OpProcessCount || !j.Exact && (pids[x.Var] || x.Proctype != nil)
	}
	note(&j.Misses, model.Contains(j.property, counts), "3", j.property.Span, reason)
	for _, in := range j.Instances {
		sees := func(x *model.Expr) bool { return counts(x) || x.Op == model.OpPid && !in.ExactPid }
		in.Type.Preamble(func(x *model.Expr) { note(&j.Misses, model.Contains(x, sees), "3", in.Type.Span, reason) })
		alone := !slices.ContainsFunc(spawners, func(t *model.Proctype) bool { return t != in.Type })
		for _, n := range in.Nodes {
			for _, e := range n.Location.Edges[:len(n.Location.Edges)*count(!early[n])] {
				if keeps(e) {
					e = &model.Edge{Spawn: e.Spawn, Args: survey.Targets(e)[0].Args, Span: e.Span}
				}
				harmless := e.Action == model.Print && !machine.MayFail(e.Args...) || e.Action == model.Guard && !j.decides(e) && !j.noticed[e.From] &&
					(waitsForDeaths(in, e.Expr, alone) || j.Complete && model.OpProcessCount.In(e) && j.bounds.WaitsForAll(e))
				note(&j.Misses, !harmless && (model.Contains(e, sees) || !j.Exact && e.Spawn != nil && e.Action != model.Guard), "3", e.Span, reason)
			}
		}
	}
}

// waitsForDeaths reports a guard that a death can only make true. _nr_pr never falls below the process itself and those before it.
func waitsForDeaths(in *survey.Instance, x *model.Expr, alone bool) bool {
	if x == nil || len(x.Args) != 2 {
		return false
	}
	count, bound, below := x.Args[0], x.Args[1], x.Op == model.OpLt || x.Op == model.OpLe
	if bound.Op == model.OpProcessCount {
		count, bound, below = bound, count, x.Op == model.OpGt || x.Op == model.OpGe
	}
	return count.Op == model.OpProcessCount && bound.Op == model.OpConst &&
		(x.Op == model.OpEq && (bound.Value == 1 || alone && in.ExactPid && int(bound.Value) <= in.Index+1) || alone && below)
}

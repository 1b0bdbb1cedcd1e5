package lockstep

import (
	"cmp"
	"maps"
	"slices"

	"github.com/chanopt/chanopt/internal/base/bitset"
	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/base/scc"
	"github.com/chanopt/chanopt/internal/check/certificate"
	"github.com/chanopt/chanopt/internal/check/step"
	"github.com/chanopt/chanopt/internal/check/survey"
	"github.com/chanopt/chanopt/internal/meaning/claim"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// goal is what a reordering must keep, besides fatal errors and the order of visible moves.
type goal struct {
	ends, failures, liveness bool
	claim, scoped            bool // a claim watches; it can drop a run before a failure
	accept, progress         bool // such labels are visible
	sees                     [2][]*model.Expr
}

// Reorder checks that each run of either model is a reordering of one that both have.
func Reorder(s *step.Step) error {
	c, parts, leaders := align(s), []*claim.Claim{nil}, []int{1, 0}
	for i, p := range s.Of(s.Before) {
		step.Need(!s.Before.CountsSteps(p) && !s.After.CountsSteps(s.Of(s.After)[i]), "R13", p.Span, "%s may count steps", p.Name)
		step.Need(!survey.SeesOrder(s.Before.Program, p) && !survey.Traced(s.After.Program) && !model.OpNonProgress.In(p) && !s.Lossy,
			"R17", step.Nowhere, "the order of independent moves can be seen")
		if whole := s.Before.Compiled(p); c.ByParts && len(s.Properties) == 1 && whole != nil && whole.Parts != nil && len(c.atoms[0])+len(whole.Fallible) == 0 {
			parts = whole.Parts
		}
	}
	if s.OnlyGains {
		leaders = leaders[:1]
	}
	step.Need(len(c.Searches) == len(parts)*len(leaders), "evidence", step.Nowhere, "there is not one search for each obligation")
	step.Need(s.Before.Complete && s.After.Complete, "limits", step.Nowhere, "the processes are too many to survey")
	for i, search := range c.Searches {
		c.reorder(leaders[i%len(leaders)], c.goalOf(parts[i/len(leaders)]), search)
	}
	return nil
}

func (c *comparison) goalOf(part *claim.Claim) (g goal) {
	for i, p := range c.Of(c.Before) {
		// Rule A1: pan reports a failure in a search for a claim too, and after a bad index its C is undefined.
		failures := p.Kind == model.Assertions || c.Before.MayBeUndefined() || c.After.MayBeUndefined()
		g.ends, g.accept, g.progress = g.ends || p.Kind == model.Deadlock, g.accept || p.Kind == model.Acceptance, g.progress || p.Kind == model.Progress
		if whole, _ := c.Before.Claim(c.Ctx, p); whole != nil {
			own := cmp.Or(part, whole)
			other, _ := c.After.Claim(c.Ctx, c.Of(c.After)[i])
			failures = mayFail(c.Before) || mayFail(c.After)
			g.claim, g.scoped, g.accept = true, g.scoped || failures && whole.Automaton.MayDropRuns(), g.accept || c.Before.Labelled()
			g.liveness = g.liveness || !own.Safety || c.Fair && survey.LoopsAtAccept(p)
			g.sees = [2][]*model.Expr{slices.Concat(g.sees[0], own.Atoms, whole.Fallible), slices.Concat(g.sees[1], other.Atoms, other.Fallible)}
		}
		g.failures, g.liveness = g.failures || failures, g.liveness || g.accept || g.progress
	}
	g.ends = g.ends || g.liveness // a run that ends repeats its last state
	return g
}

func mayFail(m *survey.Model) bool { return slices.ContainsFunc(m.Program.Edges(), m.MayFail) }

// reordering is one obligation: the follower has a reordering of each run of the leader.
type reordering struct {
	*pair
	goal
	model    *survey.Model
	fair     bool
	relevant []bool
	scenes   map[*machine.Layout]*scene
	graphs   map[*machine.Layout]*survey.Graph
	index    map[place]int
	nodes    []*node
}

// place is a node of the lock step. After a send that was held around its receiver, it stands only for the
// runs in which that process next receives from that buffer.
type place struct {
	key             string
	receiver, inbox int // 1 + its pid, or 0
}

// node is what the conditions on cycles need to know of a place.
type node struct {
	place
	arcs            [][2]int // a pid, and the node to which a held move of it leads
	pending         error    // what a cycle through it could put off
	enabled, served []int    // the processes that the follower may enable, and those that every fair run must move
	mirrored        bool     // the set is complete, and the follower enables no more processes
}

func (c *comparison) reorder(leader int, g goal, search certificate.Search) {
	p, first := c.newPair(leader, search)
	r := &reordering{pair: p, goal: g, model: c.models[leader], fair: c.Fair && g.liveness, index: map[place]int{}}
	step.Need(!r.fair || !c.Before.Rendezvous && !c.After.Rendezvous, "R18", step.Nowhere, "under fairness a rendezvous can starve a process")
	step.Need(!search.Immortal || c.Before.DeathsUnseen(c.Of(c.Before)...) && c.After.DeathsUnseen(c.Of(c.After)...) && (c.wiring != nil || c.sameChannelsDie()),
		"R14", step.Nowhere, "it can be seen when a process dies")
	r.prepare()
	account, rows := budget.Open(c.Ctx), map[int64][]int64{}
	defer account.Close()
	for range search.Rows {
		row := c.Reader.Record.Row
		step.Need(len(row) >= 3, "evidence", step.Nowhere, "a row is missing, or too short")
		step.Must(account.Reserve(int64(nodeBytes + 8*len(row))))
		rows[row[0]] = row[1:]
		c.Reader.Next()
	}
	for i := r.number(place{key: first}); i < len(r.nodes); i++ {
		step.Must(cmp.Or(budget.Err(c.Ctx), account.Reserve(int64(len(r.nodes[i].key)+2*nodeBytes))))
		r.visit(r.nodes[i], rows)
	}
	r.checkCycles()
}

// sameChannelsDie is rule Q1 where deaths are left out: a message that is left in a local channel is in the same one in both models.
func (c *comparison) sameChannelsDie() bool {
	same := c.text()
	return !slices.ContainsFunc(c.channels, func(x [2]*model.Expr) bool {
		return (x[0].Var.Owner != nil || x[1].Var.Owner != nil) && !same.Expr(x[0], x[1])
	}) &&
		slices.EqualFunc(c.Before.Program.Proctypes, c.After.Program.Proctypes, func(t, u *model.Proctype) bool {
			return slices.EqualFunc(t.Channels, u.Channels, func(a, b *model.Channel) bool { return same.Vars(a.Var, b.Var) })
		}) || len(c.Before.Layout.Channels) == len(c.Before.Program.Channels) && len(c.After.Layout.Channels) == len(c.After.Program.Channels)
}

func (r *reordering) prepare() {
	roots := r.sees[r.leader]
	if r.failures {
		roots = slices.Concat(roots, r.model.Failures(true))
	}
	r.relevant, r.scenes, r.graphs = r.model.Cone(roots...).Vars, map[*machine.Layout]*scene{}, map[*machine.Layout]*survey.Graph{}
	r.idle = func(e *model.Edge) bool {
		return e.Spawn == nil && (e.Action == model.Assign || e.Action == model.Print || e.Action == model.Assert && !r.failures) && !model.Outside.In(e) &&
			!slices.ContainsFunc(survey.Targets(e), func(x *model.Expr) bool { return r.relevant[x.Var.ID] }) && (!r.failures || !model.Contains(e, machine.MayBeUndefined))
	}
	visible := map[*machine.Layout]bitset.Set{}
	r.visible = func(role int) bitset.Set {
		l, side := r.runners[role].Layout(), r.leader^role
		if visible[l] == nil {
			visible[l] = sight(r.models[side], l, func(at *model.Location) bool { return r.accept && at.Accept || r.progress && at.Progress }, r.sees[side]...)
		}
		return visible[l]
	}
}

func (r *reordering) number(at place) int {
	if _, known := r.index[at]; !known {
		r.index[at], r.nodes = len(r.nodes), append(r.nodes, &node{place: at})
	}
	return r.index[at]
}

func (r *reordering) scene() *scene {
	leader := r.runners[0]
	l := leader.Layout()
	if r.scenes[l] != nil {
		return r.scenes[l]
	}
	s := &scene{Model: r.model, layout: l, visible: r.visible(0), idle: r.idle, actions: map[*survey.Node][]*action{}, offsprings: map[*model.Proctype]*action{}}
	r.scenes[l], s.irrelevant, s.patterns = s, s.set(), s.set(machine.One(machine.ProcessTable))
	for slot, held := range l.Slots {
		if held.Var != nil && !r.relevant[held.Var.ID] {
			s.irrelevant.Add(slot)
		}
	}
	add := func(x *model.Expr) {
		if s.patterns.Union(sight(r.model, l, nil, x)); (model.Remotes | model.Queries).In(x) {
			s.patterns = s.set(everything)
		}
	}
	for _, t := range r.model.Program.Proctypes {
		add(t.Provided)
		for _, e := range t.Edges {
			for i := 0; e.Action == model.Receive && s.Rendezvous && i < len(e.Message.Fields); i++ {
				add(e.Message.Channel)
				add(e.Message.Fields[i].Value)
			}
		}
	}
	for pid := range l.Processes {
		if r.graphs[l.Prefix(pid+1)] == nil {
			r.graphs[l.Prefix(pid+1)] = r.model.GraphIn(leader.Machine, l, pid, leader.View().Tracked.Vars)
		}
		s.graphs = append(s.graphs, r.graphs[l.Prefix(pid+1)])
	}
	return s
}

// visit checks the row of a node: 1 + the receiver that the set is held around, or 0; how many processes it serves, and those; its openings.
func (r *reordering) visit(n *node, rows map[int64][]int64) {
	stuck, end := r.expand(n.key)
	row, leader, halfway := rows[certificate.NodeName(r.runners[0], r.runners[1], n.receiver, n.inbox)], r.runners[0], r.runners[1].Offering()
	step.Need(row != nil && uint64(row[0]) <= uint64(len(r.at)) && uint64(row[1]) <= uint64(len(row)-2) && (len(row)-2-int(row[1]))%4 == 0,
		"evidence", step.Nowhere, "the certificate has no set for a node that it leads to")
	if r.ends || halfway {
		step.Must(end)
	}
	var held []*transition
	for o := range slices.Chunk(row[2+row[1]:], 4) {
		t := r.find(opening(o))
		step.Need(t != nil && !slices.Contains(held, t) && (n.receiver == 0 || int(o[0]) == n.receiver-1), "evidence", step.Nowhere, "a held move is not possible")
		step.Need(!t.fatal || !r.claim, "R16", placeOf(t.first), "this may be a fatal error, whose place in a run the claim can tell")
		step.Must(t.lost)
		held = append(held, t)
	}
	f := &free{scene: r.scene(), runner: leader, wakers: map[*action][]machine.Range{}}
	around, complete := int(row[0])-1, len(held) == len(r.found) && row[0] == 0
	for pid := 0; (!complete || row[1] > 0) && pid < len(r.at); pid++ {
		f.nodes = append(f.nodes, f.graphs[pid].Node(leader.State(), leader.View().Tracked.Vars))
	}
	if !complete && len(held) == 0 && !halfway {
		r.checkSettled(f)
		return
	} else if !complete {
		step.Need(!stuck && len(held) > 0, "R5", step.Nowhere, "a set is not complete where no move is sure")
		r.checkIndependent(f, n, held, around)
		r.checkSet(f, n, held)
	}
	for _, t := range held {
		for key, inbox := range t.outcomes {
			to := place{key: key}
			if around >= 0 && t.rests[around] == nil {
				to = place{key, around + 1, inbox}
			}
			n.arcs = append(n.arcs, [2]int{t.first.Pid, r.number(to)})
		}
	}
	if r.fair {
		n.mirrored = complete && end == nil
		for _, s := range slices.Concat(r.runners[1].Steps(nil, false), r.runners[1].Steps(nil, stuck)) {
			n.enabled, n.mirrored = append(n.enabled, s.Pid), n.mirrored && (stuck || r.surelyEnables(held, s.Pid))
		}
		r.checkServed(f, n, held, row[2:2+row[1]], stuck)
	}
}

// checkSettled lets the search stop where the altered channels are empty for good.
func (r *reordering) checkSettled(f *free) {
	f.close(nil, func(*action) bool { return false }, true)
	used := r.wiring == nil || slices.ContainsFunc(f.released, func(a *action) bool { return a.pid < 0 })
	for _, c := range f.layout.Channels {
		if twin := r.wiring[c.Decl]; twin == nil || twin.Capacity != c.Capacity {
			used = used || f.runner.Len(&c) > 0 || f.reads.HasAnyOf(c.Head(), c.Readiness()) || f.writes.HasAnyOf(c.Head(), c.Readiness())
		}
	}
	step.Need(!used, "R5", step.Nowhere, "no move is held where an altered channel may still be used")
	step.Need(!r.claim || !f.ends, "R16", step.Nowhere, "the search stops where a fatal error is still possible")
}

// checkIndependent leaves in f what is free while the set waits. Around a receiver it is rule R15: that process gets no
// other first move than its own held ones and a receive from an inbox, and no later sender can get into an inbox first.
func (r *reordering) checkIndependent(f *free, n *node, held []*transition, around int) {
	own, inboxes, sleeper := []*transition(nil), map[int][]*transition{}, max(around, n.receiver-1)
	takesFrom := func(a *action, base int) bool { return len(a.receives) == 1 && a.receives[0].Base == base && !a.ends }
	for _, t := range held {
		if around < 0 || t.first.Pid == around || t.opening[3] >= 0 && int(t.opening[2]) == around {
			own = append(own, t)
			continue
		}
		bases := slices.Compact(slices.Collect(maps.Values(t.outcomes)))
		step.Need(len(bases) == 1 && bases[0] != 0 && n.receiver == 0 && t.rests[around] == nil && f.runner.State()[bases[0]] == 0 &&
			slices.ContainsFunc(f.actionsAt(around, f.nodes[around]), func(a *action) bool { return takesFrom(a, bases[0]) }),
			"R15", placeOf(t.first), "this is held around a receiver that does not wait for it")
		inboxes[bases[0]] = append(inboxes[bases[0]], t)
	}
	skips := func(a *action) bool {
		return a.pid == sleeper && a.arc != nil && (n.receiver > 0 && !takesFrom(a, n.inbox) || len(a.receives) == 1 && inboxes[a.receives[0].Base] != nil && !a.ends)
	}
	for _, sends := range inboxes {
		f.close(slices.Concat(own, sends), skips, false)
		step.Need(step.Attempt(func() { f.checkCommute(sends, sleeper) }) == nil, "R15", placeOf(sends[0].first), "another move may come before this send, and does not commute with it")
	}
	f.close(own, skips, false)
	step.Need(around < 0 || !f.busy[around], "R15", step.Nowhere, "a receiver may get another first move")
	f.checkCommute(own, sleeper)
}

// checkCommute is rules R1 and R2. It also notes which transitions are visible.
func (f *free) checkCommute(held []*transition, sleeper int) {
	for _, t := range held {
		reads, writes := f.set(t.Reads...), f.set(t.Writes...)
		if t.visible = writes.Intersects(f.visible); slices.ContainsFunc(f.layout.Channels, func(c machine.Channel) bool { return c.Capacity == 0 && writes.Has(c.Readiness()) }) {
			reads.Union(f.patterns)
		}
		unseen := slices.Clone(f.irrelevant)
		for pid, rests := range t.rests {
			f.waits(reads, pid, rests...)
			step.Need(!f.busy[pid] || len(rests) == 1 && !f.leaves[pid] && pid != sleeper, "R2", placeOf(t.first), "a process has this held move, and a free one")
			for _, v := range f.layout.Processes[pid].Type.Locals { // each move from here writes a dead local before it reads it
				if first := f.layout.Processes[pid].FirstSlot(v); len(rests) == 1 && !f.Live(v, rests[0]) {
					unseen.AddRange(first, first+v.Size-1)
				}
			}
		}
		reads.Subtract(unseen)
		writes.Subtract(unseen)
		step.Need(!reads.Intersects(f.writes) && !writes.Intersects(f.writes) && !writes.Intersects(f.reads),
			"R1", placeOf(t.first), "this is held, and a free move may depend on it (see also R3 and R4)")
	}
}

// checkSet has the other conditions on a set that is not complete.
func (r *reordering) checkSet(f *free, n *node, held []*transition) {
	invisible := slices.DeleteFunc(slices.Clone(held), func(t *transition) bool { return t.visible })
	sure := func(among []*transition, idle bool) bool {
		return slices.ContainsFunc(among, func(t *transition) bool {
			return (!idle || !f.busy[t.first.Pid]) && r.surelyEnables(among, t.first.Pid)
		})
	}
	at, heldVisible, freeVisible := placeOf(held[0].first), len(invisible) < len(held), f.writes.Intersects(f.visible)
	step.Need(sure(held, false), "R5", at, "no held move is sure to be enabled")
	step.Need(!heldVisible || !freeVisible, "R6", at, "a visible move is held, and another is free")
	step.Need(!heldVisible || !f.fails || !r.scoped, "R19", at, "a visible move is held, and a failure is free")
	step.Need(!r.fair || sure(held, true), "R11", at, "no process is sure to have held moves alone")
	step.Need(r.fair || !r.liveness || sure(invisible, false) || !f.mayRunForever(), "R10", at, "the free moves may run forever, and no held move is sure and invisible")
	switch {
	case freeVisible:
		n.pending = step.Reject("R7", at, "a cycle may put off a visible move forever")
	case f.fails && r.failures:
		n.pending = step.Reject("R8", at, "a cycle may put off a failure forever")
	case f.ends:
		n.pending = step.Reject("R9", at, "a cycle may put off a fatal error forever")
	}
}

// checkServed is rule R12 at a node: the process has no free move, and a sure held one that no other can disable.
func (r *reordering) checkServed(f *free, n *node, held []*transition, served []int64, stuck bool) {
	busy := f.busy
	for _, claimed := range served {
		pid, conditions := int(claimed), machine.Footprint{}
		step.Need(uint64(claimed) < uint64(len(r.at)) && !stuck && !busy[pid] && r.surelyEnables(held, pid), "R12", step.Nowhere, "a set does not force a process that it is said to serve")
		for _, t := range held {
			if f.runner.Footprint = &conditions; t.first.Pid == pid {
				f.runner.Justify(t.first)
			}
		}
		f.runner.Footprint, n.served = nil, append(n.served, pid)
		f.close(nil, func(a *action) bool { return a.pid == pid }, false)
		step.Need(!meets(conditions.Reads, f.writes), "R12", step.Nowhere, "others can disable a process that a set is said to serve")
	}
}

// checkCycles is the cycle proviso, and rule R12: no cycle neglects a process that the follower always enables, unless it is the leader's own run.
func (r *reordering) checkCycles() {
	offender := func(counts func(*node) bool, without int, offends func(*node) bool) int {
		parts := scc.Build(len(r.nodes), func(i int, add func(int)) {
			for _, arc := range r.nodes[i].arcs {
				if arc[0] != without && counts(r.nodes[i]) {
					add(arc[1])
				}
			}
		}).Components()
		return slices.IndexFunc(r.nodes, func(n *node) bool { return offends(n) && parts.OnCycle(r.index[n.place]) })
	}
	pending := func(n *node) bool { return n.pending != nil }
	if at := offender(pending, -1, pending); at >= 0 {
		step.Must(r.nodes[at].pending)
	}
	for pid := 0; r.fair && pid < machine.MaxProcesses; pid++ {
		neglects := func(n *node) bool { return slices.Contains(n.enabled, pid) && !slices.Contains(n.served, pid) }
		step.Need(!slices.ContainsFunc(r.nodes, neglects) || offender(neglects, pid, func(n *node) bool { return !n.mirrored }) < 0, "R12", step.Nowhere, "a cycle neglects process %d", pid)
	}
}

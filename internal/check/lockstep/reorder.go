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
	c, err := align(s)
	if err != nil {
		return err
	}
	parts := []*claim.Claim{nil}
	for i, p := range s.Of(s.Before) {
		whole, _ := s.Before.Claim(s.Ctx, p)
		switch {
		case s.Before.CountsSteps(p) || s.After.CountsSteps(s.Of(s.After)[i]):
			return step.Reject("R13", p.Span, "%s may count steps", p.Name)
		case survey.SeesOrder(s.Before.Program, p) || survey.Traced(s.After.Program) || model.OpNonProgress.In(p) || s.Lossy:
			return step.Rejectf("R17", "the order of independent moves can be seen")
		case c.ByParts && len(s.Properties) == 1 && whole != nil && whole.Parts != nil && len(c.atoms[0])+len(whole.Fallible) == 0:
			parts = whole.Parts
		}
	}
	leaders, searches := []int{1, 0}, c.Searches
	if s.OnlyGains {
		leaders = leaders[:1]
	}
	if len(searches) != len(parts)*len(leaders) || !s.Before.Complete || !s.After.Complete {
		return step.Rejectf("evidence", "there is not one search for each obligation, or the processes are too many to survey")
	}
	for i := 0; err == nil && i < len(searches); i++ {
		err = c.reorder(leaders[i%len(leaders)], c.goalOf(parts[i/len(leaders)]), searches[i])
	}
	return err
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
	wiring   wiring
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

func (c *comparison) reorder(leader int, g goal, search certificate.Search) error {
	p, first, err := c.newPair(leader, search)
	r := &reordering{pair: p, goal: g, model: c.models[leader], fair: c.Fair && g.liveness, wiring: c.wire(), index: map[place]int{}}
	switch {
	case err != nil:
		return err
	case r.fair && (c.Before.Rendezvous || c.After.Rendezvous):
		return step.Rejectf("R18", "under fairness a rendezvous can starve a process")
	case search.Immortal && !(c.Before.DeathsUnseen(c.Of(c.Before)...) && c.After.DeathsUnseen(c.Of(c.After)...) && (r.wiring != nil || c.sameChannelsDie())):
		return step.Rejectf("R14", "it can be seen when a process dies")
	}
	r.prepare()
	account, rows := budget.Open(c.Ctx), map[int64][]int64{}
	defer account.Close()
	for range search.Rows {
		row := c.Reader.Record.Row
		if err := account.Reserve(int64(nodeBytes + 8*len(row))); err != nil || len(row) < 3 {
			return cmp.Or(err, step.Rejectf("evidence", "a row is missing, or too short"))
		}
		rows[row[0]] = row[1:]
		c.Reader.Next()
	}
	r.number(place{key: first})
	for i := 0; err == nil && i < len(r.nodes); i++ {
		err = cmp.Or(r.visit(r.nodes[i], rows), budget.Err(c.Ctx), account.Reserve(int64(len(r.nodes[i].key)+2*nodeBytes)))
	}
	return cmp.Or(err, r.checkCycles())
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
func (r *reordering) visit(n *node, rows map[int64][]int64) error {
	stuck, end := r.expand(n.key)
	row, leader, halfway := rows[certificate.NodeName(r.runners[0], r.runners[1], n.receiver, n.inbox)], r.runners[0], r.runners[1].Offering()
	if row == nil || uint64(row[0]) > uint64(len(r.at)) || uint64(row[1]) > uint64(len(row)-2) || (len(row)-2-int(row[1]))%4 != 0 {
		return step.Rejectf("evidence", "the certificate has no set for a node that it leads to")
	} else if end != nil && (r.ends || halfway) {
		return end
	}
	var held []*transition
	for o := range slices.Chunk(row[2+row[1]:], 4) {
		at := slices.IndexFunc(r.found, func(t *transition) bool { return t.opening == opening(o) })
		if at < 0 || slices.Contains(held, r.found[at]) || n.receiver > 0 && int(o[0]) != n.receiver-1 {
			return step.Rejectf("evidence", "a held move is not possible")
		} else if held = append(held, r.found[at]); r.found[at].fatal && r.claim {
			return differs("R16", r.found[at].first, "this may be a fatal error, whose place in a run the claim can tell")
		} else if r.found[at].lost != nil {
			return r.found[at].lost
		}
	}
	f := &free{scene: r.scene(), runner: leader, wakers: map[*action][]machine.Range{}}
	around, complete := int(row[0])-1, len(held) == len(r.found) && row[0] == 0
	for pid := 0; (!complete || row[1] > 0) && pid < len(r.at); pid++ {
		f.nodes = append(f.nodes, f.graphs[pid].Node(leader.State(), leader.View().Tracked.Vars))
	}
	var err error
	switch {
	case complete:
	case len(held) == 0 && !halfway:
		return r.checkSettled(f)
	case stuck:
		return step.Rejectf("R5", "a set is not complete where no move is sure")
	default:
		err = cmp.Or(r.checkIndependent(f, n, held, around), r.checkSet(f, n, held))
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
	if err != nil || !r.fair {
		return err
	}
	n.mirrored = complete && end == nil
	for _, s := range slices.Concat(r.runners[1].Steps(nil, false), r.runners[1].Steps(nil, stuck)) {
		n.enabled, n.mirrored = append(n.enabled, s.Pid), n.mirrored && (stuck || r.surelyEnables(held, s.Pid))
	}
	return r.checkServed(f, n, held, row[2:2+row[1]], stuck)
}

// checkSettled lets the search stop where the altered channels are empty for good.
func (r *reordering) checkSettled(f *free) error {
	f.close(nil, func(*action) bool { return false }, true)
	used := r.wiring == nil || slices.ContainsFunc(f.released, func(a *action) bool { return a.pid < 0 })
	for _, c := range f.layout.Channels {
		if twin := r.wiring[c.Decl]; twin == nil || twin.Capacity != c.Capacity {
			used = used || f.runner.Len(&c) > 0 || f.reads.HasAnyOf(c.Head(), c.Readiness()) || f.writes.HasAnyOf(c.Head(), c.Readiness())
		}
	}
	if used {
		return step.Rejectf("R5", "no move is held where an altered channel may still be used")
	} else if r.claim && f.ends {
		return step.Rejectf("R16", "the search stops where a fatal error is still possible")
	}
	return nil
}

// checkIndependent leaves in f what is free while the set waits. Around a receiver it is rule R15: that process gets no
// other first move than its own held ones and a receive from an inbox, and no later sender can get into an inbox first.
func (r *reordering) checkIndependent(f *free, n *node, held []*transition, around int) (err error) {
	own, inboxes, sleeper := []*transition(nil), map[int][]*transition{}, max(around, n.receiver-1)
	takesFrom := func(a *action, base int) bool { return len(a.receives) == 1 && a.receives[0].Base == base && !a.ends }
	for _, t := range held {
		bases := slices.Compact(slices.Collect(maps.Values(t.outcomes)))
		if around < 0 || t.first.Pid == around || t.opening[3] >= 0 && int(t.opening[2]) == around {
			own = append(own, t)
		} else if len(bases) == 1 && bases[0] != 0 && n.receiver == 0 && t.rests[around] == nil && f.runner.State()[bases[0]] == 0 &&
			slices.ContainsFunc(f.actionsAt(around, f.nodes[around]), func(a *action) bool { return takesFrom(a, bases[0]) }) {
			inboxes[bases[0]] = append(inboxes[bases[0]], t)
		} else {
			return differs("R15", t.first, "this is held around a receiver that does not wait for it")
		}
	}
	skips := func(a *action) bool {
		return a.pid == sleeper && a.arc != nil && (n.receiver > 0 && !takesFrom(a, n.inbox) || len(a.receives) == 1 && inboxes[a.receives[0].Base] != nil && !a.ends)
	}
	for _, sends := range inboxes {
		if f.close(slices.Concat(own, sends), skips, false); f.dependence(sends, sleeper) != nil {
			return differs("R15", sends[0].first, "another move may come before this send, and does not commute with it")
		}
	}
	if f.close(own, skips, false); around >= 0 && f.busy[around] {
		return step.Rejectf("R15", "a receiver may get another first move")
	}
	return f.dependence(own, sleeper)
}

// dependence is rules R1 and R2. It also notes which transitions are visible.
func (f *free) dependence(held []*transition, sleeper int) error {
	for _, t := range held {
		reads, writes := f.set(t.Reads...), f.set(t.Writes...)
		if t.visible = writes.Intersects(f.visible); slices.ContainsFunc(f.layout.Channels, func(c machine.Channel) bool { return c.Capacity == 0 && writes.Has(c.Readiness()) }) {
			reads.Union(f.patterns)
		}
		unseen := slices.Clone(f.irrelevant)
		for pid, rests := range t.rests {
			if f.waits(reads, pid, rests...); f.busy[pid] && (len(rests) > 1 || f.leaves[pid] || pid == sleeper) {
				return differs("R2", t.first, "a process has this held move, and a free one")
			}
			for _, v := range f.layout.Processes[pid].Type.Locals { // each move from here writes a dead local before it reads it
				if first := f.layout.Processes[pid].FirstSlot(v); len(rests) == 1 && !f.Live(v, rests[0]) {
					unseen.AddRange(first, first+v.Size-1)
				}
			}
		}
		reads.Subtract(unseen)
		if writes.Subtract(unseen); reads.Intersects(f.writes) || writes.Intersects(f.writes) || writes.Intersects(f.reads) {
			return differs("R1", t.first, "this is held, and a free move may depend on it (see also R3 and R4)")
		}
	}
	return nil
}

// checkSet has the other conditions on a set that is not complete.
func (r *reordering) checkSet(f *free, n *node, held []*transition) error {
	invisible := slices.DeleteFunc(slices.Clone(held), func(t *transition) bool { return t.visible })
	sure := func(among []*transition, idle bool) bool {
		return slices.ContainsFunc(among, func(t *transition) bool {
			return (!idle || !f.busy[t.first.Pid]) && r.surelyEnables(among, t.first.Pid)
		})
	}
	if len(held) == 0 || !sure(held, false) {
		return step.Rejectf("R5", "no held move is sure to be enabled")
	}
	first, freeVisible := held[0].first, f.writes.Intersects(f.visible)
	switch {
	case len(invisible) < len(held) && freeVisible:
		return differs("R6", first, "a visible move is held, and another is free")
	case len(invisible) < len(held) && f.fails && r.scoped:
		return differs("R19", first, "a visible move is held, and a failure is free")
	case r.fair && !sure(held, true):
		return differs("R11", first, "no process is sure to have held moves alone")
	case !r.fair && r.liveness && !sure(invisible, false) && f.mayRunForever():
		return differs("R10", first, "the free moves may run forever, and no held move is sure and invisible")
	case freeVisible:
		n.pending = differs("R7", first, "a cycle may put off a visible move forever")
	case f.fails && r.failures:
		n.pending = differs("R8", first, "a cycle may put off a failure forever")
	case f.ends:
		n.pending = differs("R9", first, "a cycle may put off a fatal error forever")
	}
	return nil
}

// checkServed is rule R12 at a node: the process has no free move, and a sure held one that no other can disable.
func (r *reordering) checkServed(f *free, n *node, held []*transition, served []int64, stuck bool) error {
	busy := f.busy
	for _, claimed := range served {
		pid, conditions := int(claimed), machine.Footprint{}
		for _, t := range held {
			if f.runner.Footprint = &conditions; t.first.Pid == pid {
				f.runner.Justify(t.first)
			}
		}
		if f.runner.Footprint = nil; uint64(claimed) < uint64(len(r.at)) && !stuck && !busy[pid] && r.surelyEnables(held, pid) {
			if f.close(nil, func(a *action) bool { return a.pid == pid }, false); !meets(conditions.Reads, f.writes) {
				n.served = append(n.served, pid)
				continue
			}
		}
		return step.Rejectf("R12", "a fair run need not move a process that a set is said to serve")
	}
	return nil
}

// checkCycles is the cycle proviso, and rule R12: no cycle neglects a process that the follower always enables, unless it is the leader's own run.
func (r *reordering) checkCycles() error {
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
		return r.nodes[at].pending
	}
	for pid := 0; r.fair && pid < machine.MaxProcesses; pid++ {
		neglects := func(n *node) bool { return slices.Contains(n.enabled, pid) && !slices.Contains(n.served, pid) }
		if slices.ContainsFunc(r.nodes, neglects) && offender(neglects, pid, func(n *node) bool { return !n.mirrored }) >= 0 {
			return step.Rejectf("R12", "a cycle neglects process %d", pid)
		}
	}
	return nil
}

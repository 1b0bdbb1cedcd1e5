package lockstep

import (
	"slices"

	"github.com/chanopt/chanopt/internal/base/bitset"
	"github.com/chanopt/chanopt/internal/base/scc"
	"github.com/chanopt/chanopt/internal/check/survey"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// scene puts the graphs of the leader's processes into the slots of one layout.
type scene struct {
	*survey.Model
	layout              *machine.Layout
	graphs              []*survey.Graph // by pid
	irrelevant, visible bitset.Set
	patterns            bitset.Set // what decides whether a waiting receiver matches
	idle                func(*model.Edge) bool
	actions             map[*survey.Node][]*action
	offsprings          map[*model.Proctype]*action
}

// action is an arc; or a death, a fatal query, or all that a new process and its descendants may do.
type action struct {
	arc              *survey.Arc
	pid              int // -1 for new processes
	reads, writes    bitset.Set
	sends, receives  []*machine.Channel
	meets, onlyMeets bool // some of its channels are rendezvous; all are
	fails, ends      bool // it may be a failure; a fatal error
	dies             bool
	offspring        *action
}

func (s *scene) set(ranges ...machine.Range) bitset.Set {
	set := bitset.New(len(s.layout.Slots))
	for _, r := range ranges {
		if r.First < len(s.layout.Slots) {
			set.AddRange(r.First, min(r.Last, len(s.layout.Slots)-1))
		}
	}
	return set
}

var everything = machine.Range{Last: survey.Unbounded}

// live returns the channels of a layout that some numbers of the survey stand for, and whether a later one may be meant.
func live(m *survey.Model, l *machine.Layout, numbers bitset.Set) (found []*machine.Channel, later bool) {
	for _, n := range survey.Numbers(numbers) {
		has := false
		for i := range l.Channels {
			if c := &l.Channels[i]; c.Decl == m.Channel(n).Decl && (!m.Exact || i+1 == n) {
				if has = true; !slices.Contains(found, c) {
					found = append(found, c)
				}
			}
		}
		later = later || !has
	}
	return found, later
}

// sight returns the slots of a layout, as footprints name them, that decide some expressions or whether a process is at a label.
func sight(m *survey.Model, l *machine.Layout, labels func(*model.Location) bool, exprs ...*model.Expr) bitset.Set {
	slots := bitset.New(len(l.Slots))
	addLabels := func(seen func(*model.Location) bool) {
		for _, p := range l.Processes {
			for _, at := range p.Type.Locations {
				if slot, _ := p.WatchSlot(at); seen(at) {
					slots.Add(slot)
				}
			}
		}
		if slices.ContainsFunc(m.Instances, func(in *survey.Instance) bool {
			return in.Parent != nil && slices.ContainsFunc(in.Type.Locations, seen)
		}) {
			slots.Add(machine.ProcessTable)
		}
	}
	add := func(x *model.Expr) {
		switch channel := survey.Queried(x); {
		case channel != nil:
			found, _ := live(m, l, m.At(channel))
			for _, c := range found {
				slots.AddRange(c.Head(), c.Tail())
			}
		case x.Op == model.OpVar && x.Var.Owner == nil:
			machine.AddRanges(slots, []machine.Range{survey.Static(machine.GlobalSlot(x.Var), x)})
		case x.Op == model.OpNonProgress:
			addLabels(func(at *model.Location) bool { return at.Progress })
		case x.Op == model.OpProcessCount || x.Proctype != nil:
			slots.Add(machine.ProcessTable)
		}
		for pid, p := range l.Processes {
			switch {
			case !model.Remotes.Has(x) || p.Type != x.Proctype || x.Args[0].Op == model.OpConst && int(x.Args[0].Value) != pid:
			case x.Var != nil:
				machine.AddRanges(slots, []machine.Range{survey.Static(p.FirstSlot(x.Var), x)})
			case x.Location != nil:
				slot, _ := p.WatchSlot(x.Location)
				slots.Add(slot)
			}
		}
	}
	for _, x := range exprs {
		x.Walk(add)
	}
	if labels != nil {
		addLabels(labels)
	}
	return slots
}

func (s *scene) site(pid int, channel *model.Expr) bitset.Set {
	if s.Exact && s.Instances[pid].At(channel) != nil {
		return s.Instances[pid].At(channel)
	}
	return s.At(channel)
}

// touch adds what some statements do with channels and other processes. Rule R3: to ask whether one is executable tests its channel.
func (s *scene) touch(a *action, access *survey.Access) {
	if len(access.Remotes) > 0 {
		a.reads.Union(sight(s.Model, s.layout, nil, access.Remotes...))
	}
	for _, u := range access.Uses {
		numbers, channels, later := u.Channels, []*machine.Channel(nil), false
		if n := u.Known(); a.pid >= 0 && n >= 1 && n <= len(s.layout.Channels) && s.layout.Channels[n-1].Owner <= a.pid { // a younger process's may be gone
			channels, a.ends = append(channels, &s.layout.Channels[n-1]), a.ends || u.Misuses(s.layout.Channels[n-1].Decl)
		} else {
			if a.pid >= 0 {
				numbers = s.site(a.pid, u.Channel)
			}
			channels, later = live(s.Model, s.layout, numbers)
			a.ends = a.ends || s.Misuses(&survey.Use{Edge: u.Edge, Query: u.Query, Channels: numbers})
			if later && s.Exact || numbers.Has(0) && numbers.HasAnyOf(len(s.Program.Channels)+1, machine.MaxChannels) {
				a.reads.Add(machine.ChannelTable)
			}
		}
		for _, c := range channels {
			switch {
			case u.Role == survey.Sends:
				if a.writes.Add(c.Tail()); u.Edge.Message.Sorted {
					a.writes.Add(c.Head())
				}
				a.sends = append(a.sends, c)
			case u.Role == survey.Receives:
				a.writes.Add(c.Head())
				a.receives = append(a.receives, c)
			case u.Role == survey.Tests || c.Capacity > 0:
				a.reads.AddRange(c.Head(), c.Tail())
			case u.Edge.Action == model.Send:
				a.writes.Add(c.Readiness())
				a.reads.Union(s.patterns)
			}
		}
		if u.Role <= survey.Receives {
			a.meets = a.meets || slices.ContainsFunc(channels, isRendezvous)
			a.onlyMeets = a.meets && !later && !slices.ContainsFunc(channels, func(c *machine.Channel) bool { return c.Capacity > 0 })
		}
	}
}

func isRendezvous(c *machine.Channel) bool { return c.Capacity == 0 }

// waits is rule R4: a move to or from a rendezvous receive decides whether a receiver is ready.
func (s *scene) waits(reads bitset.Set, pid int, places ...*model.Location) {
	for _, at := range places {
		for _, e := range at.Edges {
			if e.Action == model.Receive && s.Rendezvous {
				channels, _ := live(s.Model, s.layout, s.site(pid, e.Message.Channel))
				for _, c := range slices.DeleteFunc(channels, func(c *machine.Channel) bool { return c.Capacity > 0 }) {
					reads.Add(c.Readiness())
				}
			}
		}
	}
}

// add adds an arc to an action. A new process shares only the globals with those that are there.
func (s *scene) add(a *action, arc *survey.Arc, variables bitset.Set) {
	reads, writes, e := s.set(), s.set(arc.Writes...), arc.Edge
	if a.pid < 0 || !s.idle(e) || len(e.Yields) > 0 || s.layout.Processes[a.pid].Type.Provided != nil {
		reads = s.set(arc.Reads...)
	}
	if s.touch(a, &arc.Access); e != nil && e.Control != model.Anyone { // whether the move is cut depends on all that comes next
		reads.Union(s.set(arc.To.Tests.Reads...))
		s.touch(a, &arc.To.Tests)
	}
	reads.Subtract(variables)
	writes.Subtract(variables)
	a.reads.Union(reads)
	a.writes.Union(writes)
	a.fails = a.fails || arc.MayFail
	a.ends = a.ends || e != nil && (e.Control == model.Deterministic && arc.To.MayBlock || e.Spawn != nil && (!s.Bounded || len(s.Instances) >= machine.MaxProcesses-1))
}

// traps adds the queries of a node's impossible edges. One that may be fatal depends on everything.
func (s *scene) traps(a *action, n *survey.Node) bool {
	trap := &action{pid: a.pid, reads: s.set(), writes: s.set()}
	if s.touch(trap, &survey.Access{Uses: n.Barred}); trap.ends {
		a.reads, a.writes, a.ends = s.set(everything), s.set(everything), true
	}
	return trap.ends
}

func (s *scene) actionsAt(pid int, n *survey.Node) []*action {
	if all, known := s.actions[n]; known {
		return all
	}
	var all []*action
	for _, arc := range n.Arcs {
		a := &action{arc: arc, pid: pid, reads: s.set(), writes: s.set()}
		s.add(a, arc, s.irrelevant)
		if s.waits(a.reads, pid, arc.Edge.From, arc.Edge.To); arc.Edge.Spawn != nil {
			a.offspring = s.offspring(arc.Edge.Spawn.Proctype)
		}
		all = append(all, a)
	}
	if trap := (&action{pid: pid}); len(n.Barred) > 0 && s.traps(trap, n) {
		all = append(all, trap)
	}
	if p := s.layout.Processes[pid]; n.Location == p.Type.Final {
		death := &action{pid: pid, dies: true, reads: s.set(), writes: s.set(machine.One(machine.ProcessTable), machine.Range{First: p.Base, Last: len(s.layout.Prefix(pid+1).Slots) - 1})}
		if p.Type.Provided != nil {
			death.reads, death.fails, death.ends = s.set(everything), true, true
		}
		all = append(all, death)
	}
	s.actions[n] = all
	return all
}

func (s *scene) offspring(t *model.Proctype) *action {
	if s.offsprings[t] != nil {
		return s.offsprings[t]
	}
	a := &action{pid: -1, reads: s.set(), writes: s.set(machine.One(machine.ProcessTable))}
	others := s.set(machine.Range{First: machine.LastGlobalSlot(s.Program) + 1, Last: survey.Unbounded})
	others.Union(s.irrelevant)
	family := slices.DeleteFunc(slices.Clone(s.Instances), func(in *survey.Instance) bool { return in.Type != t || in.Parent == nil })
	for i := 0; i < len(family); i++ {
		for _, arc := range family[i].AllArcs() {
			if s.add(a, arc, others); arc.Child != nil && !slices.Contains(family, arc.Child) {
				family = append(family, arc.Child)
			}
		}
		for _, n := range family[i].Nodes {
			s.traps(a, n)
		}
	}
	for _, c := range a.receives {
		if c.Capacity == 0 {
			a.reads.Add(c.Readiness())
		}
	}
	s.offsprings[t] = a
	return a
}

// free is the least fixpoint of what could still run while the held transitions wait: a statement is free if free ones
// can bring its process to it, and its condition is true now or free ones can make it so.
type free struct {
	*scene
	action            // all of them together
	runner            *machine.Runner
	nodes             []*survey.Node // by pid, at present
	held              []*transition
	busy, leaves      map[int]bool // by pid: it has a free move; one that ends elsewhere
	released, reached []*action
	visited           map[*survey.Node]bool
	wakers            map[*action][]machine.Range // what a false condition reads
	byEnd             [2]map[int][]*action        // by buffer: the sends that are free or offered, and the rendezvous receives
}

// close computes the fixpoint. The actions for which skips is true cannot be the first of their process. With always, every
// statement that can be reached counts.
func (f *free) close(held []*transition, skips func(*action) bool, always bool) {
	f.held, f.action, f.busy, f.leaves = held, action{reads: f.set(), writes: f.set()}, map[int]bool{}, map[int]bool{}
	f.released, f.reached, f.visited, f.byEnd = nil, nil, map[*survey.Node]bool{}, [2]map[int][]*action{{}, {}}
	for pid, n := range f.nodes {
		f.visited[n] = true
		f.reach(slices.DeleteFunc(slices.Clone(f.actionsAt(pid, n)), skips))
	}
	for before := -1; before != len(f.released); {
		var blocked []*action
		for before = len(f.released); len(f.reached) > 0; f.reached = f.reached[1:] {
			if a := f.reached[0]; a.dies && f.runner.Machine.Options.Immortal {
				continue
			} else if always || f.possible(a) {
				f.release(a)
			} else {
				blocked = append(blocked, a)
			}
		}
		f.reached = blocked
	}
}

func (f *free) reach(actions []*action) {
	for _, a := range actions {
		f.reached = append(f.reached, a)
		f.register(a, true)
	}
}

func (f *free) register(a *action, rendezvous bool) {
	for end, channels := range [...][]*machine.Channel{a.sends, a.receives} {
		for _, c := range channels {
			if list := f.byEnd[end][c.Base]; isRendezvous(c) == rendezvous && (len(list) == 0 || list[len(list)-1] != a) {
				f.byEnd[end][c.Base] = append(list, a)
			}
		}
	}
}

func (f *free) release(a *action) {
	f.released, f.fails, f.ends = append(f.released, a), f.fails || a.fails, f.ends || a.ends
	f.reads.Union(a.reads)
	f.writes.Union(a.writes)
	if f.register(a, false); a.pid < 0 {
		return
	}
	f.busy[a.pid], f.leaves[a.pid] = true, f.leaves[a.pid] || a.arc == nil
	if a.arc == nil {
		return
	}
	if e := a.arc.Edge; e.To == f.nodes[a.pid].Location && e.Control != model.Anyone || e.To != f.nodes[a.pid].Location && a.arc.MayRest(a.meets) {
		f.leaves[a.pid] = true
	}
	if !f.visited[a.arc.To] {
		f.visited[a.arc.To] = true
		f.reach(f.actionsAt(a.pid, a.arc.To))
	}
	if a.offspring != nil && !slices.Contains(f.released, a.offspring) && !slices.Contains(f.reached, a.offspring) {
		f.reach([]*action{a.offspring})
	}
}

// isHeld goes by the edges alone: a process that comes back to a held one has stayed at its location, or breaks rule R2.
func (f *free) isHeld(actions ...*action) bool {
	o := opening{0, -1, 0, -1}
	for i, a := range actions {
		if o[2*i] = int64(a.pid); a.arc != nil {
			o[2*i+1] = int64(a.arc.Edge.ID)
		}
	}
	return slices.ContainsFunc(f.held, func(t *transition) bool { return t.opening == o })
}

func mayMatch(send, receive *action, c *machine.Channel) bool {
	for i := 0; send.arc != nil && receive.arc != nil && i < min(len(send.arc.Values), len(receive.arc.Values), len(c.Decl.Fields)); i++ {
		if sent, wanted := send.arc.Values[i], receive.arc.Values[i]; sent != machine.Unknown && wanted != machine.Unknown && c.Decl.Fields[i].Truncate(sent) != wanted {
			return len(send.sends) > 1 || len(receive.receives) > 1
		}
	}
	return true
}

func (f *free) possible(a *action) bool {
	if a.arc == nil {
		return !a.dies || !f.isHeld(a) && (a.pid == len(f.nodes)-1 || f.writes.Has(machine.ProcessTable))
	}
	for end, channels := range [...][]*machine.Channel{a.sends, a.receives} {
		for _, c := range channels {
			if isRendezvous(c) && slices.ContainsFunc(f.byEnd[1-end][c.Base], func(b *action) bool {
				both := [...]*action{a, b}
				return b.pid != a.pid && mayMatch(both[end], both[1-end], c) && !f.isHeld(both[end], both[1-end])
			}) {
				return true
			}
		}
	}
	if f.isHeld(a) || a.meets {
		return !f.isHeld(a) && (!a.onlyMeets || a.fails || a.ends) // an error needs no partner
	}
	wakers, known := f.wakers[a]
	if !known {
		wakers = f.blockers(a)
		f.wakers[a] = wakers
	}
	if wakers == nil || !meets(wakers, f.writes) {
		return wakers == nil
	}
	if len(a.receives) != 1 || len(a.arc.Edge.Yields) > 0 || a.fails || a.ends {
		return true
	}
	c := a.receives[0] // if it only waits for this, it needs a message that it can match
	return f.runner.Len(c) > 0 || meets(slices.DeleteFunc(slices.Clone(wakers), func(r machine.Range) bool { return r == machine.One(c.Tail()) }), f.writes) ||
		slices.ContainsFunc(f.byEnd[0][c.Base], func(send *action) bool { return mayMatch(send, a, c) })
}

// blockers evaluates the condition of an action as if its process stood before it now. It returns nil unless that is false.
func (f *free) blockers(a *action) []machine.Range {
	r, e, touched, fixed := f.runner, a.arc.Edge, machine.Footprint{Reads: []machine.Range{}}, map[int]bool{}
	if e.Action != model.Guard && e.Message == nil && len(e.Yields) == 0 && f.layout.Processes[a.pid].Type.Provided == nil {
		return nil
	}
	defer r.Undo(r.Mark())
	f.graphs[a.pid].Known(a.arc.From, func(slot int, value int32) {
		if value != machine.Unknown {
			fixed[slot] = true
			r.Set(slot, value)
		}
	})
	r.Footprint = &touched
	answer, _ := r.Takeable(a.pid, e)
	if r.Footprint, r.Imprecise = nil, false; answer != machine.No || len(touched.Writes) > 0 { // it has asked for a receiver
		return nil
	}
	return slices.DeleteFunc(touched.Reads, func(r machine.Range) bool { return r.First == r.Last && fixed[r.First] })
}

// mayRunForever strikes out the free statements that lie on no loop, or whose messages nothing on a loop sends or takes.
func (f *free) mayRunForever() bool {
	alive := slices.DeleteFunc(slices.Clone(f.released), func(a *action) bool { return a.arc == nil })
	for before := -1; before != len(alive); {
		before = len(alive)
		index, next, served := map[*survey.Node]int{}, [][]int{}, [2]map[*machine.Channel]bool{{}, {}}
		for _, a := range alive {
			for _, n := range [...]*survey.Node{a.arc.From, a.arc.To} {
				if _, has := index[n]; !has {
					index[n], next = len(next), append(next, nil)
				}
			}
			next[index[a.arc.From]] = append(next[index[a.arc.From]], index[a.arc.To])
			for _, c := range slices.Concat(a.sends, a.receives) {
				served[a.arc.Edge.Action-model.Send][c] = served[a.arc.Edge.Action-model.Send][c] || !a.arc.Edge.Message.Copy
			}
		}
		parts := scc.FromLists(next).Components()
		alive = slices.DeleteFunc(alive, func(a *action) bool {
			channels, e := slices.Concat(a.sends, a.receives), a.arc.Edge
			return parts.Of[index[a.arc.From]] != parts.Of[index[a.arc.To]] || len(channels) > 0 && !a.fails && !a.ends && !e.Message.Copy &&
				!slices.ContainsFunc(channels, func(c *machine.Channel) bool { return served[model.Receive-e.Action][c] })
		})
	}
	return len(alive) > 0 || slices.ContainsFunc(f.released, func(a *action) bool { return a.pid < 0 })
}

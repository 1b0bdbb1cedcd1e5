package flow

import (
	"cmp"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/dataflow"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// rank says how long a graph that grows holds on to the value of a variable.
type rank uint8

const (
	ignored rank = iota
	rich
	counting // it counts, and picks the element that is stored into: a loop that fills an array overwrites all of it
	picky    // it picks a channel, or an argument of a run
	constant
)

const (
	// maxUnfoldedArray keeps large arrays of data out of the nodes.
	maxUnfoldedArray = 32
	// maxNodeSlots bounds the values in a node, and maxGraphSlots those in one node for each location.
	maxNodeSlots  = 1 << 12
	maxGraphSlots = 1 << 23
)

// Unfolding says which variables the graphs of a model keep in their nodes.
type Unfolding struct {
	ranks  []rank            // by Var.ID
	owner  []*model.Proctype // by Var.ID: the only process that can change it, if there is one
	counts []bool            // by Var.ID
}

// newUnfolding keeps what picks channels and what never changes.
func newUnfolding(p *model.Program) *Unfolding {
	u := &Unfolding{ranks: make([]rank, len(p.Vars)), owner: make([]*model.Proctype, len(p.Vars)), counts: counters(p)}
	writers, single := dataflow.WritersOf(p), dataflow.Singletons(p)
	pickers := dataflow.DependencesOf(p, noBuffers).NewCone()
	pickers.AddWiring()
	for _, t := range p.Proctypes {
		addSpawnInputs(pickers, t)
	}
	for _, v := range p.Vars {
		u.owner[v.ID] = v.Owner
		if w := writers[v.ID]; v.Owner == nil && len(w) == 1 && single[w[0].ID] {
			u.owner[v.ID] = w[0]
		}
		switch {
		case writers.Constant(v):
			u.ranks[v.ID] = constant
		case pickers.Has(v):
			u.ranks[v.ID] = picky
		}
	}
	return u
}

// counters finds the locals that index a store, and take their values from constants and themselves alone.
func counters(p *model.Program) []bool {
	counts, edges := make([]bool, len(p.Vars)), p.Edges()
	for _, e := range edges {
		for _, target := range dataflow.Targets(e) {
			dataflow.VarsInIndices(target, func(v *model.Var) { counts[v.ID] = v.Owner != nil && v.Size == 1 })
		}
	}
	for _, e := range edges {
		dataflow.Assignments(e, func(v *model.Var, value *model.Expr) {
			dataflow.VarsIn(value, func(read *model.Var) { counts[v.ID] = counts[v.ID] && read == v })
		})
	}
	return counts
}

// noBuffers cuts data flow at messages, whose contents a process that runs alone never knows.
func noBuffers(*model.Expr) []int { return nil }

// addSpawnInputs adds what decides which processes a proctype starts, and how many. It leaves out
// arrays that change, as those that deal out data to the processes take too many values.
func addSpawnInputs(c *dataflow.Cone, t *model.Proctype) {
	addScalar := func(v *model.Var) {
		if v.Size == 1 {
			c.AddVar(v)
		}
	}
	for _, e := range t.Edges {
		if e.Spawn != nil {
			for _, arg := range e.Spawn.Args {
				dataflow.VarsIn(arg, addScalar)
			}
		}
	}
	for _, guard := range spawnGuards(t) {
		dataflow.VarsIn(guard, addScalar)
	}
}

// spawnGuards returns the guards from which a process of this type can go on to a run.
func spawnGuards(t *model.Proctype) []*model.Expr {
	incoming := make([][]*model.Edge, len(t.Locations))
	var pending []*model.Location
	for _, e := range t.Edges {
		incoming[e.To.ID] = append(incoming[e.To.ID], e)
		if e.Spawn != nil {
			pending = append(pending, e.From)
		}
	}
	var guards []*model.Expr
	seen := make([]bool, len(t.Locations))
	for len(pending) > 0 {
		at := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; seen[at.ID] {
			continue
		}
		seen[at.ID] = true
		for _, e := range at.Edges {
			if e.Action == model.Guard {
				guards = append(guards, e.Expr)
			}
		}
		for _, e := range incoming[at.ID] {
			pending = append(pending, e.From)
		}
	}
	return guards
}

// With returns an unfolding that also keeps the tracked variables, for as long as the graphs stay small.
func (u *Unfolding) With(tracked []bool) *Unfolding {
	more := &Unfolding{ranks: slices.Clone(u.ranks), owner: u.owner, counts: u.counts}
	for id, is := range tracked {
		if is && u.counts[id] {
			more.ranks[id] = max(more.ranks[id], counting)
		} else if is {
			more.ranks[id] = max(more.ranks[id], rich)
		}
	}
	return more
}

// Constants returns an unfolding that keeps only what never changes. A graph then has nothing to forget,
// so the node of a state does not depend on which were asked for before.
func (u *Unfolding) Constants() *Unfolding {
	less := &Unfolding{ranks: slices.Clone(u.ranks), owner: u.owner, counts: u.counts}
	for id, r := range less.ranks {
		if r != constant {
			less.ranks[id] = ignored
		}
	}
	return less
}

// unfolded returns the variables that the nodes of a proctype keep, the most wanted first.
func (u *Unfolding) unfolded(p *model.Program, t *model.Proctype) []*model.Var {
	vars := slices.DeleteFunc(slices.Concat(p.Globals, t.Locals), func(v *model.Var) bool {
		return u.owner[v.ID] != t || u.ranks[v.ID] == ignored || v.Size > maxUnfoldedArray && v.Type.Kind != model.Chan
	})
	slices.SortStableFunc(vars, func(a, b *model.Var) int { return cmp.Compare(u.ranks[b.ID], u.ranks[a.ID]) })
	room := min(maxNodeSlots, maxGraphSlots/len(t.Locations))
	var kept []*model.Var
	for _, v := range vars {
		if v.Size <= room {
			kept, room = append(kept, v), room-v.Size
		}
	}
	return kept
}

// view is what a process of type t knows when it runs alone.
func (u *Unfolding) view(p *model.Program, t *model.Proctype, anyPid bool) machine.View {
	tracked := &machine.Tracked{Vars: make([]bool, len(p.Vars))}
	for _, v := range p.Globals {
		tracked.Vars[v.ID] = u.ranks[v.ID] == constant
	}
	for _, v := range u.unfolded(p, t) {
		tracked.Vars[v.ID] = true
	}
	return machine.View{Tracked: tracked, Unknowns: true, Alone: true, AnyPid: anyPid}
}

// NewGraph returns the empty graph of a process in a layout of the machine.
func (u *Unfolding) NewGraph(m *machine.Machine, layout *machine.Layout, pid int) *Graph {
	exact := m.NewRunner(machine.View{})
	exact.StartEmpty()
	for _, p := range layout.Processes[:pid+1] {
		exact.Spawn(p.Type, nil)
	}
	r := m.NewRunner(u.view(m.Program, layout.Processes[pid].Type, false))
	r.Load(exact.State())
	return u.graphOfYoungest(r)
}

func (u *Unfolding) graphOfYoungest(r *machine.Runner) *Graph {
	pid := len(r.Layout().Processes) - 1
	process := &r.Layout().Processes[pid]
	t := process.Type
	g := &Graph{
		Type: t, Pid: pid, runner: r, index: map[string]*Node{}, perLocation: make([]int, len(t.Locations)),
		bytes: int64(4*len(r.State()) + 8*len(t.Locations)), spare: spareBytes,
	}
	for _, v := range u.unfolded(r.Machine.Program, t) {
		for i := range v.Size {
			g.env = append(g.env, envSlot{process.FirstSlot(v) + i, v, u.ranks[v.ID]})
		}
	}
	slices.SortFunc(g.env, func(a, b envSlot) int { return a.slot - b.slot })
	return g
}

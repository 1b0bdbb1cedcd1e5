// Package survey holds the checker's own facts about one model. It runs each process alone, against an
// environment that may do anything, until its graph and the sets of channels are closed. Every fact
// errs only by allowing too much.
package survey

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/chanopt/chanopt/internal/base/bitset"
	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/meaning/claim"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/structure"
	"github.com/chanopt/chanopt/internal/text/ast"
)

// Model is a program with its survey. It is not safe for concurrent use.
type Model struct {
	Tree    *ast.File
	Program *model.Program
	Machine *machine.Machine
	// Layout holds all instances at once: an instance's index is its pid there, and channels have their numbers from there.
	Layout    *machine.Layout
	Instances []*Instance
	Resets    machine.Resets // clear each local as it dies
	// Complete says that the instances cover every process; nothing follows from them otherwise. Exact says
	// that each process has its instance's index as its pid, and Bounded that none stands for several.
	Complete, Exact, Bounded bool
	Rendezvous               bool // one is declared
	*Locality                     // under the model's own xr and xs

	ctx     context.Context
	live    map[*model.Location]bitset.Set // by place among the locals
	place   []int                          // by Var.ID
	writers map[*model.Var][]*model.Proctype
	ranks   []rank // by Var.ID
	room    int    // for values in the nodes of all graphs
	holds   map[int]bitset.Set
	sites   map[*model.Expr]bitset.Set
	uses    [][]*Use // by channel
	failing map[*model.Edge]bool
	claims  map[*model.Property]*claim.Claim
}

// Instance stands for one process, or for all those that one run in a loop starts.
type Instance struct {
	*Graph
	Index                  int
	Type                   *model.Proctype
	Parent                 *Instance // nil if it is there from the start
	Start                  *Node
	Opening                *Arc // the initialisers of its locals, with no Edge
	Many, ExactPid, Mortal bool

	general bool // its arguments are unknown
	sites   map[*model.Expr]bitset.Set
}

// New surveys a program, which was resolved from the tree. The only error is the context's.
func New(ctx context.Context, tree *ast.File, p *model.Program) (*Model, error) {
	m := &Model{Tree: tree, Program: p, Complete: true, ctx: ctx, room: 1 << 26, claims: map[*model.Property]*claim.Claim{}}
	m.Rendezvous = slices.ContainsFunc(structure.Channels(p), func(c *model.Channel) bool { return c.Capacity == 0 })
	m.Locality = NewLocality(p, m.Rendezvous, Hinted(p))
	m.findLiveness()
	m.rankVariables()
	kept := slices.Clone(m.Resets) // an initialiser may read a local that is dead afterwards
	for i := range kept {
		kept[i].AtStart = nil
	}
	m.Machine = machine.New(p, machine.Options{Resets: kept})
	base := m.Machine.NewRunner(machine.View{})
	base.StartEmpty()
	for _, t := range p.Startup {
		m.add(base, &Instance{Type: t, ExactPid: true}, nil)
	}
	for i := 0; i < len(m.Instances); i++ {
		m.addChildren(base, m.Instances[i])
	}
	m.Layout, m.Exact, m.Bounded = base.Layout(), true, true
	for _, in := range m.Instances {
		m.Exact, m.Bounded = m.Exact && in.ExactPid, m.Bounded && !in.Many
	}
	// Unless pids are fixed, the numbers of local channels are not the real ones.
	m.Complete = m.Complete && (m.Exact || len(m.Layout.Channels) == len(p.Channels) || !SeesNumbers(p.With(), true))
	m.Exact, m.Bounded = m.Exact && m.Complete, m.Bounded && m.Complete
	m.followChannels(base.State())
	return m, budget.Err(ctx)
}

func (m *Model) add(base *machine.Runner, in *Instance, args []int32) *Instance {
	if in.Index = len(m.Instances); m.ctx.Err() != nil || len(base.State()) > 1<<21 {
		m.Complete = false
		return nil
	}
	in.Graph = m.newGraph(m.Machine, in.Type, in.Index, !in.ExactPid, nil)
	in.runner.Load(base.State())
	if !in.runner.Spawn(in.Type, args) {
		m.Complete = false
		return nil
	}
	base.Spawn(in.Type, nil)
	in.runner.Forget()
	in.Opening, m.Instances = in.opening(), append(m.Instances, in)
	in.runner.Forget()
	in.Start = in.Node(in.runner.State(), nil)
	in.Mortal = in.crowd[in.Type.Final] > 0
	return in
}

// addChildren adds an instance for each place in the sequence of a parent's runs, or where that is uncertain, for each list of arguments.
func (m *Model) addChildren(base *machine.Runner, parent *Instance) {
	runs := slices.DeleteFunc(slices.Clone(parent.Arcs), func(a *Arc) bool { return a.Edge.Spawn == nil })
	if len(runs) == 0 {
		return
	}
	ordinal, loops := parent.runsBefore(), parent.Components()
	slices.SortStableFunc(runs, func(a, b *Arc) int { return cmp.Compare(ordinal[a.From], ordinal[b.From]) })
	// If one process starts all others in a fixed order, a run gets the next pid while the youngest cannot have died.
	only := m.single(parent.Type) && ordinal[runs[len(runs)-1].From] != Unbounded &&
		!slices.ContainsFunc(m.Program.Proctypes, func(t *model.Proctype) bool { return t != parent.Type && Spawns(t) })
	interrupted := parent.Spread(func(a *Arc) bool { return a.MayRest(m.Rendezvous) }, func(a *Arc) bool { return a.Edge.Spawn == nil })
	groups, keys := map[string][]*Arc{}, []string{}
	for _, a := range runs {
		key := fmt.Sprint(a.Edge.ID, ordinal[a.From])
		if ordinal[a.From] == Unbounded {
			key += fmt.Sprint(a.Values)
		}
		if groups[key] = append(groups[key], a); len(groups[key]) == 1 {
			keys = append(keys, key)
		}
	}
	for _, key := range keys {
		twins := groups[key]
		first, nth, youngest := twins[0], ordinal[twins[0].From], m.Instances[len(m.Instances)-1]
		child, args := &Instance{Type: first.Edge.Spawn.Proctype, Parent: parent}, slices.Clone(first.Values)
		child.Many = parent.Many || nth == Unbounded && (len(twins) > 1 || loops.Of[first.From.ID] == loops.Of[first.To.ID])
		stays := !youngest.Mortal || youngest == parent || nth > 0 && !slices.ContainsFunc(runs, func(a *Arc) bool { return ordinal[a.From] == nth && interrupted[a.From] })
		child.ExactPid = only && youngest.ExactPid && len(m.Instances) == len(m.Program.Startup)+nth && stays
		child.general = !child.ExactPid && len(m.Instances)+len(m.Program.Proctypes) >= machine.MaxProcesses
		for above := parent; above != nil; above = above.Parent {
			child.general = child.general || above.Type == child.Type
		}
		for i := range args {
			if child.general || slices.ContainsFunc(twins, func(a *Arc) bool { return a.Values[i] != args[i] }) {
				args[i] = machine.Unknown
			}
		}
		child.Many, child.ExactPid = child.Many || child.general, child.ExactPid && !child.general
		if at := slices.IndexFunc(m.Instances, func(in *Instance) bool { return in.general && in.Type == child.Type }); at >= 0 && child.general {
			child = m.Instances[at]
		} else {
			child = m.add(base, child, args)
		}
		for _, a := range twins {
			a.Child = child
		}
	}
}

// runsBefore says, by node, how many runs every path to it has, or Unbounded if they differ.
func (in *Instance) runsBefore() map[*Node]int {
	count := map[*Node]int{in.Start: 0}
	for pending := slices.Clone(in.Start.Arcs); len(pending) > 0; pending = pending[1:] {
		a, after := pending[0], count[pending[0].From]
		if a.Edge.Spawn != nil && after != Unbounded {
			after++
		}
		if known, seen := count[a.To]; !seen {
			count[a.To], pending = after, append(pending, a.To.Arcs...)
		} else if known != after && known != Unbounded {
			count[a.To], pending = Unbounded, append(pending, a.To.Arcs...)
		}
	}
	return count
}

// Spawns reports whether a proctype has a run.
func Spawns(t *model.Proctype) bool {
	return slices.ContainsFunc(t.Edges, func(e *model.Edge) bool { return e.Spawn != nil })
}

// single reports whether a proctype has one process from the start, and never another.
func (m *Model) single(t *model.Proctype) bool {
	at := slices.Index(m.Program.Startup, t)
	return at >= 0 && !slices.Contains(m.Program.Startup[at+1:], t) &&
		!slices.ContainsFunc(m.Program.Edges(), func(e *model.Edge) bool { return e.Spawn != nil && e.Spawn.Proctype == t })
}

// MayFail reports whether a statement may fail an assertion, an index or a division, if only in the process that it starts.
func (m *Model) MayFail(e *model.Edge) bool {
	return m.failing[e] || !m.Complete && (e.Action == model.Assert || e.Spawn != nil || model.Contains(e, machine.MayBeUndefined))
}

// MayBeUndefined reports whether some statement may have a bad index or divide by zero.
func (m *Model) MayBeUndefined() bool {
	return slices.ContainsFunc(m.Program.Edges(), func(e *model.Edge) bool {
		return m.MayFail(e) && (model.Contains(e, machine.MayBeUndefined) || e.Spawn != nil && m.failing[e])
	})
}

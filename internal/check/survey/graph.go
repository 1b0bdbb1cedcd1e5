package survey

import (
	"slices"

	"github.com/chanopt/chanopt/internal/base/scc"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/moves"
)

// rank says how long a graph that grows keeps the value of a variable.
type rank uint8

const (
	ignored  rank = iota
	deciding      // a condition depends on it
	counting      // it picks the element that is stored into, as in a loop that fills an array
	picking       // it picks a channel, or what is started
	constant
)

// mostNodes are, by rank, the nodes at one location and in one graph beyond which such values are forgotten.
var mostNodes = [...][2]int{deciding: {80, 9000}, counting: {300, 20000}, picking: {700, 40000}}

// Graph covers all that one process can do from each of its nodes. A node knows only variables that no other process changes.
type Graph struct {
	Nodes []*Node
	Arcs  []*Arc

	of     *Model
	runner *machine.Runner
	pid    int
	vars   []*model.Var
	index  map[string]*Node
	crowd  map[*model.Location]int
}

// Node is a location, with the values that the process knows there.
type Node struct {
	ID       int
	Location *model.Location
	Arcs     []*Arc
	Tests    Access // what deciding among the location's edges touches, impossible ones included
	Barred   []*Use // the queries of impossible edges, which may still be fatal errors
	MayBlock bool
	values   []int32
}

// Arc is an edge that may be taken from a node.
type Arc struct {
	ID       int
	Edge     *model.Edge
	From, To *Node
	Access
	Values  []int32 // the fields, the pattern or the arguments of a run, as far as they are known
	MayFail bool
	Child   *Instance
	flows   []flow
}

// Access is what a statement may touch.
type Access struct {
	Reads, Writes []machine.Range // of variables
	Uses          []*Use          // a send or a receive comes first
	Remotes       []*model.Expr   // what it asks of other processes
}

// MayRest reports whether another process may move after the arc, given whether its channel may be a rendezvous.
func (a *Arc) MayRest(rendezvous bool) bool {
	return machine.MayRest(a.Edge, a.To.MayBlock, rendezvous)
}

// GraphIn returns the graph of a process in a layout of some machine for the program. It also keeps the tracked variables.
func (m *Model) GraphIn(on *machine.Machine, l *machine.Layout, pid int, tracked []bool) *Graph {
	exact, g := on.NewRunner(machine.View{}), m.newGraph(on, l.Processes[pid].Type, pid, false, tracked)
	exact.StartEmpty()
	for _, p := range l.Processes[:pid+1] {
		exact.Spawn(p.Type, nil)
	}
	g.runner.Load(exact.State())
	return g
}

func (m *Model) newGraph(on *machine.Machine, t *model.Proctype, pid int, anyPid bool, tracked []bool) *Graph {
	g := &Graph{of: m, pid: pid, index: map[string]*Node{}, crowd: map[*model.Location]int{}}
	known, room, single := &machine.Tracked{Vars: make([]bool, len(m.Program.Vars))}, 1<<12, m.single(t)
	for _, v := range slices.Concat(t.Locals, m.Program.Globals) {
		own := v.Owner == t || single && slices.Equal(m.writers[v], []*model.Proctype{t})
		wanted := m.ranks[v.ID] > deciding || tracked == nil && m.ranks[v.ID] == deciding || tracked != nil && tracked[v.ID]
		if known.Vars[v.ID] = v.Owner == nil && m.Constant(v); own && wanted && v.Size <= room && (v.Size <= 32 || v.Type.Kind == model.Chan) {
			known.Vars[v.ID], g.vars, room = true, append(g.vars, v), room-v.Size
		}
	}
	g.runner = on.NewRunner(machine.View{Tracked: known, Unknowns: true, Alone: true, AnyPid: anyPid})
	return g
}

func (g *Graph) process() *machine.Process { return &g.runner.Layout().Processes[g.pid] }

// Node returns the node that covers the process in a state, of which the tracked variables are known; nil for all.
func (g *Graph) Node(s machine.State, tracked []bool) *Node {
	next := len(g.Nodes)
	n := g.intern(s, tracked)
	for ; next < len(g.Nodes) && g.of.ctx.Err() == nil; next++ {
		g.expand(g.Nodes[next])
	}
	return n
}

func (g *Graph) intern(s machine.State, tracked []bool) *Node {
	at := g.process().Type.Locations[s[g.process().Base]]
	for keep := deciding; ; keep++ {
		values := []int32{int32(at.ID)}
		for _, v := range g.vars {
			for _, value := range s[g.process().FirstSlot(v):][:v.Size] {
				if max(g.of.ranks[v.ID], deciding) < keep || tracked != nil && !tracked[v.ID] {
					value = machine.Unknown
				}
				values = append(values, value)
			}
		}
		key := string(moves.AppendKey(nil, values))
		if n := g.index[key]; n != nil {
			return n
		}
		if keep == constant || g.of.room > 0 && g.crowd[at] < mostNodes[keep][0] && len(g.Nodes)-len(g.crowd) < mostNodes[keep][1] {
			g.index[key] = &Node{ID: len(g.Nodes), Location: at, values: values[1:]}
			g.Nodes, g.crowd[at], g.of.room = append(g.Nodes, g.index[key]), g.crowd[at]+1, g.of.room-len(values)-100*len(at.Edges)
			return g.index[key]
		}
	}
}

// Known calls visit for each slot that a node keeps, with its value or machine.Unknown.
func (g *Graph) Known(n *Node, visit func(slot int, value int32)) {
	values := n.values
	for _, v := range g.vars {
		for i := range v.Size {
			visit(g.process().FirstSlot(v)+i, values[i])
		}
		values = values[v.Size:]
	}
}

// Visit returns the graph's own runner, with the process at a node.
func (g *Graph) Visit(n *Node) *machine.Runner {
	g.runner.Undo(0)
	g.Known(n, g.runner.Set)
	g.runner.Set(g.process().Base, int32(n.Location.ID))
	g.runner.Forget()
	return g.runner
}

// record runs some work, and adds the variables that it touches.
func (g *Graph) record(to *Access, work func()) {
	f := machine.Footprint{Reads: to.Reads, Writes: to.Writes}
	g.runner.Footprint = &f
	work()
	g.runner.Footprint, to.Reads, to.Writes = nil, f.Reads, f.Writes
}

// evaluate adds what an expression touches, and reports whether it may fail.
func (g *Graph) evaluate(to *Access, x *model.Expr) (fails bool) {
	if x != nil {
		g.record(to, func() { _, f := g.runner.Eval(g.pid, x); fails = f.Fault != machine.NoFault })
	}
	return g.look(to, x) || fails
}

// look adds the queries of a part and what it asks of others. It reports an index that a process alone cannot try.
func (g *Graph) look(to *Access, part model.Part) (fails bool) {
	e, _ := part.(*model.Edge)
	part.Walk(func(x *model.Expr) {
		if channel := Queried(x); channel != nil {
			to.Uses = append(to.Uses, &Use{Role: Tests, Edge: e, Query: x, Channel: channel, from: g.source(channel)})
		} else if model.OfProcesses.Has(x) {
			to.Remotes, fails = append(to.Remotes, x), fails || x.Op == model.OpRemoteVar && machine.MayBeUndefined(x)
		}
	})
	return fails
}

// ask adds what decides whether an edge is executable.
func (g *Graph) ask(to *Access, e *model.Edge) {
	if e.Message != nil {
		to.Uses = append(to.Uses, &Use{Role: Asks, Edge: e, Channel: e.Message.Channel, from: g.source(e.Message.Channel)})
	}
	if e.Message != nil || e.Action == model.Guard {
		g.look(to, e)
	}
}

func (g *Graph) expand(n *Node) {
	r, t := g.Visit(n), g.process().Type
	n.MayBlock = r.Machine.MayBlock(t, n.Location)
	g.evaluate(&n.Tests, t.Provided)
	n.Barred = slices.Clone(n.Tests.Uses)
	for _, e := range n.Location.Edges {
		a, asked := &Arc{ID: len(g.Arcs), Edge: e, From: n}, len(n.Tests.Uses)
		var takeable machine.Truth
		var failure machine.Failure
		g.record(&a.Access, func() { takeable, failure = r.Takeable(g.pid, e) })
		g.ask(&n.Tests, e)
		n.Tests.Reads = append(n.Tests.Reads, a.Reads...)
		n.MayBlock = n.MayBlock && (takeable != machine.Yes || t.Provided != nil || r.Machine.Uses.Priorities)
		if takeable == machine.No && (e.Action != model.Receive || len(e.Yields) == 0) { // in a rendezvous it yields only to receives
			n.Barred = append(n.Barred, slices.DeleteFunc(slices.Clone(n.Tests.Uses[asked:]), func(u *Use) bool { return u.Role != Tests })...)
			continue
		}
		g.describe(a)
		for _, rival := range e.Yields {
			g.ask(&a.Access, rival)
		}
		own, clause := g.look(&a.Access, e), g.evaluate(&a.Access, t.Provided)
		g.record(&a.Access, func() { failure = failure.Or(r.Take(machine.Step{Pid: g.pid, Edge: e})) })
		a.To, a.MayFail = g.intern(r.State(), nil), own || clause || failure.Fault != machine.NoFault
		r.Undo(0)
		n.Arcs, g.Arcs = append(n.Arcs, a), append(g.Arcs, a)
	}
}

// Components returns the strongly connected components of the nodes.
func (g *Graph) Components() *scc.Components {
	return scc.Build(len(g.Nodes), func(id int, add func(int)) {
		for _, a := range g.Nodes[id].Arcs {
			add(a.To.ID)
		}
	}).Components()
}

// Spread returns the nodes that can follow an arc that passes the first test, by arcs that pass the second.
func (g *Graph) Spread(first, then func(*Arc) bool) map[*Node]bool {
	reached := map[*Node]bool{}
	for pending := slices.DeleteFunc(slices.Clone(g.Arcs), func(a *Arc) bool { return !first(a) }); len(pending) > 0; pending = pending[1:] {
		if to := pending[0].To; !reached[to] {
			reached[to], pending = true, append(pending, slices.DeleteFunc(slices.Clone(to.Arcs), func(a *Arc) bool { return !then(a) })...)
		}
	}
	return reached
}

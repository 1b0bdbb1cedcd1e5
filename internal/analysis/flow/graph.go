// Package flow runs each process alone, against an environment that may do anything, to learn
// what it can do: its control-flow graph specialised to its parameters and with its loop counters
// unfolded, and from those graphs, which instance uses which channel.
package flow

import (
	"slices"

	"github.com/chanopt/chanopt/internal/base/scc"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/moves"
)

// A graph forgets values as it grows: first all but counters and those that pick channels, then the
// counters, then all that change.
const (
	richPerLocation     = 40
	richNodes           = 3000
	countingPerLocation = 80
	countingNodes       = 9000
	pickyPerLocation    = 600
	pickyNodes          = 30000
	// spareBytes bounds the nodes that keep values, where they have many edges or many values.
	spareBytes = 64 << 20
)

// What the parts of a graph take in memory, roughly.
const (
	nodeBytes  = 250
	arcBytes   = 350
	yieldBytes = 100
)

// Graph is the unfolded graph of one process. It grows as nodes are asked for, and covers all that
// the process can do from each of them. It is not safe for concurrent use while it grows.
type Graph struct {
	Type  *model.Proctype
	Pid   int
	Nodes []*Node // by ID
	Arcs  []*Arc  // by ID

	runner      *machine.Runner
	env         []envSlot
	index       map[string]*Node
	perLocation []int
	bytes       int64
	spare       int64 // the bytes that are left for more than one node at a location
	unexpanded  []*Node
	key         []byte
	values      []int32
	footprint   machine.Footprint
}

type envSlot struct {
	slot     int
	variable *model.Var
	rank     rank
}

// Node is a location, with the values that the process knows there.
type Node struct {
	ID       int
	Location *model.Location
	Arcs     []*Arc
	// Tests is what deciding among the location's edges reads, impossible ones included.
	Tests Access
	// Barred are the queries in the conditions of impossible edges. One may still be a fatal error.
	Barred []Use
	// MayBlock is false if one of the arcs can be taken whatever the others do.
	MayBlock bool
	env      []int32
}

// Arc is an edge that may be taken from a node.
type Arc struct {
	ID       int
	Edge     *model.Edge
	From, To *Node
	Access
	// Values are the fields of a send, the pattern of a receive, or the arguments of a run, as
	// far as they are known. A receive has Unknown where it does not compare.
	Values  []int32
	Flows   []Flow
	MayFail bool // it may fail an assertion, an index or a division
}

// MayRest reports whether another process may move after the arc, given whether its channel may be a rendezvous.
func (a *Arc) MayRest(rendezvous bool) bool {
	return machine.MayRest(a.Edge, a.To.MayBlock, rendezvous)
}

// Access is what a statement may touch: variables by slot, and channels. It errs by having too much,
// but leaves out the locals of other processes, which model.Program.Remote has.
type Access struct {
	Reads, Writes []machine.Range
	Uses          []Use
}

// Node returns the node that covers the process in a state, of which tracked is known.
func (g *Graph) Node(s machine.State, tracked *machine.Tracked) *Node {
	n := g.find(s, tracked)
	for g.grow() {
	}
	return n
}

// Bytes returns about how much memory the graph takes.
func (g *Graph) Bytes() int64 { return g.bytes }

// find is Node, but leaves it to grow to give the new nodes their arcs.
func (g *Graph) find(s machine.State, tracked *machine.Tracked) *Node {
	g.values = g.values[:0]
	for _, e := range g.env {
		value := s[e.slot]
		if tracked != nil && !tracked.Vars[e.variable.ID] {
			value = machine.Unknown
		}
		g.values = append(g.values, value)
	}
	location := g.Type.Locations[s[g.runner.Layout().Processes[g.Pid].Base]]
	return g.intern(location, g.values)
}

// grow gives one node its arcs, and reports false if all have them.
func (g *Graph) grow() bool {
	if len(g.unexpanded) == 0 {
		return false
	}
	next := g.unexpanded[0]
	g.unexpanded = g.unexpanded[1:]
	g.expand(next)
	return true
}

// Assume overwrites, in a runner with the same layout, what the process knows at a node.
func (g *Graph) Assume(r *machine.Runner, n *Node) {
	for i, e := range g.env {
		if n.env[i] != machine.Unknown {
			r.Set(e.slot, n.env[i])
		}
	}
}

// Knows reports whether the value of a slot is fixed at the node.
func (g *Graph) Knows(n *Node, slot int) bool {
	i, found := slices.BinarySearchFunc(g.env, slot, func(e envSlot, slot int) int { return e.slot - slot })
	return found && n.env[i] != machine.Unknown
}

// intern may blur the values that it is given.
func (g *Graph) intern(at *model.Location, values []int32) *Node {
	for keep := rich; ; keep++ {
		for i, e := range g.env {
			if e.rank < keep {
				values[i] = machine.Unknown
			}
		}
		g.key = moves.AppendKey(moves.AppendKey(g.key[:0], machine.State{int32(at.ID)}), values)
		if n := g.index[string(g.key)]; n != nil {
			return n
		}
		if g.hasRoom(at, keep) {
			break
		}
	}
	n := &Node{ID: len(g.Nodes), Location: at, env: slices.Clone(values)}
	g.Nodes, g.unexpanded = append(g.Nodes, n), append(g.unexpanded, n)
	g.index[string(g.key)] = n
	bytes := int64(nodeBytes + 4*len(values) + len(g.key))
	for _, e := range at.Edges {
		bytes += int64(arcBytes + yieldBytes*len(e.Yields))
	}
	if g.perLocation[at.ID] > 0 {
		g.spare -= bytes
	}
	g.perLocation[at.ID]++
	g.bytes += bytes
	return n
}

func (g *Graph) hasRoom(at *model.Location, keep rank) bool {
	here, extra := g.perLocation[at.ID], len(g.Nodes)-len(g.Type.Locations)
	affordable := here == 0 || g.spare > 0
	switch keep {
	case rich:
		return affordable && here < richPerLocation && extra < richNodes
	case counting:
		return affordable && here < countingPerLocation && extra < countingNodes
	case picky:
		return affordable && here < pickyPerLocation && extra < pickyNodes
	}
	return true
}

func (g *Graph) visit(n *Node) {
	for i, e := range g.env {
		g.runner.Set(e.slot, n.env[i])
	}
	g.runner.Set(g.runner.Layout().Processes[g.Pid].Base, int32(n.Location.ID))
	g.runner.Forget()
}

func (g *Graph) expand(n *Node) {
	g.visit(n)
	r := g.runner
	ungated := g.Type.Provided == nil && !r.Machine.Uses.Priorities
	n.MayBlock = r.Machine.MayBlock(g.Type, n.Location)
	if g.Type.Provided != nil && n.Location == g.Type.Final { // the clause holds for a death too
		g.footprint.Clear()
		r.Footprint = &g.footprint
		r.Eval(g.Pid, g.Type.Provided)
		r.Footprint, n.Tests.Reads = nil, slices.Clone(g.footprint.Reads)
		g.Type.Provided.Walk(g.queryCollector(&n.Tests.Uses))
	}
	for _, e := range n.Location.Edges {
		g.footprint.Clear()
		r.Footprint = &g.footprint
		takeable, failure := r.Takeable(g.Pid, e)
		if e.Action == model.Receive && len(e.Yields) > 0 {
			takeable = machine.Maybe // in a rendezvous it yields to nothing but other receives
		}
		if e.InDStep && g.Type.Provided != nil {
			// Takeable leaves the clause out inside a d_step, but it holds for the first statement.
			_, clauseFailure := r.Eval(g.Pid, g.Type.Provided)
			failure = failure.Or(clauseFailure)
		}
		r.Footprint = nil
		n.Tests.Reads = append(n.Tests.Reads, g.footprint.Reads...)
		tests := g.appendTests(nil, e)
		n.Tests.Uses = append(n.Tests.Uses, tests...)
		if takeable == machine.Yes && ungated {
			n.MayBlock = false
		}
		if takeable != machine.No {
			n.Arcs = append(n.Arcs, g.follow(n, e, failure))
		} else {
			n.Barred = append(n.Barred, slices.DeleteFunc(tests, func(u Use) bool { return u.Role != Tests })...)
		}
	}
	n.Tests.Reads = Merge(n.Tests.Reads)
}

// follow makes the arc of an edge whose condition has just been evaluated into g.footprint.
func (g *Graph) follow(from *Node, e *model.Edge, failure machine.Failure) *Arc {
	r := g.runner
	arc := &Arc{ID: len(g.Arcs), Edge: e, From: from}
	g.Arcs = append(g.Arcs, arc)
	arc.Uses, arc.Values, arc.Flows = g.uses(e), g.knownValues(e), g.flows(e)

	r.Footprint = &g.footprint
	failure = failure.Or(r.Take(machine.Step{Pid: g.Pid, Edge: e}))
	r.Footprint = nil
	arc.MayFail = failure.Fault != machine.NoFault || failsRemotely(e) || failsRemotely(g.Type.Provided)
	arc.Reads, arc.Writes = Merge(slices.Clone(g.footprint.Reads)), Merge(slices.Clone(g.footprint.Writes))

	g.values = g.values[:0]
	for _, slot := range g.env {
		g.values = append(g.values, r.State()[slot.slot])
	}
	r.Undo(0)
	arc.To = g.intern(e.To, g.values)
	return arc
}

// failsRemotely finds the index of a remote reference, which a process that runs alone cannot try.
func failsRemotely(part model.Part) bool {
	return model.Contains(part, func(e *model.Expr) bool { return e.Op == model.OpRemoteVar && machine.MayBeUndefined(e) })
}

// MayMatch compares the Values of a send with those of a receive, in a channel with these fields.
func MayMatch(sent, pattern []int32, fields []model.Type) bool {
	for i := range min(len(sent), len(pattern), len(fields)) {
		if sent[i] != machine.Unknown && pattern[i] != machine.Unknown && fields[i].Truncate(sent[i]) != pattern[i] {
			return false
		}
	}
	return true
}

func (g *Graph) knownValues(e *model.Edge) []int32 {
	var exprs []*model.Expr
	if e.Spawn != nil {
		exprs = e.Spawn.Args
	} else if e.Message != nil {
		for _, f := range e.Message.Fields {
			exprs = append(exprs, f.Value)
		}
	}
	values := make([]int32, len(exprs))
	for i, expr := range exprs {
		if values[i] = machine.Unknown; expr != nil {
			values[i], _ = g.runner.Eval(g.Pid, expr)
		}
	}
	return values
}

// Merge sorts ranges, and joins those that touch, in place.
func Merge(ranges []machine.Range) []machine.Range {
	slices.SortFunc(ranges, func(a, b machine.Range) int { return a.First - b.First })
	merged := ranges[:0]
	for _, r := range ranges {
		if last := len(merged) - 1; last >= 0 && r.First <= merged[last].Last+1 {
			merged[last].Last = max(merged[last].Last, r.Last)
		} else {
			merged = append(merged, r)
		}
	}
	return merged
}

// Components returns the strongly connected components of the nodes that the graph has so far.
func (g *Graph) Components() *scc.Components {
	return scc.Build(len(g.Nodes), func(node int, add func(int)) {
		for _, arc := range g.Nodes[node].Arcs {
			add(arc.To.ID)
		}
	}).Components()
}

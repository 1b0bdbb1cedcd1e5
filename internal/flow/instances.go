package flow

import (
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/dataflow"
	"github.com/chanopt/chanopt/internal/machine"
	"github.com/chanopt/chanopt/internal/model"
	"github.com/chanopt/chanopt/internal/scc"
)

// builder finds the instances of a survey.
type builder struct {
	*Survey
	unfolding *Unfolding
}

// add explores a new instance. It returns nil if the layout has no room for it.
func (b *builder) add(in *Instance) *Instance {
	r := b.Machine.NewRunner(b.unfolding.view(b.Program, in.Type, !in.ExactPid))
	r.Load(b.base.State())
	var opening machine.Footprint
	r.Footprint = &opening
	if !r.Spawn(in.Type, in.args) {
		b.Complete = false
		return nil
	}
	r.Footprint = nil
	b.base.Spawn(in.Type, nil)
	in.Index, in.children = len(b.Instances), map[*Arc]*Instance{}
	b.Instances = append(b.Instances, in)
	in.Graph = b.unfolding.graphOfYoungest(r)
	first := slices.Clone(r.State())
	in.Opening = in.Graph.opening(opening.Reads, in.args)
	in.Start = in.Graph.Node(first, nil)
	in.Mortal = in.Graph.perLocation[in.Type.Final.ID] > 0
	return in
}

// opening describes the initialisers of a process that has just been made.
func (g *Graph) opening(reads []machine.Range, args []int32) Arc {
	arc := Arc{Access: Access{Reads: Merge(reads)}}
	process := &g.runner.Layout().Processes[g.Pid]
	// A local that is dead once the initialisers have run was cleared, but they may have read it.
	mark := g.runner.Mark()
	g.restoreDeadLocals(process, args)
	for _, v := range g.Type.Locals {
		for i, init := range v.Init {
			init.Walk(g.queryCollector(&arc.Uses))
			_, failure := g.runner.Eval(g.Pid, init)
			arc.MayFail = arc.MayFail || failure.Fault != machine.NoFault
			for slot := i; v.Type.Kind == model.Chan && slot < v.Size; slot += len(v.Init) {
				arc.Flows = append(arc.Flows, Flow{Kind: IntoVariable, From: g.source(init), Slots: machine.One(process.FirstSlot(v) + slot)})
			}
		}
	}
	g.runner.Undo(mark)
	return arc
}

// restoreDeadLocals gives the locals that were cleared at the start their first values again.
func (g *Graph) restoreDeadLocals(process *machine.Process, args []int32) {
	dead := g.runner.Machine.Options.Resets[g.Type.ID].AtStart
	for at, v := range g.Type.Locals {
		for i := range v.Size {
			value := int32(machine.Unknown) // as it stays for a channel that the process creates
			switch {
			case at < len(g.Type.Params) && len(args) > 0:
				value, args = args[0], args[1:]
			case len(v.Init) > 0 && slices.Contains(dead, v):
				value, _ = g.runner.Eval(g.Pid, v.Init[i%len(v.Init)])
			case v.Type.Kind != model.Chan:
				value = 0
			}
			if value != machine.Unknown {
				value = v.Type.Truncate(value)
			}
			if slices.Contains(dead, v) {
				g.runner.Set(process.FirstSlot(v)+i, value)
			}
		}
	}
}

// manyRuns is the ordinal of a run before which an uncertain number of others come.
const manyRuns = -1

// addChildren adds an instance for each run of a parent, in the order in which they happen.
func (b *builder) addChildren(ctx context.Context, parent *Instance) error {
	g := parent.Graph
	var runs []*Arc
	for _, arc := range g.Arcs {
		if arc.Edge.Spawn != nil {
			runs = append(runs, arc)
		}
	}
	if len(runs) == 0 {
		return nil
	}
	components := g.Components()
	ordinals, unbroken := runOrdinals(g, components), unbrokenSinceRun(g)
	slices.SortStableFunc(runs, func(x, y *Arc) int { return int(uint16(ordinals[x.From.ID])) - int(uint16(ordinals[y.From.ID])) })
	alone := b.isOnlyParent(parent, runs, ordinals)
	for i, arc := range runs {
		if err := ctx.Err(); err != nil {
			return err
		}
		ordinal := ordinals[arc.From.ID]
		// The same run at the same place in the sequence is one process, whatever its arguments.
		isTwin := func(other *Arc) bool {
			return other.Edge == arc.Edge && ordinals[other.From.ID] == ordinal && (ordinal != manyRuns || slices.Equal(other.Values, arc.Values))
		}
		if twin := slices.IndexFunc(runs[:i], isTwin); twin >= 0 {
			if child := parent.children[runs[twin]]; child != nil {
				parent.children[arc] = child
				child.Many = child.Many || ordinal == manyRuns
			}
			continue
		}
		child := &Instance{Type: arc.Edge.Spawn.Proctype, Parent: parent, args: commonArgs(runs[i:], isTwin)}
		child.Many = components.Of[arc.From.ID] == components.Of[arc.To.ID] && components.OnCycle(arc.From.ID)
		child.ExactPid = alone && !child.Many && b.getsNextPid(ordinal, unbrokenAt(runs, ordinals, unbroken, ordinal))
		if child = b.addOrGeneralise(child); child != nil {
			parent.children[arc] = child
		}
	}
	return nil
}

// commonArgs returns the arguments on which the first run and its twins agree, and Unknown for the others.
func commonArgs(runs []*Arc, isTwin func(*Arc) bool) []int32 {
	args := slices.Clone(runs[0].Values)
	for _, other := range runs[1:] {
		for i := 0; isTwin(other) && i < len(args); i++ {
			if other.Values[i] != args[i] {
				args[i] = machine.Unknown
			}
		}
	}
	return args
}

func unbrokenAt(runs []*Arc, ordinals []int, unbroken []bool, ordinal int) bool {
	return !slices.ContainsFunc(runs, func(arc *Arc) bool { return ordinals[arc.From.ID] == ordinal && !unbroken[arc.From.ID] })
}

// isOnlyParent reports whether all processes that are ever started are started by this one, each
// at a fixed place in its sequence of runs.
func (b *builder) isOnlyParent(parent *Instance, runs []*Arc, ordinals []int) bool {
	for _, t := range b.Program.Proctypes {
		spawns := slices.ContainsFunc(t.Edges, func(e *model.Edge) bool { return e.Spawn != nil })
		if spawns && t != parent.Type {
			return false
		}
	}
	return dataflow.Singletons(b.Program)[parent.Type.ID] &&
		!slices.ContainsFunc(runs, func(arc *Arc) bool { return ordinals[arc.From.ID] == manyRuns })
}

// getsNextPid reports whether the only parent's run with this ordinal always returns the next
// index. The youngest process must be alive still: it cannot end, or it is the parent itself, or
// nobody else has moved since it was started.
func (b *builder) getsNextPid(ordinal int, unbroken bool) bool {
	youngest := b.Instances[len(b.Instances)-1]
	if len(b.Instances) != len(b.Program.Startup)+ordinal || !youngest.ExactPid {
		return false
	}
	isParent := ordinal == 0 && slices.ContainsFunc(youngest.Type.Edges, func(e *model.Edge) bool { return e.Spawn != nil })
	return !youngest.Mortal || isParent || ordinal > 0 && unbroken
}

// addOrGeneralise lets one instance with unknown arguments stand for recursion, and for what
// would not fit otherwise.
func (b *builder) addOrGeneralise(child *Instance) *Instance {
	recursive := false
	for ancestor := child.Parent; ancestor != nil; ancestor = ancestor.Parent {
		recursive = recursive || ancestor.Type == child.Type
	}
	crowded := len(b.Instances)+len(b.Program.Proctypes) >= machine.MaxProcesses && !child.ExactPid
	if !recursive && !crowded {
		return b.add(child)
	}
	for _, in := range b.Instances {
		if in.general && in.Type == child.Type {
			return in
		}
	}
	child.general, child.Many, child.ExactPid = true, true, false
	child.args = slices.Repeat([]int32{machine.Unknown}, len(child.args))
	return b.add(child)
}

// spreadMany marks the descendants of an instance that stands for many. A parent comes before its child.
func (b *builder) spreadMany() {
	for _, in := range b.Instances {
		in.Many = in.Many || in.Parent != nil && in.Parent.Many
	}
}

// Components returns the strongly connected components of the nodes that the graph has so far.
func (g *Graph) Components() *scc.Components {
	return scc.Build(len(g.Nodes), func(node int, add func(int)) {
		for _, arc := range g.Nodes[node].Arcs {
			add(arc.To.ID)
		}
	}).Components()
}

// runOrdinals returns, by node, how many runs every path from the first node to it has, or manyRuns.
func runOrdinals(g *Graph, components *scc.Components) []int {
	const unreached = -2
	count := slices.Repeat([]int{unreached}, len(components.Cyclic))
	count[components.Of[0]] = 0
	for _, arc := range g.Arcs {
		if c := components.Of[arc.From.ID]; arc.Edge.Spawn != nil && c == components.Of[arc.To.ID] {
			count[c] = manyRuns
		}
	}
	ordinals := make([]int, len(g.Nodes))
	for _, id := range slices.Backward(components.Order) {
		here := count[components.Of[id]]
		ordinals[id] = here
		for _, arc := range g.Nodes[id].Arcs {
			after := here
			if arc.Edge.Spawn != nil && here != manyRuns {
				after++
			}
			if there := &count[components.Of[arc.To.ID]]; *there == unreached {
				*there = after
			} else if *there != after {
				*there = manyRuns
			}
		}
	}
	return ordinals
}

// unbrokenSinceRun reports, by node, whether the process always has kept control since its last run.
func unbrokenSinceRun(g *Graph) []bool {
	unbroken := slices.Repeat([]bool{true}, len(g.Nodes))
	var broken []*Node
	breakAt := func(n *Node) {
		if unbroken[n.ID] {
			unbroken[n.ID], broken = false, append(broken, n)
		}
	}
	breakAt(g.Nodes[0])
	for _, arc := range g.Arcs {
		// Any send may be a rendezvous, which passes control on.
		if arc.Edge.Control == model.Anyone || arc.To.MayBlock || arc.Edge.Action == model.Send {
			breakAt(arc.To)
		}
	}
	for len(broken) > 0 {
		n := broken[len(broken)-1]
		broken = broken[:len(broken)-1]
		for _, arc := range n.Arcs {
			if arc.Edge.Spawn == nil {
				breakAt(arc.To)
			}
		}
	}
	return unbroken
}

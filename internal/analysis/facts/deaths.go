package facts

import (
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// DeathsAreInvisible is rule R14, for a model and atoms that have none of OfOrder. A death decides
// only which pid and which channel numbers the next run gets, and whether a reference to the process
// still finds it. Where nothing looks at those, and there is room for every process at once, states
// that differ only in which ended processes have died have the same runs up to stuttering. So deaths
// may be left out, or taken at once, and a run need not wait for them.
func DeathsAreInvisible(s *flow.Survey, atoms []*model.Expr) bool {
	return s.Bounded() && len(s.Instances) < machine.MaxProcesses-1 && !seesProcesses(s, atoms) && !SeesChannelLifetimes(s, atoms)
}

func seesProcesses(s *flow.Survey, atoms []*model.Expr) bool {
	counts := func(e *model.Expr) bool {
		return e.Op == model.OpProcessCount || e.Op == model.OpRemoteVar || e.Op == model.OpRemoteLabel && !isOnlyOfItsType(s, e)
	}
	sees := slices.ContainsFunc(atoms, func(atom *model.Expr) bool { return model.Contains(atom, counts) })
	for _, in := range s.Instances {
		t := in.Type
		identifies := func(e *model.Expr) bool { return counts(e) || e.Op == model.OpPid && !in.ExactPid }
		t.Preamble(func(e *model.Expr) { sees = sees || model.Contains(e, identifies) })
		sees = sees || t.Final.Accept || t.Final.Progress || t.Provided != nil && in.Mortal
		for _, e := range t.Edges {
			onlyPrints := e.Action == model.Print && e.Spawn == nil && !machine.MayFail(e.Args...)
			sees = sees || !onlyPrints && model.Contains(e, identifies)
		}
		for _, arc := range in.Graph.Arcs {
			if child := in.Child(arc); child != nil && !child.ExactPid {
				sees = sees || arc.Edge.Action != model.Guard || arc.Edge.Expr.Op != model.OpNextPid
			}
		}
	}
	return sees
}

// isOnlyOfItsType reports whether a remote label is false alike for a process that has ended and one that is gone.
func isOnlyOfItsType(s *flow.Survey, e *model.Expr) bool {
	instances := slices.DeleteFunc(slices.Clone(s.Instances), func(in *flow.Instance) bool { return in.Type != e.Proctype })
	byName := e.Args[0].Op == model.OpFirstPid && len(instances) <= 1
	return e.Location != e.Proctype.Final && (byName || s.Exact() && e.Args[0].Op != model.OpFirstPid)
}

// SeesChannelLifetimes reports whether a local channel may be named after its process has ended,
// or its number be looked at. One that is only handed down to children cannot: they die first.
// And only an atom outlives the oldest process.
func SeesChannelLifetimes(s *flow.Survey, atoms []*model.Expr) bool {
	inAtom := slices.ContainsFunc(atoms, func(atom *model.Expr) bool { return model.Contains(atom, (*model.Expr).IsChannel) })
	return slices.ContainsFunc(s.Instances, func(in *flow.Instance) bool {
		return len(in.Type.Channels) > 0 && in.Mortal && (in.Index > 0 || inAtom)
	}) && !OnlyHandsDown(s.Program)
}

// OnlyHandsDown reports whether a program does nothing with its channels but use them, and pass them
// to the processes that it starts. It then never sees their numbers.
func OnlyHandsDown(p *model.Program) bool {
	allowed, sees := ChannelUses(p), false
	fromChannel := func(exprs []*model.Expr) {
		for _, e := range exprs {
			allowed[e], sees = true, sees || !e.IsChannel()
		}
	}
	for _, v := range p.Vars {
		if v.Type.Kind == model.Chan {
			fromChannel(v.Init)
		}
	}
	for _, e := range p.Edges() {
		if e.Spawn != nil {
			fromChannel(e.Spawn.ArgsFor(true))
		}
	}
	return !sees && !model.Contains(p, func(e *model.Expr) bool { return e.IsChannel() && !allowed[e] })
}

// ChannelUses returns the expressions that name the channel of a send, a receive or a query.
func ChannelUses(p *model.Program) map[*model.Expr]bool {
	uses, edges := map[*model.Expr]bool{}, p.Edges()
	p.Walk(func(e *model.Expr) { uses[flow.Queried(e)] = true })
	for _, property := range p.Properties {
		if property.Body != nil {
			edges = append(edges, property.Body.Edges...)
		}
	}
	for _, e := range edges {
		if e.Message != nil {
			uses[e.Message.Channel] = true
		}
	}
	return uses
}

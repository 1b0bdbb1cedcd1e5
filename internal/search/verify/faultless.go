package verify

import (
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/analysis/ranges"
	"github.com/chanopt/chanopt/internal/base/scc"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// faultless reports whether only a run-time error could fail the property or put it in doubt, and
// no statement can make one. The first state is left to the caller.
func (p *problem) faultless(ctx context.Context) bool {
	s, kind := p.survey, p.property.Kind
	if s == nil || kind != model.Assertions && kind != model.Errors || p.block != nil || p.watch != nil || p.options.Structure != nil || p.options.Compact {
		return false
	}
	if !s.Complete || p.demands(fewProcesses) && (!s.Bounded() || len(s.Instances) >= machine.MaxProcesses) ||
		p.demands(noPutBack) && len(p.machine.Options.PutBack) > 0 || p.demands(plainConstructs) && !isPlain(s.Program) ||
		p.demands(noMisuse) && misuses(s) {
		return false
	}
	// Each fact is asked of the survey, and then of the ranges. Either may prove it.
	bounds := ranges.Of(ctx, s)
	for e := range s.Failing() {
		asserts := e.Action == model.Assert
		if bounds.MayFail(e) && (asserts && p.demands(noFailedAssert) || !asserts && p.demands(noBadIndex)) {
			return false
		}
	}
	mayFail := ranges.Anywhere(s).MayFail
	for _, in := range s.Instances {
		bad := mayFail(in.Type.Provided)
		in.Type.Preamble(func(e *model.Expr) { bad = bad || in.Opening.MayFail && mayFail(e) })
		blocks := slices.ContainsFunc(in.Graph.Arcs, func(arc *flow.Arc) bool {
			return arc.Edge.Control == model.Deterministic && arc.To.MayBlock && bounds.MayBlock(arc.Edge.To)
		})
		if bad && p.demands(noBadIndex) || blocks && p.demands(noBlockedDStep) {
			return false
		}
	}
	return !p.demands(noEndlessMove) || !mayNeverRest(s, bounds)
}

// isPlain reports whether a program has none of the constructs whose errors a process that runs alone cannot see.
func isPlain(p *model.Program) bool {
	const unseen model.Ops = 1<<model.OpRemoteVar | 1<<model.OpEnabled | 1<<model.OpEmbeddedC
	return !unseen.In(p.With()) && !slices.ContainsFunc(p.Proctypes, func(t *model.Proctype) bool { return t.Deterministic }) &&
		!slices.ContainsFunc(p.Edges(), func(e *model.Edge) bool { return e.Action == model.SetPriority || e.Action == model.EmbeddedC })
}

// misuses reports whether a statement may name no channel, or use one in a way that is an error.
// An integer can name a local channel before its process has started.
func misuses(s *flow.Survey) bool {
	return len(s.Layout.Channels) > len(s.Program.Channels) && s.MixesNumbers() || slices.ContainsFunc(s.Traffic(), func(site *flow.Site) bool {
		statement := site.Edge
		if site.Query != nil {
			statement = nil
		}
		return site.By != nil && (site.Channels.Has(0) || slices.ContainsFunc(s.Declared(site.Channels), func(c *model.Channel) bool {
			return machine.Misuse(site.Message(), statement, c, c.Capacity) != machine.NoFault
		}))
	})
}

// mayNeverRest reports whether a move may go on for ever. Some process then goes round a cycle, in
// which it keeps control, or hands it over by a rendezvous and gets it back by another. That takes two.
func mayNeverRest(s *flow.Survey, bounds *ranges.Ranges) bool {
	players := 0
	for _, in := range s.Instances {
		loops, handsOver := cyclesOfControl(s, in.Graph)
		inside := slices.DeleteFunc(slices.Clone(in.Type.Edges), func(e *model.Edge) bool { return e.Control == model.Anyone })
		if loops && bounds.Endless(inside) != nil {
			return true
		}
		if handsOver {
			players++
		}
	}
	return players > 1
}

// cyclesOfControl reports whether a graph has such a cycle, and one with a rendezvous. Each node is
// there twice: with control, and waiting for it.
func cyclesOfControl(s *flow.Survey, g *flow.Graph) (loops, handsOver bool) {
	c := scc.Build(2*len(g.Nodes), func(node int, add func(int)) {
		waits := node%2 == 1
		for _, arc := range g.Nodes[node/2].Arcs {
			if arc.Edge.Control != model.Anyone && (!waits || s.MayMeet(arc.Edge, model.Receive, nil)) {
				add(2 * arc.To.ID)
			}
			if !waits && s.MayMeet(arc.Edge, model.Send, nil) {
				add(2*arc.To.ID + 1)
			}
		}
	}).Components()
	for node := range g.Nodes {
		handsOver = handsOver || c.OnCycle(2*node+1)
	}
	return slices.Contains(c.Cyclic, true), handsOver
}

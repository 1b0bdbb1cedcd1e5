package survey

import (
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/resolve"
)

// SeesMerging is rule M1. It reports whether something can tell that a process has yet to take a statement which Spin
// merges, and whether that is so for another reason than finding it not yet at a rendezvous.
func (m *Model) SeesMerging(p *model.Property, fair bool) (sees, steps bool) {
	own, asked := m.Program.With(p), machine.Asked(m.Program.With(p))
	named, _ := own.Remote()
	steps = m.CountsSteps(p) || SeesOrder(own, p) || failsLate(m, p)
	asks := fair && m.NeedsCycles(m.ctx, p) || slices.ContainsFunc(own.Edges(), func(e *model.Edge) bool {
		return e.Action == model.Send && asked[e]&^machine.ByDStep != 0 && m.MayMeet(e)
	})
	merged := slices.DeleteFunc(own.Edges(), func(e *model.Edge) bool {
		return e.Control != model.Anyone && (e.Control != model.Atomic || !m.Machine.Uses.Priorities) || !m.Merges(e)
	})
	for _, e := range merged {
		next, last := e.To.Edges[0], e.To.Edges[0]
		for i := 0; e.From.Progress && i < len(merged) && slices.Contains(merged, last); i++ {
			last = last.To.Edges[0]
		}
		// A search for cycles without progress misses the hidden state only between two labels.
		steps = steps || named[next.To] || next.To.Progress && model.OpNonProgress.In(own) || p.Kind == model.Progress && e.From.Progress && last.To.Progress
		sees = sees || asks && slices.ContainsFunc(next.To.Edges, func(e *model.Edge) bool { return e.Action == model.Receive && m.MayMeet(e) })
	}
	return sees || steps && len(merged) > 0, steps
}

// failsLate reports whether a statement may fail in a move that has already done something which a claim sees, and that may drop the run.
func failsLate(m *Model, p *model.Property) bool {
	if c := m.Compiled(p); c == nil || !c.Automaton.MayDropRuns() {
		return false
	}
	edges, reached := m.Program.Edges(), map[*model.Edge]bool{}
	receives := slices.DeleteFunc(slices.Clone(edges), func(e *model.Edge) bool { return e.Action != model.Receive || !m.Rendezvous })
	work := slices.DeleteFunc(edges, func(e *model.Edge) bool {
		return !model.Contains(p, func(x *model.Expr) bool {
			return x.Location != nil && (e.From == x.Location || e.To == x.Location) || e.Spawn != nil && (x.Proctype != nil || x.Op == model.OpProcessCount) ||
				x.IsChannel() && e.Message != nil || x.Op == model.OpNonProgress && (e.From.Progress || e.To.Progress) ||
				slices.ContainsFunc(Targets(e), func(target *model.Expr) bool { return target.Var == x.Var })
		})
	})
	for ; len(work) > 0; work = work[1:] {
		var next []*model.Edge
		if work[0].Control != model.Anyone || m.Merges(work[0]) {
			next = work[0].To.Edges
		}
		if work[0].Action == model.Send {
			next = slices.Concat(next, receives)
		}
		for _, e := range next {
			if m.MayFail(e) {
				return true
			} else if !reached[e] {
				reached[e], work = true, append(work, e)
			}
		}
	}
	return false
}

// Merged returns the model as Spin runs it by default, in which an edge that is merged with the next keeps
// control; m itself if there is none. Spin merges no send if there is a rendezvous.
func (m *Model) Merged(rendezvous bool) *Model {
	p, _ := resolve.Program(m.Tree) // a copy, with the same numbers
	l, preempts := NewLocality(p, rendezvous, Hinted(p)), machine.FeaturesOf(p).Priorities
	edges := slices.DeleteFunc(p.Edges(), func(e *model.Edge) bool {
		return e.Control != model.Anyone && (e.Control != model.Atomic || !preempts) || !l.Merges(e)
	})
	if len(edges) == 0 {
		return m
	}
	merges, walk := map[*model.Edge]bool{}, map[*model.Edge]*model.Edge{}
	for _, e := range edges {
		merges[e] = true
	}
	for _, start := range edges {
		for e := start; merges[e] && walk[e] == nil; e = e.To.Edges[0] {
			if walk[e] = start; walk[e.To.Edges[0]] != start { // a loop of them keeps a place to rest
				e.Control = model.Deterministic
			}
		}
	}
	merged, _ := New(m.ctx, m.Tree, p) // nothing is accepted once the context has ended
	return merged
}

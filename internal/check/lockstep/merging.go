package lockstep

import (
	"slices"

	"github.com/chanopt/chanopt/internal/check/survey"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// SeesMerging is rule M1. It reports whether something can tell that a process has yet to take a statement which Spin
// merges, and whether that is so for another reason than finding it not yet at a rendezvous.
func SeesMerging(m *survey.Model, p *model.Property, fair bool) (sees, steps bool) {
	own, asked := m.Program.With(p), machine.Asked(m.Program.With(p))
	named, _ := own.Remote()
	steps = m.CountsSteps(p) || survey.SeesOrder(own, p) || failsLate(m, p)
	asks := fair || slices.ContainsFunc(own.Edges(), func(e *model.Edge) bool {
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
func failsLate(m *survey.Model, p *model.Property) bool {
	if c := m.Compiled(p); c == nil || !c.Automaton.MayDropRuns() {
		return false
	}
	edges, reached := m.Program.Edges(), map[*model.Edge]bool{}
	receives := slices.DeleteFunc(slices.Clone(edges), func(e *model.Edge) bool { return e.Action != model.Receive || !m.Rendezvous })
	work := slices.DeleteFunc(edges, func(e *model.Edge) bool {
		return !model.Contains(p, func(x *model.Expr) bool {
			return x.Location != nil && (e.From == x.Location || e.To == x.Location) || e.Spawn != nil && (x.Proctype != nil || x.Op == model.OpProcessCount) ||
				x.IsChannel() && e.Message != nil || x.Op == model.OpNonProgress && (e.From.Progress || e.To.Progress) ||
				slices.ContainsFunc(survey.Targets(e), func(target *model.Expr) bool { return target.Var == x.Var })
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

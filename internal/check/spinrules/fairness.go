package spinrules

import (
	"slices"

	"github.com/chanopt/chanopt/internal/check/survey"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// FindsFairCycles reports whether pan -f misses no fair cycle (rule W1). To pass over a blocked process it tries
// those with higher pids again, but only as many as were alive in the last state that it saw (pangen1.h, new_state).
func FindsFairCycles(m *survey.Model) bool {
	return m.Complete && !m.Machine.Uses.Priorities && !slices.ContainsFunc(m.Instances, func(in *survey.Instance) bool {
		outlived := slices.ContainsFunc(m.Instances[in.Index+1:], func(younger *survey.Instance) bool { return younger.Parent == nil && !younger.Mortal })
		return in.Type.Provided != nil || in.Mortal && !outlived && in.Index > 0 && (in.Many || slices.Contains(in.Components().Cyclic, true))
	})
}

// FindsFairEnds reports whether pan -f is sure to report a run that ends in violation. A never claim must go from its start
// straight to accept labels, and stay there. A formula may have one simple obligation that lasts (tl_trans.c).
func FindsFairEnds(p *model.Property) bool {
	fails := func(e *model.Edge) bool { return e.Action == model.Assert }
	return lasting(p.Formula, true) <= 1 && (p.Kind != model.Claim || !slices.ContainsFunc(p.Body.Edges, func(e *model.Edge) bool {
		return !e.To.Accept && (e.From != p.Body.Start || e.To != p.Body.Start) && e.To != p.Body.Final && !fails(e) && !slices.ContainsFunc(e.To.Edges, fails)
	}))
}

// lasting counts the operators of a formula, or of its negation, that can bind a run forever. One with a temporal operand counts as two.
func lasting(f *model.Temporal, negated bool) int {
	switch {
	case !temporal(f):
		return 0
	case f.Op == model.Equivalent || f.Op == model.Next || f.Op == model.WeakUntil:
		return 2
	case f.Op >= model.Always && negated != (f.Op == model.Always || f.Op == model.Release):
		return 1 + count(temporal(f.Left) || temporal(f.Right))
	}
	return lasting(f.Left, negated != (f.Op == model.Not || f.Op == model.Implies)) + lasting(f.Right, negated)
}

func temporal(f *model.Temporal) bool {
	return f != nil && (f.Op >= model.Always || temporal(f.Left) || temporal(f.Right))
}

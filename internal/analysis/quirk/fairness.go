package quirk

import (
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// AgainstFairness returns why pan -f may give different verdicts to two models that have the same
// fair runs but for repeated states, or nil.
func (q *Quirks) AgainstFairness(property *model.Property) *Finding {
	switch {
	case property.Kind == model.Acceptance:
		return &Finding{Effect: Misreads, Property: property, Reason: "pan -f can take the end of a run for a cycle, if an accept label came shortly before"}
	case property.Kind == model.Claim && !acceptsAtOnce(property.Body):
		return &Finding{Effect: Misses, Property: property, At: property.Span,
			Reason: "whether pan -f reports a run that ends in violation of this claim depends on the number of its last steps"}
	}
	return q.AgainstFairCycles(property)
}

// AgainstFairCycles returns why pan -f may miss a fair cycle that violates the property, or nil.
// pan counts the processes off, and passes over one that is blocked (new_state in pangen1.h).
func (q *Quirks) AgainstFairCycles(property *model.Property) *Finding {
	miss := Finding{Effect: Misses, Property: property, At: property.Span}
	for _, t := range q.started {
		if t.Provided != nil {
			miss.At, miss.Reason = t.Provided.Span, "pan -f can miss a cycle in which a `provided` clause blocks a process"
			return &miss
		}
	}
	switch at := slices.IndexFunc(q.survey.Instances, q.loopsAndDies); {
	case q.survey.Machine.Uses.Priorities:
		miss.Reason = "pan -f can miss a cycle in which a priority blocks a process"
	case !q.survey.Complete:
		miss.Reason = "pan -f can miss a cycle in a model whose processes come and go"
	case at >= 0:
		t := q.survey.Instances[at].Type
		miss.At, miss.Reason = t.Span, "pan -f can miss a cycle of `"+t.Name+"`, which can both loop and end, by the order of its search"
	default:
		return nil
	}
	return &miss
}

// loopsAndDies finds a process whose moves pan may leave out. To pass over a blocked process it tries
// those with higher pids again, but only as many as were alive in the last state that it saw.
func (q *Quirks) loopsAndDies(in *flow.Instance) bool {
	outlived := slices.ContainsFunc(q.survey.Instances[in.Index+1:], func(younger *flow.Instance) bool {
		return younger.Parent == nil && !younger.Mortal
	})
	if !in.Mortal || outlived || in.Index == 0 {
		return false
	}
	return in.Many || slices.Contains(in.Graph.Components().Cyclic, true)
}

// FindsFairEnds reports whether pan -f is sure to report a run that ends in violation. It does so only
// if the claim, on reading the last state once, comes to a cycle on which every state accepts.
//
// The automaton of a formula needs no second reading, as its tableau meets all eventualities in one
// step. But it has such a cycle only if no more than one simple obligation lasts (tl_trans.c).
func FindsFairEnds(property *model.Property) bool {
	if property.Kind == model.Claim {
		return acceptsAtOnce(property.Body)
	}
	return lasting(property.Formula, true) <= 1
}

// acceptsAtOnce reports whether a never claim goes from its start straight to accept labels, and stays among those.
func acceptsAtOnce(claim *model.Proctype) bool {
	return !slices.ContainsFunc(claim.Edges, func(e *model.Edge) bool {
		waits := e.From == claim.Start && e.To == claim.Start
		fails := func(e *model.Edge) bool { return e.Action == model.Assert } // as spin -f writes the end of a violation
		return !e.To.Accept && !waits && e.To != claim.Final && !fails(e) && !slices.ContainsFunc(e.To.Edges, fails)
	})
}

// lasting counts the operators of a formula, or of its negation, that can bind a run forever. One
// with a temporal operand counts as two.
func lasting(f *model.Temporal, negated bool) int {
	if f == nil {
		return 0
	}
	switch f.Op {
	case model.Not:
		return lasting(f.Left, !negated)
	case model.Implies:
		return lasting(f.Left, !negated) + lasting(f.Right, negated)
	case model.Equivalent, model.Next, model.WeakUntil:
		if f.IsTemporal() {
			return 2
		}
	case model.Always, model.Release, model.Eventually, model.Until:
		if negated == (f.Op == model.Always || f.Op == model.Release) {
			break
		}
		if f.Left.IsTemporal() || f.Right.IsTemporal() {
			return 2
		}
		return 1
	}
	return lasting(f.Left, negated) + lasting(f.Right, negated)
}

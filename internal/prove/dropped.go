package prove

import (
	"context"
	"errors"
	"slices"

	"github.com/chanopt/chanopt/internal/buchi"
	"github.com/chanopt/chanopt/internal/model"
	"github.com/chanopt/chanopt/internal/verify"
)

const beyondOurAutomaton = "an accept label or a run-time error counts for as long as Spin's own automaton of the formula can move, which may be longer than ours"

// droppedRunsAreHarmless is for the methods that search in product with our automaton of a formula.
// Spin's may follow a run that ours has dropped, and meet a fatal error or an accept label there,
// so no run may have either. It returns false with no Stop if that takes more states to show.
func (c *comparison) droppedRunsAreHarmless(ctx context.Context, s *subject, side int, maxStates int64) (bool, *Stop) {
	p := c.models[side].Program
	labels := hasAcceptLabel(p)
	if s.Of[side].Kind != model.Formula || !labels && s.uncompiled == nil && !mayDropRuns(s.claims[side].Automaton) {
		return true, nil
	}
	options := verify.Options{Structure: c.structureOf(side), Fair: c.Fair && labels, Lossy: c.Lossy, Jobs: 1, MaxStates: maxStates}
	switch r := verify.Check(ctx, p, &model.Property{Kind: model.Acceptance}, options); {
	case r.Verdict == verify.Holds && (!labels || !s.counted):
		return true, nil
	case errors.Is(r.Err, verify.ErrMaxStates), ctx.Err() != nil:
		return false, nil
	}
	return false, &Stop{Cause: beyondOurAutomaton, At: s.Of[side].Span}
}

func mayDropRuns(a *buchi.Automaton) bool {
	return !slices.ContainsFunc(a.States[a.Initial].Edges, func(e buchi.Edge) bool { return e.To == a.Initial && len(e.Cond) == 0 })
}

package advise

import (
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/engine"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/reduction/catalog"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
	"github.com/chanopt/chanopt/internal/search/verify"
)

// Edit is the engine.Editor: the search of Suggest, which tells of its best model after each phase.
func Edit(ctx context.Context, m *engine.Model, property string, o verify.Options, smaller func(engine.Edited)) {
	draft := m.Draft().Within(rewrite.Everything)
	draft.Options.Halt = func() error { return budget.Err(ctx) }
	if draft.Editable() != nil {
		return
	}
	s, err := newSearch(ctx, draft, Options{Properties: []string{property}, Fairness: prove.FairnessOf(o.Fair, !o.Fair), Lossy: o.Lossy})
	if err != nil {
		return
	}
	defer s.close()
	told := s.best
	tell := func() {
		e := engine.Edited{Program: s.best.Model.Program, Draft: s.best.Draft}
		for _, a := range s.best.sortedAlterations() {
			e.Kinds = append(e.Kinds, a.Kind)
		}
		isNew := func(a Alteration) bool {
			return sparesStates(a.Kind) && !slices.ContainsFunc(told.alterations, func(b Alteration) bool { return same(a, b) })
		}
		if e.Kinds = slices.Compact(e.Kinds); slices.ContainsFunc(s.best.alterations, isNew) {
			told = s.best
			smaller(e)
		}
	}
	if !o.Fair { // or the phases leave fairness aside at first
		s.afterPhase = tell
	}
	s.run()
	tell()
}

// sparesStates is false of the alterations that help Spin alone: hints, and what only saves bytes or allows hints.
func sparesStates(kind Kind) bool {
	return kind != Exclusive && !slices.ContainsFunc(catalog.All(), func(r reduction.Reduction) bool {
		return r.Traits().Kind == kind && r.Traits().Payoff != reduction.FewerStates
	})
}

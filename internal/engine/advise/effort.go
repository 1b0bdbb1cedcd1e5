package advise

import (
	"context"
	"errors"
	"slices"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/search/cost"
)

const (
	// trifling is the number of states below which Spin is done before a longer proof would be.
	trifling = 1000
	// small is the number of states that Spin searches in less time than its verifier takes to compile.
	small = 100_000
	// What the proofs about a small model may cost, in the units of budget.Meter: those that try
	// structures, those that check conditions on an edited model, and all others that search. Together that is about as long as such a compilation.
	structureWork, conditionWork, otherWork = 12_000_000, 4_000_000, 4_000_000
)

// meters bound the search for as long as the best version is small.
type meters struct{ structures, conditions, others *budget.Meter }

func newMeters() meters {
	return meters{budget.NewMeter(structureWork), budget.NewMeter(conditionWork), budget.NewMeter(otherWork)}
}

// limitEffort gives little to a model in which Spin soon finds the deadlock that it is asked for,
// however many states lie behind that.
func (s *search) limitEffort() {
	j := s.judge
	if s.errsSoon = slices.Contains(s.Properties, deadlock) && j.safety.Errs(j.ctx, s.original.Model.Program, small); s.errsSoon {
		j.safety.MostSteps, j.all.MostSteps = cost.QuickEffort, cost.QuickEffort
		j.effort = cost.QuickEffort
	}
}

// metered returns the context for proofs that may well fail.
func (s *search) metered(ctx context.Context, m *budget.Meter) (context.Context, context.CancelFunc) {
	if s.errsSoon || s.rival != nil && s.judge.isAtMost(s.rival, small) || s.judge.isAtMost(s.best, small) {
		return m.Limit(ctx)
	}
	return context.WithCancel(ctx)
}

// notWorthMore reports whether a context has ended because its model is small.
func notWorthMore(ctx context.Context) bool { return errors.Is(context.Cause(ctx), budget.ErrNoWork) }

func (s *search) deservesMoreEffort() bool {
	return s.rounds < maxRounds && !s.judge.isAtMost(s.best, trifling)
}

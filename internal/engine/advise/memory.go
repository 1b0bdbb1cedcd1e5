package advise

import (
	"context"
	"math"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// modelMemory is the most that is set aside for the versions of the model. Several are held at
// once, each with its tree and its survey, and no search accounts for them.
const modelMemory = 256 << 20

// divideMemory returns a context for all searches, and one within it for the estimates. Those are
// kept between proofs, and would otherwise leave a proof nothing.
func divideMemory(ctx context.Context) (searches, estimates context.Context) {
	limit := budget.Limit(ctx)
	if limit == math.MaxInt64 {
		return ctx, ctx
	}
	left := limit - min(limit/2, modelMemory)
	searches = budget.WithMemory(ctx, left)
	return searches, budget.WithMemory(searches, left-left/4)
}

// forgetCandidates lets go of the versions that were weighed and not taken.
func (s *search) forgetCandidates(kept ...*model.Program) {
	if s.rival != nil {
		kept = append(kept, s.rival.Model.Program)
	}
	s.judge.forgetAllBut(append(kept, s.original.Model.Program, s.baseline.Model.Program, s.best.Model.Program)...)
}

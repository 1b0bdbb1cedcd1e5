package cost

import (
	"context"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/search/pan"
)

// Counted returns how far the search for deadlocks has been counted so far.
func (e *Estimator) Counted(p *model.Program) pan.Result {
	if s := e.subjects[p]; s != nil && s.named("") != nil {
		return s.named("").counted
	}
	return pan.Result{}
}

// Know takes over a whole count of the search for deadlocks from another estimator.
func (e *Estimator) Know(ctx context.Context, p *model.Program, counted pan.Result) {
	if !counted.Complete {
		return
	}
	if s, err := e.subject(ctx, p); err == nil && s.named("") != nil {
		s.named("").counted = counted
	}
}

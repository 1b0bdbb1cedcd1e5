package engine

import (
	"context"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/search/trail"
	"github.com/chanopt/chanopt/internal/search/verify"
)

// checkUnfairly is tried first under fairness, since more edits are proved without, and sooner. What
// holds of all runs holds of the fair ones, and a finite violation is one either way. It leaves out
// the properties that pan -f misreads at the end of a run, which only a fair search looks for.
func (m *Model) checkUnfairly(ctx context.Context, p *model.Property, o verify.Options, edit Editor) (_ Verified, settles bool) {
	if !o.Fair || p.Kind == model.Acceptance || model.OpNonProgress.In(p) || model.OpLast.In(p) {
		return Verified{}, false
	}
	o.Fair = false
	r := m.check(ctx, p, o, edit)
	finite := r.Run != nil && r.Run.Cycle == trail.NoCycle
	return r, (r.Verdict == verify.Holds || finite) && r.Unmerged == "" || ctx.Err() != nil && r.Verdict == verify.Unknown ||
		!p.NeedsCycleSearch()
}

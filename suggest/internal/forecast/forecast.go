// Package forecast says how to run Spin on a model, and whether it will finish. It goes by counts and
// samples of our imitation of Spin's search, so nothing here is a proof.
package forecast

import (
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/engine"
	"github.com/chanopt/chanopt/internal/engine/result"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/search/cost"
	"github.com/chanopt/chanopt/internal/search/pan"
	"github.com/chanopt/chanopt/internal/search/verify"
)

// Efforts, in states.
const (
	// small is what Spin searches in less time than its verifier takes to compile.
	small       = 100_000
	glance      = 1000
	claimStates = 20_000 // for all claims together
	sampleSteps = 64_000
	mostStates  = 2_000_000 // of a count, and of verify for all properties
)

// forecaster is the work on one model.
type forecaster struct {
	*result.Recommendation
	program *model.Program
	memory  int64
}

// search is what is known of one of Spin's searches.
type search struct {
	pan.Result
	// erred and faulted are the count as it was when it was first seen to have the flag of that name.
	erred, faulted pan.Result
	// states is the whole, by an estimate unless the count is complete; 0 if there is none.
	states float64
}

// Of forecasts the searches for some properties of a recommended model, if Spin has so many bytes.
// Each has its flags even if the context has ended.
func Of(ctx context.Context, r *result.Recommendation, names []string, memory int64) *result.NextStep {
	f := &forecaster{Recommendation: r, program: r.Result.Program, memory: memory}
	m := engine.Drafted(r.Result, r.Final)
	properties, _ := m.Select(names)
	next := &result.NextStep{Memory: memory}
	counting, stop := budget.WithShare(ctx, 2, 5)
	defer stop()
	safety, claims := f.searches(counting, properties)
	if safety.Complete {
		next.States = safety.States
	}
	var open []*model.Property
	for _, p := range properties {
		c := f.check(p, safety, claims[p])
		if refusals := f.refusals(ctx, m, p); refusals != "" {
			c = result.Check{Property: c.Property, Flags: c.Flags, FairFlags: c.FairFlags, Outlook: result.Open, Reason: refusals}
		} else if c.Outlook != result.Finishes && c.Outlook != result.Errs && !r.DeadlocksSoon && (safety.States > small || c.Outlook != result.Likely) {
			open = append(open, p)
		}
		next.Checks = append(next.Checks, c)
	}
	if safety.States > small && !r.DeadlocksSoon || len(open) > 0 && !safety.Complete {
		sampling, stop := budget.WithShare(ctx, 1, 5)
		defer stop()
		next.Bulk, next.Samples = f.bulk(sampling)
	}
	// The searches without a claim are the smaller, so they do not take turns with the others.
	plain := slices.DeleteFunc(slices.Clone(open), (*model.Property).NeedsCycleSearch)
	if open = slices.DeleteFunc(open, func(p *model.Property) bool { return !p.NeedsCycleSearch() }); len(open) == 0 {
		f.verify(ctx, m, plain, next.Checks)
		return next
	}
	first, stop := budget.WithShare(ctx, 2, 3)
	defer stop()
	f.verify(first, m, plain, next.Checks)
	f.verify(ctx, m, open, next.Checks)
	return next
}

// refusals says why no count of ours tells what Spin will do; "" if it does.
func (f *forecaster) refusals(ctx context.Context, m *engine.Model, p *model.Property) string {
	if len(f.program.EmbeddedC) > 0 {
		return "the model has embedded C"
	}
	if ctx.Err() == nil {
		for _, finding := range m.Refusals(ctx, []*model.Property{p}) {
			return finding.Reason
		}
	}
	return ""
}

func (f *forecaster) options() pan.Options {
	return pan.Options{Fair: f.Asked.Fairness == prove.FairOnly, Lossy: f.Asked.Lossy}
}

// searches sizes the search for deadlocks and assertions, and glances at those for cycles, which are built on it.
func (f *forecaster) searches(ctx context.Context, properties []*model.Property) (*search, map[*model.Property]*search) {
	safety, claims := &search{}, map[*model.Property]*search{}
	first, stop := budget.WithGrace(ctx) // the flags need the size of a state
	defer stop()
	system, err := pan.NewSystem(first, f.program, nil, f.options())
	if err != nil {
		return safety, claims
	}
	counter := system.NewCounter(ctx)
	defer counter.Close()
	if safety.count(first, counter, 1); len(f.program.EmbeddedC) > 0 {
		return safety, claims
	}
	early, stop := budget.WithShare(ctx, 1, 3)
	defer stop()
	switch known := f.Counted; {
	case known.Complete: // all but where its first errors lie
		safety.countUntil(early, counter, small, func() bool { return safety.Erred == known.Erred && safety.Faulted == known.Faulted })
		safety.take(known)
	case f.DeadlocksSoon:
		safety.countUntil(early, counter, small, func() bool { return safety.Erred && safety.States > glance })
	default:
		// Spin goes no further than the errors, and states behind one, such as too many processes, can be huge.
		safety.countUntil(early, counter, small, func() bool { return safety.Erred && safety.Faulted })
		if !safety.Complete && known.States > safety.States {
			safety.take(known)
		}
	}
	cycles := slices.DeleteFunc(slices.Clone(properties), func(p *model.Property) bool { return !p.NeedsCycleSearch() })
	early, stop = budget.WithShare(ctx, 1, 4)
	defer stop()
	for _, p := range cycles {
		if system, err := pan.NewSystem(early, f.program, p, f.options()); err == nil {
			counter := system.NewCounter(early)
			claims[p] = &search{}
			claims[p].countUntil(early, counter, max(claimStates/int64(len(cycles)), glance), func() bool { return claims[p].firstError(p).States > 0 })
			counter.Close()
		}
	}
	unsettled := slices.ContainsFunc(properties, func(p *model.Property) bool {
		c := f.check(p, safety, claims[p])
		return c.Outlook != result.Finishes && c.Outlook != result.Errs
	})
	if safety.Complete || !unsettled || f.DeadlocksSoon {
		return safety, claims
	}
	f.estimate(ctx, safety)
	if safety.states < tooHigh*mostStates {
		safety.count(ctx, counter, mostStates)
	}
	return safety, claims
}

func (s *search) count(ctx context.Context, counter *pan.Counter, limit int64) {
	s.countUntil(ctx, counter, limit, func() bool { return false })
}

// countUntil goes on in growing stretches, to know about where the first errors lie.
func (s *search) countUntil(ctx context.Context, counter *pan.Counter, limit int64, enough func() bool) {
	for err := error(nil); err == nil && !s.Complete && s.States <= limit && !enough(); {
		var r pan.Result
		if r, err = counter.Run(ctx, min(s.States+s.States/4+100, limit)); r.States >= s.States {
			s.take(r)
		} else if r.Complete {
			return
		}
	}
}

func (s *search) take(r pan.Result) {
	if s.Result = r; r.Erred && !s.erred.Erred {
		s.erred = r
	}
	if r.Faulted && !s.faulted.Faulted {
		s.faulted = r
	}
	if r.Complete {
		s.states = float64(r.States)
	}
}

// estimate keeps the last of some ever longer samples that there is time for.
func (f *forecaster) estimate(ctx context.Context, s *search) {
	ctx, stop := budget.WithShare(ctx, 2, 3)
	defer stop()
	estimator := cost.New(cost.Options{Properties: []string{"deadlock"}, Lossy: f.Asked.Lossy})
	defer estimator.Close()
	for effort := int64(cost.QuickEffort); effort <= sampleSteps; effort *= 4 {
		if e, err := estimator.Estimate(ctx, f.program, effort); err == nil {
			s.states = e.States
		}
	}
}

// verify notes the verdicts that a short run of our own checker reaches.
func (f *forecaster) verify(ctx context.Context, m *engine.Model, properties []*model.Property, checks []result.Check) {
	if len(properties) == 0 || ctx.Err() != nil {
		return
	}
	o := verify.Options{Fair: f.options().Fair, Lossy: f.Asked.Lossy, Merge: verify.Merged, MaxStates: max(mostStates/int64(len(properties)), small)}
	for i, r := range m.Verify(ctx, properties, o, nil) {
		// A pass of a model for finding bugs says nothing of the original.
		if r.Verdict == verify.Fails || r.Verdict == verify.Holds && (!f.Asked.Hunt || !f.Alters()) {
			c := &checks[slices.IndexFunc(checks, func(c result.Check) bool { return c.Property == properties[i].Name })]
			c.Verified, c.VerifiedStates = r.Verdict, r.States
		}
	}
}

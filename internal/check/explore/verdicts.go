package explore

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/chanopt/chanopt/internal/check/step"
	"github.com/chanopt/chanopt/internal/check/survey"
	"github.com/chanopt/chanopt/internal/meaning/claim"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/moves"
)

// glanceStates is how far a model is searched for a bad index.
const glanceStates = 20_000

// Whole adds what else pan reports in a search for the property: rules A1 and Q1.
func (o Options) Whole(p *model.Property) Options {
	o.EmptyEnds, o.Failures = p.Kind == model.Deadlock, p.Kind == model.Formula || p.Kind == model.Claim
	return o
}

// Verdicts searches both models. A property that holds in both must also have one verdict with all else that pan reports.
func Verdicts(s *step.Step) error {
	// Two formulas may both fail, and yet pan without -a report only one. Their channels are the structure's to change.
	same := &model.Comparer{
		Vars:     func(v, w *model.Var) bool { return v.Name == w.Name },
		Labels:   func(_, _ *model.Location) bool { return true },
		Channels: func(_, _ *model.Expr) {},
	}
	for i, p := range s.Of(s.Before) {
		q := s.Of(s.After)[i]
		step.Need(survey.SameProperty(same, p, q), "alignment", q.Span, "the property %s is another", q.Name)
		both := func(o Options) (before, after bool, err error) {
			if after, err = Fails(s.Ctx, s.After, q, o); err == nil && (after || !s.OnlyGains) {
				before, err = Fails(s.Ctx, s.Before, p, o)
			}
			return before, after, err
		}
		plain, condition := Options{Fair: s.Fair, Lossy: s.Lossy}, "verdict"
		whole := plain.Whole(p)
		before, after, err := both(whole)
		if (before || after || err != nil) && (whole.EmptyEnds || whole.Failures) {
			if x, y, own := both(plain); x || y || own != nil {
				before, after, err = x, y, own
			} else if condition = "A1"; whole.EmptyEnds {
				condition = "Q1"
			}
		}
		if err != nil || before != after {
			return cmp.Or(err, step.Reject(condition, p.Span, "Spin reports an error for %s in only one of the models", p.Name))
		}
	}
	return nil
}

// Fails returns the verdict of a property. It rejects where Spin's is not sure to be the same, as when it depends on rule M1.
func Fails(ctx context.Context, m *survey.Model, p *model.Property, o Options) (bool, error) {
	fails, err := violates(ctx, m, p, o)
	if sees, _ := m.SeesMerging(p, o.Fair); !sees || err != nil {
		return fails, err
	}
	merged := m.Merged(m.Rendezvous)
	if o.PutBack = nil; slices.Contains(m.Program.Properties, p) {
		p = merged.Property(p.Name)
	}
	again, err := violates(ctx, merged, p, o)
	if err == nil && again != fails {
		err = step.Reject("M1", p.Span, "the verdict of %s depends on whether Spin merges statements", p.Name)
	}
	return fails, err
}

// Holds reports whether a search shows that a property holds. A trace block only adds errors, and has proofs of its own.
func Holds(ctx context.Context, m *survey.Model, p *model.Property, o Options) bool {
	o.untraced = true
	fails, err := Fails(ctx, m, p, o)
	return !fails && err == nil
}

func violates(ctx context.Context, m *survey.Model, p *model.Property, o Options) (bool, error) {
	c, err := m.Claim(ctx, p)
	if err != nil || c != nil && c.Merges || model.Ops(1<<model.OpTimeout|1<<model.OpNonProgress|1<<model.OpLast).In(p) || p.Kind == model.Trace || survey.Traced(m.Program) && !o.untraced {
		return false, step.Reject("search", p.Span, "the checker searches for no such claim, and beside no trace block")
	}
	if p.Kind == model.Progress {
		c, o.NoEnds = claim.NonProgress(), true
	}
	o.Failures, o.Fair = o.Failures || p.Kind == model.Assertions, o.Fair && m.NeedsCycles(ctx, p)
	if err = (&search{Options: o, ctx: ctx, property: p, claim: c}).run(m); errors.Is(err, errViolated) {
		return true, nil
	}
	return false, err
}

// Moves visits every move that can happen, with the runner in the state after it, though not in every order of local steps.
func Moves(ctx context.Context, m *survey.Model, lossy bool, visit func(*machine.Runner, *moves.Move) error) error {
	err := (&search{Options: Options{Lossy: lossy}, ctx: ctx, property: &model.Property{Kind: model.Errors}, visit: visit}).run(m)
	if errors.Is(err, errViolated) {
		return step.Reject("search", step.Nowhere, "a run ends in a run-time error")
	}
	return err
}

// Defined rejects a model with a bad index or a division by zero. It reports false if a short search cannot tell.
func Defined(ctx context.Context, m *survey.Model, lossy bool) bool {
	s := &search{Options: Options{Lossy: lossy}, ctx: ctx, property: &model.Property{Kind: model.Errors}, most: glanceStates}
	defined := !m.MayBeUndefined() || s.run(m) == nil
	if f := s.failure; f.Fault == machine.FatalIndex || f.Fault == machine.FatalDivision {
		step.Must(step.Reject("A1", *f.At, "%v, after which only the assertions have a verdict", f.Fault))
	}
	return defined
}

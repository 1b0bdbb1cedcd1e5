package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/chanopt/chanopt/internal/check/explore"
	"github.com/chanopt/chanopt/internal/check/spinrules"
	"github.com/chanopt/chanopt/internal/check/step"
	"github.com/chanopt/chanopt/internal/check/survey"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/text/ast"
)

// conclude checks that the steps cover each property, and that Spin follows the language on the two ends. It runs no other model.
func (c *chain) conclude() (err error) {
	original, result := c.ends[0], c.ends[1]
	if r := result.Program.NewlyRejected(original.Program); r != nil {
		c.where = "the result"
		return step.Reject("2", r.Span, "%s", r.Reason)
	}
	c.assume("Spin and the C compiler accept both models, no variable has a name that pan.c uses, and each search runs to its end")
	// Spin sorts the statements by the rendezvous, by the hints, and by all claims, checked or not.
	c.unlike = c.unlike || original.Rendezvous != result.Rendezvous || original.Program.HasHints() || result.Program.HasHints() ||
		!slices.EqualFunc(original.Program.Properties, result.Program.Properties, func(p, q *model.Property) bool { return p.Span.Expanded() == q.Span.Expanded() })
	same := !c.WithoutHints && slices.EqualFunc(original.Tree.Units, result.Tree.Units, func(a, b ast.Unit) bool { return a.Span().Expanded() == b.Span().Expanded() })
	for i := 0; err == nil && i < len(c.required); i++ {
		if err = c.cover(c.required[i], same); err == nil && !same {
			err = c.followsLanguage(c.required[i])
		}
	}
	// Rule A1: after a bad index or a division by zero, only the assertions have a verdict.
	for side := 0; err == nil && !same && side < 2 && !slices.Equal(c.Properties, []string{"assertions"}); side++ {
		var defined bool
		if defined, err = explore.Defined(c.ctx, c.at(side), c.Lossy); !defined {
			c.assume("no run has a bad index or divides by zero, which a search for assertions tells")
		}
	}
	return err
}

// at returns one of the ends, to which a rejection is then put down.
func (c *chain) at(side int) *survey.Model {
	c.where = [...]string{"the original", "the result"}[side]
	return c.ends[side]
}

// lacking rejects the first step that has no proof of a property.
func (c *chain) lacking(name string, fair bool) error {
	for i, covered := range c.covered {
		if c.where = fmt.Sprint("step ", i+1); !covered[coverage{name, fair, false}] {
			return step.Rejectf("chain", "it has no proof for %s", name)
		} else if !covered[coverage{name, fair, true}] {
			return step.Rejectf("M1", "it has no proof for %s as Spin merges statements", name)
		}
	}
	return nil
}

// cover checks that a property is kept in each way that is claimed. Under fairness that takes proofs and rule W1;
// or that it holds without fairness; or both fair verdicts.
func (c *chain) cover(name string, same bool) error {
	original, result, p := c.ends[0], c.ends[1], c.ends[0].Property(name)
	fair, unfair := c.lacking(name, true), c.lacking(name, false)
	switch cycles := original.NeedsCycles(c.ctx, p) || result.NeedsCycles(c.ctx, result.Property(name)); {
	case !cycles && fair == nil:
		return nil
	case !cycles || !c.Fair || c.Unfair && unfair != nil:
		return unfair
	}
	finds := spinrules.FindsFairCycles(original) && spinrules.FindsFairCycles(result)
	if c.where = "fairness"; fair == nil && (same || finds && p.Kind != model.Acceptance && (p.Kind != model.Claim || spinrules.FindsFairEnds(p))) {
		return nil
	}
	o := explore.Options{Lossy: c.Lossy}
	fails := func(m *survey.Model) (bool, error) { return explore.Fails(c.ctx, m, m.Property(name), o) }
	if unfair == nil && p.Kind != model.Acceptance {
		if after, err := fails(result); err == nil && !after {
			return nil
		}
	}
	o.Fair = true
	after, err := fails(result)
	if err == nil && after && !spinrules.FindsFairEnds(p) { // each model then needs a cycle that is no end
		o.NoEnds = true
		after, err = fails(result)
		finds, after = finds && after, true
	}
	if err != nil || after && !finds {
		return cmp.Or(err, step.Reject("W1", p.Span, "pan -f may miss the violation of %s", name))
	} else if !after && c.OnlyGains {
		return nil
	}
	if before, err := fails(original); err != nil || before != after {
		return cmp.Or(err, step.Reject("verdict", p.Span, "under fairness %s fails in only one of the models", name))
	}
	return nil
}

// followsLanguage checks the hints and the quirks. Spin has no error to miss if the property holds, or if it searches both models alike.
func (c *chain) followsLanguage(name string) (missed error) {
	holds := false
	for side := range c.ends {
		m := c.at(side)
		f := spinrules.Of(m, m.Property(name), c.Fair, c.Lossy, side == 1 || !c.WithoutHints)
		if f.Bars != nil {
			return f.Bars
		}
		if missed = cmp.Or(missed, f.Misses); f.Searched != nil || side == 1 && missed != nil && c.unlike && !c.OnlyGains && !holds {
			if fails, err := explore.Fails(c.ctx, m, m.Property(name), explore.Options{Lossy: c.Lossy, PutBack: f.PutBack}.Whole(m.Property(name))); fails || err != nil {
				return cmp.Or(f.Searched, missed)
			}
			holds = true
		}
		if slices.ContainsFunc(m.Program.Globals, func(v *model.Var) bool { return v.Hidden }) {
			c.assume("no verdict depends on Spin's leaving the hidden variables out of its states")
		}
	}
	return nil
}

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
func (c *chain) conclude() {
	original, result := c.ends[0], c.ends[1]
	if r := result.Program.NewlyRejected(original.Program); r != nil {
		c.where = "the result"
		step.Must(step.Reject("2", r.Span, "%s", r.Reason))
	}
	c.assume("Spin and the C compiler accept both models, no variable has a name that pan.c uses, and each search runs to its end")
	// Spin sorts the statements by the rendezvous, by the hints, and by all claims, checked or not.
	c.unlike = c.unlike || original.Rendezvous != result.Rendezvous || original.Program.HasHints() || result.Program.HasHints() ||
		!slices.EqualFunc(original.Program.Properties, result.Program.Properties, func(p, q *model.Property) bool { return p.Span.Expanded() == q.Span.Expanded() })
	same := !c.WithoutHints && slices.EqualFunc(original.Tree.Units, result.Tree.Units, func(a, b ast.Unit) bool { return a.Span().Expanded() == b.Span().Expanded() })
	for _, name := range c.required {
		if c.cover(name, same); !same {
			c.followsLanguage(name)
		}
	}
	// Rule A1: after a bad index or a division by zero, only the assertions have a verdict.
	for side := 0; !same && side < 2 && !slices.Equal(c.Properties, []string{"assertions"}); side++ {
		if !explore.Defined(c.ctx, c.at(side), c.Lossy) {
			c.assume("no run has a bad index or divides by zero, which a search for assertions tells")
		}
	}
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
			return step.Reject("chain", step.Nowhere, "it has no proof for %s", name)
		} else if !covered[coverage{name, fair, true}] {
			return step.Reject("M1", step.Nowhere, "it has no proof for %s as Spin merges statements", name)
		}
	}
	return nil
}

// cover checks that a property is kept in each way that is claimed. Under fairness that takes proofs and rule W1;
// or that it holds without fairness; or both fair verdicts.
func (c *chain) cover(name string, same bool) {
	original, result, p := c.ends[0], c.ends[1], c.ends[0].Property(name)
	cycles := original.NeedsCycles(c.ctx, p) || result.NeedsCycles(c.ctx, result.Property(name))
	fair, unfair := c.lacking(name, true), c.lacking(name, false)
	if cycles && c.Unfair || !cycles && fair != nil {
		step.Must(unfair)
	}
	c.where = "fairness"
	finds, lasts := spinrules.FindsFairCycles(original) && spinrules.FindsFairCycles(result), spinrules.FindsFairEnds(p)
	o := explore.Options{Lossy: c.Lossy}
	if !cycles || !c.Fair || fair == nil && (same || finds && p.Kind != model.Acceptance && (p.Kind != model.Claim || lasts)) ||
		unfair == nil && p.Kind != model.Acceptance && explore.Holds(c.ctx, result, result.Property(name), o) {
		return
	}
	fails := func(m *survey.Model) bool {
		fails, err := explore.Fails(c.ctx, m, m.Property(name), o)
		step.Must(err)
		return fails
	}
	o.Fair = true
	after := fails(result)
	o.NoEnds = after && !lasts // each model then needs a cycle that is no end
	step.Need(!after || finds && (lasts || fails(result)), "W1", p.Span, "pan -f may miss the violation of %s", name)
	step.Need(!after && c.OnlyGains || fails(original) == after, "verdict", p.Span, "under fairness %s fails in only one of the models", name)
}

// followsLanguage checks the hints and the quirks. Spin has no error to miss if the property holds, or if it searches both models alike.
func (c *chain) followsLanguage(name string) {
	var missed error
	holds := false
	for side := range c.ends {
		m, p := c.at(side), c.ends[side].Property(name)
		f := spinrules.Of(c.ctx, m, p, c.Fair, c.Lossy, side == 1 || !c.WithoutHints)
		step.Must(f.Bars)
		if missed = cmp.Or(missed, f.Misses); f.Searched != nil || side == 1 && missed != nil && c.unlike && !c.OnlyGains && !holds {
			if holds = explore.Holds(c.ctx, m, p, explore.Options{Lossy: c.Lossy, PutBack: f.PutBack}.Whole(p)); !holds {
				step.Must(cmp.Or(f.Searched, missed))
			}
		}
		if f.Hides {
			c.assume("no verdict depends on Spin's leaving out of its states the globals that are hidden, or only printed")
		}
	}
}

package check

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/chanopt/chanopt/internal/check/explore"
	"github.com/chanopt/chanopt/internal/check/lockstep"
	"github.com/chanopt/chanopt/internal/check/spinrules"
	"github.com/chanopt/chanopt/internal/check/step"
	"github.com/chanopt/chanopt/internal/check/survey"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/text/ast"
	"github.com/chanopt/chanopt/internal/text/source"
)

// glanceStates is how far a model is searched for a bad index.
const glanceStates = 20_000

// whole adds what else pan reports in a search for the property: rules A1 and Q1.
func whole(p *model.Property, o explore.Options) explore.Options {
	o.EmptyEnds, o.Failures = p.Kind == model.Deadlock, p.Kind == model.Formula || p.Kind == model.Claim
	return o
}

// verdicts searches both models. A property that holds in both must also have one verdict with all else that pan reports.
func verdicts(s *step.Step) error {
	for i, p := range s.Of(s.Before) {
		both := func(o explore.Options) (before, after bool, err error) {
			if after, err = explore.Fails(s.Ctx, s.After, s.Of(s.After)[i], o); err == nil && (after || !s.OnlyGains) {
				before, err = explore.Fails(s.Ctx, s.Before, p, o)
			}
			return before, after, err
		}
		plain, condition := explore.Options{Fair: s.Fair, Lossy: s.Lossy}, "verdict"
		o := whole(p, plain)
		before, after, err := both(o)
		if (before || after || err != nil) && (o.EmptyEnds || o.Failures) {
			if x, y, own := both(plain); x || y || own != nil {
				before, after, err = x, y, own
			} else {
				condition = map[bool]string{true: "Q1", false: "A1"}[o.EmptyEnds]
			}
		}
		if err != nil || before != after {
			return cmp.Or(err, step.Reject(condition, p.Span, "Spin reports an error for %s in only one of the models", p.Name))
		}
	}
	return nil
}

// conclude checks that the steps cover each property, and that Spin follows the language on the two ends. It runs no other model.
func (c *chain) conclude() error {
	original, result := c.ends[0], c.ends[1]
	c.where = "the head"
	if len(c.Properties) == 0 || !c.Fair && !c.Unfair || slices.ContainsFunc(c.required(), func(name string) bool { return property(original, name) == nil || property(result, name) == nil }) {
		return step.Reject("claims", source.Span{}, "it claims nothing, or a property that one of the models lacks")
	} else if r := result.Program.NewlyRejected(original.Program); r != nil {
		return step.Reject("2", r.Span, "%s", r.Reason)
	}
	c.assume("Spin and the C compiler accept both models, and each search runs to its end")
	c.unlike = c.unlike || original.Rendezvous != result.Rendezvous || original.Program.HasHints() || result.Program.HasHints()
	same := !c.WithoutHints && slices.EqualFunc(original.Tree.Units, result.Tree.Units, func(a, b ast.Unit) bool { return a.Span().Expanded() == b.Span().Expanded() })
	for _, name := range c.required() {
		if err := c.cover(name, same); err != nil {
			return err
		} else if !same {
			if err = c.followsLanguage(name); err != nil {
				return err
			}
		}
	}
	for _, p := range result.Program.Properties {
		if !slices.Contains(c.Properties, p.Name) {
			c.Uncertified = append(c.Uncertified, p.Name)
		}
	}
	for side := 0; !same && side < 2; side++ {
		if err := c.checkDefined(c.ends[side]); err != nil {
			return err
		}
	}
	return nil
}

// lacking says which step has no proof of a property, or returns nil.
func (c *chain) lacking(name string, fair bool) error {
	for merged, condition := range [...]string{"chain", "M1"} {
		if at := c.lacks[coverage{name, fair, merged == 1}]; at > 0 {
			c.where = fmt.Sprint("step ", at)
			return step.Reject(condition, source.Span{}, "it has no proof for %s%s%s", name, map[bool]string{true: " under fairness"}[fair], [...]string{"", " as Spin merges statements"}[merged])
		}
	}
	return nil
}

// cover checks that a property is kept in each way that is claimed. Under fairness that takes proofs and rule W1;
// or that it holds without fairness; or both fair verdicts.
func (c *chain) cover(name string, same bool) error {
	original, result, p := c.ends[0], c.ends[1], property(c.ends[0], name)
	fair, unfair := c.lacking(name, true), c.lacking(name, false)
	switch cycles := original.NeedsCycles(c.ctx, p) || result.NeedsCycles(c.ctx, property(result, name)); {
	case !cycles && (fair == nil || unfair == nil):
		return nil
	case !cycles || !c.Fair || c.Unfair && unfair != nil:
		return unfair
	}
	finds := spinrules.FindsFairCycles(original) && spinrules.FindsFairCycles(result)
	if c.where = "fairness"; same && (fair == nil || unfair == nil) || fair == nil && finds && p.Kind != model.Acceptance && (p.Kind != model.Claim || spinrules.FindsFairEnds(p)) {
		return nil
	}
	if fails, err := c.fails(result, name, explore.Options{}); unfair == nil && p.Kind != model.Acceptance && err == nil && !fails {
		return nil
	}
	o := explore.Options{Fair: true}
	after, err := c.fails(result, name, o)
	if err == nil && after && !spinrules.FindsFairEnds(p) { // each model then needs a cycle that is no end
		o.NoEnds = true
		after, err = c.fails(result, name, o)
		finds, after = finds && after, true
	}
	if err != nil || after && !finds {
		return cmp.Or(err, step.Reject("W1", p.Span, "pan -f may miss the violation of %s", name))
	} else if !after && c.OnlyGains {
		return nil
	}
	if before, err := c.fails(original, name, o); err != nil || before != after {
		return cmp.Or(err, step.Reject("verdict", p.Span, "under fairness %s fails in only one of the models", name))
	}
	return nil
}

// fails searches one of the ends, as Spin merges it too where that can be seen.
func (c *chain) fails(m *survey.Model, name string, o explore.Options) (bool, error) {
	o.Lossy = c.Lossy
	fails, err := explore.Fails(c.ctx, m, property(m, name), o)
	if sees, _ := lockstep.SeesMerging(m, property(m, name), o.Fair); !sees || err != nil {
		return fails, err
	}
	merged, _ := m.Merged(m.Rendezvous)
	o.PutBack = nil
	if again, err := explore.Fails(c.ctx, merged, property(merged, name), o); err != nil || again != fails {
		return false, cmp.Or(err, step.Reject("M1", source.Span{}, "the verdict of %s depends on whether Spin merges statements", name))
	}
	return fails, nil
}

// followsLanguage checks the hints and the quirks. Spin has no error to miss if the property holds, or if it searches both models alike.
func (c *chain) followsLanguage(name string) error {
	var missed error
	holds := false
	for side, m := range c.ends {
		c.where = [...]string{"the original", "the result"}[side]
		f := spinrules.Of(m, property(m, name), c.Fair, c.Lossy, side == 1 || !c.WithoutHints)
		if f.Bars != nil {
			return f.Bars
		}
		if missed = cmp.Or(missed, f.Misses); f.Searched != nil || side == 1 && missed != nil && c.unlike && !c.OnlyGains && !holds {
			if fails, err := c.fails(m, name, whole(property(m, name), explore.Options{PutBack: f.PutBack})); fails || err != nil {
				return cmp.Or(f.Searched, missed)
			}
			holds = true
		}
		for _, v := range m.Program.Globals {
			if v.Hidden && !m.Constant(v) {
				c.assume("no verdict depends on Spin's leaving the hidden variable " + v.Path[0].Name + " out of its states")
			}
		}
	}
	return nil
}

// checkDefined is the second half of rule A1: after a bad index or a division by zero, only the assertions have a verdict.
func (c *chain) checkDefined(m *survey.Model) error {
	if slices.Equal(c.Properties, []string{"assertions"}) || !m.MayBeUndefined() {
		return nil
	}
	c.where = "the ends"
	err := explore.Undefined(c.ctx, m, c.Lossy, glanceStates)
	if errors.Is(err, explore.ErrMaxStates) {
		c.assume("no run has a bad index or divides by zero, which a search for assertions tells")
		return nil
	}
	return err
}

// Package chain compares two models that differ by edits to statements. It looks for a chain of models
// between them, of which each differs from the next by edits of one kind, and has the prover of that kind
// check each step. Those see only the two models of their step, so nothing that is guessed here is trusted.
package chain

import (
	"cmp"
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/engine"
	"github.com/chanopt/chanopt/internal/engine/result"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/proof/prove"
)

// question is what each step must keep. The models of its request are the user's.
type question struct {
	prove.Request
	fairness prove.Fairness
	lineage  *prove.Lineage // of all the models of one attempt
}

// comparison is one call of Compare.
type comparison struct {
	question
	// diffs are from the initial model to the candidate, and back; the likelier first.
	diffs []*diff
	ends  [2]*version
}

// Compare answers a request whose models do not align, for the reason given. If they differ in
// something that is no edit, the error is a *source.Error that says where.
func Compare(ctx context.Context, models [2]*engine.Model, r prove.Request, fairness prove.Fairness, misfit error) (*result.Comparison, error) {
	c := &comparison{question: question{Request: r, fairness: fairness}}
	c.ends = [2]*version{{Model: r.Initial, draft: models[0].Draft()}, {Model: r.Candidate, draft: models[1].Draft()}}
	c.diffs = []*diff{newDiff(c.ends, c.Properties)}
	if c.diffs[0].oddness() > 0 && !c.OnlyGains {
		c.diffs = append(c.diffs, newDiff([2]*version{c.ends[1], c.ends[0]}, c.Properties))
		slices.SortStableFunc(c.diffs, func(a, b *diff) int { return a.oddness() - b.oddness() })
	}
	d := c.diffs[0]
	if d.hasForeign() || !c.allows(prove.Edit) && !c.allows(prove.Verdict) {
		return nil, d.misfit(misfit, nil)
	}
	whole := &attempt{diff: d}
	if c.allows(prove.Edit) {
		whole = c.attempt(ctx, c.Properties)
	}
	if o := whole.obstacle(); whole.steps == nil && ctx.Err() == nil && !whole.cutShort && whole.isForeign(o) {
		return nil, whole.misfit(misfit, o)
	}
	return c.conclude(ctx, whole), nil
}

// oddness is 0 if side 1 looks like side 0 after some edits, and grows with the signs that it is the other way round.
func (d *diff) oddness() int {
	const weight = 1000
	odd := weight*d.count(func(e *edit) bool { return e.class == foreign }) + d.count(func(e *edit) bool { return e.undoes() })
	// A call or a count takes runs away, or else adds a proctype.
	runs := func(v *version) int { return v.statements(func(e *model.Edge) bool { return e.Spawn != nil }) }
	if cmp.Or(runs(d.ends[1])-runs(d.ends[0]), len(d.ends[0].Program.Proctypes)-len(d.ends[1].Program.Proctypes)) > 0 {
		odd += weight / 2
	}
	return odd
}

func (q question) allows(method prove.Method) bool {
	return slices.Contains(q.Methods, method)
}

// attempt is the search for a chain that keeps some properties, without fairness.
type attempt struct {
	*diff
	properties []string
	steps      []*step // nil if there is none
	replayed   *result.Advice
	stuck      *finder
	// cutShort is set if suggest lacked the time to come to the candidate, which may yet be its work.
	cutShort bool
}

func (c *comparison) attempt(ctx context.Context, properties []string) *attempt {
	q, a := c.question, &attempt{diff: c.diffs[0], properties: properties}
	q.Properties = properties
	// What is learnt while a deadlock may be lost must not count in another attempt.
	q.lineage = prove.NewLineage()
	q.lineage.PutOff()
	for _, d := range c.diffs {
		steps, f := q.find(ctx, d)
		if a.stuck = cmp.Or(a.stuck, f); steps != nil {
			a.diff, a.steps = d, steps
			break
		}
	}
	if a.steps == nil && len(properties) == len(c.Properties) {
		c.replay(ctx, q, a)
	}
	if a.steps != nil {
		if stop := cmp.Or(c.Refusal(ctx, properties), q.lineage.Settle(ctx, a.ends[1].Model, c.Lossy)); stop != nil {
			a.steps, a.stuck = nil, &finder{diff: a.diff, obstacles: []*obstacle{{Stop: *stop}}}
		}
	}
	return a
}

// conclude tries each property alone if there is no chain for all, and leaves the rest to verdict.
func (c *comparison) conclude(ctx context.Context, whole *attempt) *result.Comparison {
	attempts := map[string]*attempt{}
	best := whole
	var proved []string
	for i, name := range c.Properties {
		if attempts[name] = whole; whole.steps == nil && whole.stuck != nil && len(c.Properties) > 1 && ctx.Err() == nil {
			share, release := budget.WithShare(ctx, 1, 2*(len(c.Properties)-i))
			if own := c.attempt(share, []string{name}); own.steps != nil {
				attempts[name], best, proved = own, own, append(proved, name)
			} else if share.Err() == nil && !whole.cutShort {
				attempts[name] = own
			}
			release()
		}
	}
	if len(proved) > 1 {
		if joint := c.attempt(ctx, proved); joint.steps != nil {
			best = joint
			for _, name := range proved {
				attempts[name] = joint
			}
		}
	}
	answers := map[string]prove.Answer{}
	for _, name := range c.Properties {
		if _, done := answers[name]; !done && attempts[name].steps != nil {
			for _, a := range c.answers(ctx, attempts[name]) {
				answers[a.Property] = a
			}
		}
	}
	c.byVerdict(ctx, attempts, answers)
	compared := &result.Comparison{Request: c.Request, Edits: c.edits(whole)}
	if best.steps != nil {
		compared.Steps, compared.Chained = c.links(best), best.properties
	}
	for _, name := range c.Properties {
		compared.Answers = append(compared.Answers, answers[name])
	}
	return compared
}

func (c *comparison) byVerdict(ctx context.Context, attempts map[string]*attempt, answers map[string]prove.Answer) {
	r := c.Request
	r.Methods, r.Unaligned = []prove.Method{prove.Verdict}, true
	r.Properties = slices.DeleteFunc(slices.Clone(c.Properties), func(name string) bool { return attempts[name].steps != nil })
	for _, name := range r.Properties {
		answers[name] = c.unknown(ctx, name, attempts[name])
	}
	if len(r.Properties) == 0 || !c.allows(prove.Verdict) || ctx.Err() != nil {
		return
	}
	verdicts, _ := prove.CompareUnder(ctx, r, c.fairness) // the only error is that of alignment
	for _, a := range verdicts {
		unproved := answers[a.Property]
		switch {
		case attempts[a.Property].stuck == nil:
		case a.Result != prove.Unknown:
			a.Reason += "; " + unproved.Reason
		case a.Stop.OutOfEffort:
			a, a.Reason = unproved, unproved.Reason+"; nor did a search of both models finish"
		default:
			a = unproved
		}
		answers[a.Property] = a
	}
}

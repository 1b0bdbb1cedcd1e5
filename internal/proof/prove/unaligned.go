package prove

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// Refusal returns why no chain of proofs shows anything of the two models, or nil. Each proof looks only one
// way for what Spin rejects, and leaves the second half of rule A1 to its caller.
func (r *Request) Refusal(ctx context.Context, properties []string) *Stop {
	if rejected := r.Candidate.Program.NewlyRejected(r.Initial.Program); rejected != nil {
		return &Stop{Cause: rejected.Reason, At: rejected.Span}
	} else if slices.Equal(properties, []string{"assertions"}) {
		return nil
	}
	return cmp.Or(r.Initial.Undefined(ctx, r.Lossy), r.Candidate.Undefined(ctx, r.Lossy))
}

// planVerdicts is for models that may differ in any way. No run of one is then a guide to the other.
func (c *comparison) planVerdicts(ctx context.Context) {
	for _, name := range c.Properties {
		q := c.namesake(name)
		c.questions, q.needsRepeat = append(c.questions, q), true
		if q.answer.Stop = cmp.Or(c.refusal(), c.refusalOf(q), c.unlike(ctx, q), c.Refusal(ctx, []string{name})); q.answer.Stop == nil {
			q.plans = c.plansBy(Verdict, c.subjectOf(ctx, q), nil)
		}
	}
}

// unlike refuses two properties that only share a name, since how to search is decided by the initial model's.
func (c *comparison) unlike(ctx context.Context, q *question) *Stop {
	var texts [2]string
	var hearing [2]int
	for side, m := range c.models {
		if hearing[side] = len(m.HearsFairness(ctx, []string{q.answer.Property})); q.Of[side].Formula != nil || q.Of[side].Body != nil {
			texts[side] = strings.ReplaceAll(q.Of[side].Span.Expanded(), " ", "")
		}
	}
	if q.Of[0].Kind != q.Of[1].Kind || texts[0] != texts[1] || hearing[0] != hearing[1] {
		return &Stop{Cause: "the property is not the same in both models", At: q.Of[1].Span}
	}
	return nil
}

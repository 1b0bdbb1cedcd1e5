package prove

import (
	"context"
	"fmt"
	"slices"
)

func (c *comparison) makePlans(ctx context.Context) {
	refusal := c.refusal()
	var reorderable []*subject
	var subjects []*subject
	for _, q := range c.questions {
		if q.answer.Stop = refusal; refusal == nil {
			q.answer.Stop = c.refusalOf(q)
		}
		if q.answer.Stop != nil {
			continue
		}
		s := c.subjectOf(ctx, q)
		c.noteMerging(s)
		if subjects = append(subjects, s); c.declineReorder(s) == nil {
			reorderable = append(reorderable, s)
		}
	}
	for _, s := range subjects {
		for _, method := range AllMethods() {
			if slices.Contains(c.Methods, method) {
				s.plans = append(s.plans, c.plansBy(method, s, reorderable)...)
			}
		}
	}
}

// shared returns the attempt with this key, and creates it for the first that asks.
func (c *comparison) shared(key string, create func() attempt) attempt {
	if c.attempts[key] == nil {
		c.attempts[key] = create()
	}
	return c.attempts[key]
}

func declined(method Method, why *Stop) []*plan {
	return []*plan{{method: method, attempts: []attempt{&refusedAttempt{standing{hopeless: true, stop: why}}}}}
}

// refusedAttempt is a method that does not apply.
type refusedAttempt struct{ standing }

func (*refusedAttempt) try(context.Context, int) error { return nil }

func (c *comparison) plansBy(method Method, s *subject, reorderable []*subject) []*plan {
	var why *Stop
	switch method {
	case Fits:
		if why = c.declineFits(s); why == nil {
			return c.fitsPlans(s)
		}
	case Reorder:
		if why = c.declineReorder(s); why == nil {
			return c.reorderPlans(s, reorderable)
		}
	case Effect:
		if why = c.declineEffect(s); why == nil {
			return []*plan{{method: Effect, attempts: []attempt{&effectAttempt{comparison: c, subject: s}}}}
		}
	case Verdict:
		if why = declineNonProgress(s); why == nil {
			return []*plan{{method: Verdict, attempts: []attempt{&verdictAttempt{comparison: c, subject: s}}}}
		}
	}
	return declined(method, why)
}

func (c *comparison) fitsPlans(s *subject) []*plan {
	key := fmt.Sprint("fits ", s.counted)
	if len(s.Atoms) > 0 {
		key += " " + s.answer.Property
	}
	explored := c.shared(key, func() attempt { return &fitsAttempt{comparison: c, subject: s} })
	plans := []*plan{{method: Fits, attempts: []attempt{explored}}}
	if c.wiring != nil {
		counted := c.shared("counted "+key, func() attempt { return &countingAttempt{comparison: c, subject: s} })
		plans = slices.Insert(plans, 0, &plan{method: Fits, attempts: []attempt{counted}})
	}
	return plans
}

// reorderPlans tries all properties in one proof first, then the property alone, then its parts.
func (c *comparison) reorderPlans(s *subject, all []*subject) []*plan {
	own := &plan{method: Reorder, attempts: c.reorderAttempts(c.goalOf(s, s.claims[0]))}
	plans := []*plan{own}
	alike := slices.DeleteFunc(slices.Clone(all), func(other *subject) bool { return other.counted != s.counted })
	if len(alike) > 1 {
		together := c.goalOf(alike[0], alike[0].claims[0])
		for _, other := range alike[1:] {
			together = together.join(c.goalOf(other, other.claims[0]))
		}
		joint := &plan{method: Reorder, attempts: c.reorderAttempts(together), joint: true}
		for i, a := range own.attempts {
			a.(*reorderAttempt).follow(joint, i)
		}
		plans = []*plan{joint, own}
	}
	if s.claims[0] != nil && s.claims[0].Parts != nil && len(s.Atoms)+len(s.claims[0].Fallible) == 0 {
		byParts := &plan{method: Reorder}
		for _, part := range s.claims[0].Parts {
			for _, a := range c.reorderAttempts(c.goalOf(s, part)) {
				if byParts.parts = append(byParts.parts, a); !slices.Contains(byParts.attempts, a) {
					byParts.attempts = append(byParts.attempts, a)
				}
			}
		}
		plans = append(plans, byParts)
	}
	return plans
}

// reorderAttempts returns the obligations: that nothing is gained, and that nothing is lost.
func (c *comparison) reorderAttempts(g goal) []attempt {
	var attempts []attempt
	for _, leader := range []int{1, 0} {
		if leader == 0 && c.OnlyGains {
			break
		}
		attempts = append(attempts, c.shared(fmt.Sprint("reorder ", leader, g.key(c)), func() attempt {
			return &reorderAttempt{comparison: c, goal: g, leader: leader}
		}))
	}
	return attempts
}

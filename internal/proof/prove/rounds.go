package prove

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/chanopt/chanopt/internal/base/budget"
)

// effort returns the nodes that a search may store in a round.
func effort(first, growth, round int) int {
	const most = 1 << 30
	for ; round > 0 && first < most/growth; round-- {
		first *= growth
	}
	return first
}

// runRound gives each method its turn at the properties that are left. It reports whether to go on.
func (c *comparison) runRound(ctx context.Context, round int) bool {
	c.runMethods(ctx, round, AllMethods()...)
	open := slices.ContainsFunc(c.questions, func(q *question) bool { return q.answer.Result == Unknown && q.hasHope() })
	return open && (!c.StopAtFirst || !c.isLost())
}

func (c *comparison) runMethods(ctx context.Context, round int, methods ...Method) {
	for _, method := range methods {
		// A question's next plan by the same method is tried only if the one before did not succeed.
		tried := map[attempt]bool{}
		for rank := 0; ; rank++ {
			due, more := c.dueAttempts(method, rank, tried)
			c.tryAll(ctx, due, round)
			for _, q := range c.questions {
				c.settle(q)
			}
			c.repeatProofs(ctx, round)
			if !more {
				break
			}
		}
	}
}

func (c *comparison) dueAttempts(method Method, rank int, tried map[attempt]bool) (due []attempt, more bool) {
	for _, q := range c.questions {
		plans := slices.DeleteFunc(slices.Clone(q.plans), func(p *plan) bool { return p.method != method })
		if q.answer.Result != Unknown || rank >= len(plans) {
			continue
		}
		if more = true; !plans[rank].hasHope() {
			continue
		}
		for _, a := range plans[rank].attempts {
			if a.outcome().isOpen() && !tried[a] {
				due, tried[a] = append(due, a), true
			}
		}
	}
	return due, more
}

func (c *comparison) tryAll(ctx context.Context, due []attempt, round int) {
	try := func(a attempt) {
		if ctx.Err() != nil {
			return
		}
		if err := a.try(ctx, round); err != nil && ctx.Err() == nil {
			a.outcome().hopeless, a.outcome().stop = true, &Stop{Cause: budget.Reason(err), OutOfEffort: true}
		}
	}
	for _, a := range due {
		if r, reorders := a.(*reorderAttempt); reorders {
			r.prepare()
		}
	}
	var running errgroup.Group
	running.SetLimit(c.Jobs)
	for _, a := range due {
		if c.Jobs > 1 {
			running.Go(func() error { try(a); return nil })
		} else if c.isWanted(a) {
			try(a)
		}
	}
	_ = running.Wait() // each attempt keeps its own error
}

// isWanted reports whether an attempt can still help to answer anything.
func (c *comparison) isWanted(a attempt) bool {
	if c.StopAtFirst && c.isLost() {
		return false
	}
	return slices.ContainsFunc(c.questions, func(q *question) bool {
		return slices.ContainsFunc(q.plans, func(p *plan) bool { return p.hasHope() && slices.Contains(p.attempts, a) })
	})
}

func (c *comparison) isLost() bool {
	return slices.ContainsFunc(c.questions, func(q *question) bool { return q.answer.Result == Unknown && !q.hasHope() })
}

package advise

import (
	"context"
	"math"
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/search/cost"
)

// judge says which of two versions costs Spin less. It goes by the search for deadlocks, on which
// the searches for claims are built, and lets those only object.
type judge struct {
	ctx         context.Context
	safety, all *cost.Estimator
	effort      int64 // of count
}

func newJudge(ctx context.Context, o Options) *judge {
	j := &judge{ctx: ctx, effort: cost.DefaultEffort, all: cost.New(cost.Options{Properties: o.Properties, Fair: o.Fairness == prove.FairOnly, Lossy: o.Lossy})}
	j.safety = j.all
	if slices.ContainsFunc(o.Properties, func(name string) bool { return name != deadlock && name != "assertions" }) {
		j.safety = cost.New(cost.Options{Properties: []string{deadlock}, Lossy: o.Lossy})
	}
	return j
}

func (j *judge) close() {
	j.all.Close()
	j.safety.Close()
}

func (j *judge) forgetAllBut(programs ...*model.Program) {
	j.all.ForgetAllBut(programs...)
	j.safety.ForgetAllBut(programs...)
}

// compare says how a compares with b. What cannot be told in time is doubtful.
func (j *judge) compare(a, b *version) cost.Comparison {
	return j.compareWith(a, b, cost.DefaultEffort)
}

// glance is compare with little effort: enough for a large difference, or a small model.
func (j *judge) glance(a, b *version) cost.Comparison { return j.compareWith(a, b, cost.QuickEffort) }

func (j *judge) compareWith(a, b *version, effort int64) cost.Comparison {
	x, y := a.Model.Program, b.Model.Program
	safety, err := j.safety.Compare(j.ctx, x, y, effort)
	if err != nil {
		return cost.Comparison{}
	}
	if j.safety == j.all || safety.Verdict == cost.Worse || safety.Verdict == cost.Doubtful || safety.Ratio < clearGain {
		return safety
	}
	all, err := j.all.Compare(j.ctx, x, y, cost.QuickEffort)
	if err != nil || all.Verdict == cost.Worse {
		return all
	}
	return safety
}

// count compares by counts alone, and only the searches for deadlocks: an edit to statements spares a claim as many states.
func (j *judge) count(a, b *model.Program) cost.Comparison {
	c, _ := j.safety.Count(j.ctx, a, b, j.effort) // doubtful, after an error
	return c
}

// clearGain is a ratio of states that no claim is expected to undo.
const clearGain = 0.25

func (j *judge) isBetter(a, b *version) bool { return j.compare(a, b).Verdict == cost.Better }

// isAtMost reports whether the search for deadlocks is known to be no larger than this.
func (j *judge) isAtMost(v *version, states int64) bool {
	return j.safety.AtMost(j.ctx, v.Model.Program, states)
}

// gainEffort is spent on the figures of the answer, which decide nothing.
const gainEffort = 4 * cost.QuickEffort

// gain is by the search for deadlocks, which is the figure that users know of their model.
func (j *judge) gain(before, after *version) Gain {
	if before == after {
		return Gain{}
	}
	c, err := j.safety.Compare(j.ctx, after.Model.Program, before.Model.Program, cost.QuickEffort)
	if err != nil {
		return Gain{Ratio: after.ratio}
	}
	b, errBefore := j.safety.Estimate(j.ctx, before.Model.Program, gainEffort)
	a, errAfter := j.safety.Estimate(j.ctx, after.Model.Program, gainEffort)
	if errBefore != nil || errAfter != nil {
		a, b = c.A, c.B
	}
	g := Gain{
		StatesBefore: wholeStates(b), StatesAfter: wholeStates(a), ExactBefore: b.Exact, ExactAfter: a.Exact,
		BytesBefore: b.Bytes, BytesAfter: a.Bytes, Ratio: after.ratio,
	}
	if g.OnlyBytes = after.ratio == 1 && (!a.Exact || !b.Exact || a.States == b.States); g.OnlyBytes {
		g.StatesAfter, g.ExactAfter = g.StatesBefore, g.ExactBefore
	} else if a.States > 0 && (b.States > a.States || b.Exact && a.Exact) {
		g.Ratio, g.AtLeast = b.States/a.States, a.Exact && !b.Exact && b.States <= float64(b.Counted)
	}
	return g
}

func wholeStates(e cost.Estimate) int64 {
	if e.States >= math.MaxInt64/2 {
		return 0
	}
	return int64(e.States)
}

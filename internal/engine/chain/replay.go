package chain

import (
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/engine/advise"
	"github.com/chanopt/chanopt/internal/engine/certify"
	"github.com/chanopt/chanopt/internal/engine/result"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction"
)

// replay is for what no outline shows: edits that later ones have written over, as calls and counting do.
// It has suggest make its own steps, first the calls alone, and looks for a chain from where those end.
func (c *comparison) replay(ctx context.Context, q question, a *attempt) {
	classes := map[*class]bool{}
	for _, e := range a.edits {
		classes[e.class] = true
	}
	if a.stuck.furthest == nil || !classes[ofProcesses] && len(classes) < 2 {
		return
	}
	kinds := [][]reduction.Kind{nil}
	if classes[ofProcesses] {
		kinds = [][]reduction.Kind{{"call"}, nil}
	}
	for _, only := range kinds {
		advice, cutShort := c.suggest(ctx, a.ends[0], only)
		if a.cutShort = a.cutShort || cutShort; advice == nil {
			continue
		}
		d := newDiff([2]*version{{Model: advice.Final, draft: advice.Result}, a.ends[1]}, c.Properties)
		if d.hasForeign() {
			continue
		}
		if steps, _ := q.find(ctx, d); steps != nil {
			a.steps, a.replayed = steps, advice
			return
		}
	}
}

// suggest returns nil unless the model is altered, with the verdicts that Spin gives it as it stands.
func (c *comparison) suggest(ctx context.Context, from *version, only []reduction.Kind) (_ *result.Advice, cutShort bool) {
	share, release := budget.WithShare(ctx, 2, 3)
	defer release()
	options := result.Options{Properties: c.Properties, Only: only, Hunt: c.OnlyGains, Lossy: c.Lossy}
	if c.fairness == prove.UnfairOnly { // a chain always keeps the verdicts without fairness
		options.Fairness = c.fairness
	}
	advice, err := advise.Suggest(share, from.draft, options)
	if err != nil || len(advice.Alterations) == 0 || slices.ContainsFunc(advice.Steps, func(s certify.Step) bool { return s.DropsHints }) ||
		slices.ContainsFunc(advice.Answers, func(a prove.Answer) bool { return !a.Result.Proved() || !c.allows(a.Method) && a.Method != prove.Fits }) {
		return nil, err == nil && advice.CutShort
	}
	return advice, advice.CutShort
}

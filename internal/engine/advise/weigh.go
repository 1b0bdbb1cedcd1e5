package advise

import (
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/search/cost"
)

const (
	// worthAnEdit is the ratio of states above which the user's statements are better left as they are.
	worthAnEdit = 0.98
	// weedingStates is how many states may be counted in all, to find the candidates of one step that do not pay.
	weedingStates = 400_000
)

// thatPay returns the version with the edits to statements that are worth making, or nil. Samples often
// misjudge such edits, so only a count can speak against one, and none against one that merely merges states.
func (a *application) thatPay(v *version, candidates []reduction.Candidate) (*version, cost.Comparison) {
	if !slices.ContainsFunc(candidates, needsCount) {
		return v, cost.Comparison{}
	}
	before := a.from.Model.Program
	c := a.judge.count(v.Model.Program, before)
	if !c.Counted {
		v.uncounted = true
		return v, c
	}
	kept, gains := a.weeded(v.Model.Program, candidates, min(c.A.Counted, c.B.Counted))
	if len(kept) < len(candidates) {
		if v = a.written(kept, false); v == nil {
			return nil, c
		}
		c = a.judge.count(v.Model.Program, before)
	}
	if sure := slices.DeleteFunc(slices.Clone(kept), needsCount); len(sure) < len(kept) && !pays(c) {
		if len(sure) == 0 {
			return nil, c
		}
		return a.written(sure, false), cost.Comparison{}
	}
	if len(kept) == 1 {
		gains[0] = exactGain(c)
	}
	for i, gain := range gains {
		v.alterations[len(a.from.alterations)+i].Gain = gain
	}
	if exactGain(c) == 0 {
		c.Ratio = 0
	}
	return v, c
}

// weeded leaves out each candidate that the others do as well without, and returns what each of the rest
// gains, or 0. That keeps those which pay only together, and counts only models near the smallest.
func (a *application) weeded(with *model.Program, candidates []reduction.Candidate, states int64) (kept []reduction.Candidate, gains []float64) {
	kept, gains = slices.Clone(candidates), make([]float64, len(candidates))
	for i, left := len(kept)-1, int64(weedingStates); i >= 0 && len(kept) > 1 && left > 0 && a.ctx.Err() == nil; i-- {
		if kept[i].Merges {
			continue
		}
		others := slices.Delete(slices.Clone(kept), i, i+1)
		without, err := a.drafted(others)
		if left -= max(states, int64(readingStates*len(with.Edges()))); err != nil {
			continue
		}
		if c := a.judge.count(with, without.Program); c.Counted && !pays(c) {
			with, kept, gains = without.Program, others, slices.Delete(gains, i, i+1)
		} else {
			gains[i] = exactGain(c)
		}
		a.forgetCandidates(with)
	}
	return kept, gains
}

// readingStates is how many states could be counted in the time that it takes to read a statement again.
const readingStates = 20

func needsCount(c reduction.Candidate) bool { return !c.Merges }

func pays(c cost.Comparison) bool { return c.Verdict == cost.Better && c.Ratio <= worthAnEdit }

func exactGain(c cost.Comparison) float64 {
	if !c.A.Exact || !c.B.Exact {
		return 0
	}
	return 1 / c.Ratio
}

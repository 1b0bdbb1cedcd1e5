package prove

import (
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/rules"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/structure"
	"github.com/chanopt/chanopt/internal/proof/fits"
)

// countingAttempt is fits without a search of the whole model: no altered buffer is ever asked to
// hold more than the smaller of its two capacities, so no send can tell them apart.
type countingAttempt struct {
	standing
	*comparison
	subject *subject
}

func (a *countingAttempt) try(ctx context.Context, _ int) error {
	a.reason = "the two structures have the same buffers wherever the model uses one"
	for _, ch := range structure.Channels(a.Initial.Program) {
		twin := a.wiring.twins[0][ch]
		if twin == nil || ch.Capacity == a.structureOf(1).Capacity(twin.ID) {
			continue
		}
		a.reason = "no altered buffer is ever asked to hold more than fits in both structures"
		room := min(ch.Capacity, a.structureOf(1).Capacity(twin.ID))
		used, fullnessTested := a.usesOf(ch)
		if !used {
			continue
		}
		// Rule F1: full and nfull tell the capacities apart as soon as the smaller one is reached.
		if fullnessTested && a.Ignored.Enforces(rules.NoFullTest) {
			room--
		}
		demand := a.Initial.Demand(ctx, ch, a.Lossy)
		if a.nodes += demand.Nodes; room <= 0 || demand.Messages > room {
			a.hopeless = true
			return ctx.Err()
		}
	}
	a.proved = true
	return nil
}

// usesOf looks at the processes and at the property.
func (a *countingAttempt) usesOf(ch *model.Channel) (used, fullnessTested bool) {
	s := a.Initial.Survey
	for _, site := range s.Traffic(a.subject.Of[0]) {
		if slices.Contains(s.Declared(site.Channels), ch) {
			used, fullnessTested = true, fullnessTested || site.Query != nil && (site.Query.Op == model.OpFull || site.Query.Op == model.OpNotFull)
		}
	}
	return used || !s.Complete, fullnessTested
}

// fitsAttempt is fits by searching the lock step for a difference.
type fitsAttempt struct {
	standing
	*comparison
	subject    *subject
	refinement *refinement
}

func (a *fitsAttempt) try(ctx context.Context, round int) error {
	if a.refinement == nil {
		a.refinement = a.newRefinement(a.subject.Atoms)
	}
	l := a.refinement
	initial, candidate := a.machineOf(0, a.subject.counted, false), a.machineOf(1, a.subject.counted, false)
	for i := 0; i < len(l.precisions); i++ {
		r := l.precisions[i]
		if r.spent {
			continue
		}
		result, err := fits.Explore(ctx, l.sideOf(0, initial, r), l.sideOf(1, candidate, r), effort(500, 6, round), a.Ignored)
		switch {
		case err != nil:
			return err
		case result.Proved:
			a.proved, a.nodes, a.reason = true, result.Nodes, "no move that tells the two structures apart can be reached"
			a.search = a.searchAt(r.tracked, false, 0)
			return nil
		case result.Difference == nil:
			continue
		}
		r.spent, a.stop = true, a.stopAt(0, result.Difference)
		if len(result.Unsure) == 0 && !result.Difference.Unsure {
			a.hopeless = true
			return nil
		}
		l.refine(i, a.Initial.Program, result.Unsure)
	}
	a.hopeless = l.isSpent()
	return nil
}

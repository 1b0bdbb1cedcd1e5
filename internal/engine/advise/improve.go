package advise

import (
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/structure"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/reduction/catalog"
	"github.com/chanopt/chanopt/internal/search/cost"
)

// maxRounds is the most effort that one proof is given, in the rounds of package prove.
const maxRounds = 4

// improve first makes the edits that need no search, so that the budget cannot run out before them.
// Some of those bar a smaller structure, and the reverse, so it also tries the structure first, and goes
// on from the better of the two. Each stage can open the way for another, so they are repeated until
// none finds anything, and proofs get more effort only after that.
func (s *search) improve() {
	pruning, all := s.stages(catalog.Pruning(), isQuick), s.stages(catalog.All(), isQuick)
	slow := s.stages(catalog.All(), func(t reduction.Traits) bool { return !isQuick(t) })
	s.rounds, s.promising, s.undoubted = 1, false, s.best
	s.best.Model.Lineage.PutOff()
	s.repeat(pruning)
	pruned := s.best
	s.repeat(all)
	s.afterPhase()
	hurried := s.hurried
	s.forPartOfTheTime(1, 2, func() {
		s.repeat(slices.Concat(s.stages(catalog.All(), func(t reduction.Traits) bool { return t.Searches }), all))
	})
	s.hurried = hurried // they get another turn
	if s.afterPhase(); !s.settleDoubts() {
		pruned = s.best
	}
	if s.best != pruned {
		s.tryStructureFirst(pruned, slices.Concat(slow, all))
		s.afterPhase()
	}
	for s.ctx.Err() == nil {
		if s.repeat(slices.Concat([]func(){s.restructure}, slow, all)); !s.promising || s.hurried || !s.deservesMoreEffort() {
			return
		}
		s.rounds, s.promising = s.rounds+1, false
	}
}

// settleDoubts lifts the doubts about Spin that were too large to search, or else undoes the steps that rest on them.
func (s *search) settleDoubts() bool {
	var stop *prove.Stop
	s.forPartOfTheTime(3, 4, func() { stop = s.best.Model.Lineage.Settle(s.ctx, s.best.Model, s.Lossy) })
	if stop != nil {
		s.best, s.notes.obstacle = s.undoubted, &prove.Stop{Cause: stop.Cause, At: s.inOriginal(stop.At, stop.At)}
	}
	return stop == nil
}

func isQuick(t reduction.Traits) bool { return !t.Searches && t.Payoff != reduction.MoreHints }

func (s *search) stages(reductions []reduction.Reduction, wanted func(reduction.Traits) bool) (stages []func()) {
	for _, r := range reductions {
		if wanted(r.Traits()) {
			stages = append(stages, func() { s.apply(r) })
		}
	}
	return stages
}

func (s *search) repeat(stages []func()) {
	for idle, next := 0, 0; idle < len(stages) && s.ctx.Err() == nil; next++ {
		before := s.best
		stages[next%len(stages)]()
		s.forgetCandidates()
		if !s.best.Model.Lineage.Owes() {
			s.undoubted = s.best
		}
		if idle++; s.best != before {
			idle = 0
		}
	}
}

// tryStructureFirst goes back to a version, alters its structure, edits that, and keeps the result if it is the better.
func (s *search) tryStructureFirst(pruned *version, edits []func()) {
	if !slices.ContainsFunc(structure.Channels(pruned.Model.Program), func(ch *model.Channel) bool { return ch.Capacity > 0 }) {
		return
	}
	s.rival, s.best = s.best, pruned
	s.forPartOfTheTime(2, 3, func() {
		s.repeat(slices.Concat([]func(){s.restructure}, s.stages(catalog.All(), func(t reduction.Traits) bool { return !t.OfStatements })))
	})
	direct, restructured := s.rival, s.best
	if restructured != pruned {
		s.repeat(edits)
	}
	if s.rival = nil; restructured == pruned {
		s.best = direct
	} else if c := s.judge.count(s.best.Model.Program, direct.Model.Program); c.Verdict == cost.Worse || !c.Counted && s.ctx.Err() != nil {
		s.best = direct
		s.noteNoGain(s.notMade(restructured.alterations), c)
	}
}

// keepOnlyIfBetter goes back to the baseline if that is the smaller with the hints that were merely in
// doubt, or if the edits that were made without a count turn out to gain nothing.
func (s *search) keepOnlyIfBetter() {
	switch best := s.best; {
	case best == s.baseline:
	case best.droppedDoubtfulHints && !s.judge.isBetter(best, s.baseline):
		s.best = s.baseline
	case best.ratio == 0:
		if best.uncounted && !s.errsSoon {
			s.judge.effort = lastCountStates
		}
		if c := s.judge.count(best.Model.Program, s.baseline.Model.Program); c.Verdict == cost.Worse || c.Verdict == cost.Same {
			s.best = s.baseline
			if best.uncounted {
				s.improve() // with the larger effort, every step is counted
			}
		}
	}
}

// lastCountStates bounds the count that is to show that the result is no larger than the original.
const lastCountStates = 2_000_000

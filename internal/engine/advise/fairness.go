package advise

import (
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/hints"
	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/proof/prove"
)

// improveUnderFairness first leaves fairness aside. Most properties hold without it, which a search
// of the small model shows, and they then hold with it too. Only for the others does each step need a
// second proof, which fewer alterations have.
func (s *search) improveUnderFairness(properties []string) {
	start := s.best
	s.keepsSteps = true
	s.forPartOfTheTime(2, 3, s.improve)
	if s.best == start && !s.hurried && s.Fairness == prove.FairOrNot {
		return
	}
	var answers []prove.FairAnswer
	hurried := s.hurried
	s.forPartOfTheTime(2, 3, func() {
		r := s.setting().Request(start.Model)
		r.Candidate, r.Properties, r.Rounds, r.StopAtFirst = s.best.Model, properties, maxRounds, false
		answers = prove.SearchFairly(s.ctx, r)
	})
	open := slices.DeleteFunc(answers, func(a prove.FairAnswer) bool { return a.Holds })
	s.hurried = false
	switch at := slices.IndexFunc(open, func(a prove.FairAnswer) bool { return !a.Result.Proved() }); {
	case len(open) == 0 && hurried:
		s.improve()
	case len(open) == 0, at < 0 && s.best != start:
		s.hurried = hurried
	default:
		for _, a := range open {
			s.fair = append(s.fair, a.Property)
		}
		unfair := s.best
		s.proveFairly(start)
		s.hurried = s.hurried || hurried
		s.noteUnfair(unfair, open[max(at, 0)].Property)
	}
}

// forPartOfTheTime runs some work with a nearer deadline.
func (s *search) forPartOfTheTime(parts, of int, work func()) {
	whole := s.ctx
	part, cancel := budget.WithShare(whole, parts, of)
	defer cancel()
	s.ctx = part
	work()
	s.ctx, s.hurried = whole, s.hurried || s.ctx.Err() != nil
}

// proveFairly keeps the steps so far up to the first that has no proof under fairness, and searches on from there.
func (s *search) proveFairly(start *version) {
	var steps []*version
	for v := s.best; v != start; v = v.from {
		steps = append(steps, v)
	}
	s.trials.close()
	s.best, s.trials, s.keepsSteps, s.meters = start, trials{}, false, newMeters()
	clear(s.exhausted)
	for _, property := range start.Model.Properties(s.fair) {
		if f := start.Model.Quirks().AgainstFairness(property); f != nil {
			s.best, s.notes.obstacle = s.baseline, &prove.Stop{Cause: "for " + property.Name + ", " + f.Reason, At: f.At}
			return
		}
	}
	if len(hints.Check(start.Model.Survey, s.hintOptions())) > 0 {
		if s.best, s.baseline, steps = s.original, s.original, nil; !s.removeBadHints() {
			return
		}
	}
	for _, v := range slices.Backward(steps) {
		if s.proveStep(s.ctx, v.by, s.rounds+1, v.from, v) != nil {
			break
		}
		s.best = v
	}
	s.improve()
}

// worthUnfairness is the gain above which the answer tells what fairness has cost.
const worthUnfairness = 1.05

func (s *search) noteUnfair(unfair *version, property string) {
	lost := s.notMade(unfair.alterations)
	if s.Fairness != prove.FairOrNot || len(lost) == 0 {
		return
	}
	if ratio := s.judge.gain(s.best, unfair).Ratio; ratio > worthUnfairness || s.best == s.original {
		t := TradeOff{Property: property, Unfair: true, Others: s.Properties, Alterations: lost}
		if ratio > worthUnfairness {
			t.Ratio = ratio
		}
		s.notes.tradeOffs = append(s.notes.tradeOffs, t)
	}
}

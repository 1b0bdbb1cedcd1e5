package prove

import (
	"context"
	"errors"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/align"
	"github.com/chanopt/chanopt/internal/analysis/quirk"
	"github.com/chanopt/chanopt/internal/analysis/rules"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/search/trail"
	"github.com/chanopt/chanopt/internal/search/verify"
)

// Fairness says how Spin may be run.
type Fairness uint8

// The choices.
const (
	FairOrNot Fairness = iota // with pan -f and without
	FairOnly
	UnfairOnly
)

// FairnessOf returns the choice that two flags make. Neither is the same as both.
func FairnessOf(fair, unfair bool) Fairness {
	switch {
	case fair == unfair:
		return FairOrNot
	case fair:
		return FairOnly
	}
	return UnfairOnly
}

// HearsFairness returns those of the properties whose verdict may be another under weak fairness.
func (m *Model) HearsFairness(ctx context.Context, properties []string) []string {
	c := &comparison{Request: Request{Initial: m, Candidate: m}, models: [2]*Model{m, m}}
	return slices.DeleteFunc(slices.Clone(properties), func(name string) bool { return !c.subjectOf(ctx, c.namesake(name)).needsCycles() })
}

// namesake returns a question about a property of models that need not be aligned.
func (c *comparison) namesake(name string) *question {
	q := &question{Property: &align.Property{}, answer: Answer{Property: name, Result: Unknown}}
	for side, m := range c.models {
		q.Of[side] = m.Properties([]string{name})[0]
	}
	return q
}

// CompareUnder is Compare for every way of running Spin that the choice allows. It ignores r.Fair.
func CompareUnder(ctx context.Context, r Request, fairness Fairness) ([]Answer, error) {
	r.Fair = false
	plain, err := newComparison(ctx, r, false)
	if err != nil {
		return nil, err
	}
	if r.Fair, r.Properties = true, r.Initial.HearsFairness(ctx, r.Properties); fairness == UnfairOnly {
		r.Properties = nil
	}
	fair, err := newComparison(ctx, r, false)
	if err != nil {
		return nil, err
	}
	defer plain.close()
	defer fair.close()
	if stop := r.Initial.Undefined(ctx, r.Lossy); stop != nil {
		for _, q := range slices.Concat(plain.questions, fair.questions) {
			if q.Of[0].Kind != model.Assertions {
				q.answer.Stop, q.plans = stop, nil
			}
		}
	}
	both := &bothWays{fairness, plain, fair, map[*question]bool{}}
	for round := 0; plain.hasRound(ctx, round) && both.runRound(ctx, round); round++ {
	}
	answers, fairAnswers := plain.answers(ctx), fair.answers(ctx)
	for _, with := range fairAnswers {
		at := slices.IndexFunc(answers, func(a Answer) bool { return a.Property == with.Property })
		if fairness == FairOrNot {
			evidence := slices.Concat(answers[at].Evidence, with.Evidence)
			with = Joined(answers[at], with)
			with.Evidence = evidence
		}
		answers[at] = with
	}
	return answers, nil
}

// bothWays is a comparison without fairness, and one with it for the properties that it bears on.
type bothWays struct {
	fairness    Fairness
	plain, fair *comparison
	searched    map[*question]bool // the candidate is not known to meet the property without fairness, and will not be
}

func (b *bothWays) runRound(ctx context.Context, round int) bool {
	b.plain.runRound(ctx, round)
	b.fair.runMethods(ctx, round, Fits, Reorder)
	for _, without := range b.plain.questions {
		if with := b.twin(without); with != nil && with.answer.Result == Unknown && without.answer.Result.Proved() && !b.searched[with] {
			holds, over := b.plain.holdsUnfairly(ctx, without, round)
			if b.searched[with] = over; holds {
				with.answer = without.answer
				with.answer.Reason += "; and it holds without fairness, so also with it"
			}
		}
	}
	b.fair.runMethods(ctx, round, Effect, Verdict)
	return slices.ContainsFunc(b.plain.questions, b.isOpen)
}

// twin returns the question under fairness, or nil if that is the same.
func (b *bothWays) twin(without *question) *question {
	for _, q := range b.fair.questions {
		if q.answer.Property == without.answer.Property {
			return q
		}
	}
	return nil
}

// isOpen reports whether more rounds may settle a property.
func (b *bothWays) isOpen(without *question) bool {
	with := b.twin(without)
	pending := without.answer.Result == Unknown && without.hasHope()
	switch {
	case with == nil:
		return pending
	case with.answer.Result == NotPreserved, without.answer.Result == NotPreserved && b.fairness == FairOrNot:
		return false
	case with.answer.Result == Unknown:
		return with.hasHope() || pending || without.answer.Result.Proved() && !b.searched[with]
	}
	return pending && b.fairness == FairOrNot
}

// Joined is the answer for both ways. It names the one that fails.
func Joined(without, with Answer) Answer {
	const fair, unfair = "with weak fairness (pan -f), ", "without fairness, "
	switch {
	case without.Result == with.Result && (without.Reason == with.Reason || without.Result == NotPreserved):
		return without
	case without.Result == NotPreserved:
		without.Reason = unfair + without.Reason
		return without
	case with.Result == NotPreserved:
		with.Reason = fair + with.Reason
		return with
	case without.Result == Unknown && with.Result.Proved():
		without.Reason += "; it is proved only with weak fairness (--fair)"
		return without
	case without.Result == Unknown:
		return without
	case with.Result == Unknown:
		with.Reason += "; it is proved only without fairness (--fair=false)"
		return with
	case slices.Index(AllMethods(), with.Method) >= slices.Index(AllMethods(), without.Method):
		return with
	}
	return without
}

// holdsUnfairly searches the candidate. A property that holds of all runs holds of the fair ones, and
// if it is preserved without fairness, it then holds in both models either way.
func (c *comparison) holdsUnfairly(ctx context.Context, q *question, round int) (holds, over bool) {
	if q.Of[1].Kind == model.Acceptance {
		return false, true // see quirk.EndsErratic
	}
	options := verify.Options{Structure: c.structureOf(1), Lossy: c.Lossy, Jobs: 1, MaxStates: int64(effort(300_000, 6, round))}
	r := verify.Check(ctx, c.Candidate.Program, q.Of[1], options)
	return r.Verdict == verify.Holds && r.Unmerged == "", !errors.Is(r.Err, verify.ErrMaxStates)
}

// FairAnswer is what searches show, under weak fairness, of a property that is preserved without.
type FairAnswer struct {
	Answer
	// Holds is set if it holds without fairness. Every model that preserves that then has the same verdict both ways.
	Holds bool
}

// SearchFairly settles properties under weak fairness, given that they are preserved without. The
// models may differ in any way. The initial one is searched only for those that fail in the candidate.
func SearchFairly(ctx context.Context, r Request) []FairAnswer {
	r.Fair = false
	plain := &comparison{Request: r, models: [2]*Model{r.Initial, r.Candidate}}
	r.Fair, r.Methods = true, []Method{Verdict}
	fair := &comparison{Request: r, models: plain.models}
	answers := make([]FairAnswer, len(r.Properties))
	for i, name := range r.Properties {
		q, over := fair.namesake(name), false
		for round := 0; !over && plain.hasRound(ctx, round); round++ {
			answers[i].Holds, over = plain.holdsUnfairly(ctx, q, round)
		}
		switch fair.questions = append(fair.questions, q); {
		case answers[i].Holds:
			q.answer.Result, q.answer.Method, q.answer.Reason = r.proved(), Verdict, "it holds without fairness, so also with it"
		case !over:
			q.answer.Stop = &Stop{Cause: "a search of the smaller model did not finish", OutOfEffort: true}
		default:
			if q.answer.Stop = fair.refusalOf(q); q.answer.Stop == nil {
				q.plans = fair.plansBy(Verdict, fair.subjectOf(ctx, q), nil)
			}
		}
	}
	for round := 0; fair.hasRound(ctx, round) && fair.runRound(ctx, round); round++ {
	}
	for i, a := range fair.answers(ctx) {
		answers[i].Answer = a
	}
	return answers
}

// declineFair is rule W1, for the methods that do not learn the verdict. Where pan -f can miss a
// violation, it may do so in one of the models only.
func (c *comparison) declineFair(s *subject) *Stop {
	if !c.Fair || !s.needsCycles() || !c.Ignored.Enforces(rules.SureFairSearch) {
		return nil
	}
	for side, m := range c.models {
		if f := m.Quirks().AgainstFairness(s.Of[side]); f != nil {
			return &Stop{Cause: f.Reason, At: f.At}
		}
	}
	return nil
}

// mayMiss is rule W1 for a violation that a fair search has found.
func (c *comparison) mayMiss(side int, s *subject, found verify.Result) *Stop {
	property, run := s.Of[side], found.Trail
	finite := run.Cycle == trail.NoCycle
	if found.Fault.Fatal() || finite && !loopsAtAccept(property) || !c.Ignored.Enforces(rules.SureFairSearch) {
		return nil
	}
	if (finite || run.Cycle == len(run.Steps)) && !quirk.FindsFairEnds(property) {
		return &Stop{Cause: "pan -f can pass a run that ends in violation of this property, as one of " + sideNames[side] + " does", At: property.Span}
	}
	if f := c.models[side].Quirks().AgainstFairCycles(property); f != nil && run.Cycle != len(run.Steps) {
		return &Stop{Cause: f.Reason, At: f.At}
	}
	return nil
}

package soundness

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/rules"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/proof/prove"
)

// Question is one way to ask for a proof.
type Question struct {
	Method prove.Method
	// OnlyGains asks for one obligation, and for no new deadlock.
	OnlyGains bool
	Ignored   rules.Ignored
	// Traps leaves out the properties for which "preserved" would be the right answer.
	Traps bool
}

// Questions returns each method alone, and the two that have separate obligations once more.
func Questions() []Question {
	return []Question{
		{Method: prove.Fits}, {Method: prove.Reorder}, {Method: prove.Effect}, {Method: prove.Verdict},
		{Method: prove.Reorder, OnlyGains: true}, {Method: prove.Effect, OnlyGains: true},
	}
}

func (q Question) String() string {
	if q.OnlyGains {
		return string(q.Method) + ", gains only"
	}
	return string(q.Method)
}

// Judgement is how the answers to a question compare with the truth.
type Judgement struct {
	Proved []bool // by property; false for one that was not asked
	// Wrong describes the first wrong answer or panic, and is empty if there is none.
	Wrong string
}

// rounds is enough for models of this size.
const rounds = 1

func (q Question) of(r prove.Request) prove.Request {
	r.Methods, r.OnlyGains, r.NoNewDeadlock, r.Ignored, r.Rounds = []prove.Method{q.Method}, q.OnlyGains, q.OnlyGains, q.Ignored, rounds
	return r
}

// Ask puts a question. The error says that the two texts differ in more than structure.
func (t *Trial) Ask(ctx context.Context, q Question) (j Judgement, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			j.Wrong = fmt.Sprintf("%v: panic: %v\n%s", q, cause, debug.Stack())
		}
	}()
	r := q.of(t.request)
	j.Proved, r.Properties = make([]bool, len(t.truths)), nil
	for i, name := range t.request.Properties {
		if !q.Traps || t.isWrong(q, i, prove.Answer{Result: prove.Preserved}) {
			r.Properties = append(r.Properties, name)
		}
	}
	if len(r.Properties) == 0 {
		return j, nil
	}
	answers, err := prove.Compare(ctx, r)
	for _, a := range answers {
		i := slices.Index(t.request.Properties, a.Property)
		if j.Proved[i] = a.Result.Proved(); j.Wrong == "" && t.isWrong(q, i, a) {
			j.Wrong = fmt.Sprintf("%v: %s is called %s; it fails in the initial model and the candidate: %v", q, a.Property, a.Result, t.truths[i].merged)
		}
	}
	return j, err
}

func (t *Trial) isWrong(q Question, property int, a prove.Answer) bool {
	truth, isDeadlock := t.truths[property], t.request.Initial.Program.Properties[property].Kind == model.Deadlock
	switch {
	case !a.Result.Proved():
		return a.Result == prove.NotPreserved && truth.preserved()
	case q.OnlyGains:
		return truth.gains() || isDeadlock && t.ownDeadlock[1]
	case isDeadlock && (q.Method == prove.Fits || q.Method == prove.Reorder):
		// These proofs never look at end labels, so they would be the same with any of them moved.
		return !truth.preserved() || t.ownDeadlock[0] || t.ownDeadlock[1]
	}
	return !truth.preserved()
}

// Needs returns a question that gets a wrong answer when a rule is ignored, if there is one.
func (t *Trial) Needs(ctx context.Context, rule rules.Rule) (Question, bool) {
	for _, q := range Questions() {
		if q.Ignored, q.Traps = rules.Ignore(rule), true; q.Method == prove.Verdict || !concerns(rule, q.Method) {
			continue
		}
		if j, _ := t.Ask(ctx, q); j.Wrong != "" {
			return q, true
		}
	}
	return Question{}, false
}

// concerns goes by the letter of the rule's number.
func concerns(rule rules.Rule, method prove.Method) bool {
	switch rule.String()[0] {
	case 'F':
		return method == prove.Fits
	case 'R':
		return method == prove.Reorder
	case 'E':
		return method == prove.Effect
	}
	return true
}

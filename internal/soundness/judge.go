package soundness

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/chanopt/chanopt/internal/machine"
	"github.com/chanopt/chanopt/internal/model"
	"github.com/chanopt/chanopt/internal/prove"
	"github.com/chanopt/chanopt/internal/rules"
	"github.com/chanopt/chanopt/internal/verify"
)

// Trial is a pair with the truth about it.
type Trial struct {
	Pair    Pair
	request prove.Request
	spaces  [2]*space
	truths  []truth // by property
	// ownDeadlock says, by side, that it has a deadlock that the other lacks.
	ownDeadlock [2]bool
}

// truth is whether a property fails on each side, with Spin's merging of statements and without.
type truth struct{ merged, unmerged [2]bool }

func (t truth) preserved() bool { return t.merged[0] == t.merged[1] && t.unmerged[0] == t.unmerged[1] }

func (t truth) gains() bool { return t.merged[1] && !t.merged[0] || t.unmerged[1] && !t.unmerged[0] }

// NewTrial computes the verdicts of a pair. The error says why it cannot be judged.
func NewTrial(ctx context.Context, p Pair) (*Trial, error) {
	t, err := explored(ctx, p)
	if err != nil {
		return nil, err
	}
	return t, t.decide(ctx)
}

// NewSharpTrial is NewTrial with more properties, made to tell the two sides apart.
func NewSharpTrial(ctx context.Context, p Pair) (*Trial, error) {
	t, err := explored(ctx, p)
	if err != nil {
		return nil, err
	}
	if sharp := sharpen(p, t.spaces); sharp != p {
		if request, err := sharp.Request(ctx); err == nil {
			t.Pair, t.request = sharp, request // the spaces stay: they differ by one step that cannot block at most
		}
	}
	return t, t.decide(ctx)
}

func explored(ctx context.Context, p Pair) (*Trial, error) {
	request, err := p.Request(ctx)
	if err != nil {
		return nil, err
	}
	t := &Trial{Pair: p, request: request}
	for side := range t.spaces {
		m, under := sideOf(request, side)
		options := machine.Options{Structure: under, Lossy: request.Lossy, Resets: m.Survey.Liveness.Resets}
		if t.spaces[side], err = explore(machine.New(m.Program, options)); err != nil {
			return nil, err
		}
	}
	return t, nil
}

func (t *Trial) decide(ctx context.Context) error {
	t.truths = make([]truth, len(t.request.Properties))
	t.ownDeadlock = ownDeadlocks(t.spaces)
	for side := range t.spaces {
		m, under := sideOf(t.request, side)
		options := verify.Options{Structure: under, Fair: t.request.Fair, Lossy: t.request.Lossy, NoReduce: true, Jobs: 1, MaxStates: 30 * maxStates}
		for i, name := range t.request.Properties {
			at := slices.IndexFunc(m.Program.Properties, func(p *model.Property) bool { return p.Name == name })
			if at < 0 {
				return fmt.Errorf("only one side has the property %s", name)
			}
			r := verify.Check(ctx, m.Program, m.Program.Properties[at], options)
			if r.Verdict == verify.Unknown || r.Unmerged == verify.Unknown {
				return fmt.Errorf("%w: %s", ErrNoVerdict, r.Reason)
			}
			fails := r.Verdict == verify.Fails
			t.truths[i].merged[side], t.truths[i].unmerged[side] = fails, r.Unmerged == verify.Fails || r.Unmerged == "" && fails
		}
	}
	return nil
}

// Differs reports whether some property is not preserved.
func (t *Trial) Differs() bool {
	return slices.ContainsFunc(t.truths, func(t truth) bool { return !t.preserved() })
}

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

// Ask puts a question. The error says that the two texts differ in more than structure.
func (t *Trial) Ask(ctx context.Context, q Question) (j Judgement, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			j.Wrong = fmt.Sprintf("%v: panic: %v\n%s", q, cause, debug.Stack())
		}
	}()
	r := t.request
	r.Methods, r.OnlyGains, r.NoNewDeadlock, r.Ignored, r.Rounds = []prove.Method{q.Method}, q.OnlyGains, q.OnlyGains, q.Ignored, rounds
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
		if j.Proved[i] = a.Result == prove.Preserved; j.Wrong == "" && t.isWrong(q, i, a) {
			j.Wrong = fmt.Sprintf("%v: %s is called %s; it fails in the initial model and the candidate: %v", q, a.Property, a.Result, t.truths[i].merged)
		}
	}
	return j, err
}

func (t *Trial) isWrong(q Question, property int, a prove.Answer) bool {
	truth, isDeadlock := t.truths[property], t.request.Initial.Program.Properties[property].Kind == model.Deadlock
	switch {
	case a.Result != prove.Preserved:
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

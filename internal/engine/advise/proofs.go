package advise

import (
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/engine/certify"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction"
)

const deadlock = "deadlock"

// failure is a proof that did not succeed.
type failure struct {
	reduction.Failure
	fair bool // it succeeded without fairness
}

func failureAt(stop prove.Stop) *failure { return &failure{Failure: reduction.Failure{Stop: stop}} }

// alwaysProved are the properties that are kept whichever are asked for. No alteration may add a
// deadlock, and Spin checks a trace block in every search.
func (s *search) alwaysProved() []string {
	names := []string{deadlock}
	for _, p := range s.original.Model.Program.Properties {
		if p.Kind == model.Trace {
			names = append(names, p.Name)
		}
	}
	return names
}

// required are the properties to prove.
func (s *search) required() []string {
	unasked := slices.DeleteFunc(s.alwaysProved(), func(name string) bool { return slices.Contains(s.Properties, name) })
	return append(unasked, s.Properties...)
}

// setting has all that any one proof may have to keep.
func (s *search) setting() reduction.Setting {
	return reduction.Setting{
		Properties: s.required(), LosesDeadlocks: !slices.Contains(s.Properties, deadlock),
		Fair: s.fair != nil, Lossy: s.Lossy, OnlyGains: s.Hunt, Rounds: s.rounds, Keep: s.best.Keep,
	}
}

// bothWays makes a proof without fairness, and again with it for the properties that need that.
func (s *search) bothWays(o reduction.Setting, proof func(reduction.Setting) ([]prove.Answer, *reduction.Failure)) ([]prove.Answer, *failure) {
	o.Fair = s.fair != nil && s.Fairness == prove.FairOnly
	answers, f := proof(o)
	o.Properties = slices.DeleteFunc(slices.Clone(o.Properties), func(name string) bool { return !slices.Contains(s.fair, name) })
	again := f == nil && !o.Fair && len(o.Properties) > 0
	if again {
		o.Fair = true
		_, f = proof(o)
	}
	if f == nil {
		return answers, nil
	}
	s.promising = s.promising || f.Promising
	return nil, &failure{*f, again}
}

// compare proves some properties of a version by the request that complete makes.
func (s *search) compare(ctx context.Context, from *version, properties []string, complete func(*prove.Request)) ([]prove.Answer, *failure) {
	o := s.setting()
	o.Properties = properties
	return s.bothWays(o, func(o reduction.Setting) ([]prove.Answer, *reduction.Failure) {
		r := o.Request(from.Model)
		complete(&r)
		return reduction.Outcome(prove.Compare(ctx, r))
	})
}

// step is bothWays for the step between two versions. It keeps what a certificate needs of a success.
func (s *search) step(o reduction.Setting, by reduction.Prover, from, to *version, proof func(reduction.Setting) ([]prove.Answer, *reduction.Failure)) ([]prove.Answer, *failure) {
	step := certify.Step{Read: to.Draft.Shelved(), By: by}
	answers, f := s.bothWays(o, func(o reduction.Setting) ([]prove.Answer, *reduction.Failure) {
		answers, f := proof(o)
		step.Proofs = append(step.Proofs, certify.Proof{Setting: o, Answers: answers})
		return answers, f
	})
	if f == nil {
		to.steps = append(slices.Clip(from.steps), step)
	}
	return answers, f
}

// proveText proves a change of structure on the rewritten text.
func (s *search) proveText(from, to *version) *failure {
	if err := to.Draft.Writable(); err != nil {
		return failureAt(prove.Stop{Cause: "it cannot be written: " + err.Error()})
	}
	return s.proveStep(s.ctx, reduction.Structural{}, s.rounds+1, from, to)
}

// proveStep proves a version against the one that it was made from, and records the proofs in it.
func (s *search) proveStep(ctx context.Context, by reduction.Prover, rounds int, from, to *version) *failure {
	o := s.setting()
	o.Rounds = rounds
	answers, f := s.step(o, by, from, to, func(o reduction.Setting) ([]prove.Answer, *reduction.Failure) {
		return by.Prove(ctx, from.Model, to.Model, o)
	})
	if f != nil {
		return f
	}
	if to.record(answers); answers[0].Method != prove.Edit {
		to.unstructured, to.structured = from.Model, to.Model
	}
	if s.keepsSteps {
		to.from, to.by = from, by
	}
	return nil
}

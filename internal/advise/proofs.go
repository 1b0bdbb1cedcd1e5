package advise

import (
	"context"
	"fmt"
	"slices"

	"github.com/chanopt/chanopt/internal/cost"
	"github.com/chanopt/chanopt/internal/model"
	"github.com/chanopt/chanopt/internal/prove"
	"github.com/chanopt/chanopt/internal/structure"
)

const deadlock = "deadlock"

// effectStates is the size up to which a model is worth the method effect, which visits all of its slice.
const effectStates = cost.QuickEffort

// maxFailedEffects bounds what one stage spends on that method in vain.
const maxFailedEffects = 12

// failure is a proof that did not succeed.
type failure struct {
	property string
	prove.Stop
}

// alwaysProved are the properties that are kept whichever are asked for. No alteration may add a
// deadlock, and Spin checks a trace block in every search.
func (s *search) alwaysProved() []string {
	names := []string{deadlock}
	for _, p := range s.original.model.Program.Properties {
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

// request uses one core, so that which proof fails first does not depend on how many there are.
func (s *search) request(from *version, properties []string) prove.Request {
	return prove.Request{
		Initial: from.model, Candidate: from.model, Properties: properties,
		Methods: []prove.Method{prove.Fits, prove.Reorder}, Fair: s.Fair, Lossy: s.Lossy,
		OnlyGains: s.Hunt, NoNewDeadlock: true, StopAtFirst: true, Rounds: s.rounds, Jobs: 1,
	}
}

// run returns the answers if all are preserved, and otherwise the most definite failure.
func (s *search) run(ctx context.Context, r prove.Request) ([]prove.Answer, *failure) {
	answers, err := prove.Compare(ctx, r)
	if err != nil {
		return nil, &failure{Stop: prove.Stop{Cause: "the rewritten text is not the same model: " + err.Error()}}
	}
	var worst *failure
	for _, a := range answers {
		if a.Result != prove.Preserved && (worst == nil || len(worst.Channels) == 0 && len(a.Stop.Channels) > 0 || worst.OutOfEffort && !a.Stop.OutOfEffort) {
			worst = &failure{a.Property, *a.Stop}
		}
	}
	if worst != nil {
		s.promising = s.promising || worst.Promising
		return nil, worst
	}
	return answers, nil
}

// prover proves structures of one version, each once, without touching its text.
type prover struct {
	*search
	// trying is the part of the time that goes to trying structures.
	trying        context.Context
	from          *version
	declared      structure.Structure
	channels      []*model.Channel
	failures      map[string]*failure
	failedEffects int
}

func (s *search) newProver(trying context.Context, from *version) *prover {
	p := from.model.Program
	return &prover{search: s, trying: trying, from: from, declared: structure.Declared(p), channels: structure.Channels(p), failures: map[string]*failure{}}
}

// fails returns nil if the structure preserves everything. It tries the last culprit alone first,
// as most structures that are tried fail, and most for the same reason.
func (p *prover) fails(to structure.Structure) *failure {
	key := fmt.Sprint(to)
	if f, tried := p.failures[key]; tried || slices.Equal(to, p.declared) {
		return f
	}
	f := p.failsFor(to, []string{p.culprit})
	if f == nil && len(p.required()) > 1 {
		f = p.failsFor(to, p.required())
	}
	if p.failures[key] = f; f != nil && f.property != "" && p.trying.Err() == nil {
		p.culprit = f.property
		if !slices.Contains(p.alwaysProved(), f.property) {
			p.notes.blocked = append(p.notes.blocked, blocked{p.from, to, f.property})
		}
	}
	return f
}

// insist gives a structure that would be the best of all the effort of the next round at once, if
// that is all its proof lacks. Otherwise each of its parts would first be tried, and run out too.
func (p *prover) insist(to structure.Structure) {
	if f := p.fails(to); f == nil || !f.Promising || !p.deservesMoreEffort() {
		return
	}
	p.rounds++
	delete(p.failures, fmt.Sprint(to))
	if p.fails(to) != nil {
		p.rounds--
	}
}

func (p *prover) failsFor(to structure.Structure, properties []string) *failure {
	r := p.request(p.from, properties)
	r.Structure, r.SkipHints = to, [2]bool{true, true} // they are judged on the text
	_, f := p.run(p.trying, r)
	if f == nil || f.Stuck || p.failedEffects == maxFailedEffects || !p.judge.isAtMost(p.from, effectStates) {
		return f
	}
	r.Methods = append(r.Methods, prove.Effect)
	if _, f = p.run(p.trying, r); f != nil {
		p.failedEffects++
	}
	return f
}

// proveText proves a rewritten model against the one that it was made from, and records the proofs in it.
func (s *search) proveText(from, to *version) *failure {
	r := s.request(from, s.required())
	r.Candidate, r.Rounds = to.model, s.rounds+1
	r.Methods = append(r.Methods, prove.Effect)
	answers, f := s.run(s.ctx, r)
	if f == nil {
		to.record(answers)
		to.unstructured, to.structured = from.model, to.model
	}
	return f
}

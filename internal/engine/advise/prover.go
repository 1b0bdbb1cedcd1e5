package advise

import (
	"context"
	"fmt"
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/structure"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/search/cost"
)

const (
	// effectStates is the size up to which a model is worth the method effect, which visits all of its slice.
	effectStates = cost.QuickEffort
	// maxFailedEffects bounds what one stage spends on that method in vain.
	maxFailedEffects = 12
)

// trials are the proofs of one version's structures, so that none is repeated with the same effort.
type trials struct {
	of          *version
	byStructure map[string]trial
	// unfinished are the latest proofs that more rounds may finish.
	unfinished []unfinished
}

type unfinished struct {
	key     string
	session *prove.Session
}

// maxUnfinished is how many proofs keep their searches.
const maxUnfinished = 4

// run makes a proof, or goes on with it.
func (t *trials) run(ctx context.Context, r prove.Request) ([]prove.Answer, *reduction.Failure) {
	u := unfinished{key: fmt.Sprint(r.Structure, r.Properties, r.Methods, r.Fair)}
	if at := slices.IndexFunc(t.unfinished, func(other unfinished) bool { return other.key == u.key }); at >= 0 {
		u = t.unfinished[at]
		t.unfinished = slices.Delete(t.unfinished, at, at+1)
	} else if session, err := prove.Open(ctx, r); err != nil {
		return reduction.Outcome(nil, err)
	} else {
		u.session = session
	}
	answers, f := reduction.Outcome(u.session.Advance(ctx, r.Rounds), nil)
	if f == nil || !f.Promising {
		u.session.Close()
	} else if t.unfinished = append(t.unfinished, u); len(t.unfinished) > maxUnfinished {
		t.unfinished[0].session.Close()
		t.unfinished = slices.Delete(t.unfinished, 0, 1)
	}
	return answers, f
}

func (t *trials) close() {
	for _, u := range t.unfinished {
		u.session.Close()
	}
	t.unfinished = nil
}

type trial struct {
	failure *failure // nil if it succeeded
	rounds  int
}

// settles reports whether a proof with so many rounds could do no better.
func (t trial) settles(rounds int) bool {
	return t.failure == nil || t.rounds >= rounds || !t.failure.OutOfEffort && !t.failure.Promising
}

// prover proves structures of one version, without touching its text.
type prover struct {
	*search
	// trying is the part of the time that goes to trying structures.
	trying        context.Context
	from          *version
	declared      structure.Structure
	channels      []*model.Channel
	failedEffects int
}

func (s *search) newProver(trying context.Context, from *version) *prover {
	if s.trials.of != from {
		s.trials.close()
		s.trials = trials{of: from, byStructure: map[string]trial{}}
	}
	p := from.Model.Program
	return &prover{search: s, trying: trying, from: from, declared: structure.Declared(p), channels: structure.Channels(p)}
}

// fails returns nil if the structure preserves everything. It tries the last culprit alone first,
// as most structures that are tried fail, and most for the same reason.
func (p *prover) fails(to structure.Structure) *failure {
	if slices.Equal(to, p.declared) {
		return nil
	}
	if p.trying.Err() != nil {
		return failureAt(prove.Stop{OutOfEffort: true})
	}
	key := fmt.Sprint(to)
	if t, tried := p.trials.byStructure[key]; tried && t.settles(p.rounds) {
		p.promising = p.promising || t.failure != nil && t.failure.Promising
		return t.failure
	}
	f := p.failsFor(to, []string{p.culprit})
	if f == nil && len(p.required()) > 1 {
		f = p.failsFor(to, p.required())
	}
	if f != nil && p.trying.Err() != nil {
		return f
	}
	p.trials.byStructure[key] = trial{f, p.rounds}
	if f != nil && f.Property != "" {
		p.culprit = f.Property
		if !slices.Contains(p.alwaysProved(), f.Property) {
			p.notes.blocked = append(p.notes.blocked, blocked{p.from, to, f.Property})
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
	if p.fails(to) != nil {
		p.rounds--
	}
}

func (p *prover) failsFor(to structure.Structure, properties []string) *failure {
	by := func(methods ...prove.Method) *failure {
		o := p.setting()
		o.Properties = properties
		_, f := p.bothWays(o, func(o reduction.Setting) ([]prove.Answer, *reduction.Failure) {
			r := o.Request(p.from.Model)
			r.Structure, r.Methods, r.SkipHints = to, methods, [2]bool{true, true} // they are judged on the text
			return p.trials.run(p.trying, r)
		})
		return f
	}
	f := by(prove.Fits, prove.Reorder)
	if f == nil || f.Stuck || p.trying.Err() != nil || p.failedEffects == maxFailedEffects || !p.judge.isAtMost(p.from, effectStates) {
		return f
	}
	// Only another property can still need the methods that have just failed.
	alone := len(properties) == 1
	methods := []prove.Method{prove.Fits, prove.Reorder, prove.Effect}
	if alone {
		methods = methods[2:]
	}
	again := by(methods...)
	if again == nil {
		return nil
	}
	if p.failedEffects++; alone {
		f.OutOfEffort = f.OutOfEffort || again.OutOfEffort
		return f
	}
	return again
}

package chain

import (
	"context"
	"errors"
	"slices"

	"github.com/chanopt/chanopt/internal/engine/certify"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/text/source"
)

// The rounds that a change of structure gets at first, and when that was too little.
const quickRounds, slowRounds = 2, 5

// step is a link of the chain.
type step struct {
	from, to *version
	way
	edits  []*edit
	proofs []certify.Proof // without fairness, and perhaps with it
}

// prove is all that the chain rests on: the prover of the way sees only the two models.
func (q question) prove(ctx context.Context, s *step, properties []string, fair bool) *obstacle {
	before, after := s.from.Model, s.to.Model
	if s.backward {
		before, after = after, before
	}
	proof := certify.Proof{Setting: q.setting(s, properties, fair)}
	var failure *reduction.Failure
	if s.Prover != nil {
		proof.Answers, failure = s.Prove(ctx, before, after, proof.Setting)
	} else {
		r := q.Request
		r.Initial, r.Candidate, r.Properties, r.Fair, r.StopAtFirst = before, after, proof.Setting.Properties, fair, true
		// None may model check, and between equal structures fits is enough.
		r.Methods, r.Rounds = slices.DeleteFunc([]prove.Method{prove.Fits, prove.Reorder, prove.Effect}, func(m prove.Method) bool {
			return m != prove.Fits && (s.edits == nil || !q.allows(m))
		}), quickRounds
		if s.slow {
			r.Rounds = slowRounds
		}
		answers, err := prove.Compare(ctx, r)
		if misfit, is := errors.AsType[*source.Error](err); is {
			return &obstacle{way: s.way, Stop: prove.Stop{Cause: misfit.Message, At: misfit.Span}, misfit: true}
		}
		proof.Answers, failure = reduction.Outcome(answers, err)
	}
	if failure != nil {
		return &obstacle{way: s.way, Stop: failure.Stop}
	}
	s.proofs = append(s.proofs, proof)
	return nil
}

// setting is that under which suggest proves its edits: none adds a deadlock, and Spin checks a trace block in every search.
func (q question) setting(of *step, properties []string, fair bool) reduction.Setting {
	s := reduction.Setting{Properties: slices.Clone(properties), Fair: fair, Lossy: q.Lossy, OnlyGains: q.OnlyGains, Rounds: quickRounds}
	for _, p := range q.Initial.Program.Properties {
		if (p.Kind == model.Deadlock && of.Prover != nil || p.Kind == model.Trace) && !slices.Contains(properties, p.Name) && !fair {
			s.Properties = append(s.Properties, p.Name)
		}
	}
	s.LosesDeadlocks = !slices.Contains(properties, "deadlock")
	return s
}

// links returns the steps of an attempt as they lead from the initial model to the candidate.
func (c *comparison) links(a *attempt) (links []certify.Step) {
	if a.replayed != nil {
		links = slices.Clone(a.replayed.Steps)
	}
	for _, s := range a.steps {
		links = append(links, certify.Step{Read: s.to.draft.Shelved(), By: s.Prover, Backward: s.backward, Proofs: s.proofs})
	}
	if a.ends[0] != c.ends[0] {
		read := a.ends[0].draft.Shelved()
		for i := range links {
			links[i].Read, links[i].Backward, read = read, !links[i].Backward, links[i].Read
		}
		slices.Reverse(links)
	}
	return links
}

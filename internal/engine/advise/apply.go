package advise

import (
	"slices"

	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
	"github.com/chanopt/chanopt/internal/search/cost"
)

// mostTurns ends the search even if edits that are made without a count undo each other.
const mostTurns = 12

// application is one reduction's turn at the best version.
type application struct {
	*search
	reduction.Traits
	prover reduction.Prover
	from   *version
}

// apply makes those candidates of a reduction that are proved and pay.
func (s *search) apply(r reduction.Reduction) {
	a := &application{search: s, Traits: r.Traits(), prover: r, from: s.best}
	if !s.allows(a.Kind) || s.Intact && a.Discards || s.exhausted[r] == s.best || s.abandoned[a.Kind] || s.turns[a.Kind] == mostTurns {
		return
	}
	s.exhausted[r] = s.best
	if a.Searches {
		whole := s.ctx
		ctx, stop := s.metered(whole, s.meters.conditions)
		defer func() { stop(); s.ctx = whole }()
		s.ctx = ctx
	}
	candidates := slices.DeleteFunc(r.Find(s.ctx, s.best.Version, s.setting()), func(c reduction.Candidate) bool {
		return s.keepsNamed(s.best, c.Channels) || s.Intact && discards(a.Traits, c)
	})
	switch {
	case len(candidates) == 0:
	case a.Exclusive:
		for i := 0; i < len(candidates) && s.best == a.from && a.goesOn(); i++ {
			a.offer(candidates[i : i+1])
		}
	default:
		a.offer(candidates)
	}
	if s.ctx.Err() != nil && !notWorthMore(s.ctx) {
		delete(s.exhausted, r)
	}
}

func (a *application) goesOn() bool { return a.ctx.Err() == nil && !a.abandoned[a.Kind] }

// offer adopts as many of the candidates as it can, in one step.
func (a *application) offer(candidates []reduction.Candidate) {
	v, candidates := a.proved(candidates)
	if v == nil {
		return
	}
	c := cost.Comparison{Ratio: 1}
	switch {
	case a.OfStatements:
		v, c = a.thatPay(v, candidates)
	case a.Payoff != reduction.FewerBytes:
		if c = a.judge.compare(v, a.best); c.Verdict != cost.Better {
			a.noteNoGain(v.alterations[len(a.best.alterations):][:len(candidates)], c)
			return
		}
	}
	if v != nil {
		a.turns[a.Kind]++
		a.promote(v, c)
	}
}

// proved returns the version with all the candidates or else, as one can spoil the proof of all, with
// each that can be added to those before it. It is nil if there is none.
func (a *application) proved(candidates []reduction.Candidate) (v *version, kept []reduction.Candidate) {
	if v = a.written(candidates, len(candidates) == 1); v != nil || len(candidates) == 1 {
		return v, candidates
	}
	for i := 0; i < len(candidates) && a.goesOn(); i++ {
		if more := a.written(append(kept, candidates[i]), true); more != nil {
			v, kept = more, append(kept, candidates[i])
		}
	}
	return v, kept
}

func (a *application) drafted(candidates []reduction.Candidate) (*rewrite.Draft, error) {
	var edits []rewrite.Edit
	for _, c := range candidates {
		edits = append(edits, c.Edits...)
	}
	return a.from.Draft.Apply(edits)
}

// written returns the proved version with the candidates, or nil. A failure may be blamed on the last.
func (a *application) written(candidates []reduction.Candidate, blames bool) *version {
	draft, err := a.drafted(candidates)
	if err != nil || draft.Writable() != nil {
		return nil
	}
	v, err := a.from.redrafted(a.ctx, draft)
	if err != nil {
		return nil
	}
	for _, c := range candidates {
		v.alterations = append(v.alterations, a.alterationOf(a.from, a.Traits, c))
	}
	last := v.alterations[len(v.alterations)-1:]
	if a.Payoff == reduction.MoreHints {
		plain, err := a.withoutSpoiltHints(v)
		if err != nil {
			return nil
		}
		if v = a.withHints(plain); v == plain {
			return nil
		}
	}
	f := a.prove(v)
	if f == nil {
		return v
	}
	if blames {
		a.blame(last, f)
	}
	return nil
}

func (a *application) prove(v *version) *failure {
	rounds, ctx := a.rounds+1, a.ctx
	switch a.Payoff {
	case reduction.FewerBytes:
		rounds = 1
		defer func(promising bool) { a.promising = promising }(a.promising)
	case reduction.MoreHints:
		metered, stop := a.metered(ctx, a.meters.others)
		defer stop()
		ctx = metered
	case reduction.FewerStates:
	}
	f := a.proveStep(ctx, a.prover, rounds, a.from, v)
	if f != nil && ctx.Err() != nil {
		return &failure{}
	}
	return f
}

// blame notes a failure that may interest the user, or that more effort may overcome.
func (a *application) blame(made []Alteration, f *failure) {
	switch {
	case f.Cause == "":
	case a.Payoff == reduction.FewerBytes:
		a.abandoned[a.Kind] = f.Promising
	case !a.OfStatements || a.Searches:
		if a.noteUnproved(made, f); f.Promising {
			delete(a.exhausted, a.prover)
		}
	}
}

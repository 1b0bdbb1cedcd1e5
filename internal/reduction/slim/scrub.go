package slim

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/search/verify"
	"github.com/chanopt/chanopt/internal/text/source"
)

// Scrub is a reset of values that are live only along paths that never run (compare Self and Mercer 2007).
// A search of the edited model finds those paths. The guard of a statement that never runs stays live, so
// up to the first such statement the two models agree on all that is live, and can take it alike.
type Scrub struct{}

var scrub = &Edit{kind: "scrub", reason: "the edits change only values that no run reads, as a search of the result shows", may: differences{addResets: true}}

// The conditions of a scrub, K1 to K3.
const (
	// K1. What is cleared is dead, but for statements that the edited model never takes.
	deadOnAllRuns condition = iota + 'K'<<8
	// K2. The search of the edited model is complete.
	searchedFully
	// K3. What decides whether such a statement can be taken stays live: its guard, and the fields of a rendezvous send.
	liveGuards
)

// How many states Find searches for its first guess, and to try each guess; and how often it guesses.
const guessStates, trialStates, maxGuesses = 2_000, 20_000, 6

// Traits implements reduction.Reduction.
func (Scrub) Traits() reduction.Traits {
	return reduction.Traits{Kind: scrub.kind, OfStatements: true, Searches: true}
}

// Prove implements reduction.Reduction.
func (Scrub) Prove(ctx context.Context, before, after *prove.Model, s reduction.Setting) ([]prove.Answer, *reduction.Failure) {
	if err := checkScrub(ctx, before, after, s, 0); err != nil {
		return nil, FailureOf(err)
	}
	return reduction.Alike(s.Properties, prove.Edit, scrub.reason), nil
}

func checkScrub(ctx context.Context, before, after *prove.Model, s reduction.Setting, waived condition) error {
	p, err := newProof(ctx, scrub, before, s, waived)
	if err != nil {
		return err
	}
	options := verify.Options{}
	if waived == searchedFully {
		options.MaxStates = 1
	}
	taken, cutShort, err := p.takenIn(ctx, after.Program, options)
	if err != nil {
		return err
	} else if cutShort != nil && waived != searchedFully {
		return source.Errorf(startOf(p.program), "the search for the statements that never run did not finish: %s", budget.Reason(cutShort))
	}
	if waived == deadOnAllRuns {
		p.waived = deadVariable
	}
	if err := p.assumeOnly(ctx, taken); err != nil {
		return err
	}
	return p.check(ctx, after)
}

// takenIn searches an edited model, and returns the edges of the original that may be taken there.
// Unmerged statements have all the runs of merged ones.
func (p *proof) takenIn(ctx context.Context, after *model.Program, o verify.Options) (taken map[*model.Edge]bool, cutShort, err error) {
	d, err := p.match(after)
	if err != nil {
		return nil, nil, err
	}
	o.Lossy, o.Merge = p.setting.Lossy, verify.Unmerged
	edited, cutShort := verify.Taken(ctx, after, o)
	taken = map[*model.Edge]bool{}
	for _, pair := range d.pairs {
		for i, e := range pair.before.Edges {
			taken[e] = taken[e] || i >= len(pair.after.Edges) || edited[pair.after.Edges[i]]
		}
	}
	return taken, cutShort, nil
}

// assumeOnly finds what is live if no edge is taken that is known not to be. An idle choice may go
// another way in the original, and a step that does nothing may have no counterpart, so those count.
func (p *proof) assumeOnly(ctx context.Context, taken map[*model.Edge]bool) (err error) {
	p.plain, p.untaken = cmp.Or(p.plain, p.live), map[*model.Edge]bool{}
	for _, t := range p.program.Proctypes {
		for _, e := range t.Edges {
			is, known := taken[e]
			p.untaken[e] = known && !is && (!p.mayHandOver(e) || p.waived == liveGuards) && !p.plain.idle.at(t, e.From) && (len(e.From.Edges) > 1 || !doesNothing(e))
		}
	}
	p.live, err = p.newLiveness(ctx)
	return err
}

// Find guesses which statements run by a short search, and puts back each that a longer search of
// the edited model takes. It returns one candidate, as each proof is a search.
func (Scrub) Find(ctx context.Context, v reduction.Version, s reduction.Setting) []reduction.Candidate {
	p, err := newProof(ctx, scrub, v.Model, s, 0)
	if err != nil {
		return nil
	}
	options := verify.Options{Search: verify.Random, Jobs: 1, MaxStates: guessStates}
	taken, _, err := p.takenIn(ctx, p.program, options)
	for i := 0; i < maxGuesses && err == nil; i++ {
		if !slices.Contains(slices.Collect(maps.Values(taken)), false) || p.assumeOnly(ctx, taken) != nil {
			return nil
		}
		parts := newWriter(p, v.Draft).proposeResets(ctx)
		if len(parts) == 0 {
			return nil
		}
		whole := joined(parts)
		after, unread := v.Draft.Apply(whole.Edits)
		if unread != nil {
			return nil
		}
		var more map[*model.Edge]bool
		options.MaxStates, options.Seed = trialStates, uint64(i+1)
		more, _, err = p.takenIn(ctx, after.Program, options)
		for e, is := range more {
			taken[e] = taken[e] || is
		}
		if err == nil && p.assumeOnly(ctx, taken) == nil && p.checkProgram(ctx, after.Program) == nil {
			return []reduction.Candidate{whole}
		}
	}
	return nil
}

func joined(parts []reduction.Candidate) reduction.Candidate {
	whole := reduction.Candidate{At: parts[0].At, Summary: "clear values that only paths which never run would read", Merges: true}
	for _, c := range parts {
		whole.Edits, whole.Channels = append(whole.Edits, c.Edits...), appendNew(whole.Channels, c.Channels...)
		whole.Warning, whole.Merges = cmp.Or(whole.Warning, c.Warning), whole.Merges && c.Merges
	}
	return whole
}

package slim

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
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
const guessStates, trialStates, maxGuesses = 3_000, 20_000, 10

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
	// Statements that are not merged have all the runs of those that are.
	options := verify.Options{Lossy: s.Lossy, Merge: verify.Unmerged}
	if waived == searchedFully {
		options.MaxStates = 1
	}
	edited, err := verify.Taken(ctx, after.Program, options)
	if err != nil && waived != searchedFully {
		return source.Errorf(startOf(p.program), "the search for the statements that never run did not finish: %s", budget.Reason(err))
	}
	taken := map[*model.Edge]bool{}
	if err := p.eachCounterpart(after.Program, func(a, b *model.Edge) { taken[a] = taken[a] || edited[b] }); err != nil {
		return err
	}
	if waived == deadOnAllRuns {
		p.waived = deadVariable
	}
	if err := p.assumeOnly(ctx, taken); err != nil {
		return err
	}
	return p.check(ctx, after)
}

// eachCounterpart visits each statement of the original with each that stands for it in an edited model.
func (p *proof) eachCounterpart(after *model.Program, visit func(a, b *model.Edge)) error {
	d, err := p.match(after)
	for i := 0; err == nil && i < len(d.pairs); i++ {
		for k, e := range d.pairs[i].before.Edges {
			visit(e, d.pairs[i].after.Edges[k])
		}
	}
	return err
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

// Find guesses which statements run by short searches, and puts back each that a longer search of the
// edited model comes to. It returns one candidate, as each proof is a search.
func (Scrub) Find(ctx context.Context, v reduction.Version, s reduction.Setting) []reduction.Candidate {
	p, err := newProof(ctx, scrub, v.Model, s, 0)
	if err != nil {
		return nil
	}
	taken := p.guessTaken(ctx)
	var whole reduction.Candidate
	var after *rewrite.Draft
	for range maxGuesses {
		if !slices.Contains(slices.Collect(maps.Values(taken)), false) || p.assumeOnly(ctx, taken) != nil {
			return nil
		}
		if after == nil || p.checkProgram(ctx, after.Program) != nil {
			parts := newWriter(p, v.Draft).proposeResets(ctx)
			if len(parts) == 0 {
				return nil
			}
			whole = joined(parts)
			if after, err = v.Draft.Apply(whole.Edits); err != nil {
				return nil
			}
		}
		e, err := p.firstUntaken(ctx, after.Program)
		if e == nil && (err == nil || errors.Is(err, verify.ErrMaxStates)) {
			return []reduction.Candidate{whole}
		} else if e == nil {
			return nil
		}
		putBack(taken, e)
	}
	return nil
}

// walk is a random search, too short to repay the analyses of a reduced one.
func (p *proof) walk(states int64) verify.Options {
	return verify.Options{Lossy: p.setting.Lossy, Search: verify.Random, NoReduce: true, Jobs: 1, MaxStates: states}
}

// guessTaken goes on with other seeds for as long as they find more.
func (p *proof) guessTaken(ctx context.Context) map[*model.Edge]bool {
	taken, options := map[*model.Edge]bool{}, p.walk(guessStates)
	for grows := true; grows && options.Seed < maxGuesses; options.Seed++ {
		more, err := verify.Taken(ctx, p.program, options)
		grows = false
		for e, is := range more {
			grows, taken[e] = grows || is && !taken[e] && errors.Is(err, verify.ErrMaxStates), taken[e] || is
		}
	}
	return taken
}

// firstUntaken returns an edge that was wrongly taken for one that never runs. Only the first is
// sure to run in the original too.
func (p *proof) firstUntaken(ctx context.Context, after *model.Program) (*model.Edge, error) {
	originals, watch := map[*model.Edge]*model.Edge{}, verify.Watch{}
	err := p.eachCounterpart(after, func(a, b *model.Edge) {
		if p.untaken[a] {
			originals[b], watch.Edges = a, append(watch.Edges, b)
		}
	})
	if err != nil {
		return nil, err
	}
	seen, err := verify.Never(ctx, after, watch, p.walk(trialStates))
	if seen == nil {
		return nil, err
	}
	return originals[seen.Edge], nil
}

// putBack marks an edge as taken, with all the new ground that it leads to.
func putBack(taken map[*model.Edge]bool, e *model.Edge) {
	taken[e] = true
	if !slices.ContainsFunc(e.To.Edges, func(next *model.Edge) bool { return taken[next] }) {
		for _, next := range e.To.Edges {
			putBack(taken, next)
		}
	}
}

func joined(parts []reduction.Candidate) reduction.Candidate {
	whole := reduction.Candidate{At: parts[0].At, Summary: "clear values that only paths which never run would read", Merges: true}
	for _, c := range parts {
		whole.Edits, whole.Channels = append(whole.Edits, c.Edits...), appendNew(whole.Channels, c.Channels...)
		whole.Warning, whole.Merges = cmp.Or(whole.Warning, c.Warning), whole.Merges && c.Merges
	}
	return whole
}

package prove

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/dataflow"
	"github.com/chanopt/chanopt/internal/analysis/imitate"
	"github.com/chanopt/chanopt/internal/analysis/rules"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/structure"
	"github.com/chanopt/chanopt/internal/search/verify"
)

// mayBeUndefined reports whether a statement has an index or a divisor that is not a good constant.
func mayBeUndefined(e *model.Edge) bool { return model.Contains(e, machine.MayBeUndefined) }

// noteFailures is rule A1. pan reports a failure in a search for a claim too, on the runs that the
// claim still follows. And after a bad index its C is undefined, whatever is searched for.
func (c *comparison) noteFailures(s *subject) {
	kind := s.Of[0].Kind
	if kind == model.Assertions || !c.Ignored.Enforces(rules.FailuresToo) {
		return
	}
	for _, m := range c.models {
		for e := range m.failing() {
			s.failures = s.failures || kind == model.Formula || kind == model.Claim || mayBeUndefined(e)
		}
	}
	s.scoped = s.failures && s.claims[0] != nil && s.claims[0].Automaton.MayDropRuns()
}

// wholeSearchesAgree is for the methods that search the slice of one property, in product with our
// automaton. It searches both models for all else that pan would report along with the property.
// It returns false with no Stop if that takes more states.
func (c *comparison) wholeSearchesAgree(ctx context.Context, s *subject, maxStates int64) (bool, *Stop) {
	own := s.claims[0]
	whole := verify.Options{WithTrace: true, WithAssertions: s.failures && own != nil}
	if s.Of[0].Kind == model.Deadlock {
		whole.EmptyEnds = c.Ignored.Enforces(rules.EmptyEnds)
	} else if !s.failures && c.watchingBlock() == nil && (own == nil || !own.Outlived && len(own.Fallible) == 0) {
		return true, nil
	}
	var results [2]verify.Result
	for side, m := range c.models {
		whole.Structure, whole.Fair, whole.Lossy, whole.Jobs, whole.MaxStates = c.structureOf(side), c.Fair, c.Lossy, 1, maxStates
		r := verify.Check(ctx, m.Program, s.Of[side], whole)
		switch results[side] = r; {
		case errors.Is(r.Err, verify.ErrMaxStates), ctx.Err() != nil:
			return false, nil
		case r.Verdict == verify.Unknown:
			return false, &Stop{Cause: r.Reason, OutOfEffort: r.Err != nil}
		}
	}
	for side, r := range results {
		if r.Verdict == verify.Fails && results[1-side].Verdict == verify.Holds && (side == 1 || !c.OnlyGains) {
			return false, &Stop{Cause: "in the same search Spin reports an error that only " + sideNames[side] + " has: " + r.Reason}
		}
	}
	return true, nil
}

// glanceStates is how far a model is searched for a bad index.
const glanceStates = 20_000

// Undefined returns a bad index or a division by zero that a short search finds, or nil. Only the
// assertions have a verdict then. One that lies deeper is kept by rule A1, so plain pan still reports it.
func (m *Model) Undefined(ctx context.Context, lossy bool) *Stop {
	if !slices.ContainsFunc(slices.Collect(maps.Keys(m.failing())), mayBeUndefined) {
		return nil
	}
	r := verify.Check(ctx, m.Program, &model.Property{Kind: model.Errors}, verify.Options{Lossy: lossy, Jobs: 1, MaxStates: glanceStates})
	if r.Verdict != verify.Fails || !r.Fault.Undefined() {
		return nil
	}
	return &Stop{Cause: r.Fault.String() + ", after which what Spin does is undefined for every property but assertions", At: *r.At}
}

// LateFailure is a statement that may fail, in a move which has already done something that a claim
// sees. Both are given by their place among the statements of their kind, which no edit changes.
type LateFailure struct{ seen, failing int }

// LateFailures returns those of a claim, with statements merged as Spin does. Spin reports such a
// failure even if the claim would have dropped the run, had it seen the state between.
func (m *Model) LateFailures(property *model.Property, under structure.Structure) map[LateFailure]*model.Edge {
	late := map[LateFailure]*model.Edge{}
	for key, pair := range m.latePairs(property, under) {
		late[key] = pair[1]
	}
	return late
}

// LatePairs returns each as the statement that is seen and the one that may fail, for an edit that changes their places.
func (m *Model) LatePairs(property *model.Property) [][2]*model.Edge {
	return slices.Collect(maps.Values(m.latePairs(property, nil)))
}

func (m *Model) latePairs(property *model.Property, under structure.Structure) map[LateFailure][2]*model.Edge {
	if len(m.failing()) == 0 {
		return nil
	}
	merged, rendezvous := imitate.MergedUnder(m.Program, under), imitate.HasRendezvous(m.Program, under)
	var seen, receives []*model.Edge
	failing, goesOn := map[*model.Edge]int{}, map[*model.Edge]bool{}
	for _, t := range m.Program.Proctypes {
		for _, e := range t.Edges {
			if goesOn[e] = merged.Proctypes[t.ID].Edges[e.ID].Control != model.Anyone; m.failing()[e] {
				failing[e] = len(failing)
			}
			if isSeen(e, property) {
				seen = append(seen, e)
			}
			if e.Action == model.Receive && rendezvous {
				receives = append(receives, e)
			}
		}
	}
	late := map[LateFailure][2]*model.Edge{}
	for i, first := range seen {
		reached := map[*model.Edge]bool{}
		for work := []*model.Edge{first}; len(work) > 0; work = work[1:] {
			var next []*model.Edge
			if goesOn[work[0]] {
				next = work[0].To.Edges
			}
			if work[0].Action == model.Send {
				next = slices.Concat(next, receives)
			}
			for _, e := range next {
				if place, fails := failing[e]; fails {
					late[LateFailure{i, place}] = [2]*model.Edge{first, e}
				}
				if !reached[e] {
					reached[e], work = true, append(work, e)
				}
			}
		}
	}
	return late
}

// isSeen reports whether a property may see a statement.
func isSeen(e *model.Edge, property *model.Property) bool {
	seen := false
	property.Walk(func(x *model.Expr) {
		switch {
		case x.Op == model.OpRemoteLabel:
			seen = seen || e.From == x.Location || e.To == x.Location || e.Spawn != nil
		case x.Var != nil:
			seen = seen || x.IsChannel() && e.Message != nil || dataflow.WritesVar(e, x.Var) || x.Proctype != nil && e.Spawn != nil
		case x.Op == model.OpProcessCount, x.Op == model.OpFirstPid:
			seen = seen || e.Spawn != nil
		case x.Op == model.OpNonProgress:
			seen = seen || e.From.Progress || e.To.Progress
		}
	})
	return seen
}

package verify

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/chanopt/chanopt/internal/machine"
)

// errLost says that a counterexample could not be put together from what the search stored.
// Two states with one hash can cause that in a compact search.
var errLost = errors.New("a violation was found, but the way to it was lost")

// hop is one move of a counterexample. It has no steps where the last state repeats.
type hop struct {
	to        []byte
	steps     []machine.Step
	neglected pids
}

// plain returns the problem for the small searches that build a counterexample: every move, whole
// keys, one job. Its nodes are the same.
func (p *problem) plain(maxStates int64) *problem {
	plain := *p
	plain.plan, plain.options.Compact, plain.options.Jobs, plain.options.MaxStates = nil, false, 1, maxStates
	return &plain
}

// tour builds a violating cycle inside a component, leg by leg, each a shortest one.
type tour struct {
	*expander
	ctx    context.Context
	inside func(key []byte) bool
	at     []byte
	hops   []hop
	// other is a finite violation that turned up on the way, and does as well.
	other *finding
	err   error
}

// lasso extends a path that ends in an accepting, fair component to a violation.
func (p *problem) lasso(ctx context.Context, path [][]byte, inside func(key []byte) bool) (*finding, error) {
	t := &tour{expander: p.plain(0).newExpander(), ctx: ctx, inside: inside, at: path[len(path)-1]}
	t.leg(func(x *expander, _ int) bool { return x.accepting })
	// The cycle starts at the accepting node that the last hop left.
	start := max(len(t.hops)-1, 0)
	for _, h := range t.hops[:start] {
		path = append(path, h.to)
	}
	t.hops = t.hops[start:]
	for neglected := t.neglectedThroughout(); neglected != (pids{}) && t.going(); neglected = t.neglectedThroughout() {
		t.leg(func(x *expander, i int) bool { return neglected.and(x.neglected(i)) != neglected })
	}
	if home := path[len(path)-1]; !bytes.Equal(t.at, home) {
		t.leg(func(x *expander, i int) bool { return bytes.Equal(x.key(i), home) })
	}
	if t.other == nil {
		return &finding{path: path, cycle: t.hops}, t.err
	}
	for _, h := range t.hops {
		path = append(path, h.to)
	}
	return &finding{path: append(path, t.other.path[1:]...), violation: t.other.violation}, nil
}

func (t *tour) going() bool { return t.err == nil && t.other == nil }

func (t *tour) neglectedThroughout() pids {
	neglected := everyone
	for _, h := range t.hops {
		neglected = neglected.and(h.neglected)
	}
	return neglected
}

// leg goes on to the nearest move that meets the goal, and makes it.
func (t *tour) leg(goal func(x *expander, i int) bool) {
	if !t.going() {
		return
	}
	o := t.breadthFirst(t.ctx, t.at, quest{
		within: func(w *worker, i int) bool { return t.inside(w.key(i)) },
		goal:   func(w *worker, i int) bool { return goal(w.expander, i) },
	})
	switch {
	case o.found == nil:
		t.err = cmp.Or(o.err, errLost)
	case o.found.violation != nil:
		t.other = o.found
	default:
		for n, to := range o.found.path[1:] {
			t.expand(t.at)
			for i := range t.successors {
				if bytes.Equal(t.key(i), to) && (n+2 < len(o.found.path) || goal(t.expander, i)) {
					t.hops, t.at = append(t.hops, t.hop(i)), to
					break
				}
			}
		}
	}
}

// hop leaves the expander with only some of the node's successors.
func (x *expander) hop(i int) hop {
	h := hop{to: slices.Clone(x.key(i)), neglected: x.neglected(i)}
	h.steps = x.stepsTo(i)
	return h
}

package slim

import (
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/analysis/imitate"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// mostPaths bounds the ways through a block. Spin stores no state within one, so it follows each to the end.
const mostPaths = 1024

// isUnwieldy reports a block that Spin would reject or run badly, as it would any longer one.
func (f *fuser) isUnwieldy(b *block) bool {
	return longestRun(b.inside) > mostInARow || slices.ContainsFunc(b.joined, f.mayHandOver) || f.hasManyPaths(b) ||
		!f.isLocal(b) && slices.ContainsFunc(b.joined, f.leadsToHinted)
}

func (f *fuser) isLocal(b *block) bool {
	return all(b.inside, func(e *model.Edge) bool { return f.locality.LocalEdge(b.owner, e) })
}

// longestRun returns the most edges that follow each other with no choice, and cannot block after the first.
func longestRun(edges []*model.Edge) int {
	longest, run := 0, 0
	for i, e := range edges {
		if run++; i == 0 || e.From != edges[i-1].To || len(e.From.Edges) > 1 || e.InDStep || e.Message != nil || e.Action == model.Guard {
			run = 1
		}
		longest = max(longest, run)
	}
	return longest
}

// leadsToHinted reports whether the next statement uses a channel whose other end has an xr or xs,
// which is unsafe against the middle of an atomic sequence.
func (f *fuser) leadsToHinted(e *model.Edge) bool {
	return slices.ContainsFunc(e.To.Edges, func(next *model.Edge) bool {
		return slices.ContainsFunc(f.channelsAt(next), func(number int) bool {
			other := f.traffic.Find(number, does(otherHalf(next)))
			return other != nil && f.exclusive(other.Channel)&imitate.EndOf(next.Action != model.Send) != 0
		})
	})
}

// hasManyPaths counts the free choices after the first step. One on a loop has no end of them.
func (f *fuser) hasManyPaths(b *block) bool {
	goesOn := map[*model.Edge]bool{}
	for _, e := range b.joined {
		goesOn[e] = true
	}
	var steps []step
	for _, e := range b.inside {
		if goesOn[e] = goesOn[e] || e.Control != model.Anyone; goesOn[e] {
			steps = append(steps, f.arcs[e]...)
		}
	}
	paths := map[*flow.Node]int{}
	var after func(arc *flow.Arc) int
	after = func(arc *flow.Arc) int {
		if n := arc.To; goesOn[arc.Edge] && paths[n] == 0 {
			free, guarded := 0, 1
			paths[n] = 1
			for _, next := range n.Arcs {
				if isFree(next.Edge) {
					free += after(next)
				} else {
					guarded = max(guarded, after(next))
				}
			}
			paths[n] = min(max(free, guarded), mostPaths+1)
		} else if !goesOn[arc.Edge] {
			return 1
		}
		return paths[arc.To]
	}
	return slices.ContainsFunc(steps, func(s step) bool { return after(s.Arc) > mostPaths }) ||
		slices.ContainsFunc(loopsAmong(steps), func(loop []step) bool {
			return slices.ContainsFunc(loop, func(s step) bool { return !s.Edge.InAtomic && isFree(s.Edge) && isFreeChoice(s.Edge.From) })
		})
}

// isFree reports whether a statement is executable whatever the values are.
func isFree(e *model.Edge) bool { return len(e.Yields) == 0 && machine.Exhaustive([]*model.Edge{e}) }

func isFreeChoice(at *model.Location) bool {
	return len(at.Edges) > 1 && slices.ContainsFunc(at.Edges, isFree)
}

// isStored reports whether Spin stores the state after an edge that some process takes.
func (f *fuser) isStored(e *model.Edge) bool { return len(f.arcs[e]) > 0 && !f.locality.Merges(e) }

// spoilt returns the locations at which Spin now lets a process go ahead of all others, and could not once it
// has to wait there in a block that is not local.
func (f *fuser) spoilt(b *block) []*model.Location {
	var spoilt []*model.Location
	if f.isLocal(b) {
		return nil
	}
	for _, e := range b.openers {
		spoilt = appendNew(spoilt, e.From)
	}
	return slices.DeleteFunc(spoilt, func(at *model.Location) bool { return !f.locality.LocalAt(b.owner, at) })
}

// isMergedInto reports whether Spin runs the first statement of a block with the one before, which the braces would stop.
func (f *fuser) isMergedInto(b *block) bool {
	return slices.ContainsFunc(b.openers, func(e *model.Edge) bool {
		return slices.ContainsFunc(f.incoming[e.From], func(before *model.Edge) bool { return before.Control == model.Anyone && f.locality.Merges(before) })
	})
}

// costs reports whether a block is likely to add states. A location that is spoilt costs none if it
// takes the place of others: all its options go on, with no wait, to a step that is not local.
func (f *fuser) costs(b *block) bool {
	spoilt := f.spoilt(b)
	if len(spoilt) == 0 || b.gathers {
		return f.isMergedInto(b) && countFunc(b.joined, f.isStored) < 2
	}
	if !all(spoilt, func(at *model.Location) bool { return f.leadsToGlobal(b.owner, at, lookAhead, isFreeChoice(at)) }) {
		return true
	}
	return f.isMergedInto(b)
}

// gathers reports whether a block joins two steps that are not local. That saves more than its first location can cost.
func (f *fuser) gathers(b *block) bool {
	joined, seen := map[*model.Edge]bool{}, map[*model.Location]bool{}
	for _, e := range b.joined {
		joined[e] = true
	}
	pending := slices.DeleteFunc(slices.Clone(b.inside), func(e *model.Edge) bool { return f.locality.LocalEdge(b.owner, e) })
	for ; len(pending) > 0; pending = pending[1:] {
		if e := pending[0]; joined[e] && !f.locality.LocalAt(b.owner, e.To) {
			return true
		} else if (joined[e] || e.Control != model.Anyone) && !seen[e.To] {
			seen[e.To], pending = true, append(pending, e.To.Edges...)
		}
	}
	return false
}

// lookAhead is how many local steps may come before that step.
const lookAhead = 4

func (f *fuser) leadsToGlobal(t *model.Proctype, at *model.Location, steps int, mayWait bool) bool {
	if !f.locality.LocalAt(t, at) {
		return mayWait || machine.Exhaustive(at.Edges)
	}
	return steps > 0 && len(at.Edges) > 0 && all(at.Edges, func(e *model.Edge) bool {
		return e.Message == nil && e.To.SpinState > at.SpinState && f.leadsToGlobal(t, e.To, steps-1, mayWait)
	})
}

// onlyRemoves reports whether a block takes away states and no chance of Spin's reduction, with or without hints.
func (f *fuser) onlyRemoves(b *block) bool {
	waits := func(e *model.Edge) bool { return slices.ContainsFunc(e.To.Edges, usesChannel) }
	return len(f.spoilt(b)) == 0 && !f.isMergedInto(b) && !slices.ContainsFunc(b.joined, waits)
}

func countFunc[T any](items []T, test func(T) bool) int {
	return len(slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !test(item) }))
}

package slim

import (
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/ranges"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/proof/prove"
)

// Slice leaves out the statements that bear on no checked property (Weiser 1984). A process gets
// through them in a few steps that nothing sees, so the models differ by stuttering alone.
var Slice = &Edit{
	kind: "slice", reason: "what is left out always ends, cannot fail, and writes only values that nothing reads",
	find: (*writer).proposeSlice, may: differences{dropSteps: true},
}

// The conditions of a slice, S1 to S6.
const (
	// S1. What is left out only computes and prints, and all paths through it meet.
	onePlace condition = 'S'<<8 + iota + 1
	// S2. It cannot block.
	unblocked
	// S3. It has no endless loop.
	ending
	// S4. What it writes is dead, once its own guards and indices count for nothing.
	deadWrites
	// S5. A model is stopped only if no verdict but that of its assertions is asked for.
	assertionsAlone
	// S6. Nothing in a model that is stopped can fail.
	faultless
)

// slice is what the edited model lacks.
type slice struct {
	gone   []*model.Edge
	passed []*model.Location // all their edges are dropped
}

// onlyComputes reports whether a statement does no more than to test, store and print data.
func onlyComputes(e *model.Edge) bool {
	storesChannel := slices.ContainsFunc(e.Stores, func(s model.Store) bool { return s.Target != nil && s.Target.IsChannel() })
	return (e.Action == model.Guard || e.Action == model.Else || isSimple(e)) && e.Spawn == nil && !storesChannel && !model.Outside.In(e)
}

// isSimple reports whether a statement is always executable, as the skip is that may take its place.
func isSimple(e *model.Edge) bool {
	return e.Action == model.Assign || e.Action == model.Print || doesNothing(e)
}

// isFiller reports whether a statement reads and writes nothing, and is always executable.
func isFiller(e *model.Edge) bool {
	return doesNothing(e) || e.Action == model.Print && len(e.Args) == 0
}

func (p *proof) rangesOf(ctx context.Context) *ranges.Ranges {
	if p.ranges == nil {
		p.ranges = ranges.Of(ctx, p.survey)
	}
	return p.ranges
}

// mayFail reports whether a statement may fail an assertion, an index or a division.
func (p *proof) mayFail(ctx context.Context, e *model.Edge) bool {
	return (e.Action == model.Assert || model.Contains(e, machine.MayBeUndefined)) && p.rangesOf(ctx).MayFail(e)
}

func (p *proof) mayBlock(ctx context.Context, at *model.Location) bool {
	return !machine.Exhaustive(at.Edges) && p.rangesOf(ctx).MayBlock(at)
}

// checkSlice proves that two states which agree on all that is live have the same moves, to two such
// states, once the original has gone through what is left out.
func (p *proof) checkSlice(ctx context.Context, s slice) error {
	if len(s.gone) == 0 {
		return nil
	}
	var inside []*model.Edge
	for _, at := range s.passed {
		if inside = append(inside, at.Edges...); p.mayBlock(ctx, at) && p.waived != unblocked {
			return p.refuse(unblocked, at.Edges[0].Span, "the process may wait at `%s`", at.Edges[0].Text)
		}
	}
	if e := p.rangesOf(ctx).Endless(inside); e != nil && p.waived != ending {
		return p.refuse(ending, e.Span, "the loop through `%s` is not proved to end", e.Text)
	}
	live, err := p.livenessWithout(ctx, p.dropped)
	if err != nil {
		return err
	}
	return firstError(s.gone, func(e *model.Edge) error {
		if p.mayFail(ctx, e) {
			return p.refuse(noFault, e.Span, "an index or a divisor in `%s` is not proved safe", e.Text)
		}
		if live.needs(e) {
			return p.refuse(deadWrites, e.Span, "what `%s` writes may still be read", e.Text)
		}
		return nil
	})
}

// needs reports whether a statement may write something that is live.
func (l *liveness) needs(e *model.Edge) bool {
	return slices.ContainsFunc(l.arcs[e], func(s step) bool {
		return slices.ContainsFunc(l.transfers[s.in.Index][s.ID].stores, func(stored store) bool {
			_, own := firstIn(l.own[s.in.Index][s.To.ID], stored.target)
			_, shared := firstIn(l.others[s.in.Index], stored.target)
			return own || shared
		})
	})
}

// checkLatePairs is condition 24 for a slice, in which a statement's place among the others changes.
func (p *proof) checkLatePairs(after *prove.Model) error {
	return firstError(p.model.Properties(p.visible.dropping), func(property *model.Property) error {
		old := setOf(p.model.LatePairs(property))
		edited := map[[2]*model.Edge]bool{}
		for _, pair := range after.LatePairs(after.Properties([]string{property.Name})[0]) {
			original := [2]*model.Edge{p.originals[pair[0]], p.originals[pair[1]]}
			if !old[original] || edited[original] {
				return p.refuseLate(property, pair[1])
			}
			edited[original] = true
		}
		// What is left out has been shown not to fail.
		return firstError(p.model.LatePairs(property), func(pair [2]*model.Edge) error {
			if !edited[pair] && !p.dropped[pair[1]] {
				return p.refuseLate(property, pair[1])
			}
			return nil
		})
	})
}

func setOf[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

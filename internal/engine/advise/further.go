package advise

import (
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/reduction/catalog"
)

// Further searches on from a recommendation, for some of its properties or with other kinds of
// alteration. The answer is about the step from there; Joined makes it one about the original.
func Further(ctx context.Context, from *Advice, options Options) *Advice {
	options.Keep = from.Kept
	more, err := suggest(ctx, from.Result, options, from.Counted)
	if err != nil || from.Original == nil {
		return &Advice{Result: from.Result}
	}
	s := &search{original: &version{Version: reduction.Version{Model: from.Original}}}
	for i := range more.Alterations {
		at := &more.Alterations[i].At
		*at = s.declarationOf(&version{Version: reduction.Version{Model: from.Final}}, s.inOriginal(*at, *at))
	}
	return more
}

// Joined returns two steps as one. Preservation is transitive.
func Joined(first, second *Advice) *Advice {
	both := *first
	both.Alterations = (&version{alterations: slices.Concat(first.Alterations, second.Alterations)}).sortedAlterations()
	both.Answers, both.Result, both.Final, both.Kept, both.TradeOffs = second.Answers, second.Result, second.Final, second.Kept, nil
	both.FairNeedsNoReduce, both.CutShort = first.FairNeedsNoReduce || second.FairNeedsNoReduce, second.CutShort
	both.Steps = slices.Concat(first.Steps, second.Steps)
	both.Counted, both.DeadlocksSoon = second.Counted, second.DeadlocksSoon
	both.Rejected, both.Doubtful, both.Untouched = second.Rejected, second.Doubtful, second.Untouched
	if both.Gain = second.Gain; len(first.Alterations) > 0 {
		g, was := &both.Gain, first.Gain
		g.StatesBefore, g.ExactBefore, g.BytesBefore = was.StatesBefore, was.ExactBefore, was.BytesBefore
		if g.Ratio, g.AtLeast, g.OnlyBytes = 0, was.AtLeast && g.ExactAfter, g.OnlyBytes && was.OnlyBytes; g.StatesAfter > 0 {
			g.Ratio = float64(g.StatesBefore) / float64(g.StatesAfter)
		}
	}
	return &both
}

// kindsWith returns those of the kinds asked for (nil for all) whose traits pass a test. An alteration that is in no catalog has none.
func kindsWith(only []Kind, wanted func(reduction.Traits) bool) []Kind {
	return slices.DeleteFunc(AllKinds(), func(kind Kind) bool {
		var traits reduction.Traits
		for _, r := range catalog.All() {
			if r.Traits().Kind == kind {
				traits = r.Traits()
			}
		}
		return only != nil && !slices.Contains(only, kind) || !wanted(traits)
	})
}

package channels

import (
	"context"
	"errors"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/structure"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
)

// Drop removes the channels that nothing uses. That renumbers the others, which a model can
// observe, so it needs a proof like any other alteration.
type Drop struct{ reduction.Structural }

// Traits implements reduction.Reduction.
func (Drop) Traits() reduction.Traits {
	return reduction.Traits{Kind: "drop", Payoff: reduction.FewerBytes, Exclusive: true}
}

// Find implements reduction.Reduction.
func (Drop) Find(_ context.Context, v reduction.Version, s reduction.Setting) []reduction.Candidate {
	var found []reduction.Candidate
	for _, unused := range unusedDeclarations(v.Model.Survey, s) {
		if dropped, edits := droppable(v, unused); len(edits) > 0 {
			c := v.About(dropped...)
			if c.Edits, c.Detail = edits, "never used"; v.Draft != v.Draft.Original() {
				c.Detail = "not used after the other alterations"
			}
			found = append(found, c)
		}
	}
	return found
}

// droppable leaves out the channels that are still mentioned, or stand in the middle of an array.
func droppable(v reduction.Version, unused []*model.Channel) ([]*model.Channel, []rewrite.Edit) {
	for len(unused) > 0 {
		edits, err := rewrite.Drop(v.Draft, v.Model.Survey, unused)
		why, refused := errors.AsType[*rewrite.Inexpressible](err)
		if !refused {
			return unused, edits
		}
		rest := slices.DeleteFunc(slices.Clone(unused), func(ch *model.Channel) bool { return slices.Contains(why.Channels, ch) })
		if len(rest) == len(unused) {
			break
		}
		unused = rest
	}
	return nil, nil
}

// unusedDeclarations returns the unused channels: all of them together, and then by variable.
func unusedDeclarations(survey *flow.Survey, s reduction.Setting) [][]*model.Channel {
	used := map[*model.Channel]bool{}
	for _, site := range survey.Traffic(survey.Program.Properties...) {
		for _, ch := range survey.Declared(site.Channels) {
			used[ch] = true
		}
	}
	var groups [][]*model.Channel
	for _, ch := range structure.Channels(survey.Program) {
		if used[ch] || s.Keep.Channel(ch) || !survey.Complete {
			continue
		}
		if len(groups) == 0 || groups[len(groups)-1][0].Var != ch.Var {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], ch)
	}
	if len(groups) > 1 {
		groups = slices.Insert(groups, 0, slices.Concat(groups...))
	}
	return groups
}

package advise

import (
	"errors"
	"slices"

	"github.com/chanopt/chanopt/internal/machine"
	"github.com/chanopt/chanopt/internal/model"
	"github.com/chanopt/chanopt/internal/rewrite"
	"github.com/chanopt/chanopt/internal/structure"
)

// dropUnused removes the channels that nothing uses. That renumbers the others, which a model can
// observe, so it needs a proof like any other alteration.
func (s *search) dropUnused() {
	if !s.allows(Drop) {
		return
	}
	for _, unused := range s.unusedDeclarations(s.best) {
		from := s.best
		edits, err := rewrite.Drop(from.draft, from.model.Survey, unused)
		// Some may still be mentioned, or stand in the middle of an array.
		for why := (*rewrite.Inexpressible)(nil); errors.As(err, &why); {
			rest := slices.DeleteFunc(slices.Clone(unused), func(ch *model.Channel) bool { return slices.Contains(why.Channels, ch) })
			if len(rest) == 0 || len(rest) == len(unused) {
				break
			}
			unused = rest
			edits, err = rewrite.Drop(from.draft, from.model.Survey, unused)
		}
		if err != nil || len(edits) == 0 {
			continue
		}
		made := s.alteration(from, Drop, unused)
		made.Detail = "never used"
		if v, err := from.edited(s.ctx, edits, made); err == nil && s.proveText(from, v) == nil {
			s.best = v
			return
		}
	}
}

// unusedDeclarations returns the unused channels: all of them together, and then by variable.
func (s *search) unusedDeclarations(v *version) [][]*model.Channel {
	survey := v.model.Survey
	traffic, watched := trafficOf(survey), map[*model.Channel]bool{}
	for _, property := range survey.Program.Properties {
		machine.WalkProperty(property, func(e *model.Expr) {
			if e.IsChannel() {
				for _, ch := range declarationsAt(survey, e) {
					watched[ch] = true
				}
			}
		})
	}
	var groups [][]*model.Channel
	for _, ch := range structure.Channels(survey.Program) {
		if t := traffic[ch]; len(t.senders)+len(t.receivers) > 0 || t.tested || watched[ch] || s.keeps(ch) || !survey.Complete {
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

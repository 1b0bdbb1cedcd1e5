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
// observe, so it needs a proof like any other alteration. It saves no states, and so gets the least effort.
func (s *search) dropUnused() {
	if !s.allows(Drop) || s.dropsAreHard {
		return
	}
	from := s.best
	for _, unused := range s.unusedDeclarations(from) {
		dropped, edits := droppable(from, unused)
		if len(edits) == 0 {
			continue
		}
		made := s.alteration(from, Drop, dropped)
		made.Detail = "never used"
		v, err := from.edited(s.ctx, edits, made)
		if err != nil {
			continue
		}
		promising := s.promising
		f := s.proveTextIn(1, from, v)
		if s.promising = promising; f == nil {
			s.best = v
			return
		}
		if s.dropsAreHard = f.Promising; s.dropsAreHard {
			return
		}
	}
}

// droppable leaves out the channels that are still mentioned, or stand in the middle of an array.
func droppable(v *version, unused []*model.Channel) ([]*model.Channel, []rewrite.Edit) {
	for len(unused) > 0 {
		edits, err := rewrite.Drop(v.draft, v.model.Survey, unused)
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

package lockstep

import (
	"cmp"
	"slices"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/check/step"
	"github.com/chanopt/chanopt/internal/check/survey"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/structure"
)

const nodeBytes = 150 // beside its key

// Fits checks that no move can tell the two models apart.
func Fits(s *step.Step) error {
	c, err := align(s)
	if err != nil {
		return err
	}
	w := c.wire()
	if s.OneGraph = w != nil; len(c.Searches) == 0 {
		return c.count(w)
	}
	c.Searches[0].Immortal = false
	p, first, err := c.newPair(0, c.Searches[0])
	account := budget.Open(s.Ctx)
	defer account.Close()
	seen := map[string]bool{first: true}
	for pending := []string{first}; err == nil && len(pending) > 0; pending = pending[1:] {
		p.strict = true
		p.expand(pending[0])
		for _, t := range p.found {
			for node := range t.outcomes {
				if !seen[node] {
					seen[node], pending = true, append(pending, node)
				}
			}
			err = cmp.Or(err, t.lost)
		}
		err = cmp.Or(budget.Err(s.Ctx), err, p.only, account.Reserve(int64(len(pending[0])+nodeBytes)))
	}
	return err
}

// count checks that no altered buffer is asked to hold more than fits in both models.
func (c *comparison) count(w wiring) error {
	if w == nil {
		return step.Rejectf("wiring", "the channels do not correspond one to one")
	}
	m := c.Before
	for _, ch := range structure.Channels(m.Program) {
		if w[ch] == nil || w[ch].Capacity == ch.Capacity {
			continue
		} else if !m.Complete {
			return step.Reject("survey", ch.Span, "it is not known who uses this channel")
		}
		for _, live := range m.Layout.Channels {
			room, uses := min(ch.Capacity, w[ch].Capacity), m.Uses(int(live.Number), c.Of(m)...)
			if slices.ContainsFunc(uses, func(u *survey.Use) bool {
				return u.Query != nil && (u.Query.Op == model.OpFull || u.Query.Op == model.OpNotFull)
			}) {
				room--
			}
			if live.Decl == ch && len(uses) > 0 && (room <= 0 || !m.Holds(c.Ctx, int(live.Number), room, c.Lossy)) {
				return step.Reject("F1", ch.Span, "%s may be asked to hold more than %d messages", ch.Name(), max(room, 0))
			}
		}
	}
	return nil
}

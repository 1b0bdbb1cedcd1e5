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
	c := align(s)
	if s.OneGraph = c.wiring != nil; len(c.Searches) == 0 {
		c.count()
		return nil
	}
	c.Searches[0].Immortal = false
	p, first := c.newPair(0, c.Searches[0])
	account, seen := budget.Open(s.Ctx), map[string]bool{first: true}
	defer account.Close()
	p.strict = true
	for pending := []string{first}; len(pending) > 0; pending = pending[1:] {
		_, _ = p.expand(pending[0]) // with the same steps on both sides, the ends are the same
		step.Must(cmp.Or(budget.Err(s.Ctx), p.only, account.Reserve(int64(len(pending[0])+nodeBytes))))
		for _, t := range p.found {
			step.Must(t.lost)
			for node := range t.outcomes {
				if !seen[node] {
					seen[node], pending = true, append(pending, node)
				}
			}
		}
	}
	return nil
}

// count checks that no altered buffer is asked to hold more than fits in both models.
func (c *comparison) count() {
	step.Need(c.wiring != nil, "wiring", step.Nowhere, "the channels do not correspond one to one")
	m := c.Before
	for _, ch := range structure.Channels(m.Program) {
		twin := c.wiring[ch]
		if twin == nil || twin.Capacity == ch.Capacity {
			continue
		}
		step.Need(m.Complete, "F1", ch.Span, "it is not known who uses this channel")
		for _, live := range m.Layout.Channels {
			room, uses := min(ch.Capacity, twin.Capacity), m.Uses(int(live.Number), c.Of(m)...)
			if slices.ContainsFunc(uses, testsFullness) {
				room--
			}
			step.Need(live.Decl != ch || len(uses) == 0 || room > 0 && m.Holds(c.Ctx, int(live.Number), room, c.Lossy),
				"F1", ch.Span, "%s may be asked to hold more than %d messages", ch.Name(), max(room, 0))
		}
	}
}

func testsFullness(u *survey.Use) bool {
	return u.Query != nil && (u.Query.Op == model.OpFull || u.Query.Op == model.OpNotFull)
}

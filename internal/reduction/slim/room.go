package slim

import (
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/structure"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/search/verify"
	"github.com/chanopt/chanopt/internal/text/source"
)

// hope has the channels that are taken to be never full, until a search of the edited model has shown it.
//
// Give those channels unlimited room, in both models. The fusion is then exact, provided that no other
// fact that it rests on depends on a capacity. It only brings their sends forward and puts their receives
// off, so each run of the original has one in the edited model that ends with at least as many messages.
// If the edited model never needs more room than is declared, the original does not either.
type hope struct {
	used, dashed map[int]bool // by the ID of the declaration
}

func newHope(dashed map[int]bool) *hope { return &hope{map[int]bool{}, dashed} }

// isRoomy reports whether no send finds a channel full, or takes that on hope.
func (m *mobility) isRoomy(ctx context.Context, number int) bool {
	if m.hope == nil {
		return m.neverFull(ctx, number)
	}
	if m.isCounted(number) {
		return true
	}
	declared := m.survey.Channel(number).Decl
	measured := slices.ContainsFunc(m.traffic, func(u *flow.Site) bool {
		return u.Query != nil && (u.Query.Op == model.OpFull || u.Query.Op == model.OpNotFull) && slices.Contains(m.survey.Declared(u.Channels), declared)
	})
	if m.hope.dashed[declared.ID] || declared.Capacity == 0 || measured || m.overlap.RestsOn(number) {
		return false
	}
	m.hope.used[declared.ID] = true
	return true
}

// search reports whether the edited model bears the hope out. If not, one more channel is dashed.
func (h *hope) search(ctx context.Context, after *model.Program, options verify.Options) (bool, error) {
	watch := verify.Watch{Lengths: map[*model.Channel]int{}}
	options.Structure, options.Merge = structure.Declared(after), verify.Unmerged
	for _, c := range structure.Channels(after) {
		if h.used[c.ID] {
			watch.Lengths[c], options.Structure = c.Capacity, options.Structure.Resize(c.Capacity+1, c.ID)
		}
	}
	if len(watch.Lengths) == 0 {
		return true, nil
	}
	full, err := verify.Never(ctx, after, watch, options)
	if full != nil {
		h.dashed[full.Channel.ID] = true
	}
	return full == nil && err == nil, err
}

// checkOnHope is checkProgram with all the room that a search of the edited model can show.
func (p *proof) checkOnHope(ctx context.Context, after *prove.Model) error {
	for dashed := map[int]bool{}; ; {
		h := newHope(dashed)
		p.assume(false, h)
		if err := p.checkProgram(ctx, after.Program); err != nil || p.waived == searchedRoom {
			return err
		}
		if borne, err := h.search(ctx, after.Program, verify.Options{Lossy: p.setting.Lossy}); borne {
			return nil
		} else if err != nil {
			return &DoubtError{source.Errorf(startOf(after.Program), "the search that was to show that no mailbox is ever full did not finish: %v", err)}
		}
	}
}

package advise

import (
	"cmp"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/analysis/hints"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
)

// unit is buffered channels that are treated alike: the elements of an array, in all instances.
type unit struct {
	channels []*model.Channel
	// exchanges is set if something is both sent to it and received from it.
	exchanges  bool
	takesHints bool
	// unfinishedSend is a send with more of its atomic sequence after it, which no reordering makes a rendezvous.
	unfinishedSend *model.Edge
	// peek is a poll or a copying receive.
	peek *flow.Use
}

func (u unit) ids() []int { return idsOf(u.channels) }

func idsOf(channels []*model.Channel) []int {
	ids := make([]int, len(channels))
	for i, ch := range channels {
		ids[i] = ch.ID
	}
	return ids
}

func (st *stage) findUnits() []unit {
	survey := st.from.Model.Survey
	hinted := map[*model.Channel]bool{}
	for _, offer := range hints.Opportunities(survey, st.hintOptions()) {
		for _, claim := range offer.Claims {
			hinted[survey.Channel(claim.Channel).Decl] = hinted[survey.Channel(claim.Channel).Decl] || offer.Gains && st.allows(Exclusive)
		}
	}
	for _, t := range survey.Program.Proctypes {
		for _, hint := range t.Hints {
			for _, ch := range survey.DeclaredAt(hint.Channel) {
				hinted[ch] = true
			}
		}
	}
	traffic := trafficOf(survey)
	var units []unit
	for _, ch := range st.channels {
		if ch.Capacity == 0 || st.from.Keep.Channel(ch) || !rewrite.MayResize(st.from.Draft, ch) {
			continue
		}
		if len(units) == 0 || units[len(units)-1].channels[0].Var != ch.Var {
			units = append(units, unit{})
		}
		u := &units[len(units)-1]
		u.channels, u.takesHints = append(u.channels, ch), u.takesHints || hinted[ch]
		u.exchanges = u.exchanges || len(traffic[ch].senders) > 0 && len(traffic[ch].receivers) > 0
		u.unfinishedSend = cmp.Or(u.unfinishedSend, traffic[ch].unfinishedSend)
		u.peek = cmp.Or(u.peek, traffic[ch].peek)
	}
	return units
}

package advise

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chanopt/chanopt/internal/analysis/hints"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/structure"
)

// untouched says, for each declaration that keeps its structure, why. Each element is judged alone,
// and only those with the same reason share a sentence.
func (s *search) untouched() []Rejection {
	type group struct {
		channels []*model.Channel
		reason   string
		hint     string // why one of them takes none
	}
	var groups []*group
	survey := s.original.Model.Survey
	judge, traffic, sentTo := hints.New(survey, s.hintOptions()), trafficOf(survey), map[*model.Var]bool{}
	for ch, t := range traffic {
		sentTo[ch.Var] = sentTo[ch.Var] || len(t.senders) > 0 || !survey.Complete
	}
	for _, ch := range structure.Channels(s.original.Model.Program) {
		if s.alters(ch) {
			continue
		}
		reason, tried := s.whyUntouched(ch, sentTo[ch.Var])
		at := slices.IndexFunc(groups, func(g *group) bool { return g.channels[0].Var == ch.Var && g.reason == reason })
		if at < 0 {
			at, groups = len(groups), append(groups, &group{reason: reason})
		}
		g := groups[at]
		if g.channels = append(g.channels, ch); g.hint == "" && tried && s.allows(Exclusive) && s.ctx.Err() == nil {
			g.hint = whyNoHint(s.original, ch, judge)
		}
	}
	var all []Rejection
	for _, g := range groups {
		a := s.alteration(s.original, "", g.channels)
		if strings.Contains(a.Summary, ", ") {
			a.Summary = "each of " + a.Summary
		}
		all = append(all, Rejection{Channels: a.Channels, Reason: a.Summary + " " + g.reason + g.hint, At: a.At})
	}
	return all
}

// alters reports whether the recommendation gives a channel of the original another structure, or does without it.
func (s *search) alters(ch *model.Channel) bool {
	names := s.original.ChannelNames(ch)
	stays := slices.ContainsFunc(structure.Channels(s.best.Model.Program), func(other *model.Channel) bool {
		return qualified(other.Var, other.Name()) == qualified(ch.Var, ch.Name()) && other.Capacity == ch.Capacity
	})
	return !s.original.Keep.Channel(ch) && (!stays || slices.ContainsFunc(s.best.alterations, func(a Alteration) bool {
		return !a.OfStatements && containsAll(a.Channels, names)
	}))
}

// whyUntouched also reports whether the search has dealt with the channel.
func (s *search) whyUntouched(ch *model.Channel, sentTo bool) (reason string, tried bool) {
	switch o := s.notes.obstacle; {
	case s.original.Keep.Channel(ch):
		return "is kept, as asked", false
	case ch.Capacity == 0:
		return "is a rendezvous already, and holds no messages", false
	case o != nil && s.best == s.baseline:
		return fmt.Sprintf("is left alone: %s (line %d)", o.Cause, o.At.Position().Line), false
	case !sentTo:
		return "is never sent to, so it adds no states", false
	}
	reason = "keeps its " + slotCount(ch.Capacity)
	names := s.original.ChannelNames(ch)
	own := slices.DeleteFunc(slices.Clone(s.notes.rejections), func(r rejection) bool {
		return r.Kind != Shorten && r.Kind != Rendezvous || !containsAll(r.Channels, names)
	})
	switch {
	case slices.ContainsFunc(own, func(r rejection) bool { return r.gainsNone }):
		reason += ", as a smaller one saves Spin nothing"
	case len(own) > 0:
		reason += ", as no smaller one was proved"
	case s.curtailed:
		reason += ", as the model is too small to be worth a longer search"
	case s.hurried || s.ctx.Err() != nil:
		reason += ", as the budget ran out before its turn"
	}
	return reason, true
}

// whyNoHint returns a clause about one live channel of the declaration, by its name if there are others.
func whyNoHint(v *version, ch *model.Channel, judge *hints.Judge) string {
	for _, live := range v.Model.Survey.Layout.Channels {
		if number := int(live.Number); live.Decl == ch && judge.WhyNot(number, true) != "" && judge.WhyNot(number, false) != "" {
			name := "it"
			if ch.Var.Size > 1 || len(v.ChannelNames(ch)) > 1 {
				name = v.Model.Survey.ChannelName(number)
			}
			return "; " + name + " cannot take xr or xs: " + judge.WhyNot(number, false)
		}
	}
	return ""
}

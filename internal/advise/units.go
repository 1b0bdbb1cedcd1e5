package advise

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/chanopt/chanopt/internal/flow"
	"github.com/chanopt/chanopt/internal/hints"
	"github.com/chanopt/chanopt/internal/model"
	"github.com/chanopt/chanopt/internal/structure"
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

func (u unit) ids() []int {
	ids := make([]int, len(u.channels))
	for i, ch := range u.channels {
		ids[i] = ch.ID
	}
	return ids
}

func (st *stage) findUnits() []unit {
	survey := st.from.model.Survey
	hinted := map[*model.Channel]bool{}
	for _, offer := range hints.Opportunities(survey, st.hintOptions()) {
		for _, claim := range offer.Claims {
			hinted[survey.Channel(claim.Channel).Decl] = hinted[survey.Channel(claim.Channel).Decl] || offer.Gains && st.allows(Exclusive)
		}
	}
	for _, t := range survey.Program.Proctypes {
		for _, hint := range t.Hints {
			for _, ch := range declarationsAt(survey, hint.Channel) {
				hinted[ch] = true
			}
		}
	}
	traffic := trafficOf(survey)
	var units []unit
	for _, ch := range st.channels {
		if ch.Capacity == 0 || st.keeps(ch) {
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

// declarationsAt returns the declared channels that an expression may mean.
func declarationsAt(s *flow.Survey, channel *model.Expr) []*model.Channel {
	var found []*model.Channel
	for _, number := range flow.Numbers(s.At(channel)) {
		if ch := s.Channel(number).Decl; !slices.Contains(found, ch) {
			found = append(found, ch)
		}
	}
	return found
}

// traffic is who uses a declared channel.
type traffic struct {
	senders, receivers []string
	// tested is set if a process asks about its contents.
	tested bool
	// addressed is set if every receive compares a field.
	addressed      bool
	unfinishedSend *model.Edge
	peek           *flow.Use
}

func trafficOf(s *flow.Survey) map[*model.Channel]*traffic {
	all := map[*model.Channel]*traffic{}
	for _, ch := range structure.Channels(s.Program) {
		all[ch] = &traffic{addressed: true}
	}
	for _, in := range s.Instances {
		for arc := range in.AllArcs() {
			for i := range arc.Uses {
				for _, number := range flow.Numbers(s.Resolve(&arc.Uses[i].Source)) {
					all[s.Channel(number).Decl].add(in.Name(), &arc.Uses[i])
				}
			}
		}
	}
	return all
}

func (t *traffic) add(instance string, use *flow.Use) {
	if _, sure := use.Source.Known(); sure && use.Message() != nil && (use.Role == flow.Tests || use.Message().Copy) {
		t.peek = cmp.Or(t.peek, use)
	}
	switch use.Role {
	case flow.Tests:
		t.tested = true
	case flow.Sends:
		if use.Edge.Control != model.Anyone && t.unfinishedSend == nil {
			t.unfinishedSend = use.Edge
		}
		if !slices.Contains(t.senders, instance) {
			t.senders = append(t.senders, instance)
		}
	case flow.Receives:
		t.addressed = t.addressed && slices.ContainsFunc(use.Message().Fields, func(f model.Field) bool { return f.Value != nil })
		if !slices.Contains(t.receivers, instance) {
			t.receivers = append(t.receivers, instance)
		}
	}
}

// keeps reports whether the user asked to leave a channel alone.
func (s *search) keeps(ch *model.Channel) bool {
	return slices.ContainsFunc(s.Keep, func(name string) bool { return isNamed(ch, name) })
}

func (s *search) keepsAny(channels []*model.Channel) bool {
	return slices.ContainsFunc(channels, s.keeps)
}

// isNamed accepts an element, its array or struct, and a local as it is declared or as answers name it.
func isNamed(ch *model.Channel, name string) bool {
	if ch.Var.Owner != nil {
		name = withoutOwner(name, ch.Var.Owner.Name)
	}
	return name == ch.Name() || name == ch.Var.Name || name == ch.Var.Path[0].Name
}

func checkKeep(p *model.Program, names []string) error {
	for _, name := range names {
		if !slices.ContainsFunc(structure.Channels(p), func(ch *model.Channel) bool { return isNamed(ch, name) }) {
			return fmt.Errorf("the model declares no channel %q to keep", name)
		}
	}
	return nil
}

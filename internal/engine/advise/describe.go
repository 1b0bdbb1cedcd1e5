package advise

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/structure"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/text/source"
)

// alteration starts the description of a change to some channels of a version.
func (s *search) alteration(v *version, kind Kind, channels []*model.Channel) Alteration {
	return s.alterationOf(v, reduction.Traits{Kind: kind}, v.About(channels...))
}

func (s *search) alterationOf(v *version, t reduction.Traits, c reduction.Candidate) Alteration {
	return Alteration{
		Kind: t.Kind, OfStatements: t.OfStatements, Channels: c.Channels, Summary: c.Summary, Detail: c.Detail, Warning: c.Warning,
		Discards: discards(t, c),
		At:       s.declarationOf(v, s.inOriginal(c.At, c.At)),
	}
}

// discards counts an edit that a trail can show, since a reset before a printf undoes an assignment as a slice does.
func discards(t reduction.Traits, c reduction.Candidate) bool { return t.Discards || c.Warning != "" }

// declarationOf returns where the user declared the channel that a version declares at a place. It
// returns the place itself if that declares none, or one that an edit has made.
func (s *search) declarationOf(v *version, at source.Span) source.Span {
	for _, ch := range structure.Channels(v.Model.Program) {
		if ch.Span != at {
			continue
		}
		for _, original := range structure.Channels(s.original.Model.Program) {
			if a, b := original.Var, ch.Var; a.Name == b.Name && (a.Owner == nil) == (b.Owner == nil) && (a.Owner == nil || a.Owner.Name == b.Owner.Name) {
				return original.Span
			}
		}
	}
	return at
}

// inOriginal returns the place in the user's own text of a statement of any version: the nearest
// one in the same file that reads the same.
func (s *search) inOriginal(at, otherwise source.Span) source.Span {
	if at == (source.Span{}) {
		return otherwise
	}
	place, text := at.Position(), at.Text()
	best, distance := at, -1
	consider := func(span source.Span) {
		other := span.Position()
		if d := max(other.Line-place.Line, place.Line-other.Line); other.File == place.File && (distance < 0 || d < distance) && span.Text() == text {
			best, distance = span, d
		}
	}
	for _, t := range s.original.Model.Program.Proctypes {
		for _, e := range t.Edges {
			consider(e.Span)
		}
		for _, hint := range t.Hints {
			consider(hint.Span)
		}
	}
	return best
}

func slotCount(n int) string { return english.Plural(n, "slot", "") }

// describe lists what a structure changes: by buffer for what is shared, and by declaration for the rest.
func (p *prover) describe(to structure.Structure) []Alteration {
	traffic := trafficOf(p.from.Model.Survey)
	var all []Alteration
	told := make([]bool, len(p.channels))
	for _, first := range p.channels {
		capacity, shared := to.Capacity(first.ID), len(to.Sharers(first.ID)) > 1
		if told[first.ID] || !shared && capacity == first.Capacity {
			continue
		}
		group := slices.DeleteFunc(slices.Clone(p.channels), func(ch *model.Channel) bool {
			if shared {
				return to[ch.ID].Carrier != to[first.ID].Carrier
			}
			return ch.Var != first.Var || to.Capacity(ch.ID) != capacity || len(to.Sharers(ch.ID)) > 1
		})
		for _, ch := range group {
			told[ch.ID] = true
		}
		a := p.alteration(p.from, Shorten, group)
		switch a.Detail = endpoints(group, traffic); {
		case shared:
			a.Kind, a.Summary = Share, sharingSummary(group, to[first.ID])
		case capacity == 0:
			a.Kind, a.Summary = Rendezvous, a.Summary+": was "+slotCount(first.Capacity)
		default:
			a.Summary += fmt.Sprintf(": %s to %d", slotCount(first.Capacity), capacity)
		}
		all = append(all, a)
	}
	return all
}

func sharingSummary(group []*model.Channel, buffer structure.Placement) string {
	summary := reduction.ListChannels(group[:1]) + " with " + reduction.ListChannels(group[1:])
	if slices.ContainsFunc(group, func(ch *model.Channel) bool { return ch.Capacity != buffer.Capacity }) {
		summary += ", in " + slotCount(buffer.Capacity)
	}
	if buffer.Tagged {
		summary += ", with tags"
	}
	return summary
}

// endpoints names who sends and who receives, by proctype where there are many.
func endpoints(channels []*model.Channel, traffic map[*model.Channel]*traffic) string {
	var senders, receivers []string
	for _, ch := range channels {
		senders, receivers = append(senders, traffic[ch].senders...), append(receivers, traffic[ch].receivers...)
	}
	from, to := listInstances(senders), listInstances(receivers)
	switch {
	case from == "" || to == "":
		return ""
	case from == to && strings.Count(from, ", ") == 1:
		return strings.Replace(from, ", ", " <-> ", 1)
	case from == to:
		return "among " + from
	}
	return from + " -> " + to
}

func listInstances(names []string) string {
	const most = 2
	slices.Sort(names)
	names = slices.Compact(names)
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	var parts []string
	for i := 0; i < len(names); {
		proctype, _, _ := strings.Cut(names[i], ":")
		count := 1
		for i+count < len(names) && strings.HasPrefix(names[i+count], proctype+":") {
			count++
		}
		if parts = append(parts, names[i]); count > 1 {
			parts[len(parts)-1] = fmt.Sprintf("%d x %s", count, proctype)
		}
		i += count
	}
	return strings.Join(parts, ", ")
}

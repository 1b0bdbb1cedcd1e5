package advise

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chanopt/chanopt/internal/cost"
	"github.com/chanopt/chanopt/internal/hints"
	"github.com/chanopt/chanopt/internal/model"
	"github.com/chanopt/chanopt/internal/prove"
	"github.com/chanopt/chanopt/internal/structure"
)

// notes are what the search learns on the way, for the answer to say what was not done and why.
type notes struct {
	// obstacle is what keeps the whole model from being altered.
	obstacle   *prove.Stop
	rejections []rejection
	doubtful   []Alteration
	blocked    []blocked
}

// rejection is a Rejection with the capacity that was tried, if it is about one.
type rejection struct {
	Rejection
	capacity int
}

func (n *notes) reject(r Rejection) { n.add(rejection{r, -1}) }

// add keeps one note of each kind for the same channels: the latest, and the one nearest to what was proved.
func (n *notes) add(r rejection) {
	at := slices.IndexFunc(n.rejections, func(old rejection) bool { return old.Kind == r.Kind && slices.Equal(old.Channels, r.Channels) })
	if at < 0 {
		n.rejections = append(n.rejections, r)
	} else if r.capacity >= n.rejections[at].capacity {
		n.rejections[at] = r
	}
}

func (n *notes) doubt(alterations []Alteration) {
	for _, a := range alterations {
		if !slices.ContainsFunc(n.doubtful, a.same) {
			n.doubtful = append(n.doubtful, a)
		}
	}
}

func (f *failure) because() string {
	if f.property == "" || f.property == deadlock {
		return f.Cause
	}
	return "for " + f.property + ", " + f.Cause
}

// verb is honest about a proof that merely ran out of effort.
func (f *failure) verb() string {
	if f.Promising || f.OutOfEffort && len(f.Channels) == 0 {
		return "was not proved able to"
	}
	return "cannot"
}

func (p *prover) noteTooShort(channels []*model.Channel, capacity int, f *failure) {
	if p.trying.Err() != nil {
		return
	}
	a := p.alteration(p.from, Shorten, channels)
	what := "do with " + slotCount(capacity)
	if capacity == 0 {
		a.Kind, what = Rendezvous, "be a rendezvous"
	}
	reason := fmt.Sprintf("%s %s %s: %s", a.Summary, f.verb(), what, f.because())
	p.notes.add(rejection{Rejection{a.Kind, a.Channels, reason, p.inOriginal(f.At, a.At)}, capacity})
}

// noteUnshared tells of the first group only, which is the most tempting.
func (p *prover) noteUnshared(channels []*model.Channel, f *failure) {
	if p.trying.Err() == nil && !slices.ContainsFunc(p.notes.rejections, func(r rejection) bool { return r.Kind == Share }) {
		a := p.alteration(p.from, Share, channels)
		p.notes.reject(Rejection{Share, a.Channels, fmt.Sprintf("%s %s share one buffer: %s", a.Summary, f.verb(), f.because()), p.inOriginal(f.At, a.At)})
	}
}

func (s *search) noteUnproved(alterations []Alteration, f *failure) {
	if a := alterations[0]; s.ctx.Err() == nil {
		s.notes.reject(Rejection{a.Kind, a.Channels, fmt.Sprintf("%s %s was not proved: %s", a.Kind, a.Summary, f.because()), s.inOriginal(f.At, a.At)})
	}
}

func (s *search) noteNoGain(alterations []Alteration, c cost.Comparison) {
	if c.Verdict == cost.Doubtful {
		if s.ctx.Err() == nil {
			s.notes.doubt(alterations)
		}
		return
	}
	effect := "Spin would store as many states"
	if c.Verdict == cost.Worse && c.Ratio > 1 {
		effect = fmt.Sprintf("Spin would store about %.3g times as many states (estimate)", c.Ratio)
	}
	for _, a := range alterations {
		// A lesser change to channels that the best version alters anyway tempts nobody.
		outdone := slices.ContainsFunc(s.best.alterations, func(made Alteration) bool { return containsAll(made.Channels, a.Channels) })
		if (a.Kind != Exclusive || len(alterations) == 1) && (!outdone || a.Kind == Rendezvous || a.Kind == Share) {
			s.notes.reject(Rejection{a.Kind, a.Channels, fmt.Sprintf("%s %s is proved, but %s", a.Kind, a.Summary, effect), a.At})
		}
	}
}

// rejected leaves out what the recommendation did after all, and single elements of an array that is told of whole.
func (s *search) rejected() []Rejection {
	s.notes.doubtful = slices.DeleteFunc(s.notes.doubtful, func(a Alteration) bool { return slices.ContainsFunc(s.best.alterations, a.same) })
	var kept []Rejection
	for _, r := range s.notes.rejections {
		covered := slices.ContainsFunc(s.notes.rejections, func(whole rejection) bool {
			return whole.Kind == r.Kind && len(whole.Channels) > len(r.Channels) && containsAll(whole.Channels, r.Channels)
		})
		if !covered && !s.overtakes(r) {
			kept = append(kept, r.Rejection)
		}
	}
	return kept
}

// overtakes reports whether the recommendation has made the alteration, or has none of the channels left.
func (s *search) overtakes(r rejection) bool {
	if r.capacity < 0 {
		return slices.ContainsFunc(s.best.alterations, func(a Alteration) bool {
			return (a.Kind == r.Kind || a.Kind == Rendezvous) && containsAll(a.Channels, r.Channels)
		})
	}
	return !slices.ContainsFunc(structure.Channels(s.best.model.Program), func(ch *model.Channel) bool {
		return ch.Capacity > r.capacity && containsAll(r.Channels, channelNames(s.best, ch))
	})
}

func containsAll(all, some []string) bool {
	return !slices.ContainsFunc(some, func(name string) bool { return !slices.Contains(all, name) })
}

// untouched says, for each declaration that keeps its structure, why.
func (s *search) untouched() []Rejection {
	var groups [][]*model.Channel
	for _, ch := range structure.Channels(s.original.model.Program) {
		names := channelNames(s.original, ch)
		if slices.ContainsFunc(s.best.alterations, func(a Alteration) bool { return !a.Kind.EditsStatements() && containsAll(a.Channels, names) }) {
			continue
		}
		if last := len(groups) - 1; last < 0 || groups[last][0].Var != ch.Var || s.keeps(groups[last][0]) != s.keeps(ch) {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], ch)
	}
	var all []Rejection
	judge, traffic := hints.New(s.original.model.Survey, s.hintOptions()), trafficOf(s.original.model.Survey)
	for _, group := range groups {
		a := s.alteration(s.original, "", group)
		all = append(all, Rejection{Channels: a.Channels, Reason: a.Summary + " " + s.whyUntouched(group[0], traffic[group[0]], judge), At: a.At})
	}
	return all
}

func (s *search) whyUntouched(ch *model.Channel, t *traffic, judge *hints.Judge) string {
	switch o := s.notes.obstacle; {
	case s.keeps(ch):
		return "is kept, as asked"
	case ch.Capacity == 0:
		return "is a rendezvous already, and holds no messages"
	case o != nil && s.best == s.baseline:
		return fmt.Sprintf("is left alone: %s (line %d)", o.Cause, o.At.Position().Line)
	case len(t.senders) == 0:
		return "is never sent to, so it adds no states"
	}
	reasons := []string{"keeps its " + slotCount(ch.Capacity)}
	names := channelNames(s.original, ch)
	own := slices.DeleteFunc(slices.Clone(s.notes.rejections), func(r rejection) bool { return r.Kind == Share || !containsAll(r.Channels, names) })
	switch {
	case slices.ContainsFunc(own, func(r rejection) bool { return r.capacity < 0 && r.Kind != Exclusive }):
		reasons[0] += ", as a smaller one saves Spin nothing"
	case slices.ContainsFunc(own, func(r rejection) bool { return r.capacity >= 0 }):
		reasons[0] += ", as no smaller one was proved"
	case s.hurried || s.ctx.Err() != nil:
		reasons[0] += ", as the budget ran out before its turn"
	}
	if why := whyNoHint(s.original, ch, judge); why != "" && s.allows(Exclusive) {
		reasons = append(reasons, "it cannot take xr or xs: "+why)
	}
	return strings.Join(reasons, "; ")
}

func whyNoHint(v *version, ch *model.Channel, judge *hints.Judge) string {
	for _, live := range v.model.Survey.Layout.Channels {
		if number := int(live.Number); live.Decl == ch && judge.WhyNot(number, true) != "" {
			return judge.WhyNot(number, false)
		}
	}
	return ""
}

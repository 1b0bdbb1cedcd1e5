package advise

import (
	"fmt"
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/structure"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/search/cost"
)

// notes are what the search learns on the way, for the answer to say what was not done and why.
type notes struct {
	// obstacle is what keeps the whole model from being altered.
	obstacle   *prove.Stop
	rejections []rejection
	doubtful   []Alteration
	blocked    []blocked
	tradeOffs  []TradeOff
}

// rejection is a Rejection with what lies behind it.
type rejection struct {
	Rejection
	capacity  int  // that was tried and not proved, or noCapacity
	gainsNone bool // it was proved
}

const noCapacity = -1

func (n *notes) reject(r Rejection) { n.add(rejection{Rejection: r, capacity: noCapacity}) }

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
		if !slices.ContainsFunc(n.doubtful, func(b Alteration) bool { return same(a, b) }) {
			n.doubtful = append(n.doubtful, a)
		}
	}
}

func (f *failure) because() string {
	if f.Property == "" || f.Property == deadlock {
		return f.Cause
	}
	if f.fair {
		return "for " + f.Property + " under weak fairness, " + f.Cause
	}
	return "for " + f.Property + ", " + f.Cause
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
	p.notes.add(rejection{Rejection: Rejection{Kind: a.Kind, Channels: a.Channels, Reason: reason, At: p.inOriginal(f.At, a.At)}, capacity: capacity})
}

// noteUnshared tells of the first group only, which is the most tempting.
func (p *prover) noteUnshared(channels []*model.Channel, f *failure) {
	if p.trying.Err() == nil && !slices.ContainsFunc(p.notes.rejections, func(r rejection) bool { return r.Kind == Share }) {
		a := p.alteration(p.from, Share, channels)
		p.notes.reject(Rejection{Kind: Share, Channels: a.Channels, Reason: fmt.Sprintf("%s %s share one buffer: %s", a.Summary, f.verb(), f.because()), At: p.inOriginal(f.At, a.At)})
	}
}

func (s *search) noteUnproved(alterations []Alteration, f *failure) {
	if a := alterations[0]; s.ctx.Err() == nil {
		s.notes.reject(Rejection{Kind: a.Kind, Channels: a.Channels, Reason: fmt.Sprintf("%s %s was not proved: %s", a.Kind, a.Summary, f.because()), At: s.inOriginal(f.At, a.At)})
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
			reason := fmt.Sprintf("%s %s is proved, but %s", a.Kind, a.Summary, effect)
			s.notes.add(rejection{Rejection{Kind: a.Kind, Channels: a.Channels, Reason: reason, At: a.At}, noCapacity, true})
		}
	}
}

// rejected leaves out what the recommendation did after all, and single elements of an array that is told of whole.
func (s *search) rejected() []Rejection {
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
	if r.capacity == noCapacity {
		return slices.ContainsFunc(s.best.alterations, func(a Alteration) bool {
			return (a.Kind == r.Kind || a.Kind == Rendezvous) && containsAll(a.Channels, r.Channels)
		})
	}
	return !slices.ContainsFunc(structure.Channels(s.best.Model.Program), func(ch *model.Channel) bool {
		return ch.Capacity > r.capacity && containsAll(r.Channels, s.best.ChannelNames(ch))
	})
}

func containsAll(all, some []string) bool {
	return !slices.ContainsFunc(some, func(name string) bool { return !slices.Contains(all, name) })
}

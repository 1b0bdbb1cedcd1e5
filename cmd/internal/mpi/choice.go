package mpi

import (
	"slices"
	"sort"
)

// These bound the search for choices that are needless. Those that it does not get to are kept.
const (
	maxChoiceWork = 10_000_000
	maxCrowd      = 1_000_000
)

// findChoices finds the calls, each a Send or the Wait for an ISend, at which it may matter that
// the send is buffered. With every other standard send unbuffered, no deadlock is lost.
func (p *plan) findChoices() {
	p.sure, p.chooses = map[*Call]bool{}, map[*Call]bool{}
	matters := func(*Call, *Call) bool { return true }
	if p.crowd() <= maxCrowd {
		h, o := newHorizon(p.model, p.links), newOutlook(p.model, p.links)
		p.sure = sureSends(p.links, o)
		matters = func(c, send *Call) bool {
			return c.Number < h[c.Rank] && !p.sure[send] && o.mayPass(p.model.Ranks[c.Rank][c.Number], send)
		}
	}
	for _, c := range slices.Concat(p.model.Ranks...) {
		if send := c.operation(); send.standard() && (c.Kind == Send || c == send.firstWait) {
			p.chooses[c] = matters(c, send)
		}
	}
}

// crowd counts the pairs of a receive and a rank that sends to its own.
func (p *plan) crowd() (n int) {
	for _, c := range slices.Concat(p.model.Ranks...) {
		if c.receives() {
			n += len(p.links[c.Rank])
		}
	}
	return n
}

// outlook bounds how far the ranks can come while one send or receive is unmatched.
type outlook struct {
	*pace
	// A receive needs as many messages as there are receives with its envelope, up to and with itself.
	needs   map[*Call]int
	fitting map[envelope][][]*Call // the sends, by source
	work    int
}

type envelope struct{ rank, peer, tag int }

func (c *Call) envelope() envelope { return envelope{c.Rank, c.Peer, c.Tag} }

func newOutlook(m *Model, links network) *outlook {
	o := &outlook{pace: newPace(m), needs: map[*Call]int{}, fitting: map[envelope][][]*Call{}}
	posted := map[envelope]int{}
	for _, c := range slices.Concat(m.Ranks...) {
		if !c.receives() {
			continue
		}
		e := c.envelope()
		posted[e]++
		if o.needs[c] = posted[e]; posted[e] == 1 {
			for _, l := range links.offering(c) {
				o.fitting[e] = append(o.fitting[e], l.fitting(c))
			}
		}
	}
	return o
}

// mayPass reports whether the call after a send may have an effect while that is unmatched. If it
// cannot, as when it waits for the reply, the rank may as well wait in the send.
func (o *outlook) mayPass(next, send *Call) bool {
	return next.operation().Sends() || next.Kind == IRecv || o.mayReach(send, func() bool { return o.at[next.Rank] > next.Number })
}

// mayReach reports whether the ranks may come to a goal while a call is unmatched.
func (o *outlook) mayReach(unmatched *Call, goal func() bool) bool {
	complete := func(c *Call) bool {
		messages := 0
		if c.fits(unmatched) && o.begun(unmatched) {
			messages--
		}
		for _, sends := range o.fitting[c.envelope()] {
			messages += sort.Search(len(sends), func(i int) bool { return !o.begun(sends[i]) })
			o.work++
		}
		o.work++
		return c.Sends() || c != unmatched && messages >= o.needs[c]
	}
	for o.restart(); !goal() && o.work < maxChoiceWork; o.work += len(o.at) {
		if !o.advance(complete) {
			return false
		}
	}
	return true
}

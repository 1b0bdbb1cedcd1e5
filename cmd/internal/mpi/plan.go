package mpi

import "slices"

// Buffering says whether a standard send, that is Send or ISend, may complete before it is matched.
type Buffering string

// What MPI promises, and the two extremes that it allows.
const (
	AnyBuffering Buffering = "any"      // each does one or the other, on its own
	Infinite     Buffering = "infinite" // it completes at once
	Zero         Buffering = "zero"     // it completes when it is matched
)

// plan leaves out of a model what cannot bear on its deadlocks, and chooses the cheapest channels for Promela.
type plan struct {
	model     *Model
	buffering Buffering
	links     network
	// chooses holds the calls from which a rank may go on with a send unmatched, or else wait for the match.
	chooses map[*Call]bool
	sure    map[*Call]bool // see sureSends
	// background holds the IRecvs that a second process matches. The others are matched at their Wait.
	background map[*Call]bool
}

func newPlan(m *Model, b Buffering) *plan {
	p := &plan{model: m, buffering: b, links: newNetwork(m), background: map[*Call]bool{}}
	links := p.links.all()
	if b == AnyBuffering {
		p.findChoices()
	}
	for _, l := range links {
		l.awaited = slices.ContainsFunc(l.sends, func(send *Call) bool { return p.mayBlock(send) && !p.sure[send] })
	}
	for _, calls := range m.Ranks {
		p.findBackground(calls)
	}
	for _, l := range links {
		// A handshake is exact if the sender stays in every send until it is matched, and the
		// receiver in every receive.
		leaves := func(send *Call) bool { return send.Kind == ISend || !l.awaited || !p.mayBlock(send) || p.chooses[send] }
		l.rendezvous = l.from != l.to && !l.background && !slices.ContainsFunc(l.sends, leaves)
		l.inOrder = l.rendezvous || !l.background && p.takenInOrder(l)
	}
	return p
}

// awaited reports whether the translation lets a rank wait for a send. It buffers a link of sure sends, which is cheapest.
func (p *plan) awaited(send *Call) bool { return p.mayBlock(send) && p.links.carrying(send).awaited }

// mayBlock reports whether the rank of a send may wait, there or later, until it is matched.
func (p *plan) mayBlock(send *Call) bool {
	return send.Kind == Ssend || p.buffering != Infinite && (send.Kind == Send || send.firstWait != nil)
}

// findBackground finds the IRecvs of a rank whose match cannot be put off until their Wait. It can
// be if nobody would notice: no sender waits for it, and no receive before the Wait competes with it.
func (p *plan) findBackground(calls []*Call) {
	nextReceive := map[*link]*Call{}
	for _, c := range slices.Backward(calls) {
		links := p.links.offering(c)
		noticed := func(l *link) bool {
			rival := nextReceive[l]
			return l.awaited || rival != nil && (c.firstWait == nil || rival.Number < c.firstWait.Number)
		}
		if c.Kind == IRecv && slices.ContainsFunc(links, noticed) {
			p.background[c] = true
		}
		for _, l := range links {
			nextReceive[l] = c
			l.background = l.background || p.background[c]
		}
	}
}

// takenInOrder reports whether no receive can pass over a message of the link, so that Spin's plain
// receive will do, and with it xr. The receives of the link must be matched in the order of posting.
func (p *plan) takenInOrder(l *link) bool {
	fewest, most := 0, 0 // bounds on the messages taken so far
	for _, c := range p.model.Ranks[l.to] {
		if !c.receives() || !l.offers(c) {
			continue
		}
		if tag := l.tagFor(c); tag != Any {
			for oldest := fewest; oldest <= most && oldest < l.lastWith[tag]; oldest++ {
				if l.sends[oldest].Tag != tag {
					return false
				}
			}
		}
		if most++; c.Peer != Any {
			fewest++
		}
	}
	return true
}

// polled reports whether the translation tests the link's channel, which rules out xr and xs.
func (l *link) polled() bool { return !l.rendezvous && (l.awaited || l.background) }

// numbered reports whether each message carries the number of its send, for the sender to look for.
func (l *link) numbered() bool { return l.awaited && !l.rendezvous }

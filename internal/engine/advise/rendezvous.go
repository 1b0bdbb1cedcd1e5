package advise

import (
	"github.com/chanopt/chanopt/internal/meaning/structure"
	"github.com/chanopt/chanopt/internal/proof/prove"
)

// mayBeRendezvous leaves out, with a note, what no proof could make a rendezvous.
func (st *stage) mayBeRendezvous(u unit) bool {
	var why string
	at := u.channels[0].Span
	switch bar := st.from.Model.Quirks().AgainstRendezvous(st.from.Model.Properties(st.required())...); {
	case !u.exchanges:
		return false
	case bar != nil:
		why, at = bar.Reason, bar.At
	case st.Lossy:
		why = "with lossy channels a send never waits, and a rendezvous does"
	case st.Fairness == prove.FairOnly, st.fair != nil:
		why = "with weak fairness Spin needs its reduction turned off for one, and it can starve a sender"
	case u.peek != nil:
		why, at = "`"+u.peek.Channel.Span.Expanded()+"` is polled, which Spin refuses on a rendezvous", u.peek.Channel.Span
	case u.unfinishedSend != nil && !st.judge.isAtMost(st.from, effectStates):
		why, at = "`"+u.unfinishedSend.Text+"` would hand control to the receiver in the middle of an atomic sequence", u.unfinishedSend.Span
	default:
		return true
	}
	st.noteTooShort(u.channels, 0, failureAt(prove.Stop{Cause: why, At: at}))
	return false
}

// withoutRendezvous gives each new rendezvous of a structure its capacity in another.
func (st *stage) withoutRendezvous(s, buffered structure.Structure) structure.Structure {
	for _, ch := range st.channels {
		if s.Capacity(ch.ID) == 0 {
			s = s.Resize(buffered.Capacity(ch.ID), ch.ID)
		}
	}
	return s
}

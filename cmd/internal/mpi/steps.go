package mpi

import (
	"iter"
	"slices"
	"strconv"
)

// step is what MPI's rules make of a call under a plan. Every translation starts from these.
type step struct {
	call *Call
	// awaits is the send, receive or barrier that keeps the rank in the call; nil if it returns at once.
	awaits *Call
	// receive is the one that is matched here: while the rank waits, or else from now on, in the background.
	receive *Call
	sources []offer
}

// offer is a link from which a receive may take the oldest message that fits it.
type offer struct {
	*link
	// rivals are the earlier IRecvs that may still be unmatched. A message goes to the earliest that it fits.
	// Of those with one source and tag it has only the latest, for they are matched in order.
	rivals []*Call
}

// steps returns those of a rank. The rivals of one are valid until the next.
func (p *plan) steps(rank int) iter.Seq[step] {
	return func(yield func(step) bool) {
		open := map[*link][]*Call{}
		for _, c := range p.model.Ranks[rank] {
			s, operation := step{call: c, awaits: p.awaits(c)}, c.operation()
			if p.background[c] || s.awaits != nil && operation.receives() && !p.background[operation] {
				s.receive = operation
				for _, l := range p.links.offering(operation) {
					s.sources = append(s.sources, offer{l, open[l]})
				}
			}
			if !yield(s) {
				return
			}
			if !p.background[operation] {
				continue
			}
			for _, l := range p.links.offering(operation) {
				if c.Kind == Wait {
					open[l] = slices.DeleteFunc(open[l], func(o *Call) bool { return o == operation })
				} else {
					open[l] = append(slices.DeleteFunc(open[l], func(o *Call) bool { return o.envelope() == c.envelope() }), c)
				}
			}
		}
	}
}

func (p *plan) awaits(c *Call) *Call {
	switch operation := c.operation(); {
	case c.Kind == ISend, c.Kind == IRecv, c.Kind == Wait && operation.firstWait != c, operation.Sends() && !p.awaited(operation):
		return nil
	default:
		return operation
	}
}

// operation returns what a rank waits for while it is in the call.
func (c *Call) operation() *Call {
	if c.Kind == Wait {
		return c.Awaits
	}
	return c
}

// caption names the call, and says what is unusual about its translation.
func (p *plan) caption(s step) string {
	text := strconv.Itoa(s.call.Number) + ": " + s.call.String()
	switch {
	case s.call.Kind == IRecv && s.receive == nil:
		return text + " has no effect until a Wait"
	case s.call.Kind == Wait && s.awaits == nil:
		return text + " returns at once"
	case s.receive != nil && len(s.sources) == 0:
		return text + " fits no send"
	case s.awaits != nil && p.chooses[s.call]:
		return text + ", buffered or not"
	}
	return text
}

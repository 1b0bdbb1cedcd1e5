package machine

import "github.com/chanopt/chanopt/internal/meaning/model"

// offers are the rendezvous that were met in finding the steps of a state at rest.
type offers struct {
	sends    []pendingSend
	awaited  channelSet // covers the buffers at which a process has a receive
	proposed channelSet
}

type pendingSend struct {
	step   int
	buffer channelSet
}

// channelSet is a set of buffers, of which several may share a bit.
type channelSet uint64

const anyChannel = ^channelSet(0)

// Openings is Steps for a state at rest, but may leave out a rendezvous send that nobody can
// receive, and that is no fatal error either.
func (r *Runner) Openings(steps []Step, timeout bool) []Step {
	if !r.compiled() || !r.AtRest() {
		return r.Steps(steps, timeout)
	}
	o := &r.offers
	o.awaited, o.proposed, o.sends = 0, 0, o.sends[:0]
	if steps = r.compiledSteps(steps, timeout, -1); o.proposed&^o.awaited == 0 {
		return steps
	}
	sends, kept := o.sends, o.sends[0].step
	for i := kept; i < len(steps); i++ {
		if len(sends) > 0 && sends[0].step == i {
			awaited := sends[0].buffer&o.awaited != 0
			if sends = sends[1:]; !awaited {
				continue
			}
		}
		steps[kept] = steps[i]
		kept++
	}
	return steps[:kept]
}

// compiledSteps is Steps at rest, or else while the given sender offers a rendezvous.
func (r *Runner) compiledSteps(steps []Step, timeout bool, sender int) []Step {
	r.enter(-1)
	r.timeout, r.offers.sends = timeout, r.offers.sends[:0]
	processes := r.processes
	for pid := range processes {
		p := &processes[pid]
		s := r.madeSite(p)
		if s == nil {
			s = r.compileSite(p)
		}
		edges := s.edges
		if sender >= 0 {
			edges = s.receives
		}
		switch {
		case pid == sender:
		case s.interpreted || s.final && pid == len(processes)-1:
			if steps, r.failure = r.StepsOf(steps, pid, timeout), (Failure{}); len(s.receives) > 0 {
				r.offers.awaited = anyChannel
			}
		case len(edges) > 0:
			r.pid, r.process, r.locals = pid, p, p.Locals
			steps = r.compiledStatements(steps, edges, false)
		}
	}
	return steps
}

// compiledStatements is statements for a process that nothing else holds back. It leaves no failure behind.
func (r *Runner) compiledStatements(steps []Step, edges []compiledEdge, asked bool) []Step {
	first := len(steps)
	for i := range edges {
		c := &edges[i]
		answer, place := No, noPlace // Maybe leaves it to the interpreter
		switch c.by {
		case byGuard:
			if !r.within(&c.first) {
				continue
			}
			if c.rest == nil || c.rest(r) != 0 {
				answer = Yes
			}
		case bySend, byReceive:
			number := r.state[r.slotOf(c.message.at)]
			if c.message.number != nil {
				number = c.message.number(r)
			}
			switch channel := c.message.numbered(r, number); {
			case channel == nil:
				answer = Maybe
			case c.by == bySend:
				answer = r.compiledCanSend(c, channel, asked, len(steps))
			default:
				if r.offers.awaited |= channel.bit; r.Len(channel) > 0 && c.message.matchesFirst(r, channel) {
					answer, place = Yes, 0
				}
			}
		default:
			answer = Maybe
		}
		switch {
		case answer == Maybe || r.failure.Fault != NoFault || answer == Yes && c.yields:
			if r.failure = (Failure{}); c.edge.Action == model.Receive {
				r.offers.awaited = anyChannel
			}
			steps, r.failure = r.statement(steps, c.edge, Yes, asked), Failure{}
		case answer == Yes && (!c.lastResort || len(steps) == first):
			steps = append(steps, Step{})
			s := &steps[len(steps)-1]
			s.Sure, s.Timeout, s.Pid, s.Place, s.Edge = true, r.timeout, r.pid, place, c.edge
		}
	}
	return steps
}

// compiledCanSend is told where the send's step would go.
func (r *Runner) compiledCanSend(e *compiledEdge, c *Channel, asked bool, step int) Truth {
	switch {
	case c.Capacity == 0 && (e.edge.InDStep || len(e.edge.Yields) > 0 || r.failure.Fault != NoFault):
		return Maybe
	case c.Capacity == 0 && asked:
		return r.receiverWaits(c, e.edge)
	case c.Capacity == 0 && e.message.risky && r.Machine.Options.Strict: // Spin evaluates it before it looks for a receiver
	case c.Capacity == 0:
		r.offers.sends, r.offers.proposed = append(r.offers.sends, pendingSend{step, c.bit}), r.offers.proposed|c.bit
	case r.Len(c) == c.Capacity && !r.Machine.Options.Lossy:
		return No
	}
	return Yes
}

// compiledTakes reports whether a process takes the offer. Maybe leaves it to the interpreter.
func (r *Runner) compiledTakes(pid int) Truth {
	s := r.siteOf(&r.processes[pid])
	if s.interpreted {
		return Maybe
	}
	asker, failure, answer := r.pid, r.failure, No
	for i := 0; i < len(s.receives) && answer == No; i++ {
		r.become(pid)
		r.failure.Fault = NoFault
		m := &s.receives[i].message
		if c := m.channel(r); s.receives[i].by != byReceive || c == nil {
			answer = Maybe
		} else if r.Len(c) > 0 && m.matchesFirst(r, c) {
			answer = Yes
		}
		if r.failure.Fault != NoFault {
			answer = Maybe
		}
		r.become(asker)
		r.failure = failure
	}
	return answer
}

// compiledEdgeOf returns nil unless the current process can run the edge as compiled code.
func (r *Runner) compiledEdgeOf(e *model.Edge) *compiledEdge {
	if at := uint(r.process.firstEdge + e.ID); at < uint(len(r.edges)) && r.compiled() {
		if c := r.edges[at]; c != nil && c.edge == e && c.runs {
			return c
		}
	}
	return nil
}

// runCompiled is execute, and passes the turn on.
func (r *Runner) runCompiled(c *compiledEdge, place int) {
	next := c.next
	switch {
	case c.effect != nil:
		c.effect(r)
	case c.by == bySend && c.message.send(r, c.edge):
		next = inRendezvous
	case c.by == byReceive:
		c.message.receive(r, c.edge, place)
	}
	if r.Set(r.process.Base, c.to); len(c.dead) > 0 {
		r.reset(r.process, c.dead)
	}
	r.Set(slotControl, r.turnOf(next).code())
}

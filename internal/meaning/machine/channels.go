package machine

import (
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// channel resolves a use of a channel. It returns nil if the channel is unknown or does not
// exist, and for a process that runs alone, to which all channels look the same.
func (r *Runner) channel(e *model.Expr) *Channel { return r.channelOr(NoSuchChannel, NoSuchChannel, e) }

// watchedChannel is channel for a test of the buffer, before which Spin does not see whether it is dead (pangen1.c, q_len).
func (r *Runner) watchedChannel(e *model.Expr) *Channel {
	return r.channelOr(NoSuchChannel, StaleChannel, e)
}

func (r *Runner) channelOr(ifUnset, ifDead Fault, e *model.Expr) *Channel {
	number := r.mustKnow(r.channelValue(e))
	if r.view.Alone || r.unknown(number) {
		return nil
	}
	if number < 1 || int(number) > len(r.channels) {
		r.reads(ChannelTable, ChannelTable)
		switch {
		case !r.Machine.Options.Strict:
			r.fail(NoSuchChannel, &e.Span)
		case number == 0:
			r.fail(ifUnset, &e.Span)
		default:
			r.fail(ifDead, &e.Span)
		}
		return nil
	}
	return &r.channels[number-1]
}

// Len returns the number of messages in the channel's buffer.
func (r *Runner) Len(c *Channel) int { return int(r.state[c.Base]) }

// SentTo returns the channel that a message was sent to, which in a tagged buffer is any that shares it.
func (r *Runner) SentTo(c *Channel, place int) *Channel {
	if !c.Tagged() {
		return c
	}
	return &r.channels[r.state[c.Cell(place)+c.tag]-1]
}

// ExtraFields returns the Options.Extra of the send that a message came from; 0 unless the machine is Stamped.
func (r *Runner) ExtraFields(c *Channel, place int) uint16 {
	if c.stamp < 0 {
		return 0
	}
	return uint16(r.state[c.StampSlot(place)] >> stampBits)
}

func (r *Runner) query(e *model.Expr) int32 {
	c := r.watchedChannel(e.Args[0])
	if c == nil {
		return r.view.untracked()
	}
	r.reads(c.Head(), c.Tail())
	length := min(r.Len(c), c.Capacity)
	full := c.Capacity > 0 && length == c.Capacity
	answer := int32(length)
	switch e.Op {
	case model.OpEmpty:
		answer = boolean(length == 0)
	case model.OpNotEmpty:
		answer = boolean(length > 0)
	case model.OpFull:
		answer = boolean(full)
	case model.OpNotFull:
		answer = boolean(!full)
	}
	r.note(answer)
	return answer
}

func (r *Runner) poll(e *model.Expr) int32 {
	m := e.Message
	c := r.watchedChannel(m.Channel)
	switch {
	case c == nil:
		r.evalPattern(m)
		return r.view.untracked()
	case c.Capacity == 0:
		r.fail(PolledRendezvous, &e.Span)
		return 0
	case len(m.Fields) > len(c.Decl.Fields):
		r.fail(UncheckedFields, &e.Span)
		return 0
	}
	r.reads(c.Head(), c.Tail())
	since, base := r.noted(), len(r.places)
	answer := r.findMatches(c, m)
	r.places = r.places[:base]
	r.noteOnlyIfMaybe(since, answer, 0)
	r.note(int32(answer))
	return answer.value()
}

func (r *Runner) evalPattern(m *model.Message) {
	for _, f := range m.Fields {
		if f.Value != nil {
			r.channelValue(f.Value)
		}
	}
}

// findMatches pushes on r.places each message that a receive might take.
func (r *Runner) findMatches(c *Channel, m *model.Message) Truth {
	length := r.Len(c)
	if !m.Random {
		length = min(length, 1)
	}
	answer := No
	for place := 0; place < length && answer != Yes; place++ {
		since := r.noted()
		match := r.matches(c, place, m)
		r.noteOnlyIfMaybe(since, match, 0)
		if match != No {
			r.noteMessage(c, place, m)
			r.places = append(r.places, place)
		}
		answer = max(answer, match)
	}
	return answer
}

// forAnother reports whether the message in a cell was sent to another channel of the same buffer.
func (r *Runner) forAnother(c *Channel, cell int) bool {
	return c.tag >= 0 && r.state[cell+c.tag] != c.Number
}

func (r *Runner) matches(c *Channel, place int, m *model.Message) Truth {
	cell := c.Cell(place)
	if r.forAnother(c, cell) {
		return No
	}
	answer, common := Yes, int32(0)
	for i, f := range m.Fields[:min(len(m.Fields), len(c.Decl.Fields))] {
		extra := r.Observation != nil && r.isExtra(m, i)
		common += boolean(!extra)
		if f.Value == nil {
			continue
		}
		t, got := c.Decl.Fields[i], r.state[cell+i]
		switch want := r.valueFor(t, f.Value); {
		case r.unknown(got) || r.unknown(want):
			if r.Observation != nil && (extra || t.Kind == model.Chan) {
				r.Imprecise = true // the other model has no such data to agree with
			}
			r.note(common)
			r.noteField(t, got)
			answer = Maybe
		case got != want:
			return No
		}
	}
	return answer
}

// canSend records in the footprint the end of the channel that could change its answer.
func (r *Runner) canSend(e *model.Edge, asked bool) Truth {
	c := r.channel(e.Message.Channel)
	switch {
	case c == nil:
		return Maybe
	case c.Capacity == 0 && (!asked || e.InDStep):
		return Yes
	case c.Capacity == 0:
		return r.receiverWaits(c, e)
	case r.Machine.Options.Lossy:
		r.reads(c.Head(), c.Tail())
		return Yes
	case r.Len(c) < c.Capacity:
		r.reads(c.Tail(), c.Tail())
		return Yes
	}
	r.reads(c.Head(), c.Head())
	return No
}

// canReceive pushes on r.places the messages that the receive might take.
func (r *Runner) canReceive(e *model.Edge) Truth {
	m := e.Message
	c := r.channelOr(r.Machine.unsetReceive, StaleChannel, m.Channel)
	if c == nil {
		r.evalPattern(m)
		return Maybe
	}
	if offer := r.state[slotOffer]; offer != 0 && r.channels[offer-1].Base != c.Base {
		return No
	}
	if c.Capacity == 0 && m.Copy {
		r.fail(PolledRendezvous, &e.Span)
		return No
	}
	answer := r.findMatches(c, m)
	if r.Len(c) > 0 {
		r.reads(c.Head(), c.Head())
	}
	if r.Len(c) == 0 || m.Random && answer != Yes {
		r.reads(c.Tail(), c.Tail())
	}
	return answer
}

// send reports whether it began a rendezvous.
func (r *Runner) send(e *model.Edge) bool {
	m := e.Message
	c := r.channel(m.Channel)
	if c == nil {
		r.evalPattern(m)
		return false
	}
	if c.Capacity == 0 && e.InDStep {
		r.fail(RendezvousInDStep, &e.Span)
		return false
	}
	dropped := c.Capacity > 0 && r.Len(c) == c.Capacity
	if r.note(boolean(dropped)); !r.hasFields(c, e) {
		return false
	}
	base := len(r.values)
	r.pushFields(c, m)
	values, place := r.values[base:], r.Len(c)
	r.writes(c.Tail(), c.Tail())
	if m.Sorted && c.Capacity > 0 {
		r.writes(c.Head(), c.Head())
		place = r.sortedPlace(c, values)
	}
	for i, t := range c.Decl.Fields { // only now: Spin sorts by the values as they were computed
		values[i] = r.truncate(t, values[i])
	}
	if !dropped {
		r.insert(c, place, values, m)
	}
	if r.OnMessage != nil {
		r.OnMessage(Transfer{Dropped: dropped, Channel: c, Place: place, Values: values})
	}
	r.values = r.values[:base]
	return r.offer(c)
}

// offer ends a send, and reports whether that began a rendezvous.
func (r *Runner) offer(c *Channel) bool {
	if c.Capacity == 0 {
		r.Set(slotOffer, c.Number)
	}
	return c.Capacity == 0
}

func (r *Runner) hasFields(c *Channel, e *model.Edge) bool {
	if len(e.Message.Fields) != len(c.Decl.Fields) {
		r.fail(miscount(e.Message, e), &e.Span)
		return false
	}
	return true
}

func (r *Runner) pushFields(c *Channel, m *model.Message) {
	for i, t := range c.Decl.Fields {
		value := r.valueFor(t, m.Fields[i].Value)
		if t.Kind != model.Chan && !r.view.tracksField(m, i) {
			value = r.view.untracked()
		}
		r.values = append(r.values, value)
	}
}

// sortedPlace returns the place of the first message that is larger than the new one.
func (r *Runner) sortedPlace(c *Channel, values []int32) int {
	for place := range r.Len(c) {
		for i, value := range values {
			old := r.mustKnow(r.state[c.Cell(place)+i])
			if r.mustKnow(value) < old {
				return place
			}
			if value > old {
				break
			}
		}
	}
	return r.Len(c)
}

func (r *Runner) insert(c *Channel, place int, values []int32, m *model.Message) {
	length, cell := r.Len(c), c.Cell(place)
	for slot := c.Cell(length) - 1; slot >= cell; slot-- {
		r.Set(slot+c.Width, r.state[slot])
		r.Set(slot, 0)
	}
	for i, value := range values {
		r.Set(cell+i, value)
	}
	if c.tag >= 0 {
		r.Set(cell+c.tag, c.Number)
	}
	if c.stamp >= 0 {
		r.Set(cell+c.stamp, r.stampFor(m))
	}
	r.Set(c.Base, int32(length+1))
}

func (r *Runner) receiveOrNothing(e *model.Edge, place int) {
	if place != noPlace || r.view.Alone {
		r.receive(e, place)
	} else {
		r.dropOffer() // its condition failed, and it takes nothing
	}
}

// dropOffer ends a rendezvous whose message goes nowhere. The channel has no room to keep it.
func (r *Runner) dropOffer() {
	if offer := r.state[slotOffer]; offer != 0 {
		r.remove(&r.channels[offer-1], 0)
		r.Set(slotOffer, 0)
	}
}

// receive takes the message at the given place.
func (r *Runner) receive(e *model.Edge, place int) {
	m := e.Message
	c := r.channel(m.Channel)
	if c == nil {
		r.receiveAnything(m)
		r.dropOffer()
		return
	}
	if !r.hasFields(c, e) {
		return
	}
	if r.Observation != nil {
		base := len(r.places)
		r.findMatches(c, m)
		r.places = r.places[:base]
		r.noteMessage(c, place, m)
	}
	r.writes(c.Head(), c.Head())
	values := r.state[c.Cell(place):][:len(m.Fields)]
	if r.OnMessage != nil {
		r.OnMessage(Transfer{Received: true, Copied: m.Copy, Channel: c, Place: place, Values: values})
	}
	if r.Machine.Options.PutBack[e] {
		r.storeWatched(e, c, values)
	} else {
		for i, f := range m.Fields {
			if f.Target != nil {
				r.noteReceived(c.Decl.Fields[i], f.Target, values[i])
				r.store(f.Target, values[i])
			}
		}
	}
	if !m.Copy {
		r.remove(c, place)
	}
	r.Set(slotOffer, 0)
}

func (r *Runner) noteReceived(field model.Type, target *model.Expr, value int32) {
	if r.Observation == nil || target.IsChannel() {
		return
	}
	if field.Kind == model.Chan {
		r.mustKnow(value)
	}
	r.noteField(field, value)
}

func (r *Runner) receiveAnything(m *model.Message) {
	for _, f := range m.Fields {
		if f.Target != nil {
			r.store(f.Target, r.view.untracked())
		}
	}
}

func (r *Runner) remove(c *Channel, place int) {
	length := r.Len(c)
	last := c.Cell(length - 1)
	for slot := c.Cell(place); slot < last; slot++ {
		r.Set(slot, r.state[slot+c.Width])
	}
	for slot := last; slot < last+c.Width; slot++ {
		r.Set(slot, 0)
	}
	r.Set(c.Base, int32(length-1))
}

// receiverWaits reports whether another process would take the rendezvous that e offers.
func (r *Runner) receiverWaits(c *Channel, e *model.Edge) Truth {
	mark, sender, onMessage, timeout := r.Mark(), r.pid, r.OnMessage, r.timeout
	footprint, compiled := r.Footprint, r.compiled()
	r.writes(c.Readiness(), c.Readiness())
	r.OnMessage = nil
	var offered bool
	if edge := r.compiledEdgeOf(e); edge != nil {
		offered = edge.message.send(r, e)
	} else {
		offered = r.send(e)
	}
	// The receivers' own data stays out of the footprint: Readiness stands for it.
	r.Footprint, r.timeout = nil, false
	answer := No
	for pid := 0; offered && pid < len(r.processes) && answer != Yes; pid++ {
		if pid == sender {
			continue
		}
		waits := Maybe
		if compiled {
			waits = r.compiledTakes(pid)
		}
		if waits == Maybe {
			failure, since := r.failure, r.noted()
			waits = r.enabled(pid)
			r.noteOnlyIfMaybe(since, waits, pid)
			r.failure = failure
		}
		answer = max(answer, waits)
	}
	r.Undo(mark)
	r.Footprint, r.OnMessage, r.timeout = footprint, onMessage, timeout
	return answer
}

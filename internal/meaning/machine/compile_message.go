package machine

import "github.com/chanopt/chanopt/internal/meaning/model"

// compiledMessage is a plain send or receive: not sorted, random or copying.
type compiledMessage struct {
	at     address // of the variable that holds the channel, unless number is set
	number value
	fields int
	risky  bool         // an index or a divisor in a field may be wrong
	values []fieldValue // all those of a send; those that a receive compares
	stores []fieldStore
}

type fieldValue struct {
	field   int
	value   value
	tracked bool
}

type fieldStore struct {
	field int
	*target
}

// compileMessage returns nil for a message that is left to the interpreter.
func (v *View) compileMessage(e *model.Edge) *compiledMessage {
	m := e.Message
	if m.Sorted || m.Random || m.Copy || e.Spawn != nil || !onlyData(m.Channel) {
		return nil
	}
	c := &compiledMessage{fields: len(m.Fields)}
	var fixed bool
	if c.at, fixed = v.fixed(m.Channel); !fixed {
		c.number = v.compile(m.Channel)
	}
	for i, f := range m.Fields {
		switch {
		case f.Value != nil && !onlyData(f.Value):
			return nil
		case f.Value != nil:
			c.risky = c.risky || MayFail(f.Value)
			c.values = append(c.values, fieldValue{i, v.compile(f.Value), v.tracksField(m, i)})
		case f.Target != nil:
			c.stores = append(c.stores, fieldStore{i, v.compileTarget(f.Target)})
		}
	}
	return c
}

// channel returns nil if there is no such channel, or it has another number of fields.
func (m *compiledMessage) channel(r *Runner) *Channel {
	if m.number != nil {
		return m.numbered(r, m.number(r))
	}
	return m.numbered(r, r.state[r.slotOf(m.at)])
}

func (m *compiledMessage) numbered(r *Runner, number int32) *Channel {
	if channels, i := r.channels, uint(number-1); i < uint(len(channels)) && channels[i].fields == m.fields {
		return &channels[i]
	}
	return nil
}

// matchesFirst reports whether a receive can take the first message of a buffer that has one.
func (m *compiledMessage) matchesFirst(r *Runner, c *Channel) bool {
	cell := c.Cell(0)
	if offer := r.state[slotOffer]; offer != 0 && r.channels[offer-1].Base != c.Base || r.forAnother(c, cell) {
		return false
	}
	for i := range m.values {
		if f := &m.values[i]; f.value(r) != r.state[cell+f.field] {
			return false
		}
	}
	return true
}

// send reports whether it began a rendezvous.
func (m *compiledMessage) send(r *Runner, e *model.Edge) bool {
	c := m.channel(r)
	if c == nil || c.Capacity == 0 && e.InDStep || c.Capacity > 0 && r.Len(c) == c.Capacity {
		return r.send(e)
	}
	base := len(r.values)
	for i, t := range c.Decl.Fields {
		value := m.values[i].value(r)
		if !m.values[i].tracked && t.Kind != model.Chan {
			value = 0
		}
		r.values = append(r.values, t.Truncate(value))
	}
	r.insert(c, r.Len(c), r.values[base:], e.Message)
	r.values = r.values[:base]
	return r.offer(c)
}

func (m *compiledMessage) receive(r *Runner, e *model.Edge, place int) {
	c := m.channel(r)
	if c == nil || place == noPlace {
		r.receiveOrNothing(e, place)
		return
	}
	for _, s := range m.stores {
		s.store(r, r.state[c.Cell(place)+s.field])
	}
	r.remove(c, place)
	r.Set(slotOffer, 0)
}

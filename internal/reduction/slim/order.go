package slim

import (
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// The conditions of docs/edits.md for bags.
const (
	// B1. A channel that is sorted is a bag.
	unordered condition = 'B'<<8 + iota + 1
	// B2. A channel to which the sends of several processes commute is never full.
	roomForAll
	// B3. A channel that counting does not show to be never full is not in a search of the edited model.
	searchedRoom
	// B4. Then no receive from such a channel comes sooner, and no send later.
	onlyFills
)

// order says who can see the order of the messages in a channel. Two messages may change places if they
// are equal, or if no receive could take either. A `?` looks at whichever is first.
type order struct {
	// seenBy can tell the order in which two processes have sent. If it is nil, their sends commute.
	seenBy *flow.Site
	// keptBy can tell that, or the order in which one has. If it is nil, the channel is a bag.
	keptBy *flow.Site
	// varies is set if not all messages are equal.
	varies bool
}

// message is what some sends of one instance have in common: the fields, as far as they are known.
type message struct {
	in     *flow.Instance
	values []int32
	sends  []*flow.Arc
}

// isReordered reports whether a send can put a message ahead of another, and a receive tell.
func (m *mobility) isReordered(number int) bool {
	return m.traffic.Find(number, func(u *flow.Site) bool { return u.Does(model.Send) && u.Edge.Message.Sorted }) != nil && m.orderOf(number).keptBy != nil
}

func (m *mobility) orderOf(number int) *order {
	if m.orders[number] != nil {
		return m.orders[number]
	}
	o, messages, fields := &order{}, m.messagesOf(number), m.survey.Channel(number).Decl.Fields
	m.orders[number] = o
	anything := slices.Repeat([]int32{machine.Unknown}, len(fields))
	for _, a := range messages {
		o.varies = o.varies || confused(a, messages[0], anything, nil)
	}
	look := func(u *flow.Site, pattern []int32, compared []model.Field) {
		matches := slices.DeleteFunc(slices.Clone(messages), func(a *message) bool { return !flow.MayMatch(a.values, pattern, fields) })
		for _, a := range matches {
			for _, b := range matches {
				switch {
				case o.seenBy != nil || !confused(a, b, pattern, compared):
				case a.in != b.in || a.in.Many:
					o.seenBy, o.keptBy = u, u
				case o.keptBy == nil && a.mayPrecede(b):
					o.keptBy = u
				}
			}
		}
	}
	for _, u := range m.traffic {
		switch reader := u.Message(); {
		case !u.Channels.Has(number) || reader == nil || u.Does(model.Send):
		case u.Query == nil && u.Property != nil: // a trace block
			o.seenBy, o.keptBy = u, u
		case !reader.Random || len(reader.Fields) != len(fields):
			look(u, anything, nil)
		case u.Query == nil:
			var patterns [][]int32
			for _, s := range m.arcs[u.Edge] {
				if s.in == u.By && m.channelsOf(s.Arc).Has(number) && !slices.ContainsFunc(patterns, func(p []int32) bool { return slices.Equal(p, s.Values) }) {
					patterns = append(patterns, s.Values)
					look(u, m.certain(s.Values, fields), reader.Fields)
				}
			}
		}
	}
	return o
}

// confused reports whether two messages may agree in the fields that a receive compares, and differ in another.
func confused(a, b *message, pattern []int32, compared []model.Field) (differ bool) {
	for i := range pattern {
		known := a.values[i] != machine.Unknown && b.values[i] != machine.Unknown
		if compared == nil || compared[i].Value == nil {
			differ = differ || !known || a.values[i] != b.values[i]
		} else if known && a.values[i] != b.values[i] {
			return false
		}
	}
	return differ
}

func (m *mobility) messagesOf(number int) []*message {
	var messages []*message
	fields := m.survey.Channel(number).Decl.Fields
	for _, u := range m.traffic {
		if !u.Channels.Has(number) || !u.Does(model.Send) {
			continue
		}
		for _, s := range m.arcs[u.Edge] {
			if s.in != u.By || !m.channelsOf(s.Arc).Has(number) {
				continue
			}
			values := m.certain(s.Values, fields)
			for i, value := range values {
				if value != machine.Unknown {
					values[i] = fields[i].Truncate(value)
				}
			}
			i := slices.IndexFunc(messages, func(a *message) bool { return a.in == s.in && slices.Equal(a.values, values) })
			if i < 0 {
				i, messages = len(messages), append(messages, &message{in: s.in, values: values})
			}
			messages[i].sends = append(messages[i].sends, s.Arc)
		}
	}
	return messages
}

// certain returns a value for each field. It forgets the numbers of channels, unless the survey's are the real ones.
func (m *mobility) certain(values []int32, fields []model.Type) []int32 {
	known := slices.Repeat([]int32{machine.Unknown}, len(fields))
	for i := 0; i < len(fields) && len(values) == len(fields); i++ {
		if fields[i].Kind != model.Chan || m.survey.Exact() {
			known[i] = values[i]
		}
	}
	return known
}

// mayPrecede reports whether the process may send one message, and later another.
func (a *message) mayPrecede(b *message) bool {
	seen := map[*flow.Node]bool{}
	for pending := slices.Clone(a.sends); len(pending) > 0; pending = pending[1:] {
		if to := pending[0].To; !seen[to] {
			seen[to], pending = true, append(pending, to.Arcs...)
		}
	}
	return slices.ContainsFunc(b.sends, func(send *flow.Arc) bool { return seen[send.From] })
}

package edits

import (
	"slices"
	"sync"

	"github.com/chanopt/chanopt/internal/check/survey"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/moves"
	"github.com/chanopt/chanopt/internal/meaning/resolve"
	"github.com/chanopt/chanopt/internal/meaning/structure"
)

// isBag reports whether any two messages of a channel may change places: they are equal, or no receive could take either.
func (s *side) isBag(n int) bool {
	if is, known := s.bags[n]; known {
		return is
	}
	type reader struct {
		*model.Message
		pattern []int32
	}
	var sends []arc
	var readers []reader
	traced := false
	for _, u := range s.Uses(n, s.properties...) {
		// A ? looks at whichever message is first.
		traced, readers = traced || u.By == nil && u.Query == nil, append(readers, when(u.Role != survey.Sends && u.Message() != nil && !u.Message().Random, reader{&model.Message{}, nil})...)
		for _, a := range filter(s.arcs[u.Edge], func(a arc) bool { return u.Role != survey.Tests && a.in == u.By && a.Uses[0].Channels.Has(n) }) {
			sends, readers = append(sends, when(u.Role == survey.Sends, a)...), append(readers, when(u.Role == survey.Receives, reader{a.Edge.Message, a.Values})...)
		}
	}
	s.bags[n] = !s.isRendezvous(n) && !traced && all(sends, func(a arc) bool {
		must(s.Ctx.Err())
		first, later := s.message(n, a.Values), sync.OnceValue(func() map[*survey.Node]bool {
			return a.in.Spread(func(x *survey.Arc) bool { return x == a.Arc }, func(*survey.Arc) bool { return true })
		})
		takers := filter(readers, func(r reader) bool { return mayEqual(first, r.pattern) })
		return !some(sends, func(b arc) bool {
			second := s.message(n, b.Values)
			return some(takers, func(r reader) bool { return confuses(r.Message, first, second) }) && (a.in != b.in || a.in.Many || later()[b.From])
		})
	})
	return s.bags[n]
}

// confuses reports whether a receive that takes one message may as well take another, which differs.
func confuses(receive *model.Message, a, b []int32) (differ bool) {
	for i, value := range a {
		if i >= len(receive.Fields) || receive.Fields[i].Value == nil {
			differ = differ || value != b[i] || value == machine.Unknown
		} else if !mayEqual(a[i:i+1], b[i:i+1]) {
			return false
		}
	}
	return differ
}

// isReordered reports whether a sorted send may decide which message a receive takes.
func (s *side) isReordered(n int) bool {
	return some(s.Uses(n), func(u *survey.Use) bool { return u.Role == survey.Sends && u.Message().Sorted }) && !s.isBag(n)
}

func (m *movers) isCounted(n int) bool { return m.Sends(n) <= m.Channel(n).Capacity }

// mayHideOverflow reports whether it is left to the search to show that a channel has room.
func (m *movers) mayHideOverflow(n int) bool { return len(m.searched) > 0 && !m.isCounted(n) }

// hasRoom reports whether no send finds a channel full. Where a search is to show that, no fact may rest on a capacity.
func (m *movers) hasRoom(n int) bool {
	if _, known := m.roomy[n]; !known && len(m.searched) == 0 {
		m.roomy[n] = m.Holds(m.Ctx, n, m.Channel(n).Capacity, m.Lossy)
	} else if !known {
		m.roomy[n] = m.isCounted(n) || slices.Contains(m.searched, m.Channel(n).Decl.ID)
	}
	return m.roomy[n]
}

// searchRoom gives some channels of the edited model one more slot, and shows that none is ever used. With unlimited
// room the fusion is exact, and leaves no queue shorter than in the original, whose first overflow is thus found.
func (w *walk) searchRoom() {
	s := w.old
	need(!w.now.hidesEffects() && !s.hidesEffects(), "1", nowhere, "a search for room is mixed with other edits")
	for n, c := range s.Layout.Channels {
		need(!slices.Contains(w.given.Roomy, c.Decl.ID) || c.Capacity > 0 && !slices.Contains(w.given.Locks, [2]int{-1, c.Decl.ID}) &&
			all(s.Uses(n+1, s.properties...), func(u *survey.Use) bool {
				return u.Query == nil || u.Query.Op != model.OpFull && u.Query.Op != model.OpNotFull
			}),
			"B4", c.Decl.Span, "the capacity of this channel can be seen")
	}
	p, _ := resolve.Program(w.now.Tree) // a copy, with the same numbers
	for _, c := range structure.Channels(p) {
		c.Capacity += int(one(slices.Contains(w.given.Roomy, c.ID)))
	}
	roomier, err := survey.New(s.Ctx, w.now.Tree, p)
	must(err)
	s.search(roomier, func(r *machine.Runner, _ *moves.Move) {
		for _, c := range r.Layout().Channels {
			filled := func(old machine.Write) bool { return int(old.Slot) == c.Base && int(old.Old) == c.Capacity }
			need(!slices.Contains(w.given.Roomy, c.Decl.ID) || r.Len(&c) < c.Capacity && !some(r.Written(0), filled), "B3", c.Decl.Span, "a send may find this channel full")
		}
	})
}

package mpi

import (
	"fmt"
	"slices"
)

// maxTests stops the building of a system whose text could not fit in maxTextBytes.
const maxTests = maxTextBytes / 8

// builder turns steps into commands.
//
// The counter of a rank passes at once over each call that cannot wait. That loses no deadlock:
// to begin a call earlier disables no match, for both rules of order ask only about earlier calls.
type builder struct {
	*plan
	system
	// Sends with one envelope are matched in order, and so are IRecvs, so a counter tells which are matched.
	counter map[*Call]*variable
	ordinal map[*Call]int // how many share the counter of a call, up to and with itself
	blocked []*variable   // by rank; nil if it has no choice of buffering
	stop    [][]int       // by rank and number of a call: the next call that may wait, or one past the last
	tests   int
}

// newSystem returns nil if the system would be too large.
func newSystem(p *plan) *system {
	b := &builder{plan: p, counter: map[*Call]*variable{}, ordinal: map[*Call]int{}}
	b.declare()
	b.system.title, b.finished = p.title(), &command{name: "finished"}
	barriers := p.model.barriers()
	for rank := range b.modules {
		r, possible, entered := &b.modules[rank], newCandidates(), 0
		for s := range p.steps(rank) {
			c := callCommands{caption: p.caption(s)}
			switch {
			case s.receive != nil:
				if c.commands = b.matches(s, possible); c.commands == nil && s.sources != nil {
					c.caption += ", for which no send is left"
				}
			case b.isHandshake(s.call):
				c.caption += ", left by its match"
			case s.call.Kind == Barrier:
				c = b.barrier(s, entered+1, barriers[entered])
				entered++
			case s.awaits != nil:
				c.commands = b.returns(s)
			}
			if r.calls = append(r.calls, c); b.tests > maxTests {
				return nil
			}
		}
		b.finished.guard = append(b.finished.guard, test{r.at, equal, r.at.most})
	}
	b.modules = append(b.modules, module{name: "End", calls: []callCommands{{"An end of all ranks is no deadlock.", []*command{b.finished}}}})
	uses := b.uses()
	b.variables = slices.DeleteFunc(b.variables, func(v *variable) bool { return uses[v] == nil })
	return &b.system
}

func (b *builder) declare() {
	owned := make([][]*variable, len(b.model.Ranks))
	own := func(rank int, v *variable) *variable {
		owned[rank] = append(owned[rank], v)
		return v
	}
	counters := map[string]*variable{}
	count := func(c *Call, rank int, name, meaning string) {
		if counters[name] == nil {
			counters[name] = own(rank, &variable{name: name, meaning: meaning})
		}
		b.counter[c] = counters[name]
		b.counter[c].most++
		b.ordinal[c] = b.counter[c].most
	}
	for rank, calls := range b.model.Ranks {
		stop := make([]int, len(calls)+1)
		stop[len(calls)] = len(calls) + 1
		for i, c := range slices.Backward(calls) {
			if stop[i] = stop[i+1]; b.awaits(c) != nil {
				stop[i] = c.Number
			}
		}
		at := own(rank, &variable{fmt.Sprint("at", rank), fmt.Sprintf("the call that rank %d is in; %d at its end", rank, len(calls)+1), stop[0], len(calls) + 1})
		b.stop, b.modules, b.blocked = append(b.stop, stop), append(b.modules, module{name: RankName(rank), at: at}), append(b.blocked, nil)
		if slices.ContainsFunc(calls, func(c *Call) bool { return b.chooses[c] && b.awaits(c) != nil }) {
			b.blocked[rank] = own(rank, &variable{name: fmt.Sprint("blocked", rank), meaning: fmt.Sprintf("1 while rank %d waits for a send that is not buffered", rank), most: 1})
		}
	}
	for _, c := range slices.Concat(b.model.Ranks...) {
		peer, tag := spelled(c.Peer), spelled(c.Tag)
		switch {
		case c.Sends() && len(b.links.carrying(c).withTag) == 1:
			count(c, max(c.Rank, c.Peer), fmt.Sprintf("matched%dto%s", c.Rank, peer), fmt.Sprintf("how many sends from %d to %s are matched", c.Rank, peer))
		case c.Sends():
			count(c, max(c.Rank, c.Peer), fmt.Sprintf("matched%dto%s_tag%s", c.Rank, peer, tag), fmt.Sprintf("how many sends from %d to %s with tag %s are matched", c.Rank, peer, tag))
		case b.background[c]:
			count(c, c.Rank, fmt.Sprintf("irecvs%d_from%s_tag%s", c.Rank, peer, tag), fmt.Sprintf("how many such IRecvs of rank %d are matched", c.Rank))
		}
	}
	b.variables = slices.Concat(owned...)
}

func spelled(number int) string {
	if number == Any {
		return "Any"
	}
	return fmt.Sprint(number)
}

func (b *builder) in(c *Call) test    { return test{b.modules[c.Rank].at, equal, c.Number} }
func (b *builder) begun(c *Call) test { return test{b.modules[c.Rank].at, atLeast, c.Number} }
func (b *builder) leave(c *Call) update {
	return update{b.modules[c.Rank].at, b.stop[c.Rank][c.Number]}
}
func (b *builder) matched(c *Call) test { return test{b.counter[c], atLeast, b.ordinal[c]} }
func (b *builder) isNext(c *Call) test  { return test{b.counter[c], equal, b.ordinal[c] - 1} }
func (b *builder) match(c *Call) update { return update{b.counter[c], b.ordinal[c]} }

// isHandshake reports whether a call is a send in which its rank stays until the match, and so may leave with it.
func (b *builder) isHandshake(c *Call) bool { return c.Sends() && b.awaits(c) != nil && !b.chooses[c] }

// matches returns a command for each send that the receive of a step may take.
func (b *builder) matches(s step, possible *candidates) (all []*command) {
	for from, sends := range possible.take(s) {
		for _, send := range sends {
			c := &command{name: fmt.Sprintf("match%d_%d_with%d_%d", s.receive.Rank, s.receive.Number, send.Rank, send.Number)}
			if s.awaits != nil {
				c.guard, c.updates = []test{b.in(s.call)}, []update{b.leave(s.call)}
			} else {
				c.guard, c.updates = []test{b.begun(s.call), b.isNext(s.receive)}, []update{b.match(s.receive)}
			}
			switch {
			case send.Rank == s.call.Rank && s.awaits != nil && (send.Number > s.call.Number || b.isHandshake(send)):
				continue // a rank is in one call at a time
			case b.isHandshake(send):
				c.guard, c.updates = append(c.guard, b.in(send)), append(c.updates, b.leave(send))
			default:
				c.guard = append(c.guard, b.begun(send))
			}
			c.guard, c.updates = append(c.guard, b.isNext(send)), append(c.updates, b.match(send))
			// Messages do not overtake, and go to the earliest receive that they fit (MPI 4.1, section 3.5).
			for _, earlier := range from.olderOfOtherTags(s.receive, send) {
				c.guard = append(c.guard, b.matched(earlier))
			}
			for _, rival := range from.rivals {
				if rival.fits(send) && b.counter[rival] != b.counter[s.receive] {
					c.guard = append(c.guard, b.matched(rival))
				}
			}
			if all, b.tests = append(all, c), b.tests+len(c.guard); b.tests > maxTests {
				return nil
			}
		}
	}
	return all
}

// returns gives the ways out of a call that waits for a match which is made elsewhere.
func (b *builder) returns(s step) []*command {
	c, blocked := s.call, b.blocked[s.call.Rank]
	name := func(verb string) string { return fmt.Sprintf("%s%d_%d", verb, c.Rank, c.Number) }
	matched := &command{name("return"), []test{b.in(c), b.matched(s.awaits)}, []update{b.leave(c)}}
	if !b.chooses[c] {
		return []*command{matched}
	}
	matched.updates = append(matched.updates, update{blocked, 0})
	undecided := []test{b.in(c), {b.counter[s.awaits], below, b.ordinal[s.awaits]}, {blocked, equal, 0}}
	return []*command{
		{name("buffer"), undecided, []update{b.leave(c)}},
		{name("block"), undecided, []update{{blocked, 1}}},
		matched,
	}
}

// barrier gives a barrier one command, in which all ranks leave it. It stands with the call of rank 0.
func (b *builder) barrier(s step, number int, entries []*Call) callCommands {
	all := &command{name: fmt.Sprint("barrier", number)}
	switch {
	case len(entries) < len(b.model.Ranks):
		return callCommands{caption: b.caption(s) + ", which some rank never enters"}
	case s.call.Rank > 0:
		return callCommands{caption: b.caption(s) + ", left by " + all.name}
	}
	for _, entry := range entries {
		all.guard, all.updates = append(all.guard, b.in(entry)), append(all.updates, b.leave(entry))
	}
	return callCommands{b.caption(s), []*command{all}}
}

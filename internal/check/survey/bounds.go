package survey

import (
	"context"
	"math"
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/moves"
)

// Unbounded is a count for which no bound is known.
const Unbounded = math.MaxInt32

const mostNeighbours, mostVectors = 12, 100_000

// users returns the instances that may send to a channel or receive from it.
func (m *Model) users(number int) (all []*Instance) {
	for _, u := range m.uses[number] {
		if u.Role != Tests {
			all = append(all, u.By)
		}
	}
	return slices.Compact(all)
}

// Sends bounds all that is ever sent to a channel, by the longest path of each instance.
func (m *Model) Sends(number int) (total int) {
	for _, in := range m.users(number) {
		parts := in.Components()
		longest := make([]int, len(parts.Cyclic))
		for _, id := range parts.Order {
			for _, a := range in.Nodes[id].Arcs {
				here, there, sends := parts.Of[id], parts.Of[a.To.ID], 0
				if a.Edge.Action == model.Send && a.Uses[0].Channels.Has(number) {
					if sends = 1; here == there || in.Many {
						return Unbounded
					}
				}
				longest[here] = max(longest[here], longest[there]+sends)
			}
		}
		total += longest[parts.Of[in.Start.ID]]
	}
	if !m.Complete {
		return Unbounded
	}
	return total
}

// Holds reports whether a channel is never asked to hold more than so many messages. It runs ever more
// of the processes around the channel, with counts for messages and with no guards, which only adds runs.
func (m *Model) Holds(ctx context.Context, number, most int, lossy bool) bool {
	if m.Sends(number) <= most || !m.Complete || m.Channel(number).Capacity == 0 {
		return m.Sends(number) <= most
	}
	members := m.users(number)
	for size := 0; size < len(members) && len(members) <= mostNeighbours; {
		size = len(members)
		single := slices.DeleteFunc(slices.Clone(members), func(in *Instance) bool { return in.Many })
		counted := map[int]int{} // the channels that only they use, with the places of their counts
		for n := 1; n < len(m.uses); n++ {
			users, owner := m.users(n), m.Channel(n).Owner
			outside := slices.DeleteFunc(slices.Clone(users), func(in *Instance) bool { return slices.Contains(single, in) })
			if len(users) > 0 && len(outside) == 0 && (owner < 0 || !m.Instances[owner].Many) {
				counted[n] = len(single) + len(counted)
			} else if len(outside) < len(users) {
				members = append(members, slices.DeleteFunc(outside, func(in *Instance) bool { return slices.Contains(members, in) })...)
			}
		}
		if counted[number] > 0 && m.staysWithin(ctx, single, counted, number, most, lossy) {
			return true
		}
	}
	return false
}

func (m *Model) staysWithin(ctx context.Context, members []*Instance, counted map[int]int, number, most int, lossy bool) bool {
	exchanges, seen, pending := map[*Node][]exchange{}, map[string]bool{}, []machine.State{make(machine.State, len(members)+len(counted))}
	of := func(s machine.State, i int) []exchange {
		n := members[i].Nodes[s[i]] // the start is node 0
		if _, known := exchanges[n]; !known {
			exchanges[n] = exchangesAfter(n, counted)
		}
		return exchanges[n]
	}
	add := func(s machine.State) {
		if key := string(moves.AppendKey(nil, s)); !seen[key] {
			seen[key], pending = true, append(pending, s)
		}
	}
	for ; len(pending) > 0; pending = pending[1:] {
		s := pending[0]
		if int(s[counted[number]]) > most || len(seen) > mostVectors || ctx.Err() != nil {
			return false
		}
		for i := range members {
			for _, x := range of(s, i) {
				next, count, capacity, sends := slices.Clone(s), counted[x.channel], m.Channel(x.channel).Capacity, x.Edge.Action == model.Send
				switch next[i] = int32(x.To.ID); {
				case capacity == 0:
					for j := 0; sends && j < len(members); j++ {
						for _, y := range of(s, j) {
							if j != i && y.channel == x.channel && y.Edge.Action == model.Receive {
								add(slices.Concat(next[:j], []int32{int32(y.To.ID)}, next[j+1:]))
							}
						}
					}
				case sends && (x.channel == number || int(s[count]) < capacity):
					next[count]++
					add(next)
				case sends && lossy, !sends && s[count] > 0 && x.Edge.Message.Copy:
					add(next)
				case !sends && s[count] > 0:
					next[count]--
					add(next)
				}
			}
		}
	}
	return true
}

// exchange is a send or a receive on a counted channel.
type exchange struct {
	*Arc
	channel int
}

// exchangesAfter returns those that can come next from a node, after any other steps.
func exchangesAfter(from *Node, counted map[int]int) (found []exchange) {
	seen := map[*Node]bool{from: true}
	for pending := slices.Clone(from.Arcs); len(pending) > 0; pending = pending[1:] {
		a := pending[0]
		// A receive whose pattern fails goes on without a message.
		passes := a.Edge.Message == nil || a.MayFail && a.Edge.Action == model.Receive && slices.ContainsFunc(a.Edge.Message.Fields, func(f model.Field) bool { return machine.MayFail(f.Value) })
		if a.Edge.Message != nil {
			for _, n := range Numbers(a.Uses[0].Channels) {
				if passes = passes || counted[n] == 0; counted[n] > 0 {
					found = append(found, exchange{a, n})
				}
			}
		}
		if passes && !seen[a.To] {
			seen[a.To], pending = true, append(pending, a.To.Arcs...)
		}
	}
	return found
}

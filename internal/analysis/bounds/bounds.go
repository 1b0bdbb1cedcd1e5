// Package bounds proves how many messages a buffer can be asked to hold, from the survey alone:
// by counting sends, and by running only the processes around the channel, with message counts for
// data and the rest of the model as an environment that may do anything.
package bounds

import (
	"context"
	"math"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/base/bitset"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// Unbounded is the demand of a channel for which no bound was proved.
const Unbounded = math.MaxInt32

// Demand is a bound on what a channel holds, counting a message that waits to be sent. If it is at
// most the capacity, no send ever finds the buffer full.
type Demand struct {
	Messages int
	Counted  bool // it is the number of sends in all
	Nodes    int  // that the search of the neighbourhood stored
}

// Bounds answers for one model under its declared structure. It is not safe for concurrent use.
type Bounds struct {
	// NodesLeft is how many more nodes the searches may visit, so that they stop at the same place on any machine.
	NodesLeft int

	survey  *flow.Survey
	lossy   bool
	users   [][]*flow.Instance // by channel number: those that may send to it or receive from it
	sends   []int
	demands map[int]Demand
}

// New counts the sends of every channel. With lossy, a send to a full channel does not wait.
func New(s *flow.Survey, lossy bool) *Bounds {
	numbers := len(s.Layout.Channels) + 1
	b := &Bounds{NodesLeft: math.MaxInt, survey: s, lossy: lossy, users: make([][]*flow.Instance, numbers), sends: make([]int, numbers), demands: map[int]Demand{}}
	for _, in := range s.Instances {
		used, sentTo := bitset.New(machine.MaxChannels+1), bitset.New(machine.MaxChannels+1)
		targets := make([]flow.ChannelSet, len(in.Graph.Arcs))
		for _, arc := range in.Graph.Arcs {
			if arc.Edge.Message == nil {
				continue
			}
			channels := s.Resolve(&arc.Uses[0].Source)
			if used.Union(channels); arc.Edge.Action == model.Send {
				sentTo.Union(channels)
				targets[arc.ID] = channels
			}
		}
		for _, number := range flow.Numbers(used) {
			b.users[number] = append(b.users[number], in)
		}
		b.countSends(in, flow.Numbers(sentTo), targets)
	}
	return b
}

// channelsOf returns the channels that an arc may send to or receive from.
func (b *Bounds) channelsOf(arc *flow.Arc) []int {
	if arc.Edge.Message == nil {
		return nil
	}
	return flow.Numbers(b.survey.Resolve(&arc.Uses[0].Source))
}

// countSends adds the longest path of an instance, in sends to each channel. The targets are by arc ID.
func (b *Bounds) countSends(in *flow.Instance, channels []int, targets []flow.ChannelSet) {
	if len(channels) == 0 {
		return
	}
	components := in.Graph.Components()
	longest := make([]int, len(components.Cyclic))
	for _, number := range channels {
		if b.sends[number] == Unbounded {
			continue
		}
		clear(longest)
		for _, id := range components.Order {
			here := components.Of[id]
			for _, arc := range in.Graph.Nodes[id].Arcs {
				there := components.Of[arc.To.ID]
				length, sends := longest[there], targets[arc.ID].Has(number)
				if sends && (there == here || in.Many) {
					length = Unbounded
				} else if sends {
					length++
				}
				longest[here] = min(max(longest[here], length), Unbounded)
			}
		}
		b.sends[number] = min(b.sends[number]+longest[components.Of[in.Start.ID]], Unbounded)
	}
}

// Sends returns how many messages are sent to a channel in all, whatever any capacity is.
func (b *Bounds) Sends(number int) int {
	if !b.survey.Complete {
		return Unbounded
	}
	return b.sends[number]
}

// Of returns the least demand that it can prove of a channel of the survey.
func (b *Bounds) Of(ctx context.Context, number int) Demand {
	if d, known := b.demands[number]; known {
		return d
	}
	d := Demand{Messages: Unbounded}
	if b.survey.Complete {
		d = Demand{Messages: b.sends[number], Counted: b.sends[number] != Unbounded}
		if limit := min(d.Messages-1, b.survey.Channel(number).Capacity); limit >= 1 {
			if searched := b.search(ctx, number, limit); searched.Messages < d.Messages {
				d = searched
			}
		}
	}
	if ctx.Err() == nil && b.NodesLeft > 0 {
		b.demands[number] = d
	}
	return d
}

// OfDeclared returns the largest demand among the channels that one declaration creates.
func (b *Bounds) OfDeclared(ctx context.Context, c *model.Channel) Demand {
	all := Demand{Counted: true}
	if !b.survey.Complete {
		return Demand{Messages: Unbounded}
	}
	for i := range b.survey.Layout.Channels {
		if b.survey.Layout.Channels[i].Decl == c {
			d := b.Of(ctx, i+1)
			all = Demand{max(all.Messages, d.Messages), all.Counted && d.Counted, all.Nodes + d.Nodes}
		}
	}
	return all
}

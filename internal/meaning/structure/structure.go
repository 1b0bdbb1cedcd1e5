// Package structure is the communication structure as a value apart from the model,
// so that one model runs under many structures without being parsed again.
package structure

import (
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/model"
)

// Placement says where the messages of one declared channel go.
type Placement struct {
	// Carrier is the ID of the channel whose buffer holds them: its own, unless it is shared.
	// A carrier carries itself and has the same owner as the channels that it carries.
	Carrier int
	// Capacity and Tagged count only on a carrier.
	Capacity int
	// Tagged buffers mark each message with its channel, and a receive takes only its own.
	Tagged bool
}

// Structure has one Placement per model.Channel, by ID. Its methods return altered copies.
type Structure []Placement

// Declared returns the structure that the model's own declarations give.
func Declared(p *model.Program) Structure {
	s := make(Structure, p.ChannelCount())
	for _, c := range Channels(p) {
		s[c.ID] = Placement{Carrier: c.ID, Capacity: c.Capacity}
	}
	return s
}

// Channels lists the global and local channels of a model by ID.
func Channels(p *model.Program) []*model.Channel {
	all := slices.Clone(p.Channels)
	for _, t := range p.Proctypes {
		all = append(all, t.Channels...)
	}
	return all
}

// Capacity returns the size of the buffer that carries the channel.
func (s Structure) Capacity(channel int) int { return s[s[channel].Carrier].Capacity }

// OnlyRendezvous reports whether there are channels, and none has a buffer.
func (s Structure) OnlyRendezvous() bool {
	return len(s) > 0 && !slices.ContainsFunc(s, func(p Placement) bool { return s[p.Carrier].Capacity > 0 })
}

// Resize gives the buffer of each channel a new capacity; 0 makes it a rendezvous.
func (s Structure) Resize(capacity int, channels ...int) Structure {
	next := slices.Clone(s)
	for _, c := range channels {
		next[s[c].Carrier].Capacity = capacity
	}
	return next
}

// Share moves the channels, and all that share a buffer with them, into one buffer.
func (s Structure) Share(capacity int, tagged bool, channels ...int) Structure {
	var carriers []int
	for _, c := range channels {
		carriers = append(carriers, s[c].Carrier)
	}
	shared := Placement{Carrier: slices.Min(carriers), Capacity: capacity, Tagged: tagged}
	next := slices.Clone(s)
	for c, p := range s {
		if slices.Contains(carriers, p.Carrier) {
			next[c] = shared
		}
	}
	return next
}

// Sharers lists the channels in the buffer that carries this one, itself included.
func (s Structure) Sharers(channel int) []int {
	var sharers []int
	for c, p := range s {
		if p.Carrier == s[channel].Carrier {
			sharers = append(sharers, c)
		}
	}
	return sharers
}

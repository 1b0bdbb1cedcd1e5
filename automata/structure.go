package automata

import (
	"errors"
	"fmt"
	"slices"

	"github.com/chanopt/chanopt/internal/handle"
	"github.com/chanopt/chanopt/internal/model"
	"github.com/chanopt/chanopt/internal/structure"
)

// maxCapacity keeps a state to a size that can be searched.
const maxCapacity = 1<<15 - 1

// Structure is a model's communication structure: which buffer carries each channel, and its size.
// It never changes: its methods return altered copies.
//
// They take channels by name: "link[2]" for an element, "link" for a whole array, and
// "client.reply" for the channel that each process of the proctype client declares.
type Structure handle.Structure

// Structure returns the structure that the model declares.
func (m *Model) Structure() *Structure {
	return m.under(structure.Declared(m.inner().Draft().Program))
}

func (m *Model) under(s structure.Structure) *Structure {
	return (*Structure)(handle.NewStructure(m.inner(), s))
}

func (s *Structure) parts() (*Model, structure.Structure) {
	m, placements := (*handle.Structure)(s).Parts()
	return (*Model)(m), placements
}

// Resize gives the buffer of each channel a new capacity; 0 makes it a rendezvous.
func (s *Structure) Resize(capacity int, channels ...string) (*Structure, error) {
	m, placements := s.parts()
	found, err := m.find(capacity, channels)
	if err != nil {
		return nil, err
	}
	return m.under(placements.Resize(capacity, ids(found)...)), nil
}

// Share moves the channels, and all that share a buffer with them, into one buffer. They must have
// the same fields and the same owner. If tagged, each message is marked with its channel, and a
// receive takes only its own.
func (s *Structure) Share(capacity int, tagged bool, channels ...string) (*Structure, error) {
	m, placements := s.parts()
	found, err := m.find(capacity, channels)
	if err != nil {
		return nil, err
	}
	for _, c := range found[1:] {
		if c.Var.Owner != found[0].Var.Owner || !slices.Equal(c.Fields, found[0].Fields) {
			return nil, fmt.Errorf("%s and %s cannot share a buffer: their fields or their owners differ", found[0].Name(), c.Name())
		}
	}
	return m.under(placements.Share(capacity, tagged, ids(found)...)), nil
}

// find returns the named channels, of which there is at least one, if they can have the capacity.
func (m *Model) find(capacity int, names []string) ([]*model.Channel, error) {
	if capacity < 0 || capacity > maxCapacity {
		return nil, fmt.Errorf("a capacity must be from 0 to %d, not %d", maxCapacity, capacity)
	}
	if len(names) == 0 {
		return nil, errors.New("no channel is named")
	}
	var found []*model.Channel
	for _, name := range names {
		before := len(found)
		for _, c := range structure.Channels(m.inner().Draft().Program) {
			owner := ""
			if c.Var.Owner != nil {
				owner = c.Var.Owner.Name + "."
			}
			if name == owner+c.Name() || name == owner+c.Var.Name {
				found = append(found, c)
			}
		}
		if len(found) == before {
			return nil, fmt.Errorf("%s declares no channel %q", m.Name(), name)
		}
	}
	return found, nil
}

func ids(channels []*model.Channel) []int {
	numbers := make([]int, len(channels))
	for i, c := range channels {
		numbers[i] = c.ID
	}
	return numbers
}

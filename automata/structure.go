package automata

import "github.com/chanopt/chanopt/internal/engine"

// Structure is a model's communication structure: which buffer carries each channel, and its size.
// It never changes: its methods return altered copies.
//
// They take channels by their declared names: "link[2]" for an element, "link" for a whole array,
// and "client.reply" for the channel that each process of the proctype client declares.
type Structure engine.Structure

// Structure returns the structure that the model declares.
func (m *Model) Structure() *Structure { return (*Structure)((*engine.Model)(m).Structure()) }

// Resize gives the buffer of each channel a new capacity; 0 makes it a rendezvous.
func (s *Structure) Resize(capacity int, channels ...string) (*Structure, error) {
	resized, err := (*engine.Structure)(s).Resize(capacity, channels)
	return (*Structure)(resized), err
}

// Share moves the channels, and all that share a buffer with them, into one buffer of the
// capacity. They must have the same fields, and be all global or all of one proctype.
func (s *Structure) Share(capacity int, channels ...string) (*Structure, error) {
	shared, err := (*engine.Structure)(s).Share(capacity, channels)
	return (*Structure)(shared), err
}

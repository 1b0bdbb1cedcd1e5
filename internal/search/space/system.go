// Package space is the successor interface: a state space as searches see it, in the manner of
// LTSmin's PINS (Kant and others 2015). A Model is the System of a machine, and a Product wraps any
// System with the automaton of a property.
package space

import (
	"encoding/binary"

	"github.com/chanopt/chanopt/internal/meaning/machine"
)

// System is a graph whose nodes are keys. It is for one goroutine, and several of one graph agree
// on the keys. A System that wraps another shares its Node, and appends to its keys.
type System interface {
	// Found returns where the other methods leave what they find. It is always the same Node.
	Found() *Node
	// First returns the first key. If there is none, the Node says why.
	First() []byte
	// Open finds what holds at a key, and reports whether runs go on from there.
	Open(key []byte) bool
	// Expand finds all successors of the open key.
	Expand()
	// Reduce is Expand for the first stubborn set that the cycle proviso allows, if there is one.
	// When allowed is called, the successors are keys of the innermost System, as Node.State is.
	Reduce(allowed func() bool) (Set, bool)
	// Repeat takes the set that Reduce has found for the same Node.State, if it still can.
	Repeat(Set) bool
}

// Set names a stubborn set of one state.
type Set uint32

// Node is what is known of the open key. A System that embeds it has no stubborn sets but its own.
type Node struct {
	Accepting bool
	Violation *Violation
	// State and Rest are the open key: the part of the innermost System, and what is yet to be read.
	State, Rest []byte
	// Enabled are the processes that can move, and Movers those of each move, if fairness counts.
	Enabled Pids
	Movers  []Pids
	Lenient bool // no move neglects anyone

	// Doubt says why some run could not be followed, and Err that successors are missing for want
	// of memory. Both outlast the key.
	Doubt string
	Err   error
	// Reserve, if set, is asked before the System takes more memory than it ever has.
	Reserve func(bytes int64) error

	keys       []byte // each with a spare byte after it
	successors []span
	copies     int // of each move among the successors
	reserved   int // bytes of keys
}

type span struct{ start, end int }

// Violation is how a finite run ends: at a key, or with the steps of one more move from it.
type Violation struct {
	Reason  string
	Failure machine.Failure
	Steps   []machine.Step
}

// Found implements System.
func (n *Node) Found() *Node { return n }

// Reduce implements System.
func (*Node) Reduce(func() bool) (Set, bool) { return 0, false }

// Repeat implements System.
func (*Node) Repeat(Set) bool { return false }

// Len returns the number of successors.
func (n *Node) Len() int { return len(n.successors) }

// Key returns a successor. It is valid until the System is used again.
func (n *Node) Key(i int) []byte { return n.keys[n.successors[i].start:n.successors[i].end] }

// Move returns the number of the move that leads to a successor.
func (n *Node) Move(i int) int { return i / n.copies }

// Neglected returns the processes that could move, and do not on the way to a successor. A cycle
// is weakly fair if no process is neglected all along it.
func (n *Node) Neglected(i int) Pids {
	if len(n.Movers) == 0 || n.Lenient {
		return Pids{}
	}
	return n.Enabled.Without(n.Movers[n.Move(i)])
}

// Clear forgets the successors.
func (n *Node) Clear() {
	n.keys, n.successors, n.copies = n.keys[:0], n.successors[:0], 1
	n.Enabled, n.Movers = Pids{}, n.Movers[:0]
}

// Add adds a successor, and reports false if the memory has run out.
func (n *Node) Add(key []byte) bool { return n.grown(append(n.keys, key...)) }

// grown is Add for a key that has been appended to the others.
func (n *Node) grown(keys []byte) bool {
	const free, copies = 1 << 16, 4 // a list that grows, the search's batch, and what describes each key
	n.successors = append(n.successors, span{len(n.keys), len(keys)})
	keys = append(keys, 0)
	if n.keys = keys; len(keys) > free+n.reserved {
		n.reserved += len(keys)
		return n.reserve(int64(copies*len(keys))) == nil
	}
	return n.Err == nil
}

func (n *Node) reserve(bytes int64) error {
	if n.Err == nil && n.Reserve != nil {
		n.Err = n.Reserve(bytes)
	}
	return n.Err
}

// Append adds a number to the key of the last successor.
func (n *Node) Append(number int) {
	last := &n.successors[len(n.successors)-1]
	n.keys = append(binary.AppendUvarint(n.keys[:last.end], uint64(number)), 0)
	last.end = len(n.keys) - 1
}

// Read takes from the open key the next number that was appended to it.
func (n *Node) Read() int {
	number, size := binary.Uvarint(n.Rest)
	n.Rest = n.Rest[size:]
	return int(number)
}

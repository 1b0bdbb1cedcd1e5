// Package levels searches a state space that is larger than memory, one level after another, with
// its nodes in a folder. A search can stop anywhere and go on later, and many machines can share it.
//
// A sweep sends messages to nodes. Each level is cut into spans of keys, and a task takes the messages
// of one span, looks their nodes up in the sweep's table, and expands those that call for it (delayed
// duplicate detection: Stern and Dill 1998). A task only reads finished files and makes new ones, so
// it can be repeated, even while an earlier try runs. The folder's manifest names the files that count.
package levels

import (
	"context"
	"errors"

	"github.com/zeebo/xxh3"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/search/space"
)

// Format is the version of a folder. It covers the files, and also what any model's nodes and their
// successors are: a change to the semantics, to a reduction or to the packing of states needs a new one.
const Format = 1

// Reduction says how a search uses the stubborn sets of a System.
type Reduction uint8

// The ways.
const (
	Unreduced Reduction = iota
	// Reduced takes any set, for the System keeps a cycle proviso of its own.
	Reduced
	// Watched adds a proviso that is enough for finite violations. See (*visit).reach.
	Watched
)

// Graph is what is searched. What its Systems find at a key must depend on nothing but the key.
type Graph struct {
	New       func(context.Context, *budget.Account) space.System
	Reduction Reduction
	Cycles    bool // a cycle through an accepting node is a violation
	// Void, if a System has this error, ends the search for good: the graph is not the one that was wanted.
	Void error
	// Recipe tells another process how to make the graph. Only a Crew asks for it.
	Recipe func() ([]byte, error)
}

// Outcome is what a search has come to.
type Outcome struct {
	States, Transitions int64
	Levels              uint32
	Bytes, Disk         int64 // the most that it has held in memory, and on the disk
	// Path has the Digest of each node from the first to a violation, or to a node from which Cycle leads back to it.
	Path, Cycle []uint64 `json:",omitempty"`
	Doubt       *Doubt   `json:",omitempty"`
}

// Doubt says why some run could not be followed from a node.
type Doubt struct {
	Reason string
	Key    []byte
}

// Digest is how a path names a node.
func Digest(key []byte) uint64 { return xxh3.Hash(key) }

// ErrLimit says that a search has more states than it was allowed.
var ErrLimit = errors.New("the limit on states is reached")

// errUnsteady cannot come of a Graph that keeps its promise.
var errUnsteady = errors.New("a state does not have the successors that it had before; please report this model")

// Progress is how far a search has come.
type Progress struct {
	Stage  string
	Level  uint32
	States int64 // that this stage has expanded
	Disk   int64
}

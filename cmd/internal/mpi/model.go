// Package mpi reads the path models of Hong, Chen, Yu and Wang, which list the MPI calls of each
// rank along one path of a program. It measures them, translates them for five model checkers by
// MPI's rules of matching, and explains their deadlocks in MPI's terms.
package mpi

import (
	"strconv"
	"strings"

	"github.com/chanopt/chanopt/internal/base/matrix"
	"github.com/chanopt/chanopt/internal/text/source"
)

// Kind is an MPI operation.
type Kind string

// The operations.
const (
	Send    Kind = "Send"
	Ssend   Kind = "Ssend"
	ISend   Kind = "ISend"
	Recv    Kind = "Recv"
	IRecv   Kind = "IRecv"
	Wait    Kind = "Wait"
	Barrier Kind = "Barrier"
)

// Any is a wildcard source or tag. A send with this tag fits every receive.
const Any = -1

// Call is one operation of one rank.
type Call struct {
	Kind   Kind
	Rank   int
	Number int // its place among the calls of its rank, from 1
	Peer   int // the destination of a send, or the source of a receive
	Tag    int
	// Awaits is the ISend or IRecv that a Wait is for.
	Awaits *Call
	At     source.Range

	arguments []argument
	firstWait *Call // of an ISend or IRecv; nil if there is none
}

// String spells the call with the arguments that it was written with.
func (c *Call) String() string {
	if c.Kind == Barrier {
		return string(c.Kind)
	}
	texts := make([]string, len(c.arguments))
	for i, a := range c.arguments {
		texts[i] = a.text
	}
	return string(c.Kind) + "(" + strings.Join(texts, ",") + ")"
}

// Sends reports whether the call is a send of any kind.
func (c *Call) Sends() bool { return c.Kind == Send || c.Kind == Ssend || c.Kind == ISend }

// standard reports whether the call is a send that MPI may buffer.
func (c *Call) standard() bool { return c.Kind == Send || c.Kind == ISend }

func (c *Call) receives() bool { return c.Kind == Recv || c.Kind == IRecv }

// fits reports whether the envelope of a send is one that this receive asks for.
func (c *Call) fits(send *Call) bool {
	return c.receives() && send.Sends() && send.Peer == c.Rank &&
		(c.Peer == Any || c.Peer == send.Rank) &&
		(c.Tag == Any || send.Tag == Any || c.Tag == send.Tag)
}

// Model is a path model.
type Model struct {
	Name  string
	Ranks [][]*Call
	// Notes say how calls that have two readings were read.
	Notes []source.Note
}

// Matrix returns the communication matrix.
func (m *Model) Matrix() matrix.Matrix {
	counts, links := matrix.New(len(m.Ranks)), newNetwork(m)
	for rank, calls := range m.Ranks {
		for _, c := range calls {
			for _, l := range links.offering(c) {
				counts[rank][l.from]++
			}
		}
	}
	return counts
}

// Census counts the calls of a model.
type Census struct {
	Calls, Receives int
	Wildcards       int // receives from any source
}

// Census counts the calls.
func (m *Model) Census() Census {
	var n Census
	for _, calls := range m.Ranks {
		n.Calls += len(calls)
		for _, c := range calls {
			if c.receives() {
				n.Receives++
				if c.Peer == Any {
					n.Wildcards++
				}
			}
		}
	}
	return n
}

// WildcardRatio returns the share of the receives that are wildcards, or 0 if there are no receives.
func (n Census) WildcardRatio() float64 { return float64(n.Wildcards) / float64(max(n.Receives, 1)) }

// RankName returns the name of a rank in a path model, and of its proctype.
func RankName(rank int) string { return "P" + strconv.Itoa(rank) }

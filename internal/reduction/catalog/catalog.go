// Package catalog lists the reductions.
package catalog

import (
	"slices"

	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/reduction/calls"
	"github.com/chanopt/chanopt/internal/reduction/channels"
	"github.com/chanopt/chanopt/internal/reduction/count"
	"github.com/chanopt/chanopt/internal/reduction/slim"
)

// All returns every reduction, in the order in which they are tried.
func All() []reduction.Reduction { return slices.Concat(Pruning(), Reshaping()) }

// Pruning returns those that only take away data or statements, and so make every other proof easier.
func Pruning() []reduction.Reduction {
	return []reduction.Reduction{
		calls.Inline{},
		channels.Drop{},
		slim.Slice,
		slim.Blank,
		slim.Mute,
	}
}

// Reshaping returns those that may stand in the way of a smaller structure.
func Reshaping() []reduction.Reduction {
	return []reduction.Reduction{
		channels.Split{},
		slim.Late,
		slim.Reset,
		slim.Scrub{},
		slim.Sort,
		slim.Thread,
		slim.Fuse,
		slim.Bag,
		slim.Resume, // after Fuse, since a receiver cannot go on once it has resumed its sender
		slim.Cut,
		count.Processes{}, // last, as it makes the steps of its processes global
	}
}

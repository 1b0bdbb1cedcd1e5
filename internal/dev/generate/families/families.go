// Package families generates small models on which one reduction applies, or nearly applies.
// Models that are random throughout seldom meet the conditions of any.
package families

import (
	"maps"
	"math/rand/v2"
	"slices"
)

// Family returns the text of a model.
type Family func(*rand.Rand) string

var byName = map[string]Family{
	"bag":       mailboxes,
	"calls":     callsModel,
	"count":     func(r *rand.Rand) string { return (&crowd{Rand: r}).model() },
	"cut":       relayed,
	"fuse":      locked,
	"late":      func(r *rand.Rand) string { return meeting{Rand: r, guarded: 9, working: 3}.text() },
	"resume":    func(r *rand.Rand) string { return meeting{Rand: r, guarded: 3, working: 8}.text() },
	"scrub":     scrubModel,
	"slice":     sliceable,
	"symmetric": symmetric,
}

// Names returns those of all families, in order.
func Names() []string { return slices.Sorted(maps.Keys(byName)) }

// Named returns a family, or nil.
func Named(name string) Family { return byName[name] }

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func oneIn(r *rand.Rand, n int) bool { return r.IntN(n) == 0 }

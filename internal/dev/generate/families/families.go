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

var byName = map[string]Family{}

// register is for each family's file, as `var _ = register("name", generator)`.
func register(name string, f Family) Family {
	byName[name] = f
	return f
}

// Names returns those of all families, in order.
func Names() []string { return slices.Sorted(maps.Keys(byName)) }

// Named returns a family, or nil.
func Named(name string) Family { return byName[name] }

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func oneIn(r *rand.Rand, n int) bool { return r.IntN(n) == 0 }

// Package advise finds the smallest structure that can be proved to preserve a model's properties,
// and the edits to its messages that save Spin more states.
package advise

import (
	"slices"

	"github.com/chanopt/chanopt/internal/engine/result"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/reduction/catalog"
)

// Kind is a kind of alteration.
type Kind = reduction.Kind

// The alterations that interact, and so are sought together. The others are in package catalog.
const (
	Shorten    Kind = "shorten"
	Rendezvous Kind = "rendezvous"
	Share      Kind = "share"
	Exclusive  Kind = "exclusive" // declare an xr or xs, or remove a bad one
)

// AllKinds returns every kind, in the order in which answers list them.
func AllKinds() []Kind {
	kinds, statements := []Kind{Shorten, Rendezvous, Share}, []Kind{Exclusive}
	for _, r := range catalog.All() {
		if t := r.Traits(); !t.OfStatements {
			kinds = append(kinds, t.Kind)
		} else if !slices.Contains(statements, t.Kind) {
			statements = append(statements, t.Kind)
		}
	}
	return append(kinds, statements...)
}

// The request and the answer lie where the programs can read them.
type (
	Options    = result.Options
	Advice     = result.Advice
	Alteration = result.Alteration
	Gain       = result.Gain
	Rejection  = result.Rejection
	TradeOff   = result.TradeOff
)

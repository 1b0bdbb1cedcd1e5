package emulation

import (
	"github.com/chanopt/chanopt/internal/engine/result"
	"github.com/chanopt/chanopt/internal/public"
	"github.com/chanopt/chanopt/parser"
)

// Difference is one of the edits by which two models differ.
type Difference struct {
	// Kind is that of an alteration of package suggest, or "structure" for any change to channels.
	Kind string
	At   parser.Position
	Text string // the statement or declaration that it is about
	// Undone is set if the initial model has the edit, and the candidate lacks it.
	Undone bool
	// Proved is set if it keeps all the properties, without fairness.
	Proved bool
}

// Differences returns the edits, in the order of their proofs; nil if the models differ only in structure.
func (c *Comparison) Differences() []Difference {
	var all []Difference
	for _, e := range result.Of(c).Edits {
		all = append(all, Difference{string(e.Kind), public.Position(e.At), e.Text, e.Undone, e.Proved})
	}
	return all
}

// Package reduction says what a way to make a model smaller must provide. Finding an edit is never
// trusted: the edited text is read again, and the proof sees only the two models.
package reduction

import (
	"context"

	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
	"github.com/chanopt/chanopt/internal/text/source"
)

// Reduction is one kind of edit. Package catalog lists them all.
type Reduction interface {
	Traits() Traits
	// Find returns edits that may lower what Spin stores.
	Find(ctx context.Context, v Version, s Setting) []Candidate
	Prover
}

// Prover shows that an edited model keeps the verdicts of the one that it was made from, and adds no deadlock.
type Prover interface {
	// Prove returns an answer for each property of the setting, or else the failure.
	Prove(ctx context.Context, before, after *prove.Model, s Setting) ([]prove.Answer, *Failure)
}

// Kind is the name of a reduction, as --only takes it.
type Kind string

// Traits tell the search how to treat a reduction's candidates.
type Traits struct {
	Kind   Kind
	Payoff Payoff
	// OfStatements is set if it changes what statements do, and not only the structure.
	OfStatements bool
	// Exclusive is set if the candidates of one call may overlap, so that only one can be taken.
	Exclusive bool
	// Discards is set if the result lacks some of what the author wrote, so that it is no replacement for the source.
	Discards bool
	// Searches is set if the proof has to finish a search of the edited model.
	Searches bool
}

// Payoff is how an edit saves memory.
type Payoff uint8

// The payoffs.
const (
	FewerStates Payoff = iota // it is kept if the estimate says so
	MoreHints                 // likewise, once the xr and xs that it allows are declared
	FewerBytes                // it is always kept, and deserves only a short proof
)

// Version is a model as text and as a program.
type Version struct {
	Draft *rewrite.Draft
	Model *prove.Model
	// Keep names what the user wants left alone as this text does, where an element may have a new name.
	Keep Keep
}

// Setting says what must be preserved, and how Spin will run.
type Setting struct {
	Properties  []string // by name; none means all that the model has
	Fair, Lossy bool
	OnlyGains   bool // violations may be lost
	Rounds      int  // the effort of a proof that searches
	// LosesDeadlocks is set if deadlock is among the properties only so that no new one appears.
	LosesDeadlocks bool
	Keep           Keep
}

// Candidate is some edits that gain together, with their description.
type Candidate struct {
	Edits    []rewrite.Edit
	Channels []string // as the topology names them
	Summary  string   // such as "link[0] with link[1]"
	Detail   string   // may be empty
	Warning  string   // what else the user must know; may be empty
	At       source.Span
	// Merges is set if the edits can only merge or remove the states that Spin stores, so that they need no estimate.
	Merges bool
}

// Failure is a proof that did not succeed.
type Failure struct {
	Property string // empty if it failed for all alike
	prove.Stop
}

// Alike returns the same proof for each property.
func Alike(properties []string, method prove.Method, reason string) []prove.Answer {
	var answers []prove.Answer
	for _, name := range properties {
		answers = append(answers, prove.Answer{Property: name, Result: prove.Preserved, Method: method, Reason: reason})
	}
	return answers
}

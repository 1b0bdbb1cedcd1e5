package result

import (
	"context"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/engine/certify"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
	"github.com/chanopt/chanopt/internal/search/transit"
	"github.com/chanopt/chanopt/internal/text/source"
)

// Comparison is a request with its answers. The request has no models if time ran out before they were surveyed.
type Comparison struct {
	Request prove.Request
	Answers []prove.Answer
	// MaxMemory is the option of that name.
	MaxMemory int64
	// Edits are nil if the models differ only in structure.
	Edits []Edit
	// Steps lead from the initial model to the candidate by those edits, and keep the properties Chained.
	Steps   []certify.Step
	Chained []string
	// Drafts are the texts of the two models; nil if the candidate is only a structure.
	Drafts   [2]*rewrite.Draft
	Fairness prove.Fairness
}

// Edit is a difference between two models that are compared.
type Edit struct {
	Kind reduction.Kind
	At   source.Span
	Text string // the statement or declaration that it is about
	// Undone is set if it is the initial model that has the edit.
	Undone, Proved bool
}

// HasModels reports whether there is anything to illustrate the answers with.
func (c *Comparison) HasModels() bool { return c.Request.Initial != nil }

// Automata builds the two message automata. It reports false if there is nothing to build them from.
func (c *Comparison) Automata(ctx context.Context, limits transit.Options) ([2]*transit.Automaton, bool) {
	if !c.HasModels() {
		return [2]*transit.Automaton{}, false
	}
	r := c.Request
	subjects := [2]transit.Subject{{Survey: r.Initial.Survey}, {Survey: r.Candidate.Survey, Structure: r.Structure}}
	limits.Lossy = r.Lossy
	automata, err := transit.BuildPair(ctx, subjects, limits)
	return automata, err == nil
}

// Shortfall says why a message automaton may lack a part; "" if it is whole.
func Shortfall(a *transit.Automaton) string {
	switch {
	case a.CutShort != nil:
		return budget.Reason(a.CutShort)
	case a.Imprecise:
		return "some moves cannot be followed, such as embedded C"
	}
	return ""
}

// Package step says what the check of one proof is given, and how it rejects.
package step

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"slices"

	"github.com/chanopt/chanopt/internal/check/certificate"
	"github.com/chanopt/chanopt/internal/check/survey"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/text/source"
)

// Check returns nil if the two models of a step have the same verdicts, as package machine runs them.
type Check func(*Step) error

// Step is one proof about two models. Nothing in Given and Rows may be believed.
type Step struct {
	Ctx                    context.Context
	Kind                   string
	Before, After          *survey.Model
	Properties             []string // which both models have
	Fair, Lossy, OnlyGains bool
	Given                  json.RawMessage
	Rows                   func() iter.Seq[[]int64] // yields those that have not been read
	Assume                 func(text string)
}

// Evidence decodes the evidence, if there is any.
func (s *Step) Evidence(into any) error {
	if len(s.Given) == 0 {
		return nil
	}
	if err := certificate.Decode(s.Given, &into); err != nil {
		return Reject("evidence", source.Span{}, "%v", err)
	}
	return nil
}

// Of returns the properties as one of the models has them, in the order of their names.
func (s *Step) Of(m *survey.Model) (properties []*model.Property) {
	for _, name := range s.Properties {
		properties = append(properties, m.Program.Properties[slices.IndexFunc(m.Program.Properties, func(p *model.Property) bool { return p.Name == name })])
	}
	return properties
}

// Rejection is a condition that does not hold, or was not shown to.
type Rejection struct {
	Step      string // such as "step 2 (reorder)"
	Condition string // as the manual names it
	At        source.Span
	Reason    string
}

// Reject returns a *Rejection. The place may be zero.
func Reject(condition string, at source.Span, format string, args ...any) error {
	return &Rejection{Condition: condition, At: at, Reason: fmt.Sprintf(format, args...)}
}

func (r *Rejection) Error() string {
	text := fmt.Sprintf("%s, condition %s: %s", r.Step, r.Condition, r.Reason)
	if r.At != (source.Span{}) {
		text += fmt.Sprintf(" (%v)", r.At.Position())
	}
	return text
}

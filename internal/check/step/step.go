// Package step says what the check of one proof is given, and how it rejects.
package step

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/chanopt/chanopt/internal/check/certificate"
	"github.com/chanopt/chanopt/internal/check/survey"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/text/source"
)

// Check returns nil if the two models of a step have the same verdicts, as package machine runs them.
type Check func(*Step) error

// Step is one proof about two models. Nothing in Given and the rows may be believed.
type Step struct {
	Ctx                    context.Context
	Kind                   string
	Before, After          *survey.Model
	Properties             []string // which both models have
	Fair, Lossy, OnlyGains bool
	Given                  json.RawMessage
	Reader                 *certificate.Reader // at the proof's first row, if it has any
	Assume                 func(text string)
	OneGraph               bool // set by a check which shows that the models have the same states and moves
}

// Evidence decodes the evidence, if there is any.
func (s *Step) Evidence(into any) error {
	if len(s.Given) == 0 {
		return nil
	}
	if err := certificate.Decode(s.Given, &into); err != nil {
		return Rejectf("evidence", "%v", err)
	}
	return nil
}

// Of returns the properties as one of the models has them, in the order of their names.
func (s *Step) Of(m *survey.Model) (properties []*model.Property) {
	for _, name := range s.Properties {
		properties = append(properties, m.Property(name))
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

// Rejectf is Reject with no place.
func Rejectf(condition, format string, args ...any) error {
	return Reject(condition, source.Span{}, format, args...)
}

func (r *Rejection) Error() string {
	text := fmt.Sprintf("%s, condition %s: %s", r.Step, r.Condition, r.Reason)
	if r.At != (source.Span{}) {
		text += fmt.Sprintf(" (%v)", r.At.Position())
	}
	return text
}

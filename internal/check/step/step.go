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

// Check returns nil if the two models of a step have the same verdicts, as package machine runs them. It may also end by Need or Must.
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
	if err := certificate.Decode(s.Given, &into); err != nil && len(s.Given) > 0 {
		return Reject("evidence", Nowhere, "%v", err)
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

// Nowhere is the place of a rejection that has none.
var Nowhere source.Span

// Reject returns a *Rejection.
func Reject(condition string, at source.Span, format string, args ...any) error {
	return &Rejection{Condition: condition, At: at, Reason: fmt.Sprintf(format, args...)}
}

// stop ends a check. A check thus reads as the list of its conditions, and no error can be dropped on its way up.
type stop struct{ error }

// Need ends the check with a rejection unless a condition holds.
func Need(holds bool, condition string, at source.Span, format string, args ...any) {
	if !holds {
		Must(Reject(condition, at, format, args...))
	}
}

// Must ends the check if there is an error.
func Must(err error) {
	if err != nil {
		panic(stop{err})
	}
}

// Attempt returns the error that ended some work, if one did. Any other panic is put down to the certificate too.
func Attempt(work func()) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = Reject("evidence", Nowhere, "the checker cannot follow it: %v", fault)
			if s, is := fault.(stop); is {
				err = s.error
			}
		}
	}()
	work()
	return nil
}

func (r *Rejection) Error() string {
	text := fmt.Sprintf("%s, condition %s: %s", r.Step, r.Condition, r.Reason)
	if r.At != Nowhere {
		text += fmt.Sprintf(" (%v)", r.At.Position())
	}
	return text
}

package quirk

import (
	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// Ranges bounds the values of a model, wherever its processes are. It errs by having too many, and
// is not safe for concurrent use.
type Ranges struct{ values values }

// RangesOf returns the bounds for the program of a survey.
func RangesOf(s *flow.Survey) *Ranges { return &Ranges{values{survey: s}} }

// Of bounds an expression.
func (r *Ranges) Of(e *model.Expr) (low, high int64) {
	all := r.values.of(e)
	return all.low, all.high
}

// OfField bounds a field of the messages in a channel.
func (r *Ranges) OfField(c *model.Channel, field int) (low, high int64) {
	all := r.values.ofField(c, field)
	return all.low, all.high
}

// Fits reports whether a type holds every value of an expression.
func (r *Ranges) Fits(e *model.Expr, t model.Type) bool { return r.values.of(e).within(rangeOf(t)) }

// MayFail reports whether an expression may have a bad index or a zero divisor.
func (r *Ranges) MayFail(e *model.Expr) bool { return r.values.mayFail(e) }

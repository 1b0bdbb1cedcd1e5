package slim

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/text/source"
)

// Shared is a model that meets conditions 2, 6, 8 and 9, for an edit that matches the graphs by itself.
type Shared struct{ p *proof }

// Share checks those conditions. Any other error than the context's is a *source.Error.
func Share(ctx context.Context, m *prove.Model, s reduction.Setting) (Shared, error) {
	if len(s.Properties) == 0 {
		s.Properties = nil
	}
	p := &proof{setting: s, model: m, program: m.Program, survey: m.Survey}
	if !p.survey.Complete {
		return Shared{}, source.Errorf(startOf(p.program), "the model may start more processes or channels than can be followed")
	}
	err := cmp.Or(p.checkUnderstood(p.program), p.checkSpin(m))
	if err != nil {
		return Shared{}, err
	}
	if p.visible, err = p.newVisibility(ctx); err != nil {
		return Shared{}, err
	}
	return Shared{p}, p.visible.timed
}

// Properties returns those of the setting, and the trace block.
func (s Shared) Properties() []*model.Property { return s.p.visible.properties }

// Dropping returns the claims that may drop a run.
func (s Shared) Dropping() []*model.Property { return s.p.model.Properties(s.p.visible.dropping) }

// HasLabel reports whether a process can be seen to enter or leave a location.
func (s Shared) HasLabel(at *model.Location) bool { return s.p.visible.hasLabel(at) }

// SameProperties compares the properties of two models, with their variables and labels as c pairs them.
func (s Shared) SameProperties(after Shared, c model.Comparer) bool {
	return slices.EqualFunc(s.Properties(), after.Properties(), (&comparer{Comparer: c}).property)
}

// CheckDoubts is condition 3, and makes sure that each Spin still takes the edited model.
func (s Shared) CheckDoubts(ctx context.Context, after *prove.Model) error {
	if r := after.Program.NewlyRejected(s.p.program); r != nil {
		return source.Errorf(r.Span, "%s", r.Reason)
	}
	return cmp.Or(s.p.checkDoubts(ctx, after), ctx.Err())
}

// unmet is a *source.Error with the number of the condition that it is about.
type unmet struct {
	error
	condition string
}

func (e *unmet) Unwrap() error { return e.error }

// Refuse returns the error for a condition that does not hold.
func Refuse(condition string, at source.Span, format string, args ...any) error {
	return &unmet{source.Errorf(at, format, args...), condition}
}

// FailureOf turns the error of a proof into its failure.
func FailureOf(err error) *reduction.Failure {
	stop := prove.Stop{Cause: err.Error()}
	if refusal, placed := errors.AsType[*source.Error](err); placed {
		stop.Cause, stop.At = refusal.Message, refusal.Span
	}
	if refusal, numbered := errors.AsType[*unmet](err); numbered {
		stop.Condition = refusal.condition
	}
	return &reduction.Failure{Stop: stop}
}

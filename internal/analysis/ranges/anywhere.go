package ranges

import (
	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// patientRounds is for how many rounds the bounds of Anywhere grow with no widening.
const patientRounds = 8

// Bounds covers an expression in every reachable state, wherever it would stand, and so gives each
// variable and field 0 too. It errs by having too many values, and is not safe for concurrent use.
type Bounds struct {
	survey *flow.Survey
	solved *body
}

// Anywhere returns the bounds for a survey, which need not be complete. They are the ranges that come
// of taking every statement in any order, which is cheap, and is done when they are first asked for.
func Anywhere(s *flow.Survey) *Bounds { return &Bounds{survey: s} }

func (b *Bounds) frame() frame {
	if b.solved == nil {
		p := b.survey.Program
		ever, edges := make([]interval, len(p.Vars)), p.Edges()
		r := &Ranges{survey: b.survey, ever: ever, passed: ever, sent: map[field]interval{}, surveyed: surveyedFields(b.survey), anywhere: true, grown: true}
		b.solved = &body{Ranges: r, pids: anyPid}
		for f, round := (frame{body: b.solved}), 0; r.grown; round++ {
			r.grown, r.patient = false, round < patientRounds
			for _, v := range p.Vars {
				f.initialise(v)
			}
			for _, e := range edges {
				f.take(e)
			}
		}
	}
	return frame{body: b.solved}
}

// surveyedFields bounds the arguments of each send by the values that the survey has for them.
func surveyedFields(s *flow.Survey) map[*model.Field]interval {
	known := map[*model.Field]interval{}
	for _, in := range s.Instances {
		for _, arc := range in.Graph.Arcs {
			for i := 0; s.Complete && arc.Edge.Action == model.Send && i < len(arc.Values); i++ {
				argument := &arc.Edge.Message.Fields[i]
				if known[argument] = known[argument].join(exactly(arc.Values[i])); arc.Values[i] == machine.Unknown {
					known[argument] = anyInt
				}
			}
		}
	}
	return known
}

// Of bounds an expression.
func (b *Bounds) Of(e *model.Expr) (low, high int64) { return b.frame().eval(e).ends() }

// OfField bounds a field of the messages in a channel.
func (b *Bounds) OfField(c *model.Channel, i int) (low, high int64) {
	return b.frame().sent[field{c.ID, i}].ends()
}

// Fits reports whether a type holds every value of an expression.
func (b *Bounds) Fits(e *model.Expr, t model.Type) bool { return b.frame().eval(e).within(ofType(t)) }

// FieldFits reports whether a type holds every value of a field.
func (b *Bounds) FieldFits(c *model.Channel, i int, t model.Type) bool {
	return ofType(c.Fields[i]).within(ofType(t)) || b.frame().sent[field{c.ID, i}].within(ofType(t))
}

// MayFail reports whether an expression, which may be nil, may have a bad index or a zero divisor.
func (b *Bounds) MayFail(e *model.Expr) (fails bool) {
	if model.Contains(e, machine.MayBeUndefined) {
		frame{body: b.frame().body, unsafe: &fails}.eval(e)
	}
	return fails
}

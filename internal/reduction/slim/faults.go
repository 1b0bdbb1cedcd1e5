package slim

import (
	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// isRisky reports whether the operator itself can be a run-time error.
func isRisky(e *model.Expr) bool { return model.Outside.Has(e) || machine.MayBeUndefined(e) }

// cannotFail reports whether evaluating an expression of a step is never a run-time error.
func (p *proof) cannotFail(e *model.Expr, s step) bool {
	switch {
	case !model.Contains(e, isRisky):
		return true
	case model.Outside.In(e):
		return false
	case !s.MayFail || s.Edge.Action != model.Assert && (s.Edge.Action != model.Assign || len(s.Edge.Stores) > 1):
		return !s.MayFail
	}
	// What may fail in an assertion or an assignment need not be this operand.
	r := p.runnerOf(s.in)
	mark := r.Mark()
	defer r.Undo(mark)
	s.in.Graph.Assume(r, s.From)
	_, failure := r.Eval(s.in.Index, e)
	return failure.Fault == machine.NoFault
}

// runnerOf returns a runner in which an instance is alone, and no variable is known.
func (p *proof) runnerOf(in *flow.Instance) *machine.Runner {
	if p.runners[in.ExactPid] == nil {
		p.runners[in.ExactPid] = p.survey.NewRunner(machine.View{Unknowns: true, Alone: true, AnyPid: !in.ExactPid}, false)
	}
	return p.runners[in.ExactPid]
}

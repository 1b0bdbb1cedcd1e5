package quirk

import (
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/dataflow"
	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/analysis/ranges"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// findWrongUndoing finds the statements that Spin takes back wrongly as it backtracks, so that it goes
// on from a state that the model does not have. It saves only the old values of the targets, and
// evaluates the rest again, after the statement (pangen4.c, undostmnt). A d_step is saved whole.
func (q *Quirks) findWrongUndoing(bounds *ranges.Bounds) {
	for _, t := range q.started {
		for _, e := range t.Edges {
			if x := q.changedUnderfoot(e); x != nil {
				q.add(Finding{
					At: e.Span, Effect: Misreads, Searched: e.Action == model.Receive && x.Var != nil && !e.InDStep,
					Reason: "Spin evaluates " + quoted(x.Span) + " again once this statement has changed it, and so takes the statement back wrongly; " +
						"copy the value to another variable first",
				})
			}
			if e.Action == model.Receive && !e.Message.Copy && !e.InDStep {
				q.checkTargets(e, bounds)
			}
		}
	}
}

// reevaluated returns what Spin evaluates again after an edge.
func reevaluated(e *model.Edge) []*model.Expr {
	var exprs []*model.Expr
	if e.Message != nil && (e.Action == model.Receive || !e.InDStep) { // each field is fetched from the channel anew
		exprs = append(exprs, e.Message.Channel)
	}
	if e.InDStep {
		return exprs
	}
	for _, target := range dataflow.Targets(e) {
		exprs = append(exprs, target.Args...)
	}
	if e.Action == model.Receive && !e.Message.Copy {
		for _, f := range e.Message.Fields {
			exprs = append(exprs, f.Value)
		}
	}
	return exprs
}

// changedUnderfoot returns a part of what is evaluated again that may then have another value, or nil.
func (q *Quirks) changedUnderfoot(e *model.Edge) (changed *model.Expr) {
	targets := dataflow.Targets(e)
	for _, again := range reevaluated(e) {
		again.Walk(func(x *model.Expr) {
			var changes bool
			switch x.Op {
			case model.OpVar:
				changes = slices.ContainsFunc(targets, func(target *model.Expr) bool { return mayAlias(target, x) })
			case model.OpRemoteVar:
				changes = dataflow.WritesVar(e, x.Var)
			case model.OpProcessCount:
				changes = e.Spawn != nil
			case model.OpTimeout, model.OpEnabled, model.OpPCValue, model.OpRemoteLabel:
				changes = !e.InDStep
			default:
				tested := flow.Queried(x)
				changes = tested != nil && e.Message != nil && !e.Message.Copy && q.survey.At(tested).Intersects(q.survey.At(e.Message.Channel))
			}
			if changes {
				changed = x
			}
		})
	}
	return changed
}

// checkTargets finds a receive whose variables do not hold the message, which Spin puts back from them.
func (q *Quirks) checkTargets(e *model.Edge, bounds *ranges.Bounds) {
	wrong := func(f model.Field, why string) {
		q.add(Finding{At: f.Span, Effect: Misreads, Searched: true, Possible: true, Reason: "Spin puts the message back from " + quoted(f.Span) +
			" when it backtracks, and " + why})
	}
	stored := map[*model.Var][]*model.Expr{}
	for i, f := range e.Message.Fields {
		if f.Target == nil {
			continue
		}
		if slices.ContainsFunc(stored[f.Target.Var], func(earlier *model.Expr) bool { return mayAlias(earlier, f.Target) }) {
			wrong(f, "another field may go to the same place; receive that into `_`")
		}
		stored[f.Target.Var] = append(stored[f.Target.Var], f.Target)
		if slices.ContainsFunc(q.survey.DeclaredAt(e.Message.Channel), func(c *model.Channel) bool {
			return i < len(c.Fields) && !bounds.FieldFits(c, i, f.Target.Var.Type)
		}) {
			wrong(f, "the field may not fit in it; give the two the same type")
		}
	}
}

// mayAlias reports whether two references, evaluated in one state, may denote the same element.
func mayAlias(a, b *model.Expr) bool {
	if a.Var != b.Var {
		return false
	}
	for i := range a.Args {
		base, offset := splitOffset(a.Args[i])
		if other, otherOffset := splitOffset(b.Args[i]); base == other && offset != otherOffset {
			return false
		}
	}
	return true
}

// splitOffset writes an index as the text of an expression, plus a constant.
func splitOffset(index *model.Expr) (base string, offset int32) {
	switch {
	case index.Op == model.OpConst:
		return "", index.Value
	case index.Op == model.OpAdd && index.Args[1].Op == model.OpConst:
		return index.Args[0].Span.Expanded(), index.Args[1].Value
	}
	return index.Span.Expanded(), 0
}

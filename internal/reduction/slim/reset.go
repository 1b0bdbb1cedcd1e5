package slim

import (
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/dataflow"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// Reset clears a variable within the step that last uses it: the dead-variable reduction of Bozga,
// Fernandez and Ghirvu (1999).
var Reset = &Edit{kind: "reset", reason: onlyDeadValues, find: (*writer).proposeResets, may: differences{addResets: true}}

const onlyDeadValues = "the edits change only values that nothing reads"

// checkResets proves that the resets in a gap write only dead slots: the two models then agree on
// all that is live.
func (p *proof) checkResets(g *gap) error {
	var cleared []*model.Expr
	return firstError(g.resets, func(reset *model.Edge) error {
		target := reset.Stores[0].Target
		cleared = append(cleared, target)
		if g.lead == nil {
			return p.refuse(onlyEdits, target.Span, "a reset must follow a statement")
		}
		return firstError(p.arcs[g.lead], func(s step) error {
			slots, known := p.clearedSlots(s, target, cleared)
			if !known {
				return p.refuse(noFault, target.Span, "`%s` is not proved to be an element that the statement before it uses", target.Span.Expanded())
			}
			if !p.deadAfter(s, slots) {
				return p.refuse(deadVariable, target.Span, "`%s` may still be read after `%s`", target.Span.Expanded(), g.lead.Text)
			}
			return nil
		})
	})
}

// clearedSlots returns what a reset after a step may write. An index that is not constant is
// followed only if the step has just used the same element, and the index cannot have changed.
func (p *proof) clearedSlots(s step, target *model.Expr, cleared []*model.Expr) ([]machine.Range, bool) {
	if !model.Contains(target, isRisky) {
		return []machine.Range{p.slotsOf(s.in, target)}, true
	}
	stored := slices.Concat(dataflow.Targets(s.Edge), cleared)
	unstable := func(x *model.Expr) bool {
		return x != target && x.Op == model.OpVar &&
			(x.Var.Owner == nil || slices.ContainsFunc(stored, func(t *model.Expr) bool { return sameVar(t.Var, x.Var) }))
	}
	used := slices.IndexFunc(operands(s.Edge), func(x *model.Expr) bool { return model.Same(x, target) })
	if used < 0 || model.Contains(target, unstable) || !p.cannotFail(operands(s.Edge)[used], s) {
		return nil, false
	}
	return p.narrowed(s.in, target, slices.Concat(s.Reads, s.Writes)), true
}

func (p *proof) deadAfter(s step, slots []machine.Range) bool {
	return p.untaken[s.Edge] || p.live.deadAfter(s, slots)
}

func (l *liveness) deadAfter(s step, slots []machine.Range) bool {
	for _, r := range slots {
		for slot := r.First; slot <= r.Last; slot++ {
			if l.isLive(place{s.in, s.To}, slot) {
				return false
			}
		}
	}
	return true
}

// operands returns the references that a statement evaluates whatever the values are.
func operands(e *model.Edge) []*model.Expr {
	var found []*model.Expr
	var add func(*model.Expr)
	add = func(x *model.Expr) {
		switch {
		case x == nil || model.Outside.Has(x):
		case x.Op == model.OpVar:
			found = append(found, x)
		case model.Conditionals.Has(x):
			add(x.Args[0])
		default:
			for _, arg := range x.Args {
				add(arg)
			}
		}
	}
	add(e.Expr)
	for _, s := range e.Stores {
		add(s.Target)
		add(s.Value)
	}
	if e.Message != nil {
		for _, f := range e.Message.Fields {
			add(f.Target)
			if e.Action == model.Send {
				add(f.Value)
			}
		}
	}
	return found
}

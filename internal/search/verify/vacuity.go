package verify

import (
	"context"
	"errors"

	"github.com/chanopt/chanopt/internal/meaning/model"
)

// Vacuity says why a property that holds says less than it seems to, or returns "". It checks stronger
// formulas (Beer, Ben-David, Eisner and Rodeh 2001), which share the limit on states. With an error, one of them has no verdict.
func Vacuity(ctx context.Context, p *model.Program, property *model.Property, o Options) (why string, states int64, err error) {
	const leastCost = 500 // states that take about as long as it does to prepare a search
	most := o.MaxStates
	o = Options{Fair: o.Fair, Lossy: o.Lossy, NoReduce: o.NoReduce, Jobs: o.Jobs, Merge: Merged}
	for _, s := range suspicions(property) {
		if o.MaxStates = max(most-states, 0); most > 0 && o.MaxStates == 0 {
			return "", states, ErrMaxStates
		}
		stronger := &model.Property{Name: property.Name, Kind: model.Formula, Formula: s.formula, Span: property.Span}
		r := Check(ctx, p, stronger, o)
		switch states += r.States + leastCost; {
		case r.Verdict == Holds:
			return s.why, states, nil
		case r.Err != nil:
			return "", states, r.Err
		case r.Verdict == Unknown:
			err = errors.New(r.Reason)
		}
	}
	return "", states, err
}

// suspicion is a formula that holds only if a property is vacuous.
type suspicion struct {
	formula *model.Temporal
	why     string
}

func unary(op model.TemporalOp, f *model.Temporal) *model.Temporal {
	return &model.Temporal{Op: op, Left: f}
}

func never(f *model.Temporal) *model.Temporal { return unary(model.Always, unary(model.Not, f)) }

func suspicions(property *model.Property) (all []suspicion) {
	switch property.Kind {
	case model.Progress:
		idle := &model.Temporal{Atom: &model.Expr{Op: model.OpNonProgress}}
		return []suspicion{{unary(model.Eventually, never(idle)),
			"every run ends, or comes to where some process is always at a progress label, so the check says nothing of what the processes do"}}
	case model.Formula:
	default:
		return nil
	}
	var weaker []suspicion
	// within rebuilds the formula with another in the place of f.
	var visit func(f *model.Temporal, positive bool, within func(*model.Temporal) *model.Temporal)
	visit = func(f *model.Temporal, positive bool, within func(*model.Temporal) *model.Temporal) {
		switch {
		case f.Op == model.Equivalent: // its operands count both ways
			return
		case f.Op == model.Atom && f.Atom.Op == model.OpConst:
			return
		case f.Op == model.Atom:
			worst := &model.Expr{Op: model.OpConst, Span: f.Atom.Span}
			if !positive {
				worst.Value = 1
			}
			if f != property.Formula && (f != property.Formula.Left || property.Formula.Right != nil) {
				weaker = append(weaker, suspicion{within(&model.Temporal{Atom: worst}), "it holds whatever `" + spell(f) + "` is"})
			}
			return
		case f.Op == model.Implies && positive && !f.Left.IsTemporal():
			all = append(all, suspicion{never(f.Left), "`" + spell(f.Left) + "` is never true"})
		}
		// That the answer comes also where nobody asks for it is nothing to warn of.
		either := f.Op == model.Or && positive || f.Op == model.And && !positive
		asks := func(side, other *model.Temporal) bool { return either && !side.IsTemporal() && other.IsTemporal() }
		if !asks(f.Left, f.Right) && (f.Op != model.Implies || !positive || !f.Right.IsTemporal()) {
			visit(f.Left, positive != (f.Op == model.Not || f.Op == model.Implies), func(g *model.Temporal) *model.Temporal {
				return within(&model.Temporal{Op: f.Op, Left: g, Right: f.Right})
			})
		}
		if f.Right != nil && !asks(f.Right, f.Left) {
			visit(f.Right, positive, func(g *model.Temporal) *model.Temporal {
				return within(&model.Temporal{Op: f.Op, Left: f.Left, Right: g})
			})
		}
	}
	visit(property.Formula, true, func(f *model.Temporal) *model.Temporal { return f })
	return append(all, weaker...)
}

// spell writes a formula that has no temporal operator.
func spell(f *model.Temporal) string {
	operand := func(g *model.Temporal) string {
		if g.Right != nil || f.Op == model.Not && g.Op == model.Atom && model.Calculations.Has(g.Atom) {
			return "(" + spell(g) + ")"
		}
		return spell(g)
	}
	switch f.Op {
	case model.Atom:
		return f.Atom.Span.Expanded()
	case model.Not:
		return "!" + operand(f.Left)
	}
	infix := map[model.TemporalOp]string{model.And: " && ", model.Or: " || ", model.Implies: " -> ", model.Equivalent: " <-> "}
	return operand(f.Left) + infix[f.Op] + operand(f.Right)
}

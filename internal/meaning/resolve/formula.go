package resolve

import (
	"fmt"
	"strings"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/text/ast"
	"github.com/chanopt/chanopt/internal/text/source"
)

var temporalOps = map[ast.Op]model.TemporalOp{
	ast.Not: model.Not, ast.Always: model.Always, ast.Eventually: model.Eventually, ast.Next: model.Next,
	ast.And: model.And, ast.Or: model.Or, ast.Implies: model.Implies, ast.Equivalent: model.Equivalent,
	ast.Until: model.Until, ast.WeakUntil: model.WeakUntil, ast.Release: model.Release,
}

// ltl resolves the formula of a property. What Spin makes wrong of it costs only that property.
func (r *resolver) ltl(p *model.Property, block *ast.LTL) {
	r.property = p
	p.Formula = r.formula(block.Formula, block.Extra)
	r.property = nil
	if p.IsMisread() && block.Extra { // it has just been typed, and is all that is asked for
		r.errorf(p.Caveat.Span, "%s", p.Caveat.Reason)
	}
	if s := r.globals.lookup(p.Name); s != nil && s.kind == model.ProctypeName {
		r.refuseFormula(p, block.Span(), "Spin refuses a formula that has the name of the proctype `"+p.Name+"`; rename one of them")
	}
	ast.Inspect(block.Formula, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Builtin:
			if test, isProbe := lengthTests[n.Func]; isProbe {
				r.refuseFormula(p, n.Span(), fmt.Sprintf("Spin does not allow `%s` in a formula; write `len(%s) %s`", n.Func, n.Arg.Span().Expanded(), test))
			}
		case *ast.Binary:
			if right, ok := ast.Unparen(n.Y).(*ast.Unary); ok && n.Op == ast.Lt && right.Op == ast.Sub {
				r.refuseFormula(p, n.Span(), "Spin takes `<` before `-` in a formula for the start of `<->`, and refuses it; turn the comparison round")
			}
		}
		return true
	})
}

var lengthTests = map[ast.Func]string{ast.Empty: "== 0", ast.NotEmpty: "> 0", ast.Full: "== CAPACITY", ast.NotFull: "< CAPACITY"}

func (r *resolver) refuseFormula(p *model.Property, at source.Span, reason string) {
	if p.Caveat == nil {
		p.Caveat = &model.Caveat{Reason: reason, Span: at, Refused: true}
	}
}

// formula resolves a formula. No Spin reads one from outside the model.
func (r *resolver) formula(x ast.Expr, outside bool) *model.Temporal {
	switch x := ast.Unparen(x).(type) {
	case *ast.Unary:
		if x.Op == ast.Next && !outside && r.spin == model.Older { // Debian builds it without -DNXT
			r.reject(x.Span().First(), "`X` in an ltl block, unless it is built with -DNXT; write the property as a never claim")
		}
		if op, ok := temporalOps[x.Op]; ok {
			return &model.Temporal{Op: op, Left: r.formula(x.X, outside)}
		}
	case *ast.Binary:
		if op, ok := temporalOps[x.Op]; ok {
			return &model.Temporal{Op: op, Left: r.formula(x.X, outside), Right: r.formula(x.Y, outside)}
		}
		if prefix := leadingOperators(x); prefix != nil {
			whole, head := x.Span().Expanded(), prefix.Span().Expanded()
			operators := strings.TrimSuffix(head, innermostOperand(prefix).Span().Expanded())
			r.misread(x, "`%s` means `(%s)%s`, which Spin turns into a constant; write `%s(%s)`",
				whole, head, strings.TrimPrefix(whole, head), operators, strings.TrimPrefix(whole, operators))
		}
	}
	return &model.Temporal{Op: model.Atom, Atom: r.expr(x)}
}

// leadingOperators returns the leftmost operand of x if it begins with [], <> or X, as in [] a == 1.
func leadingOperators(x *ast.Binary) *ast.Unary {
	for {
		left, ok := x.X.(*ast.Binary)
		if !ok {
			break
		}
		x = left
	}
	first, _ := x.X.(*ast.Unary)
	for u := first; u != nil; u, _ = u.X.(*ast.Unary) {
		if u.Op.FormulaOnly() {
			return first
		}
	}
	return nil
}

// innermostOperand returns what follows the last temporal operator in a run of unary operators.
func innermostOperand(u *ast.Unary) (operand ast.Node) {
	for operand = u; u != nil; u, _ = u.X.(*ast.Unary) {
		if u.Op.FormulaOnly() {
			operand = u.X
		}
	}
	return operand
}

// temporalOperand stands for a formula in the place of a value. Spin prints the number of its
// operator there (pangen3.c, comwork), but has seen the operands, and so keeps what they name.
func (r *resolver) temporalOperand(x ast.Expr, op ast.Op, first, last ast.Expr) *model.Expr {
	r.misread(x, "a formula with `%s` is not a value, and Spin turns it into a constant where it is compared or calculated with", op)
	operands := r.expr(first)
	if last != nil {
		operands = apply(model.OpOr, x.Span(), operands, r.expr(last))
	}
	return operands
}

func (r *resolver) misread(x ast.Expr, format string, args ...any) {
	if r.property.Caveat == nil {
		r.property.Caveat = &model.Caveat{Reason: fmt.Sprintf(format, args...), Span: x.Span()}
	}
}

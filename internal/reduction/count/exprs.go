package count

import (
	"cmp"
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/text/source"
)

// substitution puts the values of locals into expressions. It keeps its first error, and goes on.
type substitution struct {
	*proof
	err error
}

func (s *substitution) fail(at source.Span, format string, args ...any) {
	s.err = cmp.Or[error](s.err, source.Errorf(at, format, args...))
}

// expr returns an expression with all that is constant computed. With nil locals, it leaves them as they are.
func (s *substitution) expr(e *model.Expr, locals []int32) *model.Expr {
	if e == nil {
		return nil
	}
	x := *e
	x.Args, x.Message = nil, s.message(e.Message, locals)
	for i, arg := range e.Args {
		x.Args = append(x.Args, s.expr(arg, locals))
		if first := x.Args[0]; i == 0 && first.Op == model.OpConst {
			switch {
			case e.Op == model.OpCond && first.Value != 0:
				return s.expr(e.Args[1], locals)
			case e.Op == model.OpCond:
				return s.expr(e.Args[2], locals)
			case e.Op == model.OpAnd && first.Value == 0:
				return number(0)
			case e.Op == model.OpOr && first.Value != 0:
				return number(1)
			}
		}
	}
	computes := model.Calculations.Has(e)
	known := !slices.ContainsFunc(x.Args, func(arg *model.Expr) bool { return arg.Op != model.OpConst })
	switch {
	case computes && known && !machine.MayBeUndefined(&x):
		value, _ := s.runner.Eval(-1, &x)
		return number(value)
	case locals == nil:
	case known && machine.MayBeUndefined(&x):
		s.fail(e.Span, "`%s` is an error in some state of the process", e.Span.Expanded())
	case e.Op == model.OpVar && e.Var.Owner != nil:
		return s.literal(locals[s.slot(&x)], e)
	case e.Op == model.OpPid:
		s.err = cmp.Or(s.err, s.refuse(anonymous, e.Span, "`_pid` tells the processes apart"))
		return number(0)
	}
	return &x
}

func (s *substitution) message(m *model.Message, locals []int32) *model.Message {
	if m == nil {
		return nil
	}
	x := *m
	x.Channel, x.Fields = s.expr(m.Channel, locals), nil
	for _, f := range m.Fields {
		if f.Target != nil && f.Target.Var.Owner != nil && locals != nil {
			f.Target = nil // a poll stores nothing, and a receive is followed by its caller
		}
		x.Fields = append(x.Fields, model.Field{Value: s.expr(f.Value, locals), Target: s.expr(f.Target, locals)})
	}
	return &x
}

// slot returns the place of a reference among its owner's variables. Its indices must be constants.
func (s *substitution) slot(e *model.Expr) int {
	if machine.MayBeUndefined(e) {
		s.fail(e.Span, "the index of `%s` is not known from the state of the process", e.Span.Expanded())
		return e.Var.Offset
	}
	return e.Var.Offset + elementOf(e)
}

func elementOf(e *model.Expr) (element int) {
	for i, length := range e.Var.Dims() {
		element = element*length + int(e.Args[i].Value)
	}
	return element
}

// literal writes a value that stands in the place of a reference.
func (s *substitution) literal(value int32, of *model.Expr) *model.Expr {
	t := of.Var.Type
	if t.Kind != model.Chan {
		return s.named(value, t)
	}
	if value < 1 || int(value) > len(s.program.Channels) || !s.writers.Constant(s.program.Channels[value-1].Var) {
		s.fail(of.Span, "`%s` may hold a channel that has no fixed global name", of.Span.Expanded())
		return of
	}
	return nameOf(s.program.Channels[value-1])
}

// named returns a constant, under its name if it is an mtype.
func (p *proof) named(value int32, t model.Type) *model.Expr {
	e := number(value)
	if names := p.program.Mtypes[t.Subtype]; t.Kind == model.Mtype && value > 0 && int(value) <= len(names) {
		e.Mtype = names[value-1]
	}
	return e
}

func nameOf(c *model.Channel) *model.Expr {
	e, rest := variable(c.Var), c.Element
	for _, length := range slices.Backward(c.Var.Dims()) {
		e.Args, rest = slices.Insert(e.Args, 0, number(int32(rest%length))), rest/length
	}
	return e
}

// channel returns the global channel that an expression always names, or nil.
func (p *proof) channel(e *model.Expr) *model.Channel {
	for _, c := range p.program.Channels {
		if e.Op == model.OpVar && e.Var == c.Var && p.writers.Constant(c.Var) && !machine.MayBeUndefined(e) && elementOf(e) == c.Element {
			return c
		}
	}
	return nil
}

// constant returns the value of a constant, or the number of a fixed channel.
func (p *proof) constant(e *model.Expr) (int32, bool) {
	if c := p.channel(e); c != nil {
		return int32(c.ID + 1), true
	}
	return e.Value, e.Op == model.OpConst
}

// isRisky reports whether evaluating an expression once more or less may be noticed.
func (p *proof) isRisky(e *model.Expr) bool {
	return e != nil && (model.Outside.In(e) || p.ranges.MayFail(e))
}

// isRiskyIn is isRisky for a part of a statement, which the survey may know never to fail.
func (p *proof) isRiskyIn(e *model.Edge, part *model.Expr) bool {
	return p.isRisky(part) && (model.Outside.In(part) || p.failing[e])
}

func number(value int32) *model.Expr    { return &model.Expr{Op: model.OpConst, Value: value} }
func variable(v *model.Var) *model.Expr { return &model.Expr{Op: model.OpVar, Var: v} }

func apply(op model.Op, args ...*model.Expr) *model.Expr { return &model.Expr{Op: op, Args: args} }

func isTrue(e *model.Expr) bool  { return e.Op == model.OpConst && e.Value != 0 }
func isFalse(e *model.Expr) bool { return e.Op == model.OpConst && e.Value == 0 }

// and, or and not join conditions: they keep truth, and the order of evaluation, but not values.
func and(a, b *model.Expr) *model.Expr {
	switch {
	case isTrue(a), isFalse(b) && !machine.MayFail(a):
		return b
	case isFalse(a), isTrue(b):
		return a
	}
	return apply(model.OpAnd, a, b)
}

func or(a, b *model.Expr) *model.Expr {
	switch {
	case isFalse(a), isTrue(b) && !machine.MayFail(a):
		return b
	case isTrue(a), isFalse(b):
		return a
	}
	return apply(model.OpOr, a, b)
}

var opposites = [][2]model.Op{
	{model.OpEq, model.OpNe}, {model.OpLt, model.OpGe}, {model.OpGt, model.OpLe},
	{model.OpEmpty, model.OpNotEmpty}, {model.OpFull, model.OpNotFull},
}

// not pushes the negation inwards, as Spin takes none around a probe.
func not(e *model.Expr) *model.Expr {
	for _, pair := range opposites {
		if i := slices.Index(pair[:], e.Op); i >= 0 {
			return apply(pair[1-i], e.Args...)
		}
	}
	switch {
	case isTrue(e):
		return number(0)
	case isFalse(e):
		return number(1)
	case e.Op == model.OpNot:
		return e.Args[0]
	case e.Op == model.OpAnd:
		return or(not(e.Args[0]), not(e.Args[1]))
	case e.Op == model.OpOr:
		return and(not(e.Args[0]), not(e.Args[1]))
	}
	return apply(model.OpNot, e)
}

func (p *proof) equal(a, b *model.Expr) *model.Expr {
	x, known := p.constant(a)
	if y, too := p.constant(b); known && too {
		return number(machine.Apply(model.OpEq, x, y))
	}
	return apply(model.OpEq, a, b)
}

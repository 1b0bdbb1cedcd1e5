package resolve

import (
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/text/ast"
)

func (r *resolver) send(s *ast.Send) *model.Message {
	m := &model.Message{Channel: r.channel(s.Channel), Sorted: s.Sorted}
	for _, x := range s.Args {
		event := r.current.role == traceRole
		if event && nameOf(x) == "_" {
			m.Fields = append(m.Fields, model.Field{Span: x.Span()})
			continue
		}
		for _, value := range r.spread(x) {
			if event && value.Op != model.OpConst {
				value = nil // Spin compares only the constants of an event
			}
			m.Fields = append(m.Fields, model.Field{Value: value, Span: x.Span()})
		}
	}
	r.deferred = append(r.deferred, func() {
		// Any other wrong count is an error only when the send is executed.
		if len(m.Fields) > r.widestMessage && r.failures == 0 {
			r.errorf(s.Span(), "this send has %d fields, and no channel has more than %d", len(m.Fields), r.widestMessage)
		}
	})
	return m
}

func (r *resolver) receive(s *ast.Receive) *model.Message {
	how := removes
	if s.Copy {
		how = copies
	}
	return &model.Message{Channel: r.channel(s.Channel), Fields: r.pattern(s.Args, s.Random, how), Random: s.Random, Copy: s.Copy}
}

// taking is what becomes of a message that matches.
type taking uint8

const (
	polls taking = iota
	copies
	removes
)

// pattern resolves the arguments of a receive or a poll.
func (r *resolver) pattern(args []ast.Expr, random bool, how taking) (fields []model.Field) {
	defer r.forbidRun()()
	for _, x := range args {
		bare := ast.Unparen(x)
		if eval, ok := bare.(*ast.Builtin); ok && eval.Func == ast.Eval {
			values := r.spread(eval.Arg)
			for _, value := range values {
				fields = append(fields, model.Field{Value: value, Span: x.Span()})
			}
			if r.isStruct(eval.Arg) {
				r.checkStructMatch(eval, random, how == removes && len(values) > 1, func() int { return len(fields) })
			}
		} else if name := nameOf(bare); name != "_" && isPredefined(name) {
			fields = append(fields, model.Field{Span: x.Span()})
			if how == polls {
				r.ignore(x.Span(), "`"+name+"` matches every value here; to compare with it, write `eval("+name+")`")
			} else {
				r.errorf(x.Span(), "this would store into the predefined `%s`; to compare with it, write `eval(%[1]s)`", name)
			}
		} else if value, matches := r.matched(bare); matches {
			fields = append(fields, model.Field{Value: value, Span: x.Span()})
		} else if p := r.element(bare); p != nil {
			for _, target := range r.spreadPlace(p, x.Span()) {
				fields = append(fields, model.Field{Target: target, Span: x.Span()})
			}
		}
	}
	return fields
}

// isStruct reports whether an expression names a whole struct.
func (r *resolver) isStruct(x ast.Expr) bool {
	var named func(x ast.Expr) *member
	named = func(x ast.Expr) *member {
		switch x := x.(type) {
		case *ast.Ident:
			if s := r.scope.lookup(x.Name); s != nil {
				return s.member
			}
		case *ast.Index:
			return named(x.X)
		case *ast.Selector:
			if outer := named(x.X); outer != nil && outer.structure != nil {
				return outer.structure.byName[x.Field.Name]
			}
		}
		return nil
	}
	m := named(ast.Unparen(x))
	return m != nil && m.structure != nil
}

// checkStructMatch notes how far Spin can match a whole struct. Only the newer can, and only after ??. It
// miscounts when it pads the fields (pangen2.c, Q_has), and puts back just the first (pangen4.c, undostmnt).
func (r *resolver) checkStructMatch(eval *ast.Builtin, random, putsBackSeveral bool, fields func() int) {
	const cure = "give each field its own `eval`"
	switch {
	case !random:
		r.errorf(eval.Span(), "Spin can match a whole struct only after `??`; %s", cure)
	case r.spin == model.Older:
		r.reject(eval.Span(), "`eval` of a struct; %s", cure)
	case putsBackSeveral:
		r.caveat(eval.Span(), "Spin puts back only the first field of this struct when it backtracks; "+cure)
	}
	r.deferred = append(r.deferred, func() {
		if r.spin == model.Newer && fields() < r.widestMessage {
			r.reject(eval.Span(), "`eval` of a struct where some channel has more fields; %s", cure)
		}
	})
}

// matched returns the value that a field must have, which is nil for _. It reports false for a variable.
func (r *resolver) matched(x ast.Expr) (*model.Expr, bool) {
	switch x := x.(type) {
	case *ast.Ident:
		if x.Name == "_" {
			return nil, true
		}
		if r.mtype(x) == nil {
			return nil, false
		}
	case *ast.Index, *ast.Selector:
		return nil, false
	case *ast.Unary:
		value, _ := r.constant(x)
		return constant(int32(value), x.Span()), true
	}
	return r.expr(x), true
}

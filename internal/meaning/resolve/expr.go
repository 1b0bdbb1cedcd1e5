package resolve

import (
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/text/ast"
	"github.com/chanopt/chanopt/internal/text/source"
)

var binaryOps = map[ast.Op]model.Op{
	ast.Add: model.OpAdd, ast.Sub: model.OpSub, ast.Mul: model.OpMul, ast.Div: model.OpDiv, ast.Mod: model.OpMod,
	ast.BitAnd: model.OpBitAnd, ast.BitOr: model.OpBitOr, ast.BitXor: model.OpBitXor,
	ast.ShiftLeft: model.OpShiftLeft, ast.ShiftRight: model.OpShiftRight,
	ast.Eq: model.OpEq, ast.Ne: model.OpNe, ast.Lt: model.OpLt, ast.Le: model.OpLe, ast.Gt: model.OpGt, ast.Ge: model.OpGe,
	ast.And: model.OpAnd, ast.Or: model.OpOr,
}

var unaryOps = map[ast.Op]model.Op{ast.Sub: model.OpNeg, ast.Not: model.OpNot, ast.Complement: model.OpComplement}

var functions = map[ast.Func]model.Op{
	ast.Enabled: model.OpEnabled, ast.PCValue: model.OpPCValue, ast.GetPriority: model.OpPriority,
}

var channelFunctions = map[ast.Func]model.Op{
	ast.Len: model.OpLen, ast.Empty: model.OpEmpty, ast.NotEmpty: model.OpNotEmpty, ast.Full: model.OpFull, ast.NotFull: model.OpNotFull,
}

var predefined = map[string]model.Op{"_pid": model.OpPid, "_nr_pr": model.OpProcessCount, "_last": model.OpLast}

func isPredefined(name string) bool {
	_, ok := predefined[name]
	return ok || name == "_" || name == "_priority"
}

// invalid stands for an expression with an error.
func invalid() *model.Expr { return constant(0, source.Span{}) }

func apply(op model.Op, span source.Span, args ...*model.Expr) *model.Expr {
	return &model.Expr{Op: op, Args: args, Span: span}
}

func (r *resolver) expr(x ast.Expr) *model.Expr {
	if !r.spendParts(1, x.Span()) {
		return invalid()
	}
	switch x := ast.Unparen(x).(type) {
	case *ast.Number:
		return constant(x.Value, x.Span())
	case *ast.Ident:
		return r.name(x)
	case *ast.Index, *ast.Selector:
		return r.read(x)
	case *ast.Unary:
		if op, ok := unaryOps[x.Op]; ok {
			return apply(op, x.Span(), r.expr(x.X))
		}
		return r.temporalOperand(x, x.Op, x.X, nil)
	case *ast.Binary:
		return r.binary(x)
	case *ast.Conditional:
		test := r.expr(x.If)
		defer r.forbidRun()()
		return apply(model.OpCond, x.Span(), test, r.expr(x.Then), r.expr(x.Else))
	case *ast.Builtin:
		return r.builtin(x)
	case *ast.Poll:
		m := &model.Message{Channel: r.channel(x.Channel), Fields: r.pattern(x.Args, x.Random, polls), Random: x.Random}
		return &model.Expr{Op: model.OpPoll, Message: m, Span: x.Span()}
	case *ast.Run:
		return r.run(x)
	case *ast.RemoteLabel:
		return r.remoteLabel(x)
	case *ast.RemoteVar:
		return r.remoteVar(x)
	case *ast.CExpr:
		r.embed("c_expr", x.Guard, x.Text, x.Span())
		return apply(model.OpEmbeddedC, x.Span())
	}
	return invalid()
}

func (r *resolver) binary(x *ast.Binary) *model.Expr {
	op, ok := binaryOps[x.Op]
	switch {
	case x.Op == ast.Implies: // Spin's parser spells it out
		return apply(model.OpOr, x.Span(), apply(model.OpNot, x.X.Span(), r.expr(x.X)), r.expr(x.Y))
	case !ok:
		return r.temporalOperand(x, x.Op, x.X, x.Y)
	}
	left := r.expr(x.X)
	if op == model.OpAnd || op == model.OpOr {
		defer r.forbidRun()()
	}
	return apply(op, x.Span(), left, r.expr(x.Y))
}

func (r *resolver) mtype(name *ast.Ident) *symbol {
	if s := r.scope.lookup(name.Name); s != nil && s.kind == model.MtypeName {
		return s
	}
	return nil
}

func (r *resolver) name(x *ast.Ident) *model.Expr {
	if op, ok := predefined[x.Name]; ok {
		return apply(op, x.Span())
	}
	if s := r.mtype(x); s != nil {
		r.refer(x, s.kind, s.span)
		return &model.Expr{Op: model.OpConst, Value: s.value, Mtype: s.name, Span: x.Span()}
	}
	switch x.Name {
	case "_priority":
		return apply(model.OpPriority, x.Span(), apply(model.OpPid, x.Span()))
	case "_":
		r.errorf(x.Span(), "`_` can be written, but not read")
		return invalid()
	}
	return r.read(x)
}

func (r *resolver) read(x ast.Expr) *model.Expr {
	if p := r.scalar(x); p != nil {
		return p.expr(x.Span())
	}
	return invalid()
}

// builtin resolves all but eval, which the parser allows only in a pattern.
func (r *resolver) builtin(x *ast.Builtin) *model.Expr {
	if op, ok := functions[x.Func]; ok {
		return apply(op, x.Span(), r.expr(x.Arg))
	}
	if op, ok := channelFunctions[x.Func]; ok {
		return apply(op, x.Span(), r.channel(x.Arg))
	}
	if x.Func == ast.Timeout {
		return apply(model.OpTimeout, x.Span())
	}
	if r.current != nil && r.current.role != claimRole {
		r.errorf(x.Span(), "`np_` can be used only in a never claim or a formula")
	}
	return apply(model.OpNonProgress, x.Span())
}

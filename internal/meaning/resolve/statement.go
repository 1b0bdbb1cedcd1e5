package resolve

import (
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/text/ast"
	"github.com/chanopt/chanopt/internal/text/source"
)

// statement resolves a statement in a region. What Spin puts before it, the start of a for or a
// select, is appended to seq at once, and so stays outside its labels and its unless.
func (b *body) statement(seq *sequence, s ast.Stmt, in region) pending {
	var n *node
	switch s := s.(type) {
	case nil:
		n = newPass(stepNode, in, "skip", source.Span{})
	case *ast.Labeled:
		return b.labeled(seq, s, in)
	case *ast.Unless:
		return b.unless(seq, s, in)
	case *ast.Block:
		n = b.block(s, in)
	case *ast.Atomic:
		n = b.atomic(s, in)
	case *ast.Call:
		n = b.call(s, in)
	case *ast.Choice:
		n = b.choice(s, in)
	case *ast.For:
		n = b.forLoop(seq, s, in)
	case *ast.Select:
		n = b.selection(seq, s, in)
	case *ast.Goto:
		n = newPass(jumpNode, in, s.Span().Expanded(), s.Span())
		n.edge.Jump = model.Goto
		b.jumps = append(b.jumps, jump{b.mention(s.Label), s.Label, n})
	case *ast.Break:
		n = b.breakOut(in, s.Span())
	default:
		n = newNode(stepNode, in, s.Span().Expanded(), s.Span())
		b.basic(&n.edge, s)
		b.checkStep(n)
	}
	return pending{node: n}
}

func (b *body) labeled(seq *sequence, s *ast.Labeled, in region) pending {
	l := &label{labelKey: b.mention(s.Label), inline: b.inline, span: s.Label.Span()}
	b.refer(s.Label, model.LabelName, l.span)
	p := b.statement(seq, s.Stmt, in)
	if s.Stmt == nil {
		p.edge.Span = s.Span()
	}
	p.names = append(p.names, l)
	return p
}

func (b *body) breakOut(in region, span source.Span) *node {
	n := newPass(jumpNode, in, "break", span)
	n.edge.Jump = model.Break
	if in.loop == nil {
		b.errorf(span, "`break` must stand inside a `do` or a `for`")
	} else {
		b.aim(n, in.loop)
	}
	return n
}

// basic fills in the edge of a statement that is one step.
func (b *body) basic(e *model.Edge, s ast.Stmt) {
	b.spawner = e
	defer func() { b.spawner = nil }()
	switch s := s.(type) {
	case *ast.Condition:
		if e.Expr = b.expr(s.X); e.Spawn != nil && e.Expr.Op != model.OpNextPid {
			b.errorf(s.Span(), "`run` cannot be part of a condition; assign its result, and test that")
		}
	case *ast.Else:
		e.Action = model.Else
	case *ast.Assign:
		b.assign(e, s.Target, b.expr(s.Value))
	case *ast.Return:
		b.assign(e, s.Target, b.expr(s.Value))
	case *ast.IncDec:
		b.incDec(e, s)
	case *ast.Send:
		b.spawner = nil
		e.Action, e.Message = model.Send, b.send(s)
	case *ast.Receive:
		b.spawner = nil
		e.Action, e.Message = model.Receive, b.receive(s)
	case *ast.Assert:
		e.Action, e.Expr = model.Assert, b.expr(s.X)
	case *ast.Printf:
		e.Action, e.Args, e.Format = model.Print, b.exprs(s.Args...), s.Format
	case *ast.Printm:
		e.Action, e.Args, e.Format = model.Print, b.exprs(s.X), "%e"
	case *ast.SetPriority:
		e.Action, e.Args = model.SetPriority, b.exprs(s.Pid, s.Priority)
	case *ast.CCode:
		if e.Action = model.EmbeddedC; onlyPrints(s) {
			e.Action, e.InC = model.Print, true
		}
		b.embedCode(s)
	default: // a BadStmt, or a declaration with a label: the parser has reported it
		e.Expr = invalid()
	}
}

func (r *resolver) exprs(xs ...ast.Expr) []*model.Expr {
	var list []*model.Expr
	for _, x := range xs {
		list = append(list, r.expr(x))
	}
	return list
}

func (b *body) assign(e *model.Edge, target ast.Expr, value *model.Expr) {
	e.Action, e.Stores = model.Assign, []model.Store{{Value: value}}
	switch nameOf(target) {
	case "_":
	case "_priority":
		e.Action, e.Stores, e.Args = model.SetPriority, nil, []*model.Expr{apply(model.OpPid, target.Span()), value}
	default:
		if p := b.scalar(target); p != nil {
			e.Stores[0].Target = p.expr(target.Span())
			if len(p.vars[0].Path) == 1 { // Spin does not check fields
				b.checkValue(p.member, value)
			}
		}
	}
}

func (b *body) incDec(e *model.Edge, s *ast.IncDec) {
	b.spawner = nil // the target is evaluated twice
	op := model.OpAdd
	if s.Decrement {
		op = model.OpSub
	}
	old := b.expr(s.Target)
	if old.Op == model.OpVar && old.IsChannel() && len(old.Var.Path) == 1 {
		b.errorf(s.Span(), "a channel cannot be counted up or down")
	}
	b.assign(e, s.Target, apply(op, s.Span(), old, constant(1, s.Span())))
}

func nameOf(x ast.Expr) string {
	if name, ok := x.(*ast.Ident); ok {
		return name.Name
	}
	return ""
}

func assignment(in region, store model.Store, text string, span source.Span) *node {
	n := newNode(stepNode, in, text, span)
	n.edge.Action, n.edge.Stores = model.Assign, []model.Store{store}
	return n
}

// checkStep reports a statement that may not stand where it does.
func (b *body) checkStep(n *node) {
	e := &n.edge
	communicates := e.Action == model.Send || e.Action == model.Receive
	switch {
	case e.Spawn != nil && n.dstep != nil:
		b.errorf(e.Span, "`run` cannot stand in a d_step; use `atomic`")
	case b.role == claimRole && communicates:
		b.errorf(e.Span, "a never claim cannot send or receive; it can poll, as in `c?[m]`")
	case b.role == traceRole && (!communicates || e.Message.Sorted || e.Message.Random || e.Message.Copy):
		b.errorf(e.Span, "a trace block can hold only plain sends and receives")
	}
}

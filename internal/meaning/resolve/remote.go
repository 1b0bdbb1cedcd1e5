package resolve

import (
	"maps"
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/text/ast"
)

// remoteLabel is a P@L that waits for the graph of P.
type remoteLabel struct {
	expr *model.Expr
	body *body
	node *node
}

// remote returns a reference into a process. bind completes it when the proctype is known.
func (r *resolver) remote(op model.Op, x ast.Expr, proc *ast.Ident, pid ast.Expr, bind func(*model.Expr, *body)) *model.Expr {
	first := apply(model.OpFirstPid, x.Span())
	e := apply(op, x.Span(), first)
	if pid != nil {
		e.Args[0] = r.expr(pid)
	}
	r.withProctype(proc, func(b *body) {
		e.Proctype, first.Proctype = b.proctype, b.proctype
		bind(e, b)
	})
	return e
}

func (r *resolver) remoteLabel(x *ast.RemoteLabel) *model.Expr {
	numbered := r.numbered
	return r.remote(model.OpRemoteLabel, x, x.Proc, x.Pid, func(e *model.Expr, b *body) {
		labels := b.labelsNamed(x.Label)
		if labels == nil {
			return
		}
		// Inlines can make several labels of one name. Spin keeps the last, and tests the first.
		b.keepState(labels[len(labels)-1].node, numbered)
		r.refer(x.Label, model.LabelName, labels[0].span)
		r.remotes = append(r.remotes, remoteLabel{e, b, labels[0].node})
	})
}

// keepState puts a skip in place of a jump, and the jump after it, so that a process can be seen there.
// Spin numbers that jump when it reads the reference, by which time it has numbered so many nodes.
func (b *body) keepState(n *node, numbered int) {
	if n.kind != jumpNode {
		return
	}
	jump := newPass(jumpNode, region{dstep: n.dstep}, n.edge.Text, n.edge.Span)
	jump.target, jump.edge = n.target, n.edge
	b.number(jump)
	n.kind, n.next, jump.serial = stepNode, jump, numbered
	b.squeezed = append(b.squeezed, jump)
}

// transition returns the number that a node has in a trail.
func (r *resolver) transition(n *node) int {
	number, own := n.serial, slices.Index(r.squeezed, n)
	for i, jump := range r.squeezed {
		if jump.serial < n.serial || jump.serial == n.serial && (own < 0 || i < own) {
			number++
		}
	}
	return number
}

// ownFields are the predefined locals that a function of the pid also gives.
var ownFields = map[string]model.Op{"_p": model.OpPCValue, "_priority": model.OpPriority}

func (r *resolver) remoteVar(x *ast.RemoteVar) *model.Expr {
	ref, indices := x.Var, []*model.Expr(nil)
	if index, ok := ref.(*ast.Index); ok {
		ref, indices = index.X, []*model.Expr{r.expr(index.Index)}
	}
	name := ref.(*ast.Ident)
	if op, ok := ownFields[name.Name]; ok && indices == nil {
		return r.remote(op, x, x.Proc, x.Pid, func(e *model.Expr, _ *body) { e.Proctype = nil })
	}
	if name.Name == "_pid" && indices == nil {
		return r.remote(model.OpRemoteVar, x, x.Proc, x.Pid, func(*model.Expr, *body) {}).Args[0]
	}
	return r.remote(model.OpRemoteVar, x, x.Proc, x.Pid, func(e *model.Expr, b *body) {
		s := b.outermost.symbols[name.Name]
		if s == nil {
			r.errorf(name.Span(), "`%s` has no variable `%s` outside its inner blocks%s",
				b.proctype.Name, name.Name, r.speller.Hint(name.Name, maps.Keys(b.outermost.symbols)))
			return
		}
		r.refer(name, s.kind, s.span)
		switch m := s.member; {
		case m.broken:
		case m.structure != nil:
			r.errorf(name.Span(), "a remote reference cannot reach into the struct `%s`", s.name)
		case m.length > 0 && indices == nil:
			r.errorf(name.Span(), "`%s` is an array, and needs an index", s.name)
		case m.length == 0 && indices != nil:
			r.errorf(name.Span(), "`%s` is not an array", s.name)
		}
		e.Var, e.Args = s.vars[0], append(e.Args, indices...)
	})
}

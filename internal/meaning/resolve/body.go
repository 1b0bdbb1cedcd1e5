package resolve

import (
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/text/ast"
)

type role uint8

const (
	processRole role = iota
	claimRole
	traceRole
)

// body is a proctype, a claim or a trace block under construction.
type body struct {
	*resolver
	proctype   *model.Proctype
	role       role
	outermost  *scope
	localNames map[string]int
	size       int // the slots of one process, with its channels

	started bool        // a statement has been seen, so declarations are steps
	inline  *ast.Inline // the innermost that is being called
	calls   int         // of inlines, around this place
	spawner *model.Edge // the statement that a run belongs to; nil where none may stand

	nodes        []*node // in the order of their numbers
	first, final *node
	labelTable
	locations map[*node]*model.Location
}

func (r *resolver) newBody(t *model.Proctype, role role) *body {
	b := &body{
		resolver: r, proctype: t, role: role,
		localNames: map[string]int{}, labelTable: newLabelTable(), locations: map[*node]*model.Location{},
	}
	t.SpinType, r.bodies = len(r.bodies), append(r.bodies, b)
	return b
}

func (b *body) resolveBody(p *ast.Proc) {
	b.current = b
	defer func() { b.current = nil }()
	defer b.enter()()
	b.outermost = b.scope
	b.parameters(p.Params)
	if p.Provided != nil {
		b.proctype.Provided = b.expr(p.Provided)
	}
	var top sequence
	b.steps(&top, p.Body.Stmts)
	b.final = newPass(finalNode, region{}, "}", p.Body.Close)
	b.place(&top, pending{node: b.final})
	b.first = top.first
	b.link()
	b.bindJumps()
}

// pending is a statement that has been resolved, and has no place or number yet.
type pending struct {
	*node
	names []*label // innermost first
}

// steps appends statements and declarations to a sequence.
func (b *body) steps(seq *sequence, stmts []ast.Stmt) {
	for _, s := range stmts {
		if b.stopped {
			return
		}
		switch s := s.(type) {
		case *ast.VarDecl:
			b.declaration(seq, s)
		case *ast.Exclusive:
			b.hints(s)
		default:
			b.started = true
			b.place(seq, b.statement(seq, s, seq.region))
		}
	}
}

// declaration declares locals. After a statement, each is also a step, unless it is a lateArray.
func (b *body) declaration(seq *sequence, decl *ast.VarDecl) {
	for _, d := range decl.Vars {
		initialisedArray := d.Len != nil && d.Init != nil
		if !b.started || initialisedArray && b.spin == model.Newer {
			b.variable(decl, d, opening)
			continue
		}
		store, text := b.lateStore(b.variable(decl, d, late), d), decl.Type.Span().Expanded()+" "+d.Span().Expanded()
		b.place(seq, pending{node: assignment(seq.region, store, text, d.Span())})
		switch {
		case !initialisedArray:
		case store.Target == nil:
			b.reject(d.Span(), "an initialiser of an array of structs after a statement; leave it out")
		default:
			b.lateArrays, b.mayDiffer = append(b.lateArrays, lateArray{store, d.Span()}), true
		}
	}
}

// lateStore returns what a declaration after a statement does: Spin sets only the first element
// of an array, and leaves a struct as it is.
func (b *body) lateStore(s *symbol, d *ast.Declarator) model.Store {
	m := s.member
	switch {
	case m.buffer != nil:
		b.errorf(d.Span(), "the channel `%s` must be created before the first statement of `%s`", m.name, b.proctype.Name)
	case len(d.InitList) > 1 || d.InitList != nil && m.structure != nil:
		b.errorf(d.Span(), "an array that starts as a list must be declared before the first statement of `%s`", b.proctype.Name)
	case d.InitList != nil && len(m.init) > 0 && m.init[0].Value != 0: // Spin takes a list of one for a value
		b.caveat(d.Span(), lateValue)
	}
	store := model.Store{Value: constant(0, d.Span())}
	if m.structure != nil {
		return store
	}
	store.Target = &model.Expr{Op: model.OpVar, Var: s.vars[0], Span: m.span}
	if m.length > 0 {
		store.Target.Args = []*model.Expr{constant(0, m.span)}
	}
	if len(m.init) > 0 {
		store.Value = m.init[0]
	}
	return store
}

func (b *body) hints(s *ast.Exclusive) {
	for _, c := range s.Channels {
		b.proctype.Hints = append(b.proctype.Hints, &model.Hint{Send: s.Send, Channel: b.channel(c), Span: s.Span()})
	}
}

func (b *body) number(n *node) {
	b.nodes = append(b.nodes, n)
	n.number, n.serial = len(b.nodes), b.numbered
	b.numbered++
	const textPerPart = 128
	b.spendParts(1+len(n.edge.Text)/textPerPart, b.proctype.Span)
}

// place numbers a statement, and appends it to a sequence with the nodes that go with it.
func (b *body) place(seq *sequence, p pending) {
	n := p.node
	b.number(n)
	for _, l := range p.names {
		b.define(l, n)
	}
	if n.kind == jumpNode && n.marks != 0 {
		seq.append(b.skipBefore(n))
	}
	if n.kind != choiceNode && n.kind != unlessNode {
		seq.append(n)
		return
	}
	closing := n.edge.Span.Last()
	join := newPass(joinNode, n.region, n.edge.Text, closing)
	b.number(join)
	for _, part := range n.parts {
		part.append(join)
	}
	if n.exit == nil {
		seq.append(n)
		seq.append(join)
		return
	}
	b.number(n.exit)
	seq.append(join)
	seq.append(n)
	seq.append(n.exit)
}

// skipBefore gives a jump with an end, accept or progress label a state to mark.
// Spin moves only its outermost label there.
func (b *body) skipBefore(jump *node) *node {
	skip := newPass(stepNode, jump.region, jump.edge.Text, jump.edge.Span)
	skip.edge.Jump = jump.edge.Jump
	b.number(skip)
	labels := jump.labels
	jump.labels, jump.marks = nil, 0
	for _, l := range labels[:len(labels)-1] {
		l.attach(jump)
	}
	labels[len(labels)-1].attach(skip)
	return skip
}

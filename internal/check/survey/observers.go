package survey

import (
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/claim"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// SeesTiming reports whether something can see a step that changes nothing (condition 9).
func SeesTiming(p *model.Program, properties ...*model.Property) bool {
	return (model.Scheduling | 1<<model.OpPriority).In(p.With(properties...)) || machine.FeaturesOf(p).Priorities ||
		slices.ContainsFunc(properties, func(q *model.Property) bool { return model.OpTimeout.In(q) })
}

// SeesOrder reports whether something can see the order of independent moves (rules R17 and L6).
func SeesOrder(p *model.Program, properties ...*model.Property) bool {
	return SeesTiming(p, properties...) || model.OpNonProgress.In(p.With()) || Traced(p) ||
		slices.ContainsFunc(p.Proctypes, func(t *model.Proctype) bool { return t.Deterministic })
}

// Traced reports whether a program has a trace block.
func Traced(p *model.Program) bool {
	return slices.ContainsFunc(p.Properties, func(q *model.Property) bool { return q.Kind == model.Trace })
}

// Provided reports whether a program has a provided clause.
func Provided(p *model.Program) bool {
	return slices.ContainsFunc(p.Proctypes, func(t *model.Proctype) bool { return t.Provided != nil })
}

// Property returns the property with a name, or nil.
func (m *Model) Property(name string) *model.Property {
	if at := slices.IndexFunc(m.Program.Properties, func(p *model.Property) bool { return p.Name == name }); at >= 0 {
		return m.Program.Properties[at]
	}
	return nil
}

// Claim returns the claim of a formula or a never claim, and nil for other properties.
func (m *Model) Claim(ctx context.Context, p *model.Property) (_ *claim.Claim, err error) {
	if m.claims[p] == nil && (p.Kind == model.Formula || p.Kind == model.Claim) {
		m.claims[p], err = claim.Compile(ctx, p)
	}
	return m.claims[p], err
}

// Compiled is Claim, with nil for an error too.
func (m *Model) Compiled(p *model.Property) *claim.Claim {
	c, _ := m.Claim(m.ctx, p)
	return c
}

// CountsSteps reports whether repeating a state may change a property's verdict (rule R13).
func (m *Model) CountsSteps(p *model.Property) bool {
	c, err := m.Claim(m.ctx, p)
	return err != nil || c != nil && !c.StutterInvariant
}

// Labelled reports whether a process has an accept label.
func (m *Model) Labelled() bool {
	return m.Program.HasLocation(func(l *model.Location) bool { return l.Accept })
}

// NeedsCycles reports whether fairness bears on a property. pan -f wants a fair cycle even of a claim that accepts whatever comes.
func (m *Model) NeedsCycles(ctx context.Context, p *model.Property) bool {
	c, _ := m.Claim(ctx, p)
	return p.NeedsCycleSearch() && (c == nil || !c.Safety || m.Labelled() || LoopsAtAccept(p))
}

// LoopsAtAccept reports whether a never claim may accept by a cycle.
func LoopsAtAccept(p *model.Property) bool {
	return p.Kind == model.Claim && slices.ContainsFunc(p.Body.Edges, func(e *model.Edge) bool { return e.From.Accept && e.To != p.Body.Final })
}

// SameProperty compares two properties. A claim's body must have the same locals.
func SameProperty(c *model.Comparer, a, b *model.Property) bool {
	var same func(f, g *model.Temporal) bool
	same = func(f, g *model.Temporal) bool {
		return f == g || f != nil && g != nil && f.Op == g.Op && c.Expr(f.Atom, g.Atom) && same(f.Left, g.Left) && same(f.Right, g.Right)
	}
	return a.Kind == b.Kind && a.Negated == b.Negated && same(a.Formula, b.Formula) && (a.Body == nil ||
		slices.EqualFunc(a.Body.Locals, b.Body.Locals, func(v, w *model.Var) bool { return v.Type == w.Type && v.Size == w.Size && c.Exprs(v.Init, w.Init) }) &&
			Unlike(c, a.Body, b.Body) == nil && (a.Kind != model.Trace || slices.EqualFunc(a.Body.Unreachable, b.Body.Unreachable, c.Statement)))
}

// Unlike returns where the graph of b differs from that of a, or nil.
func Unlike(c *model.Comparer, a, b *model.Proctype) *model.Edge {
	for i, f := range b.Edges[:min(len(a.Edges), len(b.Edges))] {
		if e := a.Edges[i]; !c.Statement(e, f) || !SameLocation(e.From, f.From) || !SameLocation(e.To, f.To) || e.Control != f.Control || e.InDStep != f.InDStep ||
			!slices.EqualFunc(e.Yields, f.Yields, func(x, y *model.Edge) bool { return x.ID == y.ID }) {
			return f
		}
	}
	if len(a.Edges) != len(b.Edges) || !SameLocation(a.Start, b.Start) || !SameLocation(a.Final, b.Final) {
		return &model.Edge{Span: b.Span}
	}
	return nil
}

// SameLocation compares the locations of two graphs that are numbered alike.
func SameLocation(a, b *model.Location) bool {
	return a == b || a != nil && b != nil && a.ID == b.ID && a.End == b.End && a.Accept == b.Accept && a.Progress == b.Progress && a.SpinState == b.SpinState
}

// DeathsUnseen is rule R14: nothing can tell a process that has ended from one that is gone, or which pid or channel a run gets.
func (m *Model) DeathsUnseen(properties ...*model.Property) bool {
	counts := func(x *model.Expr) bool {
		if x.Op != model.OpRemoteLabel {
			return x.Op == model.OpProcessCount || x.Op == model.OpRemoteVar
		}
		others := slices.DeleteFunc(slices.Clone(m.Instances), func(in *Instance) bool { return in.Type != x.Proctype })
		return x.Location == x.Proctype.Final || x.Args[0].Op == model.OpFirstPid && len(others) > 1 || x.Args[0].Op != model.OpFirstPid && !m.Exact
	}
	watching := &model.Program{Properties: properties}
	sees := model.Contains(watching, counts)
	for _, in := range m.Instances {
		t, identifies := in.Type, func(x *model.Expr) bool { return counts(x) || x.Op == model.OpPid && !in.ExactPid }
		t.Preamble(func(x *model.Expr) { sees = sees || model.Contains(x, identifies) })
		sees = sees || t.Final.Accept || t.Final.Progress || in.Mortal && t.Provided != nil ||
			in.Mortal && len(t.Channels) > 0 && (in.Index > 0 || model.Contains(watching, (*model.Expr).IsChannel)) && !OnlyHandsDown(m.Program)
		for _, e := range t.Edges {
			sees = sees || (e.Action != model.Print || e.Spawn != nil || machine.MayFail(e.Args...)) && model.Contains(e, identifies)
		}
		for _, a := range in.Arcs {
			sees = sees || a.Child != nil && !a.Child.ExactPid && (a.Edge.Action != model.Guard || a.Edge.Expr.Op != model.OpNextPid)
		}
	}
	return m.Bounded && len(m.Instances) < machine.MaxProcesses-1 && !sees
}

// OnlyHandsDown reports whether a program does nothing with its channels but use them, and pass them to the processes that it starts.
func OnlyHandsDown(p *model.Program) bool { return !SeesNumbers(p, false) }

// SeesNumbers reports whether a channel may become an integer, or the reverse. Unless it may travel,
// it counts if one is stored, sent, printed or compared.
func SeesNumbers(p *model.Program, travels bool) (sees bool) {
	allowed := Operated(p)
	into := func(v *model.Var, x *model.Expr) {
		if v.Type.Kind == model.Chan {
			allowed[x], sees = true, sees || !x.IsChannel() && (x.Op != model.OpConst || x.Value != 0)
		}
	}
	for _, v := range p.Vars {
		for _, init := range v.Init {
			into(v, init)
		}
	}
	for _, e := range p.Edges() {
		if Passes(e, into); travels {
			e.Operands(func(x *model.Expr) {
				allowed[x] = allowed[x] || e.Message != nil || e.Action == model.Print || slices.Contains(Targets(e), x)
			})
		}
	}
	p.Walk(func(x *model.Expr) { // each expression comes before its operands
		if sees = sees || x.IsChannel() && !allowed[x]; travels && (x.Op == model.OpPoll || (x.Op == model.OpEq || x.Op == model.OpNe) && x.Args[0].IsChannel() && x.Args[1].IsChannel()) {
			x.Operands(func(operand *model.Expr) { allowed[operand] = true })
		}
	})
	return sees
}

// Operated returns the expressions that name the channel of a send, a receive or a query.
func Operated(p *model.Program) map[*model.Expr]bool {
	uses, edges := map[*model.Expr]bool{}, p.Edges()
	p.Walk(func(x *model.Expr) { uses[Queried(x)] = true })
	for _, q := range p.Properties {
		if q.Body != nil {
			edges = append(edges, q.Body.Edges...)
		}
	}
	for _, e := range edges {
		if e.Message != nil {
			uses[e.Message.Channel] = true
		}
	}
	return uses
}

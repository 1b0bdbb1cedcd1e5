package survey

import (
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/model"
)

// Exclusive reports whether Spin takes the sending or the receiving end of a channel for one process's own.
type Exclusive func(channel *model.Expr, send bool) bool

// Hinted is what a program's xr and xs make exclusive. Spin goes by a plain name that no claim tests.
func Hinted(p *model.Program) Exclusive {
	ends := map[bool]map[*model.Var]bool{false: {}, true: {}}
	for _, t := range p.Proctypes {
		for _, h := range t.Hints {
			ends[h.Send][h.Channel.Var] = Plain(h.Channel) &&
				!model.Contains(&model.Program{Properties: p.Properties}, func(x *model.Expr) bool { return Queried(x) != nil && Queried(x).Var == h.Channel.Var })
		}
	}
	return func(channel *model.Expr, send bool) bool { return Plain(channel) && ends[send][channel.Var] }
}

// Plain reports whether an expression is a variable with no index and no field.
func Plain(x *model.Expr) bool {
	return x.Op == model.OpVar && len(x.Args) == 0 && len(x.Var.Path) == 1
}

// Locality is how Spin's generator sorts statements into local and global ones, mistakes included (pangen2.c, has_global).
type Locality struct {
	Named                map[*model.Location]bool // by a remote reference
	exclusive            Exclusive
	unmerged, rendezvous bool
}

// NewLocality classifies the statements of a program.
func NewLocality(p *model.Program, rendezvous bool, exclusive Exclusive) *Locality {
	named, locals := p.Remote()
	return &Locality{named, exclusive, Provided(p) || len(locals) > 0, rendezvous}
}

// Global reports whether Spin sees that a statement touches something shared. It overlooks indices and the arguments of a run.
func (l *Locality) Global(e *model.Edge) (global bool) {
	var look func(x *model.Expr)
	look = func(x *model.Expr) {
		switch {
		case x == nil || e.Message != nil && x == e.Message.Channel || e.Spawn != nil && slices.Contains(e.Spawn.Args, x):
		case Queried(x) != nil:
			global = global || x.Op != model.OpNotEmpty && x.Op != model.OpFull && !l.exclusive(Queried(x), true) ||
				x.Op != model.OpNotFull && x.Op != model.OpEmpty && !l.exclusive(Queried(x), false) || x.Message != nil && l.Global(&model.Edge{Action: model.Receive, Message: x.Message})
		case x.Op == model.OpVar:
			global = global || x.Var.Owner == nil && !x.Var.Exclusive
		default:
			global = global || model.OfProcesses.Has(x)
			x.Operands(look)
		}
	}
	e.Operands(look)
	return global || e.Action >= model.SetPriority || e.Message != nil && !l.exclusive(e.Message.Channel, e.Action == model.Send) || e.Spawn != nil && startsGlobally(e.Spawn.Proctype)
}

// startsGlobally goes, as Spin does, by the last initialiser of the proctype alone.
func startsGlobally(t *model.Proctype) (global bool) {
	for _, v := range t.Locals {
		values := v.Init
		for _, e := range t.Edges { // one that is declared after a statement
			for _, s := range e.Stores {
				if len(values) == 0 && s.Target != nil && s.Target.Var == v && s.Target.Span == v.Span && s.Value.Span != e.Span {
					values = []*model.Expr{s.Value}
				}
			}
		}
		if creates := slices.ContainsFunc(t.Channels, func(c *model.Channel) bool { return c.Var == v }); len(v.Path) == 1 && (creates || len(values) > 0) {
			global = creates || len(values) > 1 || values[0].Op != model.OpConst && (values[0].Op != model.OpVar || values[0].Var.Owner == nil)
		}
	}
	return global
}

// IsJump reports whether an edge only passes control on.
func IsJump(e *model.Edge) bool { return e.Implicit || e.Jump != model.NoJump }

// Merges reports whether Spin runs the statement after an edge in the same transition.
func (l *Locality) Merges(e *model.Edge) bool { return !e.To.Accept && !e.To.Progress && l.Joins(e) }

// Joins is Merges, whatever label stands between the two.
func (l *Locality) Joins(e *model.Edge) bool {
	mergeable := func(e *model.Edge) bool {
		return !e.InDStep && !slices.ContainsFunc(e.Yields, func(rival *model.Edge) bool { return rival.Escape }) && (!l.Named[e.From] || e.From.Compound) && (e.InAtomic || !l.Global(e))
	}
	follows := func(e *model.Edge) bool {
		return (e.Action == model.Assign || e.Action == model.Assert || e.Action == model.Print && !e.InC || IsJump(e)) && (len(e.From.Labels) == 0 || e.From.Compound)
	}
	if l.unmerged || len(e.To.Edges) != 1 || e.To.Compound {
		return false
	}
	next, leads := e.To.Edges[0], e.Action == model.Send && !l.rendezvous || e.Action == model.Receive || e.Action == model.Guard && !IsJump(e) && e.Spawn == nil || follows(e)
	return leads && follows(next) && (!next.InAtomic || e.Control != model.Anyone) && mergeable(e) && mergeable(next)
}

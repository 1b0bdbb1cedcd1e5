package ranges

import (
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/dataflow"
	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

const (
	// maxCells bounds the locations times the variables that are followed through them.
	maxCells = 1 << 23
	// maxWork bounds the same for all the edges that are taken, and the expressions that are evaluated.
	maxWork  = 1 << 27
	evalCost = 4
)

// body is what is known of the processes of one proctype.
type body struct {
	*Ranges
	owner  *model.Proctype
	pids   interval
	vars   []*model.Var // the scalars that are followed from location to location
	places map[*model.Var]int
	shared []*model.Var // those of them that another process may write
	at     [][]interval // by location ID; nil if no process gets there
	order  []*model.Location
	loops  map[*model.Edge]bool // each cycle has one of these
}

type field struct{ channel, index int } // by Channel.ID

// Of returns the ranges of a model. If the model is too large or the context ends, they prove nothing.
func Of(ctx context.Context, s *flow.Survey) *Ranges {
	p := s.Program
	r := &Ranges{
		survey: s, ever: slices.Repeat([]interval{none}, len(p.Vars)), passed: slices.Repeat([]interval{none}, len(p.Vars)),
		sent: map[field]interval{}, bodies: map[*model.Location]*body{},
	}
	if !s.Complete || len(p.EmbeddedC) > 0 {
		return &Ranges{}
	}
	for _, v := range p.Globals {
		frame{body: &body{Ranges: r, pids: anyInt}}.initialise(v)
	}
	var bodies []*body
	writers, single, cells := dataflow.WritersOf(p), dataflow.Singletons(p), 0
	for _, t := range p.Proctypes {
		b := r.newBody(t, func(v *model.Var) bool {
			return slices.ContainsFunc(writers[v.ID], func(w *model.Proctype) bool { return w != t || !single[t.ID] })
		})
		if cells += len(b.vars) * len(t.Locations); cells > maxCells {
			return &Ranges{}
		}
		bodies = append(bodies, b)
	}
	for r.grown = true; r.grown; {
		r.grown = false
		for _, b := range bodies {
			if r.work += len(b.vars) * len(b.owner.Edges); r.work > maxWork || ctx.Err() != nil {
				return &Ranges{}
			}
			b.sweep()
		}
	}
	return r
}

func (r *Ranges) newBody(t *model.Proctype, othersWrite func(*model.Var) bool) *body {
	b := &body{Ranges: r, owner: t, pids: none, places: map[*model.Var]int{}, at: make([][]interval, len(t.Locations)), loops: map[*model.Edge]bool{}}
	for _, in := range r.survey.Instances {
		if in.Type == t && in.ExactPid {
			b.pids = b.pids.join(exactly(int32(in.Index)))
		} else if in.Type == t {
			b.pids = anyPid
		}
	}
	t.Walk(func(e *model.Expr) {
		if _, known := b.places[e.Var]; e.Op == model.OpVar && len(e.Args) == 0 && !known && !e.Var.Hidden && !e.IsChannel() {
			b.places[e.Var], b.vars = len(b.vars), append(b.vars, e.Var)
			if e.Var.Owner == nil && othersWrite(e.Var) {
				b.shared = append(b.shared, e.Var)
			}
		}
	})
	open := map[*model.Location]bool{}
	var visit func(at *model.Location)
	visit = func(at *model.Location) {
		r.bodies[at], open[at] = b, true
		for _, e := range at.Edges {
			if b.loops[e] = open[e.To]; r.bodies[e.To] == nil {
				visit(e.To)
			}
		}
		open[at], b.order = false, append(b.order, at)
	}
	visit(t.Start)
	slices.Reverse(b.order)
	return b
}

func (r *Ranges) grow(known *interval, value interval) {
	switch {
	case value.within(*known):
	case r.patient:
		*known, r.grown = known.join(value), true
	default:
		*known, r.grown = known.widen(value), true
	}
}

func (f frame) store(v *model.Var, value interval) frame {
	// A hidden variable may keep a value from another run, but some statement has stored that.
	if value = value.storedAs(v.Type); v.Type.Kind == model.Chan || v.Hidden && !f.anywhere {
		value = ofType(v.Type)
	}
	f.grow(&f.ever[v.ID], value)
	return f.with(v, value)
}

func (f frame) initialise(v *model.Var) frame {
	value := none
	for _, e := range v.Init {
		if dataflow.Mentions(e, v) {
			value = anyInt
		}
		value = value.join(f.eval(e))
	}
	if value.empty() {
		value = exactly(0)
	}
	return f.store(v, value)
}

// sweep starts a process, and takes each edge once.
func (b *body) sweep() {
	if b.pids.empty() {
		return
	}
	f := frame{body: b, values: make([]interval, len(b.vars))}
	for i, v := range b.vars {
		if v.Owner == nil {
			f.values[i] = b.ever[v.ID]
		}
	}
	for i, v := range b.owner.Locals {
		switch {
		case i >= len(b.owner.Params):
			f = f.initialise(v)
		case slices.Contains(b.survey.Program.Startup, b.owner):
			f = f.store(v, b.passed[v.ID].join(exactly(0)))
		case b.passed[v.ID].empty():
			return
		default:
			f = f.store(v, b.passed[v.ID])
		}
	}
	b.arrive(b.owner.Start, f, true)
	for _, at := range b.order {
		for i := 0; b.at[at.ID] != nil && i < len(at.Edges); i++ {
			e := at.Edges[i]
			if f, possible := b.frameAt(at).enter(e); possible {
				b.arrive(e.To, f.take(e).letOthersMove(e), b.loops[e])
			}
		}
	}
}

func (b *body) frameAt(at *model.Location) frame { return frame{body: b, values: b.at[at.ID]} }

func (b *body) arrive(at *model.Location, f frame, widen bool) {
	known := b.at[at.ID]
	if known == nil {
		b.at[at.ID], b.grown = append([]interval{}, f.values...), true
	}
	for i, old := range known {
		switch value := f.values[i]; {
		case widen:
			b.grow(&known[i], value)
		case !value.within(old):
			known[i], b.grown = old.join(value), true
		}
	}
}

// take makes the stores of an edge, and notes what it sends and passes on.
func (f frame) take(e *model.Edge) frame {
	if e.Spawn != nil {
		dataflow.SpawnArgs(e.Spawn, func(param *model.Var, _ int, arg *model.Expr) {
			f.grow(&f.passed[param.ID], f.eval(arg).storedAs(param.Type))
		})
	}
	for _, s := range e.Stores {
		if value := f.eval(s.Value); s.Target != nil {
			f.inRange(s.Target)
			f = f.store(s.Target.Var, value)
		}
	}
	if e.Message == nil {
		return f
	}
	channels := f.survey.DeclaredAt(e.Message.Channel)
	for i := range e.Message.Fields {
		argument, received := &e.Message.Fields[i], exactly(0)
		for _, c := range channels {
			known := f.sent[field{c.ID, i}]
			if e.Action == model.Send && i < len(c.Fields) {
				value := f.eval(argument.Value).storedAs(c.Fields[i])
				if surveyed, is := f.surveyed[argument]; is {
					value = value.where(model.OpEq, surveyed.storedAs(c.Fields[i]))
				}
				f.grow(&known, value)
				f.sent[field{c.ID, i}] = known
			}
			received = received.join(known)
		}
		if argument.Target != nil {
			f.inRange(argument.Target)
			f = f.store(argument.Target.Var, received)
		}
	}
	return f
}

func (f frame) letOthersMove(e *model.Edge) frame {
	if len(f.shared) > 0 && f.mayRest(e) {
		f.values = slices.Clone(f.values)
		for _, v := range f.shared {
			f.values[f.places[v]] = f.ever[v.ID]
		}
	}
	return f
}

func (b *body) mayRest(e *model.Edge) bool {
	return b.survey.Machine.Uses.Priorities || machine.MayRest(e, b.survey.Machine.MayBlock(b.owner, e.To), true)
}

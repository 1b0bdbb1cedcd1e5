package count

import (
	"fmt"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/dataflow"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// birth is one way in which a process comes to be.
type birth struct {
	of     *model.Proctype
	index  int         // of its instance
	run    *model.Edge // nil if it is active
	args   []int32     // machine.Unknown where the survey does not have one
	locals []int32     // nil if one that matters is not known
}

// class is some processes that have equal graphs and start alike. The first stands for all.
type class struct{ members, others []*birth }

func (p *proof) births() (all []*birth) {
	for _, in := range p.survey.Instances {
		if in.Parent == nil {
			all = append(all, &birth{of: in.Type, index: in.Index, args: make([]int32, in.Type.LocalSize)})
		}
		for _, arc := range in.Graph.Arcs {
			if child := in.Child(arc); child != nil {
				all = append(all, &birth{of: child.Type, index: child.Index, run: arc.Edge, args: arc.Values})
			}
		}
	}
	return all
}

// findClasses returns those of two or more processes, the largest first.
func (p *proof) findClasses() (classes []*class) {
	all := p.births()
	for _, copies := range partition(all, func(a, b *birth) bool { return sameGraph(a.of, b.of) }) {
		if len(copies) < 2 {
			continue
		}
		for _, b := range copies {
			b.locals = p.firstLocals(b)
		}
		copies = slices.DeleteFunc(copies, func(b *birth) bool { return b.locals == nil })
		keys := p.startKeys(copies)
		for _, members := range partition(copies, func(a, b *birth) bool { return keys[a] == keys[b] || p.waived == sameStart }) {
			others := slices.DeleteFunc(slices.Clone(all), func(b *birth) bool { return slices.Contains(members, b) })
			if c := (&class{members, others}); c.size() > 1 {
				classes = append(classes, c)
			}
		}
	}
	slices.SortStableFunc(classes, func(a, b *class) int { return b.size() - a.size() })
	return classes
}

// size is the most processes that the class may have.
func (c *class) size() int {
	instances := map[int]bool{}
	for _, b := range c.members {
		instances[b.index] = true
	}
	return len(instances)
}

func hasType(births []*birth, t *model.Proctype) bool {
	return slices.ContainsFunc(births, func(b *birth) bool { return b.of == t })
}

func partition[T any](items []T, same func(a, b T) bool) (parts [][]T) {
	for _, item := range items {
		if i := slices.IndexFunc(parts, func(part []T) bool { return same(part[0], item) }); i >= 0 {
			parts[i] = append(parts[i], item)
		} else {
			parts = append(parts, []T{item})
		}
	}
	return parts
}

// startKeys gives the same text to processes that start alike.
func (p *proof) startKeys(copies []*birth) map[*birth]string {
	keys := map[*birth]string{}
	if len(copies) == 0 {
		return keys
	}
	for i, v := range copies[0].of.Locals {
		var holders []*model.Var
		var values []int32
		for _, b := range copies {
			holders, values = append(holders, b.of.Locals[i]), append(values, b.locals[v.Offset:][:v.Size]...)
		}
		alike := p.interchangeable(holders, values)
		for _, b := range copies {
			for _, value := range b.locals[v.Offset:][:v.Size] {
				if slices.Contains(alike, value) {
					value = alike[0]
				}
				keys[b] += fmt.Sprint(value, " ")
			}
		}
	}
	return keys
}

// firstLocals returns the live locals of a new process, or nil if they are not known or may fail.
func (p *proof) firstLocals(b *birth) []int32 {
	s, locals := &substitution{proof: p}, make([]int32, b.of.LocalSize)
	for i, v := range b.of.Locals {
		for element := range v.Size {
			value, known := int32(0), true
			switch {
			case i < len(b.of.Params):
				value = b.args[v.Offset+element]
				known = value != machine.Unknown
			case len(v.Init) > 0:
				init := v.Init[element%len(v.Init)]
				if p.isRisky(init) {
					return nil
				}
				value, known = p.constant(s.expr(init, locals))
			}
			if p.decidesStart(v) && (!known || s.err != nil) {
				return nil
			}
			locals[v.Offset+element], s.err = v.Type.Truncate(value), nil
		}
	}
	return p.cleared(b.of, b.of.Start, locals)
}

// decidesStart reports whether the first value of a local may be read.
func (p *proof) decidesStart(v *model.Var) bool {
	return p.isLive(v, v.Owner.Start) || slices.ContainsFunc(v.Owner.Locals, func(other *model.Var) bool {
		return slices.ContainsFunc(other.Init, func(init *model.Expr) bool { return dataflow.Mentions(init, v) })
	})
}

// isLive takes no account of what is only printed.
func (p *proof) isLive(v *model.Var, at *model.Location) bool {
	if p.live[v] == nil {
		p.live[v] = dataflow.LiveAt(v.Owner, v, v.Owner.Edges, func(e *model.Edge, visit func(*model.Var)) {
			if !p.onlyPrints(e) {
				dataflow.Reads(e, visit)
			}
		})
	}
	return p.live[v][at.ID]
}

func (p *proof) onlyPrints(e *model.Edge) bool {
	return e.Action == model.Print && e.Spawn == nil && !slices.ContainsFunc(e.Args, p.isRisky)
}

// cleared returns the locals with 0 for those that are dead at a location.
func (p *proof) cleared(t *model.Proctype, at *model.Location, locals []int32) []int32 {
	kept := make([]int32, len(locals))
	for _, v := range t.Locals {
		if p.isLive(v, at) {
			copy(kept[v.Offset:][:v.Size], locals[v.Offset:])
		}
	}
	return kept
}

// sameGraph reports whether two proctypes of one program differ in nothing but names.
func sameGraph(a, b *model.Proctype) bool {
	c := &model.Comparer{Vars: func(x, y *model.Var) bool { return x == y || x.Owner == a && y.Owner == b && x.Offset == y.Offset }}
	sameEdge := func(x, y *model.Edge) bool {
		return x.From.ID == y.From.ID && x.To.ID == y.To.ID && x.Control == y.Control && x.Escape == y.Escape && x.InDStep == y.InDStep &&
			slices.EqualFunc(x.Yields, y.Yields, func(v, w *model.Edge) bool { return v.ID == w.ID }) && c.Statement(x, y)
	}
	return a == b || len(a.Params) == len(b.Params) && len(a.Channels)+len(b.Channels)+len(a.Hints)+len(b.Hints) == 0 &&
		a.Start.ID == b.Start.ID && a.Final.ID == b.Final.ID && slices.EqualFunc(a.Locations, b.Locations, sameMarks) &&
		slices.EqualFunc(a.Locals, b.Locals, func(x, y *model.Var) bool { return sameDeclaration(c, x, y) }) && slices.EqualFunc(a.Edges, b.Edges, sameEdge)
}

func sameDeclaration(c *model.Comparer, a, b *model.Var) bool {
	return a.Type == b.Type && slices.Equal(a.Dims(), b.Dims()) && a.Hidden == b.Hidden && a.Exclusive == b.Exclusive && c.Exprs(a.Init, b.Init)
}

func sameMarks(a, b *model.Location) bool {
	return a.End == b.End && a.Accept == b.Accept && a.Progress == b.Progress
}

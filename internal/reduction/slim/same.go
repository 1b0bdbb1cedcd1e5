package slim

import (
	"maps"
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/model"
)

// comparer compares parts of two programs, whose variables and proctypes have the same numbers.
type comparer struct {
	model.Comparer
	// labels are the locations that equal remote references name. They must be shown to correspond.
	labels []locationPair
	// fields compares those of two channels.
	fields func(a, b *model.Channel) bool
}

type locationPair struct{ before, after *model.Location }

func newComparer() *comparer {
	c := &comparer{fields: func(a, b *model.Channel) bool { return slices.Equal(a.Fields, b.Fields) }}
	c.Labels = func(a, b *model.Location) bool {
		c.labels = appendNew(c.labels, locationPair{a, b})
		return true
	}
	return c
}

func sameVar(a, b *model.Var) bool { return a == b || a != nil && b != nil && a.ID == b.ID }

func sameProctype(a, b *model.Proctype) bool { return a == b || a != nil && b != nil && a.ID == b.ID }

// sameRank compares what two edges yield to, by place among the edges of their locations.
func sameRank(a, b *model.Edge) bool {
	return a.Escape == b.Escape && a.InDStep == b.InDStep && slices.EqualFunc(a.Yields, b.Yields, func(x, y *model.Edge) bool {
		return x.ID-a.ID == y.ID-b.ID
	})
}

// declarations compares all of two programs but their statements and properties.
func (c *comparer) declarations(a, b *model.Program) bool {
	return slices.EqualFunc(a.Vars, b.Vars, c.variable) && slices.EqualFunc(a.Channels, b.Channels, c.channel) &&
		slices.EqualFunc(a.Proctypes, b.Proctypes, c.heading) && slices.EqualFunc(a.Startup, b.Startup, sameProctype) &&
		maps.EqualFunc(a.Mtypes, b.Mtypes, slices.Equal)
}

func (c *comparer) variable(a, b *model.Var) bool {
	return slices.Equal(a.Path, b.Path) && a.Type == b.Type && sameProctype(a.Owner, b.Owner) &&
		(c.Vars == nil && a.ID == b.ID && a.Offset == b.Offset || c.Vars != nil && c.Vars(a, b)) &&
		a.Hidden == b.Hidden && a.Exclusive == b.Exclusive && c.Exprs(a.Init, b.Init)
}

func (c *comparer) channel(a, b *model.Channel) bool {
	return c.variable(a.Var, b.Var) && a.Element == b.Element && a.Capacity == b.Capacity && c.fields(a, b)
}

func (c *comparer) heading(a, b *model.Proctype) bool {
	hint := func(x, y *model.Hint) bool { return x.Send == y.Send && c.Expr(x.Channel, y.Channel) }
	return a.Name == b.Name && a.Priority == b.Priority && a.Deterministic == b.Deterministic && slices.EqualFunc(a.Params, b.Params, c.variable) &&
		c.Expr(a.Provided, b.Provided) && slices.EqualFunc(a.Channels, b.Channels, c.channel) && slices.EqualFunc(a.Hints, b.Hints, hint)
}

func (c *comparer) property(a, b *model.Property) bool {
	return a.Kind == b.Kind && a.Negated == b.Negated && c.formula(a.Formula, b.Formula) && c.body(a.Body, b.Body)
}

func (c *comparer) formula(a, b *model.Temporal) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Op == b.Op && c.Expr(a.Atom, b.Atom) && c.formula(a.Left, b.Left) && c.formula(a.Right, b.Right)
}

func (c *comparer) body(a, b *model.Proctype) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Start.ID == b.Start.ID && a.Final.ID == b.Final.ID && slices.EqualFunc(a.Locations, b.Locations, sameMarks) &&
		slices.EqualFunc(a.Edges, b.Edges, func(x, y *model.Edge) bool {
			return x.From.ID == y.From.ID && x.To.ID == y.To.ID && x.Control == y.Control && sameRank(x, y) && c.Statement(x, y)
		})
}

func sameMarks(a, b *model.Location) bool {
	return a.End == b.End && a.Accept == b.Accept && a.Progress == b.Progress
}

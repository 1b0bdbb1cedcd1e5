package model

import "slices"

// Comparer says whether two statements or expressions are the same. It goes by their form, and so errs
// by telling apart what computes the same. Its zero value compares within one program.
type Comparer struct {
	// Vars and Labels say what corresponds: by default a variable with the same ID, and the very same location.
	Vars   func(a, b *Var) bool
	Labels func(a, b *Location) bool
	// Substitute, if set, returns what a part of the first operand stands for.
	Substitute func(*Expr) *Expr
	// Channels, if set, is told of two expressions that name channels, which then count as the same.
	// The channels that a run passes on are left out.
	Channels func(a, b *Expr)
	// Fields, if set, compares the fields of two messages that are otherwise the same.
	Fields func(a, b *Message) bool
}

// Same reports whether two expressions of one program are the same.
func Same(a, b *Expr) bool { return new(Comparer).Expr(a, b) }

// Expr compares two expressions, which may be nil.
func (c *Comparer) Expr(a, b *Expr) bool {
	if c.Substitute != nil && a != nil {
		a = c.Substitute(a)
	}
	switch {
	case a == nil || b == nil:
		return a == b
	case c.Channels != nil && a.IsChannel() && b.IsChannel():
		c.Channels(a, b)
		return true
	case a.Op != b.Op || a.Value != b.Value || a.Proctype != nil && a.Proctype.ID != b.Proctype.ID:
		return false
	case a.Var != nil && (c.Vars == nil && a.Var.ID != b.Var.ID || c.Vars != nil && !c.Vars(a.Var, b.Var)):
		return false
	case a.Op == OpEmbeddedC:
		return a.Span.Text() == b.Span.Text()
	}
	same := c.Exprs(a.Args, b.Args) && c.message(a.Message, b.Message)
	if same && a.Op == OpRemoteLabel && c.Labels != nil {
		return c.Labels(a.Location, b.Location)
	}
	return same && a.Location == b.Location
}

// Exprs compares two lists of expressions.
func (c *Comparer) Exprs(a, b []*Expr) bool { return slices.EqualFunc(a, b, c.Expr) }

// Statement compares what two edges do, and not where they lead.
func (c *Comparer) Statement(a, b *Edge) bool {
	store := func(x, y Store) bool { return c.Expr(x.Target, y.Target) && c.Expr(x.Value, y.Value) }
	return a.Action == b.Action && a.InC == b.InC && (a.Action != EmbeddedC || a.Text == b.Text) && c.Expr(a.Expr, b.Expr) && c.Exprs(a.Args, b.Args) &&
		slices.EqualFunc(a.Stores, b.Stores, store) && c.spawn(a.Spawn, b.Spawn) && c.message(a.Message, b.Message)
}

func (c *Comparer) spawn(a, b *Spawn) bool {
	if a == nil || b == nil {
		return a == b
	}
	x, y := a.Args, b.Args
	if c.Channels != nil {
		x, y = a.ArgsFor(false), b.ArgsFor(false)
	}
	return a.Proctype.ID == b.Proctype.ID && a.Priority == b.Priority && c.Exprs(x, y)
}

// ArgsFor returns the arguments for the parameters of type chan, or those for the others.
func (s *Spawn) ArgsFor(channels bool) (args []*Expr) {
	for rest, params := s.Args, s.Proctype.Params; len(params) > 0; rest, params = rest[params[0].Size:], params[1:] {
		if channels == (params[0].Type.Kind == Chan) {
			args = append(args, rest[:params[0].Size]...)
		}
	}
	return args
}

func (c *Comparer) message(a, b *Message) bool {
	switch {
	case a == nil || b == nil:
		return a == b
	case a.Sorted != b.Sorted || a.Random != b.Random || a.Copy != b.Copy || !c.Expr(a.Channel, b.Channel):
		return false
	case c.Fields != nil:
		return c.Fields(a, b)
	}
	return slices.EqualFunc(a.Fields, b.Fields, c.Field)
}

// Field compares two arguments of messages.
func (c *Comparer) Field(a, b Field) bool {
	return c.Expr(a.Value, b.Value) && c.Expr(a.Target, b.Target)
}

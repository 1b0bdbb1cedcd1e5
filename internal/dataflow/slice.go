package dataflow

import (
	"github.com/chanopt/chanopt/internal/machine"
	"github.com/chanopt/chanopt/internal/model"
)

// Slice returns all that can influence the verdict of a property. A machine that keeps only this
// has the same moves as the model, the same fatal errors, and shows the property the same values.
func (d *Dependences) Slice(property *model.Property) *machine.Tracked {
	c := d.NewCone()
	c.AddWiring()
	c.AddControl()
	c.AddProperty(property)
	return c.Tracked()
}

// AddWiring adds what picks a channel, a place in a sorted one, or a process, and every
// variable that never changes, which costs no states.
func (c *Cone) AddWiring() {
	p := c.graph.program
	writers := WritersOf(p)
	for _, v := range p.Vars {
		switch {
		case v.Type.Kind == model.Chan:
			c.AddVar(v)
		case writers.Constant(v) && (v.Owner == nil || len(v.Init) == 0 && !isParam(v)):
			c.AddVar(v)
		}
	}
	machine.WalkProgram(p, func(e *model.Expr) {
		switch {
		case e.IsChannel():
			c.AddExpr(e)
		case e.Op == model.OpRemoteLabel, e.Op == model.OpRemoteVar, e.Op == model.OpEnabled,
			e.Op == model.OpPCValue, e.Op == model.OpPriority:
			c.AddExpr(e.Args[0])
		}
	})
	c.eachEdge(func(e *model.Edge) {
		if e.Action == model.SetPriority {
			c.AddExpr(e.Args[0])
			c.AddExpr(e.Args[1])
		}
		if e.Action == model.Send && e.Message.Sorted {
			for i := range e.Message.Fields {
				c.AddField(e.Message.Channel, i)
			}
		}
	})
}

func isParam(v *model.Var) bool {
	for _, param := range v.Owner.Params {
		if param == v {
			return true
		}
	}
	return false
}

// AddPatterns adds what decides whether any receive or poll matches.
func (c *Cone) AddPatterns() { c.eachPattern(c.AddPattern) }

// KeepPatterns adds the fields that any receive or poll compares, but not where their values come from.
func (c *Cone) KeepPatterns() {
	c.eachPattern(func(m *model.Message) {
		for i, f := range m.Fields {
			if f.Value != nil {
				c.KeepField(m.Channel, i)
			}
		}
	})
}

// AddControl adds what decides whether any statement is executable.
func (c *Cone) AddControl() {
	c.addGlobalInitialisers(mayBeFatal)
	for _, t := range c.graph.program.Proctypes {
		c.AddExpr(t.Provided)
		// A query can be a fatal error, so it matters whether one is evaluated.
		machine.WalkProctype(t, func(e *model.Expr) {
			if isConditional(e) && mayBeFatal(e) {
				c.AddExpr(e)
			}
		})
	}
	c.eachEdge(func(e *model.Edge) {
		if e.Action == model.Guard {
			c.AddExpr(e.Expr)
		}
	})
	c.AddPatterns()
}

// AddProperty adds what a property looks at.
func (c *Cone) AddProperty(property *model.Property) {
	machine.WalkProperty(property, c.AddExpr)
	switch property.Kind {
	case model.Assertions:
		c.addAssertions()
	case model.Trace:
		for _, e := range property.Body.Edges {
			if e.Message != nil {
				c.addEveryArgument(len(e.Message.Fields))
			}
		}
	}
}

func (c *Cone) addEveryArgument(fields int) {
	c.eachEdge(func(e *model.Edge) {
		for i := 0; e.Action == model.Send && i < fields; i++ {
			c.AddField(e.Message.Channel, i)
		}
	})
}

func (c *Cone) addAssertions() {
	c.addGlobalInitialisers(mayFail)
	c.eachEdge(func(e *model.Edge) {
		if e.Action == model.Assert {
			c.AddExpr(e.Expr)
		}
	})
	for _, t := range c.graph.program.Proctypes {
		machine.WalkProctype(t, func(e *model.Expr) {
			// An error inside one of these is reached only for some values of the other operands.
			switch {
			case isConditional(e) && mayFail(e):
				c.AddExpr(e)
			case e.Op == model.OpDiv || e.Op == model.OpMod:
				c.AddExpr(e.Args[1])
			case e.Var != nil:
				for _, index := range e.Args {
					c.AddExpr(index)
				}
			}
		})
	}
}

func (c *Cone) addGlobalInitialisers(matters func(*model.Expr) bool) {
	for _, v := range c.graph.program.Globals {
		for _, init := range v.Init {
			if matters(init) {
				c.AddExpr(init)
			}
		}
	}
}

func isConditional(e *model.Expr) bool {
	return e.Op == model.OpAnd || e.Op == model.OpOr || e.Op == model.OpCond
}

func mayBeFatal(e *model.Expr) bool {
	may := false
	e.Walk(func(e *model.Expr) {
		may = may || e.IsChannel() || e.Op == model.OpEnabled || e.Op == model.OpEmbeddedC
	})
	return may
}

func mayFail(e *model.Expr) bool {
	may := false
	e.Walk(func(e *model.Expr) {
		may = may || e.Op == model.OpDiv || e.Op == model.OpMod || e.Var != nil && len(e.Args) > 0
	})
	return may
}

func (c *Cone) eachEdge(visit func(*model.Edge)) {
	for _, t := range c.graph.program.Proctypes {
		for _, e := range t.Edges {
			visit(e)
		}
	}
}

func (c *Cone) eachPattern(visit func(*model.Message)) {
	c.eachEdge(func(e *model.Edge) {
		if e.Action == model.Receive {
			visit(e.Message)
		}
	})
	for _, t := range c.graph.program.Proctypes {
		machine.WalkProctype(t, func(e *model.Expr) {
			if e.Op == model.OpPoll {
				visit(e.Message)
			}
		})
	}
}

// AddIndices adds what chooses an element of any array.
func (c *Cone) AddIndices() {
	for _, t := range c.graph.program.Proctypes {
		machine.WalkProctype(t, func(e *model.Expr) {
			if e.Op == model.OpVar {
				for _, index := range e.Args {
					c.AddExpr(index)
				}
			}
		})
	}
}

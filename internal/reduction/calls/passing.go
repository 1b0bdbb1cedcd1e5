package calls

import (
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/reduction/slim"
)

// passing is how the callee's locals get their first values in the edited model. A parameter holds one
// value, so it has the same place among the parameters as its argument among the arguments.
type passing struct {
	// byName has the arguments that stand in the place of their parameter.
	byName map[*model.Var]*model.Expr
	// entry is what is left of the run: it copies the other arguments, and evaluates the initialisers.
	entry []model.Store
}

func (p *proof) passingOf(c *call) passing {
	s := passing{byName: map[*model.Var]*model.Expr{}}
	safe := all(c.instances, func(in instance) bool { return !in.mayFail })
	// The fields of a struct are passed alike.
	copied := map[string]bool{}
	for i, param := range c.callee.Params {
		if arg := c.run.Spawn.Args[i]; (!safe && !isPrivate(arg)) || c.uses(param) && !p.mayStandFor(c, arg, param) {
			copied[param.Path[0].Name] = true
		}
	}
	for i, param := range c.callee.Params {
		if arg := c.run.Spawn.Args[i]; copied[param.Path[0].Name] {
			s.entry = append(s.entry, model.Store{Target: slim.ElementOf(param, 0), Value: arg})
		} else {
			s.byName[param] = arg
		}
	}
	for _, v := range c.callee.Locals {
		for i := 0; i < v.Size && !startsAsZero(v); i++ {
			s.entry = append(s.entry, model.Store{Target: slim.ElementOf(v, i), Value: v.Init[i%len(v.Init)]})
		}
	}
	return s
}

// uses reports whether the callee names a variable, other than as the channel of a reply.
func (c *call) uses(v *model.Var) bool {
	return model.Contains(c.callee, func(x *model.Expr) bool {
		return x.Var == v && !slices.ContainsFunc(c.replies, func(e *model.Edge) bool { return e.Message.Channel == x })
	})
}

// mayStandFor reports whether an argument has the value of its parameter throughout the call. The
// caller's locals do not change while it waits.
func (p *proof) mayStandFor(c *call, arg *model.Expr, param *model.Var) bool {
	value, constant := constantOf(arg)
	fits := constant && param.Type.Truncate(value) == value && param.Type.Kind != model.Chan ||
		arg.Op == model.OpVar && arg.Var.Type == param.Type || arg.Op == model.OpPid && param.Type.Bits >= 8
	unfit := func(x *model.Expr) bool {
		// Spin cannot pass the name of one parameter of an inline for another.
		namesake := func(v *model.Var) bool { return v.Path[0].Name == x.Var.Path[0].Name && v.Path[0] != param.Path[0] }
		return model.Outside.Has(x) || x.Op == model.OpVar && (x.Var.Owner == nil && !p.writers.Constant(x.Var) || slices.ContainsFunc(c.callee.Locals, namesake))
	}
	return fits && p.writers.Constant(param) && !model.Contains(arg, unfit)
}

// needsNoStep reports whether a run that passes nothing can be left out, rather than become a skip:
// it makes no choice, and nothing can tell how soon the callee starts.
func (p *proof) needsNoStep(c *call) bool {
	at := c.run.From
	return len(c.entry) == 0 && len(at.Edges) == 1 && !at.End && !isMarked(at) && !p.showsArrival(c.callee.Start)
}

// showsArrival reports whether it can be seen that a process is at a location, and not yet to take a private step to it.
func (p *proof) showsArrival(at *model.Location) bool {
	return isMarked(at) || p.asked && slices.ContainsFunc(at.Edges, func(e *model.Edge) bool { return e.Action == model.Receive })
}

func startsAsZero(v *model.Var) bool { return all(v.Init, isZero) }

func isZero(e *model.Expr) bool { return e.Op == model.OpConst && e.Value == 0 }

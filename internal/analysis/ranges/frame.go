package ranges

import (
	"math"
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/model"
)

// frame is what a process knows at one point. It shares its values until one of them changes.
type frame struct {
	*body
	values []interval // by body.places
	unsafe *bool      // if set, it is told of an index or a divisor that may be bad
}

func (f frame) with(v *model.Var, value interval) frame {
	if place, followed := f.places[v]; followed && f.values[place] != value {
		f.values = slices.Clone(f.values)
		f.values[place] = value
	}
	return f
}

func (f frame) value(v *model.Var) interval {
	if place, followed := f.places[v]; followed {
		return f.values[place]
	}
	return f.ever[v.ID]
}

func (f frame) mayFail() {
	if f.unsafe != nil {
		*f.unsafe = true
	}
}

// inRange evaluates the indices of a reference.
func (f frame) inRange(e *model.Expr) bool {
	safe, dims := true, e.Var.Dims()
	for i, index := range e.Args[len(e.Args)-len(dims):] { // a remote reference has a pid before them
		if !f.eval(index).within(interval{0, int32(dims[i] - 1)}) {
			safe = false
			f.mayFail()
		}
	}
	return safe
}

func (f frame) eval(e *model.Expr) interval {
	if f.work += evalCost; f.work > 2*maxWork {
		f.mayFail()
		return anyInt
	}
	switch e.Op {
	case model.OpConst:
		return exactly(e.Value)
	case model.OpVar:
		if !f.inRange(e) {
			return f.value(e.Var).join(exactly(0)) // what a bad index reads
		}
		return f.value(e.Var)
	case model.OpRemoteVar:
		if !f.anywhere {
			f.mayFail()
			return anyInt
		}
		f.eval(e.Args[0])
		f.inRange(e)
		return f.ever[e.Var.ID]
	case model.OpPid:
		return f.pids
	case model.OpNextPid, model.OpProcessCount, model.OpLast:
		return anyPid
	case model.OpNeg:
		return calculate(model.OpSub, exactly(0), f.eval(e.Args[0]))
	case model.OpComplement:
		return calculate(model.OpSub, exactly(-1), f.eval(e.Args[0]))
	case model.OpNot:
		return calculate(model.OpEq, f.eval(e.Args[0]), exactly(0))
	case model.OpAnd, model.OpOr:
		decides := e.Op == model.OpOr
		f.eval(e.Args[0])
		value := calculate(model.OpNe, f.evalIf(e.Args[0], !decides, e.Args[1]), exactly(0))
		if _, possible := f.assume(e.Args[0], decides); possible {
			value = value.join(truth(decides, !decides))
		}
		return value
	case model.OpCond:
		f.eval(e.Args[0])
		return f.evalIf(e.Args[0], true, e.Args[1]).join(f.evalIf(e.Args[0], false, e.Args[2]))
	}
	if model.Calculations.Has(e) {
		left, right := f.eval(e.Args[0]), f.eval(e.Args[1])
		if model.Divisions.Has(e) && right.has(0) {
			f.mayFail()
		}
		return calculate(e.Op, left, right)
	}
	e.Operands(f.try)
	switch {
	case model.Probes.Has(e), e.Op == model.OpPoll, e.Op == model.OpTimeout:
		return anyTruth
	case e.Op == model.OpLen && !slices.ContainsFunc(f.survey.DeclaredAt(e.Args[0]), func(c *model.Channel) bool { return c.Capacity > math.MaxUint8 }):
		return interval{0, math.MaxUint8}
	}
	return anyInt
}

// try evaluates an expression, which may be nil, for its faults.
func (f frame) try(e *model.Expr) {
	if e != nil {
		f.eval(e)
	}
}

func (f frame) evalIf(condition *model.Expr, holds bool, e *model.Expr) interval {
	if narrower, possible := f.assume(condition, holds); possible {
		return narrower.eval(e)
	}
	return none
}

// assume returns what is known once a condition is true, or false, and whether it can be so.
func (f frame) assume(e *model.Expr, holds bool) (frame, bool) {
	switch {
	case e.Op == model.OpNot:
		return f.assume(e.Args[0], !holds)
	case e.Op == model.OpAnd && holds, e.Op == model.OpOr && !holds:
		if first, possible := f.assume(e.Args[0], holds); possible {
			return first.assume(e.Args[1], holds)
		}
		return f, false
	case e.Op == model.OpAnd, e.Op == model.OpOr:
		_, first := f.assume(e.Args[0], holds)
		_, second := f.assume(e.Args[1], holds)
		return f, first || second
	}
	op, left, right := model.OpNe, e, &model.Expr{}
	if isComparison(e.Op) {
		op, left, right = e.Op, e.Args[0], e.Args[1]
	}
	if !holds {
		op = opposite[op]
	}
	// Whether this part is evaluated at all is for eval to say.
	quiet := frame{f.body, f.values, nil}
	a, b := quiet.eval(left), quiet.eval(right)
	if left.Op == model.OpVar {
		f = f.with(left.Var, a.where(op, b))
	}
	if right.Op == model.OpVar {
		f = f.with(right.Var, b.where(mirror[op], a))
	}
	return f, !a.where(op, b).empty()
}

// enter returns what is known once an edge is found executable, and whether it can be.
func (f frame) enter(e *model.Edge) (frame, bool) {
	possible := true
	// In a rendezvous, an edge need not yield to a guard.
	for i := 0; possible && e.Message == nil && i < len(e.Yields); i++ {
		if e.Yields[i].Action == model.Guard {
			f, possible = f.assume(e.Yields[i].Expr, false)
		}
	}
	if possible && e.Action == model.Guard {
		return f.assume(e.Expr, true)
	}
	return f, possible
}

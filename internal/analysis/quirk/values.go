package quirk

import (
	"math"
	"math/bits"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/dataflow"
	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/structure"
)

// interval is the integers from low to high.
type interval struct{ low, high int64 }

var anyInt = interval{math.MinInt32, math.MaxInt32}

func only(value int32) interval { return interval{int64(value), int64(value)} }

func rangeOf(t model.Type) interval {
	switch {
	case t.Bits == 32:
		return anyInt
	case t.Signed():
		return interval{-1 << (t.Bits - 1), 1<<(t.Bits-1) - 1}
	}
	return interval{0, 1<<t.Bits - 1}
}

func (a interval) within(b interval) bool   { return a.low >= b.low && a.high <= b.high }
func (a interval) join(b interval) interval { return interval{min(a.low, b.low), max(a.high, b.high)} }

// cutTo returns what is left of a in a place that holds only b.
func (a interval) cutTo(b interval) interval {
	if a.within(b) {
		return a
	}
	return b
}

// inWholeBits returns all the integers that need no more bits than those of a.
func (a interval) inWholeBits() interval {
	wide := interval{0, 1<<bits.Len64(uint64(max(a.high, 0))) - 1}
	if a.low < 0 {
		wide.low = -1 << bits.Len64(uint64(^a.low))
	}
	return wide
}

// patientRounds is for how many rounds an interval may grow before it grows by whole bits.
const patientRounds = 8

// values bounds what each variable and each field of a channel can ever hold, wherever the processes
// are. Every interval has 0. They are computed when first asked for.
type values struct {
	survey  *flow.Survey
	vars    []interval   // by Var.ID
	fields  [][]interval // by Channel.ID
	round   int
	changed bool
}

func (v *values) solve() {
	if v.vars != nil {
		return
	}
	p := v.survey.Program
	v.vars = make([]interval, len(p.Vars))
	for _, c := range structure.Channels(p) {
		v.fields = append(v.fields, make([]interval, len(c.Fields)))
	}
	sent := v.knownFields()
	for v.changed = true; v.changed; v.round++ {
		v.changed = false
		for _, variable := range p.Vars {
			if variable.Type.Kind == model.Chan {
				v.store(variable, anyInt)
			}
			for _, init := range variable.Init {
				v.store(variable, v.of(init))
			}
		}
		for _, e := range p.Edges() {
			v.follow(e, sent[e])
		}
	}
}

// knownFields bounds the fields of each send by the values that the survey has for them.
func (v *values) knownFields() map[*model.Edge][]interval {
	known := map[*model.Edge][]interval{}
	for _, in := range v.survey.Instances {
		for _, arc := range in.Graph.Arcs {
			if arc.Edge.Action != model.Send || !v.survey.Complete {
				continue
			}
			if known[arc.Edge] == nil {
				known[arc.Edge] = make([]interval, len(arc.Values))
			}
			for i, value := range arc.Values {
				if known[arc.Edge][i] = known[arc.Edge][i].join(only(value)); value == machine.Unknown {
					known[arc.Edge][i] = anyInt
				}
			}
		}
	}
	return known
}

func (v *values) follow(e *model.Edge, known []interval) {
	dataflow.Assignments(e, func(target *model.Var, value *model.Expr) { v.store(target, v.of(value)) })
	if e.Message == nil {
		return
	}
	for _, c := range v.survey.DeclaredAt(e.Message.Channel) {
		for i, f := range e.Message.Fields[:min(len(e.Message.Fields), len(c.Fields))] {
			switch {
			case f.Target != nil:
				v.store(f.Target.Var, v.fields[c.ID][i])
			case e.Action == model.Send && known != nil:
				v.widen(&v.fields[c.ID][i], v.of(f.Value).cutTo(known[i]), c.Fields[i])
			case e.Action == model.Send:
				v.widen(&v.fields[c.ID][i], v.of(f.Value), c.Fields[i])
			}
		}
	}
}

func (v *values) store(variable *model.Var, value interval) {
	v.widen(&v.vars[variable.ID], value, variable.Type)
}

func (v *values) widen(held *interval, value interval, t model.Type) {
	if value = value.cutTo(rangeOf(t)); value.within(*held) {
		return
	}
	if v.round >= patientRounds {
		value = value.inWholeBits().cutTo(rangeOf(t))
	}
	*held, v.changed = held.join(value), true
}

func (v *values) ofField(c *model.Channel, field int) interval {
	v.solve()
	return v.fields[c.ID][field]
}

func (v *values) of(e *model.Expr) interval {
	v.solve()
	switch {
	case e.Op == model.OpConst:
		return only(e.Value)
	case e.Var != nil:
		return v.vars[e.Var.ID]
	case e.Op == model.OpCond:
		return v.of(e.Args[1]).join(v.of(e.Args[2]))
	case e.Op == model.OpNeg:
		return arithmetic(model.OpSub, only(0), v.of(e.Args[0])).cutTo(anyInt)
	case e.Op >= model.OpAdd && e.Op <= model.OpShiftRight:
		return arithmetic(e.Op, v.of(e.Args[0]), v.of(e.Args[1])).cutTo(anyInt)
	case e.Op == model.OpNot, e.Op >= model.OpEq && e.Op <= model.OpOr, model.Probes.Has(e), e.Op == model.OpPoll:
		return interval{0, 1}
	case e.Op >= model.OpPid && e.Op <= model.OpLast:
		return interval{0, machine.MaxProcesses}
	case e.Op == model.OpLen && !slices.ContainsFunc(v.survey.DeclaredAt(e.Args[0]), func(c *model.Channel) bool { return c.Capacity > math.MaxUint8 }):
		return interval{0, math.MaxUint8}
	}
	return anyInt
}

func arithmetic(op model.Op, a, b interval) interval {
	switch {
	case op == model.OpAdd:
		return interval{a.low + b.low, a.high + b.high}
	case op == model.OpSub:
		return interval{a.low - b.high, a.high - b.low}
	case op == model.OpBitAnd && b.low >= 0:
		return interval{0, b.high}
	case a.low < 0 || b.low < 0:
	case op == model.OpMul:
		return interval{a.low * b.low, a.high * b.high}
	case op == model.OpMod:
		return interval{0, min(a.high, max(b.high-1, 0))}
	case op == model.OpDiv:
		return interval{0, a.high / max(b.low, 1)}
	case op == model.OpShiftRight && b.high < 32:
		return interval{0, a.high >> b.low}
	case op == model.OpShiftRight:
		return interval{0, a.high}
	case op == model.OpBitOr || op == model.OpBitXor:
		return interval{0, 1<<bits.Len64(uint64(a.high|b.high)) - 1}
	}
	return anyInt
}

// RangeCheck returns a test of whether an expression may have a bad index or a zero divisor, in any
// state that the model reaches, and wherever it would stand. The test is not safe for concurrent use.
func RangeCheck(s *flow.Survey) func(*model.Expr) bool { return (&values{survey: s}).mayFail }

// mayFail reports whether an expression may have a bad index or a zero divisor.
func (v *values) mayFail(e *model.Expr) bool {
	fails := false
	e.Walk(func(x *model.Expr) {
		switch x.Op {
		case model.OpVar:
			for i, length := range x.Var.Dims() {
				fails = fails || !v.of(x.Args[i]).within(interval{0, int64(length - 1)})
			}
		case model.OpDiv, model.OpMod:
			fails = fails || only(0).within(v.of(x.Args[1]))
		}
	})
	return fails
}

package edits

import (
	"context"
	"maps"
	"math"
	"math/bits"
	"slices"
	"sync"

	"github.com/chanopt/chanopt/internal/check/step"
	"github.com/chanopt/chanopt/internal/check/survey"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// interval is the values from low to high.
type interval struct{ low, high int64 }

var none, anyInt = interval{math.MaxInt32, math.MinInt32}, interval{math.MinInt32, math.MaxInt32}

func exactly(value int32) interval        { return interval{int64(value), int64(value)} }
func (a interval) empty() bool            { return a.low > a.high }
func (a interval) within(b interval) bool { return a.empty() || b.low <= a.low && a.high <= b.high }

func ofType(t model.Type) interval {
	if t.Signed() || t.Bits == 32 {
		return interval{-1 << (t.Bits - 1), 1<<(t.Bits-1) - 1}
	}
	return interval{0, 1<<t.Bits - 1}
}

// wrapped returns what is left of the values in a place that holds only some.
func (a interval) wrapped(room interval) interval {
	if a.within(room) {
		return a
	}
	return room
}

// join covers both. If it widens, a bound beyond 32 grows by whole bits.
func (a interval) join(b interval, widens bool) interval {
	both := interval{min(a.low, b.low), max(a.high, b.high)}
	if widens && !a.empty() && both.low < min(a.low, -32) {
		both.low = -1 << bits.Len64(uint64(^both.low))
	}
	if widens && !a.empty() && both.high > max(a.high, 32) {
		both.high = 1<<bits.Len64(uint64(both.high)) - 1
	}
	return both
}

var (
	opposite = map[model.Op]model.Op{model.OpEq: model.OpNe, model.OpNe: model.OpEq, model.OpLt: model.OpGe, model.OpGe: model.OpLt, model.OpGt: model.OpLe, model.OpLe: model.OpGt}
	mirrored = map[model.Op]model.Op{model.OpEq: model.OpEq, model.OpNe: model.OpNe, model.OpLt: model.OpGt, model.OpGt: model.OpLt, model.OpGe: model.OpLe, model.OpLe: model.OpGe}
)

// where covers the values of a for which a comparison with some value of b is true.
func (a interval) where(op model.Op, b interval) interval {
	strict := int64(one(op == model.OpLt || op == model.OpGt || op == model.OpNe))
	if op == model.OpEq || op == model.OpLe || op == model.OpLt || op == model.OpNe && b == (interval{a.high, a.high}) {
		a.high = min(a.high, b.high-strict)
	}
	if op == model.OpEq || op == model.OpGe || op == model.OpGt || op == model.OpNe && b == (interval{a.low, a.low}) {
		a.low = max(a.low, b.low+strict)
	}
	return a
}

// calculate covers machine.Apply on all pairs of values.
func calculate(op model.Op, a, b interval) interval {
	switch {
	case a.empty() || b.empty():
		return none
	case op == model.OpAdd:
		return interval{a.low + b.low, a.high + b.high}.wrapped(anyInt)
	case op == model.OpSub:
		return interval{a.low - b.high, a.high - b.low}.wrapped(anyInt)
	case op == model.OpMul && a.low >= 0 && b.low >= 0:
		return interval{a.low * b.low, a.high * b.high}.wrapped(anyInt)
	case op == model.OpDiv && a.low >= 0 && b.low > 0:
		return interval{a.low / b.high, a.high / b.low}
	case op == model.OpMod && b.low >= 0:
		return interval{min(0, max(a.low, 1-b.high)), max(0, min(a.high, b.high-1))}
	case op == model.OpBitAnd && b.low >= 0:
		return interval{0, b.high}
	}
	return anyInt
}

// place is a variable, or a field of a channel.
type place struct {
	v       *model.Var
	channel *model.Channel
	field   int
}

// ranges bounds the values in every reachable state, as a least fixpoint with widening.
type ranges struct {
	*side
	ever  map[place]interval
	at    map[location]map[*model.Var]interval // what more is known of scalars; nil if no process gets there
	grown bool
}

// knowledge is what a process knows at one point. Its map is shared, and never changed.
type knowledge struct {
	*ranges
	known  map[*model.Var]interval // nil where no process gets
	failed *bool
}

func (s *side) findRanges() *ranges {
	r := &ranges{side: s, ever: map[place]interval{}, at: map[location]map[*model.Var]interval{}, grown: true}
	for _, in := range s.Instances {
		r.at[in.Type.Start] = map[*model.Var]interval{}
		for _, v := range filter(in.Type.Locals[len(in.Type.Params):], func(v *model.Var) bool { return v.Size == 1 && startsAsZero(v) }) {
			r.at[in.Type.Start][v] = exactly(0)
		}
	}
	for ; r.grown; must(s.Ctx.Err()) {
		r.grown = false
		for _, v := range s.Program.Vars {
			passed := v.Owner != nil && slices.Contains(v.Owner.Params, v) && !slices.Contains(s.Program.Startup, v.Owner)
			for _, x := range append(when(len(v.Init) == 0 && !passed, number(0)), v.Init...) {
				if r.grow(place{v: v}, r.anywhere().eval(x), v.Type); model.Contains(x, func(y expr) bool { return y.Var != nil && y.Var.ID >= v.ID }) {
					r.grow(place{v: v}, anyInt, v.Type) // it reads what has no value yet
				}
			}
		}
		for _, e := range s.edges {
			if f := r.from(e.From).take(e); f.known != nil && len(s.arcs[e]) > 0 {
				r.arrive(f, e)
			}
		}
	}
	return r
}

func (r *ranges) holds(p place) interval {
	if known, is := r.ever[p]; is {
		return known
	}
	return none
}

func (r *ranges) grow(p place, value interval, t model.Type) {
	if value = value.wrapped(ofType(t)); !value.within(r.holds(p)) {
		r.ever[p], r.grown = r.holds(p).join(value, true), true
	}
}

func (r *ranges) anywhere() knowledge        { return knowledge{r, map[*model.Var]interval{}, new(bool)} }
func (r *ranges) from(at location) knowledge { return knowledge{r, r.at[at], new(bool)} }

// arrive forgets what others may write while the process rests after an edge. It widens where that may close a loop.
func (r *ranges) arrive(f knowledge, e edge) {
	rests := r.Machine.Uses.Priorities || machine.MayRest(e, r.Machine.MayBlock(r.owner[e.To], e.To), true)
	f.known = maps.Clone(f.known)
	maps.DeleteFunc(f.known, func(v *model.Var, _ interval) bool { return rests && r.isDisturbed(r.owner[e.To], v) })
	if r.at[e.To] == nil {
		r.at[e.To], r.grown = f.known, true
	}
	for v, old := range r.at[e.To] {
		if value := f.value(v); !value.within(old) {
			r.at[e.To][v], r.grown = old.join(value, e.To.ID <= e.From.ID), true
		}
	}
}

func (f knowledge) value(v *model.Var) interval {
	if v.Type.Kind == model.Chan {
		return ofType(v.Type)
	} else if known, is := f.known[v]; is {
		return known
	}
	return f.holds(place{v: v})
}

func (f knowledge) with(x expr, value interval) knowledge {
	if x.Op == model.OpVar && x.Var.Size == 1 && f.known != nil {
		f.known = maps.Clone(f.known)
		f.known[x.Var] = value
	}
	return f
}

// take returns what is known after an edge, and notes what it stores, sends and passes on.
func (f knowledge) take(e edge) knowledge {
	for _, rival := range filter(e.Yields, func(rival edge) bool { return rival.Action == model.Guard && e.Message == nil }) { // a rendezvous need not yield
		f = f.assume(rival.Expr, false)
	}
	if e.Action == model.Guard {
		f = f.assume(e.Expr, true)
	}
	survey.Passes(&model.Edge{Spawn: e.Spawn}, func(v *model.Var, x expr) { f.grow(place{v: v}, f.eval(x), v.Type) })
	store := func(target expr, value interval) {
		if f.eval(target); target != nil && f.known != nil {
			f.grow(place{v: target.Var}, value, target.Var.Type)
			f = f.with(target, value.wrapped(ofType(target.Var.Type)))
		}
	}
	for _, s := range e.Stores {
		store(s.Target, f.eval(s.Value))
	}
	for i := 0; e.Message != nil && i < len(e.Message.Fields); i++ {
		received := none
		for _, c := range filter(f.Declared(e.Message.Channel), func(c *model.Channel) bool { return i < len(c.Fields) }) {
			if e.Action == model.Send {
				f.grow(place{channel: c, field: i}, f.eval(e.Message.Fields[i].Value), c.Fields[i])
			}
			received = received.join(f.holds(place{channel: c, field: i}), false)
		}
		store(e.Message.Fields[i].Target, received)
	}
	return f
}

// assume returns what is known once a condition is true, or false.
func (f knowledge) assume(x expr, holds bool) knowledge {
	switch {
	case x.Op == model.OpNot:
		return f.assume(x.Args[0], !holds)
	case x.Op == model.OpAnd && holds, x.Op == model.OpOr && !holds:
		return f.assume(x.Args[0], holds).assume(x.Args[1], holds)
	case opposite[x.Op] == 0:
		x = apply(model.OpNe, x, number(0))
	}
	op, quiet := x.Op, knowledge{f.ranges, f.known, new(bool)}
	if !holds {
		op = opposite[op]
	}
	a, b := quiet.eval(x.Args[0]), quiet.eval(x.Args[1])
	if a.empty() || b.empty() || a.where(op, b).empty() {
		f.known = nil
	}
	return f.with(x.Args[0], a.where(op, b)).with(x.Args[1], b.where(mirrored[op], a))
}

// eval also notes a bad index or a division by zero.
func (f knowledge) eval(x expr) interval {
	switch {
	case x == nil || f.known == nil:
		return none
	case isConst(x):
		return exactly(x.Value)
	case x.Op == model.OpVar:
		for i, length := range x.Var.Dims() {
			*f.failed = !f.eval(x.Args[i]).within(interval{0, int64(length - 1)}) || *f.failed
		}
		return f.value(x.Var)
	case x.Op == model.OpNeg:
		return calculate(model.OpSub, exactly(0), f.eval(x.Args[0]))
	case x.Op == model.OpAnd || x.Op == model.OpOr:
		f.eval(x.Args[0])
		f.assume(x.Args[0], x.Op == model.OpAnd).eval(x.Args[1])
		return interval{0, 1}
	case x.Op >= model.OpAdd && x.Op < model.OpEq:
		a, b := f.eval(x.Args[0]), f.eval(x.Args[1])
		*f.failed = *f.failed || model.Divisions.Has(x) && exactly(0).within(b)
		return calculate(x.Op, a, b)
	}
	x.Operands(func(y expr) { f.eval(y) })
	if *f.failed = *f.failed || x.Op == model.OpRemoteVar; x.Op == model.OpNot || opposite[x.Op] != 0 {
		return interval{0, 1}
	}
	return anyInt
}

// fails reports whether an expression may have a bad index or divide by zero.
func (f knowledge) fails(x expr) bool {
	f.eval(x)
	return *f.failed
}

// fails reports whether a statement may fail an assertion, an index or a division.
func (s *side) fails(e edge) bool {
	if !s.MayFail(e) {
		return false
	}
	f := s.ranges().from(e.From)
	e.Operands(func(x expr) { f.eval(x) })
	f.take(e) // an index may read what the statement has just stored
	return *f.failed || e.Action == model.Assert && f.assume(e.Expr, false).known != nil
}

// covers reports whether some guard of a location is true, whatever the values there are.
func (r *ranges) covers(at location) bool {
	f := r.from(at)
	for _, e := range filter(at.Edges, func(e edge) bool { return e.Action == model.Guard }) {
		f = f.assume(e.Expr, false)
	}
	return f.known == nil
}

// Bounds are the intervals of a model whose survey is complete. Its methods reject any other.
type Bounds struct{ of func() *side }

// BoundsOf finds them when they are first asked for.
func BoundsOf(ctx context.Context, m *survey.Model) Bounds {
	return Bounds{sync.OnceValue(func() *side { return newSide(&step.Step{Ctx: ctx}, m) })}
}

// MayFail reports whether a statement may fail an assertion, an index or a division.
func (b Bounds) MayFail(e *model.Edge) bool { return b.of().fails(e) }

// WaitsForAll reports a guard that is true only once its process is the last one.
func (b Bounds) WaitsForAll(e *model.Edge) bool { return b.of().waitsForAll(e) }

// Fits reports whether a type holds all that is ever sent in a field.
func (b Bounds) Fits(c *model.Channel, field int, t model.Type) bool {
	return b.of().ranges().holds(place{channel: c, field: field}).within(ofType(t))
}

// counts returns the scalar that an edge only raises (1) or lowers (-1), and never wraps.
func (r *ranges) counts(e edge) (v *model.Var, way int) {
	if len(e.Stores) != 1 || e.Stores[0].Target == nil {
		return nil, 0
	}
	target, x, f := e.Stores[0].Target, e.Stores[0].Value, r.from(e.From)
	if way = map[model.Op]int{model.OpAdd: 1, model.OpSub: -1}[x.Op]; way == 0 || len(target.Args) > 0 || !model.Same(x.Args[0], target) ||
		f.eval(x.Args[1]).low <= 0 || f.eval(x) == anyInt || !f.eval(x).within(ofType(target.Var.Type)) {
		return nil, 0
	}
	return target.Var, way
}

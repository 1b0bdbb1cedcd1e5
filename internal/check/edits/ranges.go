package edits

import (
	"maps"
	"math"
	"math/bits"

	"github.com/chanopt/chanopt/internal/check/survey"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// interval is the values from low to high.
type interval struct{ low, high int64 }

var none, anyInt = interval{math.MaxInt32, math.MinInt32}, interval{math.MinInt32, math.MaxInt32}

func exactly(value int32) interval        { return interval{int64(value), int64(value)} }
func (a interval) empty() bool            { return a.low > a.high }
func (a interval) has(value int32) bool   { return exactly(value).within(a) }
func (a interval) within(b interval) bool { return a.empty() || b.low <= a.low && a.high <= b.high }
func allOnes(value int64) int64           { return 1<<bits.Len64(uint64(value)) - 1 }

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
		both.low = ^allOnes(^both.low)
	}
	if widens && !a.empty() && both.high > max(a.high, 32) {
		both.high = allOnes(both.high)
	}
	return both
}

var (
	opposite = map[model.Op]model.Op{model.OpEq: model.OpNe, model.OpNe: model.OpEq, model.OpLt: model.OpGe, model.OpGe: model.OpLt, model.OpGt: model.OpLe, model.OpLe: model.OpGt}
	mirrored = map[model.Op]model.Op{model.OpEq: model.OpEq, model.OpNe: model.OpNe, model.OpLt: model.OpGt, model.OpGt: model.OpLt, model.OpGe: model.OpLe, model.OpLe: model.OpGe}
)

// where covers the values of a for which a comparison with some value of b is true.
func (a interval) where(op model.Op, b interval) interval {
	switch {
	case op == model.OpEq:
		a = interval{max(a.low, b.low), min(a.high, b.high)}
	case op == model.OpLt || op == model.OpNe && b == interval{a.high, a.high}:
		a.high = min(a.high, b.high-1)
	case op == model.OpGt || op == model.OpNe && b == interval{a.low, a.low}:
		a.low = max(a.low, b.low+1)
	case op == model.OpLe:
		a.high = min(a.high, b.high)
	case op == model.OpGe:
		a.low = max(a.low, b.low)
	}
	if a.empty() || b.empty() {
		return none
	}
	return a
}

// calculate covers machine.Apply on all pairs of values whose divisor is not 0.
func calculate(op model.Op, a, b interval) interval {
	natural, shifts := a.low >= 0 && b.low >= 0, b.within(interval{0, 31})
	corners := func(f func(x, y int64) int64) interval {
		p, q, r, s := f(a.low, b.low), f(a.low, b.high), f(a.high, b.low), f(a.high, b.high)
		return interval{min(p, q, r, s), max(p, q, r, s)}.wrapped(anyInt)
	}
	switch divides := op == model.OpDiv || op == model.OpMod; {
	case a.empty() || b.empty():
		return none
	case divides && b.low == 0:
		return calculate(op, a, interval{1, max(b.high, 1)})
	case divides && b.low < 0:
	case a.low == a.high && b.low == b.high:
		return exactly(machine.Apply(op, int32(a.low), int32(b.low)))
	case op == model.OpAdd:
		return corners(func(x, y int64) int64 { return x + y })
	case op == model.OpSub:
		return corners(func(x, y int64) int64 { return x - y })
	case op == model.OpMul:
		return corners(func(x, y int64) int64 { return x * y })
	case op == model.OpDiv:
		return corners(func(x, y int64) int64 { return x / y })
	case op == model.OpShiftLeft && shifts:
		return corners(func(x, y int64) int64 { return x << y })
	case op == model.OpShiftRight && shifts:
		return corners(func(x, y int64) int64 { return x >> y })
	case op == model.OpShiftRight && natural:
		return interval{0, a.high}
	case op == model.OpMod:
		return interval{min(0, max(a.low, 1-b.high)), max(0, min(a.high, b.high-1))}
	case op == model.OpBitAnd && b.low >= 0:
		return interval{0, min(b.high, a.wrapped(interval{0, b.high}).high)}
	case (op == model.OpBitOr || op == model.OpBitXor) && natural:
		return interval{0, allOnes(max(a.high, b.high))}
	}
	return anyInt
}

// place is a variable, what runs give to a parameter, or a field of a channel.
type place struct {
	v       *model.Var
	passed  bool
	channel *model.Channel
	field   int
}

// ranges bounds the values in every reachable state, as a least fixpoint with widening.
type ranges struct {
	*side
	ever    map[place]interval
	at      map[location]map[*model.Var]interval // what more is known of scalars; nil if no process gets there
	writers map[*model.Var]map[*survey.Instance]bool
	grown   bool
}

// knowledge is what a process knows at one point. Its map is shared, and never changed.
type knowledge struct {
	*ranges
	of     *model.Proctype
	known  map[*model.Var]interval // nil where no process gets
	failed *bool
}

func (s *side) findRanges() *ranges {
	r := &ranges{side: s, ever: map[place]interval{}, at: map[location]map[*model.Var]interval{}, writers: map[*model.Var]map[*survey.Instance]bool{}}
	first := s.Machine.NewRunner(machine.View{})
	first.StartEmpty()
	for _, v := range s.Program.Globals {
		r.writers[v] = map[*survey.Instance]bool{}
		for _, value := range first.State()[machine.GlobalSlot(v):][:v.Size] {
			r.grow(place{v: v}, exactly(value))
		}
	}
	for _, e := range s.edges {
		for _, x := range filter(survey.Targets(e), func(x expr) bool { return x.Var.Owner == nil }) {
			for _, a := range s.arcs[e] {
				r.writers[x.Var][a.in] = true
			}
		}
	}
	for r.grown = true; r.grown; must(s.Ctx.Err()) {
		r.grown = false
		for _, t := range s.Program.Proctypes {
			r.sweep(t)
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

func (r *ranges) grow(p place, value interval) {
	if !value.within(r.holds(p)) {
		r.ever[p], r.grown = r.holds(p).join(value, true), true
	}
}

// isShared reports whether a variable may change while a process of some type rests.
func (r *ranges) isShared(t *model.Proctype, v *model.Var) bool {
	for writer := range r.writers[v] {
		if writer.Type != t || some(r.Instances, func(in *survey.Instance) bool { return in.Type == t && (in != writer || in.Many) }) {
			return true
		}
	}
	return false
}

// from returns what is known at a location, or with nil, anywhere.
func (r *ranges) from(at location) knowledge {
	if at == nil {
		return knowledge{r, nil, map[*model.Var]interval{}, new(bool)}
	}
	return knowledge{r, r.owner[at], r.at[at], new(bool)}
}

func (r *ranges) sweep(t *model.Proctype) {
	f := r.from(nil)
	for i, v := range when(some(r.Instances, func(in *survey.Instance) bool { return in.Type == t }), t.Locals...) {
		value := none
		if f.of = t; i < len(t.Params) {
			value = r.holds(place{v: v, passed: true})
		}
		for _, x := range v.Init {
			value = value.join(f.store(v, exactly(0), model.Contains(x, func(y expr) bool { return y.Var == v })).eval(x), false)
		}
		if len(v.Init) == 0 && (i >= len(t.Params) || some(r.Program.Startup, func(u *model.Proctype) bool { return u == t })) {
			value = value.join(exactly(0), false)
		}
		f = f.store(v, value, true)
	}
	if some(r.Instances, func(in *survey.Instance) bool { return in.Type == t }) {
		r.arrive(f, t.Start, true)
	}
	for _, e := range t.Edges {
		if f := r.from(e.From).take(e); f.known != nil && len(r.arcs[e]) > 0 {
			if r.Machine.Uses.Priorities || machine.MayRest(e, r.Machine.MayBlock(t, e.To), true) {
				f.known = maps.Clone(f.known)
				maps.DeleteFunc(f.known, func(v *model.Var, _ interval) bool { return r.isShared(t, v) })
			}
			r.arrive(f, e.To, e.To.ID <= e.From.ID) // every loop has such an edge
		}
	}
}

func (r *ranges) arrive(f knowledge, at location, widens bool) {
	if r.at[at] == nil {
		r.at[at], r.grown = maps.Clone(f.known), true
		maps.DeleteFunc(r.at[at], func(v *model.Var, _ interval) bool { return v.Owner != nil && !r.Live(v, at) })
	}
	for v, old := range r.at[at] {
		if value := f.value(v); !value.within(old) {
			r.at[at][v], r.grown = old.join(value, widens), true
		}
	}
}

func (f knowledge) value(v *model.Var) interval {
	if known, is := f.known[v]; is {
		return known
	} else if v.Type.Kind == model.Chan {
		return ofType(v.Type)
	}
	return f.holds(place{v: v})
}

func (f knowledge) with(v *model.Var, value interval) knowledge {
	if v.Size == 1 && v.Type.Kind != model.Chan && f.known != nil {
		f.known = maps.Clone(f.known)
		f.known[v] = value
	}
	return f
}

func (f knowledge) store(v *model.Var, value interval, does bool) knowledge {
	if !does {
		return f
	}
	f.grow(place{v: v}, value.wrapped(ofType(v.Type)))
	return f.with(v, value.wrapped(ofType(v.Type)))
}

// take returns what is known after an edge, and notes what it sends and passes on.
func (f knowledge) take(e edge) knowledge {
	for _, rival := range when(e.Message == nil, e.Yields...) { // in a rendezvous, an edge need not yield to a guard
		if rival.Action == model.Guard {
			f = f.assume(rival.Expr, false)
		}
	}
	if e.Action == model.Guard {
		f = f.assume(e.Expr, true)
	}
	if f.known == nil {
		return f
	}
	survey.Passes(&model.Edge{Spawn: e.Spawn}, func(v *model.Var, x expr) { f.grow(place{v: v, passed: true}, f.eval(x).wrapped(ofType(v.Type))) })
	store := func(target expr, value interval) {
		if target != nil {
			f.eval(target)
			f = f.store(target.Var, value, true)
		}
	}
	for _, s := range e.Stores {
		store(s.Target, f.eval(s.Value))
	}
	for i := 0; e.Message != nil && i < len(e.Message.Fields); i++ {
		received := none
		for _, c := range filter(f.Declared(e.Message.Channel), func(c *model.Channel) bool { return i < len(c.Fields) }) {
			if e.Action == model.Send {
				f.grow(place{channel: c, field: i}, f.eval(e.Message.Fields[i].Value).wrapped(ofType(c.Fields[i])))
			}
			received = received.join(f.holds(place{channel: c, field: i}), false)
		}
		store(e.Message.Fields[i].Target, received)
	}
	return f
}

// assume returns what is known once a condition is true, or false.
func (f knowledge) assume(x expr, holds bool) knowledge {
	switch both := x.Op == model.OpAnd || x.Op == model.OpOr; {
	case f.known == nil:
	case x.Op == model.OpNot:
		return f.assume(x.Args[0], !holds)
	case both && holds == (x.Op == model.OpAnd):
		return f.assume(x.Args[0], holds).assume(x.Args[1], holds)
	case both:
		if first := f.assume(x.Args[0], holds); first.known == nil {
			return f.assume(x.Args[1], holds)
		}
	default:
		if opposite[x.Op] == 0 {
			x = apply(model.OpNe, x, number(0))
		}
		op, quiet := x.Op, knowledge{f.ranges, f.of, f.known, new(bool)}
		if !holds {
			op = opposite[op]
		}
		a, b := quiet.eval(x.Args[0]), quiet.eval(x.Args[1])
		for i, value := range []interval{a.where(op, b), b.where(mirrored[op], a)} {
			if value.empty() {
				f.known = nil
			} else if x.Args[i].Op == model.OpVar {
				f = f.with(x.Args[i].Var, value)
			}
		}
	}
	return f
}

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
	case x.Op == model.OpPid && f.of != nil && all(f.Instances, func(in *survey.Instance) bool { return in.Type != f.of || in.ExactPid }):
		own := filter(f.Instances, func(in *survey.Instance) bool { return in.Type == f.of })
		return interval{int64(own[0].Index), int64(own[len(own)-1].Index)}
	case x.Op == model.OpNeg:
		return calculate(model.OpSub, exactly(0), f.eval(x.Args[0]))
	case x.Op == model.OpComplement:
		return calculate(model.OpSub, exactly(-1), f.eval(x.Args[0]))
	case x.Op == model.OpCond:
		f.eval(x.Args[0])
		return f.assume(x.Args[0], true).eval(x.Args[1]).join(f.assume(x.Args[0], false).eval(x.Args[2]), false)
	case x.Op == model.OpAnd || x.Op == model.OpOr:
		f.eval(x.Args[0])
		f.assume(x.Args[0], x.Op == model.OpAnd).eval(x.Args[1])
		return interval{0, 1}
	case x.Op >= model.OpAdd && x.Op < model.OpEq:
		a, b := f.eval(x.Args[0]), f.eval(x.Args[1])
		*f.failed = *f.failed || model.Divisions.Has(x) && b.has(0)
		return calculate(x.Op, a, b)
	}
	x.Operands(func(y expr) { f.eval(y) })
	switch *f.failed = *f.failed || x.Op == model.OpRemoteVar; {
	case model.Calculations.Has(x) || model.Probes.Has(x) || x.Op == model.OpTimeout:
		return interval{0, 1}
	case x.Op == model.OpPid || x.Op == model.OpNextPid || x.Op == model.OpProcessCount ||
		x.Op == model.OpLen && all(f.Declared(x.Args[0]), func(c *model.Channel) bool { return c.Capacity <= math.MaxUint8 }):
		return interval{0, math.MaxUint8}
	}
	return anyInt
}

// fails reports whether an expression may have a bad index or divide by zero.
func (f knowledge) fails(x expr) bool {
	f.failed = new(bool)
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

// mayBlock tries each guard several times, since it can take a value only off the end of an interval.
func (r *ranges) mayBlock(at location) bool {
	f := r.from(at)
	for range min(len(at.Edges), 32) {
		for _, e := range filter(at.Edges, func(e edge) bool { return e.Action == model.Guard }) {
			f = f.assume(e.Expr, false)
		}
	}
	return f.known != nil && !machine.Exhaustive(at.Edges)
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

package machine

import (
	"math"

	"github.com/chanopt/chanopt/internal/meaning/model"
)

// value is a compiled expression. Expressions have no effects, so one that meets anything rare,
// such as an error, hands itself to the interpreter.
type value func(*Runner) int32

// address is a slot that is known but for the process: local is all ones for a local, and else 0.
type address struct{ offset, local int }

func (r *Runner) slotOf(a address) int { return a.offset + r.locals&a.local }

// interval is the test that a slot holds one of the values from low to low+span, which may wrap round.
type interval struct {
	address
	low  int32
	span uint32
}

var always = interval{span: math.MaxUint32}

func (r *Runner) within(i *interval) bool {
	return uint32(r.state[r.slotOf(i.address)]-i.low) <= i.span
}

// subscript is an index that is not a constant.
type subscript struct {
	value          value
	length, stride int
	expr           *model.Expr
}

// reference is a compiled use of a variable.
type reference struct {
	address
	subscripts []subscript
}

// find returns the slot, or reports false if an index is out of range.
func (ref *reference) find(r *Runner) (int, bool) {
	slot := r.slotOf(ref.address)
	for i := range ref.subscripts {
		s := &ref.subscripts[i]
		index := int(s.value(r))
		if uint(index) >= uint(s.length) {
			return 0, false
		}
		slot += index * s.stride
	}
	return slot, true
}

func (v *View) compileReference(e *model.Expr) *reference {
	ref := &reference{address: address{GlobalSlot(e.Var), 0}}
	if e.Var.Owner != nil {
		ref.address = address{e.Var.Offset, -1}
	}
	stride, indices := e.Var.Size, e.Args
	for _, segment := range e.Var.Path {
		if segment.Len == 0 {
			continue
		}
		stride /= segment.Len
		if index := indices[0]; index.Op == model.OpConst && uint(index.Value) < uint(segment.Len) {
			ref.offset += int(index.Value) * stride
		} else {
			ref.subscripts = append(ref.subscripts, subscript{v.compile(index), segment.Len, stride, index})
		}
		indices = indices[1:]
	}
	return ref
}

// fixed returns the address of a tracked variable whose indices are all constants.
func (v *View) fixed(e *model.Expr) (address, bool) {
	if e.Op != model.OpVar || !v.tracks(e.Var) {
		return address{}, false
	}
	for _, index := range e.Args {
		if index.Op != model.OpConst {
			return address{}, false
		}
	}
	ref := v.compileReference(e)
	return ref.address, len(ref.subscripts) == 0
}

// asInterval recognises a variable as a truth value, and its comparison with a constant.
func (v *View) asInterval(e *model.Expr) (interval, bool) {
	left, right, orders := asComparison(e)
	at, ok := v.fixed(left)
	k := right.Value
	if !ok || right.Op != model.OpConst || k == math.MinInt32 || k == math.MaxInt32 {
		return interval{}, false
	}
	low, high := k, k
	switch orders {
	case less | greater:
		low, high = k+1, k-1
	case less, less | equal:
		low, high = math.MinInt32, k-boolean(orders == less)
	case greater, greater | equal:
		low, high = k+boolean(orders == greater), math.MaxInt32
	}
	return interval{at, low, uint32(high - low)}, true
}

func (v *View) compile(e *model.Expr) value {
	switch op := e.Op; {
	case op == model.OpConst:
		k := e.Value
		return func(*Runner) int32 { return k }
	case op == model.OpPid && !v.AnyPid:
		return func(r *Runner) int32 { return int32(r.pid) }
	case op == model.OpVar:
		return v.compileLoad(e)
	case op == model.OpNot:
		operand := v.compile(e.Args[0])
		return func(r *Runner) int32 { return boolean(operand(r) == 0) }
	case op == model.OpAnd:
		left, right := v.compile(e.Args[0]), v.compile(e.Args[1])
		return func(r *Runner) int32 { return boolean(left(r) != 0 && right(r) != 0) }
	case op == model.OpOr:
		left, right := v.compile(e.Args[0]), v.compile(e.Args[1])
		return func(r *Runner) int32 { return boolean(left(r) != 0 || right(r) != 0) }
	case op == model.OpCond:
		condition, then, otherwise := v.compile(e.Args[0]), v.compile(e.Args[1]), v.compile(e.Args[2])
		return func(r *Runner) int32 {
			if condition(r) != 0 {
				return then(r)
			}
			return otherwise(r)
		}
	case op >= model.OpAdd && op <= model.OpGe:
		return v.compileBinary(e)
	}
	return func(r *Runner) int32 { return r.eval(e) }
}

func (v *View) compileLoad(e *model.Expr) value {
	if at, ok := v.fixed(e); ok {
		return func(r *Runner) int32 { return r.state[r.slotOf(at)] }
	}
	ref, kept := v.compileReference(e), -boolean(v.tracks(e.Var))
	if len(ref.subscripts) == 1 {
		at, s := ref.address, ref.subscripts[0]
		if by, fixed := v.fixed(s.expr); fixed {
			return func(r *Runner) int32 {
				if index := int(r.state[r.slotOf(by)]); uint(index) < uint(s.length) {
					return r.state[r.slotOf(at)+index*s.stride] & kept
				}
				return r.eval(e)
			}
		}
		return func(r *Runner) int32 {
			if index := int(s.value(r)); uint(index) < uint(s.length) {
				return r.state[r.slotOf(at)+index*s.stride] & kept
			}
			return r.eval(e)
		}
	}
	return func(r *Runner) int32 {
		if slot, ok := ref.find(r); ok {
			return r.state[slot] & kept
		}
		return r.eval(e)
	}
}

func (v *View) compileBinary(e *model.Expr) value {
	if test, ok := v.asInterval(e); ok {
		return func(r *Runner) int32 { return boolean(r.within(&test)) }
	}
	op, left, k := e.Op, v.compile(e.Args[0]), e.Args[1].Value
	if e.Args[1].Op == model.OpConst && (k != 0 || op != model.OpDiv && op != model.OpMod) {
		if at, ok := v.fixed(e.Args[0]); ok {
			return func(r *Runner) int32 { return Apply(op, r.state[r.slotOf(at)], k) }
		}
		return func(r *Runner) int32 { return Apply(op, left(r), k) }
	}
	right := v.compile(e.Args[1])
	if op == model.OpDiv || op == model.OpMod {
		return func(r *Runner) int32 { return r.arithmetic(e, left(r), right(r)) }
	}
	return func(r *Runner) int32 { return Apply(op, left(r), right(r)) }
}

// compileGuard splits a guard into a first test that needs no call, and the rest, which may be nil.
func (v *View) compileGuard(e *model.Expr) (interval, value) {
	if e.Op == model.OpConst && e.Value != 0 {
		return always, nil
	}
	if test, ok := v.asInterval(e); ok {
		return test, nil
	}
	if e.Op != model.OpAnd {
		return always, v.compile(e)
	}
	test, left := v.compileGuard(e.Args[0])
	right := v.compile(e.Args[1])
	if left == nil {
		return test, right
	}
	return test, func(r *Runner) int32 { return boolean(left(r) != 0 && right(r) != 0) }
}

// target is a compiled place to store a value in.
type target struct {
	reference
	expr    *model.Expr
	kind    model.Type
	tracked bool
}

func (v *View) compileTarget(e *model.Expr) *target {
	return &target{*v.compileReference(e), e, e.Var.Type, v.tracks(e.Var)}
}

func (t *target) store(r *Runner, value int32) {
	if slot, ok := t.find(r); !ok {
		r.store(t.expr, value)
	} else if t.tracked {
		r.Set(slot, t.kind.Truncate(value))
	}
}

// onlyData reports whether an expression reads nothing but variables. Then only an index or a
// divisor in it can be wrong, and an offer of a rendezvous does not change its value.
func onlyData(e *model.Expr) bool { return !model.Outside.In(e) }

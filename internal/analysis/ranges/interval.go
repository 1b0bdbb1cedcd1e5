package ranges

import (
	"math"
	"math/bits"

	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// interval is the values from low to high. It has none if low is above high.
type interval struct{ low, high int32 }

var (
	none     = interval{math.MaxInt32, math.MinInt32}
	anyInt   = interval{math.MinInt32, math.MaxInt32}
	anyTruth = interval{0, 1}
	anyPid   = interval{0, machine.MaxProcesses}
)

func exactly(value int32) interval { return interval{value, value} }

// between returns any int if a bound does not fit in one, as the value may then have wrapped.
func between(low, high int64) interval {
	if low < math.MinInt32 || high > math.MaxInt32 {
		return anyInt
	}
	return interval{int32(low), int32(high)}
}

func ofType(t model.Type) interval {
	if t.Signed() {
		return between(-1<<(t.Bits-1), 1<<(t.Bits-1)-1)
	}
	return between(0, 1<<t.Bits-1)
}

func (a interval) ends() (low, high int64) { return int64(a.low), int64(a.high) }

func (a interval) empty() bool { return a.low > a.high }

func (a interval) has(value int32) bool { return a.low <= value && value <= a.high }

func (a interval) within(b interval) bool { return a.empty() || b.low <= a.low && a.high <= b.high }

func (a interval) join(b interval) interval {
	if a.empty() {
		return b
	} else if b.empty() {
		return a
	}
	return interval{min(a.low, b.low), max(a.high, b.high)}
}

// storedAs returns what a variable of a type may hold after these values are stored in it.
func (a interval) storedAs(t model.Type) interval {
	if all := ofType(t); !a.within(all) {
		return all
	}
	return a
}

// exactUpTo is how far a bound that keeps growing is followed one by one.
const exactUpTo = 32

// widen is join, but beyond exactUpTo a bound grows by whole bits, which keeps it within its type.
func (a interval) widen(b interval) interval {
	joined := a.join(b)
	if joined.low < min(a.low, -exactUpTo) && !a.empty() {
		joined.low = ^allOnes(^joined.low)
	}
	if joined.high > max(a.high, exactUpTo) && !a.empty() {
		joined.high = allOnes(joined.high)
	}
	return joined
}

// allOnes sets every bit below the highest of a value that is not negative.
func allOnes(value int32) int32 { return int32(int64(1)<<bits.Len32(uint32(value)) - 1) }

// calculate covers machine.Apply on all pairs of values, and 0 for a divisor that is 0.
func calculate(op model.Op, a, b interval) interval {
	corners := func(f func(x, y int64) int64) interval {
		p, q := f(int64(a.low), int64(b.low)), f(int64(a.low), int64(b.high))
		r, s := f(int64(a.high), int64(b.low)), f(int64(a.high), int64(b.high))
		return between(min(p, q, r, s), max(p, q, r, s))
	}
	natural, shifts := a.low >= 0 && b.low >= 0, b.within(interval{0, 31})
	switch {
	case a.empty() || b.empty():
		return none
	case model.Divisions>>op&1 != 0 && b.low == 0:
		return calculate(op, a, interval{1, b.high}).join(exactly(0))
	case model.Divisions>>op&1 != 0 && b.has(0):
		return anyInt
	case a.low == a.high && b.low == b.high:
		return exactly(machine.Apply(op, a.low, b.low))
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
	case op == model.OpMod && b.low > 0:
		return interval{min(0, max(a.low, 1-b.high)), max(0, min(a.high, b.high-1))}
	case op == model.OpBitAnd && natural:
		return interval{0, min(a.high, b.high)}
	case op == model.OpBitAnd && b.low >= 0:
		return interval{0, b.high}
	case (op == model.OpBitOr || op == model.OpBitXor) && natural:
		return interval{0, allOnes(max(a.high, b.high))}
	case isComparison(op):
		return truth(!a.where(op, b).empty(), !a.where(opposite[op], b).empty())
	}
	return anyInt
}

func truth(mayHold, mayFail bool) interval {
	value := none
	if mayHold {
		value = exactly(1)
	}
	if mayFail {
		value = value.join(exactly(0))
	}
	return value
}

func isComparison(op model.Op) bool { return op >= model.OpEq && op <= model.OpGe }

// A comparison is false when its opposite is true, and says with its operands swapped what its mirror says.
var (
	opposite = [...]model.Op{model.OpEq: model.OpNe, model.OpNe: model.OpEq, model.OpLt: model.OpGe, model.OpLe: model.OpGt, model.OpGt: model.OpLe, model.OpGe: model.OpLt}
	mirror   = [...]model.Op{model.OpEq: model.OpEq, model.OpNe: model.OpNe, model.OpLt: model.OpGt, model.OpLe: model.OpGe, model.OpGt: model.OpLt, model.OpGe: model.OpLe}
)

// where covers the values of a for which a comparison with some value of b is true.
func (a interval) where(op model.Op, b interval) interval {
	low, high := int64(a.low), int64(a.high)
	switch op {
	case model.OpEq:
		low, high = max(low, int64(b.low)), min(high, int64(b.high))
	case model.OpLt:
		high = min(high, int64(b.high)-1)
	case model.OpLe:
		high = min(high, int64(b.high))
	case model.OpGt:
		low = max(low, int64(b.low)+1)
	case model.OpGe:
		low = max(low, int64(b.low))
	default:
		if b == exactly(a.low) {
			low++
		} else if b == exactly(a.high) {
			high--
		}
	}
	if low > high || b.empty() {
		return none
	}
	return between(low, high)
}

package machine

import (
	"math"
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/model"
)

// mostAlternations bounds how many nested disjunctions Disjoint takes apart.
const mostAlternations = 3

// Disjoint reports whether two conditions are never both true in one state. It goes by their
// comparisons of the same operands, and errs towards false.
func Disjoint(a, b *model.Expr) bool { return disjoint(a, b, mostAlternations) }

func disjoint(a, b *model.Expr, depth int) bool {
	excludes := func(whole *model.Expr) func(*model.Expr) bool {
		return func(part *model.Expr) bool {
			return part.Op == model.OpOr && depth > 0 &&
				!slices.ContainsFunc(joinedBy(model.OpOr, part), func(x *model.Expr) bool { return !disjoint(whole, x, depth-1) })
		}
	}
	left, right := joinedBy(model.OpAnd, a), joinedBy(model.OpAnd, b)
	for _, x := range left {
		if slices.ContainsFunc(right, func(y *model.Expr) bool { return contradict(x, y) }) {
			return true
		}
	}
	return slices.ContainsFunc(left, excludes(b)) || slices.ContainsFunc(right, excludes(a))
}

func joinedBy(op model.Op, e *model.Expr) []*model.Expr {
	if e.Op != op {
		return []*model.Expr{e}
	}
	return append(joinedBy(op, e.Args[0]), joinedBy(op, e.Args[1])...)
}

func contradict(a, b *model.Expr) bool {
	x, y := constantLast(asComparison(a)), constantLast(asComparison(b))
	if model.Same(x.left, y.right) && model.Same(x.right, y.left) {
		y = y.mirrored()
	}
	switch {
	case !model.Same(x.left, y.left):
		return false
	case x.right.Op != model.OpConst || y.right.Op != model.OpConst:
		return model.Same(x.right, y.right) && x.orders&y.orders == 0
	}
	// Some value next to one of the two constants meets both, if any does.
	for _, c := range []int64{int64(x.right.Value), int64(y.right.Value)} {
		for value := max(c-1, math.MinInt32); value <= min(c+1, math.MaxInt32); value++ {
			if x.admits(int32(value)) && y.admits(int32(value)) {
				return false
			}
		}
	}
	return true
}

func constantLast(left, right *model.Expr, orders int) comparison {
	c := comparison{left, right, orders}
	if left.Op == model.OpConst {
		return c.mirrored()
	}
	return c
}

func (c comparison) mirrored() comparison {
	return comparison{c.right, c.left, c.orders&equal | c.orders&less*greater | c.orders&greater/greater}
}

// admits reports whether a comparison with a constant is true if its left operand has a value.
func (c comparison) admits(value int32) bool {
	switch {
	case value < c.right.Value:
		return c.orders&less != 0
	case value > c.right.Value:
		return c.orders&greater != 0
	}
	return c.orders&equal != 0
}

package slim

import (
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/text/source"
)

// SameRank compares what two edges yield to.
func SameRank(a, b *model.Edge) bool { return sameRank(a, b) }

// DoesNothing reports whether an edge is a skip or a jump.
func DoesNothing(e *model.Edge) bool { return doesNothing(e) }

// StoresZero reports whether an edge sets one element to 0.
func StoresZero(e *model.Edge) bool { return storesZero(e) }

// TakesZero reports whether Spin lets a variable of a type be set to 0.
func TakesZero(t model.Type) bool { return takesZero(t) }

// ElementOf returns a reference to the element of a variable with a flat index.
func ElementOf(v *model.Var, element int) *model.Expr { return elementOf(v, element) }

// Spelled returns the bytes of a span, if they stand in a process or an inline.
func Spelled(span source.Span) (source.Range, bool) { return spelled(span) }

// SpelledIn returns the bytes of a span within those of its statement.
func SpelledIn(span source.Span, statement source.Range) (source.Range, bool) {
	return spelledIn(span, statement)
}

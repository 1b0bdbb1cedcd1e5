// Package ltl turns formulas of linear temporal logic, in Spin's syntax, and never claims into
// small Büchi automata. It needs no model: a condition such as len(c) > 0 is an atom, known by its text.
package ltl

import (
	"context"
	"errors"

	"github.com/chanopt/chanopt/internal/ast"
	"github.com/chanopt/chanopt/internal/buchi"
	"github.com/chanopt/chanopt/internal/claim"
	"github.com/chanopt/chanopt/internal/model"
	"github.com/chanopt/chanopt/internal/syntax"
)

// ErrTooLarge is wrapped by the error for a property whose automaton passes a size limit.
var ErrTooLarge = buchi.ErrTooLarge

// Formula is a parsed formula.
type Formula struct {
	text     string
	property *model.Property
	operands *operands
}

// Parse reads a formula as it would stand in an ltl block. It also takes X, which Spin does not.
func Parse(text string) (*Formula, error) {
	x, errs := syntax.ParseFormula(text, syntax.Options{})
	if len(errs) > 0 {
		return nil, errs
	}
	o := newOperands()
	property, err := o.resolve(&ast.LTL{Extent: ast.Extent{At: x.Span()}, Formula: o.replace(x), Extra: true})
	if err != nil {
		return nil, err
	}
	return &Formula{text, property, o}, nil
}

// String returns the text that the formula was parsed from.
func (f *Formula) String() string { return f.text }

// Violations returns the automaton that accepts the runs on which the formula is false.
func (f *Formula) Violations(ctx context.Context) (*Automaton, error) {
	return compile(ctx, f.property, f.operands)
}

// ParseNever returns the automaton of the one never claim in a Promela text, which accepts the runs
// that the claim reports. The claim's variables need no declarations, and the claim may not change them.
func ParseNever(ctx context.Context, text string) (*Automaton, error) {
	file, errs := syntax.Parse("never", []byte(text), syntax.Options{})
	if len(errs) > 0 {
		return nil, errs
	}
	var claims []*ast.Proc
	for _, unit := range file.Units {
		if p, ok := unit.(*ast.Proc); ok && p.Kind == ast.Never {
			claims = append(claims, p)
		}
	}
	if len(claims) != 1 {
		return nil, errors.New("the text must hold exactly one never claim")
	}
	o := newOperands()
	o.replaceIn(claims[0].Body)
	property, err := o.resolve(claims[0])
	if err != nil {
		return nil, err
	}
	return compile(ctx, property, o)
}

func compile(ctx context.Context, p *model.Property, o *operands) (*Automaton, error) {
	c, err := claim.Compile(ctx, p)
	if err != nil {
		return nil, err
	}
	return &Automaton{c, o.variables(c.Reads().Vars)}, nil
}

// Package claim compiles an ltl formula or a never claim into the Büchi automaton of its
// violations, and works out what proofs need to know of the property.
package claim

import (
	"context"
	"fmt"

	"github.com/chanopt/chanopt/internal/meaning/buchi"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/text/source"
)

// Claim is the automaton of a property's violations. It is immutable.
//
// As in Spin, the automaton first reads the model's initial state, then one state per move, and
// a run that ends repeats its last state. Where the automaton has no edge, the run is dropped.
//
// An accept label in a process counts for as long as the automaton can move. Safety says
// nothing of that; StutterInvariant and Parts hold for it too. The automaton of a formula stops as
// soon as no violation is possible, while Spin's sometimes moves on, and then reports more such cycles.
type Claim struct {
	// Atoms are the conditions that the automaton tests, by their number in it. An atom is true
	// if it is not zero. It may stand apart from the test that guarded it, as a[i] from i < N,
	// so whoever evaluates it ignores errors.
	Atoms []*model.Expr
	// Names spell the atoms, in parentheses where a "!" in front needs them.
	Names []string
	// Automaton accepts the violations. Its Sink, if it has one, means violated for good.
	Automaton *buchi.Automaton
	// Safety says that the sink is the only way to violate the property. It errs towards false.
	Safety bool
	// StutterInvariant says that repeating a state changes no verdict. It errs towards false.
	// The automaton of a never claim is that of spin -o3; where this is set, merging leaves it the same.
	StutterInvariant bool
	// Merges says that Spin's merging of statements may change what a never claim means.
	Merges bool
	// Fallible are the conditions, whole as Spin evaluates them, that may be an error. A bad index or
	// a division by zero leads a never claim to its sink; a formula's automaton knows nothing of them.
	Fallible []*model.Expr
	// Single says that a formula has one condition, which Spin evaluates in every state that it reads.
	Single bool
	// Outlived says that Spin's automaton of a formula may follow a run that this one has dropped.
	Outlived bool
	// Parts are two or more claims that all hold if and only if this one does, or nil.
	// A part has its own atoms, and no parts.
	Parts []*Claim
}

// UnsupportedError says that a claim does something that no automaton over the model's states can.
type UnsupportedError struct {
	Span   source.Span
	Reason string
}

func (e *UnsupportedError) Error() string { return source.Errorf(e.Span, "%s", e.Reason).Error() }

// Compile builds the claim of a property of kind Formula or Claim. The error is the context's,
// an *UnsupportedError, or wraps buchi.ErrTooLarge.
func Compile(ctx context.Context, p *model.Property) (*Claim, error) {
	switch p.Kind {
	case model.Formula:
		if p.IsMisread() {
			return nil, &UnsupportedError{p.Caveat.Span, p.Caveat.Reason}
		}
		return compileFormula(ctx, p.Formula)
	case model.Claim:
		return compileNever(ctx, p.Body)
	default:
		return nil, fmt.Errorf("%s is neither a formula nor a never claim", p.Name)
	}
}

// NonProgress returns the claim that Spin adds to look for cycles without progress, with its options in Spin's order.
func NonProgress() *Claim {
	idle := buchi.Edge{Cond: buchi.Cond{{Atom: 0}}, To: 1}
	states := []buchi.State{{Edges: []buchi.Edge{idle, {To: 0}}}, {Edges: []buchi.Edge{idle}, Accepting: true}}
	return &Claim{Atoms: []*model.Expr{{Op: model.OpNonProgress}}, Automaton: &buchi.Automaton{States: states, Sink: buchi.NoSink}}
}

// newClaim takes over the automaton, and numbers anew the atoms that it still tests.
func newClaim(a *buchi.Automaton, atoms *atomTable) *Claim {
	used := make([]bool, len(atoms.exprs))
	eachLiteral(a, func(l *buchi.Literal) { used[l.Atom] = true })
	c := &Claim{Automaton: a, Safety: a.Terminal()}
	numbers := make([]int, len(used))
	for old := range used {
		if used[old] {
			numbers[old] = len(c.Atoms)
			c.Atoms, c.Names = append(c.Atoms, atoms.exprs[old]), append(c.Names, atoms.names[old])
		}
	}
	eachLiteral(a, func(l *buchi.Literal) { l.Atom = numbers[l.Atom] })
	return c
}

func eachLiteral(a *buchi.Automaton, visit func(*buchi.Literal)) {
	for _, s := range a.States {
		for _, e := range s.Edges {
			for i := range e.Cond {
				visit(&e.Cond[i])
			}
		}
	}
}

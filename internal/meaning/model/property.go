package model

import (
	"strings"

	"github.com/chanopt/chanopt/internal/text/source"
)

// PropertyKind says how a property is checked.
type PropertyKind uint8

// The kinds of property.
const (
	Deadlock   PropertyKind = iota // no invalid end state
	Assertions                     // no failed assert, bad index or division by zero
	Progress                       // no cycle without a progress label
	Acceptance                     // no cycle through an accept label
	Trace                          // Body: a trace or notrace block
	Formula                        // Formula
	Claim                          // Body: a never claim
	Errors                         // no run-time error but a failed assert; no model lists it
)

// Property is something that Spin can check of the model.
type Property struct {
	Name      string // no two of a program have the same
	Kind      PropertyKind
	Formula   *Temporal
	Body      *Proctype
	Negated   bool // a notrace block
	Followers int  // the proctypes, never claims and trace blocks that are later in the text
	Span      source.Span
	// Caveat is set if Spin refuses the formula, or reads it as something else than a formula.
	// In that case Formula keeps only what is read, and means nothing.
	Caveat *Caveat
}

// ClaimSuffix tells a formula or a never claim from a property of another kind that has its name, such as progress.
const ClaimSuffix = "-claim"

// ClaimName returns the name by which the text and Spin know a formula or a never claim.
func (p *Property) ClaimName() string { return strings.TrimSuffix(p.Name, ClaimSuffix) }

// IsMisread reports whether Spin takes the formula for something that its text does not say.
func (p *Property) IsMisread() bool { return p.Caveat != nil && !p.Caveat.Refused }

// NeedsCycleSearch reports whether Spin checks the property with pan -a or -l, to which -f can be added.
func (p *Property) NeedsCycleSearch() bool {
	return p.Kind == Progress || p.Kind == Acceptance || p.Kind == Formula || p.Kind == Claim
}

// TemporalOp is an operator of linear temporal logic.
type TemporalOp uint8

// The temporal operators.
const (
	Atom TemporalOp = iota
	Not
	And
	Or
	Implies
	Equivalent
	Always
	Eventually
	Next
	Until
	WeakUntil
	Release
)

// Temporal is a formula. The connectives !, && and || are Temporal nodes at every depth
// above a comparison or a variable, so that one condition is one atom wherever it stands.
type Temporal struct {
	Op          TemporalOp
	Atom        *Expr
	Left, Right *Temporal // a unary operator has only Left
}

// IsTemporal reports whether a formula, which may be nil, speaks of more than the present state.
func (f *Temporal) IsTemporal() bool {
	return f != nil && (f.Op >= Always || f.Left.IsTemporal() || f.Right.IsTemporal())
}

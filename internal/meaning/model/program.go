// Package model is a Promela model with its names and types resolved: flat variables,
// a control-flow graph for each proctype, and the properties. It holds no behaviour;
// package machine gives it meaning.
package model

import (
	"slices"

	"github.com/chanopt/chanopt/internal/text/source"
)

// Program is a whole model. It is immutable once built.
type Program struct {
	File       string
	Vars       []*Var     // every variable, by Var.ID
	Globals    []*Var     // in the order in which they are initialised
	GlobalSize int        // slots that the globals take
	Channels   []*Channel // global channels, in the order of Spin's numbers
	Proctypes  []*Proctype
	Startup    []*Proctype // the processes of the first state, by pid
	Properties []*Property
	Mtypes     map[string][]string // for each subtype ("" is plain mtype), the name of value i+1
	EmbeddedC  []CFragment
	Caveats    []Caveat
	Rejections []Rejection
	Ignored    []Caveat // text that Spin passes over in silence, and so chanopt does too
	// Transitions is how many numbers Spin gives out before those of the claims that it makes of formulas.
	Transitions int
}

// CFragment is a piece of embedded C, which is never run.
type CFragment struct {
	Keyword string // c_code, c_expr, c_decl, c_state or c_track
	Code    string
	Span    source.Span
}

// Proctype is the code of a process, of init, of a never claim or of a trace block.
type Proctype struct {
	ID        int // index in Program.Proctypes; -1 for claims and trace blocks
	Name      string
	Params    []*Var // one per leaf of each parameter; a prefix of Locals
	Locals    []*Var // in the order in which they are initialised
	LocalSize int    // slots that the locals take
	Channels  []*Channel
	Hints     []*Hint
	Provided  *Expr // nil if there is no clause
	Priority  int   // 0 if none is declared
	Start     *Location
	Final     *Location   // the closing brace; it has no edges, and may be unreachable
	Locations []*Location // by Location.ID
	Edges     []*Edge     // by Edge.ID
	// Unreachable are the statements that no path leads to. Their ID is -1, and they have no From or To.
	Unreachable []*Edge
	Labels      []*Label
	// Deterministic is set for a D_proctype: it is a run-time error to take an edge, other than
	// else, skip or a jump, when an earlier edge of its location is executable too.
	Deterministic bool
	Span          source.Span
	// SpinType counts the earlier proctypes, claims and trace blocks. Death is the Edge.Transition of the closing brace.
	SpinType, Death int
}

// Channel is one buffer that a declaration creates: an array of channels makes one per element.
type Channel struct {
	ID       int  // dense over the global channels and then those of each proctype
	Var      *Var // the variable that starts out holding its number
	Element  int  // flat index into Var
	Capacity int
	Fields   []Type      // structs flattened; a lone bit or bool field is already widened to a byte
	Span     source.Span // of the declarator, from the name to the closing brace
}

// Name returns the channel as the model spells it, such as link[2].
func (c *Channel) Name() string { return c.Var.ElementName(c.Element) }

// Hint is one channel of an xr or xs declaration.
type Hint struct {
	Send    bool // xs
	Channel *Expr
	Span    source.Span // of the whole declaration
}

// ChannelCount returns the number of Channel.IDs in use.
func (p *Program) ChannelCount() int {
	n := len(p.Channels)
	for _, t := range p.Proctypes {
		n += len(t.Channels)
	}
	return n
}

// HasHints reports whether the model has an xr or xs.
func (p *Program) HasHints() bool {
	return slices.ContainsFunc(p.Proctypes, func(t *Proctype) bool { return len(t.Hints) > 0 })
}

// InnerAccept returns an edge that comes to an accept label inside an atomic sequence. It returns
// nil if there is none, or if such labels do not count for the property.
func (p *Program) InnerAccept(property *Property) *Edge {
	if kind := property.Kind; kind != Acceptance && kind != Formula && kind != Claim {
		return nil
	}
	for _, e := range p.Edges() {
		if e.Control == Atomic && e.To.Accept {
			return e
		}
	}
	return nil
}

package model

import "github.com/chanopt/chanopt/internal/text/source"

// Location is a control state of a proctype.
type Location struct {
	ID                    int
	Edges                 []*Edge // escapes of unless included
	Labels                []string
	End, Accept, Progress bool // End is also set on Proctype.Final
	SpinState             int  // what pc_value reports here
	// Compound is set at the start of an if, a do, a block or an inline, which is a state of its own to Spin.
	Compound bool
}

// Action says what an edge does.
type Action uint8

// The actions. Each comment lists the fields of Edge that the action uses.
const (
	Guard       Action = iota // Expr; also skip, a lone run, and a goto or break that is a step
	Else                      // always executable but for Yields
	Assign                    // Stores
	Send                      // Message
	Receive                   // Message
	Assert                    // Expr
	Print                     // Args
	SetPriority               // Args: pid, priority
	EmbeddedC
)

// Control says who may take the next step after an edge.
type Control uint8

// The kinds of control.
const (
	Anyone        Control = iota
	Atomic                // the same process, unless it blocks
	Deterministic         // the same process, inside a d_step: blocking is an error
)

// Jump says which statement an edge is that only passes control on.
type Jump uint8

// The jumps.
const (
	NoJump Jump = iota
	Goto
	Break
)

// Block is a pair of braces within a body, or a call of an inline.
type Block struct{ Outer *Block }

// Encloses reports whether an edge stands in the block. The nil block is the whole body.
func (b *Block) Encloses(e *Edge) bool {
	around := e.Block
	for around != nil && around != b {
		around = around.Outer
	}
	return around == b
}

// Edge is one statement, leading from one location to another. Options are flattened, so
// a statement that can start from several locations has an edge for each.
type Edge struct {
	ID       int
	From, To *Location
	Action   Action
	Expr     *Expr
	Stores   []Store // in order
	Message  *Message
	Args     []*Expr
	Spawn    *Spawn // the run inside Expr or Stores, if any
	// Yields are the edges of From that go first: this one is taken only if none of them is
	// executable. They are the rivals of an else, the escapes of each enclosing unless, and
	// inside a d_step the earlier options. The relation has no cycle.
	Yields  []*Edge
	Control Control
	InDStep bool // the statement stands inside a d_step, perhaps as its first
	// InAtomic is set if the statement stands inside an atomic or a d_step, perhaps as its first or last.
	InAtomic bool
	Escape   bool // the edge leaves the main body of an unless for its escape
	// Implicit is set if no statement stands for the edge: it is the step that Spin takes at the
	// end of an if or a do that ends an atomic. It is a Guard that is always true.
	Implicit bool
	Jump     Jump
	Block    *Block // the innermost around the statement
	// DubiousElse is set on an else that is a direct sibling of a send, a receive, full, empty,
	// nfull or nempty. Spin then turns its reduction off, and rejects xr and xs.
	DubiousElse bool
	Text        string // the statement on one line, macros and inline parameters expanded
	Span        source.Span
	Format      string // of a Print, as written between its quotes; %e for printm
	// InC is set on a Print that stands for a c_code, which Spin merges with nothing (pangen5.c, eligible).
	InC bool
	// Transition is the number by which a trail of Spin names the statement, or the d_step around it.
	Transition int
}

// Store is one assignment.
type Store struct {
	Target *Expr // an OpVar, or nil for _
	Value  *Expr
}

// Spawn is a run.
type Spawn struct {
	Proctype *Proctype
	Args     []*Expr // one per slot of Proctype.Params, in the order of those slots
	Priority int     // 0 if none is given
}

// Walk calls visit for every expression of the edge, targets included.
func (e *Edge) Walk(visit func(*Expr)) { e.Operands(func(x *Expr) { x.Walk(visit) }) }

// Operands calls visit for each outermost expression of the edge. Some may be nil.
func (e *Edge) Operands(visit func(*Expr)) {
	visit(e.Expr)
	for _, s := range e.Stores {
		visit(s.Target)
		visit(s.Value)
	}
	e.Message.operands(visit)
	for _, a := range e.Args {
		visit(a)
	}
	for i := 0; e.Spawn != nil && i < len(e.Spawn.Args); i++ {
		visit(e.Spawn.Args[i])
	}
}

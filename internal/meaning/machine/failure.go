package machine

import (
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/text/source"
)

// Fault is a kind of run-time error.
type Fault uint8

// The faults. The first three fail the property "assertions" alone, and the run goes on: a bad
// index reads 0 and writes nothing, and a division by zero gives 0. The others end the run.
const (
	NoFault Fault = iota
	AssertionViolated
	BadIndex
	DivisionByZero
	BlockedDStep
	RendezvousInDStep
	WrongFieldCount
	NoSuchChannel
	PolledRendezvous
	TooManyProcesses
	TooManyChannels
	BadPriority
	EnabledOfSelf
	Nondeterminism
	// Nothing can be said of what follows the rest. All but the last three need Options.Strict.
	FatalIndex
	FatalDivision
	StaleChannel
	UnsetRendezvous
	PutBackWrongly
	EnabledAtElse
	UncheckedFields
	ReachedEmbeddedC
	NoRoom // Options.Room has refused a layout
)

var faultText = [...]string{
	NoFault:           "no error",
	AssertionViolated: "assertion violated",
	BadIndex:          "array index out of range",
	DivisionByZero:    "division by zero",
	BlockedDStep:      "a d_step blocks after its first statement",
	RendezvousInDStep: "rendezvous send inside a d_step",
	WrongFieldCount:   "wrong number of message fields",
	NoSuchChannel:     "use of a channel that is not initialised or whose process has died",
	PolledRendezvous:  "a rendezvous channel cannot be polled",
	TooManyProcesses:  "more than 255 processes",
	TooManyChannels:   "more than 255 channels",
	BadPriority:       "priority outside 1 to 255",
	EnabledOfSelf:     "enabled() of the process that evaluates it",
	Nondeterminism:    "more than one statement of a D_proctype is executable",
	FatalIndex:        "array index out of range",
	FatalDivision:     "division by zero",
	StaleChannel:      "a channel whose process has died is read, for which Spin reads stale memory",
	UnsetRendezvous:   "a receive from a channel that is not initialised, which Spin lets block where every channel is a rendezvous",
	PutBackWrongly:    "this receive changes what it reads, or truncates a field, so Spin puts the message back wrongly when it backtracks",
	EnabledAtElse:     "enabled() is asked of a process that only an else can move, which Spin answers by the order of its search",
	UncheckedFields:   "wrong number of message fields where no message is removed, which Spin reports only in some cases",
	ReachedEmbeddedC:  "embedded C is never run",
	NoRoom:            "no memory is left for another process",
}

func (f Fault) String() string { return faultText[f] }

// Fatal reports whether the fault ends the run and fails every property.
func (f Fault) Fatal() bool { return f >= BlockedDStep }

// Undefined reports whether nothing is known of what Spin does after the fault.
func (f Fault) Undefined() bool { return f >= FatalIndex }

// Failure is a fault and its place. Where values are unknown, it is one that may happen.
type Failure struct {
	Fault Fault
	At    *source.Span
}

// Or returns the failure that counts when g follows f: the first, unless only g is fatal.
func (f Failure) Or(g Failure) Failure {
	if f.Fault == NoFault || g.Fault.Fatal() && !f.Fault.Fatal() {
		return g
	}
	return f
}

func (r *Runner) fail(fault Fault, at *source.Span) {
	switch {
	case !r.Machine.Options.Strict:
	case fault == BadIndex:
		fault = FatalIndex
	case fault == DivisionByZero:
		fault = FatalDivision
	}
	r.failure = r.failure.Or(Failure{fault, at})
}

// MayFail reports whether any values could make evaluating one of the expressions an error. This
// and the functions after it go by the text alone, and err towards true.
func MayFail(exprs ...*model.Expr) bool {
	const failing = model.Queries | 1<<model.OpRemoteVar | 1<<model.OpEnabled | 1<<model.OpEmbeddedC
	return slices.ContainsFunc(exprs, func(e *model.Expr) bool { return failing.In(e) || model.Contains(e, MayBeUndefined) })
}

// MayBeUndefined reports whether the outermost operator may have a bad index or a zero divisor.
func MayBeUndefined(e *model.Expr) bool {
	if e.Var == nil {
		return model.Divisions.Has(e) && (e.Args[1].Op != model.OpConst || e.Args[1].Value == 0)
	}
	dims := e.Var.Dims()
	for i, index := range e.Args[len(e.Args)-len(dims):] { // a remote reference has a pid before them
		if index.Op != model.OpConst || uint(index.Value) >= uint(dims[i]) {
			return true
		}
	}
	return false
}

// MayBeFatal reports whether the outermost operator may be an error that ends the run.
func MayBeFatal(e *model.Expr) bool {
	return e.IsChannel() || e.Op == model.OpEnabled || e.Op == model.OpEmbeddedC
}

// Causes visits the parts of an expression whose values decide whether an operator that may fail is
// reached, and whether it then fails. It reports whether there is such an operator.
func Causes(e *model.Expr, mayFail func(*model.Expr) bool, visit func(*model.Expr)) bool {
	if e == nil {
		return false
	}
	inside, guarded := false, false
	e.Operands(func(x *model.Expr) {
		if Causes(x, mayFail, visit) {
			inside, guarded = true, guarded || model.Conditionals.Has(e) && x != e.Args[0]
		}
	})
	switch {
	case guarded:
		visit(e.Args[0])
	case !mayFail(e):
		return inside
	case model.Divisions.Has(e):
		visit(e.Args[1])
	case e.Var != nil:
		e.Operands(visit)
	default:
		visit(e)
	}
	return true
}

// Misuse returns the fatal error in using a channel of some capacity for a message, or NoFault. The
// edge is the send or the receive, and nil for a poll.
func Misuse(m *model.Message, e *model.Edge, c *model.Channel, capacity int) Fault {
	switch {
	case m == nil:
	case capacity == 0 && (e == nil || m.Copy):
		return PolledRendezvous
	case capacity == 0 && e.Action == model.Send && e.InDStep:
		return RendezvousInDStep
	case len(m.Fields) > len(c.Fields), len(m.Fields) < len(c.Fields) && e != nil:
		return miscount(m, e)
	}
	return NoFault
}

// miscount is the fault of a wrong number of fields. Spin surely counts them only as it adds or removes a message (qsend, qrecv).
func miscount(m *model.Message, e *model.Edge) Fault {
	if e == nil || m.Copy {
		return UncheckedFields
	}
	return WrongFieldCount
}

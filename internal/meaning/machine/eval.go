package machine

import "github.com/chanopt/chanopt/internal/meaning/model"

// Eval evaluates an expression on behalf of a process, or of a property if pid is -1.
func (r *Runner) Eval(pid int, e *model.Expr) (int32, Failure) {
	r.enter(pid)
	value := r.eval(e)
	return value, r.failure
}

// Holds evaluates an atom of a property, with timeout as given. Errors in it are ignored.
func (r *Runner) Holds(atom *model.Expr, timeout bool) Truth {
	r.enter(-1)
	if r.timeout = timeout; r.compiled() {
		test := r.atoms[atom]
		if test == nil {
			test = r.view.compile(atom)
			r.atoms[atom] = test
		}
		return r.truth(test(r))
	}
	since := r.noted()
	answer := r.truth(r.eval(atom))
	r.noteOnlyIfMaybe(since, answer, 0)
	return answer
}

func (r *Runner) eval(e *model.Expr) int32 {
	switch e.Op {
	case model.OpConst:
		return e.Value
	case model.OpVar, model.OpRemoteVar:
		value := r.load(e)
		if r.Observation != nil && e.Var.Type.Kind == model.Chan {
			r.note(r.mustKnow(value))
		}
		return value
	case model.OpNeg, model.OpNot, model.OpComplement:
		return r.unary(e)
	case model.OpAnd:
		left := r.truth(r.eval(e.Args[0]))
		if left == No {
			return 0
		}
		return min(left, r.truth(r.eval(e.Args[1]))).value()
	case model.OpOr:
		left := r.truth(r.eval(e.Args[0]))
		if left == Yes {
			return 1
		}
		return max(left, r.truth(r.eval(e.Args[1]))).value()
	case model.OpCond:
		return r.conditional(e, (*Runner).eval)
	case model.OpLen, model.OpEmpty, model.OpNotEmpty, model.OpFull, model.OpNotFull:
		return r.query(e)
	case model.OpPoll:
		return r.poll(e)
	case model.OpEq, model.OpNe:
		if e.Args[0].IsChannel() && e.Args[1].IsChannel() {
			// Only the outcome matters, so renumbering the channels changes nothing.
			value := r.arithmetic(e, r.load(e.Args[0]), r.load(e.Args[1]))
			if r.Observation != nil {
				r.note(r.mustKnow(value))
			}
			return value
		}
	}
	if e.Op >= model.OpAdd && e.Op <= model.OpGe {
		left := r.eval(e.Args[0])
		return r.arithmetic(e, left, r.eval(e.Args[1]))
	}
	return r.system(e)
}

// channelValue evaluates an expression whose value is used as a channel and not as an integer.
func (r *Runner) channelValue(e *model.Expr) int32 {
	switch {
	case e.IsChannel():
		return r.load(e)
	case e.Op == model.OpCond:
		return r.conditional(e, (*Runner).channelValue)
	}
	return r.eval(e)
}

// valueFor evaluates an expression that is bound for a variable or a field of type t.
func (r *Runner) valueFor(t model.Type, e *model.Expr) int32 {
	if t.Kind == model.Chan {
		return r.channelValue(e)
	}
	return r.eval(e)
}

// mustKnow passes on a value without which the runner cannot follow the model.
func (r *Runner) mustKnow(value int32) int32 {
	if r.unknown(value) && !r.view.Alone {
		r.Imprecise = true
	}
	return value
}

func (r *Runner) conditional(e *model.Expr, branch func(*Runner, *model.Expr) int32) int32 {
	switch r.truth(r.eval(e.Args[0])) {
	case Yes:
		return branch(r, e.Args[1])
	case No:
		return branch(r, e.Args[2])
	}
	if then, otherwise := branch(r, e.Args[1]), branch(r, e.Args[2]); then == otherwise {
		return then
	}
	return Unknown
}

func (r *Runner) unary(e *model.Expr) int32 {
	value := r.eval(e.Args[0])
	switch {
	case r.unknown(value):
		return Unknown
	case e.Op == model.OpNeg:
		return -value
	case e.Op == model.OpNot:
		return boolean(value == 0)
	}
	return ^value
}

func (r *Runner) arithmetic(e *model.Expr, a, b int32) int32 {
	divides := e.Op == model.OpDiv || e.Op == model.OpMod
	if divides && (b == 0 || r.unknown(b) && !r.view.Harmless[e]) {
		r.fail(DivisionByZero, &e.Span)
		return b
	}
	if r.unknown(a) || r.unknown(b) {
		return Unknown
	}
	return Apply(e.Op, a, b)
}

// Apply is C's binary arithmetic on int; the divisor must not be 0. Shift counts wrap, as on the processors that run Spin's verifiers.
func Apply(op model.Op, a, b int32) int32 {
	switch op {
	case model.OpAdd:
		return a + b
	case model.OpSub:
		return a - b
	case model.OpMul:
		return a * b
	case model.OpDiv:
		return a / b
	case model.OpMod:
		return a % b
	case model.OpBitAnd:
		return a & b
	case model.OpBitOr:
		return a | b
	case model.OpBitXor:
		return a ^ b
	case model.OpShiftLeft:
		return a << (b & 31)
	case model.OpShiftRight:
		return a >> (b & 31)
	case model.OpEq:
		return boolean(a == b)
	case model.OpNe:
		return boolean(a != b)
	case model.OpLt:
		return boolean(a < b)
	case model.OpLe:
		return boolean(a <= b)
	case model.OpGt:
		return boolean(a > b)
	}
	return boolean(a >= b)
}

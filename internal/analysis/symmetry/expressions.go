package symmetry

import (
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// commutative are the operators that evaluate all operands, and whose order and grouping mean nothing.
const commutative model.Ops = 1<<model.OpAdd | 1<<model.OpMul | 1<<model.OpBitAnd | 1<<model.OpBitOr | 1<<model.OpBitXor

func (w *walk) value(e *model.Expr) value {
	switch e.Op {
	case model.OpConst:
		return constantOf(e.Value)
	case model.OpPid:
		return constantOf(int32(max(w.pid, 0)))
	case model.OpFirstPid: // those after it die before it
		return constantOf(int32(slices.IndexFunc(w.layout.Processes, func(p machine.Process) bool { return p.Type == e.Proctype })))
	case model.OpVar:
		return w.load(variableOf(w.pid, e.Var), e.Args)
	case model.OpRemoteLabel, model.OpRemoteVar:
		return w.remote(e)
	case model.OpTimeout, model.OpProcessCount, model.OpNonProgress, model.OpNextPid:
		return w.operation(e.Op)
	case model.OpLen, model.OpEmpty, model.OpNotEmpty, model.OpFull, model.OpNotFull:
		return w.operation(e.Op, w.onChannel(e.Args[0], reads, func(*machine.Channel) term { return w.list() }))
	case model.OpPoll:
		return w.operation(e.Op, w.receive(e.Message, nil))
	case model.OpAnd, model.OpOr:
		return w.junction(e)
	case model.OpCond:
		return w.conditional(e)
	case model.OpNeg:
		return w.calculate(model.OpSub, constantOf(0), w.value(e.Args[0]))
	case model.OpNot:
		return w.calculate(model.OpEq, constantOf(0), w.value(e.Args[0]))
	case model.OpComplement:
		return w.calculate(model.OpBitXor, constantOf(-1), w.value(e.Args[0]))
	}
	if w.refused = w.refused || !model.Calculations.Has(e); w.refused {
		return constantOf(0)
	}
	args := e.Args
	if commutative.Has(e) {
		args = operandsOf(e.Op, e, nil)
	}
	operands := make([]value, len(args))
	for i, a := range args {
		operands[i] = w.value(a)
	}
	return w.calculate(e.Op, operands...)
}

func operandsOf(op model.Op, e *model.Expr, found []*model.Expr) []*model.Expr {
	if e.Op != op {
		return append(found, e)
	}
	return operandsOf(op, e.Args[1], operandsOf(op, e.Args[0], found))
}

func (w *walk) operation(op model.Op, operands ...term) value {
	return value{form: computed, term: w.make(operator, int64(op), operands...)}
}

func (w *walk) calculate(op model.Op, operands ...value) value {
	a, b := operands[0], operands[1]
	if (op == model.OpDiv || op == model.OpMod) && (b.form == computed || slices.Contains(b.results, 0)) {
		w.failures++
	} else if v, done := pointwise(operands, func(row []int32) int32 {
		for _, x := range row[1:] {
			row[0] = machine.Apply(op, row[0], x)
		}
		return row[0]
	}); done {
		return v
	}
	equality := op == model.OpEq || op == model.OpNe
	if equality && a.form == tabled && b.form == tabled {
		return w.operation(op, w.bag(a.term, b.term), w.meetings(a, b))
	}
	integers := make([]term, len(operands))
	for i, v := range operands {
		integers[i] = w.integer(v)
	}
	if equality || commutative>>op&1 != 0 {
		return w.operation(op, w.bag(integers...))
	}
	return w.operation(op, integers...)
}

// meetings says which atoms of two values are equal, and not what they are equal to.
func (w *walk) meetings(a, b value) term {
	var found []term
	keys := [2]map[int32][]term{{}, {}}
	for side, v := range [...]value{a, b} {
		for i, result := range v.results {
			keys[side][result] = append(keys[side][result], v.keys[i])
		}
	}
	for _, result := range a.results {
		if left, right := keys[0][result], keys[1][result]; left != nil && right != nil {
			found = append(found, w.bag(w.list(a.term, w.bag(left...)), w.list(b.term, w.bag(right...))))
			delete(keys[0], result)
		}
	}
	return w.bag(found...)
}

// truth is value for a condition.
func (w *walk) truth(e *model.Expr) value {
	v := w.value(e)
	if v.form == computed {
		return v
	}
	return w.calculate(model.OpNe, v, constantOf(0))
}

// junction is a chain of && or of ||. Only the operands that cannot fail may change places.
func (w *walk) junction(e *model.Expr) value {
	decisive := int32(flags(e.Op == model.OpOr))
	var stages, safe []term
	for _, operand := range operandsOf(e.Op, e, nil) {
		failures := w.failures
		switch v := w.truth(operand); {
		case w.failures > failures:
			stages, safe = append(stages, w.bag(safe...), w.integer(v)), nil
		case v.form != constant:
			safe = append(safe, w.integer(v))
		case v.results[0] == decisive && stages == nil:
			return v
		case v.results[0] == decisive:
			return w.operation(e.Op, append(stages, w.integer(v))...)
		}
	}
	if stages == nil && safe == nil {
		return constantOf(1 - decisive)
	}
	return w.operation(e.Op, append(stages, w.bag(safe...))...)
}

func (w *walk) conditional(e *model.Expr) value {
	test := w.truth(e.Args[0])
	if test.form == constant {
		return w.value(e.Args[2-test.results[0]])
	}
	then, otherwise := w.value(e.Args[1]), w.value(e.Args[2])
	if v, done := pointwise([]value{test, then, otherwise}, func(row []int32) int32 { return row[2-row[0]] }); done {
		return v
	}
	if then.form == computed || otherwise.form == computed {
		return w.operation(e.Op, w.integer(test), w.integer(then), w.integer(otherwise))
	}
	s := w.sortOf(site{w.pid, e}, model.Type{Kind: model.Int, Bits: 32})
	return holding(w.make(operator, int64(e.Op), w.integer(test), w.into(s, then), w.into(s, otherwise)), s)
}

// site is an expression of one process.
type site struct {
	pid int
	*model.Expr
}

// choose returns a term that is one of those from 0 to count-1, by an index.
func (w *walk) choose(index value, count int, each func(i int) term) term {
	if index.form == computed {
		all := make([]term, count)
		for i := range all {
			all[i] = each(i)
		}
		w.failures++
		return w.make(lookup, 0, index.term, w.list(all...))
	}
	return w.through(index, func(i int32) (term, bool) {
		if i < 0 || int(i) >= count {
			w.failures++
			return 0, false
		}
		return each(int(i)), true
	})
}

// element returns a term that chooses among those for the slots of a variable. It reports whether all indices are constants.
func (w *walk) element(v variable, indices []*model.Expr, each func(slot int) term) (t term, fixed bool) {
	values, dims := make([]value, len(indices)), v.Dims()
	fixed = true
	for i, index := range indices {
		values[i] = w.value(index)
		fixed = fixed && values[i].form == constant
	}
	var from func(dim, offset int) term
	from = func(dim, offset int) term {
		if dim == len(dims) {
			return each(w.firstSlot(v) + offset)
		}
		return w.choose(values[dim], dims[dim], func(i int) term { return from(dim+1, offset*dims[dim]+i) })
	}
	return from(0, 0), fixed
}

// reference is element for the slots themselves.
func (w *walk) reference(v variable, indices []*model.Expr, how access) term {
	t, _ := w.element(v, indices, func(slot int) term {
		w.touch(w.slots[slot], how)
		return w.slots[slot]
	})
	return t
}

func (w *walk) load(v variable, indices []*model.Expr) value {
	if i := w.bindingOf(v); i >= 0 {
		return constantOf(w.known[i].value)
	}
	s := w.sortOf(v, v.Type)
	if w.written[v] {
		return holding(w.reference(v, indices, reads), s)
	}
	result := value{form: tabled}
	t, fixed := w.element(v, indices, func(slot int) term {
		content := w.member(s, w.first[slot])
		if !slices.Contains(result.keys, content) && (!s.open || result.keys == nil) {
			result.keys, result.results = append(result.keys, content), append(result.results, w.first[slot])
		}
		return content
	})
	switch result.term = t; {
	case fixed && len(result.keys) == 1:
		return constantOf(result.results[0])
	case s.open:
		return holding(t, s)
	}
	return result
}

// remote is a reference to another process. It gives 0 if that has died, or is of another type.
func (w *walk) remote(e *model.Expr) value {
	return w.operation(e.Op, w.chooseProcess(w.value(e.Args[0]), func(pid int) term {
		// A process may see itself in the middle of a move, where it is at no point.
		w.refused = w.refused || pid == w.pid
		switch {
		case w.layout.Processes[pid].Type != e.Proctype:
		case e.Op == model.OpRemoteVar:
			return w.list(w.processes[pid], w.integer(w.load(variable{pid, e.Var}, e.Args[1:])))
		case e.Location != nil:
			if point, rests := w.points[pid].find(int32(e.Location.ID)); rests {
				return point
			}
		}
		return w.literal(0)
	}))
}

func (w *walk) chooseProcess(pid value, each func(int) term) term {
	w.refused = w.refused || pid.form == computed
	return w.through(pid, func(i int32) (term, bool) {
		if i < 0 || int(i) >= len(w.processes) {
			return w.literal(0), true
		}
		return each(int(i)), true
	})
}

// errors returns what is left of an expression whose value nothing uses.
func (w *walk) errors(evaluate func() term) term {
	failures, touched := w.failures, len(w.touched)
	if t := evaluate(); w.failures > failures {
		return t
	}
	w.touched = w.touched[:touched]
	return w.list()
}

func (w *walk) errorsOf(e *model.Expr) term {
	if !machine.MayFail(e) {
		return w.list()
	}
	return w.errors(func() term { return w.value(e).term })
}

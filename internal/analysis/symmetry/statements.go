package symmetry

import (
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/dataflow"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// statement describes an edge, and says whether it is executable.
func (w *walk) statement(e *model.Edge) (term, machine.Truth) {
	var parts []term
	executable := machine.Yes
	switch {
	case w.blank != nil && w.blank(e):
		for _, target := range dataflow.Targets(e) {
			w.forget(variableOf(w.pid, target.Var))
		}
		if e.Action != model.Guard && e.Message == nil {
			return w.nothing(), machine.Yes
		}
		return w.make(statement, int64(model.Guard)), machine.Maybe
	case e.Action == model.Guard && e.Spawn == nil:
		if v := w.truth(e.Expr); v.form != constant {
			parts, executable = append(parts, w.integer(v)), machine.Maybe
		} else if v.results[0] == 0 {
			executable = machine.No
		}
	case e.Action == model.Assign:
		for _, s := range e.Stores {
			parts = append(parts, w.assign(e, s))
		}
	case e.Action == model.Send:
		parts, executable = append(parts, w.send(e.Message)), machine.Maybe
	case e.Action == model.Receive:
		w.refused = w.refused || w.Machine.PutBack[e]
		parts, executable = append(parts, w.receive(e.Message, e)), machine.Maybe
	case e.Action == model.Assert && w.Asserts:
		if v := w.truth(e.Expr); v.form != constant || v.results[0] == 0 {
			parts = append(parts, w.make(statement, int64(model.Assert), w.integer(v)))
		}
	case e.Action == model.Assert:
		parts = append(parts, w.errorsOf(e.Expr))
	case e.Action == model.Print:
		for _, a := range e.Args {
			parts = append(parts, w.errorsOf(a))
		}
	case e.Action != model.Else && e.Spawn == nil:
		w.refused = true
	}
	if executable == machine.Maybe {
		return w.make(statement, int64(e.Action), append(parts, w.literal(int(flags(e.InDStep && e.Message != nil))))...), executable
	}
	empty := w.list()
	return w.make(statement, int64(model.Assign), slices.DeleteFunc(parts, func(t term) bool { return t == empty })...), executable
}

// nothing is the statement that is always executable and has no effect.
func (w *walk) nothing() term { return w.make(statement, int64(model.Assign)) }

// keeps reports whether anything may read what an edge stores into a variable.
func (w *walk) keeps(e *model.Edge, v variable) bool {
	return w.written[v] && (w.liveAt(v.Var, e.To) || len(dataflow.Targets(e)) > 1 && dataflow.ReadsVar(e, v.Var))
}

// discard is for a target that is not kept.
func (w *walk) discard(target *model.Expr) term {
	v := variableOf(w.pid, target.Var)
	defer w.forget(v)
	return w.errors(func() term {
		t, _ := w.element(v, target.Args, func(int) term { return w.list() })
		return t
	})
}

func (w *walk) assign(e *model.Edge, s model.Store) term {
	if s.Target == nil {
		return w.errorsOf(s.Value)
	}
	v := variableOf(w.pid, s.Target.Var)
	if !w.keeps(e, v) {
		if from, to := w.errorsOf(s.Value), w.discard(s.Target); from != w.list() || to != w.list() {
			return w.list(from, to)
		}
		return w.list()
	}
	sort := w.sortOf(v, v.Type)
	// A counter would outgrow its sort. Sums commute, also where they overflow.
	if x := s.Value; (x.Op == model.OpAdd || x.Op == model.OpSub) && model.Same(x.Args[0], s.Target) && len(e.Stores) == 1 {
		if addend := w.value(x.Args[1]); addend.form != constant || w.bindingOf(v) < 0 {
			w.settle(func(other variable) bool { return other == v })
			w.open(sort)
			return w.make(store, int64(x.Op), w.reference(v, s.Target.Args, adds), w.integer(addend))
		}
	}
	stored, how := w.value(s.Value), writes
	if w.forget(v); stored.form == constant && len(s.Target.Args) == 0 {
		w.known = append(w.known, binding{v, v.Type.Truncate(stored.results[0])})
		return w.list()
	} else if stored.form == constant {
		how = sets(stored.results[0])
	}
	return w.make(store, 0, w.reference(v, s.Target.Args, how), w.into(sort, stored))
}

// onChannel returns a term that chooses among those for the channels that an expression may mean.
func (w *walk) onChannel(e *model.Expr, how access, each func(*machine.Channel) term) term {
	chosen := w.choose(w.calculate(model.OpSub, w.value(e), constantOf(1)), len(w.channels), func(i int) term {
		c := &w.layout.Channels[i]
		if w.touch(w.channels[i], how); c.Owner >= w.lasting {
			w.failures++
		}
		w.rendezvous = w.rendezvous || c.Capacity == 0 && how == writes
		return w.list(w.channels[i], each(c))
	})
	if w.Assumed == nil || w.Waived == Assumptions || w.dry {
		return chosen
	}
	var assumed []term
	for _, number := range w.Assumed(w.layout, w.pid, e) {
		if number == 0 {
			assumed = append(assumed, w.literal(0))
		} else {
			assumed = append(assumed, w.channels[number-1])
		}
	}
	return w.list(chosen, w.bag(assumed...))
}

// fieldOf names the sort of one field of a channel.
type fieldOf struct {
	number int32
	index  int
}

func (d *description) fieldSort(c *machine.Channel, i int) *sort {
	return d.sortOf(fieldOf{c.Number, i}, c.Decl.Fields[i])
}

func (w *walk) field(c *machine.Channel, i int) value {
	return holding(w.make(field, int64(i)), w.fieldSort(c, i))
}

func (w *walk) send(m *model.Message) term {
	values, errors := make([]value, len(m.Fields)), make([]term, len(m.Fields))
	for i, f := range m.Fields {
		values[i], errors[i] = w.value(f.Value), w.errorsOf(f.Value)
	}
	return w.list(w.literal(len(m.Fields)), w.list(errors...), w.onChannel(m.Channel, writes, func(c *machine.Channel) term {
		var parts []term
		for i, v := range values[:min(len(values), len(c.Decl.Fields))] {
			if tracked := w.View.Tracked; tracked != nil && c.Decl.Fields[i].Kind != model.Chan && (tracked.Fields[m] == nil || !tracked.Fields[m][i]) {
				v = constantOf(0)
			}
			part := w.into(w.fieldSort(c, i), v)
			if m.Sorted && w.Waived != SortedSend {
				part = w.list(part, w.integer(v), w.integer(w.field(c, i)))
			}
			parts = append(parts, part)
		}
		return w.list(parts...)
	}))
}

// receive is also for a poll, which has no edge.
func (w *walk) receive(m *model.Message, e *model.Edge) term {
	wanted, how := make([]value, len(m.Fields)), reads
	for i, f := range m.Fields {
		if f.Value != nil {
			wanted[i] = w.value(f.Value)
		}
	}
	if e != nil {
		how = writes
	}
	chosen := w.onChannel(m.Channel, how, func(c *machine.Channel) term {
		if machine.Misuse(m, e, c.Decl, c.Capacity) != machine.NoFault {
			w.failures++
		}
		var parts []term
		for i, f := range m.Fields[:min(len(m.Fields), len(c.Decl.Fields))] {
			switch {
			case f.Value != nil:
				parts = append(parts, w.make(operator, int64(model.OpEq), w.integer(w.calculate(model.OpEq, w.field(c, i), wanted[i]))))
			case f.Target != nil && e != nil && w.keeps(e, variableOf(w.pid, f.Target.Var)):
				parts = append(parts, w.into(w.sortOf(variableOf(w.pid, f.Target.Var), f.Target.Var.Type), w.field(c, i)))
			default:
				parts = append(parts, w.list())
			}
		}
		return w.list(parts...)
	})
	parts := []term{w.literal(int(flags(m.Random, m.Copy))), chosen}
	for _, f := range m.Fields {
		target := w.list()
		if f.Target != nil && e != nil {
			if v := variableOf(w.pid, f.Target.Var); w.keeps(e, v) {
				target = w.make(store, 0, w.reference(v, f.Target.Args, writes))
				w.forget(v)
			} else {
				target = w.discard(f.Target)
			}
		}
		parts = append(parts, target)
	}
	return w.list(parts...)
}

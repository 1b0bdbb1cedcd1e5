package machine

import (
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/model"
)

// storeWatched stores the fields of a message, and fails unless Spin can take that back. Spin keeps
// only the old values of the targets. It evaluates the receive again after the stores, to find the
// channel, the message and the places of those values (pangen4.c, undostmnt).
func (r *Runner) storeWatched(e *model.Edge, c *Channel, values []int32) {
	m, base, right := e.Message, len(r.places), true
	slotOf := func(target *model.Expr) int {
		slots, _, _ := r.locate(target)
		return slots.First
	}
	for _, f := range m.Fields {
		if r.places = append(r.places, noPlace); f.Target != nil {
			r.places[len(r.places)-1] = slotOf(f.Target)
		}
	}
	for i, f := range m.Fields {
		if f.Target != nil {
			right = right && slotOf(f.Target) == r.places[base+i]
			r.store(f.Target, values[i])
		}
	}
	failure := r.failure
	for i, f := range m.Fields {
		back := values[i]
		switch {
		case f.Target != nil:
			right = right && slotOf(f.Target) == r.places[base+i]
			last := i // of the fields that go to this place
			for j, slot := range r.places[base:] {
				if slot == r.places[base+i] {
					last = j
				}
			}
			back = f.Target.Var.Type.Truncate(values[last])
		case f.Value != nil:
			back = r.eval(f.Value)
		}
		right = right && (m.Copy || c.Decl.Fields[i].Truncate(back) == values[i] && !r.unknown(back) && !r.unknown(values[i]))
	}
	right = right && (m.Copy || r.channelValue(m.Channel) == c.Number) && r.failure == failure
	if r.places, r.failure = r.places[:base], failure; !right {
		r.fail(PutBackWrongly, &e.Span)
	}
}

// mayHaveMoved reports whether Spin may have tried another option of the current process, or of the
// claim, before it evaluates the expression.
func (r *Runner) mayHaveMoved(e *model.Expr) bool {
	if r.process == nil {
		return true
	}
	later := false
	for i, option := range r.Location(r.pid).Edges {
		option.Walk(func(x *model.Expr) { later = later || x == e && (i > 0 || len(option.Yields) > 0) })
	}
	return later
}

// onlyElseMoves finds a process whose else Spin's enabled() judges by whether the one who asks
// has moved already (pangen1.h, do_transit: o_pm&1).
func (r *Runner) onlyElseMoves(pid int) bool {
	edges := r.Location(pid).Edges
	others := slices.DeleteFunc(slices.Clone(edges), func(e *model.Edge) bool { return e.Action == model.Else && !e.InDStep })
	if len(others) == len(edges) {
		return false
	}
	asker := r.pid
	r.probing++
	r.become(pid)
	answer := r.anyExecutable(others)
	r.become(asker)
	r.probing--
	return answer == No
}

// Offers returns the rendezvous sends that Spin tries in this state, whether or not anyone receives them.
func (r *Runner) Offers() (steps []Step) {
	t := r.turn()
	for pid := range r.processes {
		if t.kind != atRest && (t.kind != inAtomic || pid != t.pid) {
			continue
		}
		for _, e := range r.Location(pid).Edges {
			if e.Action != model.Send || e.InDStep {
				continue
			}
			if can, failure := r.Takeable(pid, e); can == Yes && failure.Fault == NoFault && r.channel(e.Message.Channel).Capacity == 0 {
				steps = append(steps, Step{Sure: true, Pid: pid, Place: noPlace, Edge: e})
			}
		}
	}
	return steps
}

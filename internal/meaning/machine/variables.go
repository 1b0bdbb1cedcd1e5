package machine

import "github.com/chanopt/chanopt/internal/meaning/model"

// Slots returns the slots that a reference to a variable may denote for a process: one, unless
// an index is unknown. It reports false if it denotes none.
func (r *Runner) Slots(pid int, e *model.Expr) (Range, bool) {
	r.enter(pid)
	slots, _, ok := r.locate(e)
	return slots, ok
}

// locate resolves a reference. An index that is unknown makes it inexact, and may be out of range.
func (r *Runner) locate(e *model.Expr) (slots Range, exact, ok bool) {
	owner, indices := r.process, e.Args
	if e.Op == model.OpRemoteVar {
		if owner, indices = r.remote(e), indices[1:]; owner == nil {
			return Range{}, false, false
		}
	}
	first, last := 0, 0
	exact, ok = true, true
	for _, segment := range e.Var.Path {
		if segment.Len == 0 {
			continue
		}
		index := r.eval(indices[0])
		indices = indices[1:]
		low, high := int(index), int(index)
		if index < 0 || low >= segment.Len {
			if !r.unknown(index) || !r.view.Harmless[e] {
				r.fail(BadIndex, &e.Span)
			}
			low, high, exact = 0, segment.Len-1, false
			ok = ok && r.unknown(index)
		}
		first, last = first*segment.Len+low, last*segment.Len+high
	}
	base := owner.FirstSlot(e.Var)
	return Range{base + first, base + last}, exact, ok
}

func (r *Runner) load(e *model.Expr) int32 {
	if e.Op == model.OpRemoteVar && r.view.Alone {
		r.evalAll(e.Args)
		return Unknown
	}
	slots, exact, ok := r.locate(e)
	if !ok {
		return 0
	}
	r.reads(slots.First, slots.Last)
	if !exact || !r.view.tracks(e.Var) {
		return r.view.untracked()
	}
	return r.state[slots.First]
}

func (r *Runner) store(target *model.Expr, value int32) {
	slots, exact, ok := r.locate(target)
	if !ok {
		return
	}
	r.writes(slots.First, slots.Last)
	if !r.view.tracks(target.Var) {
		return
	}
	if exact {
		r.Set(slots.First, r.truncate(target.Var.Type, value))
		return
	}
	for slot := slots.First; slot <= slots.Last; slot++ {
		r.Set(slot, Unknown)
	}
}

func (r *Runner) truncate(t model.Type, value int32) int32 {
	if r.unknown(value) {
		return Unknown
	}
	return t.Truncate(value)
}

func (r *Runner) evalAll(exprs []*model.Expr) {
	for _, e := range exprs {
		r.eval(e)
	}
}

// initialise gives the globals, or the locals of the process just made, their first values.
func (r *Runner) initialise(vars []*model.Var, created []*model.Channel) {
	for i, c := range created {
		if r.view.tracks(c.Var) {
			number := len(r.channels) - len(created) + i + 1
			r.Set(r.process.FirstSlot(c.Var)+c.Element, int32(number))
		}
	}
	for _, v := range vars {
		for i := 0; i < v.Size && len(v.Init) > 0; i++ {
			value := r.valueFor(v.Type, v.Init[i%len(v.Init)])
			if r.view.tracks(v) {
				r.Set(r.process.FirstSlot(v)+i, r.truncate(v.Type, value))
			}
		}
	}
}

func (r *Runner) reset(p *Process, dead []*model.Var) {
	for _, v := range dead {
		for slot, end := p.FirstSlot(v), p.FirstSlot(v)+v.Size; slot < end; slot++ {
			r.Set(slot, 0)
		}
	}
}

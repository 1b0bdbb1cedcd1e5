package claim

import (
	"slices"

	"github.com/chanopt/chanopt/internal/model"
)

// maxLocals bounds the slots of a claim's own variables, which every state of the unfolding copies.
const maxLocals = 256

// locals are the values of a never claim's own variables, by slot. They are never changed in place.
type locals []int32

func initialLocals(body *model.Proctype) (locals, error) {
	if len(body.Channels) > 0 {
		return nil, &UnsupportedError{body.Channels[0].Span, "the claim has a channel of its own"}
	}
	if body.LocalSize > maxLocals {
		return nil, &UnsupportedError{body.Span, "the claim has too many variables of its own"}
	}
	values := make(locals, body.LocalSize)
	for _, v := range body.Locals {
		for i := 0; i < v.Size && len(v.Init) > 0; i++ {
			if err := values.set(v, v.Offset+i, v.Init[i%len(v.Init)]); err != nil {
				return nil, err
			}
		}
	}
	return values, nil
}

func (l locals) set(v *model.Var, slot int, value *model.Expr) error {
	folded := fold(value, l)
	if folded.Op != model.OpConst {
		return &UnsupportedError{value.Span, "the claim's variable " + v.Name + " depends on the model"}
	}
	l[slot] = v.Type.Truncate(folded.Value)
	return nil
}

func (l locals) after(stores []model.Store) (locals, error) {
	for _, s := range stores {
		if s.Target == nil {
			continue
		}
		v := s.Target.Var
		if v.Owner == nil {
			return nil, &UnsupportedError{s.Target.Span, "the claim assigns to the global variable " + v.Name}
		}
		slot, ok := slotOf(v, foldAll(s.Target.Args, l))
		if !ok {
			return nil, &UnsupportedError{s.Target.Span, "the index of the claim's variable " + v.Name + " is out of range or depends on the model"}
		}
		l = slices.Clone(l)
		if err := l.set(v, slot, s.Value); err != nil {
			return nil, err
		}
	}
	return l, nil
}

// slotOf fails unless every index is a constant within its array.
func slotOf(v *model.Var, indices []*model.Expr) (int, bool) {
	element := 0
	for i, length := range v.Dims() {
		index := indices[i]
		if index.Op != model.OpConst || index.Value < 0 || int(index.Value) >= length {
			return 0, false
		}
		element = element*length + int(index.Value)
	}
	return v.Offset + element, true
}

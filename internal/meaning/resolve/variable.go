package resolve

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/text/ast"
)

// timing says how a variable gets its first value.
type timing uint8

const (
	opening   timing = iota // from its initialiser, when its owner is created
	parameter               // from a run
	late                    // from a step: it is declared after a statement
)

// variable declares a variable in the innermost scope.
func (r *resolver) variable(decl *ast.VarDecl, d *ast.Declarator, when timing) *symbol {
	m := r.member(decl, d)
	if !r.fits(m) {
		m = &member{name: m.name, span: m.span, basic: basicTypes["int"], broken: true}
	}
	m.late = when == late
	s := &symbol{kind: model.VariableName, member: m, vars: r.allocate(m)}
	r.declare(d.Name, s)
	r.checkVariableName(d.Name)
	for _, v := range s.vars {
		v.Hidden, v.Exclusive = decl.Visibility == "hidden", decl.Visibility == "local"
		if when == parameter || when == late && m.structure == nil {
			v.Init = nil
		}
	}
	if decl.Visibility == "hidden" {
		r.hide(s)
	}
	if when != parameter {
		r.createChannels(m, s.vars, 0)
	}
	return s
}

// fits takes the room for a variable, or reports that there is none.
func (r *resolver) fits(m *member) bool {
	n := m.size()
	channels := r.channels
	if r.current != nil {
		channels = len(r.program.Channels) + len(r.current.proctype.Channels)
	}
	switch {
	case n.channels > 0 && channels+n.channels > maxChannels:
		r.errorf(m.span, "`%s` makes too many channels: Spin allows %d", m.name, maxChannels)
	case n.slots > int(r.slots):
		r.errorf(m.span, "`%s` is too large: the variables and channels of a model may hold %d values in all", m.name, maxSlots)
	case n.leaves > int(r.variables):
		r.errorf(m.span, "`%s` is one too many: a model may have %d variables and fields", m.name, maxVariables)
	case r.spendLinks(m.pathLinks(), m.span):
		r.slots.spend(n.slots)
		r.variables.spend(n.leaves)
		if r.current == nil {
			r.channels += n.channels
		} else {
			r.current.size += n.slots
		}
		return true
	}
	return false
}

func (r *resolver) hide(s *symbol) {
	switch m := s.member; {
	case r.current != nil:
		r.errorf(m.span, "only a global variable can be hidden")
	case m.structure != nil:
	case isBit(m.basic):
		r.errorf(m.span, "a `bit` or `bool` cannot be hidden; make `%s` a `byte`", m.name)
	case m.basic.Kind == model.Chan:
		r.errorf(m.span, "a channel cannot be hidden")
	case m.basic.Kind == model.Unsigned:
		s.vars[0].Type.Bits = 8 // Spin makes it a byte
	}
}

// allocate makes a variable for each leaf of m. The second local called i is named i#2.
func (r *resolver) allocate(m *member) []*model.Var {
	name := m.name
	if b := r.current; b != nil {
		if b.localNames[m.name]++; b.localNames[m.name] > 1 {
			name += "#" + strconv.Itoa(b.localNames[m.name])
		}
	}
	vars := appendLeaves(nil, m, model.Var{Name: name, Size: 1, Span: m.span})
	for _, v := range vars {
		v.ID = len(r.program.Vars)
		r.program.Vars = append(r.program.Vars, v)
		if r.current == nil {
			r.program.Globals = append(r.program.Globals, v)
		} else {
			v.Owner = r.current.proctype
			v.Owner.Locals = append(v.Owner.Locals, v)
		}
	}
	return vars
}

// appendLeaves appends the leaves of m. So far v describes what is around m, and names m.
func appendLeaves(vars []*model.Var, m *member, v model.Var) []*model.Var {
	v.Path = append(slices.Clip(v.Path), model.Segment{Name: m.name, Len: m.length})
	v.Size *= m.elements()
	if m.structure == nil {
		v.Type, v.Init = m.basic, m.init
		return append(vars, &v)
	}
	for _, f := range m.structure.fields {
		inner := v
		inner.Name += "." + f.name
		vars = appendLeaves(vars, f, inner)
	}
	return vars
}

// createChannels creates the channels of m, element by element. The arrays around m stand at outer.
func (r *resolver) createChannels(m *member, vars []*model.Var, outer int) {
	if m.size().channels == 0 {
		return
	}
	channels := &r.program.Channels
	if r.current != nil {
		channels = &r.current.proctype.Channels
	}
	for i := range m.elements() {
		element := outer*m.elements() + i
		if b := m.buffer; b != nil {
			*channels = append(*channels, &model.Channel{Var: vars[0], Element: element, Capacity: b.capacity, Fields: b.fields, Span: b.span})
			continue
		}
		for _, f := range m.structure.fields {
			r.createChannels(f, vars[f.firstLeaf:], element)
		}
	}
}

// layOut gives variables their slots and channels their numbers.
func (r *resolver) layOut() {
	p := r.program
	slices.SortStableFunc(p.Globals, func(a, b *model.Var) int { return cmp.Compare(rank(a), rank(b)) })
	slices.SortStableFunc(p.Channels, func(a, b *model.Channel) int { return cmp.Compare(rank(a.Var), rank(b.Var)) })
	p.GlobalSize = assignOffsets(p.Globals)
	channels := slices.Clone(p.Channels)
	for _, t := range p.Proctypes {
		t.LocalSize = assignOffsets(t.Locals)
		channels = append(channels, t.Channels...)
	}
	for i, c := range channels {
		c.ID = i
	}
}

// rank orders the globals as Spin's verifier initialises them: by type, structs last.
func rank(v *model.Var) int {
	ranks := [...]int{
		model.Unsigned: 0, model.Bit: 1, model.Bool: 1, model.Byte: 2, model.Pid: 2,
		model.Chan: 3, model.Mtype: 4, model.Short: 5, model.Int: 6,
	}
	if len(v.Path) > 1 {
		return len(ranks)
	}
	return ranks[v.Type.Kind]
}

func assignOffsets(vars []*model.Var) (size int) {
	for _, v := range vars {
		v.Offset = size
		size += v.Size
	}
	return size
}

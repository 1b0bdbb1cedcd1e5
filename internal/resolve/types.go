package resolve

import (
	"slices"

	"github.com/chanopt/chanopt/internal/ast"
	"github.com/chanopt/chanopt/internal/model"
	"github.com/chanopt/chanopt/internal/source"
)

// member is a declared variable or field, before it is given slots.
type member struct {
	name      string
	span      source.Span
	length    int // 0 unless it is an array
	basic     model.Type
	structure *structure // nil for a basic type
	init      []*model.Expr
	buffer    *buffer // what each element creates
	firstLeaf int     // of a field, among the leaves of its structure
	broken    bool    // its declaration has an error, so its uses report none
}

// structure is a typedef.
type structure struct {
	name   string
	fields []*member
	byName map[string]*member
	size
	depth int
}

// size is what a value takes. Each count stops growing just above its limit.
type size struct{ leaves, slots, channels int }

// buffer is [capacity] of { fields }.
type buffer struct {
	capacity int
	fields   []model.Type
	only     *structure // the type of the message, if that is one struct
	span     source.Span
}

func capped(a, b int) int { return int(min(int64(a)*int64(b), MaxSlots+1)) }

func (m *member) elements() int { return max(m.length, 1) }

func (m *member) size() size {
	one := size{leaves: 1, slots: 1}
	switch {
	case m.structure != nil:
		one = m.structure.size
	case m.buffer != nil:
		one.channels = 1
		one.slots += capped(m.buffer.capacity, len(m.buffer.fields))
	}
	return size{one.leaves, capped(one.slots, m.elements()), capped(one.channels, m.elements())}
}

var basicTypes = map[string]model.Type{
	"bit":      {Kind: model.Bit, Bits: 1},
	"bool":     {Kind: model.Bool, Bits: 1},
	"byte":     {Kind: model.Byte, Bits: 8},
	"pid":      {Kind: model.Pid, Bits: 8},
	"short":    {Kind: model.Short, Bits: 16},
	"int":      {Kind: model.Int, Bits: 32},
	"unsigned": {Kind: model.Unsigned, Bits: 16},
	"mtype":    {Kind: model.Mtype, Bits: 8},
	"chan":     {Kind: model.Chan, Bits: 8},
}

func isBit(t model.Type) bool { return t.Kind == model.Bit || t.Kind == model.Bool }

// typed returns a nameless scalar of the given type.
func (r *resolver) typed(t *ast.Type) *member {
	m := &member{basic: basicTypes["int"], broken: true}
	if t == nil {
		return m
	}
	if basic, ok := basicTypes[t.Name]; ok {
		m.basic, m.broken = basic, false
		if t.Subtype != nil {
			m.basic.Subtype = t.Subtype.Name
		}
	} else if s := r.find(r.globals, &ast.Ident{Extent: t.Extent, Name: t.Name}, model.TypedefName); s != nil && s.structure != nil {
		m.structure, m.broken = s.structure, false
	}
	return m
}

// member resolves one name of a declaration.
func (r *resolver) member(decl *ast.VarDecl, d *ast.Declarator) *member {
	m := r.typed(decl.Type)
	m.name, m.span = d.Name.Name, d.Name.Span()
	if d.Len != nil {
		m.length = r.arrayLength(d)
		if isBit(m.basic) && m.structure == nil {
			m.basic.Bits = 8
		}
	}
	r.width(m, d)
	switch {
	case m.broken:
	case d.Chan != nil && (m.structure != nil || m.basic.Kind != model.Chan):
		r.errorf(d.Chan.Span(), "`%s` is not a `chan`, so it cannot create a channel", m.name)
	case d.Chan != nil:
		m.buffer = r.buffer(d)
	case m.structure != nil:
		r.expr(d.Init) // Spin ignores the initialiser of a struct
	case d.Init != nil:
		m.init = []*model.Expr{r.expr(d.Init)}
		r.checkSubtype(m, m.init[0])
	case len(d.InitList) > 0:
		m.init = r.initList(m, d)
	}
	return m
}

func (r *resolver) arrayLength(d *ast.Declarator) int {
	n, ok := r.count(d.Len)
	if _, named := d.Len.(*ast.Ident); named && ok && n <= 0 {
		return 8 // what Spin takes for a variable without a positive initialiser
	}
	if ok && n <= 0 {
		r.errorf(d.Len.Span(), "the array `%s` needs at least one element, not %d", d.Name.Name, n)
	}
	return max(n, 1)
}

func (r *resolver) width(m *member, d *ast.Declarator) {
	unsigned := m.structure == nil && m.basic.Kind == model.Unsigned
	switch {
	case unsigned && d.Bits == nil:
		r.errorf(m.span, "an `unsigned` needs a width, as in `unsigned %s : 4`", m.name)
	case unsigned:
		bits, ok := r.constant(d.Bits)
		if ok && (bits < 1 || bits > 31) {
			r.errorf(d.Bits.Span(), "the width of `%s` must be from 1 to 31", m.name)
		}
		m.basic.Bits = uint8(bits)
	case d.Bits != nil && !m.broken:
		r.errorf(d.Bits.Span(), "only an `unsigned` can have a width")
	}
}

// initList returns one value per element. Spin repeats the last, and ignores what is left over.
func (r *resolver) initList(m *member, d *ast.Declarator) []*model.Expr {
	if m.length == 0 {
		r.errorf(d.Span(), "`%s` is not an array, so it cannot start as a list", m.name)
	}
	var values []*model.Expr
	for _, x := range d.InitList {
		values = append(values, r.expr(x))
		r.constant(x)
	}
	if m.length > MaxSlots {
		return nil // and the array is refused
	}
	if !r.graph.spend(m.length) {
		r.errorf(d.Span(), "`%s` is too large: the lists of a model may have %d values in all", m.name, MaxGraph)
		return nil
	}
	for len(values) < m.length {
		values = append(values, values[len(values)-1])
	}
	return values[:min(len(values), m.elements())]
}

func (r *resolver) buffer(d *ast.Declarator) *buffer {
	b := &buffer{span: d.Span()}
	if b.capacity, _ = r.constant(d.Chan.Capacity); b.capacity < 0 {
		r.errorf(d.Chan.Capacity.Span(), "a capacity cannot be negative")
		b.capacity = 0
	}
	for _, t := range d.Chan.Fields {
		field := r.typed(t)
		if len(b.fields)+field.size().slots > MaxFields {
			r.errorf(t.Span(), "the messages of `%s` are too large: one may have %d fields", d.Name.Name, MaxFields)
			break
		}
		b.fields = r.appendFields(b.fields, field, d.Chan.Span())
		if len(d.Chan.Fields) == 1 {
			b.only = field.structure
		}
	}
	if len(b.fields) == 1 && isBit(b.fields[0]) {
		b.fields[0].Bits = 8
	}
	r.widestMessage = max(r.widestMessage, len(b.fields))
	return b
}

// appendFields spreads a member over the fields of a message.
func (r *resolver) appendFields(fields []model.Type, m *member, at source.Span) []model.Type {
	if m.structure != nil {
		if m.length > 0 {
			r.errorf(at, "a message cannot hold `%s`, an array of structs", m.name)
		}
		for _, f := range m.structure.fields {
			fields = r.appendFields(fields, f, at)
		}
		return fields
	}
	t := m.basic
	if t.Kind == model.Unsigned {
		r.errorf(at, "a message cannot hold an `unsigned`")
	}
	if isBit(t) {
		t.Bits = 1 // also for an element of an array
	}
	return append(fields, slices.Repeat([]model.Type{t}, m.elements())...)
}

func (r *resolver) typedef(t *ast.Typedef) {
	if t.Name == nil {
		return
	}
	s := &structure{name: t.Name.Name, byName: map[string]*member{}, depth: 1}
	for _, decl := range t.Fields {
		if decl.Visibility == "hidden" {
			r.errorf(decl.Span(), "only a global variable can be hidden")
		}
		for _, d := range decl.Vars {
			r.field(s, decl, d)
		}
	}
	switch {
	case s.slots > MaxSlots || s.leaves > MaxVariables:
		r.errorf(t.Name.Span(), "the typedef `%s` is too large: a model may have %d values in %d variables and fields",
			s.name, MaxSlots, MaxVariables)
		s = nil
	case s.depth > MaxNesting:
		r.errorf(t.Name.Span(), "the typedef `%s` is nested more than %d deep", s.name, MaxNesting)
		s = nil
	case len(s.fields) == 0 || slices.ContainsFunc(s.fields, func(f *member) bool { return f.broken }):
		s = nil // its error has been reported
	}
	r.declare(t.Name, &symbol{kind: model.TypedefName, structure: s})
}

func (r *resolver) field(s *structure, decl *ast.VarDecl, d *ast.Declarator) {
	if d == nil || d.Name == nil {
		return
	}
	m := r.member(decl, d)
	r.refer(d.Name, model.FieldName, m.span)
	if earlier := s.byName[m.name]; earlier != nil {
		r.errorf(m.span, "`%s` already has a field `%s`", s.name, m.name)
		r.note(earlier.span, "this is the first")
		return
	}
	m.firstLeaf = s.leaves
	s.fields, s.byName[m.name] = append(s.fields, m), m
	n := m.size()
	s.size = size{capped(s.leaves+n.leaves, 1), capped(s.slots+n.slots, 1), capped(s.channels+n.channels, 1)}
	if m.structure != nil {
		s.depth = max(s.depth, m.structure.depth+1)
	}
}

// mtypes numbers the names of one declaration from its last to its first, after those before.
func (r *resolver) mtypes(d *ast.MtypeDecl) {
	subtype := ""
	if d.Subtype != nil {
		subtype = d.Subtype.Name
	}
	names := r.program.Mtypes[subtype]
	total := len(names) + len(d.Names)
	for i, name := range d.Names {
		r.declare(name, &symbol{kind: model.MtypeName, value: int32(total - i), subtype: subtype})
	}
	for _, name := range slices.Backward(d.Names) {
		names = append(names, name.Name)
	}
	if total > maxMtypes {
		r.errorf(d.Span(), "an mtype may have %d names, and this makes %d", maxMtypes, total)
	}
	r.program.Mtypes[subtype] = names
}

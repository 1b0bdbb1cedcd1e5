package resolve

import (
	"fmt"
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/text/ast"
	"github.com/chanopt/chanopt/internal/text/source"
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
	late      bool    // it is declared after a statement
	broken    bool    // its declaration has an error, so its uses report none
}

// size is what a value takes. Each count stops growing just above its limit.
type size struct{ leaves, slots, channels int }

func capped(a, b int) int { return int(min(int64(a)*int64(b), maxSlots+1)) }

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

// path returns the links that the longest path from m to a leaf takes: one for each name, and more for a long one.
func (m *member) path() int {
	const bytesPerLink = 32
	links := 1 + len(m.name)/bytesPerLink
	if m.structure != nil {
		links += m.structure.path
	}
	return links
}

// pathLinks bounds the links that the paths of all the leaves of m take.
func (m *member) pathLinks() int { return m.size().leaves * m.path() }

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
		r.structInit(m, d)
	case d.Init != nil:
		m.init = []*model.Expr{r.expr(d.Init)}
		r.checkSubtype(m, m.init[0])
	case len(d.InitList) > 0:
		m.init = r.initList(m, d)
	}
	return m
}

// structInit checks the initialiser of a struct, which Spin ignores.
func (r *resolver) structInit(m *member, d *ast.Declarator) {
	const cure = "give the fields their values in the typedef, or assign them"
	if d.InitList != nil && m.length == 0 {
		r.errorf(d.Span(), "the struct `%s` cannot start as a list; %s", m.name, cure)
		return
	}
	values := r.exprs(d.InitList...)
	if d.Init != nil {
		values = r.exprs(d.Init)
	}
	if slices.ContainsFunc(values, func(e *model.Expr) bool { return e.Op != model.OpConst || e.Value != 0 }) {
		r.ignore(d.Span(), "Spin ignores the initialiser of the struct `"+m.name+"`; "+cure)
	}
}

func (r *resolver) arrayLength(d *ast.Declarator) int {
	n, ok := r.count(d.Len)
	if name, named := d.Len.(*ast.Ident); named && ok && r.mtype(name) == nil {
		return r.namedLength(name, n)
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
	if m.length > 0 && len(values) > m.length {
		r.ignore(d.InitList[m.length].Span(), fmt.Sprintf("Spin ignores the values from here on, as `%s` has only %d", m.name, m.length))
	}
	if m.length > maxSlots {
		return nil // and the array is refused
	}
	if !r.spendLinks(m.length, d.Span()) {
		return nil
	}
	for len(values) < m.length {
		values = append(values, values[len(values)-1])
	}
	return values[:min(len(values), m.elements())]
}

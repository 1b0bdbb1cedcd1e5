package resolve

import (
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/text/ast"
)

// structure is a typedef.
type structure struct {
	name   string
	fields []*member
	byName map[string]*member
	size
	depth int
	path  int // the longest path to a leaf, in links
}

func (r *resolver) typedef(t *ast.Typedef) {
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
	case s.slots > maxSlots || s.leaves > maxVariables:
		r.errorf(t.Name.Span(), "the typedef `%s` is too large: a model may have %d values in %d variables and fields",
			s.name, maxSlots, maxVariables)
		s = nil
	case s.depth > maxTypedefNesting:
		r.errorf(t.Name.Span(), "the typedef `%s` is nested more than %d deep", s.name, maxTypedefNesting)
		s = nil
	case len(s.fields) == 0 || slices.ContainsFunc(s.fields, func(f *member) bool { return f.broken }):
		s = nil // its error has been reported
	}
	r.declare(t.Name, &symbol{kind: model.TypedefName, structure: s})
	r.checkGenerated(t.Name, true)
	r.checkNameInC(t.Name, verifierStructs.MatchString(t.Name.Name))
}

func (r *resolver) field(s *structure, decl *ast.VarDecl, d *ast.Declarator) {
	m := r.member(decl, d)
	r.refer(d.Name, model.FieldName, m.span)
	r.checkNameInC(d.Name, false)
	if earlier := s.byName[m.name]; earlier != nil {
		r.errorf(m.span, "`%s` already has a field `%s`", s.name, m.name).
			note(earlier.span, "this is the first")
		return
	}
	m.firstLeaf = s.leaves
	s.fields, s.byName[m.name] = append(s.fields, m), m
	n := m.size()
	s.size = size{capped(s.leaves+n.leaves, 1), capped(s.slots+n.slots, 1), capped(s.channels+n.channels, 1)}
	s.path = max(s.path, m.path())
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

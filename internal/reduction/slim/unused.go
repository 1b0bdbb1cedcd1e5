package slim

import (
	"slices"
	"strings"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
	"github.com/chanopt/chanopt/internal/text/ast"
	"github.com/chanopt/chanopt/internal/text/source"
)

// unusedDeclarations returns the changes that delete the variables which only cut statements name.
func (s *slicer) unusedDeclarations(cut map[*model.Edge]bool) (changes []*change) {
	// Both go by the text of the declared name, which all fields of a struct and all calls of an inline share.
	orphaned, used := map[source.Range]bool{}, map[source.Range]bool{}
	mark := func(set map[source.Range]bool) func(*model.Expr) {
		return func(x *model.Expr) {
			if x.Var != nil && x.Span != x.Var.Span {
				set[x.Var.Span.Range()] = true
			}
		}
	}
	for _, property := range s.program.Properties {
		property.Walk(mark(used))
	}
	for _, v := range s.program.Vars {
		used[v.Span.Range()] = used[v.Span.Range()] || v.Type.Kind == model.Chan || v.Owner != nil && s.setting.Keep.Proctype(v.Owner)
		for _, value := range v.Init {
			value.Walk(mark(used))
		}
	}
	for _, t := range s.program.Proctypes {
		t.Provided.Walk(mark(used))
		for _, h := range t.Hints {
			h.Channel.Walk(mark(used))
		}
		for _, e := range slices.Concat(t.Edges, t.Unreachable) {
			if cut[e] {
				e.Walk(mark(orphaned))
			} else {
				e.Walk(mark(used))
			}
		}
	}
	seen := map[source.Range]bool{}
	declare := func(d *ast.VarDecl) {
		if at, editable := spelled(d.Span()); editable && !seen[at] && s.draft.MayEdit(at.File) {
			seen[at] = true
			if c := without(d, at, func(v *ast.Declarator) bool { return orphaned[v.Name.Span().Range()] && !used[v.Name.Span().Range()] }); c != nil {
				changes = append(changes, c)
			}
		}
	}
	for _, unit := range s.draft.Tree.Units {
		if d, is := unit.(*ast.VarDecl); is {
			declare(d)
		}
	}
	s.each(func(u *part) bool {
		if u.declaration != nil {
			declare(u.declaration)
		}
		return s.stays[u.Range]
	})
	return changes
}

// without returns the change that takes some names out of a declaration, or nil.
func without(d *ast.VarDecl, whole source.Range, unused func(*ast.Declarator) bool) *change {
	if all(d.Vars, unused) {
		return (&stretch{parts: []*part{{Range: whole}}}).filledWith("")
	}
	var places []source.Range
	for _, v := range d.Vars {
		at, editable := spelledIn(v.Span(), whole)
		if places = append(places, at); !editable || at == whole {
			return nil
		}
	}
	c, kept := &change{at: d.Span()}, false
	for i, at := range places {
		switch {
		case !unused(d.Vars[i]):
			kept = true
			continue
		case kept:
			at.Start = places[i-1].End
		default:
			at.End = places[i+1].Start
		}
		c.edits = append(c.edits, rewrite.Replace(at, strings.Repeat("\n", strings.Count(at.Text(), "\n"))))
	}
	if c.edits == nil {
		return nil
	}
	return c
}

package rewrite

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/chanopt/chanopt/internal/ast"
	"github.com/chanopt/chanopt/internal/model"
	"github.com/chanopt/chanopt/internal/source"
)

// redeclaration is the new layout of each declarator of one list that creates channels.
type redeclaration struct {
	*catalog
	list    *ast.VarDecl
	plans   []*plan
	changed []*model.Channel
}

func (c *catalog) redeclarations(plans []*plan) []*redeclaration {
	var all []*redeclaration
	for _, p := range plans {
		if len(all) == 0 || all[len(all)-1].list != p.list {
			all = append(all, &redeclaration{catalog: c, list: p.list})
		}
		r := all[len(all)-1]
		if r.plans = append(r.plans, p); !p.onlyResized() || p.newCapacity() || p.newLength() {
			r.changed = append(r.changed, p.channels...)
		}
	}
	return all
}

// onlyResized reports whether nothing changes but the capacity and the length.
func (p *plan) onlyResized() bool {
	l := p.layouts[0]
	return len(l) == 1 && l[0].name == p.Name.Name && l[0].array == (p.Len != nil) && !l[0].tagged && l[0].fields == ""
}

func (p *plan) newCapacity() bool { return p.layouts[0][0].capacity != p.channels[0].Capacity }

func (p *plan) newLength() bool { return len(p.layouts[0][0].channels) != len(p.channels) }

// declarationWishes returns the wishes for the declarations, and edits for those that are unfolded.
func (c *catalog) declarationWishes(plans []*plan, unfolded map[source.Range]bool) (wishes []*wish, printed []Edit) {
	all, done := c.redeclarations(plans), map[source.Range]bool{}
	for _, r := range all {
		switch use := r.list.Span().Outermost(); {
		case done[use]:
		case unfolded[use]:
			printed, done[use] = append(printed, c.printUse(use, all)...), true
		case len(r.changed) > 0:
			wishes = append(wishes, r.wishes()...)
		}
	}
	return wishes, printed
}

func (r *redeclaration) wishes() []*wish {
	refusal := refuse(r.list.Span(), r.changed, "the text that declares `%s` also declares channels that must not change with it", r.changed[0].Var.Name)
	var wishes []*wish
	resize := func(x ast.Expr, size int) {
		wishes = append(wishes, &wish{span: x.Span(), redefine: true, refusal: refusal, edits: func(at source.Spelling) []Edit {
			return []Edit{replace(at.Range, strconv.Itoa(size))}
		}})
	}
	for _, p := range r.plans {
		if !p.onlyResized() {
			return []*wish{{span: r.list.Span(), edits: r.edits, refusal: refusal}}
		}
		if p.newLength() {
			resize(p.Len, len(p.layouts[0][0].channels))
		}
		if p.newCapacity() {
			resize(p.Chan.Capacity, p.layouts[0][0].capacity)
		}
	}
	return wishes
}

func (r *redeclaration) planOf(d *ast.Declarator) *plan {
	if i := slices.IndexFunc(r.plans, func(p *plan) bool { return p.Declarator == d }); i >= 0 {
		return r.plans[i]
	}
	return nil
}

// edits changes the list where it is spelled.
func (r *redeclaration) edits(at source.Spelling) []Edit {
	items, gone, spelled := make([]source.Range, len(r.list.Vars)), make([]bool, len(r.list.Vars)), true
	for i, d := range r.list.Vars {
		var ok bool
		items[i], ok = inside(d.Span(), at)
		p := r.planOf(d)
		gone[i], spelled = p != nil && len(p.layouts[0]) == 0, spelled && ok
	}
	if !slices.Contains(gone, false) {
		return r.deleteStatement(at.Range)
	}
	if !spelled {
		return nil
	}
	edits := r.deleteItems(items, gone)
	if edits == nil && slices.Contains(gone, true) {
		return nil
	}
	for i, d := range r.list.Vars {
		if p := r.planOf(d); p != nil && !gone[i] {
			more, ok := r.partsEdits(p, items[i], at)
			if !ok {
				return nil
			}
			edits = append(edits, more...)
		}
	}
	return edits
}

// partsEdits turns a declarator into its first part, and adds an edited copy for each further one.
func (r *redeclaration) partsEdits(p *plan, item source.Range, at source.Spelling) ([]Edit, bool) {
	separator := ", "
	if indent := linePrefix(at.Range); len(r.list.Vars) == 1 && at.Kind == source.Direct && isBlank(indent) {
		separator = ";\n" + indent + at.File.Text[at.Start:item.Start]
	}
	var edits []Edit
	for i, part := range p.layouts[0] {
		own, ok := r.partEdits(p.declaration, part, at)
		switch {
		case !ok:
			return nil, false
		case i == 0:
			edits = own
		default:
			edits = append(edits, insert(at.File, item.End, separator+edited(item, own)))
		}
	}
	return edits, true
}

func (r *redeclaration) partEdits(d *declaration, p *part, at source.Spelling) (edits []Edit, ok bool) {
	ok = true
	find := func(s source.Span) source.Range {
		found, spelled := inside(s, at)
		if ok = ok && spelled; !spelled {
			return at.Range
		}
		return found
	}
	if p.name != d.Name.Name {
		edits = append(edits, replace(find(d.Name.Span()), p.name))
	}
	switch {
	case d.Len == nil && p.array:
		edits = append(edits, insert(at.File, find(d.Name.Span()).End, fmt.Sprintf("[%d]", len(p.channels))))
	case d.Len != nil && !p.array:
		brackets := source.Range{File: at.File, Start: find(d.Name.Span()).End, End: skip(r.code[at.File], find(d.Len.Span()).End, blanks+"\n") + 1}
		edits = append(edits, replace(brackets, ""))
	case d.Len != nil && len(p.channels) != len(d.channels):
		edits = append(edits, replace(find(d.Len.Span()), strconv.Itoa(len(p.channels))))
	}
	if p.capacity != d.channels[0].Capacity {
		edits = append(edits, replace(find(d.Chan.Capacity.Span()), strconv.Itoa(p.capacity)))
	}
	if p.tagged || p.fields != "" {
		if braces := between(find(d.Chan.Open), find(d.Chan.Close)); ok {
			edits = append(edits, r.fieldEdits(braces, p.shape)...)
		}
	}
	return edits, ok
}

func (r *redeclaration) fieldEdits(braces source.Range, s shape) (edits []Edit) {
	code, types := r.codeIn(braces), braces
	types.Start, types.End = braces.Start+skip(code, 0, blanks+"\n"), braces.Start+len(strings.TrimRight(code, blanks+"\n"))
	comma := commaLike(code)
	if s.tagged {
		edits = append(edits, insert(types.File, types.Start, tagType+comma))
	}
	if s.fields != "" {
		edits = append(edits, replace(types, strings.ReplaceAll(s.fields, ", ", comma)))
	}
	return edits
}

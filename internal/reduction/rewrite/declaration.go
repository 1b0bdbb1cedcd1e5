package rewrite

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/chanopt/chanopt/internal/text/ast"
	"github.com/chanopt/chanopt/internal/text/source"
)

// declarationWishes returns the wishes for the declarations, and edits for those that are unfolded.
func (c *catalog) declarationWishes(plans []*plan, unfolded map[source.Range]bool) (wishes []*wish, printed []Edit) {
	done := map[source.Range]bool{}
	for _, p := range plans {
		switch use := p.list.Span().Outermost(); {
		case !unfolded[use]:
			wishes = append(wishes, c.redeclare(p.declaration, p.layouts[0])...)
		case !done[use]:
			printed, done[use] = append(printed, c.printUse(p.declaration, plans)...), true
		}
	}
	return wishes, printed
}

// redeclare wishes for just the sizes where it can, because a macro may stand for each.
func (c *catalog) redeclare(d *declaration, l layout) []*wish {
	refusal := refuse(d.list.Span(), d.channels, "the text that declares `%s` also declares channels that must not change with it", d.Name.Name)
	if len(l) != 1 || l[0].name != d.Name.Name || l[0].array != (d.Len != nil) || l[0].tagged || l[0].fields != "" {
		return []*wish{{span: d.list.Span(), refusal: refusal, edits: func(at source.Spelling) []Edit { return c.layoutEdits(d, l, at) }}}
	}
	var wishes []*wish
	resize := func(x ast.Expr, from, to int) {
		if from != to {
			wishes = append(wishes, &wish{span: x.Span(), redefine: true, refusal: refusal, edits: replacing(strconv.Itoa(to))})
		}
	}
	resize(d.Len, len(d.channels), len(l[0].channels))
	resize(d.Chan.Capacity, d.channels[0].Capacity, l[0].capacity)
	return wishes
}

func (d *declaration) keywords() string { return strings.TrimLeft(d.list.Visibility+" chan ", " ") }

// layoutEdits turns a declarator into its first part, and adds an edited copy for each further one.
func (c *catalog) layoutEdits(d *declaration, l layout, at source.Spelling) []Edit {
	if len(l) == 0 {
		var items []source.Span
		for _, v := range d.list.Vars {
			items = append(items, v.Span())
		}
		return c.deleteFrom(at, items, map[source.Span]bool{d.Span(): true})
	}
	item, spelled := inside(d.Span(), at)
	separator := "; " + d.keywords()
	if indent := linePrefix(at.Range); at.Kind == source.Direct && isBlank(indent) {
		separator = ";\n" + indent + d.keywords()
	}
	var edits []Edit
	for i, p := range l {
		own, ok := c.partEdits(d, p, at)
		switch {
		case !ok || !spelled:
			return nil
		case i == 0:
			edits = own
		default:
			edits = append(edits, Insert(at.File, item.End, separator+Edited(item, own)))
		}
	}
	return edits
}

func (c *catalog) partEdits(d *declaration, p *part, at source.Spelling) (edits []Edit, ok bool) {
	ok = true
	find := func(s source.Span) source.Range {
		found, spelled := inside(s, at)
		if ok = ok && spelled; !spelled {
			return at.Range
		}
		return found
	}
	if p.name != d.Name.Name {
		edits = append(edits, Replace(find(d.Name.Span()), p.name))
	}
	switch {
	case d.Len == nil && p.array:
		edits = append(edits, Insert(at.File, find(d.Name.Span()).End, fmt.Sprintf("[%d]", len(p.channels))))
	case d.Len != nil && !p.array:
		brackets := source.Range{File: at.File, Start: find(d.Name.Span()).End, End: skip(c.code[at.File], find(d.Len.Span()).End, blanks+"\n") + 1}
		edits = append(edits, Replace(brackets, ""))
	case d.Len != nil && len(p.channels) != len(d.channels):
		edits = append(edits, Replace(find(d.Len.Span()), strconv.Itoa(len(p.channels))))
	}
	if p.capacity != d.channels[0].Capacity {
		edits = append(edits, Replace(find(d.Chan.Capacity.Span()), strconv.Itoa(p.capacity)))
	}
	if p.tagged || p.fields != "" {
		if braces := between(find(d.Chan.Open), find(d.Chan.Close)); ok {
			edits = append(edits, c.fieldEdits(braces, p.shape)...)
		}
	}
	return edits, ok
}

func (c *catalog) fieldEdits(braces source.Range, s shape) (edits []Edit) {
	code, types := c.codeIn(braces), braces
	types.Start, types.End = braces.Start+skip(code, 0, blanks+"\n"), braces.Start+len(strings.TrimRight(code, blanks+"\n"))
	comma := commaLike(code)
	if s.tagged {
		edits = append(edits, Insert(types.File, types.Start, tagType+comma))
	}
	if s.fields != "" {
		edits = append(edits, Replace(types, strings.ReplaceAll(s.fields, ", ", comma)))
	}
	return edits
}

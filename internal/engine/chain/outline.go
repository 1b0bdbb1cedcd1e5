package chain

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/text/ast"
	"github.com/chanopt/chanopt/internal/text/source"
)

// An outline is a model without its layout, comments, macros, inlines and hints. Braces are no items, but
// are noted on each item that they enclose, since an edit may put them round any run of statements.

type form uint8

const (
	statement form = iota // one that holds no other
	label
	declaration // of one variable
	definition  // an mtype, a typedef, a formula or embedded C
	choice
	forLoop
	unless
	process
	claim // a never claim or a trace block
)

// grip says how firmly a pair of braces keeps control.
type grip uint8

const (
	loose grip = iota // plain braces, or a call of an inline
	atomic
	dStep
)

type brace struct {
	grip
	at source.Span
}

type item struct {
	form
	name   string // of what it declares
	head   string // its text, up to its parts
	parts  [][]*item
	braces []*brace // those around it within its own sequence, outermost first
	begins bool     // it is the first within a pair of braces
	node   ast.Node
	at     source.Span
	edge   *model.Edge // of a statement; nil for a jump
	key    string      // the text of it and its parts, without blanks and braces
	words  map[string]int
}

type outliner struct {
	edges map[source.Span]*model.Edge
	names map[source.Span]string // of the properties
}

func outline(tree *ast.File, p *model.Program) (units []*item) {
	o := outliner{map[source.Span]*model.Edge{}, map[source.Span]string{}}
	bodies := slices.Clone(p.Proctypes)
	for _, property := range p.Properties {
		if o.names[property.Span] = property.Name; property.Body != nil {
			bodies = append(bodies, property.Body)
		}
	}
	for _, t := range bodies {
		for _, e := range slices.Concat(t.Edges, t.Unreachable) {
			// Where a d_step is stuck, a guard that is never true borrows the span of a statement.
			if stuck := e.InDStep && e.From != nil && e.To == e.From && e.Action == model.Guard; !stuck || o.edges[e.Span] == nil {
				o.edges[e.Span] = e
			}
		}
	}
	for _, unit := range tree.Units {
		units = append(units, o.unit(unit)...)
	}
	return units
}

func (o outliner) unit(unit ast.Unit) []*item {
	it := &item{form: definition, head: spell(unit), node: unit, at: unit.Span()}
	switch unit := unit.(type) {
	case *ast.Inline:
		return nil
	case *ast.VarDecl:
		return declarations(unit, nil)
	case *ast.Typedef:
		it.name, it.head = unit.Name.Name, "typedef "+unit.Name.Name+" { "+spellAll(unit.Fields, "; ")+" }"
	case *ast.LTL:
		it.name = o.names[unit.Span()]
		it.head = "ltl " + it.name + " { " + spell(unit.Formula) + " }"
	case *ast.Proc:
		it.form, it.name, it.parts = process, "init", [][]*item{o.sequence(unit.Body.Stmts, nil)}
		it.head, _, _ = strings.Cut(unit.Span().To(unit.Body.Open).Expanded(), "{")
		if name, isClaim := o.names[unit.Span()]; isClaim {
			if it.form, it.name = claim, name; unit.Kind == ast.Never {
				it.head = "never " + name
			}
		} else if unit.Name != nil {
			it.name = unit.Name.Name
		}
	}
	return []*item{it.keyed()}
}

func declarations(d *ast.VarDecl, braces []*brace) (items []*item) {
	for _, v := range d.Vars {
		head := strings.TrimSpace(d.Visibility + " " + spell(d.Type) + " " + spell(v))
		items = append(items, (&item{form: declaration, name: v.Name.Name, head: head, braces: braces, node: v, at: v.Span()}).keyed())
	}
	return items
}

func (o outliner) sequence(stmts []ast.Stmt, braces []*brace) (items []*item) {
	for _, s := range stmts {
		items = append(items, o.statement(s, braces)...)
	}
	return items
}

func (o outliner) block(b *ast.Block, braces []*brace, g grip, at source.Span) []*item {
	items := o.sequence(b.Stmts, append(slices.Clip(braces), &brace{g, at}))
	if len(items) > 0 {
		items[0].begins = true
	}
	return items
}

func (o outliner) statement(s ast.Stmt, braces []*brace) []*item {
	it := &item{braces: braces, node: s, at: s.Span()}
	switch s := s.(type) {
	case *ast.Exclusive:
		return nil
	case *ast.VarDecl:
		return declarations(s, braces)
	case *ast.Block:
		return o.block(s, braces, loose, s.Span())
	case *ast.Call:
		return o.block(s.Body, braces, loose, s.Span())
	case *ast.Atomic:
		if s.DStep {
			return o.block(s.Body, braces, dStep, s.Span())
		}
		return o.block(s.Body, braces, atomic, s.Span())
	case *ast.Labeled:
		it.form, it.name, it.head = label, s.Label.Name, s.Label.Name+":"
		if s.Stmt == nil {
			return []*item{it.keyed(), (&item{head: "skip", braces: braces, node: s, at: s.Span(), edge: o.edges[s.Span()]}).keyed()}
		}
		return append([]*item{it.keyed()}, o.statement(s.Stmt, braces)...)
	case *ast.Choice:
		if it.form, it.head = choice, "if"; s.Loop {
			it.head = "do"
		}
		for _, option := range s.Options {
			it.parts = append(it.parts, o.sequence(option.Stmts, nil))
		}
	case *ast.For:
		if it.form, it.parts = forLoop, [][]*item{o.sequence(s.Body.Stmts, nil)}; s.In != nil {
			it.head = "for (" + spell(s.Var) + " in " + spell(s.In) + ")"
		} else {
			it.head = "for (" + spell(s.Var) + " : " + spell(s.From) + " .. " + spell(s.To) + ")"
		}
	case *ast.Unless:
		if labelled, is := s.Body.(*ast.Labeled); is && labelled.Stmt != nil { // Spin lifts it to a block around the whole
			whole := &ast.Block{Extent: s.Extent, Stmts: []ast.Stmt{&ast.Unless{Extent: s.Extent, Body: labelled.Stmt, Escape: s.Escape}}}
			return o.statement(&ast.Labeled{Extent: labelled.Extent, Label: labelled.Label, Stmt: whole}, braces)
		}
		it.form, it.parts = unless, [][]*item{o.side(s.Body), o.side(s.Escape)}
	default:
		it.head, it.edge = spellStatement(s), o.edges[s.Span()]
	}
	return []*item{it.keyed()}
}

// side outlines one side of an unless, whose plain braces are no state to Spin.
func (o outliner) side(s ast.Stmt) []*item {
	switch s := s.(type) {
	case *ast.Block:
		return o.sequence(s.Stmts, nil)
	case *ast.Call:
		return o.sequence(s.Body.Stmts, nil)
	}
	return o.statement(s, nil)
}

func spellStatement(s ast.Stmt) string {
	switch s := s.(type) {
	case *ast.Return:
		return spell(s.Target) + " = " + spell(s.Value)
	case *ast.Select: // Spin reads a range of bare numerals in another way, but not in an inline
		if slices.ContainsFunc(s.Span().Expansions(), func(x *source.Expansion) bool { return x.Kind == source.InlineBody }) {
			return "select (" + spell(s.Var) + " : (" + spell(s.From) + ") .. (" + spell(s.To) + "))"
		}
	}
	return spell(s)
}

func spell(n ast.Node) string { return n.Span().Expanded() }

func spellAll[N ast.Node](nodes []N, separator string) string {
	texts := make([]string, len(nodes))
	for i, n := range nodes {
		texts[i] = spell(n)
	}
	return strings.Join(texts, separator)
}

func squeezed(text string) string { return strings.ReplaceAll(text, " ", "") }

func (it *item) keyed() *item {
	var key strings.Builder
	key.WriteString(squeezed(it.head))
	for _, part := range it.parts {
		key.WriteString("\n::")
		for _, inner := range part {
			key.WriteString(inner.key + ";")
		}
		key.WriteString("\n")
	}
	it.key = key.String()
	return it
}

var word = regexp.MustCompile(`\w+`)

// vocabulary counts the names and numbers in an item.
func (it *item) vocabulary() map[string]int {
	if it.words == nil {
		it.words = map[string]int{}
		it.each(func(inner *item) {
			for _, w := range word.FindAllString(inner.head, -1) {
				it.words[w]++
			}
		})
	}
	return it.words
}

func (it *item) each(visit func(*item)) {
	visit(it)
	for _, inner := range slices.Concat(it.parts...) {
		inner.each(visit)
	}
}

func (it *item) has(test func(*item) bool) (found bool) {
	it.each(func(inner *item) { found = found || test(inner) })
	return found
}

func (it *item) does(action model.Action) bool { return it.edge != nil && it.edge.Action == action }

func (it *item) isJump() bool {
	switch it.node.(type) {
	case *ast.Goto, *ast.Break:
		return true
	}
	return false
}

// isFiller reports whether it is a skip, or a printf of nothing, as a slice leaves in the place of a statement.
func (it *item) isFiller() bool {
	return it.does(model.Guard) && !it.isJump() && isConstant(it.edge.Expr) && it.edge.Expr.Value != 0 || it.key == `printf("")`
}

func (it *item) isReset() bool {
	_, assigns := it.node.(*ast.Assign)
	return assigns && it.does(model.Assign) && it.edge.Stores[0].Target != nil && isConstant(it.edge.Stores[0].Value)
}

func (it *item) spawns() bool { return it.edge != nil && it.edge.Spawn != nil }

// acts reports whether it does more than to test, store and print data.
func (it *item) acts() bool {
	return it.spawns() || it.edge != nil && !slices.Contains([]model.Action{model.Guard, model.Else, model.Assign, model.Print}, it.edge.Action)
}

func (it *item) isMark() bool {
	return it.form == label && slices.ContainsFunc([]string{"end", "accept", "progress"}, func(mark string) bool { return strings.HasPrefix(it.name, mark) })
}

func (it *item) isChannel() bool {
	return it.form == declaration && slices.Contains(strings.Fields(it.head), "chan")
}

func isConstant(e *model.Expr) bool { return e != nil && e.Op == model.OpConst }

// text is how an answer names the item.
func (it *item) text() string { return cmp.Or(strings.TrimSpace(it.head), "unless") }

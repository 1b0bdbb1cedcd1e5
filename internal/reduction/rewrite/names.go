package rewrite

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/chanopt/chanopt/internal/text/ast"
	"github.com/chanopt/chanopt/internal/text/source"
)

// names knows every name of the text, and which of its mentions the syntax tree accounts for.
type names struct {
	// words are outside strings and comments, except comments that hold a claim. Skipped text counts.
	words map[string][]source.Range
	// parsed are the words that became a name in the tree, or that stand for a parameter.
	parsed map[source.Range]bool
	// expanded are the names after preprocessing, which ## may have made, with those in embedded C.
	expanded  map[string]bool
	inC       map[string]source.Span
	arguments []source.Range // of calls of inlines
}

var claimOpening = regexp.MustCompile(`\b(?:ltl|never)\b\s*\w*\s*\{`)

func (c *catalog) addNames() {
	c.names = names{
		words: map[string][]source.Range{}, parsed: map[source.Range]bool{},
		expanded: map[string]bool{}, inC: map[string]source.Span{},
	}
	for _, file := range c.files {
		c.addWords(source.Range{File: file}, c.code[file])
	}
	for _, comment := range c.tree.Comments {
		if claimOpening.MatchString(comment.Text()) {
			c.addWords(comment, comment.Text())
		}
	}
	for _, fragment := range c.program.EmbeddedC {
		code := fragment.Code
		if fragment.Keyword != "c_state" && fragment.Keyword != "c_track" { // those have their C in strings
			code = codeOf(code)
		}
		for _, word := range wordPattern.FindAllString(code, -1) {
			c.expanded[word], c.inC[word] = true, fragment.Span
		}
	}
	for _, m := range c.tree.Macros {
		for _, parameter := range m.Parameters {
			c.markParsed(parameter, m.Directive)
		}
	}
	c.tree.Inspect(func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Ident:
			c.expanded[n.Name] = true
			for _, at := range n.Span().Spellings() {
				c.parsed[at.Range] = true
			}
		case *ast.Inline:
			for _, parameter := range n.Params {
				c.markParsed(parameter.Name, n.Span().Outermost())
			}
		case *ast.Call:
			for _, argument := range n.Args {
				for _, at := range argument.Spellings() {
					c.arguments = append(c.arguments, at.Range)
				}
			}
		}
		return true
	})
}

func (c *catalog) addWords(from source.Range, text string) {
	for _, at := range wordPattern.FindAllStringIndex(text, -1) {
		word := text[at[0]:at[1]]
		c.words[word] = append(c.words[word], source.Range{File: from.File, Start: from.Start + at[0], End: from.Start + at[1]})
	}
}

func (c *catalog) markParsed(word string, in source.Range) {
	for _, at := range c.words[word] {
		if in.Contains(at) {
			c.parsed[at] = true
		}
	}
}

// pinned refuses to let a declaration's channels get other names while text that no edit follows
// names them: embedded C, skipped text, an unused macro, inline or argument, or a claim in a comment.
func (c *catalog) pinned(d *declaration) *Inexpressible {
	name := d.Name.Name
	at, found := c.inC[name]
	if i := slices.IndexFunc(c.words[name], func(r source.Range) bool { return !c.parsed[r] }); i >= 0 {
		at, found = c.words[name][i].Span(), true
	}
	if !found {
		return nil
	}
	return refuse(at, d.channels, "`%s` is also named here, in text that cannot be made to follow it", name)
}

// stranded refuses edits that leave an argument of an inline with a name that the layout no longer
// declares in that form. Spin resolves the argument even if the edited body does not use it.
func (c *catalog) stranded(d *declaration, l layout, edits []Edit) *Inexpressible {
	name := d.Name.Name
	if slices.ContainsFunc(l, func(p *part) bool { return p.name == name && (d.Len != nil || !p.array) }) {
		return nil
	}
	for _, at := range c.words[name] {
		passed := slices.ContainsFunc(c.arguments, func(argument source.Range) bool { return argument.Contains(at) })
		if passed && !slices.ContainsFunc(edits, func(e Edit) bool { return e.Range().Contains(at) }) {
			return refuse(at.Span(), d.channels, "`%s` is passed to an inline, and so must keep its name", name)
		}
	}
	return nil
}

// mark ends a new name that could otherwise be one of C's or Spin's.
const mark = "_ch"

var ownForm = regexp.MustCompile(`^my_|[a-z].*_\d+$|_(?:in|out|index|ch)$`)

// freshName returns a name like the wanted one that nothing else has.
//
// A name becomes a member of a struct in pan.c, where a keyword or a macro would break it. So it
// starts with a letter and has one of a few forms that no keyword of C, Promela or LTL has, nor any
// macro of the C library or of pan.c: those are in capitals, or have other endings. pan.c also makes
// a macro of P and the name of each proctype.
func (c *catalog) freshName(wanted string, taken func(string) bool) string {
	if strings.HasPrefix(wanted, "_") {
		wanted = "my" + wanted
	}
	if !ownForm.MatchString(wanted) {
		wanted += mark
	}
	name := wanted
	for n := 2; len(c.words[name]) > 0 || c.expanded[name] || name[0] == 'P' && c.expanded[name[1:]] || taken(name); n++ {
		name = wanted + "_" + strconv.Itoa(n)
	}
	return name
}

// FreshName returns a name like the wanted one that is not taken, and that the model does not have.
func (d *Draft) FreshName(wanted string, taken func(string) bool) string {
	return d.catalog().freshName(wanted, taken)
}

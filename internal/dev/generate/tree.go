package generate

import (
	"fmt"
	"slices"
	"strings"
)

// node is a piece of a model: some text, with a list of pieces inside it. The shrinker needs to
// know no more of Promela than that.
type node struct {
	open, close string
	separator   string // after each child but the last
	children    []*node
}

func line(format string, args ...any) *node { return &node{open: fmt.Sprintf(format, args...)} }

// sequence is statements between two brackets.
func sequence(open string, statements []*node, close string) *node {
	return &node{open: open, close: close, separator: ";", children: statements}
}

func (n *node) write(text *strings.Builder, indent string) {
	text.WriteString(n.open)
	for i, child := range n.children {
		if i > 0 {
			text.WriteString(n.separator)
		}
		if len(n.children) == 1 && len(child.children) == 0 || i == 0 && n.open == "::" {
			text.WriteString(" ")
		} else {
			text.WriteString("\n" + indent)
		}
		child.write(text, indent+"  ")
	}
	if n.close != "" {
		text.WriteString(" " + n.close)
	}
}

// smaller calls try with each tree that lacks one piece, or has a piece's contents in its place,
// until try returns true.
func (n *node) smaller(try func(*node) bool) bool {
	with := func(i int, replacement ...*node) bool {
		changed := *n
		changed.children = slices.Concat(n.children[:i], replacement, n.children[i+1:])
		return len(changed.children) > 0 && try(&changed)
	}
	for i := range slices.Backward(n.children) {
		if with(i) {
			return true
		}
	}
	for i, child := range n.children {
		if n.separator == ";" && child.open != "::" {
			for _, inner := range child.sequences() {
				if with(i, inner.children...) {
					return true
				}
			}
		}
		if child.smaller(func(replacement *node) bool { return with(i, replacement) }) {
			return true
		}
	}
	return false
}

// sequences returns the outermost sequences of statements in a piece.
func (n *node) sequences() (found []*node) {
	if n.separator == ";" {
		return []*node{n}
	}
	for _, child := range n.children {
		found = append(found, child.sequences()...)
	}
	return found
}

// Shrink returns a model for which still is true, and which no single cut makes smaller. The
// models that it tries need not be valid.
func Shrink(m Model, still func(Model) bool) Model {
	// After a cut, the search goes on from where it was: the cuts before that have just failed.
	for skip := 0; ; {
		tried := 0
		cut := m.tree.smaller(func(tree *node) bool {
			candidate := Model{m.Unchecked, tree}
			if tried++; tried <= skip || !still(candidate) {
				return false
			}
			m = candidate
			return true
		})
		switch {
		case cut:
			skip = tried - 1
		case skip == 0:
			return m
		default:
			skip = 0
		}
	}
}

// FromLines returns a model with a given text, which shrinks by whole lines.
func FromLines(text string) Model {
	tree := &node{}
	for l := range strings.Lines(text) {
		tree.children = append(tree.children, line("%s", strings.TrimSpace(l)))
	}
	return Model{tree: tree}
}

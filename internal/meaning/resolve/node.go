package resolve

import (
	"strings"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/text/source"
)

// A body is first made into nodes, one for each state that Spin numbers. Which of them become
// locations, and with which edges, depends on details that only this form keeps.
type nodeKind uint8

const (
	stepNode   nodeKind = iota // a basic statement
	jumpNode                   // goto or break
	joinNode                   // where options meet: after an if or an unless, before a do
	exitNode                   // after a do
	choiceNode                 // if or do
	unlessNode
	blockNode // braces, atomic or an inline
	dstepNode
	finalNode
)

type node struct {
	kind nodeKind
	region
	number int  // Spin's
	serial int  // Spin's among the nodes of all bodies
	keeps  bool // the process keeps control after this node
	next   *node
	edge   model.Edge  // what a step, jump, join or exit does; Text and Span for every kind
	parts  []*sequence // the options of a choice; the body of a block; the body and escape of an unless
	target *node       // of a jump
	exit   *node       // of a do
	labels []*label
	marks  marks
	guard  bool // it is the first statement of an option
}

// region is what encloses a node.
type region struct {
	atomic bool    // an atomic or a d_step
	dstep  *node   // the outermost d_step
	escape *escape // the innermost unless
	loop   *node   // the exit of the innermost do
	block  *model.Block
}

// escape is the right side of an unless.
type escape struct {
	first *node
	outer *escape
}

// sequence is a list of nodes, linked by next.
type sequence struct {
	region
	first, last *node
}

func (s *sequence) append(n *node) {
	if s.first == nil {
		s.first = n
	} else {
		s.last.next = n
	}
	s.last = n
}

func newNode(kind nodeKind, in region, text string, span source.Span) *node {
	return &node{kind: kind, region: in, keeps: in.atomic, edge: model.Edge{Text: text, Span: span}}
}

// newPass makes a node whose edge is always executable and does nothing.
func newPass(kind nodeKind, in region, text string, span source.Span) *node {
	n := newNode(kind, in, text, span)
	n.edge.Expr = constant(1, span)
	n.edge.Implicit = kind == joinNode || kind == exitNode
	return n
}

// isCompound reports whether the node only offers the first statements inside it.
func (n *node) isCompound() bool { return n.kind == choiceNode || n.kind == blockNode }

// isConstant reports whether the node is a condition that is just the given number.
func (n *node) isConstant(value int32) bool {
	e := n.edge.Expr
	return n.kind == stepNode && n.edge.Action == model.Guard && e.Op == model.OpConst && e.Value == value
}

// opening returns the node at which the sequence really begins.
func (s *sequence) opening() *node {
	n := s.first
	for {
		switch n.kind {
		case joinNode:
			n = n.next
		case unlessNode:
			n = n.parts[0].first
		default:
			return n
		}
	}
}

// release ends the atomicity of a sequence at its last node.
func (s *sequence) release() {
	last := s.last
	for last.kind == blockNode {
		last = last.parts[0].last
	}
	last.keeps = false
}

// marks are what the labels of a state say about it.
type marks uint8

const (
	endMark marks = 1 << iota
	acceptMark
	progressMark
)

func marksOf(label string) marks {
	switch {
	case strings.HasPrefix(label, "end"):
		return endMark
	case strings.HasPrefix(label, "accept"):
		return acceptMark
	case strings.HasPrefix(label, "progress"):
		return progressMark
	}
	return 0
}

package main

import (
	"math/rand/v2"
	"strings"

	"github.com/chanopt/chanopt/internal/reduction/rewrite"
	"github.com/chanopt/chanopt/internal/reduction/slim"
	"github.com/chanopt/chanopt/internal/text/ast"
	"github.com/chanopt/chanopt/internal/text/source"
)

// mutator makes edits that have the form of a kind, with no regard to whether they are right.
type mutator struct {
	*rand.Rand
	sequences [][]ast.Stmt
	sends     []*ast.Send
	targets   []string
}

func newMutator(r *rand.Rand, d *rewrite.Draft) *mutator {
	m := &mutator{Rand: r}
	d.Tree.Inspect(func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Proc:
			return n.Kind <= ast.Init
		case *ast.Block:
			m.sequences = append(m.sequences, n.Stmts)
		case *ast.Option:
			m.sequences = append(m.sequences, n.Stmts)
		case *ast.Send:
			m.sends = append(m.sends, n)
		case *ast.Assign:
			m.targets = append(m.targets, n.Target.Span().Text())
		case *ast.Receive:
			for _, arg := range n.Args {
				if ast.IsReference(arg) {
					m.targets = append(m.targets, arg.Span().Text())
				}
			}
		}
		return true
	})
	return m
}

func one[T any](r *rand.Rand, items []T) T { return items[r.IntN(len(items))] }

// edits returns nil if the model has no place for the kind.
func (m *mutator) edits(kind *slim.Edit) []rewrite.Edit {
	switch {
	case kind == slim.Blank && len(m.sends) > 0:
		return replace(one(m.Rand, one(m.Rand, m.sends).Args).Span(), one(m.Rand, []string{"0", "0", "1"}))
	case kind == slim.Slice && len(m.sequences) > 0:
		cut := m.run(1 + m.IntN(2))
		return replace(cut, one(m.Rand, []string{"", "skip", `printf("")`})+strings.Repeat("\n", strings.Count(cut.Text(), "\n")))
	case kind == slim.Mute && len(m.sends) > 0:
		return replace(one(m.Rand, m.sends).Span(), "skip")
	case kind == slim.Reset && len(m.targets) > 0:
		reset := "; " + one(m.Rand, m.targets) + " = " + one(m.Rand, []string{"0", "0", "1"})
		if m.IntN(3) == 0 {
			return surround(m.run(1), "", reset)
		}
		return surround(m.run(1), "atomic { ", reset+" }")
	case kind == slim.Sort && len(m.sends) > 0:
		return replace(one(m.Rand, m.sends).Operator, "!!")
	case (kind == slim.Fuse || kind == slim.Bag) && len(m.sequences) > 0:
		return surround(m.run(2+m.IntN(3)), "atomic { ", " }")
	}
	return nil
}

// run returns the span of some statements in a row, without the labels of the first.
func (m *mutator) run(length int) source.Span {
	stmts := one(m.Rand, m.sequences)
	for try := 0; try < 3 && len(stmts) < min(length, 2); try++ {
		stmts = one(m.Rand, m.sequences)
	}
	stmts = stmts[m.IntN(max(len(stmts)-min(length, 2), 0)+1):]
	first := stmts[0]
	for labelled, is := first.(*ast.Labeled); is && labelled.Stmt != nil; labelled, is = first.(*ast.Labeled) {
		first = labelled.Stmt
	}
	return first.Span().To(stmts[min(length, len(stmts))-1].Span())
}

func replace(span source.Span, text string) []rewrite.Edit {
	return []rewrite.Edit{rewrite.Replace(span.Range(), text)}
}

func surround(span source.Span, opening, closing string) []rewrite.Edit {
	return replace(span, opening+span.Text()+closing)
}

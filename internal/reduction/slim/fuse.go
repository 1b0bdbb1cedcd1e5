package slim

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/chanopt/chanopt/internal/analysis/imitate"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
	"github.com/chanopt/chanopt/internal/text/ast"
	"github.com/chanopt/chanopt/internal/text/source"
	"github.com/dustin/go-humanize/english"
)

// Fuse makes one atomic of right movers, a commit and left movers: the reduction of Lipton (1975).
var Fuse = &Edit{
	kind: "fuse", reason: reorders,
	find: (*writer).proposeFusions, may: differences{joinSteps: true},
}

const reorders = "every run that is lost is a reordering of one that is kept"

// mostInARow keeps a block within what Spin can merge, which is 255 saved values, at two for a statement.
const mostInARow = 120

// fuser finds the runs of statements that can be one atomic sequence.
type fuser struct {
	*writer
	exact, bold *mobility // the second is for handlers
	locality    *imitate.Locality
	exclusive   imitate.Exclusive
	incoming    map[*model.Location][]*model.Edge
	taken       []source.Range
	fused       map[*model.Edge]bool // joined by a block that is taken
}

func (w *writer) proposeFusions(ctx context.Context) []reduction.Candidate {
	changes := w.fusions(ctx, w.assume(false, nil), w.assume(w.setting.OnlyGains, nil))
	return w.proposals(ctx, changes, func(names []string) string { return "in " + english.WordSeries(names, "and") + " in one atomic" })
}

func (w *writer) newFuser(exact, bold *mobility) *fuser {
	return &fuser{
		writer: w, exact: exact, bold: bold, locality: localityOf(w.program), exclusive: imitate.Declared(w.program),
		incoming: entries(w.program), fused: map[*model.Edge]bool{},
	}
}

func (w *writer) fusions(ctx context.Context, exact, bold *mobility) []*change {
	f := w.newFuser(exact, bold)
	var changes []*change
	// An outer sequence comes before those inside it, so the widest block wins.
	for _, calls := range w.callsOfSequences() {
		for i := 0; i < len(calls[0].stmts) && ctx.Err() == nil; i++ {
			if c, length := f.fusionFrom(ctx, calls, i); c != nil {
				changes, i = append(changes, c), i+length-1
			}
		}
	}
	return changes
}

// callsOfSequences puts together the sequences that have one text, as the calls of an inline do.
func (w *writer) callsOfSequences() [][]sequence {
	var groups [][]sequence
	places := map[source.Range]int{}
	for _, seq := range w.sequences {
		at, _ := spelled(seq.stmts[0].Span().To(seq.stmts[len(seq.stmts)-1].Span()))
		if i, seen := places[at]; seen && len(groups[i][0].stmts) == len(seq.stmts) {
			groups[i] = append(groups[i], seq)
		} else if at.File != nil {
			places[at], groups = len(groups), append(groups, []sequence{seq})
		}
	}
	return slices.DeleteFunc(groups, func(calls []sequence) bool {
		return slices.ContainsFunc(calls, func(seq sequence) bool { return w.setting.Keep.Proctype(seq.owner) })
	})
}

// block is some statements in a row, at one call.
type block struct {
	owner           *model.Proctype
	openers, inside []*model.Edge
	loops           bool // it begins with a do
	gathers         bool // its first statement does, so that it could not as well begin later
	joined          []*model.Edge
}

// fusionFrom returns the longest block that begins with a statement and pays, and its length.
func (f *fuser) fusionFrom(ctx context.Context, calls []sequence, first int) (*change, int) {
	var blocks []*block
	var openers []*model.Edge
	for _, seq := range calls {
		b := &block{owner: seq.owner}
		b.openers = f.openers(seq.stmts[first], &b.loops)
		blocks, openers = append(blocks, b), append(openers, b.openers...)
	}
	if len(openers) == 0 || slices.ContainsFunc(openers, besideDubiousElse) {
		return nil, 0
	}
	movers, stmts := f.exact, calls[0].stmts[first:]
	if slices.ContainsFunc(openers, usesChannel) {
		movers = f.bold
	}
	var best *change
	var covered source.Range
	var fused []*model.Edge
	length := 0
	for n := 1; n <= len(stmts) && isWrappable(stmts[n-1]) && ctx.Err() == nil; n++ {
		var joined []*model.Edge
		for i, b := range blocks {
			b.inside = append(b.inside, f.edgesIn(calls[i].stmts[first+n-1])...)
			b.joined = slices.DeleteFunc(b.joins(), func(e *model.Edge) bool { return f.fused[e] })
			b.gathers, joined = b.gathers || n == 1 && f.gathers(b), append(joined, b.joined...)
		}
		if slices.ContainsFunc(blocks, f.isUnwieldy) || movers.checkJoined(ctx, joined) != nil {
			break
		}
		text, editable := spelled(unlabelled(stmts[0]).Span().To(stmts[n-1].Span()))
		if !editable || isJump(stmts[n-1]) || f.overlaps(text) || !slices.ContainsFunc(joined, f.isStored) || slices.ContainsFunc(blocks, f.costs) {
			continue
		}
		shorter := best
		best, covered, length, fused = f.fusion(blocks, text, stmts[:n]), text, n, joined
		best.fallback = shorter
	}
	if best != nil {
		f.taken = append(f.taken, covered)
	}
	for _, e := range fused {
		f.fused[e] = true
	}
	return best, length
}

// joins returns the edges after which a block would keep control, and the original does not.
func (b *block) joins() []*model.Edge {
	within := map[*model.Location]bool{}
	for _, e := range b.inside {
		within[e.From] = true
	}
	for _, e := range b.openers {
		within[e.From] = b.loops
	}
	return slices.DeleteFunc(slices.Clone(b.inside), func(e *model.Edge) bool { return e.Control != model.Anyone || !within[e.To] })
}

func (f *fuser) overlaps(block source.Range) bool {
	return slices.ContainsFunc(f.taken, func(r source.Range) bool { return r.File == block.File && r.Start < block.End && block.Start < r.End })
}

func (f *fuser) fusion(blocks []*block, block source.Range, stmts []ast.Stmt) *change {
	first, what := blocks[0], "each run of independent steps"
	if slices.ContainsFunc(first.openers, func(e *model.Edge) bool { return e.Action == model.Receive }) {
		what = "each receive and its handling"
	} else if slices.ContainsFunc(first.inside, func(e *model.Edge) bool { return e.Message != nil }) {
		what = "each message and the steps around it"
	}
	c := &change{at: first.openers[0].Span, groups: []string{first.owner.Name + ", put " + what}, merges: all(blocks, f.onlyRemoves)}
	for _, b := range blocks {
		c.channels = appendNew(c.channels, f.channelsAtAll(b.openers)...)
	}
	c.edits = braces(block, stmts, nil)
	return c
}

// braces returns the edits that make one atomic of some statements, with some more within them.
func braces(block source.Range, stmts []ast.Stmt, within []rewrite.Edit) []rewrite.Edit {
	edits := append([]rewrite.Edit{rewrite.Insert(block.File, block.Start, "atomic { ")}, within...)
	for _, s := range stmts {
		ast.Inspect(s, func(n ast.Node) bool {
			if inner, is := n.(*ast.Atomic); is {
				edits = append(edits, unwrap(inner, block)...)
			}
			_, isCall := n.(*ast.Call)
			return !isCall
		})
	}
	return append(edits, rewrite.Insert(block.File, block.End, " }"))
}

// unwrap takes away an atomic that the new one makes needless, unless it is a scope, or keeps a
// jump from landing on a d_step.
func unwrap(inner *ast.Atomic, block source.Range) []rewrite.Edit {
	opening, opens := spelledIn(inner.Span().First().To(inner.Body.Open), block)
	closing, closes := spelledIn(inner.Body.Close, block)
	declares := false
	ast.Inspect(inner, func(n ast.Node) bool {
		_, is := n.(*ast.VarDecl)
		declares = declares || is
		return true
	})
	first, nested := inner.Body.Stmts[0].(*ast.Atomic)
	if inner.DStep || nested && first.DStep || declares || !opens || !closes || strings.Trim(opening.Text(), " \t{") != "atomic" || closing.Text() != "}" {
		return nil
	}
	text := block.File.Text
	if text[opening.End] == ' ' {
		opening.End++
	}
	separator := separatorAfter(closing)
	if body, ended := strings.CutSuffix(strings.TrimRight(text[:closing.Start], " \t"), ";"); ended {
		if closing.Start, separator = len(body), ";"; terminators.FindString(text[closing.End:]) != "" {
			separator = ""
		}
	} else if text[closing.Start-1] == ' ' && closing.Start > opening.End {
		closing.Start--
	}
	return []rewrite.Edit{rewrite.Replace(opening, ""), rewrite.Replace(closing, separator)}
}

// openers returns the edges with which a statement begins, and notes if it comes back to them.
func (f *fuser) openers(s ast.Stmt, loops *bool) []*model.Edge {
	switch s := unlabelled(s).(type) {
	case nil:
		return nil
	case *ast.Block:
		return f.openers(s.Stmts[0], loops)
	case *ast.Atomic:
		return f.openers(s.Body, loops)
	case *ast.Call:
		return f.openers(s.Body, loops)
	case *ast.Choice:
		var edges []*model.Edge
		for _, option := range s.Options {
			*loops, edges = *loops || s.Loop, append(edges, f.openers(option.Stmts[0], loops)...)
		}
		return edges
	case *ast.For:
		return firstSteps(f.ownEdges(s))
	case *ast.Select:
		if !s.Unrolled {
			return firstSteps(f.ownEdges(s))
		}
	}
	return f.ownEdges(unlabelled(s))
}

// firstSteps returns those steps of a count that set the counter.
func firstSteps(edges []*model.Edge) []*model.Edge {
	return slices.DeleteFunc(slices.Clone(edges), func(e *model.Edge) bool { return e.Text != edges[0].Text })
}

// ownEdges returns the edges of a statement, without those of the statements within it.
func (f *fuser) ownEdges(s ast.Node) []*model.Edge {
	if loop, is := s.(*ast.For); is {
		return f.edges[loop.Span().To(cmp.Or(loop.In, loop.To).Span())]
	}
	return f.edges[s.Span()]
}

func (f *fuser) edgesIn(s ast.Stmt) []*model.Edge {
	var edges []*model.Edge
	seen := map[*model.Edge]bool{}
	ast.Inspect(s, func(n ast.Node) bool {
		_, is := n.(ast.Stmt)
		if own := f.ownEdges(n); is && len(own) > 0 && !seen[own[0]] {
			seen[own[0]], edges = true, append(edges, own...)
		}
		return true
	})
	for i := 0; i < len(edges); i++ { // the steps that end an atomic have no text
		if next := edges[i].To.Edges; keepsControl(edges[i]) && len(next) == 1 && next[0].Implicit && !seen[next[0]] {
			seen[next[0]], edges = true, append(edges, next[0])
		}
	}
	return edges
}

// isWrappable reports whether braces can go round a statement, and all its steps have a statement.
func isWrappable(s ast.Stmt) bool {
	wrappable := unlabelled(s) != nil
	var visit func(n ast.Node, scoped bool)
	visit = func(n ast.Node, scoped bool) {
		switch n.(type) {
		case *ast.Unless, *ast.Exclusive:
			wrappable = false
		case *ast.VarDecl:
			wrappable = wrappable && scoped
		case *ast.Block:
			scoped = true
		}
		for _, child := range ast.Children(n) {
			visit(child, scoped)
		}
	}
	visit(s, false)
	return wrappable
}

func isJump(s ast.Stmt) bool {
	switch unlabelled(s).(type) {
	case *ast.Goto, *ast.Break:
		return true
	}
	return false
}

func usesChannel(e *model.Edge) bool { return e.Message != nil || model.Queries.In(e) }

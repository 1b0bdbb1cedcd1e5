package slim

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
	"github.com/chanopt/chanopt/internal/text/ast"
	"github.com/chanopt/chanopt/internal/text/source"
)

// Thread is Fuse for the left movers that braces alone cannot join, as they share a choice or a loop with steps
// that are none. Before each of those the process yields: it jumps out of its atomic, which ends its move, and back.
var Thread = &Edit{
	kind: "fuse", reason: reorders,
	find: (*writer).proposeThreads, may: differences{joinSteps: true}, clutters: true,
}

// threader writes the atomic sequences of one proctype.
type threader struct {
	*fuser
	owner  *model.Proctype
	joins  map[*model.Location]bool // where the process is to keep control
	named  map[*model.Location]bool
	jumped map[string]bool // the labels that a goto names
	edits  []rewrite.Edit
	table  []yield
	prefix string // of the new labels
}

func (w *writer) proposeThreads(ctx context.Context) []reduction.Candidate {
	exact := w.assume(false, nil)
	f, prefix := w.newFuser(exact, exact), ""
	for slices.ContainsFunc(w.draft.Tree.Sources, func(file *source.File) bool { return usesPrefix(file.Text, prefix) }) {
		prefix += "x"
	}
	named, _ := w.program.Remote()
	var changes []*change
	for i, seq := range w.sequences {
		if i > 0 && w.sequences[i-1].owner == seq.owner || w.setting.Keep.Proctype(seq.owner) || ctx.Err() != nil {
			continue
		}
		t := &threader{fuser: f, owner: seq.owner, named: named, jumped: map[string]bool{}, prefix: prefix}
		if t.chooseJoins(ctx); t.thread(seq.stmts) {
			changes = append(changes, &change{at: seq.owner.Span.First(), edits: t.edits, groups: []string{seq.owner.Name}})
		}
	}
	return w.proposals(ctx, changes, func(names []string) string {
		return "in " + names[0] + ", yield only before steps that others can affect"
	})
}

func usesPrefix(text, prefix string) bool {
	return strings.Contains(text, prefix+"yield_") || strings.Contains(text, prefix+"back_")
}

// chooseJoins takes every location of left movers, but for one on each loop that may not end, and then
// those that only right movers lead to.
func (t *threader) chooseJoins(ctx context.Context) {
	t.joins = map[*model.Location]bool{}
	for _, at := range t.owner.Locations {
		edges := t.restsAt(at)
		t.joins[at] = len(edges) > 0 && !slices.ContainsFunc(edges, t.leadsToHinted) && t.checkRest(ctx, edges...) == nil
	}
	if t.hasManyPaths(&block{inside: t.owner.Edges, joined: t.joined()}) {
		for at := range t.joins {
			t.joins[at] = t.joins[at] && !isFreeChoice(at)
		}
	}
	for ctx.Err() == nil {
		j, steps := t.exact.join(ctx, t.joined())
		loop := t.exact.endless(j.onward(ctx, steps))
		i := slices.IndexFunc(loop, func(s step) bool { return s.Edge.Control == model.Anyone })
		if i < 0 {
			break
		}
		t.joins[loop[i].Edge.To] = false
	}
	for _, at := range t.owner.Locations {
		if edges := t.restsAt(at); !t.joins[at] && len(edges) > 0 && ctx.Err() == nil && !slices.ContainsFunc(edges, t.leadsToHinted) {
			t.joins[at] = t.movesRightTo(ctx, at)
		}
	}
}

// movesRightTo reports whether the process can be kept from resting at a location by putting off the move that comes
// there. That pays if the move begins where Spin does not let it go ahead anyway.
func (t *threader) movesRightTo(ctx context.Context, at *model.Location) bool {
	var joined []*model.Edge
	seen := map[*model.Location]bool{at: true}
	for pending := slices.Clone(t.incoming[at]); len(pending) > 0; pending = pending[1:] {
		e := pending[0]
		if !keepsControl(e) {
			joined = append(joined, e)
		}
		begins := e.From == t.owner.Start || !t.joins[e.From] && len(t.restsAt(e.From)) > 0
		if e.From == at || begins && t.startsLocally(e) {
			return false
		}
		if !seen[e.From] {
			seen[e.From] = true
			pending = append(pending, slices.DeleteFunc(slices.Clone(t.incoming[e.From]), func(before *model.Edge) bool { return !keepsControl(before) && !t.joins[e.From] })...)
		}
	}
	return t.exact.checkJoined(ctx, joined) == nil && t.exact.checkJoined(ctx, append(t.joined(), t.restsAt(at)...)) == nil
}

// restsAt returns the edges after which the process rests at a location.
func (t *threader) restsAt(at *model.Location) []*model.Edge {
	return slices.DeleteFunc(slices.Clone(t.incoming[at]), keepsControl)
}

func (t *threader) joined() []*model.Edge {
	return slices.DeleteFunc(slices.Clone(t.owner.Edges), func(e *model.Edge) bool { return keepsControl(e) || !t.joins[e.To] })
}

// thread edits the body, and reports whether that takes a yield or joins a jump. Fuse does the rest.
func (t *threader) thread(body []ast.Stmt) bool {
	for _, s := range body {
		ast.Inspect(s, func(n ast.Node) bool {
			if jump, is := n.(*ast.Goto); is {
				t.jumped[jump.Label.Name] = true
			}
			return true
		})
	}
	first := slices.IndexFunc(body, func(s ast.Stmt) bool {
		_, declares := s.(*ast.VarDecl)
		_, hints := s.(*ast.Exclusive)
		return !declares && !hints
	})
	if first < 0 {
		return false
	}
	start, editable := spelled(body[first].Span())
	if t.wrapRuns(body[first:], false); !editable || len(t.table) == 0 {
		return editable && len(t.edits) > 0 && slices.ContainsFunc(t.joined(), func(e *model.Edge) bool {
			return t.isStored(e) && slices.ContainsFunc(e.To.Labels, func(label string) bool { return t.jumped[label] })
		})
	}
	t.edits = slices.Insert(t.edits, 0, rewrite.Insert(start.File, start.Start, jumpTable(t.prefix, t.table)))
	return true
}

// at returns where the process stands before a statement that begins no option, or nil. After a goto, that is at its label.
func (t *threader) at(s ast.Stmt) *model.Location {
	if jump, is := unlabelled(s).(*ast.Goto); is {
		if i := slices.IndexFunc(t.owner.Locations, func(at *model.Location) bool { return slices.Contains(at.Labels, jump.Label.Name) }); i >= 0 {
			return t.owner.Locations[i]
		}
	}
	if openers := t.openers(s, new(bool)); len(openers) > 0 && !isJump(s) {
		// Those of a do are also at its own head, and those of an inner do at that one's.
		return slices.MinFunc(openers, func(a, b *model.Edge) int { return len(b.From.Edges) - len(a.From.Edges) }).From
	}
	return nil
}

// goesOn reports whether the process may have control before such a statement.
func (t *threader) goesOn(s ast.Stmt) bool {
	at := t.at(s)
	return at == nil || t.joins[at] || len(t.restsAt(at)) == 0
}

// wrapRuns puts braces round each run of statements that are joined. Within any other, it looks for more.
func (t *threader) wrapRuns(stmts []ast.Stmt, isOption bool) {
	for first, end := 0, 1; first < len(stmts); first, end = end, end+1 {
		for t.mayWrap(stmts[first]) && end < len(stmts) && t.goesOn(stmts[end]) && t.mayWrap(stmts[end]) {
			end++
		}
		if isOption && first == 0 && end > 1 && !isCompound(stmts[0]) && slices.ContainsFunc(t.openers(stmts[0], new(bool)), t.startsLocally) {
			first++
		}
		if s := stmts[first]; end-first > 1 || t.isJoinedLoop(s) && t.mayWrap(s) {
			t.wrap(stmts[first:end])
		} else if choice, is := unlabelled(s).(*ast.Choice); is {
			for _, option := range choice.Options {
				t.wrapRuns(option.Stmts, true)
			}
		} else if inner := bodyOf(s); inner != nil {
			t.wrapRuns(inner.Stmts, true)
		}
	}
}

func (t *threader) startsLocally(e *model.Edge) bool { return t.locality.LocalAt(t.owner, e.From) }

func (t *threader) isJoinedLoop(s ast.Stmt) bool {
	choice, is := unlabelled(s).(*ast.Choice)
	return is && choice.Loop && t.joins[t.at(s)]
}

func bodyOf(s ast.Stmt) *ast.Block {
	switch s := unlabelled(s).(type) {
	case *ast.Block:
		return s
	case *ast.For:
		return s.Body
	}
	return nil
}

func isCompound(s ast.Stmt) bool {
	_, is := unlabelled(s).(*ast.Choice)
	return is || bodyOf(s) != nil
}

// eachYield visits the statements within one before which the process has to yield. Those of an inline are out of reach.
func (t *threader) eachYield(s ast.Stmt, visit func(ast.Stmt)) {
	var sequences [][]ast.Stmt
	if choice, is := unlabelled(s).(*ast.Choice); is {
		for _, option := range choice.Options {
			sequences = append(sequences, option.Stmts)
		}
	} else if inner := bodyOf(s); inner != nil {
		sequences = append(sequences, inner.Stmts)
	}
	_, counts := unlabelled(s).(*ast.For) // its body comes after a test
	for _, stmts := range sequences {
		for i, inner := range stmts {
			if (i > 0 || counts) && !isJump(inner) && !t.goesOn(inner) {
				visit(inner)
			}
			t.eachYield(inner, visit)
		}
	}
}

// mayWrap reports whether the process can yield wherever it has to within a statement, and Spin loses nothing by the braces.
func (t *threader) mayWrap(s ast.Stmt) bool {
	if _, editable := spelled(s.Span()); !editable || !isWrappable(s) {
		return false
	}
	b := &block{inside: t.edgesIn(s)}
	b.openers = t.openers(s, &b.loops)
	yields := map[*model.Location]bool{}
	t.eachYield(s, func(inner ast.Stmt) {
		at := t.at(inner)
		_, editable := t.placeOfYield(inner)
		yields[at] = editable && !t.locality.LocalAt(t.owner, at) && !slices.ContainsFunc(t.openers(inner, new(bool)), func(e *model.Edge) bool { return e.InDStep })
	})
	return all(b.joins(), func(e *model.Edge) bool { return t.joins[e.To] || yields[e.To] }) && longestRun(b.inside) <= mostInARow &&
		!slices.ContainsFunc(b.inside, func(e *model.Edge) bool {
			return t.mayHandOver(e) || e.DubiousElse || e.Message != nil && t.locality.LocalEdge(t.owner, e)
		})
}

// placeOfYield is behind the labels of a statement, so that a jump to them yields too, unless they mark the state.
func (t *threader) placeOfYield(s ast.Stmt) (source.Range, bool) {
	if at := t.at(s); !at.End && !at.Accept && !at.Progress && !t.named[at] {
		return spelled(unlabelled(s).Span())
	}
	for labelled, is := s.(*ast.Labeled); is; labelled, is = labelled.Stmt.(*ast.Labeled) {
		if t.jumped[labelled.Label.Name] {
			return source.Range{}, false
		}
	}
	return spelled(s.Span())
}

func (t *threader) wrap(stmts []ast.Stmt) {
	text, editable := spelled(unlabelled(stmts[0]).Span().To(stmts[len(stmts)-1].Span()))
	var inside []*model.Edge
	for _, s := range stmts {
		inside = append(inside, t.edgesIn(s)...)
	}
	saves := func(e *model.Edge) bool { return !keepsControl(e) && t.joins[e.To] && t.isStored(e) }
	if !editable || !slices.ContainsFunc(inside, func(e *model.Edge) bool { return saves(e) || slices.ContainsFunc(t.incoming[e.From], saves) }) {
		return
	}
	var within []rewrite.Edit
	for _, s := range stmts {
		t.eachYield(s, func(inner ast.Stmt) { within = append(within, t.yieldBefore(inner)...) })
	}
	t.edits = append(t.edits, braces(text, stmts, within)...)
}

// yieldBefore returns the edits by which the process rests before a statement, and if that is a loop, before each round.
func (t *threader) yieldBefore(s ast.Stmt) []rewrite.Edit {
	y := yield{t.prefix, strconv.Itoa(len(t.table) + 1)}
	t.table = append(t.table, y)
	place, _ := t.placeOfYield(s)
	edits := []rewrite.Edit{rewrite.Insert(place.File, place.Start, y.before())}
	if choice, is := unlabelled(s).(*ast.Choice); is && choice.Loop {
		for _, option := range choice.Options {
			last := option.Stmts[len(option.Stmts)-1]
			if end, editable := spelled(last.Span()); editable && !isJump(last) {
				edits = append(edits, rewrite.Insert(end.File, end.End, y.after()))
			}
		}
	}
	return edits
}

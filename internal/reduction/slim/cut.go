package slim

import (
	"context"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
	"github.com/chanopt/chanopt/internal/text/ast"
	"github.com/chanopt/chanopt/internal/text/source"
)

// Cut ends an atomic sequence at its rendezvous send, where the sender loses control anyway.
// The runs stay the same, but Spin can now take the rest for local (Holzmann and Peled 1994; pangen2.c, scan_seq).
var Cut = &Edit{
	kind: "cut", reason: "an atomic sequence is cut only where it loses control anyway",
	find: (*writer).proposeCuts, handshakes: func(m *matcher) handshakes { return cutMatcher{plainHandshakes{m}} },
}

type cutMatcher struct{ plainHandshakes }

func (m cutMatcher) follow(a, b *model.Edge) error {
	if a.Action != model.Send || a.Control != model.Atomic || b.Control != model.Anyone {
		return m.plainHandshakes.follow(a, b)
	}
	if err := m.checkMeets(a); err != nil {
		return err
	}
	m.bridge(a, locationPair{a.To, b.To}, model.Anyone, model.Anyone)
	return m.matchEdges(a, b)
}

func (p *proof) checkMeets(send *model.Edge) error {
	if !surelyRendezvous(p.survey, send) {
		return p.refuse(surelyMeets, send.Span, "`%s` may be no rendezvous, and then keeps control", send.Text)
	}
	return nil
}

// position is where a statement stands.
type position struct {
	following []ast.Stmt // in its sequence
	outermost *ast.Block // the sequence, if it is the body of an atomic that stands in no other
}

// positions returns those of the statements of all processes.
func (w *writer) positions() map[source.Span]position {
	found := map[source.Span]position{}
	var visit func(n ast.Node, depth int, body bool)
	visit = func(n ast.Node, depth int, body bool) {
		var stmts []ast.Stmt
		var outermost *ast.Block
		switch n := n.(type) {
		case *ast.Atomic:
			visit(n.Body, depth+1, !n.DStep)
			return
		case *ast.Block:
			if stmts = n.Stmts; body && depth == 1 {
				outermost = n
			}
		case *ast.Option:
			stmts = n.Stmts
		}
		for i, s := range stmts {
			if s = unlabelled(s); s != nil {
				found[s.Span()] = position{stmts[i+1:], outermost}
			}
		}
		for _, child := range ast.Children(n) {
			visit(child, depth, false)
		}
	}
	for _, unit := range w.draft.Tree.Units {
		visit(unit, 0, false)
	}
	return found
}

// cutAfter returns the edits that add some text to a statement, and end its atomic sequence there; or nil.
func cutAfter(s *site, at position, text string) []rewrite.Edit {
	if at.outermost == nil || len(at.following) == 0 {
		return nil
	}
	next, editable := spelled(at.following[0].Span())
	if !editable {
		return nil
	}
	return []rewrite.Edit{rewrite.Insert(s.File, s.End, text+" }"), rewrite.Insert(next.File, next.Start, "atomic { ")}
}

func (w *writer) proposeCuts(ctx context.Context) []reduction.Candidate {
	var changes []*change
	var positions map[source.Span]position
	for _, s := range w.sites {
		pending := func(e *model.Edge) bool {
			return w.mayHandOver(e) && e.Control == model.Atomic && w.checkMeets(e) == nil && isLocalRest(e) && w.checkRest(ctx, e) == nil
		}
		if !w.isEditable(s) || !all(s.edges(), pending) {
			continue
		}
		if positions == nil {
			positions = w.positions()
		}
		if use := s.uses[0]; cutAfter(s, positions[use.Span()], "") != nil {
			changes = append(changes, &change{
				at: use.Span(), edits: cutAfter(s, positions[use.Span()], ""), groups: []string{use.owner.Name}, channels: w.channelsAtAll(s.edges()),
			})
		}
	}
	return w.proposals(ctx, changes, func(names []string) string {
		return "in " + english.WordSeries(names, "and") + ", end each atomic at its rendezvous send"
	})
}

// isLocalRest reports whether an atomic sequence uses only locals after an edge.
func isLocalRest(e *model.Edge) bool {
	return !slices.ContainsFunc(restOf(e), func(next *model.Edge) bool {
		return next.Message != nil || model.Contains(next, func(x *model.Expr) bool { return x.Var != nil && x.Var.Owner == nil })
	})
}

// restOf returns the edges that can follow one in its atomic sequence.
func restOf(e *model.Edge) []*model.Edge { return following(e, keepsControl) }

// following returns the edges that can be reached from one, by way of those that pass a test.
func following(e *model.Edge, goesOn func(*model.Edge) bool) []*model.Edge {
	rest, seen := []*model.Edge{e}, map[*model.Location]bool{}
	for i := 0; i < len(rest); i++ {
		if at := rest[i].To; goesOn(rest[i]) && !seen[at] {
			seen[at], rest = true, append(rest, at.Edges...)
		}
	}
	return rest[1:]
}

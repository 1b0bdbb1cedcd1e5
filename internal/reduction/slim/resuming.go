package slim

import (
	"context"
	"slices"
	"strings"

	"github.com/chanopt/chanopt/internal/analysis/dataflow"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
	"github.com/chanopt/chanopt/internal/text/ast"
	"github.com/chanopt/chanopt/internal/text/source"
)

// resumer writes the second rendezvous.
type resumer struct {
	*writer
	name      string // of the new channel
	positions map[source.Span]position
	into      map[*model.Location][]*model.Edge
}

// proposeResumptions returns one candidate at most, since all need the one declaration.
func (w *writer) proposeResumptions(ctx context.Context) []reduction.Candidate {
	links := w.rendezvousLinks()
	if len(links) == 0 || w.checkNumbers() != nil {
		return nil
	}
	r := &resumer{writer: w, name: w.draft.FreshName("resume", func(string) bool { return false }), positions: w.positions(), into: entries(w.program)}
	var changes []*change
	for _, l := range links {
		if c := r.resume(ctx, l); c != nil {
			changes = append(changes, c)
		}
	}
	declaration := r.declaration()
	if len(changes) == 0 || declaration == nil {
		return nil
	}
	if changes = w.accepted(ctx, []*change{declaration}, changes)[1:]; len(changes) == 0 {
		return nil
	}
	whole := &change{at: changes[0].at, edits: append(declaration.edits, editsOf(changes)...), merges: true}
	for _, c := range changes {
		whole.channels, whole.prints = append(whole.channels, c.channels...), whole.prints || c.prints
	}
	whole.groups = w.declaredNames(whole.channels)
	return w.proposals(ctx, []*change{whole}, func(names []string) string {
		return "let senders finish their step on " + someOf(names)
	})
}

// declaration puts the new channel before the processes, and if it can after the last channel or variable there.
func (r *resumer) declaration() (c *change) {
	text, afterChannel := "chan "+r.name+" = [0] of { bit }", false
	for _, unit := range r.draft.Tree.Units {
		at, editable := spelled(unit.Span())
		editable = editable && r.draft.MayEdit(at.File)
		switch unit := unit.(type) {
		case *ast.VarDecl, *ast.MtypeDecl:
			d, _ := unit.(*ast.VarDecl)
			if isChannel := d != nil && d.Type.Name == "chan"; editable && (isChannel || !afterChannel) {
				c, afterChannel = &change{edits: []rewrite.Edit{appendAfter(at, "; "+text)}}, isChannel
			}
		case *ast.Proc:
			if c == nil && editable {
				c = &change{edits: []rewrite.Edit{rewrite.Insert(at.File, at.Start, text+"; ")}}
			}
			return c
		}
	}
	return c
}

// resume returns nil unless all receivers can hand control back, and some sender has a use for it.
func (r *resumer) resume(ctx context.Context, l *link) *change {
	c := &change{channels: l.channels}
	for _, s := range l.sites {
		var edits []rewrite.Edit
		if s.edges()[0].Action == model.Receive {
			edits = r.handBack(s)
		} else {
			edits = r.wait(ctx, s, c)
		}
		if edits == nil || !r.draft.MayEdit(s.File) || !all(s.uses, r.canFollowBare) {
			return nil
		}
		c.edits = append(c.edits, edits...)
	}
	if c.at.IsZero() || !slices.ContainsFunc(l.sites, func(s *site) bool { return s.edges()[0].Action == model.Receive }) {
		return nil
	}
	return c
}

func (r *resumer) canFollowBare(use *statement) bool {
	return use.owner.Provided == nil && all(use.edges, func(e *model.Edge) bool { return !e.InDStep })
}

// isResumed reports whether a receive is such a second rendezvous already.
func (r *resumer) isResumed(e *model.Edge) bool {
	follows := func(e *model.Edge, test func(*model.Edge) bool) bool {
		return len(r.into[e.From]) > 0 && all(r.into[e.From], test)
	}
	return len(dataflow.Targets(e)) == 0 && follows(e, r.mayHandOver) &&
		all(sendersOn(r.survey, e), func(send *model.Edge) bool { return follows(send, keepsControl) })
}

// handBack resumes the sender where the atomic sequence of a receive ends.
func (r *resumer) handBack(s *site) []rewrite.Edit {
	for _, e := range s.edges() {
		if r.isResumed(e) || besideDubiousElse(e) || !all(restOf(e), func(next *model.Edge) bool { return goesOnAlone(next.From) }) {
			return nil
		}
	}
	use, text := s.uses[0], "; "+r.name+"!0"
	if !use.atomic {
		return []rewrite.Edit{rewrite.Insert(s.File, s.Start, "atomic { "), rewrite.Insert(s.File, s.End, text+" }")}
	}
	at, last, jumps := r.positions[use.Span()], s.Range, 0
	for _, next := range at.following {
		var editable bool
		if isJump(next) {
			jumps++
		} else if last, editable = spelled(next.Span()); !editable || jumps > 0 {
			return nil
		}
	}
	// A jump out of an atomic sequence is a step, which would be left pending.
	leaves := func(e *model.Edge) bool { return e.Jump != model.NoJump && !keepsControl(e) }
	switch left := slices.DeleteFunc(restOf(use.edges[0]), func(e *model.Edge) bool { return !leaves(e) }); {
	case len(left) == 0:
		return []rewrite.Edit{appendAfter(last, text)}
	case len(left) == 1 && jumps == 1 && at.outermost != nil:
		if closing, editable := spelled(at.outermost.Close); editable {
			return []rewrite.Edit{appendAfter(last, text+" }"), rewrite.Replace(closing, "")}
		}
	}
	return nil
}

// wait has a sender wait to be resumed, and then clear what it has sent and do its private work. If there
// is any of that, it gives the change its place.
func (r *resumer) wait(ctx context.Context, s *site, c *change) []rewrite.Edit {
	use, edges, resets := s.uses[0], s.edges(), r.deadOperands(s)
	at, text := r.positions[use.Span()], r.name+"?_"+resets
	pending, end := slices.ContainsFunc(edges, keepsControl), s.Range
	if !use.atomic {
		end = r.privateRun(ctx, s, at.following)
	}
	moves := pending && r.checkRest(ctx, edges...) == nil
	if c.prints = c.prints || resets != "" && r.mayPrint(); c.at.IsZero() && (moves || resets != "" || end != s.Range) {
		c.at = use.Span()
	}
	switch {
	case pending && !moves:
		return cutAfter(s, at, "; "+text)
	case use.atomic || resets == "" && end == s.Range:
		return []rewrite.Edit{appendAfter(s.Range, "; "+text)}
	case end == s.Range:
		return []rewrite.Edit{appendAfter(s.Range, "; atomic { "+text+" }")}
	}
	return []rewrite.Edit{appendAfter(s.Range, "; atomic { "+text), rewrite.Insert(end.File, end.End, " }")}
}

// privateRun returns the last of the assignments after a send that can be done at once, or else the send.
func (r *resumer) privateRun(ctx context.Context, send *site, following []ast.Stmt) source.Range {
	end, joined := send.Range, send.edges()
	for _, next := range following[:min(len(following), mostInARow)] {
		edges := r.edges[next.Span()]
		if len(edges) == 0 || edges[0].Action != model.Assign || r.siteOf[edges[0]] == nil || r.checkRest(ctx, joined...) != nil {
			break
		}
		end, joined = r.siteOf[edges[0]].Range, append(joined, r.siteOf[edges[0]].edges()...)
	}
	return end
}

// deadOperands returns the resets of the locals that vary, and that die in a send.
func (r *resumer) deadOperands(s *site) string {
	var resets []string
	edges := s.edges()
	edges[0].Walk(func(x *model.Expr) {
		if x.Op != model.OpVar || x.Var.Owner == nil || !takesZero(x.Var.Type) || model.Contains(x, isRisky) || r.setting.Keep.Variable(x.Var) {
			return
		}
		at, editable := spelledIn(x.Span, s.Range)
		fields, plain := unspelledFields(x)
		varies := false
		dead := all(edges, func(e *model.Edge) bool {
			own := model.Find(e, func(y *model.Expr) bool {
				spelling, _ := spelledIn(y.Span, s.Range)
				return y.Op == model.OpVar && spelling == at && y.Var.Path[len(y.Var.Path)-1] == x.Var.Path[len(x.Var.Path)-1] || y == x
			})
			return own != nil && !isAssignedNext(e, own) && all(r.arcs[e], func(step step) bool {
				slots, known := r.clearedSlots(step, own, nil)
				varies = varies || known && !step.in.Graph.Knows(step.From, slots[0].First)
				return known && r.deadAfter(step, slots)
			})
		})
		if editable && at != s.Range && plain && dead && varies {
			resets = appendNew(resets, "; "+at.Text()+fields+" = 0")
		}
	})
	return strings.Join(resets, "")
}

// isAssignedNext reports whether the assignments that follow an edge write a variable.
func isAssignedNext(e *model.Edge, x *model.Expr) bool {
	for range mostInARow {
		if len(e.To.Edges) != 1 || e.To.Edges[0].Action != model.Assign {
			break
		}
		if e = e.To.Edges[0]; model.Same(e.Stores[0].Target, x) {
			return true
		}
	}
	return false
}

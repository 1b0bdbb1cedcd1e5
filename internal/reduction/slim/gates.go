package slim

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/chanopt/chanopt/internal/analysis/dataflow"
	"github.com/chanopt/chanopt/internal/analysis/imitate"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
	"github.com/chanopt/chanopt/internal/text/ast"
)

// gater writes guards into the fields of messages.
type gater struct {
	*writer
	judge     *lateJudge
	impatient func(*model.Edge) bool
}

func (w *writer) proposeLateChoices(ctx context.Context) []reduction.Candidate {
	links := w.rendezvousLinks()
	if len(links) == 0 {
		return nil
	}
	g := &gater{writer: w, judge: w.newLateJudge(ctx), impatient: impatience(w.survey)}
	for _, l := range links {
		for _, s := range l.sites {
			for _, e := range s.edges() {
				for _, guard := range g.judge.into[e.From] {
					g.judge.late[guard] = g.canMove(s.uses[0].owner, guard)
				}
			}
		}
	}
	for g.dropSome(links) {
	}
	var changes []*change
	for _, l := range links {
		if c := g.gate(l); c != nil {
			changes = append(changes, c)
		}
	}
	return w.proposals(ctx, changes, func(names []string) string {
		return "test the guards within each rendezvous on " + someOf(names)
	})
}

func (g *gater) canMove(owner *model.Proctype, guard *model.Edge) bool {
	op := guarded(guard)
	if op == nil || g.siteOf[guard] == nil || isZero(guard.Expr) || guard.InDStep || len(guard.Yields) > 0 || model.Outside.In(op) {
		return false
	}
	// Spin evaluates a pattern again to take the receive back.
	overwritten := slices.ContainsFunc(dataflow.Targets(op), func(x *model.Expr) bool { return dataflow.ReadsVar(guard, x.Var) })
	risky := mayFailUnmatched(op.Message, g.judge.mayFail) && slices.ContainsFunc(g.arcs[op], func(s step) bool { return s.MayFail })
	return !overwritten && !risky && g.judge.checkGuard(owner, guard) == nil
}

// guardOf returns the text of the guard that moves into a send or receive, or nil.
func (g *gater) guardOf(op *site) *site {
	if into := g.judge.into[op.edges()[0].From]; len(into) > 0 && g.judge.late[into[0]] {
		return g.siteOf[into[0]]
	}
	return nil
}

// dropSome takes back the guards that cannot move unless others do, which will not. It reports whether there was one.
func (g *gater) dropSome(links []*link) (dropped bool) {
	for _, l := range links {
		for _, op := range l.sites {
			var guards []*model.Edge
			for _, e := range op.edges() {
				guards = append(guards, g.judge.into[e.From]...)
			}
			if all(guards, func(guard *model.Edge) bool {
				return g.judge.late[guard] && g.siteOf[guard] == g.guardOf(op) && len(g.siteOf[guard].edges()) == len(guards) && g.judge.checkWait(guard) == nil &&
					all(g.pressing(guard), func(send *model.Edge) bool { return g.siteOf[send] != nil && g.guardOf(g.siteOf[send]) != nil })
			}) {
				continue
			}
			for _, guard := range guards {
				dropped, g.judge.late[guard] = dropped || g.judge.late[guard], false
			}
		}
	}
	return dropped
}

// pressing returns the sends that can tell whether the process is ready at the choice of a guard.
func (g *gater) pressing(guard *model.Edge) (sends []*model.Edge) {
	for _, e := range guard.From.Edges {
		if g.judge.late[e] {
			e = guarded(e)
		}
		if e.Action == model.Receive {
			sends = append(sends, sendersOn(g.survey, e)...)
		}
	}
	return slices.DeleteFunc(sends, func(e *model.Edge) bool { return !g.impatient(e) })
}

// gate adds a field to a link for the guards of its senders, and one for those of its receivers.
func (g *gater) gate(l *link) *change {
	c := &change{groups: g.declaredNames(l.channels), channels: l.channels, merges: true}
	var sides []model.Action
	resets := imitate.DeadResets(g.program)
	for _, op := range l.sites {
		guard := g.guardOf(op)
		if guard == nil {
			continue
		}
		if c.edits == nil {
			c.at = guard.uses[0].Span()
		}
		c.edits = append(c.edits, removal(guard))
		for _, e := range guard.edges() {
			if !doesNothing(e) {
				sides = appendNew(sides, guarded(e).Action)
			}
			for _, send := range g.pressing(e) {
				c.groups = appendNew(c.groups, g.declaredNames(g.channelsAt(send))...)
			}
		}
		// Spin clears a local that dies in a guard, and none that dies in a send.
		for _, use := range guard.uses {
			c.merges = c.merges && (resets == nil || guarded(use.edges[0]).Action == model.Receive || len(resets[use.owner.ID].AfterEdge[use.edges[0].ID]) == 0)
		}
	}
	if c.edits == nil || len(sides) > 0 && !g.addFields(c, l, sides) {
		return nil
	}
	return c
}

func (g *gater) addFields(c *change, l *link, sides []model.Action) bool {
	for _, declared := range l.declarations {
		last := declared.Fields[len(declared.Fields)-1]
		at, editable := spelled(last.Span())
		if !editable {
			return false
		}
		name := at.Text()
		if len(declared.Fields) == 1 && (last.Name == "bit" || last.Name == "bool") {
			name = "byte" // which Spin makes of a lone bit
		}
		c.edits = append(c.edits, rewrite.Replace(at, name+strings.Repeat(", bool", len(sides))))
	}
	for _, op := range l.sites {
		args := argumentsOf(op.uses[0].Stmt)
		at, editable := spelledIn(args[len(args)-1].Span(), op.Range)
		if !editable || at == op.Range {
			return false
		}
		var text strings.Builder
		for _, side := range sides {
			text.WriteString(", " + g.fieldFor(op, side))
		}
		c.edits = append(c.edits, rewrite.Insert(at.File, at.End, text.String()))
	}
	return true
}

func argumentsOf(s ast.Stmt) []ast.Expr {
	if send, is := s.(*ast.Send); is {
		return send.Args
	}
	return s.(*ast.Receive).Args
}

func (g *gater) fieldFor(op *site, side model.Action) string {
	guard := g.guardOf(op)
	if guard == nil || op.edges()[0].Action != side || doesNothing(guard.edges()[0]) {
		return "true"
	}
	text := guard.Text()
	if condition, is := guard.uses[0].Stmt.(*ast.Condition); !is || !strings.HasPrefix(text, "(") || !isParenthesised(condition.X) {
		text = "(" + text + ")"
	}
	if !isBoolean(guard.edges()[0].Expr) {
		text = "(" + text + " != 0)"
	}
	if side == model.Receive {
		return "eval" + text
	}
	return text
}

func isParenthesised(e ast.Expr) bool {
	_, is := e.(*ast.Paren)
	return is
}

var separators = regexp.MustCompile(`^(?:[ \t]*(?:->|;))*[ \t]*`)

// removal takes a statement away with the separator after it.
func removal(s *site) rewrite.Edit {
	at := s.Range
	at.End += len(separators.FindString(at.File.Text[at.End:]))
	return rewrite.Replace(at, "")
}

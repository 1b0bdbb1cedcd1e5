package count

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/chanopt/chanopt/internal/analysis/hints"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
	"github.com/chanopt/chanopt/internal/text/ast"
	"github.com/chanopt/chanopt/internal/text/source"
)

// writer makes the edits. The counted proctypes keep their text, and are no longer started.
type writer struct {
	*quotient
	draft *rewrite.Draft
	name  string // of the class
	taken map[string]bool
	edits []rewrite.Edit
}

// touches reports whether the edits would alter something that the user wants left alone.
func (q *quotient) touches(keep reduction.Keep) bool {
	return slices.ContainsFunc(q.program.Proctypes, func(t *model.Proctype) bool {
		counted := hasType(q.members, t)
		return counted && (keep.Proctype(t) || slices.ContainsFunc(t.Locals, keep.Variable)) || slices.ContainsFunc(t.Edges, func(e *model.Edge) bool {
			return q.sites[e] != nil && keep.Proctype(t) || counted && e.Message != nil && slices.ContainsFunc(q.survey.DeclaredAt(e.Message.Channel), keep.Channel)
		})
	})
}

// candidate leaves the active processes there but idle if asked, so that the later ones keep their pids.
func (q *quotient) candidate(d *rewrite.Draft, idle bool) reduction.Candidate {
	w := &writer{quotient: q, draft: d, name: q.of.Name, taken: map[string]bool{}}
	if stem := strings.TrimRight(w.name, "0123456789_"); stem != "" && slices.ContainsFunc(q.members, func(b *birth) bool { return b.of != q.of }) {
		w.name = stem
	}
	d.Tree.Inspect(func(n ast.Node) bool {
		if name, is := n.(*ast.Ident); is {
			w.taken[name.Name] = true
		}
		return true
	})
	for name := range d.Tree.MacroNames() {
		w.taken[name] = true
	}
	process := w.fresh(w.name + "_counted")
	w.declare()
	w.deactivate(process, idle)
	w.editSites()
	// At the end it moves no line, but it must stand before a never claim.
	end := source.Range{File: d.Tree.Main, End: len(d.Tree.Main.Text)}
	if slices.ContainsFunc(q.program.Properties, func(p *model.Property) bool { return p.Kind == model.Claim }) {
		end = q.program.Proctypes[len(q.program.Proctypes)-1].Span.Last().Outermost()
	}
	w.edits = append(w.edits, rewrite.Insert(end.File, end.End, w.process(process)))
	return reduction.Candidate{
		Edits:   w.edits,
		Summary: fmt.Sprintf("%d processes of %s", q.size(), w.name), At: q.of.Span.First(),
		Detail:  fmt.Sprintf("%s moves them between %d counters", process, len(q.states)),
		Warning: "a trail will not say which of them moves, or show what they print",
	}
}

// accepted reads the text again, as labels, scopes and macros can make it mean something else than was
// meant. It returns nil, or the edits with those that remove each xr and xs which they make unsafe.
func (q *quotient) accepted(ctx context.Context, d *rewrite.Draft, edits []rewrite.Edit) []rewrite.Edit {
	read := func() *prove.Model {
		if slices.ContainsFunc(edits, func(e rewrite.Edit) bool { return e.File == nil || !d.MayEdit(e.File) }) {
			return nil
		}
		edited, err := d.Apply(edits)
		if err != nil || len(edited.Program.Proctypes) < len(q.program.Proctypes) {
			return nil
		}
		after, _ := prove.NewModel(ctx, edited.Program) // nil once the context is done
		return after
	}
	after := read()
	if after != nil && q.program.HasHints() {
		var spoilt []*model.Hint
		for _, problem := range hints.Check(after.Survey, hints.Options{Properties: q.setting.Properties, Fair: q.setting.Fair}) {
			for _, t := range q.program.Proctypes {
				if i := slices.Index(after.Program.Proctypes[t.ID].Hints, problem.Hint); i >= 0 && !slices.Contains(spoilt, t.Hints[i]) {
					spoilt = append(spoilt, t.Hints[i])
				}
			}
		}
		if removals, err := rewrite.Undeclare(d, spoilt); err == nil && removals != nil {
			edits = slices.Concat(edits, removals)
			after = read()
		}
	}
	if after == nil || q.check(ctx, after) != nil {
		return nil
	}
	return edits
}

func (w *writer) fresh(stem string) string {
	name := stem
	for n := 2; w.taken[name]; n++ {
		name = fmt.Sprintf("%s_%d", stem, n)
	}
	w.taken[name] = true
	return name
}

// nameOfState has its label or its line, and the locals that tell it from the other states there.
func (w *writer) nameOfState(s *state) string {
	name := fmt.Sprintf("%s_at_%d", w.name, s.at.Edges[0].Span.Position().Line)
	if len(s.at.Labels) > 0 {
		name = w.name + "_at_" + s.at.Labels[0]
	}
	for _, v := range w.of.Locals {
		values := func(s *state) []int32 { return s.locals[v.Offset:][:v.Size] }
		if slices.ContainsFunc(w.states, func(other *state) bool { return other.at == s.at && !slices.Equal(values(other), values(s)) }) {
			name += "_" + v.Path[len(v.Path)-1].Name
			for _, value := range values(s) {
				name += "_" + strings.Replace(exprText(w.named(value, v.Type), 0), "-", "minus", 1)
			}
		}
	}
	return w.fresh(name)
}

// declare puts the counters before the first process, on a line that is there already.
func (w *writer) declare() {
	var counters []string
	for _, s := range w.states {
		name := w.nameOfState(s)
		if s.counter.Path = []model.Segment{{Name: name}}; s.counter.Init != nil {
			name += " = " + exprText(s.counter.Init[0], 0)
		}
		counters = append(counters, name)
	}
	if counters == nil {
		return
	}
	first := w.program.Proctypes[0].Span.First().Outermost()
	text := "byte " + strings.Join(counters, ", ") + ";"
	if strings.HasSuffix(first.File.Text[:first.Start], "\n\n") {
		w.edits = append(w.edits, rewrite.Insert(first.File, first.Start-1, text))
	} else {
		w.edits = append(w.edits, rewrite.Insert(first.File, first.Start, text+" "))
	}
}

func (w *writer) deactivate(process string, idle bool) {
	for _, unit := range w.draft.Tree.Units {
		p, is := unit.(*ast.Proc)
		if !is || !p.Active || !slices.ContainsFunc(w.members, func(b *birth) bool { return b.run == nil && b.of.Name == p.Name.Name }) {
			continue
		}
		first := slices.IndexFunc(p.Body.Stmts, func(s ast.Stmt) bool { _, declares := s.(*ast.VarDecl); return !declares })
		if idle && first >= 0 {
			at := p.Body.Stmts[first].Span().First().Outermost()
			w.edits = append(w.edits, rewrite.Insert(at.File, at.Start, w.fresh("end_counted")+": false; /* see "+process+" */ "))
			continue
		}
		at := p.Span().First().Outermost()
		at.End = max(at.End, p.Keyword.Outermost().Start)
		w.replace(at, "/* see "+process+" */ ")
	}
}

// replace keeps the number of lines.
func (w *writer) replace(at source.Range, text string) {
	lost := strings.Count(at.Text(), "\n") - strings.Count(text, "\n")
	w.edits = append(w.edits, rewrite.Replace(at, text+strings.Repeat("\n", max(lost, 0))))
}

func (w *writer) editSites() {
	edges := slices.SortedFunc(maps.Keys(w.sites), func(a, b *model.Edge) int { return a.Span.Range().Start - b.Span.Range().Start })
	written, actions := map[source.Range]bool{}, map[source.Span]model.Action{}
	for _, e := range edges {
		actions[e.Span] = e.Action
	}
	// A rendezvous cuts an atomic sequence before a receive and after a send.
	w.draft.Tree.Inspect(func(n ast.Node) bool {
		if a, is := n.(*ast.Atomic); is {
			for i, s := range a.Body.Stmts[1:] {
				if at := s.Span().Range(); !written[at] && (actions[s.Span()] == model.Receive || actions[a.Body.Stmts[i].Span()] == model.Send) {
					written[at], w.edits = true, append(w.edits, rewrite.Insert(at.File, at.Start, "}; atomic { "))
				}
			}
		}
		return true
	})
	clear(written)
	for _, e := range edges {
		at := e.Span.Range()
		var options []string
		if w.sites[e].stays {
			options = append(options, at.Text())
		}
		for _, s := range w.sites[e].options {
			if options = append(options, stepText(s)); !e.InAtomic && len(s.next) > 0 {
				options[len(options)-1] = "atomic { " + stepText(s) + " }"
			}
		}
		if !written[at] {
			written[at] = true
			w.replace(at, choiceText(options))
		}
	}
}

func (w *writer) process(name string) string {
	var lines []string
	for _, s := range w.moves {
		// A d_step is faster, but Spin does not restore a hidden variable after one.
		keyword := "atomic"
		if s.fitsDStep() && !slices.ContainsFunc(w.program.Globals, func(v *model.Var) bool { return v.Hidden }) {
			keyword = "d_step"
		}
		lines = append(lines, fmt.Sprintf(":: %s { %s }", keyword, stepText(s)))
	}
	switch {
	case w.stuck != nil:
		lines = slices.Concat([]string{"do"}, lines, []string{":: " + exprText(w.stuck, 0) + " -> break", "od;", "false /* one of them is stuck at no end label */"})
	case lines != nil:
		lines = slices.Concat([]string{"do"}, lines, []string{"od"})
	default:
		lines = []string{"false /* their partners make all the moves */"}
	}
	label := ""
	if w.validEnd {
		label = "end:"
	}
	return fmt.Sprintf("\n/* The moves of %d equal processes of %s. %s_at_X of them stand at label or line X. */\nactive proctype %s()\n{\n%s\t%s\n}\n",
		w.size(), w.name, w.name, name, label, strings.Join(lines, "\n\t"))
}

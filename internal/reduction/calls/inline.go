package calls

import (
	"slices"
	"strings"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
	"github.com/chanopt/chanopt/internal/text/ast"
)

// stays reports whether a callee is still needed as a proctype.
func (w *writer) stays(callee *model.Proctype) bool {
	runs := slices.DeleteFunc(slices.Clone(w.runs), func(run *ast.Run) bool { return run.Proc.Name != callee.Name })
	var inlined []statement
	for _, c := range w.callsOf(callee) {
		inlined = appendNew(inlined, w.statements[c.run.Span])
	}
	return len(runs) > len(inlined) || slices.Contains(w.program.Startup, callee)
}

func (w *writer) inlineName(callee *model.Proctype) string {
	if w.stays(callee) {
		return w.fresh("my_" + callee.Name)
	}
	return callee.Name
}

// writeInline makes an inline of the callee of some calls. It must stand before its first use.
func (w *writer) writeInline(calls []*call) {
	c := calls[0]
	proc := w.procs[c.callee]
	whole := w.spelled(proc.Span())
	var params []string
	for _, v := range w.parameters(c.callee) {
		params = append(params, v.Path[0].Name)
	}
	results, head := w.results(c.replies[0]), whole
	head.End = w.spelled(proc.CloseParams).End
	edits := []rewrite.Edit{rewrite.Replace(head, "inline "+w.inlineName(c.callee)+"("+strings.Join(append(params, results...), ", ")+")")}
	for _, decl := range w.openingDeclarations(c.callee) {
		edits = append(edits, erased(w.spelled(decl.Span())))
	}
	if first, labelled := proc.Body.Stmts[len(w.openingDeclarations(c.callee))].(*ast.Labeled); labelled {
		at := w.spelled(first.Span())
		edits = append(edits, rewrite.Insert(at.File, at.Start, "skip; "))
	}
	for _, e := range c.replies {
		edits = appendNew(edits, w.reply(e, results))
	}
	slices.SortFunc(edits, func(a, b rewrite.Edit) int { return a.Start - b.Start })
	for i, e := range edits {
		w.failed = w.failed || !whole.Contains(e.Range()) || i > 0 && e.Start < edits[i-1].End
	}
	if w.failed {
		return
	}
	inline, first := w.withoutClashes(rewrite.Edited(whole, edits), calls), w.firstUser(calls)
	switch early, stays := c.callee.ID < first.ID, w.stays(c.callee); {
	case early && stays:
		w.edit(rewrite.Insert(whole.File, whole.End, "\n\n"+inline))
	case early:
		w.edit(rewrite.Replace(whole, inline))
	case !stays:
		w.edit(rewrite.Replace(whole, ""))
		fallthrough
	default:
		use := w.spelled(w.procs[first].Span())
		w.edit(rewrite.Insert(use.File, use.Start, inline+"\n\n"))
	}
}

// withoutClashes renames the arrays that the callers declare, and the locals that would hide one of theirs.
func (w *writer) withoutClashes(inline string, calls []*call) string {
	callee := calls[0].callee
	params, lent := w.parameters(callee), w.lentBy(calls[0])
	return word.ReplaceAllStringFunc(inline, func(name string) string {
		v := named(callee.Locals, name)
		clashes := slices.ContainsFunc(calls, func(c *call) bool { return named(c.caller.Locals, name) != nil })
		if v != nil && named(params, name) == nil && (clashes || slices.Contains(lent, v)) {
			return w.lent(v)
		}
		return name
	})
}

// firstUser returns the first proctype in the text that makes one of the calls, or will once its own are inlined.
func (w *writer) firstUser(calls []*call) *model.Proctype {
	var users []*model.Proctype
	for _, c := range calls {
		users = appendNew(users, c.caller)
	}
	for i := 0; i < len(users); i++ {
		for _, t := range w.program.Proctypes {
			if slices.ContainsFunc(t.Edges, func(e *model.Edge) bool { return mayBeCall(e) && e.Spawn.Proctype == users[i] }) {
				users = appendNew(users, t)
			}
		}
	}
	return slices.MinFunc(users, func(a, b *model.Proctype) int { return a.ID - b.ID })
}

// reply turns a send into stores to the results.
func (w *writer) reply(e *model.Edge, results []string) rewrite.Edit {
	var stores []string
	send, is := w.statements[e.Span].Stmt.(*ast.Send)
	w.failed = w.failed || !is
	for i := 0; is && i < len(results); i++ {
		field := e.Message.Fields[i]
		stores = append(stores, results[i]+" = "+w.textOf(field.Span, e.Span)+below(argumentAt(send.Args, field.Span), field.Value))
	}
	return rewrite.Replace(w.spelled(e.Span), oneStep(stores, e.InAtomic))
}

package calls

import (
	"regexp"
	"slices"
	"strings"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
	"github.com/chanopt/chanopt/internal/reduction/slim"
	"github.com/chanopt/chanopt/internal/text/ast"
	"github.com/chanopt/chanopt/internal/text/source"
)

// writer makes the edits for some calls. The caller declares the callee's locals, and passes them to
// the inline by name, so that the callee's text hardly changes. Nothing here is part of the proof.
type writer struct {
	*finder
	calls []*call
	edits []rewrite.Edit
	// failed is set if some part has no text of its own, as in a macro.
	failed bool
}

func (f *finder) write(calls []*call, dropped []*model.Var) ([]rewrite.Edit, bool) {
	w := &writer{finder: f, calls: calls}
	for _, t := range f.program.Proctypes {
		w.declareLent(t)
	}
	for _, c := range calls {
		w.writeRun(c)
	}
	for _, t := range f.program.Proctypes {
		if own := w.callsOf(t); own != nil {
			w.writeInline(own)
		}
	}
	for _, v := range dropped {
		d := w.declarations[v.Span]
		w.failed = w.failed || len(d.Vars) > 1
		w.edit(erased(w.spelled(d.VarDecl.Span())))
	}
	return w.edits, !w.failed
}

func (w *writer) callsOf(callee *model.Proctype) (own []*call) {
	for _, c := range w.calls {
		if c.callee == callee {
			own = append(own, c)
		}
	}
	return own
}

// edit adds an edit once: a statement in an inline is met at each use.
func (w *writer) edit(e rewrite.Edit) { w.edits = appendNew(w.edits, e) }

// spelled returns the bytes of a span, if they stand in a process or an inline.
func (w *writer) spelled(span source.Span) source.Range {
	at, editable := slim.Spelled(span)
	if !editable {
		w.failed, at = true, span.Range()
	}
	return at
}

// textOf returns a part of a statement as that spells it.
func (w *writer) textOf(part, statement source.Span) string {
	if at, found := slim.SpelledIn(part, w.spelled(statement)); found {
		return at.Text()
	}
	return part.Expanded()
}

var separator = regexp.MustCompile(`^[ \t]*(;|->)`)

func withSeparator(at source.Range) source.Range {
	at.End += len(separator.FindString(at.File.Text[at.End:]))
	return at
}

// erased deletes a statement and its separator, but no line.
func erased(at source.Range) rewrite.Edit {
	at = withSeparator(at)
	at.Start = len(strings.TrimRight(at.File.Text[:at.Start], " \t"))
	return rewrite.Replace(at, strings.Repeat("\n", strings.Count(at.Text(), "\n")))
}

// oneStep writes statements as one step.
func oneStep(statements []string, inAtomic bool) string {
	if len(statements) == 1 || inAtomic {
		return strings.Join(statements, "; ")
	}
	return "atomic { " + strings.Join(statements, "; ") + " }"
}

// openingDeclarations returns those that stand before the first statement.
func (w *writer) openingDeclarations(t *model.Proctype) (decls []*ast.VarDecl) {
	for _, s := range w.procs[t].Body.Stmts {
		decl, is := s.(*ast.VarDecl)
		if !is {
			break
		}
		decls = append(decls, decl)
	}
	return decls
}

// lentBy returns the callee's variables that the caller declares.
func (w *writer) lentBy(c *call) []*model.Var {
	opening := w.openingDeclarations(c.callee)
	return slices.DeleteFunc(slices.Clone(c.callee.Locals), func(v *model.Var) bool {
		if slices.Contains(c.callee.Params, v) {
			return c.byName[v] != nil
		}
		return !slices.Contains(opening, w.declarations[v.Span].VarDecl) || created(v, c.callee.Channels) != nil
	})
}

func (w *writer) declareLent(caller *model.Proctype) {
	var decls []string
	for _, c := range w.calls {
		if c.caller != caller {
			continue
		}
		for i, name := range w.results(c.waits[0]) {
			decls = appendNew(decls, declareField(c.channel.Fields[i], name))
		}
		for _, v := range w.lentBy(c) {
			decls = appendNew(decls, w.declare(v, w.lent(v)))
		}
	}
	if decls != nil {
		open := w.spelled(w.procs[caller].Body.Open)
		w.edit(rewrite.Insert(open.File, open.End, " "+strings.Join(decls, "; ")+";"))
	}
}

// parameters returns one leaf of each variable that is a parameter of the inline. The older Spin can
// pass no array.
func (w *writer) parameters(callee *model.Proctype) (params []*model.Var) {
	for _, v := range callee.Locals {
		needed := slices.ContainsFunc(w.callsOf(callee), func(c *call) bool {
			if slices.Contains(callee.Params, v) {
				return c.uses(v)
			}
			return slices.Contains(w.lentBy(c), v)
		})
		if needed && v.Path[0].Len == 0 && named(params, v.Path[0].Name) == nil {
			params = append(params, v)
		}
	}
	return params
}

// named returns the first variable that is declared with a name, or nil.
func named(variables []*model.Var, name string) *model.Var {
	if i := slices.IndexFunc(variables, func(v *model.Var) bool { return v.Path[0].Name == name }); i >= 0 {
		return variables[i]
	}
	return nil
}

// argument returns what stands for a variable of the callee, or for the struct that it is a field of.
func (w *writer) argument(c *call, v *model.Var) string {
	if arg := c.byName[v]; arg != nil {
		return w.textOf(w.argumentOf(c, v).Span(), c.run.Span)
	}
	return w.lent(v)
}

// argumentOf returns the argument of the run that sets a parameter.
func (w *writer) argumentOf(c *call, param *model.Var) ast.Expr {
	run := ast.Unparen(w.statements[c.run.Span].Stmt.(*ast.Condition).X).(*ast.Run)
	value := c.run.Spawn.Args[slices.Index(c.callee.Params, param)]
	return run.Args[slices.IndexFunc(run.Args, func(arg ast.Expr) bool { return arg.Span() == value.Span || ast.Unparen(arg).Span() == value.Span })]
}

// word matches a name, and also what only looks like one: a field, a string or a comment.
var word = regexp.MustCompile(`(?s)"(\\.|[^"])*"|/\*.*?\*/|//[^\n]*|\.\.|(\.\s*)?\w+`)

func (w *writer) entry(c *call) (statements []string) {
	elements := map[*model.Var]int{}
	for _, s := range c.entry {
		v := s.Target.Var
		value := word.ReplaceAllStringFunc(s.Value.Span.Expanded(), func(name string) string {
			if local := named(c.callee.Locals, name); local != nil {
				return w.argument(c, local)
			}
			return name
		})
		if slices.Contains(c.callee.Params, v) {
			arg := w.argumentOf(c, v)
			value = w.textOf(arg.Span(), c.run.Span) + below(arg, s.Value)
		}
		statements = append(statements, renamed(v, elements[v], w.lent(v))+" = "+value)
		elements[v]++
	}
	if statements == nil && !w.needsNoStep(c) {
		return []string{"skip"}
	}
	return statements
}

// isOneStep reports whether the callee replies by rendezvous in its first move, unless it blocks.
func (c *call) isOneStep() bool {
	return c.channel.Capacity == 0 && all(c.body, func(e *model.Edge) bool { return e.Control != model.Anyone })
}

// writeRun writes the entry as the end of one move. A callee of one step shares the next move with the wait.
func (w *writer) writeRun(c *call) {
	run, found := w.statements[c.run.Span]
	if !found || c.run.InAtomic && run.atomic == nil {
		w.failed = true
		return
	}
	var args []string
	for _, v := range w.parameters(c.callee) {
		args = append(args, w.argument(c, v))
	}
	invocation := w.inlineName(c.callee) + "(" + strings.Join(append(args, w.results(c.waits[0])...), ", ") + ")"
	at, entry, joined := w.spelled(c.run.Span), w.entry(c), false
	if run.atomic != nil {
		w.cutAtomic(c, run, entry, invocation)
	} else {
		switch next := run.next.(type) {
		case *ast.Receive, *ast.Atomic:
			if joined = c.isOneStep(); joined {
				wait := w.spelled(next.Span())
				w.edit(rewrite.Insert(wait.File, wait.End, " }"))
				invocation = "atomic { " + invocation
			}
		}
		if entry != nil {
			invocation = oneStep(entry, false) + "; " + invocation
		}
		w.edit(rewrite.Replace(at, invocation))
	}
	for _, e := range c.waits {
		w.writeWait(c, e, joined || e.InAtomic)
	}
}

// cutAtomic ends an atomic sequence at a run, where it loses control anyway.
func (w *writer) cutAtomic(c *call, run statement, entry []string, invocation string) {
	at, head := w.spelled(c.run.Span), strings.Join(entry, "; ")+" }; "
	var after string
	switch {
	case run.next == nil:
		after = "{ " + invocation
	case c.isOneStep():
		after = "atomic { " + invocation
	default:
		after, at = invocation+"; atomic {", withSeparator(at)
	}
	if opening := w.spelled(run.atomic.Span().First().To(run.atomic.Body.Open)); run.first && entry == nil {
		if head = ""; after == "atomic { "+invocation {
			after = invocation
		} else {
			w.edit(rewrite.Replace(opening, ""))
		}
	}
	w.edit(rewrite.Replace(at, head+after))
}

// writeWait tests the results, copies them, and clears all that the calls before this wait have used.
func (w *writer) writeWait(c *call, e *model.Edge, inAtomic bool) {
	receive, is := w.statements[e.Span].Stmt.(*ast.Receive)
	if !is {
		w.failed = true
		return
	}
	var tests, statements, clears []string
	for i, name := range w.results(c.waits[0]) {
		field := e.Message.Fields[i]
		arg := argumentAt(receive.Args, field.Span)
		if eval, is := ast.Unparen(arg).(*ast.Builtin); is {
			tests = append(tests, name+" == ("+w.textOf(eval.Arg.Span(), e.Span)+")")
		} else if field.Value != nil {
			tests = append(tests, name+" == "+w.textOf(arg.Span(), e.Span))
		} else if field.Target != nil {
			statements = append(statements, w.textOf(ast.Unparen(arg).Span(), e.Span)+below(arg, field.Target)+" = "+name)
		}
		if slim.TakesZero(c.channel.Fields[i]) {
			clears = append(clears, name+" = 0")
		}
	}
	for _, other := range w.calls {
		for _, v := range w.lentBy(other) {
			for i := 0; i < v.Size && other.run.To == e.From && slim.TakesZero(v.Type); i++ {
				clears = appendNew(clears, renamed(v, i, w.lent(v))+" = 0")
			}
		}
	}
	if tests != nil {
		statements = slices.Insert(statements, 0, strings.Join(tests, " && "))
	}
	w.edit(rewrite.Replace(w.spelled(e.Span), oneStep(append(statements, clears...), inAtomic)))
}

func argumentAt(args []ast.Expr, span source.Span) ast.Expr {
	return args[slices.IndexFunc(args, func(arg ast.Expr) bool { return arg.Span() == span })]
}

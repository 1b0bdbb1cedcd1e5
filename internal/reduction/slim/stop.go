package slim

import (
	"cmp"
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
	"github.com/chanopt/chanopt/internal/text/ast"
)

// isStopped reports whether every process waits at its start for ever, and may.
func isStopped(p *model.Program) bool {
	return all(p.Startup, func(t *model.Proctype) bool {
		return t.Start.End && t.Provided == nil && len(t.Start.Edges) == 1 && t.Start.Edges[0].Action == model.Guard && isZero(t.Start.Edges[0].Expr)
	})
}

// checkStopped proves the smallest slice. The assertions hold in both models, and the edited one has no deadlock.
func (p *proof) checkStopped(ctx context.Context, after *model.Program) error {
	asked := func(property *model.Property) bool {
		return property.Kind != model.Assertions && (property.Kind != model.Deadlock || !p.setting.LosesDeadlocks)
	}
	properties, err := listed(after, p.setting)
	properties = append(properties, p.visible.properties...)
	if i := slices.IndexFunc(properties, asked); i >= 0 && p.waived != assertionsAlone {
		return p.refuse(assertionsAlone, startOf(p.program), "`%s` depends on what the processes do", properties[i].Name)
	}
	return cmp.Or(err, p.checkStart(p.program), p.checkStart(after), p.checkFaultless(ctx))
}

func (p *proof) checkStart(program *model.Program) error {
	if f := machine.New(program, machine.Options{}).NewRunner(machine.View{}).Start(); f.Fault != machine.NoFault {
		return p.refuse(faultless, startOf(program), "the first state is an error: %s", f.Fault)
	}
	return nil
}

// checkFaultless goes through the kinds of machine.Fault. Conditions 2, 3 and 9 have barred those of
// embedded C, a D_proctype, priorities, enabled and a receive that is put back wrongly.
func (p *proof) checkFaultless(ctx context.Context) error {
	if p.waived == faultless {
		return nil
	}
	return firstError(p.survey.Instances, func(in *flow.Instance) error {
		t := in.Type
		switch {
		case in.Many:
			return p.refuse(faultless, t.Span, "there may be too many processes of `%s`", t.Name)
		case in.Mortal && len(t.Channels) > 0 && in.Index > 0: // the first process dies last
			return p.refuse(faultless, t.Span, "a channel of `%s` may be used after its end", t.Name)
		case model.OpRemoteVar.In(t), machine.MayFail(t.Provided), slices.ContainsFunc(t.Locals, func(v *model.Var) bool { return machine.MayFail(v.Init...) }):
			return p.refuse(faultless, t.Span, "a remote reference, an initialiser or the clause of `%s` may be an error", t.Name)
		}
		return firstError(in.Graph.Nodes, func(n *flow.Node) error {
			return cmp.Or(
				firstError(n.Location.Edges, func(e *model.Edge) error { return p.checkCannotFail(ctx, e) }),
				firstError(slices.Concat(n.Tests.Uses, n.Barred), p.checkUse),
				firstError(n.Arcs, func(arc *flow.Arc) error { return firstError(arc.Uses, p.checkUse) }),
			)
		})
	})
}

func (p *proof) checkCannotFail(ctx context.Context, e *model.Edge) error {
	if p.mayFail(ctx, e) || e.Control == model.Deterministic && p.mayBlock(ctx, e.To) {
		return p.refuse(faultless, e.Span, "`%s` may fail, or its d_step block", e.Text)
	}
	return nil
}

func (p *proof) checkUse(u flow.Use) error {
	channels := p.survey.Resolve(&u.Source)
	misused := func(number int) bool {
		c := p.survey.Channel(number)
		return machine.Misuse(u.Message(), u.Edge, c.Decl, c.Capacity) != machine.NoFault
	}
	if channels.Has(0) || slices.ContainsFunc(flow.Numbers(channels), misused) {
		return p.refuse(faultless, u.Channel.Span, "this use of `%s` may be an error", u.Channel.Span.Expanded())
	}
	return nil
}

// proposeStop returns nothing unless the model can be stopped.
func (w *writer) proposeStop(ctx context.Context) []reduction.Candidate {
	if len(w.setting.Keep) > 0 || w.checkStopped(ctx, w.program) != nil {
		return nil
	}
	c := &change{at: startOf(w.program), groups: []string{"all"}, merges: true, prints: w.mayPrint()}
	for _, proc := range w.processes() {
		if slices.Contains(w.program.Startup, proc.owner) {
			c.edits = append(c.edits, proc.startingWith("end_of_slice: false; /* nothing in this model can fail */ ")...)
		}
	}
	return w.proposals(ctx, []*change{c}, func([]string) string { return "stop each process at its start, as nothing in the model can fail" })
}

// startingWith returns the edit that puts a text before the first statement, if there is one.
func (proc process) startingWith(text string) []rewrite.Edit {
	first := slices.IndexFunc(proc.Body.Stmts, func(s ast.Stmt) bool { return !isDeclaration(s) })
	if first < 0 {
		return nil
	}
	at := proc.Body.Stmts[first].Span().First().Outermost()
	return []rewrite.Edit{rewrite.Insert(at.File, at.Start, text)}
}

func isDeclaration(s ast.Stmt) bool {
	switch s.(type) {
	case *ast.VarDecl, *ast.Exclusive:
		return true
	}
	return false
}

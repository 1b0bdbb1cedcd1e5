package slim

import (
	"cmp"
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
	"github.com/chanopt/chanopt/internal/search/verify"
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
	return cmp.Or(err, p.checkStart(after), p.checkFaultless(ctx))
}

func (p *proof) checkStart(program *model.Program) error {
	if f := machine.New(program, machine.Options{}).NewRunner(machine.View{}).Start(); f.Fault != machine.NoFault {
		return p.refuse(faultless, startOf(program), "the first state is an error: %s", f.Fault)
	}
	return nil
}

// checkFaultless asks verify, which knows that with no search.
func (p *proof) checkFaultless(ctx context.Context) error {
	r := verify.Check(ctx, p.program, &model.Property{Kind: model.Assertions}, verify.Options{Lossy: p.setting.Lossy, Jobs: 1, MaxStates: 1})
	if r.Verdict != verify.Holds || r.States > 0 {
		return p.refuse(faultless, startOf(p.program), "some statement may fail")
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

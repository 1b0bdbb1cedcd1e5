package differential

import (
	"context"
	"slices"
	"strings"

	"github.com/chanopt/chanopt/internal/imitate"
	"github.com/chanopt/chanopt/internal/machine"
	"github.com/chanopt/chanopt/internal/model"
	"github.com/chanopt/chanopt/internal/spin"
	"github.com/chanopt/chanopt/internal/trail"
	"github.com/chanopt/chanopt/internal/verify"
)

// explain names the difference from Spin, of those in docs/promela.md, whose conditions a
// disagreement meets. It returns "" if there is none.
func (t *trial) explain(ctx context.Context, p *model.Property, ours verify.Result, theirs spin.Result) string {
	onlyWeFail := ours.Verdict == verify.Fails
	onlySpinFails := theirs.Verdict == spin.Fails
	switch {
	case t.Fair && onlyWeFail && ours.Run.Cycle == len(ours.Run.Steps):
		return "pan -f passes a run that ends in violation"
	case t.Fair && onlyWeFail && ours.Fault == machine.NoFault && ours.Run.Cycle == trail.NoCycle && acceptsByLabel(p):
		return "pan -f passes a run that ends in violation"
	case p.Kind == model.Claim && readsNonProgress(p):
		return "np_ is false to Spin's claim once a run has ended"
	case t.Fair && onlyWeFail && passesOver(ours.Trail):
		return "pan -f misses a cycle in which a blocked process never moves"
	case t.Fair && theirs.Error == "accept stutter":
		return "pan -f takes an end just after an accept label for a cycle"
	case t.Fair && onlySpinFails && imitate.HasRendezvous(t.program, nil):
		return "pan -f counts a rendezvous as a move of the receiver too, for some orders of the pids"
	case t.program.InnerAccept(p) != nil:
		return "Spin can count an accept label in the middle of an atomic sequence"
	case p.Kind == model.Trace && t.hasEdge(reordersBuffer):
		return "Spin's trace sees another message than !! or ?? moved"
	case p.Kind == model.Assertions && onlySpinFails && imitate.HasRendezvous(t.program, nil) && t.hasEdge(sendMayFail) &&
		strings.Contains(theirs.Error, "invalid array index"):
		return "Spin evaluates a rendezvous send that nobody receives"
	case p.Kind == model.Trace && onlySpinFails && t.program.Channels[0].Capacity == 0:
		return "a rendezvous send that nobody receives is an event to Spin's trace"
	case onlyWeFail && ours.Fault == machine.NoSuchChannel:
		return "Spin reads the length of a dead process's channel from stale memory"
	case p.Kind == model.Formula && onlySpinFails && t.hasFatalError(ctx):
		return "Spin's automaton of the formula follows a run further, to a run-time error"
	}
	return ""
}

// acceptsByLabel reports whether a never claim has an accept label. One that accepts whatever
// comes is violated by a finite run for us, and for Spin only by the cycle or the end after it.
func acceptsByLabel(p *model.Property) bool {
	return p.Kind == model.Claim && slices.ContainsFunc(p.Body.Locations, func(l *model.Location) bool { return l.Accept })
}

func readsNonProgress(p *model.Property) bool {
	reads := false
	machine.WalkProperty(p, func(e *model.Expr) { reads = reads || e.Op == model.OpNonProgress })
	return reads
}

func (t *trial) hasEdge(is func(*model.Edge) bool) bool {
	return slices.ContainsFunc(t.program.Proctypes, func(p *model.Proctype) bool { return slices.ContainsFunc(p.Edges, is) })
}

func reordersBuffer(e *model.Edge) bool {
	return e.Message != nil && (e.Message.Sorted || e.Message.Random)
}

func sendMayFail(e *model.Edge) bool {
	return e.Action == model.Send && slices.ContainsFunc(e.Message.Fields, func(f model.Field) bool { return machine.MayFail(f.Value) })
}

func (t *trial) hasFatalError(ctx context.Context) bool {
	// With no accept label, acceptance fails by such an error and by nothing else.
	return verify.Check(ctx, t.program, &model.Property{Kind: model.Acceptance}, t.options()).Fault.Fatal()
}

// passesOver reports whether the run has a cycle in which some process begins no move.
func passesOver(run *trail.Trail) bool {
	return run.Cycle != trail.NoCycle && slices.ContainsFunc(run.End, func(p trail.Resting) bool {
		return !slices.ContainsFunc(run.Steps[run.Cycle:], func(s trail.Step) bool { return s.Pid == p.Pid && !s.Continue })
	})
}

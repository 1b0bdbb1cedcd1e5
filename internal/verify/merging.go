package verify

import (
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/imitate"
	"github.com/chanopt/chanopt/internal/machine"
	"github.com/chanopt/chanopt/internal/model"
)

// MergingMatters reports whether Spin's merging of statements might change the property's verdict,
// under the options' structure and fairness. If not, Options.Merge makes no difference.
func MergingMatters(ctx context.Context, p *model.Program, property *model.Property, o Options) bool {
	written, err := newProblem(ctx, p, property, o)
	return err != nil || written.seesLocalSteps() && imitate.MergedUnder(p, o.Structure) != p
}

// seesLocalSteps reports whether anything can tell that a process has yet to take a step that
// touches only its own variables and cannot block.
func (p *problem) seesLocalSteps() bool {
	sees := p.options.Fair || p.machine.Uses.Priorities || p.monitor != nil && p.monitor.countsSteps
	look := func(e *model.Expr) {
		sees = sees || e.Op == model.OpRemoteVar || e.Op == model.OpPCValue || e.Op == model.OpEnabled || e.Op == model.OpLast
	}
	machine.WalkProperty(p.property, look)
	for _, t := range p.machine.Program.Proctypes {
		machine.WalkProctype(t, look)
		sees = sees || t.Provided != nil || slices.ContainsFunc(t.Edges, p.asksForReceiver)
	}
	return sees
}

// asksForReceiver reports whether what a process does at an edge may depend on whether another
// has already arrived at a rendezvous.
func (p *problem) asksForReceiver(e *model.Edge) bool {
	sends := func(e *model.Edge) bool { return e.Action == model.Send }
	return (slices.ContainsFunc(e.Yields, sends) || e.Control == model.Atomic && slices.ContainsFunc(e.To.Edges, sends)) &&
		imitate.HasRendezvous(p.machine.Program, p.options.Structure)
}

// merges reports whether to search with merged statements: as the options say where that may
// change the verdict, and elsewhere for the states that it saves.
func (p *problem) merges() bool {
	if p.seesLocalSteps() {
		return p.options.Merge != Unmerged
	}
	return !p.options.NoReduce && !p.wantsShortest() && p.options.Slice == nil
}

// merged returns the problem as Spin's default verifier has it, which is p if nothing is merged.
func (p *problem) merged(ctx context.Context) (*problem, error) {
	written := p.machine.Program
	program := imitate.MergedUnder(written, p.options.Structure)
	if program == written {
		return p, nil
	}
	o, property := p.options, p.property
	if i := slices.Index(written.Properties, property); i >= 0 {
		property = program.Properties[i]
	} else if property.Formula != nil || property.Body != nil {
		return p, nil // it points into the program as written
	}
	o.Slice = nil // it names the statements of the model as written
	return newProblem(ctx, program, property, o)
}

// compare adds the verdict without merging, if that comes at a like cost. An unreduced search
// takes its counts from there, so that they are those of a plain interpreter.
func (r *Result) compare(ctx context.Context, written *problem) {
	bounded := *written
	if o := &bounded.options; !o.NoReduce && o.MaxStates == 0 {
		o.MaxStates = 100_000 + 8*r.States
	}
	other := bounded.check(ctx)
	if other.Verdict != Unknown && other.Verdict != r.Verdict {
		r.Unmerged = other.Verdict
	}
	if other.Verdict != Unknown && written.options.NoReduce {
		r.States, r.Transitions, r.Bytes = other.States, other.Transitions, other.Bytes
	}
}

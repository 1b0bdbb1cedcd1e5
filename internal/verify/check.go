package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/chanopt/chanopt/internal/budget"
	"github.com/chanopt/chanopt/internal/model"
	"github.com/chanopt/chanopt/internal/trail"
)

// Check decides one of a program's properties. It keeps to the context's deadline and to its
// budget.WithMemory, and answers Unknown when either runs out.
func Check(ctx context.Context, p *model.Program, property *model.Property, o Options) Result {
	if err := ctx.Err(); err != nil {
		return unknown(ctx, err)
	}
	written, err := newProblem(ctx, p, property, o)
	if err != nil {
		return unknown(ctx, err)
	}
	if !written.merges() {
		return written.check(ctx)
	}
	merged, err := written.merged(ctx)
	if err != nil {
		return unknown(ctx, err)
	}
	result := merged.check(ctx)
	if merged != written && o.Merge == MergeAndCompare && result.Verdict != Unknown && written.seesLocalSteps() {
		result.compare(ctx, written)
	}
	return result
}

func unknown(ctx context.Context, err error) Result {
	ended := budget.Err(ctx)
	return Result{Verdict: Unknown, Reason: budget.Reason(cmp.Or(ended, err)), Err: ended}
}

func (p *problem) describe(run trail.Run) *trail.Trail {
	r := p.machine.NewRunner(p.view)
	r.Start()
	return trail.Describe(r, run)
}

// check is called on an exact problem.
func (p *problem) check(ctx context.Context) Result {
	layouts := budget.Open(ctx)
	defer layouts.Close()
	reduced, err := p.reduced(ctx, layouts)
	if err != nil {
		return unknown(ctx, err)
	}
	o := reduced.solve(ctx)
	result := Result{Verdict: Unknown, States: o.states, Transitions: o.transitions, Bytes: o.bytes, Seed: o.seed}
	switch {
	case o.found != nil:
		if err := p.confirm(&result, reduced, o.found); err != nil {
			result.Reason, result.Err = err.Error(), err
		}
	case o.err != nil:
		result.Reason, result.Err = budget.Reason(o.err), o.err
	case o.doubt != "":
		result.Reason = o.doubt
	case p.options.Compact:
		pairs := float64(o.states) * float64(o.states-1) / 2
		result.Omission = -math.Expm1(-pairs / (1 << fingerprintBits))
		result.Reason = fmt.Sprintf("no violation found; --compact proves nothing, and has a chance of %.1g to have missed a state", result.Omission)
	default:
		result.Verdict = Holds
	}
	return result
}

// solve runs the search that the options and the property call for, and shortens what it finds.
func (p *problem) solve(ctx context.Context) outcome {
	x := p.newExpander()
	first := x.first()
	switch {
	case x.violation != nil:
		return outcome{found: &finding{violation: x.violation}}
	case x.starved:
		return outcome{err: cmp.Or(budget.Err(ctx), outOfMemory(ctx))}
	case first == nil:
		return outcome{doubt: x.doubt}
	}
	var o outcome
	switch order, finite := p.options.Search, !p.cycles() && !p.options.Compact; {
	case order == Random:
		o = p.race(ctx, first)
	case order == BFS && finite:
		return p.breadthFirst(ctx, first, quest{})
	case order == DFID && finite:
		return p.deepen(ctx, first)
	case p.plan != nil && !p.plan.thorough:
		o = p.withRival(ctx, first)
	default:
		o = p.depthFirst(ctx, first)
	}
	if o.found != nil {
		effort := min(leastEffort+o.states, mostEffort)
		if p.wantsShortest() {
			effort = p.options.MaxStates
		}
		o.found = p.shorten(ctx, o.found, effort)
	}
	return o
}

func (p *problem) depthFirst(ctx context.Context, first []byte) outcome {
	if p.cycles() || p.options.Compact {
		return p.dive(ctx, first, nil)
	}
	if p.monitor != nil && p.plan != nil && p.plan.thorough {
		// Each job has graphs of its own, and so might find another set for the same state.
		single := *p
		single.options.Jobs = 1
		return single.reach(ctx, first)
	}
	return p.reach(ctx, first)
}

func (p *problem) wantsShortest() bool { return p.options.Search == BFS || p.options.Search == DFID }

// confirm replays what a search of the reduced problem found, and only then says Fails.
func (p *problem) confirm(result *Result, reduced *problem, f *finding) error {
	run := trail.Run{Cycle: trail.NoCycle}
	if len(f.path) > 0 {
		var err error
		if run, err = reduced.runOf(f); err != nil {
			return err
		}
	}
	run, violates := p.replay(run)
	if !violates {
		return errors.New("a violation was found, but does not replay; please report this model")
	}
	result.Verdict, result.Run, result.Trail = Fails, &run, p.describe(run)
	switch {
	case f.violation != nil:
		result.Reason, result.Fault = f.violation.reason, f.violation.fault
	case run.Cycle == len(run.Steps):
		result.Reason = "the run ends, and stays forever in a state that violates the property"
	case p.property.Kind == model.Progress:
		result.Reason = "a cycle makes no progress"
	default:
		result.Reason = "a run that repeats a cycle forever violates the property"
	}
	return nil
}

package verify

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// Check decides one of a program's properties. It keeps to the context's deadline and to its
// budget.WithMemory, and answers Unknown when either runs out.
func Check(ctx context.Context, p *model.Program, property *model.Property, o Options) Result {
	if err := budget.Err(ctx); err != nil {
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

// check is called on an exact problem.
func (p *problem) check(ctx context.Context) Result {
	if result, settles := p.checkAnyCycle(ctx); settles {
		return result
	}
	layouts := budget.Open(ctx)
	defer layouts.Close()
	reduced, err := p.reduced(ctx, layouts)
	if err != nil {
		return unknown(ctx, err)
	}
	o := reduced.solveWithSymmetry(ctx)
	result := Result{Verdict: Unknown}
	if o.found != nil {
		result, o.err = p.confirm(ctx, cmp.Or(o.found.guide, reduced), o.found)
	} else if o.err == nil && o.doubt == "" && !p.options.Compact {
		o.doubt, o.err = reduced.beyondMonitor(ctx)
	}
	if again := p.withLessSymmetry(reduced, o.err); again != nil {
		layouts.Close()
		return again.check(ctx)
	}
	if o.err == nil && (o.doubt == "" || o.found != nil) {
		o.doubt, o.err = reduced.hiddenMisleads(ctx, result)
	}
	if o.err != nil || o.doubt != "" {
		result = Result{Verdict: Unknown}
	}
	result.States, result.Transitions, result.Bytes, result.Seed = o.states, o.transitions, o.bytes, o.seed
	result.Hunted = o.hunted
	result.Stored = o.stored
	switch {
	case o.err != nil:
		result.Reason, result.Err = budget.Reason(o.err), o.err
	case o.doubt != "":
		result.Reason = o.doubt
	case o.found != nil:
	case p.options.Compact:
		pairs := float64(o.states) * float64(o.states-1) / 2
		result.Omission = -math.Expm1(-pairs / (1 << fingerprintBits))
		result.Reason = fmt.Sprintf("no violation found; --compact proves nothing, and has a chance of %.1g to have missed a state", result.Omission)
	default:
		result.Verdict, result.Reason = Holds, o.note
	}
	return result
}

// solve runs the search that the options and the property call for, and shortens what it finds.
func (p *problem) solve(ctx context.Context) outcome {
	x := p.newExpander()
	t := task{
		Options: p.options, name: p.property.Name, newSystem: p.newSystem, first: x.watched(x).First(),
		product: p.monitor != nil, cycles: p.cycles(), reduces: p.plan != nil,
	}
	switch {
	case x.Violation != nil:
		return outcome{found: &finding{violation: x.Violation}}
	case x.Err != nil:
		return outcome{err: cmp.Or(budget.Err(ctx), x.Err)}
	case t.first == nil:
		return outcome{doubt: x.Doubt}
	case p.faultless(ctx):
		return outcome{note: "no statement can fail"}
	case t.Store != nil:
		return p.searchStored(ctx, t)
	}
	if t.Forgetful && p.mayForget() {
		if o := p.refine(ctx, t); o.settles() {
			return o
		}
	}
	t.thorough = t.reduces && !p.plan.cheap && t.Thorough
	var o outcome
	t.hunts = p.newHunts()
	switch finite := !t.cycles && !t.Compact; {
	case t.Search == Random:
		o = t.race(ctx)
	case t.Search == BFS && finite:
		return t.breadthFirst(ctx, quest{})
	case t.Search == DFID && finite:
		return t.deepen(ctx)
	default:
		o = t.portfolio(ctx, append(p.rivals(t), t.hunts.rivals(t.Jobs)...)...)
	}
	o.hunted = t.hunts.coverage()
	if o.found != nil && o.found.guide == nil && p.watch == nil {
		effort := min(leastEffort+o.states, mostEffort)
		if p.wantsShortest() {
			effort = t.MaxStates
		}
		o.found = t.shorten(ctx, o.found, effort)
	}
	return o
}

// rivals returns the searches that may end sooner than the depth-first one.
func (p *problem) rivals(t task) (rivals []rival) {
	if t.reduces && !p.plan.cheap && !t.thorough {
		rivals = append(rivals, thoroughly)
	}
	if p.mayForget() && !t.Forgetful && !p.wantsShortest() {
		rivals = append(rivals, rival{from: large, rest: 2, run: p.refine})
	}
	return rivals
}

func (t task) depthFirst(ctx context.Context) outcome {
	if t.cycles || t.Compact {
		return t.checkEmptiness(ctx, nil)
	}
	if t.product && t.thorough {
		t.Jobs = 1 // each job has graphs of its own, and so might find another set for the same state
	}
	return t.reach(ctx)
}

func (p *problem) wantsShortest() bool { return p.options.Search == BFS || p.options.Search == DFID }

// confirm replays what a search of the reduced problem found, and only then says Fails.
func (p *problem) confirm(ctx context.Context, reduced *problem, f *finding) (Result, error) {
	// A violation that has been found in time is worth the time to tell it.
	telling, stop := budget.WithGrace(ctx)
	defer stop()
	result, err := Result{}, errNoReplay
	if f = reduced.lift(telling, f); f != nil {
		result, err = p.replay(telling, reduced.withoutGroup(), f)
	}
	switch {
	case err != nil && telling.Err() != nil:
		return result, budget.Err(ctx)
	case err != nil:
		return result, err
	case f.violation != nil:
		result.Reason, result.Fault, result.At = f.violation.Reason, f.violation.Failure.Fault, f.violation.Failure.At
	default:
		result.Reason = cycleReason(p.property, result.Trail.Cycle == len(result.Trail.Steps))
	}
	return result, nil
}

// beyondMonitor is called where no violation was found. It returns why Spin may report one all the
// same: it searches again, with all that Spin might count besides.
func (p *problem) beyondMonitor(ctx context.Context) (doubt string, err error) {
	inner := p.machine.Program.InnerAccept(p.property)
	if p.monitor == nil || inner == nil && !p.monitor.outlived {
		return "", nil
	}
	const further = "no violation is found, but Spin's automaton of the formula may follow a run further than is needed, as far as "
	switch o := p.widened().solve(ctx); {
	case o.found == nil:
		return o.doubt, o.err
	case o.found.violation != nil:
		return further + o.found.violation.Reason, nil
	case inner == nil:
		return further + "a cycle through an accept label", nil
	}
	return fmt.Sprintf("%v: an accept label inside an atomic sequence may or may not count, by the order of Spin's search; move it out of the sequence", inner.Span.Position()), nil
}

func (p *problem) widened() *problem {
	wider, m := *p, *p.monitor
	if p.asksForTurns() { // what is found here is not replayed, and may be unfair in a quotient
		wider = *p.whole()
	}
	wider.monitor, wider.widens, m.inner = &m, p, p.machine.Program.InnerAccept(p.property) != nil
	if m.outlived {
		m.automaton, m.cycles, m.certain = followsAll(), m.labels, false
		wider.options.Fair = p.options.Fair && m.cycles
	}
	return &wider
}

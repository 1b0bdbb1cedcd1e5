package verify

import (
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/base/scc"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/moves"
	"github.com/chanopt/chanopt/internal/search/trail"
)

// Judge returns those of the properties that a run violates, and the run's description, which tells of the first.
// A failure in the last move comes before all else, as that is where a search stops. Of the options, only EmptyEnds counts.
func Judge(ctx context.Context, properties []*model.Property, run *trail.Run, o Options) ([]*model.Property, Result) {
	p := run.Machine.Program
	o = Options{EmptyEnds: o.EmptyEnds, Lossy: run.Machine.Options.Lossy, withClaim: run.Machine.Options.Claim, Merge: Unmerged}
	var violated []*model.Property
	var best judgement
	result := Result{Verdict: Unknown, Run: run}
	for _, property := range properties {
		written, err := newProblem(ctx, p, property, o)
		if err != nil {
			continue // a claim that cannot be read is not known to be violated
		}
		judged, j := written, written.judge(run)
		if j.reason == "" && written.monitor != nil {
			if judged, err = written.merged(ctx); err == nil && judged != written {
				j = judged.judge(run)
			}
		}
		switch {
		case j.reason == "":
		case j.cycles && !judged.repeats(ctx, run):
			result.Reason = "its cycle does not come back to the state in which it starts; has the model changed?"
		case violated == nil || j.weight > best.weight:
			violated, best = slices.Insert(violated, 0, property), j
		default:
			violated = append(violated, property)
		}
	}
	runner := run.Machine.NewRunner(machine.View{})
	runner.Start()
	recorder := trail.NewRecorder(runner, budget.Limit(ctx)/2)
	for i := 0; i <= len(run.Steps) && ctx.Err() == nil; i++ {
		if i == run.Cycle {
			recorder.BeginCycle()
		}
		if i < len(run.Steps) {
			recorder.Take(run.Steps[i])
		}
	}
	if err := budget.Err(ctx); err != nil {
		return nil, unknown(ctx, err)
	}
	if result.Trail, _ = recorder.Finish(); violated != nil {
		result.Verdict, result.Reason, result.Fault, result.At = Fails, best.reason, best.failure.Fault, best.failure.At
	}
	return violated, result
}

// judgement is how a run violates a property. Its reason is empty if it does not.
type judgement struct {
	reason  string
	failure machine.Failure
	weight  int  // 1 for a failure in the last move, and -1 for one that the run goes on from
	cycles  bool // it is a violation only if the steps of the cycle repeat
}

// retake takes a step of another machine, whose program this one's may be a merged copy of. It returns
// the step as this machine has it, unless it is not possible.
func (x *expander) retake(s machine.Step) (own machine.Step, f machine.Failure, possible bool) {
	steps := x.Runner.Steps(nil, s.Timeout)
	i := slices.IndexFunc(steps, s.SameStatement)
	if i < 0 {
		return own, f, false
	}
	own, own.Place = steps[i], s.Place
	f = x.Runner.Take(own)
	x.Runner.Forget()
	return own, f, true
}

// repeats reports whether a run's cycle can go on for ever, and reads alike each time. It compares
// what the first round and the second leave, as Spin's states lack the variables that are dead.
func (p *problem) repeats(ctx context.Context, run *trail.Run) bool {
	layouts := budget.Open(ctx)
	defer layouts.Close()
	reduced, err := p.reduced(ctx, layouts)
	if err != nil {
		return false
	}
	reduced.machine = p.machine // in that one, a process may not die
	x := reduced.newExpander()
	x.Runner.Start()
	var letters [3][]bool
	var keys [3][]byte
	for i, steps := range [][]machine.Step{run.Steps[:run.Cycle], run.Steps[run.Cycle:], run.Steps[run.Cycle:]} {
		for _, s := range steps {
			if x.Runner.AtRest() {
				letters[i] = x.letter(letters[i], s.Timeout, false)
			}
			if _, f, possible := x.retake(s); !possible || f.Fault.Fatal() {
				return false
			}
		}
		keys[i] = x.Packer.Pack(nil, x.Runner.State())
	}
	return slices.Equal(letters[1], letters[2]) && slices.Equal(keys[1], keys[2])
}

func (p *problem) judge(run *trail.Run) judgement {
	x := p.newExpander()
	r, steps := x.Runner, make([]machine.Step, len(run.Steps))
	var letters [][]bool
	var accepts []bool
	var j judgement
	note := func(f machine.Failure) {
		if p.violates(f.Fault) && j.weight < 1 {
			j = judgement{reason: describe(f), failure: f, weight: 1}
		}
	}
	read := func(timeout, ended bool) {
		if m := p.monitor; m != nil {
			letters, accepts = append(letters, x.letter(nil, timeout, ended)), append(accepts, m.labels && r.Accepting())
		}
	}
	loop, last := -1, r.Start()
	note(last)
	for i, s := range run.Steps {
		if i == run.Cycle {
			loop = len(letters)
		}
		if r.AtRest() {
			if read(s.Timeout, false); j.reason != "" {
				j.weight = -1
			}
		}
		var possible bool
		if steps[i], last, possible = x.retake(s); !possible {
			return judgement{}
		}
		note(last)
	}
	if j.reason != "" || last.Fault.Fatal() {
		return j
	}
	if x.tracer != nil {
		x.tracer.runner.Start()
		var mismatch string
		if x.blockAt, mismatch = x.tracer.follow(x.block.Body.Start.ID, steps); mismatch == "" {
			mismatch = x.tracer.offer(x.blockAt)
		}
		if p.traces() {
			return judgement{reason: mismatch}
		}
	}
	stuck := r.AtRest() && x.Moves.Each(func(*moves.Move) bool { return false }) == machine.No
	if p.monitor == nil {
		if v := x.judgeEnd(); v != nil && stuck && p.property.Kind == model.Deadlock {
			return judgement{reason: v.Reason}
		}
		return judgement{}
	}
	if f, violates := p.monitor.errs(r, false); violates {
		return judgement{reason: describe(f), failure: f}
	}
	ends := loop < 0
	if ends {
		if read(x.timedOut(), false); stuck && !p.monitor.endless {
			loop = len(letters)
			read(true, true)
		}
	}
	switch sinks, cycles := p.monitor.reads(letters, accepts, loop); {
	case sinks:
		return judgement{reason: sinkReason}
	case cycles:
		return judgement{reason: cycleReason(p.property, ends), cycles: !ends}
	}
	return judgement{}
}

// reads reports whether the automaton can come to its sink on a word, or accept it for ever. The letters
// repeat from loop on, unless that is negative. accepts tells where the model does.
func (m *monitor) reads(letters [][]bool, accepts []bool, loop int) (sinks, cycles bool) {
	type node struct{ at, state int }
	a := m.automaton
	nodes, numbers := []node{{0, a.Initial}}, map[node]int{{0, a.Initial}: 0}
	var successors [][]int
	for n := 0; n < len(nodes); n++ {
		successors = append(successors, nil)
		for _, to := range a.Successors(nil, nodes[n].state, letters[nodes[n].at]) {
			next := node{nodes[n].at + 1, to}
			if to == a.Sink {
				return true, false
			}
			if next.at == len(letters) {
				if next.at = loop; loop < 0 || loop == len(letters) {
					continue
				}
			}
			if _, known := numbers[next]; !known {
				numbers[next], nodes = len(nodes), append(nodes, next)
			}
			successors[n] = append(successors[n], numbers[next])
		}
	}
	components := scc.FromLists(successors).Components()
	for n, at := range nodes {
		cycles = cycles || components.OnCycle(n) && (a.States[at.state].Accepting || accepts[at.at])
	}
	return false, cycles
}

const sinkReason = "the property is violated, whatever happens next"

// cycleReason says what is wrong with a run that never ends, or whose last state repeats.
func cycleReason(property *model.Property, ends bool) string {
	switch {
	case ends:
		return "the run ends, and stays forever in a state that violates the property"
	case property.Kind == model.Progress:
		return "a cycle makes no progress"
	}
	return "a run that repeats a cycle forever violates the property"
}

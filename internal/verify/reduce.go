package verify

import (
	"slices"

	"github.com/chanopt/chanopt/internal/flow"
	"github.com/chanopt/chanopt/internal/stubborn"
)

// plan says how a search finds stubborn sets.
type plan struct {
	survey   *flow.Survey
	observer *stubborn.Observer
	// thorough adds the fixpoint over moves to the cheap test of whole processes.
	thorough bool
}

// choosePlan returns nil where the order of independent moves matters: to the model, to a claim
// that counts steps, to who is enabled under fairness, or to the length of a counterexample.
func (p *problem) choosePlan(survey *flow.Survey) *plan {
	m := p.monitor
	if p.options.Fair || p.wantsShortest() || p.block != nil || m != nil && m.countsSteps || stubborn.Obstacle(survey.Program, p.property) != nil {
		return nil
	}
	chosen := &plan{survey: survey, thorough: p.options.Thorough}
	if m != nil {
		chosen.observer = &stubborn.Observer{Survey: survey, Atoms: m.atoms, Accept: m.labels}
	}
	return chosen
}

// reducer leaves in its expander the successors by a stubborn set of invisible moves. Each method
// offers sets to allowed, the cycle proviso, and reports whether one was taken or a violation met.
type reducer struct {
	*expander
	analysis *stubborn.Analysis
	thorough bool
	misses   int // the states in a row that had no set
}

func (p *plan) newReducer(x *expander) *reducer {
	analysis := stubborn.New(p.survey, x.machine, stubborn.Options{View: x.view, Observer: p.observer})
	return &reducer{expander: x, analysis: analysis, thorough: p.thorough}
}

// After so many states in a row with no set, only one state in so many is tried.
const (
	discouraged = 1 << 10
	retryEvery  = 1 << 5
)

// attempt is reduce for a state that is met for the first time. It gives up on a model that allows no reduction.
func (r *reducer) attempt(allowed func() bool) bool {
	if r.misses++; r.misses > discouraged && r.misses%retryEvery != 0 || !r.reduce(allowed) {
		return false
	}
	r.misses = 0
	return true
}

func (r *reducer) reduce(allowed func() bool) bool {
	return r.byProcess(allowed) || r.thorough && r.byFixpoint(allowed)
}

func (r *reducer) settled(allowed func() bool) bool {
	return r.violation != nil || len(r.successors) > 0 && allowed()
}

func (r *reducer) byProcess(allowed func() bool) bool {
	for pid := len(r.runner.Layout().Processes) - 1; pid >= 0; pid-- {
		if pid = r.analysis.Independent(r.runner, pid); pid < 0 {
			break
		}
		if r.some(pid); r.settled(allowed) {
			return true
		}
	}
	return false
}

// byFixpoint tries the moves of each process alone, and then lets go of one process after another
// for as long as a set is left.
func (r *reducer) byFixpoint(allowed func() bool) bool {
	transitions := stubborn.Gather(r.runner)
	if len(transitions) < 2 {
		return false
	}
	choice := r.analysis.At(r.runner.State(), transitions)
	var invisible, movers []int
	for i, t := range transitions {
		if !t.Visible {
			invisible, movers = append(invisible, i), append(movers, t.Pid)
		}
	}
	movers = slices.Compact(movers)
	among := func(held []int, pid int, own bool) []int {
		return choice.Largest(slices.DeleteFunc(slices.Clone(held), func(i int) bool { return (transitions[i].Pid == pid) != own })).Held
	}
	for _, pid := range slices.Backward(movers) {
		if r.try(transitions, among(invisible, pid, true), allowed) {
			return true
		}
	}
	held := choice.Largest(invisible).Held
	for _, pid := range movers {
		if fewer := among(held, pid, false); len(fewer) > 0 {
			held = fewer
		}
	}
	return r.try(transitions, held, allowed)
}

func (r *reducer) try(transitions []*stubborn.Transition, held []int, allowed func() bool) bool {
	if len(held) == 0 || len(held) == len(transitions) {
		return false
	}
	openings := make([]stubborn.Opening, len(held))
	for i, t := range held {
		openings[i] = transitions[t].Opening
	}
	r.held(openings)
	return r.settled(allowed)
}

package verify

import (
	"slices"

	"github.com/chanopt/chanopt/internal/machine"
	"github.com/chanopt/chanopt/internal/model"
	"github.com/chanopt/chanopt/internal/moves"
	"github.com/chanopt/chanopt/internal/scc"
	"github.com/chanopt/chanopt/internal/trail"
)

// replayer takes a run on an exact machine, and judges it with no help from the search.
type replayer struct {
	*expander
	taken   []machine.Step // as this machine has them
	failure machine.Failure
	// What each state at rest shows, the last one included.
	sights []sight
}

type sight struct {
	letter    []bool
	accepting bool // a process is at an accept label
	neglected pids // by the move that leaves the state
}

// replay returns the run in this problem's own steps, if it is possible and violates the property.
func (p *problem) replay(run trail.Run) (trail.Run, bool) {
	r := &replayer{expander: p.newExpander()}
	r.failure = r.runner.Start()
	r.look()
	var violates bool
	if run.Cycle == trail.NoCycle {
		violates = r.follow(run.Steps) && r.endsBadly()
	} else {
		violates = r.follow(run.Steps[:run.Cycle]) && r.loopsBadly(run.Steps[run.Cycle:])
	}
	if !violates {
		return trail.Run{}, false
	}
	return trail.Run{Steps: r.taken[:len(run.Steps)], Cycle: run.Cycle}, true
}

func (r *replayer) look() {
	if m := r.monitor; m != nil && !r.failure.Fault.Fatal() {
		r.sights = append(r.sights, sight{letter: m.read(nil, r.runner, m.timeout && r.timedOut()), accepting: m.labels && r.runner.Accepting()})
	}
}

// follow reports whether every step is possible in its turn.
func (r *replayer) follow(steps []machine.Step) bool {
	for len(steps) > 0 && !r.failure.Fault.Fatal() && r.runner.AtRest() {
		var enabled pids
		var move []machine.Step
		r.moves.Each(func(m *moves.Move) bool {
			enabled.add(m.Steps[0].Pid)
			if len(m.Steps) <= len(steps) && slices.EqualFunc(m.Steps, steps[:len(m.Steps)], sameStep) {
				move = slices.Clone(m.Steps)
			}
			return move == nil || r.options.Fair
		})
		if move == nil {
			return false
		}
		for _, s := range move {
			r.failure = r.failure.Or(r.runner.Take(s))
		}
		if r.runner.Forget(); r.options.Fair {
			r.sights[len(r.sights)-1].neglected = enabled.and(moversOf(move).complement())
		}
		r.taken, steps = append(r.taken, move...), steps[len(move):]
		r.look()
	}
	return len(steps) == 0
}

func sameStep(a, b machine.Step) bool {
	return a.Kind == b.Kind && a.Pid == b.Pid && a.Place == b.Place && (a.Edge == nil || a.Edge.ID == b.Edge.ID)
}

func (r *replayer) stuck() bool {
	return r.moves.Each(func(*moves.Move) bool { return false }) == machine.No
}

func (r *replayer) endsBadly() bool {
	var at int
	var mismatch string
	if r.tracer != nil {
		r.tracer.runner.Start()
		at, mismatch = r.tracer.follow(r.block.Body.Start.ID, r.taken)
	}
	switch {
	case r.failure.Fault.Fatal() || r.property.Kind == model.Assertions:
		return r.violates(r.failure.Fault)
	case r.property.Kind == model.Deadlock:
		return r.stuck() && r.judgeEnd(at) != nil
	case r.property.Kind == model.Trace:
		return mismatch != ""
	}
	states := r.statesAfter(r.sights)
	if r.stuck() {
		for range r.monitor.automaton.States {
			states = r.advance(states, r.sights[len(r.sights)-1])
		}
	}
	return slices.Contains(states, r.monitor.automaton.Sink)
}

func (r *replayer) statesAfter(sights []sight) []int {
	states := []int{r.monitor.automaton.Initial}
	for _, s := range sights {
		states = r.advance(states, s)
	}
	return states
}

func (r *replayer) advance(states []int, s sight) (next []int) {
	for _, state := range states {
		next = r.monitor.automaton.Successors(next, state, s.letter)
	}
	slices.Sort(next)
	return slices.Compact(next)
}

// loopsBadly goes round a cycle twice. Data that has no bearing on the property need not come back
// to its old values, so it is what the property sees, and the steps, that must repeat.
func (r *replayer) loopsBadly(cycle []machine.Step) bool {
	if r.monitor == nil || r.failure.Fault.Fatal() {
		return false
	}
	start := len(r.sights) - 1
	if len(cycle) == 0 {
		return !r.monitor.endless && r.stuck() && r.acceptsForever(r.statesAfter(r.sights[:start]), r.sights[start:])
	}
	if !r.follow(slices.Concat(cycle, cycle)) || r.failure.Fault.Fatal() {
		return false
	}
	length := (len(r.sights) - 1 - start) / 2
	once, again := r.sights[start:][:length], r.sights[start+length:][:length]
	neglected := everyone
	for i, s := range once {
		if !slices.Equal(s.letter, again[i].letter) || s.accepting != again[i].accepting {
			return false
		}
		neglected = neglected.and(s.neglected)
	}
	return neglected == pids{} && r.acceptsForever(r.statesAfter(r.sights[:start]), once)
}

// acceptsForever reports whether the monitor, from one of the states, accepts a loop that repeats.
func (r *replayer) acceptsForever(states []int, loop []sight) bool {
	type node struct{ state, at int }
	var nodes []node
	numbers := map[node]int32{}
	number := func(n node) int32 {
		if _, known := numbers[n]; !known {
			numbers[n], nodes = int32(len(nodes)), append(nodes, n)
		}
		return numbers[n]
	}
	for _, state := range states {
		number(node{state, 0})
	}
	a, g := r.monitor.automaton, &scc.Graph{Starts: []int32{0}}
	for i := 0; i < len(nodes); i++ {
		for _, to := range a.Successors(nil, nodes[i].state, loop[nodes[i].at].letter) {
			g.Targets = append(g.Targets, number(node{to, (nodes[i].at + 1) % len(loop)}))
		}
		g.Starts = append(g.Starts, int32(len(g.Targets)))
	}
	components := g.Components()
	for i, n := range nodes {
		if components.OnCycle(i) && (a.States[n.state].Accepting || loop[n.at].accepting) {
			return true
		}
	}
	return false
}

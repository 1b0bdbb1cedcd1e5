package verify

import (
	"context"
	"errors"
	"slices"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/moves"
	"github.com/chanopt/chanopt/internal/search/space"
	"github.com/chanopt/chanopt/internal/search/trail"
)

var errNoReplay = errors.New("a violation was found, but does not replay; please report this model")

// replayer goes along a finding in the System that was searched, and takes the same moves on an exact
// machine. It believes nothing of the guide: each move, and each step of the monitor, must be possible
// here too. It keeps nothing of the moves behind it but the trail.
type replayer struct {
	*expander
	ctx    context.Context
	guide  *expander
	system space.System // around the guide
	at     []byte       // in that

	recorder *trail.Recorder // nil once the run has been told
	visited  map[*model.Location]bool
	after    machine.State

	lost     bool // a step was not possible
	failure  machine.Failure
	mismatch string // with the trace block
	ended    bool   // the last state is being repeated
	state    int    // of the monitor, before it reads the current state

	// Whether the cycle has accepted so far, and whom all its moves neglect.
	accepted  bool
	neglected space.Pids
}

// replay returns the trail of what a search of the reduced problem found, if that is possible in
// this problem and violates the property.
func (p *problem) replay(ctx context.Context, reduced *problem, f *finding) (Result, error) {
	told := p.machine.NewRunner(p.view)
	told.Start()
	// The trails of all properties may be printed together, after the searches have given back their memory.
	room := budget.Limit(ctx) / int64(2*max(len(p.machine.Program.Properties), 2))
	recorder := trail.NewRecorder(told, room)
	r := &replayer{expander: p.newExpander(), ctx: ctx, guide: reduced.newExpander(), recorder: recorder, visited: map[*model.Location]bool{}}
	r.start()
	r.prefix(f)
	var violates bool
	if f.violation != nil {
		violates = r.endsBadly(f.violation.Steps)
	} else {
		// Data that has no bearing on the property need not come back to its old values, so it is
		// the steps that must repeat.
		r.bury()
		recorder.BeginCycle()
		violates = r.loopsBadly(f.cycle)
		r.recorder = nil
		violates = violates && r.loopsBadly(f.cycle)
	}
	if err := budget.Err(ctx); err != nil {
		return Result{}, err
	}
	if r.lost || !violates {
		return Result{}, errNoReplay
	}
	result := Result{Verdict: Fails}
	result.Trail, result.Run = recorder.Finish()
	for at := range r.visited {
		result.Visited = append(result.Visited, at.Edges...)
	}
	return result, nil
}

func (r *replayer) start() {
	r.system = r.guide.watched(r.guide)
	if r.at, r.failure = r.system.First(), r.Runner.Start(); r.monitor != nil {
		r.state = r.monitor.automaton.Initial
	}
	if r.tracer != nil {
		r.tracer.runner.Start()
		r.blockAt = r.block.Body.Start.ID
	}
	for _, t := range r.machine.Program.Startup {
		r.visited[t.Start] = true
	}
}

func (r *replayer) going() bool { return !r.lost && r.ctx.Err() == nil }

// prefix goes along the path. From each node it takes the move that gets furthest, which cuts out
// the detours of a depth-first search. It changes the finding if it meets an earlier violation.
func (r *replayer) prefix(f *finding) {
	along := newPlaces(len(f.path), func(i int) digest { return f.path[i] })
	for at := along.last(digestOf(r.at)); at < len(f.path)-1 && r.going(); {
		if expandAll(r.system, r.at); r.guide.Violation != nil { // the search had put this move off
			f.violation, f.cycle = r.guide.Violation, nil
			return
		}
		var best int
		at, best = along.furthest(r.guide.Found(), at)
		r.take(best)
	}
}

// take goes to a successor of the guide, if it has that one. The guide makes its moves again, since
// to keep the steps of all can take too much memory.
func (r *replayer) take(successor int) {
	g := r.guide
	if r.lost = r.lost || successor < 0 || successor >= g.Len(); r.lost {
		return
	}
	next, move := slices.Clone(g.Key(successor)), g.Move(successor)
	if w, watched := r.system.(*watcher); watched {
		to := w.Next[successor%len(w.Next)]
		r.lost, r.state = !slices.Contains(r.see(), to), to
	}
	g.Clear()
	r.ended = machine.No == g.Moves.Each(func(m *moves.Move) bool {
		if g.onMove(m); g.Len() > move {
			r.follow(m.Steps)
		}
		return g.Len() <= move
	})
	if r.at = next; r.ended {
		r.lost, r.neglected = r.lost || !r.Stutters || !r.stuck(), space.Pids{}
	}
}

// see returns where the monitor can go by reading the current state.
func (r *replayer) see() []int {
	m := r.monitor
	r.accepted = r.accepted || m.automaton.States[r.state].Accepting || m.labels && r.Runner.Accepting()
	return m.automaton.Successors(nil, r.state, r.letter(nil, m.timeout != nil && r.timedOut(), r.ended))
}

// follow makes a move of the guide.
func (r *replayer) follow(steps []machine.Step) {
	if steps[0].Timeout {
		r.bury()
	}
	r.make(steps)
}

// make makes a move, if it is possible in its turn.
func (r *replayer) make(steps []machine.Step) {
	if r.lost = r.lost || r.failure.Fault.Fatal() || !r.Runner.AtRest(); r.lost {
		return
	}
	var enabled space.Pids
	found := false
	r.Moves.Each(func(m *moves.Move) bool {
		enabled.Add(m.Steps[0].Pid)
		if !found && slices.EqualFunc(m.Steps, steps, sameStep) {
			found = true
			r.note(m)
		}
		return !found || r.options.Fair
	})
	if r.lost = !found; found {
		r.Runner.Load(r.after)
		r.neglected = r.neglected.And(enabled.Without(moversOf(steps)))
	}
}

// note is called with the runner in the state after the move.
func (r *replayer) note(m *moves.Move) {
	r.failure, r.after = r.failure.Or(m.Failure), append(r.after[:0], r.Runner.State()...)
	if r.tracer != nil && r.mismatch == "" {
		r.blockAt, r.mismatch = r.tracer.follow(r.blockAt, m.Steps)
	}
	for i := 0; i < len(m.Steps) && r.recorder != nil; i++ {
		r.recorder.Take(m.Steps[i])
		if e := m.Steps[i].Edge; e != nil {
			if r.visited[e.To] = true; e.Spawn != nil {
				r.visited[e.Spawn.Proctype.Start] = true
			}
		}
	}
}

func sameStep(a, b machine.Step) bool { return a.SameStatement(b) && a.Place == b.Place }

func (r *replayer) stuck() bool {
	r.bury()
	return r.Moves.Each(func(*moves.Move) bool { return false }) == machine.No
}

func (r *replayer) endsBadly(last []machine.Step) bool {
	if len(last) > 0 {
		r.follow(last)
	}
	switch {
	case r.failure.Fault.Fatal() || r.violates(r.failure.Fault):
		return r.violates(r.failure.Fault)
	case r.tracer != nil && r.traces() && (r.mismatch != "" || r.tracer.offer(r.blockAt) != ""):
		return true
	case r.property.Kind == model.Deadlock:
		return r.stuck() && r.judgeEnd() != nil
	case r.monitor == nil:
		return false
	}
	_, errs := r.monitor.errs(r.Runner, false)
	return errs || slices.Contains(r.see(), r.monitor.automaton.Sink)
}

// loopsBadly goes round a cycle once, and reports whether that accepts, is fair, and comes back to its node.
func (r *replayer) loopsBadly(cycle []hop) bool {
	home := r.at
	r.accepted, r.neglected = false, everyone
	for i := 0; i < len(cycle) && r.going(); i++ {
		expandAll(r.system, r.at)
		r.take(int(cycle[i].choice))
	}
	fair := !r.options.Fair || r.neglected == space.Pids{}
	return r.accepted && fair && !r.failure.Fault.Fatal() && slices.Equal(r.at, home)
}

package verify

import (
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/trail"
)

// The states that may be spent on a shorter counterexample: a few, more for a larger search.
const (
	leastEffort = 20_000
	mostEffort  = 200_000
)

// shorten looks breadth first for a nearer violation, or a shorter way onto the cycle. If it has to
// give up, the finding stays as it is.
func (p *problem) shorten(ctx context.Context, f *finding, effort int64) *finding {
	onCycle := map[string]int{}
	for i, h := range f.cycle {
		onCycle[string(h.to)] = i + 1
	}
	path := f.path[:1]
	if onCycle[string(path[0])] == 0 {
		o := p.plain(effort).breadthFirst(ctx, f.path[0], quest{
			goal: func(w *worker, i int) bool { return onCycle[string(w.key(i))] > 0 },
		})
		switch {
		case o.found == nil:
			return f
		case o.found.violation != nil:
			return o.found
		}
		path = o.found.path
	}
	turn := onCycle[string(path[len(path)-1])]
	return &finding{path: path, cycle: slices.Concat(f.cycle[turn:], f.cycle[:turn])}
}

// runOf finds the steps of a finding. From each node it takes the move that gets furthest along
// the path, which cuts out the detours of a depth-first search.
func (p *problem) runOf(f *finding) (trail.Run, error) {
	x := p.plain(0).newExpander()
	run := trail.Run{Cycle: trail.NoCycle}
	places := map[string]int{}
	for i, key := range f.path {
		places[string(key)] = i
	}
	for at := places[string(f.path[0])]; at < len(f.path)-1; {
		if x.expand(f.path[at]); x.violation != nil { // the search had put this move off
			f.violation, f.cycle = x.violation, nil
			break
		}
		best := -1
		for i := range x.successors {
			if place := places[string(x.key(i))]; place > at {
				at, best = place, i
			}
		}
		if best < 0 {
			return run, errLost
		}
		run.Steps = append(run.Steps, x.stepsTo(best)...)
	}
	if f.violation != nil {
		run.Steps = append(run.Steps, f.violation.steps...)
		return run, nil
	}
	run.Cycle = len(run.Steps)
	for _, h := range f.cycle {
		run.Steps = append(run.Steps, h.steps...)
	}
	return run, nil
}

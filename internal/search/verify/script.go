package verify

import (
	"cmp"
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/moves"
	"github.com/chanopt/chanopt/internal/search/space"
)

// script is a run that a search must keep to: the steps of its moves, which start again at loop unless
// that is their number. A key has the number of the next.
type script struct {
	moves [][]machine.Step
	loop  int
	nodes [][]byte // before each move, in the problem that had the run
	// forced takes the steps whether or not their conditions hold, to see what the data are at the end.
	forced bool
	idle   bool // it ends with no violation, and to get there counts as one
}

// from returns the rest of a script. It must not start inside the cycle.
func (s *script) from(cue int) *script {
	return &script{moves: s.moves[cue:], loop: s.loop - cue, nodes: s.nodes[cue:], idle: s.idle}
}

// following returns the problem that has just this run, and any violation at its end.
func (p *problem) following(s *script) *problem {
	f := *p
	f.script, f.plan = s, nil
	return &f
}

// expandScripted spares the moves of the processes that are not next, and reports false if it cannot.
func (x *expander) expandScripted() bool {
	if x.script != nil && x.script.idle && x.cue == len(x.script.moves) {
		x.Violation, x.Stuck = &space.Violation{}, false
		return true
	}
	if x.script == nil || x.cue == len(x.script.moves) || x.options.Fair {
		return false
	}
	next := x.script.moves[x.cue]
	switch x.Stuck = false; {
	case x.script.forced:
		x.Clear()
		x.guesses = guesses{}
		for _, step := range next {
			x.Runner.Take(step)
		}
		x.onMove(&moves.Move{Steps: next})
	case len(next) == 0 || next[0].Timeout:
		return false
	default:
		x.ExpandOf(next[0].Pid)
	}
	return true
}

// strays reports whether a move is not the one that the script has next.
func (x *expander) strays(m *moves.Move) bool {
	return x.script != nil && (x.cue == len(x.script.moves) || !slices.EqualFunc(m.Steps, x.script.moves[x.cue], sameStep))
}

// after returns the cue that follows another.
func (s *script) after(cue int) int {
	if cue+1 == len(s.moves) {
		return s.loop
	}
	return cue + 1
}

// stepBytes is what a step of a script takes, and what a move does besides its node.
const stepBytes = 96

// scriptOf returns the run of a finding, or of an earlier violation on its way.
func (p *problem) scriptOf(ctx context.Context, f *finding, account *budget.Account, pace func(int)) (*script, error) {
	x, s := p.newExpander(), &script{}
	x.limitMoves()
	system := x.watched(x)
	at, along := system.First(), newPlaces(len(f.path), func(i int) digest { return f.path[i] })
	place := along.last(digestOf(at))
	for hops := f.cycle; place < len(f.path)-1 || len(hops) > 0; pace(0) {
		if expandAll(system, at); x.Violation != nil {
			s.loop = len(s.moves)
			break
		}
		var successor int
		if place < len(f.path)-1 {
			place, successor = along.furthest(x.Found(), place)
			s.loop++
		} else {
			successor, hops = int(hops[0].choice), hops[1:]
		}
		if successor < 0 || successor >= x.Len() {
			return nil, errLost
		}
		s.nodes, at = append(s.nodes, at), slices.Clone(x.Key(successor))
		steps := x.stepsOf(x.Move(successor))
		s.moves = append(s.moves, steps)
		if err := cmp.Or(budget.Err(ctx), account.Reserve(int64(len(at)+stepBytes*(len(steps)+1)))); err != nil {
			return nil, err
		}
	}
	s.nodes = append(s.nodes, at)
	return s, nil
}

// stepsOf makes the moves of the open state again, and returns the steps of one.
func (x *expander) stepsOf(move int) (steps []machine.Step) {
	x.OnMove = func(m *moves.Move) bool {
		if x.onMove(m); x.Len() == move+1 && steps == nil {
			steps = append([]machine.Step{}, m.Steps...)
		}
		return steps == nil
	}
	x.Expand()
	x.OnMove = x.onMove
	return steps
}

// Package moves folds steps into moves. A move leads from one state at rest to the next: a
// statement, an atomic or d_step sequence up to its end or to where it blocks, a rendezvous with
// what an atomic receiver does next, or a death.
package moves

import (
	"context"

	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// Move is a move that has just been made. It is valid while it is being visited.
type Move struct {
	Steps   []machine.Step
	Failure machine.Failure
	Sure    bool // no unknown value decides whether it can begin
}

// Enumerator makes the moves of a Runner's state, one at a time and in place.
type Enumerator struct {
	Runner *machine.Runner
	// Looped is set when a sequence was dropped because it came back to a state of the same
	// move, and TooLong when one was dropped for its length. Only the caller clears them.
	Looped, TooLong bool
	// Endless is a statement of the sequence that last set either, one of its loop if it has one.
	Endless *model.Edge
	// HaltAtFailure ends a move at any failure, so that one in a sequence that never ends is seen too.
	HaltAtFailure bool
	// Context, if set, makes every long sequence too long once it has ended.
	Context context.Context
	// Room, if set, is asked before a long sequence takes more memory than any before it. If it
	// refuses, the sequence is too long.
	Room func(bytes int64) bool

	granted int64
	visit   func(*Move) bool
	move    Move
	pending []machine.Step
	loops   loops
	begun   machine.Truth
}

// New returns an enumerator of the runner's moves.
func New(r *machine.Runner) *Enumerator { return &Enumerator{Runner: r} }

// Each calls visit with the runner in the state after each move, until visit returns false.
// It reports whether anything can move; timeout is true only where nothing else can.
func (e *Enumerator) Each(visit func(*Move) bool) machine.Truth {
	r := e.Runner
	e.visit, e.begun = visit, machine.No
	e.pending = r.Openings(e.pending[:0], false)
	if e.begin() && e.begun != machine.Yes && r.Machine.Uses.Timeout {
		e.pending = r.Openings(e.pending[:0], true)
		e.begin()
	}
	return e.begun
}

// EachOf is Each for the moves that one process begins, with timeout false.
func (e *Enumerator) EachOf(pid int, visit func(*Move) bool) machine.Truth {
	e.visit, e.begun = visit, machine.No
	e.pending = e.Runner.StepsOf(e.pending[:0], pid, false)
	e.begin()
	return e.begun
}

func (e *Enumerator) begin() bool {
	for i := range len(e.pending) {
		e.move.Sure = true
		e.loops.restart()
		if !e.take(&e.pending[i], machine.Failure{}) {
			return false
		}
	}
	return true
}

// take makes every move that goes on with the step, and leaves the runner as it found it.
func (e *Enumerator) take(s *machine.Step, failure machine.Failure) bool {
	r := e.Runner
	mark, depth, base, sure := r.Mark(), len(e.move.Steps), len(e.pending), e.move.Sure
	more, sightings := true, len(e.loops.path)
	for {
		opening := len(e.move.Steps) == 0 || len(e.move.Steps) == 1 && r.Offering()
		failure = failure.Or(r.TakeAt(s))
		e.move.Steps = append(e.move.Steps, *s)
		if opening {
			e.open(s, failure)
		}
		ended := e.ends(failure)
		if !ended {
			if e.givesUp(s.Edge, failure) {
				break
			}
			failure, ended = e.proceed(failure)
		}
		if ended {
			e.move.Failure = failure
			more = e.visit(&e.move)
			break
		}
		// The last continuation is followed in this loop, so a long d_step needs no deep stack.
		if e.pending = r.Steps(e.pending[:base], false); len(e.pending) == base {
			break
		}
		last := len(e.pending) - 1
		for i := base; i < last && more; i++ {
			e.loops.choices, e.loops.chose = e.loops.choices+1, true
			more = e.take(&e.pending[i], failure)
			e.loops.choices, e.loops.chose = e.loops.choices-1, true
		}
		if s = &e.pending[last]; !more {
			break
		}
	}
	r.Undo(mark)
	e.loops.path = e.loops.path[:sightings]
	e.move.Steps, e.pending, e.move.Sure = e.move.Steps[:depth], e.pending[:base], sure
	return more
}

func (e *Enumerator) ends(failure machine.Failure) bool {
	r := e.Runner
	return r.AtRest() || failure.Fault != machine.NoFault && (failure.Fault.Fatal() || e.HaltAtFailure && !r.Offering())
}

// proceed takes the steps that leave no choice, and reports whether they end the move.
func (e *Enumerator) proceed(failure machine.Failure) (machine.Failure, bool) {
	steps, met := e.Runner.Proceed(e.move.Steps, carefreeSteps-1-e.loops.taken)
	e.loops.taken += len(steps) - len(e.move.Steps)
	e.move.Steps, failure = steps, failure.Or(met)
	if !e.ends(failure) {
		return failure, false
	}
	e.loops.taken-- // as in take, the last step of a move does not count
	return failure, true
}

// open accounts for a step that decides whether the move happens at all.
func (e *Enumerator) open(s *machine.Step, failure machine.Failure) {
	e.move.Sure = e.move.Sure && s.Sure
	switch {
	case e.Runner.Offering() && len(e.move.Steps) == 1 && !failure.Fault.Undefined(): // no receiver is tried after that
	case e.move.Sure:
		e.begun = machine.Yes
	default:
		e.begun = max(e.begun, machine.Maybe)
	}
}

// Package moves folds steps into moves. A move leads from one state at rest to the next: a
// statement, an atomic or d_step sequence up to its end or to where it blocks, a rendezvous with
// what an atomic receiver does next, or a death.
package moves

import (
	"encoding/binary"

	"github.com/chanopt/chanopt/internal/machine"
)

const (
	// carefreeSteps is how long a move runs before it is checked for loops, which is costly.
	carefreeSteps = 256
	// MaxSteps bounds the steps of all the moves that begin with one step.
	MaxSteps = 1 << 21
	// maxLoopBytes bounds the states kept to find loops with.
	maxLoopBytes = 64 << 20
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

	visit   func(*Move) bool
	move    Move
	pending []machine.Step
	taken   int
	seen    map[string]struct{}
	key     []byte
	begun   machine.Truth
}

// New returns an enumerator of the runner's moves.
func New(r *machine.Runner) *Enumerator { return &Enumerator{Runner: r} }

// Each calls visit with the runner in the state after each move, until visit returns false.
// It reports whether anything can move; timeout is true only where nothing else can.
func (e *Enumerator) Each(visit func(*Move) bool) machine.Truth {
	r := e.Runner
	e.visit, e.begun = visit, machine.No
	e.pending = r.Steps(e.pending[:0], false)
	if e.begin() && e.begun != machine.Yes && r.Machine.Uses.Timeout {
		e.pending = r.Steps(e.pending[:0], true)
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
		e.taken, e.move.Sure = 0, true
		clear(e.seen)
		if !e.take(e.pending[i], machine.Failure{}) {
			return false
		}
	}
	return true
}

// take makes every move that goes on with the step, and leaves the runner as it found it.
func (e *Enumerator) take(s machine.Step, failure machine.Failure) bool {
	r := e.Runner
	mark, depth, base, sure := r.Mark(), len(e.move.Steps), len(e.pending), e.move.Sure
	more := true
	for {
		opening := len(e.move.Steps) == 0 || len(e.move.Steps) == 1 && r.Offering()
		failure = failure.Or(r.Take(s))
		e.move.Steps = append(e.move.Steps, s)
		if opening {
			e.open(s)
		}
		if r.AtRest() || failure.Fault.Fatal() {
			e.move.Failure = failure
			more = e.visit(&e.move)
			break
		}
		if e.givesUp(s, failure) {
			break
		}
		// The last continuation is followed in this loop, so a long d_step needs no deep stack.
		if e.pending = r.Steps(e.pending[:base], false); len(e.pending) == base {
			break
		}
		last := len(e.pending) - 1
		for i := base; i < last && more; i++ {
			more = e.take(e.pending[i], failure)
		}
		if s = e.pending[last]; !more {
			break
		}
	}
	r.Undo(mark)
	e.move.Steps, e.pending, e.move.Sure = e.move.Steps[:depth], e.pending[:base], sure
	return more
}

// open accounts for a step that decides whether the move happens at all.
func (e *Enumerator) open(s machine.Step) {
	e.move.Sure = e.move.Sure && s.Sure
	switch {
	case e.Runner.Offering() && len(e.move.Steps) == 1:
	case e.move.Sure:
		e.begun = machine.Yes
	default:
		e.begun = max(e.begun, machine.Maybe)
	}
}

// givesUp reports whether the sequence has nothing new to show, or has run for too long.
// Every loop of a process has an edge that does not lead to a later location.
func (e *Enumerator) givesUp(s machine.Step, failure machine.Failure) bool {
	if e.taken++; e.taken > MaxSteps {
		e.TooLong = true
		return true
	}
	if e.taken < carefreeSteps || s.Edge.To.ID > s.Edge.From.ID {
		return false
	}
	e.key = AppendKey(append(e.key[:0], byte(failure.Fault)), e.Runner.State())
	if _, again := e.seen[string(e.key)]; again {
		e.Looped = true
		return true
	}
	if e.seen == nil {
		e.seen = map[string]struct{}{}
	}
	if len(e.seen)*len(e.key) < maxLoopBytes {
		e.seen[string(e.key)] = struct{}{}
	}
	return false
}

// AppendKey appends a compact encoding of a state that differs for any two states.
// Runs of zeros, which is what untracked data and empty buffers are, take two bytes.
func AppendKey(key []byte, s machine.State) []byte {
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case 0:
			start := i
			for i+1 < len(s) && s[i+1] == 0 {
				i++
			}
			key = binary.AppendUvarint(append(key, keyZeros), uint64(i-start))
		case machine.Unknown:
			key = append(key, keyUnknown)
		default:
			key = binary.AppendUvarint(key, uint64(uint32(s[i]))+keyValues)
		}
	}
	return append(key, keyEnd)
}

// The first byte of an entry in a key.
const (
	keyZeros = iota
	keyUnknown
	keyEnd
	keyValues
)

// DecodeKey appends to s the state that the key starts with, and returns the rest of the key.
func DecodeKey(s machine.State, key []byte) (machine.State, []byte) {
	for {
		entry, n := binary.Uvarint(key)
		key = key[n:]
		switch entry {
		case keyEnd:
			return s, key
		case keyZeros:
			run, n := binary.Uvarint(key)
			s, key = append(s, make(machine.State, run+1)...), key[n:]
		case keyUnknown:
			s = append(s, machine.Unknown)
		default:
			s = append(s, int32(uint32(entry-keyValues)))
		}
	}
}

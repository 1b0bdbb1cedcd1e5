package moves

import (
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

const (
	// maxSteps bounds the steps of all the moves that begin with one step.
	maxSteps = 1 << 21
	// maxCompared bounds the slots that are read to find loops among those moves.
	maxCompared = 1 << 29
	// pollEvery is how many steps may pass between two looks at the context.
	pollEvery = 1 << 10
	// maxChoices bounds the choices that are open at once within a move, each of which takes stack.
	maxChoices = 1 << 16
	// carefreeSteps is how long a move runs before it is checked for loops, which is costly.
	carefreeSteps = 256
	// carefreeTurns is how many turns a loop with no choice in it makes between two checks.
	carefreeTurns = 64
	// maxLoopBytes bounds the states kept to find loops with.
	maxLoopBytes = 64 << 20
	// What a sequence takes for a step, a write, an open choice and a sighting, with room to grow.
	stepBytes, writeBytes, choiceBytes, sightingBytes = 112, 16, 1024, 96
	// freeBytes is how much of that it may take without asking.
	freeBytes = 1 << 18
)

// loops remembers some of the states inside the moves that begin with one step.
type loops struct {
	taken    int
	compared int  // slots
	nextPoll int  // the value of taken at which to look at the context
	choices  int  // that are open
	turns    int  // since the last check
	chose    bool // since the last check
	seen     map[string]sighting
	path     []int // the serial number of each sighting on the way to the current state
	key      []byte
}

type sighting struct{ serial, depth int }

func (l *loops) restart() {
	if l.taken, l.compared, l.nextPoll = 0, 0, carefreeSteps; len(l.seen) > 0 {
		l.seen = nil
	}
}

// givesUp reports whether the sequence has nothing new to show, or has run for too long.
// Every loop of a process has an edge that does not lead to a later location.
func (e *Enumerator) givesUp(taken *model.Edge, failure machine.Failure) bool {
	l := &e.loops
	if l.taken++; l.taken > maxSteps || l.choices > maxChoices || l.compared > maxCompared || l.taken >= l.nextPoll && (e.cancelled() || e.starved()) {
		if e.TooLong = true; !e.Looped {
			e.Endless = taken
		}
		return true
	}
	if l.taken < carefreeSteps || taken.To.ID > taken.From.ID {
		return false
	}
	if l.turns++; !l.chose && l.turns < carefreeTurns {
		return false
	}
	l.turns, l.chose = 0, false
	l.compared, l.nextPoll = l.compared+len(e.Runner.State()), l.taken
	l.key = AppendKey(append(l.key[:0], byte(failure.Fault)), e.Runner.State())
	if before, again := l.seen[string(l.key)]; again {
		// Unless the state is on the way here, two branches have merely met.
		if before.depth < len(l.path) && l.path[before.depth] == before.serial {
			e.Looped, e.Endless = true, taken
		}
		return true
	}
	if l.seen == nil {
		l.seen = map[string]sighting{}
	}
	if len(l.seen)*len(l.key) < maxLoopBytes {
		l.seen[string(l.key)] = sighting{l.taken, len(l.path)}
		l.path = append(l.path, l.taken)
	}
	return false
}

func (e *Enumerator) cancelled() bool {
	if e.Context != nil && e.Context.Err() != nil {
		return true
	}
	e.loops.nextPoll = e.loops.taken + pollEvery
	return false
}

func (e *Enumerator) starved() bool {
	l := &e.loops
	held := (len(e.move.Steps)+len(e.pending))*stepBytes + int(e.Runner.Mark())*writeBytes + l.choices*choiceBytes + len(l.seen)*(len(l.key)+sightingBytes)
	more := int64(held-freeBytes) - e.granted
	if e.Room == nil || more <= 0 {
		return false
	}
	if !e.Room(more) {
		l.nextPoll = l.taken
		return true
	}
	e.granted += more
	return false
}

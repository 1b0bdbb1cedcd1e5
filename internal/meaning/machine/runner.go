package machine

import (
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/model"
)

// Runner holds one state and steps it. It is not safe for concurrent use.
type Runner struct {
	Machine *Machine
	// Footprint, if set, collects what is read and written.
	Footprint *Footprint
	// Observation, if set, collects every answer that depends on the structure.
	Observation *Observation
	// OnMessage, if set, is told of each send and receive. The values are valid during the call.
	OnMessage func(Transfer)
	// Stamp is the identity of the next message on a Stamped machine, below 1<<15.
	Stamp int32
	// Imprecise is set when an unknown value chose a channel or a place in one. The state
	// then no longer covers all that can happen. Only the caller clears it.
	Imprecise bool

	view   View
	state  State // at least as long as the layout, and 0 beyond it
	layout *Layout
	// The layout's own, one load nearer.
	processes []Process
	channels  []Channel
	undo      []Write

	// The context of the evaluation under way.
	pid     int
	process *Process
	locals  int // the process's first local
	timeout bool
	nextPid int32
	failure Failure
	probing int // depth of nested enabled()

	values []int32 // a stack of message fields and arguments
	places []int   // a stack of matching messages

	// Compiled code, as far as it was needed.
	sites  []site
	edges  []*compiledEdge
	atoms  map[*model.Expr]value
	offers offers
}

// Write is an entry of the undo log: a slot that changed, and what it held before.
type Write struct{ Slot, Old int32 }

// Transfer is a message that enters or leaves a channel.
type Transfer struct {
	Received bool
	Copied   bool // received, and left in the channel
	Dropped  bool // sent to a full channel, and lost
	Channel  *Channel
	Place    int // in the buffer
	Values   []int32
}

// NewRunner returns a runner with no state yet: call Start or Load. What the view tracks must not change afterwards.
func (m *Machine) NewRunner(view View) *Runner {
	r := &Runner{Machine: m, view: view, atoms: map[*model.Expr]value{}}
	r.adopt(m.LayoutByID(0))
	return r
}

// Start makes the runner's state the first state of the model.
func (r *Runner) Start() Failure {
	r.StartEmpty()
	for _, t := range r.Machine.Program.Startup {
		r.spawn(t, nil, t.Priority, &t.Span)
	}
	r.Forget()
	return r.failure
}

// StartEmpty makes the runner's state one with the globals initialised and no process.
func (r *Runner) StartEmpty() {
	clear(r.state)
	r.adopt(r.Machine.LayoutByID(0))
	r.enter(-1)
	r.initialise(r.Machine.Program.Globals, r.Machine.Program.Channels)
	r.Forget()
}

// Load copies a state into the runner, and forgets the undo log.
func (r *Runner) Load(s State) {
	if old := len(r.layout.Slots); old > len(s) {
		clear(r.state[len(s):old])
	}
	r.adopt(r.Machine.Layout(s))
	copy(r.state, s)
	r.Forget()
}

// State returns the current state. The next step or undo changes it.
func (r *Runner) State() State { return r.state[:len(r.layout.Slots)] }

// Layout returns the layout of the current state.
func (r *Runner) Layout() *Layout { return r.layout }

// Mark is a point in the undo log.
type Mark int

// Mark returns the current point, to come back to with Undo.
func (r *Runner) Mark() Mark { return Mark(len(r.undo)) }

// Undo takes back everything since the mark.
func (r *Runner) Undo(to Mark) {
	state, undone := r.state, r.undo[to:]
	for i := len(undone) - 1; i >= 0; i-- {
		state[undone[i].Slot] = undone[i].Old
	}
	r.undo = r.undo[:to]
	if id := r.state[slotLayout]; id != r.layout.ID {
		r.adopt(r.Machine.LayoutByID(id))
	}
}

// Written returns the changes since the mark, oldest first. A slot may appear more than once.
func (r *Runner) Written(since Mark) []Write { return r.undo[since:] }

// Forget empties the undo log, which makes every mark invalid.
func (r *Runner) Forget() { r.undo = r.undo[:0] }

// Set changes a slot, in a way that Undo takes back. It is not for the first slot.
func (r *Runner) Set(slot int, value int32) {
	if old := r.state[slot]; old != value {
		r.undo = append(r.undo, Write{int32(slot), old})
		r.state[slot] = value
	}
}

// Location returns where a process is.
func (r *Runner) Location(pid int) *model.Location {
	p := &r.processes[pid]
	return p.Type.Locations[r.state[p.Base]]
}

// ValidEnd reports whether every process is at its closing brace or at an end label.
func (r *Runner) ValidEnd() bool {
	return !r.anyLocation(func(l *model.Location) bool { return !l.End })
}

// HoldsMessages reports whether any channel has a message, which is an error at an end with pan -q.
func (r *Runner) HoldsMessages() bool {
	return slices.ContainsFunc(r.channels, func(c Channel) bool { return r.Len(&c) > 0 })
}

// Accepting reports whether a process is at an accept label.
func (r *Runner) Accepting() bool {
	return r.anyLocation(func(l *model.Location) bool { return l.Accept })
}

// Progressing reports whether a process is at a progress label.
func (r *Runner) Progressing() bool {
	return r.anyLocation(func(l *model.Location) bool { return l.Progress })
}

func (r *Runner) anyLocation(is func(*model.Location) bool) bool {
	for pid := range r.processes {
		if is(r.Location(pid)) {
			return true
		}
	}
	return false
}

func (r *Runner) adopt(l *Layout) {
	r.layout, r.processes, r.channels = l, l.Processes, l.Channels
	if missing := len(l.Slots) - len(r.state); missing > 0 {
		r.state = append(r.state, make(State, missing)...)
	}
}

// enter starts an evaluation on behalf of a process, or of a property if pid is -1.
func (r *Runner) enter(pid int) {
	r.become(pid)
	r.failure, r.timeout = Failure{}, false
	r.nextPid = int32(len(r.processes))
}

func (r *Runner) become(pid int) {
	r.pid, r.process = pid, nil
	if pid >= 0 {
		r.process = &r.processes[pid]
		r.locals = r.process.Locals
	}
}

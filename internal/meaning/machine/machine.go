// Package machine is the one implementation of Promela's semantics: a successor function
// over flat state vectors, a statement at a time.
//
// A Runner changes its vector in place and logs each write, so a caller takes a step, looks
// at the result and undoes it. It knows nothing of how states are stored or searched. Unknown
// values, footprints and the observation that two structures are compared by are optional
// layers on the same code, an interpreter. A runner that needs none of them compiles the common
// statements to closures as it meets them, and leaves the rest to the interpreter.
package machine

import (
	"sync"
	"sync/atomic"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/structure"
)

// Spin's limits: one more of either is a run-time error.
const (
	MaxProcesses = 255
	MaxChannels  = 255
)

// Options say how a model is run.
type Options struct {
	Structure structure.Structure // nil for the declared one
	Lossy     bool                // a send to a full channel drops its message (spin -m)
	Claim     bool                // a claim is being checked, and counts in _nr_pr
	Immortal  bool                // processes stay at their closing brace and never die
	Resets    Resets              // locals to clear because they are dead
	// Strict ends a run where Spin's verifier goes on by undefined C or by the order of its search.
	// The view must track all that decides an index or a divisor.
	Strict bool
	// PutBack are the receives that a Strict machine tests for PutBackWrongly.
	PutBack map[*model.Edge]bool
	// Stamped gives each message a hidden identity, Runner.Stamp at the time of its send.
	Stamped bool
	// Extra marks the fields, as a bit each, that the compared model does not have.
	Extra map[*model.Message]uint16
	// Room, if set, is asked for the bytes of each new layout. If it refuses, the fault is NoRoom.
	Room func(bytes int64) bool
}

// Resets lists, by proctype ID, the locals that are set to 0 because nothing reads them again.
type Resets []ProctypeResets

// ProctypeResets are the Resets of one proctype.
type ProctypeResets struct {
	AtStart   []*model.Var
	AfterEdge [][]*model.Var // by edge ID
}

// Machine is a model under one structure. It is safe for use by many Runners at once.
type Machine struct {
	Program *model.Program
	Options Options
	Uses    Features

	channels []*model.Channel // by ID
	frames   []frame          // by proctype ID

	locations, edges int   // of all proctypes
	unsetReceive     Fault // of a receive from no channel, if the machine is Strict

	growing sync.Mutex
	layouts atomic.Pointer[[]*Layout]
}

// New prepares a model to be run.
func New(p *model.Program, options Options) *Machine {
	if options.Structure == nil {
		options.Structure = structure.Declared(p)
	}
	m := &Machine{Program: p, Options: options, Uses: FeaturesOf(p), channels: structure.Channels(p)}
	if m.unsetReceive = NoSuchChannel; options.Structure.OnlyRendezvous() {
		m.unsetReceive = UnsetRendezvous
	}
	watched := watchedLocations(p)
	for _, t := range p.Proctypes {
		f := newFrame(t, m.Uses.Priorities, watched)
		f.numbering = numbering{m.locations, m.edges}
		m.frames, m.locations, m.edges = append(m.frames, f), m.locations+len(t.Locations), m.edges+len(t.Edges)
	}
	m.layouts.Store(&[]*Layout{m.emptyLayout()})
	return m
}

// Layout returns the layout of a state of this machine.
func (m *Machine) Layout(s State) *Layout { return m.LayoutByID(s[slotLayout]) }

// LayoutByID returns the layout with the given ID, which is the first slot of its states.
func (m *Machine) LayoutByID(id int32) *Layout { return (*m.layouts.Load())[id] }

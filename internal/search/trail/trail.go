// Package trail describes a run of a model as plain data, for whoever presents it.
package trail

import (
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/text/source"
)

// NoCycle is the Cycle of a finite run.
const NoCycle = -1

// Run is a sequence of steps. Steps[Cycle:] repeat forever; where that is no step, the last state does.
type Run struct {
	Steps []machine.Step
	Cycle int
	// Machine is the one whose statements they are. A Recorder sets it.
	Machine *machine.Machine
}

// Trail is a run in the model's own words. Its Cycle is as in a Run.
type Trail struct {
	Steps []Step
	Cycle int
	End   []Resting // the processes that are alive after the last step
	// Globals and Channels are the rest of the last state. Only a Recorder tells them.
	Globals  []Variable
	Channels []Buffer
	// Omitted is how many statements come before Steps, for want of memory. The last OmittedOfCycle
	// of them belong to the cycle, which then has only its end in Steps.
	Omitted, OmittedOfCycle int
}

// Step is what one machine.Step did.
type Step struct {
	Number   int // from 1; an implicit step has that of the step before
	Pid      int
	Instance string // such as relay:1
	Span     source.Span
	Text     string
	Kind     machine.StepKind
	Implicit bool // no statement of the model stands for the step
	Continue bool // it is part of the same move as the step before
	Message  *Message
	Changes  []Change
	Output   string // what it prints, which may have any byte
	Failure  machine.Failure
}

// Message is a message as it is sent or received.
type Message struct {
	// ID joins a send to the receives that take or copy its message. It is 0 for a message that
	// was in transit when the run began.
	ID         int
	Channel    string
	Values     []string
	Received   bool
	Copied     bool // received, and left in the channel
	Dropped    bool // sent to a full channel, and lost
	Rendezvous bool
}

// Change is a new value of a variable or of one of its elements. An unknown value is "?".
type Change struct{ Name, Value string }

func (c Change) String() string { return c.Name + " = " + c.Value }

// Resting is where a process is.
type Resting struct {
	Pid      int
	Instance string
	Span     source.Span // of its next statement, or of its closing brace
	Text     string
	ValidEnd bool
	// Only a Recorder tells these. Waits has the options of a process that cannot move.
	Locals []Variable
	Waits  []Wait
}

// Describe takes the run on a runner of any machine and view, from the state that the runner is
// in. It leaves the runner in the state after the run, which Undo can take back.
func Describe(r *machine.Runner, run Run) *Trail {
	defer func(old func(machine.Transfer)) { r.OnMessage = old }(r.OnMessage)
	d := newDescriber(r)
	t := &Trail{Cycle: run.Cycle}
	for _, s := range run.Steps {
		t.Steps = append(t.Steps, d.take(s))
	}
	t.End = d.end()
	return t
}

type describer struct {
	runner  *machine.Runner
	transit map[int][]int // by a buffer's first slot: the ID of each message in it
	sent    int
	number  int
	message *Message
}

func newDescriber(r *machine.Runner) *describer {
	d := &describer{runner: r, transit: map[int][]int{}}
	r.OnMessage = d.transfer
	return d
}

func (d *describer) end() (end []Resting) {
	for pid := range d.runner.Layout().Processes {
		end = append(end, d.resting(pid))
	}
	return end
}

func (d *describer) take(s machine.Step) Step {
	r := d.runner
	at := d.resting(s.Pid)
	step := Step{Pid: s.Pid, Instance: at.Instance, Span: at.Span, Kind: s.Kind, Continue: !r.AtRest()}
	switch s.Kind {
	case machine.Statement:
		step.Span, step.Text, step.Implicit = s.Edge.Span, s.Edge.Text, s.Edge.Implicit
	case machine.Death:
		step.Text = "(terminates)"
	case machine.Cut:
		step.Text = "(blocks at " + at.Text + ")"
	}
	if !step.Implicit {
		d.number++
	}
	step.Number, step.Output = d.number, d.output(s)
	mark, slots := r.Mark(), len(r.State())
	d.message = nil
	step.Failure = r.Take(s)
	step.Message = d.message
	if s.Kind == machine.Statement {
		step.Changes = d.changes(s, r.Written(mark), slots)
	}
	return step
}

func (d *describer) resting(pid int) Resting {
	t, l := d.runner.Layout().Processes[pid].Type, d.runner.Location(pid)
	at := Resting{Pid: pid, Instance: d.instance(pid), Span: t.Span.Last(), Text: "}", ValidEnd: l.End}
	if len(l.Edges) > 0 {
		at.Span, at.Text = l.Edges[0].Span, l.Edges[0].Text
	}
	return at
}

func (d *describer) instance(pid int) string {
	return flow.InstanceName(d.runner.Layout().Processes[pid].Type, pid)
}

// transfer is called after a send has added its message, and before a receive removes its own.
func (d *describer) transfer(t machine.Transfer) {
	c := t.Channel
	m := &Message{Channel: flow.ChannelName(d.runner.Layout(), c), Received: t.Received, Copied: t.Copied, Dropped: t.Dropped, Rendezvous: c.Capacity == 0}
	for i, value := range t.Values {
		m.Values = append(m.Values, Spell(d.runner, c.Decl.Fields[i], value))
	}
	before := d.runner.Len(c)
	if !t.Received && !t.Dropped {
		before--
	}
	ids := d.transit[c.Base]
	if len(ids) != before { // older than the run, or left by a process that has died
		ids = make([]int, before)
	}
	if t.Received {
		m.ID = ids[t.Place]
	} else {
		d.sent++
		m.ID = d.sent
	}
	switch {
	case t.Copied || t.Dropped:
	case t.Received:
		ids = slices.Delete(ids, t.Place, t.Place+1)
	default:
		ids = slices.Insert(ids, t.Place, m.ID)
	}
	d.transit[c.Base], d.message = ids, m
}

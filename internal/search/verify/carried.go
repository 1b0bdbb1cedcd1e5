package verify

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/dataflow"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/moves"
	"github.com/chanopt/chanopt/internal/search/space"
	"github.com/chanopt/chanopt/internal/search/store"
)

// carried is a hidden variable that bears on the property, and may keep a value from one move to the next.
type carried struct {
	*model.Var
	always bool
	needed [][]bool // by proctype and location
}

func (p *problem) carriedHidden() (all []carried) {
	program := p.machine.Program
	writers := dataflow.WritersOf(program)
	for _, v := range program.Globals {
		if !v.Hidden || writers.Constant(v) || slices.Contains(p.ignored, v) || p.view.Tracked != nil && !p.view.Tracked.Vars[v.ID] {
			continue
		}
		c, single := carried{Var: v, always: p.readAnywhere(v)}, dataflow.Singletons(program)
		for _, t := range program.Proctypes {
			c.needed = append(c.needed, dataflow.LiveAt(t, v, t.Edges, dataflow.Reads))
			c.always = c.always || !single[t.ID] && c.needed[t.ID][t.Start.ID]
		}
		all = append(all, c)
	}
	return all
}

func (c *carried) readBy(e *model.Edge) bool { return dataflow.ReadsVar(e, c.Var) }

// clobberedBy finds a write that Spin does not take back: it restores a d_step from a copy of the state.
func (c *carried) clobberedBy(e *model.Edge) bool {
	return e != nil && e.InDStep && dataflow.WritesVar(e, c.Var)
}

// live reports whether the value that the variable has in the runner's state may yet be read.
func (c *carried) live(r *machine.Runner) bool {
	for pid, process := range r.Layout().Processes {
		if c.needed[process.Type.ID][r.Location(pid).ID] {
			return true
		}
	}
	return c.always
}

// hiddenMisleads returns why Spin, which leaves hidden variables out of its states, may not come to
// the result: a violation, or else none. Only a value that is carried and read can do that.
func (p *problem) hiddenMisleads(ctx context.Context, result Result) (doubt string, err error) {
	vars := p.carriedHidden()
	matters := func(c carried) bool {
		if result.Verdict == Fails {
			return p.readAnywhere(c.Var) || slices.ContainsFunc(result.Visited, c.readBy)
		}
		// Spin explores only real runs unless a value is clobbered, but it can close a cycle too early.
		return p.cycles() || slices.ContainsFunc(p.machine.Program.Edges(), c.clobberedBy)
	}
	if !slices.ContainsFunc(vars, matters) {
		return "", nil
	}
	t := task{Options: p.options, name: p.property.Name, first: p.newExpander().Model.First()}.plain(p.options.MaxStates)
	t.newSystem = func(s *search) space.System { return newCensus(p, vars, s) }
	if result.Verdict == Fails {
		t = t.upTo(longestCensus)
	}
	o := t.breadthFirst(ctx, quest{})
	if result.Verdict == Fails && errors.Is(o.err, ErrMaxStates) && t.MaxStates == longestCensus {
		o.err = nil
	}
	return o.doubt, o.err
}

// longestCensus is how many states are looked at for a sign that Spin may miss a violation, which is real in any case.
const longestCensus = 100_000

// census is the model's states alone. It ends a search where Spin would take two different ones for the same.
type census struct {
	*expander
	vars     []carried
	stripper *store.Packer
	again    *machine.Runner // takes a move step by step
	spins    *store.Writer   // the states as Spin stores them, each with a digest for each variable
	// straight holds while Spin can have had no choice, and so will not go on after it backtracks.
	straight bool
}

const digestBytes = 8

func newCensus(p *problem, vars []carried, s *search) *census {
	hidden := slices.Clone(p.ignored)
	for _, v := range vars {
		hidden = append(hidden, v.Var)
	}
	return &census{
		expander: p.newExpander(), vars: vars, straight: p.monitor == nil, again: p.machine.NewRunner(p.view),
		stripper: store.NewPacker(p.machine, p.view, hidden...).Omitting(p.unread), spins: store.NewTable(s.account, digestBytes*len(vars)).NewWriter(),
	}
}

func (c *census) Open(key []byte) bool {
	c.Model.Open(key)
	state := c.Runner.State()
	var values []byte
	for _, v := range c.vars {
		var d digest
		if v.live(c.Runner) {
			d = digestOf(moves.AppendKey(nil, state[machine.GlobalSlot(v.Var):][:v.Size]))
		}
		values = binary.LittleEndian.AppendUint64(values, uint64(d))
	}
	id, _, err := c.spins.Insert(c.stripper.Pack(nil, state), values)
	c.Err = cmp.Or(c.Err, err)
	for i := 0; i < len(c.vars) && err == nil; i++ {
		if at, v := i*digestBytes, c.vars[i]; !bytes.Equal(c.spins.Value(id)[at:][:digestBytes], values[at:][:digestBytes]) {
			c.Doubt = fmt.Sprintf("%v: two states differ only in the hidden variable %s, and Spin explores whichever it meets first; remove `hidden`", v.Span.Position(), v.Name)
		}
	}
	return true
}

// leavesChanged reports whether a d_step of a move ends with another value than it began with.
func (c *census) leavesChanged(v carried, steps []machine.Step) bool {
	defer c.again.Undo(c.again.Mark())
	value := func() []int32 { return c.again.State()[machine.GlobalSlot(v.Var):][:v.Size] }
	before := slices.Clone(value())
	for i, s := range steps {
		c.again.Take(s)
		switch {
		case s.Edge == nil || !s.Edge.InDStep:
			copy(before, value())
		case (s.Edge.Control != model.Deterministic || i == len(steps)-1) && !slices.Equal(before, value()):
			return true
		}
	}
	return false
}

func (c *census) Expand() {
	made := 0
	var clobbered *carried
	c.again.Load(c.Runner.State())
	c.Moves.Each(func(m *moves.Move) bool {
		for i, v := range c.vars {
			if slices.ContainsFunc(m.Steps, func(s machine.Step) bool { return v.clobberedBy(s.Edge) }) && c.leavesChanged(v, m.Steps) {
				clobbered = &c.vars[i]
			}
		}
		made++
		return m.Failure.Fault.Fatal() || !c.Runner.AtRest() || c.Keep()
	})
	// A guard that was false may be true of a clobbered value, so each option counts.
	for pid := range c.Runner.Layout().Processes {
		c.straight = c.straight && made <= 1 && len(c.Runner.Layout().Processes) == 1 && len(c.Runner.Location(pid).Edges) <= 1
	}
	if c.noteEndless(); clobbered != nil && !c.straight {
		c.Doubt = fmt.Sprintf("%v: a d_step changes the hidden variable %s, which Spin does not restore when it backtracks; remove `hidden`", clobbered.Span.Position(), clobbered.Name)
	}
	if c.Doubt != "" {
		c.Violation = &space.Violation{}
	}
}

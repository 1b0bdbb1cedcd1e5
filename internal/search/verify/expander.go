package verify

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/moves"
	"github.com/chanopt/chanopt/internal/search/space"
	"github.com/chanopt/chanopt/internal/search/store"
)

// expander is the System of a problem's model, and judges its moves. A key is a packed state, then
// the cue of a script, the location of the trace block, the marks and the counters of a rider, where there are such.
type expander struct {
	*problem
	*space.Model
	tracer *tracer
	marked bool

	// Of the open key.
	blockAt int
	marks   marks
	counted []int
	cue     int
	guesses

	counters []int // of the rider, after a move
	work     int   // that is yet to be metered
}

// rider goes along every run with counters of its own, which start at 0.
type rider interface {
	counters() int
	// ride brings the counters up to date, and reports whether the run goes on with the move.
	ride(x *expander, m *moves.Move, counters []int) bool
}

// marks are what a key remembers of the move that led to it, for a monitor that needs that.
type marks int

const (
	ended        marks = 1 << iota // there was none: the last state repeats
	passedAccept                   // it passed an accept label
)

func (p *problem) newPacker() *store.Packer {
	packer := store.NewPacker(p.machine, p.view, p.ignored...).Omitting(p.unread)
	if p.forgotten != nil {
		packer.Forgetting(p.forgotten.slots)
	}
	if p.options.Store != nil {
		packer.Portable()
	}
	return packer
}

func (p *problem) newExpander() *expander {
	x := &expander{problem: p, Model: space.NewModel(p.machine.NewRunner(p.view), p.newPacker())}
	x.OnMove, x.Moves.HaltAtFailure = x.onMove, p.asserts()
	if m := p.monitor; m != nil {
		x.Stutters, x.AcceptLabels, x.marked = !m.endless, m.labels, m.inner || m.atEnd != nil
	}
	if p.block != nil {
		x.tracer = newTracer(p.block, p.machine.NewRunner(p.view))
	}
	if p.watch != nil {
		p.watch.listen(x.Runner)
	}
	if r := p.options.rider; r != nil {
		x.counted = make([]int, r.counters())
	}
	return x
}

func (x *expander) First() []byte {
	key := x.Model.First()
	if !x.survives(x.StartFailure, nil) {
		return nil
	}
	if x.script != nil {
		key = append(key, 0)
	}
	if x.tracer != nil {
		key = binary.AppendUvarint(key, uint64(x.block.Body.Start.ID))
	}
	if x.marked {
		key = append(key, 0)
	}
	return append(key, make([]byte, len(x.counted))...)
}

func (x *expander) Open(key []byte) bool {
	if x.Model.Open(key); x.script != nil {
		x.cue = x.Read()
	}
	if x.tracer != nil {
		x.blockAt = x.Read()
	}
	if x.marked {
		x.marks = marks(x.Read())
		x.Accepting = x.Accepting || x.marks&passedAccept != 0
	}
	for i := range x.counted {
		x.counted[i] = x.Read()
	}
	x.State = key[:len(key)-len(x.Rest)] // as in the successors' keys, or the proviso would see no cycle
	return true
}

func (x *expander) Expand() {
	if x.tracer != nil && x.traces() {
		x.tracer.runner.Load(x.Runner.State())
		if reason := x.tracer.offer(x.blockAt); reason != "" {
			x.Violation = &space.Violation{Reason: reason}
			return
		}
	}
	switch {
	case x.expandScripted():
	case x.forgotten != nil:
		x.expandUnsure()
	default:
		x.Model.Expand()
	}
	switch {
	case x.Stuck && x.options.Fair && x.property.Kind == model.Acceptance:
		x.Doubt = "a run ends, which pan -f can take for a cycle if an accept label came shortly before"
	case x.Stuck && x.options.Fair && x.monitor.seesMoves: // "fairness default move" in pangen1.h
		x.Doubt = "a run ends, after which pan -f makes a move of its own that changes np_ and _last for the claim"
	case x.Stuck && x.property.Kind == model.Deadlock:
		x.Violation = x.judgeEnd()
	}
	x.noteEndless()
}

// timedOut reports whether nothing can move while timeout is false.
func (x *expander) timedOut() bool {
	for pid := range x.Runner.Layout().Processes {
		if x.Moves.EachOf(pid, func(*moves.Move) bool { return false }) != machine.No {
			return false
		}
	}
	return true
}

func (x *expander) judgeEnd() *space.Violation {
	switch {
	case x.excused(machine.Failure{}, nil):
	case !x.Runner.ValidEnd():
		return &space.Violation{Reason: invalidEnd}
	case x.block != nil && !x.block.Body.Locations[x.blockAt].End && len(x.Runner.Layout().Processes) > 0:
		return &space.Violation{Reason: invalidEnd + ": the trace block is not completed"}
	case x.options.EmptyEnds && x.Runner.HoldsMessages():
		return &space.Violation{Reason: "the model ends with a message in a channel (pan -q)"}
	}
	return nil
}

func (x *expander) noteEndless() {
	switch {
	case x.Doubt != "":
	case x.Moves.Looped:
		x.Doubt = fmt.Sprintf("%v: this %s can loop forever", x.Moves.Endless.Span.Position(), sequenceOf(x.Moves.Endless))
	case x.Moves.TooLong:
		x.Doubt = fmt.Sprintf("%v: this %s is too long to follow", x.Moves.Endless.Span.Position(), sequenceOf(x.Moves.Endless))
	}
}

func sequenceOf(e *model.Edge) string {
	if e.InDStep {
		return "d_step"
	}
	return "atomic sequence"
}

func (x *expander) onMove(m *moves.Move) bool {
	may, must := x.weigh(m)
	if x.options.Fair && must {
		x.Enabled.Add(m.Steps[0].Pid)
	}
	if !may {
		return true
	}
	if m.Failure.Fault != machine.NoFault && !x.survives(m.Failure, m.Steps) {
		return x.Violation == nil
	}
	if x.strays(m) {
		return true
	}
	if r := x.options.rider; r != nil {
		if x.counters = append(x.counters[:0], x.counted...); !r.ride(x, m, x.counters) {
			return x.Violation == nil
		}
	}
	if x.group != nil && x.group.Disappoints(x.Runner, m.Steps) {
		x.Err = errBlocked
		return false
	}
	if x.options.Fair {
		x.Movers = append(x.Movers, moversOf(m.Steps))
	}
	if !x.Keep() {
		return false
	}
	if x.script != nil {
		x.Append(x.script.after(x.cue))
	}
	if x.tracer != nil && !x.trace(m) {
		return false
	}
	if x.marked {
		x.Append(int(x.marksOf(m)))
	}
	for _, n := range x.counters {
		x.Append(n)
	}
	return true
}

func (x *expander) marksOf(m *moves.Move) marks {
	switch {
	case len(m.Steps) == 0 && x.monitor.atEnd != nil:
		return ended
	case x.monitor.inner && slices.ContainsFunc(m.Steps, func(s machine.Step) bool { return s.Edge != nil && s.Edge.Control == model.Atomic && s.Edge.To.Accept }):
		return passedAccept
	}
	return 0
}

// survives reports whether a run goes on after a failure. If not, it notes a violation or a doubt.
func (x *expander) survives(f machine.Failure, steps []machine.Step) bool {
	switch {
	case x.violates(f.Fault) && x.excused(f, steps):
	case x.violates(f.Fault):
		x.Violation = &space.Violation{Reason: describe(f), Failure: f, Steps: slices.Clone(steps)}
	case f.Fault == machine.FatalIndex, f.Fault == machine.FatalDivision:
		x.Doubt = describe(f) + ", after which Spin's verifier is undefined C; see the property assertions"
	case f.Fault == machine.NoRoom:
		x.Err = &budget.OutOfMemoryError{Limit: x.memory}
	case f.Fault.Undefined():
		x.Doubt = describe(f)
	default:
		return true
	}
	return false
}

func describe(f machine.Failure) string { return fmt.Sprintf("%v: %v", f.At.Position(), f.Fault) }

// trace adds the block's location after a move to the last key, unless the move is a violation.
func (x *expander) trace(m *moves.Move) bool {
	state, _ := x.Packer.Unpack(x.State)
	x.tracer.runner.Load(state)
	to, reason := x.tracer.follow(x.blockAt, m.Steps)
	if reason != "" && x.traces() {
		x.Violation = &space.Violation{Reason: reason, Steps: slices.Clone(m.Steps)}
		return false
	}
	x.Append(to)
	return true
}

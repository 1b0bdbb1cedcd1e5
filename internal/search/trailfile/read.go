// Package trailfile reads and writes runs in the format of Spin's trails.
//
// A line is depth:process:transition. A negative depth marks something else: the claim, which is
// then process 0; that statements are merged; or the start of the cycle (guided.c, match_trail).
package trailfile

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/analysis/imitate"
	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/moves"
	"github.com/chanopt/chanopt/internal/search/trail"
)

// The depths that are marks. Those down to lastMark tell of the order of the search.
const (
	cycleMark  = -1
	claimMark  = -2
	mergedMark = -4
	lastMark   = -8
)

// Trail is a trail that fits a model.
type Trail struct {
	trail.Run
	// HasClaim says that the search had a claim. Claim is its property, if the model has it.
	HasClaim bool
	Claim    *model.Property
	// Leftover is set if the last line does not fit. That is no fault after a deadlock or a violated
	// trace block, where pan may add a statement that it has only tried.
	Leftover *Error
}

// Error says where a trail stops making sense.
type Error struct {
	Line   int
	Reason string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Reason) }

type entry struct{ depth, process, transition int }

// line is an entry of a file.
type line struct {
	entry
	number int
	then   int // the next transition of its process, or -1
}

type reader struct {
	Trail
	ctx     context.Context
	account *budget.Account
	program *model.Program
	lossy   bool
	runner  *machine.Runner   // nil until the first step
	merging *imitate.Locality // nil unless statements are merged
	failure machine.Failure
	places  []*model.Location // of the processes, at the start of the cycle
}

// Read takes the steps of a trail in a model, and checks that each is possible in its turn. An error
// is an *Error, or the budget's.
func Read(ctx context.Context, p *model.Program, text string, lossy bool) (*Trail, error) {
	r := &reader{ctx: ctx, account: budget.Open(ctx), program: p, lossy: lossy}
	defer r.account.Close()
	r.Cycle = trail.NoCycle
	lines, err := r.split(text)
	if err != nil {
		return nil, err
	}
	for i, l := range lines {
		reason, err := r.read(l)
		if err != nil {
			return nil, err
		}
		if reason != "" && i < len(lines)-1 {
			return nil, &Error{l.number, reason}
		} else if reason != "" {
			r.Leftover = &Error{l.number, reason}
		}
	}
	r.start()
	if err := r.giveWay(); err != nil {
		return nil, err
	}
	if r.Cycle != trail.NoCycle && !r.failure.Fault.Fatal() && !slices.Equal(r.places, r.locations()) {
		return nil, cmp.Or(r.Leftover, &Error{lines[len(lines)-1].number, "the cycle does not come back to where it starts; is the trail cut short?"})
	}
	return &r.Trail, nil
}

func (r *reader) split(text string) ([]line, error) {
	most := strings.Count(text, ":") / 2
	if err := r.account.Reserve(int64(most) * int64(unsafe.Sizeof(line{}))); err != nil {
		return nil, err
	}
	lines, number, latest := make([]line, 0, most), 0, map[int]int{}
	for row := range strings.Lines(text) {
		if number, row = number+1, strings.TrimSpace(row); row == "" {
			continue
		}
		e, ok := parse(row)
		if !ok {
			return nil, &Error{number, fmt.Sprintf("%.40q is not three numbers with colons between them, as in a trail of Spin", row)}
		}
		if e.depth >= 0 && e.process >= 0 && e.process <= machine.MaxProcesses {
			if before, known := latest[e.process]; known {
				lines[before].then = e.transition
			}
			latest[e.process] = len(lines)
		}
		lines = append(lines, line{e, number, -1})
	}
	return lines, nil
}

func parse(row string) (e entry, ok bool) {
	fields := strings.Split(row, ":")
	if len(fields) != 3 {
		return e, false
	}
	for i, to := range []*int{&e.depth, &e.process, &e.transition} {
		var err error
		if *to, err = strconv.Atoi(strings.TrimSpace(fields[i])); err != nil {
			return e, false
		}
	}
	return e, e.depth >= lastMark
}

// read returns why an entry does not fit, or "".
func (r *reader) read(e line) (reason string, err error) {
	switch {
	case (e.depth == claimMark || e.depth == mergedMark) && r.runner != nil, e.depth == cycleMark && r.Cycle != trail.NoCycle:
		return "this mark comes too late; are two trails in one file?", nil
	case e.depth == claimMark:
		r.HasClaim, r.Claim = true, claimOfType(r.program, e.process)
	case e.depth == mergedMark:
		r.merging = imitate.NewLocality(r.program, imitate.Declared(r.program), imitate.HasRendezvous(r.program, nil))
	case e.depth == cycleMark:
		r.start()
		err = r.giveWay()
		r.Cycle, r.places = len(r.Steps), r.locations()
	case e.depth < 0, r.HasClaim && e.process == 0:
	default:
		if r.start(); r.HasClaim {
			e.process--
		}
		if reason, err = r.step(e); reason != "" {
			reason = fmt.Sprintf("step %d does not fit %s: %s", e.depth, r.program.File, reason)
		}
	}
	return reason, err
}

func (r *reader) start() {
	if r.runner == nil {
		r.Machine = machine.New(r.program, machine.Options{Lossy: r.lossy, Claim: r.HasClaim, Strict: true})
		r.runner = r.Machine.NewRunner(machine.View{})
		r.failure = r.runner.Start()
	}
}

func (r *reader) locations() (all []*model.Location) {
	for pid := range r.runner.Layout().Processes {
		all = append(all, r.runner.Location(pid))
	}
	return all
}

func (r *reader) take(s machine.Step) error {
	const stepBytes = 2 * int64(unsafe.Sizeof(s)) // in a list that grows
	r.Steps, r.failure = append(r.Steps, s), r.runner.Take(s)
	if r.runner.Forget(); len(r.Steps)%(1<<10) != 0 {
		return nil
	}
	if err := r.account.Reserve(stepBytes << 10); err != nil {
		return err
	}
	return budget.Err(r.ctx)
}

// giveWay ends an atomic sequence that is blocked, which a trail does not tell.
func (r *reader) giveWay() error {
	if r.runner.AtRest() || r.failure.Fault.Fatal() {
		return nil
	}
	if next := r.runner.Steps(nil, false); len(next) == 1 && next[0].Kind == machine.Cut {
		return r.take(next[0])
	}
	return nil
}

func (r *reader) step(e line) (reason string, err error) {
	if err := r.giveWay(); err != nil {
		return "", err
	}
	if r.failure.Fault.Fatal() {
		return fmt.Sprintf("the run cannot be followed past %v: %v", r.failure.At.Position(), r.failure.Fault), nil
	}
	named := func(s machine.Step) bool { return s.Pid == e.process && transitionOf(r.runner, s) == e.transition }
	steps := r.runner.Steps(nil, false)
	if !slices.ContainsFunc(steps, named) && r.runner.AtRest() && timesOut(r.runner) {
		steps = r.runner.Steps(nil, true)
	}
	i := slices.IndexFunc(steps, named)
	switch {
	case i >= 0:
		return "", r.transition(steps[i], e.then)
	case r.merging != nil && r.isJoint(e.entry):
		return "", nil
	}
	return r.misfit(e.entry), nil
}

// isJoint reports whether a line names a point between the statements of its process, such as the
// exit of a loop. Merged statements can come to rest there.
func (r *reader) isJoint(e entry) bool {
	if processes := r.runner.Layout().Processes; e.process >= 0 && e.process < len(processes) {
		t := processes[e.process].Type
		return e.transition < t.Death && slices.ContainsFunc(t.Edges, func(x *model.Edge) bool { return x.Transition < e.transition }) &&
			!slices.ContainsFunc(slices.Concat(t.Edges, t.Unreachable), func(x *model.Edge) bool { return x.Transition == e.transition })
	}
	return false
}

// timesOut reports whether nothing can move while timeout is false.
func timesOut(r *machine.Runner) bool {
	e := moves.New(r)
	for pid := range r.Layout().Processes {
		if e.EachOf(pid, func(*moves.Move) bool { return false }) != machine.No {
			return false
		}
	}
	return true
}

// transition takes a step, the rest of its d_step, and the statements that are merged with it. Where a
// jump leaves an atomic sequence, pan may give it a line after all, so it stops before the process's next one.
func (r *reader) transition(s machine.Step, then int) error {
	var end *model.Location
	if s.Edge != nil && r.merging != nil {
		end = r.merging.Lands(s.Edge)
	}
	for {
		if err := r.take(s); err != nil || s.Edge == nil || r.failure.Fault.Fatal() {
			return err
		}
		var next []machine.Step
		switch {
		case s.Edge.Control == model.Deterministic:
			next = r.runner.Steps(nil, false)
		case s.Edge.InDStep, end == nil, s.Edge.To == end:
		case r.runner.AtRest():
			next = r.runner.StepsOf(nil, s.Pid, false)
		default:
			next = r.runner.Steps(nil, false)
		}
		if len(next) == 0 || !s.Edge.InDStep && transitionOf(r.runner, next[0]) == then {
			return nil
		}
		s = next[0]
	}
}

// transitionOf returns the number of a step that is about to be taken, or -1 if Spin has none.
func transitionOf(r *machine.Runner, s machine.Step) int {
	switch s.Kind {
	case machine.Statement:
		return s.Edge.Transition
	case machine.Death:
		return r.Layout().Processes[s.Pid].Type.Death
	}
	return -1
}

// misfit says why a step is not possible.
func (r *reader) misfit(e entry) string {
	processes := r.runner.Layout().Processes
	if e.process < 0 || e.process >= len(processes) {
		return fmt.Sprintf("there is no process %d", e.process)
	}
	t, at := processes[e.process].Type, r.runner.Location(e.process)
	name, stands := flow.InstanceName(t, e.process), "its closing brace"
	quote := func(x *model.Edge) string { return fmt.Sprintf("`%s` (%v)", x.Text, x.Span.Position()) }
	if len(at.Edges) > 0 {
		stands = quote(at.Edges[0])
	}
	named := func(x *model.Edge) bool { return x.Transition == e.transition }
	here, elsewhere := slices.IndexFunc(at.Edges, named), slices.IndexFunc(t.Edges, named)
	switch {
	case here >= 0 && r.runner.Offering():
		return name + " cannot take " + quote(at.Edges[here]) + ", as the rendezvous before it needs its receive"
	case here >= 0 && !r.runner.AtRest() && r.Steps[len(r.Steps)-1].Pid != e.process:
		return name + " cannot take " + quote(at.Edges[here]) + ", as another process is in an atomic sequence"
	case here >= 0:
		return name + " cannot take " + quote(at.Edges[here]) + " in this state"
	case elsewhere >= 0:
		return name + " is to take " + quote(t.Edges[elsewhere]) + ", but stands at " + stands
	case e.transition == t.Death:
		return name + " is to terminate, and cannot; it stands at " + stands
	}
	return fmt.Sprintf("%s has no statement with the number %d; it stands at %s", name, e.transition, stands)
}

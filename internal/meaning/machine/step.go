package machine

import "github.com/chanopt/chanopt/internal/meaning/model"

// StepKind tells statements from the other things that a process does.
type StepKind uint8

// The kinds of step.
const (
	Statement StepKind = iota
	Death
	Cut // an atomic sequence blocks, and its process loses control; in a d_step, an error
)

// Step is the smallest thing that can happen. A rendezvous is two: the send, then the receive.
type Step struct {
	Kind    StepKind
	Sure    bool // no unknown value decides whether its statement is executable
	Timeout bool // it is taken with timeout true
	Pid     int
	Place   int // of the message that a receive takes
	Edge    *model.Edge
	failure Failure // met in evaluating its condition
}

// SameStatement reports whether two steps, of one model or of two that are aligned, are the same act of the same process.
func (s Step) SameStatement(t Step) bool {
	return s.Kind == t.Kind && s.Pid == t.Pid && (s.Kind != Statement || s.Edge.ID == t.Edge.ID)
}

// turn says who may take the next step.
type turn struct {
	kind    turnKind
	pid     int
	timeout bool // a d_step is one transition to Spin, so timeout stays true throughout
}

type turnKind uint8

const (
	atRest turnKind = iota
	inAtomic
	inDStep
	inRendezvous
)

func (r *Runner) turn() turn {
	code := r.state[slotControl]
	return turn{kind: turnKind(code & 3), timeout: code&4 != 0, pid: int(code >> 3)}
}

func (t turn) code() int32 { return int32(t.kind) | boolean(t.timeout)<<2 | int32(t.pid)<<3 }

// turnOf returns the turn of the given kind that follows a step of the current process.
func (r *Runner) turnOf(kind turnKind) turn {
	if kind == atRest {
		return turn{}
	}
	return turn{kind: kind, pid: r.pid, timeout: r.timeout && kind == inDStep}
}

func turnAfter(e *model.Edge) turnKind {
	return [...]turnKind{model.Anyone: atRest, model.Atomic: inAtomic, model.Deterministic: inDStep}[e.Control]
}

// AtRest reports whether the state lies between moves, where Spin stores it and a claim sees it.
func (r *Runner) AtRest() bool { return r.state[slotControl] == 0 }

// Offering reports whether a rendezvous send waits for its receive.
func (r *Runner) Offering() bool { return r.state[slotOffer] != 0 }

// Steps appends the steps that may come next. At rest those are the steps of every process,
// with timeout as given: it is the caller who knows whether anything else can move.
func (r *Runner) Steps(steps []Step, timeout bool) []Step {
	t := r.turn()
	switch {
	case t.kind == inAtomic || t.kind == inDStep:
		return r.continuations(steps, t)
	case r.compiled() && t.kind == atRest:
		return r.compiledSteps(steps, timeout, -1)
	case r.compiled():
		return r.compiledSteps(steps, false, t.pid)
	}
	for pid := range r.processes {
		if t.kind == atRest || pid != t.pid {
			steps = r.StepsOf(steps, pid, timeout && t.kind == atRest)
		}
	}
	return steps
}

// StepsOf appends the steps of one process, at rest.
func (r *Runner) StepsOf(steps []Step, pid int, timeout bool) []Step {
	r.enter(pid)
	r.timeout = timeout
	gate := r.gate()
	if gate == No {
		return steps
	}
	l := r.Location(pid)
	if l != r.process.Type.Final {
		return r.statements(steps, l, gate, false)
	}
	if r.canDie(pid) == Yes {
		steps = append(steps, Step{Kind: Death, Sure: gate == Yes, Timeout: timeout, Pid: pid, failure: r.failure})
	}
	return steps
}

func (r *Runner) continuations(steps []Step, t turn) []Step {
	r.enter(t.pid)
	r.timeout = t.timeout
	gate, first, l := Yes, len(steps), r.Location(t.pid)
	if t.kind == inAtomic {
		gate = r.gate()
	}
	if gate != No {
		steps = r.statements(steps, l, gate, true)
	}
	blocked := gate != Yes || !r.process.frame.exhaustive[l.ID]
	for _, s := range steps[first:] {
		blocked = blocked && !s.Sure
	}
	if blocked {
		steps = append(steps, Step{Kind: Cut, Sure: len(steps) == first, Timeout: t.timeout, Pid: t.pid})
	}
	return steps
}

func (r *Runner) statements(steps []Step, l *model.Location, gate Truth, asked bool) []Step {
	if r.compiled() && !r.Offering() {
		if s := r.siteOf(r.process); !s.interpreted {
			r.offers.sends = r.offers.sends[:0]
			return r.compiledStatements(steps, s.edges, asked)
		}
	}
	gateFailure := r.failure
	for _, e := range l.Edges {
		r.failure = gateFailure
		steps = r.statement(steps, e, gate, asked)
	}
	return steps
}

func (r *Runner) statement(steps []Step, e *model.Edge, gate Truth, asked bool) []Step {
	base := len(r.places)
	if answer := min(gate, r.takeable(e, asked)); answer != No {
		s := Step{Sure: answer == Yes, Timeout: r.timeout, Pid: r.pid, Edge: e, failure: r.failure}
		if len(r.places) == base {
			s.Place = noPlace
			steps = append(steps, s)
		}
		for _, s.Place = range r.places[base:] {
			steps = append(steps, s)
		}
	}
	r.places = r.places[:base]
	return steps
}

// noPlace is the Place of every step but a receive that has a message to take.
const noPlace = -1

// Take executes a step. After a fatal failure the state means nothing, but can be undone.
func (r *Runner) Take(s Step) Failure { return r.TakeAt(&s) }

// TakeAt is Take with no copy of the step.
func (r *Runner) TakeAt(s *Step) Failure {
	r.enter(s.Pid)
	r.timeout, r.failure = s.Timeout, s.failure
	next := turn{}
	switch {
	case r.failure.Fault.Fatal():
	case s.Kind == Statement:
		if c := r.compiledEdgeOf(s.Edge); c != nil {
			r.runCompiled(c, s.Place)
			return r.failure
		}
		next = r.execute(s)
	case s.Kind == Death:
		r.die()
	case r.turn().kind == inDStep:
		r.fail(BlockedDStep, &r.Location(s.Pid).Edges[0].Span)
	}
	// A d_step is one transition, so _last keeps its old value to the end of it.
	if r.Machine.Uses.Last && s.Kind != Cut && next.kind != inDStep && (r.view.Tracked == nil || r.view.Tracked.Last) {
		r.Set(slotLast, int32(s.Pid))
	}
	r.Set(slotControl, next.code())
	return r.failure
}

func (r *Runner) execute(s *Step) turn {
	e, next := s.Edge, r.turnOf(turnAfter(s.Edge))
	if e.Spawn != nil {
		r.run(e.Spawn, &e.Span)
	}
	switch e.Action {
	case model.Assign:
		r.assign(e.Stores)
	case model.Send:
		if r.send(e) {
			next = r.turnOf(inRendezvous)
		}
	case model.Receive:
		r.receiveOrNothing(e, s.Place)
	case model.Assert:
		r.assert(e)
	case model.Print:
		r.print(e)
	case model.SetPriority:
		r.setPriority(e)
	case model.EmbeddedC:
		r.reachC(&e.Span)
	}
	r.follow(e)
	return next
}

func (r *Runner) assign(stores []model.Store) {
	for _, s := range stores {
		if s.Target == nil {
			r.eval(s.Value)
		} else {
			r.store(s.Target, r.valueFor(s.Target.Var.Type, s.Value))
		}
	}
}

func (r *Runner) assert(e *model.Edge) {
	since := r.noted()
	holds := r.truth(r.eval(e.Expr))
	if r.failure.Fault == NoFault {
		r.noteOnlyIfMaybe(since, holds, e.ID)
	}
	if holds != Yes {
		r.fail(AssertionViolated, &e.Span)
	}
}

// print evaluates its arguments only for their errors, as a verifier prints nothing.
func (r *Runner) print(e *model.Edge) {
	since, footprint, imprecise := r.noted(), r.Footprint, r.Imprecise
	var reads int
	if footprint != nil {
		reads = len(footprint.Reads)
	}
	r.evalAll(e.Args)
	if r.failure.Fault != NoFault || MayFail(e.Args...) {
		return
	}
	r.noteOnlyIfMaybe(since, Yes, 0)
	if r.Imprecise = imprecise; footprint != nil {
		footprint.Reads = footprint.Reads[:reads]
	}
}

// follow moves the current process along an edge.
func (r *Runner) follow(e *model.Edge) {
	p := r.process
	r.Set(p.Base, int32(e.To.ID))
	if resets := r.Machine.Options.Resets; resets != nil {
		r.reset(p, resets[p.Type.ID].AfterEdge[e.ID])
	}
	if r.Footprint == nil || e.From == e.To {
		return
	}
	for _, l := range [...]*model.Location{e.From, e.To} {
		if slot, watched := p.WatchSlot(l); watched {
			r.writes(slot, slot)
		}
	}
}

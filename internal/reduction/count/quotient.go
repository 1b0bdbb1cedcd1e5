package count

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// The limits keep the result readable. More states than this leave few processes to share one.
const (
	maxStates = 64
	maxEffort = 5000
)

// state is a place where a counted process can rest, with its live locals.
type state struct {
	at      *model.Location
	locals  []int32
	counter *model.Var
	blocks  bool // it may have no move
}

// step is a statement within a move, which goes on with one of the next. Some next one is executable.
type step struct {
	*model.Edge
	next  []*step
	offer bool // it is a rendezvous send, with an else beside it
}

// quotient is the model with one class counted.
type quotient struct {
	substitution
	*class
	of     *model.Proctype
	states []*state
	moves  []*step // of the new process, each from the head of its loop and back
	// sites are the statements of other processes that meet or start a counted one.
	sites   map[*model.Edge]*site
	remains []*model.Proctype // those that may still have a process
	// validEnd says that the loop has an end label. Then stuck is when it must be left for an invalid end.
	validEnd bool
	stuck    *model.Expr
	finishes bool             // a process may come to its closing brace
	awaited  bool             // it may matter whether a receiver is ready
	offered  []*model.Channel // the new process sends on these itself
	meeting  bool             // a move is being built that starts with a handshake
	effort   int
}

func (p *proof) quotientOf(c *class) (*quotient, error) {
	q := &quotient{substitution: substitution{proof: p}, class: c, of: c.members[0].of, sites: map[*model.Edge]*site{}, awaited: isAwaited(p.model)}
	q.remains = slices.DeleteFunc(slices.Clone(p.program.Proctypes), func(t *model.Proctype) bool { return !hasType(c.others, t) })
	if err := q.checkClass(); err != nil {
		return nil, err
	}
	q.addActive()
	q.addRuns()
	for i := 0; i < len(q.states) && q.err == nil; i++ {
		s := q.states[i]
		options := q.optionsAt(s.at, s.locals)
		s.blocks = !isFalse(q.blocked(s.at, s.locals))
		for _, o := range options {
			q.moves = append(q.moves, guarded(and(atLeast(1, s), o.when), sequence(q.take(o), add(-1, s)))...)
		}
		q.addMeetings(i)
	}
	for e, s := range q.sites {
		s.stays = s.stays || e.Action == model.Receive && slices.ContainsFunc(q.survey.DeclaredAt(e.Message.Channel), func(c *model.Channel) bool { return slices.Contains(q.offered, c) })
	}
	q.addEnds()
	return q, q.err
}

// spend reports whether there is room for more.
func (q *quotient) spend(e *model.Edge) bool {
	if q.effort++; q.effort > maxEffort || len(q.states) > maxStates {
		q.fail(e.Span, "`%s` has too many states, or too long a move, to be counted", q.of.Name)
	}
	return q.err == nil
}

func (q *quotient) active() (n int32) {
	for _, b := range q.members {
		if b.run == nil {
			n++
		}
	}
	return n
}

// addActive starts the count of the processes that are there from the start.
func (q *quotient) addActive() {
	if q.active() == 0 {
		return
	}
	if s := q.rest(q.nearest(state{at: q.of.Start, locals: q.members[0].locals})); s != nil {
		s.counter.Init = []*model.Expr{number(q.active())}
	}
}

// take returns the statements of an option, and all that follows until the process rests.
func (q *quotient) take(o option) []*step {
	e := o.edge
	if !q.spend(e) {
		return nil
	}
	if e.Control == model.Anyone {
		return sequence(q.arrive(e.To, o.locals), o.does...)
	}
	if steps := q.offer(e, o.locals); steps != nil {
		return sequence(steps, o.does...)
	}
	for _, inner := range e.To.Edges {
		if model.OpTimeout.In(inner) {
			q.fail(inner.Span, "processes that have a `timeout` within an atomic sequence are not counted")
		}
		if inner.Action == model.Send && q.rendezvousOf(inner, o.locals) != nil {
			q.err = cmp.Or(q.err, q.refuse(plainRendezvous, inner.Span, "whether this atomic sequence goes on depends on a receiver that the counters cannot ask"))
		}
	}
	var branches []branch
	for _, inner := range q.optionsAt(e.To, o.locals) {
		branches = append(branches, branch{inner.when, q.take(inner)})
	}
	if blocked := q.blocked(e.To, o.locals); !isFalse(blocked) {
		if e.Control == model.Deterministic {
			q.fail(e.To.Edges[0].Span, "this d_step may block")
		}
		branches = append(branches, branch{blocked, q.arrive(e.To, o.locals)})
	}
	return sequence(choice(branches), o.does...)
}

// blocked returns when no statement of a location can be executed without a partner.
func (q *quotient) blocked(at *model.Location, locals []int32) *model.Expr {
	if machine.Exhaustive(at.Edges) {
		return number(0)
	}
	none := number(1)
	for _, e := range at.Edges {
		executable := q.executable(e, locals)
		if isTrue(executable) {
			return number(0)
		}
		none = and(none, not(executable))
	}
	return none
}

// arrive counts a process in.
func (q *quotient) arrive(at *model.Location, locals []int32) []*step {
	var branches []branch
	for _, place := range q.settled(state{at: at, locals: q.cleared(q.of, at, locals)}, nil) {
		b := branch{when: number(1)}
		if s := q.rest(place); s != nil {
			b.steps = sequence(nil, add(1, s))
		}
		branches = append(branches, b)
	}
	return choice(branches)
}

// settled returns the states to which a process comes by steps that nothing can see, disable or
// overtake. So it may as well take them at once, if it stops before it goes round a loop.
func (q *quotient) settled(s state, passed []state) (all []state) {
	if len(s.at.Edges) == 0 || slices.ContainsFunc(passed, s.is) || len(passed) > maxStates || !q.spend(s.at.Edges[0]) || q.meets(s, model.Send) || q.meets(s, model.Receive) {
		return []state{s}
	}
	options := q.optionsAt(s.at, s.locals)
	if slices.ContainsFunc(options, func(o option) bool { return !o.isSilent() }) {
		return []state{s}
	}
	for _, o := range options {
		later := state{at: o.edge.To, locals: q.cleared(q.of, o.edge.To, o.locals)}
		if q.awaited && q.meets(later, model.Receive) && q.waived != unhurried {
			return []state{s}
		}
		for _, last := range q.settled(later, append(slices.Clone(passed), s)) {
			// An atomic sequence is taken whole, or not at all.
			if o.edge.Control != model.Anyone && len(last.at.Edges) > 0 && q.asked[last.at.Edges[0]]&(machine.ByAtomic|machine.ByDStep) != 0 {
				return []state{s}
			}
			if !slices.ContainsFunc(all, last.is) {
				all = append(all, last)
			}
		}
	}
	if all == nil {
		return []state{s}
	}
	return all
}

// nearest is settled where there is no room for a choice.
func (q *quotient) nearest(s state) state {
	if later := q.settled(s, nil); len(later) == 1 {
		return later[0]
	}
	return s
}

func (s state) is(other state) bool { return s.at == other.at && slices.Equal(s.locals, other.locals) }

// meets reports whether a state offers one half of a rendezvous.
func (q *quotient) meets(s state, half model.Action) bool {
	return slices.ContainsFunc(s.at.Edges, func(e *model.Edge) bool { return e.Action == half && q.rendezvousOf(e, s.locals) != nil })
}

// rest returns a state with its counter, or nil for the closing brace, where no process needs counting.
func (q *quotient) rest(s state) *state {
	if s.at == q.of.Final {
		q.finishes = true
		return nil
	}
	if i := slices.IndexFunc(q.states, func(other *state) bool { return s.is(*other) }); i >= 0 {
		return q.states[i]
	}
	// There are fewer than 255 processes. The name is the writer's concern, and the ID is that of no variable.
	s.counter = &model.Var{ID: -1, Name: fmt.Sprint(len(q.states)), Type: model.Type{Kind: model.Byte, Bits: 8}, Size: 1}
	q.states = append(q.states, &s)
	return &s
}

// addEnds keeps the invalid end states. A process cannot change its label with the counters, so it
// waits for a timeout to tell that nothing can move, and then blocks at no label if any counted one does.
func (q *quotient) addEnds() {
	q.validEnd, q.stuck = q.finishes || q.active() == 0, number(0)
	for _, s := range q.states {
		if q.validEnd = q.validEnd || s.blocks && s.at.End; s.blocks && !s.at.End {
			q.stuck = or(q.stuck, atLeast(1, s))
		}
	}
	for _, in := range q.survey.Instances {
		if q.validEnd && in.Mortal && slices.ContainsFunc(in.Type.Channels, func(c *model.Channel) bool { return c.Capacity > 0 }) {
			q.err = cmp.Or(q.err, q.refuse(anonymous, in.Type.Span.First(), "`pan -q` sees the messages of `%s` only until it dies, which waits for younger processes", in.Type.Name))
		}
	}
	if !q.validEnd || isFalse(q.stuck) {
		q.stuck = nil
		return
	}
	q.stuck = and(apply(model.OpTimeout), q.stuck)
	for _, t := range append(slices.Clone(q.remains), q.of) {
		for _, e := range t.Edges {
			// Such a timeout only confirms the deadlock.
			final := e.Action == model.Guard && e.Spawn == nil && isInvalidEnd(e.To) && !q.shared.HasLabel(e.From) && !q.shared.HasLabel(e.To)
			if model.OpTimeout.In(e) && !final {
				q.err = cmp.Or(q.err, q.refuse(exactEnds, e.Span, "with this `timeout`, the counters cannot tell a deadlock from a valid end"))
			}
		}
	}
}

func isInvalidEnd(at *model.Location) bool { return !at.End && isDeadEnd(at) }

func isDeadEnd(at *model.Location) bool {
	return len(at.Edges) == 1 && at.Edges[0].Action == model.Guard && isFalse(at.Edges[0].Expr)
}

func atLeast(n int32, s *state) *model.Expr {
	return apply(model.OpGt, variable(s.counter), number(n-1))
}

// add changes a counter by 1 or -1.
func add(n int32, s *state) *model.Edge {
	op := model.OpAdd
	if n < 0 {
		op = model.OpSub
	}
	return assignment(variable(s.counter), apply(op, variable(s.counter), number(1)))
}

// sequence puts statements before some steps.
func sequence(next []*step, statements ...*model.Edge) []*step {
	for _, e := range slices.Backward(statements) {
		next = []*step{{Edge: e, next: next}}
	}
	return next
}

func guarded(when *model.Expr, next []*step) []*step {
	return sequence(next, &model.Edge{Action: model.Guard, Expr: when})
}

// branch is a condition and what follows it.
type branch struct {
	when  *model.Expr
	steps []*step
}

// choice joins branches of which one is always executable.
func choice(branches []branch) (steps []*step) {
	if len(branches) == 1 && isTrue(branches[0].when) {
		return branches[0].steps
	}
	for _, b := range branches {
		if isTrue(b.when) && len(b.steps) > 0 {
			steps = append(steps, b.steps...)
		} else {
			steps = append(steps, guarded(b.when, b.steps)...)
		}
	}
	return steps
}

// followed puts some steps after every path through others.
func followed(first, then []*step) (steps []*step) {
	if len(first) == 0 {
		return then
	}
	for _, s := range first {
		steps = append(steps, &step{Edge: s.Edge, next: followed(s.next, then)})
	}
	return steps
}

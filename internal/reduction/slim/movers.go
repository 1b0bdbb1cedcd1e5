package slim

import (
	"cmp"
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// The conditions of docs/edits.md for the steps before a commit.
const (
	// F1. Such a step commutes with all that others can do after it, and they leave it executable.
	movesRight condition = 'F'<<8 + iota + 1
	// F2. If it receives while others send, the channel is never full.
	makesNoRoom
	// F3. If it can make another process wait, its own process cannot wait after it.
	noHoldAndWait
)

// checkJoined proves that a process may keep control after each of these edges, where it did not.
//
// This is Lipton's rule. Take a run of the original. Put off the right movers of a process until its
// next step; where it has none, leave them out, or take them just before the others stop or time out.
// Then, from the start, whenever a process has control at a node of left movers, bring its next step
// forward: those steps are an ample set. The result is a run of the edited model that looks the same.
func (m *mobility) checkJoined(ctx context.Context, joined []*model.Edge) error {
	j, steps := m.join(ctx, joined)
	obstacles := j.obstacles(ctx, steps)
	var early, late []step
	for _, s := range steps {
		if obstacles[s.To] != nil {
			early = append(early, s)
		} else {
			late = append(late, s)
		}
	}
	passed, committed := j.onward(ctx, late), j.committed(ctx, early)
	for _, s := range early {
		if committed[s.Arc] {
			return obstacles[s.To]
		}
		passed, m.early[[2]int{s.in.Type.ID, s.Edge.ID}] = append(passed, m.moves[s.Arc].steps...), true
	}
	return m.checkFinite(passed)
}

// checkRest proves that what follows some edges may as well be done at once, whatever came before.
func (p *proof) checkRest(ctx context.Context, edges ...*model.Edge) error {
	j, steps := p.movers().join(ctx, edges)
	passed := j.onward(ctx, steps)
	if err := firstError(passed, func(s step) error { return j.checkLeft(ctx, place{s.in, s.To}) }); err != nil {
		return err
	}
	return j.checkFinite(passed)
}

// joining is the check of some joined edges.
type joining struct {
	*mobility
	joined map[*model.Edge]bool
}

func (m *mobility) join(ctx context.Context, edges []*model.Edge) (j *joining, steps []step) {
	m.overlap = m.model.Overlap(ctx, m.setting.Lossy)
	j = &joining{m, map[*model.Edge]bool{}}
	for _, e := range edges {
		if !j.joined[e] {
			j.joined[e], steps = true, append(steps, m.arcs[e]...)
		}
	}
	return j, steps
}

// onward adds to some steps those that can follow in the block and keep control, as far as the left movers go.
func (j *joining) onward(ctx context.Context, steps []step) []step {
	steps, entered := slices.Clone(steps), map[*flow.Node]bool{}
	for i := 0; i < len(steps); i++ {
		if s := steps[i]; !entered[s.To] && j.checkLeft(ctx, place{s.in, s.To}) == nil {
			entered[s.To] = true
			for _, next := range s.To.Arcs {
				if keepsControl(next.Edge) || j.joined[next.Edge] {
					steps = append(steps, step{s.in, next})
				}
			}
		}
	}
	return steps
}

// obstacles says, of the nodes that some steps lead to, why not all that follows in the block can be brought forward.
func (j *joining) obstacles(ctx context.Context, steps []step) map[*flow.Node]error {
	obstacles, into := map[*flow.Node]error{}, map[*flow.Node][]step{}
	var pending []*flow.Node
	for _, s := range j.onward(ctx, steps) {
		into[s.To] = append(into[s.To], s)
		if err := j.checkLeft(ctx, place{s.in, s.To}); err != nil && obstacles[s.To] == nil {
			obstacles[s.To], pending = err, append(pending, s.To)
		}
	}
	for ; len(pending) > 0; pending = pending[1:] {
		for _, s := range into[pending[0]] {
			if obstacles[s.From] == nil {
				obstacles[s.From], pending = obstacles[s.To], append(pending, s.From)
			}
		}
	}
	return obstacles
}

// committed returns the joined steps that cannot be put off, with all that has come before them in the block.
func (j *joining) committed(ctx context.Context, steps []step) map[*flow.Arc]bool {
	committed, late, holding := map[*flow.Arc]bool{}, map[*flow.Node]bool{}, map[*flow.Node]bool{}
	for changed := true; changed; {
		changed = false
		for _, s := range steps {
			if committed[s.Arc] {
				continue
			}
			m := j.moveUpTo(ctx, s)
			holds := m.holds || slices.ContainsFunc(m.steps, func(u step) bool { return holding[u.From] })
			// Two processes that each held what the other waits for would never both get there.
			waits := holds && s.To.MayBlock && j.demands(noHoldAndWait)
			if m.fixed || waits || slices.ContainsFunc(m.steps, func(u step) bool { return late[u.From] }) {
				committed[s.Arc], late[s.To], changed = true, true, true
			} else if holds && !holding[s.To] {
				holding[s.To], changed = true, true
			}
		}
	}
	return committed
}

// move is all that the original may do in one move, up to a joined step.
type move struct {
	steps []step
	fixed bool // it is no right mover
	holds bool // it may make another process wait
}

func (m *mobility) moveUpTo(ctx context.Context, last step) *move {
	if m.moves[last.Arc] != nil {
		return m.moves[last.Arc]
	}
	mv, end := &move{steps: []step{last}}, place{last.in, last.To}
	m.moves[last.Arc] = mv
	// A process that arrives in control does not wait for a rendezvous.
	mv.fixed = m.checkHidden(end) != nil || m.rendezvousReceive(end.Location, func(int) bool { return m.waived != unawaited }) != nil
	seen := map[*flow.Node]bool{}
	for i := 0; i < len(mv.steps) && !mv.fixed; i++ {
		s := mv.steps[i]
		mv.fixed, mv.holds = m.checkRight(ctx, s, end) != nil, mv.holds || m.mayHoldUp(s)
		if !seen[s.From] {
			seen[s.From], mv.steps = true, append(mv.steps, m.inControl[s.From]...)
		}
	}
	return mv
}

// checkRight proves that a step can wait for whatever the others do while its process rests at the end of the move.
func (m *mobility) checkRight(ctx context.Context, s step, end place) error {
	e := s.Edge
	if m.checkArrival(s.in.Type, e.From) != nil { // to leave a location shows as much as to reach it
		return m.refuse(invisibleLabel, e.Span, "something can tell when `%s` is taken", e.Text)
	}
	err := cmp.Or(m.checkQueries(end, e, true), firstError(e.Yields, func(rival *model.Edge) error {
		if rival.Message != nil && m.demands(movesRight) {
			return m.refuse(movesRight, e.Span, "`%s` gives way to `%s`", e.Text, rival.Text)
		}
		return m.checkQueries(end, rival, false)
	}))
	if err = cmp.Or(err, m.checkData(end, s.Access, e.Span)); err != nil {
		return err
	}
	return m.checkMessage(s, func(number int) error { return m.checkRightEnd(ctx, s, end, number) })
}

// checkLeft proves that whatever a process can do at a node, it may as well do at once.
func (m *mobility) checkLeft(ctx context.Context, at place) error {
	err, known := m.left[at.Node]
	if known {
		return err
	}
	err = cmp.Or(m.checkHidden(at), m.checkData(at, at.Tests, spanOf(at.in.Type, at.Location)),
		firstError(at.Location.Edges, func(e *model.Edge) error { return m.checkQueries(at, e, len(at.Location.Edges) == 1) }))
	if err == nil {
		err = firstError(at.Arcs, func(arc *flow.Arc) error { return m.checkLeftStep(ctx, step{at.in, arc}) })
	}
	if err == nil {
		err = m.checkChoice(ctx, at)
	}
	m.left[at.Node] = err
	return err
}

// checkHidden makes sure that nothing misses the process at a node where it no longer rests.
func (m *mobility) checkHidden(at place) error {
	span := spanOf(at.in.Type, at.Location)
	if at.Location == at.in.Type.Final {
		return m.refuse(private, span, "the end of a process changes which processes there are")
	}
	if m.visible.hasLabel(at.Location) {
		return m.refuse(invisibleLabel, span, "this label is watched, and would be hidden in the atomic sequence")
	}
	return nil
}

func (m *mobility) checkLeftStep(ctx context.Context, s step) error {
	e, at := s.Edge, place{s.in, s.From}
	if err := m.checkData(at, s.Access, e.Span); err != nil {
		return err
	}
	if e.Control == model.Deterministic && s.To.MayBlock {
		return m.refuse(noFault, e.Span, "the d_step may block after `%s`", e.Text)
	}
	return cmp.Or(m.checkArrival(s.in.Type, e.To), m.checkMessage(s, func(number int) error { return m.checkLeftEnd(ctx, s, number) }))
}

// checkChoice makes sure that no option is lost by choosing at once: others can change whether an
// option is executable only while none is.
func (m *mobility) checkChoice(ctx context.Context, at place) error {
	if len(at.Arcs) < 2 || m.hunts {
		return nil
	}
	waits := slices.IndexFunc(at.Arcs, func(arc *flow.Arc) bool {
		settled := func(number int) bool {
			return m.beside(at, number, isTransfer) == nil || arc.Edge.Action == model.Send && m.isRoomy(ctx, number)
		}
		return arc.Edge.Message != nil && !all(flow.Numbers(m.channelsOf(arc)), settled)
	})
	if waits < 0 {
		return nil
	}
	e := at.Arcs[waits].Edge
	together := func(arc *flow.Arc) bool {
		return arc.Edge.Action == e.Action && !arc.Edge.Message.Random && !arc.MayFail && model.Same(arc.Edge.Message.Channel, e.Message.Channel)
	}
	if !all(at.Arcs, together) {
		return m.refuse(settledChoice, e.Span, "`%s` may become executable only later, and another option would be taken first", e.Text)
	}
	return nil
}

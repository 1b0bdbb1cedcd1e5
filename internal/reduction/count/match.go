package count

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction/slim"
	"github.com/chanopt/chanopt/internal/text/source"
)

// pair is a location of the original, and one of the edited model that must do the same.
type pair struct{ before, after *model.Location }

// matcher holds the edited model against a quotient.
type matcher struct {
	*quotient
	model.Comparer
	after  *prove.Model
	seen   slim.Shared               // of the edited model
	vars   map[*model.Var]*model.Var // by those of the original, and the counters
	pairs  []pair
	paired map[pair]bool
	named  []pair // by equal remote references
}

// check tests all that needs no search.
func (q *quotient) check(ctx context.Context, after *prove.Model) error {
	seen, err := slim.Share(ctx, after, q.setting)
	if err != nil {
		return err
	}
	if at, same := q.newMatcher(after, seen).match(); !same {
		if err := q.refuse(isQuotient, cmp.Or(at, q.start()), "this is not what counting `%s` makes of the original", q.of.Name); err != nil {
			return err
		}
	}
	return cmp.Or(q.checkPids(after), q.checkEither(after, seen))
}

func (q *quotient) newMatcher(after *prove.Model, seen slim.Shared) *matcher {
	m := &matcher{quotient: q, after: after, seen: seen, vars: map[*model.Var]*model.Var{}, paired: map[pair]bool{}}
	m.Vars = func(a, b *model.Var) bool { return m.vars[a] == b }
	m.Labels = func(a, b *model.Location) bool {
		m.named = append(m.named, pair{a, b})
		return true
	}
	return m
}

// match returns where the edited model is not the quotient.
func (m *matcher) match() (source.Span, bool) {
	if !m.declarations() || !m.shared.SameProperties(m.seen, m.Comparer) {
		return source.Span{}, false
	}
	edited := m.after.Program.Proctypes
	if counting := edited[len(edited)-1]; !m.loop(counting) {
		return counting.Span.First(), false
	}
	for _, t := range m.remains {
		m.pair(t.Start, edited[t.ID].Start)
		m.paired[pair{t.Final, edited[t.ID].Final}] = true
	}
	for i := 0; i < len(m.pairs); i++ {
		if at := m.pairs[i]; !m.locations(at) {
			if len(at.after.Edges) == 0 {
				return source.Span{}, false
			}
			return at.after.Edges[0].Span, false
		}
	}
	for at := range m.paired {
		if slices.ContainsFunc(m.named, func(label pair) bool { return (at.before == label.before) != (at.after == label.after) }) {
			return source.Span{}, false
		}
	}
	return source.Span{}, true
}

// declarations pairs the variables. The edited model has the counters and their process besides.
func (m *matcher) declarations() bool {
	old, edited := m.program, m.after.Program
	if len(edited.Proctypes) != len(old.Proctypes)+1 {
		return false
	}
	var kept, added, counters []*model.Var
	for _, v := range edited.Globals {
		if slices.ContainsFunc(old.Globals, func(w *model.Var) bool { return w.Name == v.Name }) {
			kept = append(kept, v)
		} else {
			added = append(added, v)
		}
	}
	for _, s := range m.states {
		counters = append(counters, s.counter)
	}
	vars := func(a, b []*model.Var) bool {
		return slices.EqualFunc(a, b, func(x, y *model.Var) bool { m.vars[x] = y; return sameDeclaration(&m.Comparer, x, y) })
	}
	channels := func(a, b []*model.Channel) bool {
		return slices.EqualFunc(a, b, func(x, y *model.Channel) bool {
			return m.vars[x.Var] == y.Var && x.Element == y.Element && x.Capacity == y.Capacity && slices.Equal(x.Fields, y.Fields)
		})
	}
	heading := func(a, b *model.Proctype) bool {
		return len(a.Params) == len(b.Params) && b.Provided == nil && vars(a.Locals, b.Locals) && channels(a.Channels, b.Channels)
	}
	var startup []*model.Proctype
	for _, b := range m.others {
		if b.run == nil {
			startup = append(startup, edited.Proctypes[b.of.ID])
		}
	}
	// Counted processes may be left to wait for ever at a valid end, and so hold their pids.
	moving := slices.DeleteFunc(slices.Clone(edited.Startup), func(t *model.Proctype) bool {
		return t.ID < len(old.Proctypes) && !hasType(m.others, old.Proctypes[t.ID]) && slices.Contains(old.Startup, old.Proctypes[t.ID]) &&
			t.Start.End && isDeadEnd(t.Start) && !m.seen.HasLabel(t.Start)
	})
	last := len(old.Proctypes)
	return vars(old.Globals, kept) && vars(counters, added) && channels(old.Channels, edited.Channels) && maps.EqualFunc(old.Mtypes, edited.Mtypes, slices.Equal) &&
		slices.EqualFunc(append(slices.Clone(old.Proctypes), &model.Proctype{}), edited.Proctypes, heading) && slices.Equal(append(startup, edited.Proctypes[last]), moving)
}

// loop matches the process that makes the moves.
func (m *matcher) loop(t *model.Proctype) bool {
	head := t.Start
	edges := head.Edges
	if head.End != m.validEnd || slices.ContainsFunc(t.Locations, func(at *model.Location) bool { return at.Accept || at.Progress }) {
		return false
	}
	if m.stuck != nil {
		if len(edges) == 0 {
			return false
		}
		last := edges[len(edges)-1]
		if edges = edges[:len(edges)-1]; !m.statement(&model.Edge{Expr: m.stuck}, last) || !isInvalidEnd(last.To) || len(last.Yields) > 0 {
			return false
		}
	} else if len(m.moves) == 0 {
		return isDeadEnd(head)
	}
	return m.steps(m.moves, edges, func(to *model.Location, control model.Control) bool { return to == head && control == model.Anyone })
}

// steps matches a move, which is not cut before it ends. Then done is told where it has led.
func (m *matcher) steps(steps []*step, edges []*model.Edge, done func(*model.Location, model.Control) bool) bool {
	return slices.EqualFunc(steps, edges, func(s *step, e *model.Edge) bool {
		var rivals []*model.Edge
		if s.Action == model.Else {
			rivals = edges[:1]
		}
		switch to, control := landing(m.after, m.seen, e); {
		case !slices.Equal(e.Yields, rivals) || !m.statement(s.Edge, e):
			return false
		case s.offer:
			return !e.InDStep && done(to, model.Anyone)
		case len(s.next) == 0:
			return control != model.Deterministic && done(to, control)
		default:
			return control != model.Anyone && !m.seen.HasLabel(to) && m.steps(s.next, to.Edges, done)
		}
	})
}

// statement compares two with their constants computed, as the text has no negative ones.
func (m *matcher) statement(a, b *model.Edge) bool {
	computed := func(e *model.Edge) *model.Edge {
		x := &model.Edge{Action: e.Action, Expr: m.expr(e.Expr, nil), Message: m.message(e.Message, nil), Args: e.Args, Spawn: e.Spawn}
		for _, s := range e.Stores {
			x.Stores = append(x.Stores, model.Store{Target: m.expr(s.Target, nil), Value: m.expr(s.Value, nil)})
		}
		return x
	}
	return m.Statement(computed(a), computed(b))
}

// landing returns where an edge leads, past the steps that Spin adds where a choice ends an atomic
// sequence. A rendezvous send waits before those, so they are passed only if nothing can tell.
func landing(m *prove.Model, seen slim.Shared, e *model.Edge) (*model.Location, model.Control) {
	to, control := e.To, e.Control
	waits := m.Survey.MayMeet(e, model.Send, nil)
	for control != model.Anyone && len(to.Edges) == 1 && to.Edges[0].Implicit && !seen.HasLabel(to) {
		next := to.Edges[0]
		if waits && (seen.HasLabel(next.To) || mayReceive(m, next.To) && isAwaited(m)) {
			break
		}
		to, control = next.To, next.Control
	}
	return to, control
}

func (m *matcher) pair(before, after *model.Location) bool {
	if at := (pair{before, after}); !m.paired[at] {
		m.paired[at], m.pairs = true, append(m.pairs, at)
	}
	return true
}

// locations matches the edges of a process that stays.
func (m *matcher) locations(at pair) bool {
	rest, twins := at.after.Edges, map[*model.Edge]*model.Edge{}
	for _, a := range at.before.Edges {
		s := cmp.Or(m.sites[a], &site{stays: true})
		to, control, known := m.outcome(a)
		if s.stays {
			if len(rest) == 0 || !m.statement(a, rest[0]) || a.Escape != rest[0].Escape || a.InDStep != rest[0].InDStep {
				return false
			}
			// After a rendezvous send, control is the receiver's in any case.
			there, holder := landing(m.after, m.seen, rest[0])
			if holder != control && !m.isRendezvous(a, model.Send) {
				return false
			}
			m.pair(to, there)
			twins[a], rest = rest[0], rest[1:]
		}
		if a.Action == model.Send {
			control = model.Anyone
		}
		done := func(there *model.Location, holder model.Control) bool { return holder == control && m.pair(to, there) }
		if !known || len(rest) < len(s.options) || !m.steps(s.options, rest[:len(s.options)], done) {
			return false
		}
		rest = rest[len(s.options):]
	}
	for a, b := range twins {
		if !slices.EqualFunc(a.Yields, b.Yields, func(x, y *model.Edge) bool { return twins[x] == y }) && m.waived != plainRendezvous {
			return false
		}
	}
	return len(rest) == 0 && len(at.before.Edges) > 0 && sameMarks(at.before, at.after)
}

// outcome returns where an edge of the original leads, and who must have control there. An atomic
// sequence is cut before a rendezvous receive, and must still be once that is a guard.
func (m *matcher) outcome(e *model.Edge) (to *model.Location, control model.Control, known bool) {
	to, control = landing(m.model, m.shared, e)
	if control == model.Anyone || !slices.ContainsFunc(to.Edges, func(next *model.Edge) bool { return next.Action == model.Receive && m.sites[next] != nil }) {
		return to, control, true
	}
	return to, model.Anyone, !slices.ContainsFunc(to.Edges, func(next *model.Edge) bool { return !m.isRendezvous(next, model.Receive) })
}

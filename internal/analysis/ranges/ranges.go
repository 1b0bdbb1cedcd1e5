// Package ranges bounds each variable by an interval, with no search. From
// that it proves that an index is in range, that a choice cannot block, and that a loop ends. Where
// the survey knows a few values exactly, this knows something of all, also of those that are shared.
// Of follows each process from location to location; Anywhere does not, and is cheaper.
package ranges

import (
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/dataflow"
	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/base/scc"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// Ranges covers every reachable state of a model. Each answer errs towards "may". It is not safe for concurrent use.
type Ranges struct {
	survey *flow.Survey
	ever   []interval                // by Var.ID: all that any element ever holds
	passed []interval                // by Var.ID: all that a run gives to a parameter
	sent   map[field]interval        // a field starts with 0, which a send with too few leaves
	bodies map[*model.Location]*body // empty if nothing is known
	grown  bool
	work   int

	anywhere bool                      // no variable is followed, and every statement is taken
	patient  bool                      // nothing is widened yet
	surveyed map[*model.Field]interval // what else is known of the arguments of sends
}

// at returns what is known at a location, if anything, and whether a process can get there.
func (r *Ranges) at(l *model.Location) (f frame, known, reached bool) {
	b := r.bodies[l]
	if b == nil {
		return f, false, true
	}
	return b.frameAt(l), true, b.at[l.ID] != nil
}

// MayFail reports whether a statement may fail an assertion, an index or a division.
func (r *Ranges) MayFail(e *model.Edge) bool {
	f, known, reached := r.at(e.From)
	if risky := e.Action == model.Assert || model.Contains(e, machine.MayBeUndefined); !risky || !reached || !known {
		return risky && reached
	}
	fails := false
	f.unsafe = &fails
	e.Operands(f.try)
	if f, possible := f.enter(e); possible {
		f.take(e) // an index may read what an earlier store of the statement has written
	}
	return fails || e.Action == model.Assert && f.eval(e.Expr).has(0)
}

// LeavesZero reports whether a variable is surely 0 just after a statement.
func (r *Ranges) LeavesZero(e *model.Edge, v *model.Var) bool {
	f, known, possible := r.at(e.From)
	if known && possible {
		f, possible = f.enter(e)
	}
	return !possible || known && f.take(e).value(v) == exactly(0)
}

// MayBlock reports whether it may be that no edge of a location is executable.
func (r *Ranges) MayBlock(at *model.Location) bool {
	f, known, possible := r.at(at)
	if machine.Exhaustive(at.Edges) {
		return false
	}
	// A guard can take a value only off the end of an interval, so each gets several turns.
	for range min(len(at.Edges), exactUpTo) {
		for _, e := range at.Edges {
			if known && possible && e.Action == model.Guard {
				f, possible = f.assume(e.Expr, false)
			}
		}
	}
	return possible
}

// Endless returns one of some edges of a proctype that a process may take for ever while it keeps to
// those edges, or nil. A loop is left if a counter in it only rises, or only falls, and never wraps.
func (r *Ranges) Endless(edges []*model.Edge) *model.Edge {
	for _, loop := range cyclesAmong(edges) {
		counting := slices.IndexFunc(loop, func(e *model.Edge) bool { return r.counts(e, loop) })
		if counting < 0 {
			return loop[0]
		}
		if e := r.Endless(slices.Delete(loop, counting, counting+1)); e != nil {
			return e
		}
	}
	return nil
}

// cyclesAmong returns the edges of each strongly connected component.
func cyclesAmong(edges []*model.Edge) [][]*model.Edge {
	var successors [][]int
	numbers := map[*model.Location]int{}
	number := func(at *model.Location) int {
		if _, known := numbers[at]; !known {
			numbers[at], successors = len(successors), append(successors, nil)
		}
		return numbers[at]
	}
	for _, e := range edges {
		from, to := number(e.From), number(e.To)
		successors[from] = append(successors[from], to)
	}
	of, loops := scc.FromLists(successors).Components().Of, make([][]*model.Edge, len(successors))
	for _, e := range edges {
		if c := of[numbers[e.From]]; c == of[numbers[e.To]] {
			loops[c] = append(loops[c], e)
		}
	}
	return slices.DeleteFunc(loops, func(loop []*model.Edge) bool { return loop == nil })
}

// counts reports whether an edge can be taken only so often while a process keeps to a loop.
func (r *Ranges) counts(e *model.Edge, loop []*model.Edge) bool {
	f, known, reached := r.at(e.From)
	if !known || !reached {
		return !reached
	}
	v, direction := r.direction(e)
	return direction != 0 && !slices.ContainsFunc(loop, func(other *model.Edge) bool {
		_, same := r.direction(other)
		return dataflow.WritesVar(other, v) && same != direction || slices.Contains(f.shared, v) && f.mayRest(other)
	})
}

// direction returns 1 if all that an edge does is to raise a scalar, -1 if it lowers one, and else 0.
func (r *Ranges) direction(e *model.Edge) (*model.Var, int) {
	f, _, reached := r.at(e.From)
	if !reached || len(e.Stores) != 1 || e.Stores[0].Target == nil {
		return nil, 0
	}
	target, value := e.Stores[0].Target, e.Stores[0].Value
	_, followed := f.places[target.Var]
	if !followed || value.Op != model.OpAdd && value.Op != model.OpSub || !model.Same(value.Args[0], target) {
		return nil, 0
	}
	old, by, all := f.eval(target), f.eval(value.Args[1]), ofType(target.Var.Type)
	least, most := int64(by.low), int64(by.high)
	if value.Op == model.OpSub {
		least, most = -most, -least
	}
	switch {
	case least > 0 && int64(old.high)+most <= int64(all.high):
		return target.Var, 1
	case most < 0 && int64(old.low)+least >= int64(all.low):
		return target.Var, -1
	}
	return nil, 0
}

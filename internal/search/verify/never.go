package verify

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/moves"
	"github.com/chanopt/chanopt/internal/search/space"
)

// Watch is a condition on all runs of a model, for a proof that rests on one.
type Watch struct {
	// No run takes the Edges more than so many Times in all.
	Edges []*model.Edge
	Times int
	// Lengths are the most messages that channels hold, even within a move.
	Lengths map[*model.Channel]int
	// WithClaim watches the runs that the model has while a claim counts in _nr_pr.
	WithClaim bool

	taken map[*model.Edge]*atomic.Bool // if set, notes each edge that is taken
}

// Sighting is a breach of a Watch: an edge that is taken once too often, or a channel that gets too long.
type Sighting struct {
	Edge    *model.Edge
	Channel *model.Channel
}

// Never searches the whole model for a breach, past deadlocks and failed assertions. Only if it returns
// neither a sighting nor an error is there none. A run-time error that ends a run is an error here.
func Never(ctx context.Context, p *model.Program, w Watch, o Options) (*Sighting, error) {
	o.withClaim = w.WithClaim
	exact, err := newProblem(ctx, p, &model.Property{Kind: model.Errors}, o)
	if err == nil && exact.merges() {
		exact, err = exact.merged(ctx)
	}
	if err != nil {
		return nil, err
	}
	exact.watch = newWatch(w, p, exact.machine.Program)
	exact.options.rider = exact.watch
	layouts := budget.Open(ctx)
	defer layouts.Close()
	reduced, err := exact.reduced(ctx, layouts)
	if err != nil {
		return nil, err
	}
	out := reduced.solve(ctx)
	if out.found != nil {
		out.doubt = out.found.violation.Reason
	}
	switch seen := exact.watch.seen.Load(); {
	case seen != nil:
		return seen, nil
	case out.doubt != "":
		return nil, errors.New(out.doubt)
	}
	return nil, out.err
}

// Taken returns the edges that runs take, with a claim or without. After an error there may be more.
func Taken(ctx context.Context, p *model.Program, o Options) (taken map[*model.Edge]bool, err error) {
	w := Watch{taken: map[*model.Edge]*atomic.Bool{}}
	for _, e := range p.Edges() {
		w.taken[e] = new(atomic.Bool)
	}
	if _, err = Never(ctx, p, w, o); err == nil && model.OpProcessCount.In(p) {
		w.WithClaim = true
		_, err = Never(ctx, p, w, o)
	}
	taken = map[*model.Edge]bool{}
	for e, mark := range w.taken {
		taken[e] = mark.Load()
	}
	return taken, err
}

// watch is a Watch in terms of the program that is searched, which may be a merged copy.
type watch struct {
	edges   map[*model.Edge]*model.Edge // to those of the Watch
	times   int
	lengths map[int]*model.Channel // by ID
	most    map[*model.Channel]int
	taken   map[*model.Edge]*atomic.Bool
	seen    atomic.Pointer[Sighting]
}

func newWatch(w Watch, written, searched *model.Program) *watch {
	own := &watch{edges: map[*model.Edge]*model.Edge{}, times: w.Times, lengths: map[int]*model.Channel{}, most: w.Lengths}
	copies := map[*model.Edge]*model.Edge{}
	for i, t := range written.Proctypes {
		for _, e := range t.Edges {
			copies[e] = searched.Proctypes[i].Edges[e.ID]
		}
	}
	own.taken = map[*model.Edge]*atomic.Bool{}
	for e, mark := range w.taken {
		own.taken[copies[e]] = mark
	}
	for _, e := range w.Edges {
		own.edges[copies[e]] = e
	}
	for ch := range w.Lengths {
		own.lengths[ch.ID] = ch
	}
	return own
}

// listen has a runner report each channel that gets too long.
func (w *watch) listen(r *machine.Runner) {
	if len(w.lengths) == 0 {
		return
	}
	r.OnMessage = func(t machine.Transfer) {
		if ch := w.lengths[t.Channel.Decl.ID]; ch != nil && !t.Received && r.Len(t.Channel) > w.most[ch] {
			w.seen.CompareAndSwap(nil, &Sighting{Channel: ch})
		}
	}
}

// A search for a proof is metered, in batches: a unit for each step, and some for storing a state.
const moveWork, workBatch = 4, 1 << 14

func (w *watch) counters() int { return 1 }

// ride counts how often the edges have been taken, and ends the search if the watch is breached.
// A reduced search sees every breach of that kind: it has a reordering of an extension of each run.
func (w *watch) ride(x *expander, m *moves.Move, taken []int) bool {
	if x.work += len(m.Steps) + moveWork; x.work > workBatch && x.Moves.Context != nil {
		x.Err, x.work = cmp.Or(x.Err, budget.Spend(x.Moves.Context, x.work)), 0
	}
	for _, s := range m.Steps {
		if mark := w.taken[s.Edge]; mark != nil && !mark.Load() {
			mark.Store(true)
		}
		if e := w.edges[s.Edge]; e != nil {
			if taken[0]++; taken[0] > w.times {
				w.seen.CompareAndSwap(nil, &Sighting{Edge: e})
			}
		}
	}
	if w.seen.Load() != nil {
		x.Violation = &space.Violation{Reason: "the watch is breached"}
		return false
	}
	return true
}

package verify

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/chanopt/chanopt/internal/search/store"
)

// alone is how many nodes a search stores before more workers join it. A small model thus gives
// the same counts and the same counterexample every time.
const alone = 1 << 12

// together is how many successors a large search collects before it stores them. That widens the
// front of the search, which then goes deep more slowly, so it comes to this number by degrees.
const together = 192

// narrow is how many nodes a worker first expands one at a time. So few stay in the cache, where
// collecting gains nothing.
const narrow = 1 << 17

// pathTo returns the nodes from the first to this one, or nil if the memory runs out.
func (w *worker) pathTo(id store.ID) []digest { return w.pathBy(w.search.nodes.Parent, id) }

func (w *worker) pathBy(parent func(store.ID) store.ID, id store.ID) []digest {
	path := pathBuilder{search: w.search}
	for path.add(w.node(id)) && id != 0 {
		id = parent(id)
	}
	slices.Reverse(path.nodes)
	return path.nodes
}

func (w *worker) offerViolation(at store.ID) {
	w.search.offer(&finding{path: w.pathTo(at), violation: w.Violation})
}

// adopt stores a node as a child of another, and reports whether it is new.
func (w *worker) adopt(key []byte, parent store.ID) (store.ID, bool) {
	id, fresh, _ := w.insert(w.nodes, key, parent)
	return id, fresh
}

// reach looks for a finite violation, depth first, with all jobs on one search. Each worker has a
// stack of nodes that are stored and not yet expanded, and shares it when another has none.
func (t task) reach(ctx context.Context) outcome {
	s := t.newSearch(ctx)
	shared := &pool{jobs: int32(t.Jobs), batches: make(chan []store.ID, 2*t.Jobs)}
	leader := s.newWorker()
	leader.adopt(t.first, 0)
	shared.give([]store.ID{0})
	var helpers sync.WaitGroup
	leader.serve(shared, sync.OnceFunc(func() {
		for range t.Jobs - 1 {
			helpers.Go(func() { s.newWorker().serve(shared, func() {}) })
		}
	}))
	helpers.Wait()
	return s.finish()
}

// pool passes nodes from busy workers to idle ones. Each job may give one batch more than is
// wanted, so the channel has room for twice their number.
type pool struct {
	batches chan []store.ID // closed when none is left unfinished
	pending atomic.Int32    // the batches that wait, or are being worked on
	jobs    int32
}

func (p *pool) give(batch []store.ID) {
	p.pending.Add(1)
	p.batches <- batch
}

// serve calls recruit before it gives nodes away.
func (w *worker) serve(shared *pool, recruit func()) {
	s, stack := w.search, store.NewStack[store.ID](w.search.account)
	for batch := range shared.batches {
		for _, id := range batch {
			s.fail(stack.Push(id))
		}
		for stack.Len() > 0 && !s.stopped.Load() {
			if w.descend(stack); stack.Len() > 1 && shared.pending.Load() < shared.jobs && s.nodes.Len() > alone {
				recruit()
				shared.give(takeSome(stack))
			}
		}
		if shared.pending.Add(-1) == 0 {
			close(shared.batches)
		}
	}
}

// descend expands some nodes from the top of the stack, and pushes their new successors.
func (w *worker) descend(stack *store.Stack[store.ID]) {
	s := w.search
	for more := true; more; {
		id := stack.Pop()
		if w.explore(id, w.node(id)); w.Violation != nil {
			w.offerViolation(id)
			s.stopped.Store(true)
			return
		}
		for _, child := range w.adopted {
			s.fail(stack.Push(child))
		}
		w.stage(id)
		more = w.expanded > narrow && int64(w.nodes.Staged()) < min(w.expanded/alone, together) && stack.Len() > 0 && !s.stopped.Load()
	}
	for _, child := range w.commit() {
		if child.Fresh {
			s.fail(stack.Push(child.ID))
		}
	}
}

func takeSome(stack *store.Stack[store.ID]) []store.ID {
	some := make([]store.ID, min(stack.Len()/2, 1<<12))
	for i := range slices.Backward(some) {
		some[i] = stack.Pop()
	}
	return some
}

package verify

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/chanopt/chanopt/internal/search/space"
	"github.com/chanopt/chanopt/internal/search/store"
)

// quest narrows a breadth-first search. Each function is given a node that has just been
// expanded, and the index of a successor; nil stands for "every successor" and for "none".
type quest struct {
	within func(n *space.Node, i int) bool
	goal   func(n *space.Node, i int) bool
}

// breadthFirst finds a shortest path to a violation or to the goal. The path to a goal ends with
// the successor that met it.
func (t task) breadthFirst(ctx context.Context, q quest) outcome {
	s := t.newSearch(ctx)
	nodes, sweepers := store.NewStack[store.ID](s.account), []*sweeper{s.newSweeper()}
	sweepers[0].keep(t.first, 0)
	for s.found == nil && !s.stopped.Load() {
		nodes.Truncate(0)
		for _, w := range sweepers {
			for i := range w.fresh.Len() {
				s.fail(nodes.Push(*w.fresh.At(i)))
			}
			w.fresh.Truncate(0)
		}
		if nodes.Len() == 0 {
			break
		}
		l := &level{nodes: nodes}
		var helpers sync.WaitGroup
		for job := 1; job < t.Jobs && s.nodes.Len() > alone && nodes.Len() > job*batch; job++ {
			if job == len(sweepers) {
				sweepers = append(sweepers, s.newSweeper())
			}
			helper := sweepers[job]
			helpers.Go(func() { helper.sweep(l, q) })
		}
		sweepers[0].sweep(l, q)
		helpers.Wait()
	}
	return s.finish()
}

// batch is how many nodes of a level a worker takes at once.
const batch = 64

type level struct {
	nodes *store.Stack[store.ID]
	next  atomic.Int64
	// last is set once a run of one move more has been found. Only a node of this level can beat it.
	last atomic.Bool
}

// sweeper is a worker with the nodes that it has found for the next level.
type sweeper struct {
	*worker
	fresh *store.Stack[store.ID]
}

func (s *search) newSweeper() *sweeper {
	return &sweeper{s.newWorker(), store.NewStack[store.ID](s.account)}
}

func (w *sweeper) keep(key []byte, parent store.ID) {
	if id, fresh := w.adopt(key, parent); fresh {
		w.search.fail(w.fresh.Push(id))
	}
}

func (w *sweeper) sweep(l *level, q quest) {
	s, end := w.search, int64(l.nodes.Len())
	for from := l.next.Add(batch) - batch; from < end; from = l.next.Add(batch) - batch {
		for i := from; i < min(from+batch, end); i++ {
			if s.stopped.Load() {
				return
			}
			id := *l.nodes.At(int(i))
			w.explore(id, w.node(id))
			for _, child := range w.adopted {
				s.fail(w.fresh.Push(child))
			}
			switch {
			case w.Violation != nil && len(w.Violation.Steps) == 0:
				w.offerViolation(id)
				s.stopped.Store(true)
			case l.last.Load():
			case w.Violation != nil:
				w.offerViolation(id)
				l.last.Store(true)
			default:
				w.spread(id, l, q)
			}
		}
	}
}

func (w *sweeper) spread(id store.ID, l *level, q quest) {
	for i := range w.Len() {
		if q.within != nil && !q.within(w.Node, i) {
			continue
		}
		if q.goal != nil && q.goal(w.Node, i) {
			if path := w.pathTo(id); path != nil {
				w.search.offer(&finding{path: append(path, digestOf(w.Key(i)))})
			}
			l.last.Store(true)
			return
		}
		w.keep(w.Key(i), id)
	}
}

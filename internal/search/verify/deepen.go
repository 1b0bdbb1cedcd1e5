package verify

import (
	"context"

	"github.com/chanopt/chanopt/internal/search/store"
)

// stride is how much deeper each round of iterative deepening goes.
const stride = 4

// deepening is a depth-first search under a bound that grows. A round starts from the nodes at
// which the last one stopped, and visits a node again if it finds a shorter way to it.
type deepening struct {
	*worker
	ways          *store.Column[way]
	stack, fringe *store.Stack[store.ID]
}

// way is the shortest way to a node so far.
type way struct {
	depth  uint32
	parent store.ID
}

// deepen finds a shortest finite violation by iterative deepening (Korf 1985).
func (t task) deepen(ctx context.Context) outcome {
	s := t.newSearch(ctx)
	d := &deepening{s.newWorker(), store.NewColumn[way](s.account), store.NewStack[store.ID](s.account), store.NewStack[store.ID](s.account)}
	d.reach(t.first, 0, 0, d.fringe)
	for bound := uint32(stride); d.fringe.Len() > 0 && s.found == nil && !s.stopped.Load(); bound += stride {
		d.stack, d.fringe = d.fringe, d.stack
		for d.stack.Len() > 0 && !s.stopped.Load() {
			d.visit(d.stack.Pop(), bound)
		}
	}
	return s.finish()
}

func (d *deepening) visit(id store.ID, bound uint32) {
	s, depth := d.search, d.ways.At(id).depth
	if s.found != nil && int(depth) >= s.found.moves() {
		return
	}
	if d.explore(id, d.node(id)); d.Violation != nil {
		s.offer(&finding{path: d.pathBy(func(id store.ID) store.ID { return d.ways.At(id).parent }, id), violation: d.Violation})
		return
	}
	next := d.stack
	if depth+1 == bound {
		next = d.fringe
	}
	for i := range d.Len() {
		d.reach(d.Key(i), id, depth+1, next)
	}
}

func (d *deepening) reach(key []byte, parent store.ID, depth uint32, next *store.Stack[store.ID]) {
	s := d.search
	id, fresh := d.adopt(key, 0)
	if s.stopped.Load() || s.fail(d.ways.Grow(id)) || !fresh && d.ways.At(id).depth <= depth {
		return
	}
	*d.ways.At(id) = way{depth, parent}
	s.fail(next.Push(id))
}

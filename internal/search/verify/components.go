package verify

import (
	"runtime"
	"sync/atomic"

	"github.com/chanopt/chanopt/internal/search/store"
)

// components is the union-find structure of UFSCC (Bloemen, Laarman and van de Pol 2016), which all
// jobs share. Each set of nodes is strongly connected, and its root is its lowest ID. A node is busy
// until all its arcs are known to lead into its own set or a dead one. The busy nodes of a set form
// a ring, in which any job can find work. A set with none is dead: it is a whole component.
type components struct {
	cells *store.Column[cell]
}

// cell is zero for a busy node that is alone in its set, which no job has entered.
type cell struct{ head, next atomic.Uint32 }

// A head is linked plus a parent. That of a root has these flags, and a bit for each job that has entered the set.
const (
	linked  = 1 << 31
	dead    = 1 << 30
	losing  = 1 << 29 // a job is about to give it a parent
	jobBits = 29
)

// A next is these flags, and the ID of the node that follows in the ring, exclusive-or its own.
// From a node that is done, the way leads to a busy node of the set if there is one.
const (
	done     = 1 << 31
	splicing = 1 << 30 // a job is changing the ring here
	nextBits = splicing - 1
)

// find returns the root of a node's set, and its head.
func (c components) find(id store.ID) (store.ID, uint32) {
	at := c.cells.At(id)
	head := at.head.Load()
	for head&linked != 0 {
		id = store.ID(head &^ linked)
		parent := c.cells.At(id)
		if head = parent.head.Load(); head&linked != 0 {
			at.head.Store(head)
		}
		at = parent
	}
	return id, head
}

// same reports whether two nodes are in one set.
func (c components) same(a, b store.ID) bool {
	for {
		a, _ = c.find(a)
		if b, _ = c.find(b); a == b || c.cells.At(a).head.Load()&linked == 0 {
			return a == b
		}
	}
}

// mark adds bits to the head of a set, unless that is dead. It returns the root and its head before.
func (c components) mark(id store.ID, bits uint32) (store.ID, uint32) {
	for {
		root, head := c.find(id)
		if head&dead != 0 || head&bits == bits || c.cells.At(root).head.CompareAndSwap(head, head|bits) {
			return root, head
		}
	}
}

// busy returns a busy node of a node's set, which is that node if it can be.
func (c components) busy(id store.ID) (_ store.ID, found bool) {
	for {
		at := c.cells.At(id)
		next := at.next.Load()
		if next&done == 0 || next&nextBits == 0 {
			return id, next&done == 0
		}
		second := id ^ store.ID(next&nextBits)
		if next = c.cells.At(second).next.Load(); next&done == 0 {
			return second, true
		}
		third := second ^ store.ID(next&nextBits)
		at.next.Store(done | uint32(id^third))
		id = third
	}
}

// retire makes a node done. It skips those that follow and are done too, while they are in the cache.
func (c components) retire(id store.ID) {
	at := c.cells.At(id)
	for next := at.next.Load(); next&done == 0; next = at.next.Load() {
		if next&splicing != 0 {
			runtime.Gosched()
			continue
		}
		if after, _ := c.busy(id ^ store.ID(next)); at.next.CompareAndSwap(next, done|uint32(id^after)) {
			return
		}
	}
}

// unite joins the sets of two nodes that reach each other. While they are two, each has a busy node,
// since it has an arc to a set that is not dead.
//
// Only the job that has marked the higher root as losing joins that set to a lower one. So no two
// rings are spliced twice, and as each job locks the higher set's ring first, none waits in a circle.
func (c components) unite(a, b store.ID) {
	for {
		loser, head := c.find(a)
		winner, _ := c.find(b)
		switch {
		case loser == winner:
			return
		case loser < winner:
			a, b = b, a
		case head&losing == 0 && c.cells.At(loser).head.CompareAndSwap(head, head|losing):
			x, afterX := c.lock(a)
			y, afterY := c.lock(b)
			c.mark(winner, c.cells.At(loser).head.Swap(linked|uint32(winner))&^losing)
			c.cells.At(x).next.Store(uint32(x ^ afterY))
			c.cells.At(y).next.Store(uint32(y ^ afterX))
			return
		default:
			runtime.Gosched()
		}
	}
}

// lock returns a node of a set that stays busy until its next is stored, and the node after it.
func (c components) lock(id store.ID) (_, after store.ID) {
	for {
		id, _ = c.busy(id)
		at := c.cells.At(id)
		if next := at.next.Load(); next&^nextBits == 0 && at.next.CompareAndSwap(next, next|splicing) {
			return id, id ^ store.ID(next)
		}
		runtime.Gosched()
	}
}

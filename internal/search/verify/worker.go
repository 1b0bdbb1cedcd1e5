package verify

import (
	"cmp"
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/search/space"
	"github.com/chanopt/chanopt/internal/search/store"
)

// reportEvery is how many nodes a worker expands between two reports of progress.
const reportEvery = 1 << 13

// lookEvery is how many it expands, in a large search, between two looks at the count of nodes,
// which the other cores write.
const lookEvery = 16

// worker is one goroutine's part in a search.
type worker struct {
	*space.Node
	system space.System
	search *search
	nodes  *store.Handle
	// states is for the proviso's set, and adopted are the new nodes that the proviso stored.
	states  *store.Handle
	adopted []store.ID
	// allowed is the proviso for the state that it is deciding, and leaves the link that it relies on.
	allowed  func() bool
	deciding store.ID
	link     uint32

	hash                  [8]byte
	expanded, transitions int64
}

func (s *search) newWorker() *worker {
	w := &worker{system: s.newSystem(s), search: s, nodes: s.nodes.NewHandle()}
	w.Node = w.system.Found()
	if w.Reserve = s.account.Reserve; s.reduces {
		w.allowed = func() bool { return s.proviso.allows(w) }
	}
	if s.reduces && s.product {
		w.states = s.proviso.states.NewHandle()
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.workers = append(s.workers, w)
	return w
}

// explore finds the successors of a node that the search must follow.
func (w *worker) explore(id store.ID, key []byte) {
	s := w.search
	if w.expanded++; w.expanded%reportEvery == 0 {
		budget.Report(s.ctx, "verify "+s.name, int64(s.nodes.Len()))
	}
	if w.expanded < alone || w.expanded%lookEvery == 0 {
		if s.pace != nil {
			s.pace(s.nodes.Len())
		}
		if s.MaxStates > 0 && int64(s.nodes.Len()) > s.MaxStates {
			s.fail(ErrMaxStates)
		}
	}
	w.adopted = w.adopted[:0]
	if w.system.Open(key) && (!s.reduces || !s.proviso.reduce(w, id)) {
		w.system.Expand()
	}
	w.transitions += int64(w.Len())
	if w.Err != nil || w.Doubt != "" { // either may come of the end of the budget
		s.fail(cmp.Or(budget.Err(s.ctx), w.Err))
	}
}

// expandAll finds every successor of a key.
func expandAll(s space.System, key []byte) {
	if s.Open(key) {
		s.Expand()
	}
}

// node returns the key of a node, unless the search is compact. It is valid until the next call.
func (w *worker) node(id store.ID) []byte { return w.nodes.Key(id) }

// insert stores a key through a handle. If that fails, so does the search, and the ID means nothing.
func (w *worker) insert(into *store.Handle, key []byte, parent store.ID) (id store.ID, fresh, ok bool) {
	stored, err := into.Insert(w.stored(key), parent)
	return stored.ID, stored.Fresh, !w.search.fail(err)
}

// stage keeps the successors of a node for commit.
func (w *worker) stage(parent store.ID) {
	for i := range w.Len() {
		w.search.fail(w.nodes.Stage(w.stored(w.Key(i)), parent))
	}
}

// commit stores the staged successors among the nodes. It returns none if the search has stopped.
func (w *worker) commit() []store.Stored {
	if w.search.stopped.Load() { // a key may be missing
		return nil
	}
	stored, err := w.nodes.Commit()
	w.search.fail(err)
	return stored
}

// lookUp returns the ID of a node, if it is stored.
func (w *worker) lookUp(key []byte) (store.ID, bool) {
	id, found, err := w.nodes.Find(w.stored(key))
	w.search.fail(err)
	return id, found
}

// fingerprintBits is what a compact search keeps of a key.
const fingerprintBits = 56

// stored returns what the search keeps of a key. It is valid until the next call.
func (w *worker) stored(key []byte) []byte {
	if !w.search.Compact {
		return key
	}
	binary.LittleEndian.PutUint64(w.hash[:], xxh3.HashSeed(key, w.search.Seed))
	return w.hash[:fingerprintBits/8]
}

package verify

import (
	"context"
	"encoding/binary"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/chanopt/chanopt/internal/budget"
	"github.com/chanopt/chanopt/internal/store"
)

// ErrMaxStates says that a search has stored as many states as Options.MaxStates allows.
var ErrMaxStates = errors.New("the limit on states is reached")

// reportEvery is how many nodes a worker expands between two reports of progress.
const reportEvery = 1 << 13

// lookEvery is how many it expands, in a large search, between two looks at the count of nodes,
// which the other cores write.
const lookEvery = 16

// search is what the workers of one exploration share.
type search struct {
	*problem
	ctx     context.Context
	account *budget.Account
	nodes   *store.Table
	parts   *store.Table // of their keys
	proviso *proviso     // nil if every move is explored

	stopped atomic.Bool
	mutex   sync.Mutex
	workers []*worker
	found   *finding
	err     error
	unwatch func() bool
}

// finding is a violation as a search has it.
type finding struct {
	path [][]byte // the nodes from the first on
	// The run ends with a violation at the last node, or else goes round a cycle from it.
	violation *violation
	cycle     []hop
}

// newSearch returns a search whose nodes have values of the given size. Call finish on it.
func (p *problem) newSearch(ctx context.Context, valueSize int) *search {
	s := &search{problem: p, ctx: ctx, account: budget.Open(ctx)}
	s.nodes, s.parts = store.NewTable(s.account, valueSize), store.NewTable(s.account, 0)
	if p.plan != nil {
		s.proviso = newProviso(s)
	}
	s.unwatch = context.AfterFunc(ctx, func() { s.fail(whyEnded(ctx)) })
	s.fail(whyEnded(ctx))
	return s
}

// whyEnded is the context's error, unless it was cancelled for want of memory.
func whyEnded(ctx context.Context) error {
	if memory := (*budget.OutOfMemoryError)(nil); errors.As(context.Cause(ctx), &memory) {
		return memory
	}
	return ctx.Err()
}

// fail stops the search unless err is nil, and reports whether it did.
func (s *search) fail(err error) bool {
	if err != nil {
		s.stop(err)
	}
	return err != nil
}

func (s *search) stop(err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.stopped.Store(true); s.err == nil {
		s.err = err
	}
	if s.nodes.Freeze(); s.proviso != nil {
		s.proviso.states.Freeze()
	}
}

// offer keeps the shortest of the findings.
func (s *search) offer(f *finding) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.found == nil || f.moves() < s.found.moves() {
		s.found = f
	}
}

func (f *finding) moves() int {
	n := len(f.path) - 1 + len(f.cycle)
	if f.violation != nil && len(f.violation.steps) > 0 {
		n++
	}
	return n
}

// outcome is what a search comes to.
type outcome struct {
	found                      *finding
	err                        error
	doubt                      string
	states, transitions, bytes int64
	seed                       uint64
}

// finish gives back the search's memory, once its workers are done.
func (s *search) finish() outcome {
	s.unwatch()
	s.account.Close()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	o := outcome{found: s.found, err: s.err, states: int64(s.nodes.Len()), bytes: s.account.Peak()}
	for _, w := range s.workers {
		o.transitions, o.doubt = o.transitions+w.transitions, max(o.doubt, w.doubt)
	}
	return o
}

// worker is one goroutine's part in a search.
type worker struct {
	*expander
	search  *search
	writer  *store.Writer
	folder  *store.Folder
	reducer *reducer
	// stateWriter is for the proviso's table, and adopted are the new nodes that the proviso stored.
	stateWriter *store.Writer
	adopted     []store.ID

	batch                 store.Batch // successors that wait to be stored
	hash                  [8]byte
	expanded, transitions int64
}

func (s *search) newWorker() *worker {
	w := &worker{expander: s.newExpander(), search: s, writer: s.nodes.NewWriter(), folder: store.NewFolder(s.parts)}
	if s.plan != nil {
		w.reducer, w.stateWriter = s.plan.newReducer(w.expander), s.proviso.states.NewWriter()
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
		budget.Report(s.ctx, "verify "+s.property.Name, int64(s.nodes.Len()))
	}
	if w.expanded < alone || w.expanded%lookEvery == 0 {
		s.keepPace()
	}
	w.adopted = w.adopted[:0]
	if w.open(key) && (w.reducer == nil || !s.proviso.reduce(w, id)) {
		w.all()
	}
	w.transitions += int64(len(w.successors))
}

func (s *search) keepPace() {
	if s.pace != nil {
		s.pace(s.nodes.Len())
	}
	if limit := s.options.MaxStates; limit > 0 && int64(s.nodes.Len()) > limit {
		s.fail(ErrMaxStates)
	}
}

// node returns the key of a node, unless the search is compact. It is valid until the next call.
func (w *worker) node(id store.ID) []byte { return w.folder.Unfold(w.search.nodes.Key(id)) }

// insert stores a key through a writer. If that fails, so does the search, and the ID means nothing.
func (w *worker) insert(into *store.Writer, key, value []byte) (id store.ID, fresh, ok bool) {
	stored := w.stored(key)
	if stored == nil {
		return 0, false, false
	}
	id, fresh, err := into.Insert(stored, value)
	return id, fresh, !w.search.fail(err)
}

// stage adds the successors to the batch.
func (w *worker) stage() {
	for i := range w.successors {
		w.batch.Add(w.stored(w.key(i)))
	}
}

// commit is insert for a key of the batch, into the search's nodes.
func (w *worker) commit(i int, value []byte) (id store.ID, fresh, ok bool) {
	if w.search.stopped.Load() { // a key may be missing
		return 0, false, false
	}
	id, fresh, err := w.writer.InsertFrom(&w.batch, i, value)
	return id, fresh, !w.search.fail(err)
}

// fingerprintBits is what a compact search keeps of a key. With its length it fills eight bytes.
const fingerprintBits = 56

// stored returns a key in the form that tables hold. It is valid until the next call, and
// nil if the search has failed for want of memory.
func (w *worker) stored(key []byte) []byte {
	if !w.options.Compact {
		folded, err := w.folder.Fold(key)
		w.search.fail(err)
		return folded
	}
	binary.LittleEndian.PutUint64(w.hash[:], xxh3.HashSeed(key, w.options.Seed))
	return w.hash[:fingerprintBits/8]
}

package verify

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/search/space"
	"github.com/chanopt/chanopt/internal/search/store"
)

// ErrMaxStates says that a search has stored as many states as Options.MaxStates allows.
var ErrMaxStates = errors.New("the limit on states is reached")

// The tables of the stubborn sets may take one part in tablesShare of the memory. A worker
// whose tables would pass that goes on without reduction.
const tablesShare = 3

// task is all that a search knows of what it explores.
type task struct {
	Options
	name      string
	newSystem func(*search) space.System // one for each worker
	first     []byte
	// A key is more than a state (product), and an infinite run may be a violation (cycles).
	product, cycles bool
	// The systems have stubborn sets (reduces), and those of the fixpoint too (thorough).
	reduces, thorough bool
	// Some moves may not be possible in the model.
	guesses bool
	// pace, if set, is called every few nodes, with the number stored so far.
	pace  func(nodes int)
	hunts *hunts // nil if none runs beside it
}

// plain returns the task for the small searches that build a counterexample: every move, whole
// keys, one job. Its nodes are the same.
func (t task) plain(maxStates int64) task {
	t.reduces, t.Compact, t.Jobs, t.MaxStates = false, false, 1, maxStates
	return t
}

// search is what the workers of one exploration share.
type search struct {
	task
	ctx     context.Context
	account *budget.Account
	tables  *budget.Account // of the stubborn sets
	nodes   *store.Set
	proviso *proviso // nil if every move is explored

	stopped atomic.Bool
	mutex   sync.Mutex
	workers []*worker
	found   *finding
	err     error
	unwatch func() bool
}

// newSearch returns a search with no nodes. Call finish on it.
func (t task) newSearch(ctx context.Context) *search {
	s := &search{task: t, ctx: ctx, account: budget.Open(ctx), tables: budget.Open(budget.WithMemory(ctx, budget.Limit(ctx)/tablesShare))}
	s.nodes = store.NewSet(s.account)
	if t.reduces {
		s.proviso = newProviso(s)
	}
	s.unwatch = context.AfterFunc(ctx, func() { s.fail(budget.Err(ctx)) })
	s.fail(budget.Err(ctx))
	return s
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
	s.stopped.Store(true)
	s.err = cmp.Or(s.err, err)
	if s.nodes.Freeze(); s.proviso != nil {
		s.proviso.states.Freeze()
	}
}

// offer keeps the shortest of the findings. One whose path did not fit in memory is none.
func (s *search) offer(f *finding) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(f.path) > 0 && (s.found == nil || f.moves() < s.found.moves()) {
		s.found = f
	}
}

// outcome is what a search comes to.
type outcome struct {
	found                      *finding
	err                        error
	doubt                      string
	note                       string // what a complete search did without
	states, transitions, bytes int64
	seed                       uint64
	stored                     *Stored
	hunted                     *Coverage
}

// finish gives back the search's memory, once its workers are done.
func (s *search) finish() outcome {
	s.unwatch()
	s.account.Close()
	s.tables.Close()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	o := outcome{found: s.found, err: s.err, states: int64(s.nodes.Len()), bytes: s.account.Peak()}
	for _, w := range s.workers {
		o.transitions, o.doubt = o.transitions+w.transitions, max(o.doubt, w.Doubt)
	}
	return o
}

// reserve reports whether the search may have so many bytes more, and stops it if not.
func (s *search) reserve(bytes int64) bool { return !s.fail(s.account.Reserve(bytes)) }

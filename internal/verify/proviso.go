package verify

import (
	"sync/atomic"

	"github.com/chanopt/chanopt/internal/store"
)

// proviso keeps a reduced search from putting a move off forever: it sees that the reduced graph
// has no cycle of states that all leave moves out. It works in any order of search, on any number
// of jobs, and on the model's states alone, so that a state has one set whatever the monitor's state is.
type proviso struct {
	search *search
	states *store.Table
	ranks  *store.Column[atomic.Uint32]
}

func newProviso(s *search) *proviso {
	return &proviso{search: s, states: store.NewTable(s.account, 0), ranks: store.NewColumn[atomic.Uint32](s.account)}
}

func (p *proviso) reduce(w *worker, _ store.ID) bool {
	if w.ranker == nil {
		w.ranker = p.states.NewWriter()
	}
	own := p.rank(w, w.system, 1)
	return w.reducer.reduce(func() bool {
		for i := range w.successors {
			if p.rank(w, w.systemKey(i), own+1) <= own {
				return false
			}
		}
		return true
	})
}

func (p *proviso) rank(w *worker, key []byte, proposed uint32) uint32 {
	id, _, err := w.ranker.Insert(w.stored(key), nil)
	if p.search.fail(err) || p.search.fail(p.ranks.Grow(id)) {
		return 0
	}
	p.ranks.At(id).CompareAndSwap(0, proposed)
	return p.ranks.At(id).Load()
}

package verify

import (
	"cmp"
	"context"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/search/levels"
	"github.com/chanopt/chanopt/internal/search/space"
	"github.com/chanopt/chanopt/internal/search/store"
)

// steady is a problem's System for keys from outside. Its answer for a key is the same in every
// process, whatever it was asked before.
type steady struct {
	space.System
	x       *expander
	reducer *reducer // nil if there are no stubborn sets
	allowed func() bool

	// For the proviso that needs no memory.
	packer *store.Packer
	ranks  [][]int // by proctype and location
	rank   int     // of the open state
}

func (p *problem) newSteady(ctx context.Context, account *budget.Account, how levels.Reduction) *steady {
	x := p.newExpander()
	x.Moves.Context, x.Reserve = ctx, account.Reserve
	s := &steady{System: x, x: x, allowed: func() bool { return true }}
	if how != levels.Unreduced {
		s.reducer = newReducer(x, &search{ctx: ctx, tables: account})
		s.System = s.reducer
	}
	if s.System = x.watched(p.quotient(s.System)); how == levels.Reduced {
		s.packer, s.allowed = p.newPacker(), s.descends
		for _, t := range p.machine.Program.Proctypes {
			s.ranks = append(s.ranks, postorder(t))
		}
	}
	return s
}

func (s *steady) Open(key []byte) bool {
	if s.x.Packer.Admit(key) != nil { // the folder has vouched for the key, but its layout may be new here
		s.x.Err = cmp.Or[error](s.x.Err, &budget.OutOfMemoryError{Limit: s.x.memory})
		return false
	}
	return s.System.Open(key)
}

// Reduce never gives up on a model, and fails where the search in memory would go on without sets.
func (s *steady) Reduce(func() bool) (space.Set, bool) {
	if s.reducer.misses = 0; s.ranks != nil {
		s.rank = s.rankOf(s.x.Runner.State())
	}
	set, found := s.System.Reduce(s.allowed)
	if s.reducer.analysis == nil {
		s.x.Err = cmp.Or[error](s.x.Err, &budget.OutOfMemoryError{Limit: s.x.memory})
	}
	return set, found
}

// descends is a cycle proviso that looks at one state alone, and so gives it the same set whatever
// the monitor's state is. A set must lower the rank, which no cycle does all the way round. That
// bars the moves that close a loop in a process (Kurshan and others 1998).
func (s *steady) descends() bool {
	for i := range s.x.Len() {
		if state, _ := s.packer.Unpack(s.x.Key(i)); s.rankOf(state) >= s.rank {
			return false
		}
	}
	return true
}

func (s *steady) rankOf(state machine.State) (rank int) {
	processes := s.x.machine.Layout(state).Processes
	for i := range processes {
		rank += s.ranks[processes[i].Type.ID][state[processes[i].Base]]
	}
	return rank
}

// postorder numbers the locations from 1, so that only an edge that closes a loop leads to a greater one.
func postorder(t *model.Proctype) []int {
	numbers, last := make([]int, len(t.Locations)), 0
	var visit func(*model.Location)
	visit = func(at *model.Location) {
		numbers[at.ID] = -1
		for _, e := range at.Edges {
			if numbers[e.To.ID] == 0 {
				visit(e.To)
			}
		}
		last++
		numbers[at.ID] = last
	}
	visit(t.Start)
	return numbers
}

package verify

import (
	"runtime"
	"sync/atomic"

	"github.com/chanopt/chanopt/internal/search/space"
	"github.com/chanopt/chanopt/internal/search/store"
)

// proviso is the cycle proviso (Peled 1993): it keeps a reduced search from putting a move off forever.
//
// A state that leaves moves out relies on a successor to make them later, and these links never
// form a cycle. So each state leads to one that makes all its moves, which is enough for a finite
// violation. For an infinite one a state relies on all its successors, so that every cycle has such
// a state, and so it does where a successor may not be real (D7). The links join states of the model and not nodes: a state must have the same set
// whatever the monitor's state is. One that is never decided counts as making all its moves.
//
// It does not look at any stack, so it holds for any number of jobs. A job stores a state's link, and
// follows it once more before it takes the set. Of the states on a cycle of links, the one whose link
// was stored last then finds the cycle, unless another has already given up its set.
type proviso struct {
	search  *search
	states  *store.Set // the search's own nodes, unless there is a monitor
	links   *store.Column[atomic.Uint32]
	lists   *store.Column[store.ID]      // lengths, each followed by so many states
	choices *store.Column[atomic.Uint32] // under a monitor

	_      [64]byte     // keeps what all jobs read out of the cache line that they write
	listed atomic.Int64 // the entries of lists that are taken
}

// A link is one of these, or linkOne plus a state, or linkMany plus the place of a list.
const (
	linkNone     = 0
	linkGrounded = 1 // every way on by links ends at a state that makes all its moves
	linkOne      = 2
	linkMany     = 1 << 31
)

// A choice is one of these, or choiceSet plus a space.Set.
const (
	choiceNone = iota
	choicePending
	choiceAll
	choiceSet
)

// patience bounds the links followed for one state. Beyond it, they are taken to form a cycle.
const patience = 1 << 10

func newProviso(s *search) *proviso {
	p := &proviso{search: s, states: s.nodes, links: store.NewColumn[atomic.Uint32](s.account), lists: store.NewColumn[store.ID](s.account)}
	if s.product {
		p.states, p.choices = store.NewSet(s.account), store.NewColumn[atomic.Uint32](s.account)
	}
	return p
}

// reduce reports whether it has left the worker with the successors by a stubborn set.
func (p *proviso) reduce(w *worker, node store.ID) bool {
	if p.choices == nil {
		return p.search.fail(p.links.Grow(node)) || p.decide(w, node) != choiceAll
	}
	state, ok := p.number(w, w.State, node)
	if !ok || p.search.fail(p.choices.Grow(state)) {
		return true
	}
	known := p.choices.At(state)
	if known.CompareAndSwap(choiceNone, choicePending) {
		known.Store(p.decide(w, state))
		return known.Load() != choiceAll
	}
	for known.Load() == choicePending {
		runtime.Gosched()
	}
	choice := known.Load()
	return choice != choiceAll && w.system.Repeat(space.Set(choice-choiceSet))
}

func (p *proviso) decide(w *worker, state store.ID) uint32 {
	w.deciding, w.link = state, linkNone
	if name, reduced := w.system.Reduce(w.allowed); reduced {
		p.links.At(state).Store(w.link)
		// Another job may have closed a cycle meanwhile. The last to add its link sees that.
		if p.search.Jobs == 1 || p.avoids(w.link, state) {
			return choiceSet + uint32(name)
		}
	}
	p.links.At(state).Store(linkGrounded)
	return choiceAll
}

func (p *proviso) allows(w *worker) bool {
	w.link = p.reliance(w, w.deciding)
	return w.link != linkNone
}

// reliance returns the link for a state that has only the worker's successors, or linkNone.
func (p *proviso) reliance(w *worker, state store.ID) uint32 {
	all := (p.search.cycles || p.search.guesses) && w.Len() > 1
	list := append(make([]store.ID, 0, 16), store.ID(w.Len()))
	for i := range w.Len() {
		next, ok := p.number(w, w.Key(i), state)
		switch ok = ok && p.avoids(linkOne+uint32(next), state); {
		case ok && !all:
			return linkOne + uint32(next)
		case ok:
			list = append(list, next)
		case all:
			return linkNone
		}
	}
	if !all {
		return linkNone
	}
	end := p.listed.Add(int64(len(list)))
	if end > linkMany || p.search.fail(p.lists.Grow(store.ID(end))) {
		return linkNone
	}
	start := store.ID(end) - store.ID(len(list))
	for i, next := range list {
		*p.lists.At(start + store.ID(i)) = next
	}
	return linkMany + uint32(start)
}

// number stores a state. Where that makes a new node, the worker has to explore it.
func (p *proviso) number(w *worker, key []byte, parent store.ID) (store.ID, bool) {
	if p.choices != nil {
		id, _, ok := w.insert(w.states, key, 0)
		return id, ok && !p.search.fail(p.links.Grow(id))
	}
	id, fresh := w.adopt(key, parent)
	if fresh {
		w.adopted = append(w.adopted, id)
	}
	return id, !p.search.stopped.Load() && !p.search.fail(p.links.Grow(id))
}

// avoids reports whether following a link surely never leads to the state.
func (p *proviso) avoids(link uint32, state store.ID) bool {
	walk := linkWalk{p, state, patience}
	return walk.follow(link) != closes
}

type linkWalk struct {
	*proviso
	from store.ID
	left int
}

// ending is the worst that some way along the links comes to.
type ending uint8

const (
	grounded ending = iota
	undecided
	closes
)

func (w *linkWalk) follow(link uint32) ending {
	switch {
	case link == linkNone:
		return undecided
	case link == linkGrounded:
		return grounded
	case link < linkMany:
		return w.visit(store.ID(link - linkOne))
	}
	worst, list := grounded, store.ID(link-linkMany)
	for i := store.ID(1); i <= *w.lists.At(list) && worst != closes; i++ {
		worst = max(worst, w.visit(*w.lists.At(list + i)))
	}
	return worst
}

func (w *linkWalk) visit(state store.ID) ending {
	if w.left--; state == w.from || w.left < 0 {
		return closes
	}
	link := w.links.At(state)
	end := w.follow(link.Load())
	if end == grounded {
		link.Store(linkGrounded)
	}
	return end
}

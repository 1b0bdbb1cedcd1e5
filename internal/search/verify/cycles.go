package verify

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/chanopt/chanopt/internal/search/space"
	"github.com/chanopt/chanopt/internal/search/store"
)

// emptiness is one job of the SCC emptiness check UFSCC, which with one job is Couvreur's (1999). Each
// job is a true depth-first search in an order of its own, and all grow the same components. The
// first that has an accepting node and neglects no process holds a violating cycle. Finite violations
// are found too. One job needs no key back from the table, so it can be compact.
//
// Several jobs may expand one node, and must then find the same arcs.
type emptiness struct {
	*worker
	components
	shared  *tally
	bit     uint32     // of this job, in the head of a set
	shuffle *rand.Rand // nil for the model's own order
	order   []int
	sets    *pidsNumbers

	arcs    *store.Stack[arc]    // those on the path, and those still to follow from it
	arcKeys *store.Stack[[]byte] // where they lead, in a compact search
	path    *store.Stack[uint32] // indices into arcs
	entries *store.Stack[entry]
	home    store.ID // some node of the last entry's set: its root, if that is known
	jumped  bool     // the path may go on from another node of a set than it came to
	closed  bool     // the last entry's set has a violating cycle
}

type arc struct {
	to        store.ID
	neglected pidsNumber
}

// entry is where the path enters a set that is not dead, and what this job has seen in the set.
type entry struct {
	depth               uint32
	entering, neglected pidsNumber // by the arc that leads to it; by all the arcs inside
	accepting           bool
}

// checkEmptiness takes one job if it is given an order. So it does for the sets of the fixpoint:
// each job has graphs of its own, and so might find another set for the same state.
func (t task) checkEmptiness(ctx context.Context, shuffle *rand.Rand) outcome {
	if t.Jobs = min(t.Jobs, jobBits); t.Jobs <= 1 || shuffle != nil || t.Compact || t.thorough {
		t.Jobs = 1
	}
	s := t.newSearch(ctx)
	sets, shared, jobs := components{store.NewColumn[cell](s.account)}, &tally{seen: map[store.ID]seen{}}, make([]*emptiness, t.Jobs)
	start := func(job int, shuffle *rand.Rand) *emptiness {
		e := &emptiness{
			worker: s.newWorker(), components: sets, shared: shared, bit: 1 << job, shuffle: shuffle, sets: newPidsNumbers(),
			arcs: store.NewStack[arc](s.account), arcKeys: store.NewStack[[]byte](s.account), path: store.NewStack[uint32](s.account),
			entries: store.NewStack[entry](s.account),
		}
		if id, _, ok := e.insert(e.nodes, t.first, 0); ok {
			e.add(arc{id, nobodyNumber}, t.first)
		}
		jobs[job] = e
		return e
	}
	leader := start(0, shuffle)
	for leader.expanded < alone && leader.step() {
	}
	var helpers sync.WaitGroup
	for job := 1; job < t.Jobs && leader.going(); job++ {
		helpers.Go(func() { start(job, rand.New(rand.NewPCG(t.Seed, uint64(job)))).run() })
	}
	leader.run()
	helpers.Wait()
	// Only now has every job joined all the sets on each cycle that it has closed.
	if i := slices.IndexFunc(jobs, func(e *emptiness) bool { return e != nil && e.closed }); i >= 0 && s.found == nil {
		jobs[i].report()
	}
	return s.finish()
}

func (e *emptiness) going() bool { return e.arcs.Len() > 0 && !e.search.stopped.Load() }

func (e *emptiness) run() {
	for e.step() {
	}
}

func (e *emptiness) step() bool {
	if !e.going() {
		return false
	}
	top := *e.arcs.Top()
	if e.path.Len() > 0 && int(*e.path.Top()) == e.arcs.Len()-1 {
		e.leave(top.to)
	} else if root, head := e.mark(top.to, e.bit); e.follow(top, root, head) {
		e.drop()
	} else {
		e.enter(top, head == 0)
	}
	return true
}

// follow deals with an arc into a set that is dead or on the path, and reports false for any other.
func (e *emptiness) follow(a arc, root store.ID, head uint32) bool {
	if head&(dead|e.bit) == e.bit {
		for root != e.home && !e.same(e.home, root) {
			e.descend()
		}
		e.home = root
		e.note(a.neglected, false)
	}
	return head&(dead|e.bit) != 0
}

// add follows an arc at once if it can, and else leaves it for later.
func (e *emptiness) add(a arc, key []byte) {
	s := e.search
	if s.fail(e.cells.Grow(a.to)) {
		return
	}
	if root, head := e.find(a.to); e.follow(a, root, head) || s.fail(e.arcs.Push(a)) {
		return
	}
	if s.Compact && s.reserve(int64(len(key))) {
		s.fail(e.arcKeys.Push(slices.Clone(key)))
	}
}

func (e *emptiness) drop() {
	if e.arcs.Pop(); e.search.Compact {
		e.search.account.Release(int64(len(e.arcKeys.Pop())))
	}
}

// at returns the node at a depth of the path.
func (e *emptiness) at(depth int) store.ID { return e.arcs.At(int(*e.path.At(depth))).to }

// keyAt returns its key.
func (e *emptiness) keyAt(depth int) []byte {
	if e.search.Compact {
		return *e.arcKeys.At(int(*e.path.At(depth)))
	}
	return e.node(e.at(depth))
}

// enter makes the last arc a part of the path. It is told whether no job has been at the node before.
func (e *emptiness) enter(a arc, first bool) {
	s := e.search
	if s.fail(e.entries.Push(entry{uint32(e.path.Len()), a.neglected, everyoneNumber, false})) || s.fail(e.path.Push(uint32(e.arcs.Len()-1))) {
		return
	}
	if e.home = a.to; first {
		e.expand(a.to)
	} else {
		e.help(a.to)
	}
}

// help goes on at some busy node of the last entry's set, or leaves the set if it has none.
func (e *emptiness) help(member store.ID) {
	id, found := e.busy(member)
	if !found {
		e.bury(member)
		return
	}
	e.arcs.Top().to, e.jumped = id, true
	counted := e.transitions // by the job that was there first
	e.expand(id)
	e.transitions = counted
}

// expand adds the arcs of the last node of the path.
func (e *emptiness) expand(id store.ID) {
	s, depth := e.search, e.path.Len()-1
	if e.explore(id, e.keyAt(depth)); e.Violation != nil {
		s.offer(&finding{path: e.pathUpTo(depth), violation: e.Violation})
		s.stopped.Store(true)
		return
	}
	if e.Accepting {
		e.entries.Top().accepting = true
	}
	e.order = e.order[:0]
	for i := range e.Len() {
		e.order = append(e.order, i)
	}
	if e.shuffle != nil {
		e.shuffle.Shuffle(len(e.order), func(i, j int) { e.order[i], e.order[j] = e.order[j], e.order[i] })
	}
	if s.Jobs == 1 { // it has its path, and needs no parents
		id = 0
	}
	e.stage(id)
	stored := e.commit()
	for _, i := range e.order[:len(stored)] {
		e.add(arc{stored[i].ID, e.sets.of(e.Neglected(i))}, e.Key(i))
	}
}

// descend joins the last entry's set to the one before it on the path, which it is known to reach.
func (e *emptiness) descend() {
	last := e.entries.Pop()
	e.home = e.at(int(last.depth) - 1)
	e.unite(e.at(int(last.depth)), e.home)
	e.note(e.sets.and(last.entering, last.neglected), last.accepting)
}

// note adds to the last entry what has been seen inside its set.
func (e *emptiness) note(neglected pidsNumber, accepting bool) {
	last := e.entries.Top()
	last.neglected, last.accepting = e.sets.and(last.neglected, neglected), last.accepting || accepting
	if last.accepting && last.neglected == nobodyNumber {
		e.close()
	}
}

func (e *emptiness) close() {
	e.closed = true
	e.search.stopped.Store(true)
}

// leave is called when all the arcs of the last node of the path have been followed. The job stays
// in a set until that is dead, or has been joined to the one before it.
func (e *emptiness) leave(id store.ID) {
	e.retire(id)
	if depth := e.path.Len() - 1; int(e.entries.Top().depth) == depth {
		if depth == 0 || e.search.Jobs == 1 || !e.same(id, e.at(depth-1)) {
			e.help(id)
			return
		}
		e.descend()
	}
	e.path.Pop()
	e.drop()
}

// bury leaves the last entry's set, which has no busy node. Each job has seen only a part of it.
func (e *emptiness) bury(member store.ID) {
	root, head := e.mark(member, dead)
	if last := e.entries.Top(); head&^dead != e.bit && last.neglected != everyoneNumber && e.search.Fair &&
		e.shared.add(e.search, root, seen{e.sets.sets[last.neglected], last.accepting}) {
		e.close()
		return
	}
	e.entries.Pop()
	e.path.Pop()
	if e.drop(); e.path.Len() > 0 {
		e.home = e.at(e.path.Len() - 1)
	}
}

// tally adds up what the jobs have seen in the components that they shared. Only fairness needs it:
// without, the job that expands an accepting node of a cycle sees all that makes a violation.
type tally struct {
	sync.Mutex
	seen map[store.ID]seen
}

type seen struct {
	neglected space.Pids
	accepting bool
}

// seenBytes is what an entry of the map takes, with room to grow.
const seenBytes = 128

// add reports whether the component is now known to have a violating cycle.
func (t *tally) add(s *search, root store.ID, part seen) bool {
	t.Lock()
	defer t.Unlock()
	if before, known := t.seen[root]; known {
		part = seen{part.neglected.And(before.neglected), part.accepting || before.accepting}
	} else {
		s.reserve(seenBytes)
	}
	t.seen[root] = part
	return part == seen{accepting: true}
}

// pathUpTo returns a way to the node at a depth of the path, or nil if the memory runs out.
func (e *emptiness) pathUpTo(depth int) []digest {
	if e.jumped {
		return e.pathTo(e.at(depth))
	}
	path := pathBuilder{search: e.search}
	for i := 0; i <= depth && path.add(e.keyAt(i)); i++ {
	}
	return path.nodes
}

// report turns the last entry's set into a finding.
func (e *emptiness) report() {
	s, depth := e.search, int(e.entries.Top().depth)
	path := e.pathUpTo(depth)
	if path == nil {
		return
	}
	member := e.at(depth)
	f, err := e.lasso(path, slices.Clone(e.keyAt(depth)), func(key []byte) bool {
		id, found := e.lookUp(key)
		return found && !s.fail(e.cells.Grow(id)) && e.same(id, member)
	})
	if !s.fail(err) {
		s.offer(f)
	}
}

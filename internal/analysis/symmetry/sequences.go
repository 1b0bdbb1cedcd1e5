package symmetry

import (
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/dataflow"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// longestWalk bounds the statements that are joined in one sequence. The rest is described apart.
const longestWalk = 1 << 12

// walk describes statements of one process that no other can come between. It unrolls their loops,
// and forgets the order of those that commute. Where the process may rest or block, the walk ends at
// a point; a loop that passes one has an order that can be seen, and its counter is arithmetic.
type walk struct {
	*description
	pid     int // -1 for a property
	at      *model.Location
	control model.Control // of the last edge
	known   []binding
	items   []item
	fuel    *int
	within  []*model.Location // the branchings that it is in

	// Of the statement at hand.
	touched    []touch
	failures   int // counts the operations that may fail
	rendezvous bool
}

// binding is a store of a constant that is put off, since its readers are given the constant.
type binding struct {
	variable
	value int32
}

// item is a statement, or a whole if.
type item struct {
	term
	touched []touch
}

// touch is an access to a slot or a channel. Two of one kind commute, but for writes.
type touch struct {
	cell term
	access
}

type access int64

const (
	writes access = iota
	reads
	adds
)

func sets(value int32) access { return adds + 1 + access(uint32(value)) }

func (w *walk) touch(cell term, how access) { w.touched = append(w.touched, touch{cell, how}) }

func (w *walk) bindingOf(v variable) int {
	return slices.IndexFunc(w.known, func(b binding) bool { return b.variable == v })
}

func (w *walk) forget(v variable) {
	w.known = slices.DeleteFunc(w.known, func(b binding) bool { return b.variable == v })
}

// settle makes some of the stores that were put off.
func (w *walk) settle(which func(variable) bool) {
	for _, b := range slices.Clone(w.known) {
		if !which(b.variable) {
			continue
		}
		if w.forget(b.variable); w.liveAt(b.Var, w.at) {
			slot := w.slots[w.firstSlot(b.variable)]
			stored := w.make(store, 0, slot, w.member(w.sortOf(b.variable, b.Type), b.value))
			w.items = append(w.items, item{w.make(statement, int64(model.Assign), stored), []touch{{slot, sets(b.value)}}})
		}
	}
}

func (w *walk) fork() *walk {
	return &walk{description: w.description, pid: w.pid, at: w.at, control: w.control, known: slices.Clone(w.known), fuel: w.fuel, within: w.within}
}

// way is an edge that may be taken, with the walk that has taken it.
type way struct {
	*walk
	first      term
	executable machine.Truth
	yields     []term
}

func (y *way) isSure() bool { return y.executable == machine.Yes && y.yields == nil }

// ways returns the edges of the location, but for those that constants rule out.
func (w *walk) ways() []*way {
	all, open := map[*model.Edge]*way{}, []*way(nil)
	for _, e := range w.at.Edges {
		w.spend(stepCost)
		y := &way{walk: w.fork()}
		y.first, y.executable = y.statement(e)
		y.at, y.control, all[e] = e.To, e.Control, y
	}
	for _, e := range w.at.Edges {
		y := all[e]
		ruledOut := y.executable == machine.No
		for _, rival := range e.Yields {
			if other := all[rival]; other.executable != machine.No {
				y.yields, y.touched = append(y.yields, other.first), append(y.touched, other.touched...)
				y.rendezvous = y.rendezvous || other.rendezvous
				// While a rendezvous is offered, nothing but a receive is executable.
				ruledOut = ruledOut || other.executable == machine.Yes && e.Action != model.Receive
			}
		}
		if !ruledOut {
			open = append(open, y)
		}
	}
	return open
}

// follow describes a way as far as it goes, which is not past a location, if one is given.
func (y *way) follow(until *model.Location, settled func(variable) bool) term {
	if !y.rendezvous {
		y.advance(until)
	}
	y.settle(settled)
	return y.make(option, 0, y.first, y.bag(y.yields...), y.sequence())
}

// advance goes on for as long as the process surely keeps control.
func (w *walk) advance(until *model.Location) {
	for w.control != model.Anyone && w.at != until && !w.at.Accept && w.step() {
	}
}

// step takes one statement, or one whole if, unless the process may block. In a d_step that is an
// error, which fails the search wherever it stands in the sequence.
func (w *walk) step() bool {
	if *w.fuel--; *w.fuel < 0 || w.exhausted() || w.layout.Processes[w.pid].Type.Provided != nil || w.timed[w.at] {
		return false
	}
	ways, inDStep := w.ways(), w.control == model.Deterministic
	switch {
	case len(ways) == 0, slices.ContainsFunc(ways, func(y *way) bool { return y.rendezvous }):
		return false
	case len(ways) == 1 && (ways[0].isSure() || ways[0].yields == nil && (inDStep || w.hopes())):
		y := ways[0]
		w.items = append(w.items, y.items...) // a store that the statement could not put off, which only a lone way has
		if w.at, w.control, w.known = y.at, y.control, y.known; y.first != w.nothing() {
			w.items = append(w.items, item{y.first, y.touched})
		}
		return true
	}
	return (inDStep || slices.ContainsFunc(ways, (*way).isSure) || machine.Exhaustive(w.at.Edges)) && w.branch()
}

// hopes reports whether the lone statement at the location is a send that is taken not to block.
func (w *walk) hopes() bool {
	if w.control != model.Atomic || len(w.at.Edges) > 1 || w.at.Edges[0].Action != model.Send {
		return false
	}
	if w.mayHope = true; w.hopeful {
		w.hoped[stand{w.pid, w.at}] = true
	}
	return w.hopeful
}

// branch takes all ways from the location to where they meet again, if none may block before that.
func (w *walk) branch() bool {
	join := w.joinOf(w.at)
	if join == nil || slices.Contains(w.within, w.at) {
		return false
	}
	stored := map[*model.Var]bool{}
	for _, at := range aheadBy(w.at, func(e *model.Edge) bool { return e.To != join }) {
		for _, e := range at.Edges {
			for _, target := range dataflow.Targets(e) {
				stored[target.Var] = true
			}
		}
	}
	isStored, before := func(v variable) bool { return stored[v.Var] }, w.fork()
	before.within = append(slices.Clip(w.within), w.at)
	before.settle(isStored)
	var whole item
	var options []term
	ways := before.ways()
	for _, y := range ways {
		if options = append(options, y.follow(join, isStored)); y.at != join || y.control != ways[0].control || y.rendezvous {
			return false
		}
		whole.touched = append(whole.touched, y.touched...)
		for _, inner := range y.items {
			whole.touched = append(whole.touched, inner.touched...)
		}
	}
	whole.term = w.make(branching, 0, w.bag(options...))
	w.at, w.control, w.known, w.items = join, ways[0].control, before.known, append(append(w.items, before.items...), whole)
	return true
}

// joinOf returns the first location that every way on from this one comes to within its atomic sequence, or nil.
func (d *description) joinOf(from *model.Location) *model.Location {
	join, known := d.joins[from]
	if known {
		return join
	}
	leaves := func(at *model.Location) bool {
		return slices.ContainsFunc(at.Edges, func(e *model.Edge) bool { return e.Control == model.Anyone })
	}
	if leaves(from) {
		return nil
	}
	for _, candidate := range aheadBy(from, func(e *model.Edge) bool { return e.Control != model.Anyone })[1:] {
		before := aheadBy(from, func(e *model.Edge) bool { return e.Control != model.Anyone && e.To != candidate })
		if d.spend(termCost * len(before)); d.exhausted() {
			break
		}
		if !slices.ContainsFunc(before, leaves) {
			join = candidate
			break
		}
	}
	d.joins[from] = join
	return join
}

// sequence puts the items in Foata's normal form (Cartier and Foata 1969): a list of bags, with each
// item in the first bag that comes after all those with which it does not commute.
func (w *walk) sequence() term {
	// The last accesses to a cell that are of one kind: they come after the bag floor, and up to top.
	type latest struct {
		access
		floor, top int
	}
	cells, bags := map[term]latest{}, [][]term(nil)
	for _, it := range w.items {
		level := 1
		for _, t := range it.touched {
			if c := cells[t.cell]; c.access == t.access && t.access != writes {
				level = max(level, c.floor+1)
			} else {
				level = max(level, c.top+1)
			}
		}
		if w.spend(termCost * len(it.touched)); w.Waived == Order {
			level = 1
		}
		for _, t := range it.touched {
			if c := cells[t.cell]; c.access == t.access && t.access != writes {
				cells[t.cell] = latest{t.access, c.floor, max(c.top, level)}
			} else {
				cells[t.cell] = latest{t.access, c.top, level}
			}
		}
		if level > len(bags) {
			bags = append(bags, nil)
		}
		bags[level-1] = append(bags[level-1], it.term)
	}
	parts := make([]term, len(bags))
	for i := range bags {
		parts[i] = w.bag(bags[i]...)
	}
	return w.list(parts...)
}

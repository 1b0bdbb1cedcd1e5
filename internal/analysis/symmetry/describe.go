package symmetry

import (
	"slices"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// A description has at most mostTerms, and no more than one for so many bytes of the budget, so that
// it takes a small part of that, even with the tables for a hundred processes.
const (
	mostTerms    = 1 << 18
	bytesForTerm = 1 << 12
)

// description is a scene as a table of facts. Each process is described by itself, with its constants put in.
type description struct {
	*scene
	table

	processes []term  // by pid
	points    []*sort // by pid: the locations at which it may rest or block
	slots     []term  // of the variables that are written
	channels  []term  // by number - 1
	named     map[sortName]*sort

	joins map[*model.Location]*model.Location
	timed map[*model.Location]bool // a statement there reads timeout

	// If it is hopeful, the sends at some locations are described as if it were an error to block
	// there. If not, mayHope says whether there are such.
	hopeful, mayHope bool
	hoped            map[stand]bool

	room    int // for terms
	pass    int
	changed bool // a sort has grown in this pass
	refused bool // something has no description
}

// stand is a location of one process.
type stand struct {
	pid int
	at  *model.Location
}

// sortName is a variable, a fieldOf or a site.
type sortName interface{ namesSort() }

func (variable) namesSort() {}
func (fieldOf) namesSort()  {}
func (site) namesSort()     {}

// What a fact is about. Those of the property's conditions follow.
const (
	aboutPoint = iota
	aboutProvided
	aboutVariable
	aboutChannel
	aboutValue
	aboutCondition
)

// describe returns nil if the scene has something that it cannot describe, or is too large. It goes
// over the text until no sort grows, so the scene's states lead only to states that keep to the sorts.
func describe(work *effort, c *scene, hopeful bool) *description {
	d := &description{
		scene: c, hopeful: hopeful, hoped: map[stand]bool{}, table: table{effort: work, index: map[string]term{}, dry: true}, slots: make([]term, len(c.first)), named: map[sortName]*sort{},
		joins: map[*model.Location]*model.Location{}, timed: map[*model.Location]bool{},
	}
	if d.room = int(min(budget.Limit(work.ctx)/bytesForTerm, mostTerms)); len(c.first) > d.room {
		return nil
	}
	d.addAtoms()
	for ; !d.refused && !d.exhausted(); d.dry = d.dry && d.changed {
		d.pass, d.changed, d.facts = d.pass+1, false, nil
		for pid := range d.processes {
			d.addProcess(pid)
		}
		if d.addProperty(); !d.dry && !d.changed && !d.refused && !d.exhausted() {
			d.addState()
			d.close()
			return d
		}
	}
	return nil
}

func (d *description) exhausted() bool { return d.isSpent() || len(d.nodes) > d.room }

func (d *description) sortOf(name sortName, of model.Type) *sort {
	if d.named[name] == nil {
		d.named[name] = &sort{of: of, atom: d.atom(sortAtom, flags(false, of.Signed())+4*int64(of.Bits))}
	}
	return d.named[name]
}

func (d *description) addAtoms() {
	for pid, p := range d.layout.Processes {
		// Only the youngest can die, so one that may has a place of its own.
		d.processes = append(d.processes, d.atom(processAtom, flags(pid >= d.lasting)*int64(pid+1)))
		d.points = append(d.points, &sort{atom: d.processes[pid]})
		d.point(pid, d.locationIn(d.first, pid))
		for _, e := range p.Type.Edges {
			d.timed[e.From] = d.timed[e.From] || model.OpTimeout.In(e)
		}
		// Whether timeout is still true in a d_step depends on how the move began.
		d.refused = d.refused || slices.ContainsFunc(p.Type.Edges, func(e *model.Edge) bool { return e.Control == model.Deterministic && d.timed[e.To] })
	}
	for _, v := range d.variables() {
		for i := 0; i < v.Size && d.written[v]; i++ {
			slot, s := d.firstSlot(v)+i, d.sortOf(v, v.Type)
			_, omitted := slices.BinarySearch(d.Omitted, slot)
			if d.slots[slot] = d.atom(slotAtom, flags(omitted)); d.liveIn(d.first, v) {
				d.member(s, d.first[slot])
			}
		}
	}
	for i := range d.layout.Channels {
		c := &d.layout.Channels[i]
		d.channels = append(d.channels, d.atom(channelAtom, int64(c.Capacity)))
		for f := range c.Decl.Fields {
			s := d.fieldSort(c, f)
			for place := range int(d.first[c.Base]) {
				d.member(s, d.first[c.Cell(place)+f])
			}
		}
	}
}

func (d *description) point(pid int, at *model.Location) term {
	atom, known := d.points[pid].find(int32(at.ID))
	if !known {
		atom, d.changed = d.atom(pointAtom, flags(at.End, at.Accept, at.Progress, at == d.layout.Processes[pid].Type.Final)), true
		d.points[pid].add(int32(at.ID), atom)
	}
	return atom
}

func (d *description) addProcess(pid int) {
	t := d.layout.Processes[pid].Type
	if t.Provided != nil {
		w := &walk{description: d, pid: pid}
		d.state(aboutProvided, d.processes[pid], w.integer(w.truth(t.Provided)))
	}
	all := func(variable) bool { return true }
	for i := 0; i < len(d.points[pid].values) && !d.exhausted(); i++ {
		fuel, at := longestWalk, t.Locations[d.points[pid].values[i]]
		w := &walk{description: d, pid: pid, at: at, fuel: &fuel}
		var ways []*way
		if w.step() { // so that the first statement may change places too
			ways = []*way{{walk: w, first: w.nothing()}}
		} else {
			ways = w.ways()
		}
		var options, live []term
		for _, y := range ways {
			options = append(options, d.list(y.follow(nil, all), d.literal(int(y.control)), d.point(pid, y.at)))
		}
		for _, v := range t.Locals {
			if local := (variable{pid, v}); !d.dry && d.written[local] && d.liveAt(v, at) {
				live = append(live, d.named[local].atom)
			}
		}
		d.state(aboutPoint, d.point(pid, at), d.processes[pid], d.bag(live...), d.bag(options...))
	}
}

// addProperty makes each condition a fact of its own, since the automaton is not permuted. One that
// fails has a value all the same, which no fact describes.
func (d *description) addProperty() {
	w := &walk{description: d, pid: -1}
	for i, condition := range d.Conditions {
		if d.Waived != Property {
			d.state(aboutCondition+i, w.integer(w.truth(condition)))
		}
	}
	d.refused = d.refused || w.failures > 0
}

// addState says what belongs to what.
func (d *description) addState() {
	owner := func(pid int) term {
		if pid < 0 {
			return d.list()
		}
		return d.processes[pid]
	}
	withValues := func(s *sort) term {
		for i := 0; i < len(s.atoms) && !s.open; i++ {
			d.state(aboutValue, s.atoms[i], s.atom)
		}
		return s.atom
	}
	for _, v := range d.variables() {
		if d.written[v] {
			d.state(aboutVariable, withValues(d.named[v]), owner(v.pid), d.bag(slices.Clone(d.slots[d.firstSlot(v):][:v.Size])...))
		}
	}
	for i := range d.layout.Channels {
		c := &d.layout.Channels[i]
		parts := []term{d.channels[i], owner(c.Owner)}
		for f := range c.Decl.Fields {
			parts = append(parts, withValues(d.fieldSort(c, f)))
		}
		d.state(aboutChannel, parts...)
	}
}

package symmetry

import (
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/dataflow"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// cell is a slot of the scene's states.
type cell struct {
	slot int
	sort *sort // nil if it holds a mere integer
	// A local holds something only at the live locations, and a field only if the buffer has more
	// messages than its place. The slot guard has the location or the length, and is 0 for other cells.
	guard int
	live  []bool
	place int32

	address
	of *model.Var
}

// address is a slot that lies so far after the one for which an atom stands.
type address struct {
	atom   term
	offset int
}

func (c *cell) isUsed(s machine.State) bool {
	switch {
	case c.slot >= len(s):
		return false
	case c.live != nil:
		return c.live[s[c.guard]]
	}
	return c.guard == 0 || s[c.guard] > c.place
}

func closed(s *sort) *sort {
	if s == nil || s.open {
		return nil
	}
	return s
}

// cells returns those that change, with the locations first, and the constants that a state may lack.
func (d *description) cells() (changing, constants []cell) {
	for pid, p := range d.layout.Processes {
		changing = append(changing, cell{slot: p.Base, sort: d.points[pid], address: address{atom: d.processes[pid]}})
	}
	lives, writers := map[*model.Var][]bool{}, dataflow.WritersOf(d.Survey.Program)
	for _, v := range d.variables() {
		c := cell{slot: d.firstSlot(v), sort: closed(d.named[v]), of: v.Var}
		if v.pid >= 0 {
			for i := len(lives[v.Var]); i < len(v.Owner.Locations); i++ {
				lives[v.Var] = append(lives[v.Var], d.liveAt(v.Var, v.Owner.Locations[i]))
			}
			c.guard, c.live = d.layout.Processes[v.pid].Base, lives[v.Var]
		}
		for end := c.slot + v.Size; c.slot < end; c.slot++ {
			if c.atom = d.slots[c.slot]; d.written[v] {
				changing = append(changing, c)
			} else if d.tracks(v.Var) && (v.pid >= 0 || !writers.Constant(v.Var)) {
				constants = append(constants, c)
			}
		}
	}
	for i := range d.layout.Channels {
		c := &d.layout.Channels[i]
		if c.Capacity > 0 {
			changing = append(changing, cell{slot: c.Base, address: address{atom: d.channels[i]}})
		}
		for place := range c.Capacity {
			for f := range c.Decl.Fields {
				slot := c.Cell(place) + f
				changing = append(changing, cell{slot: slot, sort: closed(d.fieldSort(c, f)), guard: c.Base, place: int32(place), address: address{d.channels[i], slot - c.Base}})
			}
		}
	}
	return changing, constants
}

// Group is automorphisms of the states that a scene covers. It is immutable.
type Group struct {
	// Immortal is set if they are automorphisms only of a machine on which no process dies.
	Immortal bool
	Classes  []Class

	scene              *scene
	hoped              map[stand]bool
	bounded, constants []cell
	// The cells that some permutation changes. The first coded of them hold atoms while they are permuted.
	cells  []cell
	coded  int
	index  map[address]int32
	values []int32 // by atom

	families [][]*permutation // the swaps of each
	turns    []*permutation
	roles    roles
	stations [][]int // by pid and location, under fairness
}

// permutation gives each cell the content of another, with the atom in it renamed.
type permutation struct {
	from    []int32
	renamed mapping
	coded   int32   // as in the group
	changed []int32 // the cells that it may change
}

// newGroup returns nil if nothing was found.
func newGroup(f *finder) *Group {
	if f == nil || f.size() == 1 {
		return nil
	}
	g := &Group{hoped: f.hoped, Immortal: f.DeathsUnseen && f.ends, scene: f.scene, values: make([]int32, len(f.colours))}
	generators := slices.Clone(f.turns)
	for _, family := range f.families {
		generators = append(generators, family.swaps...)
	}
	var all []cell
	all, g.constants = f.cells()
	for _, c := range all {
		if c.sort != nil {
			g.bounded = append(g.bounded, c)
			for i, atom := range c.sort.atoms {
				g.values[atom] = c.sort.values[i]
			}
		}
	}
	if g.chooseCells(all, generators); f.Fair && f.Waived != Unfair {
		g.stations = stationsIn(f, generators)
	}
	g.Classes, f = g.classesOf(f), f.listedIfFew()
	for _, family := range f.families {
		var swaps []*permutation
		for _, m := range family.swaps {
			swaps = append(swaps, g.permutationOf(m))
		}
		g.families = append(g.families, swaps)
	}
	for _, m := range f.turns {
		g.turns = append(g.turns, g.permutationOf(m))
	}
	g.roles = g.rolesIn(f)
	return g
}

func (g *Group) renames(m mapping, s *sort) bool {
	return s != nil && slices.ContainsFunc(s.atoms, func(a term) bool { return g.values[m[a]] != g.values[a] })
}

// chooseCells leaves out those that no generator changes. A sort needs its atoms only if some value
// becomes another number, in it or in a sort that it is mapped to.
func (g *Group) chooseCells(all []cell, generators []mapping) {
	coded, seen := map[term]bool{}, map[*sort]bool{}
	var spread func(sort term)
	spread = func(sort term) {
		if !coded[sort] {
			coded[sort] = true
			for _, m := range generators {
				spread(m[sort])
			}
		}
	}
	for _, c := range g.bounded {
		if !seen[c.sort] && slices.ContainsFunc(generators, func(m mapping) bool { return g.renames(m, c.sort) }) {
			spread(c.sort.atom)
		}
		seen[c.sort] = true
	}
	var plain []cell
	for _, c := range all {
		if c.sort != nil && coded[c.sort.atom] {
			g.cells = append(g.cells, c)
		} else if slices.ContainsFunc(generators, func(m mapping) bool { return m[c.atom] != c.atom }) {
			plain = append(plain, c)
		}
	}
	g.coded, g.cells = len(g.cells), append(g.cells, plain...)
	g.index = map[address]int32{}
	for i, c := range g.cells {
		g.index[c.address] = int32(i)
	}
}

func (g *Group) permutationOf(m mapping) *permutation {
	p := &permutation{from: make([]int32, len(g.cells)), renamed: m, coded: int32(g.coded)}
	for i, c := range g.cells {
		to := g.index[address{m[c.atom], c.offset}]
		if p.from[to] = int32(i); int(to) != i || i < g.coded && g.renames(m, c.sort) {
			p.changed = append(p.changed, to)
		}
	}
	return p
}

// unused is in a coded cell that holds nothing.
const unused = -1

// content returns what a cell holds once the permutation is applied to a code.
func (p *permutation) content(code []int32, cell int32) int32 {
	return p.rename(cell, code[p.from[cell]])
}

func (p *permutation) rename(cell, content int32) int32 {
	if cell < p.coded && content != unused {
		return int32(p.renamed[content])
	}
	return content
}

// Covers reports whether a state of a layout is in the scene. If so, all that follow it are.
func (g *Group) Covers(l *machine.Layout, s machine.State) bool {
	processes := g.scene.layout.Processes
	if n := len(l.Processes); n < g.scene.lasting || n > len(processes) ||
		!slices.EqualFunc(l.Processes, processes[:n], func(a, b machine.Process) bool { return a.Type == b.Type }) {
		return false
	}
	for i := range g.bounded {
		if c := &g.bounded[i]; c.isUsed(s) && !c.sort.allows(s[c.slot]) {
			return false
		}
	}
	for i := range g.constants {
		if c := &g.constants[i]; c.isUsed(s) && s[c.slot] != g.scene.first[c.slot] {
			return g.scene.Waived == Covered
		}
	}
	return true
}

// Disappoints reports whether a move, which the runner has just made, ends at a send that was hoped
// not to block. The group is then none. It is one of the model in which such a move is an error, so a
// search that would find any error has the right to rely on it until it meets this one.
func (g *Group) Disappoints(r *machine.Runner, steps []machine.Step) bool {
	if len(g.hoped) == 0 || len(steps) == 0 || g.scene.Waived == Unblocked {
		return false
	}
	last := steps[len(steps)-1]
	return last.Kind == machine.Cut && g.hoped[stand{last.Pid, r.Location(last.Pid)}]
}

// encode is for a state that is covered.
func (g *Group) encode(code []int32, s machine.State) {
	for i := range code {
		code[i] = g.codeOf(s, int32(i))
	}
}

func (g *Group) codeOf(s machine.State, cell int32) int32 {
	switch c := &g.cells[cell]; {
	case int(cell) < g.coded && c.isUsed(s):
		atom, _ := c.sort.find(s[c.slot])
		return int32(atom)
	case int(cell) < g.coded:
		return unused
	case c.slot < len(s):
		return s[c.slot]
	}
	return 0
}

// decode overwrites the state that was encoded. A process keeps its own constants, for as long as they are live.
func (g *Group) decode(s machine.State, code []int32) {
	for i, content := range code {
		if i < g.coded && content == unused {
			content = 0
		} else if i < g.coded {
			content = g.values[content]
		}
		if slot := g.cells[i].slot; slot < len(s) {
			s[slot] = content
		}
	}
	for i := range g.constants {
		if c := &g.constants[i]; c.live != nil && c.isUsed(s) {
			s[c.slot] = g.scene.first[c.slot]
		} else if c.live != nil && c.slot < len(s) {
			s[c.slot] = 0
		}
	}
}

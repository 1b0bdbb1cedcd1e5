package symmetry

import (
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/machine"
)

// Representer picks one of the images of a state. It sorts each family by a hash of all that the
// state says of each member, and then takes the least image under the turns. Where the hashes cannot
// tell two members apart that differ, an orbit has several representatives. It is for one goroutine.
type Representer struct {
	*Group
	code, spare   []int32
	colours, next []uint64 // by member
	links         []link
	order, places []int
	// applied, if set, is told of each permutation.
	applied func(*permutation)
}

// link says that the content of one cell concerns two members.
type link struct {
	member, other int32
	hash          uint64
}

// NewRepresenter returns a representer. Those of one group agree.
func (g *Group) NewRepresenter() *Representer {
	return &Representer{
		Group: g, code: make([]int32, len(g.cells)), spare: make([]int32, len(g.cells)),
		colours: make([]uint64, g.roles.members), next: make([]uint64, g.roles.members),
	}
}

// Represent appends the representative of a state that is covered, unless that is the state itself.
func (r *Representer) Represent(dst, s machine.State) (_ machine.State, differs bool) {
	var turn *permutation
	if len(r.families) == 0 {
		if turn = r.leastTurn(func(cell int32) int32 { return r.codeOf(s, cell) }); turn == nil {
			return dst, false
		}
	}
	if r.encode(r.code, s); turn == nil {
		r.colour()
		first := 0
		for _, swaps := range r.families {
			differs = r.sortFamily(swaps, r.colours[first:][:len(swaps)+1]) || differs
			first += len(swaps) + 1
		}
		turn = r.leastTurn(func(cell int32) int32 { return r.code[cell] })
	}
	if turn != nil {
		r.apply(turn)
	} else if !differs {
		return dst, false
	}
	dst = append(dst, s...)
	r.decode(dst[len(dst)-len(s):], r.code)
	return dst, true
}

func (r *Representer) apply(p *permutation) {
	code, spare := r.code, r.spare[:len(p.changed)]
	for i, cell := range p.changed {
		spare[i] = p.content(code, cell)
	}
	for i, cell := range p.changed {
		code[cell] = spare[i]
	}
	if r.applied != nil {
		r.applied(p)
	}
}

func (r *Representer) colour() {
	clear(r.colours)
	r.links = r.links[:0]
	for i, content := range r.code {
		var value []role
		cell := &r.roles.cells[i]
		hash := cell.orbit + uint64(content)
		if i < r.coded && content != unused {
			hash, value = 3*cell.orbit+r.roles.values[content].orbit, r.roles.values[content].roles
		} else if i < r.coded || content == 0 {
			continue
		}
		if len(value) == 0 && len(cell.roles) == 1 { // the usual case
			r.colours[cell.roles[0].member] += mix(hash + cell.roles[0].hash)
			continue
		}
		for j, a := range cell.roles {
			r.colours[a.member] += mix(hash + a.hash)
			r.linkTo(a, cell.roles[j+1:], hash)
			r.linkTo(a, value, hash)
		}
		for j, a := range value {
			r.colours[a.member] += mix(hash + a.hash)
			r.linkTo(a, value[j+1:], hash)
		}
	}
	// Members that are alike and linked to others are told apart by those, and failing that by choice.
	for tied := r.tied(); tied >= 0; tied = r.tied() {
		before := r.distinct()
		if r.refine(); r.distinct() <= before {
			r.colours[tied] = mix(r.colours[tied] + 1)
		}
	}
}

func (r *Representer) linkTo(a role, others []role, hash uint64) {
	for _, b := range others {
		if a.member == b.member {
			r.colours[a.member] += mix(hash + a.hash + b.hash)
		} else {
			r.links = append(r.links, link{a.member, b.member, hash + 3*a.hash + b.hash}, link{b.member, a.member, hash + 3*b.hash + a.hash})
		}
	}
}

// tied returns the first member of the least colour that a linked one shares with another, or -1.
func (r *Representer) tied() int {
	if len(r.links) == 0 {
		return -1
	}
	clear(r.next)
	for _, l := range r.links {
		r.next[l.member] = 1
	}
	found := -1
	for i, colour := range r.colours {
		if r.next[i] != 0 && (found < 0 || colour < r.colours[found]) && slices.Contains(r.colours[i+1:], colour) {
			found = i
		}
	}
	return found
}

func (r *Representer) distinct() (count int) {
	for i, colour := range r.colours {
		if !slices.Contains(r.colours[:i], colour) {
			count++
		}
	}
	return count
}

func (r *Representer) refine() {
	copy(r.next, r.colours)
	for _, l := range r.links {
		r.next[l.member] += mix(l.hash + r.colours[l.other])
	}
	r.colours, r.next = r.next, r.colours
}

// sortFamily reports whether it has moved a member. Each goes to its place by way of the first.
func (r *Representer) sortFamily(swaps []*permutation, colours []uint64) bool {
	if slices.IsSorted(colours) {
		return false
	}
	// A member that is among those of its colour stays where it is.
	r.order, r.places = r.order[:0], r.places[:0]
	for i, colour := range colours {
		less, equal := 0, 0
		for _, other := range colours {
			if other < colour {
				less++
			}
			if other == colour {
				equal++
			}
		}
		if r.order = append(r.order, -1); less <= i && i < less+equal {
			r.order[i] = i
		}
		r.places = append(r.places, less)
	}
	for i, place := range r.places {
		if r.order[i] == i {
			place = i
		}
		for place != i && r.order[place] >= 0 {
			place++
		}
		r.order[place], r.places[i] = i, place
	}
	for i := range r.places {
		for r.places[i] != i {
			to := r.places[0]
			if to == 0 {
				to = i
			}
			r.apply(swaps[to-1])
			r.places[0], r.places[to] = r.places[to], r.places[0]
		}
	}
	return true
}

// leastTurn returns the turn that gives the least code, or nil if none lessens it.
func (r *Representer) leastTurn(code func(cell int32) int32) (least *permutation) {
	under := func(p *permutation, cell int32) int32 {
		if p == nil {
			return code(cell)
		}
		return p.rename(cell, code(p.from[cell]))
	}
	for _, turn := range r.turns {
		for cell := range int32(len(r.cells)) {
			if content, best := under(turn, cell), under(least, cell); content != best {
				if content < best {
					least = turn
				}
				break
			}
		}
	}
	return least
}

// Lifter turns a path of representatives back into the run that it stands for.
type Lifter struct {
	*Representer
	back permutation // from the last representative to the run's state
}

// NewLifter returns a lifter that is at the first state.
func (g *Group) NewLifter() *Lifter {
	l := &Lifter{Representer: g.NewRepresenter()}
	l.back = permutation{coded: int32(g.coded), from: newPartition(len(g.cells)), renamed: identity(len(g.values))}
	l.applied = l.undo
	return l
}

// undo lets the way back begin with the inverse of a permutation.
func (l *Lifter) undo(p *permutation) {
	inverse, renamed := make([]int32, len(p.from)), slices.Clone(l.back.renamed)
	for to, from := range p.from {
		inverse[from] = int32(to)
	}
	for i, from := range l.back.from {
		l.back.from[i] = inverse[from]
	}
	for a, to := range p.renamed {
		l.back.renamed[to] = renamed[a]
	}
}

// Follow is given a successor of the last representative that is covered, and returns the run's next
// state. The path must go on from the successor's representative.
func (l *Lifter) Follow(successor machine.State) machine.State {
	next := slices.Clone(successor)
	l.encode(l.code, successor)
	for i := range l.spare {
		l.spare[i] = l.back.content(l.code, int32(i))
	}
	l.decode(next, l.spare)
	l.Represent(nil, successor)
	return next
}

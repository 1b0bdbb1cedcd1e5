package symmetry

import (
	"slices"
)

// roles says what each cell, and each value, has to do with the members of the families, in terms
// that no permutation changes. The members are numbered through all families.
type roles struct {
	cells, values []part // by cell; by atom
	members       int
}

// part is an orbit, and the members for which it is special, such as the owner of a variable or the bearer of an id.
type part struct {
	orbit uint64
	roles []role
}

type role struct {
	member int32
	hash   uint64
}

func (g *Group) rolesIn(f *finder) roles {
	r := roles{cells: make([]part, len(g.cells)), values: make([]part, len(g.values))}
	var members []term
	var generators []mapping // a swap and a cycle generate a family's group
	for _, family := range f.families {
		cycle := family.swaps[0]
		for _, swap := range family.swaps[1:] {
			cycle = swap.after(cycle)
		}
		for _, pid := range family.pids {
			members = append(members, f.processes[pid])
		}
		generators = append(generators, family.swaps[0], cycle)
	}
	r.members = len(members)
	// The elements are the cells, and then the atoms that they may hold.
	parts, atoms, numbers := make([]*part, len(g.cells)), []term(nil), map[term]int{}
	for i, c := range g.cells {
		parts[i] = &r.cells[i]
		for j := 0; i < g.coded && j < len(c.sort.atoms) && numbers[c.sort.atoms[j]] == 0; j++ {
			a := c.sort.atoms[j]
			numbers[a], parts, atoms = len(parts), append(parts, &r.values[a]), append(atoms, a)
		}
	}
	// The orbits of pairs of an element and a member, with one more member that stands for none.
	width := len(members) + 1
	orbits := newPartition(len(parts) * width)
	for _, m := range generators {
		images := make([]int, width)
		for i := range images {
			if images[i] = i; i < len(members) {
				images[i] = slices.Index(members, m[members[i]])
			}
		}
		for element := range parts {
			var image int
			if element < len(g.cells) {
				image = int(g.index[address{m[g.cells[element].atom], g.cells[element].offset}])
			} else {
				image = numbers[m[atoms[element-len(g.cells)]]]
			}
			for i, to := range images {
				if to >= 0 {
					orbits.join(element*width+i, image*width+to)
				}
			}
		}
	}
	for element, p := range parts {
		p.orbit = mix(uint64(orbits.find(element*width + len(members))))
		first := 0
		for _, family := range f.families {
			p.roles = append(p.roles, orbits.special(element*width, first, first+len(family.pids))...)
			first += len(family.pids)
		}
	}
	return r
}

// partition is a union-find structure.
type partition []int32

func newPartition(size int) partition {
	p := make(partition, size)
	for i := range p {
		p[i] = int32(i)
	}
	return p
}

func (p partition) find(i int) int32 {
	at := int32(i)
	for p[at] != at {
		p[at], at = p[p[at]], p[p[at]]
	}
	return at
}

func (p partition) join(i, j int) {
	a, b := p.find(i), p.find(j)
	p[max(a, b)] = min(a, b)
}

// special returns the members of a family whose pairs with an element are not in the commonest orbit.
func (p partition) special(base, from, to int) (found []role) {
	count, common := map[int32]int{}, int32(-1)
	for member := from; member < to; member++ {
		orbit := p.find(base + member)
		if count[orbit]++; count[orbit] > count[common] || count[orbit] == count[common] && orbit < common {
			common = orbit
		}
	}
	for member := from; member < to; member++ {
		if orbit := p.find(base + member); orbit != common {
			found = append(found, role{int32(member), mix(uint64(orbit))})
		}
	}
	return found
}

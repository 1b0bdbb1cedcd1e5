package symmetry

import (
	"cmp"
	"slices"
)

const (
	// mostGuesses bounds the atoms that are paired by a guess, for one generator.
	mostGuesses = 16
	// mostTurns bounds the permutations that are listed one by one.
	mostTurns = 128
	fewTurns  = 8
)

// mapping gives the image of each atom, by term.
type mapping []term

func identity(size int) mapping {
	m := make(mapping, size)
	for a := range m {
		m[a] = term(a)
	}
	return m
}

// after returns the mapping that applies first, and then m.
func (m mapping) after(first mapping) mapping {
	both := make(mapping, len(m))
	for a, to := range first {
		both[a] = m[to]
	}
	return both
}

// family is processes that may be permuted in any way. swaps[i] exchanges the first with pids[i+1].
type family struct {
	pids  []int
	swaps []mapping
}

// finder looks for automorphisms by individualisation and refinement (McKay and Piperno 2014), with
// hashes for colours and without backtracking.
type finder struct {
	*description
	families []family
	turns    []mapping // the permutations of the other processes, but for the identity

	colours  []uint64 // by term; those of the atoms are stable
	down, up []uint64 // by term: the hash of all below it, and of all above
	moved    []bool   // by pid
	fixed    []int    // the pids of the families
}

func findGenerators(d *description) *finder {
	f := &finder{description: d, down: make([]uint64, len(d.nodes)), up: make([]uint64, len(d.nodes)), moved: make([]bool, len(d.processes))}
	f.colours = make([]uint64, d.atoms[len(d.atoms)-1]+1)
	for _, a := range d.atoms {
		f.colours[a] = mix(uint64(d.nodes[a].kind)<<56 + uint64(d.nodes[a].number))
	}
	f.refine(f.colours)
	ringed := map[uint64]bool{} // one process of a ring has no partner, and so none has
	leaders := d.lookalikes()
	for _, pid := range leaders {
		if colour := f.colours[d.processes[pid]]; !f.moved[pid] && !ringed[colour] {
			ringed[colour] = !f.addFamily(pid)
		}
	}
	for _, pid := range leaders {
		if !f.moved[pid] {
			f.addTurns(pid)
		}
	}
	return f
}

func (f *finder) size() float64 {
	size := float64(len(f.turns) + 1)
	for _, family := range f.families {
		size *= factorial(len(family.pids))
	}
	return size
}

func (f *finder) isComplete() bool {
	return !slices.ContainsFunc(f.lookalikes(), func(pid int) bool { return !f.moved[pid] })
}

// alike returns the other processes of the same colour that nothing moves yet.
func (f *finder) alike(pid int) (others []int) {
	for other, p := range f.processes {
		if other != pid && !f.moved[other] && f.colours[p] == f.colours[f.processes[pid]] {
			others = append(others, other)
		}
	}
	return others
}

func (f *finder) addFamily(first int) bool {
	found, others := family{pids: []int{first}}, f.alike(first)
	for i, other := range others {
		if len(found.swaps) == 0 && i == 3 { // a ring, it seems
			break
		}
		images := map[int]int{}
		for _, pid := range slices.Concat(f.fixed, others) {
			images[pid] = pid
		}
		images[first], images[other] = other, first
		if swap := f.extend(images); swap != nil {
			found.pids, found.swaps = append(found.pids, other), append(found.swaps, swap)
		}
	}
	if len(found.swaps) > 0 {
		f.families, f.fixed = append(f.families, found), append(f.fixed, found.pids...)
		f.noteMoved(found.swaps)
	}
	return len(found.swaps) > 0
}

func (f *finder) noteMoved(by []mapping) {
	for pid, p := range f.processes {
		f.moved[pid] = f.moved[pid] || slices.ContainsFunc(by, func(m mapping) bool { return m[p] != p })
	}
}

// addTurns takes one process to each that is like it.
func (f *finder) addTurns(first int) {
	for _, other := range f.alike(first) {
		if len(f.turns) >= mostTurns || slices.ContainsFunc(f.turns, func(m mapping) bool { return m[f.processes[first]] == f.processes[other] }) {
			continue
		}
		images := map[int]int{first: other}
		for _, pid := range f.fixed {
			images[pid] = pid
		}
		turn := f.extend(images)
		if turn == nil {
			break
		}
		f.addProducts(turn)
	}
	f.noteMoved(f.turns)
}

func (f *finder) addProducts(turn mapping) {
	generators := append(slices.Clone(f.turns), turn)
	f.turns = append(f.turns, turn)
	for i := 0; i < len(f.turns); i++ {
		for _, g := range generators {
			sameAs := func(image func(term) term) bool {
				return !slices.ContainsFunc(f.processes, func(p term) bool { return g[f.turns[i][p]] != image(p) })
			}
			known := func(m mapping) bool { return sameAs(func(p term) term { return m[p] }) }
			if len(f.turns) < mostTurns && !sameAs(func(p term) term { return p }) && !slices.ContainsFunc(f.turns, known) {
				f.turns = append(f.turns, g.after(f.turns[i]))
			}
		}
	}
}

// listedIfFew turns small families into turns. The successor of a least state is most often least
// too, and a few cells show it, whereas every move changes the hashes by which families are sorted.
func (f *finder) listedIfFew() *finder {
	if f.size() > fewTurns {
		return f
	}
	listed := *f
	listed.families, listed.turns = nil, slices.Clone(f.turns)
	for _, family := range f.families {
		for _, swap := range family.swaps {
			listed.addProducts(swap)
		}
	}
	return &listed
}

// extend returns an automorphism that gives some pids these images, or nil.
func (f *finder) extend(images map[int]int) mapping {
	left, right := slices.Clone(f.colours), slices.Clone(f.colours)
	single := func(from, to term) {
		left[from], right[to] = mix(left[from]+uint64(from)), mix(right[to]+uint64(from))
	}
	for from, to := range images {
		single(f.processes[from], f.processes[to])
	}
	for range mostGuesses {
		if f.isSpent() {
			break
		}
		f.refine(left)
		f.refine(right)
		m, guessed := f.pair(left, right)
		if m != nil && f.isAutomorphism(m) {
			return m
		}
		if guessed < 0 {
			break
		}
		single(guessed, m[guessed])
	}
	return nil
}

// pair maps each atom to one that has its colour on the right: itself if it can. It also returns one
// for which it had a choice, or -1. The mapping is nil if the colours do not correspond.
func (f *finder) pair(left, right []uint64) (m mapping, guessed term) {
	byColour := func(colours []uint64) []term {
		stays := func(a term) int64 { return flags(left[a] == right[a]) }
		return slices.SortedFunc(slices.Values(f.atoms), func(a, b term) int {
			if colours[a] != colours[b] {
				return cmp.Compare(colours[a], colours[b])
			}
			return cmp.Or(cmp.Compare(stays(a), stays(b)), cmp.Compare(a, b))
		})
	}
	f.spend(2 * termCost * len(f.atoms))
	from, to := byColour(left), byColour(right)
	m, guessed = identity(len(left)), -1
	for i, a := range from {
		if m[a] = to[i]; left[a] != right[to[i]] {
			return nil, -1
		}
		if i > 0 && left[from[i-1]] == left[a] && f.up[to[i]] != 0 && (guessed < 0 || m[guessed] == guessed && m[a] != a) {
			guessed = a
		}
	}
	return m, guessed
}

// refine colours each atom by the facts that it occurs in, until that tells no more atoms apart.
func (f *finder) refine(colours []uint64) {
	seen := make(map[uint64]struct{}, len(f.atoms))
	for count := -1; len(seen) > count && !f.isSpent(); {
		count = len(seen)
		f.hashDown(colours)
		f.hashUp()
		clear(seen)
		for _, a := range f.atoms {
			colours[a] = mix(colours[a] + f.up[a])
			seen[colours[a]] = struct{}{}
		}
		f.spend(4 * len(f.atoms))
	}
}

func (f *finder) hashDown(colours []uint64) {
	copy(f.down, colours)
	for _, t := range f.used {
		n := &f.nodes[t]
		hash := uint64(n.kind)<<56 + uint64(n.number)
		for _, part := range n.parts {
			if hash += f.down[part]; n.kind != bag {
				hash = mix(hash)
			}
		}
		f.down[t] = mix(hash)
		f.spend(1 + len(n.parts))
	}
}

func (f *finder) hashUp() {
	clear(f.up)
	for _, t := range slices.Backward(f.used) {
		n := &f.nodes[t]
		hash := mix(f.up[t] + f.down[t])
		for _, part := range n.parts {
			if f.up[part] += hash; n.kind != bag {
				hash = mix(hash)
			}
		}
	}
}

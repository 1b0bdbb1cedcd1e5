package symmetry

import (
	"encoding/binary"
	"slices"
)

// term is a node of a table. Equal terms are the same node, and a term comes after its parts.
type term int32

// kind says what a node means. The comments give its number, and then its parts.
type kind uint8

// Atoms are what a permutation moves. Each is a node of its own, whatever its number.
const (
	processAtom kind = iota // 0, or 1 + the pid of one that must stay
	pointAtom               // a location of one process; its labels
	slotAtom                // 1 if it is not stored; as an operand, what it holds
	channelAtom             // the capacity
	sortAtom                // a variable, or a field of one channel; the type, and whether it is open
	valueAtom               // one value of a sort that is not open
	lastAtom    = valueAtom
)

const (
	literal   kind = iota + lastAtom + 1 // an integer, which no permutation changes
	list                                 // parts in order
	bag                                  // parts in no order
	lookup                               // a key, and a bag of (value, result) or a list of results; an error if it has none
	operator                             // model.Op; operands
	field                                // its index, in the message at hand
	statement                            // model.Action; operands
	store                                // model.OpAdd, OpSub or 0; the slot, the value
	branching                            // a bag of options that come together again
	option                               // the first statement, a bag of those that it yields to, what follows
	fact                                 // what it is about; anything
)

type node struct {
	kind   kind
	number int64
	parts  []term
}

// table holds a model as a set of facts about atoms, in which no pid, channel number or place in the
// state occurs unless the model computes with it. The facts decide all that the model does. So a
// permutation of the atoms that maps the facts onto themselves is an automorphism of its state graph.
type table struct {
	nodes []node
	index map[string]term
	atoms []term
	facts []term
	used  []term // the facts and their parts, in order, but for atoms
	// dry is set while the values of the sorts are being found. A term is then a mere hash.
	dry bool
	*effort
	key []byte
}

func (t *table) atom(k kind, number int64) term {
	t.nodes = append(t.nodes, node{kind: k, number: number})
	t.atoms = append(t.atoms, term(len(t.nodes)-1))
	return term(len(t.nodes) - 1)
}

func (t *table) make(k kind, number int64, parts ...term) term {
	if t.spend(termCost + 4*len(parts)); t.dry {
		hash := mix(uint64(k)<<56 + uint64(number))
		for _, part := range parts {
			hash = mix(hash + uint64(part))
		}
		return term(hash)
	}
	found, known := t.find(k, number, parts)
	if !known {
		found = term(len(t.nodes))
		t.index[string(t.key)], t.nodes = found, append(t.nodes, node{k, number, slices.Clone(parts)})
	}
	return found
}

// find sorts the parts of a bag.
func (t *table) find(k kind, number int64, parts []term) (term, bool) {
	if k == bag {
		slices.Sort(parts)
	}
	t.key = binary.AppendVarint(append(t.key[:0], byte(k)), number)
	for _, part := range parts {
		t.key = binary.LittleEndian.AppendUint32(t.key, uint32(part))
	}
	found, known := t.index[string(t.key)]
	return found, known
}

func (t *table) literal(value int) term  { return t.make(literal, int64(value)) }
func (t *table) list(parts ...term) term { return t.make(list, 0, parts...) }
func (t *table) bag(parts ...term) term  { return t.make(bag, 0, parts...) }

func (t *table) state(about int, parts ...term) {
	t.facts = append(t.facts, t.make(fact, int64(about), parts...))
}

// close is called once all facts are stated.
func (t *table) close() {
	slices.Sort(t.facts)
	used := make([]bool, len(t.nodes))
	for _, f := range t.facts {
		used[f] = true
	}
	for i, n := range slices.Backward(t.nodes) {
		if used[i] && n.kind > lastAtom {
			t.used = append(t.used, term(i))
			for _, part := range n.parts {
				used[part] = true
			}
		}
	}
	slices.Reverse(t.used)
}

// isAutomorphism is the check on which a generator rests, however it was found. It is given the
// image of each atom, by term.
func (t *table) isAutomorphism(ofAtoms []term) bool {
	image, taken := make([]term, len(t.nodes)), make([]bool, len(t.nodes))
	for _, a := range t.atoms {
		to := ofAtoms[a]
		if taken[to] || t.nodes[to].kind != t.nodes[a].kind || t.nodes[to].number != t.nodes[a].number {
			return false
		}
		image[a], taken[to] = to, true
	}
	var parts []term
	t.spend(4 * len(t.used))
	for _, i := range t.used {
		n := &t.nodes[i]
		parts = parts[:0]
		for _, part := range n.parts {
			parts = append(parts, image[part])
		}
		known := true
		if image[i] = i; !slices.Equal(parts, n.parts) {
			image[i], known = t.find(n.kind, n.number, parts)
		}
		if known && n.kind == fact {
			_, known = slices.BinarySearch(t.facts, image[i])
		}
		if !known {
			return false
		}
	}
	return true
}

func mix(x uint64) uint64 {
	x = (x ^ x>>31 + 0x632be59bd9b4e019) * 0x9e3779b97f4a7c15
	return (x ^ x>>29) * 0xbf58476d1ce4e5b9
}

package verify

import (
	"cmp"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/chanopt/chanopt/internal/search/space"
)

// digest is the hash of a node. A counterexample is kept as these, since its nodes can be far larger
// than they are in the store. Two nodes with one digest could only make it fail to replay.
type digest uint64

func digestOf(key []byte) digest { return digest(xxh3.Hash(key)) }

// finding is a violation as a search has it.
type finding struct {
	path []digest // the nodes from the first on
	// The run ends with a violation at the last node, or else goes round a cycle from it.
	violation *space.Violation
	cycle     []hop
	guide     *problem // whose nodes they are, if not those of the problem that was to be solved
}

func (f *finding) moves() int {
	n := len(f.path) - 1 + len(f.cycle)
	if f.violation != nil && len(f.violation.Steps) > 0 {
		n++
	}
	return n
}

// A node of a path takes pathBytes, in a list that grows. The first freePath are not accounted for,
// so that a search that is short of memory can still report a counterexample.
const (
	pathBytes = 16
	freePath  = 1 << 16
)

type pathBuilder struct {
	search *search
	nodes  []digest
}

// add reports false, and has stopped the search, if the memory has run out.
func (b *pathBuilder) add(key []byte) bool {
	if len(b.nodes) > freePath && !b.search.reserve(pathBytes) {
		b.nodes = nil
		return false
	}
	b.nodes = append(b.nodes, digestOf(key))
	return true
}

// places finds where a node is in a list. It takes four bytes a node.
type places struct {
	at    func(i int) digest
	order []int32
}

func newPlaces(length int, at func(i int) digest) places {
	order := make([]int32, length)
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(a, b int32) int { return cmp.Or(cmp.Compare(at(int(a)), at(int(b))), cmp.Compare(b, a)) })
	return places{at, order}
}

// last returns the last place of a node, or -1.
func (p places) last(node digest) int {
	i, found := slices.BinarySearchFunc(p.order, node, func(i int32, node digest) int { return cmp.Compare(p.at(int(i)), node) })
	if !found {
		return -1
	}
	return int(p.order[i])
}

// furthest returns the last place past at that a successor has, and that successor or -1.
func (p places) furthest(n *space.Node, at int) (place, successor int) {
	successor = -1
	for i := range n.Len() {
		if later := p.last(digestOf(n.Key(i))); later > at {
			at, successor = later, i
		}
	}
	return at, successor
}

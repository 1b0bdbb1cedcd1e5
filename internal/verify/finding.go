package verify

import "slices"

// finding is a violation as a search has it.
type finding struct {
	path [][]byte // the nodes from the first on
	// The run ends with a violation at the last node, or else goes round a cycle from it.
	violation *violation
	cycle     []hop
}

func (f *finding) moves() int {
	n := len(f.path) - 1 + len(f.cycle)
	if f.violation != nil && len(f.violation.steps) > 0 {
		n++
	}
	return n
}

// freePath is how many bytes the nodes of a counterexample may take without being accounted for,
// so that a search that is short of memory can still report one.
const freePath = 16 << 20

// pathBuilder copies the nodes of a counterexample, which can be far larger than they are in the store.
type pathBuilder struct {
	search *search
	nodes  [][]byte
	bytes  int
}

// add reports false, and has stopped the search, if the memory has run out.
func (b *pathBuilder) add(key []byte) bool {
	if b.bytes += len(key); b.bytes > freePath && !b.search.reserve(2*int64(len(key))) {
		b.nodes = nil
		return false
	}
	b.nodes = append(b.nodes, slices.Clone(key))
	return true
}

package verify

import (
	"math/bits"

	"github.com/chanopt/chanopt/internal/search/space"
)

// turns is a System whose accepting cycles are the weakly fair ones of another (Choueka 1974). A key
// ends with 0 until an accepting node is passed, and then with 1 + the pid whose turn it is, until a
// move does not neglect that process. A successor has the same number in both.
type turns struct {
	space.Node
	inner space.System
	turn  int
	key   []byte
}

func newTurns(inner space.System) *turns { return &turns{inner: inner} }

const turnBytes = 1

func (t *turns) First() []byte { return append(t.inner.First(), 0) }

func (t *turns) Open(key []byte) bool {
	goesOn := t.inner.Open(key[:len(key)-turnBytes])
	t.turn = int(key[len(key)-1])
	t.Accepting = t.refresh().Accepting && t.turn == 0
	return goesOn
}

func (t *turns) refresh() *space.Node {
	n := t.inner.Found()
	t.Clear()
	if t.Violation, t.Doubt = n.Violation, n.Doubt; n.Err != nil {
		t.Err = n.Err
	}
	return n
}

func (t *turns) Expand() {
	t.inner.Expand()
	t.pass()
}

// Reduce chooses the set whatever the turn is.
func (t *turns) Reduce(allowed func() bool) (space.Set, bool) {
	set, found := t.inner.Reduce(allowed)
	t.pass()
	return set, found
}

// pass gives each successor its turn.
func (t *turns) pass() {
	n := t.refresh()
	for i := range n.Len() {
		next := 0
		if t.Accepting || t.turn > 0 {
			next = 1 + firstFrom(n.Neglected(i), max(t.turn-1, 0))
		}
		t.key = append(append(t.key[:0], n.Key(i)...), byte(next))
		t.Add(t.key)
	}
}

// firstFrom returns the least member of a set from a pid on, or -1.
func firstFrom(set space.Pids, pid int) int {
	for ; pid < 64*len(set); pid = pid/64*64 + 64 {
		if rest := set[pid/64] >> (pid % 64); rest != 0 {
			return pid + bits.TrailingZeros64(rest)
		}
	}
	return -1
}

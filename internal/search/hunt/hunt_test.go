package hunt

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/search/space"
)

// graph is a System with a move for each of its processes.
type graph struct {
	space.Node
	first     []byte
	processes int
	step      func(key []byte, pid int) // changes the key
	bad       func(key []byte) bool
	accepts   func(key []byte) bool
	fair      bool
	key       []byte
}

func (g *graph) First() []byte { return g.first }

func (g *graph) Open(key []byte) bool {
	g.Clear()
	if g.key, g.Violation, g.Accepting = slices.Clone(key), nil, g.accepts != nil && g.accepts(key); g.bad != nil && g.bad(key) {
		g.Violation = &space.Violation{Reason: "bad"}
	}
	return g.Violation == nil
}

func (g *graph) Expand() {
	g.Clear()
	for pid := range g.processes {
		next := slices.Clone(g.key)
		g.step(next, pid)
		if g.Add(next); g.fair {
			var mover space.Pids
			mover.Add(pid)
			g.Enabled.Add(pid)
			g.Movers = append(g.Movers, mover)
		}
	}
}

func (g *graph) hunter(ctx context.Context, seed uint64) *Hunter {
	return New(g, g.first, Options{
		Seed: seed, Cycles: g.accepts != nil, Digest: xxh3.Hash, Account: budget.Open(ctx), Memory: 1 << 22,
		Move: func(move int) Move { return Move{Pid: move, Statements: uint64(move)} },
	})
}

// walk follows steps from a key, and returns where they end.
func (g *graph) walk(t *testing.T, key []byte, steps []Step) []byte {
	t.Helper()
	for _, s := range steps {
		g.Open(key)
		g.Expand()
		if key = slices.Clone(g.Key(int(s.Successor))); xxh3.Hash(key) != s.Digest {
			t.Fatal("a step does not lead to its node")
		}
	}
	return key
}

// lock opens after 40 right moves in a row, each of one process in eight. A wrong one also stirs
// four more bytes, so that no search runs out of nodes to go to instead.
func lock() *graph {
	return &graph{first: make([]byte, 5), processes: 8, bad: func(key []byte) bool { return key[0] == 40 }, step: func(key []byte, pid int) {
		if key[0]++; int(mix(uint64(key[0]))%8) != pid {
			key[0], key[1+pid%4] = 0, (key[1+pid%4]+1)%64
		}
	}}
}

func TestOutpostsOpenALock(t *testing.T) {
	for seed := range uint64(5) {
		g := lock()
		c, err := g.hunter(t.Context(), seed).Advance(200_000)
		if c == nil {
			t.Fatalf("seed %d: nothing was found: %v", seed, err)
		}
		if end := g.walk(t, g.first, c.Path[1:]); !g.bad(end) || c.Violation == nil {
			t.Errorf("seed %d: the path ends at %v", seed, end)
		}
	}
}

func TestASeedRepeatsItsHunt(t *testing.T) {
	visits := func(seed uint64, bout int) int64 {
		h := lock().hunter(t.Context(), seed)
		for c, _ := h.Advance(bout); c == nil; c, _ = h.Advance(bout) {
		}
		return h.Visits
	}
	if a, b, other := visits(1, 7), visits(1, 1000), visits(2, 7); a != b || a == other {
		t.Errorf("got %d, then %d, and with another seed %d", a, b, other)
	}
}

func TestCycles(t *testing.T) {
	// Process 0 goes round through an accepting node for as long as process 1 has not moved.
	neglecting := func(key []byte, pid int) { key[0], key[1] = (key[0]+1)%5, key[1]|byte(pid) }
	sharing := func(key []byte, pid int) { key[pid] = (key[pid] + 1) % 5 }
	for name, c := range map[string]struct {
		step        func([]byte, int)
		fair, found bool
	}{
		"unfair":                 {neglecting, false, true},
		"unfair, under fairness": {neglecting, true, false},
		"fair":                   {sharing, true, true},
		"accepting only once":    {func(key []byte, _ int) { key[0] = min(key[0]+1, 9) }, false, false},
	} {
		g := &graph{first: make([]byte, 2), processes: 2, step: c.step, fair: c.fair, accepts: func(key []byte) bool { return key[0] == 3 && key[1] == 0 }}
		got, err := g.hunter(t.Context(), 0).Advance(5000)
		if err != nil || (got != nil) != c.found {
			t.Fatalf("%s: got %v, %v", name, got, err)
		}
		if got == nil {
			continue
		}
		home := g.walk(t, g.first, got.Path[1:])
		at, accepts, movers := home, false, map[int32]bool{}
		for _, s := range got.Cycle {
			at = g.walk(t, at, []Step{s})
			accepts, movers[s.Successor] = accepts || g.accepts(at), true
		}
		if !slices.Equal(at, home) || !accepts || c.fair && len(movers) != 2 {
			t.Errorf("%s: the cycle from %v ends at %v; accepts: %v; movers: %v", name, home, at, accepts, movers)
		}
	}
}

func TestCoverageCountsEachNodeOnce(t *testing.T) {
	var all Coverage
	for seed := range uint64(2) {
		g := &graph{first: make([]byte, 3), processes: 3, step: func(key []byte, pid int) { key[pid] = (key[pid] + 1) % 10 }}
		h := g.hunter(t.Context(), seed)
		if c, err := h.Advance(20_000); c != nil || err != nil {
			t.Fatal(c, err)
		}
		all.Add(h.Coverage)
	}
	if n := all.Nodes(); all.Visits != 40_000 || n < 970 || n > 1030 || all.Depth < 27 {
		t.Errorf("of 1,000 nodes: got %d in %d visits, %d deep", n, all.Visits, all.Depth)
	}
}

func TestMemory(t *testing.T) {
	g := lock()
	g.bad = nil
	h := g.hunter(t.Context(), 0)
	h.Memory = 1 << 18
	for range 1000 {
		if _, err := h.Advance(64); err != nil {
			t.Fatal(err)
		}
	}
	if peak := h.Account.Peak(); peak == 0 || peak > h.Memory*5/4 {
		t.Errorf("it took %d bytes of %d", peak, h.Memory)
	}
	_, err := g.hunter(budget.WithMemory(t.Context(), 100), 0).Advance(64)
	if _, full := errors.AsType[*budget.OutOfMemoryError](err); !full {
		t.Errorf("got %v", err)
	}
}

func TestLuby(t *testing.T) {
	for i, want := range []int{1, 1, 2, 1, 1, 2, 4, 1, 1, 2, 1, 1, 2, 4, 8, 1} {
		if got := luby(uint64(i + 1)); got != want {
			t.Errorf("term %d is %d, not %d", i+1, got, want)
		}
	}
}

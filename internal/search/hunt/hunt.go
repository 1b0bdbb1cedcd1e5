// Package hunt looks for a violation in a state space that is too large to search. It runs many
// short bit-state searches, each in an order of its own, as Swarm does (Holzmann, Joshi and Groce 2011).
// It proves nothing, and what it finds is still to be replayed.
package hunt

import (
	"cmp"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/chanopt/chanopt/internal/base/bitset"
	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/search/space"
)

// Options describe the System to a Hunter.
type Options struct {
	Seed    uint64
	Cycles  bool                    // an accepting, fair cycle is a violation
	Digest  func(key []byte) uint64 // names the nodes of a Catch
	Move    func(move int) Move     // describes a move of the open key
	Account *budget.Account
	Memory  int64 // about the most to draw on it
}

// Catch is a violation: a path that ends with one, or else leads to a cycle.
type Catch struct {
	Path      []Step
	Violation *space.Violation
	Cycle     []Step
}

// Step is a node, and which successor of the one before it that is. The number counts only in a cycle.
type Step struct {
	Digest    uint64
	Successor int32
}

// trace is a path, from its end. Paths share their beginnings.
type trace struct {
	Step
	kept   bool // an outpost holds it
	before *trace
}

func (t *trace) steps() (steps []Step) {
	for ; t != nil; t = t.before {
		steps = append(steps, t.Step)
	}
	slices.Reverse(steps)
	return steps
}

// Hunter is one sequence of searches, which its seed decides. It is for one goroutine.
type Hunter struct {
	Options
	Coverage

	system   space.System
	node     *space.Node
	first    []byte
	random   *rand.Rand
	outposts *outposts
	reserved int64

	// Of the search that is under way.
	start    *outpost
	reduces  bool
	left     int // nodes
	deepest  int
	salt     uint64
	seen     bitset.Set
	path     []frame
	onPath   map[uint64]int32 // places in path, or former ones
	pending  []pending
	keys     []byte // of those pending
	key      []byte // the open one
	children []pending
}

type frame struct {
	*trace
	accepted  int32      // the last place up to this one at which a node accepts, or -1
	neglected space.Pids // by the move that leads here
}

// pending is a successor that waits for its turn. Its key ends the stack of keys.
type pending struct {
	Step
	place, size int32
	pid         int16
	score       float32
	neglected   space.Pids
}

const (
	// The searches visit so many nodes times Luby's sequence, which is within a logarithmic factor
	// of the best schedule of restarts (Luby, Sinclair and Zuckerman 1993).
	shortest = 1 << 8
	// bitsPerNode, two of which it sets, let a search miss about one node in a hundred.
	bitsPerNode = 16
	// What a place on the path and a pending successor take, in lists that grow.
	frameBytes, pendingBytes = 128, 128
)

// New returns a hunter that starts from a key of the System.
func New(s space.System, first []byte, o Options) *Hunter {
	h := &Hunter{Options: o, system: s, node: s.Found(), first: first, random: rand.New(rand.NewPCG(o.Seed, 0)), onPath: map[uint64]int32{}}
	h.outposts = newOutposts()
	return h
}

// Advance visits so many nodes more. The error says that the memory has run out.
func (h *Hunter) Advance(nodes int) (*Catch, error) {
	for ; nodes > 0 && h.node.Err == nil; nodes-- {
		for !h.next() {
			h.restart()
		}
		if c := h.visit(); c != nil {
			return c, nil
		}
	}
	if more := h.stackBytes() + int64(8*cap(h.seen)) + h.outposts.bytes - h.reserved; more > 0 && h.node.Err == nil {
		h.reserved += more
		return nil, h.Account.Reserve(more)
	}
	return nil, h.node.Err
}

func (h *Hunter) stackBytes() int64 {
	return int64(2*len(h.keys) + pendingBytes*len(h.pending) + frameBytes*len(h.path) + 32*len(h.onPath))
}

// luby returns the i-th of 1, 1, 2, 1, 1, 2, 4, 1, 1, 2, ...
func luby(i uint64) int {
	for i&(i+1) != 0 {
		i -= 1<<(bits.Len64(i)-1) - 1
	}
	return int(i+1) / 2
}

func (h *Hunter) restart() {
	h.Searches++
	if h.outposts.bytes > h.Memory/4 {
		h.outposts = newOutposts()
	}
	r, order, length := h.random, newOrder(h.random), shortest*luby(uint64(h.Searches))
	if h.start = nil; r.IntN(4) != 0 {
		h.start = h.outposts.choose(r)
	}
	if h.start == nil {
		h.start = &outpost{key: h.first, way: &trace{Step: Step{Digest: h.Digest(h.first)}}}
	} else if r.IntN(2) == 0 { // what has led here may lead further
		order, length = h.start.order, max(length, 1<<bits.Len(uint(h.start.visits)))
	}
	h.left = min(length, max(shortest, 1<<bits.Len64(uint64(h.Memory/64))))
	words := h.left * bitsPerNode / 64
	h.seen, h.salt = slices.Grow(h.seen[:0], words)[:words], r.Uint64()
	clear(h.seen)
	if len(h.onPath) > 0 {
		h.onPath = map[uint64]int32{}
	}
	// A stubborn set would number the successors of a cycle in its own way.
	h.outposts.luck, h.reduces = luck{order: order}, !h.Cycles && r.IntN(2) == 0
	// A bound on the depth makes a search look around instead of running away.
	if h.deepest = h.left; r.IntN(4) == 0 {
		h.deepest = 4 << r.IntN(bits.Len(uint(h.left))-3)
	}
	h.path, h.keys = h.path[:0], append(h.keys[:0], h.start.key...)
	h.pending = append(h.pending[:0], pending{Step: h.start.way.Step, size: int32(len(h.keys)), pid: -1})
}

// bitsOf returns the two bits of a node. The salt makes each search miss other nodes.
func (h *Hunter) bitsOf(digest uint64) (int, int) {
	x, mask := mix(digest^h.salt), uint64(64*len(h.seen)-1)
	return int(x & mask), int(x >> 32 & mask)
}

func (h *Hunter) hasSeen(digest uint64) bool {
	a, b := h.bitsOf(digest)
	return h.seen.Has(a) && h.seen.Has(b)
}

// next puts the next node of the search on the path, if there is one.
func (h *Hunter) next() bool {
	for h.left > 0 && h.outposts.bytes <= h.Memory/2 && len(h.pending) > 0 {
		p, at := h.pending[len(h.pending)-1], len(h.keys)-int(h.pending[len(h.pending)-1].size)
		key := h.keys[at:]
		if h.pending, h.keys = h.pending[:len(h.pending)-1], h.keys[:at]; h.hasSeen(p.Digest) {
			continue
		}
		f := frame{trace: h.start.way, accepted: -1}
		if p.place > 0 {
			before := h.path[p.place-1]
			f = frame{&trace{Step: p.Step, before: before.trace}, before.accepted, p.neglected}
		}
		a, b := h.bitsOf(p.Digest)
		h.seen.Add(a)
		h.seen.Add(b)
		h.path, h.key, h.left = append(h.path[:p.place], f), append(h.key[:0], key...), h.left-1
		h.outposts.luck.visits++
		h.outposts.luck.order.moved(h.random, int(p.pid))
		return true
	}
	return false
}

// visit expands the last node of the path.
func (h *Hunter) visit() *Catch {
	n, place := h.node, len(h.path)-1
	top, depth := &h.path[place], h.start.depth+place
	h.count(top.Digest, depth)
	goesOn := h.system.Open(h.key)
	if h.children = h.children[:0]; goesOn && h.Cycles {
		if h.onPath[top.Digest] = int32(place); n.Accepting {
			top.accepted = int32(place)
		}
	}
	if goesOn && h.reduces {
		if _, found := h.system.Reduce(func() bool { return true }); found {
			h.collect()
		}
	}
	// A set that leads nowhere new may have put the other moves off for ever.
	if goesOn && n.Violation == nil && len(h.children) == 0 {
		h.system.Expand()
		if c := h.collect(); c != nil {
			return c
		}
		h.outposts.noteMovers(h.movers(), h.key, top.trace, depth)
	}
	if n.Violation != nil {
		return &Catch{Path: top.steps(), Violation: n.Violation}
	}
	order := &h.outposts.luck.order
	for i := range h.children {
		c := &h.children[i]
		m := h.Move(n.Move(int(c.Successor)))
		if c.pid, c.score = int16(m.Pid), order.score(h.random, m); h.outposts.note(h.key, n.Key(int(c.Successor)), c.Step, top.trace, depth+1) {
			c.score += order.novelty
		}
	}
	if place >= h.deepest || h.stackBytes() > h.Memory/2 {
		return nil
	}
	slices.SortFunc(h.children, func(a, b pending) int { return cmp.Compare(a.score, b.score) })
	for _, c := range h.children {
		h.pending, h.keys = append(h.pending, c), append(h.keys, n.Key(int(c.Successor))...)
	}
	return nil
}

// movers counts the processes that begin a move. Those of each are listed together.
func (h *Hunter) movers() (count int) {
	for i, last := 0, -1; i < h.node.Len(); i++ {
		if pid := h.Move(h.node.Move(i)).Pid; pid != last {
			count, last = count+1, pid
		}
	}
	return count
}

// collect makes children of the successors that are new, unless one closes a violating cycle.
func (h *Hunter) collect() *Catch {
	for i := range h.node.Len() {
		key := h.node.Key(i)
		s := Step{h.Digest(key), int32(i)}
		if !h.hasSeen(s.Digest) {
			h.children = append(h.children, pending{Step: s, place: int32(len(h.path)), size: int32(len(key)), neglected: h.node.Neglected(i)})
		} else if c := h.lasso(s); c != nil {
			return c
		}
	}
	return nil
}

// longestUnfair is how far back a cycle is looked at for the moves that make it fair.
const longestUnfair = 1 << 10

// lasso returns the violation that a step back onto the path makes, if it makes one.
func (h *Hunter) lasso(back Step) *Catch {
	top := h.path[len(h.path)-1]
	if top.accepted < 0 {
		return nil
	}
	place, known := h.onPath[back.Digest]
	if !known || place > top.accepted || h.path[place].Digest != back.Digest {
		return nil
	}
	neglected := h.node.Neglected(int(back.Successor))
	for i := len(h.path) - 1; neglected != (space.Pids{}); i-- {
		if i == int(place) || i < len(h.path)-longestUnfair {
			return nil
		}
		neglected = neglected.And(h.path[i].neglected)
	}
	c := &Catch{Path: h.path[place].steps()}
	for _, f := range h.path[place+1:] {
		c.Cycle = append(c.Cycle, f.Step)
	}
	c.Cycle = append(c.Cycle, back)
	return c
}

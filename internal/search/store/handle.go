package store

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"
)

// Handle is one goroutine's access to a Set. Its errors are the account's, or ErrFull.
type Handle struct {
	set  *Set
	gate sync.Mutex // is held while it uses the index

	// The block that it fills, and the IDs that are left of it. It has no words until the first tuple comes.
	block     *block
	next, end ID
	seen      tuple // has every bit that an entry of its tuples has had

	staged []collapsed
	stored []Stored
	// Of the keys that are being inserted: where they are looked for, and what is fetched for them.
	places, tags [together]uint32
	ends         [2 * together]*uint32
	words        [2 * together]*uint64

	collapser

	_     cacheLine
	count atomic.Int64 // of the keys that it has added. One count for all would go from core to core.
	_     cacheLine
}

// Stored is what has become of a key.
type Stored struct {
	ID    ID
	Fresh bool
}

// NewHandle returns a handle of its own for a goroutine.
func (s *Set) NewHandle() *Handle {
	h := &Handle{set: s}
	h.tables = &s.parts
	s.growing.Lock()
	defer s.growing.Unlock()
	handles := append(*s.handles.Load(), h)
	s.handles.Store(&handles)
	return h
}

// Key returns the key with the given ID. It is valid until the next call of Key, and must not be
// changed. Until then, keys are the quicker to store the more they are like it.
func (h *Handle) Key(id ID) []byte {
	var t tuple
	h.set.block(id).read(id, &t)
	return h.restore(&t)
}

// Find returns the ID of a key, if the set has it.
func (h *Handle) Find(key []byte) (_ ID, found bool, _ error) {
	var c collapsed
	if err := h.collapse(&c, key); err != nil || h.set.Len() == 0 {
		return 0, false, err
	}
	h.gate.Lock()
	defer h.gate.Unlock()
	at, tag := h.set.home(c.sum)
	_, entry := h.set.probe(at, tag, &c)
	return h.set.id(entry), entry != empty, nil
}

// Insert stores one key at once. Those that are staged stay so.
func (h *Handle) Insert(key []byte, parent ID) (Stored, error) {
	var c [1]collapsed
	var stored [1]Stored
	err := h.collapse(&c[0], key)
	if c[0].tuple[parentEntry] = uint32(parent); err == nil {
		err = h.insert(c[:], stored[:])
	}
	return stored[0], err
}

// Stage keeps a key for Commit. In a large set an insertion waits for memory twice, and the waits
// of keys that are committed together overlap.
func (h *Handle) Stage(key []byte, parent ID) error {
	h.staged = slices.Grow(h.staged, 1)[:len(h.staged)+1]
	c := &h.staged[len(h.staged)-1]
	err := h.collapse(c, key)
	if c.tuple[parentEntry] = uint32(parent); err != nil {
		h.staged = h.staged[:len(h.staged)-1]
	}
	return err
}

// Staged returns the number of keys that wait for Commit.
func (h *Handle) Staged() int { return len(h.staged) }

// Commit stores the staged keys in their order. The result is valid until the next call.
func (h *Handle) Commit() ([]Stored, error) {
	keys := h.staged
	h.staged, h.stored = keys[:0], slices.Grow(h.stored[:0], len(keys))[:len(keys)]
	if err := h.insert(keys, h.stored); err != nil {
		return nil, err
	}
	return h.stored, nil
}

// together is how many keys are fetched for at once.
const together = 256

func (h *Handle) insert(keys []collapsed, stored []Stored) (err error) {
	for len(keys) > 0 && err == nil {
		done := 0
		if h.next < h.end {
			done, err = h.insertSome(keys[:min(len(keys), together)], stored)
		} else {
			err = h.set.issue(h)
		}
		if keys, stored = keys[done:], stored[done:]; errors.Is(err, errNoRoom) {
			if err = nil; h.next < h.end {
				err = h.widen()
			}
		}
	}
	return err
}

// insertSome stops where the block is full, or too narrow.
func (h *Handle) insertSome(keys []collapsed, stored []Stored) (done int, err error) {
	s, first := h.set, h.next
	h.gate.Lock()
	defer h.gate.Unlock()
	if s.spoiled {
		return 0, ErrFull
	}
	// Each pass does one thing for all keys, so that the misses of the cache overlap, and few branches are hard to foresee.
	places, tags := &h.places, &h.tags
	for i := range keys {
		places[i], tags[i] = s.home(keys[i].sum)
	}
	s.fetch(places[:len(keys)], h.ends[:])
	var likely [together]uint8
	n := 0
	for i := range keys {
		var entry uint32
		places[i], entry = s.glance(places[i], tags[i])
		likely[n%together], stored[i] = uint8(i), Stored{s.id(entry), true}
		n += count(entry != empty)
	}
	for j, i := range likely[:n] {
		b := s.block(stored[i].ID)
		start := b.start(stored[i].ID)
		h.words[2*j], h.words[2*j+1] = &b.words[start/64], &b.words[(start+uint(b.stride))/64]
	}
	for _, word := range h.words[:2*n] {
		atomic.LoadUint64(word)
	}
	for _, i := range likely[:n] {
		stored[i].Fresh = !s.block(stored[i].ID).holds(stored[i].ID, &keys[i])
	}
	n = 0
	for i := range keys {
		likely[n%together] = uint8(i)
		n += count(stored[i].Fresh)
	}
	done = len(keys)
	for _, i := range likely[:n] {
		if stored[i], err = h.add(places[i], tags[i], &keys[i]); err != nil {
			done = int(i)
			break
		}
	}
	if h.next > first {
		h.count.Add(int64(h.next - first))
	}
	return done, err
}

var errNoRoom = errors.New("the block is full, or too narrow")

// add stores a key, unless it is there.
func (h *Handle) add(at, tag uint32, key *collapsed) (Stored, error) {
	for s := h.set; ; {
		var entry uint32
		if at, entry = s.probe(at, tag, key); entry != empty {
			return Stored{s.id(entry), false}, nil
		}
		if h.next == h.end || !h.fits(key) {
			return Stored{}, errNoRoom
		}
		// The tuple is in place before any goroutine can find it.
		if h.block.write(h.next, &key.tuple); atomic.CompareAndSwapUint32(s.entry(at), empty, tag|uint32(h.next+1)) {
			h.next++
			return Stored{h.next - 1, true}, nil
		}
	}
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

// fits takes note of a tuple's bits, and reports whether the block has room for them.
func (h *Handle) fits(key *collapsed) bool {
	var excess uint64
	for i, number := range key.tuple[:key.entries] {
		h.seen[i] |= number
		excess |= uint64(number) >> (h.block.widths[i] & 63)
	}
	return excess == 0 && h.block.words != nil
}

// widen replaces the handle's block. Whoever still reads the old one finds in it all that it was told of.
func (h *Handle) widen() error {
	s, old, slack := h.set, h.block, 0
	if old.words != nil {
		slack = 2 // or a small search would do little else
	}
	b := shape(&h.seen, slack)
	if err := s.account.Reserve(b.bytes()); err != nil {
		return err
	}
	if b.words = written(make([]uint64, b.length())); old.words != nil {
		for id := h.end - blockSize; id < h.next; id++ {
			var t tuple
			old.read(id, &t)
			b.write(id, &t)
		}
		s.account.Release(old.bytes())
	}
	s.growing.Lock()
	defer s.growing.Unlock()
	h.block = b
	(*s.blocks.Load())[h.next>>blockBits].Store(b)
	return nil
}

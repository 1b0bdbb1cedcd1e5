package store

import (
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/chanopt/chanopt/internal/base/budget"
)

const (
	segmentBits = 16
	segmentSize = 1 << segmentBits
	leastShare  = 16      // blocks that are worth a goroutine
	smallIndex  = 1 << 22 // entries, up to which it doubles. Then it grows by half, which wastes less.
	window      = 6       // entries, among which most searches of the index end
	largestSet  = 1 << 31
)

// Set holds the states of a large search, each with an ID and the ID of its parent. Where a Table
// keeps keys as they are, it collapses them, and so suits keys that are much alike. Goroutines use
// it through a Handle each. IDs count from 0, and have gaps only if several handles insert.
type Set struct {
	account *budget.Account
	parts   [len(tuple{})]*Table
	blocks  atomic.Pointer[[]atomic.Pointer[block]]
	frozen  atomic.Bool

	// An entry of the index is empty, or an ID plus 1 with bits of its key's hash above it. The
	// index is in segments so that it can grow with no second copy. That takes the gates of all handles.
	segments []index
	size     uint32
	idMask   uint32
	spoiled  bool // a growth was given up

	growing sync.Mutex
	handles atomic.Pointer[[]*Handle]
	issued  int // blocks
}

// NewSet returns an empty set that draws on the account.
func NewSet(account *budget.Account) *Set {
	s := &Set{account: account}
	for i := lengthEntry; i < len(s.parts); i++ {
		s.parts[i] = NewTable(account, 0)
	}
	s.blocks.Store(new([]atomic.Pointer[block]))
	s.handles.Store(new([]*Handle))
	return s
}

// Len returns the number of keys.
func (s *Set) Len() (keys int) {
	for _, h := range *s.handles.Load() {
		keys += int(h.count.Load())
	}
	return keys
}

// Freeze keeps the index from growing, which takes seconds in a large set, and ends a growth that is
// under way. Insertions may then fail with ErrFull, and Find may miss a key.
func (s *Set) Freeze() { s.frozen.Store(true) }

// Parent returns what was given with a key when it was new.
func (s *Set) Parent(id ID) ID {
	var t tuple
	s.block(id).read(id, &t)
	return ID(t[parentEntry])
}

func (s *Set) block(id ID) *block { return (*s.blocks.Load())[id>>blockBits].Load() }

// home returns where the search for a key starts, and the tag of its entry.
func (s *Set) home(sum uint64) (at, tag uint32) {
	hash := mix(sum)
	return uint32(hash >> 32 * uint64(s.size) >> 32), uint32(hash) &^ s.idMask
}

func (s *Set) entry(at uint32) *uint32 { return &s.segments[at>>segmentBits][at%segmentSize] }

// scan goes on to the first entry that is empty or has the tag.
func (s *Set) scan(at, tag uint32) (_, entry uint32) {
	for ; ; at = s.after(at - 1) {
		for x := s.segments[at>>segmentBits][at%segmentSize:]; len(x) > 0; x, at = x[1:], at+1 {
			if entry = atomic.LoadUint32(&x[0]); entry == empty || entry^tag <= s.idMask {
				return at, entry
			}
		}
	}
}

// glance is scan with no branch that is hard to foresee, if that ends within the window. It may
// stop early, at an entry that has just been filled.
func (s *Set) glance(at, tag uint32) (_, entry uint32) {
	if x, mask := s.segments[at>>segmentBits][at%segmentSize:], s.idMask; len(x) >= window {
		stops := func(i int) int {
			entry := atomic.LoadUint32(&x[i])
			return (count(entry == empty) | count(entry^tag <= mask)) << i
		}
		if found := stops(0) | stops(1) | stops(2) | stops(3) | stops(4) | stops(5); found != 0 {
			i := bits.TrailingZeros32(uint32(found))
			return at + uint32(i), atomic.LoadUint32(&x[i])
		}
	}
	return s.scan(at, tag)
}

// probe goes on to the entry of a key, or to the empty one where it belongs.
func (s *Set) probe(at, tag uint32, key *collapsed) (_, entry uint32) {
	for {
		if at, entry = s.scan(at, tag); entry == empty || s.block(s.id(entry)).holds(s.id(entry), key) {
			return at, entry
		}
		at = s.after(at)
	}
}

func (s *Set) after(at uint32) uint32 {
	if at+1 == s.size {
		return 0
	}
	return at + 1
}

func (s *Set) id(entry uint32) ID { return ID(entry&s.idMask - 1) }

// issue gives a handle the IDs of one more block, for which it makes room in the index.
func (s *Set) issue(h *Handle) error {
	s.growing.Lock()
	defer s.growing.Unlock()
	if (s.issued+1)*blockSize > int(s.size/4*3) {
		if err := s.grow(); err != nil {
			return err
		}
	}
	if old := *s.blocks.Load(); s.issued == len(old) {
		blocks := make([]atomic.Pointer[block], 2*len(old)+1)
		for i := range old {
			blocks[i].Store(old[i].Load())
		}
		s.blocks.Store(&blocks)
	}
	h.next, h.end, h.block = ID(s.issued*blockSize), ID((s.issued+1)*blockSize), new(block)
	s.issued++
	return nil
}

func (s *Set) grow() error {
	size := max(2*uint64(s.size), 2*blockSize)
	if s.size > smallIndex {
		size = uint64(s.size + s.size/2&^(segmentSize-1))
	}
	if size > largestSet || s.frozen.Load() {
		return ErrFull
	}
	if err := s.account.Reserve(4 * int64(size-uint64(s.size))); err != nil {
		return err
	}
	handles := *s.handles.Load()
	for _, h := range handles {
		h.gate.Lock()
		defer h.gate.Unlock()
	}
	if size <= segmentSize {
		s.segments, s.size = nil, 0
	}
	for _, segment := range s.segments {
		clear(segment)
	}
	more := make(index, size-uint64(s.size))
	preferHugePages(more)
	s.segments = slices.AppendSeq(s.segments, slices.Chunk(written(more), segmentSize))
	s.size, s.idMask = uint32(size), 1<<bits.Len64(size-1)-1
	var helpers sync.WaitGroup
	var next atomic.Int64
	for range min(len(handles), s.issued/leastShare+1) - 1 { // for those who wait at their gates
		helpers.Go(func() { s.fill(&next) })
	}
	s.fill(&next)
	if helpers.Wait(); s.frozen.Load() {
		s.spoiled = true
		return ErrFull
	}
	return nil
}

// fill enters in the index the keys of each block that it draws.
func (s *Set) fill(next *atomic.Int64) {
	var homes, tags [blockSize]uint32
	var ends [2 * blockSize]*uint32
	var t tuple
	handles := *s.handles.Load()
	for n := next.Add(1) - 1; n < int64(s.issued) && !s.frozen.Load(); n = next.Add(1) - 1 {
		first := ID(n * blockSize)
		b, count := s.block(first), ID(blockSize)
		for _, h := range handles {
			if h.end == first+blockSize {
				count = h.next - first
			}
		}
		for i := range count {
			homes[i], tags[i] = s.home(b.read(i, &t))
		}
		s.fetch(homes[:count], ends[:])
		for i, at := range homes[:count] {
			entry := tags[i] | (uint32(first) + uint32(i) + 1)
			for ; ; at = s.after(at) {
				if e := s.entry(at); atomic.LoadUint32(e) != empty {
					continue
				} else if len(handles) == 1 {
					*e = entry
					break
				} else if atomic.CompareAndSwapUint32(e, empty, entry) {
					break
				}
			}
		}
	}
}

// fetch brings the windows at these places into the processor's cache. The shorter the loop
// that loads them, the more of them it waits for at once.
func (s *Set) fetch(places []uint32, ends []*uint32) {
	for i, at := range places {
		x := s.segments[at>>segmentBits]
		ends[2*i], ends[2*i+1] = &x[at%segmentSize], &x[min(int(at%segmentSize)+window, len(x))-1]
	}
	for _, end := range ends[:2*len(places)] {
		atomic.LoadUint32(end)
	}
}

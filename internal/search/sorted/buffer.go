package sorted

import (
	"iter"
	"math/bits"
	"slices"
)

// Buffer collects keys in memory, each once, until they are taken out in order.
type Buffer struct {
	Combine Combine

	// A record in the arena is a header, with the top half of its hash and its length, the value, and the key.
	arena []uint64
	// A slot is 0, or the top half of a hash and where the key starts. At most half of them are in use.
	slots                []uint64
	count                int
	mostWords, mostSlots int
}

const (
	headWords  = 2
	leastSlots = 64
	lowHalf    = 1<<32 - 1
	// Until they pass so many words, the lists grow by degrees. Then they take all that they may.
	smallWords = 1 << 14
)

// NewBuffer returns a buffer that is full at about so many bytes, which must be fewer than 2^32.
func NewBuffer(bytes int64) *Buffer {
	return &Buffer{slots: make([]uint64, leastSlots), mostWords: int(bytes / 32 * 3), mostSlots: max(int(bytes/32), leastSlots)}
}

// Len returns the number of keys.
func (b *Buffer) Len() int { return b.count }

// Bytes returns the memory that the buffer holds.
func (b *Buffer) Bytes() int64 { return 8 * int64(cap(b.arena)+cap(b.slots)) }

// Words returns the length of all keys together.
func (b *Buffer) Words() int { return len(b.arena) - headWords*b.count }

// Fits reports whether there is room for so many keys more, of so many words in all.
func (b *Buffer) Fits(keys, words int) bool {
	return 2*(b.count+keys) <= b.mostSlots && len(b.arena)+headWords*keys+words <= b.mostWords
}

func (b *Buffer) key(at uint64) Key {
	at &= lowHalf
	return b.arena[at : at+b.arena[at-headWords]&lowHalf]
}

func (b *Buffer) home(hash uint64) int { return int(hash >> 32 * uint64(len(b.slots)) >> 32) }

// find returns the slot that has a key, or else the one that should.
func (b *Buffer) find(k Key, hash uint64) *uint64 {
	for i := b.home(hash); ; i++ {
		if i == len(b.slots) {
			i = 0
		}
		if slot := b.slots[i]; slot == 0 || (slot^hash)>>32 == 0 && slices.Equal(b.key(slot), k) {
			return &b.slots[i]
		}
	}
}

// Find returns the value of a key, given with its Hash.
func (b *Buffer) Find(k Key, hash uint64) (uint64, bool) {
	if slot := *b.find(k, hash); slot != 0 {
		return b.arena[slot&lowHalf-1], true
	}
	return 0, false
}

// Add adds a key, even if it does not fit.
func (b *Buffer) Add(k Key, value uint64) {
	hash := k.Hash() &^ lowHalf
	slot := b.find(k, hash)
	if *slot != 0 {
		old := &b.arena[*slot&lowHalf-1]
		*old = b.Combine.of(*old, value)
		return
	}
	if len(b.arena)+headWords+len(k) > cap(b.arena) && len(b.arena) > smallWords && cap(b.arena) < b.mostWords {
		b.arena = append(make([]uint64, 0, b.mostWords), b.arena...)
	}
	*slot = hash | uint64(len(b.arena)+headWords)
	b.arena = append(append(b.arena, hash|uint64(len(k)), value), k...)
	if b.count++; 2*b.count > len(b.slots) {
		b.grow()
	}
}

func (b *Buffer) grow() {
	size := 4 * len(b.slots)
	if len(b.slots) < b.mostSlots {
		size = min(size, b.mostSlots)
	}
	b.resize(size)
	for at := headWords; at < len(b.arena); at += headWords + int(b.arena[at-headWords]&lowHalf) {
		hash := b.arena[at-headWords] &^ lowHalf
		i := b.home(hash)
		for b.slots[i] != 0 {
			if i++; i == size {
				i = 0
			}
		}
		b.slots[i] = hash | uint64(at)
	}
}

func (b *Buffer) resize(slots int) {
	if slots <= cap(b.slots) {
		b.slots = b.slots[:slots]
		clear(b.slots)
	} else if b.slots = nil; slots > smallWords {
		b.slots = make([]uint64, slots, max(slots, b.mostSlots))
	} else {
		b.slots = make([]uint64, slots)
	}
}

// Clear empties the buffer, and readies it for about as many keys as it had.
func (b *Buffer) Clear() {
	b.resize(min(max(3*b.count, leastSlots), b.mostSlots))
	b.arena, b.count = b.arena[:0], 0
}

// Drain yields the keys in order, and empties the buffer. Nothing may be added meanwhile.
func (b *Buffer) Drain() iter.Seq2[Key, uint64] {
	return func(yield func(Key, uint64) bool) {
		defer b.Clear()
		order := b.slots[:0]
		for at := headWords; at < len(b.arena); at += headWords + int(b.arena[at-headWords]&lowHalf) {
			order = append(order, uint64(at))
		}
		b.sort(order, b.slots[len(order):], 0)
		for _, at := range order {
			if !yield(b.key(at), b.arena[at&lowHalf-1]) {
				return
			}
		}
	}
}

// Lists of up to fewKeys are sorted by insertion.
const fewKeys = 32

// sort orders keys that agree before a half of a word. It is a radix sort that passes over the bits
// in which all agree, as most do. Each entry carries that half beside the key's place.
func (b *Buffer) sort(order, spare []uint64, half int) {
	for ; len(order) > 1; half++ {
		word, shift := uint64(half/2), uint(half%2*32)
		for i, at := range order {
			if at &= lowHalf; word < b.arena[at-headWords]&lowHalf {
				at |= b.arena[at+word] << shift &^ lowHalf
			}
			order[i] = at
		}
		if differing := differingBits(order); differing != 0 {
			b.spread(order, spare, half, differing)
			return
		}
	}
}

func differingBits(order []uint64) (differing uint64) {
	for _, entry := range order {
		differing |= entry ^ order[0]
	}
	return differing &^ lowHalf
}

// spread is sort for entries that carry their half.
func (b *Buffer) spread(order, spare []uint64, half int, differing uint64) {
	switch {
	case differing == 0:
		b.sort(order, spare, half+1)
		return
	case len(order) <= fewKeys:
		b.insert(order, spare, half)
		return
	}
	shift := uint(max(bits.Len64(differing)-8, 32)) & 63
	var ends [256]int32
	for _, entry := range order {
		ends[byte(entry>>shift)]++
	}
	sum := int32(0)
	for digit, count := range &ends {
		ends[digit], sum = sum, sum+count
	}
	for _, entry := range order {
		end := &ends[byte(entry>>shift)]
		spare[*end] = entry
		*end++
	}
	copy(order, spare[:len(order)])
	start := int32(0)
	for _, end := range &ends {
		if end-start > 1 {
			b.spread(order[start:end], spare, half, differingBits(order[start:end]))
		}
		start = end
	}
}

func (b *Buffer) insert(order, spare []uint64, half int) {
	for i, entry := range order {
		for ; i > 0 && order[i-1] > entry; i-- {
			order[i] = order[i-1]
		}
		order[i] = entry
	}
	for start, end := 0, 1; start < len(order); start, end = end, end+1 {
		for end < len(order) && (order[end]^order[start])>>32 == 0 {
			end++
		}
		if end-start > 1 {
			b.sort(order[start:end], spare, half+1)
		}
	}
}

// MoveTo adds the keys to another buffer, and empties this one.
func (b *Buffer) MoveTo(other *Buffer) {
	for at := headWords; at < len(b.arena); at += headWords + int(b.arena[at-headWords]&lowHalf) {
		other.Add(b.key(uint64(at)), b.arena[at-1])
	}
	b.Clear()
}

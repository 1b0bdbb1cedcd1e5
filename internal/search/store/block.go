package store

import (
	"math/bits"
	"unsafe"
)

const (
	blockBits = 10
	blockSize = 1 << blockBits
)

// block holds the tuples of consecutive IDs, each entry in as many bits as its largest number
// takes. One goroutine appends to it while others read.
type block struct {
	words   []uint64
	widths  [len(tuple{})]uint8
	entries uint8 // those past them have no bits
	stride  uint16
}

// shape makes room for the entries that a tuple has bits in, and for so many bits more in each.
// The block still needs its words.
func shape(largest *tuple, slack int) *block {
	b := new(block)
	for i, number := range largest {
		if number != 0 {
			b.widths[i], b.entries = uint8(min(bits.Len32(number)+slack, 32)), uint8(i+1)
			b.stride += uint16(b.widths[i])
		}
	}
	return b
}

// length is the number of words that the block needs, with those that a read may run into.
func (b *block) length() int { return int(b.stride)*blockSize/64 + 2 }

func (b *block) bytes() int64 { return int64(8*b.length()) + int64(unsafe.Sizeof(*b)) }

func (b *block) start(id ID) uint { return uint(id%blockSize) * uint(b.stride) }

// from returns 64 bits.
func (b *block) from(bit uint) uint64 {
	return b.words[bit/64]>>(bit%64) | b.words[bit/64+1]<<1<<(^bit%64)
}

// read fills a tuple that is 0, and returns its sum.
func (b *block) read(id ID, t *tuple) (sum uint64) {
	bit := b.start(id)
	rest, end := b.from(bit), bit+64
	for i, width := range b.widths[:b.entries] {
		if bit += uint(width); bit > end {
			rest, end = b.from(bit-uint(width)), bit-uint(width)+64
		}
		number := rest & (1<<(width&63) - 1)
		t[i], sum, rest = uint32(number), sum+number*factors[i], rest>>(width&63)
	}
	return sum
}

// holds reports whether a tuple is that of the key, whatever their parents are.
func (b *block) holds(id ID, key *collapsed) bool {
	bit := b.start(id) + uint(b.widths[parentEntry])
	rest, end, differs := b.from(bit), bit+64, uint64(0)
	for i := lengthEntry; i < min(int(key.entries), len(b.widths)); i++ {
		width := uint(b.widths[i])
		if bit += width; bit > end {
			rest, end = b.from(bit-width), bit-width+64
		}
		differs, rest = differs|(rest&(1<<(width&63)-1)^uint64(key.tuple[i])), rest>>(width&63)
	}
	return differs == 0
}

// write takes a tuple that fits, and spoils those after it. A reader may meet it in a word that it shares
// with earlier tuples. Their bits are the same in the old word and the new, and the memory model
// promises one of the two, so this race is harmless.
//
//go:norace
func (b *block) write(id ID, t *tuple) {
	at, used := b.start(id)/64, b.start(id)%64
	pending := b.words[at] & (1<<used - 1)
	for i, width := range b.widths[:b.entries] {
		pending |= uint64(t[i]) << (used & 63)
		if used += uint(width); used >= 64 {
			b.words[at] = pending
			at, used = at+1, used-64
			pending = uint64(t[i]) >> ((uint(width) - used) & 63)
		}
	}
	b.words[at] = pending
}

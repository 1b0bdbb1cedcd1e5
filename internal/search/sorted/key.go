// Package sorted keeps large sets of keys, each with a value, in sorted files that never change once
// they are written. The files are compressed, and every byte that is read has passed a checksum.
package sorted

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// Key is a string of bytes as words. A 1 follows the bytes, so the last word is never 0, and a key
// keeps its place in the order if words of 0 are added to it.
type Key []uint64

// KeyOf returns the key of some bytes, in the room of another.
func KeyOf(room Key, b []byte) Key {
	k := room[:0]
	for ; len(b) >= 8; b = b[8:] {
		k = append(k, binary.LittleEndian.Uint64(b))
	}
	last := uint64(1)
	for i := len(b) - 1; i >= 0; i-- {
		last = last<<8 | uint64(b[i])
	}
	return append(k, last)
}

// Bytes is the inverse of KeyOf.
func (k Key) Bytes(room []byte) []byte {
	b := room[:0]
	for _, word := range k {
		b = binary.LittleEndian.AppendUint64(b, word)
	}
	return b[:len(b)-1-bits.LeadingZeros64(k[len(k)-1])/8]
}

// Hash is the same on every machine, and part of the format.
func (k Key) Hash() uint64 {
	h := uint64(0x243f6a8885a308d3)
	for _, word := range k {
		high, low := bits.Mul64(h^word, 0x9e3779b97f4a7c15)
		h = high ^ low
	}
	high, low := bits.Mul64(h, 0xd6e8feb86659fd93)
	return high ^ low
}

// Less is the order of the files.
func (k Key) Less(other Key) bool {
	for i, word := range k {
		if i == len(other) {
			return false
		}
		if word != other[i] {
			return word < other[i]
		}
	}
	return len(k) < len(other)
}

// Span is the keys from one on, and before another. Either may be missing.
type Span struct {
	From Key `json:",omitempty"`
	To   Key `json:",omitempty"`
}

// Has reports whether a key is in the span.
func (s Span) Has(k Key) bool { return !k.Less(s.From) && (s.To == nil || k.Less(s.To)) }

// Combine says what becomes of two values of one key.
type Combine uint8

// The ways to combine.
const (
	Newest Combine = iota
	Sum
	Max
)

func (c Combine) of(older, newer uint64) uint64 {
	switch c {
	case Sum:
		return older + newer
	case Max:
		return max(older, newer)
	}
	return newer
}

// record is a key and its value. It is stored as its difference from the one before:
//
//	if the length differs: 0, and the number of words
//	for each seven words from the last back: a mask of those that differ, with a top bit if more do
//	    for each of those: a mask of the bytes that differ, and their exclusive or
//	the difference of the value's low half, with a bit for whether the high half differs; then that
type record struct {
	Key   Key
	Value uint64
}

func (r *record) resize(words int) {
	known := min(len(r.Key), words)
	r.Key = slices.Grow(r.Key[:known], words-known)[:words]
	clear(r.Key[known:])
}

// encode appends the next record, which must have a greater key, and becomes it.
func (r *record) encode(b []byte, k Key, value uint64) []byte {
	if len(k) != len(r.Key) {
		b = binary.AppendUvarint(append(b, 0), uint64(len(k)))
		r.resize(len(k))
	}
	old, first := r.Key[:len(k)], 0
	for first < len(k) && k[first] == old[first] {
		first++
	}
	at := len(b)
	b = slices.Grow(b, 10*(len(k)-first)+32)
	b = b[:cap(b)]
	for i := len(k) - 1; ; {
		head, words := at, byte(0)
		at++
		for bit := byte(1); bit < 0x80 && i >= first; bit, i = bit<<1, i-1 {
			x := k[i] ^ old[i]
			if x == 0 {
				continue
			}
			old[i], words = k[i], words|bit
			maskAt, mask := at, byte(0)
			for at++; x != 0; at++ {
				shift := uint(bits.TrailingZeros64(x)) & 56
				b[at], mask = byte(x>>shift), mask|1<<(shift>>3)
				x &^= 0xff << shift
			}
			b[maskAt] = mask
		}
		if b[head] = words; i < first {
			break
		}
		b[head] |= 0x80
	}
	low, high := int32(uint32(value)-uint32(r.Value)), uint32((value^r.Value)>>32)
	code := uint64(uint32(low<<1^low>>31)) << 1
	if r.Value = value; high == 0 {
		return binary.AppendUvarint(b[:at], code)
	}
	// Callers keep flags in the top two bits.
	return binary.AppendUvarint(binary.AppendUvarint(b[:at], code|1), uint64(bits.RotateLeft32(high, 2)))
}

// decode becomes the record that b starts with, and returns the rest.
func (r *record) decode(b []byte) []byte {
	if b[0] == 0 {
		var words uint64
		words, b = uvarint(b[1:])
		r.resize(int(words))
	}
	at, k := 0, r.Key
	for last, more := len(k)-1, true; more; last -= 7 {
		words := b[at]
		at, more = at+1, words >= 0x80
		for words &= 0x7f; words != 0; words &= words - 1 {
			x, mask := uint64(0), b[at]
			for at++; mask != 0; at, mask = at+1, mask&(mask-1) {
				x |= uint64(b[at]) << (8 * bits.TrailingZeros8(mask) & 63)
			}
			k[last-bits.TrailingZeros8(words)] ^= x
		}
	}
	code, b := uvarint(b[at:])
	low := uint32(code >> 1)
	r.Value = r.Value>>32<<32 | uint64(uint32(r.Value)+(low>>1^-(low&1)))
	if code&1 != 0 {
		code, b = uvarint(b)
		r.Value ^= uint64(bits.RotateLeft32(uint32(code), -2)) << 32
	}
	return b
}

func uvarint(b []byte) (uint64, []byte) {
	if b[0] < 0x80 {
		return uint64(b[0]), b[1:]
	}
	number, size := binary.Uvarint(b)
	return number, b[size:]
}

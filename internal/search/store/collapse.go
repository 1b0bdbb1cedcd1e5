package store

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// A key is cut into at least fewestParts. A part is at most a word, unless that makes more than
// mostParts. One of at most plainPart bytes is its own number.
const (
	fewestParts = 4
	mostParts   = 12
	word        = 8
	plainPart   = 2
	cacheBits   = 12
)

// tuple is a collapsed key (Holzmann 1997): each part is named by its number among those that have
// stood in its place. The states of concurrent processes are combinations of few parts.
type tuple [firstPart + mostParts]uint32

// The entries of a tuple. Those past the last part are 0.
const (
	parentEntry = iota // no part of the key
	lengthEntry
	firstPart
)

// factors weigh the entries in the sum that stands for a tuple in hashing.
var factors = func() (f [len(tuple{})]uint64) {
	for i := lengthEntry; i < len(f); i++ {
		f[i] = mix(mix(uint64(i))) | 1
	}
	return f
}()

func mix(x uint64) uint64 {
	high, low := bits.Mul64(x^0xa0761d6478bd642f, 0x9e3779b97f4a7c15)
	return high ^ low
}

// collapsed is a tuple, with the number of entries in use and their sum.
type collapsed struct {
	tuple
	entries uint32
	sum     uint64
}

// collapser turns keys into tuples and back, for one goroutine.
type collapser struct {
	tables  *[len(tuple{})]*Table
	writers [len(tuple{})]*Writer

	// The key that was restored last, with which its successors share most parts.
	key  []byte
	open tuple

	byContent, byNumber [1 << cacheBits]cachedPart
}

type cachedPart struct {
	content       uint64
	number, entry uint32
}

func partSize(length int) int {
	if length > word*mostParts {
		return word * ((length-1)/(word*mostParts) + 1)
	}
	return min((length+fewestParts-1)/fewestParts, word)
}

func (c *collapser) collapse(into *collapsed, key []byte) (err error) {
	length, size := len(key), partSize(len(key))
	if into.tuple = (tuple{lengthEntry: c.open[lengthEntry]}); length != len(c.key) || length == 0 {
		if into.tuple[lengthEntry], err = c.numberOfWord(lengthEntry, uint64(length)); err != nil {
			return err
		}
	}
	into.entries = firstPart
	switch {
	case size <= plainPart:
		for i, b := range key {
			into.entries = uint32(firstPart + i/size + 1)
			into.tuple[into.entries-1] |= uint32(b) << (8 * (i % size))
		}
	case size <= word:
		return c.collapseWords(into, key, size)
	default:
		for from := 0; from < length && err == nil; from, into.entries = from+size, into.entries+1 {
			entry, to := int(into.entries), min(from+size, length)
			if into.tuple[entry] = c.open[entry]; length != len(c.key) || !bytes.Equal(key[from:to], c.key[from:to]) {
				into.tuple[entry], err = c.number(entry, key[from:to])
			}
		}
	}
	sum := uint64(0)
	for i, number := range into.tuple[:into.entries] {
		sum += uint64(number) * factors[i]
	}
	into.sum = sum
	return err
}

// collapseWords looks up each part whether or not it has changed, which is quicker than to ask.
func (c *collapser) collapseWords(into *collapsed, key []byte, size int) error {
	end := binary.LittleEndian.Uint64(key[len(key)-word:])
	entry, mask := firstPart, ^uint64(0)>>(-8*size&63)
	sum := uint64(into.tuple[lengthEntry]) * factors[lengthEntry]
	for from := 0; from < len(key); entry, from = entry+1, from+size {
		var content uint64
		if from+word < len(key) {
			content = binary.LittleEndian.Uint64(key[from:from+word:from+word]) & mask
		} else {
			content = end >> (8 * (from + word - len(key)) & 63) & mask
		}
		cached := c.cached(entry, content)
		if !cached.is(entry, content) {
			if _, err := c.numberOfWord(entry, content); err != nil {
				return err
			}
		}
		into.tuple[entry], sum = cached.number, sum+uint64(cached.number)*factors[entry]
	}
	into.entries, into.sum = uint32(entry), sum
	return nil
}

func (c *collapser) cached(entry int, content uint64) *cachedPart {
	return &c.byContent[(content+1)*factors[entry]>>(64-cacheBits)]
}

func (p *cachedPart) is(entry int, content uint64) bool {
	return p.content == content && p.entry == uint32(entry)
}

func (c *collapser) numberOfWord(entry int, content uint64) (uint32, error) {
	cached := c.cached(entry, content)
	if !cached.is(entry, content) {
		number, err := c.number(entry, binary.LittleEndian.AppendUint64(make([]byte, 0, word), content))
		if err != nil {
			return 0, err
		}
		*cached = cachedPart{content, number, uint32(entry)}
	}
	return cached.number, nil
}

func (c *collapser) number(entry int, part []byte) (uint32, error) {
	if c.writers[entry] == nil {
		c.writers[entry] = c.tables[entry].NewWriter()
	}
	id, _, err := c.writers[entry].Insert(part, nil)
	return uint32(id), err
}

func (c *collapser) wordOf(entry int, number uint32) uint64 {
	return binary.LittleEndian.Uint64(c.tables[entry].Key(ID(number)))
}

// restore gives back a key, with room for a word after it.
func (c *collapser) restore(t *tuple) []byte {
	alike := len(c.key) > 0 && t[lengthEntry] == c.open[lengthEntry]
	if !alike {
		length := c.wordOf(lengthEntry, t[lengthEntry])
		c.key = append(c.key[:0], make([]byte, length+word)...)[:length]
	}
	key, size := c.key, partSize(len(c.key))
	for entry, from := firstPart, 0; from < len(key); entry, from = entry+1, from+size {
		switch number := t[entry]; {
		case size <= plainPart:
			binary.LittleEndian.PutUint32(key[from:from+word], number)
		case size <= word:
			cached := &c.byNumber[(number+uint32(factors[entry]>>32))%(1<<cacheBits)]
			if cached.number != number || cached.entry != uint32(entry) {
				*cached = cachedPart{c.wordOf(entry, number), number, uint32(entry)}
			}
			binary.LittleEndian.PutUint64(key[from:from+word], cached.content)
		case !alike || number != c.open[entry]:
			copy(key[from:], c.tables[entry].Key(ID(number)))
		}
	}
	c.open = *t
	return key
}

package store

import (
	"bytes"
	"encoding/binary"
)

const (
	// shortKey is the longest key that folding would not shorten.
	shortKey = 10
	// A part is one word, or as many as it takes to have at most this many parts.
	mostParts = 12
	word      = 8
	cacheBits = 12
	// unfolded starts a key that is kept as it is. No number of a part is 0.
	unfolded = 0
)

// Folder shortens keys by cutting them into parts, and naming each part by its number in a table.
// The states of concurrent processes are combinations of few parts. A Folder is for one goroutine;
// those on one table agree.
type Folder struct {
	parts  *Table
	writer *Writer
	folded []byte

	// The key that was unfolded last, with which its successors share most parts.
	key []byte
	ids []ID

	cache [1 << cacheBits]cachedWord
}

type cachedWord struct {
	content uint64
	id      ID
	length  uint8
}

// NewFolder returns a folder that keeps its parts in a table with no values.
func NewFolder(parts *Table) *Folder { return &Folder{parts: parts, writer: parts.NewWriter()} }

// Fold returns a form of the key that no other key has. It is valid until the next call of Fold.
func (f *Folder) Fold(key []byte) ([]byte, error) {
	if len(key) <= shortKey {
		f.folded = append(append(f.folded[:0], unfolded), key...)
		return f.folded, nil
	}
	size := word * ((len(key)-1)/(word*mostParts) + 1)
	f.folded = f.folded[:0]
	for i, at := 0, 0; at < len(key); i, at = i+1, at+size {
		id, err := f.number(key, i, at, min(at+size, len(key)))
		if err != nil {
			return nil, err
		}
		f.folded = binary.AppendUvarint(f.folded, uint64(id)+1)
	}
	return f.folded, nil
}

func (f *Folder) number(key []byte, i, from, to int) (ID, error) {
	if to-from <= word {
		return f.numberOfWord(key, from, to)
	}
	if len(key) == len(f.key) && bytes.Equal(key[from:to], f.key[from:to]) {
		return f.ids[i], nil
	}
	id, _, err := f.writer.Insert(key[from:to], nil)
	return id, err
}

func (f *Folder) numberOfWord(key []byte, from, to int) (ID, error) {
	part := key[from:to]
	content := binary.LittleEndian.Uint64(key[to-word:]) >> (8 * (word - len(part)))
	cached := &f.cache[content*0x9e3779b97f4a7c15>>(64-cacheBits)]
	if cached.content == content && int(cached.length) == len(part) {
		return cached.id, nil
	}
	id, _, err := f.writer.Insert(part, nil)
	if err == nil {
		*cached = cachedWord{content, id, uint8(len(part))}
	}
	return id, err
}

// Unfold gives back a key. It is valid until the next call of Unfold, and must not be changed.
func (f *Folder) Unfold(folded []byte) []byte {
	if folded[0] == unfolded {
		return folded[1:]
	}
	f.key, f.ids = f.key[:0], f.ids[:0]
	for len(folded) > 0 {
		number, n := binary.Uvarint(folded)
		id := ID(number - 1)
		f.key, f.ids, folded = append(f.key, f.parts.Key(id)...), append(f.ids, id), folded[n:]
	}
	return f.key
}

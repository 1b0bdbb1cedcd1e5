// Package store keeps the states of a search in little memory: a Packer turns states into short
// keys, a Table numbers keys, a Set does so in far less memory for keys that are much alike, and a
// Column holds data by number.
package store

import (
	"bytes"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/chanopt/chanopt/internal/base/budget"
)

// ID numbers the keys of a table from 0, in the order of their insertion and without gaps.
type ID uint32

// An entry of the index is empty, busy, or an ID plus 1 with bits of its key's hash above it.
// IDs stay below the size of the index, which is what leaves those bits free.
const (
	empty = 0
	busy  = ^uint32(0)

	firstIndex   = 1 << 10
	largestIndex = 1 << 30
	maxWriters   = firstIndex / 8
)

type index []uint32

// Table is a set of keys, each with an ID and a value of a fixed size. Any number of goroutines
// may read it, and insert through a Writer each.
type Table struct {
	account   *budget.Account
	valueSize int
	arena     arena
	places    *Column[place]
	index     atomic.Pointer[index]

	// A writer holds its gate while it inserts. Whoever replaces the index holds all of them.
	gates   []*gate
	issued  int
	growing sync.Mutex
	frozen  atomic.Bool

	_     cacheLine
	count atomic.Uint32
	_     cacheLine
}

type cacheLine [64]byte

type gate struct {
	sync.Mutex
	_ cacheLine
}

// NewTable returns an empty table that draws on the account. valueSize may be 0.
func NewTable(account *budget.Account, valueSize int) *Table {
	t := &Table{account: account, valueSize: valueSize, places: NewColumn[place](account)}
	t.arena.account = account
	t.arena.pages.Store(new([][]byte))
	t.index.Store(&index{empty})
	return t
}

// Freeze keeps the index from growing, which takes seconds in a large table, and ends a growth
// that is under way. An insertion that needs more room then fails with ErrFull.
func (t *Table) Freeze() { t.frozen.Store(true) }

// Len returns the number of keys.
func (t *Table) Len() int { return int(t.count.Load()) }

// Key returns the key with the given ID. It stays valid, and must not be changed.
func (t *Table) Key(id ID) []byte { return t.arena.key(*t.places.At(id)) }

// Value returns the value with the given ID. It may be changed where no other goroutine reads it.
func (t *Table) Value(id ID) []byte {
	key := t.Key(id)
	return key[len(key) : len(key)+t.valueSize]
}

// Find returns the ID of a key, if the table has it.
func (t *Table) Find(key []byte) (ID, bool) {
	id, vacant := t.probe(*t.index.Load(), key, xxh3.Hash(key))
	return id, vacant == nil
}

// probe returns the ID of the key, or else the empty entry where it belongs.
func (t *Table) probe(x index, key []byte, hash uint64) (ID, *uint32) {
	mask := uint32(len(x) - 1)
	tag := x.tag(hash)
	for i := uint32(hash) & mask; ; {
		switch entry := atomic.LoadUint32(&x[i]); {
		case entry == empty:
			return 0, &x[i]
		case entry == busy:
			runtime.Gosched()
			continue
		case entry&^mask == tag && bytes.Equal(t.Key(ID(entry&mask-1)), key):
			return ID(entry&mask - 1), nil
		}
		i = (i + 1) & mask
	}
}

func (x index) tag(hash uint64) uint32 { return uint32(hash>>32) &^ uint32(len(x)-1) }

// crowded leaves room for every writer to add one key more.
func (x index) crowded(count int) bool { return count >= len(x)/4*3 }

// Writer is a table with the right to insert. It is for one goroutine.
type Writer struct {
	*Table
	gate   *gate
	cursor cursor
}

// NewWriter returns a writer of its own for a goroutine.
func (t *Table) NewWriter() *Writer {
	t.growing.Lock()
	defer t.growing.Unlock()
	if len(t.gates) < maxWriters {
		t.gates = append(t.gates, new(gate))
	}
	t.issued++
	return &Writer{Table: t, gate: t.gates[(t.issued-1)%maxWriters]}
}

// Insert returns the ID of a key, and whether it is new. Only then is the value stored, and it
// is in place before any goroutine can find the key. The error is the account's, or ErrFull.
func (w *Writer) Insert(key, value []byte) (id ID, fresh bool, err error) {
	hash := xxh3.Hash(key)
	for err == nil {
		x := w.index.Load()
		id, vacant := w.probe(*x, key, hash)
		if vacant == nil {
			return id, false, nil
		}
		if err = w.arena.prepare(&w.cursor, len(key)+w.valueSize); err != nil {
			break
		}
		if id, fresh, err = w.claim(x, vacant); fresh {
			*w.places.At(id) = w.cursor.write(key, value[:w.valueSize])
			atomic.StoreUint32(vacant, x.tag(hash)|uint32(id+1))
			w.gate.Unlock()
			return id, true, nil
		}
		if err == nil && x.crowded(w.Len()) {
			err = w.grow(x)
		}
	}
	return 0, false, err
}

// claim takes an empty entry and the next ID, and keeps the gate locked if it succeeds.
func (w *Writer) claim(x *index, vacant *uint32) (ID, bool, error) {
	w.gate.Lock()
	count := w.Len()
	err := w.places.Grow(ID(count + maxWriters))
	if err == nil && w.index.Load() == x && !x.crowded(count) && atomic.CompareAndSwapUint32(vacant, empty, busy) {
		return ID(w.count.Add(1) - 1), true, nil
	}
	w.gate.Unlock()
	return 0, false, err
}

// grow doubles the index, unless another writer already has. Readers of the old one lose
// nothing: no key is added until the new one is in place.
func (t *Table) grow(old *index) error {
	t.growing.Lock()
	defer t.growing.Unlock()
	if t.index.Load() != old {
		return nil
	}
	size := max(2*len(*old), firstIndex)
	if size > largestIndex || t.frozen.Load() {
		return ErrFull
	}
	if err := t.account.Reserve(4 * int64(size)); err != nil {
		return err
	}
	for _, g := range t.gates {
		g.Lock()
		defer g.Unlock()
	}
	x := make(index, size)
	preferHugePages(x)
	if t.fill(x); t.frozen.Load() {
		t.account.Release(4 * int64(size))
		return ErrFull
	}
	t.index.Store(&x)
	if size > firstIndex {
		t.account.Release(4 * int64(len(*old)))
	}
	return nil
}

// fill hashes keys in batches, so that the misses of the cache overlap.
func (t *Table) fill(x index) {
	var hashes [64]uint64
	mask := uint32(len(x) - 1)
	for first, count := 0, t.Len(); first < count && !t.frozen.Load(); first += len(hashes) {
		batch := hashes[:min(len(hashes), count-first)]
		for i := range batch {
			batch[i] = xxh3.Hash(t.Key(ID(first + i)))
		}
		for i, hash := range batch {
			at := uint32(hash) & mask
			for x[at] != empty {
				at = (at + 1) & mask
			}
			x[at] = x.tag(hash) | uint32(first+i+1)
		}
	}
}

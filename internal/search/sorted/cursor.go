package sorted

import (
	"encoding/binary"
	"errors"
	"io"
	"os"
	"slices"
)

// Reader reads files for one goroutine. After an error its answers mean nothing, so Close must be asked.
type Reader struct {
	Dir
	// Room is how many bytes it may keep of what it has read, for a Table that is rewound.
	Room int64
	Err  error

	cursors []*cursor
}

// Close closes the files, and returns the first error.
func (r *Reader) Close() error {
	for _, c := range r.cursors {
		for _, f := range c.opened {
			if f != nil {
				f.Close()
			}
		}
	}
	r.cursors = nil
	return r.Err
}

// parts is an index or a directory.
type parts struct {
	raw     []byte
	words   []uint64
	entries []part
}

type part struct {
	record
	at     int64
	size   int
	sum    uint32
	filter *filter
}

func (p *parts) parse(filtered bool) {
	r, b := record{}, p.raw
	var room [16]uint64
	for r.Key, p.words, p.entries = room[:0], p.words[:0], p.entries[:0]; len(b) > 0; {
		var size uint64
		size, b = uvarint(r.decode(b))
		p.words = append(p.words, r.Key...)
		entry := part{record: record{p.words[len(p.words)-len(r.Key):], r.Value}, size: int(size), sum: binary.LittleEndian.Uint32(b)}
		if b = b[4:]; filtered {
			entry.filter, b = (*filter)(b), b[len(filter{}):]
		}
		p.entries = append(p.entries, entry)
	}
}

func (p *parts) bytes() int64 { return int64(cap(p.raw) + 16*cap(p.words) + 64*cap(p.entries)) }

// covering returns the last entry from one on that does not start after a key, or else that one.
func (p *parts) covering(k Key, from int) int {
	for to := len(p.entries); to-from > 1; {
		if middle := (from + to) / 2; k.Less(p.entries[middle].Key) {
			to = middle
		} else {
			from = middle
		}
	}
	return from
}

type openFile struct {
	*os.File
	index parts
	kept  []*parts // directories by block, if the file stays open
}

// openBytes is what an open file counts for, so that there are never too many.
const openBytes = 1 << 14

// cursor goes through a run.
type cursor struct {
	record
	reader *Reader
	run    Run
	opened []*openFile

	file, block, group int // -1 before the first
	directory          *parts
	scratch            parts
	limit              Key    // where the next group starts; nil if there is none
	entered            bool   // the record is one of the group
	rest               []byte // of the group, after the record

	window   []byte
	windowAt int64
	age      int
}

func (r *Reader) newCursor(run Run) *cursor {
	c := &cursor{reader: r, run: run, opened: make([]*openFile, len(run)), file: -1}
	r.cursors = append(r.cursors, c)
	return c
}

func (c *cursor) read(room []byte, at int64, size int) []byte {
	room = slices.Grow(room[:0], size)[:size]
	if _, err := c.opened[c.file].ReadAt(room, at); errors.Is(err, io.EOF) {
		c.fail(&DamageError{Name: c.run[c.file].Name})
	} else if err != nil {
		c.fail(err)
	}
	return room
}

func (c *cursor) fail(err error) {
	if c.reader.Err == nil {
		c.reader.Err = err
	}
}

func (c *cursor) intact(b []byte, sum uint32) bool {
	if checksum(b) != sum {
		c.fail(&DamageError{Name: c.run[c.file].Name})
	}
	return c.reader.Err == nil
}

func (c *cursor) openFile(i int) bool {
	if c.reader.Err != nil {
		return false
	}
	if c.file >= 0 && c.opened[c.file].kept == nil {
		c.opened[c.file].Close()
		c.opened[c.file] = nil
	}
	if c.file, c.block, c.window = i, -1, c.window[:0]; c.opened[i] != nil {
		return true
	}
	file := &c.run[i]
	handle, err := c.reader.Open(file.Name, os.O_RDONLY)
	if err != nil {
		c.fail(err)
		return false
	}
	f := &openFile{File: handle}
	c.opened[i] = f
	if f.index.raw = c.read(nil, file.IndexAt, int(file.Size-file.IndexAt)); !c.intact(f.index.raw, file.IndexSum) {
		return false
	}
	if f.index.parse(false); c.reader.Room > 0 {
		c.reader.Room -= openBytes + f.index.bytes()
		f.kept = make([]*parts, len(f.index.entries))
	}
	return true
}

func (c *cursor) openBlock(i int) bool {
	f := c.opened[c.file]
	if c.block, c.group = i, 0; f.kept != nil && f.kept[i] != nil {
		c.directory = f.kept[i]
		return true
	}
	d, entry := &c.scratch, &f.index.entries[i]
	keeps := f.kept != nil && c.reader.Room > 0
	if keeps {
		d = &parts{entries: make([]part, 0, blockGroups), words: make([]uint64, 0, blockGroups*len(entry.Key))}
	}
	if d.raw = c.read(d.raw, int64(entry.Value), entry.size); !c.intact(d.raw, entry.sum) {
		return false
	}
	d.parse(c.run[c.file].Filtered)
	at := int64(entry.Value)
	for g := len(d.entries) - 1; g >= 0; g-- {
		at -= int64(d.entries[g].size)
		d.entries[g].at = at
	}
	if c.directory = d; keeps {
		f.kept[i] = d
		c.reader.Room -= d.bytes()
	}
	return true
}

func (c *cursor) setGroup(i int) {
	c.group, c.entered = i, false
	if groups := c.directory.entries; i+1 < len(groups) {
		c.limit = groups[i+1].Key
	} else {
		c.limit = c.blockLimit()
	}
}

// blockLimit returns where the next block starts, or nil.
func (c *cursor) blockLimit() Key {
	if blocks := c.opened[c.file].index.entries; c.block+1 < len(blocks) {
		return blocks[c.block+1].Key
	}
	if c.file+1 < len(c.run) {
		return c.run[c.file+1].First
	}
	return nil
}

// seek goes to the only group that can have a key, or to the first.
func (c *cursor) seek(k Key) bool {
	file, exact := slices.BinarySearchFunc(c.run, k, func(f File, k Key) int { return slices.Compare(f.First, k) })
	if !exact {
		file = max(file-1, 0)
	}
	if c.reader.Err != nil || file != c.file && !c.openFile(file) {
		return false
	}
	if block := c.opened[file].index.covering(k, 0); block != c.block && !c.openBlock(block) {
		return false
	}
	c.setGroup(c.directory.covering(k, 0))
	return true
}

// advance is seek for a key that is not before the limit.
func (c *cursor) advance(k Key) bool {
	if c.reader.Err != nil {
		return false
	}
	if end := c.blockLimit(); end != nil && !k.Less(end) {
		return c.seek(k)
	}
	if c.setGroup(c.group + 1); c.limit != nil && !k.Less(c.limit) {
		c.setGroup(c.directory.covering(k, c.group+1))
	}
	return true
}

// enter goes to the first record of the group. If it has to read, it reads up to so many bytes ahead.
func (c *cursor) enter(ahead int) bool {
	g := &c.directory.entries[c.group]
	if g.at < c.windowAt || g.at+int64(g.size) > c.windowAt+int64(len(c.window)) {
		left := int(int64(c.opened[c.file].index.entries[c.block].Value) - g.at)
		c.window, c.windowAt = c.read(c.window, g.at, min(g.size+ahead, left)), g.at
	}
	c.rest = c.window[g.at-c.windowAt:][:g.size]
	c.Key, c.Value, c.entered = append(c.Key[:0], g.Key...), g.Value, c.intact(c.rest, g.sum)
	return c.entered
}

// How far to read ahead for a scan, and for a look-up.
const (
	scanAhead = 1 << 13
	findAhead = 1 << 11
)

func (c *cursor) next() bool {
	if len(c.rest) > 0 {
		c.rest = c.decode(c.rest)
		return true
	}
	// The limit lies in a directory that may be read over.
	c.Key = append(c.Key[:0], c.limit...)
	return c.limit != nil && c.advance(c.Key) && c.enter(scanAhead)
}

// Table finds keys in runs, of which the later ones overrule the earlier.
type Table struct {
	cursors []*cursor
	rewound bool
}

// Table returns a table of runs of Filtered files.
func (r *Reader) Table(runs []Run) *Table {
	t := &Table{rewound: true}
	for _, run := range slices.Backward(runs) {
		if len(run) > 0 {
			t.cursors = append(t.cursors, r.newCursor(run))
		}
	}
	return t
}

// Rewind lets Find start again from any key.
func (t *Table) Rewind() { t.rewound = true }

// Find returns the value of a key, given with its Hash. Each key must be greater than the last.
// The hash only ever rules a key out.
func (t *Table) Find(k Key, hash uint64) (uint64, bool) {
	for i := 0; t.rewound && i < len(t.cursors); i++ {
		if !t.cursors[i].seek(k) {
			return 0, false
		}
	}
	t.rewound = false
	for _, c := range t.cursors {
		if c.reader.Err != nil || c.limit != nil && !k.Less(c.limit) && !c.advance(k) {
			break
		}
		if !c.directory.entries[c.group].filter.mayHave(hash) || !c.entered && !c.enter(findAhead) {
			continue
		}
		for len(c.rest) > 0 && c.Key.Less(k) {
			c.rest = c.decode(c.rest)
		}
		if slices.Equal(c.Key, k) {
			return c.Value, true
		}
	}
	return 0, false
}

package sorted

import (
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"os"
	"slices"
)

// File describes a file of records in order. The file is a row of blocks, and their index:
//
//	a block is its groups, and a directory of them
//	a group is up to 64 records, but for the first, which is in the directory
//	an entry of a directory or of the index is the first record of a part, its size, and its checksum
//
// In a directory each entry ends with a Bloom filter of the group, if the file is Filtered. In the index
// the value of a record is the place of the block's directory, and the size and the checksum are of that.
type File struct {
	Name          string
	Count, Size   int64
	First, Last   Key
	Filtered      bool `json:",omitempty"`
	IndexAt       int64
	Sum, IndexSum uint32
}

// Run is files in order, whose spans do not overlap.
type Run []File

// Count returns the number of records.
func (r Run) Count() (count int64) {
	for i := range r {
		count += r[i].Count
	}
	return count
}

// Within returns the files that may have keys of a span.
func (r Run) Within(s Span) Run {
	for len(r) > 0 && r[0].Last.Less(s.From) {
		r = r[1:]
	}
	for len(r) > 0 && s.To != nil && !r[len(r)-1].First.Less(s.To) {
		r = r[:len(r)-1]
	}
	return r
}

// With adds files whose spans are not yet in the run.
func (r Run) With(more Run) Run {
	r = append(r, more...)
	slices.SortFunc(r, func(a, b File) int { return slices.Compare(a.First, b.First) })
	return r
}

const (
	groupRecords = 64
	blockGroups  = 32
	blockRecords = groupRecords * blockGroups
	flushBytes   = 1 << 16
)

// filter answers "surely not in the group" for all but one in 45 of the keys that are not.
type filter [64]byte

const filterProbes = 5

func (f *filter) add(hash uint64) {
	for range filterProbes {
		f[hash>>3&63] |= 1 << (hash & 7)
		hash >>= 9
	}
}

func (f *filter) mayHave(hash uint64) bool {
	all := byte(1)
	for range filterProbes {
		all &= f[hash>>3&63] >> (hash & 7)
		hash >>= 9
	}
	return all != 0
}

// Writer makes one file after another. It keeps the first error for Finish.
type Writer struct {
	dir      Dir
	filtered bool
	file     File
	out      *os.File
	err      error

	pending, directory, index []byte
	groupAt                   int // in pending
	filter                    filter
	// The last record, and the last of the directory and of the index.
	last, group, block record
	blockFirst         Key
}

// NewWriter returns a writer. Filtered files take a byte more for each key, and are quicker for Table.Find.
func (d Dir) NewWriter(filtered bool) *Writer { return &Writer{dir: d, filtered: filtered} }

// Add adds a record, whose key must be greater than the last.
func (w *Writer) Add(k Key, value uint64) {
	if w.file.Count%groupRecords != 0 {
		w.pending = w.last.encode(w.pending, k, value)
	} else {
		w.beginGroup(k, value)
	}
	if w.filtered {
		w.filter.add(k.Hash())
	}
	if w.file.Count++; w.file.Count%groupRecords == 0 {
		w.endGroup()
		if w.file.Count%blockRecords == 0 {
			w.endBlock()
		}
	}
}

func (w *Writer) beginGroup(k Key, value uint64) {
	if w.file.Count == 0 {
		w.file.First, w.file.Filtered = slices.Clone(k), w.filtered
		w.out, w.file.Name, w.err = w.dir.Create()
	}
	if w.file.Count%blockRecords == 0 {
		w.blockFirst = append(w.blockFirst[:0], k...)
	}
	w.directory = w.group.encode(w.directory, k, value)
	w.last, w.groupAt = record{append(w.last.Key[:0], k...), value}, len(w.pending)
}

func appendPart(entry, part []byte) []byte {
	return binary.LittleEndian.AppendUint32(binary.AppendUvarint(entry, uint64(len(part))), checksum(part))
}

func (w *Writer) endGroup() {
	if w.directory = appendPart(w.directory, w.pending[w.groupAt:]); w.filtered {
		w.directory, w.filter = append(w.directory, w.filter[:]...), filter{}
	}
}

func (w *Writer) endBlock() {
	w.index = appendPart(w.block.encode(w.index, w.blockFirst, uint64(w.file.Size)+uint64(len(w.pending))), w.directory)
	w.pending, w.directory, w.group = append(w.pending, w.directory...), w.directory[:0], record{Key: w.group.Key[:0]}
	if len(w.pending) >= flushBytes {
		w.flush()
	}
}

func (w *Writer) flush() {
	if w.err == nil {
		_, w.err = w.out.Write(w.pending)
	}
	w.file.Sum = crc32.Update(w.file.Sum, castagnoli, w.pending)
	w.file.Size, w.pending = w.file.Size+int64(len(w.pending)), w.pending[:0]
}

// Finish returns the file, or none if nothing was added. After an error there is none on the disk either.
func (w *Writer) Finish() (Run, error) {
	if w.file.Count == 0 {
		return nil, nil
	}
	if w.file.Count%groupRecords != 0 {
		w.endGroup()
	}
	if w.file.Count%blockRecords != 0 {
		w.endBlock()
	}
	w.file.Last, w.file.IndexAt, w.file.IndexSum = slices.Clone(w.last.Key), w.file.Size+int64(len(w.pending)), checksum(w.index)
	w.pending = append(w.pending, w.index...)
	if w.flush(); w.out != nil {
		w.err = cmp.Or(w.err, w.out.Close())
	}
	file, err := w.file, w.err
	w.file, w.err, w.index, w.block = File{}, nil, w.index[:0], record{}
	if err != nil {
		w.dir.Remove(file.Name)
		return nil, err
	}
	return Run{file}, nil
}

package store

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/chanopt/chanopt/internal/analysis/dataflow"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// Packer turns states at rest into keys and back. A key names the state's layout, and has
// each slot in as few bits as its type has. Whatever a caller appends to a key, such as the state
// of a claim, is left alone. A Packer is for one goroutine; those of one machine and view agree.
type Packer struct {
	machine   *machine.Machine
	view      machine.View
	omitted   []bool        // by Var.ID
	unread    []int         // more slots to leave out, in order
	constants machine.State // the globals that never change
	forgets   func(*machine.Layout) []int
	portable  bool
	formats   []*format // by layout ID
	// The bytes of the formats, and the most that they have been.
	bytes, peak int64

	// The state that was unpacked last, from which its successors differ in a few slots.
	base       []uint64
	successor  []uint64 // the same words, except while one is packed
	baseFormat *format
	state      machine.State

	scratch []uint64
}

// format is where the slots of one layout go.
type format struct {
	layout    *machine.Layout
	blank     []uint64 // a key with nothing but its header
	size      int
	fields    []field // by slot
	packed    []field // those that take bits
	words     []keyWord
	forgotten []int // slots, in order
}

// keyWord is what 64 bits of a key hold.
type keyWord struct {
	// tops has the highest bit of each field, and lows has the others.
	tops, lows uint64
	owners     [64]int32 // at each of the tops, the field's index in packed
}

// field never straddles two words of 64 bits, so one aligned access reads or writes it.
type field struct {
	mask    uint64 // in its word
	slot    int32
	word    uint32
	unknown uint32 // the code of machine.Unknown, or 0 if it needs none
	sign    uint32 // its bit in a code, or 0
	shift   uint8
}

// NewPacker returns a packer for the states of runners with this view. It leaves out what the
// view does not track, and the ignored variables, which come back as 0.
func NewPacker(m *machine.Machine, view machine.View, ignored ...*model.Var) *Packer {
	p := &Packer{machine: m, view: view, omitted: make([]bool, len(m.Program.Vars))}
	first := m.NewRunner(view)
	first.StartEmpty()
	p.constants = make(machine.State, len(first.State()))
	writers := dataflow.WritersOf(m.Program)
	for _, v := range m.Program.Vars {
		constant := v.Owner == nil && writers.Constant(v)
		if slot := machine.GlobalSlot(v); constant {
			copy(p.constants[slot:], first.State()[slot:][:v.Size])
		}
		p.omitted[v.ID] = constant || view.Tracked != nil && !view.Tracked.Vars[v.ID]
	}
	for _, v := range ignored {
		p.omitted[v.ID] = true
	}
	return p
}

// Omitting leaves out these slots of globals too, which are in order. It must come before any other call.
func (p *Packer) Omitting(slots []int) *Packer {
	p.unread = slots
	return p
}

// Forgetting leaves out the slots that a function gives for each layout. They come
// back as machine.Unknown. It must come before any call but Omitting.
func (p *Packer) Forgetting(slots func(*machine.Layout) []int) *Packer {
	p.forgets = slots
	return p
}

// formatBytes bounds the formats that a packer keeps. A model that starts processes in every order
// has a layout for each order, and a search needs few of them at a time.
const formatBytes = 16 << 20

// Bytes returns the most memory that the packer's tables have taken.
func (p *Packer) Bytes() int64 { return p.peak + 8*int64(cap(p.formats)) }

func (p *Packer) format(id int32) *format {
	if missing := int(id) + 1 - len(p.formats); missing > 0 {
		p.formats = append(p.formats, make([]*format, missing)...)
	}
	if p.formats[id] == nil {
		if p.bytes > formatBytes {
			clear(p.formats)
			p.bytes = 0
		}
		f := p.newFormat(p.machine.LayoutByID(id))
		p.formats[id] = f
		p.bytes += int64((cap(f.fields)+cap(f.packed))*int(unsafe.Sizeof(field{})) + len(f.words)*int(unsafe.Sizeof(keyWord{})) + 8*len(f.forgotten))
		p.peak = max(p.peak, p.bytes)
	}
	return p.formats[id]
}

func (p *Packer) newFormat(l *machine.Layout) *format {
	f, header := &format{layout: l, fields: make([]field, len(l.Slots))}, p.header(l)
	used := append(slices.Repeat([]int{64}, len(header)/8), len(header)%8*8) // the bits taken of each word
	if p.forgets != nil {
		f.forgotten = slices.Sorted(slices.Values(p.forgets(l)))
	}
	for i, slot := range l.Slots {
		_, unread := slices.BinarySearch(p.unread, i)
		_, forgotten := slices.BinarySearch(f.forgotten, i)
		if unread || forgotten || i == machine.ProcessTable || slot.Bits == 0 || slot.Var != nil && p.omitted[slot.Var.ID] {
			continue
		}
		at, width := field{slot: int32(i)}, int(slot.Bits)
		if slot.Signed {
			at.sign = 1 << (slot.Bits - 1)
		}
		if p.view.Unknowns && width < 32 {
			at.unknown, width = 1<<width, width+1
		}
		word := max(len(used)-4, 0) // gaps further back are given up, to keep this linear
		for word < len(used) && used[word]+width > 64 {
			word++
		}
		if word == len(used) {
			used = append(used, 0)
		}
		at.word, at.shift, at.mask = uint32(word), uint8(used[word]), (1<<width-1)<<used[word]
		used[word] += width
		f.fields[i], f.packed = at, append(f.packed, at)
	}
	f.size = 8*(len(used)-1) + (used[len(used)-1]+7)/8
	f.words, f.blank = make([]keyWord, (f.size+7)/8), make([]uint64, (f.size+7)/8)
	for i := range f.blank {
		f.blank[i] = wordAt(header, 8*i)
	}
	for i, at := range f.packed {
		w, top := &f.words[at.word], bits.Len64(at.mask)-1
		w.tops, w.lows, w.owners[top] = w.tops|1<<top, w.lows|at.mask&^(1<<top), int32(i)
	}
	return f
}

func (f *field) put(words []uint64, value int32) {
	code := uint32(value)
	if f.unknown != 0 {
		if code &^= f.unknown; value == machine.Unknown {
			code |= f.unknown
		}
	}
	words[f.word] = words[f.word]&^f.mask | uint64(code)<<(f.shift&63)&f.mask
}

func (f *field) get(word uint64) int32 {
	code := uint32(word & f.mask >> (f.shift & 63))
	if code&f.unknown != 0 {
		return machine.Unknown
	}
	return int32(code^f.sign) - int32(f.sign)
}

// wordAt returns the eight bytes from a place in a key, with 0 for those past its end.
func wordAt(key []byte, at int) (word uint64) {
	switch last := len(key) - 8; {
	case at <= last:
		return binary.LittleEndian.Uint64(key[at : at+8])
	case last >= 0:
		return binary.LittleEndian.Uint64(key[last:]) >> (8 * uint(at-last))
	}
	for i := len(key) - 1; i >= at; i-- {
		word = word<<8 | uint64(key[i])
	}
	return word
}

// Pack appends the key of a state.
func (p *Packer) Pack(dst []byte, s machine.State) []byte {
	f := p.format(s[machine.ProcessTable])
	p.scratch = append(p.scratch[:0], f.blank...)
	words, end := p.scratch, len(dst)+f.size
	for i := range f.packed {
		at := &f.packed[i]
		at.put(words, s[at.slot])
	}
	for _, word := range words {
		dst = binary.LittleEndian.AppendUint64(dst, word)
	}
	return dst[:end]
}

// PackSuccessor is Pack for a runner that has loaded the state unpacked last, and has not
// forgotten its undo log since. It costs only as much as the runner has written.
func (p *Packer) PackSuccessor(dst []byte, r *machine.Runner) []byte {
	f, s, written := p.baseFormat, r.State(), r.Written(0)
	if r.Layout() != f.layout || len(written) > len(f.packed) {
		return p.Pack(dst, s)
	}
	fields, words := f.fields[:len(s)], p.successor
	for _, w := range written {
		if slot := uint(w.Slot); slot < uint(len(s)) { // a field with no bits changes nothing
			fields[slot].put(words, s[slot])
		}
	}
	end := len(dst) + f.size
	for i, word := range p.base[:len(words)] {
		dst, words[i] = binary.LittleEndian.AppendUint64(dst, words[i]), word
	}
	return dst[:end]
}

// Unpack returns the state that a key starts with, and the rest of the key. The state is valid
// until the next call, and must not be changed.
func (p *Packer) Unpack(key []byte) (machine.State, []byte) {
	f := p.format(p.layoutOf(key))
	if f != p.baseFormat {
		p.state = append(append(p.state[:0], p.constants...), make(machine.State, len(f.fields)-len(p.constants))...)
		p.state[machine.ProcessTable] = f.layout.ID
		for _, slot := range f.forgotten {
			p.state[slot] = machine.Unknown
		}
		p.base, p.successor, p.baseFormat = append(p.base[:0], f.blank...), append(p.successor[:0], f.blank...), f
	}
	// A search goes from a state to one much like it, so only the fields that differ are read.
	state, packed := p.state, f.packed
	for i, before := range p.base {
		w, word := &f.words[i], wordAt(key[:f.size], 8*i)
		p.base[i], p.successor[i] = word, word
		// The sum carries into the top of each field whose low bits differ.
		for differs := ((word^before)&w.lows + w.lows | (word ^ before)) & w.tops; differs != 0; differs &= differs - 1 {
			changed := &packed[w.owners[bits.TrailingZeros64(differs)&63]]
			state[changed.slot] = changed.get(word)
		}
	}
	return state, key[f.size:]
}

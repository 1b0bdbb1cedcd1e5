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
	bytes     int64     // of the formats

	// The state that was unpacked last, from which its successors differ in a few slots.
	base       []byte
	previous   []byte // the base before it
	baseFormat *format
	state      machine.State
}

// format is where the slots of one layout go.
type format struct {
	layout *machine.Layout
	header []byte
	size   int
	fields []field // by slot
	packed []field // those that take bits
	// owners has, for each bit of a key, the index in packed of the field that it belongs to.
	owners    []int32
	forgotten []int // slots, in order
}

// field never straddles two words of 64 bits, so one aligned access reads or writes it.
type field struct {
	slot    int32
	word    int32 // in bytes
	mask    uint32
	unknown uint32 // the code of machine.Unknown, or 0 if it needs none
	shift   uint8
	extend  uint8 // the shift that restores a sign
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

// Bytes returns the memory of the packer's tables, which grows with each layout that it meets.
func (p *Packer) Bytes() int64 { return p.bytes }

func (p *Packer) format(id int32) *format {
	if missing := int(id) + 1 - len(p.formats); missing > 0 {
		p.formats = append(p.formats, make([]*format, missing)...)
	}
	if p.formats[id] == nil {
		f := p.newFormat(p.machine.LayoutByID(id))
		p.formats[id] = f
		p.bytes += int64((cap(f.fields)+cap(f.packed))*int(unsafe.Sizeof(field{})) + 4*len(f.owners) + 8*len(f.forgotten))
	}
	return p.formats[id]
}

func (p *Packer) newFormat(l *machine.Layout) *format {
	f := &format{layout: l, header: p.header(l), fields: make([]field, len(l.Slots))}
	used := append(slices.Repeat([]int{64}, len(f.header)/8), len(f.header)%8*8) // the bits taken of each word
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
			at.extend = 32 - slot.Bits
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
		at.word, at.shift, at.mask = int32(8*word), uint8(used[word]), uint32(uint64(1)<<width-1)
		used[word] += width
		f.fields[i], f.packed = at, append(f.packed, at)
	}
	f.size = 8*(len(used)-1) + (used[len(used)-1]+7)/8
	f.owners = make([]int32, 64*len(used))
	for i, at := range f.packed {
		for bit := range bits.Len32(at.mask) {
			f.owners[8*int(at.word)+int(at.shift)+bit] = int32(i)
		}
	}
	return f
}

func (f *field) put(key []byte, value int32) {
	code := uint32(value) &^ f.unknown
	if value == machine.Unknown {
		code |= f.unknown
	}
	word := key[f.word : int(f.word)+8 : int(f.word)+8]
	old, shift := binary.LittleEndian.Uint64(word), f.shift&63
	binary.LittleEndian.PutUint64(word, old^uint64((uint32(old>>shift)^code)&f.mask)<<shift)
}

func (f *field) get(word uint64) int32 {
	code := uint32(word>>(f.shift&63)) & f.mask
	if code&f.unknown != 0 {
		return machine.Unknown
	}
	return int32(code) << (f.extend & 31) >> (f.extend & 31)
}

// extend lengthens dst by a key, and returns that with room to finish its last word.
func (f *format) extend(dst []byte) (whole, key []byte) {
	whole = slices.Grow(dst, f.size+8)[:len(dst)+f.size]
	return whole, whole[len(dst):][:f.size+8]
}

// Pack appends the key of a state.
func (p *Packer) Pack(dst []byte, s machine.State) []byte {
	f := p.format(s[machine.ProcessTable])
	dst, key := f.extend(dst)
	clear(key)
	copy(key, f.header)
	for i := range f.packed {
		at := &f.packed[i]
		at.put(key, s[at.slot])
	}
	return dst
}

// PackSuccessor is Pack for a runner that has loaded the state unpacked last, and has not
// forgotten its undo log since. It costs only as much as the runner has written.
func (p *Packer) PackSuccessor(dst []byte, r *machine.Runner) []byte {
	f, s, written := p.baseFormat, r.State(), r.Written(0)
	if r.Layout() != f.layout || len(written) > len(f.packed) {
		return p.Pack(dst, s)
	}
	dst, key := f.extend(dst)
	for at := 0; at < f.size; at += 8 { // by words, which put can then read back at once
		binary.LittleEndian.PutUint64(key[at:at+8], binary.LittleEndian.Uint64(p.base[at:at+8]))
	}
	fields := f.fields[:len(s)]
	for _, w := range written {
		if slot := uint(w.Slot); slot < uint(len(s)) { // a field with no bits changes nothing
			fields[slot].put(key, s[slot])
		}
	}
	return dst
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
		p.base, p.baseFormat = append(p.base[:0], make([]byte, f.size+8)...), f
		p.previous = append(p.previous[:0], p.base...)
		copy(p.base, f.header)
	}
	// A search goes from a state to one much like it, so only the fields that differ are read.
	p.base, p.previous = p.previous, p.base
	copy(p.base, key[:f.size])
	for at := 0; at < f.size; at += 8 {
		word := binary.LittleEndian.Uint64(p.base[at:])
		for differs := word ^ binary.LittleEndian.Uint64(p.previous[at:]); differs != 0; {
			changed := &f.packed[f.owners[8*at+bits.TrailingZeros64(differs)]]
			p.state[changed.slot] = changed.get(word)
			differs &^= uint64(changed.mask) << (changed.shift & 63)
		}
	}
	return p.state, key[f.size:]
}

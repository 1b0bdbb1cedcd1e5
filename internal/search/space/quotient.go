package space

import (
	"math/bits"

	"github.com/chanopt/chanopt/internal/analysis/symmetry"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/search/store"
)

// Quotient is a System whose successors are replaced by their representatives under a symmetry. A
// state and its representative are bisimilar, so the stubborn sets of the one serve for the other,
// given that the cycle proviso sees the representatives (Emerson, Jha and Peled 1997).
type Quotient struct {
	System
	node    *Node
	machine *machine.Machine
	packer  *store.Packer
	picker  *symmetry.Representer

	covered     bool  // the open state, and so its successors
	stations    []int // by pid, in that state
	state       machine.State
	key         []byte
	packerBytes int64 // that are reserved
}

// NewQuotient wraps a System whose keys start with a state of the machine. The packer must be its own.
func NewQuotient(s System, m *machine.Machine, packer *store.Packer, g *symmetry.Group) *Quotient {
	return &Quotient{System: s, node: s.Found(), machine: m, packer: packer, picker: g.NewRepresenter()}
}

// Open implements System.
func (q *Quotient) Open(key []byte) bool {
	state, _ := q.packer.Unpack(key)
	q.covered = q.picker.Covers(q.machine.Layout(state), state)
	if q.stations = q.stations[:0]; q.covered {
		q.stations = q.picker.Stations(q.stations, q.machine.Layout(state), state)
	}
	q.node.reserveFor(q.packer, &q.packerBytes)
	return q.System.Open(key)
}

// Expand implements System.
func (q *Quotient) Expand() {
	q.System.Expand()
	q.represent()
}

// Reduce implements System.
func (q *Quotient) Reduce(allowed func() bool) (Set, bool) {
	return q.System.Reduce(func() bool {
		q.represent()
		return allowed()
	})
}

// Repeat implements System.
func (q *Quotient) Repeat(set Set) bool {
	found := q.System.Repeat(set)
	q.represent()
	return found
}

// represent changes the keys in place, since an image has the same layout.
func (q *Quotient) represent() {
	q.pool()
	for i := range q.node.Len() {
		state, _ := q.packer.Unpack(q.node.Key(i))
		differs := q.covered || q.picker.Covers(q.machine.Layout(state), state)
		if differs {
			q.state, differs = q.picker.Represent(q.state[:0], state)
		}
		if differs {
			q.key = q.packer.Pack(q.key[:0], q.state)
			copy(q.node.Key(i), q.key)
		}
	}
}

// pool lets fairness ask for the turns of stations, since a representative has other pids. A station
// is enabled if it has processes and all of them are, and moves if one does. A run that neglects it
// for ever neglects a process, so no fair cycle is lost (Pnueli, Xu and Zuck 2002). One that is found
// may be unfair.
func (q *Quotient) pool() {
	if len(q.stations) == 0 {
		return
	}
	n := q.node
	var present Pids
	for pid := range q.stations {
		present.Add(pid)
	}
	n.Enabled = q.stationsOf(present).Without(q.stationsOf(present.Without(n.Enabled)))
	for i, movers := range n.Movers {
		n.Movers[i] = q.stationsOf(movers.And(present))
	}
}

func (q *Quotient) stationsOf(pids Pids) (stations Pids) {
	for i, word := range pids {
		for ; word != 0; word &= word - 1 {
			stations.Add(q.stations[64*i+bits.TrailingZeros64(word)])
		}
	}
	return stations
}

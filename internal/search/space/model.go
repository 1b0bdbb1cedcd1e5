package space

import (
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/moves"
	"github.com/chanopt/chanopt/internal/search/store"
)

// Model is the System of a machine: a key is a packed state, and a move leads to a successor.
type Model struct {
	Node
	Runner *machine.Runner // in the open state
	Moves  *moves.Enumerator
	Packer *store.Packer
	// OnMove is shown each move until it returns false, and calls Keep for those that a run goes on from.
	OnMove func(*moves.Move) bool
	// Stutters lets a run that ends repeat its last state, by a move of no steps.
	Stutters bool
	// AcceptLabels lets a state accept if a process is at such a label.
	AcceptLabels bool

	StartFailure machine.Failure // in making the first state
	Stuck        bool            // Expand has found no move

	packerBytes int64 // that are reserved
}

// NewModel returns a model that still needs its OnMove.
func NewModel(r *machine.Runner, packer *store.Packer) *Model {
	m := &Model{Runner: r, Moves: moves.New(r), Packer: packer}
	m.Moves.Room = func(bytes int64) bool { return m.reserve(bytes) == nil }
	return m
}

// First implements System.
func (m *Model) First() []byte {
	m.StartFailure = m.Runner.Start()
	return m.Packer.Pack(nil, m.Runner.State())
}

// Open implements System.
func (m *Model) Open(key []byte) bool {
	state, rest := m.Packer.Unpack(key)
	m.Runner.Load(state)
	m.State, m.Rest, m.Violation = key[:len(key)-len(rest)], rest, nil
	m.Accepting = m.AcceptLabels && m.Runner.Accepting()
	m.Clear()
	m.reserveFor(m.Packer, &m.packerBytes)
	return true
}

// reserveFor reserves what a packer's tables have grown by.
func (n *Node) reserveFor(p *store.Packer, reserved *int64) {
	if p.Bytes() > *reserved && n.reserve(p.Bytes()-*reserved) == nil {
		*reserved = p.Bytes()
	}
}

// Expand implements System.
func (m *Model) Expand() {
	m.Clear()
	if m.Stuck = m.Moves.Each(m.OnMove) == machine.No; m.Stuck && m.Stutters {
		m.OnMove(&moves.Move{})
	}
}

// ExpandOf is Expand for the moves that one process begins, and reports whether it has any.
func (m *Model) ExpandOf(pid int) bool {
	m.Clear()
	return m.Moves.EachOf(pid, m.OnMove) != machine.No
}

// Keep is Add for the state after the move that OnMove is shown.
func (m *Model) Keep() bool { return m.grown(m.Packer.PackSuccessor(m.keys, m.Runner)) }

// Letter appends the values of the atoms in the open state.
func (m *Model) Letter(letter []bool, atoms []*model.Expr, timeout bool) []bool {
	for _, atom := range atoms {
		letter = append(letter, m.Runner.Holds(atom, timeout) == machine.Yes)
	}
	return letter
}

package reorder

import (
	"slices"

	"github.com/chanopt/chanopt/internal/base/bitset"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/proof/lockstep"
	"github.com/chanopt/chanopt/internal/search/stubborn"
)

// node is a node of the reduced automaton.
type node struct {
	place
	parent   *node
	via      []machine.Step // the move from the parent
	momentum momentum
	state    nodeState
	held     []heldMove
	around   int     // the receiver that the set was chosen around, or noReceiver
	users    []*node // nodes that have held a move to it
	// What the set was found to be, and what cycles have since demanded of it.
	proviso, mustMeetProviso bool
	banned                   []stubborn.Opening
	fair                     *fairness
	mark                     int
}

type nodeState uint8

const (
	unexplored nodeState = iota
	explored
	failed
)

type heldMove struct {
	opening stubborn.Opening
	targets []*node
}

// fairness is what rule R12 needs to know of a node.
type fairness struct {
	enabled  bitset.Set // the processes that may be able to move in the follower
	served   bitset.Set // those that every fair run must move, and only by a held move
	mirrored bool       // the set is complete, and the follower has no other move
	demanded []int      // processes that the set must serve
}

func (n *node) leadsTo(target *node) bool {
	return slices.ContainsFunc(n.held, func(m heldMove) bool { return slices.Contains(m.targets, target) })
}

func (n *node) path() []machine.Step {
	var moves [][]machine.Step
	for ; n != nil; n = n.parent {
		moves = append(moves, n.via)
	}
	slices.Reverse(moves)
	return slices.Concat(moves...)
}

// place identifies a node. Half way through a rendezvous that was chosen around its receiver, the
// node stands only for the runs in which that receive is the receiver's next move.
type place struct {
	key      lockstep.Node
	receiver int // 1 + its pid, or 0
	inbox    int
}

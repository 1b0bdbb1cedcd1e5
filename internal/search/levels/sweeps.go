package levels

import (
	"slices"

	"github.com/chanopt/chanopt/internal/search/sorted"
)

// stage is what a search is doing. All but the last two are sweeps.
//
// Cycles are found by OWCTY (Černá and Pelánek 2003): count and eliminate take turns, and each keeps
// a set that is closed under successors and has every accepting cycle. If it gets empty, there is none.
// If nothing is eliminated, each node has a predecessor in it and is reached from an accepting one, so a
// component that no other leads to has an accepting cycle.
type stage string

const (
	// reach finds all nodes, and any finite violation.
	reach stage = "search"
	// count finds what the accepting nodes that are left can reach, and counts the arcs into each.
	count stage = "cycles: count"
	// eliminate takes away the nodes that no arc is left to lead to.
	eliminate stage = "cycles: eliminate"
	// elect finds an accepting node that is the greatest of its accepting predecessors, and so is
	// on a cycle (Brim, Černá, Moravec and Šimša 2004).
	elect stage = "cycles: elect"
	// circle goes from that node until it is back.
	circle stage = "cycles: close"

	// The traces go back along the sweep that closed the cycle, and along the first.
	traceCycle stage = "trace the cycle"
	tracePath  stage = "trace the path"
	finished   stage = "finished"
)

// The value of a node has two flags. In reach and circle the rest is two levels, which start at 1:
// the low half has the node's own, and the high half its origin if it is reduced, or else the level at
// which it was expanded again, if it was. In the other sweeps the rest is one number.
const (
	acceptingFlag = 1 << 63
	reducedFlag   = 1 << 62
	numberMask    = reducedFlag - 1
	mostLevels    = 1<<30 - 1
)

func levelOf(value uint64) uint32  { return uint32(value) }
func secondOf(value uint64) uint32 { return uint32(value & numberMask >> 32) }

// combine says how two messages to one node become one.
func (s stage) combine() sorted.Combine {
	if s == count || s == eliminate {
		return sorted.Sum
	}
	return sorted.Max
}

// startsAt reports whether the sweep starts at a node with this value in the sweep before.
func (s stage) startsAt(value uint64) bool {
	return value&acceptingFlag != 0 && (value&numberMask == 0) == (s == eliminate)
}

// receive takes the message to a node.
func (v *visit) receive(key sorted.Key, message uint64) error {
	hash := key.Hash()
	old, known := uint64(0), false
	if v.onward {
		old, known = v.recent.Find(key, hash)
	}
	if !known {
		old, known = v.table.Find(key, hash)
	}
	switch v.task.Stage {
	case count:
		return v.count(key, old, known, message)
	case eliminate:
		return v.eliminate(key, old, message)
	case elect:
		return v.elect(key, old, known, message)
	case circle:
		if known && slices.Equal(key, v.task.Goal) {
			v.sight(key, false)
		}
	}
	return v.reach(key, old, known, message)
}

// reach expands a node that is new.
//
// Under Watched, a reduced node relies on its first successor to make the moves that it puts off, so
// these arcs must not form a cycle. A node's origin is the least of its level and of the origins of
// the nodes that rely on it as it is found. An arc to a new node thus keeps or lowers the origin, and
// raises the level. An arc to a known one must lower the origin, or else that node is expanded again,
// with all its moves. So each chain of arcs ends at a node that makes all its moves.
//
// The message is mostLevels less the origin, or 0 where no one relies.
func (v *visit) reach(key sorted.Key, old uint64, known bool, message uint64) error {
	origin := mostLevels - message
	if known && (old&reducedFlag == 0 || uint64(secondOf(old)) < origin) {
		return nil
	}
	reduced, err := v.expand(key, known)
	if err != nil {
		return err
	}
	if v.Violation != nil {
		v.sight(key, len(v.Violation.Steps) > 0)
	}
	value, relies := uint64(v.level)|v.flag(), uint64(0)
	switch {
	case known:
		value = uint64(v.level)<<32 | uint64(levelOf(old))
	case reduced && v.graph.Reduction == Watched:
		origin = min(origin, uint64(v.level))
		value, relies = value|reducedFlag|origin<<32, mostLevels-origin
	}
	v.put(key, value, !known)
	return v.send(relies, 0)
}

func (v *visit) flag() uint64 {
	if v.Accepting {
		return acceptingFlag
	}
	return 0
}

func (v *visit) count(key sorted.Key, old uint64, known bool, arcs uint64) error {
	if known {
		v.put(key, old+arcs, false)
		return nil
	}
	if _, err := v.expand(key, false); err != nil {
		return err
	}
	v.put(key, v.flag()|arcs, true)
	return v.send(1, 1)
}

func (v *visit) eliminate(key sorted.Key, old, arcs uint64) error {
	switch left := old & numberMask; {
	case left < arcs:
		return errUnsteady
	case left > arcs:
		v.put(key, old-arcs, false)
		return nil
	}
	if _, err := v.expand(key, false); err != nil {
		return err
	}
	v.put(key, old-arcs, true)
	return v.send(1, 1)
}

// elect ranks nodes by their hashes. Two alike could only make circle fail.
func (v *visit) elect(key sorted.Key, old uint64, known bool, rank uint64) error {
	if known && old >= rank {
		return nil
	}
	if _, err := v.expand(key, false); err != nil {
		return err
	}
	v.put(key, rank, !known)
	if own := Digest(v.bytes)&numberMask | 1; v.Accepting {
		if own == rank {
			v.sight(key, false)
		}
		if known && own > rank { // its successors have had that
			return nil
		}
		rank = max(rank, own)
	}
	return v.send(rank, rank)
}

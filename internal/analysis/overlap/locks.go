package overlap

import (
	"context"
	"math/bits"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/dataflow"
	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

const (
	// mostLocks and mostWork bound what is tried. The work is counted, so that the answers do not depend on the machine.
	mostLocks = 48
	mostWork  = 2_000_000
	// mostAwaited is the most slots that a guard may read, to be taken for the test of a lock.
	mostAwaited = 4
)

// lock is what one global slot, or the length of one channel, says of where the processes are. It is found
// by thread-modular model checking (Flanagan and Qadeer 2003): each process runs alone, and between its
// moves the others change the lock's phase as they have been seen to.
type lock struct {
	channel int    // 0 for a slot
	name    [2]int // see Locks
	// stands and takes are by instance, and then by node and by arc: the phases in which a move that gets there may begin.
	stands, takes [][]phases
}

// phase is the value of a lock, and the instance that stored it. That one holds a lock which is taken.
type phase struct {
	value int32
	last  *flow.Instance
}

// phases is a set of phases, by their numbers.
type phases uint64

const mostPhases = 64

// effect returns the values that a lock may have after an arc, and whether the arc may store into it.
type effect func(in *flow.Instance, arc *flow.Arc, value int32) (after []int32, stores bool)

func findLocks(ctx context.Context, s *flow.Survey, lossy bool) []*lock {
	var locks []*lock
	work, tried := mostWork, 0
	try := func(channel int, name [2]int, first int32, of effect) {
		if tried++; tried <= mostLocks && work > 0 && ctx.Err() == nil {
			x := &explorer{Survey: s, lock: &lock{channel: channel, name: name}, effect: of, work: &work}
			if x.explore(ctx, first) {
				locks = append(locks, x.lock)
			}
		}
	}
	for _, number := range tokenChannels(s) {
		try(number, [2]int{-1, number - 1}, 0, onLength(s, number, lossy))
	}
	trial := s.NewTrial()
	for _, slot := range awaitedSlots(s) {
		v := s.Layout.Slots[slot].Var
		try(0, [2]int{v.ID, slot - machine.GlobalSlot(v)}, s.First(slot), func(in *flow.Instance, arc *flow.Arc, value int32) ([]int32, bool) {
			if after, takeable := trial.After(in, arc, slot, value); takeable {
				return []int32{after}, machine.Covers(arc.Writes, slot)
			}
			return nil, false
		})
	}
	return locks
}

// awaitedSlots returns the changing globals that simple guards read: first those at which a process can wait.
func awaitedSlots(s *flow.Survey) []int {
	var slots []int
	writers, seen := dataflow.WritersOf(s.Program), map[int]bool{}
	for _, waits := range []bool{true, false} {
		for _, in := range s.Instances {
			for _, arc := range in.Graph.Arcs {
				if arc.Edge.Action != model.Guard || arc.From.MayBlock != waits || !waits && !arc.Edge.InAtomic {
					continue
				}
				var read []int
				for _, r := range arc.Reads {
					for slot := r.First; slot <= r.Last && len(read) <= mostAwaited; slot++ {
						if v := s.Layout.Slots[slot].Var; v != nil && v.Owner == nil && !v.Hidden && v.Type.Kind != model.Chan && !writers.Constant(v) {
							read = append(read, slot)
						}
					}
				}
				for _, slot := range read {
					if len(read) <= mostAwaited && !seen[slot] {
						seen[slot], slots = true, append(slots, slot)
					}
				}
			}
		}
	}
	return slots
}

// tokenChannels returns the global buffers that at least two instances both send to and receive from.
func tokenChannels(s *flow.Survey) []int {
	var numbers []int
	traffic := s.Traffic()
	for number := 1; number <= len(s.Program.Channels); number++ {
		users := 0
		for _, in := range s.Instances {
			does := func(action model.Action) bool {
				return traffic.Find(number, func(u *flow.Site) bool { return u.By == in && u.Does(action) && u.Channels.Len() == 1 }) != nil
			}
			if s.Channel(number).Capacity > 0 && users < 2 && does(model.Send) && does(model.Receive) {
				users++
			}
		}
		if users == 2 {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

func onLength(s *flow.Survey, number int, lossy bool) effect {
	capacity := int32(s.Channel(number).Capacity)
	return func(_ *flow.Instance, arc *flow.Arc, length int32) (after []int32, stores bool) {
		e := arc.Edge
		if e.Message == nil {
			return []int32{length}, false
		}
		channels := s.Resolve(&arc.Uses[0].Source)
		if !channels.Has(number) {
			return []int32{length}, false
		}
		if channels.Len() > 1 || arc.MayFail || e.Action == model.Send && lossy && length == capacity || e.Message.Copy && length > 0 {
			after = append(after, length)
		}
		if e.Action == model.Send && length < capacity {
			after = append(after, length+1)
		} else if e.Action == model.Receive && length > 0 && !e.Message.Copy {
			after = append(after, length-1)
		}
		return after, true
	}
}

// explorer finds the phases of one lock.
type explorer struct {
	*flow.Survey
	*lock
	effect effect
	work   *int

	numbers []phase
	rests   [][]phases           // by instance and node
	others  [][mostPhases]phases // by instance and phase: what the moves of other processes make of it
	pending []position
	seen    map[position]bool // those within a move
}

// position is a process at a node, in a move that began in one phase and has come to another.
type position struct {
	in          *flow.Instance
	node        *flow.Node
	began, come int
}

// explore reports false if it takes too many phases, or too much work.
func (x *explorer) explore(ctx context.Context, first int32) bool {
	x.numbers, x.others, x.seen = []phase{{value: first}}, make([][mostPhases]phases, len(x.Instances)), map[position]bool{}
	for _, in := range x.Instances {
		x.rests, x.stands = append(x.rests, make([]phases, len(in.Graph.Nodes))), append(x.stands, make([]phases, len(in.Graph.Nodes)))
		x.takes = append(x.takes, make([]phases, len(in.Graph.Arcs)))
	}
	for _, in := range x.Instances[:len(x.Program.Startup)] {
		x.rest(in, in.Start, 0)
	}
	for len(x.pending) > 0 {
		at := x.pending[len(x.pending)-1]
		x.pending = x.pending[:len(x.pending)-1]
		x.stands[at.in.Index][at.node.ID] |= 1 << at.began
		for _, arc := range at.node.Arcs {
			if *x.work--; *x.work <= 0 || *x.work%1024 == 0 && ctx.Err() != nil || !x.follow(at, arc) {
				return false
			}
		}
	}
	return true
}

func (x *explorer) follow(at position, arc *flow.Arc) bool {
	values, stores := x.effect(at.in, arc, x.numbers[at.come].value)
	for _, value := range values {
		next := phase{value, x.numbers[at.come].last}
		if stores {
			next.last = at.in
		}
		come := slices.Index(x.numbers, next)
		if come < 0 {
			if come, x.numbers = len(x.numbers), append(x.numbers, next); come == mostPhases {
				return false
			}
		}
		x.takes[at.in.Index][arc.ID] |= 1 << at.began
		if child := at.in.Child(arc); child != nil {
			x.rest(child, child.Start, at.began) // the rest of this move is one of the others'
		}
		if arc.MayRest(arc.Edge.Control == model.Atomic && x.MayMeet(arc.Edge, model.Send, nil)) {
			x.rest(at.in, arc.To, come)
			x.publish(at.in, at.began, come)
		}
		if on := (position{at.in, arc.To, at.began, come}); arc.Edge.Control != model.Anyone && !x.seen[on] {
			x.seen[on], x.pending = true, append(x.pending, on)
		}
	}
	return true
}

// rest lets a process rest at a node in a phase, and in all that the others make of that.
func (x *explorer) rest(in *flow.Instance, node *flow.Node, number int) {
	if x.rests[in.Index][node.ID]>>number&1 != 0 {
		return
	}
	x.rests[in.Index][node.ID] |= 1 << number
	x.pending = append(x.pending, position{in, node, number, number})
	for next := x.others[in.Index][number]; next != 0; next &= next - 1 {
		x.rest(in, node, bits.TrailingZeros64(uint64(next)))
	}
}

// publish tells the other processes of a move.
func (x *explorer) publish(by *flow.Instance, from, to int) {
	for i := 0; i < len(x.Instances) && from != to; i++ {
		in := x.Instances[i]
		if in == by && !in.Many || x.others[i][from]>>to&1 != 0 {
			continue
		}
		x.others[i][from] |= 1 << to
		*x.work -= len(in.Graph.Nodes) / 16
		for _, node := range in.Graph.Nodes {
			if x.rests[i][node.ID]>>from&1 != 0 {
				x.rest(in, node, to)
			}
		}
	}
}

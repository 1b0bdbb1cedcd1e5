package lockstep

import (
	"slices"

	"github.com/chanopt/chanopt/internal/bitset"
	"github.com/chanopt/chanopt/internal/machine"
	"github.com/chanopt/chanopt/internal/model"
	"github.com/chanopt/chanopt/internal/stubborn"
)

// Expansion is what the leader can do at a node, and how far the follower follows.
type Expansion struct {
	Transitions []*Transition
	// Halfway is set at a node in the middle of the follower's rendezvous.
	Halfway bool
	// MayEnd is set if the leader may be unable to move. The transitions then include those that
	// timeout enables, and End says how the follower may be able to move, if it may.
	MayEnd bool
	End    *Difference
	// Unmatched is a step that only the follower has. It is looked for only if Strict.
	Unmatched *Difference
}

// Transition is the leader's moves with one opening.
type Transition struct {
	stubborn.Transition
	// Difference is nil if the follower follows every move. Only then are the footprint and the outcomes complete.
	Difference *Difference
	Outcomes   []Outcome
}

// Outcome is where one move leads. A move that ends in a fatal error on both sides has none.
type Outcome struct {
	Node  Node
	Steps []machine.Step
	// Offer is the Base of the leader's buffer whose message the follower is offering, or 0.
	Offer int
}

// Offers returns the buffer, if every move ends half way through a rendezvous on the same one.
func (t *Transition) Offers() (base int, always bool) {
	if len(t.Outcomes) == 0 {
		return 0, false
	}
	base = t.Outcomes[0].Offer
	return base, base != 0 && !slices.ContainsFunc(t.Outcomes, func(o Outcome) bool { return o.Offer != base })
}

// Expand makes every move of a node, and leaves the runners at the node.
func (p *Pair) Expand(n Node) *Expansion {
	p.Load(n)
	x := &Expansion{Halfway: p.Follower.Offering()}
	p.begin(x, n.sightings(), false)
	if x.MayEnd = !p.surelyMoves(x); !x.MayEnd {
		return x
	}
	x.End = p.followerMayMove(x, false)
	if !p.Leader.Machine.Uses.Timeout {
		return x
	}
	// Rule L3 is what makes timeout true for the follower whenever it is for the leader.
	stuckAlike, without := x.End, len(x.Transitions)
	p.begin(x, n.sightings(), true)
	for _, t := range x.Transitions {
		if t.Difference == nil {
			t.Difference = stuckAlike
		}
	}
	recovers := slices.ContainsFunc(x.Transitions[without:], func(t *Transition) bool { return t.Sure })
	if x.End == nil && !recovers {
		x.End = p.followerMayMove(x, true)
	}
	return x
}

// surelyMoves reports whether some transition is enabled, whatever the unknown values are.
func (p *Pair) surelyMoves(x *Expansion) bool {
	begun := map[int][]*model.Edge{}
	for _, t := range x.Transitions {
		if t.Sure {
			return true
		}
		if t.Edge != nil && p.Leader.Layout().Processes[t.Pid].Type.Provided == nil {
			begun[t.Pid] = append(begun[t.Pid], t.Edge)
		}
	}
	for _, edges := range begun {
		// A process that is outranked is so by one that can move.
		if machine.Exhaustive(edges) {
			return true
		}
	}
	return false
}

// opening is a way to begin a move, in terms that both sides share.
type opening struct {
	steps []machine.Step
	notes machine.Transcript
}

func (o opening) same(other opening) bool {
	return slices.EqualFunc(o.steps, other.steps, sameStatement) && slices.Equal(o.notes, other.notes)
}

func (o opening) sure() bool {
	return !slices.ContainsFunc(o.steps, func(s machine.Step) bool { return !s.Sure })
}

func openings(r *machine.Runner, timeout bool) []opening {
	var all []opening
	for _, first := range r.Steps(nil, timeout) {
		o := opening{steps: []machine.Step{first}, notes: justify(r, first)}
		mark := r.Mark()
		if r.Take(first); !r.Offering() {
			all = append(all, o)
		} else {
			for _, second := range r.Steps(nil, false) {
				all = append(all, opening{[]machine.Step{first, second}, slices.Concat(o.notes, justify(r, second))})
			}
		}
		r.Undo(mark)
	}
	return all
}

func justify(r *machine.Runner, s machine.Step) machine.Transcript {
	var notes machine.Transcript
	r.Transcript = &notes
	r.Justify(s)
	r.Transcript = nil
	return notes
}

// followerMayMove is rule L3. It returns nil if each move of the follower is enabled only where
// one of the leader is, so that the follower is stuck wherever the leader is.
func (p *Pair) followerMayMove(x *Expansion, timeout bool) *Difference {
	if x.Halfway {
		return &Difference{Kind: NotReceived}
	}
	p.Leader.Stamp, p.Follower.Stamp = machine.SerialMask, machine.SerialMask
	own := openings(p.Leader, timeout)
	for _, o := range openings(p.Follower, timeout) {
		matched := slices.ContainsFunc(own, func(mine opening) bool { return mine.same(o) && (mine.sure() || !o.sure()) })
		if p.imprecise() || !matched {
			d := p.differenceAt(LeaderEnds, o.steps[0])
			d.Unsure = d.Unsure || len(own) > 0
			return d
		}
	}
	return nil
}

// FollowerEnabled returns the processes that may be able to move in the follower, at the node last expanded.
func (p *Pair) FollowerEnabled(x *Expansion) bitset.Set {
	enabled := bitset.New(len(p.Follower.Layout().Processes))
	steps := p.Follower.Steps(nil, false)
	if x.MayEnd {
		steps = p.Follower.Steps(steps, true)
	}
	for _, s := range steps {
		enabled.Add(s.Pid)
	}
	return enabled
}

// ConditionReads returns what decides that a transition of the node last expanded is enabled.
func (p *Pair) ConditionReads(t *Transition) []machine.Range {
	var footprint machine.Footprint
	step := machine.Step{Pid: t.Pid, Edge: t.Edge}
	if t.Edge == nil {
		step.Kind = machine.Death
	}
	p.Leader.Footprint = &footprint
	p.Leader.Justify(step)
	p.Leader.Footprint = nil
	return footprint.Reads
}

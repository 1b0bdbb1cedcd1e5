// Package reorder proves that one structure emulates another without entering a single difference
// state. It explores the emulated structure with stubborn sets, and at each node chooses a set that
// holds no difference move. If there always is one, the reduced automaton keeps the behaviour of the
// one structure and lies inside the other.
package reorder

import (
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/bitset"
	"github.com/chanopt/chanopt/internal/budget"
	"github.com/chanopt/chanopt/internal/flow"
	"github.com/chanopt/chanopt/internal/lockstep"
	"github.com/chanopt/chanopt/internal/machine"
	"github.com/chanopt/chanopt/internal/model"
	"github.com/chanopt/chanopt/internal/rules"
	"github.com/chanopt/chanopt/internal/stubborn"
)

// Goal is the behaviour that must be kept, besides fatal errors and the order of visible moves.
type Goal struct {
	Ends       bool // the states in which runs end
	Assertions bool // failed assertions, bad indices and divisions by zero
	Liveness   bool // endless runs
	// Claim is set if a claim watches. It drops a run on which it cannot move, with the errors further on.
	Claim bool
	Fair  bool // only the weakly fair ones among them; neither structure may have a rendezvous
}

// Problem asks whether the follower can do all that the leader does.
type Problem struct {
	Leader, Follower lockstep.Side
	Survey           *flow.Survey // of the leader
	Goal             Goal
	// Altered tells the leader's channels that may behave differently in the follower. If it is set,
	// the search stops where they are empty for good.
	Altered  func(*model.Channel) bool
	MaxNodes int
	Ignored  rules.Ignored
}

// forbidsErrors is rule R16. By rule R9 the search meets a fatal error if the leader has one, so a
// proof that holds none shows that there is none.
func (p *Problem) forbidsErrors() bool { return p.Goal.Claim && p.Ignored.Enforces(rules.ErrorOrder) }

// Result is the outcome of a search. If it is not proved and has no Obstacle, it ran out of nodes.
type Result struct {
	Proved bool
	Nodes  int
	// Obstacle is what stopped the proof at this abstraction.
	Obstacle *Obstacle
	// GaveUp is set with an Obstacle if more nodes might still find a way round it.
	GaveUp bool
	// Unsure are the edges that an unknown value most often let a process take when it might have had
	// to wait. If the search ran out of nodes, knowing their conditions may leave it fewer.
	Unsure []*model.Edge
}

// Obstacle is a node at which no set meets the conditions.
type Obstacle struct {
	// Differences are the difference moves that are enabled there; the first is the likeliest cause.
	Differences []*lockstep.Difference
	// Cycle is set if the trouble is a cycle on which something is put off forever.
	Cycle bool
	// Path leads the leader from its first state to the node.
	Path []machine.Step
	// Unsure are the leader's edges that an unknown value let it take: those at the node, then those
	// on the path, the latest first.
	Unsure []*model.Edge
}

// node is a node of the reduced automaton.
type node struct {
	place
	parent *node
	via    []machine.Step // the move from the parent
	hint   hint
	state  nodeState
	held   []heldMove
	users  []*node // nodes that have held a move to it
	// What the set was found to be, and what cycles have since demanded of it.
	calm, mustBeCalm bool
	banned           []stubborn.Opening
	fair             *fairness
	mark             int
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

type search struct {
	Problem
	ctx      context.Context
	account  *budget.Account
	pair     *lockstep.Pair
	analysis *stubborn.Analysis
	nodes    map[place]*node
	root     *node
	pending  []*node
	result   Result
	failures int
	effort   int
	round    int
	unsure   map[*model.Edge]int
}

// Emulates runs the search. The error is the context's, or says that memory ran out.
func Emulates(ctx context.Context, p Problem) (Result, error) {
	s := &search{
		Problem: p, ctx: ctx, account: budget.Open(ctx), nodes: map[place]*node{}, unsure: map[*model.Edge]int{},
		pair: lockstep.New(p.Leader, p.Follower, lockstep.Options{NoErrors: p.forbidsErrors(), Ignored: p.Ignored}),
		analysis: stubborn.New(p.Survey, p.Leader.Machine, stubborn.Options{
			View: p.Leader.View, Observer: p.Leader.Observer, Relevance: p.Leader.Relevance, Ignored: p.Ignored,
		}),
	}
	defer s.account.Close()
	first, difference := s.pair.Start()
	if difference != nil {
		return Result{Obstacle: &Obstacle{Differences: []*lockstep.Difference{difference}}}, nil
	}
	s.root = &node{place: place{key: first}}
	s.nodes[s.root.place], s.pending = s.root, []*node{s.root}
	err := s.run()
	s.result.Nodes = len(s.nodes)
	slices.SortStableFunc(s.result.Unsure, func(e, f *model.Edge) int { return s.unsure[f] - s.unsure[e] })
	return s.result, err
}

func (s *search) run() error {
	for {
		for len(s.pending) > 0 {
			n := s.pending[len(s.pending)-1]
			s.pending = s.pending[:len(s.pending)-1]
			if n.state != unexplored || !s.isWanted(n) {
				continue
			}
			if err := s.explore(n); err != nil || s.isOver() {
				return err
			}
		}
		if s.queueUnexplored() {
			continue
		}
		repaired, err := s.repairCycles()
		if err != nil || s.isOver() {
			return err
		}
		if !repaired {
			s.result.Proved, s.result.Obstacle = true, nil
			return nil
		}
	}
}

// isOver reports whether the proof has failed or used up its nodes. Going round failed nodes is
// given only a part of the budget, as it would otherwise try every interleaving before it gives up.
func (s *search) isOver() bool {
	switch {
	case s.root.state == failed:
		return true
	case s.failures > s.MaxNodes/16:
		s.result.GaveUp = true
		return true
	case len(s.nodes) > s.MaxNodes || s.effort > 4*s.MaxNodes:
		s.result.GaveUp = s.result.Obstacle != nil
		return true
	}
	return false
}

func (s *search) isWanted(n *node) bool {
	return n == s.root || slices.ContainsFunc(n.users, func(user *node) bool { return user.state == explored && user.leadsTo(n) })
}

func (n *node) leadsTo(target *node) bool {
	return slices.ContainsFunc(n.held, func(m heldMove) bool { return slices.Contains(m.targets, target) })
}

// reachable returns the nodes that the held moves lead to from the root.
func (s *search) reachable() []*node {
	s.round++
	nodes := []*node{s.root}
	s.root.mark = s.round
	for i := 0; i < len(nodes); i++ {
		for _, m := range nodes[i].held {
			for _, target := range m.targets {
				if target.mark != s.round {
					target.mark, nodes = s.round, append(nodes, target)
				}
			}
		}
	}
	return nodes
}

// queueUnexplored makes sure that nothing reachable was passed over while it was not wanted.
func (s *search) queueUnexplored() bool {
	for _, n := range s.reachable() {
		if n.state == unexplored {
			s.pending = append(s.pending, n)
		}
	}
	return len(s.pending) > 0
}

// explore chooses a set at a node, or fails it.
func (s *search) explore(n *node) error {
	if err := s.spend(); err != nil {
		return err
	}
	c := s.open(n)
	if c.endsOtherwise() {
		// Every stubborn set leads to every end, so no other choice could avoid this one.
		s.result.Obstacle, s.root.state = c.obstacle(), failed
		return nil
	}
	if set, found := c.choose(); found {
		return s.hold(c, set)
	}
	if c.expansion.Halfway {
		s.failures-- // this is how a send is found to be a difference move, and is no detour
	}
	s.fail(n, c.obstacle())
	return nil
}

func (s *search) spend() error {
	if s.effort++; s.effort%1024 == 0 {
		budget.Report(s.ctx, "reorder", int64(len(s.nodes)))
	}
	return s.ctx.Err()
}

// nodeOverhead is roughly what a node costs beside its key.
const nodeOverhead = 400

func (s *search) hold(c *chooser, set stubborn.Set) error {
	n := c.node
	n.state, n.held, n.calm = explored, nil, c.isCalm(set)
	c.noteFairness(set)
	for _, i := range set.Held {
		t := c.expansion.Transitions[i]
		m := heldMove{opening: t.Opening}
		for _, outcome := range t.Outcomes {
			at := c.placeOf(t, outcome, c.receiver)
			target := s.nodes[at]
			if target == nil {
				if err := s.account.Reserve(int64(len(outcome.Node) + nodeOverhead + 64*len(outcome.Steps))); err != nil {
					return err
				}
				target = &node{place: at, parent: n, via: outcome.Steps, hint: c.hintAfter(t)}
				s.nodes[at] = target
			}
			if target.state == unexplored {
				s.pending = append(s.pending, target)
			}
			if !slices.Contains(target.users, n) {
				target.users = append(target.users, n)
			}
			m.targets = append(m.targets, target)
		}
		n.held = append(n.held, m)
	}
	return nil
}

// fail gives up a node, and has each node that leads to it choose again.
func (s *search) fail(n *node, why *Obstacle) {
	n.state, n.held = failed, nil
	s.failures++
	if s.result.Obstacle == nil && len(why.Differences) > 0 || s.result.Obstacle == nil && n == s.root {
		s.result.Obstacle = why
	}
	for _, user := range n.users {
		if user.state == explored && user.leadsTo(n) {
			user.state, user.held = unexplored, nil
			s.pending = append(s.pending, user)
		}
	}
}

func (n *node) path() []machine.Step {
	var moves [][]machine.Step
	for ; n != nil; n = n.parent {
		moves = append(moves, n.via)
	}
	slices.Reverse(moves)
	return slices.Concat(moves...)
}

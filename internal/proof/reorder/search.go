package reorder

import (
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/proof/lockstep"
	"github.com/chanopt/chanopt/internal/search/stubborn"
)

// Search is one obligation under way.
type Search struct {
	Problem
	ctx      context.Context
	maxNodes int
	arcs     int // that the analysis had visited when work was last counted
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

func (s *Search) run() error {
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
func (s *Search) isOver() bool {
	switch {
	case s.root.state == failed:
		return true
	case s.failures > s.maxNodes/16:
		s.result.GaveUp = true
		return true
	case len(s.nodes) > s.maxNodes || s.effort > 4*s.maxNodes:
		s.result.GaveUp = s.result.Obstacle != nil
		return true
	}
	return false
}

func (s *Search) isWanted(n *node) bool {
	return n == s.root || slices.ContainsFunc(n.users, func(user *node) bool { return user.state == explored && user.leadsTo(n) })
}

// reachable returns the nodes that the held moves lead to from the root.
func (s *Search) reachable() []*node {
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
func (s *Search) queueUnexplored() bool {
	for _, n := range s.reachable() {
		if n.state == unexplored {
			s.pending = append(s.pending, n)
		}
	}
	return len(s.pending) > 0
}

// explore chooses a set at a node, or fails it.
func (s *Search) explore(n *node) error {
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

func (s *Search) spend() error {
	if s.effort++; s.effort%1024 == 0 {
		budget.Report(s.ctx, "reorder", int64(len(s.nodes)))
	}
	visited := s.arcs
	s.arcs = s.analysis.Work()
	return budget.Spend(s.ctx, s.pair.TakeWork()+arcWork*(s.arcs-visited))
}

func (s *Search) hold(c *chooser, set stubborn.Set) error {
	n := c.node
	n.state, n.held, n.around, n.proviso = explored, nil, c.receiver, c.meetsProviso(set)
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
				target = &node{place: at, parent: n, via: outcome.Steps, momentum: c.momentumAfter(t)}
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
func (s *Search) fail(n *node, why *Obstacle) {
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

// arcWork is what the analysis spends on one arc.
const arcWork = 3

// nodeOverhead is roughly what a node costs beside its key.
const nodeOverhead = 400

package trailfile

import (
	"slices"

	"github.com/chanopt/chanopt/internal/base/scc"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/search/trail"
)

// round is a move of the claim, and then one of the run unless the claim is violated.
type round struct {
	at    int // in the run
	claim []int
	to    *model.Location
	last  bool
}

// rounds returns what the claim can do at a place in the run. An atomic sequence is one move.
func (s *script) rounds(at int, from *model.Location, before []int) (all []round) {
	var enabled func(e *model.Edge) bool
	enabled = func(e *model.Edge) bool {
		return (e.Action != model.Guard || s.letters[at][e.ID] == 1) && !slices.ContainsFunc(e.Yields, enabled)
	}
	for _, e := range from.Edges {
		if !enabled(e) || len(before) > len(s.claim.Edges) {
			continue
		}
		taken := append(slices.Clip(before), e.Transition)
		switch {
		case e.Action == model.Assert && s.letters[at][e.ID] == 0, e.To == s.claim.Final:
			return []round{{at: at, claim: slices.Compact(taken), last: true}}
		case e.Control == model.Anyone:
			all = append(all, round{at: at, claim: slices.Compact(taken), to: e.To}) // a d_step has one number
		default:
			all = append(all, s.rounds(at, e.To, taken)...)
		}
	}
	return all
}

// accepted returns the rounds by which the claim is violated on the run, and the first that repeats.
// It returns nil if there is no claim, or if the violation is not the claim's own.
func (s *script) accepted() (path []round, cycle int) {
	if len(s.letters) == 0 {
		return nil, trail.NoCycle
	}
	type node struct {
		at int
		in *model.Location
	}
	nodes, numbers := []node{{0, s.claim.Start}}, map[node]int{{0, s.claim.Start}: 0}
	var successors [][]int
	var rounds [][]round // likewise
	ending := -1
	for n := 0; n < len(nodes); n++ {
		successors, rounds = append(successors, nil), append(rounds, s.rounds(nodes[n].at, nodes[n].in, nil))
		for _, r := range rounds[n] {
			next := node{r.at + 1, r.to}
			if next.at >= len(s.moves) {
				next.at = s.loop
			}
			if _, known := numbers[next]; !known && !r.last {
				numbers[next], nodes = len(nodes), append(nodes, next)
			}
			if successors[n] = append(successors[n], numbers[next]); r.last && ending < 0 {
				ending = n
			}
		}
	}
	// between returns the rounds of a shortest way that has at least one.
	between := func(from, to int) (way []round) {
		type arrival struct{ from, choice int }
		came := map[int]arrival{}
		for queue := []int{from}; len(queue) > 0; queue = queue[1:] {
			for i, next := range successors[queue[0]] {
				if _, known := came[next]; !known && !rounds[queue[0]][i].last {
					came[next], queue = arrival{queue[0], i}, append(queue, next)
				}
			}
		}
		for at := to; at != from || way == nil; at = came[at].from {
			way = append(way, rounds[came[at].from][came[at].choice])
		}
		slices.Reverse(way)
		return way
	}
	reach := func(n int) []round {
		if n == 0 {
			return nil
		}
		return between(0, n)
	}
	if ending >= 0 {
		return append(reach(ending), rounds[ending][slices.IndexFunc(rounds[ending], func(r round) bool { return r.last })]), trail.NoCycle
	}
	components := scc.FromLists(successors).Components()
	for n := range nodes {
		if nodes[n].in.Accept && components.OnCycle(n) {
			path = reach(n)
			return append(path, between(n, n)...), len(path)
		}
	}
	return nil, trail.NoCycle
}

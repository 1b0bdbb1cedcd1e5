package diagram

import (
	"fmt"
	"slices"
)

var automatonLimits = limits{nodes: 16, arrows: 30}

// side says which of two automata have a state or an edge.
type side uint8

const (
	first side = 1 << iota
	second
	shared = first | second
)

// stateGraph is what the pictures of all automata are made from.
type stateGraph struct {
	states  []drawnState
	edges   []drawnEdge
	initial int
}

type drawnState struct {
	lines []string
	style string
	side  side
}

type drawnEdge struct {
	from, to int
	side     side
	lines    []string
}

// bundled merges the edges that differ only in their text.
func (g *stateGraph) bundled() []drawnEdge {
	_, bundles := groups(g.edges, func(e drawnEdge) ([3]int, bool) { return [3]int{e.from, e.to, int(e.side)}, true })
	edges := make([]drawnEdge, len(bundles))
	for i, bundle := range bundles {
		edges[i] = bundle[0]
		edges[i].lines = nil
		seen := map[string]bool{"": true}
		for _, e := range bundle {
			for _, line := range e.lines {
				if !seen[line] {
					seen[line], edges[i].lines = true, append(edges[i].lines, line)
				}
			}
		}
	}
	return edges
}

// pathToDifference returns a shortest path from the initial state to one that only one side has,
// or only the initial state if there is none.
func (g *stateGraph) pathToDifference(next [][]int) []int {
	parents := map[int]int{g.initial: g.initial}
	for work := []int{g.initial}; len(work) > 0; work = work[1:] {
		if state := work[0]; g.states[state].side != shared {
			path := []int{state}
			for ; state != g.initial; state = parents[state] {
				path = append(path, parents[state])
			}
			return path // from its end, which is thus kept if the path is too long
		}
		for _, to := range next[work[0]] {
			if _, ok := parents[to]; !ok {
				parents[to], work = work[0], append(work, to)
			}
		}
	}
	return []int{g.initial}
}

func (g *stateGraph) pick(p *picture, edges []drawnEdge) (shown []bool, depth []int) {
	forward, around := make([][]int, len(g.states)), make([][]int, len(g.states))
	for _, e := range edges {
		if e.from != e.to {
			forward[e.from] = append(forward[e.from], e.to)
			around[e.from], around[e.to] = append(around[e.from], e.to), append(around[e.to], e.from)
		}
	}
	seeds := g.pathToDifference(forward)
	where := "the initial state"
	if g.states[seeds[0]].side != shared {
		where = "the nearest difference"
	}
	shown, states := neighbourhood(around, slices.Concat(seeds, forward[seeds[0]]), automatonLimits)
	if states < len(shown) {
		p.note("Showing %d of %d states, around %s. … marks a state with more edges.", states, len(shown), where)
	}
	return shown, depths(forward, g.initial)
}

func (g *stateGraph) draw(p *picture, title string) {
	p.panel("all", title, func() {
		if len(g.states) == 0 {
			p.line("none [shape=plaintext, label=\"no states\"]")
			return
		}
		edges := g.bundled()
		shown, depth := g.pick(p, edges)
		cut := make([]bool, len(shown))
		for _, e := range edges {
			if !shown[e.from] || !shown[e.to] {
				cut[e.from], cut[e.to] = true, true
			}
		}
		if shown[g.initial] {
			p.line("start [shape=point, width=0.06, fillcolor=black]")
			p.line("start -> s%d", g.initial)
		}
		for i, s := range g.states {
			if cut[i] {
				s.lines = append(slices.Clip(s.lines), "…")
			}
			if shown[i] {
				p.line("s%d [label=%s, %s]", i, label(s.lines...), s.style)
			}
		}
		for _, e := range edges {
			if shown[e.from] && shown[e.to] {
				e.draw(p, depth[e.from] > depth[e.to])
			}
		}
	})
}

var edgeStyles = map[side]string{shared: "solid", first: "dashed", second: "dotted"}

func (e drawnEdge) draw(p *picture, upwards bool) {
	lines := shortList(e.lines, 44, 4)
	for i, line := range lines {
		lines[i] = fmt.Sprintf(" %s ", line) // keeps the text off its own line and the next
	}
	direction := "forward"
	if upwards { // written from its upper end, which is how dot learns the layers
		e.from, e.to, direction = e.to, e.from, "back"
	}
	p.line("s%d -> s%d [dir=%s, label=%s, style=%s]", e.from, e.to, direction, label(lines...), edgeStyles[e.side])
}

package buchi

import (
	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"
)

// components are the strongly connected components of a graph. Their numbers are arbitrary.
type components struct {
	of     []int  // by node
	cyclic []bool // by component: it holds a cycle
}

func findComponents(next [][]int) components {
	g := simple.NewDirectedGraph()
	for from := range next {
		g.AddNode(simple.Node(from))
	}
	for from, targets := range next {
		for _, to := range targets {
			if to != from {
				g.SetEdge(simple.Edge{F: simple.Node(from), T: simple.Node(to)})
			}
		}
	}
	found := topo.TarjanSCC(g)
	parts := components{of: make([]int, len(next)), cyclic: make([]bool, len(found))}
	for i, members := range found {
		for _, node := range members {
			parts.of[node.ID()] = i
		}
	}
	for from, targets := range next {
		for _, to := range targets {
			if parts.of[from] == parts.of[to] {
				parts.cyclic[parts.of[from]] = true
			}
		}
	}
	return parts
}

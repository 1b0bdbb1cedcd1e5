package diagram

// limits are the most that one graph may show.
type limits struct{ nodes, arrows int }

// neighbourhood picks the nodes to draw: all, if they fit; else the seeds in order, and then what
// is nearest to them. next lists, for each node, the other end of each arrow at it. A node that
// would bring too many arrows is passed over.
func neighbourhood(next [][]int, seeds []int, most limits) (shown []bool, nodes int) {
	shown = make([]bool, len(next))
	seen := make([]bool, len(next))
	ends := 0
	for _, others := range next {
		ends += len(others)
	}
	if len(next) <= most.nodes && ends <= 2*most.arrows {
		for i := range shown {
			shown[i] = true
		}
		return shown, len(next)
	}
	arrows := 0
	for work := seeds; len(work) > 0 && nodes < most.nodes; work = work[1:] {
		node := work[0]
		if seen[node] {
			continue
		}
		seen[node] = true
		added := 0
		for _, other := range next[node] {
			if shown[other] {
				added++
			}
		}
		if arrows+added <= most.arrows {
			shown[node], nodes, arrows = true, nodes+1, arrows+added
			work = append(work, next[node]...)
		}
	}
	return shown, nodes
}

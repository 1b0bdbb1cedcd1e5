package verify

import (
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/search/space"
)

// The states that may be spent on a shorter counterexample: a few, more for a larger search.
const (
	leastEffort = 20_000
	mostEffort  = 200_000
)

// shorten looks breadth first for a nearer violation, or a shorter way onto the cycle. If it has to
// give up, the finding stays as it is. It leaves time for the replay, without which the finding is lost.
func (t task) shorten(ctx context.Context, f *finding, effort int64) *finding {
	ctx, end := budget.WithShare(ctx, 1, 2)
	defer end()
	onCycle := newPlaces(len(f.cycle), func(i int) digest { return f.cycle[i].to })
	path := f.path[:1]
	if onCycle.last(path[0]) < 0 {
		o := t.plain(effort).breadthFirst(ctx, quest{
			goal: func(n *space.Node, i int) bool { return len(f.cycle) > 0 && onCycle.last(digestOf(n.Key(i))) >= 0 },
		})
		switch {
		case o.found == nil:
			return f
		case o.found.violation != nil:
			return o.found
		}
		path = o.found.path
	}
	turn := onCycle.last(path[len(path)-1]) + 1
	return &finding{path: path, cycle: slices.Concat(f.cycle[turn:], f.cycle[:turn])}
}

package hunt

import "github.com/axiomhq/hyperloglog"

// Coverage is what some hunters have been through.
type Coverage struct {
	Searches, Visits int64
	Depth            int // the most moves from the first node
	nodes            *hyperloglog.Sketch
}

func (c *Coverage) count(digest uint64, depth int) {
	if c.nodes == nil {
		c.nodes = hyperloglog.NewNoSparse()
	}
	c.nodes.InsertHash(digest)
	c.Visits, c.Depth = c.Visits+1, max(c.Depth, depth)
}

// Add takes in another's, which must not be used again.
func (c *Coverage) Add(other Coverage) {
	c.Searches, c.Visits, c.Depth = c.Searches+other.Searches, c.Visits+other.Visits, max(c.Depth, other.Depth)
	if c.nodes == nil {
		c.nodes = other.nodes
	} else {
		_ = c.nodes.Merge(other.nodes) // which fails only for sketches of unlike sizes
	}
}

// Nodes estimates how many different ones were visited, to within about 1%.
func (c *Coverage) Nodes() int64 {
	if c.nodes == nil {
		return 0
	}
	return min(int64(c.nodes.Estimate()), c.Visits)
}

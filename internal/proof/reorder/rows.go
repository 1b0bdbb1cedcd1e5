package reorder

import (
	"github.com/chanopt/chanopt/internal/check/certificate"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// Rows returns the sets of a search that has succeeded, as docs/certificates.md lays them out.
func (s *Search) Rows() (rows [][]int64) {
	id := func(e *model.Edge) int64 {
		if e == nil {
			return -1
		}
		return int64(e.ID)
	}
	for _, n := range s.reachable() {
		s.pair.Load(n.key)
		row := make([]int64, 3, 3+4*len(n.held))
		row[0], row[1] = certificate.NodeName(s.pair.Leader, s.pair.Follower, n.receiver, n.inbox), int64(n.around+1)
		if n.fair != nil {
			for pid := range n.fair.served.All() {
				row = append(row, int64(pid))
				row[2]++
			}
		}
		for _, m := range n.held {
			row = append(row, int64(m.opening.Pid), id(m.opening.Edge), int64(m.opening.Partner), id(m.opening.PartnerEdge))
		}
		rows = append(rows, row)
	}
	return rows
}

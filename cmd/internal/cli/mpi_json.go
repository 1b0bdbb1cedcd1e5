package cli

import (
	"github.com/chanopt/chanopt/cmd/internal/mpi"
	"github.com/chanopt/chanopt/internal/base/matrix"
	"github.com/chanopt/chanopt/internal/search/verify"
)

type mpiJSON struct {
	File          string           `json:"file"`
	Calls         int              `json:"calls"`
	Processes     int              `json:"processes"`
	Matrix        matrix.Matrix    `json:"matrix"`
	Complexity    float64          `json:"complexity"`
	WildcardRatio float64          `json:"wildcard_ratio"`
	Buffering     mpi.Buffering    `json:"buffering"`
	Properties    []mpiFindingJSON `json:"properties"`
}

type mpiFindingJSON struct {
	Name    string         `json:"name"`
	Verdict verify.Verdict `json:"verdict"`
	States  int64          `json:"states"`
	Reason  string         `json:"reason,omitempty"`
	Waiting []*mpiCallJSON `json:"waiting,omitempty"`
	Matches []mpiMatchJSON `json:"wildcard_matches,omitempty"`

	Buffered   []*mpiCallJSON `json:"buffered,omitempty"`
	Unbuffered []*mpiCallJSON `json:"unbuffered,omitempty"`
}

type mpiCallJSON struct {
	Rank   int    `json:"rank"`
	Number int    `json:"number"`
	Call   string `json:"call"`
	Reason string `json:"reason,omitempty"`
	placeJSON
}

type mpiMatchJSON struct {
	Receive *mpiCallJSON `json:"receive"`
	Send    *mpiCallJSON `json:"send"`
	Starves *mpiCallJSON `json:"starves,omitempty"`
}

func newMPICallJSON(c *mpi.Call, reason string) *mpiCallJSON {
	if c == nil {
		return nil
	}
	return &mpiCallJSON{c.Rank, c.Number, c.String(), reason, newPlaceJSON(c.At.Span())}
}

func newMPICallsJSON(calls []*mpi.Call) (all []*mpiCallJSON) {
	for _, c := range calls {
		all = append(all, newMPICallJSON(c, ""))
	}
	return all
}

func (m mpiAnswer) json() mpiJSON {
	j := mpiJSON{m.model.Name, m.census.Calls, len(m.matrix), m.matrix, m.complexity, m.census.WildcardRatio(), m.buffering, []mpiFindingJSON{}}
	if m.finding == nil {
		return j
	}
	finding := mpiFindingJSON{Name: "deadlock", Verdict: m.finding.Verdict, States: m.finding.States, Reason: m.finding.Reason}
	if d := m.finding.Deadlock; d != nil {
		for _, w := range d.Waiting {
			finding.Waiting = append(finding.Waiting, newMPICallJSON(w.Call, w.Reason))
		}
		finding.Buffered, finding.Unbuffered = newMPICallsJSON(d.Buffered), newMPICallsJSON(d.Unbuffered)
		for _, c := range d.Matches {
			if c.Receive.Peer == mpi.Any {
				finding.Matches = append(finding.Matches, mpiMatchJSON{newMPICallJSON(c.Receive, ""), newMPICallJSON(c.Send, ""), newMPICallJSON(c.Starves, "")})
			}
		}
	}
	j.Properties = append(j.Properties, finding)
	return j
}

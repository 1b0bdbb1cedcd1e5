package cli

import (
	"fmt"

	"github.com/chanopt/chanopt/internal/mpi"
	"github.com/chanopt/chanopt/internal/report"
	"github.com/chanopt/chanopt/internal/topology"
	"github.com/chanopt/chanopt/internal/verify"
)

// maxShownChoices is the most wildcard matches that are printed. JSON has them all.
const maxShownChoices = 10

func (m mpiAnswer) page() *report.Page {
	census := m.model.Census()
	traffic := topology.Traffic{Matrix: m.model.Matrix(), WildcardRatio: census.WildcardRatio()}
	for rank := range m.model.Ranks {
		traffic.Processes = append(traffic.Processes, mpi.RankName(rank))
	}
	page := &report.Page{Title: m.model.Name, Summary: counted(len(m.model.Ranks), "rank") + ", " + counted(census.Calls, "call")}
	page.Add(matrixSection(traffic), measureSection(traffic))
	if m.finding == nil {
		return page
	}
	var verdict report.Section
	switch under := "with " + string(m.buffering) + " buffering"; m.finding.Verdict {
	case verify.Holds:
		verdict.AddToned(report.Good, "no deadlock", under+"; "+counted(m.finding.States, "state")+" searched")
		page.Add(verdict)
	case verify.Fails:
		verdict.AddToned(report.Bad, "deadlock", under)
		page.Add(verdict, waitingSection(m.finding.Deadlock), choiceSection(m.finding.Deadlock))
	default:
		verdict.AddToned(report.Caution, "unknown", "whether there is a deadlock: "+m.finding.Reason)
		page.Add(verdict)
	}
	return page
}

func numberedCall(c *mpi.Call) string {
	if c.Awaits != nil {
		return fmt.Sprintf("call %d, %v for %v", c.Number, c, c.Awaits)
	}
	return fmt.Sprintf("call %d, %v", c.Number, c)
}

func waitingSection(d *mpi.Deadlock) report.Section {
	s := report.Section{Title: "Who waits", Evident: true}
	for _, w := range d.Waiting {
		s.Add(fmt.Sprintf("rank %d waits in %s", w.Call.Rank, numberedCall(w.Call)), w.Reason)
	}
	return s
}

func choiceSection(d *mpi.Deadlock) report.Section {
	s, choices := report.Section{Title: "The wildcard matches that led there"}, d.Choices()
	if len(choices) == 0 {
		return report.Section{Note: "No wildcard was matched on the way there."}
	}
	if earlier := len(choices) - maxShownChoices; earlier > 0 {
		choices, s.Note = choices[earlier:], "These are the last; --json also lists the "+grouped(earlier)+" before them."
	}
	for _, c := range choices {
		s.Add(fmt.Sprintf("rank %d, %s", c.Receive.Rank, numberedCall(c.Receive)),
			fmt.Sprintf("took the message of rank %d, %s", c.Send.Rank, numberedCall(c.Send)))
		if c.Starves != nil {
			s.Add("", fmt.Sprintf("and left no partner for rank %d, %s", c.Starves.Rank, numberedCall(c.Starves)))
		}
	}
	return s
}

package cli

import (
	"fmt"

	"github.com/chanopt/chanopt/cmd/internal/mpi"
	"github.com/chanopt/chanopt/cmd/internal/report"
	"github.com/chanopt/chanopt/internal/analysis/topology"
	"github.com/chanopt/chanopt/internal/search/verify"
)

// maxShownChoices is the most wildcard matches, or buffered sends, that are printed. JSON has them all.
const maxShownChoices = 10

func (m mpiAnswer) page() *report.Page {
	traffic := topology.Traffic{Matrix: m.matrix, WildcardRatio: m.census.WildcardRatio()}
	for rank := range m.model.Ranks {
		traffic.Processes = append(traffic.Processes, mpi.RankName(rank))
	}
	page := &report.Page{Title: m.model.Name, Summary: m.size()}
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
		d := m.finding.Deadlock
		sections := []report.Section{waitingSection(d), choiceSection(d)}
		if len(d.Buffered)+len(d.Unbuffered) > 0 {
			under, sections = "with a buffering that MPI allows", append(sections, bufferingSection(d))
		}
		verdict.AddToned(report.Bad, "deadlock", under)
		page.Add(verdict)
		page.Add(sections...)
	default:
		verdict.AddToned(report.Caution, "unknown", "whether there is a deadlock: "+m.finding.Reason)
		page.Add(verdict)
	}
	return page
}

func (m mpiAnswer) size() string {
	return counted(len(m.model.Ranks), "rank") + ", " + counted(m.census.Calls, "call")
}

func numberedCall(c *mpi.Call) string {
	if c.Awaits != nil {
		return fmt.Sprintf("call %d, %v for %v", c.Number, c, c.Awaits)
	}
	return fmt.Sprintf("call %d, %v", c.Number, c)
}

func waitsIn(w mpi.Waiting) string {
	return fmt.Sprintf("rank %d waits in %s", w.Call.Rank, numberedCall(w.Call))
}

func waitingSection(d *mpi.Deadlock) report.Section {
	s := report.Section{Title: "Who waits", Evident: true}
	for _, w := range d.Waiting {
		s.Add(waitsIn(w), w.Reason)
	}
	return s
}

func bufferingSection(d *mpi.Deadlock) report.Section {
	s := report.Section{Title: "The buffering that led there", Note: "Any other send may be buffered or not."}
	if later := len(d.Buffered) - maxShownChoices; later > 0 {
		s.Note = "--json also lists " + counted(later, "more buffered send") + ". " + s.Note
	}
	for _, c := range d.Buffered[:min(len(d.Buffered), maxShownChoices)] {
		s.Add(rankedCall(c), "is buffered")
	}
	for _, c := range d.Unbuffered {
		s.Add(rankedCall(c), "is not buffered")
	}
	return s
}

func rankedCall(c *mpi.Call) string { return fmt.Sprintf("rank %d, %s", c.Rank, numberedCall(c)) }

func choiceSection(d *mpi.Deadlock) report.Section {
	s, choices := report.Section{Title: "The wildcard matches that led there"}, d.Choices()
	if len(choices) == 0 {
		return report.Section{Note: "No wildcard was matched on the way there."}
	}
	if earlier := len(choices) - maxShownChoices; earlier > 0 {
		choices, s.Note = choices[earlier:], "These are the last; --json also lists the "+grouped(earlier)+" before them."
	}
	for _, c := range choices {
		s.Add(rankedCall(c.Receive), "took the message of "+rankedCall(c.Send))
		if c.Starves != nil {
			s.Add("", "and left no partner for "+rankedCall(c.Starves))
		}
	}
	return s
}

package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/chanopt/chanopt/cmd/internal/report"
	"github.com/chanopt/chanopt/internal/engine"
	"github.com/chanopt/chanopt/internal/engine/result"
	"github.com/chanopt/chanopt/internal/search/cost"
	"github.com/chanopt/chanopt/internal/search/transit"
)

func (c *comparison) page(f *compareFlags) *report.Page {
	page := &report.Page{Title: c.names[0] + " -> " + c.names[1], Summary: counted(len(c.Answers), "property") + f.assumptions()}
	size := report.Section{Title: "Size", Evident: true}
	if states, known := c.messageStates(); known {
		size.Add("message states", grouped(states[0])+" -> "+grouped(states[1]))
	}
	size.Add("smaller in Spin", c.smallerText())
	if page.Add(answerSection(c.Answers)); len(c.Edits) > 0 {
		page.Add(c.editSection())
	}
	page.Add(size)
	for _, a := range c.Answers {
		if a.Run != nil {
			page.Add(runSection(c.runTitle(a), a.Run))
		}
	}
	if page.Add(exampleSection(c.names, c.example)); c.differences != nil {
		page.Add(c.subTraceSection())
	}
	return page
}

// mostPlaces is how many places of one kind of edit a page lists.
const mostPlaces = 4

// editSection has a row for the edits of each kind that are proved, and one for those that are not.
func (c *comparison) editSection() report.Section {
	s := report.Section{Title: "Edits", Evident: true}
	for i, e := range c.Edits {
		alike := func(other result.Edit) bool {
			return other.Kind == e.Kind && other.Undone == e.Undone && other.Proved == e.Proved
		}
		if slices.IndexFunc(c.Edits, alike) < i {
			continue
		}
		var places []string
		for _, other := range c.Edits[i:] {
			if at := place(other.At); alike(other) && !slices.Contains(places, at) {
				places = append(places, at)
			}
		}
		if len(places) > mostPlaces {
			places = append(places[:mostPlaces-1], "and "+grouped(len(places)-mostPlaces+1)+" more")
		}
		for i := len(places) - 1; i > 0; i-- { // the file is named once
			places[i] = strings.TrimPrefix(places[i], places[i-1][:strings.LastIndexByte(places[i-1], ':')+1])
		}
		kind, tone, word := string(e.Kind), report.Good, "proved"
		if e.Undone {
			kind += ", undone"
		}
		if !e.Proved {
			tone, word = report.Caution, "not proved"
		}
		s.AddToned(tone, word, kind, strings.Join(places, ", "))
	}
	return s
}

// smaller returns the side for which Spin is estimated to store less, or -1.
func (c *comparison) smaller() int {
	switch {
	case c.cost == nil || c.cost.Verdict == cost.Doubtful || c.cost.Verdict == cost.Same:
		return -1
	case c.cost.Verdict == cost.Worse:
		return 0
	}
	return 1
}

func (c *comparison) smallerText() string {
	side := c.smaller()
	switch {
	case c.cost != nil && c.cost.Verdict == cost.Same:
		return "neither: as many states, of the same size (estimate)"
	case side < 0:
		return "not known: a quick estimate cannot tell them apart"
	case c.cost.Ratio == 1 || c.cost.Verdict == cost.FewerBytes:
		return fmt.Sprintf("%s: as many states, of %d bytes in place of %d (estimate)",
			c.names[side], min(c.cost.A.Bytes, c.cost.B.Bytes), max(c.cost.A.Bytes, c.cost.B.Bytes))
	}
	return fmt.Sprintf("%s: about %s states (estimate)", c.names[side], timesFewer(max(c.cost.Ratio, 1/c.cost.Ratio)))
}

func (c *comparison) chartSection() report.Section {
	s := report.Section{Title: "The gain"}
	if c.cost != nil && c.cost.Verdict != cost.Doubtful {
		bar := func(label string, e cost.Estimate) report.Bar {
			return report.Bar{Label: label, Value: e.States, Text: "about " + engine.Rounded(e.States)}
		}
		s.Bars = append(s.Bars, report.Chart{Title: "States in Spin (estimate)", Bars: []report.Bar{bar("initial", c.cost.B), bar("candidate", c.cost.A)}})
	}
	if states, known := c.messageStates(); known {
		s.Bars = append(s.Bars, countChart("Message states", "initial", "candidate", states))
	}
	return s
}

func countChart(title, before, after string, counts [2]int) report.Chart {
	return report.Chart{Title: title, Bars: []report.Bar{
		{Label: before, Value: float64(counts[0]), Text: grouped(counts[0])},
		{Label: after, Value: float64(counts[1]), Text: grouped(counts[1])},
	}}
}

// subTraceShortfall says why some sub-traces are not listed; "" if all are.
func (c *comparison) subTraceShortfall() string {
	switch why := cmp.Or(result.Shortfall(c.automata[0]), result.Shortfall(c.automata[1])); {
	case why != "":
		return "a message automaton is not whole (" + why + ")"
	case len(c.differences.SubTraces) == transit.MaxSubTraces && c.differences.Partial:
		return "only the first " + grouped(transit.MaxSubTraces) + " are listed"
	case c.differences.Partial:
		return "time ran out"
	}
	return ""
}

func (c *comparison) subTraceSection() report.Section {
	d := c.differences
	s := report.Section{Title: counted(len(d.SubTraces), "difference sub-trace") + " between message states"}
	for i, t := range d.SubTraces {
		states := d.Automata[t.Side].States
		s.AddToned(report.Strong, fmt.Sprintf("%d. %s to %s, only in %s",
			i+1, messageState(states[t.Path[0].From]), messageState(states[t.Path[len(t.Path)-1].To]), c.names[t.Side]))
		s.Add("", "difference", strings.Join(transit.Labels(t.Path), "; "))
		if t.Likeness == transit.NotEmulated {
			s.Add("", "emulation", "none has these ends")
		} else {
			s.Add("", "emulation", cmp.Or(strings.Join(transit.Labels(t.Emulation), "; "), "no move")+"  ("+string(t.Likeness)+")")
		}
	}
	s.Note = "These go by messages alone: whether a property can tell a sub-trace from its emulation is answered above."
	if why := c.subTraceShortfall(); why != "" {
		s.Note = "There may be more: " + why + "."
	}
	return s
}

package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chanopt/chanopt/cmd/internal/picture"
	"github.com/chanopt/chanopt/cmd/internal/report"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/search/trail"
	"github.com/chanopt/chanopt/internal/text/source"
)

// maxShownSteps is how much of the end of a run is printed. JSON has all that is kept.
const maxShownSteps = 200

// runSection shows a violation as source lines.
func runSection(title string, t *trail.Trail) report.Section {
	s := report.Section{Title: title}
	steps, cycle := t.Statements(0)
	first := max(len(steps)-maxShownSteps, 0)
	switch {
	case t.Omitted > 0:
		s.AddToned(report.Faint, "", fmt.Sprintf("(%s before these; --json has the last %s, and with more --max-memory all)",
			counted(t.Omitted+first, "step"), grouped(len(steps))))
	case first > 0:
		s.AddToned(report.Faint, "", fmt.Sprintf("(%s before these; --json has them all)", counted(first, "step")))
	}
	for i, step := range steps {
		switch {
		case i != cycle:
		case i < first || t.OmittedOfCycle > 0:
			s.Add("", fmt.Sprintf("-- from step %s on, this repeats forever --", grouped(step.Number-t.OmittedOfCycle)))
		default:
			s.Add("", "-- from here on, this repeats forever --")
		}
		if i >= first {
			s.AddToned(report.Faint, append([]string{grouped(step.Number)}, stepCells(step)...)...)
		}
	}
	if cycle == len(steps) {
		s.Add("", "-- nothing can move, and this state repeats forever --")
	}
	return s
}

func stepCells(s trail.Step) []string {
	noted := ""
	if effects := picture.Effects(s); effects != nil {
		noted = "[" + strings.Join(effects, "; ") + "]"
	}
	return []string{s.Instance, place(s.Span), s.Text, spaced(noted, calledAt(s.Span))}
}

// calledAt says which inlines and macros a statement stands in, or is "". The place of a macro's statement is its use already.
func calledAt(at source.Span) string {
	var calls []string
	for _, call := range trail.CallsOf(at) {
		if calls = append(calls, "in "+call.Name); call.Inline {
			calls[len(calls)-1] += " at " + place(call.Span)
		}
	}
	return strings.Join(calls, ", ")
}

// spaced joins the texts that are not empty.
func spaced(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "  ")
}

// exampleSection shows a difference sub-trace and its emulation. The names are those of the two models.
func exampleSection(names [2]string, e *prove.Example) report.Section {
	s := report.Section{Title: "A typical difference, and its emulation"}
	if e == nil {
		return s
	}
	if e.InCandidate {
		names[0], names[1] = names[1], names[0]
	}
	add := func(heading string, steps []trail.Step) {
		if len(steps) > 0 {
			s.AddToned(report.Strong, heading)
		}
		for _, step := range steps {
			if picture.Tells(step) {
				s.Add(append([]string{""}, stepCells(step)...)...)
			}
		}
	}
	add("after", e.Difference.Steps[picture.LeadUp(e):e.Start])
	add("only "+names[0]+" can do", e.Difference.Steps[e.Start:])
	add(names[1]+" emulates it with", e.Emulation.Steps[e.Start:])
	return s
}

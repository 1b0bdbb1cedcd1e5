package cli

import (
	"fmt"
	"strings"

	"github.com/chanopt/chanopt/cmd/internal/picture"
	"github.com/chanopt/chanopt/cmd/internal/report"
	"github.com/chanopt/chanopt/internal/search/trail"
	"github.com/chanopt/chanopt/internal/text/source"
)

// What a page shows of a last state. JSON has all.
const (
	mostAlike = 16 // of one kind
	mostNames = 4
	lineWidth = 100
)

// violationSections show a run, or only its messages, and the state in which it ends.
func violationSections(title string, t *trail.Trail, onlyMessages bool) []report.Section {
	shown := t
	if onlyMessages {
		title, shown = title+", cut down to its messages", t.Messages()
	}
	run := runSection(title, shown)
	if len(run.Rows) == 0 {
		run.Add(map[bool]string{false: "(no step: the first state is the last)", true: "(no message)"}[len(t.Steps) > 0])
	}
	return []report.Section{run, stuckSection(t), lastStateSection(t)}
}

// folded calls add for the first of n things, and counts the others.
func folded(s *report.Section, n int, thing string, add func(i int)) {
	for i := range n {
		if i == mostAlike && n > mostAlike+1 {
			s.AddToned(report.Faint, "", fmt.Sprintf("(and %s; --json has them all)", counted(n-i, "more "+thing)))
			return
		}
		add(i)
	}
}

func someOf(names []string) string {
	if len(names) > mostNames+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:mostNames], ", "), len(names)-mostNames)
	}
	return strings.Join(names, ", ")
}

func clipped(text string) string {
	if letters := []rune(text); len(letters) > lineWidth {
		return string(letters[:lineWidth-3]) + "..."
	}
	return text
}

// stuckSection shows who waits for what, where nothing can move.
func stuckSection(t *trail.Trail) report.Section {
	s, waiting := report.Section{Title: "Waiting for ever"}, picture.Waiting(t)
	folded(&s, len(waiting), "process", func(i int) {
		name, waits := waiting[i].Instance, waiting[i].Waits
		folded(&s, len(waits), "option", func(j int) {
			w, why := waits[j], waits[j].Why
			if w.For != nil {
				why = strings.TrimPrefix(why+"; waits for "+someOf(w.For), "; ")
			}
			if why != "" {
				why = "[" + why + "]"
			}
			s.Add(name, place(w.Span), w.Text, spaced(why, calledAt(w.Span)))
			name = "  or"
		})
	})
	return s
}

func lastStateSection(t *trail.Trail) report.Section {
	s := report.Section{Title: "At the end"}
	if t.Cycle != trail.NoCycle && t.Cycle < len(t.Steps) {
		s.Title = "At the end of the cycle"
	}
	addVariables(&s, "globals", t.Globals)
	var holding []trail.Buffer
	var empty []string
	for _, b := range t.Channels {
		if len(b.Messages) > 0 {
			holding = append(holding, b)
		} else if b.Capacity > 0 {
			empty = append(empty, b.Name)
		}
	}
	folded(&s, len(holding), "channel", func(i int) {
		b := holding[i]
		s.Add(b.Name, clipped(fmt.Sprintf("%d of %d: %s", len(b.Messages), b.Capacity, picture.Contents(b))))
	})
	if empty != nil {
		s.Add("empty", someOf(empty))
	}
	folded(&s, len(t.End), "process", func(i int) {
		at := t.End[i]
		where := "at " + place(at.Span) + "  " + at.Text
		if at.Text == "}" {
			where = "has ended"
		}
		s.Add(at.Instance, spaced(where, calledAt(at.Span)))
		addVariables(&s, "", at.Locals)
	})
	return s
}

func addVariables(s *report.Section, heading string, variables []trail.Variable) {
	var lines []string
	for _, v := range variables {
		if text, last := clipped(v.String()), len(lines)-1; last >= 0 && len(lines[last])+len(text) < lineWidth {
			lines[last] += "; " + text
		} else {
			lines = append(lines, text)
		}
	}
	folded(s, len(lines), "line", func(i int) {
		s.Add(heading, lines[i])
		heading = ""
	})
}

type callJSON struct {
	Name string `json:"name"`
	Kind string `json:"kind"`
	placeJSON
}

func newCallsJSON(at source.Span) (calls []callJSON) {
	for _, call := range trail.CallsOf(at) {
		calls = append(calls, callJSON{call.Name, map[bool]string{true: "inline", false: "macro"}[call.Inline], newPlaceJSON(call.Span)})
	}
	return calls
}

type endJSON struct {
	Variables []variableJSON `json:"variables"`
	Channels  []bufferJSON   `json:"channels"`
	Processes []restingJSON  `json:"processes"`
}

type variableJSON struct {
	Name    string   `json:"name"`
	Values  []string `json:"values"`
	Omitted int      `json:"omitted_values,omitempty"`
}

type bufferJSON struct {
	Name     string     `json:"name"`
	Capacity int        `json:"capacity"`
	Messages [][]string `json:"messages"`
}

// standingJSON is where a process stands.
type standingJSON struct {
	Process   string `json:"process"`
	Statement string `json:"statement"`
	placeJSON
	Calls []callJSON `json:"calls,omitempty"`
}

type restingJSON struct {
	standingJSON
	ValidEnd  bool           `json:"valid_end"`
	Variables []variableJSON `json:"variables"`
	Waits     []waitJSON     `json:"waits,omitempty"`
}

type waitJSON struct {
	Statement string `json:"statement"`
	placeJSON
	Reason string   `json:"reason,omitempty"`
	For    []string `json:"for,omitempty"`
}

// newViolationJSON is a run, or only its messages, with its last state.
func newViolationJSON(t *trail.Trail, onlyMessages bool) *runJSON {
	if t == nil {
		return nil
	}
	if onlyMessages {
		t = t.Messages()
	}
	variables := func(all []trail.Variable) []variableJSON {
		list := []variableJSON{}
		for _, v := range all {
			list = append(list, variableJSON{v.Name, v.Values, v.Omitted})
		}
		return list
	}
	end := &endJSON{variables(t.Globals), []bufferJSON{}, []restingJSON{}}
	for _, b := range t.Channels {
		end.Channels = append(end.Channels, bufferJSON{b.Name, b.Capacity, orEmpty(b.Messages)})
	}
	for _, at := range t.End {
		one := restingJSON{standingJSON{at.Instance, at.Text, newPlaceJSON(at.Span), newCallsJSON(at.Span)}, at.ValidEnd, variables(at.Locals), nil}
		for _, w := range at.Waits {
			one.Waits = append(one.Waits, waitJSON{w.Text, newPlaceJSON(w.Span), w.Why, w.For})
		}
		end.Processes = append(end.Processes, one)
	}
	run := newRunJSON("", t, 0)
	run.End = end
	return run
}

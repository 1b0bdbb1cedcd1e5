package picture

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/chanopt/chanopt/cmd/internal/diagram"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/search/trail"
)

// Run draws a violation as a message sequence chart.
func Run(title string, t *trail.Trail, outcome string) string {
	waiting := Waiting(t)
	waiting = waiting[:min(len(waiting), mostWaiting)]
	actors := slices.Clone(t.Steps)
	for _, at := range waiting {
		actors = append(actors, trail.Step{Pid: at.Pid, Instance: at.Instance})
	}
	c := chart(title, t, lifelines(actors), -1, func(_ int, s trail.Step) bool { return !s.Implicit })
	if len(c.Steps) > diagram.MaxSteps {
		last := map[string]int{}
		for i, s := range t.Steps {
			if !s.Implicit {
				last[s.Instance] = i
			}
		}
		// Without messages, the changes are all there is to tell.
		silent := !slices.ContainsFunc(t.Steps, func(s trail.Step) bool { return s.Message != nil })
		c = chart(title, t, c.Lifelines, -1, func(i int, s trail.Step) bool {
			return s.Message != nil || s.Output != "" || i == last[s.Instance] || i == t.Cycle || s.Failure.Fault != machine.NoFault || silent && len(s.Changes) > 0
		})
		c.Note = "Local steps are left out, but for each process's last."
		if silent {
			c.Note = "Steps that change no variable are left out, but for each process's last."
		}
	}
	for _, at := range waiting {
		row := chartStep(trail.Step{Span: at.Span, Text: at.Text}, slices.Index(c.Lifelines, at.Instance))
		if row.Kind = diagram.Waiting; len(at.Waits) > 1 {
			row.Text += fmt.Sprintf(" (or %d more)", len(at.Waits)-1)
		}
		row.Notes = append(row.Notes, at.Waits[0].Why)
		c.Steps = append(c.Steps, row)
	}
	for _, b := range t.Channels {
		if len(b.Messages) > 0 {
			c.State = append(c.State, b.Name+" holds "+Contents(b))
		}
	}
	for _, v := range t.Globals {
		c.State = append(c.State, v.String())
	}
	c.Outcome, c.Marks = outcome, "the step that fails"
	return c.DOT()
}

// mostWaiting leaves a chart room for the steps that led to the end.
const mostWaiting = 6

// Waiting returns the processes that are at no valid end, if none can move.
func Waiting(t *trail.Trail) (waiting []trail.Resting) {
	for _, at := range t.End {
		switch {
		case at.Waits == nil && at.Text != "}":
			return nil
		case !at.ValidEnd:
			waiting = append(waiting, at)
		}
	}
	return waiting
}

// Contents spells the messages of a channel, oldest first.
func Contents(b trail.Buffer) string {
	var messages []string
	for _, values := range b.Messages {
		messages = append(messages, "["+strings.Join(values, ",")+"]")
	}
	return strings.Join(messages, "")
}

// Output spells what a step prints, with an escape for each character that does not show.
func Output(text string) string { return "prints " + strconv.Quote(strings.TrimSuffix(text, "\n")) }

// Example draws a difference sub-trace beside its emulation. The titles name the initial model and the candidate.
func Example(titles [2]string, e *prove.Example) string {
	if e.InCandidate {
		titles[0], titles[1] = titles[1], titles[0]
	}
	from := LeadUp(e)
	names := lifelines(slices.Concat(e.Difference.Steps[from:], e.Emulation.Steps[from:]))
	shown := func(i int, s trail.Step) bool { return i >= from && Tells(s) }
	left, right := chart("Only in "+titles[0], e.Difference, names, e.Start, shown), chart("Emulated in "+titles[1], e.Emulation, names, -1, shown)
	for _, c := range []*diagram.Chart{&left, &right} {
		c.Marks = "the step at which the runs part"
		for i := range c.Steps {
			c.Steps[i].Number = 0 // how the example was reached is not shown
		}
	}
	return diagram.SideBySide(left, right)
}

// Tells reports whether a step tells of the order of moves: it begins one, or it sends or receives.
func Tells(s trail.Step) bool { return !s.Implicit && (!s.Continue || s.Message != nil) }

// LeadUp returns the step from which an example is worth showing: the first send, among the last
// few steps before it, of a message that it receives.
func LeadUp(e *prove.Example) int {
	const reach = 8
	steps := e.Difference.Steps
	for i := max(e.Start-reach, 0); i < e.Start; i++ {
		if sent := steps[i].Message; sent != nil && !sent.Received && slices.ContainsFunc(steps[e.Start:], func(s trail.Step) bool {
			return s.Message != nil && s.Message.ID == sent.ID
		}) {
			return i
		}
	}
	return e.Start
}

func lifelines(steps []trail.Step) []string {
	pids := map[string]int{}
	for _, s := range steps {
		pids[s.Instance] = s.Pid
	}
	names := slices.Sorted(maps.Keys(pids))
	slices.SortStableFunc(names, func(a, b string) int { return pids[a] - pids[b] })
	return names
}

func chart(title string, t *trail.Trail, names []string, marked int, shown func(int, trail.Step) bool) diagram.Chart {
	c := diagram.Chart{Title: title, Lifelines: names}
	for i, s := range t.Steps {
		if !shown(i, s) {
			continue
		}
		row := chartStep(s, slices.Index(names, s.Instance))
		row.Number, row.Marked = s.Number, i == marked || s.Failure.Fault != machine.NoFault
		if last := len(c.Steps) - 1; row.Kind == diagram.Receive && s.Message.Rendezvous && last >= 0 && c.Steps[last].Kind == diagram.Send {
			send := &c.Steps[last]
			send.Kind, send.Partner, send.PartnerText, send.Changes = diagram.Rendezvous, row.Lifeline, row.Text, row.Changes
			continue
		}
		if c.Steps = append(c.Steps, row); t.Cycle != trail.NoCycle && i >= t.Cycle {
			c.Cycle++
		}
	}
	return c
}

func chartStep(s trail.Step, lifeline int) diagram.Step {
	row := diagram.Step{Lifeline: lifeline, Text: s.Text, Changes: Changes(s)}
	if !s.Span.IsZero() {
		at := s.Span.Position()
		row.Where = fmt.Sprintf("%s:%d", filepath.Base(at.File), at.Line)
	}
	if calls := s.Calls(); len(calls) > 0 {
		outermost := calls[len(calls)-1]
		row.Notes = []string{fmt.Sprintf("in %s, line %d", outermost.Name, outermost.Span.Position().Line)}
	}
	if s.Output != "" {
		row.Text = Output(s.Output)
	}
	if m := s.Message; m != nil {
		row.Kind, row.Text, row.Message = diagram.Send, Message(m), m.ID
		if m.Received {
			row.Kind = diagram.Receive
		}
	}
	return row
}

// Effects spells all that a step does which its statement does not say.
func Effects(s trail.Step) (effects []string) {
	if s.Message != nil && Message(s.Message) != strings.ReplaceAll(s.Text, " ", "") {
		effects = append(effects, Message(s.Message))
	}
	effects = append(effects, Changes(s)...)
	if s.Output != "" {
		effects = append(effects, Output(s.Output))
	}
	if s.Failure.Fault != machine.NoFault {
		effects = append(effects, s.Failure.Fault.String())
	}
	return effects
}

// Changes spells the new values that are known, and that the statement does not spell itself.
func Changes(s trail.Step) []string {
	var changes []string
	for _, change := range s.Changes {
		if change.Value != "?" && change.Name+"="+change.Value != strings.ReplaceAll(s.Text, " ", "") {
			changes = append(changes, change.String())
		}
	}
	return changes
}

// Message spells a send or a receive with its real channel and values.
func Message(m *trail.Message) string {
	values := strings.Join(m.Values, ",")
	switch {
	case m.Copied:
		return m.Channel + "?<" + values + ">"
	case m.Received:
		return m.Channel + "?" + values
	case m.Dropped:
		return m.Channel + "!" + values + " (lost)"
	}
	return m.Channel + "!" + values
}

package lsp

import (
	"fmt"
	"strings"

	"github.com/chanopt/chanopt/cmd/internal/lint"
	"github.com/chanopt/chanopt/cmd/internal/picture"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/search/trail"
	"github.com/chanopt/chanopt/internal/search/verify"
	"github.com/chanopt/chanopt/internal/text/source"
)

// How much of a run is told at once. A walk has all the steps.
const (
	mostNotes   = 100
	longestStop = 400 // characters
)

// violation is a run as a row of stops: its steps, and then its end.
type violation struct {
	at      source.Span
	message string
	steps   []trail.Step
	cycle   int
	ending  []source.Note
}

func newViolation(p *model.Property, r verify.Result) *violation {
	v := &violation{at: p.Span.First(), message: p.Name + " fails: " + r.Reason}
	t := r.Trail
	v.steps, v.cycle = t.Statements(0)
	for _, at := range picture.Waiting(t) {
		for _, w := range at.Waits {
			why := w.Why
			if w.For != nil {
				why = strings.TrimPrefix(why+"; waits for "+strings.Join(w.For, ", "), "; ")
			}
			v.ending = append(v.ending, source.Note{Span: w.Span, Message: at.Instance + " waits for ever at " + w.Text + bracketed(why) + calledAt(w.Span)})
		}
	}
	switch {
	case r.At != nil:
		v.at = *r.At
	case p.Kind == model.Deadlock && v.ending != nil:
		v.at = v.ending[0].Span
	}
	end := "at the end"
	switch {
	case v.cycle == len(v.steps):
		end = "in the last state, which repeats forever"
	case v.cycle != trail.NoCycle:
		end = fmt.Sprintf("back to step %d", v.steps[v.cycle].Number-t.OmittedOfCycle)
	}
	v.ending = append(v.ending, source.Note{Span: v.at, Message: p.Name + " fails; " + end + bracketed(lastState(t))})
	return v
}

func lastState(t *trail.Trail) string {
	var parts []string
	for _, variable := range t.Globals {
		parts = append(parts, variable.String())
	}
	for _, b := range t.Channels {
		if len(b.Messages) > 0 {
			parts = append(parts, b.Name+" holds "+picture.Contents(b))
		}
	}
	for _, at := range t.End {
		for _, variable := range at.Locals {
			parts = append(parts, at.Instance+" has "+variable.String())
		}
	}
	return strings.Join(parts, "; ")
}

func bracketed(text string) string {
	if text == "" {
		return ""
	}
	if letters := []rune(text); len(letters) > longestStop {
		text = string(letters[:longestStop]) + "..."
	}
	return "  [" + text + "]"
}

// calledAt says where the inlines are called that a statement stands in.
func calledAt(at source.Span) (calls string) {
	for _, call := range trail.CallsOf(at) {
		if call.Inline {
			calls += ", in " + call.Name + " at " + placeOf(call.Span.Range())
		}
	}
	return calls
}

func (v *violation) stops() int { return len(v.steps) + len(v.ending) }

// stop leaves out a statement that the source spells in the same way, if it is to be shown there.
func (v *violation) stop(i int, inPlace bool) source.Note {
	if i >= len(v.steps) {
		return v.ending[i-len(v.steps)]
	}
	s, repeats := v.steps[i], ""
	if v.cycle != trail.NoCycle && i >= v.cycle {
		repeats = " (repeats forever)"
	}
	text := ": " + s.Text
	if inPlace && s.Text == s.Span.Range().Text() {
		text = ""
	}
	return source.Note{Span: s.Span, Message: fmt.Sprintf("step %d of %d%s, %s%s%s%s",
		s.Number, v.steps[len(v.steps)-1].Number, repeats, s.Instance, text, bracketed(strings.Join(picture.Effects(s), "; ")), calledAt(s.Span))}
}

func (v *violation) diagnostic(withSteps bool) lint.Diagnostic {
	d := lint.Diagnostic{Rule: violationCode, Severity: lint.Error, At: v.at.Range(), Message: v.message}
	for i := max(v.stops()-mostNotes, 0); withSteps && i < v.stops(); i++ {
		d.Notes = append(d.Notes, v.stop(i, false))
	}
	return d
}

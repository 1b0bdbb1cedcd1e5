package cli

import (
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/search/trail"
	"github.com/chanopt/chanopt/internal/text/source"
)

// placeJSON is where something stands in the source.
type placeJSON struct {
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
}

func newPlaceJSON(at source.Span) placeJSON { return placeJSON(at.Position()) }

type runJSON struct {
	In             string     `json:"in,omitempty"` // initial or candidate
	Steps          []stepJSON `json:"steps"`
	Cycle          *int       `json:"cycle,omitempty"` // the first step that repeats
	Omitted        int        `json:"omitted_steps,omitempty"`
	OmittedOfCycle int        `json:"omitted_cycle_steps,omitempty"`
	End            *endJSON   `json:"end,omitempty"`
}

type stepJSON struct {
	Number    int    `json:"number"`
	Process   string `json:"process"`
	Statement string `json:"statement"`
	placeJSON
	Channel string     `json:"channel,omitempty"`
	Message []string   `json:"message,omitempty"`
	Changes []string   `json:"changes,omitempty"`
	Output  string     `json:"output,omitempty"`
	Failure string     `json:"failure,omitempty"`
	Calls   []callJSON `json:"calls,omitempty"`
}

func sideName(inCandidate bool) string {
	if inCandidate {
		return "candidate"
	}
	return "initial"
}

func newRunJSON(in string, t *trail.Trail, from int) *runJSON {
	if t == nil {
		return nil
	}
	steps, cycle := t.Statements(from)
	run := &runJSON{In: in, Steps: make([]stepJSON, 0, len(steps)), Omitted: t.Omitted, OmittedOfCycle: t.OmittedOfCycle}
	if cycle != trail.NoCycle {
		run.Cycle = &cycle
	}
	for _, s := range steps {
		step := stepJSON{
			Number: s.Number, Process: s.Instance, Statement: s.Text, placeJSON: newPlaceJSON(s.Span),
			Changes: s.Assignments(), Output: s.Output, Calls: newCallsJSON(s.Span),
		}
		if s.Failure.Fault != machine.NoFault {
			step.Failure = s.Failure.Fault.String()
		}
		if s.Message != nil {
			step.Channel, step.Message = s.Message.Channel, s.Message.Values
		}
		run.Steps = append(run.Steps, step)
	}
	return run
}

type exampleJSON struct {
	Difference *runJSON `json:"difference"`
	Emulation  *runJSON `json:"emulation"`
}

func newExampleJSON(e *prove.Example) *exampleJSON {
	if e == nil {
		return nil
	}
	return &exampleJSON{newRunJSON(sideName(e.InCandidate), e.Difference, e.Start), newRunJSON(sideName(!e.InCandidate), e.Emulation, e.Start)}
}

type answerJSON struct {
	Name   string       `json:"name"`
	Result prove.Result `json:"result"`
	Method prove.Method `json:"method"`
	Nodes  int          `json:"nodes"`
	Reason string       `json:"reason"`
	Run    *runJSON     `json:"run,omitempty"`
	// ViolationsAreReal is the half of preservation that --hunt proves.
	ViolationsAreReal bool `json:"violations_are_real,omitempty"`
}

func newAnswersJSON(answers []prove.Answer) []answerJSON {
	list := []answerJSON{}
	for _, a := range answers {
		list = append(list, answerJSON{a.Property, a.Result, a.Method, a.Nodes, a.Reason, newRunJSON(sideName(a.RunInCandidate), a.Run, 0), false})
	}
	return list
}

// orEmpty makes a nil slice an empty list in JSON.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

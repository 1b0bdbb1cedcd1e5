package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/chanopt/chanopt/internal/handle"
	"github.com/chanopt/chanopt/internal/picture"
	"github.com/chanopt/chanopt/internal/prove"
	"github.com/chanopt/chanopt/internal/report"
	"github.com/chanopt/chanopt/internal/topology"
	"github.com/chanopt/chanopt/internal/transit"
)

// glance is how much of a message automaton is built for an answer that did not ask for one.
var glance = transit.Options{MaxNodes: 2000, MaxSteps: 100_000}

// The pictures of a comparison.
const (
	drawTopology = "topology"
	drawAutomata = "automata"
	drawTrace    = "trace"
)

// showFlags say how to show a comparison.
type showFlags struct {
	draw   choice
	report string
}

func (f *showFlags) add(command *cobra.Command, pictures ...string) {
	f.draw = newChoice(pictures...)
	command.Flags().Var(&f.draw, "draw", "what --graph draws")
	command.Flags().StringVar(&f.report, "report", "", "write the whole answer as one page to `FILE.html`")
}

// evidence is what shows how two structures differ.
type evidence struct {
	names    [2]string
	request  prove.Request
	answers  []prove.Answer
	example  *prove.Example
	automata [2]*transit.Automaton // nil if they were not built
}

// findExample looks for one where a proof has had to get round a difference.
func (e *evidence) findExample(ctx context.Context) {
	if slices.ContainsFunc(e.answers, func(a prove.Answer) bool { return a.Method == prove.Reorder || a.Method == prove.Effect }) {
		e.example = prove.FindExample(ctx, e.request)
	}
}

func (e *evidence) buildAutomata(ctx context.Context, limits transit.Options) {
	e.automata, _ = handle.NewComparison(e.request, nil).Automata(ctx, limits)
}

// messageStates returns the sizes of the automata, if both are whole.
func (e *evidence) messageStates() (sizes [2]int, known bool) {
	for side, a := range e.automata {
		if a == nil || shortfall(a) != "" {
			return sizes, false
		}
		sizes[side] = len(a.States)
	}
	return sizes, true
}

// picture returns one kind of picture, or "" if there is none.
func (e *evidence) picture(kind string) string {
	switch {
	case kind == drawTopology && e.request.Initial != nil:
		return picture.BeforeAndAfter(e.names, [2]*topology.Topology{topology.Of(e.request.Initial.Survey), topology.Of(e.request.Candidate.Survey)})
	case kind == drawAutomata && e.automata[0] != nil:
		return picture.Automata(e.names, e.automata)
	case kind != drawTrace:
		return ""
	}
	for _, a := range e.answers {
		if a.Run != nil {
			return picture.Run(e.runTitle(a), a.Run, "")
		}
	}
	if e.example == nil {
		return ""
	}
	return picture.Example(e.names, e.example)
}

func (e *evidence) runTitle(a prove.Answer) string {
	name := e.names[0]
	if a.RunInCandidate {
		name = e.names[1]
	}
	return "How " + a.Property + " fails, only in " + name
}

func (e *evidence) figures() []figure {
	return []figure{
		{"Who uses which channel", e.picture(drawTopology)},
		{"The difference as a message sequence chart", e.picture(drawTrace)},
		{"The message automata", e.picture(drawAutomata)},
	}
}

var resultTones = map[prove.Result]report.Tone{prove.Preserved: report.Good, prove.NotPreserved: report.Bad, prove.Unknown: report.Caution}

func resultWord(a prove.Answer, preserved string) string {
	if a.Result == prove.Preserved {
		return preserved
	}
	return string(a.Result)
}

// answerSection puts the properties with the same answer together. preserved is its word for that result.
func answerSection(answers []prove.Answer, preserved string) report.Section {
	s := report.Section{Title: "Properties", Evident: true}
	for i, a := range answers {
		alike := func(b prove.Answer) bool { return a.Result == b.Result && a.Reason == b.Reason }
		if slices.IndexFunc(answers, alike) < i {
			continue
		}
		var names []string
		for _, b := range answers[i:] {
			if alike(b) {
				names = append(names, b.Property)
			}
		}
		s.AddToned(resultTones[a.Result], resultWord(a, preserved), strings.Join(names, ", "))
		s.Add("", a.Reason)
	}
	return s
}

// proofSection lists each property's proof, for a report.
func proofSection(answers []prove.Answer, preserved string) report.Section {
	s := report.Section{Title: "Each property's proof"}
	for _, a := range answers {
		s.AddToned(resultTones[a.Result], resultWord(a, preserved), a.Property, string(a.Method), counted(a.Nodes, "node"))
	}
	return s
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

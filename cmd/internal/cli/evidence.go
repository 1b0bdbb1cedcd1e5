package cli

import (
	"context"
	"slices"

	"github.com/chanopt/chanopt/cmd/internal/picture"
	"github.com/chanopt/chanopt/internal/analysis/topology"
	"github.com/chanopt/chanopt/internal/engine/result"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/search/transit"
)

// glance is how much of a message automaton is built for an answer that did not ask for one.
var glance = transit.Options{MaxNodes: 2000, MaxSteps: 100_000}

// The pictures of a comparison.
const (
	drawTopology = "topology"
	drawAutomata = "automata"
	drawTrace    = "trace"
)

// evidence is what shows how two structures differ.
type evidence struct {
	result.Comparison
	names    [2]string
	example  *prove.Example
	automata [2]*transit.Automaton // nil if they were not built
}

// findExample looks for one where a proof has had to get round a difference.
func (e *evidence) findExample(ctx context.Context) {
	if e.Edits == nil && slices.ContainsFunc(e.Answers, func(a prove.Answer) bool { return a.Method == prove.Reorder || a.Method == prove.Effect }) {
		e.example = prove.FindExample(ctx, e.Request)
	}
}

func (e *evidence) buildAutomata(ctx context.Context, limits transit.Options) {
	e.automata, _ = e.Automata(ctx, limits)
}

// messageStates returns the sizes of the automata, if both are whole.
func (e *evidence) messageStates() (sizes [2]int, known bool) {
	for side, a := range e.automata {
		if a == nil || result.Shortfall(a) != "" {
			return sizes, false
		}
		sizes[side] = len(a.States)
	}
	return sizes, true
}

// picture returns one kind of picture, or "" if there is none.
func (e *evidence) picture(kind string) string {
	switch {
	case kind == drawTopology && e.HasModels():
		return picture.BeforeAndAfter(e.names, [2]*topology.Topology{topology.Of(e.Request.Initial.Survey), topology.Of(e.Request.Candidate.Survey)})
	case kind == drawAutomata && e.automata[0] != nil:
		return picture.Automata(e.names, e.automata)
	case kind != drawTrace:
		return ""
	}
	for _, a := range e.Answers {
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
	return "A violation of " + a.Property + ", only in " + name
}

func (e *evidence) figures() []figure {
	return []figure{
		{"Who uses which channel", e.picture(drawTopology)},
		{"The difference as a message sequence chart", e.picture(drawTrace)},
		{"The message automata", e.picture(drawAutomata)},
	}
}

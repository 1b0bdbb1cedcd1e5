package cli

import (
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/search/cost"
	"github.com/chanopt/chanopt/internal/search/transit"
)

type comparisonJSON struct {
	Properties    []answerJSON `json:"properties"`
	MessageStates []int        `json:"message_states,omitempty"`
	// Smaller is an estimate: initial, candidate, neither or unknown.
	Smaller        string          `json:"smaller"`
	EstimatedRatio float64         `json:"estimated_ratio,omitempty"`
	Example        *exampleJSON    `json:"example,omitempty"`
	Traces         *[]subTraceJSON `json:"traces,omitempty"`
	TracesComplete *bool           `json:"traces_complete,omitempty"`
	Edits          []editJSON      `json:"edits,omitempty"`
}

type editJSON struct {
	Kind string `json:"kind"`
	Text string `json:"text"`
	placeJSON
	Undone bool `json:"undone"`
	Proved bool `json:"proved"`
}

type subTraceJSON struct {
	In         string           `json:"in"`
	From       []string         `json:"from"`
	To         []string         `json:"to"`
	Difference []string         `json:"difference"`
	Emulation  []string         `json:"emulation"`
	Likeness   transit.Likeness `json:"likeness"`
}

func (c *comparison) json() comparisonJSON {
	j := comparisonJSON{Properties: newAnswersJSON(c.Answers), Smaller: "unknown", Example: newExampleJSON(c.example)}
	for _, e := range c.Edits {
		j.Edits = append(j.Edits, editJSON{string(e.Kind), e.Text, newPlaceJSON(e.At), e.Undone, e.Proved})
	}
	for i, a := range c.Answers { // as suggest has it
		if a.Result == prove.ViolationsAreReal {
			j.Properties[i].Result, j.Properties[i].ViolationsAreReal = prove.Unknown, true
		}
	}
	if states, known := c.messageStates(); known {
		j.MessageStates = states[:]
	}
	if side := c.smaller(); side >= 0 {
		j.Smaller, j.EstimatedRatio = sideName(side == 1), 1/c.cost.Ratio
	} else if c.cost != nil && c.cost.Verdict == cost.Same {
		j.Smaller, j.EstimatedRatio = "neither", 1
	}
	if c.differences == nil {
		return j
	}
	j.Traces, j.TracesComplete = &[]subTraceJSON{}, new(c.subTraceShortfall() == "")
	for _, t := range c.differences.SubTraces {
		states := c.automata[t.Side].States
		*j.Traces = append(*j.Traces, subTraceJSON{
			sideName(t.Side == 1), states[t.Path[0].From], states[t.Path[len(t.Path)-1].To], transit.Labels(t.Path), transit.Labels(t.Emulation), t.Likeness,
		})
	}
	return j
}

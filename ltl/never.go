package ltl

import (
	"fmt"
	"strings"
)

// Spin does not let these tests be negated, and has a word for each negation instead.
var negations = strings.NewReplacer("!empty(", "nempty(", "!nempty(", "empty(", "!full(", "nfull(", "!nfull(", "full(")

// NeverClaim returns the automaton as a never claim for Spin.
func (a *Automaton) NeverClaim() string {
	automaton := a.claim.Automaton
	var text strings.Builder
	text.WriteString("never {\n")
	for i, state := range automaton.States { // the initial state is the first
		if i == automaton.Sink {
			continue
		}
		fmt.Fprintf(&text, "%s:\n\tif\n", a.label(i))
		for _, e := range state.Edges {
			cond := e.Cond.Format(func(atom int) string { return a.claim.Names[atom] })
			fmt.Fprintf(&text, "\t:: %s -> goto %s\n", negations.Replace(cond), a.label(e.To))
		}
		if len(state.Edges) == 0 {
			text.WriteString("\t:: false\n")
		}
		text.WriteString("\tfi;\n")
	}
	if automaton.Sink >= 0 {
		fmt.Fprintf(&text, "%s:\n\tskip\n", a.label(automaton.Sink))
	}
	return text.String() + "}\n"
}

func (a *Automaton) label(state int) string {
	switch {
	case state == a.claim.Automaton.Sink:
		return "accept_all"
	case a.Accepting(state):
		return fmt.Sprint("accept_S", state)
	default:
		return fmt.Sprint("T0_S", state)
	}
}

package families

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// Starving returns a model in which weak fairness decides whether some process gets its turn, for
// the reductions of verify. Few statements touch the same things, so that stubborn sets are found.
func Starving(r *rand.Rand) string {
	shared := [][]string{
		{"c!1", "c?_"}, {"c!1", "c?_", "c!0", "c?1"}, {"d!1", "d?_"}, {"r!1", "r?_"}, {"r!1", "r?_", "x == 0"}, {"x = 1", "x = 0", "x == 1", "x == 0"},
		{"x = 1", "x = 0", "x == 1", "x == 0"}, {"timeout", "x == 1"}, {"nempty(c)", "c!1", "c?_"},
	}
	words := slices.Concat(pick(r, shared...), pick(r, shared...))
	simple := func() string {
		if oneIn(r, 4) {
			return pick(r, "own = 0", "own = 1", "own = 1 - own", "skip")
		}
		return pick(r, words...)
	}
	statement := func() string {
		switch r.IntN(8) {
		case 0, 1:
			return fmt.Sprintf("if :: %s :: %s fi", simple(), simple())
		case 2:
			return fmt.Sprintf("atomic { %s; %s }", simple(), pick(r, "x = 0", "x = 1", "own = 0", simple()))
		}
		return simple()
	}
	sequence := func() string {
		statements := make([]string, 1+r.IntN(3))
		for i := range statements {
			statements[i] = statement()
		}
		return strings.Join(statements, "; ")
	}
	var text strings.Builder
	fmt.Fprintf(&text, "bit x, y; chan c = [%d] of { bit }; chan d = [1] of { bit }; chan r = [0] of { bit };\n", 1+r.IntN(2))
	start := ""
	if oneIn(r, 6) {
		start = "run Brief(); "
		fmt.Fprintf(&text, "proctype Brief() { bit own; %s }\n", sequence())
	}
	waits, property := statement(), pick(r, "ltl f { []<> y }", "ltl f { <> y }", "ltl f { [] (!y -> <> y) }", "")
	goal := "y = 1; y = 0"
	if property == "" {
		goal = "progress: y = 1"
	}
	fmt.Fprintf(&text, "active [%d] proctype Waiting() { bit own; %sdo :: %s; %s od }\n", pick(r, 1, 1, 1, 2), start, waits, goal)
	for i := range 1 + r.IntN(3) {
		body := fmt.Sprintf("do :: %s od", sequence())
		if oneIn(r, 5) {
			body = pick(r, sequence(), fmt.Sprintf("do :: %s :: %s od", sequence(), sequence()), fmt.Sprintf("do :: %s :: break od", sequence()))
		}
		fmt.Fprintf(&text, "active [%d] proctype P%d() { bit own; %s }\n", pick(r, 1, 1, 1, 1, 2), i, body)
	}
	return text.String() + property + "\n"
}

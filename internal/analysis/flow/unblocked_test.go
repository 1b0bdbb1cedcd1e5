package flow_test

import (
	"testing"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/meaning/load"
)

func TestUnblocked(t *testing.T) {
	// The question is about the last send or receive.
	for body, want := range map[string]bool{
		"atomic { nempty(c) -> x++; c?x }":                     true,
		"atomic { x > 0 && len(c) < 2 -> c!x }":                true,
		"atomic { c?[1] || d?[2] -> if :: c?1 :: d?2 fi }":     true,
		"atomic { nempty(c) && nfull(d) -> c?x; d!x }":         true,
		"atomic { len(c) < 3 -> c!x }":                         false,
		"atomic { nempty(c) -> c?1 }":                          false,
		"atomic { c??[1] -> c?1 }":                             false,
		"atomic { nempty(c) || x > 0 -> c?x }":                 false,
		"atomic { nfull(c) -> c!1; c!2 }":                      false,
		"atomic { nempty(c) -> d?x; c?x }":                     false,
		"atomic { nempty(e[x]) -> x = 1; e[x]?_ }":             false,
		"atomic { c?[eval(x)] -> x++; c?eval(x) }":             false,
		"atomic { if :: nempty(c) :: skip fi; c?x }":           false,
		"nempty(c); atomic { x++; c?x }":                       false,
		"goto mid; atomic { nempty(c) -> x++; mid: x++; c?x }": false,
		"atomic { c?[2] && nfull(c) -> c!!1; c?2 }":            false,
	} {
		_, program, err := load.Text("m.pml", "chan c = [2] of { byte }; chan d = [2] of { byte }; chan e[2] = [2] of { byte };\n"+
			"active proctype p() { byte x; "+body+" }\nactive proctype q() { c!1 }", load.Options{})
		if err != nil {
			t.Fatal(err)
		}
		s, err := flow.NewSurvey(t.Context(), program)
		if err != nil {
			t.Fatal(err)
		}
		var last *flow.Site
		for _, u := range flow.SitesIn(program.Proctypes[0]) {
			if !u.Looks() && (last == nil || u.Span().Range().Start > last.Span().Range().Start) {
				last = u
			}
		}
		if got := s.Unblocked(nil)[last.Edge.From]; got != want {
			t.Errorf("%s: got %v", body, got)
		}
	}
}

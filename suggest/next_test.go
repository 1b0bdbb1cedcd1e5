package suggest_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chanopt/chanopt/parser"
	"github.com/chanopt/chanopt/suggest"
)

// nextFor alters nothing, so that the forecast is of the text itself.
func nextFor(t *testing.T, text string, o suggest.Options) *suggest.Recommendation {
	t.Helper()
	model, _ := load(t, text, parser.Options{})
	o.NextStep, o.Only = true, []suggest.Kind{suggest.Drop}
	r, err := suggest.Suggest(t.Context(), model, o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestForecastOfASmallModel(t *testing.T) {
	const counter = "byte n;\nactive proctype P() { do :: n < 9 -> n++ :: else -> break od; assert(n == 9) }\n"
	for _, c := range []struct {
		text    string
		options suggest.Options
		want    string
	}{
		{counter, suggest.Options{}, "finishes -run -DSAFETY -A; finishes -run -DSAFETY -E"},
		{strings.Replace(counter, "== 9", "== 8", 1), suggest.Options{}, "finishes -run -DSAFETY -A; error -run -DSAFETY -E"},
		{strings.Replace(counter, "assert(n == 9)", "n == 8", 1), suggest.Options{Lossy: true}, "error -m -run -DSAFETY -A; finishes -m -run -DSAFETY -E"},
		{counter + "ltl low { [] (n < 5) }", suggest.Options{Properties: []string{"assertions", "low"}}, "finishes -run -DSAFETY -DNOCLAIM -E; error -run -a -ltl low"},
		{counter + "ltl high { <> (n > 5) }", suggest.Options{Properties: []string{"high"}, Fair: true}, "finishes -run -m1000000 -f -a -ltl high"},
		{counter + "init { c_code { f(); } }", suggest.Options{Properties: []string{"deadlock"}}, "unknown"},
	} {
		r := nextFor(t, c.text, c.options)
		var got []string
		for _, check := range r.Checks() {
			got = append(got, fmt.Sprint(check.Outlook, " ", strings.Join(check.Flags, " ")))
		}
		if !strings.HasPrefix(strings.Join(got, "; "), c.want) || r.Bulk() != nil {
			t.Errorf("got %q and %v, want %q", got, r.Bulk(), c.want)
		}
	}
}

func TestForecastOfABigModel(t *testing.T) {
	// Spin stores every board, and verify sees that none of them matters.
	r := nextFor(t, `bit turn;
byte board[40];
active proctype P() { byte i; do :: i = (i + 1) % 40 :: board[i] = (board[i] + 1) % 3; printf("%d", board[i]) :: turn = !turn od }`, suggest.Options{Properties: []string{"deadlock"}})
	if c := r.Checks()[0]; c.Outlook != suggest.Unlikely || c.Verdict != "holds" || !slices.Contains(c.Flags, "-DMEMLIM=2048") {
		t.Errorf("got %+v", c)
	}
	if bulk := r.Bulk(); len(bulk) < 2 || bulk[0].Name != "board" || bulk[0].At.Line != 2 || bulk[1].Name != "P.i" || bulk[1].Values != 40 {
		t.Errorf("got %+v", bulk)
	}
}

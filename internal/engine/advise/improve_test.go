package advise_test

import (
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/engine/advise"
)

// Spin may miss an error of this model, since it does not try every order of deaths. The first
// searches for one stop short of the end of the count.
const doubted = `int n; byte alive
proctype Q() { skip }
proctype P() { do :: atomic { n < 310000 -> n++ } :: atomic { n == 310000 -> break } od; LAST }
init { byte x; run Q(); run Q(); alive = _nr_pr; select(x : 1 .. 2); atomic { alive + x > 0; n = 0 }; run P() }`

func TestDoubtAboutALargeModelWaitsForTheResult(t *testing.T) {
	for last, alters := range map[string]bool{"skip": true, "false": false} {
		options := advise.Options{Properties: []string{"deadlock"}, Only: []advise.Kind{"reset"}}
		advice := suggest(t, read(t, strings.Replace(doubted, "LAST", last, 1)), options)
		if got := summary(advice.Alterations); (got != "") != alters {
			t.Errorf("ending in %s: got %q", last, got)
		}
	}
}

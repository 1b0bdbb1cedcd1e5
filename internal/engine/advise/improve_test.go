package advise_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/dev/testenv"
	"github.com/chanopt/chanopt/internal/engine/advise"
	"github.com/chanopt/chanopt/internal/search/pan"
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

func TestHardFamiliesComeNearTheBestKnown(t *testing.T) {
	smallest := map[string]bool{}
	for _, row := range testenv.Table(t, testenv.Testdata("models", "hard", "best.tsv")) {
		if smallest[row["model"]] {
			continue
		}
		smallest[row["model"]] = true
		advice := suggest(t, open(t, testenv.Testdata("models", "hard", row["model"]+".pml"), "N="+row["n"]), advise.Options{})
		count, err := pan.Count(t.Context(), advice.Result.Program, nil, pan.Options{})
		if best, _ := strconv.ParseInt(row["states_best"], 10, 64); err != nil || count.States > 2*best {
			t.Errorf("%s: %d states with %s; the best known is %d (%v)", row["model"], count.States, summary(advice.Alterations), best, err)
		}
	}
}

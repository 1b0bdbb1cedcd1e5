package soundness_test

import (
	"cmp"
	"errors"
	"path/filepath"
	"testing"

	"github.com/chanopt/chanopt/internal/analysis/rules"
	"github.com/chanopt/chanopt/internal/check/step"
	"github.com/chanopt/chanopt/internal/proof/prove"
)

// caughtBy has the rules that the checker enforces as a part of another condition.
var caughtBy = map[rules.Rule]string{
	rules.AskingTests: "R1", rules.Readiness: "R1", rules.FailuresToo: "R1", rules.SafeHints: "no-alternative", rules.WatchedMessages: "search",
	rules.AcceptingEmulated: "verdict", rules.SameOutcome: "verdict", rules.NoFairEffect: "verdict",
}

func TestTheCheckerCatchesAProverThatIgnoresARule(t *testing.T) {
	for rule := range rules.Count {
		t.Run(rule.String(), func(t *testing.T) {
			rejections := ignoring(t, rule)
			if len(rejections) == 0 {
				t.Fatal("no wrong answer to certify")
			}
			want, named := cmp.Or(caughtBy[rule], rule.String()), false
			for _, err := range rejections {
				r, is := errors.AsType[*step.Rejection](err)
				if !is {
					t.Fatalf("got %v, want a rejection", err)
				}
				named = named || r.Condition == want
			}
			if !named {
				t.Errorf("got %v, want condition %s", rejections, want)
			}
		})
	}
}

// ignoring returns what the checker says of each wrong answer that the witness of a rule gets without it.
func ignoring(t *testing.T, rule rules.Rule) (said []error) {
	t.Helper()
	if trap, found := spinTraps[rule]; found {
		w, err := trap.pair.Written(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		w.Properties, w.Fair, w.Rounds, w.Ignored = []string{trap.search.Property}, trap.search.Fair, 1, rules.Ignore(rule)
		w.Methods = []prove.Method{cmp.Or(trap.method, prove.Reorder)}
		answers, _ := prove.Compare(t.Context(), w.Request)
		return []error{w.Check(t.Context(), answers, trap.search.Property)}
	}
	trial := trialOf(t, filepath.Join("testdata", "rules", rule.String()+".pair"))
	q, _ := trial.Needs(t.Context(), rule)
	for _, checked := range trial.Certify(t.Context(), q) {
		said = append(said, checked.Rejected)
	}
	return said
}

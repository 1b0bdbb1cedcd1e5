package soundness_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/analysis/rules"
	"github.com/chanopt/chanopt/internal/dev/soundness"
	"github.com/chanopt/chanopt/internal/proof/prove"
)

func trialOf(t *testing.T, path string) *soundness.Trial {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	trial, err := soundness.NewTrial(t.Context(), soundness.Pair(text))
	if err != nil {
		t.Fatal(err)
	}
	return trial
}

func wantRightAnswers(t *testing.T, trial *soundness.Trial) {
	t.Helper()
	if !trial.Differs() {
		t.Error("every property is preserved, so the pair is no trap")
	}
	for _, q := range soundness.Questions() {
		for _, q.Traps = range []bool{false, true} {
			if j, err := trial.Ask(t.Context(), q); j.Wrong != "" {
				t.Error(j.Wrong)
			} else if err != nil && !strings.Contains(err.Error(), "differ in more than") {
				t.Error(err)
			}
		}
	}
	if err := trial.CheckFootprints(t.Context()); err != nil {
		t.Error(err)
	}
	if _, err := trial.CheckStubbornSets(0); err != nil {
		t.Error(err)
	}
}

func TestEveryRuleIsNeeded(t *testing.T) {
	for rule := range rules.Count {
		t.Run(rule.String(), func(t *testing.T) {
			if trap, found := spinTraps[rule]; found {
				trap.wantRuleNeeded(t, rule)
				return
			}
			trial := trialOf(t, filepath.Join("testdata", "rules", rule.String()+".pair"))
			wantRightAnswers(t, trial)
			if _, needed := trial.Needs(t.Context(), rule); !needed {
				t.Error("the answers are right without the rule too")
			}
		})
	}
}

func TestKeptTrapsGetRightAnswers(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join("testdata", "faults", "*.pair"))
	if err != nil || len(paths) == 0 {
		t.Fatal("no pairs", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) { wantRightAnswers(t, trialOf(t, path)) })
	}
}

func TestAClaimThatSteersTheModelIsNotProved(t *testing.T) {
	const pair soundness.Pair = `// resize 1 c
byte go, done;
chan c = [2] of { byte };
active proctype P() { go == 1; c!1; c!1; done = 1 }
never steering { go = 1; do :: done == 1 -> break :: else od }`
	request, err := pair.Request(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	request.Properties, request.Rounds = []string{"steering"}, 1
	if answers, err := prove.Compare(t.Context(), request); err != nil || answers[0].Result == prove.Preserved {
		t.Errorf("got %v, %v", answers, err)
	}
}

func TestGeneratedPairs(t *testing.T) {
	var c soundness.Campaign
	seed := uint64(0)
	c.OnTrial = func(trial *soundness.Trial) {
		if c.Pairs%6 == 0 {
			c.Check(t.Context(), seed, trial)
		}
		if c.Pairs%15 == 0 {
			c.CheckCertificates(t.Context(), seed, trial)
		}
	}
	for ; c.Pairs < 500; seed++ {
		c.Run(t.Context(), seed)
	}
	for _, failure := range c.Failures {
		t.Error(failure)
	}
	t.Log(&c)
	if c.Invalid > c.Pairs/5 || c.Differing < c.Pairs/10 || c.Varied < c.Pairs/10 {
		t.Error("too few of the pairs are of use")
	}
	if c.Caught == 0 || c.Certified < 4*len(c.Uncertified) {
		t.Error("too few certificates are rejected or accepted")
	}
	for _, method := range prove.AllMethods() {
		if c.Properties.Proved[method] == 0 {
			t.Errorf("%s proves nothing, so it cannot be wrong", method)
		}
	}
}

func TestTheCheckerRefutesSetsThatBreakARule(t *testing.T) {
	for _, rule := range []rules.Rule{rules.Independence, rules.StaysPut, rules.AskingTests, rules.Readiness} {
		trial := trialOf(t, filepath.Join("testdata", "rules", rule.String()+".pair"))
		if _, err := trial.CheckStubbornSets(rules.Ignore(rule)); err == nil {
			t.Errorf("without %v, every set passes", rule)
		}
	}
}

func TestTheCheckerAcceptsASendThatMeetsAnError(t *testing.T) {
	for _, pair := range []soundness.Pair{
		`// resize 0 post
chan post = [1] of { bit }; chan spare = [1] of { bit };
active proctype P() { chan unset; unset?_ }
active proctype Q() { post!1 }`,
		`// resize 0 own
chan post = [1] of { chan };
active proctype P() { chan unset; unset?_ }
active proctype Q() { chan own = [2] of { byte }; post!own; own?_ }
active proctype R() { chan reply; post?reply; reply!2 }`,
	} {
		trial, err := soundness.NewTrial(t.Context(), pair)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := trial.CheckStubbornSets(0); err != nil {
			t.Error(err)
		}
	}
}

func TestShrinkKeepsOnlyWhatIsNeeded(t *testing.T) {
	const pair = "byte x;\ninit {\n\tx = $1$2$\n\tif\n\t\t::\n\t\t\tskip\n\t\t::\n\t\t\tatomic {\n\t\t\t\tx = $3$4$\n\t\t\t}\n\tfi\n}\n"
	got := soundness.Shrink(pair, func(p soundness.Pair) bool {
		_, err := p.Request(t.Context())
		return err == nil && strings.Contains(p.Text(1), "x = 4")
	})
	if want := "byte x;\ninit {\n\tx = $3$4$\n}\n"; string(got) != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

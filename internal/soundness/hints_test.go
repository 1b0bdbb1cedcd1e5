package soundness_test

import (
	"testing"

	"github.com/chanopt/chanopt/internal/prove"
	"github.com/chanopt/chanopt/internal/rules"
	"github.com/chanopt/chanopt/internal/soundness"
	"github.com/chanopt/chanopt/internal/spin"
	"github.com/chanopt/chanopt/internal/testenv"
)

// hiddenElse has an xs that is true, and that makes Spin's reduction skip the else.
const hiddenElse soundness.Pair = `
chan c = [1] of { byte };
active proctype Reader() { if :: atomic { c?_ } :: else -> assert(false) fi }
active proctype Writer() { $$xs c;$ c!1 }
`

// wantHintsJudged asks the real Spin, as an xs changes nothing but what its reduction finds.
func wantHintsJudged(t *testing.T) {
	t.Helper()
	request, err := hiddenElse.Request(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	request.Properties, request.Rounds = []string{spin.Assertions}, 1
	for ignored, want := range map[rules.Ignored]prove.Result{0: prove.Unknown, rules.Ignore(rules.SafeHints): prove.Preserved} {
		request.Ignored = ignored
		if answers, err := prove.Compare(t.Context(), request); err != nil || answers[0].Result != want {
			t.Errorf("ignoring %b: got %v, %v; want %s", ignored, answers, err, want)
		}
	}
	testenv.NeedSpin(t)
	for side, want := range []spin.Verdict{spin.Fails, spin.Holds} {
		m := spin.Model{Text: []byte(hiddenElse.Text(side)), Preprocessed: true}
		results, err := spin.Verify(t.Context(), m, spin.Options{Compiler: spin.QuickestCompiler()}, spin.Assertions)
		if err != nil || results[0].Verdict != want {
			t.Errorf("side %d: Spin says %v, %v; want %v", side, results, err, want)
		}
	}
}

package resolve_test

import (
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/dev/testenv"
	"github.com/chanopt/chanopt/internal/meaning/load"
	"github.com/chanopt/chanopt/internal/search/verify"
	"github.com/chanopt/chanopt/internal/spin"
)

func withFormula(block string) string {
	return "byte x; chan c = [1] of { bit }; ltl " + block + " active proctype P() { x = 1 }\n"
}

var oddFormulas = []struct {
	block, said string
	refused     bool
	verdict     verify.Verdict
}{
	{"{ [] x == 1 }", "write `[] (x == 1)`", false, verify.Unknown},
	{"{ [] <> x + 1 == 2 }", "write `[] <> (x + 1 == 2)`", false, verify.Unknown},
	{"{ 1 == (<> x) }", "is not a value", false, verify.Unknown},
	{"{ [] ((x U x) == 1) }", "is not a value", false, verify.Unknown},
	{"{ [] ((x -> x > 1) == 1) }", "", false, verify.Fails},
	{"{ [] empty(c) }", "`len(c) == 0`", true, verify.Holds},
	{"{ <> (x < -1) }", "`<->`", true, verify.Fails},
	{"P { <> x }", "name of the proctype", true, verify.Holds},
}

func TestAnOddFormulaCostsOnlyItself(t *testing.T) {
	for _, c := range oddFormulas {
		_, p, err := load.Text("m.pml", withFormula(c.block), load.Options{})
		if err != nil {
			t.Fatal(c.block, err)
		}
		formula := p.Properties[len(p.Properties)-1]
		if got := formula.Caveat; (got == nil) != (c.said == "") || got != nil && (!strings.Contains(got.Reason, c.said) || got.Refused != c.refused) {
			t.Errorf("%s: the caveat is %+v", c.block, got)
		}
		if got := verify.Check(t.Context(), p, formula, verify.Options{Jobs: 1}); got.Verdict != c.verdict || len(p.Caveats) > 0 {
			t.Errorf("%s: got %s, want %s; the model's caveats are %v", c.block, got.Verdict, c.verdict, p.Caveats)
		}
	}
	if _, _, err := load.Text("m.pml", withFormula("{ x }"), load.Options{Formulas: []string{"[] x == 1"}}); err == nil {
		t.Error("a constant is taken from outside the model")
	}
}

func TestSpinRefusesTheFormulasThatWeSayItDoes(t *testing.T) {
	testenv.NeedSpin(t)
	for _, c := range oddFormulas {
		if err := spin.Accepts(t.Context(), spin.Model{Text: []byte(withFormula(c.block))}); (err != nil) != c.refused {
			t.Errorf("%s: Spin says %v", c.block, err)
		}
	}
}

func TestWhatSpinGetsWrongHasACaveat(t *testing.T) {
	for src, said := range map[string]string{
		key + "init { d!k; d??eval(k) }":              "puts back only the first field",
		"init { skip; byte a[2] = { 5 }; a[1] == 5 }": "only element 0",
		"proctype P(byte char) { skip }":              "keyword of C",
		"byte _vsz":                                   "name of the verifier",
		"init { byte _t }":                            "name of the verifier",
		"byte EOF":                                    "macro",
		"typedef State { bit b }":                     "name of the verifier",
	} {
		_, p, err := load.Text("m.pml", src, load.Options{})
		if err != nil || len(p.Caveats) != 1 || !strings.Contains(p.Caveats[0].Reason, said) {
			t.Errorf("%s: %v, %+v", src, err, p)
		}
	}
}

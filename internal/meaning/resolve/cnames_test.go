package resolve_test

import (
	"testing"

	"github.com/chanopt/chanopt/internal/dev/testenv"
	"github.com/chanopt/chanopt/internal/meaning/load"
	"github.com/chanopt/chanopt/internal/spin"
)

func TestANameIsRefusedJustIfTheVerifierDoesNotCompile(t *testing.T) {
	testenv.NeedSpin(t)
	testenv.Need(t, "tcc")
	const rest = "; chan c = [1] of { bit }; active proctype ort() { c!1 } init { c?_; "
	for _, src := range []string{
		"byte rand" + rest + "rand }",
		"byte Port" + rest + "Port }",
		"byte Pinit" + rest + "Pinit }",
		"byte Air1" + rest + "Air1 }",
		"typedef P1 { bit b }; P1 v" + rest + "v.b }",
		"typedef Q1 { bit b }; Q1 v" + rest + "v.b }",
		"typedef Q2 { bit b }; typedef P3 { bit b }; Q2 v; P3 w; byte P1, Q1, Pear, Air3, _t" + rest + "v.b + w.b + P1 + Q1 + Pear + Air3 + _t }",
	} {
		_, p, err := load.Text("m.pml", src, load.Options{})
		if err != nil {
			t.Fatal(src, err)
		}
		results, err := spin.Verify(t.Context(), spin.Model{Text: []byte(src)}, spin.Options{Compiler: "tcc"}, spin.Deadlock)
		if err != nil || (results[0].Verdict == spin.Rejected) != (len(p.Caveats) > 0) {
			t.Errorf("%s: Spin says %+v, %v, and the caveats are %v", src, results, err, p.Caveats)
		}
	}
}

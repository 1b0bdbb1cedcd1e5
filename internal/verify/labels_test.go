package verify_test

import (
	"testing"

	"github.com/chanopt/chanopt/internal/load"
	"github.com/chanopt/chanopt/internal/verify"
)

func TestMergingKeepsAStateThatALabelOnAGuardMarks(t *testing.T) {
	_, p, err := load.Text("m.pml", "active proctype P() { byte x; do :: accept: x = 0; x = 1 od }", load.Options{})
	if err != nil {
		t.Fatal(err)
	}
	acceptance := p.Properties[len(p.Properties)-1]
	if got := verify.Check(t.Context(), p, acceptance, verify.Options{}); got.Verdict != verify.Fails {
		t.Errorf("%s: %s", acceptance.Name, got.Verdict)
	}
}

package engine_test

import (
	"context"
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/engine"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/search/verify"
)

// One of 2^30 runs fails, so only an edited model that has no other can show the way.
func TestViolationOfAnEditedModelIsShownInTheOriginal(t *testing.T) {
	const haystack = `active proctype P() { int x; byte i
do
:: i < 30 -> if :: EVEN x = 2 * x :: ODD x = 2 * x + 1 fi; i++
:: else -> break
od; assert(x != 153391689) }`
	open := func(even, odd string) *engine.Model {
		return modelOf(t, strings.NewReplacer("EVEN", even, "ODD", odd).Replace(haystack))
	}
	m, needle := open("", ""), open("i % 3 != 2 ->", "i % 3 == 2 ->")
	properties, _ := m.Select([]string{"assertions"})
	r := m.Verify(t.Context(), properties, verify.Options{Jobs: 1}, func(_ context.Context, _ *engine.Model, _ string, _ verify.Options, smaller func(engine.Edited)) {
		smaller(engine.Edited{Program: needle.Program(), Kinds: []reduction.Kind{"slice"}})
	})[0]
	if r.Verdict != verify.Fails || r.Edited.Kinds == nil {
		t.Fatalf("got %s after %v: %s", r.Verdict, r.Edited.Kinds, r.Reason)
	}
	for _, step := range r.Trail.Steps {
		if strings.Contains(step.Text, "%") {
			t.Errorf("the run has %q, which only the edited model has", step.Text)
		}
	}
}

package engine_test

import (
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/search/verify"
)

// Beside priorities, Spin leaves the bits of a process out of its states.
func TestOnlyASafetyPropertyHoldsWhereSpinConflatesStates(t *testing.T) {
	for _, c := range []struct {
		property, body string
		want           verify.Verdict
		reason         string
	}{
		{"assertions", "do :: assert(b < 2); g = 0 :: b = 1 od", verify.Holds, ""},
		{"assertions", "do :: assert(b == 0); g = 0 :: b = 1 od", verify.Unknown, "As written, the model fails: "},
		{"acceptance", "accept: do :: b == 0 -> b = 1 :: else -> break od; g = 1", verify.Unknown, "out of its states"},
	} {
		m := modelOf(t, "bit g; active proctype P() priority 2 { bit b; "+c.body+" }")
		properties, _ := m.Select([]string{c.property})
		if got := m.Verify(t.Context(), properties, verify.Options{}, nil)[0]; got.Verdict != c.want || !strings.Contains(got.Reason, c.reason) {
			t.Errorf("%s: %s (%s)", c.body, got.Verdict, got.Reason)
		}
	}
}

package quirk_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/analysis/quirk"
	"github.com/chanopt/chanopt/internal/check/step"
	"github.com/chanopt/chanopt/internal/dev/forge"
)

// assumptionFor returns a word of the assumption that the checker prints in place of a check.
func assumptionFor(name string, effect quirk.Effect) string {
	switch {
	case effect == quirk.Rejects:
		return "accept both models"
	case strings.Contains(name, "with a name of"):
		return "a name that pan.c uses"
	case name == "endless handovers":
		return "runs to its end"
	case strings.Contains(name, "hidden"):
		return "hidden"
	}
	return ""
}

func TestTheCheckerRejectsEachQuirkOrNamesItsAssumption(t *testing.T) {
	for _, c := range cases {
		if len(c.text) > 1000 {
			continue // Spin's limits, which it assumes like the rest of what Spin rejects
		}
		t.Run(c.name, func(t *testing.T) {
			harmful, harmless := twins(c.text)
			if _, formula, _ := strings.Cut(c.text, "ltl f"); strings.Contains(formula, "«") {
				harmless = harmful + "active proctype Z() { skip }\n" // another formula would be rejected for that alone
			}
			for _, ends := range [...][2]string{{harmful, harmless}, {harmless, harmful}} {
				report, err := forge.Check(t.Context(), ends[0], ends[1], forge.Proof("verdict", propertyOf(c.text), false), false)
				r, rejected := errors.AsType[*step.Rejection](err)
				switch word := assumptionFor(c.name, c.effect); {
				case word == "" && (!rejected || !slices.Contains([]string{"2", "3", "plain-tests", "search", "verdict"}, r.Condition)):
					t.Errorf("got %v, want it rejected as a quirk", err)
				case err == nil && !strings.Contains(strings.Join(report.Assumed, "\n"), word):
					t.Errorf("it is accepted, assuming only %q", report.Assumed)
				}
			}
		})
	}
}

// Unlike a search for the verdict, the lock step does not meet a missing channel as Spin does.
func TestTheCheckerWatchesForAMissingChannel(t *testing.T) {
	const post = "chan spare = [«1¦0»] of { bit }; chan post = [0] of { chan }; "
	const unset = post + "A{ chan own = [0] of { bit }; post!own; own!1; end: false } B{ chan c; %s; c?_ }"
	const dead = post + "A{ chan c; post?c; %s } B{ chan own = [1] of { bit }; own!1; post!own%s }"
	for text, accepted := range map[string]bool{
		fmt.Sprintf(unset, "if :: post?c :: skip fi"): false,
		fmt.Sprintf(unset, "post?c"):                  true,
		fmt.Sprintf(dead, "c?_", ""):                  false,
		fmt.Sprintf(dead, "nempty(c)", ""):            false,
		fmt.Sprintf(dead, "c?_", "; end: false"):      true,
	} {
		before, after := twins(noPrelude + text)
		_, err := forge.Check(t.Context(), before, after, forge.Proof("fits", "assertions", false), false)
		if r, rejected := errors.AsType[*step.Rejection](err); accepted && err != nil || !accepted && (!rejected || r.Condition != "3") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

// Spin merges a printf into the receive, so that no higher priority comes between, but not a c_code that prints.
// Only the verdict with the printf thus depends on merging.
func TestTheCheckerTellsAPrintfFromACCode(t *testing.T) {
	const text = `byte n«¦, spare»; active proctype P() priority 2 { byte v; c!1; c!2; c!3 } C{ byte v; n++ }
		B{ byte v; atomic { c?n; %s; g = n }; atomic { c?n; assert(n == g + 1) } }`
	for statement, accepted := range map[string]bool{`c_code { printf("x"); }`: true, `printf("x")`: false} {
		before, after := twins(fmt.Sprintf(text, statement))
		_, err := forge.Check(t.Context(), before, after, forge.Proof("verdict", "assertions", false), false)
		if r, rejected := errors.AsType[*step.Rejection](err); accepted && err != nil || !accepted && (!rejected || r.Condition != "M1") {
			t.Errorf("with %s: got %v", statement, err)
		}
	}
}

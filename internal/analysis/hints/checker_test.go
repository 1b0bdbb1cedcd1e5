package hints_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/analysis/hints"
	"github.com/chanopt/chanopt/internal/check/step"
	"github.com/chanopt/chanopt/internal/dev/forge"
)

// alsoBy has the conditions that the checker may meet first. It finds three of the rules as the quirks of Spin's
// reduction that they are, with a hint or without.
var alsoBy = map[hints.Rule]string{
	hints.TrulyLocal: "3", hints.Unawaited: "3", hints.Uncounted: "3",
	hints.KnownChannel: "fixed-variable", hints.OneClaimant: "fixed-pid", hints.Unobserved: "one-user",
}

func TestTheCheckerRejectsEachBadHint(t *testing.T) {
	for _, c := range refusals {
		if c.kind == hints.Illegal && c.rule != hints.ArrayElement && c.rule != hints.DubiousElse {
			continue // it assumes that Spin accepts both models
		}
		text := spelledOut(c.text)
		if c.rule == hints.NoStepCount {
			text = strings.Replace(text, "l++; ", "", 1) // with it, the search already finds that merging matters
		}
		properties := survey(t, text).Program.Properties
		property := "assertions"
		if last := properties[len(properties)-1]; last.NeedsCycleSearch() {
			property = last.Name
		}
		_, err := forge.Check(t.Context(), declarations.ReplaceAllString(text, ""), text, forge.Proof("verdict", property, c.options.Fair), c.options.Lossy)
		if r, is := errors.AsType[*step.Rejection](err); !is || r.Condition != string(c.rule) && r.Condition != alsoBy[c.rule] {
			t.Errorf("%s: got %v, want condition %s", c.text, err, c.rule)
		}
	}
}

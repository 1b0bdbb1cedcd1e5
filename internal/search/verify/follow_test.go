package verify

import (
	"strings"
	"testing"
)

func TestFollowLetsAnotherProcessTakeTheStepsThatWereEdited(t *testing.T) {
	const text = `chan c = [1] of { byte }; byte noise, n;
active proctype A() { do :: c!noise od }
active proctype B() { do :: c?_; n++; assert(n < 20) od }`
	p, edited := loadText(t, text), loadText(t, strings.Replace(text, "c!noise", "c!0", 1))
	run := check(t, edited, "assertions", Options{}).Run
	if r := Follow(t.Context(), p, named(t, p, "assertions"), Options{}, edited, run); r.Verdict != Fails {
		t.Errorf("got %s: %s", r.Verdict, r.Reason)
	}
}

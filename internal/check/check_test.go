package check_test

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"testing"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/check/step"
	"github.com/chanopt/chanopt/internal/dev/forge"
)

const prelude = "chan c = [«2¦1»] of { bit }; byte g; active proctype S() { c!1 }\n"

var (
	sides     = regexp.MustCompile(`«([^¦]*)¦([^»]*)»`)
	shorthand = regexp.MustCompile(`\b([A-C])\{`)
)

// condition returns that by which a proof is rejected, or "". The models are written «original¦result», with "A{" for an active proctype.
func condition(ctx context.Context, t *testing.T, text, kind, property string) string {
	t.Helper()
	text = shorthand.ReplaceAllString(prelude+text, "\nactive proctype $1() {") + "\n"
	_, err := forge.Check(ctx, sides.ReplaceAllString(text, "$1"), sides.ReplaceAllString(text, "$2"), forge.Proof(kind, property, false), false)
	if r, rejected := errors.AsType[*step.Rejection](err); rejected {
		return r.Condition
	} else if err != nil {
		t.Fatal(err)
	}
	return ""
}

func manyChannels() (text string) {
	for i := range 497 {
		text += fmt.Sprintf("chan n%d; ", i)
	}
	return text
}

// The numbered rules, the hints and the quirks have their witnesses in the tests of soundness, hints and quirk.
func TestForgedProofs(t *testing.T) {
	for _, c := range []struct{ name, text, kind, property, want string }{
		{"a buffer that never fills", "A{ c?_ }", "fits", "deadlock", ""},
		{"one that does", "A{ c!1 }", "fits", "deadlock", "F1"},
		{"another statement", "A{ g = «1¦2» }", "fits", "deadlock", "alignment"},
		{"another first value", "byte h = «1¦2»; A{ h == 1 }", "fits", "deadlock", "alignment"},
		{"another type", "«byte¦bit» h; A{ h = 2; h }", "fits", "deadlock", "alignment"},
		{"another label", "A{ «end: ¦»g }", "fits", "deadlock", "alignment"},
		{"another atomic", "A{ «atomic ¦»{ g = 1; g = 0 } }", "fits", "deadlock", "alignment"},
		{"another process", "active [«1¦2»] proctype P() { g++ }", "fits", "deadlock", "alignment"},
		{"another clause", "active proctype P() «provided (g) ¦»{ g++ }", "fits", "deadlock", "alignment"},
		{"another formula", "ltl f { [] (g < «1¦2») }", "fits", "f", "alignment"},
		{"a claim that steers", "never f { g = 1; do :: g od }", "fits", "f", "alignment"},
		{"a property that one lacks", "«ltl f { [] !g }¦»", "fits", "f", "claims"},
		{"another channel", "chan d = [1] of { bit }; A{ «c¦d»?_ }", "fits", "deadlock", "wiring"},
		{"a trace block that one lacks", "«trace { c!0 }¦»", "fits", "deadlock", "claims"},
		{"a trace block with no proof", "trace { c!1 }", "fits", "deadlock", "chain"},
		{"a trace block and other channels", "chan d = [1] of { bit }; A{ «c¦d»?_ } trace { c!1 }", "fits", "deadlock", "L6"},
		{"no searches", "A{ c?_ }", "reorder", "deadlock", "evidence"},
		{"another verdict", "A{ c!1 }", "verdict", "deadlock", "verdict"},
		{"another formula with the same verdict", "ltl f { «[]¦<>» g }", "verdict", "f", "alignment"},
		{"a bad index", "byte a[2]; A{ g = 2; a[g] = 1 }", "fits", "deadlock", "A1"},
		{"a formula that Spin misreads", "ltl f { [] g == 0 }", "fits", "f", "2"},
		{"an error that Spin misses in both", "A{ byte x; x = 1; end: false } B{ assert(A:x == 1) }", "fits", "assertions", ""},
		{"one that it finds only beside a claim", "local byte l; A{ L: l = 1 } B{ assert(l == 0) } «ltl f { <> A@L }¦»", "fits", "assertions", "3"},
		{"too many names for a hint", manyChannels() + "A{ xr c; c?_; assert(false) }", "fits", "assertions", "3"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := condition(t.Context(), t, c.text, c.kind, c.property); got != c.want {
				t.Errorf("got condition %q, want %q", got, c.want)
			}
		})
	}
}

func TestNothingIsAcceptedPastALimit(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for _, ctx := range []context.Context{ended, budget.WithMemory(t.Context(), 1<<20)} {
		if got := condition(ctx, t, "A{ int n; do :: n++; assert(n != -1) od }", "verdict", "assertions"); got != "limits" {
			t.Errorf("got condition %q", got)
		}
	}
}

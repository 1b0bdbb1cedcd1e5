package hints_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/analysis/hints"
	"github.com/chanopt/chanopt/internal/dev/testenv"
	"github.com/chanopt/chanopt/internal/spin"
)

const prelude = "byte g; chan c = [1] of { byte }; chan d = [2] of { byte };\n"

// refusals each break one rule and no other, so each fails if its rule is removed.
// "A{" stands for an active proctype.
var refusals = []struct {
	rule    hints.Rule
	kind    hints.Kind
	text    string
	options hints.Options
}{
	{rule: hints.ArrayElement, kind: hints.Illegal, text: "chan q[2] = [1] of { byte }; A{ xs q[0]; q[0]!1 }"},
	{rule: hints.SharedName, kind: hints.Illegal, text: "A{ xs c; skip } proctype B() { xs c; skip }"},
	{rule: hints.SharedName, kind: hints.Illegal, text: "typedef T { chan a = [1] of { byte }; chan b = [1] of { byte } }; T t; A{ xs t.a; t.a!1 } B{ xs t.b; t.b!1 }"},
	{rule: hints.DubiousElse, kind: hints.Illegal, text: "A{ xs c; c!1 } B{ if :: d?_ :: else fi }"},

	{rule: hints.KnownChannel, kind: hints.Wrong, text: "A{ chan o; xs o; skip; o = c; o!1 }"},
	{rule: hints.KnownChannel, kind: hints.Wrong, text: "A{ chan o; xs o; skip }"},
	{rule: hints.KnownChannel, kind: hints.Unproved, text: "chan q[2] = [1] of { byte }; proctype A() { chan o = q[g]; xs o; o!1 } B{ g = 1 } init { run A() }"},
	{rule: hints.Buffered, kind: hints.Wrong, text: "chan r = [0] of { byte }; A{ xs r; r!1 } B{ r?_ }"},
	{rule: hints.FixedPid, kind: hints.Unproved, text: "proctype A() { g = 1 } proctype B() { xs c; c!1 } init { run A(); g = 2; run B() }"},
	{rule: hints.OneClaimant, kind: hints.Wrong, text: "active [2] proctype A() { xs c; skip }"},
	{rule: hints.OneClaimant, kind: hints.Wrong, text: "proctype A() { xs c; end: false } init { d!1; d!1; end: do :: d?_ -> run A() od }"},
	{rule: hints.OneUser, kind: hints.Wrong, text: "A{ xs d; d!1 } B{ d!2 }"},
	{rule: hints.OneUser, kind: hints.Wrong, text: "A{ xs c; c!1 } B{ len(c) > 0 }"},
	{rule: hints.OneUser, kind: hints.Wrong, text: "A{ xr c; c?_ } B{ c!1; c?[1] }"},
	{rule: hints.OneUser, kind: hints.Wrong, text: "A{ xr c; c?_ } active proctype B() provided (len(c) < 2) { c!1 }"},
	{rule: hints.InOrder, kind: hints.Wrong, text: "A{ xr d; d??1 } B{ d!1 }"},
	{rule: hints.InOrder, kind: hints.Wrong, text: "A{ xr d; d?1 } B{ d!!1 }"},
	{rule: hints.InOrder, kind: hints.Wrong, text: "A{ byte l; xr d; d?<l> } B{ d!1; c!1; c??1 }"},
	{rule: hints.Unobserved, kind: hints.Wrong, text: "A{ xs c; c!1 } ltl p { [] (len(c) < 2) }"},
	{rule: hints.Unobserved, kind: hints.Unsafe, text: "A{ chan i = c; xr i; i?_ } B{ c!1; g = 2 } never { do :: atomic { nfull(c) || g != 2 } :: else -> break od }"},

	{rule: hints.FixedVariable, kind: hints.Unsafe, text: "A{ chan o = c, p = d; xs o; o = p; o!1 } B{ d!2 } C{ d?g; assert(g == 1) }"},
	{rule: hints.Started, kind: hints.Unsafe, text: "proctype N() { xs d; skip } A{ d!1 } B{ d!2 } C{ d?g; assert(g == 2) }"},
	{rule: hints.NoCut, kind: hints.Unsafe, text: "A{ c!1; atomic { g = 1; c!2; g = 0 } } B{ xr c; c?_; c?_ } C{ assert(g == 0) }"},
	{rule: hints.NoCut, kind: hints.Unsafe, text: "A{ xs c; c!1 } B{ d_step { g = 1; c?_ } }"},
	{rule: hints.NoCut, kind: hints.Unsafe, text: "A{ c!1; atomic { nfull(d) -> g = 1; c!2; g = 0 } } B{ xr c; c?_; c?_ } C{ assert(g == 0) }"},
	{rule: hints.NoAlternative, kind: hints.Unsafe, text: "A{ xs c; c!1 } B{ if :: atomic { c?_ } :: else -> assert(false) fi }"},
	{rule: hints.NoAlternative, kind: hints.Unsafe, text: "A{ xs d; d!1; d!2 } B{ d?1; { assert(g) } unless { d?2 } }"},
	{rule: hints.NoProbe, kind: hints.Unsafe, text: "A{ xs c; c!1 } B{ assert(nempty(c)) }"},
	{rule: hints.NoSortedSend, kind: hints.Unsafe, text: "A{ xs d; d!2; d!!1 } B{ d?g; assert(g == 1) }"},
	{rule: hints.OwnChoice, kind: hints.Unsafe, text: "A{ byte l; xr d; atomic { d?_; if :: d?_ -> l = 1 :: skip fi }; assert(l == 0) } B{ d!1; d!2 }"},
	{rule: hints.OwnChoice, kind: hints.Unsafe, text: "A{ byte l; xr c; xs d; if :: atomic { { c?l }; d!1 } :: skip fi; assert(l == 0) } B{ c!1 }"},
	{rule: hints.OwnChoice, kind: hints.Unsafe, text: "inline get(x) { c?x } A{ byte l; xr c; xs d; if :: atomic { get(l); d!1 } :: skip fi; assert(l == 0) } B{ c!1 }"},
	{rule: hints.TrulyLocal, kind: hints.Unsafe, text: "A{ byte v[2] = { 0, 1 }; xs c; c!v[g] } B{ g = 1 } C{ byte l; c?l; assert(l == 0) }"},
	{rule: hints.TrulyLocal, kind: hints.Unsafe, text: "A{ xs d; here: if :: d!1 :: d!2 fi; end: false } B{ assert(!A@here) }"},
	{rule: hints.Unawaited, kind: hints.Unsafe, text: "chan r = [0] of { byte }; A{ xs c; c!1; r?_ } B{ if :: atomic { r!1 } :: else -> assert(false) fi }"},
	{rule: hints.Uncounted, kind: hints.Unsafe, text: "B{ assert(_nr_pr == 1) } A{ xs c; c!1 }"},
	{rule: hints.NoLoss, kind: hints.Unsafe, options: hints.Options{Lossy: true}, text: "A{ xr c; c?_; c?_ } B{ c!1; c!2 }"},
	{rule: hints.NoStarving, kind: hints.Unsafe, options: hints.Options{Fair: true},
		text: "A{ xr c; do :: c?_; d?_; d?_ od } B{ do :: c!1; d!1; d!1; len(d) == 0 od } C{ c!2; g = 1 } ltl p { <> (g == 1) }"},
	{rule: hints.PlainTests, kind: hints.Unsafe, text: "A{ xs c; c!1 } B{ d!1; d!1; g = len(d); assert(g == 2) }"},
	{rule: hints.PlainTests, kind: hints.Illegal, text: "A{ xs c; c!1 } B{ bool some = len(d) > 0; skip }"},
	{rule: hints.NoStepCount, kind: hints.Unproved, text: "A{ byte l; xs c; c!1; l++; g = 1 } never { skip; skip; g == 0 }"},
}

var shorthand = regexp.MustCompile(`\b([A-C])\{`)

func spelledOut(text string) string {
	return prelude + shorthand.ReplaceAllString(text, "\nactive proctype $1() {")
}

func TestEachRuleRefuses(t *testing.T) {
	for _, c := range refusals {
		problems := hints.Check(survey(t, spelledOut(c.text)), c.options)
		if len(problems) == 0 || problems[0].Rule != c.rule || problems[0].Kind != c.kind {
			t.Errorf("%s: want %s %s, got %+v", c.text, c.kind, c.rule, problems)
		}
	}
}

var declarations = regexp.MustCompile(`x[rs] [^;]*;`)

// TestRefusalsAreNeeded has Spin show the harm of each refused hint. It takes a minute, so by
// default it tries only the rules that Spin does not check itself, and of those a few.
func TestRefusalsAreNeeded(t *testing.T) {
	testenv.NeedSpin(t)
	t.Parallel()
	quick := []hints.Rule{hints.OwnChoice, hints.Unawaited}
	for _, c := range refusals {
		if os.Getenv("CHANOPT_HINT_SPIN_MODELS") == "" && !slices.Contains(quick, c.rule) || c.kind == hints.Unproved && c.rule == hints.KnownChannel {
			continue
		}
		text, o := spelledOut(c.text), spin.Options{Fair: c.options.Fair, Lossy: c.options.Lossy}
		with := verdicts(t, text, o)
		has := func(v spin.Verdict) bool { return strings.Contains(strings.Join(with, " "), string(v)) }
		switch {
		case has(spin.Rejected) != (c.kind == hints.Illegal), c.kind == hints.Unsafe && has(spin.Invalid):
			t.Errorf("%s: %s, but Spin says %v", c.text, c.kind, with)
		case slices.Equal(with, verdicts(t, declarations.ReplaceAllString(text, ""), o)):
			t.Errorf("%s: the hint changes nothing: %v", c.text, with)
		}
	}
}

func TestHarmlessHintsPass(t *testing.T) {
	for _, text := range []string{
		"A{ xs c; c!1 } B{ xr c; c?_ }",
		"A{ c!1 } B{ xr c; len(c) > 0; c?_ }",
		"A{ xs c; nfull(c) -> c!1 } B{ xr c; nempty(c) -> c?_ }",
		"A{ atomic { c!1; g = 1 } } B{ xr c; c?_ }",
		"A{ byte l; atomic { l < 2 -> l++; c!l } } B{ xr c; c?_ }",
		"A{ atomic { g = 1; c!1; c!2; g = 0 } } B{ xr c; c?g }",
		"A{ c!1; atomic { nfull(c) -> g = 1; c!2; g = 0 } } B{ xr c; c?_; c?_ } C{ assert(g == 0) }",
		"A{ xr c; xs d; do :: atomic { c?_; d!1 } od } B{ xs c; do :: c!1 od } C{ xr d; do :: d?_ od }",
		"A{ xr c; xs d; do :: atomic { c?_; d!1 } :: skip -> break od } B{ c!1 }",
		"A{ xs d; d!1; d!2 } B{ d??2 }",
		"A{ xs c; c!1 } B{ d!1; g = len(d) == 1; 0 < len(d) }",
		"B{ if :: d?_ :: else fi } A{ xs c; c!1 } C{ c!2 }",
		"proctype A() { xs c; do :: c!1 od } proctype B() { xr c; c?_ } init { run A(); run B() }",
		"proctype A(chan o) { xs o; o!1 } init { atomic { run A(c); run A(d) }; _nr_pr == 1 }",
		"chan q[2] = [1] of { byte }; active [2] proctype A() { chan o = q[_pid]; xs o; o!1 }",
	} {
		if problems := hints.Check(survey(t, spelledOut(text)), hints.Options{}); len(problems) > 0 {
			t.Errorf("%s: %s", text, problems[0].Reason)
		}
	}
}

func TestAFormulaCountsOnlyWhileItIsChecked(t *testing.T) {
	s := survey(t, spelledOut("A{ xs c; c!1 } ltl p { [] (len(c) < 2) }"))
	if problems := hints.Check(s, hints.Options{Properties: []string{"deadlock"}}); len(problems) > 0 {
		t.Error(problems[0].Reason)
	}
}

func TestProblemsSayHowSureTheyAre(t *testing.T) {
	sure := hints.Check(survey(t, spelledOut("A{ xs d; d!1 } B{ d!2 }")), hints.Options{})[0]
	if want := "`B:1` sends to `d`, which only `A:0` could then do (line 4)"; !sure.Certain || sure.Reason != want {
		t.Errorf("got %+v", sure)
	}
	if p := hints.Check(survey(t, spelledOut("A{ xs d; d!1 } B{ c?_; d!2 }")), hints.Options{})[0]; p.Certain {
		t.Errorf("got %+v", p)
	}
}

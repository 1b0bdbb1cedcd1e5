package count

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/reduction/reductiontest"
	"github.com/chanopt/chanopt/internal/text/source"
)

const prelude = `byte g, h; chan r = [0] of { byte }; chan b = [2] of { byte };
#define TWO active [2] proctype p()
#define Q active proctype q()
`

// witness is a model that a condition keeps from being counted. It has «a¦b» where its harmless twin differs.
type witness struct {
	condition     condition
	name, changes string
	text          string
	fair          bool
}

var witnesses = []witness{
	{sameStart, "an argument that is compared", "assertions", `proctype p(byte k) { g++; b!k } init { run p(1); run p(2); b?h; assert(h != «2¦3») }`, false},
	{sameStart, "one that is matched", "deadlock", `proctype p(byte k) { g++; b!k } init { run p(1); run p(2); «b??2¦b??_»; b?_ }`, false},
	{sameStart, "one that is computed with", "assertions", `proctype p(byte k) { g++; h = k«+1¦» } init { run p(1); run p(2); assert(h != 3) }`, false},
	{sameStart, "one that is counted up", "assertions", `proctype p(byte k) { g++; «k++; ¦»h = k } init { run p(1); run p(2); assert(h != 3) }`, false},
	{sameStart, "two that meet", "assertions", `proctype p(byte k) { g++; b!k } init { byte x; run p(1); run p(2); b?x; b?h; assert(x != «h¦0») }`, false},
	{sameStart, "one that is cut short", "assertions", `proctype p(byte k) { g++; h = k } init { «bit¦byte» x; run p(2); run p(3); x = h; assert(x != 1) }`, false},
	{sameStart, "one that is sorted", "assertions", `chan c = [3] of { byte, byte }; proctype p(byte k) { g++; c!«!¦»k,0 } init { run p(1); run p(3); len(c) == 2; c!«!¦»2,1; c?_,_; c?_,_; c?_,h; assert(h) }`, false},
	{anonymous, "their pids", "assertions", `TWO { g++; «assert(_pid == 0)¦printf("%d", _pid)» }`, false},
	{anonymous, "another's pid", "assertions", `proctype p() { g++; g-- } proctype q() { «assert(_pid != 3)¦printf("%d", _pid)» } init { atomic { run p(); run p(); run q() } }`, false},
	{anonymous, "a remote label", "f", `TWO { g++; here: g-- } Q { g++; here: g-- ; skip } ltl f { [] !«p[0]¦q»@here }`, false},
	{anonymous, "their number", "deadlock", `Q { «_nr_pr == 1¦g == 0» } TWO { g++; g-- }`, false},
	{anonymous, "messages that die with their channel", "deadlock", `Q { chan own = [1] of { byte }; own!1«¦; end: false» } TWO { g++; g-- }`, false},
	{unlabelled, "a progress label", "progress", `TWO { do :: g = 1; «progress: ¦»g = 0 od } Q { h == 1; progress: h = 0 }`, false},
	{unlabelled, "an accept label", "acceptance", `TWO { do :: g = 1; «accept: ¦»g = 0 od } Q { h == 1; accept: h = 0 }`, false},
	{unfair, "one that starves", "f", `TWO { g++; do :: h = 1 - h od } ltl f { «<>¦[]» (g == 2) }`, true},
	{plainRendezvous, "an else beside a receive", "assertions", `TWO { r!1; g++ } Q { if :: atomic { r?_ } «:: else -> assert(false)¦» fi }`, false},
	{plainRendezvous, "a send within an atomic", "assertions", `TWO { atomic { g = 1; if :: r!1 «:: r!2¦» fi } } Q { do :: atomic { r?_; g = 0 } :: assert(g == 0) od }`, false},
	{unhurried, "a receiver that is late", "assertions", `TWO { byte x; g++; «x = g; ¦»atomic { r?_; h = 0 } } Q { g == 2; atomic { h = 1; r!1 } } active proctype w() { do :: atomic { h == 1 && g == 2 -> assert(false) } od }`, false},
	{exactEnds, "a timeout that frees them", "deadlock", `TWO { h++; g == 1 } Q { timeout; «g = 1¦false» }`, false},
	{exactEnds, "one that frees them by a label", "deadlock", `active [2] proctype p() { h++; «q@there¦h == 3»; if :: g == 1 :: g == 0 -> do :: h = 1 - h od fi } Q { timeout; there: false }`, false},
}

var marked = regexp.MustCompile(`«([^¦]*)¦([^»]*)»`)

func both(text string) (harmful, harmless string) {
	return marked.ReplaceAllString(text, "$1"), marked.ReplaceAllString(text, "$2")
}

func TestEachConditionIsNeeded(t *testing.T) {
	for c := sameStart; c <= exactEnds; c++ {
		if !slices.ContainsFunc(witnesses, func(w witness) bool { return w.condition == c }) {
			t.Errorf("N%d has no witness", c)
		}
	}
	for _, w := range witnesses {
		t.Run(w.name, func(t *testing.T) {
			s := reduction.Setting{Fair: w.fair}
			harmful, harmless := both(prelude + w.text)
			if w.fair { // condition 10 refuses any rendezvous
				harmful, harmless = both(strings.Replace(prelude, "[0]", "[1]", 1) + w.text)
			}
			if _, err := counted(t, Processes{}, versionOf(t, harmless), s); err != nil {
				t.Errorf("the twin is refused: %v", err)
			}
			before := versionOf(t, harmful)
			after, err := counted(t, Processes{waived: w.condition}, before, s)
			if err != nil {
				t.Fatalf("without N%d it is still refused: %v", w.condition, err)
			}
			var refusal *source.Error
			if err := (Processes{}).check(t.Context(), before.Model, after.Model, s); !errors.As(err, &refusal) || refusal.Span.IsZero() {
				t.Errorf("check = %v, want a refusal with a place", err)
			}
			proof := certified(t, Processes{waived: w.condition}, before, after, s)
			reductiontest.Rejected(t, before.Draft, after.Draft, s, proof)
			reductiontest.Forge(t, before.Draft, after.Draft, s, proof)
			if old := search(t, before, w.changes, s, true).Verdict; old == search(t, after, w.changes, s, true).Verdict {
				t.Errorf("%s is %v in both models:\n%s", w.changes, old, after.Draft.Bytes())
			}
		})
	}
}

// TestOnlyTheQuotientIsAccepted spoils a counted model in each of its parts.
func TestOnlyTheQuotientIsAccepted(t *testing.T) {
	before := versionOf(t, prelude+`TWO {
		one: r!1;
		two: g++;
		three: h == 0 }
	Q { end: do :: atomic { h = 1; r?_; h = 0 } :: assert(g < 3) od }
	ltl f { [] (h == 0) }`)
	after, err := counted(t, Processes{}, before, reduction.Setting{})
	if err != nil {
		t.Fatal(err)
	}
	text := string(after.Draft.Bytes())
	for _, spoilt := range []struct{ old, new, changes string }{
		{"p_at_one = 2", "p_at_one = 3", "assertions"},
		{"p_at_two--; ", "", "assertions"},
		{"g++; p_at_three", "g = g + 2; p_at_three", "assertions"},
		{"p_at_two > 0 -> ", "", "assertions"},
		{"assert(g < 3)", "assert(g < 2)", "assertions"},
		{"(h == 0) }", "(h < 2) }", "f"},
		{"byte g,", "byte g = 1,", "assertions"},
		{"}; atomic { ", "", ""},
		{"d_step { p_at_two > 0 ->", "{ p_at_two > 0 ->", ""},
		{"end:\tdo", "do", ""},
		{"false /*", "skip /*", ""},
		{"timeout && ", "", ""},
		{"end_counted: false;", "", ""},
		{"end: do", "do", ""},
		{"b = [2]", "b = [1]", ""},
	} {
		if !strings.Contains(text, spoilt.old) {
			t.Fatalf("no %q in\n%s", spoilt.old, text)
		}
		wrong := versionOf(t, strings.Replace(text, spoilt.old, spoilt.new, 1))
		if (Processes{}).check(t.Context(), before.Model, wrong.Model, reduction.Setting{}) == nil {
			t.Errorf("%q in the place of %q is accepted", spoilt.new, spoilt.old)
		}
		if err := (Processes{waived: isQuotient}).check(t.Context(), before.Model, wrong.Model, reduction.Setting{}); err != nil {
			t.Errorf("without N1, %q is still refused: %v", spoilt.new, err)
		}
		if !strings.HasPrefix(spoilt.old, "end") { // no run of this model ends
			reductiontest.Rejected(t, before.Draft, wrong.Draft, reduction.Setting{}, certified(t, Processes{}, before, after, reduction.Setting{}))
		}
		if name := spoilt.changes; name != "" && search(t, before, name, reduction.Setting{}, true).Verdict == search(t, wrong, name, reduction.Setting{}, true).Verdict {
			t.Errorf("%q in the place of %q leaves %s as it is", spoilt.new, spoilt.old, name)
		}
	}
}

// One state would stand for processes that differ in a local which they read.
func TestTheCheckerBelievesNoLocalToBeDead(t *testing.T) {
	const text = prelude + `proctype p(byte k) { g++; assert(k == 1) } init { run p(1); run p(«2¦1») }`
	harmful, harmless := both(text)
	after, err := counted(t, Processes{}, versionOf(t, harmless), reduction.Setting{})
	if err != nil {
		t.Fatal(err)
	}
	proof := certified(t, Processes{}, versionOf(t, harmless), after, reduction.Setting{})
	forged := strings.ReplaceAll(string(proof.Evidence), `"locals":[1]`, fmt.Sprintf(`"locals":[%d]`, machine.Unknown))
	if forged == string(proof.Evidence) {
		t.Fatalf("no state in %s", forged)
	}
	proof.Evidence = []byte(forged)
	for _, original := range []string{harmful, harmless} {
		reductiontest.Rejected(t, versionOf(t, original).Draft, after.Draft, reduction.Setting{}, proof)
	}
}

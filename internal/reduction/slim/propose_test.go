package slim

import (
	"slices"
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/reduction"
)

// feeds sends 1 or 2 on c for ever, and drains takes what is sent on d and needs it.
const (
	feeds  = "\nQ { do :: c!1 :: c!2 od }\n"
	drains = "\nR { byte z; do :: d?z; assert(z < 9) od }\n"
)

// proposal is a text in which the marks are exactly what Find writes.
type proposal struct {
	name    string
	kind    *Edit
	text    string
	setting reduction.Setting
}

var proposed = []proposal{
	{"after a send", Reset, `P { byte x; do :: c?x; «¦atomic { »d!x«¦; x = 0 }» /* on */ od }` + feeds + `R { do :: d?1 od }`, reduction.Setting{}},
	{"what Spin clears itself", Reset, `P { byte x; do :: c?x; x == 1 :: c?x od }` + feeds, reduction.Setting{}},
	{"in an atomic", Reset, `P { byte x; do :: atomic { c?x; assert(x)«¦; x = 0»; d!1 } od }` + feeds, reduction.Setting{}},
	{"in a d_step", Reset, `P { byte x; do :: d_step { c?x; x > 0 ->«¦ x = 0;» d!1 } od }` + feeds, reduction.Setting{}},
	{"in a step that Spin merges", Reset, `P { byte x, y; do :: c?x; y = x + 1; assert(y > x)«¦; y = 0; x = 0»; d!1 od }` + feeds, reduction.Setting{}},
	{"overwritten in the same move", Reset, `P { byte x; do :: atomic { c?x; assert(x); x = 3 }; x == 3 od }` + feeds, reduction.Setting{}},
	{"a global of one process", Reset, `P { do :: c?g; «¦atomic { »assert(g)«¦; g = 0 }» od }` + feeds, reduction.Setting{}},
	{"a global of two", Reset, `active [2] proctype p() { do :: atomic { c?g; assert(g)«¦; g = 0» } od }` + feeds, reduction.Setting{}},
	{"a global of a formula", Reset, `P { do :: c?g; assert(g) od } ltl f { [] (g < 3) }` + feeds, reduction.Setting{}},
	{"a global of a formula that is not listed", Reset,
		`P { do :: c?g; «¦atomic { »assert(g)«¦; g = 0 }» od } ltl f { [] (g < 3) }` + feeds, reduction.Setting{Properties: []string{"assertions"}}},
	{"an element for each instance", Reset,
		`byte a[2]; active [2] proctype p() { do :: c?a[_pid]; «¦atomic { »assert(a[_pid])«¦; a[_pid] = 0 }» od }` + feeds, reduction.Setting{}},
	{"a struct", Reset, `typedef T { byte k, v }; chan e = [1] of { T };
		P { T m; do :: «¦atomic { »e?m«¦; m.v = 0 }»; «¦atomic { »assert(m.k)«¦; m.k = 0 }» od } Q { e!1,2 }`, reduction.Setting{}},
	{"an inline", Reset, `inline pass(v) { c?v; «¦atomic { »d!v«¦; v = 0 }» }
		P { byte x, y; do :: pass(x); pass(y) od }` + feeds + `R { do :: d?1 od }`, reduction.Setting{}},
	{"an inline with a live call", Reset, `inline pass(v) { c?v; d!v }
		P { byte x, y; do :: pass(x); pass(y); «¦atomic { »y == 1«¦ -> x = 0 }» od }` + feeds + `R { do :: d?1 od }`, reduction.Setting{}},
	{"a rendezvous", Reset, rendezvous + `P { byte x; do :: c?x; rv!x«¦; x = 0» od } R { do :: rv?1 od }` + feeds, reduction.Setting{}},
	{"a rendezvous under fairness", Reset, rendezvous + `P { byte x; do :: c?x; rv!x od } R { do :: rv?1 od } ltl f { <> g }` + feeds, reduction.Setting{Fair: true}},
	{"before the same assignment", Reset, `P { byte x; do :: c?x; «¦atomic { »d!x«¦; x = 0 }»; skip; x = 0 od } R { do :: d?1 od }` + feeds, reduction.Setting{}},
	{"overwritten by a merged statement", Reset, `P { byte i; do :: i++; assert(i); i = 3 od }`, reduction.Setting{}},
	{"a loop counter", Reset, `P { byte i; do :: i = g; do :: i < 2 -> i++ :: «¦atomic { »else ->«¦ i = 0 };» break od; d!1 od } Q { do :: g = 3 - g od }`, reduction.Setting{}},
	{"on the way to a deadlock", Reset, `P { do :: atomic { g < 9 -> g++ } :: atomic { timeout && g } -> break od; false }`, reduction.Setting{}},
	{"no channel", Reset, `P { do :: select (g : 1 .. 2); «¦atomic { »assert(g)«¦; g = 0 }» od }`, reduction.Setting{}},
	{"a kept variable", Reset, `P { do :: select (g : 1 .. 2); assert(g) od }`, reduction.Setting{Keep: reduction.Keep{"g"}}},
	{"a kept proctype", Reset, `P { do :: select (g : 1 .. 2); assert(g) od }`, reduction.Setting{Keep: reduction.Keep{"p"}}},

	{"an unread field", Blank, `chan e = [1] of { byte, byte }; P { byte x; do :: c?x; e!x(«x + 1¦0») od } R { do :: e?1,_ od }` + feeds, reduction.Setting{}},
	{"along a chain", Blank, `P { byte x; do :: c?x; d!«x¦0» od } Q { do :: c!«1¦0» :: c!«2¦0» od } R { byte z; do :: d?z; printf("%d", z) od }`, reduction.Setting{}},
	{"a choice of what to print", Blank,
		`P { byte x; do :: c?x; if :: x == 1 -> printf("one") :: else fi od } Q { do :: c!«1¦0» :: c!«2¦0» od }`, reduction.Setting{}},
	{"by the tag", Blank, `chan e = [1] of { byte, byte };
		P { do :: e!1,g :: e!2,«g¦0» :: g = !g od } Q { byte x; do :: e?1,x; assert(x < 2) :: e?2,_ od }`, reduction.Setting{}},
	{"the last read of a name that C has", Blank, `byte depth; P { do :: c!depth :: depth = 1 od } Q { do :: c?_ od }`, reduction.Setting{}},
	{"at a dead end of a d_step", Blank, `P { d_step { g = 1; if :: { c!«g¦0» } :: g = 2 fi } }`, reduction.Setting{}},
	{"one constant", Blank, `P { do :: c!1 od } Q { do :: c?_ od }`, reduction.Setting{}},
	{"under a claim that counts", Blank, `P { c!«1¦0»; c!«2¦0» } Q { c?_ } never { true; true; g == 1 }`, reduction.Setting{}},

	{"a log", Mute, `P { «d!1¦skip»; printf("x"); if :: printf("y"); «d!2¦skip»; g = 1 fi; do :: g = !g od }`, reduction.Setting{}},
	{"a log that pan -q would find", Mute, `P { d!1; g = 1 }`, reduction.Setting{}},
	{"one message for pan -q", Mute, `P { «¦d!1; /* for pan -q, in place of all that would be left */ »g = 1; «d!1¦skip»; g = 2; «d!g¦skip» }`, reduction.Setting{}},
	{"a log, if deadlocks may be lost", Mute, `P { «d!1¦skip»; g = 1 }`, reduction.Setting{LosesDeadlocks: true}},
	{"a log of a run that never ends", Mute, `P { if :: «d!1¦skip»; do :: g = !g od :: g = 1 fi }`, reduction.Setting{}},
	{"a log that fills up", Mute, `P { do :: d!1; g = !g od }`, reduction.Setting{}},
	{"a log that loses", Mute, `P { do :: «d!1¦skip»; g = !g od }`, reduction.Setting{Lossy: true}},

	{"a relay", Fuse, `P { byte x; do :: L: «¦atomic { »c?x; d!x«¦ }» od } R { do :: d?1 od }` + feeds, reduction.Setting{}},
	{"around a reset", Fuse, `P { byte x; do :: «¦atomic { »c?x; «atomic { ¦»d!x; x = 0 } od } R { do :: d?1 od }` + feeds, reduction.Setting{}},
	{"around a body with a last semicolon", Fuse,
		`P { byte x; do :: «¦atomic { »c?x; «atomic {¦»x++; x++;«}¦» «atomic { ¦»x++«; }¦»; d!x«¦ }» od } R { do :: d?1 od }` + feeds, reduction.Setting{}},
	{"up to a shared write", Fuse, `P { byte x; do :: «¦atomic { »c?x; assert(x)«¦ }»; g = x od } ltl f { [] (g < 3) }` + feeds, reduction.Setting{}},
	{"a choice", Fuse, `P { byte x; do :: «¦atomic { »c?x; if :: x == 1 -> break :: else -> d!x fi«¦ }» od } R { do :: d?1 od }` + feeds, reduction.Setting{}},
	{"a choice that may wait", Fuse, `P { byte x; do :: c?x; if :: d!x :: skip fi od } R { do :: d?1 od }` + feeds, reduction.Setting{}},
	{"a jump to a d_step", Fuse, `P { byte x; «¦atomic { »c?x; if :: x -> goto L :: else -> x++ fi; L: atomic { d_step { x++; g = x } }«¦ }» }` + feeds, reduction.Setting{}},
	{"more than Spin can merge", Fuse, `P { byte x; «¦atomic { »c?x` + strings.Repeat("; g = g + x", 119) + `«¦ }»; «¦atomic { »g++` + strings.Repeat("; g = g + x", 100) + `«¦ }» }` + feeds, reduction.Setting{}},
	{"short of an unsafe hint", Fuse, `P { byte x; do :: «¦atomic { »c?x; x++«¦ }»; d!x od } R { xr d; do :: d?1 od }` + feeds, reduction.Setting{}},
}

func TestPropose(t *testing.T) { checkProposals(t, proposed) }

func checkProposals(t *testing.T, proposed []proposal) {
	for _, c := range proposed {
		t.Run(c.kind.String()+"/"+c.name, func(t *testing.T) {
			before, want := both(prelude + c.text)
			d := draftOf(t, before)
			proposals := c.kind.Find(t.Context(), reduction.Version{Draft: d, Model: modelOf(t, d)}, c.setting)
			after := applied(t, c.kind, d, c.setting, proposals...)
			if got := after.Tree.Main.Text; got != want {
				t.Fatalf("got\n%s\nwant\n%s", got[len(prelude):], want[len(prelude):])
			}
			for _, p := range proposals {
				applied(t, c.kind, d, c.setting, p)
			}
			if again := c.kind.Find(t.Context(), reduction.Version{Draft: after, Model: modelOf(t, after)}, c.setting); len(again) > 0 {
				t.Errorf("proposed again: %s", again[0].Summary)
			}
		})
	}
}

func TestOnlyResetsOnEveryPathMerge(t *testing.T) {
	for text, want := range map[string]bool{
		`P { byte x; do :: c?x; d!x od }`: true,
		rendezvous + `P { byte x; do :: c?x; rv!x od } active proctype s() { do :: rv?1 od }`: false,
		"#define PASS d!x; d!x\n" + `P { byte x; do :: c?x; d!x :: c?x; PASS od }`:            false,
	} {
		d := draftOf(t, prelude+text+feeds+drains)
		if got := Reset.Find(t.Context(), reduction.Version{Draft: d, Model: modelOf(t, d)}, reduction.Setting{})[0]; got.Merges != want {
			t.Errorf("%s: Merges is %t", text, got.Merges)
		}
	}
}

func TestProposalsDescribeThemselves(t *testing.T) {
	const changed = "the output of a trail will change"
	d := draftOf(t, prelude+`chan log = [1] of { byte };
P { byte x, y; log!1; do :: c?x; d!x :: c?y; assert(y); printf("%d", y) od }`+feeds+drains+`
chan e = [1] of { byte }; active proctype s() { byte v; e!g; e?v; printf("%d", v) }`)
	for kind, want := range map[*Edit]reduction.Candidate{
		Blank: {Summary: "send 0 in field 1 of e", Channels: []string{"e"}, Warning: changed},
		Mute:  {Summary: "leave out the sends to log", Channels: []string{"log"}},
		Reset: {Summary: "clear p:x after the last use", Channels: []string{"d"}},
		Fuse:  {Summary: "in p, put each receive and its handling in one atomic", Channels: []string{"c"}},
	} {
		got := kind.Find(t.Context(), reduction.Version{Draft: d, Model: modelOf(t, d)}, reduction.Setting{})[0]
		if got.Summary != want.Summary || got.Warning != want.Warning || !slices.Equal(got.Channels, want.Channels) || got.At.IsZero() {
			t.Errorf("%s: got %q on %v, warning %q; want %+v", kind, got.Summary, got.Channels, got.Warning, want)
		}
	}
	if printed := Reset.Find(t.Context(), reduction.Version{Draft: d, Model: modelOf(t, d)}, reduction.Setting{})[1]; printed.Warning != changed {
		t.Errorf("%q warns %q", printed.Summary, printed.Warning)
	}
}

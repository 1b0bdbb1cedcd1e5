package slim

import (
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/reduction"
)

var assertionsOnly = reduction.Setting{Properties: []string{"assertions", "deadlock"}, LosesDeadlocks: true}

const stop = "«¦end_of_slice: false; /* nothing in this model can fail */ »"

var sliceWitnesses = []witness{
	{onePlace, "branches that part", Slice, "assertions", `P { byte x = 1; «if :: x == 0 :: else -> goto L fi¦skip»; assert(false); L: c!1 }`, reduction.Setting{}},
	{unblocked, "a guard", Slice, "deadlock", `P { «g == 1; ¦»c!1 }`, reduction.Setting{}},
	{unblocked, "a choice with a gap", Slice, "deadlock", `P { byte x = 2; «if :: x == 0 :: x == 1 fi; ¦»c!1 }`, reduction.Setting{}},
	{ending, "a counter that wraps", Slice, "assertions", `P { byte i; «do :: i <= 255 -> i++ :: else -> break od; ¦»assert(false) }`, reduction.Setting{}},
	{ending, "a loop that may go on", Slice, "f", `P { bit x; «do :: x = !x :: break od; ¦»g = 1 } ltl f { <> g }`, reduction.Setting{}},
	{deadWrites, "an assertion reads it", Slice, "assertions", `P { «g = 1; ¦»assert(g) }`, reduction.Setting{}},
	{deadWrites, "in a branch", Slice, "deadlock", `P { byte x; «if :: x == 0 -> g = 1 :: else fi; ¦»c!1 } Q { g == 1 }`, reduction.Setting{}},
	{deadWrites, "in a guard's place", Slice, "f", `P { if :: «g = 1¦skip» :: c!1 fi } ltl f { [] (g == 0) }`, reduction.Setting{}},
	{deadWrites, "an index that stays", Slice, "assertions", `P { byte a[2], i = 2; «i = 1; ¦»a[i] = 1 }`, reduction.Setting{}},
	{noFault, "an index that goes", Slice, "assertions", `byte a[2]; P { «a[g] = 1; ¦»c!1 } Q { g = 2 }`, reduction.Setting{}},
	{noFault, "a first value", Slice, "assertions", `P { «byte x = 1 / g; ¦»c!1 }`, reduction.Setting{}},
	{onlyEdits, "an atomic is joined", Slice, "assertions", `P { byte x; «atomic { g = 1; x = 1 }; x = 2; g = 0¦atomic { g = 1; g = 0 }» } Q { assert(g == 0) }`, reduction.Setting{}},
	{invisibleLabel, "a label comes sooner", Slice, "f", `P { byte x; g = 1; «x = 1; ¦»L: g == 2 } ltl f { [] (g == 1 -> p@L) }`, reduction.Setting{}},
	{unawaited, "a receiver comes sooner", Slice, "assertions", rendezvous +
		`byte h; P { g = 1; «h = 1; ¦»end: rv?_ } Q { g == 1; if :: atomic { rv!1 } :: else -> assert(false) fi }`, reduction.Setting{}},
	{sameLateFailures, "a failure joins a step", Slice, "", `byte h; P { byte x; atomic { g = 1; x = 1 }; «h = 1; ¦»assert(x == 2) } ltl f { <> (g == 1) }`, reduction.Setting{}},
	{assertionsAlone, "a deadlock", Slice, "deadlock", `P { ` + stop + `g == 1 }`, reduction.Setting{}},
	{faultless, "an assertion", Slice, "assertions", `P { ` + stop + `g++; assert(g == 0) }`, assertionsOnly},
	{faultless, "an index", Slice, "assertions", `P { byte a[2]; ` + stop + `g = 2; a[g] = 1 }`, assertionsOnly},
	{faultless, "a d_step", Slice, "assertions", `P { ` + stop + `d_step { g++; g == 0 } }`, assertionsOnly},
	{faultless, "no channel", Slice, "assertions", `P { chan none; ` + stop + `len(none) > 0 }`, assertionsOnly},
	{faultless, "too many fields", Slice, "assertions", `chan e = [1] of { byte, byte }; P { ` + stop + `c!1,2 }`, assertionsOnly},
	{faultless, "too many processes", Slice, "assertions", `proctype s() { end: false } P { ` + stop + `do :: run s() od }`, assertionsOnly},
}

func TestEachConditionOfASliceIsNeeded(t *testing.T) {
	checkWitnesses(t, sliceWitnesses, onePlace, faultless)
}

func TestSlices(t *testing.T) {
	const tail = "; c!1; assert(len(c)) }"
	for _, c := range []struct {
		name, text string
		setting    reduction.Setting
	}{
		{"a counter", `«byte n;¦» P { c!1;« n++;¦» c?_;« printf("%d", n);¦» c!1 }`, reduction.Setting{}},
		{"arrows that begin their lines", "«byte n;¦» P { c!1\n«  -> n++¦»\n  -> c?_ }", reduction.Setting{}},
		{"a branch", `P { byte x«, n¦»; c?x;« if :: x == 1 -> n++ :: else fi;¦» c!1 }`, reduction.Setting{}},
		{"a branch that counts for an assertion", `P { byte x, n; c?x; if :: x == 1 -> n++ :: else fi; assert(n) }`, reduction.Setting{}},
		{"a choice over the whole range", `P { bit x; c?x;« if :: x == 0 :: x == 1 fi;¦» c!1 }`, reduction.Setting{}},
		{"a choice that may wait", `P { byte x; c?x; if :: x == 0 :: x == 1 fi; c!1 } Q { c!2 }`, reduction.Setting{}},
		{"the author's reset", `P { byte x; do :: c?x; d!x; x = 0 od } Q { d?1 }`, reduction.Setting{}},
		{"the reset of a first value", `P { byte x = g; c?_; byte y = g; d!x + y; x = 0; y = 0; c!1 } Q { g++; c!1; d?1 }`, reduction.Setting{}},
		{"a select", `P {« byte x;¦» c!1;« select (x : 1 .. 100);¦» c?_ }`, reduction.Setting{}},
		{"nested loops", `P {« byte i, j, a[12];¦» c!1;« for (i : 0 .. 2) { for (j : 0 .. 3) { a[4 * i + j] = g } };¦» c?_ }`, reduction.Setting{}},
		{"a counter that is read afterwards", `P { byte i; for (i : 0 .. 2) { «g++¦skip» }; assert(i) }`, reduction.Setting{Keep: reduction.Keep{"i"}}},
		{"a counter that another process writes", `P { c!1; do :: g < 3 -> g++ :: else -> break od; c?_ } Q { do :: g = 0 od }`, reduction.Setting{}},
		{"an index that may be bad", `P { byte a[2], x; c?x; a[x] = 1 } Q { c!2 }`, reduction.Setting{}},
		{"an index from a message", `P { byte «a[2], ¦»x; c?x;« a[x] = 1¦» } Q { c!1 }`, reduction.Setting{}},
		{"a guard's place", `P {« byte x;¦» if :: «x = 1¦skip»; c!1 :: c?_« -> x = 2¦» fi }`, reduction.Setting{}},
		{"a loop that becomes empty", `P {« byte x;¦» do :: «x++¦printf("")» :: c!1 od }`, reduction.Setting{}},
		{"a loop that Spin would merge", `«byte h;¦» P { bit x; do :: true -> x = !x; «h++¦skip» :: c!x od } Q { c?1 }`, reduction.Setting{}},
		{"a label", `P {« byte x;¦» do :: c!1; progress: «x++¦skip»; c?_ od }`, reduction.Setting{}},
		{"the same statement twice", "P { byte x; c!1;\n«x = g + 1;¦»\nc?_;\nx = g + 1;\nassert(x) }", reduction.Setting{}},
		{"an inline with one live call", `inline up(v) { v++ } P { byte x«, y¦»; c!1; up(x);« up(y);¦» assert(x) }`, reduction.Setting{}},
		{"an inline with a local", "inline report() { byte i; for (i : 0 .. 2) { printf(\"%d\", i) } }\nP { c!1;« report();¦» c?_ }", reduction.Setting{}},
		{"a macro of two statements", "#define TWO x++; x++\nP {« byte x;¦» c!1;« TWO;¦» c?_ }", reduction.Setting{}},
		{"lines and comments", "P {« byte x;¦» c!1;\n«\tx++;¦»\n\t«x++;¦» /* why */\n\tc?_ }", reduction.Setting{}},
		{"a formula that is not listed", `P { c!1;« g = 1;¦» c?_ } ltl f { <> g }`, reduction.Setting{Properties: []string{"deadlock"}}},
		{"a formula", `P { c!1; g = 1; c?_ } ltl f { <> g }`, reduction.Setting{}},
		{"a kept variable", `P { byte x; c!1; x = 1; g = x; c?_ }`, reduction.Setting{Keep: reduction.Keep{"g"}}},
		{"a proctype that nothing starts", `proctype s() { c!1; g++ } P { c!1 }`, reduction.Setting{}},
		{"a kept proctype", `P { c!1; g = 1; c?_ }`, reduction.Setting{Keep: reduction.Keep{"p"}}},
		{"nothing can fail", `P { byte a[2]; ` + stop + `do :: d_step { g = 1 - g; a[g]++; assert(g < 2) }; c!a[g] od } Q { ` + stop + `c?_ }`, assertionsOnly},
		{"something can fail", `P { g = 1 - g; assert(g)` + tail, assertionsOnly},
	} {
		t.Run(c.name, func(t *testing.T) {
			before, want := both(strings.Replace(prelude, "byte g;", "byte g; never unlisted { do :: g od }", 1) + c.text)
			if c.setting.Properties == nil {
				c.setting.Properties = []string{"deadlock", "assertions"}
				if strings.Contains(c.text, "ltl f") {
					c.setting.Properties = append(c.setting.Properties, "f")
				}
			}
			d := draftOf(t, before)
			after := applied(t, Slice, d, c.setting, Slice.Find(t.Context(), reduction.Version{Draft: d, Model: modelOf(t, d)}, c.setting)...)
			if got := after.Tree.Main.Text; got != want {
				t.Fatalf("got\n%s\nwant\n%s", got, want)
			}
			if again := Slice.Find(t.Context(), reduction.Version{Draft: after, Model: modelOf(t, after)}, c.setting); len(again) > 0 {
				t.Errorf("proposed again: %s", again[0].Summary)
			}
		})
	}
}

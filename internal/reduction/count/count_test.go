package count

import (
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/search/verify"
)

// TestShapes counts each model as often as it can be, and looks for what the author should then read.
func TestShapes(t *testing.T) {
	for _, c := range []struct {
		name, text, want string
		times            int
	}{
		{"active", `active [4] proctype p() { do :: one: g++; two: g-- od }`, "p_at_two > 0 -> p_at_two--; g--", 1},
		{"copies", `active proctype p_1() { g++; two: g-- } active proctype p_2() { g++; zwei: g-- }`, "byte p_at_4 = 2, p_at_two;", 1},
		{"runs in a loop", `proctype p(byte id) { g++; printf("%d", id); g-- } init { byte i; for (i : 1 .. 3) { run p(i) } }`, "{ p_at_4++ }", 1},
		{"some of the runs", `proctype p(byte k) { g++; r!k } init { byte i; atomic { for (i : 1 .. 4) { run p(i) } }; end: do :: r?h; assert(h != 4) od }`, "i != 3 -> run p(i)", 1},
		{"a channel as argument", `proctype p(chan c) { c!1; c?_ } init { run p(b); run p(b) }`, "nfull(b) -> p_at_4--; b!1", 1},
		{"a live local", `mtype = { lo, hi }; chan m = [2] of { mtype }; active [3] proctype p() { mtype x; end: m?x; got: g = x } Q { m!lo; m!hi }`, "m?hi; p_at_got_x_hi++", 1},
		{"local steps", `active [3] proctype p() { byte i; g++; for (i : 1 .. 5) { skip }; last: g-- }`, "g++; p_at_last++", 1},
		{"a local loop", `active [3] proctype p() { bit i; g++; busy: do :: i = !i :: i -> break od; g == 0 }`, "p_at_busy", 1},
		{"an atomic that blocks", `active [3] proctype p() { atomic { g++; wait: h == 1; g-- } } Q { h = 1 }`, ":: h != 1 -> p_at_wait++", 1},
		{"their own kind", `active [3] proctype p() { end: if :: r!1 :: r?g fi; h++ }`, "p_at_end > 1", 1},
		{"a send within an atomic", `active [3] proctype p() { atomic { g == 0; r!1 }; h++ } Q { end: do :: r?_ :: g = 1 - g od }`, ":: if :: r!1 fi :: else", 1},
		{"two classes that meet", `active [3] proctype p() { do :: r!1; g = 1 od } active [2] proctype q() { do :: r?_; g = 0 od }`, "q_at_4 > 0 && p_at_4 > 0", 2},
		{"a later pid", `active [3] proctype p() { g++; g-- } Q { assert(_pid == 3) }`, "end_counted: false;", 1},
		{"servers that answer on a channel", `chan ask = [0] of { chan }; chan back[2] = [0] of { bit }; active [3] proctype p() { chan c; end: do :: ask?c; c!1 od }
			active [2] proctype q() { ask!back[_pid - 3]; back[_pid - 3]?_ }`, "back[_pid - 3] == back[1]", 1},
		{"servers of a mailbox", `chan ask = [2] of { chan }; chan back[2] = [1] of { bit }; active [3] proctype p() { chan c; end: do :: ask?c; c!1 od }
			active [2] proctype q() { ask!back[_pid - 3]; back[_pid - 3]?_ }`, "ask?eval(back[1])", 1},
		{"several claims", `active [3] proctype p() { g++; g-- } never { do :: g < 3 od } ltl f { [] (g < 4) }`, "od\n}\n never", 1},
		{"a hint", `active [3] proctype p() { b?_; g++ } Q { xs b; b!1; b!1; b!1 }`, "nempty(b) -> p_at_4--; b?_", 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			before := versionOf(t, prelude+c.text)
			after := before
			for range c.times {
				var err error
				if after, err = counted(t, Processes{}, after, reduction.Setting{}); err != nil {
					t.Fatal(err)
				}
			}
			if text := string(after.Draft.Bytes()); !strings.Contains(text, c.want) || len(Processes{}.Find(t.Context(), after, reduction.Setting{})) > 0 {
				t.Errorf("want %q, and nothing more to count, in\n%s", c.want, text)
			}
			for _, property := range []string{"deadlock", "assertions"} {
				old, edited := search(t, before, property, reduction.Setting{}, false), search(t, after, property, reduction.Setting{}, false)
				if old.Verdict != edited.Verdict || old.Verdict == verify.Unknown {
					t.Errorf("%s is %v, and then %v", property, old.Verdict, edited.Verdict)
				}
			}
		})
	}
}

func TestWhatIsLeftAlone(t *testing.T) {
	const plain = `TWO { byte x; b!1; g++ }`
	for name, c := range map[string]struct {
		text    string
		setting reduction.Setting
	}{
		"a kept proctype":         {plain, reduction.Setting{Keep: reduction.Keep{"p"}}},
		"a kept local":            {plain, reduction.Setting{Keep: reduction.Keep{"x"}}},
		"a kept channel":          {plain, reduction.Setting{Keep: reduction.Keep{"b"}}},
		"lossy sends":             {plain, reduction.Setting{Lossy: true}},
		"unequal copies":          {`active proctype p() { g++; h = 1 } Q { g++; h = 2 }`, reduction.Setting{}},
		"a local of many values":  {`TWO { byte x; x = g; g = x + 1 }`, reduction.Setting{}},
		"a channel of their own":  {`TWO { chan own = [1] of { byte }; own!1; g++; own?h }`, reduction.Setting{}},
		"an escape":               {`TWO { { g++; g++ } unless { h == 1 } }`, reduction.Setting{}},
		"a d_step that may block": {`TWO { g++; d_step { g--; h == 1 } }`, reduction.Setting{}},
		"a random receive":        {`TWO { byte x; b??x; g = x } Q { b!1; b!2 }`, reduction.Setting{}},
		"a claim that pan loses":  {`never { do :: g < 3 od } TWO { g++; g-- } ltl f { [] (g < 4) }`, reduction.Setting{}},
		"no bound on the runs":    {`proctype p() { g++; g-- } init { do :: run p() od }`, reduction.Setting{}},
	} {
		if found := (Processes{}).Find(t.Context(), versionOf(t, prelude+c.text), c.setting); len(found) > 0 {
			t.Errorf("%s: %s are counted", name, found[0].Summary)
		}
	}
}

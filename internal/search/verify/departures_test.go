package verify

import (
	"strings"
	"testing"
)

const (
	overrun  = "byte a[2], i; active proctype A() { do :: i < 2 -> a[i] = 1; i++ :: else -> break od } "
	countsUp = "byte n; active proctype A() { n++; n++ } "
	stalls   = "bit g; active proctype A() { g = 1; timeout; g = 0 } "
	twoBytes = "chan c = [2] of { byte }; "
)

// overtaken has a statement after a receive that lets a process of a higher priority move.
func overtaken(statement string) string {
	return twoBytes + "byte g, n; active proctype A() priority 2 { byte v; c!1; c!2; c!3 } active proctype C() { byte v; n++ } " +
		"active proctype B() { byte v; atomic { c?n; " + statement + "; g = n }; atomic { c?n; assert(n == g + 1) } }"
}

// departures are the places where Spin is not the plain semantics, each beside a harmless twin.
var departures = []example{
	{name: "a bad index in data that the property does not read", property: "deadlock", want: Unknown, reason: "m.pml:1:48: array index",
		text: "byte a[2], i; active proctype A() { i = i + 2; a[i] = 1 }"},
	{name: "a good index in such data", property: "deadlock", want: Holds,
		text: "byte a[2], i; active proctype A() { i = i + 1; a[i] = 1 }"},
	{name: "a bad index after a failed assertion", property: "deadlock", want: Unknown, reason: "array index",
		text: "byte a[2], i = 2; active proctype A() { atomic { assert(false); a[i] = 1 } }"},
	{name: "a bad index in the only rendezvous that is left", property: "deadlock", want: Unknown, reason: "array index",
		text: "chan r = [0] of { byte }; byte a[2], i = 2; active proctype A() { r!a[i] } active proctype B() { r?_ }"},
	{name: "a bad index that picks a channel", property: "deadlock", want: Unknown, reason: "array index",
		text: "chan c[2] = [1] of { bit }; byte i = 2; active proctype A() { c[i]!1 }"},
	{name: "a bad index in one order of two moves", property: "p", want: Unknown, reason: "array index",
		text: "byte a[2], i; bit g; active proctype A() { i = 2; i = 0 } active proctype B() { skip; a[i] = 1 } ltl p { [] !g }"},
	{name: "a violation on a run with no bad index", property: "deadlock", want: Fails, spinDiffers: true,
		text: "byte a[2], i = 2; active proctype A() { if :: a[i] = 1 :: i = 0; false fi }"},
	{name: "a division by zero under another property", property: "deadlock", want: Unknown, reason: "division by zero",
		text: "byte g, h; active proctype A() { h++; h--; g = 6 / h }"},
	{name: "a division by one", property: "deadlock", want: Holds,
		text: "byte g, h; active proctype A() { h++; g = 6 / h }"},

	{name: "an element that only the clause of a death reads", property: "deadlock", want: Fails,
		text: "byte a[2], i, go; active proctype A() { if :: a[1] = 0 :: a[1] = 1 fi; go = 1; _nr_pr == 1 } active proctype B() provided (!a[i]) { go; i = 1 }"},
	{name: "an element that the clause never reads", property: "deadlock", want: Holds,
		text: "byte a[2], i, go; active proctype A() { if :: a[1] = 0 :: a[1] = 1 fi; go = 1; _nr_pr == 1 } active proctype B() provided (!a[i]) { go; i = 0 }"},

	{name: "a bad index in an offer that waits", property: "assertions", want: Fails, reason: "array index",
		text: "chan c = [0] of { byte }; byte a[2], i = 2; active proctype A() { c!a[i] } active proctype B() { i = 0; c?_ }"},
	{name: "a bad index in an offer, for a moment", property: "assertions", want: Fails, reason: "array index",
		text: "chan c = [0] of { byte }; byte a[2], i; bit g; active proctype A() { g = 1; c!a[i] } active proctype B() { i = 2; i = 0; c?_ }"},
	{name: "a good index in an offer that waits", property: "assertions", want: Holds,
		text: "chan c = [0] of { byte }; byte a[2], i = 1; active proctype A() { c!a[i] } active proctype B() { i = 0; c?_ }"},
	{name: "a bad index in a send to a full buffer", property: "assertions", want: Holds,
		text: "chan c = [1] of { byte }; byte a[2], i = 2; active proctype A() { c!0; c!a[i] }"},

	{name: "a bad index in a formula", property: "p", want: Fails, reason: "array index", text: overrun + "ltl p { [] (a[i] < 2) }"},
	{name: "a guarded index in a formula", property: "p", want: Holds, text: overrun + "ltl p { [] (i < 2 -> a[i] < 2) }"},
	{name: "a bad index after a formula is satisfied", property: "p", want: Holds, text: overrun + "ltl p { <> (a[i] == 1) }"},
	{name: "a bad index in one of two conditions", property: "p", want: Unknown, reason: "array index",
		text: overrun + "ltl p { [] (i == 9 -> <> (a[i] == 7)) }"},
	{name: "a bad index in a formula that is always true", property: "p", want: Unknown, text: overrun + "ltl p { [] (a[i] < 2 || a[i] >= 2) }"},
	{name: "a division by zero in a formula", property: "p", want: Unknown, reason: "division", text: countsUp + "ltl p { [] (6 / n < 9) }"},
	{name: "a guarded division in a formula", property: "p", want: Holds, text: countsUp + "ltl p { [] (n == 0 || 6 / n < 9) }"},
	{name: "a bad index in a claim", property: "n", want: Fails, reason: "array index",
		text: overrun + "never n { do :: a[i] == 7 -> break :: true od }"},
	{name: "a claim that passes a bad index by", property: "n", want: Holds,
		text: overrun + "never n { do :: atomic { i < 2 -> assert(a[i] < 2) } :: else od }"},
	{name: "a division by zero in a claim", property: "c", want: Unknown, reason: "division",
		text: countsUp + "never c { do :: 6 / n == 7 -> break :: true od }"},
	{name: "a formula that reads a channel that is not initialised", property: "p", want: Fails, reason: "not initialised",
		text: "chan c, d = [1] of { bit }; active proctype A() { c = d } ltl p { [] (len(c) < 2) }"},

	{name: "an error on a run that only Spin's automaton may follow", property: "p", want: Unknown, reason: "d_step",
		text: "bit g, h; active proctype A() { skip; d_step { g = 1; g == 0 } } ltl p { [] (g -> (h U g)) }"},
	{name: "no error on such a run", property: "p", want: Holds,
		text: "bit g, h; active proctype A() { skip; d_step { g = 1; g == 1 } } ltl p { [] (g -> (h U g)) }"},

	{name: "timeout in a claim alone is never true", property: "n", want: Holds,
		text: "active proctype A() { false } never n { do :: timeout -> break :: else od }"},
	{name: "timeout in a claim, and in a formula beside it", property: "n", want: Fails,
		text: "active proctype A() { false } never n { do :: timeout -> break :: else od } ltl p { <> timeout }"},
	{name: "timeout in a formula alone", property: "p", want: Holds, text: "active proctype A() { false } ltl p { <> timeout }"},
	{name: "timeout in a claim that has no other move", property: "n", want: Unknown, reason: "timeout", text: stalls + "never n { timeout }"},
	{name: "a claim that fails before it sees timeout", property: "p", want: Unknown, reason: "timeout", text: stalls + "ltl p { [] (g -> timeout) }"},
	{name: "timeout in a claim that has another move", property: "n", want: Holds,
		text: stalls + "never n { do :: timeout && g == 2 -> break :: true od }"},

	{name: "a claim whose steps Spin merges", property: "c", want: Unknown, reason: "merge",
		text: countsUp + `never c { printf("a"); printf("b"); n == 2 }`},
	{name: "a claim that prints after a test", property: "c", want: Fails, text: countsUp + `never c { n == 0; printf("b"); n == 2 }`},

	{name: "a copying receive with too few fields", property: "deadlock", want: Unknown, reason: "only in some cases",
		text: "chan c = [1] of { byte, byte }; active proctype A() { byte a; c!1,1; c?<a> }"},
	{name: "a poll with too many fields", property: "deadlock", want: Unknown, reason: "only in some cases",
		text: "chan c = [1] of { byte }; chan d = [1] of { byte, byte }; active proctype A() { byte a, b; c!1; c?[a,b] }"},
	{name: "a poll with too few fields", property: "deadlock", want: Holds,
		text: "chan c = [1] of { byte, byte }; active proctype A() { byte a; c!1,1; c?[a] }"},
	{name: "a receive with too few fields", property: "deadlock", want: Fails, reason: "wrong number",
		text: "chan c = [1] of { byte, byte }; active proctype A() { byte a; c!1,1; c?a }"},
	{name: "np_ is false once a run has ended", property: "n", want: Holds,
		text: "active proctype A() { skip } never n { do :: true :: np_ -> break od; accept: do :: np_ od }"},
	{name: "a claim that waits for the end of np_", property: "n", want: Fails,
		text: "active proctype A() { skip } never n { do :: np_ :: else -> break od }"},
	{name: "np_ at the end of a run, under fairness", property: "n", want: Unknown, reason: "pan -f makes a move", fair: true,
		text: "active proctype A() { skip } never n { accept: do :: np_ od }"},
	{name: "_last at the end of a run, under fairness", property: "n", want: Unknown, reason: "pan -f makes a move", fair: true,
		text: "bit g; active proctype B() { end: false } active proctype A() { g = 1; false } never n { accept0: do :: !g :: g -> break od; accept1: do :: _last == 0 od }"},
	{name: "np_ under fairness where no run ends", property: "n", want: Holds, fair: true,
		text: "bit g; active proctype A() { progress: do :: g = !g od } never n { accept: do :: np_ od }"},
	{name: "np_ on a run that goes on", property: "n", want: Fails,
		text: "bit g; active proctype A() { do :: g = !g od } never n { do :: true :: np_ -> break od; accept: do :: np_ od }"},

	{name: "an accept label inside an atomic, on a cycle", property: "acceptance", want: Unknown, reason: "inside an atomic",
		text: "bit g; active proctype A() { do :: atomic { g = 1; accept: g = 0 } od }"},
	{name: "an accept label inside an atomic, beside an idle process", property: "acceptance", want: Unknown, reason: "inside an atomic",
		text: "bit g; active proctype A() { do :: atomic { g = 1; accept: g = 0 } od } active proctype Idle() { bit b; do :: b == 0 od }"},
	{name: "an accept label inside an atomic, passed once", property: "acceptance", want: Holds,
		text: "bit g; active proctype A() { atomic { g = 1; accept: g = 0 }; do :: g = !g od }"},

	{name: "a hidden counter closes a cycle for Spin", property: "p", want: Unknown, reason: "hidden variable h",
		text: "hidden byte h; bit g; active proctype A() { do :: h < 3 -> h++ :: else -> break od; g = 1 } ltl p { <> g }"},
	{name: "a hidden value that the rest of the state fixes", property: "p", want: Holds,
		text: "hidden byte h; bit g; active proctype A() { h = 1; h++; g = (h == 2) } ltl p { <> g }"},
	{name: "a violation by such a value", property: "assertions", want: Fails,
		text: "hidden byte h; active proctype A() { h = 1; h++; assert(h == 1) }"},
	{name: "a hidden value that no assertion fails for", property: "assertions", want: Holds,
		text: "hidden byte h; active proctype A() { if :: h = 1 :: h = 2 fi; assert(h > 0) }"},
	{name: "a hidden value that a d_step clobbers", property: "assertions", want: Unknown, reason: "does not restore",
		text: "hidden byte h; bit g; active proctype A() { if :: d_step { h = 1; g = 1 } :: assert(h == 0) fi }"},
	{name: "a hidden value that a d_step puts back", property: "assertions", want: Holds,
		text: "hidden byte h; bit g; active proctype A() { if :: d_step { assert(h == 0); h = 1; g = h; h = 0 } :: assert(h == 0) fi }"},
	{name: "a hidden value that is put back after its d_step", property: "assertions", want: Unknown, reason: "does not restore",
		text: "hidden byte h; bit g; active proctype A() { if :: atomic { d_step { h = 1; g = h }; h = 0 } :: assert(h == 0) fi }"},
	{name: "a hidden table that a d_step fills", property: "assertions", want: Holds,
		text: "hidden byte h[2]; byte i; active proctype A() { d_step { h[0] = 1; h[1] = 2 }; if :: i = 0 :: i = 1 fi; assert(h[i] > i) }"},

	{name: "a receive that truncates what another reads", property: "assertions", want: Unknown, reason: "puts the message back",
		text: twoBytes + "active proctype A() { c!7; assert(!c?[1]) } active proctype B() { bit b; c?b }"},
	{name: "a narrow variable that the message fits", property: "assertions", want: Holds,
		text: twoBytes + "active proctype A() { c!0; assert(!c?[1]) } active proctype B() { bit b; c?b }"},
	{name: "a receive that truncates what nobody else reads", property: "assertions", want: Holds,
		text: twoBytes + "active proctype A() { c!7; c!6 } active proctype B() { bit b; c?b; assert(b); c?b; assert(!b) }"},
	{name: "a receive that changes its own index", property: "assertions", want: Unknown, reason: "puts the message back",
		text: "chan c = [1] of { byte, byte }; byte a[2], i; active proctype A() { c!5, 1 } active proctype B() { c?a[i], i; assert(a[0] == 5) }"},
	{name: "a receive that keeps its own index", property: "assertions", want: Holds,
		text: "chan c = [1] of { byte, byte }; byte a[2], i; active proctype A() { c!5, 0 } active proctype B() { c?a[i], i; assert(a[0] == 5) }"},
	{name: "a receive that changes what it matches", property: "deadlock", want: Unknown, reason: "puts the message back",
		text: "chan c = [1] of { byte, byte }; active proctype A() { c!1, 0 } active proctype B() { byte k; c?k, eval(k) }"},
	{name: "a receive that changes its channel", property: "deadlock", want: Unknown, reason: "puts the message back",
		text: "chan c[2] = [1] of { byte }; active proctype A() { c[0]!1 } active proctype B() { byte k; c[k]?k }"},

	{name: "a receive from no channel, beside a buffer", property: "assertions", want: Fails, reason: "not initialised",
		text: "chan r = [0] of { bit }; chan b = [1] of { bit }; active proctype A() { chan c; c?_ }"},
	{name: "a receive from no channel, beside only a rendezvous", property: "assertions", want: Unknown, reason: "lets block",
		text: "chan r = [0] of { bit }; active proctype A() { chan c; c?_ }"},
	{name: "a send to no channel, beside only a rendezvous", property: "assertions", want: Fails, reason: "not initialised",
		text: "chan r = [0] of { bit }; active proctype A() { chan c; c!1 }"},
	{name: "a printf is merged, so no priority comes between", property: "assertions", want: Holds, text: overtaken(`printf("x")`)},
	{name: "a c_code that prints is not merged", property: "assertions", want: Fails, text: overtaken(`c_code { printf("x"); }`)},
	{name: "a send to a dead channel", property: "deadlock", want: Fails, reason: "has died",
		text: "chan post = [1] of { chan }; active proctype A() { chan c; post?c; c!1 } active proctype B() { chan own = [1] of { bit }; post!own }"},

	{name: "enabled, of a process at an else, in a second option", property: "assertions", want: Unknown, reason: "enabled()",
		text: "bit g; active proctype A() { if :: g :: else fi; end: g } active proctype B() { if :: g = 0 :: assert(enabled(0) || true) fi }"},
	{name: "enabled, of a process at an else, with no other option", property: "assertions", want: Holds,
		text: "bit g, h; active proctype A() { do :: g :: else -> atomic { h = !h } od } active proctype B() { assert(enabled(0)) }"},
	{name: "an else outranks a lower priority", property: "assertions", want: Holds,
		text: "bit g, h; active proctype A() { assert(h) } active proctype B() priority 2 { if :: g :: else -> h = 1 fi } active proctype C() { if :: g = 0 :: assert(h) fi }"},

	{name: "an offer that nobody receives is an event", property: "trace", want: Fails, reason: "offered",
		text: "chan c = [0] of { byte }; active proctype A() { c!2 } trace { c!1 }"},
	{name: "an offer inside an atomic is an event", property: "trace", want: Fails, reason: "offered",
		text: "chan c = [0] of { byte }; bit g; active proctype A() { atomic { g = 1; if :: c!2 :: g fi } } trace { c!1 }"},
	{name: "an offer that the block allows", property: "trace", want: Holds,
		text: "chan c = [0] of { byte }; active proctype A() { c!1 } trace { c!1 }"},
	{name: "a block sees the last message after a sorted send", property: "trace", want: Fails,
		text: twoBytes + "active proctype A() { c!!2; c!!1 } trace { c!2; c!1 }"},
	{name: "a block sees the first message at a random receive", property: "trace", want: Holds,
		text: twoBytes + "active proctype A() { c!2; c!1; c??1 } trace { c?2 }"},
}

func TestOtherErrorsCountOnRequest(t *testing.T) {
	const sends = "chan c = [2] of { byte }; byte g; active proctype A() { byte n = 1; g = 1; c!1; n++; assert(n == %); g = 2 } "
	for _, c := range []struct {
		asserted, rest, property string
		options                  Options
		want                     Verdict
	}{
		{"2", "trace { c!2 }", "assertions", Options{WithTrace: true}, Fails},
		{"2", "trace { c!2 } ltl p { <> (g == 2) }", "p", Options{WithTrace: true}, Fails},
		{"2", "trace { c!2 } ltl p { <> (g == 0) }", "p", Options{WithTrace: true}, Holds},
		{"2", "trace { c!1 } ltl p { <> (g == 2) }", "p", Options{WithTrace: true}, Holds},
		{"2", "trace { c!2 }", "assertions", Options{}, Holds},
		{"3", "ltl p { <> (g == 2) }", "p", Options{WithAssertions: true}, Fails},
		{"3", "ltl p { <> (g == 1) }", "p", Options{WithAssertions: true}, Holds},
		{"2", "ltl p { <> (g == 2) }", "p", Options{WithAssertions: true}, Holds},
	} {
		p := loadText(t, strings.Replace(sends, "%", c.asserted, 1)+c.rest)
		for way, o := range ways {
			o.WithTrace, o.WithAssertions = c.options.WithTrace, c.options.WithAssertions
			if r := check(t, p, c.property, o); r.Verdict != c.want {
				t.Errorf("%s, %s: got %s (%s), want %s", c.rest, way, r.Verdict, r.Reason, c.want)
			}
		}
	}
}

package slim

import (
	"testing"

	"github.com/chanopt/chanopt/internal/reduction"
)

const (
	// join marks the statements that become one atomic sequence.
	join, done = "«¦atomic { »", "«¦ }»"
	locks      = "byte a, b;\n#define take(l) atomic { l == 0 -> l = 1 }\n"
	table      = "goto back_0; /* a jump by way of these lets others run */ "
	two        = "active [2] proctype p() "
)

var moverWitnesses = []witness{
	{private, "a guard that another makes false", Fuse, "assertions",
		`byte h; P { ` + join + `g == 0; h = 1` + done + ` } Q { g = 1; if :: h == 0 -> h == 1; assert(false) :: else fi }`, reduction.Setting{}},
	{private, "a test and then a set", Fuse, "assertions", locks + two + `{ a == 0; a = 1; ` + join + `g++; assert(g == 1); g--` + done + `; a = 0 }`, reduction.Setting{}},
	{private, "a semaphore of two", Fuse, "assertions", `byte s = 2; ` + two + `{ atomic { s > 0 -> s-- }; ` + join + `g++; assert(g == 1); g--` + done + `; s++ }`, reduction.Setting{}},
	{private, "a lock that another gives up", Fuse, "assertions",
		locks + two + `{ take(a); ` + join + `g++; assert(g == 1); g--` + done + `; a = 0 } Q { a = 0 }`, reduction.Setting{}},
	{private, "a lock that another tests", Fuse, "assertions", locks + `P { ` + join + `take(a); a = 0` + done + ` } Q { assert(a == 0) }`, reduction.Setting{}},
	{private, "a write after the turn has passed", Fuse, "assertions",
		`byte t; P { t == 0; ` + join + `t = 1; g = 1` + done + ` } Q { t == 1; assert(g == 1) }`, reduction.Setting{}},
	{private, "a token too many", Fuse, "assertions", two + `{ d!1; ` + join + `g++; assert(g == 1); g--` + done + `; d?_ }`, reduction.Setting{}},
	{private, "a write after the run", Fuse, "assertions", `proctype s() { assert(g != 1) } init { run s(); ` + join + `g = 1; g = 2` + done + ` }`, reduction.Setting{}},
	{private, "a property sees the lock's data", Fuse, "f", locks + `P { take(a); ` + join + `g = 1; g = 0` + done + `; a = 0 } ltl f { [] (g == 0) }`, reduction.Setting{}},
	{private, "a query that a send makes false", Fuse, "assertions",
		`P { ` + join + `empty(c); g = 1` + done + ` } Q { c!1; if :: g == 0 -> g == 1; assert(false) :: else fi }`, reduction.Setting{}},
	{untested, "a guard that a send makes false", Fuse, "assertions", `P { ` + join + `g = 1; d!1` + done + ` } Q { g == 1; end: empty(d); assert(false) }`, reduction.Setting{}},
	{untested, "a receive that a test does not ensure", Fuse, "assertions",
		`byte h; P { ` + join + `h = 1; d!2` + done + ` } Q { h == 1; atomic { nempty(c) || nempty(d) -> g = 1; d?_; g = 0 } } R { c!1; assert(g == 0) }`, reduction.Setting{}},
	{noStarving, "a lock that is held now and then", Fuse, "f",
		locks + `P { do :: ` + join + `take(a); a = 0` + done + ` od } Q { take(a); g = 1 } ltl f { <> g }`, reduction.Setting{Fair: true}},
	{finite, "a count that steps over its end", Fuse, "assertions",
		`P { byte i; ` + join + `g = 1; do :: i != 101 -> i++; i++ :: else -> break od` + done + ` } Q { assert(g == 0) }`, reduction.Setting{}},
	{finite, "a count that wraps", Fuse, "assertions",
		`P { byte i; ` + join + `g = 1; do :: i <= 255 -> i++ :: else -> break od` + done + ` } Q { assert(g == 0) }`, reduction.Setting{}},
	{movesRight, "two receivers", Fuse, "assertions",
		two + `{ byte x; ` + join + `d?x; g = 3 * g + x` + done + ` } Q { d!1; d!2; timeout; assert(g == 5) }`, reduction.Setting{}},
	{movesRight, "an else that a send disables", Fuse, "assertions",
		`P { ` + join + `if :: { c?_; g = 2 } :: else -> g = 1 fi` + done + ` } Q { c!1; if :: g == 0 -> g != 0; assert(g == 2) :: else fi }`, reduction.Setting{}},
	{makesNoRoom, "a full input", Fuse, "assertions", `P { ` + join + `c?_; d!1` + done + ` } Q { c!0; c!0; d!2 } R { byte x; d?x; assert(x == 1) }`, reduction.Setting{}},
	{noHoldAndWait, "two locks", Fuse, "deadlock",
		locks + `P { ` + join + `take(a); take(b)` + done + `; b = 0; a = 0 } Q { ` + join + `take(b); take(a)` + done + `; a = 0; b = 0 }`, reduction.Setting{}},
	{noHoldAndWait, "two offers to receive", Fuse, "deadlock", rendezvous + `chan rw = [0] of { byte };
		P { if :: rv?_ :: ` + join + `skip; rw!1` + done + ` fi } Q { if :: rw?_ :: ` + join + `skip; rv!1` + done + ` fi }`, reduction.Setting{}},
	{soleUser, "a receive that takes the oldest", Fuse, "assertions", `chan e = [2] of { byte }; ` + two + `{ ` + join + `e!_pid; d!_pid` + done + ` }
		Q { byte x, y; e??x; d??y; assert(x == y) }`, reduction.Setting{}},
	{private, "a hunt hides a state from the formula", Fuse, "f", `P { ` + join + `g = 1; g = 2` + done + ` } ltl f { <> (g == 1) }`, reduction.Setting{OnlyGains: true}},
}

func TestEachMoverConditionIsNeeded(t *testing.T) {
	checkWitnesses(t, moverWitnesses, movesRight, noHoldAndWait)
}

var fusions = []proposal{
	{"with no channel", Fuse, `byte own[2]; ` + two + `{ ` + join + `g++; own[_pid]++; own[_pid]++` + done + `; g++ }`, reduction.Setting{}},
	{"under a lock", Fuse, locks + two + `{ ` + join + `take(a); g++; assert(g == 1); g--; a = 0` + done + ` }`, reduction.Setting{}},
	{"under a semaphore", Fuse, `byte s = 1; ` + two + `{ ` + join + `d_step { s > 0 -> s-- }; g++; g--; s++` + done + ` }`, reduction.Setting{}},
	{"with a token", Fuse, two + `{ ` + join + `c!1; g++; g--; c?_` + done + ` }`, reduction.Setting{}},
	{"in turn", Fuse, `byte t; ` + two + `{ do :: ` + join + `t == _pid; g++; g--; t = 1 - _pid` + done + ` od }`, reduction.Setting{}},
	{"one visible step under a lock", Fuse, locks + two + `{ ` + join + `take(a); b++; g = b; b--; a = 0` + done + ` } ltl f { [] (g < 2) }`, reduction.Setting{}},
	{"one lock at a time", Fuse, locks + `P { take(a); ` + join + `take(b); b = 0; a = 0` + done + ` } Q { take(b); ` + join + `take(a); a = 0; b = 0` + done + ` }`, reduction.Setting{}},
	{"before the others start", Fuse, `proctype s() { assert(g == 2) } init { ` + join + `g++; g++; run s()` + done + ` }`, reduction.Setting{}},
	{"after the others have ended", Fuse, `proctype s() { g++ } init { run s(); ` + join + `_nr_pr == 1; g++; g++` + done + ` }`, reduction.Setting{}},
	{"a long count", Fuse, `byte own[200]; P { byte i; ` + join + `g++; for (i : 0 .. 199) { own[i] = i }` + done + ` } Q { g++ }`, reduction.Setting{}},
	{"too many ways", Fuse, `P { byte i, x; g++; for (i : 0 .. 19) { if :: x++ :: x-- fi } } Q { g++ }`, reduction.Setting{}},
	{"an inline at every call", Fuse, `byte own[2]; inline bump(v) { ` + join + `g++; v++` + done + `; g++ } P { bump(own[0]) } Q { bump(own[1]) }`, reduction.Setting{}},
	{"an inline with a shared call", Fuse, `byte own; inline bump(v) { g++; v++; g++ } P { bump(own) } Q { bump(g) }`, reduction.Setting{}},
	{"a receive before a shared send", Fuse, `P { byte x; ` + join + `d?x; c!x` + done + ` } Q { d!1 } R { c!2 } active proctype s() { do :: c?g od }`, reduction.Setting{}},
	{"a poll of its own input", Fuse, `P { do :: ` + join + `c?[1] -> g++` + done + ` :: g > 0 -> g-- od } Q { do :: c!1 :: g = 0 od }`, reduction.Setting{}},
	{"a send that a guard waits for", Fuse, `P { do :: ` + join + `g++; d!1` + done + ` od } Q { do :: len(d) > 0 && g > 0 -> g = 0 od }`, reduction.Setting{}},
	{"a broadcast to bags", Fuse, `chan e = [2] of { byte }; ` + two + `{ ` + join + `e!_pid; d!_pid` + done + ` } Q { do :: e??0 :: e??1 :: d??0 :: d??1 od }`, reduction.Setting{}},
	{"a broadcast to queues", Fuse, `chan e = [2] of { byte }; ` + two + `{ e!_pid; d!_pid } Q { do :: e?g :: d?g od }`, reduction.Setting{}},
	{"the same in a hunt", Fuse, `chan e = [2] of { byte }; ` + two + `{ ` + join + `e!_pid; d!_pid` + done + ` } Q { do :: e?g :: d?g od }`, reduction.Setting{OnlyGains: true}},
	{"a race is left to a hunt", Fuse, two + `{ byte x; x = g; g = x + 1 }`, reduction.Setting{OnlyGains: true}},
	{"a local step before a wait", Fuse, `P { byte x; do :: x++; c?g od } Q { do :: c!g od }`, reduction.Setting{}},
	{"a send to a receive that is tested", Fuse,
		`P { do :: ` + join + `g++; d!1` + done + ` od } Q { do :: atomic { nempty(d) -> g = 0; d?_ } od }`, reduction.Setting{}},
	{"a send to one that is not", Fuse, `P { do :: g++; d!1 od } Q { do :: atomic { nempty(c) -> g = 0; d?_ } od }`, reduction.Setting{}},
	{"a channel that init sets", Fuse, `chan out; proctype s() { ` + join + `g++; out!1` + done + ` } init { atomic { out = c; run s() }; g++ }`, reduction.Setting{}},
	{"between two hints", Fuse,
		`P { byte x; xr c; xs d; do :: ` + join + `c?x; d!x` + done + ` od } Q { xs c; do :: c!1 od } R { xr d; do :: d?1 od }`, reduction.Setting{}},
	{"a yield in a choice", Thread, two + `{ byte x; «¦` + table + `yield_1: goto back_1; back_0: atomic { »x = g;
		if :: x > 0 -> «¦goto yield_1; back_1: »g = 0 :: else fi` + done + ` }`, reduction.Setting{}},
	{"a yield in each round", Thread, two + `{ byte x; «¦` + table + `yield_1: goto back_1; back_0: atomic { »x = g;
		if :: x > 0 -> «¦goto yield_1; back_1: »do :: g < 2 -> x++«¦; goto yield_1» :: g == 2 -> break od :: else fi` + done + ` } Q { g++ }`, reduction.Setting{}},
	{"a yield before an end label", Thread, two + `{ byte x; «¦` + table + `yield_1: goto back_1; back_0: atomic { »x = g;
		if :: x > 0 -> «¦goto yield_1; back_1: »end: g == 0 :: else fi` + done + ` } Q { g++ }`, reduction.Setting{}},
	{"across a jump", Thread, `byte own; P { again: ` + join + `g++; goto on` + done + `; back: ` + join + `g--; on: own++` + done + `; goto back } Q { g++ }`, reduction.Setting{}},
	{"a kept proctype", Fuse, `byte own; P { g++; own++ } Q { g++ }`, reduction.Setting{Keep: reduction.Keep{"p"}}},
}

func TestFusions(t *testing.T) { checkProposals(t, fusions) }

package slim

import (
	"testing"

	"github.com/chanopt/chanopt/internal/reduction"
)

const (
	sorts = "«!¦!!»"
	pairs = "chan e = [2] of { byte, byte };\n"
	// Each relay passes on what it is given, which only a search can count.
	relays = "chan in[2] = [1] of { byte }; chan e = [2] of { byte };\n" + two +
		`{ end: do :: ` + join + `in[_pid]?_; e!_pid; d!_pid` + done + ` od }` + "\n"
)

var bagWitnesses = []witness{
	{unordered, "a plain receive", Sort, "assertions", `P { byte x; d!2; d` + sorts + `1; d?x; assert(x == 2) }`, reduction.Setting{}},
	{unordered, "a receive that takes the oldest", Sort, "assertions", `P { byte x; d!2; d` + sorts + `1; d??x; assert(x == 2) }`, reduction.Setting{}},
	{unordered, "two with one tag", Sort, "assertions", pairs + `P { byte x; e!0,2; e` + sorts + `0,1; e??0,x; assert(x == 2) }`, reduction.Setting{}},
	{unordered, "one send in a loop", Sort, "assertions",
		pairs + `P { byte x; do :: g < 2 -> e` + sorts + `0,2-g; g++ :: else -> break od; e??0,x; assert(x == 2) } Q { g = g }`, reduction.Setting{}},
	{unordered, "tags that are equal once they are cut", Sort, "assertions",
		`chan e = [2] of { bit, byte }; P { byte x; e!2,2; e` + sorts + `0,1; e??eval(g),x; assert(x == 2) } Q { g = 0 }`, reduction.Setting{}},
	{unordered, "a poll of the head", Sort, "f", `P { d!2; d` + sorts + `1 } ltl f { [] !d?[1] }`, reduction.Setting{}},
	{roomForAll, "a race for the last slot", Fuse, "deadlock", `chan e = [1] of { byte }; ` + two + `{ ` + join + `c!_pid; e!_pid` + done + ` }
		Q { end: do :: c??0; e??0 :: c??1; e??1 od }`, reduction.Setting{}},
	{searchedRoom, "the same race", Bag, "deadlock", `chan e = [1] of { byte }; ` + two + `{ ` + join + `c!_pid; e!_pid` + done + ` }
		Q { end: do :: c??0; e??0 :: c??1; e??1 od }`, reduction.Setting{}},
	{onlyFills, "a receive that hides a loss", Bag, "deadlock", `P { c!1; ` + join + `g = 1; c?_` + done + `; c?_ } Q { g == 1; c!2 }`, reduction.Setting{Lossy: true}},
}

func TestEachBagConditionIsNeeded(t *testing.T) {
	checkWitnesses(t, bagWitnesses, unordered, onlyFills)
}

var bags = []proposal{
	{"whole messages", Sort, two + `{ d` + sorts + `_pid } Q { do :: d??0 :: d??1 od }`, reduction.Setting{}},
	{"one message for each tag", Sort, pairs + two + `{ e` + sorts + `_pid,g } Q { do :: e??0,g :: e??1,g od }`, reduction.Setting{}},
	{"a tag that is computed", Sort, pairs + two + `{ e` + sorts + `_pid,g } Q { byte x; do :: e??eval(g),x; g = x od }`, reduction.Setting{}},
	{"a queue for each sender", Sort, pairs + two + `{ do :: e!_pid,g od } Q { do :: e??0,g :: e??1,g od }`, reduction.Setting{}},
	{"equal messages", Sort, two + `{ d!1 } Q { do :: d?g od }`, reduction.Setting{}},
	{"sends commute all the same", Fuse, `chan e = [4] of { byte, byte }; ` + two + `{ ` + join + `g++; e!_pid,1; e!_pid,2` + done + ` } Q { do :: e??0,g :: e??1,g od }`, reduction.Setting{}},
	{"room that a search shows", Bag, relays + `Q { atomic { in[0]!1; in[1]!1 }; end: do :: e??0 :: e??1 :: d??0 :: d??1 od }`, reduction.Setting{}},
	{"a yield that it makes needless", Bag, "chan in[2] = [1] of { byte }; chan e = [2] of { byte };\n" + two + `{ «` + table + `yield_1: goto back_1; back_0: ¦»end:
		do :: atomic { in[_pid]?_; e!_pid; if :: skip -> «goto yield_1; back_1: ¦»d!_pid fi } od }
		Q { atomic { in[0]!1; in[1]!1 }; end: do :: e??0 :: e??1 :: d??0 :: d??1 od }`, reduction.Setting{}},
	{"a mailbox that fills", Bag, "chan e = [2] of { byte };\n" + two + `{ do :: e!_pid; d!_pid od } Q { do :: e??0 :: e??1 :: d??0 :: d??1 od }`, reduction.Setting{}},
}

func TestBags(t *testing.T) { checkProposals(t, bags) }

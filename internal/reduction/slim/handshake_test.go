package slim

import (
	"slices"
	"testing"

	"github.com/chanopt/chanopt/internal/reduction"
)

const (
	gated   = "chan rv = [0] of { byte«¦, bool» };\n"
	gated2  = gated + "chan rw = [0] of { byte«¦, bool» };\n"
	resumed = "chan rv = [0] of { byte }«¦; chan resume_ch = [0] of { bit }»;\n"
	// takes receives once from a channel that is resumed.
	takes = "\nQ { «¦atomic { »rv?_«¦; resume_ch!0 }» }\n"
)

var (
	everything     = reduction.Setting{}
	onlyAssertions = reduction.Setting{Properties: []string{"deadlock", "assertions"}, LosesDeadlocks: true}
	onlyFormula    = reduction.Setting{Properties: []string{"deadlock", "f"}, LosesDeadlocks: true}
)

var handshakeWitnesses = []witness{
	{stableGuard, "a guard that another falsifies", Late, "assertions", gated +
		`P { end: «g == 0; endW: rv!1¦rv!1, (g == 0)» } Q { g = 1; end: rv?_«¦, true»; assert(false) }`, everything},
	{stableGuard, "a guard on a channel", Late, "assertions", gated +
		`P { «len(c) == 0; rv!1¦rv!1, (len(c) == 0)» } Q { c!1; rv?_«¦, true»; assert(false) }`, everything},
	{freeChoice, "a choice within an atomic", Late, "assertions", gated +
		`P { bit x; atomic { g = 1; if :: «x == 0; rv!1¦rv!1, (x == 0)» :: skip fi; g = 0 } } Q { assert(g == 0); end: rv?_«¦, true» }`, onlyAssertions},
	{freeChoice, "an else", Late, "assertions", gated + `P { bit x; if :: atomic { «x == 0; rv!1¦rv!1, (x == 0)» } :: else -> assert(false) fi }`, onlyAssertions},
	{unmissedChoice, "a receiver that is ready at once", Late, "assertions", gated +
		`P { «g == 0; rv?_¦rv?_, eval(g == 0)» } Q { if :: atomic { rv!1«¦, true» } :: else -> assert(false) fi }`, everything},
	{unmissedChoice, "a sender that keeps its receive", Late, "assertions", gated2 +
		`P { bit x; if :: «x == 0; rv!1¦rv!1, (x == 0)» :: rw?_«¦, true» fi } Q { if :: atomic { rw!1«¦, true» } :: else -> assert(false) fi }`, onlyAssertions},
	{waitsAlike, "two channels", Late, "deadlock", rendezvous + `chan rw = [0] of { byte }; P { if :: «true -> ¦»rv!1 :: «true -> ¦»rw!1 fi } Q { rv?_ }`, everything},
	{waitsAlike, "a value that is matched", Late, "deadlock", rendezvous + `P { if :: «true -> ¦»rv!1 :: «true -> ¦»rv!2 fi } Q { rv?1 }`, everything},
	{waitsAlike, "two patterns", Late, "deadlock", rendezvous + `P { if :: «true -> ¦»rv?1 :: «true -> ¦»rv?2 fi } Q { rv!1 }`, everything},
	{waitsAlike, "guards that overlap", Late, "deadlock", gated + `P { byte x = 1; if :: «x < 2; rv!1¦rv!1, (x < 2)» :: x > 0 fi }`, everything},
	{waitsAlike, "liveness", Late, "f", rendezvous + `P { if :: «true -> ¦»rv!1 :: g = 1 fi } ltl f { <> g }`, onlyFormula},
	{waitsAlike, "a timeout", Late, "assertions", rendezvous + `P { if :: «true -> ¦»rv!1 :: rv!2 fi } Q { byte x; timeout; rv?x; assert(x == 1) }`, onlyAssertions},
	{gateFields, "another guard", Late, "deadlock", gated + `P { bit x; «x == 0; rv!1¦rv!1, (x == 1)» } Q { rv?_«¦, true» }`, everything},
	{gateFields, "a guard that is lost", Late, "deadlock", rendezvous + `P { bit x; «x == 1; ¦»rv!1 } Q { rv?_ }`, everything},
	{gateFields, "a guard that is a number", Late, "deadlock", gated + `P { byte x = 2; «x; rv!1¦rv!1, x» } Q { rv?_«¦, true» }`, everything},
	{gateFields, "two false guards match", Late, "deadlock", gated + `P { bit x; «x == 1; rv!1¦rv!1, (x == 1)» } Q { bit y; «y == 1; rv?_¦rv?_, eval(y == 1)» }`, everything},
	{gateFields, "a buffer", Late, "deadlock", `chan e = [1] of { byte«¦, bool» }; P { bit x; «x == 1; e!1¦e!1, (x == 1)» }`, everything},
	{gateFields, "a jump past the guard", Late, "", gated +
		`P { bit x; «x == 0; L: rv!1¦L: rv!1, (x == 0)»; x = 1; goto L } Q { do :: rv?_«¦, true» od }`, everything},
	{sameLabels, "a wait that is no valid end", Late, "deadlock", gated + `P { bit x; end: «x == 0; rv!1¦rv!1, (x == 0)» }`, everything},
	{noFault, "a channel that the guard protects", Late, "assertions", gated +
		`P { chan o; bit x; if :: x = 1; o = rv :: skip fi; «x == 1; o!1¦o!1, (x == 1)» } Q { rv?_«¦, true» }`, everything},
	{invisibleLabel, "a label before the guard", Late, "f", gated + `P { bit x; L: «x == 0; rv!1¦rv!1, (x == 0)» } ltl f { [] p@L }`, everything},

	{surelyMeets, "a cut at a buffer", Cut, "assertions", `P { atomic { g = 1; c!1«¦ }»; «¦atomic { »g = 0 } } Q { assert(g == 0) }`, everything},
	{paired, "a sender that does not wait", Resume, "deadlock", resumed +
		`P { rv!1«¦; resume_ch?_»; rv!2 } Q { end: do :: «¦atomic { »rv?_«¦; resume_ch!0 }» od }`, everything},
	{paired, "a receiver that does not resume", Resume, "deadlock", resumed + `P { rv!1«¦; resume_ch?_» } Q { rv?_ }`, everything},
	{paired, "nobody to resume", Resume, "deadlock", resumed + `P { «g = 1¦atomic { g = 1; resume_ch!0 }» }`, everything},
	{promptly, "a receiver that waits for the sender", Resume, "deadlock", resumed +
		`P { rv!1«¦; resume_ch?_»; g = 1 } Q { atomic { rv?_; g == 1«¦; resume_ch!0» } }`, everything},
	{promptly, "a receiver that looks at the sender", Resume, "assertions", resumed +
		`P { rv!1«¦; resume_ch?_»; endL: g } Q { atomic { rv?_; assert(p@endL)«¦; resume_ch!0» } }`, everything},
	{unnumbered, "a channel as a number", Resume, "assertions", resumed +
		`chan e = [1] of { bit }; P { byte n; n = e; assert(n == 4); rv!1«¦; resume_ch?_» }` + takes, everything},
	{unnumbered, "a channel in a field for numbers", Resume, "assertions", resumed +
		`chan e = [1] of { bit }; P { c!e; c?g; assert(g == 4); rv!1«¦; resume_ch?_» }` + takes, everything},
	{private, "a rest that is shared", Resume, "assertions", resumed +
		`P { atomic { rv!1«¦; resume_ch?_»; g = 1 } } Q { «¦atomic { »rv?_«¦; resume_ch!0 }»; assert(g == 1) }`, everything},
	{private, "a shared assignment that is joined", Resume, "assertions", resumed +
		`P { bit x; rv!1; «¦atomic { resume_ch?_; »x = 1; g = 1«¦ }» } Q { «¦atomic { »rv?_«¦; resume_ch!0 }»; assert(g == 1) }`, everything},
	{invisibleLabel, "Spin merges from a resumption to a label", Resume, "f", resumed +
		`P { bit x, y; rv!x«¦; atomic { resume_ch?_; x = 0 }»; y = 1; L: y == 0 } Q { atomic { rv?_; g = 1«¦; resume_ch!0» } } ltl f { [] (g == 1 -> p@L) }`, everything},
	{sameLateFailures, "a failure that is resumed before the claim stops", Resume, "", resumed +
		`P { bit x; atomic { g = 1; rv!x«¦; resume_ch?_»; assert(x) } } ltl f { <> (g == 1) }` + takes, everything},
	{deadVariable, "a value that is sent again", Resume, "assertions", resumed + `P { bit x = 1; rv!x«¦; atomic { resume_ch?_; x = 0 }»; assert(x) }` + takes, everything},
}

const (
	hears   = "\nQ { byte y; do :: rv?y«¦, true»; assert(y) od }\n"
	resumes = "\nQ { byte y; do :: «¦atomic { »rv?y«¦; resume_ch!0 }»; assert(y) od }\nR { do :: c!1 :: c!2 od }\n"
)

func TestEachConditionOfARendezvousHasAWitness(t *testing.T) {
	for _, c := range []condition{stableGuard, freeChoice, unmissedChoice, waitsAlike, gateFields, surelyMeets, paired, promptly, unnumbered} {
		if !slices.ContainsFunc(handshakeWitnesses, func(w witness) bool { return w.condition == c }) {
			t.Errorf("condition %d has no witness", c)
		}
	}
}

// The tests of all edits run these too.
func init() {
	witnesses, proposed = append(witnesses, handshakeWitnesses...), append(proposed, handshakeProposals...)
}

var handshakeProposals = []proposal{
	{"one channel", Late, gated + `P { byte x; do :: atomic { «x != 1; ¦»rv!1«¦, (x != 1)» } :: «x -> ¦»rv!2«¦, ((x) != 0)»; x = 0 :: rv!3«¦, true» od }` + hears, everything},
	{"disjoint guards", Late, gated + `P { byte x; do :: «(x < 2) -> ¦»rv!1«¦, (x < 2)»; x++ :: 2 == x -> x = 0 od }` + hears, everything},
	{"a global of its own", Late, gated + `P { do :: «g < 2 -> ¦»rv!1«¦, (g < 2)»; g++ od }` + hears, everything},
	{"a global of another", Late, rendezvous + `P { do :: g < 2 -> rv!1 od } Q { do :: rv?g od }`, everything},
	{"both sides", Late, "chan rv = [0] of { «bit¦byte, bool, bool» };\n" +
		`P { bit x; «!x; ¦»rv!1«¦, (!x), true» } Q { bit y, z; «y == 0; ¦»rv?z«¦, true, eval(y == 0)» }`, everything},
	{"a pattern that is overwritten", Late, rendezvous + `P { rv!1 } Q { bit y; y == 0; rv?y }`, everything},
	{"no field for true", Late, rendezvous + `P { if :: «true -> ¦»rv!1 :: «skip; ¦»rv!2 fi } Q { rv?g }`, everything},
	{"a deadlock that counts", Late, rendezvous + `P { if :: true -> rv!1 :: g = 1 fi }`, everything},
	{"a deadlock that may be lost", Late, rendezvous + `P { if :: «true -> ¦»rv!1 :: g = 1 fi }`, onlyAssertions},
	{"a safety formula", Late, rendezvous + `P { if :: «true -> ¦»rv!1 :: g = 1 fi } ltl f { [] (g < 2) }`, onlyFormula},
	{"an index within its range", Late, gated + `P { byte a[4], i; do :: «a[i] == 0 -> ¦»rv!1«¦, (a[i] == 0)»; c?g; i = g % 4 od }` + hears, everything},
	{"an index that the guard protects", Late, rendezvous + `P { byte a[2], i; c?i; i < 2; rv!a[i] } Q { rv?_ } R { c!2 }`, everything},
	{"channels that are passed", Late, "chan rv[2] = [0] of { byte«¦, bool» };\n" +
		`proctype s(chan o) { bit x; «x == 0; ¦»o!1«¦, (x == 0)» } P { run s(rv[0]); rv[0]?_«¦, true»; rv[1]?_«¦, true» }`, everything},
	{"a channel that is kept", Late, rendezvous + `P { bit x; x == 0; rv!1 } Q { rv?_ }`, reduction.Setting{Keep: reduction.Keep{"rv"}}},

	{"a local rest", Cut, rendezvous + `P { byte x; do :: atomic { rv!x«¦ }»; «¦atomic { »x++ } od } Q { do :: rv?g od }`, everything},
	{"a global rest", Cut, rendezvous + `P { do :: atomic { rv!1; g++ } od } Q { do :: rv?_ od }`, everything},
	{"a buffer", Cut, rendezvous + `P { byte x; do :: atomic { c!x; x++ } od } Q { do :: c?_ od }`, everything},

	{"a pending rest", Resume, resumed + `P { byte x; do :: atomic { rv!x«¦; resume_ch?_»; x++ } od }` + resumes, everything},
	{"a value that dies", Resume, resumed + `P { byte x; do :: c?x; rv!x«¦; atomic { resume_ch?_; x = 0 }» od }` + resumes, everything},
	{"assignments that follow", Resume, resumed + `P { byte x, z; do :: rv!x«¦; atomic { resume_ch?_»; x++; z = x«¦ }»; c?_ od }` + resumes, everything},
	{"a sender that cannot go on", Resume, resumed + `P { byte x; do :: atomic { rv!x«¦; resume_ch?_»; x++ }
			:: atomic { rv!1«¦; resume_ch?_ }»; «¦atomic { »g = 1 } :: rv!2«¦; resume_ch?_» od } ltl f { [] (g < 2) }` + resumes, everything},
	{"a receiver with work", Resume, resumed + `P { byte x; do :: atomic { rv!x«¦; resume_ch?_»; x++ } od }
			Q { byte y; do :: atomic { rv?y; if :: y -> g = 1 :: else fi«¦; resume_ch!0» } od }`, everything},
	{"a receiver that jumps", Resume, resumed + `P { byte x; do :: atomic { rv!x«¦; resume_ch?_»; x++ } od }
			Q { L: atomic { rv?g«¦; resume_ch!0 }»; goto L «}¦» }`, everything},
	{"a receiver that may wait", Resume, rendezvous + `P { byte x; do :: atomic { rv!x; x++ } od } Q { byte y; do :: atomic { rv?y; c!y } od }`, everything},
	{"nobody who receives", Resume, rendezvous + `P { byte x; do :: atomic { rv!x; x++ } od }`, everything},
	{"nothing to finish", Resume, rendezvous + `P { do :: rv!1 od } Q { do :: rv?g od }`, everything},
}

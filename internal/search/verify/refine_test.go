package verify

import (
	"errors"
	"flag"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/dev/generate"
	"github.com/chanopt/chanopt/internal/dev/generate/families"
	"github.com/chanopt/chanopt/internal/meaning/load"
)

const noSearch = "no statement can fail"

// Each witness is a model that does not hold, and its harmless twin: «witness¦twin».
var witnesses = []struct {
	condition
	name, property, text string
}{
	{noFailedAssert, "an assert", "assertions", `active [2] proctype P() { x++; assert(«x¦_pid» < 2) }`},
	{noBadIndex, "an index", "assertions", `active [2] proctype P() { x = «(x + 1) % 3¦1 - x»; a[x] = 1 }`},
	{noBadIndex, "a divisor", "assertions", `active proctype P() { c!0; c?x; y = 4 / «x¦(x + 1)» }`},
	{noBadIndex, "a loop", "assertions", `active proctype P() { byte i; for (i : 0 .. «2¦1») { a[i + x] = 1 }; x = 0 } active proctype Q() { x = 0 }`},
	{noBadIndex, "an initialiser", "assertions", `proctype Q() { byte v = a[x] } init { x = «2¦1»; run Q() }`},
	{noBadIndex, "an index that is received", "assertions", `chan d = [1] of { byte, byte }; active proctype P() { byte i; d!«2¦1»,1; d?i,a[i] }`},
	{noBadIndex, "a clause at a death", "assertions", `active proctype P() provided (!a[x]) { x = «2¦1» }`},
	{noBlockedDStep, "a d_step", "assertions", `active proctype P() { c?[_] || 1; d_step { y = 1; if :: x == 1 «¦:: else» fi } } active proctype Q() { x = 1 }`},
	{noMisuse, "no channel", "assertions", `chan d«¦ = [1] of { byte }»; active proctype P() { d!1 }`},
	{noMisuse, "fields", "assertions", `chan e = [1] of { byte, byte }; proctype Q(chan d) { d!1«,2¦» } init { run Q(c) }`},
	{noMisuse, "a channel to come", "assertions", `proctype Q() { chan own = [1] of { byte }; false } init { chan d = «3¦c»; d!1; run Q() }`},
	{noMisuse, "a poll", "assertions", `active proctype P() { «r¦c»?[1] }`},
	{fewProcesses, "a run in a loop", "assertions", `proctype Q() { false } init { «do¦if» :: run Q() «od¦fi» }`},
	{noEndlessMove, "an atomic loop", "assertions", `active proctype P() { atomic { do :: x = 1 - x«¦; break» od } }`},
	{noEndlessMove, "two that hand over", "assertions", `chan s = [0] of { byte };
		active proctype P() { r!1; do :: «atomic¦» { s?_; r!1 } od } active proctype Q() { do :: atomic { r?_; s!1 } od }`},
	{noPutBack, "a receive", "assertions", `active proctype P() { c!1; c?«a[a[0]]¦a[0]» } active proctype Q() { y = 1 }`},
	{plainConstructs, "enabled", "assertions", `active proctype P() { y = «enabled(0)¦1» }`},

	{surelyMoves, "a guard", "deadlock", `active proctype P() { x = 1; if :: x == 2 «¦:: else» fi }`},
	{mayRepeat, "a guard", "f", `active proctype P() { x = 1; if :: x == 2 «¦:: else» fi; y = 1 } ltl f { <> y }`},
	{knownAtoms, "an atom", "f", `active proctype P() { x = «1¦2»; y = 1; if :: y :: else fi } ltl f { [] !(x == 1) }`},
	{knownWiring, "a channel", "assertions", `chan d[2] = [1] of { byte };
		active proctype P() { x = «1¦0»; y = 1; if :: y :: else fi; d[x]!1; assert(len(d[1]) == 0) }`},
	{noDoubt, "an index", "deadlock", `active proctype P() { x = «2¦1»; if :: a[x] :: else fi }`},
	{noDoubt, "an endless loop", "deadlock", `active proctype P() { x = «1¦0»; y = 1; if :: y :: else fi; atomic { skip; do :: x :: else -> break od } }`},
	{noDoubt, "a message that is put back", "deadlock", `chan d = [1] of { int, int }; int z;
		active proctype P() { d!«1¦2»,2; d?z,z; if :: z :: else fi } active proctype Q() { y = 1 }`},
	{surelyEnabled, "a guard", "fair f", `active proctype P() { do :: x = «0¦1» od } active proctype Q() { x; a[0] = 1; if :: a[0] :: else fi; y = 1 } ltl f { <> y }`},
	{sureSets, "a local guard", "deadlock", `active proctype Q() { end: do :: r?_ od } active proctype P() { byte v = «0¦1»; v == 1; v = 2 }`},
	{noScheduling, "enabled at an else", "deadlock", `active proctype P() { x = 0; if :: x == 1 :: else fi }
		active proctype Q() { if :: skip :: «enabled(0)¦skip» fi }`},
}

func TestEachConditionIsNeeded(t *testing.T) {
	const declared = "byte x, y, a[2]; chan c = [1] of { byte }; chan r = [0] of { byte };\n"
	met := map[condition]bool{}
	for _, w := range witnesses {
		met[w.condition] = true
		var texts [2]string
		for i, part := range strings.FieldsFunc(declared+w.text+" ", func(r rune) bool { return r == '«' || r == '»' }) {
			bad, twin, _ := strings.Cut(part, "¦")
			if texts[0] += bad; i%2 == 0 {
				twin = bad
			}
			texts[1] += twin
		}
		property, fair := strings.CutPrefix(w.property, "fair ")
		p, o := loadText(t, texts[0]), Options{Forgetful: true, Fair: fair, fairOnly: true}
		want := check(t, p, property, Options{NoReduce: true, Fair: fair}).Verdict
		if got := check(t, p, property, o); want == Holds || got.Verdict != want {
			t.Errorf("%d, %s: %s (%s), and unreduced %s", w.condition, w.name, got.Verdict, got.Reason, want)
		}
		twin := check(t, loadText(t, texts[1]), property, o)
		if twin.Verdict != Holds || twin.Reason == "" || (twin.Reason == noSearch) != (w.condition <= plainConstructs) {
			t.Errorf("%d, %s: the twin %s (%s)", w.condition, w.name, twin.Verdict, twin.Reason)
		}
		o.without = w.condition
		if got := check(t, p, property, o); got.Verdict != Holds {
			t.Errorf("%d, %s: without the condition it is still %s (%s)", w.condition, w.name, got.Verdict, got.Reason)
		}
	}
	if len(met) != int(noScheduling) {
		t.Errorf("only these conditions have a witness: %v", met)
	}
}

// A switch whose addresses decide where a packet goes, but never whether anything can move.
const addressed = `
chan in = [7] of { byte }; chan out[2] = [4] of { byte };
byte turn, to, ring[4], at; bit room;
active proctype Source() {
	do :: atomic { turn == 0 -> if :: in!0 :: in!1 :: in!2 :: in!3 :: in!4 :: in!5 :: in!6 :: skip fi; turn = 1 } od
}
active proctype Switch() {
	do :: atomic { turn == 1 -> room = (len(out[0]) < 4 && len(out[1]) < 4); turn = 2 };
		atomic {
			if :: in?to -> ring[at] = to; at = (at + 1) % 4; if :: room && to < 3 -> out[0]!to :: room && to > 3 -> out[1]!to :: else fi :: skip fi;
			turn = 3
		}
	od
}
active proctype Sink() {
	do :: atomic { turn == 3 -> if :: out[0]?to :: out[1]?to :: skip fi; if :: to == ring[at] :: else fi; turn = 0 } od
}
ltl goes_on { []<> (turn == 0) }`

func TestALargeSearchIsJoinedByOneThatForgets(t *testing.T) {
	p := loadText(t, addressed)
	for _, property := range []string{"deadlock", "goes_on"} {
		r := check(t, p, property, Options{Jobs: 1})
		if r.Verdict != Holds || r.States > 10_000 || !strings.Contains(r.Reason, "field 1 of in") {
			t.Errorf("%s %s with %d states: %s", property, r.Verdict, r.States, r.Reason)
		}
	}
}

func TestACycleCountsOnlyIfItsDataRepeat(t *testing.T) {
	for text, want := range map[string]Verdict{"n < 200 -> n++": Holds, "n < 200 -> n = (n + 1) % 100": Fails} {
		p := loadText(t, "byte n; bit done; active proctype P() { do :: "+text+" :: else -> break od; done = 1 } ltl f { <> done }")
		if r := check(t, p, "f", Options{Forgetful: true}); r.Verdict != want || (r.Trail != nil) != (want == Fails) {
			t.Errorf("%s: %s (%s)", text, r.Verdict, r.Reason)
		}
	}
}

var (
	forgetfulModels = flag.Uint64("forgetful", 120, "how many models to search with data forgotten")
	forgetfulSeed   = flag.Uint64("forgetful-seed", 0, "the seed of the first")
)

func TestForgettingKeepsVerdictsOfGeneratedModels(t *testing.T) {
	focuses := []generate.Focus{generate.Safety, generate.Formula, generate.Safety, generate.Claim, generate.Progress, generate.Formula, generate.Acceptance}
	count := map[string]uint64{}
	for seed := *forgetfulSeed; seed < *forgetfulSeed+*forgetfulModels && !t.Failed(); seed++ {
		text := generate.New(seed, focuses[seed%uint64(len(focuses))]).Text()
		if names := families.Names(); seed%4 == 3 { // these have more processes, and so more stubborn sets
			text = families.Named(names[seed/4%uint64(len(names))])(rand.New(rand.NewPCG(seed, 1)))
		}
		_, p, err := load.Text("m.pml", text, load.Options{})
		if err != nil {
			continue
		}
		for _, property := range p.Properties {
			o := Options{NoReduce: true, Fair: seed%3 == 0, Lossy: seed%11 == 0, EmptyEnds: seed%5 == 0, Merge: Merged, Jobs: 1, MaxStates: 3000}
			want := Check(t.Context(), p, property, o)
			if errors.Is(want.Err, ErrMaxStates) {
				continue
			}
			o.NoReduce, o.Forgetful, o.MaxStates = false, true, 30_000
			got := Check(t.Context(), p, property, o)
			if got.Verdict != want.Verdict && !strings.Contains(want.Reason+got.Reason, "hidden") {
				t.Errorf("seed %d: %s %s (%s), but %s (%s) with data forgotten:\n%s", seed, property.Name, want.Verdict, want.Reason, got.Verdict, got.Reason, text)
			}
			if first, _, _ := strings.Cut(got.Reason, " "); got.Verdict == Holds {
				count[first]++
			}
		}
	}
	if t.Log(count); min(count["no"], count["whatever"]) < *forgetfulModels/20 {
		t.Error("too few properties hold with no search, or with data forgotten")
	}
}

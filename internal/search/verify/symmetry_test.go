package verify

import (
	"errors"
	"flag"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/analysis/symmetry"
	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/dev/generate/families"
	"github.com/chanopt/chanopt/internal/dev/testenv"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

var (
	symmetricModels = flag.Int("symmetric", 100, "how many symmetric models to generate")
	symmetricSeed   = flag.Int("symmetric-seed", 0, "the seed of the first")
)

// inQuotient searches with symmetry, and fails the test if a violation does not replay. The
// verdict is empty if there is no symmetry.
func inQuotient(t *testing.T, p *model.Program, property *model.Property, o Options) Verdict {
	t.Helper()
	layouts := budget.Open(t.Context())
	defer layouts.Close()
	exact, err := newProblem(t.Context(), p, property, o)
	if err == nil && exact.merges() {
		exact, err = exact.merged(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	reduced, _ := exact.reduced(t.Context(), layouts)
	if reduced.group == nil {
		return ""
	}
	switch out := reduced.solve(t.Context()); {
	case out.found != nil:
		if _, err := exact.confirm(t.Context(), reduced, out.found); err != nil {
			t.Errorf("%s: %v", property.Name, err)
		}
		return Fails
	case errors.Is(out.err, errBlocked):
		o.wary = true
		return inQuotient(t, p, property, o)
	case out.err != nil || out.doubt != "":
		return Unknown
	}
	return Holds
}

func TestSymmetryKeepsVerdictsOfGeneratedModels(t *testing.T) {
	count := map[Verdict]int{}
	for seed := *symmetricSeed; seed < *symmetricSeed+*symmetricModels && !t.Failed(); seed++ {
		text := families.Named("symmetric")(rand.New(rand.NewPCG(uint64(seed), 1)))
		p := loadText(t, text)
		for _, property := range p.Properties {
			o := Options{Jobs: 1, MaxStates: 10_000, Thorough: seed%3 == 0, EmptyEnds: seed%5 == 0, Lossy: seed%7 == 0, Merge: Merged}
			if seed%11 == 0 {
				o.Search = BFS
			}
			got := inQuotient(t, p, property, o)
			if count[got]++; got == "" || got == Unknown {
				continue
			}
			o.NoReduce = true
			if want := Check(t.Context(), p, property, o).Verdict; want != Unknown && want != got {
				t.Errorf("%s %s, but %s with symmetry", property.Name, want, got)
			}
		}
		if t.Failed() {
			t.Logf("seed %d:\n%s", seed, text)
		}
	}
	if t.Log(count); min(count[Holds], count[Fails]) < *symmetricModels/4 {
		t.Error("too few searches have used a symmetry")
	}
}

// Each witness fails. X and Y are 0 and 1, and then 1 and 0: whichever states are the representatives,
// one of the two models needs the others.
var symmetryWitnesses = []struct {
	waived   symmetry.Condition
	property string
	options  Options
	text     string
}{
	{symmetry.Arithmetic, "assertions", Options{}, `byte first = 9, second = 9;
		active [2] proctype P() { end: do :: atomic { first == 9 -> first = _pid } :: atomic { first != 9 && first != _pid -> second = _pid } od }
		active proctype Q() { end: second != 9 -> assert(first * X + second * Y == 0); end2: false }`},
	{symmetry.SortedSend, "assertions", Options{}, `chan c = [2] of { byte }; byte first = 9, second = 9;
		active [2] proctype P() { atomic { if :: first == 9 -> first = _pid :: else -> second = _pid fi }; end: false }
		active proctype Q() { byte x; d_step { second != 9 -> c!!first; c!!second; c?x; assert((x == first) == X) }; end: false }`},
	{symmetry.Order, "assertions", Options{}, `bool on[2]; byte first = 9, last = 9;
		active [2] proctype P() { if :: atomic { first == 9 -> first = _pid } :: first != 9 fi; on[_pid] = 1; end: false }
		active proctype Q() { byte i; on[0] && on[1]; d_step { for (i : 0 .. 1) { if :: on[i] -> last = i :: else fi } }; assert((last == first) == X); end: false }`},
	{symmetry.Unblocked, "assertions", Options{}, `chan c[2] = [1] of { byte }; byte first = 9; bool begun;
		active [2] proctype P() { end: atomic { first == 9 -> c[_pid]!0; first = _pid }; end2: false }
		active proctype Q() { byte i; atomic { first != 9 -> begun = 1; for (i : 0 .. 1) { c[i]!0 } }; end: false }
		active proctype R() { begun -> assert(len(c[0]) + len(c[1]) == 1 + X); end: false }`},
	{symmetry.Started, "assertions", Options{}, `byte first = 9;
		active [2] proctype P() { end: atomic { first == 9 -> first = _pid }; end2: false }
		proctype Q() { assert(first == X); end: false }
		active proctype R() { first != 9; timeout -> run Q(); end: false }`},
	{symmetry.Covered, "assertions", Options{}, `byte first = 9;
		proctype P(byte id; bool sound) { end: atomic { first == 9 -> first = id }; first == id -> assert(sound); end2: false }
		init { atomic { if :: run P(0, 1); run P(1, 1) :: run P(0, X); run P(1, Y) fi }; end: false }`},
	{symmetry.Deaths, "assertions", Options{}, `byte first = 9;
		active proctype Q() { timeout -> assert(_nr_pr == 2 + X); end: false }
		active [2] proctype P() { end: atomic { first == 9 -> first = _pid } }`},
	{symmetry.Property, "p", Options{}, `bool on[2];
		active [2] proctype P() { end: atomic { !on[0] && !on[1] -> on[_pid] = 1 }; end2: false }
		ltl p { [] !on[X] }`},
	{symmetry.Unobserved, "assertions", Options{}, `byte first = 9; bool go;
		proctype P(byte id) { end: do :: d_step { go && first == 9 -> first = id } :: d_step { go && first != 9 -> assert(first != id); go = 0 } od }
		init { atomic { run P(0) priority 1X; run P(1) priority 1Y; go = 1 }; end: false }`},
	{symmetry.Unfair, "p", Options{Fair: true, fairOnly: true}, `byte turn; bool done;
		active [2] proctype P() { do :: atomic { turn == _pid -> turn = 1 - _pid } :: atomic { turn != _pid -> done = 1 } od }
		ltl p { <> done }`},
	{symmetry.Assumptions, "assertions", Options{}, `byte first = 9; chan c[2] = [1] of { bit }; chan out;
		proctype P(byte id) {
			bit off;
			end: atomic { first == 9 -> first = id };
			if :: off -> off = 0; out = c[id] :: len(c[id]) == 1 -> assert(0) :: len(c[id]) == 0 fi;
			end2: false
		}
		init { atomic { out = c[X]; run P(0); run P(1) }; first != 9 -> out!1; end: false }`},
}

func TestEachConditionOfSymmetryIsNeeded(t *testing.T) {
	for _, w := range symmetryWitnesses {
		wrong := false
		for _, ids := range []*strings.Replacer{strings.NewReplacer("X", "0", "Y", "1"), strings.NewReplacer("X", "1", "Y", "0")} {
			p, o := loadText(t, ids.Replace(w.text)), w.options
			if got := check(t, p, w.property, o); got.Verdict != Fails {
				t.Errorf("Y%d: %s %s", w.waived, got.Verdict, got.Reason)
			}
			o.waived = w.waived
			wrong = wrong || check(t, p, w.property, o).Verdict == Holds
		}
		if !wrong {
			t.Errorf("Y%d: the verdict is right without it", w.waived)
		}
	}
}

var symmetricFamilies = []string{"clients", "queuelock", "ring", "cache"}

func symmetricModel(t *testing.T, name string, defines ...string) *model.Program {
	t.Helper()
	return loadFile(t, testenv.Testdata("models", "symmetric", name+".pml"), defines...)
}

func TestTenAlikeProcessesFinish(t *testing.T) {
	for _, name := range symmetricFamilies {
		if r := check(t, symmetricModel(t, name, "N=10"), "assertions", Options{MaxStates: 1_000_000}); r.Verdict != Holds {
			t.Errorf("%s: %s %s", name, r.Verdict, r.Reason)
		}
	}
}

func TestPlantedBugsAreFoundAndReplayed(t *testing.T) {
	for _, name := range symmetricFamilies {
		for _, bug := range []string{"ONE", "ALL"} {
			p, want := symmetricModel(t, name, bug), Fails
			if name == "ring" && bug == "ONE" { // one odd station leaves a ring no symmetry
				want = ""
			}
			property := named(t, p, "assertions")
			if got := inQuotient(t, p, property, Options{}); got != want || Check(t.Context(), p, property, Options{}).Verdict != Fails {
				t.Errorf("%s with %s: %q", name, bug, got)
			}
		}
	}
}

func TestCyclesOfTheQuotientAreReplayed(t *testing.T) {
	for name, property := range map[string]string{"clients": "served", "queuelock": "rests", "ring": "quiet"} {
		p := symmetricModel(t, name)
		for way, o := range ways {
			if o.NoReduce {
				continue
			}
			if got := inQuotient(t, p, named(t, p, property), o); got != Fails {
				t.Errorf("%s, %s: %q", name, way, got)
			}
		}
	}
}

// The quotient has one node, and the run must pass all stations before it repeats.
func TestACycleIsRepeatedUntilThePermutationsCancel(t *testing.T) {
	p := loadText(t, `byte turn; bool done; active [5] proctype P() { do :: d_step { turn == _pid -> turn = (turn + 1) % 5 } :: turn == 9 -> done = 1 od } ltl p { <> done }`)
	r := check(t, p, "p", Options{})
	if r.Verdict != Fails || r.States > 2 || len(r.Trail.Steps)-r.Trail.Cycle != 10 {
		t.Errorf("%s with %d states: %+v", r.Verdict, r.States, r.Trail)
	}
}

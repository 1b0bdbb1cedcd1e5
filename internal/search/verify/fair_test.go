package verify

import (
	"errors"
	"flag"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/dev/generate/families"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// In each witness but the last, Q starves only by being blocked in states that a set would leave out.
var fairWitnesses = []struct {
	condition
	name, text string
	want       Verdict
}{
	{wholeProcesses, "a guard that no free move wakes", `
		active proctype Q() { x == 1; y = 1; false }
		active proctype S() { do :: z = 1 - z; w = 1 - w :: y = 0 od }
		active proctype P() { do :: x = 1; y = 0; x = 0 od }`, Fails},
	{noContender, "a send", `
		active proctype Q() { c?_; y = 1; false }
		active proctype S() { do :: c?_ od }
		active proctype P() { do :: c!1 od }`, Fails},
	{noContender, "a receive", `
		active proctype Q() { c!1; y = 1; false }
		active proctype S() { do :: c!1 od }
		active proctype P() { do :: c?_ od }`, Fails},
	{noContender, "a send to its own receive", `
		active proctype Q() { c?_; y = 1; false }
		active proctype P() { do :: c!1; c?_ od }`, Fails},
	{noContender, "a receiver to come", `
		proctype S() { do :: c?_ od }
		active proctype Q() { x; run S(); c?_; y = 1; false }
		active proctype P() { do :: c!1; x = 1 od }`, Fails},
	{noNewReceiver, "a step to a receive", `
		active proctype Q() { r!1; y = 1; false }
		active proctype S() { do :: if :: r?_ :: x == 1 fi; x = 0 od }
		active proctype P() { do :: x = 1; z = 0; if :: r?_ :: x == 0 fi od }`, Fails},
	{noTimeout, "a last move", `
		active proctype Q() { timeout; y = 1; false }
		active proctype P() { do :: timeout; z = 0 od }`, Fails},
	{fewReceivers, "a receiver that is started", `
		proctype R() { if :: r?_ :: x == 0 fi }
		active proctype Q() { r!1; y = 1; false }
		active proctype S() { do :: if :: r?_ :: x == 1 fi; x = 0 od }
		active proctype P() { do :: atomic { _nr_pr == 4 -> x = 1 }; run R() od }`, Fails},
	{othersNeglected, "a process that was not asked", `
		active proctype Q() { y = 1; false }
		active proctype P() { do :: z = 1; z = 0 od }`, Holds},
}

func TestEachConditionOfFairSetsIsNeeded(t *testing.T) {
	const declared = "bit x, y, z, w; chan c = [2] of { bit }; chan r = [0] of { bit };\n"
	met := map[condition]bool{}
	for _, w := range fairWitnesses {
		met[w.condition] = true
		p, o := loadText(t, declared+w.text+"\nltl f { <> y }"), Options{Fair: true, Thorough: true, Merge: Unmerged, fairOnly: true}
		for _, o := range []Options{{Fair: true, NoReduce: true}, {Fair: true}, o} {
			if got := check(t, p, "f", o); got.Verdict != w.want {
				t.Errorf("F%d, %s, %+v: %s (%s)", w.condition-noScheduling, w.name, o, got.Verdict, got.Reason)
			}
		}
		if o.without = w.condition; check(t, p, "f", o).Verdict == w.want {
			t.Errorf("F%d, %s: the verdict is right without it", w.condition-noScheduling, w.name)
		}
	}
	if len(met) != int(othersNeglected-noScheduling) {
		t.Errorf("only these conditions have a witness: %v", met)
	}
}

// The property holds only under fairness.
const workers = `
chan to[N] = [1] of { bit }; chan from[N] = [1] of { bit }; bit busy;
active [N] proctype Worker() { do :: to[_pid]?_; from[_pid]!1 od }
active [N] proctype Boss() { do :: to[_pid - N]!1; from[_pid - N]?_ od }
active proctype Clock() { do :: busy = 1 - busy od }
ltl ticks { []<> busy }`

func TestFairSearchesAreReduced(t *testing.T) {
	p := loadText(t, "#define N 4\n"+workers)
	whole := check(t, p, "ticks", Options{Fair: true, NoReduce: true})
	if unfair := check(t, p, "ticks", Options{}); whole.Verdict != Holds || unfair.Verdict != Fails {
		t.Fatalf("it %s, and %s without fairness", whole.Verdict, unfair.Verdict)
	}
	sets := check(t, p, "ticks", Options{Fair: true, asymmetric: true})
	quotient := check(t, p, "ticks", Options{Fair: true, Search: BFS})
	for name, r := range map[string]Result{"stubborn sets": sets, "symmetry": quotient} {
		if r.Verdict != Holds || 2*r.States > whole.States {
			t.Errorf("%s: %s with %d of %d states", name, r.Verdict, r.States, whole.States)
		}
	}
}

func TestWhatHoldsOfAllRunsIsSearchedWithEveryReduction(t *testing.T) {
	p := loadText(t, strings.Replace("#define N 4\n"+workers, "busy = 1 - busy", "timeout -> busy = 0", 1)+"ltl idle { <>[] !busy }")
	fair, unfair := check(t, p, "idle", Options{Fair: true, Jobs: 1}), check(t, p, "idle", Options{Jobs: 1})
	if fair.Verdict != Holds || fair.States != unfair.States {
		t.Errorf("%s with %d states, and %d without fairness", fair.Verdict, fair.States, unfair.States)
	}
}

func TestACycleThatStarvesOneProcessOfAStationIsNoViolation(t *testing.T) {
	p := loadText(t, `byte count; active [2] proctype P() { bit had; do :: d_step { count = count + 1 - had; had = 1 } od } ltl f { <> (count == 2) }`)
	if r := check(t, p, "f", Options{Fair: true}); r.Verdict != Holds {
		t.Errorf("%s (%s)", r.Verdict, r.Reason)
	}
}

var (
	fairModels = flag.Uint64("fair", 160, "how many models to search with each reduction under fairness")
	fairSeed   = flag.Uint64("fair-seed", 0, "the seed of the first")
	fairWaived = flag.Uint("fair-waived", 0, "the number of a condition to do without, to see that the models need it")
)

func TestReductionsUnderFairnessKeepVerdictsOfGeneratedModels(t *testing.T) {
	count := map[string]uint64{}
	for seed := *fairSeed; seed < *fairSeed+*fairModels && !t.Failed(); seed++ {
		text := families.Starving(rand.New(rand.NewPCG(seed, 1)))
		if seed%8 == 7 {
			text = families.Named("symmetric")(rand.New(rand.NewPCG(seed, 1)))
		}
		p := loadText(t, text)
		for _, property := range p.Properties {
			if property.Kind == model.Deadlock || property.Kind == model.Assertions {
				continue
			}
			o := Options{NoReduce: true, Fair: true, Lossy: seed%11 == 0, Merge: Merged + Merge(seed%3%2), Jobs: 1, MaxStates: 4000}
			want := Check(t.Context(), p, property, o)
			if errors.Is(want.Err, ErrMaxStates) {
				continue
			}
			o.NoReduce, o.fairOnly, o.Forgetful, o.MaxStates = false, seed%7 != 0, seed%5 == 0, 40_000
			if *fairWaived > 0 {
				o.without = noScheduling + condition(*fairWaived)
			}
			got := Check(t.Context(), p, property, o)
			if got.Verdict != want.Verdict {
				t.Errorf("seed %d: %s %s (%s), but %s (%s) when reduced:\n%s", seed, property.Name, want.Verdict, want.Reason, got.Verdict, got.Reason, text)
			}
			if o.Fair = false; got.Verdict != Holds || Check(t.Context(), p, property, o).Verdict == Fails {
				count[string(got.Verdict)]++
			}
		}
	}
	if t.Log(count); min(count["holds"], count["fails"]) < *fairModels/20 {
		t.Error("too few properties fail, or hold only under fairness")
	}
}

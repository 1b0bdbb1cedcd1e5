package verify

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/structure"
	"github.com/chanopt/chanopt/internal/search/space"
)

// grid has exactly 30*30*30 states.
const grid = `byte a[3]; active [3] proctype A() { do :: a[_pid] = (a[_pid] + 1) % 30 od } ltl p { [] (a[0] + a[1] + a[2] < 99) }`

func TestEverySearchCountsEveryState(t *testing.T) {
	p := loadText(t, grid)
	for _, search := range []Search{DFS, BFS, DFID, Random} {
		for _, jobs := range []int{1, 4} {
			r := check(t, p, "deadlock", Options{NoReduce: true, Search: search, Jobs: jobs})
			if r.Verdict != Holds || r.States != 27_000 || search != DFID && r.Transitions != 81_000 {
				t.Errorf("%s on %d jobs: %s with %d states and %d transitions", search, jobs, r.Verdict, r.States, r.Transitions)
			}
		}
	}
}

func TestLastIsStoredWhereverItsNameStands(t *testing.T) {
	p := loadText(t, `bit g; active proctype A() { do :: g od; _last == 0 } active proctype B() { g = 1 }`)
	if r := check(t, p, "deadlock", Options{NoReduce: true}); r.States != 5 {
		t.Errorf("got %d states, and Spin has 5", r.States)
	}
}

func TestJobsShareAReducedSearch(t *testing.T) {
	// The counters can go on forever by private steps, and must not keep B waiting.
	p := loadText(t, `byte seen;
		active [2] proctype A() { short n; do :: n < 40 -> n++ :: n > 0 -> n-- od }
		active proctype B() { do :: seen < 9 -> seen++ :: else -> assert(false) od }
		ltl p { [] (seen < 9) } ltl q { [] (seen < 10) }`)
	for _, jobs := range []int{1, 4} {
		for property, want := range map[string]Verdict{"assertions": Fails, "p": Fails, "q": Holds, "deadlock": Holds} {
			if r := check(t, p, property, Options{Jobs: jobs}); r.Verdict != want {
				t.Errorf("%s on %d jobs: got %s (%s)", property, jobs, r.Verdict, r.Reason)
			}
		}
	}
}

func TestCounterexamplesAreShortest(t *testing.T) {
	// 37 is 7+7+7+7+7+1+1, and then comes the assertion.
	p := loadText(t, `byte n; active proctype A() { do :: n = n + 7 :: n++ :: assert(n != 37) od }`)
	for way, o := range ways {
		if r := check(t, p, "assertions", o); r.Verdict != Fails || len(r.Run.Steps) != 8 {
			t.Errorf("%s: got %s (%s) with %+v", way, r.Verdict, r.Reason, r.Run)
		}
	}
}

func TestACycleIsShortAndFair(t *testing.T) {
	p := loadText(t, `bit g; active [2] proctype A() { bit b; do :: b = !b od } ltl p { <> g }`)
	r := check(t, p, "p", Options{Fair: true, NoReduce: true})
	var pids []int
	for _, s := range r.Run.Steps[r.Run.Cycle:] {
		pids = append(pids, s.Pid)
	}
	if slices.Sort(pids); r.Run.Cycle != 0 || !slices.Equal(pids, []int{0, 0, 1, 1}) {
		t.Errorf("the cycle starts at %d and has the processes %v", r.Run.Cycle, pids)
	}
}

func TestASeedRepeatsARandomSearch(t *testing.T) {
	p := loadText(t, grid+` active proctype B() { do :: assert(a[0] != 20 || a[1] != 3) od }`)
	raced := check(t, p, "assertions", Options{Search: Random, Seed: 5, Jobs: 3})
	again := check(t, p, "assertions", Options{Search: Random, Seed: raced.Seed, Jobs: 1})
	other := check(t, p, "assertions", Options{Search: Random, Seed: 99, Jobs: 1})
	if raced.Verdict != Fails || raced.Transitions != again.Transitions || !reflect.DeepEqual(raced.Run.Steps, again.Run.Steps) || other.Transitions == raced.Transitions {
		t.Errorf("%s; transitions: %d, again %d, with another seed %d", raced.Verdict, raced.Transitions, again.Transitions, other.Transitions)
	}
}

func TestCompactFindsViolationsAndProvesNothing(t *testing.T) {
	r := check(t, loadText(t, grid), "p", Options{Compact: true, asymmetric: true})
	if r.Verdict != Unknown || r.States != 27_000 || r.Omission < 5e-9 || r.Omission > 5.1e-9 {
		t.Errorf("got %s with %d states and a chance of %g", r.Verdict, r.States, r.Omission)
	}
	for _, e := range examples {
		r := check(t, loadText(t, e.text), e.property, Options{Compact: true, Fair: e.fair, Lossy: e.lossy})
		if r.Verdict == Holds || (r.Verdict == Fails) != (e.want == Fails) {
			t.Errorf("%s: got %s (%s)", e.name, r.Verdict, r.Reason)
		}
	}
}

func TestASearchCutShortIsUnknown(t *testing.T) {
	p := loadText(t, `int n; active proctype A() { do :: n++ :: n < 0 -> break od } ltl q { <> [] (n != -1) }`)
	for way, o := range ways {
		for _, name := range []string{"deadlock", "q"} {
			property := named(t, p, name)
			var full *budget.OutOfMemoryError
			if r := Check(budget.WithMemory(t.Context(), 1<<18), p, property, o); r.Verdict != Unknown || !errors.As(r.Err, &full) || r.Bytes > 3<<18 {
				t.Errorf("%s, %s, short of memory: got %s (%v) with %d bytes", way, name, r.Verdict, r.Err, r.Bytes)
			}
			ctx, cancel := context.WithCancel(t.Context())
			var reported atomic.Int64
			ctx = budget.WithProgress(ctx, func(p budget.Progress) { reported.Store(p.Nodes); cancel() })
			if r := Check(ctx, p, property, o); r.Verdict != Unknown || !errors.Is(r.Err, context.Canceled) || reported.Load() == 0 {
				t.Errorf("%s, %s, interrupted: got %s (%v)", way, name, r.Verdict, r.Err)
			}
			limited := o
			limited.MaxStates = 100
			if r := check(t, p, name, limited); r.Verdict != Unknown || !errors.Is(r.Err, ErrMaxStates) {
				t.Errorf("%s, %s, limited: got %s (%v)", way, name, r.Verdict, r.Err)
			}
		}
	}
}

func TestThePortfolioWinsWhereOnlyTheFixpointReduces(t *testing.T) {
	p := family(t, "broadcast", "N=4")
	if r := check(t, p, "deadlock", Options{}); r.Verdict != Holds || r.States > alone {
		t.Errorf("got %s with %d states", r.Verdict, r.States)
	}
}

func BenchmarkUnreduced(b *testing.B) {
	p := family(b, "lock", "N=4")
	var r Result
	for b.Loop() {
		r = check(b, p, "deadlock", Options{NoReduce: true, Jobs: 1})
	}
	b.ReportMetric(float64(r.States)*float64(b.N)/b.Elapsed().Seconds(), "states/s")
	b.ReportMetric(float64(r.Bytes)/float64(r.States), "bytes/state")
}

func TestDStepIsNoRivalInADeterministicProctype(t *testing.T) {
	p := loadText(t, "active D_proctype Q() { byte x; if :: assert(x == 0) :: d_step { x = 1 } fi }")
	if r := check(t, p, "assertions", Options{}); r.Verdict != Holds {
		t.Errorf("got %s: %s", r.Verdict, r.Reason)
	}
}

func TestRunsOutsideAtomicAreReduced(t *testing.T) {
	const text = `chan q[7] = [2] of { byte };
		proctype Stage(byte k) { byte x, i; for (i : 1 .. 3) { q[k]?x; q[k+1]!x } }
		proctype Source() { q[0]!1; q[0]!2; q[0]!3 }
		proctype Sink() { end: do :: q[6]?_ od }
		init { byte k; run Source(); for (k : 0 .. 5) { run Stage(k) }; run Sink() }`
	if r := check(t, loadText(t, text), "deadlock", Options{}); r.Verdict != Holds || r.States > 200 {
		t.Errorf("got %s with %d states", r.Verdict, r.States)
	}
}

func TestProcessesThatPutOffDyingReachTheLimit(t *testing.T) {
	p := loadText(t, "chan c = [0] of { bit }; proctype A() { c!1 } init { end: do :: run A(); c?_ od }")
	if r := check(t, p, "deadlock", Options{MaxStates: 100_000}); r.Fault != machine.TooManyProcesses {
		t.Errorf("got %s (%s)", r.Verdict, r.Reason)
	}
}

func TestAReplayAcceptsOnlyARunThatIsPossibleAndViolates(t *testing.T) {
	p := loadText(t, `chan c = [2] of { bit }; active proctype A() { c!0; c!1; assert(false) }`)
	property, declared := named(t, p, "assertions"), structure.Declared(p)
	problemWith := func(capacity int) *problem {
		exact, err := newProblem(t.Context(), p, property, Options{Structure: declared.Resize(capacity, 0)})
		if err != nil {
			t.Fatal(err)
		}
		return exact
	}
	searched := problemWith(2)
	found := searched.solve(t.Context()).found
	replays := func(capacity int, f *finding) bool {
		_, err := problemWith(capacity).replay(t.Context(), searched, f)
		return err == nil
	}
	if !replays(3, found) || replays(1, found) || replays(2, &finding{path: found.path, violation: &space.Violation{}}) {
		t.Error("the run needs two slots, and its last step")
	}
}

func TestAReplayAcceptsOnlyACycleThatViolates(t *testing.T) {
	problemOf := func(step, formula string, fair bool) *problem {
		p := loadText(t, "bit g, h; active proctype A() { do :: "+step+" od } active proctype B() { h = 1 } ltl p { "+formula+" }")
		exact, err := newProblem(t.Context(), p, named(t, p, "p"), Options{Fair: fair})
		if err != nil {
			t.Fatal(err)
		}
		return exact
	}
	searched := problemOf("g = 0", "<> (g + h > 0)", false)
	found := searched.solve(t.Context()).found
	replays := func(in *problem, cycle []hop) bool {
		_, err := in.replay(t.Context(), searched, &finding{path: found.path, cycle: cycle})
		return err == nil
	}
	if !replays(searched, found.cycle) || replays(searched, nil) {
		t.Error("the run needs its cycle")
	}
	if replays(problemOf("g = 1", "<> (g + h > 0)", false), found.cycle) {
		t.Error("the monitor cannot follow a run that sets g")
	}
	if replays(problemOf("g = 0", "<> (g + h > 0)", true), found.cycle) {
		t.Error("the cycle neglects B")
	}
}

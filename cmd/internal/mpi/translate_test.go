package mpi

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/dev/testenv"
	"github.com/chanopt/chanopt/internal/search/verify"
	"github.com/chanopt/chanopt/internal/spin"
)

var (
	randomModels = flag.Uint64("models", 600, "how many random path models to hold against the oracle")
	spinModels   = flag.Uint64("spin-models", 8, "how many of them to give to Spin")
)

func mustRead(t testing.TB, text string) *Model {
	t.Helper()
	m, err := Read("m.txt", []byte(text))
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return m
}

func mustTranslate(t *testing.T, text string, b Buffering) *Translation {
	t.Helper()
	translation, err := NewTranslator(mustRead(t, text), b).Promela()
	if err != nil {
		t.Fatal(err)
	}
	return translation
}

func mustPrint(t *testing.T, target *Target, m *Model, b Buffering) string {
	t.Helper()
	text, err := NewTranslator(m, b).Text(target)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestRulesOfMPI(t *testing.T) {
	const holds, fails = verify.Holds, verify.Fails
	for _, c := range []struct {
		rule, text     string
		infinite, zero verify.Verdict
	}{
		{"no overtaking", "P0=ISend(1,1,0);ISend(1,2,0) P1=Recv(0,*);Recv(0,2)", holds, holds},
		{"no overtaking, reversed", "P0=ISend(1,1,0);ISend(1,2,0) P1=Recv(0,*);Recv(0,1)", fails, fails},
		{"a tag passes other messages", "P0=Send(1,1);Send(1,2) P1=Recv(0,2);Recv(0,1)", holds, fails},
		{"order of posting", "P0=Send(1,1);Recv(1,0);Send(1,1) P1=IRecv(0,1,5);IRecv(0,1,6);Wait(5);Send(0,0);Wait(6)", holds, holds},
		{"order of posting, reversed", "P0=Send(1,1);Recv(1,0);Send(1,1) P1=IRecv(0,1,5);IRecv(0,1,6);Wait(6);Send(0,0);Wait(5)", fails, fails},
		{"an IRecv is matched before its Wait", "P0=IRecv(1,0,5);Ssend(1,0);Wait(5) P1=IRecv(0,0,5);Ssend(0,0);Wait(5)", holds, holds},
		{"Ssend is never buffered", "P0=Ssend(1,0);Recv(1,0) P1=Ssend(0,0);Recv(0,0)", fails, fails},
		{"Wait for a standard send", "P0=ISend(1,0,5);Wait(5);Recv(1,0) P1=ISend(0,0,5);Wait(5);Recv(0,0)", holds, fails},
		{"a barrier holds back a rival", "P0=Recv(*,0);Barrier;Recv(2,0) P1=Send(0,0);Barrier P2=Barrier;Send(0,0)", holds, holds},
		{"an IRecv crosses a barrier", "P0=IRecv(*,0,5);Barrier;Recv(2,0) P1=ISend(0,0,5);Barrier P2=Barrier;ISend(0,0,5)", fails, fails},
		{"a missing barrier", "P0=Barrier;Barrier P1=Barrier", fails, fails},
		{"to oneself", "P0=Send(0,3);Recv(0,3)", holds, fails},
		{"requests that nobody waits for", "P0=ISend(1,1,5) P1=IRecv(0,2,5)", holds, holds},
		{"a request is used again", "P0=ISend(1,1,5);ISend(1,2,5);Wait(5) P1=Recv(0,2)", holds, holds},
		{"the paper's ISend(d,r)", "P0=ISend(1,9);Wait(9) P1=Recv(0,4)", holds, holds},
		{"the paper's ISend(d,t)", "P0=ISend(1,9) P1=Recv(0,4)", fails, fails},
		{"large tags stay apart", "P0=Send(1,65536) P1=Recv(0,0)", fails, fails},
		{"nothing to do", "P0= P1=", holds, holds},
	} {
		for b, want := range map[Buffering]verify.Verdict{Infinite: c.infinite, Zero: c.zero} {
			if got := mustTranslate(t, c.text, b).Check(t.Context(), 1); got.Verdict != want {
				t.Errorf("%s, with %s buffering: got %+v, want %s", c.rule, b, got, want)
			}
			m := mustRead(t, c.text)
			for _, target := range Targets[1:] {
				if got := readers[target.Name](t, mustPrint(t, target, m, b)).deadlocks(t, len(m.Ranks)); (got != nil) != (want == fails) {
					t.Errorf("%s, with %s buffering, in %s: the ranks wait at %v, want %s", c.rule, b, target.Name, got, want)
				}
			}
		}
	}
}

// reaches reports whether a state of the oracle has the ranks where the deadlock has them, and all its matches.
func (p program) reaches(w world, d *Deadlock) bool {
	var at [oracleRanks]int8
	for rank, ops := range p {
		at[rank] = int8(len(ops))
	}
	for _, waiting := range d.Waiting {
		at[waiting.Call.Rank] = int8(waiting.Call.Number - 1)
	}
	return at == w.at && !slices.ContainsFunc(d.Matches, func(m Match) bool {
		return w.partner[m.Send.Rank][m.Send.Number-1] != callID(m.Receive.Rank, m.Receive.Number-1)
	})
}

// checkAgainstOracle compares the verdict, and makes sure that a deadlock is real with the buffering that it names.
func checkAgainstOracle(t *testing.T, p program, b Buffering) (deadlocks, canFinish bool) {
	t.Helper()
	stuck, canFinish := p.outcomesUnder(b)
	translation := mustTranslate(t, p.String(), b)
	got := translation.Check(t.Context(), 1)
	d := got.Deadlock
	isAmong := func(all []world) bool { return slices.ContainsFunc(all, func(w world) bool { return p.reaches(w, d) }) }
	agrees := got.Verdict == verify.Holds && len(stuck) == 0 || got.Verdict == verify.Fails && isAmong(stuck)
	if agrees && d != nil && b == AnyBuffering {
		lists := func(calls []*Call, rank, i int) bool {
			return slices.ContainsFunc(calls, func(c *Call) bool { return c.Rank == rank && c.Number == i+1 })
		}
		fewest, _ := p.outcomes(func(rank, i int) bool { return lists(d.Buffered, rank, i) })
		most, _ := p.outcomes(func(rank, i int) bool { return !lists(d.Unbuffered, rank, i) })
		agrees = isAmong(fewest) && isAmong(most)
	}
	if !agrees {
		t.Fatalf("%s buffering: got %+v, %+v; the oracle has %d deadlocks\n%v\n%s", b, got, d, len(stuck), p, translation.Promela)
	}
	return len(stuck) > 0, canFinish
}

var bufferings = []Buffering{AnyBuffering, Infinite, Zero}

func TestTranslationAgreesWithTheOracle(t *testing.T) {
	var free, racy uint64
	for seed := range *randomModels {
		for _, b := range bufferings {
			if deadlocks, canFinish := checkAgainstOracle(t, randomProgram(seed), b); !deadlocks {
				free++
			} else if canFinish {
				racy++
			}
		}
	}
	t.Logf("of %d searches, %d have no deadlock and %d have one in some runs only", 3**randomModels, free, racy)
	if free < *randomModels/2 || racy < *randomModels/20 {
		t.Error("the random models test too little")
	}
}

func TestGathersAgreeWithTheOracle(t *testing.T) {
	for seed := range *randomModels / 3 {
		checkAgainstOracle(t, gatheringProgram(seed), AnyBuffering)
	}
}

func TestDeadlocksThatNeitherExtremeHas(t *testing.T) {
	programs, found := delicatePrograms(1, int(*randomModels/6)), 0
	for _, p := range programs {
		if deadlocks, _ := checkAgainstOracle(t, p, AnyBuffering); deadlocks {
			found++
		}
	}
	t.Logf("%d of %d have a deadlock", found, len(programs))
	if min(found, len(programs)-found) < len(programs)/10 {
		t.Error("the random models test too little")
	}
}

// Spin's reduction is on, so this also tests the xr and xs.
func TestSpinAgreesWithTheOracle(t *testing.T) {
	testenv.NeedSpin(t)
	delicate := delicatePrograms(2, int(*spinModels))
	for seed := range *spinModels {
		p, b := randomProgram(seed), bufferings[seed%3]
		if seed%2 == 1 && b != Zero {
			p, b = delicate[seed], AnyBuffering
		}
		want := spin.Holds
		if deadlocks, _ := p.outcomesUnder(b); len(deadlocks) > 0 {
			want = spin.Fails
		}
		promela := mustTranslate(t, p.String(), b).Promela
		results, err := spin.Verify(t.Context(), spin.Model{Text: []byte(promela)}, spin.Options{Compiler: spin.QuickestCompiler()}, spin.Deadlock)
		if err != nil || results[0].Verdict != want {
			t.Fatalf("seed %d: got %+v, %v; want %s\n%s", seed, results, err, want, promela)
		}
		if bound := newPlan(mustRead(t, p.String()), b).vectorBytes(); results[0].VectorBytes > bound {
			t.Errorf("seed %d: a state has %d bytes, above the bound of %d", seed, results[0].VectorBytes, bound)
		}
	}
}

func TestExplanations(t *testing.T) {
	for text, want := range map[string]string{
		"P0=IRecv(*,1);Recv(1,1);Barrier P1=ISend(0,1);Barrier P2=ISend(0,1);Barrier": `
0 Recv(1,1): every message that fits it has gone to another receive
1 Barrier: rank 0 never enters it
2 Barrier: rank 0 never enters it
IRecv(*,1) took from 1, starving Recv(1,1)`,
		"P0=Recv(*,0) P1=Ssend(0,0) P2=Send(0,0)": `
1 Ssend(0,0): every receive that it fits has taken another message
Recv(*,0) took from 2, starving Ssend(0,0)`,
		"P0=IRecv(1,0,4);Wait(4);Send(1,0) P1=Recv(0,0);Send(0,0)": `
0 Wait(4): rank 1 never reaches Send(0,0), its call 2
1 Recv(0,0): rank 0 never reaches Send(1,0), its call 3`,
		"P0=Recv(1,5) P1=Ssend(0,6) P2=Barrier": `
0 Recv(1,5): no send in the model fits it
1 Ssend(0,6): no receive in the model fits it
2 Barrier: rank 0 and 1 more never enter it`,
	} {
		d, got := mustTranslate(t, text, Infinite).Check(t.Context(), 1).Deadlock, ""
		if d == nil {
			t.Fatalf("%s: no deadlock", text)
		}
		for _, w := range d.Waiting {
			got += fmt.Sprintf("\n%d %v: %s", w.Call.Rank, w.Call, w.Reason)
		}
		for _, m := range d.Choices() {
			got += fmt.Sprintf("\n%v took from %d, starving %v", m.Receive, m.Send.Rank, m.Starves)
		}
		if got != want {
			t.Errorf("%s: got%s\nwant%s", text, got, want)
		}
	}
}

// ranks writes a path model from the calls of each rank.
func ranks(n int, calls func(rank int) string) string {
	var text strings.Builder
	for rank := range n {
		fmt.Fprintf(&text, "P%d=%s\n", rank, calls(rank))
	}
	return text.String()
}

func TestLimitsOfTheTranslation(t *testing.T) {
	toAll := func(n int) (calls string) {
		for rank := range n {
			calls += fmt.Sprintf("Send(%d,0);", rank)
		}
		return calls
	}
	for want, text := range map[string]string{
		"256 processes": ranks(255, func(int) string { return "Barrier" }),
		"256 channels":  ranks(16, func(int) string { return toAll(16) }),
		"more than 8 MiB": ranks(200, func(rank int) string {
			if rank > 0 {
				return "Ssend(0,0)"
			}
			return strings.Repeat("IRecv(*,0,1);", 10_000)
		}),
	} {
		if _, err := NewTranslator(mustRead(t, text), Infinite).Promela(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestLimitsOfTheOtherTargets(t *testing.T) {
	races := func(n int) *Model {
		sends := strings.Repeat("Send(0,0);", n)
		return mustRead(t, fmt.Sprintf("P0=%s P1=%s P2=%[2]s", strings.Repeat("Recv(*,0);", 2*n), sends))
	}
	// The first is too long only once it is printed; the second is not even built.
	for target, m := range map[*Target]*Model{Targets[1]: races(190), Targets[3]: races(4000)} {
		if _, err := NewTranslator(m, Infinite).Text(target); err == nil || !strings.Contains(err.Error(), "more than 8 MiB") {
			t.Errorf("%s: got %v, want the limit", target.Name, err)
		}
	}
	ring := ranks(300, func(rank int) string { return fmt.Sprintf("Send(%d,0);Recv(*,0)", (rank+1)%300) })
	if text := mustPrint(t, Targets[3], mustRead(t, ring), AnyBuffering); !strings.Contains(text, "module P299") {
		t.Error("a limit of Spin stops PRISM")
	}
}

// Where the search for needless choices is too costly, a deadlock that needs a buffered send must stay.
func TestALargeModelKeepsItsChoicesOfBuffering(t *testing.T) {
	const senders, receives = 300, maxCrowd/300 + 1
	calls := []string{"Send(1,1);Send(2,1)", "Send(2,1);Recv(0,1);Recv(2,1)", "Recv(*,1);Send(1,1);Recv(*,1)", strings.Repeat("Recv(4,0);", receives), "Ssend(3,0)"}
	for _, n := range []int{senders / 2, senders + 100} {
		text := mustPrint(t, Targets[3], mustRead(t, ranks(n, func(rank int) string { return calls[min(rank, 4)] })), AnyBuffering)
		if !strings.Contains(text, "// buffer0_1") {
			t.Errorf("with %d ranks, the first send of rank 0 is never buffered", n)
		}
	}
}

// BenchmarkCrowdedRank translates wildcard receives while thousands of IRecvs are open on another link.
func BenchmarkCrowdedRank(b *testing.B) {
	var posts, sends strings.Builder
	for tag := 1; tag <= 7000; tag++ {
		fmt.Fprintf(&posts, "IRecv(1,%d,1);", tag)
		fmt.Fprintf(&sends, "Ssend(0,%d);", tag)
	}
	calls := []string{posts.String() + strings.Repeat("Recv(*,0);", 5000), sends.String(), "Send(0,0)"}
	m := mustRead(b, ranks(250, func(rank int) string { return calls[min(rank, 2)] }))
	for b.Loop() {
		if _, err := NewTranslator(m, Infinite).Promela(); err == nil {
			b.Fatal("the Promela is within its limit")
		}
	}
}

func TestOnlyABufferingThatMattersIsAChoice(t *testing.T) {
	for text, want := range map[string]int{
		"P0=Send(1,1);Send(2,1) P1=Recv(2,1);Recv(0,1) P2=Recv(*,1);Send(1,1) P3=Send(2,1)":                     1,
		"P0=Send(1,1);Send(2,1) P1=Recv(2,1);Recv(0,1) P2=Recv(0,1);Send(1,1) P3=Send(2,1)":                     0, // no race
		"P0=Send(2,1);Send(1,1);Send(1,1) P1=Recv(2,1);Recv(0,1) P2=Recv(*,1);Send(1,1) P3=Send(2,1)":           0, // after the race
		"P0=Send(1,1);Recv(1,1);Send(2,1) P1=Recv(2,1);Recv(0,1);Send(0,1) P2=Recv(*,1);Send(1,1) P3=Send(2,1)": 0, // it waits for the reply
		"P0=Send(1,1);Send(2,1) P1=Recv(0,1) P2=Recv(*,1) P3=Send(2,1)":                                         0, // its receive is sure to come
		"P0=Send(2,1);Send(2,2) P1=Send(2,1);Send(2,2) P2=Recv(*,1);Recv(*,1);Recv(*,2)":                        0, // a gather takes both
	} {
		if promela := mustTranslate(t, text, AnyBuffering).Promela; strings.Count(promela, "buffered or not") != want {
			t.Errorf("%s: want %d choices in\n%s", text, want, promela)
		}
	}
}

func TestStatesGrowSlowlyWithTheRanks(t *testing.T) {
	const n = 60
	ring := ranks(n, func(rank int) string {
		return strings.Repeat(fmt.Sprintf("IRecv(%d,0,1);ISend(%d,0,2);Wait(1);Wait(2);Barrier;", (rank+1)%n, (rank+n-1)%n), 2)
	})
	if got := mustTranslate(t, ring, AnyBuffering).Check(t.Context(), 1); got.Verdict != verify.Holds || got.States > 20*n {
		t.Errorf("got %+v, want it to hold with at most %d states", got, 20*n)
	}
}

package verify

import (
	"encoding/binary"
	"flag"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/chanopt/chanopt/internal/base/scc"
	"github.com/chanopt/chanopt/internal/search/space"
)

// web is a System with no machine, large enough for several jobs. A key is a number, and the first is 0.
type web struct {
	space.Node
	arcs      [][]int
	movers    [][]int // by arc, under fairness
	processes int
	accepting []bool
	yields    bool // so that jobs take turns on few cores
	at        int
	expanded  func(node int) // with all its arcs
}

func webKey(node int) []byte { return binary.AppendUvarint(nil, uint64(node)) }

func (w *web) First() []byte { return webKey(0) }

func (w *web) Open(key []byte) bool {
	w.Clear()
	w.Rest = key
	w.at = w.Read()
	if w.State, w.Accepting = key[:len(key)-len(w.Rest)], w.accepting[w.at]; w.yields {
		runtime.Gosched()
	}
	return true
}

func (w *web) Expand() {
	if w.take(len(w.arcs[w.at])); w.expanded != nil {
		w.expanded(w.at)
	}
}

// take makes the first arcs. Every process is always enabled.
func (w *web) take(arcs int) {
	w.Clear()
	for i, to := range w.arcs[w.at][:arcs] {
		if w.Add(webKey(to)); w.movers != nil {
			var mover space.Pids
			mover.Add(w.movers[w.at][i])
			w.Enabled[0], w.Movers = 1<<w.processes-1, append(w.Movers, mover)
		}
	}
}

// Reduce offers all arcs but the last.
func (w *web) Reduce(allowed func() bool) (space.Set, bool) {
	return 0, len(w.arcs[w.at]) > 1 && w.Repeat(0) && allowed()
}

func (w *web) Repeat(space.Set) bool {
	w.take(len(w.arcs[w.at]) - 1)
	return true
}

func (w web) task(jobs int) task {
	return task{
		Options: Options{Jobs: jobs, Fair: w.movers != nil}, first: w.First(), cycles: true,
		newSystem: func(*search) space.System { own := w; return &own },
	}
}

// randomWeb has components of many sizes. Its first node also leads to a chain, after which the other jobs start.
func randomWeb(random *rand.Rand) web {
	nodes, back, forth := 50+random.IntN(1500), 1<<random.IntN(7), 2<<random.IntN(7)
	w := web{arcs: make([][]int, nodes+alone), accepting: make([]bool, nodes+alone), yields: random.IntN(2) == 0}
	for from := 1; from < nodes-1; from++ {
		for range random.IntN(3) {
			w.arcs[from] = append(w.arcs[from], min(from+1+random.IntN(forth), nodes-1))
		}
		if w.arcs[from] = append(w.arcs[from], from+1); random.IntN(8) < 1+nodes%7 {
			w.arcs[from] = append(w.arcs[from], max(from-random.IntN(back), 1))
		}
		random.Shuffle(len(w.arcs[from]), func(i, j int) { w.arcs[from][i], w.arcs[from][j] = w.arcs[from][j], w.arcs[from][i] })
	}
	w.arcs[0] = []int{1, nodes}
	for from := nodes; from+1 < len(w.arcs); from++ {
		w.arcs[from] = []int{from + 1}
	}
	return w
}

// plant lets each node accept that is on no violating cycle, and reports whether it has also made one
// such cycle. Under fairness, each process but the first has just one arc inside that component.
func (w *web) plant(random *rand.Rand, fair, violates bool) bool {
	of := scc.FromLists(w.arcs).Components().Of
	var inner [][2]int
	for from, arcs := range w.arcs {
		if w.accepting[from] = true; fair {
			w.processes, w.movers = 4, append(w.movers, make([]int, len(arcs)))
		}
		for i, to := range arcs {
			if of[from] == of[to] {
				inner, w.accepting[from] = append(inner, [2]int{from, i}), false
			} else if fair {
				w.movers[from][i] = random.IntN(w.processes)
			}
		}
	}
	if len(inner) == 0 {
		return false
	}
	chosen := of[inner[random.IntN(len(inner))][0]]
	inner = slices.DeleteFunc(inner, func(a [2]int) bool { return of[a[0]] != chosen })
	random.Shuffle(len(inner), func(i, j int) { inner[i], inner[j] = inner[j], inner[i] })
	w.accepting[inner[len(inner)-1][0]] = violates || fair
	for pid := 1; pid < min(w.processes, len(inner)); pid++ {
		if violates || pid > 1 {
			w.movers[inner[pid][0]][inner[pid][1]] = pid
		}
	}
	return violates && len(inner) >= w.processes
}

// isLasso reports whether a finding is a way from the first node to a fair cycle that accepts.
func (w *web) isLasso(f *finding) bool {
	at, moved, accepts := 0, map[int]bool{}, false
	for _, next := range f.path[1:] {
		i := slices.IndexFunc(w.arcs[at], func(to int) bool { return digestOf(webKey(to)) == next })
		if i < 0 {
			return false
		}
		at = w.arcs[at][i]
	}
	home := at
	for _, h := range f.cycle {
		if accepts = accepts || w.accepting[at]; w.movers != nil {
			moved[w.movers[at][h.choice]] = true
		}
		at = w.arcs[at][h.choice]
	}
	return at == home && accepts && len(moved) == w.processes
}

var webs = flag.Uint64("webs", 150, "the random graphs that several jobs search")

func TestAnyNumberOfJobsFindsAViolatingCycle(t *testing.T) {
	for seed := range *webs {
		random := rand.New(rand.NewPCG(seed, 1))
		w, arcs := randomWeb(random), 0
		want := w.plant(random, seed%2 == 0, seed%3 != 0)
		for _, of := range w.arcs {
			arcs += len(of)
		}
		for _, jobs := range []int{1, 2 + int(seed%7)} {
			o := w.task(jobs).checkEmptiness(t.Context(), nil)
			switch {
			case o.err != nil || (o.found != nil) != want:
				t.Fatalf("seed %d, %d jobs: got %v (%v), want a cycle: %v", seed, jobs, o.found, o.err, want)
			case want && !w.isLasso(o.found):
				t.Errorf("seed %d, %d jobs: %v is no violation", seed, jobs, o.found)
			case !want && (o.states != int64(len(w.arcs)) || o.transitions != int64(arcs)):
				t.Errorf("seed %d, %d jobs: got %d nodes and %d arcs, want %d and %d", seed, jobs, o.states, o.transitions, len(w.arcs), arcs)
			}
		}
	}
}

func TestTheProvisoLeavesNoCycleOfReducedStatesWithAnyNumberOfJobs(t *testing.T) {
	for seed := range *webs / 3 {
		w := randomWeb(rand.New(rand.NewPCG(seed, 2)))
		w.arcs[0] = append(w.arcs[0], 1) // which is left out
		opened, full := make([]atomic.Bool, len(w.arcs)), make([]atomic.Bool, len(w.arcs))
		w.expanded = func(node int) { full[node].Store(true) }
		task := w.task(2 + int(seed%7))
		task.reduces, task.product, task.first = true, true, append(w.First(), 0)
		task.newSystem = func(*search) space.System {
			own := w
			return space.NewProduct(&own, followsAll(), func(letter []bool) []bool { opened[own.at].Store(true); return letter })
		}
		if o := task.checkEmptiness(t.Context(), nil); o.found != nil || o.err != nil {
			t.Fatalf("seed %d: %v, %v", seed, o.found, o.err)
		}
		reduced := make([][]int, len(w.arcs))
		for node, arcs := range w.arcs {
			if opened[node].Load() && !full[node].Load() {
				reduced[node] = arcs[:len(arcs)-1]
			}
		}
		of := scc.FromLists(reduced).Components().Of
		for from, arcs := range reduced {
			if slices.ContainsFunc(arcs, func(to int) bool { return of[to] == of[from] || !opened[to].Load() }) {
				t.Fatalf("seed %d: node %d is on a cycle that puts a move off, or a successor is lost", seed, from)
			}
		}
		if reduced[0] == nil {
			t.Errorf("seed %d: nothing is reduced", seed)
		}
	}
}

// BenchmarkLiveness has complete searches of some seconds. Run it with -cpu 1,2.
func BenchmarkLiveness(b *testing.B) {
	for _, c := range []struct {
		name, family, size, property string
		Options
	}{
		{"commit/unreduced", "commit", "N=5", "decides", Options{NoReduce: true}},
		{"halo/unreduced", "halo", "N=5", "all_finish", Options{NoReduce: true}},
	} {
		b.Run(c.name, func(b *testing.B) {
			p := family(b, c.family, c.size)
			var r Result
			for range b.N {
				if r = check(b, p, c.property, c.Options); r.Verdict != Holds {
					b.Fatal(r.Reason)
				}
			}
			b.ReportMetric(float64(r.States), "states")
			b.ReportMetric(float64(r.Bytes)/float64(r.States), "bytes/state")
		})
	}
}

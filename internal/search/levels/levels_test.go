package levels

import (
	"context"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/search/space"
)

// graph is a System of numbers, of which 0 is the first.
type graph struct {
	space.Node
	arcs           func(node int) []int
	bad, accepting func(node int) bool
	at             int
}

func keyOf(node int) []byte { return binary.AppendUvarint([]byte("padding"), uint64(node)) }

func (g *graph) First() []byte { return keyOf(0) }

func (g *graph) Open(key []byte) bool {
	at, _ := binary.Uvarint(key[len("padding"):])
	g.Clear()
	g.at, g.Violation = int(at), nil
	if g.Accepting = g.accepting != nil && g.accepting(g.at); g.bad != nil && g.bad(g.at) {
		g.Violation = &space.Violation{}
	}
	return g.Violation == nil
}

func (g *graph) Expand() {
	for _, to := range g.arcs(g.at) {
		g.Add(keyOf(to))
	}
}

// Reduce offers the first arc alone.
func (g *graph) Reduce(func() bool) (space.Set, bool) {
	arcs := g.arcs(g.at)
	return 0, len(arcs) > 1 && g.Add(keyOf(arcs[0]))
}

func (g graph) graph(how Reduction) Graph {
	return Graph{Reduction: how, Cycles: g.accepting != nil, New: func(context.Context, *budget.Account) space.System { own := g; return &own }}
}

// distances are those from a node by at least one arc.
func (g graph) distances(from int) map[int]int {
	distance := map[int]int{}
	for level, d := g.arcs(from), 1; len(level) > 0; d++ {
		var next []int
		for _, node := range level {
			if distance[node] == 0 {
				distance[node], next = d, append(next, g.arcs(node)...)
			}
		}
		level = next
	}
	return distance
}

// follow returns the nodes that the digests name, which must be a walk.
func (g graph) follow(t *testing.T, at int, digests []uint64) (nodes []int) {
	t.Helper()
	for _, d := range digests {
		i := slices.IndexFunc(g.arcs(at), func(to int) bool { return Digest(keyOf(to)) == d })
		if i < 0 {
			t.Fatalf("no arc leads on from %d", at)
		}
		at = g.arcs(at)[i]
		nodes = append(nodes, at)
	}
	return nodes
}

func randomGraph(seed uint64, nodes, arcs int) (graph, *rand.Rand) {
	random, lists := rand.New(rand.NewPCG(seed, 0)), make([][]int, nodes)
	for i := range arcs {
		from := random.IntN(min(nodes, i+1))
		lists[from] = append(lists[from], random.IntN(nodes))
	}
	return graph{arcs: func(node int) []int { return lists[node] }}, random
}

// torus has side*side nodes, and arcs back to early levels.
func torus(side int) graph {
	return graph{arcs: func(node int) []int {
		x, y := node/side, node%side
		return []int{(x+1)%side*side + y, x*side + (y+1)%side, x/2*side + y}
	}}
}

// tree has wide levels, and arcs across them.
func tree(nodes int) graph {
	return graph{arcs: func(node int) []int {
		return []int{(4*node + 1) % nodes, (4*node + 2) % nodes, (4*node + 3) % nodes, (4*node + 4) % nodes}
	}}
}

func open(t *testing.T, path string) *Folder {
	t.Helper()
	f, err := Open(path, []Trait{{"model", "a"}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(f.release)
	return f
}

// clumsy is a Crew that cuts finely, has little memory, does each task twice, and may stop between two.
type clumsy struct {
	graph Graph
	grain int64
	left  int // tasks, if positive
	stop  func()
	kinds map[kind]int
}

func (c *clumsy) Size(context.Context, Job) (int, int64) { return 3, c.grain }

func (c *clumsy) Do(ctx context.Context, job Job, tasks []Task, done func(int, Result)) error {
	w := NewWorker(ctx, job.Dir, c.graph, budget.Open(ctx), 1<<15)
	for i, task := range slices.Backward(tasks) {
		if c.left--; c.left == 0 {
			c.stop()
		}
		_, err := w.Do(ctx, task)
		r, again := w.Do(ctx, task)
		if err := errors.Join(err, again); err != nil {
			return err
		}
		c.kinds[task.Kind]++
		if done(i, r); ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}

func (f *Folder) run(t *testing.T, g Graph) Outcome {
	t.Helper()
	defer delete(f.manifest.Searches, "")
	o, err := f.Search(t.Context(), "", g, 2, 0)
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func TestABadNodeIsFoundByAShortestWay(t *testing.T) {
	f := open(t, t.TempDir())
	for seed := range uint64(60) {
		g, random := randomGraph(seed, 30, 60)
		bad, distances := 1+random.IntN(29), g.distances(0)
		g.bad, distances[0] = func(node int) bool { return node == bad }, 0
		switch o := f.run(t, g.graph(Unreduced)); {
		case distances[bad] == 0 && (o.Path != nil || int(o.States) != len(distances)):
			t.Errorf("seed %d: got %+v, want %d nodes", seed, o, len(distances))
		case distances[bad] > 0 && (len(o.Path) != distances[bad]+1 || !slices.Contains(g.follow(t, 0, o.Path[1:]), bad)):
			t.Errorf("seed %d: got %+v, want %d moves", seed, o, distances[bad])
		}
	}
}

func (g graph) checkLasso(t *testing.T, o Outcome) {
	t.Helper()
	path := append([]int{0}, g.follow(t, 0, o.Path[1:])...)
	home := path[len(path)-1]
	if cycle := g.follow(t, home, o.Cycle); !g.accepting(home) || len(cycle) == 0 || cycle[len(cycle)-1] != home {
		t.Errorf("%v and %v are no accepting lasso", path, cycle)
	}
}

func TestALassoIsFoundWhereAnAcceptingNodeIsOnACycle(t *testing.T) {
	f, lassos := open(t, t.TempDir()), 0
	for seed := range uint64(100) {
		g, random := randomGraph(seed, 30, 45)
		accepting, reached := random.Perm(30)[:5], g.distances(0)
		g.accepting = func(node int) bool { return slices.Contains(accepting, node) }
		want := slices.ContainsFunc(accepting, func(a int) bool { return reached[a] > 0 && g.distances(a)[a] > 0 })
		if o := f.run(t, g.graph(Unreduced)); want != (o.Path != nil) {
			t.Errorf("seed %d: got %+v", seed, o)
		} else if want {
			lassos++
			g.checkLasso(t, o)
		}
	}
	if lassos < 20 || lassos > 80 {
		t.Errorf("%d graphs have a lasso", lassos)
	}
}

// Each loop that does not accept stops one round of elimination.
func TestLoopsBetweenAcceptingNodesAreNoLasso(t *testing.T) {
	g := graph{accepting: func(node int) bool { return node%2 == 0 }, arcs: func(node int) []int {
		return [][]int{{node + 1}, {node, node + 1}, nil}[max(node%2, node/10*2)]
	}}
	if o := open(t, t.TempDir()).run(t, g.graph(Unreduced)); o.Path != nil || o.States != 11 {
		t.Errorf("got %+v", o)
	}
}

// The first arc of a node counts here and any other leads to the bad node, so every set is stubborn.
func TestTheProvisoEndsTheIgnoringOfAMove(t *testing.T) {
	const nodes, bad = 40, 40
	f := open(t, t.TempDir())
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 1))
		next, forks := make([]int, nodes), 1+random.IntN(4)
		for i := range next {
			next[i] = 1 + random.IntN(nodes-1)
		}
		g := graph{bad: func(node int) bool { return node == bad }, arcs: func(node int) []int { return []int{next[node], bad} }}
		// Several chains start at once, and run into each other.
		whole := g.graph(Watched)
		whole.New = func(context.Context, *budget.Account) space.System { return &forking{g, next[:forks]} }
		if o := f.run(t, whole); o.Path == nil {
			t.Errorf("seed %d: the bad node is missed", seed)
		}
		if whole.Reduction = Reduced; f.run(t, whole).Path != nil {
			t.Errorf("seed %d: no proviso is needed", seed)
		}
	}
}

// forking makes all moves of the first node, which lead to some starts.
type forking struct {
	graph
	starts []int
}

func (f *forking) Reduce(allowed func() bool) (space.Set, bool) {
	if f.at == 0 {
		return 0, false
	}
	return f.graph.Reduce(allowed)
}

func (f *forking) Expand() {
	if f.at != 0 {
		f.graph.Expand()
		return
	}
	for _, start := range f.starts {
		f.Add(keyOf(start))
	}
}

func TestStoppedAndRepeatedTasksChangeNothing(t *testing.T) {
	wide, deep, cyclic := tree(60_000), torus(70), torus(40)
	wide.bad = func(node int) bool { return node == 59_999 }
	cyclic.accepting = func(node int) bool { return node == 40*40-1 }
	kinds := map[kind]int{}
	for name, g := range map[string]graph{"wide": wide, "whole": tree(30_000), "deep": deep, "cyclic": cyclic} {
		path, crew := t.TempDir(), &clumsy{graph: g.graph(Unreduced), grain: 16, kinds: kinds}
		want, runs := open(t, t.TempDir()).run(t, crew.graph), 0
		var got Outcome
		for err := context.Canceled; err != nil; runs++ {
			ctx, stop := context.WithCancel(t.Context())
			f := open(t, path)
			f.Crew, crew.left, crew.stop = crew, 5+runs*4, stop
			got, err = f.Search(ctx, "", crew.graph, 1, 0)
			if closing := f.Close(); closing != nil || err != nil && !errors.Is(err, context.Canceled) {
				t.Fatal(name, err, closing)
			}
			stop()
		}
		if g.bad == nil && (got.States != want.States || got.Transitions != want.Transitions || int(got.States) != len(g.distances(0))) ||
			len(got.Path) != len(want.Path) || runs < 3 {
			t.Errorf("%s: got %+v in %d runs, want %+v", name, got, runs, want)
		}
		if g.accepting != nil {
			g.checkLasso(t, got)
		} else if g.bad != nil && !slices.Contains(g.follow(t, 0, got.Path[1:]), 59_999) {
			t.Errorf("%s: the path misses the bad node", name)
		}
		if left, _ := filepath.Glob(filepath.Join(path, "chanopt-*")); left != nil {
			t.Errorf("%s: %d files are left", name, len(left))
		}
	}
	if len(kinds) != 6 {
		t.Errorf("only these tasks were done: %v", kinds)
	}
}

// begun returns a folder with a search that is not finished, and the search's files.
func begun(t *testing.T, g Graph) (path string, files []string) {
	path = t.TempDir()
	f := open(t, path)
	if _, err := f.Search(t.Context(), "", g, 1, 1000); !errors.Is(err, ErrLimit) || f.Close() != nil {
		t.Fatal(err, f.err)
	}
	files, _ = filepath.Glob(filepath.Join(path, "chanopt-*"))
	return path, files
}

func resume(ctx context.Context, path string, g Graph) (Outcome, error) {
	f, err := Open(path, []Trait{{"model", "a"}})
	if err != nil {
		return Outcome{}, err
	}
	o, _ := f.Search(ctx, "", g, 1, 0)
	return o, f.Close()
}

func TestAnyHarmToAFileIsAnError(t *testing.T) {
	g := torus(60).graph(Unreduced)
	path, files := begun(t, g)
	for _, file := range append(files, filepath.Join(path, manifestName)) {
		whole, err := os.ReadFile(file)
		flipped := slices.Clone(whole)
		flipped[len(whole)/2] ^= 1
		for _, content := range [][]byte{nil, flipped, whole[:len(whole)-1], append(slices.Clone(whole), 0)} {
			want := filepath.Base(file) + " is missing"
			if err = errors.Join(err, os.Remove(file)); content != nil {
				want, err = filepath.Base(file)+" is damaged", errors.Join(err, os.WriteFile(file, content, 0o666))
			}
			if _, got := resume(t.Context(), path, g); got == nil || !strings.Contains(got.Error(), want) {
				t.Errorf("got %v, want: %s", got, want)
			}
			if err = errors.Join(err, os.WriteFile(file, whole, 0o666)); err != nil {
				t.Fatal(err)
			}
		}
	}
	if o, err := resume(t.Context(), path, g); err != nil || o.States != 3600 || len(files) < 3 {
		t.Errorf("once %d files are restored: %+v, %v", len(files), o, err)
	}
}

func TestAFolderServesOnlyItsOwnSearch(t *testing.T) {
	g := torus(60).graph(Unreduced)
	path, _ := begun(t, g)
	refused := func(want string, err error) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want: %s", err, want)
		}
	}
	_, err := Open(path, []Trait{{"model", "b"}})
	refused("another model (a, not b)", err)
	_, err = resume(t.Context(), path, torus(61).graph(Unreduced))
	refused("not those that this build", err)

	running := open(t, path)
	_, err = resume(t.Context(), path, g)
	refused("another search is running", err)
	running.release()

	name := filepath.Join(path, manifestName)
	text, _ := os.ReadFile(name)
	if err := os.WriteFile(name, []byte(strings.Replace(string(text), "store ", "store 9", 1)), 0o666); err != nil {
		t.Fatal(err)
	}
	_, err = resume(t.Context(), path, g)
	refused("it has format 9", err)
}

func TestOtherFilesStay(t *testing.T) {
	g := torus(60).graph(Unreduced)
	path, files := begun(t, g)
	orphan := files[0][:len(files[0])-16] + "0123456789abcdef"
	others := []string{"notes.txt", "chanopt-0123456789abcdef-0123456789abcdef", filepath.Base(files[0]) + ".bak"}
	for _, name := range append(others, filepath.Base(orphan)) {
		if err := os.WriteFile(filepath.Join(path, name), nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	_, err := resume(t.Context(), path, g)
	left, _ := open(t, path).list()
	if want := slices.Sorted(slices.Values(append(others, lockName, manifestName))); err != nil || !slices.Equal(left, want) {
		t.Errorf("got %v, %v, want %v", left, err, want)
	}
}

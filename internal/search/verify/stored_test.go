package verify

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/dev/generate"
	"github.com/chanopt/chanopt/internal/dev/testenv"
	"github.com/chanopt/chanopt/internal/meaning/load"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/search/levels"
)

func newStore(t *testing.T, path string) *Store {
	t.Helper()
	folder, err := levels.Open(path, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := folder.Close(); err != nil {
			t.Error(err)
		}
	})
	return &Store{Folder: folder}
}

// stored checks a property in a folder of its own.
func stored(t *testing.T, p *model.Program, property *model.Property, o Options) (r Result) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "store")
	folder, err := levels.Open(path, nil)
	if err != nil {
		t.Fatal(err)
	}
	o.Store = &Store{Folder: folder}
	r = Check(t.Context(), p, property, o)
	if err := folder.Close(); err != nil {
		t.Fatal(err)
	}
	return r
}

func TestStoredExamples(t *testing.T) {
	for i, e := range slices.Concat(examples, departures) {
		t.Run(e.name, func(t *testing.T) {
			t.Parallel() // they wait for the disk
			p := loadText(t, e.text)
			r := stored(t, p, named(t, p, e.property), Options{Fair: e.fair, Lossy: e.lossy, NoReduce: i%3 == 0})
			if r.Verdict != e.want || !strings.Contains(r.Reason, e.reason) || (r.Trail != nil) != (e.want == Fails) {
				t.Errorf("got %s (%s), want %s (%s)", r.Verdict, r.Reason, e.want, e.reason)
			}
		})
	}
}

var storedModels = flag.Uint64("stored", 42, "how many generated models to search in a folder")

func TestStoredSearchesAgreeWithThoseInMemory(t *testing.T) {
	focuses := []generate.Focus{generate.Safety, generate.Formula, generate.Claim, generate.Progress, generate.Acceptance, generate.Formula, generate.Trace}
	for seed := range *storedModels {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			text := generate.New(seed, focuses[seed%uint64(len(focuses))]).Text()
			_, p, err := load.Text("m.pml", text, load.Options{})
			for i := 0; err == nil && i < len(p.Properties); i++ {
				o := Options{NoReduce: true, Fair: seed%3 == 0, Jobs: 1, MaxStates: 3000}
				want := Check(t.Context(), p, p.Properties[i], o)
				if want.Err != nil {
					continue
				}
				o.NoReduce, o.MaxStates = (seed/3+uint64(i))%3 == 0, 0
				got := stored(t, p, p.Properties[i], o)
				counted := o.NoReduce && !o.Fair && want.Verdict == Holds
				if got.Verdict != want.Verdict || got.Err != nil || counted && (got.States != want.States || got.Transitions != want.Transitions) {
					t.Errorf("%s, %+v: got %s (%s), %d states, want %s (%s), %d states\n%s",
						p.Properties[i].Name, o, got.Verdict, got.Reason, got.States, want.Verdict, want.Reason, want.States, text)
				}
			}
		})
	}
}

func TestStoredSearchesAreReduced(t *testing.T) {
	for _, c := range []struct {
		program  *model.Program
		property string
		want     Verdict
		most     int64
	}{
		{family(t, "halo", "N=8"), "deadlock", Holds, 1000},
		{symmetricModel(t, "clients"), "served", Fails, 10_000},
		{symmetricModel(t, "queuelock"), "rests", Fails, 1000},
		{symmetricModel(t, "ring"), "quiet", Fails, 1000},
	} {
		if r := stored(t, c.program, named(t, c.program, c.property), Options{}); r.Verdict != c.want || r.States > c.most {
			t.Errorf("%s: got %s (%s) with %d states", c.property, r.Verdict, r.Reason, r.States)
		}
	}
}

// The spinner's moves are a stubborn set in every state, so only a proviso lets the other process move.
func TestStoredProvisos(t *testing.T) {
	p := loadText(t, `bit g; active proctype A() { g = 1; assert(!g) } active proctype Spinner() { byte n; do :: n < 3 -> n++ :: n == 3 -> n = 0 od }
		ltl one { [] !g } ltl cyclic { [] <> !g } ltl several { [] (g -> (g U false)) && [] (!g -> [] !g) }`)
	for _, property := range []string{"assertions", "one", "cyclic", "several"} {
		if r := stored(t, p, named(t, p, property), Options{}); r.Verdict != Fails {
			t.Errorf("%s: got %s (%s)", property, r.Verdict, r.Reason)
		}
	}
}

func TestAStoredBFSGivesTheFewestMoves(t *testing.T) {
	p := loadFile(t, testenv.Testdata("models", "large", "counter.pml"), "RACE", "N=2", "TIMES=3")
	o := Options{Search: BFS}
	got, want := stored(t, p, named(t, p, "assertions"), o), check(t, p, "assertions", o)
	if got.Verdict != Fails || len(got.Run.Steps) != len(want.Run.Steps) {
		t.Errorf("got %s (%s) with %v, want %d steps", got.Verdict, got.Reason, got.Run, len(want.Run.Steps))
	}
}

// checker is a Crew that makes each graph from its recipe, and then ends the search.
type checker struct {
	t     *testing.T
	stop  func()
	asked int
}

func (c *checker) Size(context.Context, levels.Job) (int, int64) { return 1, 1 }

func (c *checker) Do(ctx context.Context, job levels.Job, _ []levels.Task, _ func(int, levels.Result)) error {
	recipe, err := job.Recipe()
	g, making := GraphOf(ctx, recipe)
	if err := errors.Join(err, making); err != nil {
		return err
	}
	if _, probe, err := levels.Probe(ctx, g); err != nil || probe != job.Probe {
		c.t.Errorf("the recipe gives another graph (%v): %s", err, recipe)
	}
	c.asked++
	c.stop()
	return context.Canceled
}

func TestARecipeGivesTheSameGraph(t *testing.T) {
	store, crew := newStore(t, t.TempDir()), &checker{t: t}
	store.Folder.Crew = crew
	for i, e := range examples {
		ctx, stop := context.WithCancel(t.Context())
		crew.stop, store.Model, store.Text = stop, e.name, func() ([]byte, error) { return []byte(e.text), nil }
		p := loadText(t, e.text)
		if i%3 == 0 {
			Check(ctx, p, named(t, p, e.property), Options{Fair: e.fair, Lossy: e.lossy, NoReduce: i%4 == 0, Store: store})
		}
		stop()
	}
	if crew.asked < len(examples)/5 {
		t.Errorf("only %d graphs were made", crew.asked)
	}
}

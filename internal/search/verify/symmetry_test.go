package verify

import (
	"flag"
	"math/rand/v2"
	"testing"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/dev/generate/families"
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

package advise_test

import (
	"math/rand/v2"
	"testing"

	"github.com/chanopt/chanopt/internal/dev/generate/families"
	"github.com/chanopt/chanopt/internal/engine"
	"github.com/chanopt/chanopt/internal/engine/advise"
	"github.com/chanopt/chanopt/internal/meaning/load"
	"github.com/chanopt/chanopt/internal/search/verify"
)

// Each edited model has the verdict of the original, and nearly all its violations are found again there.
func TestEditedModelsAnswerForTheOriginal(t *testing.T) {
	const seeds = 2
	violations, followed := 0, 0
	for _, name := range families.Names() {
		for seed := range uint64(seeds) {
			text := families.Named(name)(rand.New(rand.NewPCG(seed, 1)))
			tree, _, err := load.Text("m.pml", text, load.Options{})
			if err != nil {
				continue
			}
			m, err := engine.NewModel(tree)
			if err != nil {
				t.Fatal(err)
			}
			o := verify.Options{WithTrace: true, Jobs: 1, MaxStates: 1000}
			for i, p := range m.Program().Properties {
				want := verify.Check(t.Context(), m.Program(), p, o).Verdict
				if want == verify.Unknown {
					continue
				}
				advise.Edit(t.Context(), m, p.Name, o, func(e engine.Edited) {
					r := verify.Check(t.Context(), e.Program, e.Program.Properties[i], o)
					if r.Verdict != want && r.Verdict != verify.Unknown {
						t.Errorf("%s %s after %v, but not before:\n%s", p.Name, r.Verdict, e.Kinds, text)
					} else if r.Run != nil {
						violations++
						if verify.Follow(t.Context(), m.Program(), p, o, e.Program, r.Run).Verdict == verify.Fails {
							followed++
						} else {
							t.Logf("%s %d: %s is not followed after %v", name, seed, p.Name, e.Kinds)
						}
					}
				})
			}
		}
	}
	if t.Logf("%d of %d violations are followed", followed, violations); violations < seeds || followed*10 < violations*9 {
		t.Fail()
	}
}

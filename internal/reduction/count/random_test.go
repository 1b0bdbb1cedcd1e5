package count

import (
	"flag"
	"math/rand/v2"
	"testing"

	"github.com/chanopt/chanopt/internal/dev/generate/families"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/search/verify"
)

var models = flag.Uint64("models", 60, "how many random models to count")

func TestRandomModelsKeepTheirVerdicts(t *testing.T) {
	var made uint64
	for seed := range *models {
		text := families.Named("count")(rand.New(rand.NewPCG(seed, 0)))
		before := versionOf(t, text)
		after, err := counted(t, Processes{}, before, reduction.Setting{})
		if err != nil {
			t.Log(seed, err)
			continue
		}
		made++
		for _, property := range before.Model.Program.Properties {
			old, edited := search(t, before, property.Name, reduction.Setting{}, seed%2 == 0), search(t, after, property.Name, reduction.Setting{}, seed%2 == 0)
			if old.Verdict != edited.Verdict && old.Verdict != verify.Unknown {
				t.Fatalf("seed %d: %s is %v, and then %v (%s), in\n%s\n%s", seed, property.Name, old.Verdict, edited.Verdict, edited.Reason, text, after.Draft.Bytes())
			}
		}
	}
	if made < *models/2 {
		t.Errorf("only %d of %d models are counted", made, *models)
	}
}

package reductiontest

import (
	"encoding/json"
	"flag"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/chanopt/chanopt/internal/check/certificate"
	"github.com/chanopt/chanopt/internal/check/edits"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
)

var forgeries = flag.Uint64("forgeries", 3, "how often to forge the evidence for each edit that changes a verdict")

var integer = regexp.MustCompile(`-?\d+`)

// Forge fails a test if the checker accepts a harmful edit once its evidence is changed at random.
func Forge(t testing.TB, before, after *rewrite.Draft, s reduction.Setting, p certificate.Proof) {
	t.Helper()
	for seed := range *forgeries {
		random, forged := rand.New(rand.NewPCG(seed, uint64(len(p.Evidence)))), p
		var e certificate.Edit
		if err := json.Unmarshal(p.Evidence, &e); err != nil {
			t.Fatal(err)
		}
		for _, proctype := range before.Program.Proctypes {
			for _, edge := range proctype.Edges {
				if seed%3 == 0 && random.IntN(2) == 0 {
					e.Early = append(e.Early, [2]int{proctype.ID, edge.ID})
				}
			}
		}
		switch random.IntN(8) {
		case 0, 1, 2:
			forged.Kind = slices.Sorted(maps.Keys(edits.Kinds))[random.IntN(len(edits.Kinds))]
		case 3:
			e.Roomy = random.Perm(before.Program.ChannelCount())[random.IntN(2):]
		case 4:
			e.Early, e.Locks, e.Stopped = nil, nil, random.IntN(2) == 0
		}
		forged.Evidence, _ = json.Marshal(e)
		if places := integer.FindAllIndex(forged.Evidence, -1); seed%3 == 1 && places != nil {
			at := places[random.IntN(len(places))]
			forged.Evidence = slices.Replace(forged.Evidence, at[0], at[1], []byte(strconv.Itoa(random.IntN(6)-1))...)
		}
		if run(t, before, after, s, forged) == nil {
			t.Errorf("the checker accepts it as a %s with %s", forged.Kind, forged.Evidence)
		}
	}
}

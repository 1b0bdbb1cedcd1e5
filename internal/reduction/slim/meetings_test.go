package slim

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/chanopt/chanopt/internal/dev/generate/families"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/search/verify"
)

const meetingSeeds = 60

// Each edit is made in random models, for all properties and for some, and a search compares the verdicts.
func TestEditsToRendezvousKeepTheVerdicts(t *testing.T) {
	made := map[*Edit]int{}
	for seed := range uint64(meetingSeeds) {
		kind := []*Edit{Late, Resume, Late, Cut}[seed%4]
		text := families.Named(kind.String())(rand.New(rand.NewPCG(seed, 0)))
		d, s := draftOf(t, text), reduction.Setting{}
		if seed/4%2 == 1 {
			s = reduction.Setting{Properties: []string{"deadlock", "assertions"}, LosesDeadlocks: true}
			if slices.ContainsFunc(d.Program.Properties, func(p *model.Property) bool { return p.Name == "f" }) {
				s.Properties = append(s.Properties, "f")
			}
		}
		before := modelOf(t, d)
		proposals := kind.Find(t.Context(), reduction.Version{Draft: d, Model: before}, s)
		if len(proposals) == 0 {
			continue
		}
		edited, refusal := tried(t, kind, d, s, proposals)
		if errors.As(refusal, new(*DoubtError)) {
			continue
		} else if refusal != nil {
			t.Fatalf("a proposed %s is refused: %v\n%s", kind, refusal, text)
		}
		made[kind]++
		after := modelOf(t, edited)
		for i, property := range before.Program.Properties {
			search := func(m *prove.Model) verify.Verdict {
				return verify.Check(t.Context(), m.Program, m.Program.Properties[i], verify.Options{NoReduce: true, Jobs: 1, MaxStates: 20_000}).Verdict
			}
			was, is := search(before), search(after)
			lost := s.LosesDeadlocks && property.Kind == model.Deadlock && is == verify.Holds
			if was != is && was != verify.Unknown && is != verify.Unknown && !lost {
				t.Errorf("seed %d: %s was %v, and is %v after %s in\n%s", seed, property.Name, was, is, kind, edited.Tree.Main.Text)
			}
		}
	}
	if len(made) < 3 {
		t.Errorf("not every edit was made: %v", made)
	}
	t.Log(made)
}

package symmetry

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/dev/fixture"
	"github.com/chanopt/chanopt/internal/dev/generate/families"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/moves"
)

var (
	models    = flag.Int("models", 200, "how many models to generate")
	firstSeed = flag.Int("seed", 0, "the seed of the first")
)

// explorer runs a model as a search in a setting would.
type explorer struct {
	*machine.Runner
	moves *moves.Enumerator
	group *Group
}

func newExplorer(s *Setting, g *Group) *explorer {
	running := s.Machine
	running.Resets, running.Immortal = s.Survey.Liveness.Resets, g.Immortal
	x := &explorer{group: g, Runner: machine.New(s.Survey.Program, running).NewRunner(s.View)}
	x.moves = moves.New(x.Runner)
	x.moves.HaltAtFailure = true
	x.Start()
	return x
}

func keyOf(s machine.State) string { return string(moves.AppendKey(nil, s)) }

// successors also says what holds at the state.
func (x *explorer) successors(s machine.State) (found []machine.State, facts string) {
	x.Load(s)
	fails := false
	x.moves.Each(func(m *moves.Move) bool {
		if m.Failure.Fault != machine.NoFault || x.group.Disappoints(x.Runner, m.Steps) {
			fails = true
		} else {
			found = append(found, slices.Clone(x.State()))
		}
		return true
	})
	return found, fmt.Sprint(fails, x.ValidEnd(), x.Accepting(), x.Progressing())
}

// reach returns the first states in breadth-first order, each as it is changed.
func (x *explorer) reach(limit int, change func(machine.State) machine.State) []machine.State {
	x.Start()
	states := []machine.State{slices.Clone(x.State())}
	seen := map[string]bool{keyOf(states[0]): true}
	for i := 0; i < len(states) && len(states) < limit; i++ {
		next, _ := x.successors(states[i])
		for _, s := range next {
			if s = change(s); !seen[keyOf(s)] {
				seen[keyOf(s)], states = true, append(states, s)
			}
		}
	}
	return states
}

func unchanged(s machine.State) machine.State { return s }

func (g *Group) image(p *permutation, s machine.State) machine.State {
	r, image := g.NewRepresenter(), slices.Clone(s)
	r.encode(r.code, s)
	r.apply(p)
	r.decode(image, r.code)
	return image
}

func (g *Group) generators() []*permutation { return slices.Concat(append(g.families, g.turns)...) }

// checkByRunning holds each generator against the machine.
func checkByRunning(s *Setting, g *Group, limit int) error {
	x := newExplorer(s, g)
	covers := func(s machine.State) bool { return g.Covers(x.Machine.Layout(s), s) }
	for _, state := range x.reach(limit, unchanged) {
		if !covers(state) {
			continue
		}
		next, facts := x.successors(state)
		if slices.ContainsFunc(next, func(s machine.State) bool { return !covers(s) }) {
			return fmt.Errorf("a successor of %v is not covered", state)
		}
		for _, p := range g.generators() {
			image := g.image(p, state)
			imageNext, imageFacts := x.successors(image)
			want, got := map[string]bool{}, map[string]bool{}
			for _, s := range next {
				want[keyOf(g.image(p, s))] = true
			}
			for _, s := range imageNext {
				got[keyOf(s)] = true
			}
			if !covers(image) || facts != imageFacts || !maps.Equal(want, got) {
				return fmt.Errorf("%v (%s) and its image %v (%s) behave differently", state, facts, image, imageFacts)
			}
		}
	}
	return nil
}

func TestGeneratorsCommuteWithMoves(t *testing.T) {
	found := 0
	for seed := *firstSeed; seed < *firstSeed+*models; seed++ {
		text := families.Named("symmetric")(rand.New(rand.NewPCG(uint64(seed), 0)))
		survey := fixture.Survey(t, text)
		if s := settingFor(survey, seed%2 == 0); Find(t.Context(), s) != nil {
			found++
			if err := checkByRunning(s, Find(t.Context(), s), 400); err != nil {
				t.Fatalf("seed %d: %v\n%s", seed, err, text)
			}
		}
	}
	if t.Logf("%d of %d have a symmetry", found, *models); found < *models/2 {
		t.Error("that is too few")
	}
}

func settingFor(survey *flow.Survey, sliced bool) *Setting {
	s := ForAssertions(survey)
	if !sliced {
		s.View = machine.View{}
	}
	return s
}

package verify

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/dev/testenv"
	"github.com/chanopt/chanopt/internal/search/levels"
	"github.com/chanopt/chanopt/internal/search/space"
)

var update = flag.Bool("update", false, "rewrite testdata/store/probes.txt")

func graphOf(ctx context.Context, t *testing.T, text []byte, property string, v variant) levels.Graph {
	t.Helper()
	described, _ := json.Marshal(recipe{text, property, v})
	g, err := GraphOf(ctx, described)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// eachProbed visits the graphs of testdata/store/probes.txt, with their lines less the probe.
func eachProbed(t *testing.T, visit func(line string, graph func() levels.Graph)) (listed string) {
	list, err := os.ReadFile(testenv.Testdata("store", "probes.txt"))
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range strings.Split(strings.TrimSpace(string(list)), "\n")[1:] {
		var v variant
		fields := strings.Fields(line)
		text, err := os.ReadFile(testenv.Testdata("models", fields[0]))
		if err != nil || json.Unmarshal([]byte(fields[2]), &v) != nil {
			t.Fatal(line, err)
		}
		visit(strings.Join(fields[:3], " "), func() levels.Graph { return graphOf(t.Context(), t, text, fields[1], v) })
	}
	return string(list)
}

func TestTheFormatCoversStatesAndSuccessors(t *testing.T) {
	now := fmt.Sprintln("format", levels.Format)
	listed := eachProbed(t, func(line string, graph func() levels.Graph) {
		_, probe, err := levels.Probe(t.Context(), graph())
		if err != nil {
			t.Fatal(err)
		}
		now += fmt.Sprintf("%s %016x\n", line, probe)
	})
	if *update {
		if err := os.WriteFile(testenv.Testdata("store", "probes.txt"), []byte(now), 0o666); err != nil {
			t.Fatal(err)
		}
	} else if now != listed {
		t.Errorf("states or successors have changed. Raise levels.Format if it has been released, and run with -update here and in internal/engine:\n%s", now)
	}
}

func successorsOf(s space.System, key []byte) (keys []string) {
	if s.Open(key) {
		if _, reduced := s.Reduce(nil); !reduced {
			s.Expand()
		}
	}
	for i := range s.Found().Len() {
		keys = append(keys, string(s.Found().Key(i)))
	}
	return keys
}

func TestSuccessorsDoNotDependOnWhatWasAskedBefore(t *testing.T) {
	steady := func(line string, graph func() levels.Graph) {
		g := graph()
		if g.Reduction == levels.Unreduced {
			return
		}
		one, other := g.New(t.Context(), budget.Open(t.Context())), graph().New(t.Context(), budget.Open(t.Context()))
		order := []string{string(one.First())}
		found := map[string][]string{order[0]: nil}
		for i := 0; i < len(order); i++ {
			found[order[i]] = successorsOf(one, []byte(order[i]))
			for _, key := range found[order[i]] {
				if _, known := found[key]; !known && len(order) < 2000 {
					found[key], order = nil, append(order, key)
				}
			}
		}
		for _, key := range slices.Backward(order) {
			if !slices.Equal(successorsOf(other, []byte(key)), found[key]) {
				t.Errorf("%s: %x has other successors", line, key)
				return
			}
		}
	}
	eachProbed(t, steady)
	// The more values of k the analysis has met, the less it would tell them apart.
	const witness = `short t; bit g
		active proctype P() { short k; k = t; do :: k > 5000 -> g = 1 od }
		active proctype Q() { do :: d_step { t < 500; t++ } od }
		active proctype R() { g == 0; g == 0 }`
	steady("witness", func() levels.Graph { return graphOf(t.Context(), t, []byte(witness), "deadlock", variant{}) })
}

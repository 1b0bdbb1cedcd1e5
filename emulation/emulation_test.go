package emulation_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/chanopt/chanopt/automata"
	"github.com/chanopt/chanopt/emulation"
	"github.com/chanopt/chanopt/internal/testenv"
	"github.com/chanopt/chanopt/parser"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func model(folder, name string, defines ...string) *automata.Model {
	return must(automata.Load(testenv.Testdata("models", folder, name+".pml"), parser.Options{Defines: defines}))
}

func TestRunAndSubTraces(t *testing.T) {
	c := must(emulation.Compare(t.Context(), model("paper", "two-dedicated"), model("paper", "two-shared"),
		emulation.Options{Properties: []string{"never_both_receive"}}))
	run := c.Answers()[0].Run
	if run == nil || run.InCandidate || !slices.Contains([]string{"lastaction[0] = receive", "lastaction[1] = receive"}, run.Steps[len(run.Steps)-1].Changes[0]) {
		t.Errorf("the run is %+v", run)
	}
	if traces, all := c.SubTraces(t.Context(), 0); len(traces) != 4 || !all {
		t.Errorf("got %d sub-traces, all: %v", len(traces), all)
	}
	if traces, all := c.SubTraces(t.Context(), 2); len(traces) != 0 || all {
		t.Errorf("two nodes gave %d sub-traces, all: %v", len(traces), all)
	}
}

func statements(r *emulation.Run) []string {
	var all []string
	for _, s := range r.Steps {
		all = append(all, s.Process+" "+s.Statement)
	}
	return all
}

func TestIllustrationIsAReordering(t *testing.T) {
	for _, name := range []string{"pipeline", "broadcast", "halo"} {
		for _, capacity := range []int{0, 1} {
			if name == "halo" && capacity == 0 {
				continue // it deadlocks
			}
			m := model("families", name, "N=16")
			var channels []string
			for _, c := range must(m.Topology(t.Context())).Channels {
				channels = append(channels, c.Name)
			}
			c := must(emulation.CompareStructure(t.Context(), m, must(m.Structure().Resize(capacity, channels...)),
				emulation.Options{Properties: []string{"deadlock"}, Methods: []emulation.Method{emulation.Reorder}}))
			difference, emulated := c.Illustrate(t.Context())
			if difference == nil {
				t.Errorf("%s with %d slots has no example", name, capacity)
				continue
			}
			x, y := statements(difference), statements(emulated)
			if slices.Equal(x, y) || !slices.Equal(slices.Sorted(slices.Values(x)), slices.Sorted(slices.Values(y))) || difference.InCandidate == emulated.InCandidate {
				t.Errorf("%s with %d slots: %q is emulated by %q", name, capacity, x, y)
			}
		}
	}
}

func TestEndedContextGivesUnknown(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	c := must(emulation.Compare(ctx, model("paper", "two-dedicated"), model("paper", "two-shared"), emulation.Options{}))
	answers := c.Answers()
	if len(answers) != 4 || slices.ContainsFunc(answers, func(a emulation.Answer) bool { return a.Result != emulation.Unknown || a.Reason == "" }) {
		t.Errorf("got %+v", answers)
	}
	if difference, _ := c.Illustrate(ctx); difference != nil {
		t.Error("an ended context gave an example")
	}
}

func TestRefusals(t *testing.T) {
	two, three := model("paper", "two-dedicated"), model("paper", "three-dedicated")
	deadlock := emulation.Options{Properties: []string{"deadlock"}}
	if _, err := emulation.Compare(t.Context(), two, three, deadlock); !errors.As(err, new(parser.ErrorList)) {
		t.Errorf("different models: %v", err)
	}
	if _, err := emulation.CompareStructure(t.Context(), two, three.Structure(), deadlock); err == nil {
		t.Error("the structure of another model was accepted")
	}
	for _, o := range []emulation.Options{{Properties: []string{"none"}}, {Methods: []emulation.Method{"guess"}}} {
		if _, err := emulation.Compare(t.Context(), two, two, o); err == nil {
			t.Errorf("%+v was accepted", o)
		}
	}
}

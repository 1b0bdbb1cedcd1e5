package automata_test

import (
	"errors"
	"strings"
	"testing"

	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"

	"github.com/chanopt/chanopt/automata"
	"github.com/chanopt/chanopt/parser"
)

func read(text string) (*automata.Model, error) {
	file, err := parser.Parse("m.pml", []byte(text), parser.Options{})
	if err != nil {
		return nil, err
	}
	return automata.NewModel(file)
}

func pipeline(t *testing.T) *automata.Model {
	t.Helper()
	m, err := read(`chan q[2] = [2] of { byte }; chan wide = [1] of { int };
		active proctype A() { q[0]!1; q[0]!1 }
		active proctype B() { chan own = [1] of { byte }; q[0]?_; q[1]!1 }
		active proctype C() { q[1]?_ }`)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestNameErrorsHaveTheirPlace(t *testing.T) {
	_, err := read("init {\n  x = 1 }")
	var fault *parser.Error
	if !errors.As(err, &fault) || fault.At.Line != 2 || fault.At.Column != 3 {
		t.Errorf("got %v", err)
	}
}

func TestGraphFollowsTheMessages(t *testing.T) {
	topology, err := pipeline(t).Topology(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	g, first, last := topology.Graph(), simple.Node(0), simple.Node(2)
	if !topo.PathExistsIn(g, first, last) || topo.PathExistsIn(g, last, first) {
		t.Error("messages should lead from A to C, and not back")
	}
}

func TestResizeLeavesTheOriginalAlone(t *testing.T) {
	declared := pipeline(t).Structure()
	short, err := declared.Resize(1, "q[0]", "B.own")
	if err != nil {
		t.Fatal(err)
	}
	for structure, want := range map[*automata.Structure]int{declared: 3, short: 3, mustResize(t, declared, 0): 1} {
		if a, err := structure.Automaton(t.Context(), automata.AutomatonOptions{}); err != nil || len(a.States) != want {
			t.Errorf("got %v (%v), want %d message states", a.States, err, want)
		}
	}
}

func mustResize(t *testing.T, s *automata.Structure, capacity int) *automata.Structure {
	t.Helper()
	s, err := s.Resize(capacity, "q")
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestBadStructures(t *testing.T) {
	s := pipeline(t).Structure()
	for _, c := range []struct {
		capacity int
		channels []string
		want     string
	}{
		{-1, []string{"q"}, "capacity"},
		{1, nil, "no channel is named"},
		{1, []string{"q[2]"}, `no channel "q[2]"`},
		{1, []string{"q", "wide"}, "cannot share"},
		{1, []string{"q", "B.own"}, "cannot share"},
	} {
		if _, err := s.Share(c.capacity, c.channels...); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("sharing %v: %v", c.channels, err)
		}
	}
}

// An empty file, as a failed copy leaves, must not pass for a model whose properties all hold.
func TestModelWithoutProcessIsRefused(t *testing.T) {
	for _, text := range []string{"", "chan c = [1] of { bit }; proctype P() { c!1 }"} {
		if _, err := read(text); err == nil || !strings.Contains(err.Error(), "m.pml:1:1: the model starts no process") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestAutomatonSaysWhenAPartMayBeMissing(t *testing.T) {
	embedded, err := read("chan c = [1] of { bit }; active proctype P() { c_code { now.x = 1; }; c!1 }; bit x")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		model  *automata.Model
		memory int64
		want   string
	}{{pipeline(t), 0, ""}, {pipeline(t), 1, "memory"}, {embedded, 0, "embedded C"}} {
		a, err := c.model.Structure().Automaton(t.Context(), automata.AutomatonOptions{Exact: true, MaxMemory: c.memory})
		if err != nil || a.Complete != (c.want == "") || !strings.Contains(a.Reason, c.want) {
			t.Errorf("got %+v, %v; want the reason %q", a, err, c.want)
		}
	}
}

package ranges

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/dev/fixture"
	"github.com/chanopt/chanopt/internal/dev/generate"
	"github.com/chanopt/chanopt/internal/dev/generate/families"
	"github.com/chanopt/chanopt/internal/meaning/load"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

func rangesOf(t *testing.T, p *model.Program) *Ranges {
	t.Helper()
	return Of(t.Context(), surveyOf(t, p))
}

func surveyOf(t *testing.T, p *model.Program) *flow.Survey {
	t.Helper()
	s, err := flow.NewSurvey(t.Context(), p)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestCalculationsCoverTheMachine(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	some := func() (interval, int32) {
		var v [3]int32
		for i := range v {
			v[i] = []int32{0, 0, 0, 30, 255, math.MaxInt32, math.MinInt32}[r.IntN(7)] + r.Int32N(9) - 4
		}
		slices.Sort(v[:])
		return interval{v[0], v[2]}, v[r.IntN(3)]
	}
	for range 200_000 {
		op := model.OpAdd + model.Op(r.IntN(int(model.OpGe-model.OpAdd)+1))
		a, x := some()
		b, y := some()
		if y == 0 && (op == model.OpDiv || op == model.OpMod) {
			continue
		}
		value := machine.Apply(op, x, y)
		if !calculate(op, a, b).has(value) || isComparison(op) && value != 0 && (!a.where(op, b).has(x) || !b.where(mirror[op], a).has(y)) {
			t.Fatalf("operator %d on %d of %v and %d of %v", op, x, a, y, b)
		}
	}
}

func TestAnswers(t *testing.T) {
	for _, c := range []struct {
		body, other    string
		fails, endless bool
	}{
		{"for (i : 0 .. 3) { a[i] = 1 }", "skip", false, false},
		{"for (i : 0 .. 4) { a[i] = 1 }", "skip", true, false},
		{"for (i : 0 .. 255) { skip }", "skip", false, true},
		{"for (i : 0 .. 200) { for (j : 0 .. i) { a[j % 4] = 1 } }", "skip", false, false},
		{"i = 3; do :: i > 0 -> i--; a[i] = 1 :: else -> break od", "skip", false, false},
		{"do :: i < 3 -> i++ :: i > 0 -> i-- :: else -> break od", "skip", false, true},
		{"do :: i == 4 -> break :: else -> a[i] = 1; i++ od", "skip", false, false},
		{"a[g] = 1", "do :: g = 3 - g od", false, false},
		{"g < 4 -> a[g] = 1", "do :: g++ od", true, false},
		{"atomic { g < 4 -> a[g] = 1 }", "do :: g++ od", false, false},
		{"atomic { g < 4 -> c?_; a[g] = 1 }", "do :: g++ od", true, false},
		{"for (g : 0 .. 3) { skip }", "g = 0", false, true},
		{"atomic { for (g : 0 .. 3) { skip } }", "g = 0", false, false},
		{"c?i; a[i] = 1 / (i + 1)", "c!3", false, false},
		{"c?i; a[i] = 1", "c!4", true, false},
		{"c?i; (i < 4 && a[i]) || 1 / (i + 1)", "c!g - 1", false, false},
		{"c?i; i < 4 || a[i]", "c!g - 1", true, false},
	} {
		p := fixture.Program(t, "byte g; chan c = [1] of { byte }; active proctype p() { byte i, j, a[4]; "+c.body+" } active proctype q() { "+c.other+" }")
		r, edges := rangesOf(t, p), p.Proctypes[0].Edges
		if fails, endless := slices.ContainsFunc(edges, r.MayFail), r.Endless(edges) != nil; fails != c.fails || endless != c.endless {
			t.Errorf("%s beside %s: may fail %t, may be endless %t", c.body, c.other, fails, endless)
		}
	}
}

func TestBoundsAnywhere(t *testing.T) {
	for body, want := range map[string]interval{
		"i = 1000":                         {0, 1000},
		"do :: i = (i + 1) % 1000 od":      {0, 1023},
		"do :: i++ od":                     anyInt,
		"j = 5; i = 99 % j":                {0, 4},
		"a[0] = 7; j = 9; i = a[j]":        {0, 7},
		"h = 3; i = h":                     {0, 3},
		"i = len(c)":                       {0, 255},
		"for (j : 1 .. 3) { c!j; c?i }":    {0, 3},
		"j = 1; i = (j > 1 -> 9 : -2 * j)": {-2, 0},
	} {
		p := fixture.Program(t, "int i; hidden byte h; chan c = [1] of { byte }; active proctype p() { byte j, a[4]; "+body+" }")
		if got := Anywhere(surveyOf(t, p)).frame().value(p.Vars[slices.IndexFunc(p.Vars, func(v *model.Var) bool { return v.Name == "i" })]); got != want {
			t.Errorf("%s: got %v, want %v", body, got, want)
		}
	}
}

// outOfBounds names an expression of a process, wherever it stands, or a message that the bounds do not cover.
func outOfBounds(b *Bounds, run *machine.Runner, pid int) (wrong string) {
	run.Layout().Processes[pid].Type.Walk(func(e *model.Expr) {
		value, failure := run.Eval(pid, e)
		bad := failure.Fault != machine.NoFault
		if bad && !model.Outside.In(e) && !b.MayFail(e) || !bad && !b.frame().eval(e).has(value) {
			wrong = "`" + e.Span.Expanded() + "`"
		}
	})
	for _, c := range run.Layout().Channels {
		for i := 0; c.Capacity > 0 && run.Len(&c) > 0 && i < len(c.Decl.Fields); i++ {
			if !b.frame().sent[field{c.Decl.ID, i}].has(run.State()[c.Cell(0)+i]) {
				wrong = c.Decl.Name()
			}
		}
	}
	return wrong
}

func TestRunsStayInRange(t *testing.T) {
	checked := 0
	for seed := range uint64(600) {
		random := rand.New(rand.NewPCG(seed, 1))
		text := families.Named("slice")(random)
		if seed%2 == 0 {
			text = generate.New(seed, generate.Focus(random.IntN(int(generate.Trace)+1))).Text()
		}
		_, p, err := load.Text("m.pml", text, load.Options{})
		if err != nil {
			continue
		}
		r, run := rangesOf(t, p), machine.New(p, machine.Options{}).NewRunner(machine.View{})
		bounds := Anywhere(surveyOf(t, p))
		for n, failure := 0, run.Start(); n < 300 && !failure.Fault.Fatal(); n++ {
			steps := run.Steps(nil, false)
			if len(steps) == 0 {
				break
			}
			s := steps[random.IntN(len(steps))]
			if s.Kind == machine.Statement {
				f, known, reached := r.at(s.Edge.From)
				for i := 0; known && reached && i < len(f.vars); i++ {
					if v := f.vars[i]; !f.values[i].has(run.State()[run.Layout().Processes[s.Pid].FirstSlot(v)]) {
						t.Fatalf("seed %d: %s is not in %v at %s", seed, v.Name, f.values[i], s.Edge.Text)
					}
					checked++
				}
				if wrong := outOfBounds(bounds, run, s.Pid); wrong != "" {
					t.Fatalf("seed %d: %s is out of its bounds at %s", seed, wrong, s.Edge.Text)
				}
				if !reached {
					t.Fatalf("seed %d: %s is reached", seed, s.Edge.Text)
				}
			}
			if failure = run.Take(s); s.Kind == machine.Statement && failure.Fault != machine.NoFault && !failure.Fault.Fatal() && s.Edge.Message == nil && s.Edge.Spawn == nil && !r.MayFail(s.Edge) {
				t.Fatalf("seed %d: %s fails: %s", seed, s.Edge.Text, failure.Fault)
			}
		}
	}
	if checked < 10_000 {
		t.Errorf("only %d values were checked", checked)
	}
}

package symmetry

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/dev/fixture"
	"github.com/chanopt/chanopt/internal/dev/testenv"
	"github.com/chanopt/chanopt/internal/meaning/load"
	"github.com/chanopt/chanopt/internal/meaning/machine"
)

// orbitsOf counts by applying every generator to every state.
func orbitsOf(g *Group, m *machine.Machine, states []machine.State) (orbits int) {
	seen := map[string]bool{}
	for _, s := range states {
		if seen[keyOf(s)] {
			continue
		}
		orbits, seen[keyOf(s)] = orbits+1, true
		for todo := []machine.State{s}; len(todo) > 0 && g.Covers(m.Layout(s), s); todo = todo[1:] {
			for _, p := range g.generators() {
				if image := g.image(p, todo[0]); !seen[keyOf(image)] {
					todo, seen[keyOf(image)] = append(todo, image), true
				}
			}
		}
	}
	return orbits
}

func TestAnOrbitHasFewRepresentatives(t *testing.T) {
	for name, size := range map[string]float64{"clients": 24, "queuelock": 24, "ring": 4, "cache": 24} {
		_, p, err := load.File(testenv.Testdata("models", "symmetric", name+".pml"), load.Options{Defines: []string{"N=4"}})
		if err != nil {
			t.Fatal(err)
		}
		survey, _ := flow.NewSurvey(t.Context(), p)
		s := settingFor(survey, false)
		g := Find(t.Context(), s)
		if g == nil || len(g.Classes) != 1 || g.Classes[0].Size != size {
			t.Fatalf("%s: %+v", name, g)
		}
		x, r := newExplorer(s, g), g.NewRepresenter()
		all := x.reach(1<<20, unchanged)
		stored := x.reach(1<<20, func(s machine.State) machine.State {
			if !g.Covers(x.Machine.Layout(s), s) {
				return s
			}
			if representative, differs := r.Represent(nil, s); differs {
				return representative
			}
			return s
		})
		orbits := orbitsOf(g, x.Machine, all)
		if t.Logf("%s: %d states, %d orbits, %d stored", name, len(all), orbits, len(stored)); len(stored) < orbits || len(stored) > 2*orbits {
			t.Errorf("%s: that is too few or too many", name)
		}
	}
}

func TestWhatIsFound(t *testing.T) {
	const (
		lock  = "do :: atomic { owner == 9 -> owner = ID }; a[ID] = 1; assert(a[owner]); owner = 9 od"
		other = "active proctype Q() { byte i; do :: %s od }"
	)
	three := "active [3] proctype P() { " + strings.ReplaceAll(lock, "ID", "_pid") + " } "
	with := func(statement string) string { return three + fmt.Sprintf(other, statement) }
	for _, c := range []struct{ name, text, want string }{
		{"pids", three, "6"},
		{"arguments", "proctype P(int ID) { " + lock + " } init { run P(2); run P(0); run P(1) }", "6"},
		{"copies", "active proctype A() { byte ID = 0; " + lock + " } active proctype B() { byte ID = 1; " + lock + " }", "2"},
		{"ids from a counter", "byte next; active [3] proctype P() { byte ID; atomic { ID = next; next++ }; " + lock + " }", "6"},
		{"two families", three + "active [2] proctype R() { do :: owner == 9 od }", "6 2"},
		{"pairs", three + "active [3] proctype R() { do :: a[_pid - 3] = 0 od }", "6"},
		{"one is odd", with("a[0] = 0"), "2"},
		{"order", with("owner < 1 || owner == 2 -> owner > 0"), ""},
		{"order with nobody", with("owner < 3"), "6"},
		{"a ring", with("atomic { owner != 9 -> a[0] && !a[1] || a[1] && !a[2] || a[2] && !a[0] }"), "3"},
		{"arithmetic", with("owner % 2 -> owner % 3 == 2"), ""},
		{"arithmetic that is only printed", with(`printf("%d", owner % 2)`), "6"},
		{"a loop", with("for (i : 0 .. 2) { a[i] = 0 }"), ""},
		{"an atomic loop", with("atomic { for (i : 0 .. 2) { a[i] = 0 } }"), "6"},
		{"an atomic loop that may block", with("atomic { for (i : 0 .. 2) { a[i] -> a[i] = 0 } }"), ""},
		{"an atomic loop whose last round counts", with("atomic { for (i : 0 .. 2) { if :: a[i] -> owner = i :: else fi } }"), ""},
		{"a broadcast", "chan c[3] = [1] of { bit }; " + with("atomic { for (i : 0 .. 2) { c[i]!1 } } :: c[owner]?_"), "6 if"},
		{"a choice", with("select(i : 0 .. 2); a[i] = 0"), "6"},
		{"a sorted send", "chan c = [2] of { byte }; " + with("c!!owner :: c?owner"), ""},
		{"a sorted send of data", "chan c = [2] of { byte }; " + with("c!!a[owner] :: c?a[owner]"), "6"},
		{"deaths that nothing sees", "active [3] proctype P() { a[_pid] = 1; assert(a[_pid]) }", "6"},
		{"callers that only wait", "chan c = [0] of { bit }; proctype R() { c!1; c!1 } proctype P(bit deep) { a[0] = 1; a[1] = 1; a[2] = 1; " +
			"if :: deep -> run P(0) :: else -> run R() fi; c?_ } init { run P(1) }", ""},
		{"deaths that are counted", "active [3] proctype P() { _nr_pr > 1 }", ""},
		{"ends that are no deaths", "active [3] proctype P() { _nr_pr > 1 } active proctype Q() { do :: skip od }", "6"},
	} {
		s := ForAssertions(fixture.Survey(t, "byte owner = 9; bool a[3]; "+c.text))
		var got []string
		if g := Find(t.Context(), s); g != nil {
			for _, class := range g.Classes {
				if got = append(got, fmt.Sprint(class.Size)); class.Hopeful {
					got = append(got, "if")
				}
			}
			if err := checkByRunning(s, g, 500); err != nil {
				t.Errorf("%s: %v", c.name, err)
			}
		}
		if !slices.Equal(got, strings.Fields(c.want)) {
			t.Errorf("%s: %v, not %s", c.name, got, c.want)
		}
	}
}

func TestTheFlawIsTheLineThatTellsIdsApart(t *testing.T) {
	for flaw, want := range map[string]string{
		"owner < _pid": "comparison of order", "_pid == 0": "particular value", "a[2] = 0": "particular value", "c!!_pid": "sorted send",
		"for (i : 0 .. 2) { a[i] = 0 }": "comparison of order", "a[_pid % 2] = 0": "arithmetic", "owner != _pid": "", "c!_pid": "",
	} {
		text := "byte owner = 9; bool a[3]; chan c = [2] of { byte };\nactive [3] proctype P() { byte i; do\n" +
			":: owner == 9 -> owner = _pid\n:: " + flaw + "\n:: c?owner -> a[owner] = 1\n:: a[_pid] -> owner = 9\nod }"
		found := FindFlaw(t.Context(), ForAssertions(fixture.Survey(t, text)))
		if found == nil && want != "" || found != nil && (found.Why != want || found.At.Position().Line != 4 || len(found.Class.Processes) != 3) {
			t.Errorf("%s: %+v", flaw, found)
		}
	}
}

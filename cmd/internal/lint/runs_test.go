package lint

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/dev/generate"
	"github.com/chanopt/chanopt/internal/dev/testenv"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/moves"
	"github.com/chanopt/chanopt/internal/text/source"
	"github.com/chanopt/chanopt/internal/text/syntax"
)

// observed is what the first states of a model show.
type observed struct {
	received map[source.Range]bool
	fullest  map[source.Range]int // by the name in the declaration
	used     map[use]bool
}

// use is a buffer that has grown or shrunk: the rule that this refutes, and the name as a finding would spell it.
type use struct {
	declared   source.Range
	rule, name string
}

func observe(p *model.Program, limit int) observed {
	o := observed{map[source.Range]bool{}, map[source.Range]int{}, map[use]bool{}}
	r := machine.New(p, machine.Options{}).NewRunner(machine.View{})
	if r.Start().Fault != machine.NoFault {
		return o
	}
	enumerator, seen, pending := moves.New(r), map[string]bool{}, []machine.State{slices.Clone(r.State())}
	for ; len(pending) > 0 && len(seen) < limit; pending = pending[1:] {
		r.Load(pending[0])
		enumerator.Each(func(m *moves.Move) bool {
			if m.Failure.Fault != machine.NoFault {
				return true
			}
			o.add(r, m, pending[0])
			if key := string(moves.AppendKey(nil, r.State())); !seen[key] {
				seen[key], pending = true, append(pending, slices.Clone(r.State()))
			}
			return true
		})
	}
	return o
}

func (o observed) add(r *machine.Runner, m *moves.Move, before machine.State) {
	for _, step := range m.Steps {
		if step.Kind == machine.Statement && step.Edge.Action == model.Receive {
			o.received[step.Edge.Span.Range()] = true
		}
	}
	for i := range r.Layout().Channels {
		c := &r.Layout().Channels[i]
		name := c.Decl.Span.First().Range()
		o.fullest[name] = max(o.fullest[name], r.Len(c))
		if len(before) == len(r.State()) && int(before[c.Base]) != r.Len(c) {
			rule := map[bool]string{true: "never-sent", false: "never-received"}[int(before[c.Base]) < r.Len(c)]
			o.used[use{name, rule, "`" + c.Decl.Name() + "`"}], o.used[use{name, rule, "`" + lastName(c.Decl) + "`"}] = true, true
		}
	}
}

// refute fails the test for each finding that a run contradicts, and counts those that it could have.
func refute(t *testing.T, result *Result, limit int, tested map[string]int) {
	testable := slices.DeleteFunc(slices.Clone(result.Diagnostics), func(d Diagnostic) bool {
		return !slices.Contains([]string{"unmatched", "oversized", "unused", "never-sent", "never-received"}, d.Rule)
	})
	if len(testable) == 0 {
		return
	}
	o := observe(result.Program, limit)
	for _, d := range testable {
		tested[d.Rule]++
		bound := 0
		if _, rest, found := strings.Cut(d.Message, "more than "); found {
			_, _ = fmt.Sscan(rest, &bound)
		}
		contradicted := d.Rule == "unmatched" && o.received[d.At] || !strings.HasPrefix(d.Rule, "never-") && o.fullest[d.At] > bound
		for u := range o.used {
			contradicted = contradicted || u.declared == d.At && u.rule == d.Rule && strings.Contains(d.Message, u.name)
		}
		if contradicted {
			t.Errorf("a run contradicts %s\n%s", spell([]Diagnostic{d}), d.At.File.Text)
		}
	}
}

func TestNoRunOfARandomModelContradictsAFinding(t *testing.T) {
	tested := map[string]int{}
	for seed := range uint64(300) {
		tree, errs := syntax.Parse("m.pml", []byte(generate.New(seed, generate.Focus(seed%6)).Text()), syntax.Options{})
		result, err := Check(t.Context(), tree, errs, Options{})
		if err != nil {
			t.Fatal(err)
		}
		refute(t, result, 2000, tested)
	}
	if t.Log(tested); len(tested) < 3 {
		t.Errorf("only these were tested: %v", tested)
	}
}

func TestNoRunOfTheCorpusContradictsAFinding(t *testing.T) {
	tested := map[string]int{}
	for _, path := range testenv.CorpusSample(t) {
		tree, errs := syntax.ParseFile(path, syntax.Options{})
		result, err := Check(t.Context(), tree, errs, Options{})
		if err != nil {
			t.Fatal(err)
		}
		refute(t, result, 5000, tested)
	}
	t.Log(tested)
}

func TestHintsThatMisleadSpinAreErrors(t *testing.T) {
	for pair, faulty := range map[string]bool{
		"safe-xr-xs": false, "trap-wrong-xs": true, "trap-xr-and-observer": true,
		"trap-true-xr-hides-atomic-cut": true, "trap-true-xs-hides-else": true,
	} {
		if found := lintFile(t, testenv.Testdata("pairs", pair, "candidate.pml")); slices.ContainsFunc(found, isError) != faulty {
			t.Errorf("%s: %s", pair, spell(found))
		}
	}
}

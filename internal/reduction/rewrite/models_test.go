package rewrite_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/analysis/hints"
	"github.com/chanopt/chanopt/internal/dev/generate"
	"github.com/chanopt/chanopt/internal/dev/testenv"
	"github.com/chanopt/chanopt/internal/meaning/load"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/structure"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
	"github.com/chanopt/chanopt/internal/spin"
)

func TestEmailBecomesThePapersModel(t *testing.T) {
	d := draftOf(t, testenv.Testdata("models", "paper", "email-dedicated.pml"), load.Options{})
	want, err := os.ReadFile(testenv.Testdata("models", "paper", "email-shared.pml"))
	if err != nil {
		t.Fatal(err)
	}
	to := structure.Declared(d.Program).Share(1, false, 0, 1).Share(1, false, 2, 3).Share(1, false, 4, 5)
	edits, err := rewrite.Restructure(d, surveyOf(t, d), to)
	if err != nil {
		t.Fatal(err)
	}
	if changes := applied(t, d, edits).Changes(); len(changes) != 1 || string(changes[0].After) != string(want) {
		t.Errorf("got %s", changes[0].After)
	}
}

// The prover must see through tags, padding and aliases as they are written.
func TestEditsAreProved(t *testing.T) {
	d := draftOfText(t, `chan q[2] = [1] of { byte }; chan back = [1] of { int, bit };
		active proctype P() { byte i; int x; for (i : 0 .. 1) { q[i]!i; back?x,_ } }
		active [2] proctype Q() { byte x; q[_pid - 1]?x; assert(x == _pid - 1); back!x,1 }`)
	s := surveyOf(t, d)
	tagged, err := rewrite.Restructure(d, s, structure.Declared(d.Program).Share(1, true, 0, 1, 2))
	if err != nil {
		t.Fatal(err)
	}
	hinted, err := rewrite.Declare(d, s, hints.Opportunities(s, hints.Options{}))
	if err != nil || len(hinted) == 0 {
		t.Fatal(hinted, err)
	}
	for _, edits := range [][]rewrite.Edit{tagged, hinted} {
		request := prove.Request{Properties: propertyNames(d.Program), Methods: []prove.Method{prove.Fits, prove.Reorder, prove.Effect}}
		request.Initial, _ = prove.NewModel(t.Context(), d.Program)
		request.Candidate, _ = prove.NewModel(t.Context(), applied(t, d, edits).Program)
		answers, err := prove.Compare(t.Context(), request)
		if err != nil || slices.ContainsFunc(answers, func(a prove.Answer) bool { return a.Result != prove.Preserved }) {
			t.Errorf("%v: %+v", err, answers)
		}
	}
}

func TestCanResizeApart(t *testing.T) {
	d := draftOfText(t, `chan fixed[2] = [1] of { bit }; chan picked[2] = [1] of { bit };
		active [2] proctype P() { fixed[0]!1; fixed[1]!1; picked[_pid]!1 }`)
	s := surveyOf(t, d)
	for _, v := range d.Program.Globals {
		if got := rewrite.CanResizeApart(d, s, v); got != (v.Name == "fixed") {
			t.Errorf("%s: got %v", v.Name, got)
		}
	}
}

// tally counts what became of the alterations that were tried.
type tally struct{ written, refused, compared, withSpin int }

// randomStructure resizes some channels and shares some that have the same fields.
func randomStructure(p *model.Program, random *rand.Rand) structure.Structure {
	to, all := structure.Declared(p), structure.Channels(p)
	for range 1 + random.IntN(2) {
		x, y := all[random.IntN(len(all))], all[random.IntN(len(all))]
		ids := []int{x.ID}
		for _, ch := range all {
			if ch.Var == x.Var && random.IntN(8) > 0 {
				ids = append(ids, ch.ID)
			}
		}
		if capacity := 1 + random.IntN(2); x.Var.Owner == y.Var.Owner && slices.Equal(x.Fields, y.Fields) && random.IntN(3) > 0 {
			to = to.Share(capacity, random.IntN(2) == 0, append(ids, y.ID)...)
		} else {
			to = to.Resize(capacity, ids...)
		}
	}
	return to
}

// tryEverything makes alterations of every kind, and checks each text that comes of them.
func (n *tally) tryEverything(t *testing.T, d *rewrite.Draft, random *rand.Rand, withSpin bool) {
	s := surveyOf(t, d)
	check := func(edits []rewrite.Edit, err error) *rewrite.Draft {
		if _, refused := errors.AsType[*rewrite.Inexpressible](err); refused {
			n.refused++
			return nil
		} else if err != nil {
			t.Fatal(err)
		}
		if len(edits) == 0 {
			return nil
		}
		n.written++
		next := applied(t, d, edits)
		if checkAligned(t, d.Program, next.Program); withSpin {
			n.checkSpinAgrees(t, d, next)
		}
		if t.Failed() {
			t.Fatal(diff(next))
		}
		return next
	}
	compare := func(next *rewrite.Draft, to structure.Structure) {
		if next == nil || dependsOnNumbering(d.Program, s) {
			return
		}
		if same, compared := sameBehaviour(d.Program, to, next.Program); compared {
			if n.compared++; !same {
				t.Errorf("the text behaves otherwise than %v:\n%s", to, diff(next))
			}
		}
	}
	for i := 0; i < 3 && d.Program.ChannelCount() > 0; i++ {
		to := randomStructure(d.Program, random)
		compare(check(rewrite.Restructure(d, s, to)), to)
	}
	compare(check(rewrite.Declare(d, s, hints.Opportunities(s, hints.Options{}))), nil)
	for _, split := range rewrite.Splits(d, s) {
		check(split.Edits, nil)
	}
	for _, p := range d.Program.Proctypes {
		check(rewrite.Undeclare(d, p.Hints))
	}
}

// dependsOnNumbering reports whether text and structure may rightly differ: channels are compared
// or sent, a tag would decide a sorted send, or an index that fails may be edited away.
func dependsOnNumbering(p *model.Program, s *flow.Survey) bool {
	depends := false
	for _, in := range s.Instances {
		for _, arc := range in.Graph.Arcs {
			e := arc.Edge
			depends = depends || e.Message != nil && e.Message.Sorted || slices.ContainsFunc(arc.Uses, func(u flow.Use) bool { return u.Source.Stray })
			e.Walk(func(x *model.Expr) {
				depends = depends || x.Op < model.OpLen && slices.ContainsFunc(x.Args, (*model.Expr).IsChannel)
			})
		}
	}
	return depends || slices.ContainsFunc(structure.Channels(p), func(ch *model.Channel) bool {
		return slices.ContainsFunc(ch.Fields, func(t model.Type) bool { return t.Kind == model.Chan })
	})
}

func (n *tally) checkSpinAgrees(t *testing.T, original, next *rewrite.Draft) {
	text, err := standalone(next, nil)
	if err != nil {
		t.Fatal(err)
	}
	main := original.Tree.Main
	if err := spin.Accepts(t.Context(), spin.Model{Text: text}); err != nil && spin.Accepts(t.Context(), spin.Model{Path: main.Name, Text: main.Original}) == nil {
		t.Errorf("Spin accepts only the original: %v", err)
	}
	n.withSpin++
}

func TestGeneratedModels(t *testing.T) {
	var n tally
	for seed := range uint64(80) {
		text := generate.New(seed, generate.Safety).Text()
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			n.tryEverything(t, draftOfText(t, text), rand.New(rand.NewPCG(seed, 0)), false)
		})
	}
	if t.Logf("%+v", n); n.compared < 50 {
		t.Error("too few alterations were compared")
	}
}

func TestCorpus(t *testing.T) {
	paths := testenv.CorpusSample(t)
	testenv.NeedSpin(t)
	var n tally
	for i, path := range paths {
		tree, program, err := load.File(path, load.Options{})
		if err != nil {
			continue
		}
		t.Run(path, func(t *testing.T) {
			d, sample := rewrite.NewDraft(tree, program, load.Options{}), i%8 == 0
			some := slices.DeleteFunc(propertyNames(program), func(name string) bool { return !strings.HasSuffix(name, "0") && len(name)%2 == 1 })
			for _, without := range [][]string{nil, some} {
				text, err := standalone(d, []string{path}, without...)
				if err != nil {
					t.Fatal(err)
				}
				alone := draftOfText(t, string(text))
				// A label on a jump is a state only while some claim refers to it.
				if without == nil || !strings.Contains(string(text), "@") {
					checkAligned(t, program, alone.Program)
				}
				if sample {
					n.checkSpinAgrees(t, d, alone)
				}
			}
			n.tryEverything(t, d, rand.New(rand.NewPCG(uint64(i), 0)), sample)
		})
	}
	t.Logf("%d models: %+v", len(paths), n)
}

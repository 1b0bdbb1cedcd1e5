package advise_test

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/dev/testenv"
	"github.com/chanopt/chanopt/internal/engine/advise"
	"github.com/chanopt/chanopt/internal/meaning/load"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
	"github.com/chanopt/chanopt/internal/search/pan"
	"github.com/chanopt/chanopt/internal/search/verify"
)

var structural = []advise.Kind{advise.Shorten, advise.Rendezvous, advise.Share, "split", advise.Exclusive, "drop"}

func only(kinds ...advise.Kind) advise.Options { return advise.Options{Only: kinds} }

func read(t testing.TB, text string) *rewrite.Draft {
	t.Helper()
	tree, program, err := load.Text("m.pml", text, load.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return rewrite.NewDraft(tree, program, load.Options{})
}

func open(t testing.TB, path string, defines ...string) *rewrite.Draft {
	t.Helper()
	options := load.Options{Defines: defines}
	tree, program, err := load.File(path, options)
	if err != nil {
		t.Fatal(err)
	}
	return rewrite.NewDraft(tree, program, options)
}

func suggest(t testing.TB, d *rewrite.Draft, options advise.Options) *advise.Advice {
	t.Helper()
	if options.Properties == nil {
		for _, p := range d.Program.Properties {
			options.Properties = append(options.Properties, p.Name)
		}
	}
	advice, err := advise.Suggest(t.Context(), d, options)
	if err != nil {
		t.Fatal(err)
	}
	for _, a := range advice.Answers {
		if (a.Result != prove.Preserved && !options.Hunt) || !a.Result.Proved() || a.Method == prove.Verdict {
			t.Errorf("answer %+v", a)
		}
	}
	return advice
}

func summary(alterations []advise.Alteration) string {
	var lines []string
	for _, a := range alterations {
		lines = append(lines, string(a.Kind)+" "+a.Summary)
	}
	return strings.Join(lines, "; ")
}

const stream = `chan c = [4] of { byte };
active proctype P() { do :: c!1 :: c!2 od }
active proctype Q() { byte v; do :: c?v -> assert(v < 3) od }
`

const exchange = `chan ab = [2] of { byte };
chan ba = [2] of { byte };
active proctype A() { byte v; ab!1; ab!2; ba?v; ba?v }
active proctype B() { byte v; ba!3; ba!4; ab?v; ab?v }
`

func TestAlterations(t *testing.T) {
	for _, c := range []struct {
		name, model string
		options     advise.Options
		want        string
	}{
		{"rendezvous", stream, only(structural...), "rendezvous c: was 4 slots"},
		{"only shorten", stream, only(advise.Shorten), "shorten c: 4 slots to 1"},
		{"only hints", stream, only(advise.Exclusive), "exclusive xs c; exclusive xr c"},
		{"kept", stream, advise.Options{Only: structural, Keep: []string{"c"}}, ""},
		{"no rendezvous under fairness", stream, advise.Options{Only: []advise.Kind{advise.Shorten, advise.Rendezvous}, Fairness: prove.FairOnly}, "shorten c: 4 slots to 1"},
		{"a lossy buffer that fills stays", stream, advise.Options{Only: []advise.Kind{advise.Shorten, advise.Rendezvous}, Lossy: true}, ""},
		{"one side of an exchange", exchange, only(advise.Shorten), "shorten ba: 2 slots to 1"},
		{"unused", "chan debug = [4] of { int };\n" + stream, only("drop"), "drop debug"},
		{"counted", "chan c = [9] of { int };\nactive proctype P() { c!1; c!2; c!3 }", only(structural...), "shorten c: 9 slots to 3"},
		{
			"fullness is tested",
			"chan c = [9] of { int };\nactive proctype P() { c!1; c!2; assert(nfull(c)) }",
			only(advise.Shorten), "shorten c: 9 slots to 3",
		},
		{
			"elements apart",
			`chan q[2] = [2] of { bit };
			active proctype P() { do :: q[0]!0; q[0]!1; q[1]!0 od }
			active proctype Q() { do :: q[1]?_; q[0]?_; q[0]?_ od }`,
			only(advise.Shorten), "shorten q[1]: 2 slots to 1",
		},
		{
			"unused, but not all can go",
			"chan q[3] = [1] of { bit };\nactive proctype P() { q[1]!1 }",
			only("drop"), "drop q[2]",
		},
		{
			"split for the hints", dialogue, only("split", advise.Exclusive),
			"split bus into bus_ask_ch, bus_answer_ch; exclusive xr bus_answer_ch, xs bus_ask_ch; exclusive xr bus_ask_ch, xs bus_answer_ch",
		},
		{"a stale copy", relay, only("reset"), "reset clear Q:x after the last use"},
		{"a stale copy of a kept channel", relay, advise.Options{Only: []advise.Kind{"reset"}, Keep: []string{"d"}}, ""},
		{
			"a wrong xs goes",
			"chan c = [1] of { bit };\nactive proctype P() { xs c; c!1 }\nactive proctype R() { c!0 }\nactive proctype Q() { atomic { c?_; c?_ } }",
			only(advise.Exclusive), "exclusive remove xs c from P",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			advice := suggest(t, read(t, c.model), c.options)
			if got := summary(advice.Alterations); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
			if again := suggest(t, read(t, advice.Result.Tree.Main.Text), c.options); len(again.Alterations) > 0 {
				t.Errorf("asked again, it finds %s", summary(again.Alterations))
			}
		})
	}
}

func TestSaysWhatItRejected(t *testing.T) {
	both := suggest(t, read(t, exchange), advise.Options{Only: []advise.Kind{advise.Rendezvous}})
	if len(both.Rejected) != 1 || !strings.Contains(both.Rejected[0].Reason, "cannot be a rendezvous") || both.Rejected[0].At.Position().Line < 3 {
		t.Errorf("rejected %+v", both.Rejected)
	}
	if len(both.Untouched) != 1 || !slices.Equal(both.Untouched[0].Channels, both.Rejected[0].Channels) {
		t.Errorf("untouched %+v", both.Untouched)
	}
}

func TestNeverAddsADeadlock(t *testing.T) {
	// The model deadlocks either way, and only assertions are asked for.
	model := strings.Replace(exchange, "ab?v; ab?v", "ab?v; ab?v; ab?v", 1)
	advice := suggest(t, read(t, model), advise.Options{Properties: []string{"assertions"}, Only: []advise.Kind{advise.Shorten}})
	if len(advice.Alterations) != 1 {
		t.Errorf("got %q, want one of the two shortened", summary(advice.Alterations))
	}
}

func TestKeepsATraceBlockThatIsNotAskedFor(t *testing.T) {
	const model = `chan c = [2] of { byte };
active proctype P() { do :: c!1 :: c!2 od }
active proctype Q() { do :: c?_ od }
`
	for _, c := range []struct {
		kind  advise.Kind
		block string
	}{
		{"blank", "trace { end: do :: c!1 :: c!2 od }"},
		{advise.Shorten, "trace { end: do :: c!_; end1: if :: c?_ :: c!_; end2: c?_; end3: c!7 fi od }"},
	} {
		options := advise.Options{Properties: []string{"assertions"}, Only: []advise.Kind{c.kind}}
		if without := suggest(t, read(t, model), options); len(without.Alterations) == 0 {
			t.Errorf("there is no %s even without the block", c.kind)
		}
		if with := suggest(t, read(t, model+c.block), options); len(with.Alterations)+len(with.TradeOffs) > 0 {
			t.Errorf("%s: got %q and %+v", c.block, summary(with.Alterations), with.TradeOffs)
		}
	}
}

func TestTradeOffNamesTheProperty(t *testing.T) {
	advice := suggest(t, read(t, stream+"ltl brief { [] (len(c) < 4) }"), advise.Options{Only: structural})
	if len(advice.TradeOffs) != 1 {
		t.Fatalf("trade-offs %+v", advice.TradeOffs)
	}
	if got := advice.TradeOffs[0]; got.Property != "brief" || got.Ratio < 2 || !slices.Equal(got.Others, []string{"deadlock", "assertions"}) {
		t.Errorf("got %+v", got)
	}
}

func TestHuntMayLoseABug(t *testing.T) {
	d := open(t, testenv.Testdata("pairs", "trap-lost-bug", "initial.pml"))
	shorten := []advise.Kind{advise.Shorten}
	if careful := suggest(t, d, advise.Options{Only: shorten}); len(careful.Alterations) > 0 {
		t.Errorf("without hunting: %s", summary(careful.Alterations))
	}
	if got := summary(suggest(t, d, advise.Options{Only: shorten, Hunt: true}).Alterations); got != "shorten ready: 2 slots to 1" {
		t.Errorf("hunting: %q", got)
	}
}

func TestInterruptedGivesTheModelBack(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	d := read(t, stream)
	advice, err := advise.Suggest(ctx, d, advise.Options{Properties: []string{"deadlock"}})
	if err != nil || !advice.CutShort || advice.Result != d {
		t.Errorf("got %+v, %v", advice, err)
	}
}

func TestRefusesUnknownNames(t *testing.T) {
	for _, options := range []advise.Options{
		{Properties: []string{"liveness"}},
		{Properties: []string{"deadlock"}, Only: []advise.Kind{"shrink"}},
		{Properties: []string{"deadlock"}, Keep: []string{"d"}},
	} {
		if _, err := advise.Suggest(t.Context(), read(t, stream), options); err == nil {
			t.Errorf("%+v is accepted", options)
		}
	}
}

// TestTrapsKeepTheirVerdicts asks for advice on models that were written to tempt a wrong one.
func TestTrapsKeepTheirVerdicts(t *testing.T) {
	done := map[string]bool{}
	for _, row := range testenv.Table(t, testenv.Testdata("pairs", "truth.tsv")) {
		if done[row["pair"]] {
			continue
		}
		done[row["pair"]] = true
		d := open(t, testenv.Testdata("pairs", row["pair"], "initial.pml"))
		after := suggest(t, d, advise.Options{}).Result.Program
		for i, property := range d.Program.Properties {
			exact := verify.Options{NoReduce: true, Jobs: 1}
			want, got := verify.Check(t.Context(), d.Program, property, exact), verify.Check(t.Context(), after, after.Properties[i], exact)
			if got.Verdict != want.Verdict {
				t.Errorf("%s: %s was %s and is %s", row["pair"], property.Name, want.Verdict, got.Verdict)
			}
		}
	}
}

// TestFamiliesReachTheBestKnown counts with the imitation of Spin, which its own tests hold against Spin.
func TestFamiliesReachTheBestKnown(t *testing.T) {
	smallest := map[string]bool{}
	for _, row := range testenv.Table(t, testenv.Testdata("models", "families", "best.tsv")) {
		if row["property"] != "deadlock" || smallest[row["model"]] {
			continue
		}
		smallest[row["model"]] = true
		advice := suggest(t, open(t, testenv.Testdata("models", "families", row["model"]+".pml"), "N="+row["n"]), advise.Options{Only: structural})
		count, err := pan.Count(t.Context(), advice.Result.Program, nil, pan.Options{})
		if best, _ := strconv.ParseInt(row["states_best"], 10, 64); err != nil || count.States*10 > best*11 {
			t.Errorf("%s: %d states with %s; the best known is %d (%v)", row["model"], count.States, summary(advice.Alterations), best, err)
		}
	}
}

func TestEmailSharesAllButTheWatchedLink(t *testing.T) {
	advice := suggest(t, open(t, testenv.Testdata("models", "paper", "email-dedicated.pml")), advise.Options{Only: structural})
	if got := summary(advice.Alterations); got != "share link[1] with link[2..5]" || len(advice.Result.Program.Channels) != 2 {
		t.Errorf("got %q, with %d channels", got, len(advice.Result.Program.Channels))
	}
}

func BenchmarkSuggest(b *testing.B) {
	b.Run("email", func(b *testing.B) {
		for b.Loop() {
			suggest(b, open(b, testenv.Testdata("models", "paper", "email-dedicated.pml")), advise.Options{})
		}
	})
	for _, n := range []int{16, 250} {
		b.Run(fmt.Sprint("pipeline/N=", n), func(b *testing.B) {
			for b.Loop() {
				suggest(b, open(b, testenv.Testdata("models", "families", "pipeline.pml"), fmt.Sprint("N=", n)), advise.Options{})
			}
		})
	}
}

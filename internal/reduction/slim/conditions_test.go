package slim

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/reduction/reductiontest"
	"github.com/chanopt/chanopt/internal/search/verify"
	"github.com/chanopt/chanopt/internal/text/source"
)

const prelude = `byte g; chan c = [1] of { byte }; chan d = [2] of { byte };
#define P active proctype p()
#define Q active proctype q()
#define R active proctype r()
`

const rendezvous = "chan rv = [0] of { byte };\n"

// witness is an edit that breaks one condition, and no other.
type witness struct {
	condition condition
	name      string
	kind      *Edit
	// changes is the property whose verdict the edit changes. It is empty where the harm is in
	// Spin's own search, or in C, which ours does not copy.
	changes string
	text    string
	setting reduction.Setting
}

var witnesses = []witness{
	{onlyEdits, "another statement", Reset, "assertions", `P { g = «1¦2»; assert(g == 1) }`, reduction.Setting{}},
	{onlyEdits, "an atomic is cut", Fuse, "assertions", `P { «atomic { g = 1; g = 0 }¦g = 1; g = 0» } Q { assert(g == 0) }`, reduction.Setting{}},
	{onlyEdits, "a reset joins steps", Reset, "assertions", `P { «g = 1; g--¦atomic { g = 1; g-- }» } Q { assert(g == 0) }`, reduction.Setting{}},
	{onlyEdits, "an atomic becomes a d_step", Fuse, "assertions", `P { «atomic¦d_step» { g = 1; c?_ } } Q { c!1 }`, reduction.Setting{}},
	{understood, "embedded C", Reset, "", `P { «g = 1¦atomic { g = 1; g = 0 }»; c_code { assert(now.g == 1); } }`, reduction.Setting{}},
	{understood, "a store that is undone wrongly", Blank, "", `P { byte a[2]; c!«1¦0»; a[a[0] + 0] = 1 }`, reduction.Setting{}},
	{undoubted, "hidden", Blank, "", `hidden byte h; P { c!«1¦0»; if :: h = 1 :: h = 2 fi; g++; assert(h < 2) }`, reduction.Setting{}},
	{undoubted, "a false local", Blank, "", `local byte l; P { c!«1¦0»; assert(l) } Q { l = 1 }`, reduction.Setting{}},
	{sameLabels, "end on a guard", Reset, "deadlock", `P { byte x; c!1; if :: end: «c?x¦atomic { c?x; x = 0 }»; d?_ fi } active proctype unmerged() provided (true) { skip }`, reduction.Setting{}},
	{sameLabels, "a remote label moves", Fuse, "f", `P { «L: g = 1; g = 2¦g = 1; L: g = 2» } ltl f { [] (p@L -> g == 0) }`, reduction.Setting{}},
	{sameElse, "else", Reset, "", `P { byte x; if :: «c?x¦atomic { c?x; x = 0 }» :: else fi }`, reduction.Setting{}},
	{safeHints, "xr against a cut", Fuse, "", `P { «d?_; c!1¦atomic { d?_; c!1 }»; d?_; c!2; c!3 } Q { xr c; d!1; d!1; end: do :: c?_ od }`, reduction.Setting{}},
	{noFault, "a blank index", Blank, "assertions", `P { byte a[2], i = 2; c!«a[i]¦0» }`, reduction.Setting{}},
	{noFault, "a muted division", Mute, "assertions", `P { «c!1/g¦skip» }`, reduction.Setting{LosesDeadlocks: true}},
	{noFault, "a muted send to no channel", Mute, "deadlock", `P { chan none; «none!1¦skip» }`, reduction.Setting{LosesDeadlocks: true}},
	{noFault, "a muted send with too few fields", Mute, "assertions", `chan e = [1] of { byte, byte }; P { «e!1¦skip»; false }`, reduction.Setting{}},
	{noFault, "a reset out of range", Reset, "assertions", `P { byte a[2], i; c!2; «c?i¦atomic { c?i; a[i] = 0 }»; assert(i == 2) }`, reduction.Setting{}},
	{uncounted, "a claim counts", Fuse, "n", `P { byte x; c!1; «c?x; x++¦atomic { c?x; x++ }»; g = 1 } never n { true; true; true; g == 1 }`, reduction.Setting{}},
	{unscheduled, "enabled", Reset, "assertions", `P { byte x; g = 1«¦; x = 0»; end: g == 2 } Q { g == 1; assert(!enabled(0)) }`, reduction.Setting{}},
	{unscheduled, "timeout in a formula", Reset, "", `P { byte x; g = 1«¦; x = 0»; end: g == 2 } ltl f { [] (g == 1 -> timeout) }`, reduction.Setting{}},
	{unscheduled, "priorities", Fuse, "", `P priority 2 { byte x; «c?x; x++¦atomic { c?x; x++ }» }`, reduction.Setting{}},
	{noStarving, "a gap in a channel", Fuse, "f", `P { byte x; c!1; do :: «c?x; c!x¦atomic { c?x; c!x }» od } Q { c?_; g = 1 } ltl f { <> g }`, reduction.Setting{Fair: true}},
	{noStarving, "a gap before a rendezvous", Fuse, "f", rendezvous +
		`P { bit x; do :: rv?_ :: «c!1; x = 1¦atomic { c!1; x = 1 }» :: c?_ od } Q { rv!1; g = 1 } ltl f { <> g }`, reduction.Setting{Fair: true}},
	{ungated, "a clause stops the reset", Reset, "deadlock", `P provided (g == 0) { byte x; «g = 1¦atomic { g = 1; x = 0 }»; end: g == 2 }`, reduction.Setting{}},
	{understood, "a clause over a local", Blank, "", `active proctype p(byte x) provided (x < 2) { d?x; c!«x¦0» }`, reduction.Setting{}},
	{invisibleLabel, "a label is hidden", Fuse, "f", `P { byte x; c!1; «c?x; L: x++¦atomic { c?x; L: x++ }» } ltl f { [] !p@L }`, reduction.Setting{}},
	{invisibleLabel, "a label is reached later", Reset, "f", `P { byte x; g = 1«¦; x = 0»; L: g == 2 } ltl f { [] (g == 1 -> p@L) }`, reduction.Setting{}},
	{invisibleLabel, "Spin merges up to a label", Reset, "f", `P { byte x, y; «g = 1¦atomic { g = 1; y = 0 }»; x = 1; L: g == 2 } ltl f { [] (g == 1 -> p@L) }`, reduction.Setting{}},
	{invisibleLabel, "progress is hidden", Fuse, "progress", `P { bit x; do :: c!1; «c?x; progress: x++¦atomic { c?x; progress: x++ }» od }`, reduction.Setting{}},
	{unawaited, "an else beside the send", Reset, "assertions", rendezvous +
		`P { byte x; g = 1«¦; x = 0»; rv?_ } Q { g == 1; if :: atomic { rv!1 } :: else -> assert(false) fi }`, reduction.Setting{}},
	{unawaited, "arriving in control", Fuse, "assertions", rendezvous +
		`P { «skip; if :: rv?_ -> assert(false) :: g == 0 fi¦atomic { skip; if :: rv?_ -> assert(false) :: g == 0 fi }» } Q { rv!1 }`, reduction.Setting{}},
	{deadVariable, "a local", Reset, "assertions", `P { byte x; c!1; «c?x¦atomic { c?x; x = 0 }»; assert(x == 1) }`, reduction.Setting{}},
	{deadVariable, "through a channel", Reset, "assertions", `P { byte x; c!1; «c?x¦atomic { c?x; x = 0 }»; d!x } Q { byte y; d?y; assert(y) }`, reduction.Setting{}},
	{deadVariable, "through a run", Reset, "assertions", `proctype s(byte n) { assert(n) } P { byte x; c!1; «c?x¦atomic { c?x; x = 0 }»; run s(x) }`, reduction.Setting{}},
	{deadVariable, "another process", Reset, "deadlock", `P { c!1; «c?g¦atomic { c?g; g = 0 }» } Q { g == 1 }`, reduction.Setting{}},
	{deadVariable, "another instance", Reset, "assertions", `active [2] proctype p() { g = 1; «assert(g)¦atomic { assert(g); g = 0 }» }`, reduction.Setting{}},
	{deadVariable, "across a cut", Reset, "assertions", `P { atomic { g = 1; c!1; d?_; assert(g) } } Q { c?_; «d!1¦atomic { d!1; g = 0 }» }`, reduction.Setting{}},
	{deadVariable, "a remote reference", Reset, "f", `P { byte x; c!1; «c?x¦atomic { c?x; x = 0 }» } ltl f { [] (p:x == 0) }`, reduction.Setting{}},
	{deadVariable, "an index in a printf", Reset, "assertions", `P { byte x, a[1]; c!1; «c?x¦atomic { c?x; x = 0 }»; printf("%d", a[x]) }`, reduction.Setting{}},
	{deadField, "a match", Blank, "deadlock", `P { c!«1¦0»; c?1 }`, reduction.Setting{}},
	{deadField, "a poll", Blank, "f", `P { c!«1¦0»; c?_ } ltl f { <> c?[1] }`, reduction.Setting{}},
	{deadField, "a sort", Blank, "assertions", `chan e = [2] of { byte, byte }; P { byte x; e!«2¦0»,1; e!!1,2; e?_,x; assert(x == 2) }`, reduction.Setting{}},
	{deadField, "a trace", Blank, "trace", `P { c!«1¦0» } trace { c!1; end: do :: c!1 od }`, reduction.Setting{}},
	{deadField, "a trace that is not listed", Blank, "deadlock",
		`P { c!«1¦0»; end: false } trace { if :: c!1 :: c!0; c!0 fi }`, reduction.Setting{Properties: []string{"deadlock"}}},
	{deadField, "a choice that can block", Blank, "deadlock", `P { byte x; c!«1¦0»; c?x; if :: x == 1 -> printf("a") :: x == 2 -> printf("b") fi }`, reduction.Setting{}},
	{unheard, "a receive", Mute, "deadlock", `P { «c!1¦skip» } Q { c?_ }`, reduction.Setting{}},
	{unheard, "a formula", Mute, "f", `P { «c!1¦skip» } ltl f { [] (len(c) == 0) }`, reduction.Setting{LosesDeadlocks: true}},
	{unheard, "a trace that is not listed", Mute, "deadlock", `P { «c!1¦skip»; end: false } trace { c!1 }`, reduction.Setting{Properties: []string{"deadlock"}, LosesDeadlocks: true}},
	{neverBlocks, "no room", Mute, "deadlock", `P { c!1; g = 1; «c!2¦skip» }`, reduction.Setting{LosesDeadlocks: true}},
	{private, "a write", Fuse, "assertions", `P { «c?_; g = 1¦atomic { c?_; g = 1 }» } Q { c!1; c!1; assert(g == 1) }`, reduction.Setting{}},
	{private, "a read", Fuse, "assertions", `P { «c?_; assert(g == 0)¦atomic { c?_; assert(g == 0) }» } Q { c!1; c!1; g = 1 }`, reduction.Setting{}},
	{private, "a query", Fuse, "assertions", `P { «c?_; assert(len(c) == 0)¦atomic { c?_; assert(len(c) == 0) }» } Q { c!1; c!1 }`, reduction.Setting{}},
	{soleUser, "two senders", Fuse, "assertions", `P { «c?_; d!1¦atomic { c?_; d!1 }» } Q { c!1; c!1; d!2 } R { byte y; d?y; assert(y == 1) }`, reduction.Setting{}},
	{untested, "len", Fuse, "assertions", `P { «c?_; d!1¦atomic { c?_; d!1 }» } Q { c!1; c!1; assert(len(d) == 1) }`, reduction.Setting{}},
	{untested, "an else", Fuse, "assertions", `P { «c?_; d!1¦atomic { c?_; d!1 }» } Q { c!1; c!1; if :: atomic { d?_ } :: else -> assert(false) fi }`, reduction.Setting{}},
	{untested, "a loss", Fuse, "assertions", `P { c!1; «d?_; c!2¦atomic { d?_; c!2 }» } Q { d!1; len(d) == 0; c?_; c?_; assert(false) }`, reduction.Setting{Lossy: true}},
	{settledChoice, "a late option", Fuse, "assertions",
		`P { «c?_; if :: d?_ -> assert(false) :: skip fi¦atomic { c?_; if :: d?_ -> assert(false) :: skip fi }» } Q { c!1; c!1; d!1 }`, reduction.Setting{}},
	{finite, "a loop", Fuse, "assertions", `P { bit y; «c?_; do :: y = !y od¦atomic { c?_; do :: y = !y od }» } Q { c!1; c!1; assert(false) }`, reduction.Setting{}},
	{noLeftovers, "a message left at the end", Mute, "", `P { «c!1¦skip» }`, reduction.Setting{}},
	{noLeftovers, "a message in place of none", Mute, "", `P { «¦c!1; »if :: «c!1¦skip»; do :: g = !g od :: g = 1 fi }`, reduction.Setting{}},
	{sameLateFailures, "a failure after the claim has stopped", Fuse, "",
		`P { byte x; «c?g; d?x; assert(x == 2)¦atomic { c?g; d?x; assert(x == 2) }» } Q { d!1; c!1 } ltl f { <> (g == 1) }`, reduction.Setting{}},
}

func TestEachConditionIsNeeded(t *testing.T) {
	checkWitnesses(t, witnesses, onlyEdits, sameLateFailures)
}

// checkWitnesses also wants one for each condition from first to last.
func checkWitnesses(t *testing.T, witnesses []witness, first, last condition) {
	for c := first; c <= last; c++ {
		if !slices.ContainsFunc(witnesses, func(w witness) bool { return w.condition == c }) {
			t.Errorf("condition %d has no witness", c)
		}
	}
	for _, w := range witnesses {
		t.Run(w.name, func(t *testing.T) {
			old, edited := both(prelude + w.text)
			original, result := draftOf(t, old), draftOf(t, edited)
			before, after := modelOf(t, original), modelOf(t, result)
			var refusal *source.Error
			if err := w.kind.Check(t.Context(), before, after, w.setting); !errors.As(err, &refusal) || refusal.Span.IsZero() {
				t.Errorf("Check = %v, want a refusal with a place", err)
			}
			if err := checkWithout(t.Context(), w.kind, before, after, w.setting, w.condition); err != nil {
				t.Errorf("without condition %d it is still refused: %v", w.condition, err)
			}
			proof := certified(t, w.kind, original, result, w.setting, w.condition)
			if !strings.HasPrefix(w.text, "hidden") { // the checker says that it assumes those to be harmless
				reductiontest.Rejected(t, original, result, w.setting, proof)
			}
			if slices.Contains(proof.Properties, w.changes) {
				reductiontest.Forge(t, original, result, w.setting, proof)
			}
			if w.changes != "" && verdict(t, before, w) == verdict(t, after, w) {
				t.Errorf("%s is %v in both models", w.changes, verdict(t, before, w))
			}
		})
	}
}

// verdict is that with Spin's merging of statements, and the one without if it differs.
func verdict(t *testing.T, m *prove.Model, w witness) [2]verify.Verdict {
	i := slices.IndexFunc(m.Program.Properties, func(p *model.Property) bool { return p.Name == w.changes })
	options := verify.Options{NoReduce: true, Fair: w.setting.Fair, Lossy: w.setting.Lossy, Jobs: 1}
	r := verify.Check(t.Context(), m.Program, m.Program.Properties[i], options)
	return [2]verify.Verdict{r.Verdict, r.Unmerged}
}

func TestCheckRefusesBadRequests(t *testing.T) {
	m := modelOf(t, draftOf(t, prelude+`P { c!1 } ltl f { [] (g == 0) }`))
	other := func(text string) *prove.Model { return modelOf(t, draftOf(t, prelude+text)) }
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for name, err := range map[string]error{
		"an unknown property": Blank.Check(t.Context(), m, m, reduction.Setting{Properties: []string{"h"}}),
		"another formula":     Blank.Check(t.Context(), m, other(`P { c!1 } ltl f { [] (g == 1) }`), reduction.Setting{}),
		"another process":     Blank.Check(t.Context(), m, other(`P { c!1 } Q { skip } ltl f { [] (g == 0) }`), reduction.Setting{}),
		"another kind":        Blank.Check(t.Context(), m, other(`P { skip } ltl f { [] (g == 0) }`), reduction.Setting{}),
		"a cancelled context": Blank.Check(cancelled, m, m, reduction.Setting{}),
	} {
		if err == nil {
			t.Errorf("%s is accepted", name)
		}
	}
}

package engine_test

import (
	"context"
	"testing"

	"github.com/chanopt/chanopt/internal/engine"
	"github.com/chanopt/chanopt/internal/meaning/load"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/search/verify"
)

func modelOf(t *testing.T, text string) *engine.Model {
	t.Helper()
	tree, _, err := load.Text("m.pml", text, load.Options{})
	if err != nil {
		t.Fatal(err)
	}
	m, err := engine.NewModel(tree)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestAnEditThatIsProvedWithoutFairnessServesWithIt(t *testing.T) {
	const claim = " ltl f { []<> (x > 0) }"
	m, small := modelOf(t, "int x; active proctype P() { do :: x = x % 2000000000 + 1 od }"+claim), modelOf(t, "int x; active proctype P() { x = 1 }"+claim)
	properties, _ := m.Select([]string{"f"})
	r := m.Verify(t.Context(), properties, verify.Options{Fair: true, Jobs: 1}, func(_ context.Context, _ *engine.Model, _ string, o verify.Options, smaller func(engine.Edited)) {
		if o.Fair {
			t.Error("the edits are asked for under fairness")
		}
		smaller(engine.Edited{Program: small.Program(), Kinds: []reduction.Kind{"slice"}})
	})[0]
	if r.Verdict != verify.Holds || r.Edited.Kinds == nil {
		t.Errorf("got %s after %v: %s", r.Verdict, r.Edited.Kinds, r.Reason)
	}
}

func TestTheVerdictWithoutFairnessStandsOnlyWhereItIsTheFairOne(t *testing.T) {
	for _, c := range []struct {
		property, text string
		want           verify.Verdict
	}{
		{"f", "active proctype P() { do :: x = 0 od } active proctype Q() { y = 1 } ltl f { <> y }", verify.Holds},
		{"f", "active proctype P() { do :: x = 1 - x od } active proctype Q() { x; y = 1 } ltl f { <> y }", verify.Fails},
		{"f", "active proctype P() { y = 1 } ltl f { [] !y }", verify.Fails},
		{"acceptance", "active proctype P() { accept: y = 1; x = 1 }", verify.Unknown},
		{"f", "active proctype P() { y = 1 } ltl f { []<> (_last < 5) }", verify.Unknown},
		{"f", "active proctype P() { y = 1 } ltl f { []<> (np_ || y) }", verify.Unknown},
		// Unmerged, only an unfair run leaves P halfway.
		{"f", "active proctype P() { byte v; here: do :: v = 1; v = 2 od } active proctype Q() { do :: x = 1 - x od } ltl f { []<> P@here }", verify.Holds},
	} {
		m := modelOf(t, "bit x, y; "+c.text)
		properties, _ := m.Select([]string{c.property})
		idle := func(context.Context, *engine.Model, string, verify.Options, func(engine.Edited)) {}
		o := verify.Options{Fair: true}
		if got, plain := m.Verify(t.Context(), properties, o, idle)[0], m.Verify(t.Context(), properties, o, nil)[0]; got.Verdict != c.want || plain.Verdict != c.want || got.Unmerged != plain.Unmerged {
			t.Errorf("%s: %s (%s; unmerged %q), and %s with no editor", c.text, got.Verdict, got.Reason, got.Unmerged, plain.Verdict)
		}
	}
}

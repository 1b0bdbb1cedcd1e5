package calls

import (
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/check/certificate"
	"github.com/chanopt/chanopt/internal/meaning/load"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/reduction/reductiontest"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
	"github.com/chanopt/chanopt/internal/search/verify"
	"github.com/chanopt/chanopt/internal/text/source"
)

const prelude = "byte g, h; chan r = [0] of { byte };\n#define A active proctype\n"

func draftOf(t *testing.T, text string) *rewrite.Draft {
	t.Helper()
	tree, program, err := load.Text("m.pml", text, load.Options{})
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return rewrite.NewDraft(tree, program, load.Options{})
}

func modelOf(t *testing.T, d *rewrite.Draft) *prove.Model {
	t.Helper()
	m, err := prove.NewModel(t.Context(), d.Program)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func verdict(t *testing.T, p *model.Program, name string) verify.Verdict {
	i := slices.IndexFunc(p.Properties, func(property *model.Property) bool { return property.Name == name })
	return verify.Check(t.Context(), p, p.Properties[i], verify.Options{NoReduce: name != "once", WithAssertions: name == "once", Jobs: 1}).Verdict
}

// certified returns the proof of a prover that ignores a condition, if any is given.
func certified(t *testing.T, before, after *rewrite.Draft, s reduction.Setting, waived condition) certificate.Proof {
	t.Helper()
	proof, err := certify(t.Context(), modelOf(t, before), modelOf(t, after), s, waived)
	if err != nil {
		t.Fatalf("there is no certificate: %v", err)
	}
	return proof
}

// A witness has both models as one text, with «before¦after» where they differ.
var witnesses = []struct {
	condition     condition
	name, changes string
	text          string
}{
	{onlyCalls, "a lost rest", "assertions",
		`«proctype f() { r!0 }¦» A P() { byte x; «¦byte v;» atomic { g = 1; «run f(); r?x¦v = 0; x = v»; g = 0 } } A Q() { assert(g == 0) }`},
	{repliesLast, "work after the reply", "assertions",
		`«proctype f() { r!1; g = 1 }¦» A P() { byte x; «run f(); r?x¦byte v; atomic { v = 1; x = v }»; assert(g == 0) }`},
	{privateChannel, "another sender", "assertions",
		`«proctype f() { r!1 }¦» A P() { byte x; «run f(); r?x¦byte v; atomic { v = 1; x = v }»; assert(x == 1) } A Q() { end: r!2 }`},
	{accepted, "a reply that is not taken", "deadlock",
		`«proctype f() { if :: r!1 :: r!2 fi }¦» A P() { «run f(); r?1¦byte v; if :: v = 1 :: v = 2 fi; v == 1» }`},
	{freshLocals, "a local that keeps its value", "assertions",
		`«proctype f() { byte n; n++; r!n }¦» A P() { byte x; «¦byte n, v;» «run f(); r?x¦n++; atomic { v = n; x = v }»; «run f(); r?x¦n++; atomic { v = n; x = v }»; assert(x == 1) }`},
	{sameSeam, "a step that is cut", "assertions",
		`«proctype f() { atomic { g = 1; r!0 } }¦» A P() { «run f(); r?g¦byte v; atomic { g = 1; v = 0 }; g = v» } A Q() { assert(g == 0) }`},
	{sameLabels, "an end label in the callee", "deadlock",
		`«proctype f() { end: g == 1; r!0 }¦» A P() { byte x; «run f(); r?x¦byte v; end: g == 1; atomic { v = 0; x = v }» } A Q() { g = 2 }`},
	{uncounted, "the pid of the callee", "assertions",
		`«proctype f() { r!_pid }¦» A P() { byte x; «run f(); r?x¦byte v; atomic { v = _pid; x = v }»; assert(x == 1) }`},
	{uncounted, "the number of processes", "assertions",
		`«proctype f() { g = 1; h == 1; r!0 }¦» A P() { byte x; «run f(); r?x¦byte v; g = 1; h == 1; atomic { v = 0; x = v }» } A Q() { g == 1; assert(_nr_pr == 3); h = 1 }`},
	{unnumbered, "a channel that outlives its owner", "deadlock",
		`chan c; «proctype f() { h = 1; c!1; r!0 }¦» A P() { byte x; «¦byte v;» g == 1; «run f(); r?x¦h = 1; c!1; atomic { v = 0; x = v }» }
		 A Q() { chan own = [1] of { byte }; c = own; g = 1; h == 1 }`},
	{withinLimits, "endless calls", "deadlock",
		`«proctype f() { r!0 }¦» A P() { byte x; «¦byte v;» do :: «run f(); r?x¦atomic { v = 0; x = v }» od }`},
	{noLateFailure, "an assertion that Spin merges with the reply", "once",
		`«proctype f() { r!1 }¦» A P() { byte x; «run f(); r?g¦byte v; atomic { v = 1; g = v }»; assert(x == 1) } ltl once { <> (g == 1) }`},
}

func TestEachConditionIsNeeded(t *testing.T) {
	marked, covered := regexp.MustCompile(`«([^¦]*)¦([^»]*)»`), map[condition]bool{}
	for _, w := range witnesses {
		covered[w.condition] = true
		t.Run(w.name, func(t *testing.T) {
			text, s := prelude+w.text, reduction.Setting{}
			original, edited := draftOf(t, marked.ReplaceAllString(text, "$1")), draftOf(t, marked.ReplaceAllString(text, "$2"))
			before, after := modelOf(t, original), modelOf(t, edited)
			var refusal *source.Error
			if err := check(t.Context(), before, after, s, 0); !errors.As(err, &refusal) || refusal.Span.IsZero() {
				t.Errorf("check = %v, want a refusal with a place", err)
			}
			if err := check(t.Context(), before, after, s, w.condition); err != nil {
				t.Errorf("without C%d it is still refused: %v", w.condition, err)
			}
			proof := certified(t, original, edited, s, w.condition)
			reductiontest.Rejected(t, original, edited, s, proof)
			reductiontest.Forge(t, original, edited, s, proof)
			if old := verdict(t, before.Program, w.changes); old == verdict(t, after.Program, w.changes) {
				t.Errorf("%s is %v in both models", w.changes, old)
			}
		})
	}
	if len(covered) != int(noLateFailure) {
		t.Errorf("only these conditions have a witness: %v", covered)
	}
}

// inlined makes and proves the edits for as long as there are any.
func inlined(t *testing.T, d *rewrite.Draft, s reduction.Setting) *rewrite.Draft {
	for {
		m := modelOf(t, d)
		found := Inline{}.Find(t.Context(), reduction.Version{Draft: d, Model: m}, s)
		if found == nil {
			return d
		}
		next, err := d.Apply(found[0].Edits)
		if err != nil {
			t.Fatal(err)
		}
		if _, failure := (Inline{}).Prove(t.Context(), m, modelOf(t, next), s); failure != nil {
			t.Log(failure.Cause)
			return d
		}
		reductiontest.Accepted(t, d, next, s, certified(t, d, next, s, 0), "fresh_locals", "several_callers")
		d = next
	}
}

func TestCallsThatAreInlined(t *testing.T) {
	for name, c := range map[string]struct {
		text string
		runs int // that are left
	}{
		"a global channel": {`proctype f(byte n) { g = n; r!g + 1 } A P() { byte x; run f(1); r?x; run f(x); r?x; assert(x == 3) }`, 0},
		"arguments by value": {`proctype f(byte n; bit low) { n++; g = 5; r!n + low }
			A P() { byte x; g = 3; run f(g, g); r?x; assert(x == 5) }`, 0},
		"fresh locals": {`proctype f(byte n) { byte a[2], sum = n + 1; a[n]++; byte x = a[0] + a[1]; r!sum + x }
			A P() { byte x; run f(0); r?x; run f(1); r?x; assert(x == 3) }`, 0},
		"several callers": {`proctype f(chan c) { atomic { g++; c!g } }
			active [2] proctype P() { chan me = [0] of { byte }; byte x; run f(me); me?x; assert(x < 2) }`, 0},
		"a channel for each pid": {`chan q[2] = [0] of { byte }; proctype f(byte i) { g++; q[i]!i }
			active [2] proctype P() { run f(_pid); q[_pid]?eval(_pid) }`, 0},
		"a channel that is a parameter": {`proctype f(chan c) { c!1 } proctype P(chan c) { run f(c); c?g } init { run P(r) }`, 1},
		"replies in branches": {`mtype = { yes, no }; chan b = [0] of { mtype, byte };
			proctype f() { atomic { if :: g == 0 -> g++; b!yes, g :: else -> b!no(0) fi } }
			A P() { atomic { h++; run f(); if :: b?yes, h -> g-- :: b?no, _ fi } } A Q() { assert(g == 0) }`, 0},
		"structs": {`typedef T { byte a; bit b }; chan b = [0] of { T };
			proctype f(T t) { t.a++; b!t } A P() { T s; s.b = 1; run f(s); b?s; assert(s.a == 1 && s.b) }`, 0},
		"a buffer": {`chan b = [1] of { byte }; proctype f() { atomic { g = 1; b!0 } } A P() { run f(); b?g } A Q() { assert(g == 0) }`, 0},
		"nested, and declared late": {`init { chan c = [0] of { byte }; run f(c); c?g; assert(g == 2) }
			proctype f(chan up) { chan c = [0] of { byte }; byte x; run k(c); c?x; up!x + 1 } proctype k(chan up) { up!1 }`, 0},
		"a jump to a last print":     {`proctype f() { g++; r!0; goto end; end: printf("f") } A P() { run f(); r?0; run f(); r?0; end: printf("P") }`, 0},
		"a label at the start":       {`proctype f() { again: g++; if :: g < 3 -> goto again :: else -> r!g fi } A P() { byte x; run f(); r?x; assert(x == 3) }`, 0},
		"under an invariant":         {`proctype f() { r!1 } A P() { byte x; run f(); r?g; assert(x == 1) } ltl low { [] (g < 2 && h < 2) }`, 0},
		"one of two callees":         {`proctype f() { r!1 } proctype k() { r!2 } A P() { if :: run f() :: run k() fi; r?g; assert(g == 1) }`, 0},
		"in an inline":               {`proctype f(byte n) { r!n } inline call(a, b) { run f(a); r?b } A P() { call(1, g); call(2, h); assert(g < h) }`, 0},
		"also run and left":          {`chan b = [1] of { byte }; proctype f(chan c) { c!1 } A P() { run f(r); r?g; run f(b) }`, 1},
		"a wait for all":             {`proctype f() { r!1 } proctype P() { run f(); r?g } init { run P(); _nr_pr == 1; assert(g == 1) }`, 1},
		"a wait for the first count": {`proctype f() { r!1 } proctype P() { run f(); r?g } init { byte n; n = _nr_pr; run P(); n == _nr_pr; assert(g == 1) }`, 1},
		"counted by a search":        {`proctype f() { g++; r!0 } A P() { do :: g < 9 -> run f(); r?_ :: else -> break od } A Q() { g = 1 }`, 0},
		"too many":                   {`proctype f() { g++; r!0 } A P() { do :: g < 255 -> run f(); r?_ :: else -> break od } A Q() { g = 1 }`, 1},
		"recursion":                  {`proctype f(chan up; byte n) { chan c = [0] of { byte }; if :: n > 0 -> run f(c, n - 1); c?_ :: else fi; up!0 } A P() { run f(r, 2); r?_ }`, 2},
	} {
		t.Run(name, func(t *testing.T) {
			before := draftOf(t, prelude+c.text)
			after := inlined(t, before, reduction.Setting{})
			if runs := len(newText(after).runs); runs != c.runs {
				t.Errorf("%d runs are left, want %d:\n%s", runs, c.runs, after.Bytes())
			}
			for _, property := range []string{"deadlock", "assertions"} {
				if after != before && verdict(t, before.Program, property) != verdict(t, after.Program, property) {
					t.Errorf("%s has changed:\n%s", property, after.Bytes())
				}
			}
		})
	}
}

func TestWhatIsKeptStays(t *testing.T) {
	d := draftOf(t, prelude+`proctype f(byte n) { r!n } A P() { run f(1); r?g }`)
	for _, name := range []string{"f", "P", "r", "n"} {
		if inlined(t, d, reduction.Setting{Keep: reduction.Keep{name}}) != d {
			t.Errorf("the call is inlined, though %s is kept", name)
		}
	}
}

// No prover writes this evidence, which would hide that a label or a channel is lost.
func TestTheCheckerBelievesNoCall(t *testing.T) {
	const original = prelude + `proctype f() { r!0 } A P() { run f(); r?g } A Q() { chan own = [1] of { bit }; own!1; end: do :: h == 1 od }`
	const edited = prelude + `A P() { byte v; atomic { v = 0; g = v } } A Q() { chan own = [1] of { bit }; own!1; end: do :: h == 1 od }`
	before, s := draftOf(t, original), reduction.Setting{}
	proof := certified(t, before, draftOf(t, edited), s, 0)
	reductiontest.Accepted(t, before, draftOf(t, edited), s, proof)
	reductiontest.Rejected(t, before, draftOf(t, strings.Replace(edited, "own = [1] of { bit }", "own", 1)), s, proof)

	var e certificate.Edit
	if err := json.Unmarshal(proof.Evidence, &e); err != nil {
		t.Fatal(err)
	}
	for i, p := range e.Pairs {
		if before.Program.Proctypes[p.At[0][0]].Name == "Q" {
			e.Pairs[i].Call = 1
		}
	}
	proof.Evidence, _ = json.Marshal(e)
	reductiontest.Rejected(t, before, draftOf(t, strings.Replace(edited, "end: ", "", 1)), s, proof)
}

package suggest_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chanopt/chanopt/automata"
	"github.com/chanopt/chanopt/internal/dev/testenv"
	"github.com/chanopt/chanopt/internal/engine"
	"github.com/chanopt/chanopt/internal/engine/result"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
	"github.com/chanopt/chanopt/internal/spin"
	"github.com/chanopt/chanopt/internal/text/syntax"
	"github.com/chanopt/chanopt/suggest"
)

// stream can be altered, whatever stands beside it.
const stream = "chan s = [4] of { byte };\nactive proctype Source() { s!1; s!2; s!3 }\nactive proctype Sink() { s?_; s?_; s?_ }\n"

// enter saves files in a new folder, and makes that the current one.
func enter(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// asked is a call of suggest.
type asked struct {
	path  string // m.pml if empty
	read  syntax.Options
	scope rewrite.Scope
	suggest.Options
}

func (a asked) try(ctx context.Context, t *testing.T) (*suggest.Recommendation, error) {
	t.Helper()
	if a.path == "" {
		a.path = "m.pml"
	}
	tree, faults := syntax.ParseFile(a.path, a.read)
	if len(faults) > 0 {
		t.Fatal(faults)
	}
	m, err := engine.NewModel(tree)
	if err != nil {
		t.Fatal(err)
	}
	a.InPlace, a.IncludedToo = a.scope != rewrite.Everything, a.scope == rewrite.OwnFiles
	return suggest.Suggest(ctx, (*automata.Model)(m), a.Options)
}

func (a asked) in(ctx context.Context, t *testing.T) *suggest.Recommendation {
	t.Helper()
	r, err := a.try(ctx, t)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// altered returns a recommendation that alters the model, and its text.
func (a asked) altered(t *testing.T) (*suggest.Recommendation, string) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	r := a.in(ctx, t)
	cancel() // writing must not need the search's budget
	text, err := r.Text()
	if err != nil || !result.Of(r).Alters() {
		t.Fatalf("nothing is altered: %v, %+v, %+v", err, result.Of(r).Untouched, result.Of(r).Rejected)
	}
	return r, string(text)
}

func spinsVerdict(t *testing.T, m spin.Model, o spin.Options, property string) spin.Result {
	t.Helper()
	testenv.NeedSpin(t)
	o.Compiler = spin.QuickestCompiler()
	results, err := spin.Verify(t.Context(), m, o, property)
	if err != nil {
		t.Fatal(err)
	}
	return results[0]
}

func wantHolds(t *testing.T, text, property string) {
	t.Helper()
	if got := spinsVerdict(t, spin.Model{Text: []byte(text)}, spin.Options{}, property); got.Verdict != spin.Holds {
		t.Errorf("%s: got %s (%s) of\n%s", property, got.Verdict, got.Error, text)
	}
}

func TestAClaimStaysIfAnotherVerdictNeedsIt(t *testing.T) {
	const (
		local      = "byte g; active proctype A() { byte l; l = 1; l++; l++; here: g = 1 }\n"
		counting   = "never n { true; true; true; g == 0 }\n"
		unsafeHint = `chan c = [1] of { byte }; active proctype A() { xs c; c!1; sent: skip }
			active proctype B() { if :: atomic { c?_ } :: else -> assert(false) fi }` + "\n"
		meets = `chan r = [0] of { bit }; bit g; active proctype A() { byte l; atomic { g = 1; here: l == 0 }; l++; there: r?_ }
			active proctype B() { g; r!1 }` + "\n"
		numbered = "ltl first { [] (__COUNTER__ < 9) }\nactive proctype A() { assert(__COUNTER__ == 1) }\n"
		jump     = "active proctype A() { again: skip; if :: skip; accept: goto again :: skip; back: goto again fi }\n"
		spare    = "chan spare = [1] of { bit };\nltl idle { [] true }\n"
	)
	for _, c := range []struct {
		model, formula, property string
		stays                    string
		changes                  bool // Spin's verdict is another without the formula
	}{
		{unsafeHint, "<> A@sent", "assertions", "f", true},
		{unsafeHint, "[] (_last < 9)", "assertions", "f", true},
		{local + counting, "[] (A:l < 9)", "n", "f", true},
		{local + counting, "<> A@here", "n", "f", false},
		{meets, "[] (A:l < 9)", "assertions", "f", false},
		{meets, "<> A@here", "assertions", "f", false},
		{local + "ltl p { <> A@here }\n", "[] (A:l < 9)", "p", "f", false},
		{numbered, "true", "assertions", "first", false},
		{jump, "<> A@back", "acceptance", "f", false},
		{jump, "<> A@accept", "acceptance", "", false},
		{meets, "<> A@there", "assertions", "", false},
		{local, "<> (A@here && A:l > 0)", "assertions", "", false},
		{local + counting, "<> g", "n", "", false},
	} {
		t.Run(c.formula, func(t *testing.T) {
			whole := c.model + spare + "ltl f { " + c.formula + " }\n"
			enter(t, map[string]string{"m.pml": whole})
			r, text := asked{Options: suggest.Options{Properties: []string{c.property}, Only: []suggest.Kind{"drop"}}}.altered(t)
			written, err := open(text)
			if err != nil {
				t.Fatal(err)
			}
			staying := slices.DeleteFunc(written.PropertyNames(), func(name string) bool { return !slices.Contains([]string{"f", "first", "idle"}, name) })
			if engine.Listed(staying) != c.stays || c.stays != "" && !strings.Contains(text, "may depend on that: "+c.stays+".") {
				t.Fatalf("proved are %v, and %v stay in\n%s", r.Proved(), staying, text)
			}
			// The reduction would hurry a local step, whether it is merged or not.
			verdict := func(text string) spin.Verdict {
				return spinsVerdict(t, spin.Model{Text: []byte(text)}, spin.Options{NoReduce: c.model != unsafeHint}, c.property).Verdict
			}
			if want := verdict(whole); verdict(text) != want || c.changes && verdict(c.model) == want {
				t.Errorf("the original %s, the written model %s, and one without the formula %s", want, verdict(text), verdict(c.model))
			}
		})
	}
}

func TestMacrosOfPlaceKeepTheirValues(t *testing.T) {
	const pair = "chan c = [2] of { byte };\nchan unused = [1] of { bit };\nactive proctype A() {\n\tdo :: c!HERE od\n}\n" +
		"active proctype B() {\n\tbyte x;\n\tdo :: c?x; assert(x == 5 && HERE == 9) od\n}\n"
	for name, files := range map[string]map[string]string{
		"line":       {"m.pml": "#define HERE __LINE__\n" + pair},
		"line, CRLF": {"m.pml": strings.ReplaceAll("#define HERE __LINE__\n"+pair, "\n", "\r\n")},
		"renumbered": {"m.pml": "#ifndef X\n#endif\n#define HERE __LINE__\n#line 2\n" + pair},
		"included": {
			"m.pml": "#define HERE __LINE__\n#include \"pair.h\"\nactive proctype C() { printf(__FILE__); assert(HERE == 3) }\n", "pair.h": "\n" + pair,
		},
	} {
		t.Run(name, func(t *testing.T) {
			enter(t, files)
			r, text := asked{scope: rewrite.OwnFiles, Options: suggest.Options{Only: []suggest.Kind{"drop", suggest.Exclusive}}}.altered(t)
			_, body, _ := strings.Cut(text, "*/") // the header names what was dropped
			if !strings.Contains(body, "xs c;") || strings.Contains(body, "unused") || !strings.Contains(body, "c!HERE") {
				t.Errorf("an alteration or a macro is lost:\n%s", text)
			}
			wantHolds(t, text, spin.Assertions)
			if _, err := r.WriteInPlace(true); err != nil {
				t.Fatal(err)
			}
			if got := spinsVerdict(t, spin.Model{Path: "m.pml"}, spin.Options{}, spin.Assertions); got.Verdict != spin.Holds {
				t.Errorf("in place: %+v", got)
			}
		})
	}
}

func TestAModelThatCannotBeJoinedIsExpanded(t *testing.T) {
	for name, files := range map[string]map[string]string{
		"pasted line":   {"m.pml": "#define J(a, b) a##b\n" + stream + "init { assert(J(__LI, NE__) == 5) }\n"},
		"include level": {"m.pml": stream + "#include \"a.h\"\n", "a.h": "init {\n#if __INCLUDE_LEVEL__ == 1\nskip\n#else\nassert(false)\n#endif\n}\n"},
	} {
		t.Run(name, func(t *testing.T) {
			enter(t, files)
			_, text := asked{}.altered(t)
			wantHolds(t, text, spin.Assertions)
		})
	}
}

func TestACopyKeepsTheFlagsForMacrosOfGCC(t *testing.T) {
	enter(t, map[string]string{"m.pml": stream + "init {\n#if defined(__x86_64__) || defined(__GNUC__)\nassert(false);\n#endif\nskip }\n"})
	_, text := asked{read: syntax.Options{Undefines: []string{"__x86_64__", "__GNUC__"}}}.altered(t)
	wantHolds(t, text, spin.Assertions)
}

func TestNewNamesAreNotThoseOfCOrSpin(t *testing.T) {
	for _, c := range [][4]string{
		{"SIG", "IGN", "ERR"}, {"si", "addr", "uid"}, {"c", "state", "track"}, {"d", "step", "other"}, {"__SIZE", "MAX__", "TYPE__"},
		{"Port", "in", "out", "proctype ort_in() { skip }"}, {"bus", "in", "out", "#define bus_in 3"},
	} {
		t.Run(c[0], func(t *testing.T) {
			model := "mtype = { ONE, TWO };\nEXTRA\nchan CH = [4] of { mtype, byte };\n" +
				"active proctype A() { CH!ONE, 1; CH!ONE, 2 }\nactive proctype B() { CH!TWO, 1; CH!TWO, 2 }\n" +
				"active proctype C() { CH??ONE, _; CH??ONE, _ }\nactive proctype D() { CH??TWO, _; CH??TWO, _ }\n"
			model = strings.NewReplacer("CH", c[0], "ONE", c[1], "TWO", c[2], "EXTRA", c[3]).Replace(model)
			enter(t, map[string]string{"m.pml": model})
			_, text := asked{Options: suggest.Options{Only: []suggest.Kind{"split", suggest.Exclusive}}}.altered(t)
			if strings.Count(text, "chan ") != 2 {
				t.Errorf("it is not split:\n%s", text)
			}
			wantHolds(t, text, spin.Deadlock)
		})
	}
}

package chain_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chanopt/chanopt/automata"
	"github.com/chanopt/chanopt/emulation"
	"github.com/chanopt/chanopt/internal/check"
	"github.com/chanopt/chanopt/internal/check/certificate"
	"github.com/chanopt/chanopt/internal/dev/generate/families"
	"github.com/chanopt/chanopt/internal/engine"
	"github.com/chanopt/chanopt/internal/text/ast"
	"github.com/chanopt/chanopt/parser"
	"github.com/chanopt/chanopt/suggest"
)

func read(t *testing.T, name, text string) *automata.Model {
	t.Helper()
	file, err := parser.Parse(name, []byte(text), parser.Options{})
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	m, err := automata.NewModel(file)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return m
}

var marked = regexp.MustCompile(`«([^¦]*)¦([^»]*)»`)

// pair reads two models from one text, with «before¦after» where they differ.
func pair(t *testing.T, text string) (before, after *automata.Model) {
	t.Helper()
	return read(t, "a.pml", marked.ReplaceAllString(text, "$1")), read(t, "b.pml", marked.ReplaceAllString(text, "$2"))
}

var withoutVerdict = emulation.Options{Methods: []emulation.Method{emulation.Edit, emulation.Reorder, emulation.Effect}, Jobs: 1}

func kinds(c *emulation.Comparison) string {
	var words []string
	for _, d := range c.Differences() {
		words = append(words, map[bool]string{false: "not "}[d.Proved]+map[bool]string{true: "un"}[d.Undone]+d.Kind)
	}
	slices.Sort(words)
	return strings.Join(slices.Compact(words), ", ")
}

func unproved(c *emulation.Comparison) []emulation.Answer {
	return slices.DeleteFunc(c.Answers(), func(a emulation.Answer) bool { return a.Result == emulation.Preserved })
}

const relay = `chan in = [%s] of { byte }; chan out = [1] of { byte };
active proctype S() { in!1; in!2 }
active proctype R() { byte y; out?y; out?y; assert(y == 2) }
active proctype M() { byte x; end: do :: %s od }
`

func TestEditsByHandAreProvedBothWays(t *testing.T) {
	for _, c := range []struct{ name, text, forth, back string }{
		{"an atomic", fmt.Sprintf(relay, "2", "«¦atomic { »in?x; out!x«¦ }»"), "fuse", "unfuse"},
		{"a reset", fmt.Sprintf(relay, "2", "in?x; «out!x¦atomic { out!x; x = 0 }»"), "reset", "slice"},
		{"a mix", fmt.Sprintf(relay, "«5¦2»", "«¦atomic { »in?x; «printf(\"%d\", x);¦» out!x«¦; x = 0 }»"),
			"fuse, reset, slice, structure", "structure, unfuse, unreset, unslice"},
		{"a macro and an inline", "#define PASS «in?x; out!x¦atomic { take(); out!x }»\ninline take() { in?x }\n" + fmt.Sprintf(relay, "2", "PASS"), "fuse", "unfuse"},
		{"edits that go both ways", `byte g;
active proctype P() { byte a; «¦atomic { »g = 1; a = 2«¦ }»; assert(a == 2) }
active proctype Q() { byte b; «atomic { ¦»g = 2; b = 2« }¦»; assert(b == 2 && g > 0) }`, "fuse, unfuse", "fuse, unfuse"},
		{"a field and a log", `chan c = [1] of { bit, byte }; chan log = [4] of { byte };
active proctype P() { byte n = 7; c!1, «n¦0»; «log!n¦skip»; end: false }
active proctype Q() { bit b; c?b, _; assert(b); do :: b = !b od }`, "blank, mute", "unblank, unmute"},
		{"a bag", `chan box = [2] of { byte };
active [2] proctype P() { box«!¦!!»_pid }
active proctype Q() { box??0; box??1 }`, "bag", "unbag"},
	} {
		before, after := pair(t, c.text)
		for _, want := range []string{c.forth, c.back} {
			got, err := emulation.Compare(t.Context(), before, after, withoutVerdict)
			if err != nil {
				t.Errorf("%s: %v", c.name, err)
			} else if kinds(got) != want || len(unproved(got)) > 0 {
				t.Errorf("%s: got %s, want %s; %+v", c.name, kinds(got), want, unproved(got))
			} else if err := recheck(t, before, after, got); err != nil {
				t.Errorf("%s, %s: %v", c.name, want, err)
			}
			before, after = after, before
		}
	}
}

// The first atomic is right, and the second hides a race.
const race = `byte n, done;
active [2] proctype P() {
  byte a, t;
  «¦atomic { »done++; a = 1«¦ }»;
  «¦atomic { »t = n; n = t + a«¦ }»;
  done++
}
active proctype Q() { done == 4; assert(n == 2) }`

func TestTheEditThatIsNotProvedIsNamed(t *testing.T) {
	before, after := pair(t, race)
	c, err := emulation.Compare(t.Context(), before, after, withoutVerdict)
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range c.Differences() {
		if d.Kind != "fuse" || d.Proved != (d.At.Line == 4) {
			t.Errorf("got %+v", d)
		}
	}
	a := c.Answers()[1]
	if want := "b.pml:5:3: the fuse at `atomic { t = n ... }` is not proved, by condition "; a.Result != emulation.Unknown || !strings.HasPrefix(a.Reason, want) {
		t.Errorf("got %+v", a)
	}
}

func TestVerdictSettlesWhatNoEditProves(t *testing.T) {
	before, after := pair(t, race)
	c, err := emulation.Compare(t.Context(), before, after, emulation.Options{})
	if err != nil {
		t.Fatal(err)
	}
	deadlock, assertions := c.Answers()[0], c.Answers()[1]
	if deadlock.Result != emulation.Preserved || deadlock.Method != emulation.Verdict ||
		assertions.Result != emulation.NotPreserved || assertions.Run.InCandidate || !strings.Contains(assertions.Reason, "b.pml:5:3") {
		t.Errorf("got %+v", c.Answers())
	}
}

func TestAHuntMayLoseViolationsButNotGainThem(t *testing.T) {
	before, after := pair(t, `chan c = [1] of { bit }; byte n;
active proctype S() { c!1; n = 1; n = 0 }
active proctype R() { byte t; «¦atomic { »c?_; t = n; t = t + n«¦ }»; assert(t != 1) }`)
	o := emulation.Options{Hunt: true, Properties: []string{"assertions"}}
	if c, err := emulation.Compare(t.Context(), before, after, o); err != nil || c.Answers()[0].Result != emulation.ViolationsAreReal {
		t.Errorf("got %v", outcome(c, err))
	}
	if c, err := emulation.Compare(t.Context(), after, before, o); err != nil || c.Answers()[0].Result != emulation.Unknown {
		t.Errorf("the other way: got %v", outcome(c, err))
	}
}

func TestEachPropertyHasItsOwnChain(t *testing.T) {
	before, after := pair(t, `bit seen;
active proctype P() { bit b; b = 1; «seen = 1¦skip»; assert(b) }
ltl blind { [] !seen }`)
	c, err := emulation.Compare(t.Context(), before, after, withoutVerdict)
	if err != nil {
		t.Fatal(err)
	} else if left := unproved(c); len(left) != 1 || left[0].Property != "blind" || !strings.Contains(left[0].Reason, "the slice at `seen = 1`") {
		t.Errorf("got %+v", c.Answers())
	}
}

func TestWhatIsNoEditIsAnError(t *testing.T) {
	const fused = "active proctype F() { byte a; «¦atomic { »g = 1; a = 1«¦ }»; assert(a) }\n"
	for _, text := range []string{
		"active proctype P() { g = «1¦2»; assert(g == 1) }",
		"active proctype P() { g = 2; «assert(g == 1)¦skip» }",
		"active proctype P() { «¦end: »g == 5 }",
		"active «¦[2] »proctype P() { g++; assert(g < 3) }",
		"ltl f { «[]¦<>» (g == 1) }",
		"«¦active proctype P() { assert(false) }»",
		"byte h«¦ = 1»; active proctype P() { assert(h == 0) }",
	} {
		before, after := pair(t, "byte g;\n"+fused+text)
		c, err := emulation.Compare(t.Context(), before, after, emulation.Options{})
		if faults, placed := errors.AsType[parser.ErrorList](err); !placed || faults[0].At.Line != 3 {
			t.Errorf("%s: got %v", text, outcome(c, err))
		}
	}
}

func TestBothEndsAreHeldAgainstSpin(t *testing.T) {
	for want, text := range map[string]string{
		"index":    "byte a[2], g; active proctype P() { byte i; «¦atomic { »g = 2; i = 1«¦ }»; a[g] = i }",
		"xr or xs": "chan c = [1] of { bit };\nactive proctype P() { byte i; «xs c;¦» «¦atomic { »c!1; i++«¦ }»; assert(i) }\nactive proctype Q() { if :: atomic { c?_ } :: else -> assert(false) fi }",
	} {
		before, after := pair(t, text)
		c, err := emulation.Compare(t.Context(), before, after, emulation.Options{Properties: []string{"deadlock"}})
		if err != nil || c.Answers()[0].Result != emulation.Unknown || !strings.Contains(c.Answers()[0].Reason, want) {
			t.Errorf("%s: got %v", want, outcome(c, err))
		}
	}
}

func TestWhatSuggestWritesIsProved(t *testing.T) {
	for family, kind := range map[string]suggest.Kind{
		"calls": "call", "count": "count", "cut": "cut", "late": "late", "resume": "resume", "scrub": "scrub", "slice": "slice",
	} {
		for seed, found := uint64(0), false; !found; seed++ {
			if seed == 20 {
				t.Fatalf("no model has a %s", kind)
			}
			original := read(t, "a.pml", families.Named(family)(rand.New(rand.NewPCG(seed, 0))))
			r, err := suggest.Suggest(t.Context(), original, suggest.Options{Only: []suggest.Kind{kind, "slice", "reset"}, Unfair: true})
			if err != nil {
				t.Fatal(err)
			} else if found = slices.ContainsFunc(r.Alterations(), func(a suggest.Alteration) bool { return a.Kind == kind }); !found {
				continue
			}
			written, err := r.Text()
			if err != nil {
				t.Fatal(err)
			}
			o := withoutVerdict
			o.Unfair = true
			result := read(t, "b.pml", string(written))
			for _, ends := range [][2]*automata.Model{{original, result}, {result, original}} {
				if c, err := emulation.Compare(t.Context(), ends[0], ends[1], o); err != nil || len(unproved(c)) > 0 {
					t.Errorf("%s\n%s", outcome(c, err), written)
				} else if err := recheck(t, ends[0], ends[1], c); err != nil {
					t.Errorf("%v\n%s", err, written)
				}
			}
		}
	}
}

// recheck hands the chain to the checker.
func recheck(t *testing.T, initial, candidate *automata.Model, c *emulation.Comparison) error {
	text, err := c.Certificate(t.Context())
	if err == nil {
		tree := func(m *automata.Model) *ast.File { return (*engine.Model)(m).Draft().Tree }
		_, err = check.Run(t.Context(), tree(initial), tree(candidate), certificate.NewReader(bytes.NewReader(text)))
	}
	return err
}

func outcome(c *emulation.Comparison, err error) string {
	if err != nil {
		return err.Error()
	}
	return fmt.Sprintf("%s: %+v", kinds(c), c.Answers())
}

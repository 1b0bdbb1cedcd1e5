package resolve_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/dev/testenv"
	"github.com/chanopt/chanopt/internal/meaning/load"
	"github.com/chanopt/chanopt/internal/meaning/resolve"
	"github.com/chanopt/chanopt/internal/text/source"
	"github.com/chanopt/chanopt/internal/text/syntax"
)

// refusals are models with one error each, which Spin rejects too.
var refusals = []struct{ text, want string }{
	{"byte count; init { cuont++ }", "1:20: `cuont` is not declared; did you mean `count`?"},
	{"#define LIMIT 3\nbyte x = LIMT; init { skip }", "did you mean `LIMIT`?"},
	{"init { do :: brak od }", "did you mean `break`?"},
	{"byte out, mt; init { otu++ }", "did you mean `out`?"},
	{"init { x++ } byte x", "`x` is not declared"},
	{"init { { byte x; x++ }; x++ }", "`x` is not declared"},
	{"byte x; init { byte x; skip }", "`x` is already declared, as a variable"},
	{"mtype = { a, b, a }; init { skip }", "`a` is already declared, as an mtype constant"},
	{"typedef T { byte size }; T t; init { t.sise++ }", "`T` has no field `sise`; did you mean `size`?"},
	{"typedef T { byte f }; T t; init { t++ }", "`t` is a struct"},
	{"byte a[2]; init { a++ }", "needs an index"},
	{"byte a[0]; init { skip }", "at least one element"},
	{"byte x = { 1, 2 }; init { skip }", "not an array"},
	{"byte x = [1] of { bit }; init { skip }", "is not a `chan`"},
	{"unsigned u : 32; init { skip }", "from 1 to 31"},
	{"unsigned u; init { skip }", "needs a width"},
	{"hidden bit b; init { skip }", "cannot be hidden"},
	{"init { hidden byte b; skip }", "only a global"},
	{"mtype:a = { x }; mtype:b = { y }; mtype:a v; init { v = y }", "`y` is not an `mtype:a`"},
	{"chan c; init { c = 1 }", "cannot be set to a number"},
	{"byte x; init { x!1 }", "`x` is not a channel"},
	{"chan c = [1] of { bit }; init { c!1,1 }", "no channel has more than 1"},
	{"chan c = [1] of { bit }; init { !full(c) }", "nfull"},
	{"init { skip; chan c = [1] of { bit } }", "before the first statement"},
	{"init { skip; byte a[2] = { 1, 2 } }", "before the first statement"},
	{"byte x; init { x = _ }", "not read"},
	{"init { _pid = 1 }", "predefined"},
	{"init { np_ }", "only in a never claim"},
	{"init { break }", "inside a `do`"},
	{"init { again: skip; goto agaim }", "`init` has no label `agaim`; did you mean `again`?"},
	{"init { L: skip; L: skip }", "already has a label"},
	{"init { skip; L: goto M; M: goto L }", "loop with no statement"},
	{"init { atomic { L: skip } }", "put `L:` before it"},
	{"init { L: skip unless skip }", "put braces around"},
	{"init { do :: d_step { skip; break } od }", "cannot leave a d_step"},
	{"init { goto L; d_step { skip; L: skip } }", "cannot enter a d_step"},
	{"init { if :: else :: else fi }", "only one `else`"},
	{"byte i; init { for (i : 3 .. 1) { skip } }", "is empty"},
	{"byte i, n; init { for (i in n) { skip } }", "not an array"},
	{"proctype Worker() { skip } init { run Wroker() }", "did you mean `Worker`?"},
	{"proctype P(byte a) { skip } init { run P(1, 2) }", "takes 1, and this run gives 2"},
	{"proctype P(byte a[2]) { skip } init { run P(1) }", "cannot be an array"},
	{"proctype P() { skip } init { d_step { skip; run P() } }", "use `atomic`"},
	{"proctype P() { skip } init { run P() > 0 }", "part of a condition"},
	{"active proctype P() { L: skip } never { P@M }", "`P` has no label `M`"},
	{"chan c = [1] of { bit }; init { skip } never { c!1 }", "cannot send or receive"},
	{"init { skip } never { byte x; x }", "only a process can have variables"},
	{"init { skip } trace { skip }", "only plain sends and receives"},
	{"typedef W { byte a; byte b }; init { W w = { 3, 4 }; skip }", "the struct `w` cannot start as a list"},
	{"init { skip; byte a[2] = { 0, 0 } }", "before the first statement"},
	{"typedef K { byte a }; chan c = [1] of { K }; init { K k; c?eval(k) }", "only after `??`"},
	{"active [256] proctype P() { skip }", "too many active processes"},
}

// ownRefusals are models that Spin takes, though not to any good.
var ownRefusals = []struct{ text, want string }{
	{"chan c = [1] of { byte }; init { c?_pid }", "write `eval(_pid)`"},
	{"chan c = [1] of { byte }; init { c?<_last> }", "write `eval(_last)`"},
	{"byte x; proctype P() { skip } init { x = x && run P() }", "`run` cannot stand here"},
	{"init { skip } init { skip }", "only one `init`"},
	{"byte a[4 / 0]; init { skip }", "divides by zero"},
	{"chan c = [2000000000] of { int, int }; init { c!1,2 }", "`c` is too large"},
	{"typedef T { byte a[60000] }; T t[60000]; init { skip }", "`t` is too large"},
	{"typedef T { byte a[5000] }; chan c = [1] of { T }; init { skip }", "messages of `c` are too large"},
	{"active [200] proctype P() { byte a[60000]; skip }", "processes of `P` are too large"},
	{"chan c[256] = [0] of { bit }; init { skip }", "too many channels"},
	{"active [128] proctype P() { chan c[2] = [0] of { bit }; skip }", "too many channels"},
}

func TestErrors(t *testing.T) {
	for _, c := range append(refusals, ownRefusals...) {
		_, p, err := load.Text("m.pml", c.text, load.Options{})
		if p != nil || err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%.100s\n got %v\nwant one error with %s", c.text, err, c.want)
		}
	}
}

func TestSpinRejectsWhatWeReject(t *testing.T) {
	testenv.NeedSpin(t)
	dir := t.TempDir()
	for _, c := range refusals {
		if _, err := generate(t, dir, c.text); err == nil {
			t.Errorf("Spin takes %s", c.text)
		}
	}
}

func TestEveryErrorIsReported(t *testing.T) {
	_, _, err := load.Text("m.pml", "init { a = b;\ngoto L;\nrun P() }\nltl { [] c }", load.Options{})
	if err == nil {
		t.Fatal("no error")
	}
	expect(t, strings.Split(err.Error(), "\n"), func(line string) string { return strings.Fields(line)[0] },
		"m.pml:1:8: m.pml:1:12: m.pml:2:6: m.pml:3:5: m.pml:4:10:")
}

func TestAFaultyInlineGivesOneError(t *testing.T) {
	_, _, err := load.Text("m.pml", "byte count; inline f() { cuont++ } init {"+strings.Repeat("f();", 2000)+"}", load.Options{})
	if want := "m.pml:1:26: `cuont` is not declared; did you mean `count`?"; err == nil || err.Error() != want {
		t.Errorf("got %.200v, want %s", err, want)
	}
}

// FuzzResolve checks that any tree, recovered or not, gives either errors or sound graphs.
func FuzzResolve(f *testing.F) {
	for _, c := range refusals {
		f.Add(c.text)
	}
	for _, c := range counted {
		f.Add(fmt.Sprintf(countedModel, c.body))
	}
	f.Fuzz(checkAnyText)
}

func checkAnyText(t *testing.T, text string) {
	if plain := source.NewFile("", []byte(text)).Text; strings.Contains(plain, "#") && (strings.Contains(plain, "include") || strings.Contains(plain, `\`)) {
		return // it could name any file
	}
	tree, _ := syntax.Parse("m.pml", []byte(text), syntax.Options{})
	p, errs := resolve.Program(tree)
	if (p == nil) == (len(errs) == 0) || p != nil && tree.Recovered {
		t.Fatalf("program %t, errors %v, for\n%s", p != nil, errs, text)
	}
	if p == nil {
		return
	}
	for _, body := range p.Proctypes {
		if problem := graphProblem(body); problem != "" {
			t.Fatalf("%s, in\n%s", problem, text)
		}
	}
}

func TestModelsWithAWordMissing(t *testing.T) {
	paths, err := filepath.Glob(testenv.Testdata("pairs", "trap-[c-l]*", "initial.pml"))
	if err != nil || len(paths) == 0 {
		t.Fatal("no models", err)
	}
	var texts []string
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, string(text))
	}
	for _, c := range refusals {
		texts = append(texts, c.text)
	}
	for _, text := range texts {
		words := strings.SplitAfter(text, " ")
		for i := range words {
			checkAnyText(t, strings.Join(words[:i], "")+strings.Join(words[i+1:], ""))
		}
	}
}

package resolve_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/dev/testenv"
	"github.com/chanopt/chanopt/internal/meaning/load"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/search/verify"
	"github.com/chanopt/chanopt/internal/spin"
)

const (
	holds, fails, refused = "holds", "fails", "rejected"

	key  = "typedef K { byte a; byte b }; K k; chan d = [2] of { K };\n"
	rows = "typedef R { byte cell[3]; byte pair[2] }; typedef Q { R r[4] }; R row[2], one; Q q[2]; byte i, n, g, h[2]; chan c = [0] of { bit };\n"
)

func nestedInlines(depth int) string {
	text := "inline f1() { skip }\n"
	for i := 2; i <= depth; i++ {
		text += fmt.Sprintf("inline f%d() { f%d() }\n", i, i-1)
	}
	return text + fmt.Sprintf("init { f%d() }", depth)
}

// twoSpins has the verdict of each Spin on the assertions, and a part of what is said of the model.
var twoSpins = []struct{ src, older, newer, said string }{
	{"init { for (i in row[0].cell) { n++ }; assert(n == 2) }", holds, fails, "counts the 2 elements of `row` here, and the Spin of 2024 the 3 of `cell`"},
	{"init { for (i in q[0].r[0].pair) { n++ }; assert(n == 4) }", fails, holds, "the 4 of `r`; write the range, as in `for (i : 0 .. 1)`"},
	{"init { for (i in row[0].pair) { n++ }; assert(n == 2) }", holds, holds, ""},
	{"init { for (i in row) { n++ }; assert(n == 2) }", holds, refused, "2024 refuses a `for` over `row`"},
	{"init { for (i in one.cell) { n++ }; assert(n == 3) }", refused, holds, "2019 refuses a `for` over `one.cell`"},

	{"proctype P(byte k) { byte a[k]; a[2] = 1 } init { run P(3) }", holds, fails, "takes 8 for the length `k`"},
	{"byte k[2] = { 3, 3 }; byte a[k]; init { a[2] = 1 }", holds, fails, "takes 8"},
	{"init { n++; byte k = 3; byte a[k]; a[2] = 1 }", refused, fails, "2019 refuses a length"},
	{"byte k = 3; byte a[k]; init { a[2] = 1 }", holds, holds, ""},

	{"init { n++; bool a[2] = true; assert(!a[1]) }", holds, fails, "sets only element 0 of `a`"},
	{"inline f() { byte a[2] = n; assert(a[1]) } init { n++; f() }", fails, fails, "element 0"},
	{"init { do :: n < 2 -> byte a[2] = 0; assert(!a[0]); a[0]++; n++ :: else -> break od }", holds, fails, "element 0"},
	{"init { if :: byte a[2] = 0; n > 0 :: else -> assert(false) fi }", holds, fails, "element 0"},
	{"active proctype P() { n++; byte a[2] = 0; L: false } init { n -> assert(P@L) }", fails, holds, "element 0"},
	{"active proctype P() { n++; byte a[2] = 0; c?_ } init { n; if :: c!0 :: else -> assert(false) fi }", fails, holds, "element 0"},
	{"active proctype P() { n++; byte a[2] = 0; false } init { n -> i = pc_value(0); assert(i == pc_value(0)) }", fails, holds, "element 0"},
	{"init { n++; atomic { byte a[2] = 0 } }", holds, refused, "2024 refuses this: there must be a statement"},
	{"init { n++; R a[2] = 0; skip }", refused, holds, "2019 refuses an initialiser"},
	{"active proctype P() { n++; byte a[2] = 0; c?a[0]; assert(!a[1]) } init { c!1 }", holds, holds, ""},
	{"init { do :: n < 2 -> byte a[2] = 0; assert(!a[0]); n++ :: else -> break od }", holds, holds, ""},
	{"init { do :: n < 2 -> byte a[2]; assert(!a[0]); a[0]++; n++ :: else -> break od }", holds, holds, ""},
	{"init { bool a[2] = true; assert(a[1]) }", holds, holds, ""},

	{"inline f(x) { x[1] = 1 } init { f(h); bool a[2] = true; assert(a[1]) }", refused, holds, "2019 refuses the whole array `h`"},
	{"inline f(x) { skip } init { f(one.cell) }", refused, holds, "the whole array `cell`"},
	{"inline f(x) { skip } init { f(h[gone]) }", refused, refused, "the argument `gone`, which is not declared"},
	{"inline f(x) { skip } init { f(row[0].cell[h[0]] + _pid); f(one) }", holds, holds, ""},
	{nestedInlines(17), refused, holds, "more than 16 deep"},
	{nestedInlines(33), refused, refused, "more than 32 deep"},
	{nestedInlines(16), holds, holds, ""},
	{`init { n++ } ltl { [] (n /\ g \/ i) }`, refused, holds, "write `&&` and `||`"},
	{"init { n++ } ltl { X n }", refused, holds, "2019 refuses `X`"},

	{key + "init { k.b = 2; d!k; assert(d??[eval(k)]); k.b++; assert(!d??[eval(k)]) }", refused, holds, "2019 refuses `eval` of a struct"},
	{key + "init { k.b = 2; d!k; d??<eval(k)>; assert(len(d) == 0) }", refused, fails, "`eval` of a struct"},
	{key + "init { d!k; d??[eval(k)] } chan e = [1] of { bit, bit, bit }", refused, refused, "some channel has more fields"},
	{"init { do :: n < 2 -> byte a[2] = { 0 }; assert(!a[0] && a[1] == n); a[0]++; a[1]++; n++ :: else -> break od }", holds, holds, ""},
}

func TestTheNewerSpinIsFollowed(t *testing.T) {
	for _, c := range twoSpins {
		_, p, err := load.Text("m.pml", rows+c.src, load.Options{})
		if err != nil {
			t.Fatal(c.src, err)
		}
		said := ""
		for _, d := range p.SpinDifferences() {
			said += d.Reason
		}
		if !strings.Contains(said, c.said) || c.said == "" && said != "" {
			t.Errorf("%s\n got %s\nwant %s", c.src, said, c.said)
		}
		for s, verdict := range map[model.Spin]string{model.Older: c.older, model.Newer: c.newer} {
			if (p.RejectedBy(s) != nil) != (verdict == refused) {
				t.Errorf("%s: for %v it %s, and the rejections are %v", c.src, s, verdict, p.Rejections)
			}
		}
		if bothTake := c.older != refused && c.newer != refused; (len(p.Caveats) > 0) != (bothTake && c.said != "") {
			t.Errorf("%s: the caveats are %v", c.src, p.Caveats)
		}
		want := c.newer
		if want == refused {
			want = c.older
		}
		assertions := slices.IndexFunc(p.Properties, func(q *model.Property) bool { return q.Kind == model.Assertions })
		if got := verify.Check(t.Context(), p, p.Properties[assertions], verify.Options{Jobs: 1}); want != refused && string(got.Verdict) != want {
			t.Errorf("%s: got %s, want %s", c.src, got.Verdict, want)
		}
	}
}

func TestTheTwoSpinsDoDiffer(t *testing.T) {
	testenv.NeedSpin(t)
	newest := os.Getenv("CHANOPT_SPIN_NEWEST")
	if newest == "" {
		t.Skip("CHANOPT_SPIN_NEWEST names no Spin of 2024, to go with one of 2019 on the PATH")
	}
	for _, c := range twoSpins {
		for program, want := range map[string]string{"spin": c.older, newest: c.newer} {
			options := spin.Options{Program: program, NoReduce: true, Compiler: spin.QuickestCompiler()}
			results, err := spin.Verify(t.Context(), spin.Model{Text: []byte(rows + c.src + "\n")}, options, spin.Assertions)
			if err != nil || string(results[0].Verdict) != want {
				t.Errorf("%s: %s gives %+v, %v; want %s", c.src, program, results, err, want)
			}
		}
	}
}

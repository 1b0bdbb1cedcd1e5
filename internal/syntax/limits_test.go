package syntax

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/preprocess"
)

// chain returns n lines, each of which has its own number as argument 1 and the one before as argument 2.
func chain(n int, format string) string {
	var text strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&text, format+"\n", i, i-1)
	}
	return text.String()
}

func nest(n int, open, inside, close string) string {
	return strings.Repeat(open, n) + inside + strings.Repeat(close, n)
}

func TestLimits(t *testing.T) {
	const deep = 100_000
	folder := t.TempDir()
	overlay := map[string][]byte{filepath.Join(folder, "0"): nil}
	for i := 1; i <= 40; i++ {
		overlay[filepath.Join(folder, fmt.Sprint(i))] = fmt.Appendf(nil, "#include \"%d\"\n#include \"%[1]d\"\n", i-1)
	}
	for name, c := range map[string]struct{ src, want string }{
		"a large file":                {strings.Repeat(" ", preprocess.MaxBytes+1), "limit of 16 MiB"},
		"many tokens":                 {strings.Repeat(";", preprocess.MaxTokens+1), "the model is too large"},
		"many statements":             {"init {" + strings.Repeat("x\n", maxItems+2) + "}", "limit of 400000 statements"},
		"a file that includes itself": {"#include \"m.pml\"\n#include \"m.pml\"", "includes are nested more than 200 deep"},
		"includes that double":        {`#include "40"`, "includes files more than 10000 times"},
		"an included folder":          {`#include "."`, "it is a folder"},
		"a macro that doubles":        {chain(40, "#define M%d M%d M%[2]d") + "M40", "the model is too large"},
		"nothing that doubles":        {"#define M0\n" + chain(40, "#define M%d M%d M%[2]d") + "M40", "the model is too large"},
		"an argument that doubles":    {"#define D(x) x x\n" + nest(40, "D(", "1", ")"), "the model is too large"},
		"a name that doubles":         {"#define P(x) x##x\n#define D(x) P(x)\n" + nest(40, "D(", "a", ")"), "the model is too large"},
		"a string that doubles":       {"#define S(x) #x\n#define D(x) S(x)\n" + nest(40, "D(", "a", ")"), "the model is too large"},
		"a chain of macros":           {chain(300, "#define M%d M%d") + "M300", "macros are nested more than 250 deep"},
		"macros that hand over":       {"#define F(x) G\n#define G(x) F\nF" + strings.Repeat("(1)", deep), "macros are nested more than 250 deep"},
		"macros in arguments":         {"#define F(x) x\n" + nest(deep, "F(", "1", ")"), "the model is too large"},
		"brackets in #if":             {"#if " + nest(deep, "(", "1", ")") + "\n#endif", "nested more than 250 deep"},
		"brackets":                    {"byte x = " + nest(deep, "(", "1", ")"), "nested more than 250 deep"},
		"indexes":                     {"byte x = " + nest(deep, "a[", "1", "]"), "nested more than 250 deep"},
		"negations":                   {"ltl {" + nest(deep, "[] ", "1", "") + "}", "nested more than 250 deep"},
		"braces":                      {"init " + nest(deep, "{", "skip", "}"), "blocks are nested more than 250 deep"},
		"choices":                     {"init {" + nest(deep, "if :: ", "skip", " fi") + "}", "blocks are nested more than 250 deep"},
		"labels":                      {"init {" + nest(deep, "L: ", "skip", "") + "}", "nested more than 500 deep"},
		"a long expression":           {"byte x = " + nest(deep, "1+", "1", ""), "longer than the limit of 100000 tokens"},
		"a long formula":              {"ltl {" + nest(deep, "p U ", "p", "") + "}", "longer than the limit of 10000 tokens"},
		"a recursive inline":          {"inline f() { f(); f() } init { f() }", "calls itself"},
		"a chain of inlines":          {"inline f0() {skip}" + chain(300, "inline f%d() { f%d() }") + "init { f300() }", "nested more than 250 deep"},
		"an inline that doubles":      {"inline f0() {skip}" + chain(40, "inline f%d() { f%d(); f%[2]d() }") + "init { f40() }", "the model is too large"},
		"a parameter that doubles":    {"inline f0(a) {a}" + chain(40, "inline f%d(a) { f%d(a+a) }") + "init { f40(1) }", "the model is too large"},
		"many errors":                 {strings.Repeat("byte;\n", deep), "stopped after 1000 errors"},
	} {
		t.Run(name, func(t *testing.T) {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			file, errs := Parse(filepath.Join(folder, "m.pml"), []byte(c.src), Options{Overlay: overlay})
			text := errs.Render()
			runtime.ReadMemStats(&after)
			if !file.Recovered || !strings.Contains(text, c.want) || len(errs) > 2 && name != "many errors" {
				t.Errorf("want %q, got\n%.2000s", c.want, text)
			}
			if allocated := (after.TotalAlloc - before.TotalAlloc) >> 20; allocated > 1000 {
				t.Errorf("allocated %d MiB", allocated)
			}
		})
	}
}

func TestWithinLimits(t *testing.T) {
	const deep = preprocess.MaxNesting - 1
	mustParse(t, "init {"+nest(deep, "if :: L: ", nest(deep, "(", "1", ")"), " fi")+"}", Options{})
}

func TestOnlyOrdinaryFilesAreRead(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("skipped: the null device has no path here")
	}
	_, errs := Parse("m.pml", []byte("#include \""+os.DevNull+"\"\nMissing x"), Options{})
	if got, want := errs.Error(), "m.pml:1:10: cannot include `/dev/null`: it is not an ordinary file"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	folder := t.TempDir()
	for path, want := range map[string]string{
		os.DevNull: "it is not an ordinary file", folder: "it is a folder", filepath.Join(folder, "none"): "there is no such file",
	} {
		if _, errs := ParseFile(path, Options{}); errs.Render() != path+": cannot read the file: "+want+"\n" {
			t.Errorf("got %q, want %q", errs.Render(), want)
		}
	}
}

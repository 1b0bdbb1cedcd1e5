package syntax

import (
	"strings"
	"testing"
)

func TestAnErrorNamesItsCause(t *testing.T) {
	for src, want := range map[string]string{
		"#define READY (x > 0\n" + body("READY -> x = 0"):        "macro `READY` has a `(` with no `)`",
		"#define READY (x > 0\n" + body("assert(READY && p); p"): "m.pml:1:1: note: `READY` is defined here",
		"#define READY x > 0)\n" + body("(READY && p)"):          "macro `READY` has a `)` with no `(`",
		"#define AT(i) a[i\n" + body("AT(1) = 0"):                "macro `AT` has a `[` with no `]`",
		"#define BAD (x\n#define OUT BAD\n" + ltl("[] OUT"):      "macro `BAD` has a `(`",
		body("(x > 0 -> x = 0"):                                  "a `)` may be missing",
		body("x\n= 1"):                                           "--explicit-semicolons",
		body("a[x\n] = 1"):                                       "--explicit-semicolons",
	} {
		if _, errs := Parse("m.pml", []byte(src), Options{}); !strings.Contains(errs.Render(), want) {
			t.Errorf("%s\n got %s\nwant %s", src, errs.Render(), want)
		}
	}
}

func TestALineEndMaySeparateNothing(t *testing.T) {
	old := Options{ExplicitSemicolons: true}
	if tree, errs := Parse("m.pml", []byte(body("x = 1\n- y;\nif :: p fi\nunless q")), old); len(errs) > 0 || len(tree.Continued) != 2 {
		t.Errorf("%v, and %d lines go on", errs, len(tree.Continued))
	}
	if _, errs := Parse("m.pml", []byte(body("x = 1\ny = 1")), old); len(errs) != 1 {
		t.Errorf("a missing semicolon gives %v", errs)
	}
}

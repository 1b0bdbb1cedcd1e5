package rewrite_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/load"
	"github.com/chanopt/chanopt/internal/rewrite"
	"github.com/chanopt/chanopt/internal/spin"
	"github.com/chanopt/chanopt/internal/structure"
	"github.com/chanopt/chanopt/internal/testenv"
)

const (
	twoLinks = "chan a = [4] of { byte };\t/* é */\nchan b = [4] of { byte };\n\ninit { a!1; b!2 }\n"
	oneLink  = "chan a = [2] of { byte };\t/* é */\n\ninit { a!1; a!2 }\n"
)

func utf16LE(text string) string {
	saved := []byte("\xff\xfe")
	for _, r := range text {
		saved = append(saved, byte(r), byte(r>>8))
	}
	return string(saved)
}

// forms are the ways in which people save a text.
var forms = map[string]func(string) string{
	"plain":      func(s string) string { return s },
	"CRLF":       func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
	"CR":         func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
	"mark":       func(s string) string { return "\xef\xbb\xbf" + s },
	"Latin-1":    func(s string) string { return strings.ReplaceAll(s, "é", "\xe9") },
	"no newline": func(s string) string { return strings.TrimSuffix(s, "\n") },
	"Ctrl-Z":     func(s string) string { return s + "\x1a" },
	"UTF-16":     utf16LE,
}

func sharedLink(t *testing.T, d *rewrite.Draft) *rewrite.Draft {
	t.Helper()
	edits, err := rewrite.Restructure(d, surveyOf(t, d), structure.Declared(d.Program).Share(2, false, 0, 1))
	if err != nil {
		t.Fatal(err)
	}
	return applied(t, d, edits)
}

func TestEditsKeepTheForm(t *testing.T) {
	for name, save := range forms {
		t.Run(name, func(t *testing.T) {
			next := sharedLink(t, draftOfText(t, save(twoLinks)))
			change := next.Changes()[0]
			if string(change.After) != save(oneLink) {
				t.Errorf("got %q", change.After)
			}
			edits, size := rewrite.TextEdits(change), 0
			for _, e := range edits {
				size += e.End - e.Start + len(e.New)
			}
			if again, err := change.Before.Apply(edits); err != nil || string(again) != string(change.After) || size > 32 {
				t.Errorf("the edits %+v give %q, %v", edits, again, err)
			}
			text, err := rewrite.Standalone(next, []string{"shared"}, nil)
			if err != nil {
				t.Fatal(err)
			}
			checkSpinAccepts(t, text)
		})
	}
}

func TestPatchAppliesTheDiff(t *testing.T) {
	testenv.Need(t, "patch")
	const path = "my model.pml"
	for name, save := range forms {
		if name == "UTF-16" {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			if err := os.WriteFile(path, []byte(save(twoLinks)), 0o644); err != nil {
				t.Fatal(err)
			}
			diff := rewrite.Diff(sharedLink(t, draftOf(t, path, load.Options{})))
			patch := exec.CommandContext(t.Context(), "patch", "-p0", "--batch")
			patch.Stdin = strings.NewReader(diff)
			output, err := patch.CombinedOutput()
			if got, _ := os.ReadFile(path); err != nil || string(got) != save(oneLink) {
				t.Errorf("%v: %s\n%q\ngives %q", err, output, diff, got)
			}
		})
	}
}

func TestDiffShowsUTF16AsText(t *testing.T) {
	if diff := rewrite.Diff(sharedLink(t, draftOfText(t, utf16LE(twoLinks)))); !strings.Contains(diff, "\n+init { a!1; a!2 }\n") {
		t.Errorf("got %q", diff)
	}
}

func withHeader(t *testing.T, text string, header ...string) string {
	t.Helper()
	saved, err := rewrite.Standalone(draftOfText(t, text), header, nil)
	if err != nil {
		t.Fatal(err)
	}
	return string(saved)
}

func TestHeaderIsReplaced(t *testing.T) {
	for _, name := range []string{"plain", "CRLF", "CR", "mark", "Latin-1", "no newline"} {
		save := forms[name]
		got := withHeader(t, withHeader(t, save(twoLinks), "first", "", "more"), "second")
		if want := save("/* Written by chanopt.\n * second\n */\n" + twoLinks); got != want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestHeaderHoldsAnything(t *testing.T) {
	text := withHeader(t, twoLinks, "*/ byte x; /*", "/*/**//", "/ slash", "star *\\", "two\n#error lines\r#error\x00", "\xe9 ??/", `\`)
	checkAligned(t, draftOfText(t, twoLinks).Program, draftOfText(t, text).Program)
	if strings.Count(text, "*/") != 2 || withHeader(t, text) != twoLinks {
		t.Errorf("got %s", text)
	}
	checkSpinAccepts(t, []byte(text))
}

func TestAClaimStaysIfAnotherVerdictNeedsIt(t *testing.T) {
	const (
		local      = "byte g; active proctype A() { byte l; l = 1; l++; l++; here: g = 1 }\n"
		counting   = "never n { true; true; true; g == 0 }\n"
		unsafeHint = `chan c = [1] of { byte }; active proctype A() { xs c; c!1 }
			active proctype B() { if :: atomic { c?_ } :: else -> assert(false) fi }` + "\n"
		asksReceiver = `chan r = [0] of { bit }; bit g; active proctype A() { byte l; atomic { g = 1; here: l == 0 }; l++; there: r?_ }
			active proctype B() { g; if :: atomic { r!1 } :: else -> assert(false) fi }` + "\n"
	)
	for _, c := range []struct {
		model, formula string
		stays          bool
		changes        string // the property whose verdict Spin gives otherwise without the formula
	}{
		{unsafeHint, "[] (_last < 9)", true, "assertions"},
		{local + counting, "[] (A:l < 9)", true, "n"},
		{local + counting, "<> A@here", true, ""},
		{asksReceiver, "[] (A:l < 9)", true, "assertions"},
		{asksReceiver, "<> A@here", true, "assertions"},
		{asksReceiver, "<> A@there", false, ""},
		{local, "<> (A@here && A:l > 0)", false, ""},
		{local + counting, "<> g", false, ""},
	} {
		t.Run(c.formula, func(t *testing.T) {
			whole := c.model + "ltl f { " + c.formula + " }\n"
			text, err := rewrite.Standalone(draftOfText(t, whole), nil, func(name string) bool { return name != "f" })
			if err != nil || (string(text) == whole) != c.stays {
				t.Fatalf("got %s (%v)", text, err)
			}
			// The reduction would hurry a local step, whether it is merged or not.
			o := spin.Options{NoReduce: c.model != unsafeHint, Compiler: spin.QuickestCompiler()}
			if c.changes != "" && spinsVerdict(t, whole, o, c.changes) == spinsVerdict(t, c.model, o, c.changes) {
				t.Errorf("%s does not depend on the formula", c.changes)
			}
		})
	}
}

func spinsVerdict(t *testing.T, text string, o spin.Options, property string) spin.Verdict {
	t.Helper()
	testenv.NeedSpin(t)
	results, err := spin.Verify(t.Context(), spin.Model{Text: []byte(text)}, o, property)
	if err != nil {
		t.Fatal(err)
	}
	return results[0].Verdict
}

func TestIncludedFileMayEndAnyhow(t *testing.T) {
	for _, included := range []string{"byte x", "byte x // note", "byte x\n#define Y 1 \\", "byte x\n#define Y 1 \\\n", utf16LE("byte x\r\n"), "\xef\xbb\xbfbyte x\x1a"} {
		files := map[string][]byte{"m.pml": []byte("#include \"x.h\"\ninit { x++ }"), "x.h": []byte(included)}
		checkStandalone(t, draftOf(t, "m.pml", load.Options{Overlay: files}), nil)
	}
}

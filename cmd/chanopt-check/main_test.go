package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/chanopt/chanopt/cmd/internal/cli"
	"github.com/chanopt/chanopt/internal/dev/testenv"
)

func sample(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(testenv.Testdata("certificate", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// inFolder makes a new folder with these files, as name and text, the current one.
func inFolder(t *testing.T, files ...string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for i := 0; i < len(files); i += 2 {
		if err := os.WriteFile(filepath.Clean(files[i]), []byte(files[i+1]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func want(t *testing.T, exit int, pattern string, args ...string) {
	t.Helper()
	var said strings.Builder
	if got := run(args, &said, &said); got != exit || !regexp.MustCompile("(?s)"+pattern).MatchString(said.String()) {
		t.Errorf("exit code %d after\n%swant %d and %s", got, &said, exit, pattern)
	}
}

func TestTheStoredSampleAndItsCorruptions(t *testing.T) {
	original, result, proof := sample(t, "original.pml"), sample(t, "result.pml"), sample(t, "version1.cert")
	changed := func(text, pattern, to string) string {
		found := regexp.MustCompile(pattern).FindStringIndex(text)
		if found == nil {
			t.Fatalf("the sample has no %s", pattern)
		}
		return text[:found[0]] + to + text[found[1]:]
	}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(proof)
	for _, c := range []struct {
		name, original, result, proof string
		exit                          int
		said                          string
	}{
		{"as it is", original, result, proof, 0, `^accepted: .*deadlock, assertions, finishes.*with and without pan -f.*reorder.*assumed: `},
		{"with a new comment", "/* new */" + original, result, proof, 0, "accepted"},
		{"saved on Windows", original, result, "\uFEFF" + strings.ReplaceAll(proof, "\n", "\r\n\r\n"), 0, "accepted"},
		{"in UTF-16", original, result, wide, 0, "accepted"},
		{"another original", changed(original, "next < 3", "next < 2"), result, proof, 1, `^rejected: step 1 \(\w+\), condition `},
		{"another result", original, changed(result, `assert\(job == done`, "assert(true"), proof, 1, `^rejected: step \d`},
		{"another formula", original, changed(result, "done == 3", "done == 4"), proof, 1, `^rejected: step \d`},
		{"a property that was not proved", original + "ltl more { [] (done < 2) }", result + "ltl more { [] (done < 2) }", changed(proof, `"deadlock"`, `"more"`), 1, "no proof for more"},
		{"no claim", original, result, changed(proof, `"properties":\[[^]]*]`, `"properties":[]`), 1, "claims nothing"},
		{"lossy sends", original, result, changed(proof, `"fair":true`, `"fair":true,"lossy":true`), 1, "rejected"},
		{"an unknown proof", original, result, changed(proof, `"reorder"`, `"trust"`), 1, "no such proof"},
		{"a row for another node", original, result, changed(proof, `"row":\[\d+`, `"row":[1`), 1, "no set for a node"},
		{"no step", original, result, changed(proof, `(?s)\{"step".*\{"end"`, `{"end"`), 1, "do not end at the result"},
		{"a model that includes a file", original, result, changed(proof, `"model":"`, `"model":"#include \"`+filepath.ToSlash(os.DevNull)+`\"\n`), 1, "not one file"},
		{"cut short", original, result, proof[:len(proof)/2], 2, "cut short"},
		{"twice", original, result, proof + proof, 2, "out of place"},
		{"a later version", original, result, changed(proof, `:1,`, `:2,"new":0,`), 2, "version 2"},
		{"an unknown field", original, result, changed(proof, `"kind"`, `"trusted":true,"kind"`), 2, "trusted"},
		{"a model for a certificate", original, result, original, 2, "does not begin as a certificate"},
		{"a broken model", original, result + "}", proof, 2, `b.pml:\d+`},
	} {
		t.Run(c.name, func(t *testing.T) {
			inFolder(t, "a.pml", c.original, "b.pml", c.result, "c", c.proof)
			want(t, c.exit, c.said, "a.pml", "b.pml", "c")
		})
	}
}

func TestArgumentsAndLimits(t *testing.T) {
	inFolder(t, "a.pml", sample(t, "original.pml"), "b.pml", sample(t, "result.pml"), "c", sample(t, "version1.cert"))
	want(t, 0, "Usage", "-h")
	want(t, 2, "Usage", "a.pml", "b.pml")
	want(t, 2, "Usage", "-memory", "0", "a.pml", "b.pml", "c")
	want(t, 2, "missing", "a.pml", "b.pml", "missing")
	want(t, 2, "missing", "missing", "b.pml", "c")
}

func TestWhatChanoptWritesIsAccepted(t *testing.T) {
	original := sample(t, "original.pml")
	const hinted = "chan c = [1] of { bit };\nactive proctype P() { xs c; c!1 }\nactive proctype Q() { if :: atomic { c?_ } :: else -> assert(false) fi }\n"
	const traced = "chan c = [3] of { bit };\nactive proctype P() { c!1 }\nactive proctype Q() { c?_ }\ntrace { c!1; c?1 }\n"
	for _, c := range []struct{ command, model, other, said string }{
		{"suggest -o b.pml", original, "", "finishes"},
		{"suggest -o b.pml --property deadlock", original, "", `properties: +deadlock\nnot certified: +assertions\n`},
		{"suggest -o b.pml --hunt", original, "", "A PASS PROVES NOTHING"},
		{"suggest -o b.pml --fair --lossy", original, "", "only with pan -f.*only with spin -m"},
		{"suggest -o b.pml -DN=2 --ltl [](done<=N)", strings.Replace(original, "[4]", "[N]", 1), "", `original -D: +N=2\n.*original ltl: `},
		{"suggest -o b.pml", strings.Replace(original, "seen++", "printf(\"\xe9\") /* \xe9 */", 1), "", "accepted"},
		{"suggest -o b.pml", hinted, "", "without its xr and xs"},
		{"suggest -o b.pml", "init { skip }", "", "accepted"},
		{"suggest --write", original, original, "accepted"},
		{"compare b.pml", original, strings.Replace(original, "[4]", "[1]", 1), "reorder"},
		{"compare b.pml", original, strings.Replace(original, "jobs!next; next++", "atomic { jobs!next; next++ }", 1), "fuse"},
		{"compare b.pml --method verdict", original, strings.Replace(original, "[4]", "[0]", 1), "verdict"},
		{"compare b.pml --property deadlock", traced, strings.Replace(traced, "[3]", "[1]", 1), "fits"},
	} {
		t.Run(c.command, func(t *testing.T) {
			inFolder(t, "a.pml", c.model, "b.pml", c.other)
			words := strings.Fields(c.command + " --certificate c")
			input := map[bool]string{false: "a.pml", true: "b.pml"}[words[1] == "--write"]
			var said strings.Builder
			if exit := cli.Run(append([]string{words[0], input}, words[1:]...), nil, &said, &said); exit != 0 {
				t.Fatalf("exit code %d after\n%s", exit, &said)
			}
			want(t, 0, c.said, "a.pml", "b.pml", "c")
		})
	}
}

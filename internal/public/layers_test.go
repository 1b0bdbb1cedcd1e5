package public_test

import (
	"io/fs"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/dev/testenv"
)

// layers are the folders, from the bottom up. A package imports only from its own folder and those before it.
var layers = []string{
	"internal/base", "internal/spin", "internal/text", "internal/meaning", "internal/check", "internal/analysis", "internal/search", "internal/proof",
	"internal/reduction", "internal/engine",
	"parser", "internal/public", "ltl", "automata", "emulation", "suggest", "cmd", "internal/dev",
}

func TestImportsPointDown(t *testing.T) {
	const module = "github.com/chanopt/chanopt/"
	layer := func(path string) int {
		at := slices.IndexFunc(layers, func(folder string) bool { return strings.HasPrefix(path+"/", module+folder+"/") })
		if at < 0 {
			t.Errorf("%s is in no layer", path)
		}
		return at
	}
	list := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")
	list.Dir = testenv.Testdata("..")
	output, err := list.Output()
	if err != nil || len(output) == 0 {
		t.Fatal("no packages:", err)
	}
	for line := range strings.Lines(string(output)) {
		paths := strings.Fields(line)
		own := layer(paths[0])
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, module) && layer(imported) > own {
				t.Errorf("%s imports %s, of a layer above it", paths[0], imported)
			}
		}
	}
}

// The checker shares the parser and the semantics with the provers, and they share the format with it.
func TestTheCheckerAndTheProversAreApart(t *testing.T) {
	for program, pattern := range map[string]string{
		"./cmd/chanopt-check": `^(cmd/chanopt-check|internal/(base|text|meaning|check)(/.*)?)$`,
		"./cmd/chanopt":       `^internal/check/certificate$|^[^i]|^internal/[^c]`,
	} {
		list := exec.CommandContext(t.Context(), "go", "list", "-deps", program)
		list.Dir = testenv.Testdata("..")
		output, err := list.Output()
		if err != nil || !strings.Contains(string(output), "internal/check/certificate") {
			t.Fatal("no packages:", err)
		}
		allowed := regexp.MustCompile(pattern)
		for _, path := range strings.Fields(string(output)) {
			if own, is := strings.CutPrefix(path, "github.com/chanopt/chanopt/"); is && !allowed.MatchString(own) {
				t.Errorf("%s depends on %s", program, own)
			}
		}
	}
}

func TestInternalHasFewFolders(t *testing.T) {
	folders, err := os.ReadDir(testenv.Testdata("..", "internal"))
	if err != nil || len(folders) > 12 {
		t.Errorf("internal has %d folders, where 12 are allowed: %v", len(folders), err)
	}
}

// The programs may name the prover's types, but ask emulation for a proof.
func TestProgramsProveThroughEmulation(t *testing.T) {
	entry := regexp.MustCompile(`\bprove\.(Compare|NewSession)\w*\(`)
	programs := os.DirFS(testenv.Testdata("..", "cmd"))
	err := fs.WalkDir(programs, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") {
			return err
		}
		text, err := fs.ReadFile(programs, path)
		if call := entry.Find(text); call != nil {
			t.Errorf("cmd/%s calls %s...)", path, call)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

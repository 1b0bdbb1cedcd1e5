// Package testenv finds what tests need from outside their own package: programs, the
// project's models, and folders of other people's models.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Need skips the test unless every program is on the PATH. Where CHANOPT_REQUIRE_TOOLS
// is set, as in CI, a missing program fails it instead.
func Need(t testing.TB, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err == nil {
			continue
		}
		if os.Getenv("CHANOPT_REQUIRE_TOOLS") != "" {
			t.Fatalf("%s is not on the PATH", program)
		}
		t.Skipf("skipped: this test needs %s on the PATH", program)
	}
}

// NeedSpin is Need for Spin and the C compiler that builds its verifiers.
func NeedSpin(t testing.TB) {
	t.Helper()
	Need(t, "spin", "gcc")
}

// Folder returns the folder that the environment variable names, and skips the test if it is unset.
func Folder(t testing.TB, variable string) string {
	t.Helper()
	folder := os.Getenv(variable)
	if folder == "" {
		t.Skipf("skipped: %s names no folder of models", variable)
	}
	return folder
}

// Corpus returns the paths of the models listed in models.tsv of the folder CHANOPT_CORPUS.
func Corpus(t testing.TB) []string {
	t.Helper()
	folder := Folder(t, "CHANOPT_CORPUS")
	var paths []string
	for _, row := range Table(t, filepath.Join(folder, "models.tsv")) {
		paths = append(paths, filepath.Join(folder, row["model"]))
	}
	return paths
}

// CorpusSample is for a costly test: every fourth model of the Corpus, or all if CHANOPT_WHOLE_CORPUS is set.
func CorpusSample(t testing.TB) (paths []string) {
	t.Helper()
	for i, path := range Corpus(t) {
		if i%4 == 0 || os.Getenv("CHANOPT_WHOLE_CORPUS") != "" {
			paths = append(paths, path)
		}
	}
	return paths
}

// Testdata returns a path below the project's top-level testdata folder.
func Testdata(elements ...string) string {
	return filepath.Join(append([]string{root, "testdata"}, elements...)...)
}

// root is the module's folder, above the one in which a test starts. A source path would not survive -trimpath.
var root = func() string {
	dir, _ := os.Getwd()
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}()

// Table reads a tab-separated file with a header line, as one map from column to cell per row.
func Table(t testing.TB, path string) []map[string]string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(strings.TrimRight(string(text), "\n"), "\n")
	columns := strings.Split(lines[0], "\t")
	var rows []map[string]string
	for _, line := range lines[1:] {
		row := map[string]string{}
		for i, cell := range strings.Split(line, "\t") {
			row[columns[i]] = cell
		}
		rows = append(rows, row)
	}
	return rows
}

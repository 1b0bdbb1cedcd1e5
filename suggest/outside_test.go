package suggest_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func goCommand(t *testing.T, folder string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "go", args...)
	var errors strings.Builder
	command.Dir, command.Stderr = folder, &errors
	command.Env = append(os.Environ(), "GOWORK=off", "GOPROXY=off")
	output, err := command.Output()
	if err != nil {
		t.Fatalf("go %s: %v\n%s", args[0], err, &errors)
	}
	return string(output)
}

func TestProgramInAnotherModule(t *testing.T) {
	root, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	files := map[string][]byte{"jobs.pml": []byte(text)}
	for _, path := range []string{"../go.mod", "../go.sum", "testdata/outside/main.go"} {
		if files[filepath.Base(path)], err = os.ReadFile(path); err != nil {
			t.Fatal(err)
		}
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(folder, name), content, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	const module = "github.com/chanopt/chanopt"
	goCommand(t, folder, "mod", "edit", "-module=example.com/outside", "-require="+module+"@v0.0.0", "-replace="+module+"="+root)
	if got := goCommand(t, folder, "run", ".", "jobs.pml", "small.pml"); got != "1 preserved\n" {
		t.Errorf("the program printed %q", got)
	}
}

func TestPublicPackagesDoNotLoadGraphviz(t *testing.T) {
	imports := goCommand(t, "..", "list", "-deps", "./parser", "./automata", "./emulation", "./suggest", "./ltl")
	if strings.Contains(imports, "graphviz") || !strings.Contains(imports, "participle") {
		t.Errorf("the public packages import:\n%s", imports)
	}
}

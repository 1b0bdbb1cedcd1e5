package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/dev/testenv"
)

var consoleBlock = regexp.MustCompile("(?s)```console\n(.*?)```")

// shown is a command of the manual, and the lines that stand under it.
type shown struct {
	command string
	output  []string
}

func shownIn(t *testing.T, page string) []shown {
	t.Helper()
	text, err := os.ReadFile(testenv.Testdata("..", page))
	if err != nil {
		t.Fatal(err)
	}
	var all []shown
	for _, block := range consoleBlock.FindAllStringSubmatch(strings.ReplaceAll(string(text), "\r\n", "\n"), -1) {
		for line := range strings.Lines(block[1]) {
			if command, isCommand := strings.CutPrefix(line, "$ "); isCommand {
				all = append(all, shown{command: command})
			} else if line != "...\n" {
				all[len(all)-1].output = append(all[len(all)-1].output, line)
			}
		}
	}
	if len(all) == 0 {
		t.Fatalf("%s shows no command", page)
	}
	return all
}

// TestManual runs what the README and the walk-through show, and looks for each line that they quote, in order.
func TestManual(t *testing.T) {
	testenv.Need(t, "sh")
	for _, page := range []string{"README.md", "docs/walkthrough.md"} {
		t.Run(page, func(t *testing.T) {
			folder := t.TempDir()
			if err := os.CopyFS(filepath.Join(folder, "testdata", "models"), os.DirFS(testenv.Testdata("models"))); err != nil {
				t.Fatal(err)
			}
			for _, s := range shownIn(t, page) {
				if strings.HasPrefix(s.command, "spin ") || strings.Contains(s.command, ".trail") {
					t.Run("spin", func(t *testing.T) { testenv.NeedSpin(t); s.check(t, folder) })
				} else {
					s.check(t, folder)
				}
			}
		})
	}
}

func (s shown) check(t *testing.T, folder string) {
	t.Helper()
	// TestMain has put this binary on the PATH as chanopt.
	run := exec.CommandContext(t.Context(), "sh", "-c", strings.Replace(s.command, "go run ./cmd/chanopt", "chanopt", 1))
	run.Dir = folder
	output, err := run.CombinedOutput()
	if run.ProcessState == nil || run.ProcessState.ExitCode() > 1 {
		t.Fatalf("%s: %v\n%s", s.command, err, output)
	}
	rest := string(output)
	for _, line := range s.output {
		var found bool
		if _, rest, found = strings.Cut(rest, line); !found {
			t.Fatalf("%s does not print %q, but\n%s", s.command, line, output)
		}
	}
}

package main

import (
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chanopt/chanopt/internal/dev/testenv"
)

// counterStates is what Spin stores of the search, without its optimisations.
const counterStates = 241927

func storedCounter(folder string, more ...string) *exec.Cmd {
	return exec.Command("chanopt", slices.Concat([]string{
		"verify", testenv.Testdata("models", "large", "counter.pml"), "-DN=4", "-DTIMES=5", "--property", "deadlock", "--no-reduce",
		"--json", "--timeout", "0", "--store", folder,
	}, more)...)
}

func finishCounter(t *testing.T, folder string) {
	t.Helper()
	output, err := storedCounter(folder).Output()
	var answer struct{ Properties []struct{ States int } }
	if err != nil || json.Unmarshal(output, &answer) != nil || answer.Properties[0].States != counterStates {
		t.Errorf("%v: %s", err, output)
	}
	if left, _ := os.ReadDir(folder); len(left) != 2 {
		t.Errorf("the folder still has %v", left)
	}
}

func TestAStoredSearchOutlivesItsProcess(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("there is no interrupt to send")
	}
	folder := t.TempDir()
	for i, signal := range []os.Signal{os.Kill, os.Interrupt, os.Kill} {
		old, _ := filepath.Glob(filepath.Join(folder, "chanopt-*"))
		search := storedCounter(folder, "--jobs", []string{"1", "2", "3"}[i], "--max-memory", []string{"1GiB", "48MiB", "64MiB"}[i])
		output, err := search.StdoutPipe()
		if err != nil || search.Start() != nil {
			t.Fatal("it does not start")
		}
		printed := make(chan []byte, 1)
		go func() { text, _ := io.ReadAll(output); printed <- text }()
		// It is stopped once it has made some files.
		for made := 0; made < 6 && len(printed) == 0; time.Sleep(2 * time.Millisecond) {
			now, _ := filepath.Glob(filepath.Join(folder, "chanopt-*"))
			made = len(slices.DeleteFunc(now, func(name string) bool { return slices.Contains(old, name) }))
		}
		_ = search.Process.Signal(signal) // it may just have ended
		text := string(<-printed)
		if _ = search.Wait(); search.ProcessState.ExitCode() == 3 && !strings.Contains(text, "interrupted; the same command goes on") {
			t.Errorf("after Ctrl-C: %s", text)
		}
	}
	finishCounter(t, folder)
}

// A limit on the size of files fails a write in the middle, as a full disk does.
func TestAFullDiskIsAnErrorAndLosesNothing(t *testing.T) {
	testenv.Need(t, "sh")
	folder := t.TempDir()
	search := exec.Command("sh", append([]string{"-c", `ulimit -f 200; exec "$@"`, "-"}, storedCounter(folder).Args...)...)
	output, _ := search.CombinedOutput()
	if text := string(output); search.ProcessState.ExitCode() != 2 || !strings.Contains(text, "file too large; mend that") || strings.Contains(text, "verdict") {
		t.Errorf("status %d: %s", search.ProcessState.ExitCode(), text)
	}
	finishCounter(t, folder)
}

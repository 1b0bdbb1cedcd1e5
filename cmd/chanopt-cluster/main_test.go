package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/chanopt/chanopt/cmd/internal/cli"
	"github.com/chanopt/chanopt/internal/dev/rig"
	"github.com/chanopt/chanopt/internal/dev/testenv"
)

// The test binary is also the program. It cuts even a small level into several tasks.
func TestMain(m *testing.M) {
	grain = 1 << 11
	testscript.Main(m, map[string]func(){"chanopt-cluster": main})
}

func TestChanoptDoesNotLinkTemporal(t *testing.T) {
	packages, err := exec.Command("go", "list", "-deps", "../chanopt").Output()
	if err != nil || bytes.Contains(packages, []byte("go.temporal.io")) || bytes.Contains(packages, []byte("grpc")) {
		t.Errorf("%v: %s", err, packages)
	}
}

func run(command *exec.Cmd) (status int, stdout, stderr string) {
	var out, complaints strings.Builder
	command.Stdout, command.Stderr = &out, &complaints
	_ = command.Run() // the status tells
	return command.ProcessState.ExitCode(), out.String(), complaints.String()
}

func large(name string) string { return testenv.Testdata("models", "large", name+".pml") }

// None of these gets as far as a server.
func TestBadUsage(t *testing.T) {
	const address = "--address=127.0.0.1:0"
	model, folder := large("counter"), "--store="+t.TempDir()
	for want, args := range map[string][]string{
		"name the Temporal server with --address": {"worker", folder},
		"name a folder with --store":              {"verify", model, address},
		"a file is missing: chanopt-cluster ver":  {"verify", address, folder},
		"--worker-timeout must be at least 1s":    {"verify", model, address, folder, "--worker-timeout=0"},
	} {
		if status, _, stderr := run(rig.Command(t.Context(), "chanopt-cluster", args...)); status != 2 || !strings.Contains(stderr, want) {
			t.Errorf("%v: status %d: %s", args, status, stderr)
		}
	}
}

// address is that of the server which CHANOPT_TEMPORAL names, or else of the test's own.
func address(t *testing.T) string {
	if named := os.Getenv("CHANOPT_TEMPORAL"); named != "" {
		return named
	}
	return startServer(t, "").Address
}

func startServer(t *testing.T, database string) *rig.Server {
	t.Helper()
	testenv.Need(t, "temporal")
	server := &rig.Server{Database: database}
	if err := server.Start(t.Context()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { rig.Kill(server.Cmd) })
	return server
}

func startWorker(t *testing.T, c rig.Cluster) *exec.Cmd {
	t.Helper()
	w, err := c.Worker(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { rig.Kill(w) })
	return w
}

func TestAClusterAnswersAsVerifyDoes(t *testing.T) {
	c := rig.Cluster{Address: address(t), Folder: filepath.Join(t.TempDir(), "states")}
	if status, stdout, stderr := run(c.Verify(t.Context(), large("clock"), "--timeout=1s")); status != 3 || !strings.Contains(stdout, "the same command goes on") {
		t.Errorf("with no worker, status %d: %s%s", status, stdout, stderr)
	}
	worker := startWorker(t, c)
	for _, args := range [][]string{
		{large("philosophers"), "-DN=3", "--fair", "--ltl", "[] <> !taken[1]"},
		{large("counter"), "-DRACE", "-DN=2", "--search=bfs"},
		{testenv.Testdata("models", "paper", "two-shared.pml"), "--lossy", "--property=deadlock"},
	} {
		var want strings.Builder
		wanted := cli.Run(slices.Concat([]string{"verify", "--store", t.TempDir()}, args), nil, &want, &want)
		if err := os.RemoveAll(c.Folder); err != nil {
			t.Fatal(err)
		}
		if status, stdout, stderr := run(c.Verify(t.Context(), args...)); status != wanted || stdout != want.String() {
			t.Errorf("status %d: %s%s\nwant %d: %s", status, stdout, stderr, wanted, &want)
		}
	}
	if err := worker.Process.Signal(os.Interrupt); err == nil && worker.Wait() != nil {
		t.Errorf("after Ctrl-C the worker has status %d", worker.ProcessState.ExitCode())
	}
}

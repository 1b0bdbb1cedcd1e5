package cli

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOutputMayNotBeTheFileOnStandardInput(t *testing.T) {
	for command, text := range map[string]string{"suggest": "init { skip }\n", "mpi": "P0 = Barrier\n"} {
		path := filepath.Join(t.TempDir(), "model")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		stdin, err := os.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		var complaint strings.Builder
		exit := Run([]string{command, "-", "-o", path}, stdin, io.Discard, &complaint)
		stdin.Close()
		if after, _ := os.ReadFile(path); exit != int(statusBadInput) || !strings.Contains(complaint.String(), "would overwrite") || string(after) != text {
			t.Errorf("%s: status %d, %q; the file holds %q", command, exit, &complaint, after)
		}
	}
}

func TestTwoOutputsMayNotBeOneFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	var complaint strings.Builder
	exit := Run([]string{"suggest", "-", "-o", path, "--report", path}, strings.NewReader("init { skip }"), io.Discard, &complaint)
	if exit != int(statusBadInput) || !strings.Contains(complaint.String(), "two outputs") {
		t.Errorf("status %d, %q", exit, &complaint)
	}
}

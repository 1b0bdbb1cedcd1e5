package fuzz

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/spin"
)

const (
	modelFile   = "model.pml"
	writtenFile = "written.pml"

	budget   = 3 * time.Second // chanopt's --timeout
	patience = time.Minute     // after which it hangs
)

// answer is what is read of the JSON of suggest and of verify.
type answer struct {
	Alterations []alteration
	Properties  []struct {
		Name, Result, Reason string
		Verdict              spin.Verdict
		ViolationsAreReal    bool `json:"violations_are_real"`
	}
	Warnings []struct{ Message string }
	Diff     string
	stderr   string
}

type alteration struct {
	Kind, Warning string
	RemovesHint   bool `json:"removes_hint"`
}

// claimed returns the properties that suggest makes a promise about.
func (a *answer) claimed() (names []string) {
	for _, p := range a.Properties {
		if p.Result == "preserved" || p.ViolationsAreReal {
			names = append(names, p.Name)
		}
	}
	return names
}

func (a *answer) warnsOfHint() bool {
	for _, alteration := range a.Alterations {
		if alteration.RemovesHint && alteration.Warning != "" {
			return true
		}
	}
	return false
}

func (a *answer) warnsOfOlderSpin() bool {
	return slices.ContainsFunc(a.Warnings, func(w struct{ Message string }) bool { return strings.Contains(w.Message, model.Older.String()) })
}

// chanopt runs a command on the model. It returns nil after a refusal or a fault.
func (t *trial) chanopt(ctx context.Context, command string, flags ...string) (*answer, error) {
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	args := slices.Concat([]string{command, modelFile}, flags)
	cmd := exec.CommandContext(limited, t.judge.Chanopt, append(args, "--json", "--jobs=1", "--max-memory=512MiB", fmt.Sprint("--timeout=", budget))...)
	var stdout, stderr bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = t.dir, &stdout, &stderr, time.Second
	began := time.Now()
	err := cmd.Run()
	t.Counts.add("seconds: chanopt "+command, time.Since(began).Seconds())
	if exit := (*exec.ExitError)(nil); ctx.Err() != nil || err != nil && !errors.As(err, &exit) {
		return nil, errors.Join(ctx.Err(), err)
	}
	a := answer{stderr: stderr.String()}
	switch status := cmd.ProcessState.ExitCode(); {
	case limited.Err() != nil:
		t.fault(command+" hangs", "for %v", patience)
	case status < 0 || status > 3 || strings.Contains(stderr.String(), "bug in chanopt"):
		t.fault(command+" crashes", "status %d: %.600s", status, &stderr)
	case status == 2 && !strings.Contains(a.stderr, certificateFile): // without that, the answer still stands
		t.Counts.add("refused by: "+command, 1)
	case json.Unmarshal(stdout.Bytes(), &a) != nil:
		t.fault(command+" prints no JSON", "%.200s", &stdout)
	default:
		return &a, nil
	}
	return nil, nil
}

// written returns the path of what suggest has made of the model, or "" after a fault.
func (t *trial) written(ctx context.Context, a *answer) string {
	path := filepath.Join(t.dir, modelFile)
	switch t.Output {
	case "":
		path = filepath.Join(t.dir, writtenFile)
	case "--diff":
		patch := exec.CommandContext(ctx, "patch", "-f", "-s", "-p0", modelFile)
		patch.Dir, patch.Stdin = t.dir, strings.NewReader(a.Diff)
		if output, err := patch.CombinedOutput(); err != nil {
			t.fault("the diff does not apply", "%v: %s", err, output)
			return ""
		}
	}
	text, err := os.ReadFile(path)
	if t.Written = string(text); err != nil || t.Written == t.Text {
		t.fault("nothing is written", "though alterations are reported")
		return ""
	}
	return path
}

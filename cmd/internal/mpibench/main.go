// Mpibench measures chanopt on the MPI benchmark of Hong, Chen, Yu and Wang, which is unpacked in the
// folder CHANOPT_MPI. It uses one core. Its exit status is 1 if a verdict is wrong or missing.
// The tools speed and gains take its Promela files as they take any others.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/chanopt/chanopt/internal/spin"
)

// bench is one run of the tool.
type bench struct {
	cases   []benchCase
	timeout time.Duration
	sample  int
	faults  int
}

// benchCase is a model of the benchmark. Path lacks the extension: .txt or .pml.
type benchCase struct{ path, name string }

// label returns the verdict that the authors give.
func (c benchCase) label() spin.Verdict {
	if strings.HasSuffix(c.name, "_False") {
		return spin.Fails
	}
	return spin.Holds
}

var parts = map[string]func(*bench, context.Context) error{
	"verify": (*bench).verify,
	"mpi":    (*bench).mpi,
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "mpibench:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	var b bench
	only := flag.String("only", "verify,mpi", "the parts to run")
	match := flag.String("match", "", "use only the models whose folder and name match this `expression`")
	flag.DurationVar(&b.timeout, "timeout", 30*time.Second, "the budget of one search")
	flag.IntVar(&b.sample, "sample", 40, "how many of the models Spin is timed on")
	flag.Parse()
	if b.cases, err = findCases(os.Getenv("CHANOPT_MPI")); err != nil {
		return err
	}
	wanted, err := regexp.Compile(*match)
	if err != nil {
		return err
	}
	b.cases = slices.DeleteFunc(b.cases, func(c benchCase) bool { return !wanted.MatchString(c.name) })
	runtime.GOMAXPROCS(1)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	for name := range strings.SplitSeq(*only, ",") {
		part, known := parts[name]
		if !known {
			return fmt.Errorf("there is no part %q", name)
		}
		if err := part(&b, ctx); err != nil {
			return err
		}
	}
	if b.faults > 0 {
		return fmt.Errorf("%d verdicts are wrong or missing", b.faults)
	}
	return nil
}

func findCases(folder string) ([]benchCase, error) {
	var cases []benchCase
	if folder == "" {
		return nil, errors.New("set CHANOPT_MPI to the folder of the benchmark")
	}
	err := filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		if stem, ok := strings.CutSuffix(path, ".pml"); ok {
			cases = append(cases, benchCase{stem, filepath.Base(filepath.Dir(stem)) + "/" + filepath.Base(stem)})
		}
		return err
	})
	if err == nil && len(cases) == 0 {
		err = fmt.Errorf("there is no .pml file in %s", folder)
	}
	return cases, err
}

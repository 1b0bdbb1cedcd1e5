package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"github.com/chanopt/chanopt/cmd/internal/cli"
	"github.com/chanopt/chanopt/internal/spin"
)

// answer is what is read of the JSON for one file.
type answer struct {
	Error      string
	Properties []struct {
		Verdict spin.Verdict
		States  int64
	}
}

// command runs chanopt once, on the file with an extension of every case. It returns the
// cases whose verdict is not their label, and how long it took.
func (b *bench) command(extension string, args ...string) (differing []string, took time.Duration, err error) {
	all := slices.Concat(args, []string{"--json", "--jobs=1", fmt.Sprint("--timeout=", b.timeout)})
	for _, c := range b.cases {
		all = append(all, c.path+extension)
	}
	var printed bytes.Buffer
	began := time.Now()
	cli.Run(all, nil, &printed, os.Stderr)
	took = time.Since(began)
	var batch struct{ Files []answer }
	if err := json.Unmarshal(printed.Bytes(), &batch); err != nil || len(batch.Files) != len(b.cases) {
		return nil, 0, fmt.Errorf("chanopt %s gives no answer for each of several models", args[0])
	}
	var states []int64
	for i, a := range batch.Files {
		if len(a.Properties) == 0 {
			return nil, 0, fmt.Errorf("%s: %s", b.cases[i].name, a.Error)
		}
		p := a.Properties[0]
		if states = append(states, p.States); p.Verdict != b.cases[i].label() {
			differing = append(differing, fmt.Sprint(b.cases[i].name, " ", p.Verdict))
		}
	}
	slices.Sort(states)
	fmt.Printf("%v: %d models in %.1f s, with a median of %d states and at most %d; %d differ from their label %v\n",
		args, len(states), took.Seconds(), states[len(states)/2], states[len(states)-1], len(differing), differing)
	return differing, took, nil
}

func (b *bench) verify(context.Context) error {
	differing, _, err := b.command(".pml", "verify", "--property=deadlock", "--coverage=false")
	b.faults += len(differing)
	return err
}

// mpi holds the labels against infinite buffering, which the authors' Promela has.
func (b *bench) mpi(ctx context.Context) error {
	differing, ours, err := b.command(".txt", "mpi", "--buffering=infinite")
	if b.faults += len(differing); err != nil {
		return err
	}
	if _, _, err := b.command(".txt", "mpi", "--buffering=any"); err != nil {
		return err
	}
	sample := rand.New(rand.NewPCG(1, 1)).Perm(len(b.cases))[:min(b.sample, len(b.cases))]
	for _, level := range []int{0, 1} { // spin -run compiles with -O
		var theirs time.Duration
		for _, i := range sample {
			c := b.cases[i]
			results, err := spin.Verify(ctx, spin.Model{Path: c.path + ".pml"}, spin.Options{Optimisation: level, Timeout: b.timeout}, spin.Deadlock)
			if err != nil {
				return err
			}
			r := results[0]
			if theirs += r.Generate + r.Compile + r.Run; r.Verdict != c.label() {
				fmt.Printf("%s: Spin says %s: %s\n", c.name, r.Verdict, r.Error)
			}
		}
		each := theirs.Seconds() / float64(len(sample))
		fmt.Printf("Spin with gcc -O%d, on %d of them: %.2f s each, %.0f times that of mpi\n", level, len(sample), each, each*float64(len(b.cases))/ours.Seconds())
	}
	return nil
}

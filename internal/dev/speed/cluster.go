package speed

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/chanopt/chanopt/internal/dev/rig"
	"github.com/chanopt/chanopt/internal/spin"
)

// answer is what a program has said of one property, and how long that took.
type answer struct {
	Verdict string
	States  int64
	Store   struct{ Levels int64 }
	took    time.Duration
}

// ways runs the programs on the PATH.
type ways struct {
	scratch string
	server  rig.Server
}

func withWays(ctx context.Context, measure func(*ways) error) (err error) {
	w := &ways{}
	if w.scratch, err = os.MkdirTemp("", "chanopt-speed"); err != nil {
		return err
	}
	defer os.RemoveAll(w.scratch)
	if err := w.server.Start(ctx); err != nil {
		return err
	}
	defer rig.Kill(w.server.Cmd)
	return measure(w)
}

// verify searches in a new folder: with so many one-core workers, or with none by verify --store.
func (w *ways) verify(ctx context.Context, workers int, s Subject, flags ...string) (answer, error) {
	c := rig.Cluster{Address: w.server.Address, Folder: filepath.Join(w.scratch, "states")}
	defer os.RemoveAll(c.Folder)
	args := append([]string{s.Path, "--json", "--coverage=false", "--property", s.Property}, flags...)
	for _, d := range s.Defines {
		args = append(args, "-D"+d)
	}
	search := exec.CommandContext(ctx, "chanopt", append([]string{"verify", "--timeout", "0", "--store", c.Folder}, args...)...)
	for range workers {
		worker, err := c.Worker(ctx)
		if err != nil {
			return answer{}, err
		}
		defer rig.Kill(worker)
		search = c.Verify(ctx, args...)
	}
	var complaints strings.Builder
	search.Stderr = &complaints
	began := time.Now()
	output, err := search.Output()
	var printed struct{ Properties []answer }
	if json.Unmarshal(output, &printed) != nil {
		return answer{}, fmt.Errorf("%v: %w: %s", s, err, &complaints)
	}
	printed.Properties[0].took = time.Since(began)
	return printed.Properties[0], nil
}

// Workers compares one and two one-core workers with verify --store on every core, without reduction.
func (b *Bench) Workers(ctx context.Context, subjects []Subject) error {
	return withWays(ctx, func(w *ways) (err error) {
		t := newTable(b.Out, "Workers", "model", "states", "levels", "--store, s", "one worker, s", "two, s", "one over two", "two over --store")
		for _, s := range subjects {
			var with [3]answer
			for workers := range with {
				if with[workers], err = w.verify(ctx, workers, s, "--no-reduce"); err != nil {
					return err
				}
				if with[workers].States != with[0].States {
					return fmt.Errorf("%v: the counts differ: %+v", s, with)
				}
			}
			t.row(text(s.String()), count(with[0].States), count(with[0].Store.Levels), seconds(with[0].took), seconds(with[1].took), seconds(with[2].took),
				ratio(with[1].took, with[2].took), ratio(with[2].took, with[0].took))
		}
		t.finish()
		return nil
	})
}

// Agreement holds verify --store and two workers against Spin without its optimisations: the verdicts
// with reduction and without, and the unreduced count of a search for deadlock that finds none.
func (b *Bench) Agreement(ctx context.Context, subjects []Subject) error {
	return withWays(ctx, func(w *ways) error {
		t := newTable(b.Out, "On disk and on a cluster", "model", "verdict", "Spin, states", "--store", "reduced", "cluster", "reduced")
		for _, s := range subjects {
			results, err := spin.Verify(ctx, s.spinModel(), spin.Options{NoReduce: true, Plain: true, Timeout: b.Timeout, MemoryMB: b.MemoryMB}, s.Property)
			if err != nil {
				return err
			}
			want := results[0]
			row := []cell{text(s.String()), text(string(want.Verdict)), count(want.States)}
			for i := range 4 {
				reduces := i%2 == 1
				got, err := w.verify(ctx, i/2*2, s, fmt.Sprint("--no-reduce=", !reduces))
				counted := !reduces && s.Property == spin.Deadlock && want.Verdict == spin.Holds
				if err != nil || got.Verdict != string(want.Verdict) || counted && got.States != want.States {
					return cmp.Or(err, fmt.Errorf("%v: way %d gives %+v, and Spin %s with %d states", s, i, got, want.Verdict, want.States))
				}
				row = append(row, count(got.States))
			}
			t.row(row...)
		}
		return nil
	})
}

// Long returns a search of more than a minute, and one with thousands of levels.
func Long(testdata string) []Subject {
	return listed(testdata, "large/counter deadlock N=6 TIMES=4", "large/clock deadlock N=8 TICKS=8000")
}

// Small returns properties of all the project's models, at sizes that take Spin a moment.
func Small(testdata string) []Subject {
	var lines []string
	for _, model := range [][3]string{
		{"families/broadcast", "stays_set", "N=1"}, {"families/commit", "decides", "N=4"}, {"families/halo", "all_finish", "N=4"},
		{"families/inbox", "bounded", "N=2"}, {"families/lock", "exclusion", "N=3"}, {"families/pipeline", "arrives", "N=1"},
		{"hard/ballot", "final", "N=2"}, {"hard/calls", "bounded", "N=2"}, {"hard/pool", "bounded", "N=3"}, {"hard/tally", "stays", "N=2"},
		{"symmetric/cache", "drains", "N=2"}, {"symmetric/clients", "served", "N=3"}, {"symmetric/queuelock", "rests", "N=3"}, {"symmetric/ring", "quiet", "N=3"},
		{"paper/two-dedicated", "user0_receive"}, {"paper/two-shared", "never_both_receive"}, {"paper/three-dedicated", "assertions"}, {"paper/three-shared", "assertions"},
		{"large/counter", "assertions", "N=4 TIMES=5"}, {"large/counter", "assertions", "N=2 TIMES=4 RACE"}, {"large/clock", "assertions", "N=2"},
		{"large/philosophers", "never_starves", "N=10"}, {"large/philosophers", "holds_a_fork", "N=6 GREEDY"},
	} {
		lines = append(lines, model[0]+" deadlock "+model[2], strings.Join(model[:], " "))
	}
	return listed(testdata, lines...)
}

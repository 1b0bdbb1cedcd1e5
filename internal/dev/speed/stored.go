package speed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/search/levels"
	"github.com/chanopt/chanopt/internal/search/verify"
)

// Disk compares a whole unreduced search in memory with one in a folder that has a tenth of that
// memory, and the latter with its first tenth. All use every core.
func (b *Bench) Disk(ctx context.Context, subjects []Subject) error {
	t := newTable(b.Out, "On disk, with a tenth of the memory",
		"model", "states", "levels", "in memory, MiB", "in memory, states/s", "rate on disk", "bytes a state on disk", "time for ten times the states")
	for _, s := range subjects {
		whole, quick, err := b.check(ctx, s, unreduced(0, 0))
		if err = cmp.Or(err, whole.Err); err != nil {
			return fmt.Errorf("%v: %w", s, err)
		}
		little := budget.WithMemory(ctx, whole.Bytes/10)
		stored, slow, err := b.checkStored(little, s, 0)
		if err = cmp.Or(err, stored.Err); err != nil || stored.States != whole.States {
			return errors.Join(fmt.Errorf("%v: %d states on disk, and %d in memory", s, stored.States, whole.States), err)
		}
		start, brief, err := b.checkStored(little, s, whole.States/10)
		if err != nil {
			return err
		}
		t.row(text(s.String()), count(whole.States), count(int64(stored.Stored.Levels)), count(whole.Bytes>>20),
			text(number(float64(whole.States)/quick.Seconds())), ratio(quick, slow), ratio(stored.Stored.Bytes, stored.States),
			ratio(10*slow.Seconds()/float64(stored.States), brief.Seconds()/float64(start.States)))
	}
	t.finish()
	return nil
}

func (b *Bench) checkStored(ctx context.Context, s Subject, states int64) (verify.Result, time.Duration, error) {
	path, err := os.MkdirTemp("", "chanopt-speed")
	if err != nil {
		return verify.Result{}, 0, err
	}
	defer os.RemoveAll(path)
	folder, err := levels.Open(path, nil)
	if err != nil {
		return verify.Result{}, 0, err
	}
	o := unreduced(0, states)
	o.Store = &verify.Store{Folder: folder}
	r, took, err := b.check(ctx, s, o)
	return r, took, cmp.Or(folder.Close(), err)
}

// listed makes subjects of lines such as "families/halo deadlock N=6", with a path below testdata/models.
func listed(testdata string, lines ...string) (subjects []Subject) {
	for _, line := range lines {
		fields := strings.Fields(line)
		subjects = append(subjects, Subject{filepath.Join(testdata, "models", fields[0]+".pml"), fields[2:], fields[1]})
	}
	return subjects
}

// Millions returns searches of some millions of states.
func Millions(testdata string) []Subject {
	return listed(testdata, "families/commit deadlock N=6", "families/halo deadlock N=6", "families/pipeline deadlock N=2",
		"large/counter deadlock N=5 TIMES=5", "large/philosophers deadlock N=13", "large/clock deadlock N=8 TICKS=8000")
}

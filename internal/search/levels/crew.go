package levels

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/search/sorted"
)

// Crew does the tasks of searches.
type Crew interface {
	// Size returns how many tasks it does at once, and the fewest messages that are worth a task.
	Size(ctx context.Context, job Job) (hands int, grain int64)
	// Do calls done, from the caller's goroutine, at most once for each task, and for all unless there is an error.
	Do(ctx context.Context, job Job, tasks []Task, done func(task int, r Result)) error
}

// Job is what the tasks of one search have in common.
type Job struct {
	Dir    sorted.Dir
	Recipe func() ([]byte, error)
	Probe  uint64
}

// local is the Crew of one search in this process.
type local struct {
	workers []*Worker // made when they are first needed
	hire    func() *Worker
}

func newLocal(ctx context.Context, dir sorted.Dir, g Graph, account *budget.Account, jobs int) *local {
	jobs, memory := Share(ctx, jobs)
	return &local{make([]*Worker, jobs), func() *Worker { return NewWorker(ctx, dir, g, account, memory) }}
}

func (l *local) Size(context.Context, Job) (int, int64) { return len(l.workers), 1 << 13 }

func (l *local) Do(ctx context.Context, _ Job, tasks []Task, done func(int, Result)) error {
	type report struct {
		task int
		Result
	}
	working, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	reports := make(chan report, len(tasks))
	var next atomic.Int64
	var hands sync.WaitGroup
	for hand := range min(len(l.workers), len(tasks)) {
		hands.Go(func() {
			if l.workers[hand] == nil {
				l.workers[hand] = l.hire()
			}
			for i := int(next.Add(1) - 1); i < len(tasks) && working.Err() == nil; i = int(next.Add(1) - 1) {
				if r, err := l.workers[hand].Do(working, tasks[i]); err != nil {
					stop(err)
				} else {
					reports <- report{i, r}
				}
			}
		})
	}
	go func() { hands.Wait(); close(reports) }()
	for r := range reports {
		done(r.task, r.Result)
	}
	return context.Cause(working)
}

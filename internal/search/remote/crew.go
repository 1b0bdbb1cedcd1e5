package remote

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"github.com/chanopt/chanopt/internal/search/levels"
	"github.com/chanopt/chanopt/internal/search/sorted"
)

// Crew is the levels.Crew of the workers of one folder.
type Crew struct {
	Server   Server
	Patience time.Duration
	// Say tells the user why nothing happens. It is called from any goroutine.
	Say func(string)

	recipe []byte // the last, which lies in the folder until that is closed
	blob   sorted.Blob
}

// longSilence is more than twice as long as a task takes.
const longSilence = 5 * time.Second

// Size implements levels.Crew.
func (c *Crew) Size(ctx context.Context, job levels.Job) (int, int64) {
	return c.Server.Size(ctx, queueOf(job.Dir))
}

// Do implements levels.Crew.
func (c *Crew) Do(ctx context.Context, job levels.Job, tasks []levels.Task, done func(int, levels.Result)) error {
	recipe, err := job.Recipe()
	if err == nil && !bytes.Equal(recipe, c.recipe) {
		c.blob, err = job.Dir.Put(recipe)
	}
	if err != nil {
		return err
	}
	c.recipe = recipe
	b := Batch{Queue: queueOf(job.Dir), Patience: c.Patience, Graph: Graph{c.blob, job.Probe}}
	defer func() {
		for _, task := range b.Tasks {
			job.Dir.Remove(task.Name)
		}
	}()
	for _, t := range tasks {
		task, err := put(job.Dir, t)
		if err != nil {
			return err
		}
		b.Tasks = append(b.Tasks, task)
	}
	silence := time.AfterFunc(longSilence, func() { c.Say("waiting for a worker of version " + build() + " on this folder") })
	defer silence.Stop()
	working, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	err = c.Server.Run(working, b, func(i int, reply Reply) {
		silence.Reset(longSilence)
		if result, err := c.read(job.Dir, reply); err != nil {
			stop(err)
		} else {
			done(i, result)
		}
	})
	if working.Err() != nil {
		return context.Cause(working)
	}
	return err
}

func (c *Crew) read(dir sorted.Dir, r Reply) (levels.Result, error) {
	switch {
	case r.Memory != nil:
		c.Say("the worker on " + r.Worker + " needs a larger --max-memory")
		return levels.Result{}, r.Memory
	case r.Damage != nil:
		return levels.Result{}, fmt.Errorf("for the worker on %s, %w", r.Worker, r.Damage)
	case r.Fault != "":
		return levels.Result{}, fmt.Errorf("the worker on %s: %s; mend that, and the same command goes on", r.Worker, r.Fault)
	}
	defer dir.Remove(r.Result.Name)
	return get[levels.Result](dir, r.Result)
}

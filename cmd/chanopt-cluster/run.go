package main

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"sync"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
	"google.golang.org/grpc/codes"

	"github.com/chanopt/chanopt/internal/search/remote"
)

const (
	batchWorkflow = "batch"
	// longest ends a workflow whose search has died. One that lives starts another.
	longest = time.Hour
)

// delivery is the reply to one task of a workflow.
type delivery struct {
	Workflow string
	Task     int
	Reply    remote.Reply
}

// batch is the workflow: an activity for each task. The folder has all that lasts, so a history stays short.
func (s *server) batch(ctx workflow.Context, b remote.Batch) (err error) {
	ctx = workflow.WithLocalActivityOptions(ctx, workflow.LocalActivityOptions{StartToCloseTimeout: longest})
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		TaskQueue: b.Queue, StartToCloseTimeout: longest, HeartbeatTimeout: b.Patience,
		RetryPolicy: &temporal.RetryPolicy{InitialInterval: moment / 10, MaximumInterval: moment, NonRetryableErrorTypes: []string{"PanicError"}},
	})
	replies := workflow.NewSelector(ctx)
	for i, task := range b.Tasks {
		replies.AddFuture(workflow.ExecuteActivity(ctx, taskActivity, remote.Order{Graph: b.Graph, Task: task}), func(f workflow.Future) {
			d := delivery{Workflow: workflow.GetInfo(ctx).WorkflowExecution.ID, Task: i}
			if err = f.Get(ctx, &d.Reply); err == nil {
				err = workflow.ExecuteLocalActivity(ctx, s.deliver, d).Get(ctx, nil)
			}
		})
	}
	for i := 0; i < len(b.Tasks) && err == nil; i++ {
		replies.Select(ctx)
	}
	return err
}

// deliver may be called more than once for a task.
func (s *server) deliver(d delivery) error {
	if inbox, wanted := s.inboxes.Load(d.Workflow); wanted {
		inbox.(func(delivery))(d)
	}
	return nil
}

// Run implements remote.Server. It outlasts the server, even one that forgets all.
func (s *server) Run(ctx context.Context, b remote.Batch, done func(int, remote.Reply)) error {
	if s.host == nil {
		s.queue = "chanopt-" + rand.Text()
		host := worker.New(s.Client, s.queue, worker.Options{LocalActivityWorkerOnly: true, DeadlockDetectionTimeout: longest})
		host.RegisterWorkflowWithOptions(s.batch, workflow.RegisterOptions{Name: batchWorkflow})
		if err := host.Start(); err != nil {
			return s.fault(err)
		}
		s.host = host
	}
	finished := make([]bool, len(b.Tasks))
	for {
		rest, numbers := b, []int{}
		rest.Tasks = nil
		for i, task := range b.Tasks {
			if !finished[i] {
				rest.Tasks, numbers = append(rest.Tasks, task), append(numbers, i)
			}
		}
		err := s.try(ctx, rest, func(d delivery) {
			finished[numbers[d.Task]] = true
			done(numbers[d.Task], d.Reply)
		})
		switch {
		case err == nil || ctx.Err() != nil:
			return err
		case !passes(err):
			return s.fault(err)
		}
		s.say("trying again after: " + s.fault(err).Error())
		time.Sleep(moment / 2)
	}
}

// passes reports whether the cause of an error may go away by itself.
func passes(err error) bool {
	passing := []codes.Code{codes.Unavailable, codes.DeadlineExceeded, codes.Canceled, codes.NotFound, codes.ResourceExhausted, codes.Aborted}
	return temporal.IsTimeoutError(err) ||
		slices.Contains(passing, serviceerror.ToStatus(err).Code()) && !errors.As(err, new(*serviceerror.NamespaceNotFound))
}

// try runs one workflow until it has delivered all, and calls done once for each task.
func (s *server) try(ctx context.Context, b remote.Batch, done func(delivery)) error {
	id, inbox, first := b.Queue+"-"+rand.Text(), make(chan delivery, len(b.Tasks)), make([]sync.Once, len(b.Tasks))
	s.inboxes.Store(id, func(d delivery) { first[d.Task].Do(func() { inbox <- d }) })
	defer s.inboxes.Delete(id)
	failed := make(chan error, 1)
	s.running.Go(func() {
		// It goes on after Run, so that Close can wait for the workflow's end.
		ctx := context.WithoutCancel(ctx)
		run, err := s.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
			ID: id, TaskQueue: s.queue, WorkflowExecutionTimeout: longest, EnableEagerStart: true,
		}, batchWorkflow, b)
		if err == nil {
			err = run.Get(ctx, nil)
		}
		if err != nil {
			failed <- err
		}
	})
	var err error
	for left := len(b.Tasks); left > 0 && err == nil; left-- {
		select {
		case d := <-inbox:
			done(d)
		case err = <-failed:
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	if err != nil {
		s.running.Go(func() {
			ending, cancel := context.WithTimeout(context.WithoutCancel(ctx), moment)
			defer cancel()
			_ = s.TerminateWorkflow(ending, id, "", "the search needs it no more") // else it ends by itself
		})
	}
	return err
}

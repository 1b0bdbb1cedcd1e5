package main

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/worker"

	"github.com/chanopt/chanopt/internal/search/remote"
)

const (
	taskActivity = "task"
	// A worker's identity ends with this, and the number of its hands.
	handsMark = " jobs="
	// leaving is how long a worker that is stopped goes on with its tasks.
	leaving = 3 * time.Second
)

// Serve implements remote.Server.
func (s *server) Serve(ctx context.Context, queue string, hands int, do func(context.Context, remote.Order) (remote.Reply, error)) error {
	host, _ := os.Hostname() // it is only a hint
	fatal := make(chan error, 1)
	w := worker.New(s.Client, queue, worker.Options{
		Identity:                           fmt.Sprint(os.Getpid(), "@", host, handsMark, hands),
		DisableWorkflowWorker:              true,
		MaxConcurrentActivityExecutionSize: hands,
		MaxConcurrentActivityTaskPollers:   hands,
		MaxHeartbeatThrottleInterval:       moment / 5,
		WorkerStopTimeout:                  leaving,
		OnFatalError:                       func(err error) { fatal <- err },
	})
	w.RegisterActivityWithOptions(func(ctx context.Context, o remote.Order) (remote.Reply, error) {
		beating, stop := context.WithCancel(ctx)
		defer stop()
		go beat(beating)
		return do(ctx, o)
	}, activity.RegisterOptions{Name: taskActivity})
	if err := w.Start(); err != nil {
		return s.fault(err)
	}
	defer w.Stop()
	select {
	case err := <-fatal:
		return s.fault(err)
	case <-ctx.Done():
		return nil
	}
}

// beat tells the server that the worker is alive. Most tasks end before the first time.
func beat(ctx context.Context) {
	for tick := time.Tick(activity.GetInfo(ctx).HeartbeatTimeout / 4); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
			activity.RecordHeartbeat(ctx)
		}
	}
}

// grain makes a task long beside its way through the server, which takes some hundredths of a second. Tests lower it.
var grain int64 = 1 << 16

// Size implements remote.Server. A worker that has left counts for some minutes more.
func (s *server) Size(ctx context.Context, queue string) (int, int64) {
	if s.hands > 0 && time.Since(s.counted) < moment {
		return s.hands, grain
	}
	ctx, cancel := context.WithTimeout(ctx, moment)
	defer cancel()
	if described, err := s.DescribeTaskQueue(ctx, queue, enums.TASK_QUEUE_TYPE_ACTIVITY); err == nil {
		s.hands, s.counted = 0, time.Now()
		for _, poller := range described.GetPollers() {
			_, digits, _ := strings.Cut(poller.GetIdentity(), handsMark)
			hands, _ := strconv.ParseUint(digits, 10, 16) // 0 for a stranger
			s.hands += int(hands)
		}
	}
	return max(s.hands, 1), grain
}

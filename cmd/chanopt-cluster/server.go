package main

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"

	"github.com/chanopt/chanopt/internal/search/remote"
)

// server is the remote.Server that Temporal gives.
type server struct {
	client.Client
	address string
	say     func(string)

	hands   int
	counted time.Time

	// The workflows run in the process that starts them, on a queue of its own.
	queue   string
	host    worker.Worker
	inboxes sync.Map // a func(delivery) for each workflow
	running sync.WaitGroup
}

func dial(ctx context.Context, address string, say func(string)) (remote.Server, error) {
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return nil, fmt.Errorf("the settings of Temporal: %w", err)
	}
	options.HostPort, options.Logger = address, log.NewStructuredLogger(slog.New(slog.DiscardHandler))
	s := &server{address: address, say: say}
	if s.Client, err = client.DialContext(ctx, options); err != nil {
		return nil, s.fault(err)
	}
	return s, nil
}

// fault hides what the error wraps, since a server's time-out is not the user's.
func (s *server) fault(err error) error {
	return fmt.Errorf("the Temporal server at %s: %s", s.address, err.Error())
}

// Close lets the last workflow end, if that is quick.
func (s *server) Close() {
	ended := make(chan struct{})
	go func() {
		if s.running.Wait(); s.host != nil {
			s.host.Stop()
		}
		close(ended)
	}()
	select {
	case <-ended:
	case <-time.After(moment):
	}
	s.Client.Close()
}

// moment is how long to wait for what the search can do without.
const moment = time.Second

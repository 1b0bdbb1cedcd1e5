package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"runtime"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/search/levels"
	"github.com/chanopt/chanopt/internal/search/remote"
	"github.com/chanopt/chanopt/internal/search/verify"
)

// Dial connects to the server of a cluster, which may tell the user why it waits.
type Dial func(ctx context.Context, address string, say func(string)) (remote.Server, error)

// RunCluster is Run for chanopt-cluster.
func RunCluster(dial Dial, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	return runProgram(func(a *app) *cobra.Command { return newClusterCommand(a, dial) }, args, stdin, stdout, stderr)
}

// cluster is what its two commands share.
type cluster struct {
	*app
	dial    Dial
	address string

	saying sync.Mutex
	said   string
}

func newClusterCommand(a *app, dial Dial) *cobra.Command {
	c := &cluster{app: a, dial: dial}
	commands := []*cobra.Command{c.newVerifyCommand(), c.newWorkerCommand()}
	for _, command := range commands {
		command.Flags().StringVar(&c.address, "address", "", "the Temporal server, as `HOST:PORT`")
		command.PreRunE = func(*cobra.Command, []string) error {
			if c.address == "" {
				return usagef("name the Temporal server with --address")
			}
			return nil
		}
	}
	return a.program(&cobra.Command{
		Use:   "chanopt-cluster",
		Short: "Verify a Promela model on many machines",
		Long: `chanopt-cluster is chanopt verify --store, done by workers that share the folder and a Temporal server.
The namespace, TLS and keys come from Temporal's variables, such as TEMPORAL_API_KEY, or its temporal.toml.`,
		Example: `  chanopt-cluster worker --address server:7233 --store /mnt/states
  chanopt-cluster verify large.pml --address server:7233 --store /mnt/states --timeout 0`,
	}, commands...)
}

// say prints a notice above the line of progress, unless it was the last.
func (c *cluster) say(notice string) {
	c.saying.Lock()
	defer c.saying.Unlock()
	if notice == c.said {
		return
	}
	erase := ""
	if c.said = notice; c.stderr.terminal {
		erase = eraseLine
	}
	_, _ = io.WriteString(c.stderr.w, erase+"chanopt-cluster: "+printableLines(notice)+"\n") // past stderr.err, which the line of progress sets
}

func (c *cluster) newVerifyCommand() *cobra.Command {
	f, patience := new(verifyFlags), duration(15*time.Second)
	f.store.hire = func(ctx context.Context) (levels.Crew, func(), error) {
		if patience < duration(time.Second) {
			return nil, nil, usagef("--worker-timeout must be at least 1s")
		}
		server, err := c.dial(ctx, c.address, c.say)
		if err != nil {
			return nil, nil, err
		}
		return &remote.Crew{Server: server, Patience: time.Duration(patience), Say: c.say}, server.Close, nil
	}
	command := f.command(c.app)
	command.Use, command.Example = "verify MODEL", "  chanopt-cluster verify large.pml --address server:7233 --store /mnt/states --timeout 0"
	command.Long = "Check whether the properties hold, as chanopt verify --store does. The workers of the folder expand the states."
	command.Flags().Var(&patience, "worker-timeout", "give a task to another worker once its own has been silent for this `TIME`")
	return command
}

func (c *cluster) newWorkerCommand() *cobra.Command {
	var f budgetFlags
	var folder string
	command := &cobra.Command{
		Use:   "worker",
		Short: "Work on the searches in a folder, until interrupted",
		Args:  arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			if folder == "" {
				return usagef("name a folder with --store")
			}
			return c.work(folder, &f)
		},
	}
	f.addMachine(command)
	command.Flags().StringVar(&folder, "store", "", "this machine's path to the folder `DIR` of the searches")
	return command
}

func (c *cluster) work(folder string, f *budgetFlags) error {
	ctx, stop := (&app{stderr: newOutput(io.Discard)}).startOnce(f) // with no line of progress
	defer stop()
	server, err := c.dial(ctx, c.address, c.say)
	if err != nil {
		return err
	}
	defer server.Close()
	w := remote.Worker{Server: server, Path: folder, Jobs: cmp.Or(f.jobs, runtime.GOMAXPROCS(0)), GraphOf: verify.GraphOf, Say: c.say}
	if err := cmp.Or(w.Work(ctx), budget.Err(ctx)); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

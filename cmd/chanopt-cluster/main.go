// Chanopt-cluster verifies a Promela model on many machines, which share a folder and a Temporal
// server. It is a program of its own so that chanopt does not link Temporal.
package main

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/chanopt/chanopt/cmd/internal/cli"
)

func main() {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // as in chanopt
	os.Exit(cli.RunCluster(dial, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

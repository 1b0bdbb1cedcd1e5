// Chanopt finds a smaller communication structure for a Promela model, proves that it preserves
// the model's properties, and rewrites the model. Run "chanopt help" for its commands.
package main

import (
	"os"

	"github.com/chanopt/chanopt/internal/cli"
)

func main() {
	os.Exit(cli.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

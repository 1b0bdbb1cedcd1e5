// Command certificates prints a Markdown table of what the checker and compare make of what suggest
// writes, or of pairs; or else, with -mutants, of what the checker makes of mutated certificates.
//
//	go run ./internal/dev/cmd/certificates [flags] FOLDER|MODEL...
//
// A folder with an initial.pml is a pair. It exits with 1 if Spin refutes a mutant that was accepted.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"time"

	"github.com/chanopt/chanopt/internal/dev/certificates"
	"github.com/chanopt/chanopt/internal/dev/gains"
	"github.com/chanopt/chanopt/internal/spin"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "certificates:", err)
		os.Exit(1)
	}
}

func run() error {
	c := &certificates.Campaign{Budget: certificates.Budget{Memory: 2 << 30}}
	flag.DurationVar(&c.Timeout, "timeout", 30*time.Second, "budget of each suggest, compare and check")
	keep := flag.String("keep", "", "keep what suggest writes in this `folder`, and use what is there")
	mutants := flag.Int("mutants", 0, "how many mutants to make")
	seed := flag.Uint64("seed", 1, "their first seed")
	flag.IntVar(&c.Jobs, "jobs", 1, "how many seeds to mutate at once")
	flag.BoolVar(&c.Compare, "compare", false, "hand the mutated models to compare too")
	flag.StringVar(&c.Judge.Compiler, "cc", spin.QuickestCompiler(), "the `compiler` for Spin's verifiers")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if *mutants == 0 {
		return table(ctx, c.Budget, flag.Args(), *keep)
	}
	err := c.Run(ctx, *seed, *mutants)
	for _, fault := range c.Faults {
		fmt.Println("====", fault)
	}
	if fmt.Print(c); err == nil && len(c.Faults) > 0 {
		err = fmt.Errorf("%d faults", len(c.Faults))
	}
	return err
}

func table(ctx context.Context, b certificates.Budget, args []string, keep string) error {
	fmt.Println(certificates.Header)
	var rows []*certificates.Row
	for _, arg := range args {
		measure := func(ctx context.Context, path string) (*certificates.Row, error) { return b.Model(ctx, path, keep) }
		paths, err := gains.ModelsIn(arg)
		if err != nil {
			return err
		} else if _, err := os.Stat(filepath.Join(arg, "initial.pml")); err == nil {
			paths, measure = []string{arg}, b.Pair
		}
		for _, path := range paths {
			if row, err := measure(ctx, path); err != nil {
				return fmt.Errorf("%s: %w", path, err)
			} else if row != nil {
				rows = append(rows, row)
				fmt.Println(row)
			}
		}
	}
	fmt.Print("\n", certificates.Summary(rows))
	return nil
}

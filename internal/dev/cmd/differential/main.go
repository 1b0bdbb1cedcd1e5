// Differential holds the model checker against Spin on generated models, prints each disagreement
// with its model, and ends with a table of the outcomes. Its exit status is 1 if any is unexplained.
package main

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"slices"

	"github.com/chanopt/chanopt/internal/dev/differential"
	"github.com/chanopt/chanopt/internal/spin"
)

func main() {
	var judge differential.Judge
	from := flag.Uint64("from", 0, "the first seed")
	models := flag.Int("models", 20_000, "how many models to compare; those that are skipped do not count")
	shrink := flag.Bool("shrink", true, "shrink each model that is printed")
	show := flag.String("show", string(differential.Disagree), "print the models with this status or kind of outcome")
	flag.BoolVar(&judge.Spin, "spin", true, "ask Spin, and not only our other searches")
	flag.StringVar(&judge.Compiler, "cc", spin.QuickestCompiler(), "the compiler for Spin's verifiers")
	fair := flag.Bool("fair", false, "generate only models in which weak fairness is likely to decide")
	flag.Parse()
	newCase := differential.NewCase
	if *fair {
		newCase = differential.NewFairCase
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	counts, compared, failed := map[string]int{}, 0, false
	seed := *from
	for ; compared < *models; seed++ {
		c := newCase(seed)
		o, err := judge.Compare(ctx, c)
		if err != nil {
			fmt.Fprintln(os.Stderr, "stopped:", err)
			failed = true
			break
		}
		if counts[string(o.Status)+": "+o.Kind]++; o.Status != differential.Skipped {
			compared++
		}
		failed = failed || o.Status == differential.Disagree
		if *show != string(o.Status) && *show != o.Kind {
			continue
		}
		if *shrink {
			c, o = judge.Shrink(ctx, c, o)
		}
		fmt.Printf("/* seed %d: %s: %s */\n%v\n", seed, o.Kind, o.Detail, c)
	}
	fmt.Printf("%d models compared, from the seeds %d to %d\n", compared, *from, seed-1)
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		fmt.Printf("%7d  %s\n", counts[kind], kind)
	}
	if failed {
		defer os.Exit(1)
	}
}

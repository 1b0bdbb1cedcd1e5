// Command slimfuzz edits the messages of generated models, rightly and wrongly, and fails if an
// edit that was proved changes a verdict.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"runtime/debug"
)

func main() {
	first := flag.Uint64("seed", 1, "the first seed")
	models := flag.Int("models", 1000, "how many models to judge")
	t := newTally()
	flag.BoolVar(&t.strict, "strict", false, "take a rejected certificate for a fault")
	flag.Parse()
	debug.SetGCPercent(1000) // the heap is small, and all of it is garbage after each model

	for seed := *first; t.models < *models; seed++ {
		judged, reported := t.models, len(t.faults)
		if err := t.try(context.Background(), seed); err != nil {
			fmt.Fprintf(os.Stderr, "seed %d: %v\n", seed, err)
			os.Exit(2)
		}
		for _, fault := range t.faults[reported:] {
			fmt.Println(fault)
		}
		if t.models > judged && t.models%max(*models/20, 1) == 0 {
			fmt.Fprintf(os.Stderr, "to seed %d: %v\n", seed, t)
		}
	}
	fmt.Println(t)
	if len(t.faults) > 0 {
		os.Exit(1)
	}
}

// Command speed measures the engine beside Spin, and prints tables in Markdown.
//
//	CHANOPT_CORPUS=folder go run ./internal/dev/cmd/speed [flags] [MODEL...]
//
// Without a corpus it takes only the project's own models, or those that are named.
// Keep the machine idle meanwhile.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"time"

	"github.com/chanopt/chanopt/internal/dev/speed"
	"github.com/chanopt/chanopt/internal/spin"
)

func main() {
	b := &speed.Bench{Out: os.Stdout}
	flag.DurationVar(&b.Cap, "cap", 2*time.Second, "how long Spin's unreduced search runs")
	flag.DurationVar(&b.Timeout, "timeout", time.Minute, "cap on every other search, and on suggest")
	flag.DurationVar(&b.RaceTimeout, "race-timeout", 5*time.Second, "cap on each search for a deep violation")
	flag.IntVar(&b.MemoryMB, "mb", 4096, "cap on the memory of each side")
	testdata := flag.String("testdata", "testdata", "the project's test data")
	tables := flag.String("tables", "rates,verdicts,advice,growth,races,hunts", "what to measure; also disk, and with chanopt, chanopt-cluster and temporal on the PATH, workers and agreement")
	only := flag.String("only", "", "take only the models whose names contain this")
	flag.Parse()
	if err := run(b, *testdata, strings.Split(*tables, ","), *only); err != nil {
		fmt.Fprintln(os.Stderr, "speed:", err)
		os.Exit(1)
	}
}

func run(b *speed.Bench, testdata string, tables []string, only string) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	var holding []speed.Subject
	if corpus := os.Getenv("CHANOPT_CORPUS"); corpus != "" {
		if holding, err = speed.Largest(corpus, 10); err != nil {
			return err
		}
	}
	chosen := func(lists ...[]speed.Subject) []speed.Subject {
		return slices.DeleteFunc(slices.Concat(lists...), func(s speed.Subject) bool { return !strings.Contains(s.String(), only) })
	}
	own := speed.Own(testdata)
	if flag.NArg() > 0 {
		own = nil
		for _, path := range flag.Args() {
			own = append(own, speed.Subject{Path: path, Property: spin.Deadlock})
		}
	}
	for _, name := range tables {
		switch name {
		case "rates":
			err = b.Rates(ctx, chosen(own, holding))
		case "verdicts":
			err = b.Verdicts(ctx, chosen(own, holding))
		case "advice":
			err = b.Advice(ctx, chosen(own))
		case "growth":
			err = b.Growth(ctx, chosen(own), 300_000)
		case "races":
			err = b.Races(ctx, chosen(speed.Deep(testdata)), 20)
		case "hunts":
			err = b.Hunts(ctx, chosen(speed.Deep(testdata)))
		case "disk":
			err = b.Disk(ctx, chosen(speed.Millions(testdata)))
		case "workers":
			err = b.Workers(ctx, chosen(speed.Long(testdata)))
		case "agreement":
			err = b.Agreement(ctx, chosen(speed.Small(testdata)))
		default:
			err = fmt.Errorf("there is no table named %s", name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

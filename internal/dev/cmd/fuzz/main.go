// Fuzz has Spin judge a build of chanopt, on generated models and on mutations of real ones. It
// prints each fault with its model, and ends with the totals. Its exit status is 1 after a fault.
// Given files, it judges those alone, with default settings.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/chanopt/chanopt/internal/dev/fuzz"
	"github.com/chanopt/chanopt/internal/dev/generate/families"
	"github.com/chanopt/chanopt/internal/spin"
)

func main() {
	faults, err := run()
	if err != nil {
		fmt.Fprintln(os.Stderr, "fuzz:", err)
		os.Exit(2)
	}
	if faults > 0 {
		os.Exit(1)
	}
}

func run() (faults int, err error) {
	c := fuzz.Campaign{Found: func(seed uint64, f fuzz.Finding) { fmt.Printf("==== seed %d\n%v", seed, f) }}
	flag.StringVar(&c.Chanopt, "chanopt", "chanopt", "the `program` to judge")
	flag.StringVar(&c.Newest, "newest", "", "a second Spin, the `program` built from its newest source")
	flag.IntVar(&c.Share, "share", 25, "the `percentage` of the models that the second Spin judges")
	flag.StringVar(&c.Compiler, "cc", spin.QuickestCompiler(), "the `compiler` for Spin's verifiers")
	flag.BoolVar(&c.NoVerify, "no-verify", false, "judge only suggest")
	flag.BoolVar(&c.NoCheck, "no-check", false, "check no certificate")
	flag.BoolVar(&c.Strict, "strict", false, "take a rejected certificate for a fault, and shrink it")
	flag.Uint64Var(&c.Seed, "seed", 0, "the first seed")
	flag.IntVar(&c.Models, "models", 1000, "how many models to judge; those that are skipped do not count")
	flag.IntVar(&c.Jobs, "jobs", 1, "how many models to judge at once")
	flag.DurationVar(&c.Shrink, "shrink", time.Minute, "how long to shrink each fault")
	limit := flag.Duration("time", 24*time.Hour, "when to stop; an interrupt also prints the totals")
	flag.Func("real", "mutate the models below this `folder`; repeatable", func(folder string) error {
		models, err := fuzz.Models(folder)
		c.Real = append(c.Real, models...)
		return err
	})
	flag.Func("family", "generate only this `family`, of "+strings.Join(families.Names(), ", ")+"; repeatable", func(name string) error {
		if c.Families = append(c.Families, name); families.Named(name) == nil {
			return errors.New("there is no such family")
		}
		return nil
	})
	flag.Func("match", "try only the models that match this `regexp`", func(text string) (err error) {
		c.Match, err = regexp.Compile(text)
		return err
	})
	flag.Parse()
	if err := errors.Join(spin.Available(), locate(&c.Chanopt), locate(&c.Newest)); err != nil {
		return 0, err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, *limit)
	defer cancel()
	if flag.NArg() > 0 {
		return judgeFiles(ctx, c, flag.Args())
	}
	first := c.Seed
	totals, err := c.Run(ctx)
	fmt.Printf("==== seeds %d to %d\n%v", first, c.Seed-1, totals)
	if ctx.Err() != nil {
		err = nil
	}
	return int(totals["faults"]), err
}

// locate makes the name of a program absolute, as it is run from other folders.
func locate(program *string) (err error) {
	if *program == "" {
		return nil
	}
	if *program, err = exec.LookPath(*program); err == nil {
		*program, err = filepath.Abs(*program)
	}
	return err
}

func judgeFiles(ctx context.Context, c fuzz.Campaign, paths []string) (faults int, err error) {
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return faults, err
		}
		o, err := c.Try(ctx, fuzz.Case{Text: string(text), Newest: c.Newest != "", Unreduced: true})
		if err != nil {
			return faults, err
		}
		fmt.Printf("%s: skipped: %q, altered: %v, faults: %q\n", path, o.Skipped, o.Written != "", o.Faults)
		faults += len(o.Faults)
	}
	return faults, nil
}

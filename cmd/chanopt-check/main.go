// Chanopt-check checks a certificate that chanopt has written, without the code that found the proof.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/check"
	"github.com/chanopt/chanopt/internal/check/certificate"
	"github.com/chanopt/chanopt/internal/check/step"
	"github.com/chanopt/chanopt/internal/text/source"
)

const usage = `Usage: chanopt-check [flags] ORIGINAL RESULT CERTIFICATE

Check that RESULT has the verdicts of ORIGINAL, by what "chanopt suggest --certificate" or "chanopt compare --certificate" wrote.
The exit code is 0 if the certificate is accepted, 1 if it is rejected, and 2 for bad input.

`

func main() { os.Exit(run(os.Args[1:], os.Stdout, os.Stderr)) }

func run(args []string, stdout, stderr io.Writer) int {
	flags := flag.NewFlagSet("chanopt-check", flag.ContinueOnError)
	timeout := flags.Duration("timeout", 10*time.Minute, "reject what is not checked by then")
	memory := flags.Int64("memory", 2048, "the `MiB` that a search may hold")
	flags.SetOutput(stderr)
	flags.Usage = func() { fmt.Fprint(stderr, usage); flags.PrintDefaults() }
	if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
		return 0
	} else if err != nil {
		return 2
	} else if flags.NArg() != 3 || *timeout <= 0 || *memory <= 0 || *memory > 1<<40 {
		flags.Usage()
		return 2
	}
	ctx, cancel := context.WithTimeout(budget.WithMemory(context.Background(), *memory<<20), *timeout)
	defer cancel()
	r, err := check.Files(ctx, flags.Arg(0), flags.Arg(1), flags.Arg(2))
	if rejection := new(step.Rejection); errors.As(err, &rejection) {
		fmt.Fprintln(stdout, "rejected:", source.Printable(err.Error()))
		return 1
	} else if err != nil {
		fmt.Fprintln(stderr, "chanopt-check:", source.Printable(err.Error()))
		return 2
	}
	say := func(label string, items ...string) {
		if len(items) > 0 {
			fmt.Fprintf(stdout, "%-14s %s\n", label+":", source.Printable(strings.Join(items, ", ")))
		}
	}
	say("accepted", fmt.Sprintf(map[bool]string{false: "%s has the verdicts of %s", true: "each violation in %s is one of %s, but a pass proves nothing"}[r.OnlyGains], flags.Arg(1), flags.Arg(0)))
	say("properties", r.Properties...)
	say("not certified", r.Uncertified...)
	say("fairness", map[[2]bool]string{{true, true}: "with and without pan -f", {true, false}: "only with pan -f", {false, true}: "only without pan -f"}[[2]bool{r.Fair, r.Unfair}])
	say("loss", map[bool]string{true: "only with spin -m", false: "only without spin -m"}[r.Lossy])
	for i, in := range [...]certificate.Input{r.Original, r.Result} {
		for option, values := range [...][]string{in.Defines, in.Undefines, in.IncludeDirs, in.Formulas, in.ClaimFiles} {
			say([...]string{"original", "result"}[i]+[...]string{" -D", " -U", " -I", " ltl", " -N"}[option], values...)
		}
	}
	for i, kinds := range r.Steps {
		say(fmt.Sprint("step ", i+1), kinds...)
	}
	for _, text := range r.Assumed {
		say("assumed", text)
	}
	return 0
}

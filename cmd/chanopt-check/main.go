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
	"github.com/chanopt/chanopt/internal/meaning/load"
	"github.com/chanopt/chanopt/internal/text/ast"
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
	r, err := checkFiles(ctx, flags.Args())
	if _, rejected := errors.AsType[*step.Rejection](err); rejected {
		fmt.Fprintln(stdout, "rejected:", source.Printable(err.Error()))
		return 1
	} else if err != nil {
		fmt.Fprintln(stderr, "chanopt-check:", source.Printable(err.Error()))
		return 2
	}
	printReport(stdout, r, flags.Arg(0), flags.Arg(1))
	return 0
}

func checkFiles(ctx context.Context, paths []string) (*check.Report, error) {
	file, err := os.Open(paths[2])
	if err != nil {
		return nil, err
	}
	defer file.Close()
	in := certificate.NewReader(file)
	if in.Err != nil {
		return nil, in.Err
	}
	var trees [2]*ast.File
	for side, o := range [...]certificate.Input{in.Head.Original, in.Head.Result} {
		options := load.Options{
			Defines: o.Defines, Undefines: o.Undefines, IncludeDirs: o.IncludeDirs, Formulas: o.Formulas, ClaimFiles: o.ClaimFiles,
			ExplicitSemicolons: o.ExplicitSemicolons, Halt: ctx.Err,
		}
		if trees[side], _, err = load.File(paths[side], options); err != nil {
			return nil, err
		}
	}
	return check.Run(ctx, trees[0], trees[1], in)
}

// printReport tells all that the head of the certificate says, for that is what has been checked.
func printReport(to io.Writer, r *check.Report, original, result string) {
	say := func(applies bool, label string, items ...string) {
		if applies && len(items) > 0 {
			fmt.Fprintf(to, "%-14s %s\n", label+":", source.Printable(strings.Join(items, ", ")))
		}
	}
	say(!r.OnlyGains, "accepted", result+" has the verdicts of "+original)
	say(r.OnlyGains, "accepted", "each violation in "+result+" is one of "+original+", but A PASS PROVES NOTHING")
	say(true, "properties", r.Properties...)
	say(true, "not certified", r.Uncertified...)
	say(r.Fair && r.Unfair, "fairness", "with and without pan -f")
	say(!r.Unfair, "fairness", "only with pan -f")
	say(!r.Fair, "fairness", "only without pan -f")
	say(r.Lossy, "loss", "only with spin -m")
	say(!r.Lossy, "loss", "only without spin -m")
	say(r.WithoutHints, "original", "without its xr and xs, which may give it other verdicts")
	for side, in := range [...]certificate.Input{r.Original, r.Result} {
		name := [...]string{"original", "result"}[side]
		for option, values := range [...][]string{in.Defines, in.Undefines, in.IncludeDirs, in.Formulas, in.ClaimFiles} {
			say(true, name+[...]string{" -D", " -U", " -I", " ltl", " -N"}[option], values...)
		}
		say(in.ExplicitSemicolons, name, "as spin -o7 reads it")
	}
	for i, kinds := range r.Steps {
		say(true, fmt.Sprint("step ", i+1), kinds...)
	}
	for _, text := range r.Assumed {
		say(true, "assumed", text)
	}
}

package cli

import (
	"context"
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/chanopt/chanopt/cmd/internal/lint"
	"github.com/chanopt/chanopt/internal/base/release"
)

// Reading a model makes much garbage in a small heap, where collecting it takes a third of the time.
const (
	quickGCPercent   = 600
	quickMemoryLimit = 768 << 20
)

type lintFlags struct {
	input       inputFlags
	fair        fairFlag
	lossy       bool
	json, sarif bool
	noHints     bool
}

type lintJSON struct {
	Diagnostics []lint.Record `json:"diagnostics"`
}

func newLintCommand(a *app) *cobra.Command {
	var f lintFlags
	command := &cobra.Command{
		Use:   "lint MODEL...",
		Short: "Find what is wrong or wasteful in the channels",
		Long: `lint reports every syntax and name error, and what is wrong or wasteful in the channels.
It answers at once, and exits with 1 if it finds an error. The comment

    /* chanopt:ignore RULE */

silences a rule on its line, or on the next if it stands alone.`,
		Example: "  chanopt lint model.pml\n  chanopt lint --sarif *.pml > lint.sarif",
		Args:    arguments(1, -1),
		RunE:    func(command *cobra.Command, paths []string) error { return a.lint(command.Context(), paths, &f) },
	}
	f.input.add(command)
	flags := command.Flags()
	flags.BoolVar(&f.json, "json", false, jsonUsage)
	flags.BoolVar(&f.sarif, "sarif", false, "print a SARIF 2.1.0 log")
	flags.BoolVar(&f.noHints, "no-hints", false, "report only errors and warnings")
	f.fair.add(command, fairUsage)
	flags.BoolVar(&f.lossy, "lossy", false, lossyUsage)
	return command
}

func (a *app) lint(ctx context.Context, paths []string, f *lintFlags) error {
	if f.json && f.sarif {
		return usagef("--json and --sarif exclude each other")
	}
	defer debug.SetGCPercent(debug.SetGCPercent(quickGCPercent))
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(quickMemoryLimit))
	records, seen := []lint.Record{}, map[string]bool{}
	invocation := lint.Invocation{Version: release.Version(), Stdin: stdinName}
	for _, path := range paths {
		found, err := a.lintFile(ctx, path, f)
		if err != nil {
			a.fail(err)
			invocation.Failures = append(invocation.Failures, err)
		}
		for _, d := range found {
			// Models that include the same file would repeat its findings.
			r := d.Record()
			key := fmt.Sprint(r.Place, r.Severity, r.Message)
			if seen[key] || f.noHints && d.Severity == lint.Hint {
				continue
			}
			seen[key], records = true, append(records, r)
			if d.Severity == lint.Error {
				a.raise(statusFailed)
			}
			if !f.json && !f.sarif {
				a.printFinding(r)
			}
		}
	}
	switch {
	case f.json:
		a.stdout.json(lintJSON{records})
	case f.sarif:
		a.stdout.json(lint.SARIF(records, invocation))
	}
	return nil
}

// lintFile returns an error for a file that cannot be read: that is bad input, and not a finding.
func (a *app) lintFile(ctx context.Context, path string, f *lintFlags) ([]lint.Diagnostic, error) {
	tree, faults, err := a.parse(path, &f.input)
	if err != nil {
		return nil, err
	}
	result, err := lint.Check(ctx, tree, faults, lint.Options{Fairness: f.fair.Fairness, Lossy: f.lossy})
	if err != nil {
		return nil, err
	}
	return result.Diagnostics, nil
}

// printFinding prints one line, which is what editors read. The notes are for people.
func (a *app) printFinding(r lint.Record) {
	out := a.stdout
	where := func(p lint.Place) string { return fmt.Sprintf("%s:%d:%d:", p.File, p.Line, p.Column) }
	tint := map[lint.Severity]colour{lint.Error: red, lint.Warning: yellow, lint.Hint: green}[r.Severity]
	out.printf("%s %s %s %s\n", out.paint(bold, where(r.Place)), out.paint(tint, string(r.Severity)+":"),
		out.paint(plain, r.Message), out.paint(faint, "["+r.Rule+"]"))
	for _, note := range r.Notes {
		if out.terminal {
			out.printf("  %s\n", out.paint(faint, where(note.Place)+" note: "+note.Message))
		}
	}
}

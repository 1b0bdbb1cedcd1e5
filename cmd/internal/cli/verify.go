package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/chanopt/chanopt/cmd/internal/picture"
	"github.com/chanopt/chanopt/internal/analysis/hints"
	"github.com/chanopt/chanopt/internal/analysis/quirk"
	"github.com/chanopt/chanopt/internal/engine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/search/verify"
)

type verifyFlags struct {
	propertyFlags
	emptyChannels bool
	violationFlags
	errors int
	// Without either of these, a short search looks behind what holds.
	coverage, noCoverage bool
	noReduce, compact    bool
	search               choice
	seed                 uint64
	store                storeFlags
}

var verdictStatus = map[verify.Verdict]status{verify.Fails: statusFailed, verify.Unknown: statusUnknown}

// verification is the answer for one model.
type verification struct {
	model      *engine.Model
	properties []*model.Property
	results    []engine.Verified
	refusals   []quirk.Finding
	badHints   []hints.Problem
	flags      *verifyFlags
	violations []violations  // by property
	worth      *engine.Worth // nil unless something holds
}

func newVerifyCommand(a *app) *cobra.Command { return new(verifyFlags).command(a) }

func (f *verifyFlags) command(a *app) *cobra.Command {
	f.search = newChoice("dfs", "bfs", "dfid", "random")
	command := &cobra.Command{
		Use:   "verify MODEL...",
		Short: "Check whether the properties hold",
		Long: `Check whether the properties hold, with no C compiler. A violation is shown as source lines.
With many models, print a line for each.`,
		Example: `  chanopt verify model.pml --property deadlock --graph deadlock.svg
  chanopt verify model.pml --ltl '[] (count <= 3)' --search bfs
  chanopt verify model.pml --errors 3 --trail model.trail
  chanopt verify large.pml --store states --timeout 0
  chanopt verify models/*.pml`,
		Args: arguments(1, -1),
		RunE: func(command *cobra.Command, args []string) error {
			if err := f.checkStore(command, args); err != nil {
				return err
			}
			f.noCoverage = command.Flags().Changed("coverage") && !f.coverage
			return a.verify(args, f)
		},
	}
	f.propertyFlags.add(command, "the first violation as a message sequence chart", fairUsage)
	f.store.add(command)
	f.violationFlags.add(command, "the first violation")
	flags := command.Flags()
	flags.IntVar(&f.errors, "errors", 1, "show up to `N` violations of each property, which differ in their cause")
	flags.BoolVar(&f.coverage, "coverage", false, "spend the rest of the budget on unreached statements, stuck processes and vacuity; --coverage=false, nothing (default: a short search)")
	flags.BoolVar(&f.emptyChannels, "empty-channels", false, "an end with a message left in a channel is a deadlock (pan -q)")
	flags.BoolVar(&f.noReduce, "no-reduce", false, "explore every state")
	flags.Var(&f.search, "search", "the order of the search; bfs and dfid give a shortest violation")
	flags.Uint64Var(&f.seed, "seed", 0, "the `NUMBER` that --search random starts from")
	flags.BoolVar(&f.compact, "compact", false, "store only hashes: finds violations, but never says that a property holds")
	return command
}

func (a *app) verify(paths []string, f *verifyFlags) error {
	if f.errors < 1 {
		return usagef("--errors takes a number from 1")
	}
	if err := f.check(f.inputFlags); err != nil {
		return err
	}
	interrupt, release := interruptible()
	defer release()
	if len(paths) > 1 {
		if f.graph != "" {
			return usagef("--graph takes one model")
		}
		if f.trail != "" {
			return usagef("--trail takes one model")
		}
		return a.eachFile(interrupt, paths, f.json, []string{"holds", "fails", "unknown"}, func(path string) (fileAnswer, error) {
			v, err := a.verifyFile(interrupt, path, f)
			if err != nil {
				return fileAnswer{}, err
			}
			return v.line(), nil
		})
	}
	v, err := a.verifyFile(interrupt, paths[0], f)
	if err != nil {
		return err
	}
	unwritten := a.writeTrails(v)
	if f.json {
		a.stdout.json(v.json())
	} else {
		a.stdout.page(v.page(f))
	}
	return errors.Join(unwritten, a.writeGraph(f.graph, v.chart))
}

func (a *app) verifyFile(interrupt context.Context, path string, f *verifyFlags) (*verification, error) {
	ctx, stop := a.start(interrupt, &f.budgetFlags)
	defer stop()
	m, err := a.open(ctx, path, f.inputFlags, f.graph, f.trail)
	if err != nil {
		return nil, err
	}
	v := &verification{model: m, flags: f}
	if v.properties, err = m.Select(f.selection(m)); err != nil {
		return nil, err
	}
	v.badHints = m.BadHints(ctx, hints.Options{Properties: engine.Names(v.properties), Fair: f.fair.isSet(), Lossy: f.lossy})
	v.refusals = m.Refusals(ctx, v.properties)
	o := verify.Options{
		Fair: f.fair.isSet(), Lossy: f.lossy, NoReduce: f.noReduce, Compact: f.compact, EmptyEnds: f.emptyChannels,
		Search: verify.Search(f.search.value), Seed: f.seed, Jobs: f.jobs,
	}
	began := time.Now()
	if err := v.run(ctx, &f.store, o); err != nil {
		return nil, err
	}
	spent := time.Since(began)
	if v.findViolations(ctx, o); !f.noCoverage {
		v.worth = m.Appraise(ctx, v.properties, v.results, o, f.coverage, spent)
	}
	stop()
	for _, w := range v.warnings() {
		a.stderr.printf("%s: %s: %s\n", printableLines(w.Span.Position().String()), a.stderr.paint(yellow, "warning"), printableLines(w.Reason))
	}
	a.raise(verdictStatus[v.verdict()])
	return v, nil
}

// warnings returns the places where a run of Spin may not give the verdict that is shown.
func (v *verification) warnings() []model.Caveat {
	warnings := v.model.Program().SpinDifferences()
	for _, f := range v.refusals {
		warnings = append(warnings, model.Caveat{Reason: f.Reason + ". Spin gives no verdict, and chanopt runs the model as written", Span: f.At})
	}
	for _, p := range v.badHints {
		warnings = append(warnings, model.Caveat{Reason: hintWarning(p), Span: p.Hint.Span})
	}
	return warnings
}

func hintWarning(p hints.Problem) string {
	keyword, state := "xr", "is "+p.Kind.String()
	if p.Hint.Send {
		keyword = "xs"
	}
	if p.Kind == hints.Wrong && !p.Certain {
		state = "may be wrong"
	}
	return fmt.Sprintf("%s %s %s: %s. chanopt ignores it, but Spin does not", keyword, p.Hint.Channel.Span.Text(), state, p.Reason)
}

// verdict is the gravest of the model's verdicts.
func (v *verification) verdict() verify.Verdict {
	for _, verdict := range []verify.Verdict{verify.Fails, verify.Unknown} {
		if slices.ContainsFunc(v.results, func(r engine.Verified) bool { return r.Verdict == verdict }) {
			return verdict
		}
	}
	return verify.Holds
}

func (v *verification) chart() string {
	for i, r := range v.results {
		if r.Trail != nil {
			return picture.Run(shortName(v.model)+": a violation of "+v.properties[i].Name, v.flags.cut(r.Trail), r.Reason)
		}
	}
	return ""
}

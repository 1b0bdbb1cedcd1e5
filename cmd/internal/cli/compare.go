package cli

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/chanopt/chanopt/automata"
	"github.com/chanopt/chanopt/emulation"
	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/engine"
	"github.com/chanopt/chanopt/internal/engine/result"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/search/cost"
	"github.com/chanopt/chanopt/internal/search/transit"
)

type compareFlags struct {
	propertyFlags
	show        showFlags
	methods     []string
	traces      bool
	hunt        bool
	certificate string
}

// comparison is the answer of compare.
type comparison struct {
	evidence
	proofs      *emulation.Comparison // the same, to be certified
	cost        *cost.Comparison      // of the candidate with the initial model; nil if time ran out
	differences *transit.Differences  // nil unless asked for
}

func newCompareCommand(a *app) *cobra.Command {
	var f compareFlags
	command := &cobra.Command{
		Use:   "compare INITIAL CANDIDATE",
		Short: "Prove that your own change to a model preserves the properties",
		Long: `Prove that each property has the same verdict in two models that differ in their channels,
or by edits to statements such as suggest makes, and estimate which of the two is smaller.`,
		Example: `  chanopt compare dedicated.pml shared.pml
  chanopt compare model.pml with-my-atomics.pml
  chanopt compare dedicated.pml shared.pml --traces --graph both.svg`,
		Args: arguments(2, 2),
		RunE: func(_ *cobra.Command, args []string) error { return a.compare(args, &f) },
	}
	f.add(command, "the difference", eitherWayUsage)
	f.show.add(command, drawAutomata, drawTopology, drawTrace)
	command.Flags().StringSliceVar(&f.methods, "method", nil, "use only the methods `NAME,...`: fits, reorder, effect, verdict, edit")
	command.Flags().BoolVar(&f.hunt, "hunt", false, "prove only that every violation in the candidate is real")
	command.Flags().BoolVar(&f.traces, "traces", false, "list the difference sub-traces, each with its emulation")
	addCertificateFlag(command, &f.certificate)
	return command
}

func (a *app) compare(paths []string, f *compareFlags) error {
	if paths[0] == "-" && paths[1] == "-" {
		return usagef("only one of the models can come from standard input")
	}
	ctx, stop := a.startOnce(&f.budgetFlags)
	defer stop()
	models, err := a.openPair(ctx, paths, f)
	if err != nil {
		return err
	}
	c, err := compareModels(ctx, models, f)
	if stop(); err != nil {
		return err
	}
	for _, answer := range c.Answers {
		a.raise(map[prove.Result]status{prove.NotPreserved: statusFailed, prove.Unknown: statusUnknown}[answer.Result])
	}
	page := c.page(f)
	if f.json {
		a.stdout.json(c.json())
	} else {
		a.stdout.page(page)
	}
	if f.show.report != "" {
		page.Settings = f.settings()
		page.Add(c.chartSection(), proofSection(c.Answers))
		if err := writeReport(f.show.report, page, c.figures()); err != nil {
			return err
		}
	}
	// With nothing proved there is nothing to certify, and the exit code says why.
	if slices.ContainsFunc(c.Answers, func(answer prove.Answer) bool { return answer.Result.Proved() }) {
		err = a.writeCertificate(f.certificate, &f.budgetFlags, c.proofs.Certificate)
	} else if f.certificate != "" {
		a.stderr.printf("%s is not written, as nothing is proved.\n", f.certificate)
	}
	return errors.Join(err, a.writeGraph(f.graph, func() string { return c.picture(f.show.draw.value) }))
}

// openPair does not add the properties of --ltl and --never to a candidate that has them, as one that suggest wrote does.
func (a *app) openPair(ctx context.Context, paths []string, f *compareFlags) (models [2]*engine.Model, err error) {
	open := func(path string, input inputFlags) (*engine.Model, error) {
		return a.open(ctx, path, input, f.graph, f.show.report, f.certificate)
	}
	if models[0], err = open(paths[0], f.inputFlags); err != nil {
		return models, err
	}
	bare := f.inputFlags
	bare.Formulas, bare.ClaimFiles = nil, nil
	if models[1], err = open(paths[1], bare); err != nil {
		return models, err
	}
	if _, lacking := models[1].Select(f.outsiders(models[0])); lacking != nil {
		a.stdin = bytes.NewReader(models[1].Draft().Bytes()) // in case it came from there
		models[1], err = open(paths[1], f.inputFlags)
	}
	return models, err
}

// distinctNames returns the shortest names that tell two models apart.
func distinctNames(models [2]*engine.Model) [2]string {
	for _, name := range []func(*engine.Model) string{shortName, (*engine.Model).Name} {
		if name(models[0]) != name(models[1]) {
			return [2]string{name(models[0]), name(models[1])}
		}
	}
	return [2]string{"the initial model", "the candidate"}
}

func compareModels(ctx context.Context, models [2]*engine.Model, f *compareFlags) (*comparison, error) {
	compared, err := emulation.Compare(ctx, (*automata.Model)(models[0]), (*automata.Model)(models[1]), emulation.Options{
		Properties: f.selection(models[0]), Methods: engine.Converted[emulation.Method](f.methods),
		Fair: f.fair.isSet(), Unfair: f.fair.isFalse(), Lossy: f.lossy, Jobs: f.jobs, Hunt: f.hunt,
	})
	if err != nil {
		return nil, err
	}
	c := &comparison{proofs: compared, evidence: evidence{Comparison: *result.Of(compared), names: distinctNames(models)}}
	ctx, cancel := budget.WithGrace(ctx)
	defer cancel()
	c.findExample(ctx)
	estimator := cost.New(cost.Options{Properties: c.Request.Properties, Fair: f.fair.isSet(), Lossy: f.lossy})
	sizes, err := estimator.Compare(ctx, models[1].Program(), models[0].Program(), cost.QuickEffort)
	if estimator.Close(); err == nil {
		c.cost = &sizes
	}
	if !f.traces {
		c.buildAutomata(ctx, glance)
	} else if c.buildAutomata(ctx, transit.Options{}); c.automata[0] != nil {
		c.differences = transit.Compare(ctx, c.automata)
	}
	return c, nil
}

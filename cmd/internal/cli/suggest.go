package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/chanopt/chanopt/automata"
	"github.com/chanopt/chanopt/cmd/internal/picture"
	"github.com/chanopt/chanopt/cmd/internal/report"
	"github.com/chanopt/chanopt/internal/analysis/topology"
	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/engine"
	"github.com/chanopt/chanopt/internal/engine/result"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
	"github.com/chanopt/chanopt/internal/spin"
	"github.com/chanopt/chanopt/suggest"
)

type suggestFlags struct {
	propertyFlags
	show               showFlags
	output             string
	certificate        string
	only, keep         []string
	diff, write, force bool
	hunt               bool
	confirm, runC      bool
}

// suggestion is the answer of suggest for one model.
type suggestion struct {
	*result.Recommendation
	files         *suggest.Recommendation // the same, to be written
	evidence      evidence
	flags         *suggestFlags
	path          string
	topology      *topology.Topology // of the original; nil if time ran out
	confirmations []confirmation
	patch         rewrite.Patch // with --diff
	written       []string

	// With -o FOLDER, each file is a part, which has its path and the properties to check on it.
	set     *suggest.Set
	parts   []*suggestion
	index   string
	file    string
	checked []string
}

func newSuggestCommand(a *app) *cobra.Command {
	var f suggestFlags
	command := &cobra.Command{
		Use:   "suggest MODEL...",
		Short: "Find a smaller model to verify in its place",
		Long: `Find a smaller communication structure, and edits to the statements, that provably preserve the
model's properties, and say how to run Spin on the result. With many models, print a line for each.`,
		Example: `  chanopt suggest email.pml -o email.small.pml
  chanopt suggest email.pml -o checks/
  chanopt suggest ring.pml -DN=8 --property deadlock --diff
  chanopt suggest email.pml --confirm --report email.html`,
		Args: arguments(1, -1),
		RunE: func(_ *cobra.Command, args []string) error { return a.suggest(args, &f) },
	}
	f.add(command, "the model before and after", eitherWayUsage)
	f.show.add(command, drawTopology, drawAutomata, drawTrace)
	flags := command.Flags()
	flags.StringVarP(&f.output, "output", "o", "", "write the recommended model to `FILE`; - is standard output, and a folder gets one for each property")
	flags.BoolVar(&f.diff, "diff", false, "print a unified diff")
	flags.BoolVar(&f.write, "write", false, "edit the model in place; all its properties must be proved")
	flags.BoolVar(&f.force, "force", false, "let --write and --diff edit included files, and --write a model that has -D settings")
	flags.StringSliceVar(&f.only, "only", nil, "make only the alterations `KIND,...`: "+engine.Listed(suggest.Kinds()))
	flags.StringSliceVar(&f.keep, "keep", nil, "leave the channel, variable or proctype `NAME` alone; repeatable")
	flags.BoolVar(&f.hunt, "hunt", false, "a model for finding bugs: every violation is real, but a pass proves nothing")
	flags.BoolVar(&f.confirm, "confirm", false, "run Spin on both models, under a second budget of the same size")
	flags.BoolVar(&f.runC, "run-embedded-c", false, "let --confirm compile and run the C code in the model")
	addCertificateFlag(command, &f.certificate)
	return command
}

func (f *suggestFlags) validate(paths []string) error {
	switch {
	case len(paths) > 1 && (f.output != "" || f.graph != "" || f.show.report != "" || f.diff && !f.json):
		return usagef("-o, --graph, --report and --diff take one model")
	case f.certificate != "" && (len(paths) > 1 || f.toFolder() || f.output != "" && (f.write || f.diff)):
		return usagef("--certificate is for one result: one model, and either -o FILE or an edit in place")
	case f.write && f.hunt:
		return usagef("--write cannot go with --hunt: a model that may miss bugs must not replace the original")
	case f.write && slices.Contains(paths, "-"):
		return usagef("--write cannot edit standard input")
	case f.output == "-" && (f.json || f.diff):
		return usagef("-o - cannot share standard output with --json or --diff")
	}
	if f.toFolder() {
		if err := f.validateFolder(); err != nil {
			return err
		}
	}
	if f.confirm {
		return spin.Available()
	}
	return nil
}

// writes reports whether a model will be written. Its text is checked by reading it again, beside
// the original, and the budget must leave room for that.
func (f *suggestFlags) writes() bool {
	return f.output != "" || f.write || f.diff || f.confirm || f.show.report != "" || f.certificate != ""
}

// readingsToWrite is about how often a model is read while its claims are taken out and its text is checked.
const readingsToWrite = 2

// candidateMemory is room for the candidate that is being read and surveyed before the next collection counts it.
const candidateMemory = 16 << 20

func (a *app) suggest(paths []string, f *suggestFlags) error {
	if err := f.validate(paths); err != nil {
		return err
	}
	interrupt, release := interruptible()
	defer release()
	if len(paths) > 1 {
		return a.eachFile(interrupt, paths, f.json, []string{"smaller", "kept", "BUG"}, func(path string) (fileAnswer, error) {
			s, err := a.suggestFor(interrupt, path, f, false)
			if err == nil {
				err = a.writeModel(s)
			}
			if err != nil {
				return fileAnswer{}, err
			}
			return s.line(), nil
		})
	}
	s, err := a.suggestFor(interrupt, paths[0], f, true)
	if err != nil {
		return err
	}
	// The answer is worth having even if it cannot be saved.
	if err = a.writeModel(s); err == nil && !s.isRefuted() {
		err = a.writeCertificate(f.certificate, &f.budgetFlags, s.files.Certificate)
	}
	a.printSuggestion(s)
	return errors.Join(err, s.writeReport(), a.writeGraph(f.graph, s.graph))
}

func (a *app) suggestFor(interrupt context.Context, path string, f *suggestFlags, illustrated bool) (*suggestion, error) {
	ctx, stop := a.start(interrupt, &f.budgetFlags)
	defer stop()
	began := time.Now()
	reading, release := ctx, func() {}
	if f.writes() {
		reading, release = halved(ctx, &f.budgetFlags)
	}
	m, err := a.open(reading, path, f.inputFlags, f.output, f.graph, f.show.report, f.certificate)
	release()
	if err != nil {
		return nil, err
	}
	if c := m.Program().EmbeddedC; f.confirm && !f.runC && len(c) > 0 {
		return nil, fmt.Errorf("%s: --confirm would compile and run this embedded C; add --run-embedded-c if you trust it", c[0].Span.Position())
	}
	if deadline, limited := ctx.Deadline(); limited && f.writes() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-readingsToWrite*time.Since(began)))
		defer cancel()
	}
	ctx, unwatch := watchHeap(ctx, max(f.heapMemory()-candidateMemory, programMemory))
	defer unwatch()
	options := suggest.Options{
		Properties: f.selection(m), Only: engine.Converted[suggest.Kind](f.only), Keep: f.keep, Hunt: f.hunt,
		InPlace: f.write || f.diff, IncludedToo: f.force, Fair: f.fair.isSet(), Unfair: f.fair.isFalse(), Lossy: f.lossy,
		MaxMemory: int64(f.memory), NextStep: illustrated || f.json, Output: f.output,
	}
	s := &suggestion{flags: f, path: path}
	if f.toFolder() {
		err = s.suggestEach(ctx, (*automata.Model)(m), options)
	} else if s.files, err = suggest.Suggest(ctx, (*automata.Model)(m), options); err == nil {
		s.Recommendation = result.Of(s.files)
	}
	if err != nil {
		return nil, err
	}
	if f.diff {
		if s.patch, err = s.Patch(); err != nil {
			return nil, err
		}
	}
	if illustrated {
		s.illustrate(ctx)
	}
	if stop(); f.confirm {
		return s, a.confirm(interrupt, s)
	}
	return s, nil
}

var sideNames = [2]string{"the original", "the recommendation"}

func (s *suggestion) illustrate(ctx context.Context) {
	ctx, cancel := budget.WithGrace(ctx)
	defer cancel()
	if s.Original != nil {
		s.topology = topology.Of(s.Original.Survey)
	}
	e := &s.evidence
	e.names, e.Answers = sideNames, s.Answers
	// Only the ends of one change of structure can be compared run by run, and other edits may lie around that.
	if s.Unstructured != s.Original || s.Structured != s.Final {
		e.names = [2]string{"the model before its last change of structure", "the model after it"}
	}
	if s.Alters() && s.Unstructured != nil && s.Structured != nil && s.Unstructured != s.Structured {
		e.Request = prove.Request{Initial: s.Unstructured, Candidate: s.Structured, Lossy: s.flags.lossy}
		if s.flags.json || s.flags.graph != "" || s.flags.show.report != "" {
			e.findExample(ctx)
		}
		e.buildAutomata(ctx, glance)
	}
}

// writeModel obeys -o and --write, unless Spin disagrees with the recommendation.
func (a *app) writeModel(s *suggestion) error {
	f := s.flags
	if s.isRefuted() {
		return nil
	}
	if s.set != nil {
		return s.writeFolder()
	}
	if f.output == "-" {
		text, err := s.files.Text()
		if err != nil {
			return err
		}
		a.stdout.printf("%s", text)
	} else if f.output != "" {
		if err := s.files.WriteFile(f.output); err != nil {
			return err
		}
		s.written = append(s.written, f.output)
	}
	if !f.write {
		return nil
	}
	edited, err := s.files.WriteInPlace(f.force)
	if errors.Is(err, suggest.ErrOtherSettings) {
		return fmt.Errorf("%s is not edited: %w\nUse -o for a model with this setting alone, or add --force", s.path, err)
	}
	s.written = append(s.written, edited...)
	return err
}

// printSuggestion moves the words to standard error when a diff or a model has standard output.
func (a *app) printSuggestion(s *suggestion) {
	switch f := s.flags; {
	case f.json:
		a.stdout.json(s.json())
	case f.output == "-":
		a.stderr.page(s.page(false))
	case f.diff:
		a.stderr.page(s.page(false))
		a.stdout.printf("%s", s.patch.Text)
	default:
		a.stdout.page(s.page(false))
	}
}

func (s *suggestion) graph() string { return s.drawn(s.flags.show.draw.value) }

// drawn gives one topology where the recommendation has the same.
func (s *suggestion) drawn(kind string) string {
	if kind != drawTopology || s.topology == nil {
		return s.evidence.picture(kind)
	}
	before, after := picture.Topology(shortName(s.Model), s.topology).DOT(), topology.Of(s.Final.Survey)
	if before == picture.Topology(shortName(s.Model), after).DOT() {
		return before
	}
	return picture.BeforeAndAfter(sideNames, [2]*topology.Topology{s.topology, after})
}

func (s *suggestion) writeReport() error {
	if s.flags.show.report == "" {
		return nil
	}
	figures := s.evidence.figures()
	figures[0].dot = s.drawn(drawTopology)
	page := s.page(true)
	page.Settings = s.flags.settings()
	return writeReport(s.flags.show.report, page, figures, report.Section{Title: "The edit", Diff: s.files.Diff()})
}

package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/chanopt/chanopt/cmd/internal/mpi"
	"github.com/chanopt/chanopt/cmd/internal/picture"
	"github.com/chanopt/chanopt/internal/base/matrix"
	"github.com/chanopt/chanopt/internal/search/verify"
)

type mpiFlags struct {
	budgetFlags
	buffering, to         choice
	output, graph         string
	json, check, noSearch bool
	target                *mpi.Target // set by validate
}

// mpiAnswer is what is known of a path model.
type mpiAnswer struct {
	model      *mpi.Model
	matrix     matrix.Matrix
	complexity float64
	census     mpi.Census
	buffering  mpi.Buffering
	finding    *mpi.Finding // nil if there was no search
}

func newMPICommand(a *app) *cobra.Command {
	f := mpiFlags{buffering: newChoice(string(mpi.Infinite), string(mpi.Zero), string(mpi.AnyBuffering))}
	f.buffering.value = string(mpi.AnyBuffering)
	for _, t := range mpi.Targets {
		f.to.allowed = append(f.to.allowed, t.Name)
	}
	command := &cobra.Command{
		Use:   "mpi PATH_MODEL...",
		Short: "Check and measure MPI path models, and translate them for five model checkers",
		Long: `Read the MPI calls of each rank, as in "P0 = ISend(1,0,7); Recv(*,0); Wait(7); Barrier".
Print the communication matrix and its complexity, explain a deadlock if there is one, and write
the model for Spin, PAT, FDR, PRISM or NuSMV. With many models, print a line for each and a summary.
A deadlock changes the exit status only with --check.`,
		Example: `  chanopt mpi path.txt -o path.pml
  chanopt mpi path.txt --to cspm -o path.csp
  chanopt mpi path.txt --check --graph deadlock.svg
  chanopt mpi paths/*.txt --to nusmv -o smv/`,
		Args: arguments(1, -1),
		RunE: func(_ *cobra.Command, args []string) error { return a.mpi(args, &f) },
	}
	f.add(command)
	flags := command.Flags()
	flags.Var(&f.buffering, "buffering", "which standard sends complete before they are matched: all, none, or any of them, as MPI allows")
	flags.StringVarP(&f.output, "output", "o", "", "write the translation to `FILE`, or one of each model into FOLDER/; - prints it, and nothing else")
	flags.Var(&f.to, "to", "the language of the translation, which is printed if there is no -o (default: by the extension of -o, or else promela)")
	flags.BoolVar(&f.json, "json", false, jsonUsage)
	flags.Var((*pictureFile)(&f.graph), "graph", "draw the deadlock, or else who sends to whom, in `FILE`: .dot, .svg or .png")
	flags.BoolVar(&f.check, "check", false, "exit with 1 if there is a deadlock, and with 3 if that is unknown")
	flags.BoolVar(&f.noSearch, "no-search", false, "do not search for a deadlock")
	return command
}

func (f *mpiFlags) validate(files int) (err error) {
	if f.to.value != "" && f.output == "" {
		f.output = "-"
	}
	switch {
	case f.check && f.noSearch:
		return usagef("--check needs the search that --no-search leaves out")
	case files > 1 && f.graph != "":
		return usagef("--graph takes one model")
	case files > 1 && f.output != "" && !namesFolder(f.output):
		return usagef("the translations of many models need -o FOLDER/")
	case f.json && f.output == "-":
		return usagef("--json and the translation cannot share standard output; name a file with -o")
	}
	f.target, err = f.chooseTarget()
	return err
}

func (a *app) mpi(paths []string, f *mpiFlags) error {
	if err := f.validate(len(paths)); err != nil {
		return err
	}
	outputs, err := a.translationPaths(paths, f)
	if err != nil {
		return err
	}
	if len(paths) > 1 {
		a.eachPathModel(paths, outputs, f)
		return nil
	}
	answer, err := a.mpiFile(paths[0], outputs[paths[0]], f)
	if err != nil {
		return err
	}
	if f.json {
		a.stdout.json(answer.json())
	} else if f.output != "-" {
		a.stdout.page(answer.page())
	}
	return a.writeGraph(f.graph, answer.picture)
}

func (a *app) mpiFile(path, output string, f *mpiFlags) (mpiAnswer, error) {
	m, err := a.readPathModel(path)
	if err != nil {
		return mpiAnswer{}, err
	}
	for _, note := range m.Notes {
		a.stderr.printf("%s: note: %s\n", printableLines(note.Span.Position().String()), note.Message)
	}
	answer := mpiAnswer{model: m, matrix: m.Matrix(), census: m.Census(), buffering: mpi.Buffering(f.buffering.value)}
	answer.complexity = answer.matrix.Complexity()
	translator := mpi.NewTranslator(m, answer.buffering)
	if output != "" {
		text, err := translator.Text(f.target)
		if err != nil {
			return answer, fmt.Errorf("cannot translate %s: %w", m.Name, err)
		}
		if err := a.writeTranslation(output, text, f); err != nil {
			return answer, err
		}
	}
	if !f.noSearch && (output != "-" || f.check || f.graph != "") {
		answer.finding = a.searchPathModel(translator, f)
	}
	if f.check {
		a.raise(verdictStatus[answer.finding.Verdict])
	}
	return answer, nil
}

func (a *app) readPathModel(path string) (*mpi.Model, error) {
	if path != "-" {
		return mpi.ReadFile(path)
	}
	text, err := a.readStdin()
	if err != nil {
		return nil, err
	}
	return mpi.Read(stdinName, text)
}

func (a *app) searchPathModel(translator *mpi.Translator, f *mpiFlags) *mpi.Finding {
	t, err := translator.Promela()
	if err != nil {
		return &mpi.Finding{Verdict: verify.Unknown, Reason: err.Error()}
	}
	ctx, stop := a.startOnce(&f.budgetFlags)
	defer stop()
	finding := t.Check(ctx, f.jobs)
	return &finding
}

func (m mpiAnswer) picture() string {
	if m.finding != nil && m.finding.Deadlock != nil {
		return picture.MPIDeadlock(m.model, m.finding.Deadlock).DOT()
	}
	return picture.MPIRanks(m.model, m.buffering).DOT()
}

package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/chanopt/chanopt/cmd/internal/mpi"
	"github.com/chanopt/chanopt/cmd/internal/picture"
	"github.com/chanopt/chanopt/internal/search/verify"
	"github.com/chanopt/chanopt/internal/text/save"
)

type mpiFlags struct {
	budgetFlags
	buffering             choice
	output, graph         string
	json, check, noSearch bool
}

// mpiAnswer is what is known of a path model.
type mpiAnswer struct {
	model     *mpi.Model
	buffering mpi.Buffering
	finding   *mpi.Finding // nil if there was no search
}

func newMPICommand(a *app) *cobra.Command {
	f := mpiFlags{buffering: newChoice(string(mpi.Infinite), string(mpi.Zero), string(mpi.AnyBuffering))}
	f.buffering.value = string(mpi.AnyBuffering)
	command := &cobra.Command{
		Use:   "mpi PATH_MODEL",
		Short: "Translate an MPI path model to Promela, and measure it",
		Long: `Read the MPI calls of each rank, as in "P0 = ISend(1,0,7); Recv(*,0); Wait(7); Barrier".
Print the communication matrix and its complexity, explain a deadlock if there is one, and write
the model in Promela. A deadlock changes the exit status only with --check.`,
		Example: `  chanopt mpi path.txt -o path.pml
  chanopt mpi path.txt --check --graph deadlock.svg`,
		Args: arguments(1, 1),
		RunE: func(_ *cobra.Command, args []string) error { return a.mpi(args[0], &f) },
	}
	f.add(command)
	flags := command.Flags()
	flags.Var(&f.buffering, "buffering", "which standard sends complete before they are matched: all, none, or any of them, as MPI allows")
	flags.StringVarP(&f.output, "output", "o", "", "write the Promela to `FILE`; - prints it, and nothing else")
	flags.BoolVar(&f.json, "json", false, jsonUsage)
	flags.Var((*pictureFile)(&f.graph), "graph", "draw the deadlock, or else who sends to whom, in `FILE`: .dot, .svg or .png")
	flags.BoolVar(&f.check, "check", false, "exit with 1 if there is a deadlock, and with 3 if that is unknown")
	flags.BoolVar(&f.noSearch, "no-search", false, "do not search for a deadlock")
	return command
}

func (f *mpiFlags) validate() error {
	if f.check && f.noSearch {
		return usagef("--check needs the search that --no-search leaves out")
	}
	if f.json && f.output == "-" {
		return usagef("--json and -o - cannot share standard output")
	}
	return nil
}

func (a *app) mpi(path string, f *mpiFlags) error {
	if err := cmp.Or(f.validate(), a.checkOutputs(path, []string{path}, f.output, f.graph)); err != nil {
		return err
	}
	m, err := a.readPathModel(path)
	if err != nil {
		return err
	}
	for _, note := range m.Notes {
		a.stderr.printf("%s: note: %s\n", printableLines(note.Span.Position().String()), note.Message)
	}
	answer := mpiAnswer{model: m, buffering: mpi.Buffering(f.buffering.value)}
	translation, err := mpi.Translate(m, answer.buffering)
	if f.output != "" {
		if err != nil {
			return fmt.Errorf("cannot translate %s: %w", m.Name, err)
		}
		if err := a.writePromela(f.output, translation.Promela); err != nil {
			return err
		}
	}
	switch {
	case f.noSearch, f.output == "-" && !f.check && f.graph == "":
	case err != nil:
		answer.finding = &mpi.Finding{Verdict: verify.Unknown, Reason: err.Error()}
	default:
		answer.finding = a.searchPathModel(translation, f)
	}
	if f.check {
		a.raise(verdictStatus[answer.finding.Verdict])
	}
	if f.json {
		a.stdout.json(answer.json())
	} else if f.output != "-" {
		a.stdout.page(answer.page())
	}
	return a.writeGraph(f.graph, answer.picture)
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

func (a *app) writePromela(path, promela string) error {
	if path != "-" {
		return save.File(path, []byte(promela))
	}
	a.stdout.printf("%s", promela)
	return nil
}

func (a *app) searchPathModel(t *mpi.Translation, f *mpiFlags) *mpi.Finding {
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

package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/chanopt/chanopt/internal/matrix"
	"github.com/chanopt/chanopt/internal/mpi"
	"github.com/chanopt/chanopt/internal/report"
	"github.com/chanopt/chanopt/internal/save"
	"github.com/chanopt/chanopt/internal/topology"
	"github.com/chanopt/chanopt/internal/verify"
)

// maxShownChoices is the most wildcard matches that are printed. JSON has them all.
const maxShownChoices = 10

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
	f := mpiFlags{buffering: newChoice(string(mpi.Infinite), string(mpi.Zero))}
	command := &cobra.Command{
		Use:   "mpi PATH_MODEL",
		Short: "Translate an MPI path model to Promela, and measure it",
		Long: `Read the MPI calls of each rank, as in "P0 = ISend(1,0,7); Recv(*,0); Wait(7); Barrier".
Print the communication matrix and its complexity, explain a deadlock if there is one, and write
the model in Promela. A deadlock changes the exit status only with --check.`,
		Example: `  chanopt mpi path.txt -o path.pml
  chanopt mpi path.txt --buffering zero --check --graph deadlock.svg`,
		Args: arguments(1, 1),
		RunE: func(_ *cobra.Command, args []string) error { return a.mpi(args[0], &f) },
	}
	f.add(command)
	flags := command.Flags()
	flags.Var(&f.buffering, "buffering", "whether a standard send may complete before it is matched")
	flags.StringVarP(&f.output, "output", "o", "", "write the Promela to `FILE`; - prints it, and nothing else")
	flags.BoolVar(&f.json, "json", false, "print one JSON object")
	flags.Var((*pictureFile)(&f.graph), "graph", "draw the deadlock, or else who sends to whom, in `FILE`: .dot, .svg or .png")
	flags.BoolVar(&f.check, "check", false, "exit with 1 if there is a deadlock, and with 3 if that is unknown")
	flags.BoolVar(&f.noSearch, "no-search", false, "do not search for a deadlock")
	return command
}

func (f *mpiFlags) validate(path string) error {
	if f.check && f.noSearch {
		return usagef("--check needs the search that --no-search leaves out")
	}
	if f.json && f.output == "-" {
		return usagef("--json and -o - cannot share standard output")
	}
	input, _ := os.Stat(path)
	for _, output := range []string{f.output, f.graph} {
		if target, _ := os.Stat(output); input != nil && target != nil && os.SameFile(input, target) {
			return fmt.Errorf("cannot write %s: that would overwrite %s, which the model is read from", output, path)
		}
	}
	return nil
}

func (a *app) mpi(path string, f *mpiFlags) error {
	if err := f.validate(path); err != nil {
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
		a.raise(map[verify.Verdict]status{verify.Fails: statusFailed, verify.Unknown: statusUnknown}[answer.finding.Verdict])
	}
	if f.json {
		_ = a.stdout.json(answer.json())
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
	interrupt, release := interruptible()
	defer release()
	ctx, stop := a.start(interrupt, &f.budgetFlags)
	defer stop()
	finding := t.Check(ctx, f.jobs)
	return &finding
}

func (m mpiAnswer) picture() string {
	if m.finding != nil && m.finding.Deadlock != nil {
		return m.model.Chart(m.finding.Deadlock).DOT()
	}
	return m.model.Topology(m.buffering).DOT()
}

func (m mpiAnswer) page() *report.Page {
	census := m.model.Census()
	traffic := topology.Traffic{Matrix: m.model.Matrix(), WildcardRatio: census.WildcardRatio()}
	for rank := range m.model.Ranks {
		traffic.Processes = append(traffic.Processes, fmt.Sprintf("P%d", rank))
	}
	page := &report.Page{Title: m.model.Name, Summary: counted(len(m.model.Ranks), "rank") + ", " + counted(census.Calls, "call")}
	page.Add(matrixSection(traffic), measureSection(traffic))
	if m.finding == nil {
		return page
	}
	var verdict report.Section
	switch under := "with " + string(m.buffering) + " buffering"; m.finding.Verdict {
	case verify.Holds:
		verdict.AddToned(report.Good, "no deadlock", under+"; "+counted(m.finding.States, "state")+" searched")
		page.Add(verdict)
	case verify.Fails:
		verdict.AddToned(report.Bad, "deadlock", under)
		page.Add(verdict, waitingSection(m.finding.Deadlock), choiceSection(m.finding.Deadlock))
	default:
		verdict.AddToned(report.Caution, "unknown", "whether there is a deadlock: "+m.finding.Reason)
		page.Add(verdict)
	}
	return page
}

func numberedCall(c *mpi.Call) string {
	if c.Awaits != nil {
		return fmt.Sprintf("call %d, %v for %v", c.Number, c, c.Awaits)
	}
	return fmt.Sprintf("call %d, %v", c.Number, c)
}

func waitingSection(d *mpi.Deadlock) report.Section {
	s := report.Section{Title: "Who waits", Evident: true}
	for _, w := range d.Waiting {
		s.Add(fmt.Sprintf("rank %d waits in %s", w.Call.Rank, numberedCall(w.Call)), w.Reason)
	}
	return s
}

func choiceSection(d *mpi.Deadlock) report.Section {
	s, choices := report.Section{Title: "The wildcard matches that led there"}, d.Choices()
	if len(choices) == 0 {
		return report.Section{Note: "No wildcard was matched on the way there."}
	}
	if earlier := len(choices) - maxShownChoices; earlier > 0 {
		choices, s.Note = choices[earlier:], "These are the last; --json also lists the "+grouped(earlier)+" before them."
	}
	for _, c := range choices {
		s.Add(fmt.Sprintf("rank %d, %s", c.Receive.Rank, numberedCall(c.Receive)),
			fmt.Sprintf("took the message of rank %d, %s", c.Send.Rank, numberedCall(c.Send)))
		if c.Starves != nil {
			s.Add("", fmt.Sprintf("and left no partner for rank %d, %s", c.Starves.Rank, numberedCall(c.Starves)))
		}
	}
	return s
}

type mpiJSON struct {
	Processes     int              `json:"processes"`
	Matrix        matrix.Matrix    `json:"matrix"`
	Complexity    float64          `json:"complexity"`
	WildcardRatio float64          `json:"wildcard_ratio"`
	Buffering     mpi.Buffering    `json:"buffering"`
	Properties    []mpiFindingJSON `json:"properties"`
}

type mpiFindingJSON struct {
	Name    string         `json:"name"`
	Verdict verify.Verdict `json:"verdict"`
	States  int64          `json:"states"`
	Reason  string         `json:"reason,omitempty"`
	Waiting []*mpiCallJSON `json:"waiting,omitempty"`
	Matches []mpiMatchJSON `json:"wildcard_matches,omitempty"`
}

type mpiCallJSON struct {
	Rank   int    `json:"rank"`
	Number int    `json:"number"`
	Call   string `json:"call"`
	Reason string `json:"reason,omitempty"`
	placeJSON
}

type mpiMatchJSON struct {
	Receive *mpiCallJSON `json:"receive"`
	Send    *mpiCallJSON `json:"send"`
	Starves *mpiCallJSON `json:"starves,omitempty"`
}

func newMPICallJSON(c *mpi.Call, reason string) *mpiCallJSON {
	if c == nil {
		return nil
	}
	return &mpiCallJSON{c.Rank, c.Number, c.String(), reason, newPlaceJSON(c.At.Span())}
}

func (m mpiAnswer) json() mpiJSON {
	counts := m.model.Matrix()
	j := mpiJSON{len(counts), counts, counts.Complexity(), m.model.Census().WildcardRatio(), m.buffering, []mpiFindingJSON{}}
	if m.finding == nil {
		return j
	}
	finding := mpiFindingJSON{Name: "deadlock", Verdict: m.finding.Verdict, States: m.finding.States, Reason: m.finding.Reason}
	if d := m.finding.Deadlock; d != nil {
		for _, w := range d.Waiting {
			finding.Waiting = append(finding.Waiting, newMPICallJSON(w.Call, w.Reason))
		}
		for _, c := range d.Matches {
			if c.Receive.Peer == mpi.Any {
				finding.Matches = append(finding.Matches, mpiMatchJSON{newMPICallJSON(c.Receive, ""), newMPICallJSON(c.Send, ""), newMPICallJSON(c.Starves, "")})
			}
		}
	}
	j.Properties = append(j.Properties, finding)
	return j
}

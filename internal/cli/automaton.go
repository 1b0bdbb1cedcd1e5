package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/chanopt/chanopt/automata"
	"github.com/chanopt/chanopt/internal/budget"
	"github.com/chanopt/chanopt/internal/claim"
	"github.com/chanopt/chanopt/internal/diagram"
	"github.com/chanopt/chanopt/internal/model"
	"github.com/chanopt/chanopt/internal/picture"
	"github.com/chanopt/chanopt/internal/report"
	"github.com/chanopt/chanopt/internal/transit"
)

// maxListedTransitions is the size up to which an automaton is printed.
const maxListedTransitions = 40

type automatonFlags struct {
	propertyFlags
	exact bool
}

func newAutomatonCommand(a *app) *cobra.Command {
	var f automatonFlags
	command := &cobra.Command{
		Use:   "automaton MODEL",
		Short: "Build the message automaton, or the Büchi automaton of a property",
		Long: `Build the message automaton: the model with everything sliced away that does not bear on
communication. A message state is the messages in transit, whichever channel carries them.`,
		Example: `  chanopt automaton email.pml --graph messages.svg
  chanopt automaton email.pml --property arrival --graph arrival.svg`,
		Args: arguments(1, 1),
		RunE: func(_ *cobra.Command, args []string) error { return a.automaton(args[0], &f) },
	}
	f.questionFlags.add(command, "the automaton")
	f.addProperties(command, "build the Büchi automaton of the property `NAME` instead")
	command.Flags().BoolVar(&f.exact, "exact", false, "track every variable and field")
	return command
}

func (a *app) automaton(path string, f *automatonFlags) error {
	m, err := a.open(path, &f.inputFlags)
	if err != nil {
		return err
	}
	if err := checkOutputs(m, f.graph); err != nil {
		return err
	}
	interrupt, release := interruptible()
	defer release()
	if len(f.properties)+len(f.Formulas)+len(f.ClaimFiles) > 0 {
		return a.propertyAutomaton(interrupt, m, f)
	}
	ctx, stop := a.start(interrupt, &f.budgetFlags)
	defer stop()
	analysed, err := inner(m).Analysed(ctx)
	if err != nil {
		return err
	}
	built := transit.Build(ctx, transit.Subject{Survey: analysed.Survey}, transit.Options{Exact: f.exact, Lossy: f.lossy})
	if stop(); built.CutShort != nil {
		a.raise(statusUnknown)
	}
	if f.json {
		_ = a.stdout.json(newAutomatonJSON(built, f.exact))
	} else {
		a.stdout.page(automatonPage(m.Name(), built, f.exact))
	}
	return a.writeGraph(f.graph, func() string { return picture.Automaton(shortName(m), built) })
}

type automatonJSON struct {
	MessageStates int    `json:"message_states"`
	Nodes         int    `json:"nodes"`
	Edges         int    `json:"edges"`
	Exact         bool   `json:"exact"`
	Complete      bool   `json:"complete"`
	Reason        string `json:"reason,omitempty"`
}

func newAutomatonJSON(a *transit.Automaton, exact bool) automatonJSON {
	return automatonJSON{len(a.States), a.Nodes, a.Edges, exact, shortfall(a) == "", shortfall(a)}
}

// shortfall says why an automaton may lack a part; "" if it is whole.
func shortfall(a *transit.Automaton) string {
	switch {
	case a.CutShort != nil:
		return budget.Reason(a.CutShort)
	case a.Imprecise:
		return "some moves cannot be followed, such as embedded C"
	}
	return ""
}

func messageState(messages []string) string {
	if len(messages) == 0 {
		return "{}"
	}
	return "{(" + strings.Join(messages, ") (") + ")}"
}

func automatonPage(name string, a *transit.Automaton, exact bool) *report.Page {
	page := &report.Page{Title: name, Summary: "the coarse message automaton"}
	if exact {
		page.Summary = "the exact message automaton"
	}
	var size, moves report.Section
	bound := ""
	if why := shortfall(a); why != "" {
		bound, size.Note = "at least ", "It is not whole: "+why+"."
	}
	size.Add("message states", bound+grouped(len(a.States)))
	size.Add("nodes", bound+grouped(a.Nodes))
	size.Add("edges", bound+grouped(a.Edges))
	if len(a.Transitions) <= maxListedTransitions {
		for _, t := range a.Transitions {
			moves.Add(messageState(a.States[t.From]), t.Label(), "-> "+messageState(a.States[t.To]))
		}
	}
	page.Add(size, moves)
	return page
}

type buchiJSON struct {
	Property         string   `json:"property"`
	States           int      `json:"states"`
	Atoms            []string `json:"atoms"`
	Safety           bool     `json:"safety"`
	StutterInvariant bool     `json:"stutter_invariant"`
}

func (a *app) propertyAutomaton(interrupt context.Context, m *automata.Model, f *automatonFlags) error {
	chosen, err := inner(m).Select(append(f.properties, f.outsiders(m)...))
	if err != nil {
		return err
	}
	p := chosen[0]
	if len(chosen) > 1 || p.Kind != model.Formula && p.Kind != model.Claim {
		return usagef("name one ltl formula or never claim: only those have a Büchi automaton")
	}
	ctx, stop := a.start(interrupt, &f.budgetFlags)
	c, err := claim.Compile(ctx, p)
	if stop(); err != nil {
		return fmt.Errorf("%s: %s has no automaton: %w", p.Span.Position(), p.Name, err)
	}
	if f.json {
		_ = a.stdout.json(buchiJSON{p.Name, len(c.Automaton.States), orEmpty(c.Names), c.Safety, c.StutterInvariant})
	} else {
		shown := map[bool]string{true: "yes", false: "not shown"}
		var s report.Section
		s.Add("states", grouped(len(c.Automaton.States)))
		s.Add("conditions", strings.Join(c.Names, ", "))
		s.Add("safety property", shown[c.Safety])
		s.Add("stutter-invariant", shown[c.StutterInvariant])
		a.stdout.page(&report.Page{Title: m.Name(), Summary: "the Büchi automaton of the violations of " + p.Name, Sections: []report.Section{s}})
	}
	return a.writeGraph(f.graph, diagram.Buchi{Title: "Violations of " + p.Name, Automaton: c.Automaton, Atoms: c.Names}.DOT)
}

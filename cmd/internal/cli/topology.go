package cli

import (
	"github.com/spf13/cobra"

	"github.com/chanopt/chanopt/cmd/internal/picture"
	"github.com/chanopt/chanopt/cmd/internal/report"
	"github.com/chanopt/chanopt/internal/analysis/symmetry"
	"github.com/chanopt/chanopt/internal/analysis/topology"
	"github.com/chanopt/chanopt/internal/base/budget"
)

func newTopologyCommand(a *app) *cobra.Command {
	var f questionFlags
	command := &cobra.Command{
		Use:   "topology MODEL",
		Short: "Show which process instance does what with which channel",
		Example: `  chanopt topology email.pml
  chanopt topology ring.pml -DN=4 --graph ring.svg`,
		Args: arguments(1, 1),
		RunE: func(_ *cobra.Command, args []string) error { return a.topology(args[0], &f) },
	}
	f.add(command, "the topology")
	return command
}

func (a *app) topology(path string, f *questionFlags) error {
	ctx, stop := a.startOnce(&f.budgetFlags)
	defer stop()
	m, err := a.open(ctx, path, f.inputFlags, f.graph)
	if err != nil {
		return err
	}
	analysed, err := m.Analysed(ctx)
	if err != nil {
		return err
	}
	var alike []symmetry.Class
	if group := symmetry.Find(ctx, symmetry.ForAssertions(analysed.Survey)); group != nil {
		alike = group.Classes
	}
	if err := budget.Err(ctx); err != nil {
		return err
	}
	stop()
	t := topology.Of(analysed.Survey)
	traffic := topology.TrafficOf(analysed.Survey, t)
	if f.json {
		a.stdout.json(newTopologyJSON(t, traffic, alike))
	} else {
		page := &report.Page{Title: m.Name(), Summary: topologySize(t)}
		page.Add(channelSection(t), handedOnSection(t), unreachedSection(t), symmetrySection(alike), matrixSection(traffic), measureSection(traffic))
		a.stdout.page(page)
	}
	return a.writeGraph(f.graph, func() string { return picture.Topology(shortName(m), t).DOT() })
}

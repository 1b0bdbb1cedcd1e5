package cli

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/chanopt/chanopt/automata"
	"github.com/chanopt/chanopt/internal/handle"
	"github.com/chanopt/chanopt/parser"
)

// questionFlags are those of every command that analyses a model.
type questionFlags struct {
	inputFlags
	budgetFlags
	json  bool
	graph string
}

func (f *questionFlags) add(command *cobra.Command, drawn string) {
	f.inputFlags.add(command)
	f.budgetFlags.add(command)
	command.Flags().BoolVar(&f.json, "json", false, "print one JSON object")
	command.Flags().Var((*pictureFile)(&f.graph), "graph", "draw "+drawn+" in `FILE`: .dot, .svg or .png")
}

// propertyFlags say what Spin will check, and how it will be run.
type propertyFlags struct {
	questionFlags
	properties  []string
	fair, lossy bool
}

func (f *propertyFlags) add(command *cobra.Command, drawn string) {
	f.questionFlags.add(command, drawn)
	f.addProperties(command, "only the property `NAME`; repeatable (default: all)")
	command.Flags().BoolVar(&f.fair, "fair", false, "Spin runs with weak fairness (pan -f)")
}

// addProperties registers all but --fair.
func (f *propertyFlags) addProperties(command *cobra.Command, usage string) {
	flags := command.Flags()
	flags.StringSliceVar(&f.properties, "property", nil, usage)
	flags.StringArrayVar(&f.Formulas, "ltl", nil, "one more property, as a `FORMULA`")
	flags.StringArrayVar(&f.ClaimFiles, "never", nil, "one more property, as a never claim in `FILE`")
	flags.BoolVar(&f.lossy, "lossy", false, "Spin drops a message that is sent to a full channel (spin -m)")
}

// selection returns the properties that are asked for, or nil for all. Those from outside the model always are.
func (f *propertyFlags) selection(m *automata.Model) []string {
	if len(f.properties) == 0 {
		return nil
	}
	return slices.Concat(f.properties, f.outsiders(m))
}

// outsiders returns the properties that --ltl and --never gave.
func (f *propertyFlags) outsiders(m *automata.Model) []string {
	var names []string
	for _, p := range inner(m).Draft().Program.Properties {
		file := p.Span.Range().File
		isFile := func(path string) bool { return filepath.Clean(path) == filepath.Clean(file.Name) }
		if file != nil && (file.Virtual || slices.ContainsFunc(f.ClaimFiles, isFile)) {
			names = append(names, p.Name)
		}
	}
	return names
}

// assumptions spells how Spin is taken to run, or "" for its default.
func (f *propertyFlags) assumptions() string {
	var flags []string
	if f.fair {
		flags = append(flags, "weak fairness")
	}
	if f.lossy {
		flags = append(flags, "message loss")
	}
	if flags == nil {
		return ""
	}
	return ", under " + strings.Join(flags, " and ")
}

// open reads a model; the path "-" is standard input.
func (a *app) open(path string, f *inputFlags) (*automata.Model, error) {
	options := parser.Options(f.Options)
	if path != "-" {
		return automata.Load(path, options)
	}
	text, err := a.readStdin()
	if err != nil {
		return nil, err
	}
	file, err := parser.Parse(stdinName, text, options)
	if err != nil {
		return nil, err
	}
	return automata.NewModel(file)
}

// shortName is the title of a model in a picture.
func shortName(m *automata.Model) string { return filepath.Base(m.Name()) }

func inner(m *automata.Model) *handle.Model { return (*handle.Model)(m) }

// afterword returns the context for what only illustrates an answer: the rest of the budget, and a moment more.
func afterword(ctx context.Context) (context.Context, context.CancelFunc) {
	const moment = 300 * time.Millisecond
	extended, cancel := context.WithCancel(context.WithoutCancel(ctx))
	release := context.AfterFunc(ctx, func() { time.AfterFunc(moment, cancel) })
	return extended, func() { release(); cancel() }
}

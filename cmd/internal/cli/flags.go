package cli

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/chanopt/chanopt/internal/engine"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/text/syntax"
)

const (
	jsonUsage  = "print one JSON object"
	lossyUsage = "Spin drops a message that is sent to a full channel (spin -m)"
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
	command.Flags().BoolVar(&f.json, "json", false, jsonUsage)
	command.Flags().Var((*pictureFile)(&f.graph), "graph", "draw "+drawn+" in `FILE`: .dot, .svg or .png")
}

// propertyFlags say what Spin will check, and how it will be run.
type propertyFlags struct {
	questionFlags
	properties []string
	fair       fairFlag
	lossy      bool
}

// fairFlag is --fair, which is neither true nor false unless it is given.
type fairFlag struct{ prove.Fairness }

const (
	fairUsage      = "Spin runs with weak fairness (pan -f)"
	eitherWayUsage = "prove only with weak fairness (pan -f); --fair=false, only without (default: both)"
)

func (f *fairFlag) add(command *cobra.Command, usage string) {
	command.Flags().VarPF(f, "fair", "", usage).NoOptDefVal = "true"
}

func (f *fairFlag) Type() string     { return "bool" }
func (f *fairFlag) IsBoolFlag() bool { return true }
func (f *fairFlag) String() string   { return strconv.FormatBool(f.isSet()) }
func (f *fairFlag) isSet() bool      { return f.Fairness == prove.FairOnly }
func (f *fairFlag) isFalse() bool    { return f.Fairness == prove.UnfairOnly }

func (f *fairFlag) Set(text string) error {
	fair, err := strconv.ParseBool(text)
	f.Fairness = prove.FairnessOf(fair, !fair)
	return err
}

func (f *propertyFlags) add(command *cobra.Command, drawn, fairness string) {
	f.questionFlags.add(command, drawn)
	f.addProperties(command, "only the property `NAME`; repeatable (default: all)")
	f.fair.add(command, fairness)
}

// addProperties registers all but --fair.
func (f *propertyFlags) addProperties(command *cobra.Command, usage string) {
	flags := command.Flags()
	flags.StringSliceVar(&f.properties, "property", nil, usage)
	flags.StringArrayVar(&f.Formulas, "ltl", nil, "one more property, as a `FORMULA`")
	flags.StringArrayVar(&f.ClaimFiles, "never", nil, "one more property, as a never claim in `FILE`")
	flags.BoolVar(&f.lossy, "lossy", false, lossyUsage)
}

// selection returns the properties that are asked for, or nil for all. Those from outside the model always are.
func (f *propertyFlags) selection(m *engine.Model) []string {
	if len(f.properties) == 0 {
		return nil
	}
	return slices.Concat(f.properties, f.outsiders(m))
}

// outsiders returns the properties that --ltl and --never gave.
func (f *propertyFlags) outsiders(m *engine.Model) []string {
	var names []string
	for _, p := range m.Program().Properties {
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
	if f.fair.isSet() {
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

// inputFlags say how to read a model.
type inputFlags struct{ syntax.Options }

// add registers -D, -U, -I and --explicit-semicolons.
func (f *inputFlags) add(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVarP(&f.Defines, "define", "D", nil, "define a macro, as `NAME[=VALUE]`")
	flags.StringArrayVarP(&f.Undefines, "undefine", "U", nil, "remove the macro `NAME`")
	flags.StringArrayVarP(&f.IncludeDirs, "include", "I", nil, "look for included files in `DIR` too")
	flags.BoolVar(&f.ExplicitSemicolons, "explicit-semicolons", false, "a line end separates no statements (spin -o7)")
}

// settings spells the flags that were given.
func (f *inputFlags) settings() []string {
	var flags []string
	for i, values := range [][]string{f.Defines, f.Undefines, f.IncludeDirs} {
		for _, value := range values {
			flags = append(flags, []string{"-D", "-U", "-I"}[i]+value)
		}
	}
	if f.ExplicitSemicolons {
		flags = append(flags, "--explicit-semicolons")
	}
	return flags
}

const (
	defaultTimeout = duration(30 * time.Second)
	defaultMemory  = byteSize(2 << 30)
)

// budgetFlags are the time, memory and cores that a command may use.
type budgetFlags struct {
	timeout duration
	memory  byteSize
	jobs    int // 0 for every core
}

// add registers --timeout, --max-memory and --jobs.
func (f *budgetFlags) add(command *cobra.Command) {
	f.timeout = defaultTimeout
	command.Flags().Var(&f.timeout, "timeout", "stop after this `TIME` for each model, with what is known; 0 is no limit")
	f.addMachine(command)
}

// addMachine registers --max-memory and --jobs.
func (f *budgetFlags) addMachine(command *cobra.Command) {
	f.memory = defaultMemory
	flags := command.Flags()
	flags.Var(&f.memory, "max-memory", "use at most this `SIZE` of memory")
	flags.Var((*jobCount)(&f.jobs), "jobs", "use `N` cores (default: all)")
}

// showFlags say how to show a comparison.
type showFlags struct {
	draw   choice
	report string
}

func (f *showFlags) add(command *cobra.Command, pictures ...string) {
	f.draw = newChoice(pictures...)
	command.Flags().Var(&f.draw, "draw", "what --graph draws")
	command.Flags().StringVar(&f.report, "report", "", "write the whole answer as one page to `FILE.html`")
}

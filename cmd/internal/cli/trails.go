package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/chanopt/chanopt/cmd/internal/report"
	"github.com/chanopt/chanopt/internal/engine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/search/trail"
	"github.com/chanopt/chanopt/internal/search/trailfile"
	"github.com/chanopt/chanopt/internal/search/verify"
	"github.com/chanopt/chanopt/internal/text/save"
)

// violationFlags say how to tell a violation.
type violationFlags struct {
	trail    string
	messages bool
}

func (f *violationFlags) add(command *cobra.Command, written string) {
	command.Flags().StringVar(&f.trail, "trail", "", "write "+written+" to `FILE`, as a trail for spin -t -k")
	command.Flags().BoolVar(&f.messages, "messages", false, "cut a run down to its sends and receives")
}

func (f *violationFlags) cut(t *trail.Trail) *trail.Trail {
	if f.messages {
		return t.Messages()
	}
	return t
}

func (f *violationFlags) check(input inputFlags) error {
	switch {
	case f.trail == "-":
		return usagef("--trail takes a file, as Spin reads no trail from standard input")
	case f.trail != "" && len(input.ClaimFiles) > 1:
		return usagef("--trail takes one --never at most, as Spin does")
	}
	return nil
}

// trailJSON is a trail that has been written.
type trailJSON struct {
	File    string `json:"file"`
	Command string `json:"command"`
	// Claimless says that the property's claim takes no steps in it.
	Claimless bool `json:"without_claim,omitempty"`
}

// writeTrail saves a violation as a trail of a model that was read with these flags.
func writeTrail(path string, m *engine.Model, f *propertyFlags, p *model.Property, r verify.Result) (*trailJSON, error) {
	if r.Run == nil {
		return nil, fmt.Errorf("cannot write %s: the run is too long for the memory; raise --max-memory", path)
	}
	text, claimed := trailfile.Write(r.Run, p.Name)
	if err := engine.CheckOutputs(m.Paths(), path); err != nil { // under --errors, its name is new
		return nil, err
	}
	claimless := !claimed && r.At == nil && (p.Kind == model.Formula || p.Kind == model.Claim)
	return &trailJSON{path, replayCommand(path, m, f), claimless}, save.File(path, text)
}

// replayCommand has a stand-in for each word that is not safe to give to Spin, which hands it to a shell.
func replayCommand(path string, m *engine.Model, f *propertyFlags) string {
	words := []string{"spin", "-t", "-p", "-k", path}
	if f.lossy {
		words = append(words, "-m")
	}
	if f.ExplicitSemicolons {
		words = append(words, "-o7")
	}
	for i, values := range [][]string{f.Defines, f.Undefines, f.IncludeDirs} {
		for _, value := range values {
			if !isPlain(value) {
				value = [...]string{"NAME=VALUE", "NAME", "FOLDER"}[i]
			}
			words = append(words, [...]string{"-D", "-U", "-E-I"}[i]+value)
		}
	}
	file := func(name, otherwise string) string {
		switch name = filepath.ToSlash(name); {
		case !isPlain(strings.ReplaceAll(name, " ", "_")):
			return otherwise
		case strings.HasPrefix(name, "-"):
			return "./" + name
		}
		return name
	}
	for _, claim := range f.ClaimFiles {
		words = append(words, "-N", file(claim, "CLAIM.pml"))
	}
	return engine.ShellLine(append(words, file(m.Name(), standIn))...)
}

func trailSection(written ...*trailJSON) report.Section {
	s := report.Section{Title: "To replay it in Spin"}
	for _, t := range slices.DeleteFunc(written, func(t *trailJSON) bool { return t == nil }) {
		if s.Add(t.Command); t.Claimless {
			s.AddToned(report.Faint, "(Spin shows the run, but no steps of its claim for this property)")
		}
	}
	return s
}

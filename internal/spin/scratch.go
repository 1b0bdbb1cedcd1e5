package spin

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	modelFile = "model.pml"
	// toolTimeout bounds the preprocessor, Spin's generator and the C compiler.
	toolTimeout = 5 * time.Minute
)

// scratch is a temporary folder with a preprocessed model.
type scratch struct {
	dir      string
	program  string // Spin
	compiler string
	filter   string   // the command that Spin preprocesses with
	includes []string // as compiler flags
	text     string
	reading  []string // Spin's flags for how to read it
}

func newScratch(ctx context.Context, m Model) (*scratch, error) {
	compiler, err := findCompiler()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "chanopt-spin-")
	if err != nil {
		return nil, err
	}
	s := &scratch{program: "spin", compiler: compiler, filter: compiler + " -std=gnu99 -undef -E -x c"}
	if m.ExplicitSemicolons {
		s.reading = []string{"-o7"}
	}
	if s.dir, err = filepath.Abs(dir); err == nil && m.Preprocessed {
		s.filter, s.text = "cat", string(m.Text)
	} else if err == nil {
		err = s.preprocess(ctx, m)
	}
	if err == nil && m.Untrusted {
		s.includes = nil // or a stdio.h in the model's folders would be compiled into pan
		s.text, err = disarm(s.text)
	}
	if err != nil {
		os.RemoveAll(dir)
		return nil, err
	}
	return s, nil
}

func (s *scratch) Close() error { return os.RemoveAll(s.dir) }

var (
	macroName  = regexp.MustCompile(`^[A-Za-z_]`)
	lineMarker = regexp.MustCompile(`(?m)^(#(?:line)? \d+ )"(.*)"`)
	unsafeName = regexp.MustCompile(`[^\w.-]`)
)

func (s *scratch) preprocess(ctx context.Context, m Model) error {
	args, err := macroFlags(m)
	if err != nil {
		return err
	}
	input, folder, err := s.input(m)
	if err != nil {
		return err
	}
	for _, dir := range m.IncludeDirs {
		if dir, err = filepath.Abs(dir); err != nil {
			return err
		}
		s.includes = append(s.includes, "-I"+dir)
	}
	s.includes = append(s.includes, "-iquote", folder)
	output := filepath.Join(s.dir, "preprocessed")
	args = append(append(args, s.includes...), "-std=gnu99", "-E", "-x", "c", "-o", output, input)
	if _, err := tool(ctx, s.dir, s.compiler, args...); err != nil {
		return err
	}
	text, err := os.ReadFile(output)
	s.text = lineMarker.ReplaceAllStringFunc(string(text), func(marker string) string {
		parts := lineMarker.FindStringSubmatch(marker)
		return parts[1] + `"` + ShownName(parts[2]) + `"`
	})
	return err
}

// TextName is what Spin's messages call a model that is given as Text.
const TextName = "chanopt-input.pml"

// ShownName returns what Spin's messages call a file.
func ShownName(path string) string { return unsafeName.ReplaceAllString(filepath.Base(path), "_") }

func macroFlags(m Model) (flags []string, err error) {
	add := func(flag string, macros []string) {
		for _, macro := range macros {
			if !macroName.MatchString(macro) {
				err = fmt.Errorf("%s %q: a macro's name must start with a letter or _", flag, macro)
			}
			flags = append(flags, flag+macro)
		}
	}
	add("-D", m.Defines)
	add("-U", m.Undefines)
	return flags, err
}

// input returns the file to preprocess and the folder in which its includes are found.
func (s *scratch) input(m Model) (file, folder string, err error) {
	if folder, err = filepath.Abs(filepath.Dir(m.Path)); err != nil {
		return "", "", err
	}
	if m.Text == nil {
		_, err = os.Stat(m.Path)
		return filepath.Join(folder, filepath.Base(m.Path)), folder, err
	}
	// In a folder of its own, so that no include can mean another of our files.
	file = filepath.Join(s.dir, "text", TextName)
	if err := os.Mkdir(filepath.Dir(file), 0o700); err != nil {
		return "", "", err
	}
	return file, folder, os.WriteFile(file, m.Text, 0o600)
}

// spin runs Spin on a text, in a new folder which it returns.
func (s *scratch) spin(ctx context.Context, text string, flags ...string) (string, outcome, error) {
	dir, err := os.MkdirTemp(s.dir, "pan")
	if err != nil {
		return "", outcome{}, err
	}
	if err := os.WriteFile(filepath.Join(dir, modelFile), []byte(text), 0o600); err != nil {
		return "", outcome{}, err
	}
	done, err := tool(ctx, dir, s.program, slices.Concat(flags, s.reading, []string{"-P" + s.filter, modelFile})...)
	// Spin reports some errors and yet succeeds. One of them is only a warning.
	if rest := strings.ReplaceAll(done.output, "Error: dubious use", ""); err == nil && strings.Contains(rest, "Error: ") {
		err = rejection(rest)
	}
	return dir, done, err
}

// tool runs a program whose failure means that the model is rejected.
func tool(ctx context.Context, dir, program string, args ...string) (outcome, error) {
	done, err := run(ctx, dir, toolTimeout, program, args...)
	switch {
	case err != nil:
		return done, err
	case done.timedOut:
		return done, fmt.Errorf("%s did not finish in %v", program, toolTimeout)
	case done.failed:
		return done, rejection(done.output)
	}
	return done, nil
}

func rejection(output string) *RejectedError {
	reason := "it gave no reason"
	for line := range strings.Lines(output) {
		reason = strings.Join(strings.Fields(line), " ")
		if strings.Contains(line, "rror") {
			break
		}
	}
	return &RejectedError{Reason: reason, Output: output}
}

// Accepts returns nil if spin -a accepts the model, and a *RejectedError if it does not.
func Accepts(ctx context.Context, m Model) error {
	s, err := newScratch(ctx, m)
	if err != nil {
		return err
	}
	defer s.Close()
	_, _, err = s.spin(ctx, s.text, "-a")
	return err
}

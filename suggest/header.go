package suggest

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/chanopt/chanopt/internal/base/release"
	"github.com/chanopt/chanopt/internal/engine"
	"github.com/chanopt/chanopt/internal/engine/certify"
	"github.com/chanopt/chanopt/internal/proof/prove"
)

// origin returns the lines of a header that say what the file was made from, and how.
func (r writer) origin() []string {
	lines := []string{"Version: chanopt " + release.Version(), "SHA-256 of what was read:"}
	for _, file := range r.Model.Draft().Tree.Sources {
		lines = append(lines, fmt.Sprintf("  %x  %s", sha256.Sum256(file.Original), oneLine(file.Name)))
	}
	if !r.Alters() {
		return lines
	}
	lines = append(lines, "Alterations, by their places in the original:")
	for _, a := range r.Alterations {
		text := a.Summary
		if a.Detail != "" {
			text += " (" + a.Detail + ")"
		}
		if at := a.At.Position(); at.File == r.Model.Name() {
			text = fmt.Sprintf("line %d: %s", at.Line, text)
		} else if at.Line > 0 {
			text = fmt.Sprintf("%s:%d: %s", at.File, at.Line, text)
		}
		lines = append(lines, oneLine(fmt.Sprintf("  %-10s %s", a.Kind, text)))
	}
	again := "To prove it again:"
	if slices.ContainsFunc(r.Steps, func(s certify.Step) bool { return s.DropsHints }) {
		again = "To prove it again, once the xr and xs that cannot be trusted are out of the original too:"
	}
	return append(lines, again, "  "+r.proofCommand(r.Output))
}

func oneLine(text string) string { return strings.ReplaceAll(text, "\n", " ") }

// proofCommand compares the original with the file at a path, which is "" if it is not known.
func (r writer) proofCommand(path string) string {
	words := []string{"chanopt", "compare", asArgument(r.Model.Name(), "ORIGINAL.pml"), asArgument(path, "THIS.pml")}
	read := r.Model.Draft().Options
	add := func(flag string, values ...string) {
		for _, value := range values {
			words = append(words, flag, value)
		}
	}
	add("-D", read.Defines...)
	add("-U", read.Undefines...)
	add("-I", read.IncludeDirs...)
	if read.ExplicitSemicolons {
		words = append(words, "--explicit-semicolons")
	}
	add("--ltl", read.Formulas...)
	add("--never", read.ClaimFiles...)
	if len(r.Unproved()) > 0 {
		add("--property", strings.Join(r.Proved(), ","))
	}
	words = append(words, map[prove.Fairness][]string{prove.FairOnly: {"--fair"}, prove.UnfairOnly: {"--fair=false"}}[r.Asked.Fairness]...)
	if r.Asked.Lossy {
		words = append(words, "--lossy")
	}
	if r.Asked.Hunt {
		words = append(words, "--hunt")
	}
	return commentedCommand(words)
}

// savedAs puts the path of a text into its header, which was written before that was known.
func (r writer) savedAs(text []byte, path string) []byte {
	return bytes.Replace(text, []byte(r.proofCommand(r.Output)), []byte(r.proofCommand(path)), 1)
}

// asArgument returns a path that cannot be taken for a flag, or a placeholder for standard input or output.
func asArgument(path, placeholder string) string {
	switch {
	case slices.Contains([]string{"", "-", "<stdin>"}, path):
		return placeholder
	case strings.HasPrefix(path, "-"):
		return "./" + path
	}
	return path
}

// commentedCommand spells a command on one line that can be pasted into a shell, and that neither ends nor
// starts a comment. Whatever it has to change stands within quotes.
func commentedCommand(words []string) string {
	var line []byte
	for rest := engine.ShellLine(words...); rest != ""; {
		c, size := utf8.DecodeRuneInString(rest)
		if c == utf8.RuneError || !unicode.IsPrint(c) {
			for _, b := range []byte(rest[:size]) {
				line = fmt.Appendf(line, `'$'\%03o''`, b)
			}
		} else if line = append(line, rest[:size]...); strings.HasPrefix(rest, "*/") || strings.HasPrefix(rest, "/*") {
			line = append(line, "''"...)
		}
		rest = rest[size:]
	}
	return string(line)
}

package mpi

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/chanopt/chanopt/internal/text/source"
)

// Target is the language of a model checker.
type Target struct {
	Name       string
	Extensions []string // the usual one first

	language string
	print    func(*listing, *system) // nil for Promela, which has queues
}

// Promela is the language of Spin.
var Promela = &Target{"promela", []string{".pml"}, "Promela", nil}

// Targets lists them all.
var Targets = []*Target{
	Promela,
	{"pat", []string{".csp"}, "CSP#", printPAT},
	{"cspm", []string{".csp", ".cspm"}, "CSPM", printCSPM},
	{"prism", []string{".prism", ".nm"}, "PRISM model", printPRISM},
	{"nusmv", []string{".smv"}, "SMV", printNuSMV},
}

const maxTextBytes = 8 << 20

func (t *Target) tooLong() error {
	return fmt.Errorf("the %s would take more than %d MiB", t.language, maxTextBytes>>20)
}

// Text returns a model in the language. The error says which limit it would break.
func (t *Target) Text(m *Model, b Buffering) (string, error) {
	if t == Promela {
		translation, err := Translate(m, b)
		if err != nil {
			return "", err
		}
		return translation.Promela, nil
	}
	s := newSystem(newPlan(m, b))
	if s == nil {
		return "", t.tooLong()
	}
	var l listing
	if t.print(&l, s); l.text.Len() > maxTextBytes {
		return "", t.tooLong()
	}
	return l.text.String(), nil
}

// titleStart follows the two characters that open the first comment, and a space.
const titleStart = "The MPI path model "

// IsTranslation reports whether a text starts as those of every target do.
func IsTranslation(text []byte) bool { return bytes.Index(text, []byte(titleStart)) == len("// ") }

func (p *plan) title() string {
	return fmt.Sprintf(titleStart+"%s, with %s buffering.", source.Printable(filepath.Base(p.model.Name)), p.buffering)
}

// listing is the text of a translation.
type listing struct {
	text  strings.Builder
	lines int
}

// printf writes a line.
func (l *listing) printf(format string, args ...any) {
	text := fmt.Sprintf(format, args...) + "\n"
	l.text.WriteString(text)
	l.lines += strings.Count(text, "\n")
}

// header writes the comment that a system starts with.
func (l *listing) header(marker string, s *system, howToRun ...string) {
	for _, line := range append([]string{s.title}, howToRun...) {
		l.printf("%s %s", marker, line)
	}
	l.printf("%s A rank has begun every call up to the one that it is in, and passes at once over those that cannot wait.", marker)
	l.printf("%s match0_3_with1_2 matches call 3 of rank 0, a receive, with call 2 of rank 1, a send.\n", marker)
}

// joined spells each of some things.
func joined[T any](things []T, separator string, spell func(T) string) string {
	words := make([]string, len(things))
	for i, thing := range things {
		words[i] = spell(thing)
	}
	return strings.Join(words, separator)
}

// spelled writes a test, with the language's sign for equality.
func (t test) spelled(equals string) string { return t.variable.name + t.comparison(equals) }

func (t test) comparison(equals string) string {
	return fmt.Sprint(" ", [...]string{equal: equals, atLeast: ">=", below: "<"}[t.relation], " ", t.value)
}

func commandName(c *command) string { return c.name }

// list writes the commands of each call under its caption, and finished last.
func (s *system) list(l *listing, marker string, write func(*command)) {
	for rank, r := range s.ranks {
		l.printf("\n%s Rank %d", marker, rank)
		for _, call := range r.calls {
			l.printf("%s %s", marker, call.caption)
			for _, c := range call.commands {
				write(c)
			}
		}
	}
	l.printf("\n%s An end of all ranks is no deadlock.", marker)
	write(s.finished)
}

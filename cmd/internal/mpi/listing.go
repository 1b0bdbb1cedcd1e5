package mpi

import (
	"fmt"
	"slices"
	"strings"
)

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
func (l *listing) header(marker string, s *system, howToRun string) {
	l.printf("%s %s\n%[1]s %[3]s", marker, s.title, howToRun)
	l.printf("%s A rank has begun every call up to the one that it is in, and passes at once over those that cannot wait.", marker)
	l.printf("%s Where the buffering of a send cannot change the verdict, it is fixed.", marker)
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

// module writes the commands of each call under its caption.
func (l *listing) module(m module, marker string, write func(*command)) {
	for _, call := range m.calls {
		l.printf("%s %s", marker, call.caption)
		for _, c := range call.commands {
			write(c)
		}
	}
}

const perLine = 5

// wrapped spells a long list over indented lines.
func wrapped[T any](things []T, separator string, spell func(T) string) string {
	return joined(slices.Collect(slices.Chunk(things, perLine)), separator+"\n  ", func(line []T) string { return joined(line, separator+" ", spell) })
}

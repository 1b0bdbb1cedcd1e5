package mpi

import (
	"fmt"
	"slices"
	"strconv"
)

// printCSPM makes each variable a process and each command an event, on which the variables that
// it tests synchronise. The process of a rank thus shows, call by call, what it takes part in.
func printCSPM(l *listing, s *system) {
	l.header("--", s, "It is free of deadlock if the assertion passes in FDR: refines FILE")
	for line := range slices.Chunk(s.commands(), perLine) {
		l.printf("channel %s", joined(line, ", ", commandName))
	}
	events, calls := s.uses(), map[*variable][]callCommands{}
	for _, r := range s.modules {
		calls[r.at] = r.calls
	}
	for _, v := range s.variables {
		l.printf("\n-- n: %s\n%s(n) =", v.meaning, v.name)
		printChoices(l, v, events[v], calls[v])
	}
	l.printf("\n-- An event happens when every part that has it in its alphabet allows it.")
	for i, v := range s.variables {
		l.printf("part(%d) = %s(%d)", i, v.name, v.initial)
	}
	for i, v := range s.variables {
		l.printf("alphabet(%d) = {\n  %s\n}", i, wrapped(events[v], ",", commandName))
	}
	l.printf("\nMPI = || i : {0..%d} @ [alphabet(i)] part(i)", len(s.variables)-1)
	l.printf("\nassert MPI :[deadlock free]")
}

// printChoices writes the body of a variable's process. A rank has each event under the call that it tests for.
func printChoices(l *listing, v *variable, events []*command, calls []callCommands) {
	number := func(c *command) int {
		return c.guard[slices.IndexFunc(c.guard, func(t test) bool { return t.variable == v })].value
	}
	if calls != nil {
		events = slices.SortedStableFunc(slices.Values(events), func(a, b *command) int { return number(a) - number(b) })
	}
	choice, shown := "", 0
	for _, c := range events {
		for ; shown < len(calls) && shown < number(c); shown++ {
			l.printf("  -- %s", calls[shown].caption)
		}
		own := slices.DeleteFunc(slices.Clone(c.guard), func(t test) bool { return t.variable != v })
		guard, next := joined(own, " and ", func(t test) string { return "n" + t.comparison("==") }), "n"
		if i := slices.IndexFunc(c.updates, func(u update) bool { return u.variable == v }); i >= 0 {
			next = strconv.Itoa(c.updates[i].value)
		}
		if guard != "" {
			guard = fmt.Sprintf("(%s) & ", guard)
		}
		l.printf("  %2s %s%s -> %s(%s)", choice, guard, c.name, v.name, next)
		choice = "[]"
	}
}

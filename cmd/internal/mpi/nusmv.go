package mpi

import (
	"fmt"
)

// printNuSMV lets an input choose the command. Deadlock is stated as an invariant, since NuSMV's
// CTL looks only at infinite paths.
func printNuSMV(l *listing, s *system) {
	l.header("--", s, `It is free of deadlock if this says that the invariant "is true": NuSMV FILE`)
	all := s.commands()
	l.printf("MODULE main\nIVAR command : {\n  %s\n};\nVAR", wrapped(all, ",", commandName))
	for _, v := range s.variables {
		l.printf("  %-28s -- %s", fmt.Sprintf("%s : 0..%d;", v.name, v.most), v.meaning)
	}
	l.printf("INIT\n  %s", wrapped(s.variables, " &", func(v *variable) string { return fmt.Sprint(v.name, " = ", v.initial) }))
	writers := map[*variable][]string{}
	write := func(c *command) {
		l.printf("DEFINE may_%s := %s;", c.name, joined(c.guard, " & ", func(t test) string { return t.spelled("=") }))
		l.printf("TRANS command = %s -> may_%[1]s%s", c.name, joined(c.updates, "", func(u update) string {
			writers[u.variable] = append(writers[u.variable], "command = "+c.name)
			return fmt.Sprintf(" & next(%s) = %d", u.variable.name, u.value)
		}))
	}
	for _, m := range s.modules {
		l.printf("\n-- %s", m.name)
		l.module(m, "--", write)
	}
	l.printf("\n-- Nothing else changes.")
	for _, v := range s.variables {
		// NuSMV takes memory for `in` that grows with the square of the set.
		ways := append([]string{fmt.Sprintf("next(%s) = %[1]s", v.name)}, writers[v]...)
		l.printf("TRANS %s", wrapped(ways, " |", func(way string) string { return way }))
	}
	l.printf("\nDEFINE no_deadlock :=\n  %s;", wrapped(all, " |", func(c *command) string { return "may_" + c.name }))
	l.printf("INVARSPEC no_deadlock")
}

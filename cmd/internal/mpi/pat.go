package mpi

import "fmt"

// printPAT writes CSP# with shared variables: a guard and the program of its event are one step.
func printPAT(l *listing, s *system) {
	l.header("//", s, "It is free of deadlock if the assertion is valid: PAT3.Console.exe -csp FILE REPORT")
	for _, v := range s.variables {
		l.printf("%-36s // %s", fmt.Sprintf("var %s = %d;", v.name, v.initial), v.meaning)
	}
	l.printf("\nMPI() =")
	choice := ""
	write := func(c *command) {
		guard := joined(c.guard, " && ", func(t test) string { return t.spelled("==") })
		program := joined(c.updates, " ", func(u update) string { return fmt.Sprintf("%s = %d;", u.variable.name, u.value) })
		if c == s.finished {
			l.printf("  %2s ([%s] Skip);", choice, guard)
		} else {
			l.printf("  %2s ([%s] %s{%s} -> MPI())", choice, guard, c.name, program)
		}
		choice = "[]"
	}
	for _, m := range s.modules {
		l.printf("\n  // %s", m.name)
		l.module(m, "  //", write)
	}
	l.printf("\n#assert MPI() deadlockfree;")
}

package mpi

import (
	"cmp"
	"fmt"
)

// printPRISM writes one module, as a command may change the variables of only its own. The
// commands have no action labels, for PRISM builds a diagram for each.
func printPRISM(l *listing, s *system) {
	l.header("//", s, `It is free of deadlock if this prints "Result: true": prism FILE -pf 'A [ G !"deadlock" ]'`)
	l.printf("mdp\n\nmodule MPI")
	for _, v := range s.variables {
		l.printf("  %-36s // %s", fmt.Sprintf("%s : [0..%d] init %d;", v.name, v.most, v.initial), v.meaning)
	}
	write := func(c *command) {
		guard := joined(c.guard, " & ", func(t test) string { return t.spelled("=") })
		updates := joined(c.updates, " & ", func(u update) string { return fmt.Sprintf("(%s' = %d)", u.variable.name, u.value) })
		l.printf("  [] %s -> %s; // %s", guard, cmp.Or(updates, "true"), c.name)
	}
	s.list(l, "  //", write)
	l.printf("endmodule")
}

package mpi

import (
	"cmp"
	"fmt"
)

// printPRISM writes global variables and a module for each rank, which PRISM builds several times
// as fast as one module. Commands that change a global cannot have action labels.
func printPRISM(l *listing, s *system) {
	l.header("//", s, `It is free of deadlock if this prints "Result: true": prism FILE -pf 'A [ G !"deadlock" ]'`)
	l.printf("mdp\n")
	for _, v := range s.variables {
		l.printf("%-44s // %s", fmt.Sprintf("global %s : [0..%d] init %d;", v.name, v.most, v.initial), v.meaning)
	}
	write := func(c *command) {
		guard := joined(c.guard, " & ", func(t test) string { return t.spelled("=") })
		updates := joined(c.updates, " & ", func(u update) string { return fmt.Sprintf("(%s' = %d)", u.variable.name, u.value) })
		l.printf("  [] %s -> %s; // %s", guard, cmp.Or(updates, "true"), c.name)
	}
	for _, m := range s.modules {
		l.printf("\nmodule %s", m.name)
		l.module(m, "  //", write)
		l.printf("endmodule")
	}
}

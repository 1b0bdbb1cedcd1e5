package families

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// meeting makes state machines that talk by rendezvous. Of ten options, so many have a guard,
// and work after their rendezvous.
type meeting struct {
	*rand.Rand
	guarded, working int
}

func (m meeting) inTen(n int) bool { return m.IntN(10) < n }

func (m meeting) text() string {
	var b strings.Builder
	field := pick(m.Rand, "byte", "byte", "int", "bit")
	fmt.Fprintf(&b, "byte g, own0, own1, own2;\nchan r0 = [0] of { %s }; chan r1 = [0] of { %s };\nchan r2 = [%d] of { %s };\nchan q = [1] of { byte };\n",
		field, field, pick(m.Rand, 0, 0, 0, 0, 1), field)
	processes := pick(m.Rand, 2, 2, 2, 3)
	for id := range processes {
		fmt.Fprintf(&b, "active %sproctype P%d() {\n\tbyte x, y, a[2];\n", pick(m.Rand, "", "", "", "", "", "", "", "", "", "", "", "[2] "), id)
		states := 1 + m.IntN(2)
		for state := range states {
			fmt.Fprintf(&b, "%s\tif\n", m.labels(state))
			m.options(&b, id, processes, states)
			b.WriteString("\tfi;\n")
		}
		b.WriteString("}\n")
	}
	if m.inTen(5) {
		fmt.Fprintf(&b, "active proctype Sink() {\n\tbyte z;\nend:\tdo\n\t:: r%d?z; %s\n\t:: q?_\n\tod\n}\n", m.IntN(processes), pick(m.Rand, "skip", "assert(z < 2)", "g = z"))
	}
	if m.inTen(3) {
		fmt.Fprintf(&b, "ltl f { %s }\n", pick(m.Rand, "[] (g < 2)", "[] (g == 1 -> own0 < 2)", "<> (g == 1)", "[] <> (g == 0)", "[] (P0@S0 || g < 2)", "(g < 2) U (own1 == 1)"))
	}
	return b.String()
}

func (m meeting) labels(state int) string {
	return fmt.Sprintf("S%d:", state) + pick(m.Rand, "", "", "", "", "", fmt.Sprintf(" end%d:", state))
}

// options mostly send on the channel of their process, and receive from that of the one before.
func (m meeting) options(b *strings.Builder, id, processes, states int) {
	disjoint, count := m.inTen(6), 2+m.IntN(2)
	for i := range count {
		var steps []string
		guarded := m.inTen(m.guarded)
		if guarded && disjoint {
			steps = append(steps, pick(m.Rand, fmt.Sprint("x % ", count, " == ", i), fmt.Sprint(i, " == x % ", count, " && y < 3")))
		} else if guarded {
			steps = append(steps, m.guard(id))
		}
		out, in := id, (id+processes-1)%processes
		if oneIn(m.Rand, 6) {
			out, in = m.IntN(3), m.IntN(3)
		}
		switch roll := m.IntN(10); {
		case i == 0 || i > 1 && roll < 5:
			steps = append(steps, fmt.Sprintf("r%d!%s", out, pick(m.Rand, "0", "1", "x", "x", "y", "y", "g", "a[x % 2]")))
		case roll < 9:
			steps = append(steps, fmt.Sprintf("r%d?%s", in, pick(m.Rand, "y", "y", "y", "x", "_", "1", "g", "eval(x)")))
			if m.inTen(1) {
				steps = append(steps, pick(m.Rand, "q!y", "q!y", "g < 2", "r2!y"))
			}
		default:
			steps = append(steps, m.work(id))
		}
		for n := 0; n < 2 && m.inTen(m.working); n++ {
			steps = append(steps, m.work(id))
		}
		if m.inTen(4) {
			steps = append(steps, pick(m.Rand, "x = (x + 1) % 3", "x = !x"))
		}
		option := strings.Join(steps, "; ")
		if m.inTen(7) {
			option = "atomic { " + option + " }"
		}
		fmt.Fprintf(b, "\t:: %s; goto S%d\n", option, m.IntN(states))
	}
	if oneIn(m.Rand, 12) {
		fmt.Fprintf(b, "\t:: %s -> g = 2; goto S0\n", pick(m.Rand, "timeout", "timeout", "else"))
	}
}

func (m meeting) guard(id int) string {
	return pick(m.Rand, "true", "true", "x < 2", "x != 1", "x", "!y", "x == 0 || y == 1", "a[x % 2] == 0", fmt.Sprint("own", id, " < 2"), "g == 0", "x < 2 && a[x] == 0")
}

func (m meeting) work(id int) string {
	if oneIn(m.Rand, 6) {
		return pick(m.Rand, "g = y", "g = (g + 1) % 3", "y = g", "assert(g != 2 || x != 1)", "assert(g == 0 || own0 != 1)")
	}
	return pick(m.Rand, "y = 0", "y = x", "y = 1 - y % 2", "a[x % 2] = y % 2", "assert(x + y < 4)", "skip", "if :: y = 0 :: y = 1 fi",
		"if :: y > 0 -> y-- :: else fi", fmt.Sprint("own", id, " = x"))
}

// relayed makes senders that go on after a rendezvous, whose receiver may wait and so cannot resume them.
func relayed(r *rand.Rand) string {
	var b strings.Builder
	fmt.Fprintf(&b, "byte g;\nchan r = [%d] of { byte }; chan back = [0] of { bit };\nchan q = [1] of { byte };\n", pick(r, 0, 0, 0, 0, 0, 0, 0, 1))
	for id := range 2 {
		fmt.Fprintf(&b, "active proctype P%d() {\n\tbyte x;\nS0:%s\tdo\n", id, pick(r, "", " end:"))
		fmt.Fprintf(&b, "\t:: atomic { %sr!x; %s }\n", pick(r, "", "", "", "", "x < 3; ", "g = 1; "),
			pick(r, "x = (x + 1) % 3", "x = (x + 1) % 3", "x = (x + 2) % 3; assert(x < 3)", "if :: x = 1 :: x = 2 fi", "x = 2 - x", "x = 1 - x % 2; g = x", "x++; x < 3"))
		fmt.Fprintf(&b, "%s\tod\n}\n", pick(r, "", "", "", "\t:: back?_; x = 0\n"))
	}
	fmt.Fprintf(&b, "active proctype Relay() {\n\tbyte y;\nend:\tdo\n\t:: atomic { r?y; q!y%s }\n%s\tod\n}\n", pick(r, "", "; g = 0", "; g = y"),
		pick(r, "", "", "", "\t:: atomic { g == 1; g = 0; back!0 }\n", "\t:: back!0\n"))
	fmt.Fprintf(&b, "active proctype Sink() {\n\tbyte z, sum;\n\tdo\n\t:: q?z; sum = (sum + z) %% 3; %s\n\tod\n}\n",
		pick(r, "assert(sum + z < 4)", "assert(sum != 2 || z != 0 || g != 1)", "sum < 2 || z != 1", "assert(sum + z < 5); g = sum"))
	if oneIn(r, 4) {
		fmt.Fprintf(&b, "ltl f { %s }\n", pick(r, "[] (g < 2)", "<> (g == 1)", "[] (P0@S0 || g != 1)"))
	}
	return b.String()
}

package families

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// bookkeeper writes processes that keep books which nothing reads, but for a slip now and then.
type bookkeeper struct {
	*rand.Rand
	calm   bool // it writes nothing that is meant to fail
	labels int
}

func sliceable(r *rand.Rand) string {
	b := &bookkeeper{Rand: r, calm: oneIn(r, 3)}
	var text strings.Builder
	fmt.Fprintf(&text, "chan c = [%s] of { byte };\nbyte g, h;\nbyte total, log[3];\nbit side;\n", pick(r, "0", "1", "1", "2"))
	text.WriteString("#define NOTE(v) total = v; side = 1 - side\n")
	text.WriteString("inline count(v) {\n\tv = (v + 1) % 3\n}\ninline report() {\n\tbyte k;\n\tfor (k : 0 .. 2) {\n\t\tprintf(\"%d\", log[k])\n\t}\n}\n")
	for i, name := range []string{"p", "q"} {
		body := b.steps(2, 2+r.IntN(3), [][]string{{"c!x", "c!n", "c!1"}, {"c?x", "c?n", "c?_"}}[i])
		if i == 0 {
			body += ";\n" + pick(r, "", "", b.dead(1)+";\n") + "seen: " + b.live(nil)
		}
		switch r.IntN(3) {
		case 0:
			body = pick(r, "", "end: ") + "do\n:: " + body + "\n" + pick(r, "", ":: "+b.dead(1)+"\n", ":: g == 2 -> break\n") + "od"
		case 1:
			body += ";\nend: c?2"
		}
		clause := ""
		if oneIn(r, 25) {
			clause = " provided (h != 1)"
		}
		fmt.Fprintf(&text, "active proctype %s()%s {\nbyte x, n, i;\n%s\n}\n", name, clause, body)
	}
	if !oneIn(r, 3) {
		fmt.Fprintf(&text, "ltl f { %s }\n", pick(r, "[] (g < 2)", "<> (g == 1)", "[] <> (g == 0)", "<> [] (h == 0)", "[] (g == 1 -> p@seen)",
			"[] <> p@seen", "[] (total < 2)", "(g == 0) U (h == 1)", "[] (log[1] == 0)"))
	}
	return text.String()
}

func (b *bookkeeper) steps(depth, count int, messages []string) string {
	var list []string
	for range count {
		step := b.live(messages)
		switch roll := b.IntN(12); {
		case roll < 5:
			step = b.dead(depth)
		case roll < 7 && depth > 0:
			step = pick(b.Rand, "atomic", "atomic", "") + " {\n" + b.steps(depth-1, 1+b.IntN(3), messages) + "\n}"
		case roll == 7 && depth > 0:
			step = "if\n:: " + b.steps(depth-1, 1+b.IntN(2), messages) + "\n:: " + pick(b.Rand, "", "else -> ", "g == 1 -> ") + b.steps(0, 1, nil) + "\nfi"
		case roll == 8 && oneIn(b.Rand, 2):
			step = "d_step {\n" + pick(b.Rand, "", "g < 2;\n", "skip;\n") + b.dead(1) + ";\n" + b.live(nil) + "\n}"
		case roll == 9 && oneIn(b.Rand, 5):
			step = "{ " + b.dead(1) + ";\n" + step + " } unless { g == 2 }"
		}
		if b.labels++; oneIn(b.Rand, 14) {
			step = fmt.Sprint(pick(b.Rand, "end", "progress", "accept", "plain"), b.labels, ": ", step)
		}
		list = append(list, step)
	}
	return strings.Join(list, pick(b.Rand, ";\n", ";\n", " ->\n", "; "))
}

func (b *bookkeeper) live(messages []string) string {
	switch roll := b.IntN(12); {
	case roll < 4 && messages != nil:
		return pick(b.Rand, messages...)
	case roll == 4 && !b.calm:
		return pick(b.Rand, "assert(g < 2)", "assert(x != 1 || h == 0)", "assert(x < 2)", "assert(total != 2)", "assert(i < 3)")
	case roll == 5:
		return pick(b.Rand, "g != 1", "h == 0", "x < 2", "g = n", "x = side", "h = log[1]")
	}
	return pick(b.Rand, "g = (g + 1) % 3", "count(g)", "g = x", "x = g", "h = 1 - h", "x = (x + 1) % 3", "g = 1", "g = 0")
}

func (b *bookkeeper) dead(depth int) string {
	if !b.calm && oneIn(b.Rand, 12) {
		return pick(b.Rand, "log[x + 1] = 1", "n = 2 / g", "printf(\"%d\", log[g + h])", "if\n:: n == 0 -> total = 1\n:: n == 1\nfi",
			"do\n:: n != 1 -> n = (n + 2) % 4\n:: else -> break\nod", "for (i : 0 .. 3) { log[i] = 1 }", "do\n:: total = 1\n:: break\nod",
			"do\n:: h < 1 -> h++\n:: else -> break\nod", "total < 2")
	}
	if depth > 0 && oneIn(b.Rand, 3) {
		inner := b.dead(depth - 1)
		return pick(b.Rand,
			"if\n:: n == 0 -> "+inner+"\n:: else\nfi",
			"if\n:: g < 1 -> "+inner+"\n:: g >= 1 -> n = 2\nfi",
			"if\n:: side == 0 -> "+inner+"\n:: side == 1\nfi",
			"for (i : 0 .. 1) {\n"+inner+"\n}",
			"i = 2;\ndo\n:: i > 0 -> i--; "+inner+"\n:: else -> break\nod",
			"atomic {\n"+inner+";\n"+b.dead(0)+"\n}")
	}
	return pick(b.Rand, "total = (total + 1) % 3", "count(total)", "count(n)", "n = g", "log[x] = n", "log[side] = g", "side = 1 - side", "NOTE(n)",
		"printf(\"%d\", total)", "printf(\"step\")", "skip", "select (n : 0 .. 2)", "if\n:: n = 0\n:: n = 1\nfi", "report()", "total = 2 / (g + 1)")
}

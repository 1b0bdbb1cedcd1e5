package families

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// crowd writes equal processes, and some others that they meet.
type crowd struct {
	*rand.Rand
	labels int
	// breaks is how rare the constructs are that stand in the way of counting.
	breaks int
	passes bool // channels travel in messages
}

func (c *crowd) model() string {
	c.breaks, c.passes = pick(c.Rand, 15, 200, 200), oneIn(c.Rand, 5)
	text := "mtype = { ask, tell };\nbyte g, h; bit f; byte a[2];\n" +
		"chan r = [0] of { byte }; chan s[2] = [0] of { mtype, bit }; chan b = [" + pick(c.Rand, "1", "2") + "] of { byte };\n" +
		"chan via = [" + pick(c.Rand, "0", "1") + "] of { chan };\n\n"
	others := ""
	for i := range pick(c.Rand, 0, 0, 1, 1, 1, 1, 1, 2) {
		others += fmt.Sprintf("active proctype other%d()\n{\n\tbyte x, k = 1; chan p = %s;\n\t%s;\nlast:\t%s\n}\n", i, pick(c.Rand, "r", "r", "b"), c.body(), c.simple())
	}
	if oneIn(c.Rand, 2) { // it keeps the others moving
		others += "active proctype server()\n{\nend:\tdo :: r?_ :: r!1 :: b?_ :: s[0]?_,_ :: s[1]?_,_ :: s[0]!ask,1 od\n}\n"
	}
	body := "{\n\tbyte x;\n\t" + pick(c.Rand, "", "", "f = 1; ", "g = 1; ") + c.body() + "\n}\n"
	fixed := strings.Replace(body, "byte x;", "byte x, k = 1; chan p = r;", 1)
	value := func() string { return pick(c.Rand, "1", "1", "1", "2", "7", "8") }
	var equal string
	switch c.IntN(6) {
	case 0, 1:
		equal = "active [" + pick(c.Rand, "2", "2", "3") + "] proctype one()\n" + fixed
	case 2:
		equal = "active proctype one_1()\n" + fixed + "active proctype one_2()\n" + fixed
	case 3:
		equal = "proctype one(byte k; chan p)\n" + body + "init { byte i; atomic { for (i : " + pick(c.Rand, "6", "7") + " .. 8) { run one(" + pick(c.Rand, "i", "i", "1", "i / 8") + ", r) } } }\n"
	default:
		p := pick(c.Rand, "r", "b")
		second := pick(c.Rand, "skip", "g = 1", "g == 0", "run one("+value()+", "+pick(c.Rand, p, p, "r")+")")
		runs := fmt.Sprintf("run one(1, %s); %s; run one(1, %s)", p, second, p)
		equal = "proctype one(byte k; chan p)\n" + body + "init { " + pick(c.Rand, runs, "atomic { "+runs+" }") + c.rarely("", "; _nr_pr == 1; assert(g != 1)") + " }\n"
	}
	text += pick(c.Rand, equal+others, others+equal)
	formulas := []string{"[] (g < 2)", "<> (g == 1)", "[] <> (f == 0)", "[] (f -> <> (h == 1))", "[] (len(b) < 2)", "(g == 0) U (f == 1)", "<> [] (g == h)"}
	if strings.Contains(others, "other0") {
		formulas = append(formulas, "[] (other0@last -> g == 0)", "<> other0@last")
	}
	if oneIn(c.Rand, 2) {
		text += "ltl claim { " + pick(c.Rand, formulas...) + " }\n"
	}
	return text
}

func (c *crowd) rarely(usual string, breaking ...string) string {
	if oneIn(c.Rand, c.breaks) {
		return pick(c.Rand, breaking...)
	}
	return usual
}

func (c *crowd) body() string {
	if oneIn(c.Rand, 3) {
		return c.sequence(2)
	}
	text := pick(c.Rand, "", c.label("end")) + "do"
	for range 1 + c.IntN(2) {
		text += "\n\t:: " + pick(c.Rand, c.guard(), c.exchange(), c.exchange(), c.block()) + "; " + c.sequence(1)
	}
	text += pick(c.Rand, "", "", "\n\t:: s[1]?_,_")
	return text + pick(c.Rand, "", "", "\n\t:: "+c.guard()+" -> break") + "\n\tod"
}

func (c *crowd) label(kind string) string {
	c.labels++
	return fmt.Sprintf("%s%d: ", kind, c.labels)
}

func (c *crowd) sequence(depth int) string {
	var statements []string
	for i := range 1 + c.IntN(1+depth) {
		statement := c.statement(depth)
		if i > 0 && !strings.HasPrefix(statement, "d_step") && oneIn(c.Rand, 5) {
			statement = c.label(c.rarely("end", "progress", "accept")) + statement
		}
		statements = append(statements, statement)
	}
	return strings.Join(statements, "; ")
}

func (c *crowd) statement(depth int) string {
	switch n := c.IntN(10); {
	case n < 3:
		return c.exchange()
	case n < 4:
		return c.guard()
	case n < 5:
		return c.block()
	case n < 7 && depth > 0:
		first := c.rarely(pick(c.Rand, c.guard(), c.simple(), c.buffered()), c.rendezvous())
		return "if :: " + first + "; " + c.statement(depth-1) + " :: " + pick(c.Rand, "else", c.guard(), c.exchange(), c.simple()) + "; " + c.simple() + " fi"
	}
	return c.simple()
}

func (c *crowd) block() string {
	choice := "if :: " + c.guard() + " -> " + c.simple() + " :: " + pick(c.Rand, "else", "else", "skip") + " -> " + c.simple() + " fi"
	if oneIn(c.Rand, 3) {
		return "d_step { " + pick(c.Rand, c.guard(), c.buffered(), "skip") + "; " + pick(c.Rand, c.simple(), choice+"; skip") + " }; skip"
	}
	middle := c.rarely(pick(c.Rand, c.simple(), c.simple(), c.guard(), c.buffered(), choice, "r?x", "s[0]?ask,f", "s[1]!tell,f", "r!x"), c.rendezvous())
	return "atomic { " + pick(c.Rand, c.guard(), c.exchange(), c.exchange(), c.simple()) + "; " + middle + pick(c.Rand, "", "; "+c.simple()) + " }"
}

func (c *crowd) guard() string {
	return c.rarely(pick(c.Rand, "g == 0", "g < 2", "f", "!f", "x == 0", "x != 1", "k == 1", "g != h", "x == g", "nempty(b)", "len(b) == 0 && !f", "b?[1]"), "timeout", "timeout", "_pid == 1", "k > 6")
}

func (c *crowd) simple() string {
	return c.rarely(pick(c.Rand, "g = (g + 1) % 3", "g = 0", "f = !f", "f = 1", "h = g", "h = x", "x = g", "x = f", "x = (x + 1) % 2", "x = 0", "skip", "a[f] = 1", "h = a[0]",
		`printf("%d %d\n", x, _pid)`, "assert(g < 2 || f)", "assert(x != 2)", "assert(h != 2)"), "h = _pid", "h = k", "assert(h != 7)", "a[g] = 1")
}

func (c *crowd) exchange() string {
	indirect := pick(c.Rand, "p!1", "p?x", "p?_")
	if c.passes {
		indirect = pick(c.Rand, indirect, "via!r", "via!b", "via?p", "via!p")
	}
	return pick(c.Rand, c.rendezvous(), c.rendezvous(), c.buffered(), indirect)
}

func (c *crowd) rendezvous() string {
	return pick(c.Rand, "r!1", "r!x", "r!g", "r!k", "r?x", "r?_", "r?1", "r?h", "r?eval(g)", "r?eval(x)", "s[0]!ask,f", "s[0]!tell,g", "s[0]?ask,x", "s[0]?_,f", c.rarely("s[1]?tell,_", "s[f]!ask,1", "s[f]?_,x"))
}

func (c *crowd) buffered() string {
	return c.rarely(pick(c.Rand, "b!1", "b!x", "b!g", "b!k", "b!!f", "b?x", "b?_", "b?1", "b?h", "b??1", "b?eval(x)"), "b??x", "b?<x>")
}

package families

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// section is a way to keep others out, as the statements before and after.
type section struct{ enter, leave string }

func someSection(r *rand.Rand, processes int) section {
	return pick(r,
		section{"atomic { lock == 0 -> lock = 1 }", "lock = 0"},
		section{"d_step { !lock; lock = _pid + 1 }", "lock = 0"},
		section{"atomic { permits > 0 -> permits-- }", "permits++"},
		section{"token!1", "token?_"},
		section{"token?_", "token!1"},
		section{"turn == me", fmt.Sprintf("turn = (me + 1) %% %d", processes)},
		pick(r, section{"lock == 0; lock = 1", "lock = 0"}, section{"turn <= me", "turn++"}, section{"rv?_", "skip"}, section{"x = 1", "rv!x"}),
	)
}

// locked is processes that share some variables under a lock, and now and then without.
func locked(r *rand.Rand) string {
	var b strings.Builder
	processes := 2 + r.IntN(2)
	usual := someSection(r, processes)
	fmt.Fprintf(&b, "byte g, h, lock, turn, permits = %d, setup, own[3];\nchan token = [%d] of { bit }; chan c = [%d] of { byte };\n", pick(r, 1, 1, 1, 2), pick(r, 1, 1, 1, 2), 1+r.IntN(3))
	body := func() string {
		var parts []string
		for range 1 + r.IntN(2) {
			s := usual
			if oneIn(r, 5) {
				s = someSection(r, processes)
			}
			inner := work(r, 1+r.IntN(3), 2, true)
			if oneIn(r, 6) {
				nested := someSection(r, processes)
				inner = nested.enter + "; " + inner + "; " + nested.leave
			}
			parts = append(parts, s.enter+"; "+inner+"; "+s.leave)
			if oneIn(r, 2) {
				parts = append(parts, work(r, 1+r.IntN(2), 1, oneIn(r, 4)))
			}
		}
		text := strings.Join(parts, ";\n\t")
		if oneIn(r, 5) {
			text = pick(r, "", "end: ") + "do :: " + text + pick(r, "", " :: break", " :: timeout -> break", " :: x = 0; g = 0") + " od"
		}
		return text
	}
	var texts []string
	for i := range processes {
		if texts = append(texts, body()); i > 0 && oneIn(r, 3) {
			texts[i] = texts[0]
		}
	}
	if strings.Contains(strings.Join(texts, ""), "rv") {
		b.WriteString("chan rv = [0] of { byte };\n")
	}
	b.WriteString("inline bump(v) { x = v; v = (x + 1) % 3 }\n")
	started, start := oneIn(r, 3), "skip"
	if usual.enter == "token?_" {
		start = "token!1"
	}
	for i, text := range texts {
		if started {
			fmt.Fprintf(&b, "proctype p%d(byte me) {\n\tbyte x, i;\n\t%s\n}\n", i, text)
			start += fmt.Sprintf("; %srun p%d(%d)", pick(r, "", "", "setup = 1; ", "g = 1; h = 1; "), i, i)
		} else {
			fmt.Fprintf(&b, "active proctype p%d() {\n\tbyte x, i, me = %d;\n\t%s\n}\n", i, i, text)
		}
	}
	wait := pick(r, "timeout", "timeout", "skip")
	if started {
		wait = pick(r, "_nr_pr == 1", "_nr_pr == 1", wait)
	}
	fmt.Fprintf(&b, "init { %s; %s; assert(g != %d || h != %d) }\n", start, wait, r.IntN(3), r.IntN(3))
	return b.String() + someFormula(r)
}

func someFormula(r *rand.Rand) string {
	if oneIn(r, 2) {
		return ""
	}
	return "ltl f { " + pick(r, "[] (g != 2)", "[] (g == 1 -> h != 1)", "<> (h == 1)", "[] <> (g == 0)", "<> [] (h != 2)", "(g == 0) U (h == 1)") + " }\n"
}

// work returns some statements, which use the shared variables only if told to.
func work(r *rand.Rand, length, depth int, shared bool) string {
	var parts []string
	for range length {
		s := pick(r, "x = (x + 1) % 3", "own[me] = x", "x = own[me]", "own[me] = setup", "bump(own[me])", "assert(x < 3)", "skip")
		switch {
		case depth > 0 && oneIn(r, 4):
			inner := func() string { return work(r, 1+r.IntN(2), depth-1, shared) }
			s = pick(r,
				"if :: x == 1 -> "+inner()+" :: else -> "+inner()+" fi",
				"if :: x = 1; "+inner()+" :: x = 2; "+inner()+" fi",
				"if :: "+pick(r, "g == 0", "x > 0", "c?x", "nempty(c)", "len(c) == 0")+" -> "+inner()+" :: "+pick(r, "skip", "h == 0", "timeout", "x == 0")+" fi",
				"atomic { "+inner()+" }",
				"for (i : 0 .. 1) { "+work(r, 1, 0, shared)+" }",
				"i = x; do :: i "+pick(r, "< 2", "!= 2", "< 2", ">= 0")+" -> i"+pick(r, "++", "++", " = 0")+" :: else -> break od")
		case shared && !oneIn(r, 4):
			s = pick(r, "x = g", "g = (x + 1) % 3", "bump(g)", "bump(h)", "h = g", "g = me", "h = x", "assert(g != 2 || h != 0)", "own[x] = 1",
				pick(r, "c!me", "c!x", "c?x", "g != 1", "x = len(c)", "lock = 0", "turn = 0"))
		}
		parts = append(parts, s)
	}
	return strings.Join(parts, "; ")
}

// mailboxes is clients that write to servers, which answer them and tell a judge. Most receives go by tags that leave no choice.
func mailboxes(r *rand.Rand) string {
	var b strings.Builder
	room := func(usual int) int { return pick(r, usual, usual, usual, usual+1, max(usual-1, 1)) }
	fmt.Fprintf(&b, "byte g, h;\nchan box[2] = [%d] of { byte, byte };\nchan back[2] = [%d] of { byte, byte };\nchan log = [%d] of { byte, byte };\n", room(2), room(2), room(4))
	receive := func(channel, tag string) string {
		if oneIn(r, 8) {
			return channel + pick(r, "?i, x", "??i, x", "?"+tag+", x", "??_, x", "??<"+tag+", x>; "+channel+"??"+tag+", _")
		}
		return channel + "??" + tag + ", x"
	}
	extra := func() string {
		if !oneIn(r, 4) {
			return ""
		}
		return "; " + pick(r, "g = x", "h = (h + x) % 3", "x = len(log)", "nempty(log)", "nfull(log)", "log??[0, 1]", "len(box[0]) < 2", "assert(x != 2)",
			"if :: atomic { log??0, _ } :: else fi", "if :: log!me, 2 :: skip fi", "box[1 - me]!me, x", "log!me, 0")
	}
	send := pick(r, "!", "!", "!", "!", "!!")
	b.WriteString("active [2] proctype server() {\n\tbyte x, i, n, me = _pid;\nend:\tdo\n")
	for tag := range 2 {
		guard := pick(r, "", "", "", "", "nempty(box[me]) -> ", fmt.Sprintf("box[me]??[%d, 1] -> ", tag), "n < 2 -> ")
		answers := []string{fmt.Sprintf("back[%d]%sme, %s", tag, send, pick(r, "n", "1", "x")), fmt.Sprintf("log%s%s, %s", send, pick(r, "me", fmt.Sprint(tag), "2 * me + "+fmt.Sprint(tag)), pick(r, "1", "1", "n"))}
		r.Shuffle(2, func(i, j int) { answers[i], answers[j] = answers[j], answers[i] })
		fmt.Fprintf(&b, "\t:: %s%s; n = (n + x) %% 3%s; %s%s\n", guard, receive("box[me]", fmt.Sprint(tag)), extra(), strings.Join(answers[:1+r.IntN(2)], "; "), extra())
	}
	fmt.Fprintf(&b, "\tod\n}\nactive [2] proctype client() {\n\tbyte x, i, me = _pid - 2;\n\t%s%s;\nend:\t%s%s%s\n}\n",
		pick(r, "for (i : 0 .. 1) { box[i]!me, me + 1 }", "box[0]!me, 1; box[1]!me, 1", "box[me]!me, 2; box[1 - me]!me, 1", "box[0]!me, 1; box[0]!me, 2"), extra(),
		receive("back[me]", pick(r, "0", "1", "eval(me)")), pick(r, "", "; h = x", "; end1: "+receive("back[me]", "1"), "; box[0]!me, 1"), extra())
	fmt.Fprintf(&b, "active proctype judge() {\n\tbyte x, i, sum, me;\nend:\tdo\n\t:: %s; sum = (2 * sum + x) %% 4%s\n\t:: %s; sum = (sum + i) %% 4; %s\n\tod\n}\n",
		receive("log", "0"), extra(), receive("log", "1"), pick(r, "g = sum % 3", "assert(sum != 3)", "assert(sum != 2 || h != 1)", "skip"))
	return b.String() + someFormula(r)
}

package families

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
)

// callsWriter writes callers that start a process and wait for its reply.
type callsWriter struct {
	*rand.Rand
	fields  int
	channel string // the declaration of a reply channel, after its name
	labels  int
}

func callsModel(r *rand.Rand) string {
	w := &callsWriter{Rand: r, fields: pick(r, 1, 1, 2)}
	w.channel = fmt.Sprintf(" = [%d] of { %s };", pick(r, 0, 0, 0, 1), strings.Join([]string{pick(r, "byte", "byte", "bit", "short"), "byte"}[:w.fields], ", "))
	callees := w.callee("f", "") + w.callee("k", pick(r, "", "", "f"))
	callers := w.caller("P", 0) + pick(r, "", w.caller("Q", 1))
	text := "byte g, h; byte a[2];\nchan side = [" + pick(r, "0", "1") + "] of { byte };\nchan shared[2]" + w.channel + "\n"
	text += pick(r, callees+callers, callees+callers, callers+callees)
	text += pick(r, "", "active proctype W() { "+w.observer()+" }\n")
	if strings.Contains(callers, "\nproctype P") {
		text += "init { " + pick(r, "run P()", "run P(); _nr_pr == 1; assert(g != 2)", "byte n; n = _nr_pr; run P(); n == _nr_pr; h = 2", "atomic { run P(); run P() }") + " }\n"
	}
	return text + pick(r, "", "", "ltl safe { [] (g <= h + 1) }\n", "ltl safe { <> (h == 1) }\n", "ltl safe { [] (g == 1 -> <> (g != 1)) }\n", "ltl safe { (g == 0) U (h != 0) }\n")
}

func (w *callsWriter) observer() string {
	return pick(w.Rand, "assert(g != 1)", "assert(g == h)", "g == 1 -> h = 2", "end: side?h", "end: side!1", "g = 1; g = 0", "timeout -> g = 1",
		"if :: atomic { side!1 } :: else -> h = 3 fi", "atomic { g = 2; side!1; g = 0 }", "do :: h = 1 - h od", "end: do :: side?_ od",
		pick(w.Rand, "assert(_nr_pr < 4)", "end: shared[0]!"+w.values("1"), "assert(len(shared[0]) == 0)", "assert(g < 2)"))
}

func (w *callsWriter) values(from ...string) string {
	return strings.Join([]string{pick(w.Rand, from...), pick(w.Rand, from...)}[:w.fields], ", ")
}

// label returns nothing, as a rule.
func (w *callsWriter) label() string {
	if w.labels++; !oneIn(w.Rand, 25) {
		return ""
	}
	return fmt.Sprintf("%s%d: ", pick(w.Rand, "end", "progress", "accept"), w.labels)
}

var firstLabel = regexp.MustCompile(`^\w+: `)

// unlabelled is for the start of a block, where Spin takes no label.
func unlabelled(text string) string { return firstLabel.ReplaceAllString(text, "") }

func (w *callsWriter) work(local string) string {
	if oneIn(w.Rand, 6) {
		return w.label() + pick(w.Rand, "side!"+local, "side?"+local, "g != 1", "h == 0", "a["+local+"] = 1", "assert(g != 1)", "d_step { g = 1; h = "+local+" }")
	}
	return w.label() + pick(w.Rand, "g = (g + 1) % 3", "g = "+local, "h = g", "g = 0", local+" = g", local+" = ("+local+" + 1) % 3", "skip",
		"assert("+local+" < 2)", `printf("%d", `+local+")", "if :: g == 0 -> h = 1 :: else fi", "if :: "+local+" = 1 :: g = 1 fi")
}

func (w *callsWriter) steps(most int, locals ...string) (text string) {
	for range w.IntN(most + 1) {
		text += w.work(pick(w.Rand, locals...)) + "; "
	}
	return text
}

func (w *callsWriter) callee(name, inner string) string {
	opening := pick(w.Rand, "byte t; ", "byte t = n; ", "byte t = g; ", "byte u[2], t; ", "byte t = 1; ")
	locals, steps := []string{"t", "t", "n"}, ""
	if strings.Contains(opening, "u[2]") {
		locals = append(locals, "u[n % 2]")
	}
	if inner != "" {
		opening, steps = opening+"chan in_"+name+w.channel+" ", w.call(inner, "in_"+name, "t")+"; "
	}
	reply := func() string {
		return w.steps(1, locals...) + "ret!" + w.values("0", "1", "1", "t", "n", "g", pick(w.Rand, "_pid", "t + 1", "2", "a[t]"))
	}
	last := pick(w.Rand, reply(), reply(), "atomic { "+unlabelled(reply())+" }", "if :: g == 0 -> "+reply()+" :: else -> "+reply()+" fi", "if :: "+reply()+" :: "+reply()+" fi")
	body := w.steps(2, locals...) + pick(w.Rand, "", "", "", "byte x = t; g = x; ") + last
	if oneIn(w.Rand, 2) {
		body = "atomic { " + unlabelled(body) + " }"
	}
	if oneIn(w.Rand, 5) {
		body += pick(w.Rand, `; printf("done")`, "; goto end; end: skip", "; skip", "; g = 2")
	}
	return fmt.Sprintf("proctype %s(chan ret; %s n) {\n\t%s\n\t%s%s\n}\n", name, pick(w.Rand, "byte", "byte", "bit"), opening, steps, body)
}

func (w *callsWriter) call(callee, channel, local string) string {
	receive := func(patterns ...string) string { return channel + "?" + w.values(patterns...) }
	plain := receive("_", "_", "h")
	if w.fields == 1 || oneIn(w.Rand, 2) {
		plain = channel + "?" + pick(w.Rand, local, local, "g") + pick(w.Rand, ", _", ", h")[:3*(w.fields-1)]
	}
	plain = strings.Replace(plain, "h, h", "_, h", 1)
	wait := pick(w.Rand, plain, plain, plain, "atomic { "+plain+"; "+w.work(local)+" }",
		"if :: "+receive("0", "_")+" -> "+w.work(local)+" :: "+receive("1", "_", "eval("+local+")")+" :: "+pick(w.Rand, plain, receive("2", "eval(g)"))+" fi")
	text := fmt.Sprintf("%srun %s(%s, %s); %s%s", w.label(), callee, channel, pick(w.Rand, "0", "1", "2", local, local+" + 1", "g"), w.label(), wait)
	if oneIn(w.Rand, 3) {
		text = "atomic { " + unlabelled(w.steps(1, local)+text) + "; " + w.steps(1, local) + "}"
	}
	return text
}

func (w *callsWriter) caller(name string, index int) string {
	head, channel, opening := "active proctype ", "me", "chan me"+w.channel
	switch w.IntN(6) {
	case 0:
		channel, opening = fmt.Sprintf("shared[%d]", pick(w.Rand, index, index, index, 0)), ""
	case 1:
		head = pick(w.Rand, "active [2] proctype ", head)
	case 2:
		head = []string{"\nproctype ", head}[index]
	}
	call := func() string { return w.call(pick(w.Rand, "f", "k"), channel, "x") }
	body := pick(w.Rand, call(), call(), call()+"; "+call(), "if :: "+call()+" :: g == 1 fi", "for (i : 1 .. 2) { "+call()+" }",
		"do :: a[1] < 2 -> a[1]++; "+call()+" :: else -> break od")
	body = w.steps(1, "x") + body + "; " + w.steps(2, "x") + pick(w.Rand, "skip", "skip", "assert(x != 1)", "do :: g = 1 - g od")
	return fmt.Sprintf("%s%s() {\n\tbyte x, i; %s\n\t%s\n}\n", head, name, opening, body)
}

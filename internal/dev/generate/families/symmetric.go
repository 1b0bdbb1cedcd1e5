package families

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
)

// alike writes processes that differ only in their ids. Its texts have ME for the process's own id,
// NOBODY, and LO and HI for the least and the greatest id. Half of the models have a flaw or two.
type alike struct {
	*rand.Rand
	count, first int
	ring         bool
	flaws        int
	forms        []string // the statements that this model draws from
}

// The statements of a symmetric model. ID is an id, TEST a condition, and EACH{..} is repeated for each id K.
var (
	alikeStatements = []string{
		"flag[ID] = true", "flag[ID] = false", "flag[ME] = !flag[ID]", "owner = ME", "owner = NOBODY", "last = ID", "peer = ID", "ptr[ME] = ID",
		"atomic { owner == NOBODY -> owner = ME }", "atomic { owner != NOBODY -> peer = owner }", "count = (count + 1) % 3", "count = 0", "TEST",
		"assert(TEST)", "assert(TEST || TEST)", "assert(TEST || TEST || TEST)", "q!ID", "q!ME; q?peer", "q?peer", "q?eval(ME)", "q??eval(peer)", "q?last",
		"box[ID]!ME", "box[ME]?peer", "box[ME]?_", "if :: box[ID]!ME :: box[ME]?peer fi", "if :: q!ME :: q?peer fi", "if :: q!ME :: else fi",
		"if :: way!box[ME] :: way?back -> back!ME :: box[ME]?last fi", "if EACH{:: ME != K -> peer = K }fi", "if EACH{:: box[K]?peer -> flag[K] = 1 }:: box[ME]!ME fi",
		"if EACH{:: flag[K] -> last = K; ptr[K] = ME }:: else fi", "atomic { EACH{flag[K] = false; }flag[ME] = true }", "owner = (TEST -> ID : NOBODY)",
		"d_step { for (i : LO .. HI) { if :: ptr[i] == ME -> flag[i] = !flag[i] :: else fi } }", "printf(\"%d\", ID + 1)", "timeout -> count = 1",
		"atomic { count = 0; for (i : LO .. HI) { count = count + flag[i] } }", "atomic { for (i : LO .. HI) { if :: flag[i] -> count = 2 :: else fi } }",
		"atomic { peer = ME; for (i : LO .. HI) { if :: i != peer -> ptr[i] = peer :: else fi } }", "{ flag[ME] = 1; TEST; flag[ME] = 0 } unless { TEST }",
		"atomic { i = ME; TEST; ptr[i] = last; last = i }", "atomic { if :: TEST -> peer = ME :: else -> count = 1 fi; ptr[peer] = ME }",
		"atomic { for (i : LO .. HI) { if :: flag[i] -> flag[i] = 0 :: skip fi } }", "atomic { for (i : LO .. HI) { if :: box[i]!ME :: else fi } }",
		"atomic { (EACH{len(box[K]) + }0 < 1 + count) -> for (i : LO .. HI) { box[i]!ME } }", "select(peer : LO .. HI)",
	}
	alikeTests = []string{
		"flag[ID]", "!flag[ID]", "ID == ID", "ID != ID", "owner != ID", "owner == NOBODY", "count != 2", "count == 0", "len(q) == 0", "len(box[ID]) == 0",
		"(EACH{flag[K] + }0 < 2)", "(EACH{ptr[K] == ME || }false)", "(EACH{!flag[K] && }true)", "(owner == NOBODY || flag[owner])",
	}
	flawedStatements = []string{
		"flag[LO] = true", "last = HI", "owner = LO", "q!!ID", "q!LO", "q?HI", "ptr[ME] = LO", "count = ID % 2", "peer = (peer == HI -> LO : peer + 1)",
		"for (i : LO .. HI) { flag[i] = true }", "atomic { for (i : LO .. HI) { box[i]!ME } }", "atomic { for (i : LO .. HI) { if :: flag[i] -> last = i :: else fi } }",
		"d_step { if EACH{:: flag[K] -> peer = K }:: else fi }", "atomic { EACH{flag[K] = !flag[ME]; }skip }", "atomic { EACH{ptr[K] = last; last = K; }skip }",
		"atomic { for (i : LO .. HI) { count = (2 * count + flag[i]) % 3 } }", "atomic { for (i : LO .. HI) { if :: flag[i] -> peer = i; break :: else fi } }",
		"if :: ME == HI -> count = 2 :: else fi", "atomic { EACH{if :: flag[K] -> count = K % 2 :: else fi; }skip }", "flag[LO + count % 2] = true",
		"atomic { count = 0; EACH{if :: flag[K] && count == 0 -> count++; last = K :: else fi; }skip }", "flag[peer + 1] = true",
	}
	flawedTests = []string{"ID < ID", "ID >= last", "ME != LO", "last != HI", "flag[LO]", "(!flag[HI] || flag[LO])", "len(box[HI]) == 0", "_nr_pr > 1", "(ID + ID) % 2", "_last != _pid"}
)

func symmetric(r *rand.Rand) string {
	a := &alike{Rand: r, count: pick(r, 2, 2, 3, 3, 3), first: r.IntN(2), flaws: pick(r, 0, 0, 0, 1, 1, 2)}
	a.ring = a.count > 2 && oneIn(r, 3)
	for range 5 {
		a.forms = append(a.forms, pick(r, alikeStatements...))
	}
	size, nobody := a.first+a.count, pick(r, 255, a.first+a.count)
	if a.first == 1 && !oneIn(r, 3) {
		nobody = 0
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s owner = NOBODY, last = %s;\nbyte count, ptr[%d] = LO;\nbool flag[%[3]d];\n", pick(r, "byte", "byte", "int"), pick(r, "LO", "HI"), size)
	fmt.Fprintf(&text, "chan q = [%d] of { byte };\nchan box[%d] = [%d] of { byte };\nchan way = [%d] of { chan };\n", r.IntN(3), size, pick(r, 0, 1, 1), r.IntN(2))
	text.WriteString(a.processes())
	if oneIn(r, 2) {
		atom := func() string {
			return pick(r, "(count == 0)", "(count == 2)", "(owner == NOBODY)", "(owner == last)", "flag[last]", "(EACH{flag[K] + }0 < 2)", "flag[LO]", "(last == HI)")
		}
		fmt.Fprintf(&text, "ltl p { "+pick(r, "[] (%s || %s)", "[] (%s -> <> %s)", "<> [] %s || [] <> %s", "%s U %s")+" }\n", atom(), atom())
	}
	return strings.NewReplacer("NOBODY", strconv.Itoa(nobody), "LO", strconv.Itoa(a.first), "HI", strconv.Itoa(size-1)).Replace(a.repeat(text.String()))
}

// processes gives them their ids in one of the ways in which people do.
func (a *alike) processes() string {
	body := a.body()
	as := func(me string) string { return "{\n" + strings.ReplaceAll(body, "ME", me) + "}\n" }
	other := ""
	if oneIn(a.Rand, 2) {
		other = "active proctype S() {\n\tbyte from;\n\t" + pick(a.Rand,
			"end: do :: q?from -> box[from]!from od", "end: do :: q?from -> flag[from] = false; last = from od", "q?from; assert(from == last || !flag[from])",
			"count == 2; assert(owner == NOBODY || owner == last)", "end: do EACH{:: box[K]?from -> ptr[K] = from }od", "flag[last] = true") + "\n}\n"
	}
	switch a.IntN(5) {
	case 0:
		var copies string
		for id := range a.count {
			copies += fmt.Sprintf("active proctype P%d() %s", id, as(strconv.Itoa(a.first+id)))
		}
		return copies + other
	case 1:
		return fmt.Sprintf("active [%d] proctype P() %s%s", a.count, as("(_pid + LO)"), other)
	case 2:
		return fmt.Sprintf("%sactive [%d] proctype P() %s", other, a.count, as(fmt.Sprintf("(_pid + LO - %d)", min(len(other), 1))))
	}
	runs := pick(a.Rand, "EACH{run P(K); }", "EACH{run P(K); }", "byte k; for (k : LO .. HI) { run P(k) }; ")
	if !oneIn(a.Rand, 3) {
		runs = "atomic { " + runs + "skip }; "
	}
	after := pick(a.Rand, "skip", "skip", "flag[LO] = true", "box[HI]!LO", "timeout -> assert(count != 1)", "count == 2 -> run P(LO)", "_nr_pr == 1; assert(count != 1)")
	return "proctype P(byte id) " + as("id") + other + "init { " + runs + after + " }\n"
}

func (a *alike) body() string {
	options := make([][]string, 1+a.IntN(2))
	for i := range options {
		for range 1 + a.IntN(4) {
			options[i] = append(options[i], pick(a.Rand, a.forms...))
		}
	}
	for range a.flaws {
		option := options[a.IntN(len(options))]
		flaw := pick(a.Rand, flawedStatements...)
		if oneIn(a.Rand, 3) {
			flaw = fmt.Sprintf(pick(a.Rand, "%s", "assert(%s || TEST)", "if :: %s -> flag[ME] = true :: else fi"), pick(a.Rand, flawedTests...))
		}
		option[a.IntN(len(option))] += "; " + flaw
	}
	var choice string
	for _, option := range options {
		choice += "\t:: " + strings.Join(option, ";\n\t   ") + "\n"
	}
	frame := pick(a.Rand, "end:\tdo\n%s\tod\n", "end:\tdo\n%s\tod\n", "\tif\n%s\tfi\n", "\tif\n%s\tfi;\nend:\tTEST\n", "\tdo\n%s\t:: TEST -> break\n\tod\n",
		"\tdo\n%s\t:: TEST -> progress: count = 0\n\tod\n", "\tif :: ME == LO -> owner = ME :: else fi;\nend:\tdo\n%s\tod\n")
	text := "\tbyte i, peer = ME;\n\tchan back;\n" + fmt.Sprintf(frame, choice)
	ids := []string{"ME", "ME", "peer", "peer", "last", "ptr[ME]"}
	if a.ring {
		next := fmt.Sprintf("((%%s - LO + 1) %%%% %d + LO)", a.count)
		ids = append(ids, fmt.Sprintf(next, "ME"), fmt.Sprintf(next, "ME"), fmt.Sprintf(next, "last"))
	}
	return a.fill(a.fill(text, "TEST", alikeTests), "ID", ids)
}

func (a *alike) fill(text, hole string, with []string) string {
	for strings.Contains(text, hole) {
		text = strings.Replace(text, hole, pick(a.Rand, with...), 1)
	}
	return text
}

func (a *alike) repeat(text string) string {
	before, rest, found := strings.Cut(text, "EACH{")
	if !found {
		return text
	}
	each, after, _ := strings.Cut(rest, "}")
	for id := range a.count {
		before += strings.ReplaceAll(each, "K", strconv.Itoa(a.first+id))
	}
	return before + a.repeat(after)
}

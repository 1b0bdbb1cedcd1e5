package mpi

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// The readers here take the printed text of each target by the rules of its language, as far as
// the printers use it, and fail on anything else. They see nothing of the system behind the text.

// values is a state: the value of each variable.
type values map[string]int

// printed is a translation that has been read.
type printed struct {
	initial values
	most    values // nil if the language has no ranges
	// next returns the successors of a state, and whether the checker would call it a deadlock.
	next func(values) (successors []values, deadlock bool)
}

// scanner takes a text apart, with no comments and with each run of spaces as one.
type scanner struct {
	testing.TB
	rest string
}

func newScanner(t testing.TB, text, comment string) *scanner {
	return &scanner{t, strings.Join(strings.Fields(compiled(comment+".*").ReplaceAllString(text, "")), " ")}
}

var expressions = map[string]*regexp.Regexp{}

func compiled(pattern string) *regexp.Regexp {
	if expressions[pattern] == nil {
		expressions[pattern] = regexp.MustCompile(pattern)
	}
	return expressions[pattern]
}

// try returns the groups of a pattern that the rest starts with, or nil.
func (s *scanner) try(pattern string) []string {
	groups := compiled("^(?:" + pattern + ") ?").FindStringSubmatch(s.rest)
	if groups == nil {
		return nil
	}
	s.rest = s.rest[len(groups[0]):]
	return groups[1:]
}

func (s *scanner) expect(pattern string) []string {
	groups := s.try(pattern)
	if groups == nil {
		s.Fatalf("want %s at %.80q", pattern, s.rest)
	}
	return groups
}

// each visits the groups of a pattern for as long as it repeats.
func (s *scanner) each(pattern string, visit func(groups []string)) {
	for groups := s.try(pattern); groups != nil; groups = s.try(pattern) {
		visit(groups)
	}
}

// list reads a part of the text that is a pattern, repeated with a separator.
func (s *scanner) list(text, pattern, separator string) (all [][]string) {
	for item := range strings.SplitSeq(text, separator) {
		all = append(all, (&scanner{s.TB, item}).expect(pattern+"$"))
	}
	return all
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// condition reads a conjunction over the declared variables.
func (s *scanner) condition(text, and, equals string, declared values) func(values) bool {
	tests := s.list(text, `(\w+) (`+equals+`|>=|<) (\d+)`, and)
	for _, t := range tests {
		s.mustKnow(declared, t[0])
	}
	return func(v values) bool {
		return !slices.ContainsFunc(tests, func(t []string) bool {
			have, want := v[t[0]], number(t[2])
			return t[1] == equals && have != want || t[1] == ">=" && have < want || t[1] == "<" && have >= want
		})
	}
}

func (s *scanner) assignments(text, pattern, separator string, declared values) values {
	set := values{}
	for _, a := range s.list(text, pattern, separator) {
		if _, twice := set[a[0]]; twice {
			s.Fatalf("%s is assigned twice in %s", a[0], text)
		}
		s.mustKnow(declared, a[0])
		set[a[0]] = number(a[1])
	}
	return set
}

func (s *scanner) mustKnow(declared values, name string) {
	if _, ok := declared[name]; !ok {
		s.Fatalf("%s is not declared", name)
	}
}

func (v values) with(changes values) values {
	next := make(values, len(v))
	maps.Copy(next, v)
	maps.Copy(next, changes)
	return next
}

type guarded struct {
	enabled func(values) bool
	changes values
}

// choiceOf is the meaning of commands for a checker that calls a state with no successor a deadlock.
func choiceOf(commands []guarded) func(values) ([]values, bool) {
	return func(v values) (next []values, deadlock bool) {
		for _, c := range commands {
			if c.enabled(v) {
				next = append(next, v.with(c.changes))
			}
		}
		return next, next == nil
	}
}

func readPRISM(t testing.TB, text string) printed {
	s, p := newScanner(t, text, "//"), printed{initial: values{}, most: values{}}
	s.expect("mdp")
	s.each(`global (\w+) : \[0\.\.([1-9]\d*)\] init (\d+);`, func(g []string) { p.most[g[0]], p.initial[g[0]] = number(g[1]), number(g[2]) })
	var commands []guarded
	command := func(g []string) {
		c := guarded{enabled: s.condition(g[0], " & ", "=", p.initial)}
		if g[1] != "true" {
			c.changes = s.assignments(g[1], `\((\w+)' = (\d+)\)`, " & ", p.initial)
		}
		commands = append(commands, c)
	}
	s.each(`module \w+`, func([]string) {
		s.each(`\[\] ([^;-]+) -> ([^;]+);`, command)
		s.expect("endmodule")
	})
	s.expect("$")
	p.next = choiceOf(commands)
	return p
}

func readPAT(t testing.TB, text string) printed {
	s, p := newScanner(t, text, "//"), printed{initial: values{}}
	s.each(`var (\w+) = (\d+);`, func(g []string) { p.initial[g[0]] = number(g[1]) })
	s.expect(`MPI\(\) =`)
	var commands []guarded
	s.each(`\(\[([^\]]+)\] \w+\{([^}]+);\} -> MPI\(\)\) \[\]`, func(g []string) {
		commands = append(commands, guarded{s.condition(g[0], " && ", "==", p.initial), s.assignments(g[1], `(\w+) = (\d+)`, "; ", p.initial)})
	})
	ends := s.expect(`\(\[([^\]]+)\] Skip\); #assert MPI\(\) deadlockfree;$`)[0]
	p.next = choiceOf(append(commands, guarded{enabled: s.condition(ends, " && ", "==", p.initial)}))
	return p
}

func readNuSMV(t testing.TB, text string) printed {
	s, p := newScanner(t, text, "--"), printed{most: values{}}
	inputs := strings.Split(s.expect(`MODULE main IVAR command : \{ ([\w, ]+) \}; VAR`)[0], ", ")
	s.each(`(\w+) : 0\.\.(\d+);`, func(g []string) { p.most[g[0]] = number(g[1]) })
	if p.initial = s.assignments(s.expect(`INIT (.*?\d) DEFINE`)[0], `(\w+) = (\d+)`, " & ", p.most); len(p.initial) != len(p.most) {
		t.Fatal("a variable has no initial value")
	}
	defined, commands, mayChange := map[string]func(values) bool{}, map[string]guarded{}, map[string][]string{}
	s.each(`(?:DEFINE )?(\w+) := ([^;]+); TRANS command = (\w+) -> (\w+)(?: & ((?:next\(\w+\) = \d+(?: & )?)+))?`, func(g []string) {
		defined[g[0]] = s.condition(g[1], " & ", "=", p.most)
		c := guarded{enabled: defined[g[3]]}
		if g[4] != "" {
			c.changes = s.assignments(g[4], `next\((\w+)\) = (\d+)`, " & ", p.most)
		}
		commands[g[2]] = c
	})
	s.each(`TRANS next\((\w+)\) = (\w+)((?: \| command = \w+)*)`, func(g []string) {
		if g[0] == g[1] {
			mayChange[g[0]] = strings.Split(g[2], " | command = ")
		}
	})
	invariant := strings.Split(s.expect(`DEFINE no_deadlock := ([^;]+); INVARSPEC no_deadlock$`)[0], " | ")
	var all []guarded
	for _, input := range inputs {
		c, constrained := commands[input]
		for name := range p.most {
			changers, framed := mayChange[name]
			if _, set := c.changes[name]; !constrained || !framed || set != slices.Contains(changers, input) {
				t.Fatalf("the constraints on %s do not give %s one next value", input, name)
			}
		}
		all = append(all, c)
	}
	p.next = func(v values) ([]values, bool) {
		next, _ := choiceOf(all)(v)
		return next, !slices.ContainsFunc(invariant, func(name string) bool { return defined[name](v) })
	}
	return p
}

// readCSPM gives each process a variable for its parameter. An event needs every part that has it in its alphabet.
func readCSPM(t testing.TB, text string) printed {
	s, p := newScanner(t, text, "--"), printed{initial: values{}}
	var events []string
	s.each(`channel (\w+(?:, \w+)*)`, func(g []string) { events = append(events, strings.Split(g[0], ", ")...) })
	type offer struct{ process, event string }
	offers := map[offer]guarded{}
	s.each(`(\w+)\(n\) =`, func(head []string) {
		for more := true; more; more = s.try(`\[\]`) != nil {
			g := s.expect(`(?:\(([^)]+)\) & )?(\w+) -> (\w+)\((n|\d+)\)`)
			c, o := guarded{enabled: func(values) bool { return true }}, offer{head[0], g[1]}
			if _, twice := offers[o]; twice || g[2] != o.process || !slices.Contains(events, o.event) {
				t.Fatalf("%s has the choice %q", o.process, g)
			}
			if g[0] != "" {
				holds := s.condition(g[0], " and ", "==", values{"n": 0})
				c.enabled = func(v values) bool { return holds(values{"n": v[o.process]}) }
			}
			if g[3] != "n" {
				c.changes = values{o.process: number(g[3])}
			}
			offers[o] = c
		}
	})
	parts, needs := map[string]string{}, map[string][]offer{}
	s.each(`part\((\d+)\) = (\w+)\((\d+)\)`, func(g []string) { parts[g[0]], p.initial[g[1]] = g[1], number(g[2]) })
	s.each(`alphabet\((\d+)\) = \{([\w, ]*)\}`, func(g []string) {
		for event := range strings.FieldsSeq(strings.ReplaceAll(g[1], ",", "")) {
			needs[event] = append(needs[event], offer{parts[g[0]], event})
		}
	})
	if last := s.expect(`MPI = \|\| i : \{0\.\.(\d+)\} @ \[alphabet\(i\)\] part\(i\) assert MPI :\[deadlock free\]$`)[0]; number(last) != len(parts)-1 {
		t.Fatalf("the parts end at %s, not %d", last, len(parts)-1)
	}
	var commands []guarded
	for _, all := range needs {
		c := guarded{changes: values{}, enabled: func(v values) bool {
			return !slices.ContainsFunc(all, func(o offer) bool { return offers[o].enabled == nil || !offers[o].enabled(v) })
		}}
		for _, o := range all {
			maps.Copy(c.changes, offers[o].changes)
		}
		commands = append(commands, c)
	}
	p.next = choiceOf(commands)
	return p
}

var readers = map[string]func(testing.TB, string) printed{"pat": readPAT, "cspm": readCSPM, "prism": readPRISM, "nusmv": readNuSMV}

// deadlocks explores the translation, and returns where the ranks stand in each deadlock, as the oracle counts.
func (p printed) deadlocks(t testing.TB, ranks int) (all [][oracleRanks]int8) {
	seen := map[string]bool{}
	for stack := []values{p.initial}; len(stack) > 0; {
		v := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if key := fmt.Sprint(v); !seen[key] {
			seen[key] = true
		} else {
			continue
		}
		for name, most := range p.most {
			if v[name] > most {
				t.Fatalf("%s is out of its range in %v", name, v)
			}
		}
		next, deadlock := p.next(v)
		if stack = append(stack, next...); deadlock {
			var at [oracleRanks]int8
			for rank := range ranks {
				at[rank] = int8(v[fmt.Sprint("at", rank)] - 1)
			}
			all = append(all, at)
		}
	}
	return all
}

// checkPrinted wants a deadlock in each text just if the oracle has one, and only where the oracle's ranks can stand.
func checkPrinted(t *testing.T, p program, b Buffering) (deadlocks bool) {
	t.Helper()
	stuck, _ := p.outcomesUnder(b)
	isFalse := func(at [oracleRanks]int8) bool {
		return !slices.ContainsFunc(stuck, func(w world) bool { return w.at == at })
	}
	m := mustRead(t, p.String())
	for _, target := range Targets[1:] {
		text := mustPrint(t, target, m, b)
		if got := readers[target.Name](t, text).deadlocks(t, len(p)); (got == nil) != (stuck == nil) || slices.ContainsFunc(got, isFalse) {
			t.Fatalf("%s buffering: the ranks wait at %v; the oracle has %d deadlocks\n%v\n%s", b, got, len(stuck), p, text)
		}
		for _, c := range slices.Concat(m.Ranks...) {
			if caption := fmt.Sprintf(" %d: %v", c.Number, c); !strings.Contains(text, caption) {
				t.Fatalf("no comment has%s in\n%s", caption, text)
			}
		}
	}
	return stuck != nil
}

func TestPrintedCommandsAgreeWithTheOracle(t *testing.T) {
	verdicts := map[bool]uint64{}
	for seed := range *randomModels / 2 {
		for _, b := range bufferings {
			verdicts[checkPrinted(t, randomProgram(seed), b)]++
		}
		if seed%4 == 0 {
			checkPrinted(t, gatheringProgram(seed), bufferings[seed%3])
		}
	}
	for _, p := range delicatePrograms(3, int(*randomModels/15)) {
		checkPrinted(t, p, AnyBuffering)
	}
	if min(verdicts[true], verdicts[false]) < *randomModels/4 {
		t.Errorf("the random models test too little: %v", verdicts)
	}
}

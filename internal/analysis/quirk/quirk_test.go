package quirk_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/analysis/quirk"
	"github.com/chanopt/chanopt/internal/dev/testenv"
	"github.com/chanopt/chanopt/internal/meaning/load"
	"github.com/chanopt/chanopt/internal/meaning/structure"
	"github.com/chanopt/chanopt/internal/spin"
)

const (
	prelude    = "byte g; chan c = [2] of { byte }; chan d = [2] of { byte, byte };\n"
	noPrelude  = "bit alone; " // in place of the prelude, whose channels have buffers
	hinted     = " chan w = [1] of { bit }; W{ xs w; w!1 }"
	rendezvous = "chan r = [0] of { byte }; "
)

// Each case has its harmless twin in the same text, as «harmful¦harmless», and "A{" stands for an active
// proctype. By the language the twins have one verdict. Spin gives them two, for the formula f if there
// is one, for deadlock if an option has an end label, and else for the assertions.
var cases = []struct {
	name   string
	effect quirk.Effect
	text   string
}{
	{"a moved accept label", quirk.Misreads, "A{ byte x; do :: g == 0 :: accept: x == 5 -> «x = 1¦g = 1» od } ltl f { [] (g < 9) }"},
	{"a merged read of _last", quirk.Misreads, "active proctype B() { end: false } A{ atomic { g = 1; «assert(_last == 1)¦d_step { assert(_last == 1) }» } }"},
	{"a moved end label", quirk.Misreads, "A{ byte x; if :: end: x == 0 -> «x = 2¦g = 2» :: x == 5 fi; g == 7 }"},
	{"len as a value", quirk.Misreads, "A{ c!1; c!1; g = «len(c)¦(len(c) == 2 -> 2 : 0)»; assert(g == 2) }" + hinted},
	{"len as a value, with no hint", quirk.Misreads, "A{ «xs d;¦» c!1; c!1; g = len(c); assert(g == 2) }"},
	{"len as a value, with no reduction", quirk.Misreads, "A{ c!1; c!1; g = len(c); assert(g == 2«¦ || _last == 9») }" + hinted},
	{"len of one slot", quirk.Misreads, "chan e = [«2¦1»] of { bit }; A{ e!1; «e!1;¦» g = len(e); assert(g == «2¦1») }" + hinted},
	{"len on the right", quirk.Misreads, "A{ assert(«2 > len(c)¦len(c) < 2») }" + hinted},
	{"len after zero", quirk.Misreads, "A{ c!1; assert(0 < len(c) && «0 == len(d)¦len(d) == 0») }" + hinted},
	{"len in a sum", quirk.Misreads, "A{ c!1; assert(«len(c) + 1 == 2¦len(c) + 1») }" + hinted},
	{"len in an index", quirk.Misreads, "byte a[3]; A{ c!1; c!1; a[2] = 1; printf(\"%d\", len(c)); assert(a[«len(c)¦2»]) }" + hinted},
	{"len in a message", quirk.Misreads, "A{ c!1; c!1; d!«len(c)¦2»,0; assert(d?[2,0]) }" + hinted},
	{"len in a formula", quirk.Misreads, "A{ c!1; d!1,1 } ltl f { [] («len(c) + len(d) < 2¦len(c) < 1 || len(d) < 1») }" + hinted},
	{"len in a for", quirk.Misreads, "typedef T { byte v }; chan e = [2] of { T }; A{ T m; «xs c;¦» e!m; e!m; for (m in e) { g++ }; assert(g == 2) }"},
	{"a loop that is merged into a skip", quirk.Rejects, "A{ bit x; do :: true -> x = !x«¦; skip» od }"},
	{"the same in an atomic", quirk.Rejects, "A{ do :: atomic { if :: skip«¦; skip» :: g = 1 fi } od }"},
	{"len in an initialiser", quirk.Rejects, "A{ «bool b = len(c) > 0¦bool b; b = len(c) > 0»; assert(!b) }" + hinted},
	{"len before its channel", quirk.Misreads, "bool b = «len(c)¦0» > 0; A{ assert(!b) }"},
	{"polls in a sum", quirk.Misreads, rendezvous + "A{ c!1; g = «c?[1] + c?[1]¦(c?[1] -> 1 : 0) + (c?[1] -> 1 : 0)»; assert(g == 2) }"},
	{"polls in a sum, with no rendezvous", quirk.Misreads, "chan r = [«0¦1»] of { bit }; A{ c!1; g = c?[1] + c?[1]; assert(g == 2) }"},
	{"a poll on the right", quirk.Misreads, rendezvous + "A{ g = c?[1]; assert(«g == c?[1]¦c?[1] == g») }"},
	{"a random poll as a value", quirk.Misreads, "A{ c!1; c!2; g = c??[2]«¦ != 0»; assert(g == 1) }"},

	{"a copying receive with too many fields", quirk.Misreads, "A{ byte i, j, k; d!1,1; d?<i,j«,k¦»> }"},
	{"a poll with too many fields", quirk.Misreads, "A{ d!1,1; d?[1,1«,0¦»] }"},
	{"a receive into its index", quirk.Misreads, "byte a[2]; A{ byte i, j; d!1,3; d?a[i],«i¦j» }"},
	{"a receive into its index, in a d_step", quirk.Misreads, "byte a[2]; A{ byte i; d!1,3; «atomic¦d_step» { d?a[i],i } }"},
	{"a receive into its eval", quirk.Misreads, "A{ byte j; d!1,0; if :: d?«g¦j»,eval(g) :: assert(d?[1,0]) fi }"},
	{"a receive into its channel", quirk.Misreads, "chan e = [1] of { chan }; A{ chan o = e, p; e!c; if :: o?«o¦p» :: assert(len(e) == 1) fi }"},
	{"a receive into one element twice", quirk.Misreads, "byte a[2]; A{ d!1,2; if :: d?a[g],a[«0¦g + 1»] :: assert(d?[1,2]) fi }"},
	{"a receive into a narrow variable", quirk.Misreads, "A{ bit b; g = «2¦1»; c!g; if :: c?b :: assert(c?[eval(g)]) fi }"},
	{"a receive into a narrow variable, by a counter", quirk.Misreads,
		"chan e = [1] of { int }; A{ int i; for (i : «299 .. 300¦1 .. 2») { e!i; if :: e?g :: assert(e?[eval(i)]); e?_ fi } }"},
	{"a receive into a narrow variable, by a cycle", quirk.Misreads,
		"chan e = [1] of { int }; A{ int i; do :: i = (i + 1) % 20; e!i * «20¦8»; if :: e?g :: assert(!e?[4]); e?_ fi od }"},
	{"a receive into a narrow variable, by a quotient", quirk.Misreads,
		"chan e = [1] of { int }; A{ byte i; c!200; c?i; e!i / «2¦4» * 3; if :: e?g :: assert(!e?[44]) fi }"},
	{"a store into its index", quirk.Misreads, "byte a[2], b[2]; A{ if :: a[«a¦b»[0] + 0] = 1 :: assert(a[0] == 0) fi }"},
	{"a send that changes its channel", quirk.Misreads, "chan q[2] = [1] of { bit }; A{ if :: q[len(«q[0]¦c»)]!1 :: assert(len(q[0]) == 0) fi }"},

	{"a hidden value between moves", quirk.Misreads, "hidden byte h; A{ «¦atomic { »if :: h = 1 :: h = 2 fi; g++; assert(h == 1)«¦ }» }"},
	{"a hidden element between moves", quirk.Misreads, "hidden byte h[2]; A{ atomic { if :: h[0] = 1 :: h[0] = 2 fi; h[1] = 0«}; {¦;» assert(h[0] == 1 + h[1]) } }"},
	{"a hidden counter", quirk.Misreads, "hidden byte h; A{ do :: h++; printf(\"%d\", h); g = 1 - g; assert(«h < 9¦g + 1 == 9 || _pid») od }"},
	{"a hidden value that is set once", quirk.Misreads, "hidden byte h; proctype P() { assert(h == 1) } init { «if :: h = 1 :: h = 2 fi¦h = 2»; run P() }"},
	{"a hidden target after a d_step", quirk.Misreads,
		"hidden byte h; A{ c!1; if :: atomic { c?h; g = h } :: assert(c?[1]) fi; «d_step¦atomic» { h = 9; g++ } }"},
	{"a hidden guard after a d_step", quirk.Misreads,
		"hidden byte h; A{ atomic { h = 1; if :: g = 1 :: h == 1 -> assert(false) fi }; «d_step¦atomic» { h = 9; g++ } }"},
	{"a hidden global with a name of the verifier", quirk.Misreads, "hidden byte «t¦scratch» = 3; A{ assert(«t¦scratch» == 3) }"},
	{"an unread global with a name of C", quirk.Rejects, "byte depth; A{ depth = 1; assert(«1¦depth») }"},

	{"a priority that is not stored", quirk.Misreads, "chan e = [1] of { bit }; A{ «¦byte x; »do :: atomic { g = 1; c!1; c!2; g = 0 }; e?_ od } " +
		"active proctype Q() { «¦byte x; »do :: c?1; c?2; e!1; set_priority(_pid, 2) od } ltl f { [] (g == 0) }"},
	{"a bit beside a priority", quirk.Misreads, "active proctype P() priority 2 { «bit¦byte» b; do :: assert(b == 0); g = 0 :: b = 1 od }"},
	{"a local that set_priority reads", quirk.Misreads, "proctype P() { byte x; end: false } init { byte p; p = run P(); set_priority(p, 3); assert(get_priority(«1¦p») == 3) }"},
	{"a local that an escape reads", quirk.Misreads, "A{ byte x; x = 1; g++; { if :: «¦g++; »goto out fi } unless { x == 1 -> g = 5 }; out: assert(g == 5) }"},

	{"a goto to a d_step", quirk.Rejects, "A{ g++; goto L; L: «¦skip; »d_step { g++; g++ } }"},
	{"a break to a d_step", quirk.Rejects, "A{ «¦atomic { »do :: g++; break od«¦ }»; d_step { g++; g++ } }"},
	{"a loop in a block that ends a d_step", quirk.Rejects, "A{ do :: d_step { g++; «{ ¦»do :: g++; break od« }¦» } od }"},
	{"a loop that ends the second d_step", quirk.Rejects, "A{ if :: d_step { g++; g++ } :: d_step { do :: g++; break od«¦; skip» } fi; g++ }"},
	{"a remote reference in a d_step", quirk.Rejects, "B{ L: g } A{ «d_step¦atomic» { g++; B@L } }"},
	{"a long d_step", quirk.Rejects, "A{ d_step { «g++; ¦»" + strings.Repeat("g++; ", 2047) + "} }"},
	{"many saved values", quirk.Rejects, "A{ atomic { «g++; ¦»" + strings.Repeat("g++; ", 255) + "} }"},
	{"many merged statements", quirk.Rejects, "A{ atomic { g++; " + strings.Repeat("assert(g); ", 200) + "«¦L: »" + strings.Repeat("assert(g); ", 200) + "} }"},
	{"an array that indexes itself", quirk.Rejects, "byte a[2]; A{ d_step { g++; a[a[0]«¦ + 0»] = 1 } }"},
	{"one variable in two fields", quirk.Rejects, "A{ d!1,1; d?«g¦_»,g }"},
	{"a wide random receive", quirk.Rejects, "A{ if :: g -> d??1,2«,3¦» :: else fi }"},
	{"a claim before a proctype", quirk.Rejects, "B{ skip } «never f { do :: g < 2 od }¦» A{ g = 1 } «¦never f { do :: g < 2 od }» ltl e { [] (g < 2) }"},
	{"the only claim before a proctype", quirk.Rejects, "B{ skip } never f { do :: g < 2 od } A{ g = 1 } «ltl e { [] (g < 2) }¦»"},
	{"enabled beside a rendezvous", quirk.Rejects, "chan r = [«0¦1»] of { bit }; A{ skip } B{ enabled(0) }"},

	{"a d_step in a handshake", quirk.Misreads, rendezvous +
		"A{ r!g } B{ byte x; d_step { «¦skip; »assert(g < 2); g = 1 }; r?x; assert(x == 1) } C{ d_step { «¦skip; »assert(g < 2) } }"},
	{"an option before a handshake", quirk.Misreads, rendezvous + "A{ end: r!5 } B{ byte x; «d_step¦atomic» { if :: g == 0 -> x = 1 :: r?x fi }; assert(x == 1) }"},
	{"a bad index in a waiting send", quirk.Misreads, rendezvous + "byte a[2]; A{ g = 2; end: r!a[g «+¦%» 2] }"},
	{"a receive from no channel", quirk.Misreads, noPrelude + "chan r = [«0¦1»] of { byte }; A{ chan unset; unset?_ }"},
	{"a receive from a lost channel", quirk.Misreads, noPrelude + "chan r = [«0¦1»] of { byte }; A{ chan unset; r = unset; r?_ }"},
	{"a receive from a dead channel", quirk.Misreads, "chan post = [1] of { chan }; A{ chan got; post?got; «got?_¦got!1» } B{ chan own = [1] of { bit }; post!own }"},
	{"a test of a dead channel", quirk.Misreads, "chan post = [1] of { chan }; A{ chan got; post?got; «empty(got)¦got!1» } B{ chan own = [1] of { bit }; post!own }"},
	{"endless handovers", quirk.Misreads, rendezvous + "chan s = [0] of { bit }; A{ r!0; do :: atomic { s?_; r!0 } od } B{ do :: «atomic ¦»{ r?_; s!0 } od }"},

	{"a false local", quirk.Misses, "«local ¦»byte l; A{ assert(l == 1) } B{ l = 1 }"},
	{"a true local", quirk.Misses, "local byte l; A{ assert(«l¦g» == 1) } B{ l = 1; g = l }"},
	{"a local of a formula", quirk.Misses, "«local ¦»byte l; A{ l = 1; l = 0 } ltl f { [] (l == 0) }"},
	{"a false local in a hinted send", quirk.Misses, "local byte l; A{ atomic { g++; l = 1 }; c?g; assert(g == 0) } B{ «xs c; ¦»c!l }"},
	{"a global index of a local array", quirk.Misses, "A{ g = 1 } B{ byte a[2], i; «a[g] = 1¦i = g; a[i] = 1»; assert(a[0]) }"},
	{"a global argument of run", quirk.Misses, "proctype P(byte v) { assert(v == 0) } A{ g = 1 } B{ byte l; «run P(g)¦l = g; run P(l)» }"},
	{"a local that a remote reference reads", quirk.Misses, "A{ byte x; «x¦g» = 1; end: false } B{ assert(«A:x¦g» == 1) }"},
	{"a count of processes", quirk.Misses, "A{ g == 1; assert(«_nr_pr == 1¦!g»); _nr_pr == 1 } B{ g = 1 }"},
	{"a count taken before the runs", quirk.Misses, "proctype P() { g = 1 } init { byte n; n = _nr_pr; run P(); g; «assert(n == _nr_pr)¦n == _nr_pr; assert(!g)» }"},
	{"the pid that run returns", quirk.Misses, "proctype P() { g++ } proctype Q() { assert(_pid == «2¦1») } init { «¦atomic { »run P(); run Q()«¦ }» }"},
	{"a pid that is kept", quirk.Misses, "proctype P() { g++ } init { byte p; run P(); p = run P(); assert(«p == 2¦g == 9») }"},
	{"a label that is left at once", quirk.Misses, "A{ byte x; g++; L: «if :: x = 1 :: x = 2 fi¦x = 1»; end: false } B{ assert(!A@L) }"},
	{"a label that is reached at once", quirk.Misses, "A{ byte x; «x = 1; ¦»x++; endL: false } B{ assert(A@endL) }"},
	{"a receiver that is hurried", quirk.Misses, rendezvous + "A{ atomic { g = 1; r!0 } } B{ byte x; x = «1¦g»; atomic { r?_; g = 0 } } C{ assert(g == 0) }"},
}

var (
	marked    = regexp.MustCompile(`«([^¦]*)¦([^»]*)»`)
	shorthand = regexp.MustCompile(`\b([A-CW])\{`)
)

func twins(text string) (harmful, harmless string) {
	if !strings.HasPrefix(text, noPrelude) {
		text = prelude + text
	}
	text = shorthand.ReplaceAllString(text, "\nactive proctype $1() {") + "\n"
	return marked.ReplaceAllString(text, "$1"), marked.ReplaceAllString(text, "$2")
}

func propertyOf(text string) string {
	if strings.Contains(text, "ltl f") || strings.Contains(text, "never f") {
		return "f"
	} else if strings.Contains(text, ":: end:") {
		return spin.Deadlock
	}
	return spin.Assertions
}

func surveyOf(t *testing.T, text string) *flow.Survey {
	t.Helper()
	_, program, err := load.Text("m.pml", text, load.Options{})
	if err != nil {
		t.Fatal(err)
	}
	survey, err := flow.NewSurvey(t.Context(), program)
	if err != nil {
		t.Fatal(err)
	}
	return survey
}

func findings(t *testing.T, text string) []quirk.Finding {
	t.Helper()
	s := surveyOf(t, text)
	return quirk.Of(s).Under(nil, s.Program.Properties...)
}

func TestEachKindIsFoundAndItsTwinIsNot(t *testing.T) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			harmful, harmless := twins(c.text)
			if found := findings(t, harmful); len(found) == 0 || found[0].Effect != c.effect || found[0].At.IsZero() {
				t.Errorf("got %+v, want effect %d", found, c.effect)
			}
			if found := findings(t, harmless); len(found) > 0 {
				t.Errorf("the twin has: %s", found[0].Reason)
			}
		})
	}
}

func TestSpinTellsTheTwinsApart(t *testing.T) {
	testenv.NeedSpin(t)
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			property := propertyOf(c.text)
			verdict := func(text string) spin.Verdict {
				// The reduction would never come to the d_step with an offer open.
				o := spin.Options{Compiler: spin.QuickestCompiler(), Program: os.Getenv("CHANOPT_SPIN_NEWEST"), Depth: 1000, NoReduce: c.name == "a d_step in a handshake"}
				results, err := spin.Verify(t.Context(), spin.Model{Text: []byte(text), Preprocessed: true}, o, property)
				if err != nil {
					t.Fatal(err)
				}
				return results[0].Verdict
			}
			harmful, harmless := twins(c.text)
			wrong, right := verdict(harmful), verdict(harmless)
			if wrong == spin.Unknown && c.effect == quirk.Rejects { // the verifier refuses to start
				wrong = spin.Rejected
			}
			if wrong == right || right != spin.Holds && right != spin.Fails || (wrong == spin.Rejected) != (c.effect == quirk.Rejects) ||
				c.effect == quirk.Misses && wrong != spin.Holds {
				t.Errorf("Spin says %s, and of the twin %s", wrong, right)
			}
		})
	}
}

func TestOnlyTheClaimsWithNoPlaceAreLost(t *testing.T) {
	text, _ := twins("B{ skip } never first { do :: g < 2 od } never second { do :: g < 3 od } A{ g = 1 } ltl f { [] (g < 2) }")
	if found := findings(t, text); len(found) != 1 || found[0].Property.Name != "first" {
		t.Errorf("got %+v, want only the first claim", found)
	}
}

func TestWhatWaitsForARendezvousOrAHint(t *testing.T) {
	text, _ := twins("A{ c!1; g = c?[1] + c?[1] } ltl f { [] (2 > len(d)) }")
	s := surveyOf(t, text)
	q, declared := quirk.Of(s), structure.Declared(s.Program)
	if found := q.Under(nil, s.Program.Properties...); len(found) > 0 {
		t.Errorf("as declared: %s", found[0].Reason)
	}
	if found := q.Under(declared.Resize(0, 1)); len(found) == 0 || found[0].Channel.Name() != "d" {
		t.Errorf("with a rendezvous: %+v", found)
	}
	if q.AgainstRendezvous() == nil || quirk.AgainstHints(s, declared) == nil {
		t.Error("the sum of polls bars neither")
	}

	text, _ = twins("A{ c!1 } ltl f { [] (2 > len(d)) }")
	s = surveyOf(t, text)
	if quirk.Of(s).AgainstRendezvous(s.Program.Properties...) != nil || quirk.AgainstHints(s, declared) != nil {
		t.Error("a formula with len bars a rendezvous, or a hint while it is not checked")
	}
	if quirk.AgainstHints(s, declared, s.Program.Properties...) == nil {
		t.Error("the formula does not bar a hint")
	}
}

// A sender that commits leaves a receive. That shows if the other sender has an else, or does the same.
func TestASenderThatIsMissedCanTellAHurriedReceiver(t *testing.T) {
	const sender = rendezvous + "chan s = [0] of { bit }; A{ if :: atomic { _pid == 0; r!0 } :: s?_ fi } "
	for _, others := range []string{
		"B{ byte x; x = 1; if :: «atomic { x == 1; s!0 }¦s!0» :: r?_ fi }",
		"B{ byte x; x = 1; r?_ } C{ if :: atomic { s!0 } «:: else ¦»fi }",
	} {
		harmful, harmless := twins(sender + others)
		if found := findings(t, harmful); len(found) == 0 || found[0].Effect != quirk.Misses {
			t.Errorf("%s: got %+v, want an error that is missed", others, found)
		}
		if found := findings(t, harmless); len(found) > 0 {
			t.Errorf("%s: the twin has: %s", others, found[0].Reason)
		}
	}
}

package prove_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/proof/prove"
)

// With one slot the d_step blocks, but only after the formula is settled. Whether Spin still looks depends on its automaton.
func TestErrorBehindASettledFormulaIsNotPreserved(t *testing.T) {
	m := mustRead(t, `chan c = [2] of { bit };
bool p;
active proctype P() { p = true; skip; d_step { c!0; c!1 } }
ltl soon { <> p || <> !p }`)
	for _, method := range []prove.Method{prove.Effect, prove.Verdict} {
		request := prove.Request{Initial: m, Candidate: m, Structure: resized(m, 1), Properties: []string{"soon"}, Methods: []prove.Method{method}, Rounds: 2}
		if a := mustCompare(t, request)[0]; a.Result != prove.Unknown {
			t.Errorf("%s: %+v", method, a)
		}
	}
}

// Spin makes np_ false once a run has ended, which our automata do not.
func TestClaimOverNonProgressNeedsFits(t *testing.T) {
	m := mustRead(t, `chan c = [2] of { bit };
active proctype P() { c!0; c!1 }
active proctype Q() { c?_; c?_ }
never stalls { accept: do :: np_ od }`)
	for slots, want := range map[int]prove.Result{1: prove.Unknown, 3: prove.Preserved} {
		if a := mustCompare(t, prove.Request{Initial: m, Candidate: m, Structure: resized(m, slots), Properties: []string{"stalls"}, Rounds: 1})[0]; a.Result != want {
			t.Errorf("%d slots: %+v", slots, a)
		}
	}
}

// Spin finds an acceptance cycle with the rendezvous, in which the reader only ever receives.
func TestFairRendezvousIsLeftOpen(t *testing.T) {
	m := mustRead(t, `chan c = [0] of { bit }; chan other = [2] of { bit };
bit g;
active proctype Writer() { byte x; accept: do :: x = 1; c!1 od }
active proctype Reader() { do :: g = 1; break :: c?_ od }`)
	request := prove.Request{
		Initial: m, Candidate: m, Structure: resized(m, 0, "other"), Properties: []string{"acceptance"},
		Methods: []prove.Method{prove.Verdict}, Fair: true, Rounds: 1,
	}
	if a := mustCompare(t, request)[0]; a.Result != prove.Unknown {
		t.Errorf("%+v", a)
	}
}

func TestEndlessAtomicAfterASplitRendezvousEnds(t *testing.T) {
	m := mustRead(t, `chan c = [0] of { bit };
bit g;
active proctype P() { c!1 }
active proctype Q() { atomic { c?_; do :: g = 1 - g od } }`)
	request := prove.Request{Initial: m, Candidate: m, Structure: resized(m, 1), Methods: []prove.Method{prove.Reorder}, Rounds: 1}
	if a := mustCompare(t, request)[0]; a.Result != prove.Unknown {
		t.Errorf("%+v", a)
	}
}

func TestAcceptLabelInsideAtomicIsLeftOpen(t *testing.T) {
	m := mustRead(t, `chan c = [2] of { bit };
bit g;
active proctype P() { do :: c!0; atomic { c?_; accept: g = 0 } od }`)
	request := prove.Request{
		Initial: m, Candidate: m, Structure: resized(m, 1), Properties: []string{"acceptance", "deadlock"}, Rounds: 1,
	}
	if a := mustCompare(t, request); a[0].Result != prove.Unknown || a[1].Result != prove.Preserved {
		t.Errorf("%+v", a)
	}
}

func TestLossyChannelsAreLeftToFitsAndVerdict(t *testing.T) {
	m := mustRead(t, `chan c = [2] of { bit };
active proctype P() { c!0; c!1 }
active proctype Q() { c?_; c?_ }`)
	for method, want := range map[prove.Method]prove.Result{prove.Reorder: prove.Unknown, prove.Effect: prove.Unknown, prove.Verdict: prove.NotPreserved} {
		request := prove.Request{
			Initial: m, Candidate: m, Structure: resized(m, 1), Properties: []string{"deadlock"}, Methods: []prove.Method{method}, Lossy: true, Rounds: 1,
		}
		if a := mustCompare(t, request)[0]; a.Result != want || want == prove.Unknown && !strings.Contains(a.Reason, "lossy") {
			t.Errorf("%s: %+v", method, a)
		}
	}
}

// With a rendezvous anywhere, Spin refuses these, or writes C that does not compile.
func TestWhatForbidsARendezvous(t *testing.T) {
	for body, want := range map[string]prove.Result{
		"d_step { d?<1>; g = 1 }":                   prove.Unknown,
		"g = 0; d_step { if :: d??<1> :: g fi }":    prove.Unknown,
		"end: do :: g od; enabled(0)":               prove.Unknown,
		"d_step { nempty(d); d?<1>; g = 1 }; d?<1>": prove.Preserved,
	} {
		m := mustRead(t, `chan c = [1] of { bit }; chan d = [1] of { bit }; bit g;
active proctype P() { d!1; c!0 }
active proctype Q() { c?_ }
active proctype R() { `+body+` }`)
		request := prove.Request{Initial: m, Candidate: m, Structure: resized(m, 0, "d"), Properties: []string{"deadlock"}, Rounds: 1}
		if a := mustCompare(t, request)[0]; a.Result != want {
			t.Errorf("%s: %+v", body, a)
		}
	}
}

// Spin's verdicts for the first two change with a capacity, though the model's do not.
func TestReceiveThatSpinUndoesWronglyIsLeftOpen(t *testing.T) {
	for receive, want := range map[string]prove.Result{"q[0]?v,eval(v)": prove.Unknown, "q[v]?v,_": prove.Unknown, "q[v]?_,v": prove.Preserved, "q[w]?v,eval(w)": prove.Preserved} {
		m := mustRead(t, `chan q[2] = [2] of { bit, bit };
active proctype P() { q[0]!1,0 }
active proctype Q() { bit v, w; `+receive+` }`)
		request := prove.Request{Initial: m, Candidate: m, Structure: resized(m, 1), Properties: []string{"deadlock"}, Rounds: 1}
		if a := mustCompare(t, request)[0]; a.Result != want {
			t.Errorf("%s: %+v", receive, a)
		}
	}
}

// pan -q reports the message in a global channel, and not in one that has died with its process.
func TestMessageThatDiesWithItsChannel(t *testing.T) {
	const body = "active proctype Q() { d!1; d?_ } active proctype P() { %s c!1; %s }"
	for receive, want := range map[string]prove.Result{"": prove.Unknown, "c?_": prove.Preserved} {
		local := mustRead(t, "chan d = [1] of { bit };"+fmt.Sprintf(body, "chan c = [1] of { bit };", receive))
		global := mustRead(t, "chan d = [1] of { bit }; chan c = [1] of { bit };"+fmt.Sprintf(body, "", receive))
		for _, method := range prove.AllMethods() {
			r := prove.Request{Initial: local, Candidate: global, Properties: []string{"deadlock"}, Methods: []prove.Method{method}, Rounds: 1}
			if a := mustCompare(t, r)[0]; a.Result != want {
				t.Errorf("%s, with %q: %+v", method, receive, a)
			}
		}
	}
}

// Spin reports a receive from no channel only if some channel has a buffer.
func TestTheLastBufferStaysBesideAReceiveFromNoChannel(t *testing.T) {
	const text = "chan post = [1] of { chan }; active proctype P() { chan own = [0] of { bit }; post!own; own!1 } active proctype Q() { chan c; %s }"
	for body, want := range map[string]prove.Result{"if :: post?c :: skip fi; c?_": prove.Unknown, "post?c; c?_": prove.Preserved} {
		m := mustRead(t, fmt.Sprintf(text, body))
		r := prove.Request{Initial: m, Candidate: m, Structure: resized(m, 0), Properties: []string{"assertions"}, Rounds: 4}
		if a := mustCompare(t, r)[0]; a.Result != want {
			t.Errorf("%s: %+v", body, a)
		}
	}
}

// By the language both models fail at the dead channel. Spin waits there, and so comes to the timeout.
func TestNothingIsProvedPastAReceiveFromADeadChannel(t *testing.T) {
	m := mustRead(t, `chan post = [1] of { chan }; chan q = [2] of { bit };
		active proctype A() { chan c; post?c; end: c?_ }
		active proctype C() { timeout; q!1; q!1; assert(false) }
		active proctype B() { chan own = [1] of { bit }; post!own }`)
	r := prove.Request{Initial: m, Candidate: m, Structure: resized(m, 1), Properties: []string{"assertions"}, Rounds: 4}
	if a := mustCompare(t, r)[0]; a.Result != prove.Unknown {
		t.Errorf("got %+v", a)
	}
}

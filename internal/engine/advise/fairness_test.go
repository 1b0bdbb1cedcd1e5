package advise_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/engine/advise"
	"github.com/chanopt/chanopt/internal/proof/prove"
)

func TestRendezvousIsMadeOnlyIfFairnessAllows(t *testing.T) {
	const sender = "chan c = [3] of { bit }; bool sent, busy;\nactive proctype Sender() { c!1; c!0; c!1; sent = true }\n"
	const busy = "active proctype Reader() { do :: c?_ :: !busy -> busy = true; busy = false od }\n"
	const ready = "active proctype Reader() { do :: c?_ od }\n"
	for name, c := range map[string]struct {
		text                 string
		fairness             prove.Fairness
		rendezvous, tradeOff bool
	}{
		"the sender can starve":        {sender + busy + "ltl p { <> (sent && busy < 2) }", prove.FairOrNot, false, true},
		"but pan -f will not be used":  {sender + busy + "ltl p { <> sent }", prove.UnfairOnly, true, false},
		"it holds without fairness":    {sender + ready + "ltl p { <> sent }", prove.FairOrNot, true, false},
		"it fails with fairness too":   {sender + busy + "ltl p { [] <> !sent }", prove.FairOrNot, true, false},
		"fairness does not bear on it": {sender + busy + "ltl p { [] (busy < 2) }", prove.FairOrNot, true, false},
	} {
		advice := suggest(t, read(t, c.text), advise.Options{Fairness: c.fairness})
		made := strings.Contains(summary(advice.Alterations), "rendezvous")
		told := slices.ContainsFunc(advice.TradeOffs, func(t advise.TradeOff) bool { return t.Unfair && t.Property == "p" })
		if made != c.rendezvous || told != c.tradeOff || advice.FairNeedsNoReduce != (made && c.fairness == prove.FairOrNot) {
			t.Errorf("%s: %s; trade-offs %+v; needs -DNOREDUCE: %v", name, summary(advice.Alterations), advice.TradeOffs, advice.FairNeedsNoReduce)
		}
	}
}

func TestStepsWithAFairProofAreKept(t *testing.T) {
	advice := suggest(t, read(t, `chan c = [4] of { byte }; bool sent, busy;
active proctype Sender() { c!1; c!2; sent = true }
active proctype Reader() { do :: c?_ :: !busy -> busy = true; busy = false od }
ltl p { <> (sent && busy < 2) }`), advise.Options{})
	if got := summary(advice.Alterations); !strings.Contains(got, "shorten") || strings.Contains(got, "rendezvous") {
		t.Error(got)
	}
}

func TestSendsAreMutedOnlyIfNoRunEndsValidly(t *testing.T) {
	const workers = "chan log = [4] of { byte }; bit g;\nactive [2] proctype Worker() { if :: log!1 :: log!2 fi; log!_pid }\n"
	for more, want := range map[string]string{"": "", "active proctype Clock() { do :: g = !g od }": "mute leave out the sends to log"} {
		if got := summary(suggest(t, read(t, workers+more), only("mute")).Alterations); got != want {
			t.Errorf("with %q: got %q, want %q", more, got, want)
		}
	}
}

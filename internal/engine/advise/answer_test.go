package advise_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/chanopt/chanopt/internal/analysis/hints"
	"github.com/chanopt/chanopt/internal/engine/advise"
	"github.com/chanopt/chanopt/internal/proof/prove"
)

// relay keeps a copy of each message that it has passed on.
const relay = `chan c = [1] of { byte }; chan d = [1] of { byte };
active proctype P() { do :: c!1 :: c!2 od }
active proctype Q() { byte x; do :: c?x; d!x od }
active proctype R() { byte y; do :: d?y -> y > 0 od }
`

// dialogue has two streams on one channel.
const dialogue = `mtype = { ask, answer }; chan bus = [1] of { mtype }; byte tick;
active proctype P() { bus!ask; bus?answer; bus!ask; bus?answer }
active proctype Q() { bus?ask; bus!answer; bus?ask; bus!answer }
active proctype R() { tick++; tick++; tick++; tick > 0 }
`

func TestGainIsCountedOnASmallModel(t *testing.T) {
	got := suggest(t, read(t, stream), only(advise.Rendezvous)).Gain
	if !got.ExactBefore || !got.ExactAfter || got.OnlyBytes || got.Ratio <= 1 || got.Ratio != float64(got.StatesBefore)/float64(got.StatesAfter) {
		t.Errorf("got %+v", got)
	}
}

func TestSlotsThatAreNeverUsedGainOnlyBytes(t *testing.T) {
	got := suggest(t, read(t, "chan c = [9] of { int };\nactive proctype P() { c!1; c!2 }"), only(advise.Shorten)).Gain
	if !got.OnlyBytes || got.StatesAfter != got.StatesBefore || got.BytesAfter >= got.BytesBefore {
		t.Errorf("got %+v", got)
	}
}

func TestPlacesAreInTheUsersOwnText(t *testing.T) {
	d := read(t, "chan unused = [1] of { bit };\n"+relay)
	advice := suggest(t, d, only("drop", "reset"))
	if got := summary(advice.Alterations); got != "drop unused; reset clear Q:x after the last use" {
		t.Fatalf("got %q", got)
	}
	if reset := advice.Alterations[1]; reset.At.Position().Line != 4 || reset.At.Range().File != d.Tree.Main {
		t.Errorf("got %+v at %v", reset, reset.At.Position())
	}
}

func TestSaysWhyAChannelStays(t *testing.T) {
	const endlessDialogue = `chan bus = [1] of { bit };
active proctype P() { do :: bus!0; bus?1 od }
active proctype Q() { do :: bus?0; bus!1 od }`
	const wrongHint = "chan c = [2] of { bit };\nactive proctype P() { xs c; c!1 }\nactive proctype Q() { c!0 }"
	for _, c := range []struct {
		model   string
		options advise.Options
		want    string
	}{
		{stream, advise.Options{Only: structural, Keep: []string{"c"}}, "c is kept, as asked"},
		{strings.Replace(stream, "[4]", "[0]", 1), only(structural...), "c is a rendezvous already"},
		{"chan c = [1] of { bit };\nactive proctype P() { end: c?_ }", only(advise.Shorten), "c is never sent to"},
		{"chan c[2] = [1] of { bit };\nactive proctype P() { c[1]!1 }\nactive proctype Q() { c[1]?_ }", only(advise.Shorten), "each of c[0], c[1] keeps its 1 slot"},
		{stream + "active proctype R() { c_code { f(); } }", advise.Options{}, "c is left alone: embedded C"},
		{wrongHint, only(advise.Shorten), "c is left alone: nothing can be proved while this stands"},
		{endlessDialogue, only("split", advise.Exclusive), "bus keeps its 1 slot; it cannot take xr or xs"},
		{stream + "ltl brief { [] (len(c) < 4) }", only(advise.Shorten), "c keeps its 4 slots, as no smaller one was proved"},
	} {
		advice := suggest(t, read(t, c.model), c.options)
		if len(advice.Alterations) > 0 || len(advice.Untouched) != 1 || !strings.HasPrefix(advice.Untouched[0].Reason, c.want) {
			t.Errorf("got %q and %+v, want %q", summary(advice.Alterations), advice.Untouched, c.want)
		}
	}
}

func TestSaysWhyNoRendezvousIsTried(t *testing.T) {
	for _, c := range []struct {
		model       string
		fair, lossy bool
		want        string
	}{
		{model: stream, fair: true, want: "weak fairness"},
		{model: stream, lossy: true, want: "lossy channels"},
		{model: strings.Replace(stream, "Q()", "Q() priority 2", 1), want: "priorities"},
		{model: strings.Replace(stream, ":: c?v", ":: c?[1] -> c?v", 1), want: "`c` is polled"},
	} {
		advice := suggest(t, read(t, c.model), advise.Options{Only: []advise.Kind{advise.Rendezvous}, Fairness: prove.FairnessOf(c.fair, !c.fair), Lossy: c.lossy})
		if !slices.ContainsFunc(advice.Rejected, func(r advise.Rejection) bool { return strings.Contains(r.Reason, c.want) }) {
			t.Errorf("got %+v, want %q", advice.Rejected, c.want)
		}
	}
}

func TestWarnsOfAnUnsafeHintThatItRemoves(t *testing.T) {
	advice := suggest(t, read(t, `chan c = [1] of { bit };
active proctype P() { xs c; c!1 }
active proctype Q() { if :: atomic { c?_ } :: else -> assert(false) fi }`), only(advise.Exclusive))
	if i := slices.IndexFunc(advice.Alterations, func(a advise.Alteration) bool { return a.Removes }); i < 0 ||
		!strings.Contains(advice.Alterations[i].Warning, "can make Spin miss an error") {
		t.Errorf("got %+v", advice.Alterations)
	}
}

func TestAChangeOfCapacityFollowsTheSharingThatItStartsFrom(t *testing.T) {
	got := suggest(t, read(t, `chan hop[3] = [2] of { bit }; byte holders;
active [3] proctype station() {
	if :: _pid == 0 -> hop[0]!1 :: else fi;
	do :: hop[_pid]?1 -> holders++; assert(holders == 1); holders--; hop[(_pid + 1) % 3]!1 od
}`), only(advise.Share, advise.Shorten, advise.Rendezvous)).Alterations
	if len(got) != 2 || got[0].Kind != advise.Share || got[1].Kind != advise.Rendezvous {
		t.Errorf("got %q", summary(got))
	}
}

func TestAHintGoesThatWasSafeOnlyBesideABadOne(t *testing.T) {
	advice := suggest(t, read(t, `chan c = [1] of { bit }; chan d = [1] of { bit };
active proctype P() { xr d; c!1; d?_; d?_ }
active proctype Q() { xr c; xs d; d!1; atomic { c?_; d!1 } }
active proctype R() { len(c) < 2 }`), only(advise.Exclusive))
	if problems := hints.Check(advice.Final.Survey, hints.Options{}); len(advice.Alterations) == 0 || len(problems) > 0 {
		t.Errorf("got %+v, with %+v", advice.Alterations, problems)
	}
}

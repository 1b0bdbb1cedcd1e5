package advise

import (
	"slices"
	"testing"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/meaning/load"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/structure"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction"
)

// declared returns q[0..4], node[0..2].inbox, and P's own.
func declared(t *testing.T) []*model.Channel {
	t.Helper()
	_, p, err := load.Text("m.pml", `chan q[5] = [1] of { bit };
		typedef T { chan inbox = [1] of { bit } }; T node[3];
		active proctype P() { chan own = [1] of { bit }; skip }`, load.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return structure.Channels(p)
}

func TestListChannels(t *testing.T) {
	all := declared(t)
	for want, ids := range map[string][]int{
		"q[0], q[1]":                   {0, 1},
		"q[0], q[2..4]":                {0, 2, 3, 4},
		"node[*].inbox, P.own":         {5, 6, 7, 8},
		"node[0].inbox, node[2].inbox": {5, 7},
	} {
		var channels []*model.Channel
		for _, id := range ids {
			channels = append(channels, all[id])
		}
		if got := reduction.ListChannels(channels); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestNamesOfChannelsToKeep(t *testing.T) {
	all := declared(t)
	for name, want := range map[string][]int{
		"q": {0, 1, 2, 3, 4}, "q[3]": {3}, "node": {5, 6, 7}, "node[1].inbox": {6},
		"own": {8}, "P.own": {8}, "P:0.own": {8}, "Q.own": nil, "P.q": nil,
	} {
		got := idsOf(slices.DeleteFunc(slices.Clone(all), func(ch *model.Channel) bool { return !reduction.Keep{name}.Channel(ch) }))
		if !slices.Equal(got, want) {
			t.Errorf("%s names %v, want %v", name, got, want)
		}
	}
}

func TestEndpoints(t *testing.T) {
	ch := &model.Channel{}
	for want, users := range map[string]traffic{
		"":                {senders: []string{"A:0"}},
		"A:0 -> B:1":      {senders: []string{"A:0"}, receivers: []string{"B:1"}},
		"A:0 <-> B:1":     {senders: []string{"A:0", "B:1"}, receivers: []string{"B:1", "A:0"}},
		"among 3 x A":     {senders: []string{"A:0", "A:1", "A:2"}, receivers: []string{"A:0", "A:1", "A:2"}},
		"2 x A, B:2 -> C": {senders: []string{"A:0", "B:2", "A:1"}, receivers: []string{"C"}},
	} {
		if got := endpoints([]*model.Channel{ch}, map[*model.Channel]*traffic{ch: &users}); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAChainOfProofsIsToldByItsWeightiest(t *testing.T) {
	var v version
	for _, step := range []prove.Answer{
		{Method: prove.Fits, Nodes: 500}, {Method: prove.Reorder, Nodes: 7, Reason: "larger"},
		{Method: prove.Reorder, Nodes: 3}, {Method: prove.Fits, Nodes: 90},
	} {
		step.Property = deadlock
		v.record([]prove.Answer{step})
	}
	if got := v.answers[deadlock]; got.Method != prove.Reorder || got.Reason != "larger" || got.Nodes != 600 {
		t.Errorf("got %+v", got)
	}
}

func TestTheRejectionNearestToWhatWasProvedIsKept(t *testing.T) {
	var n notes
	for _, capacity := range []int{1, 3, 2} {
		n.add(rejection{Rejection: Rejection{Kind: Shorten, Channels: []string{"c"}}, capacity: capacity})
	}
	n.add(rejection{Rejection: Rejection{Kind: Rendezvous, Channels: []string{"c"}}})
	if len(n.rejections) != 2 || n.rejections[0].capacity != 3 {
		t.Errorf("got %+v", n.rejections)
	}
}

func TestAProofIsRepeatedOnlyIfMoreEffortMayHelp(t *testing.T) {
	exhausted := failureAt(prove.Stop{OutOfEffort: true})
	for _, c := range []struct {
		failure *failure
		rounds  int
		settled bool
	}{
		{nil, 3, true}, {&failure{}, 3, true}, {exhausted, 1, true}, {exhausted, 2, true}, {exhausted, 3, false},
	} {
		if got := (trial{c.failure, 2}).settles(c.rounds); got != c.settled {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestMemoryIsLeftForTheModelsAndTheProofs(t *testing.T) {
	const limit = 64 << 20
	searches, estimates := divideMemory(budget.WithMemory(t.Context(), limit))
	estimator, proof := budget.Open(estimates), budget.Open(searches)
	if estimator.Reserve(limit/2) == nil || estimator.Reserve(3*limit/8) != nil {
		t.Error("the estimates do not get three eighths")
	}
	if proof.Reserve(limit/4) == nil || proof.Reserve(limit/8) != nil {
		t.Error("a proof does not get the rest of a half")
	}
	if unlimited, _ := divideMemory(t.Context()); budget.Open(unlimited).Reserve(1<<40) != nil {
		t.Error("a limit has appeared")
	}
}

package hints

import (
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/analysis/imitate"
	"github.com/chanopt/chanopt/internal/analysis/quirk"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// checkSafe applies what Spin takes on trust. Under a hint it runs the owner's operation ahead of
// everything else. That is sound if doing so can only enable the other end, and if nobody can
// tell that the other end was blocked.
func (t *trial) checkSafe() {
	if len(t.holders) == 0 {
		t.checkStarted()
		return
	}
	eager := t.eagerUses(t.eager)
	if t.options.Lossy && (t.send || len(eager) > 0) {
		t.object(NoLoss, Unsafe, t.span, "with lossy sends, the order of the operations on %s decides what is lost", t.spelled())
	}
	if len(eager) == 0 {
		return
	}
	t.eachClaimedUse(func(h holder, number int, u *flow.Site) {
		switch {
		case u.By == nil:
			t.object(Unobserved, Unsafe, u.Span(), "%s watches %s, and Spin would reorder what %s does with it",
				userOf(u), t.channelName(number), instanceName(h.Instance))
		case u.By != h.Instance:
			t.checkOtherEnd(number, u)
		case t.send && u.Query == nil && u.Edge.Message.Sorted:
			t.object(NoSortedSend, Unsafe, u.Span(), "%s sorts its message into %s, and Spin would not try the receive first",
				userOf(u), t.channelName(number))
		}
	})
	for _, u := range eager {
		t.checkOwnChoice(u)
	}
	t.checkStarving()
	t.checkWhatFollows()
}

// eagerUses returns the uses in the proctype that Spin may run ahead of all others for the claim.
func (t *trial) eagerUses(l *imitate.Locality) flow.Traffic {
	var uses flow.Traffic
	for _, u := range flow.SitesIn(t.proctype) {
		if u.Edge == nil || !t.names(u.Channel) || u.Query == nil && endsOf(u) != imitate.EndOf(t.send) {
			continue
		}
		local := func(e *model.Edge) bool { return l.LocalAt(t.proctype, e.From) }
		if (t.aliased || imitate.Plain(t.reference)) && slices.ContainsFunc(l.Sequence(t.proctype, u.Edge), local) {
			uses = append(uses, u)
		}
	}
	return uses
}

// checkStarted refuses a claim on a global name by a proctype that never runs: Spin trusts the
// name in every proctype, and checks nothing.
func (t *trial) checkStarted() {
	for _, in := range t.survey.Instances {
		for _, u := range flow.SitesIn(in.Type) {
			if t.names(u.Channel) && (u.Query != nil || endsOf(u) == imitate.EndOf(t.send)) {
				u.By = in
				t.object(Started, Unsafe, u.Span(), "%s never starts, and Spin would take it for exclusive that %s %s %s",
					quote(t.proctype.Name), userOf(u), verbOf(u), t.spelled())
			}
		}
	}
}

func (t *trial) checkOtherEnd(number int, u *flow.Site) {
	name := t.channelName(number)
	switch {
	case u.Query != nil && (u.Edge == nil || u.Edge.Action != model.Guard):
		t.object(NoProbe, Unsafe, u.Span(), "%s tests %s outside a guard, and Spin would not see the test fail", userOf(u), name)
	case t.exposure.Decides(u.Edge):
		t.object(NoAlternative, Unsafe, u.Span(), "%s does something else when it is blocked on %s, which Spin would no longer see", userOf(u), name)
	case t.exposure.Held[u.Edge.From].Noticed && !t.unblocked[u.Edge.From] && !t.goesOnLocally(u):
		t.object(NoCut, Unsafe, u.Span(), "%s can block on %s in the middle of an atomic sequence, which Spin would no longer see", userOf(u), name)
	}
}

// goesOnLocally reports whether a use lies in an atomic sequence that the declared hints make local. If they are
// safe, all its steps are left movers, so a run in which it is cut is a reordering of one in which it is not.
func (t *trial) goesOnLocally(u *flow.Site) bool {
	owner := u.By.Type
	return (!t.options.Fair || !t.liveness) && t.hinted.LocalAt(owner, u.Edge.From) &&
		!slices.ContainsFunc(t.hinted.Sequence(owner, u.Edge), func(e *model.Edge) bool { return e.InDStep || t.exposure.Marked(e.To) })
}

// checkOwnChoice refuses a choice of the owner that depends on the channel, unless Spin makes sure
// that the other end cannot change the outcome. It tests the channel only as a sequence begins,
// and loses sight of an operation inside a block if another stands outside it.
func (t *trial) checkOwnChoice(u *flow.Site) {
	e := u.Edge
	if len(e.From.Edges) == 1 {
		return
	}
	if t.exposure.Held[e.From].Atomic {
		t.object(OwnChoice, Unsafe, u.Span(), "%s chooses by the state of %s in the middle of an atomic sequence, and Spin would not wait for the other end",
			quote(t.proctype.Name), t.spelled())
		return
	}
	for _, other := range t.eager.Sequence(t.proctype, e) {
		if other != e && (other.Message != nil || model.Queries.In(other)) && !e.Block.Encloses(other) {
			t.object(OwnChoice, Unsafe, u.Span(), "%s uses %s in a block within an atomic sequence, where Spin would not wait for the other end",
				quote(t.proctype.Name), t.spelled())
		}
	}
}

// checkStarving refuses, under weak fairness, rivals at the other end. One may starve because it
// is blocked now and then, and Spin would skip just those states.
func (t *trial) checkStarving() {
	if !t.options.Fair || !t.liveness {
		return
	}
	first := map[int]*flow.Instance{}
	t.eachClaimedUse(func(h holder, number int, u *flow.Site) {
		if u.By == nil || u.By == h.Instance {
			return
		}
		if first[number] == nil {
			first[number] = u.By
		}
		if u.By != first[number] || u.By.Many {
			t.object(NoStarving, Unsafe, u.Span(), "under weak fairness %s may starve on %s, which Spin would no longer see", userOf(u), t.channelName(number))
		}
	})
}

// checkStepCounting holds even where the reduction is off, as a hint also merges steps.
func (t *trial) checkStepCounting() {
	if t.counting != nil {
		t.object(NoStepCount, Unproved, t.counting.Span, "%s may count steps, and a hint on %s merges and reorders them",
			quote(t.counting.Name), t.spelled())
	}
}

// checkPlainTests refuses every hint of a model in which any one makes Spin misread a test of a channel.
func (t *trial) checkPlainTests() {
	if f := t.misread; f != nil {
		kind := Unsafe
		if f.Effect == quirk.Rejects {
			kind = Illegal
		}
		t.object(PlainTests, kind, f.At, "%s", f.Reason)
	}
}

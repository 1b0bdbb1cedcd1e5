package hints

import (
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/analysis/imitate"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// checkTrue applies the checks that Spin's verifier makes. It remembers the owner of each end as
// a pid and the channel as a number, for the whole search.
func (t *trial) checkTrue() {
	if !t.survey.Complete {
		t.object(KnownChannel, Unproved, t.span, "the model may start too many processes to tell who uses %s", t.spelled())
		return
	}
	if store := t.stores[t.reference.Var]; store != nil {
		t.objectToStore(store)
		return
	}
	for _, h := range t.holders {
		if t.checkChannel(h) {
			t.checkOwner(h, flow.Numbers(h.channels)[0])
		}
	}
	t.eachClaimedUse(func(h holder, number int, u *flow.Site) {
		if h.channels.Len() == 1 {
			t.checkUser(h, number, u)
			t.checkOrder(number, u)
		}
	})
}

// objectToStore refuses a variable that changes: Spin checks its first channel, and trusts all.
func (t *trial) objectToStore(store *model.Edge) {
	v := t.reference.Var
	creates := slices.ContainsFunc(t.proctype.Channels, func(c *model.Channel) bool { return c.Var == v })
	if v.Owner != nil && len(v.Init) == 0 && !creates && !slices.Contains(v.Owner.Params, v) && len(t.holders) > 0 {
		t.objectSurely(t.holders[0].Parent == nil, KnownChannel, Wrong, store.Span,
			"%s holds no channel when %s starts: it is set later", t.spelled(), instanceName(t.holders[0].Instance))
		return
	}
	t.object(FixedVariable, Unsafe, store.Span, "%s is changed, and Spin would take its new channel for exclusive unchecked", t.spelled())
}

// checkChannel reports whether the holder claims one known channel.
func (t *trial) checkChannel(h holder) bool {
	switch numbers := flow.Numbers(h.channels); {
	case len(numbers) == 0:
		t.objectSurely(h.Parent == nil, KnownChannel, Wrong, t.span, "%s holds no channel when %s starts", t.spelled(), instanceName(h.Instance))
	case h.channels.Len() > 1:
		t.object(KnownChannel, Unproved, t.span, "it is not known which channel %s holds in %s", t.spelled(), instanceName(h.Instance))
	case t.isRendezvous(numbers[0]):
		t.objectSurely(h.Parent == nil, Buffered, Wrong, t.span, "%s is a rendezvous, which %s cannot claim",
			t.channelName(numbers[0]), instanceName(h.Instance))
	default:
		return true
	}
	return false
}

func (t *trial) checkOwner(h holder, number int) {
	local := t.survey.Channel(number).Owner >= 0
	switch name := t.channelName(number); {
	case h.Many && !local:
		t.object(OneClaimant, Wrong, t.span, "%s may be started more than once, and each would claim %s", quote(h.Type.Name), name)
	case !h.ExactPid:
		t.object(FixedPid, Unproved, t.span, "the pid of %s, which would own %s, may differ between runs", instanceName(h.Instance), name)
	case local && !t.survey.Exact():
		t.object(FixedPid, Unproved, t.span, "the number of %s may pass to another process's channel", name)
	}
	for _, other := range append([]*exclusive{t.exclusive}, t.others...) {
		for _, rival := range other.holders {
			if t.hasWorse(h.Parent == nil, Wrong) {
				return
			}
			if other.send == t.send && rival.Instance != h.Instance {
				t.checkRival(h, number, rival, other)
			}
		}
	}
}

func (t *trial) checkRival(h holder, number int, rival holder, other *exclusive) {
	for theirs := range rival.channels.All() {
		if t.buffer[theirs] != t.buffer[number] {
			continue
		}
		exact := rival.channels.Len() == 1
		t.objectSurely(exact && h.Parent == nil && rival.Parent == nil, OneClaimant, wrongIf(exact), other.span,
			"%s and %s would both claim %s", instanceName(h.Instance), instanceName(rival.Instance), t.channelName(number))
	}
}

func wrongIf(exact bool) Kind {
	if exact {
		return Wrong
	}
	return Unproved
}

func (t *trial) checkUser(h holder, number int, u *flow.Site) {
	if t.hasWorse(h.Parent == nil, Wrong) || u.By == h.Instance || endsOf(u)&imitate.EndOf(t.send) == 0 || u.By == nil && u.Query == nil {
		return
	}
	if u.By == nil {
		t.object(Unobserved, wrongIf(isExact(u)), u.Span(), "%s tests %s, which only %s could then do",
			userOf(u), t.channelName(number), instanceName(h.Instance))
		return
	}
	format := "%s %s %s, which only %s could then do"
	if !isExact(u) {
		format = "perhaps " + format
	}
	opening := u.Query == nil && u.By.Parent == nil && u.Edge.From == u.By.Type.Start && len(u.Edge.Yields) == 0 && u.By.Type.Provided == nil
	t.objectSurely(isExact(u) && opening && h.Parent == nil, OneUser, wrongIf(isExact(u)), u.Span(), format,
		userOf(u), verbOf(u), t.channelName(number), instanceName(h.Instance))
}

// checkOrder refuses, under xr, what Spin takes for a change in the order of the messages.
func (t *trial) checkOrder(number int, u *flow.Site) {
	if t.send || u.Query != nil || u.By == nil {
		return
	}
	switch m := u.Edge.Message; {
	case m.Sorted, m.Random:
		t.object(InOrder, wrongIf(isExact(u)), u.Span(), "%s %s %s out of order, which xr forbids", userOf(u), verbOf(u), t.channelName(number))
	case m.Copy && t.anyRandom:
		t.object(InOrder, wrongIf(isExact(u)), u.Span(), "%s copies from %s, which xr forbids in a model that has `??`", userOf(u), t.channelName(number))
	}
}

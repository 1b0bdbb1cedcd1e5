package prove

import (
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/facts"
	"github.com/chanopt/chanopt/internal/analysis/imitate"
	"github.com/chanopt/chanopt/internal/analysis/rules"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/structure"
	"github.com/chanopt/chanopt/internal/search/verify"
)

// merging is rule M1. By default Spin runs a local statement that cannot block in one step with the
// statement before it. Where something could notice, a proof counts only once it has been repeated
// on the models as Spin merges them.
type merging struct {
	properties []string
	stepsSeen  bool        // one of them sees a merged statement wherever it stands
	alike      bool        // of a repeat: a side without a rendezvous is merged as the other is
	repeat     *comparison // made when a proof first needs it
	rounds     int         // that it has had
	obstacle   *Stop       // why there is none
}

// noteMerging decides whether a proof of the property has to be repeated.
func (c *comparison) noteMerging(s *subject) {
	if c.isRepeat || !c.Ignored.Enforces(rules.MergedToo) {
		return
	}
	if s.needsRepeat = c.seesMerging(0, s) || c.seesMerging(1, s); s.needsRepeat {
		c.merging.properties = append(c.merging.properties, s.answer.Property)
		c.merging.stepsSeen = c.merging.stepsSeen || c.seesSteps(s)
	}
}

// seesSteps reports whether the property or a process counts steps, or looks at how far a process has come.
func (c *comparison) seesSteps(s *subject) bool {
	p := c.Initial.Program
	atLabels := func(side int) bool {
		return verify.MergingShowsAtLabels(c.models[side].Program, s.Of[side], c.structureOf(side)) ||
			s.scoped && len(c.models[side].LateFailures(s.Of[side], c.structureOf(side))) > 0
	}
	return s.uncompiled != nil || c.countsSteps(s) || (facts.OfOrder|facts.Provided).In(p, s.Of[0]) != nil || atLabels(0) || atLabels(1)
}

// seesMerging reports whether anything can tell that a process has yet to take a merged statement.
// Short of seeing steps, that takes finding it not yet at a rendezvous.
func (c *comparison) seesMerging(side int, s *subject) bool {
	p := c.models[side].Program
	if c.seesSteps(s) {
		return imitate.MergedUnder(p, c.structureOf(side)) != p
	}
	if c.rendezvousOf(side) == nil {
		return false
	}
	survey := c.models[side].Survey.Under(c.structureOf(side))
	sends := func(e *model.Edge) bool { return survey.MayMeet(e, model.Send, c.structureOf(side)) }
	receives := func(e *model.Edge) bool { return survey.MayMeet(e, model.Receive, c.structureOf(side)) }
	if !c.goalOf(s, s.claims[0]).Fair && !facts.AsksForReceiver(p.With(s.Of[side]), sends) {
		return false
	}
	for i, t := range imitate.MergedUnder(p, c.structureOf(side)).Proctypes {
		for j, e := range p.Proctypes[i].Edges {
			if t.Edges[j].Control != e.Control && slices.ContainsFunc(e.To.Edges[0].To.Edges, receives) {
				return true
			}
		}
	}
	return false
}

// repeatProofs gives the merged models the rounds so far, and settles the questions that waited for them.
func (c *comparison) repeatProofs(ctx context.Context, round int) {
	m := &c.merging
	if !slices.ContainsFunc(c.questions, func(q *question) bool { return q.answer.Result == Unknown && q.awaitsRepeat }) {
		return
	}
	if m.repeat == nil && m.obstacle == nil {
		m.repeat, m.obstacle = c.mergedComparison(ctx)
	}
	for ; m.repeat != nil && m.rounds <= round && ctx.Err() == nil; m.rounds++ {
		m.repeat.runRound(ctx, m.rounds)
	}
	for _, q := range c.questions {
		if q.answer.Result != Unknown || !q.awaitsRepeat {
			continue
		}
		if m.repeat == nil {
			q.abandon(m.obstacle)
		} else if again := m.repeat.questions[slices.Index(m.properties, q.answer.Property)]; again.answer.Result.Proved() {
			q.needsRepeat, q.answer.Evidence = false, slices.Clone(again.answer.Evidence)
		} else if !again.hasHope() {
			q.abandon(&Stop{Cause: "it is preserved under spin -o3, but the proof fails once statements are merged as Spin does by default", At: q.Of[0].Span})
		}
		q.awaitsRepeat = false
		c.settle(q)
	}
}

// abandon leaves only the method that allows for merging by itself.
func (q *question) abandon(why *Stop) {
	q.answer.Stop = why
	q.plans = slices.DeleteFunc(q.plans, func(p *plan) bool { return p.method != Verdict })
}

func (c *comparison) mergedComparison(ctx context.Context) (*comparison, *Stop) {
	r := c.Request
	r.Properties, r.SkipHints, r.StopAtFirst = c.merging.properties, [2]bool{true, true}, false
	r.Methods = slices.DeleteFunc(slices.Clone(c.Methods), func(m Method) bool { return m == Verdict })
	var merged [2]*Model
	var err error
	for side, m := range c.models {
		if side == 1 && c.Initial == c.Candidate && c.mergesAsRendezvous(0) == c.mergesAsRendezvous(1) {
			merged[1] = merged[0]
		} else if merged[side], err = NewModel(ctx, mergedAs(m.Program, c.mergesAsRendezvous(side))); err != nil {
			return nil, &Stop{Cause: "the proof has yet to allow for Spin's merging of statements", OutOfEffort: true}
		}
	}
	r.Initial, r.Candidate = merged[0], merged[1]
	repeat, err := newComparison(ctx, r, true)
	if err != nil {
		return nil, &Stop{Cause: "Spin merges other statements in the two models, and that can be seen"}
	}
	repeat.merging.alike = !c.merging.stepsSeen && c.mergesAsRendezvous(0)
	return repeat, nil
}

// mergesAsRendezvous says how to merge a side: Spin merges less in a model that has a rendezvous.
// Where only a rendezvous can see that, a side that has none may follow the other.
func (c *comparison) mergesAsRendezvous(side int) bool {
	return c.rendezvousOf(side) != nil || !c.merging.stepsSeen && c.rendezvousOf(1-side) != nil
}

func mergedAs(p *model.Program, rendezvous bool) *model.Program {
	under := structure.Declared(p)
	for id := range under {
		if under[id].Capacity = 1; rendezvous {
			under[id].Capacity = 0
		}
	}
	return imitate.MergedUnder(p, under)
}

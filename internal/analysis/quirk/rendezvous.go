package quirk

import (
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/ranges"
	"github.com/chanopt/chanopt/internal/base/scc"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/structure"
	"github.com/chanopt/chanopt/internal/text/source"
)

// findBarsToRendezvous finds what Spin rejects in a model that has any rendezvous. It goes by the text.
func (q *Quirks) findBarsToRendezvous() {
	bar := func(at source.Span, construct string) {
		q.add(Finding{At: at, Effect: Rejects, needs: anyRendezvous, Reason: "Spin rejects a rendezvous in a model that has " + construct})
	}
	const scheduling = "enabled() or priorities"
	look := func(e *model.Expr) {
		if e.Op == model.OpEnabled || e.Op == model.OpPriority {
			bar(e.Span, scheduling)
		}
	}
	q.program.Walk(look)
	for _, t := range q.program.Proctypes {
		if t.Priority != 0 {
			bar(t.Span, scheduling)
		}
		for _, e := range t.Unreachable {
			e.Walk(look)
		}
		for _, e := range slices.Concat(t.Edges, t.Unreachable) {
			if e.Action == model.SetPriority || e.Spawn != nil && e.Spawn.Priority != 0 {
				bar(e.Span, scheduling)
			}
		}
		for _, e := range dStepOpenings(t) {
			if e.Action == model.Receive && e.Message.Copy { // its guard is C that does not compile
				bar(e.Span, "a d_step that begins with a receive in < >")
			}
		}
	}
}

// dStepOpenings returns the statements with which a d_step may begin.
func dStepOpenings(t *model.Proctype) []*model.Edge {
	edges := slices.Concat(t.Start.Edges, t.Unreachable)
	seen := map[*model.Location]bool{t.Start: true}
	for _, e := range t.Edges {
		if e.Control != model.Deterministic && !seen[e.To] {
			seen[e.To] = true
			edges = append(edges, e.To.Edges...)
		}
	}
	return slices.DeleteFunc(edges, func(e *model.Edge) bool { return !e.InDStep })
}

// findOpenHandshakes finds a d_step that an offer of a rendezvous lets begin, and in which Spin then
// takes an earlier option than the receive, with the offer still open (dstep.c, putcode).
func (q *Quirks) findOpenHandshakes() {
	for _, t := range q.started {
		for _, e := range dStepOpenings(t) {
			if e.Action == model.Receive && slices.ContainsFunc(e.Yields, func(rival *model.Edge) bool {
				return rival.InDStep && !rival.Escape && rival.Action != model.Receive
			}) {
				q.add(Finding{
					At: e.Span, Effect: Misreads, rendezvous: amongThese(q.survey.DeclaredAt(e.Message.Channel)),
					Reason: "Spin may answer a rendezvous with an earlier option of this d_step; use `atomic`",
				})
			}
		}
	}
}

// findWaitingFaults finds a rendezvous send whose message may have a bad index or a zero divisor.
// Spin evaluates it before it looks for a receiver, and the proofs only if there is one.
func (q *Quirks) findWaitingFaults(property *model.Property, bounds *ranges.Bounds) {
	if property.Kind != model.Assertions {
		return
	}
	risky := q.survey.Failing()
	for _, t := range q.started {
		for _, e := range t.Edges {
			if e.Action != model.Send || !risky[e] {
				continue
			}
			if i := slices.IndexFunc(e.Message.Fields, func(f model.Field) bool { return bounds.MayFail(f.Value) }); i >= 0 {
				at := e.Message.Fields[i].Span
				q.add(Finding{
					At: at, Effect: Misreads, Property: property, Searched: true, Possible: true, rendezvous: amongThese(q.survey.DeclaredAt(e.Message.Channel)),
					Reason: "Spin evaluates " + quoted(at) + " while this rendezvous waits for its receiver, which may be an error; copy it to a variable first",
				})
			}
		}
	}
}

// findEndlessHandovers finds atomic sequences that can pass control round for ever by rendezvous.
// Spin stores no state on the way, so its search would not end where that of a buffer does.
func (q *Quirks) findEndlessHandovers() {
	var receives []*model.Edge
	for _, t := range q.started {
		for _, e := range t.Edges {
			if e.Action == model.Receive && e.Control != model.Anyone {
				receives = append(receives, e)
			}
		}
	}
	// A receive leads to the sends of its own sequence, and a send to the receives of its channels.
	follows := make([][]*model.Edge, len(receives))
	for i, receive := range receives {
		follows[i] = sendsAfter(receive)
	}
	channels := structure.Channels(q.program)
	cycle := func(s structure.Structure) (*model.Channel, *model.Edge) {
		heard := make([][]int, len(channels))
		for i, receive := range receives {
			for _, c := range q.survey.DeclaredAt(receive.Message.Channel) {
				heard[s[c.ID].Carrier] = append(heard[s[c.ID].Carrier], len(channels)+i)
			}
		}
		for _, sends := range follows {
			var offered []int
			for _, send := range sends {
				for _, c := range q.survey.DeclaredAt(send.Message.Channel) {
					if s.Capacity(c.ID) == 0 {
						offered = append(offered, s[c.ID].Carrier)
					}
				}
			}
			heard = append(heard, offered)
		}
		components := scc.FromLists(heard).Components()
		for _, c := range channels {
			if components.OnCycle(c.ID) {
				return c, receives[heard[c.ID][0]-len(channels)]
			}
		}
		return nil, nil
	}
	all := structure.Declared(q.program)
	for id := range all {
		all[id].Capacity = 0
	}
	if _, receive := cycle(all); receive != nil {
		q.add(Finding{
			At: receive.Span, Effect: Misreads, Searched: true, Possible: true,
			rendezvous: func(s structure.Structure) *model.Channel { c, _ := cycle(s); return c },
			Reason:     "atomic sequences may hand control to each other by rendezvous for ever, and Spin's search would not end; end one after its receive",
		})
	}
}

// sendsAfter returns the sends that a process may come to after an edge without giving up control.
func sendsAfter(e *model.Edge) (sends []*model.Edge) {
	seen := map[*model.Location]bool{e.To: true}
	for pending := slices.Clone(e.To.Edges); len(pending) > 0; pending = pending[1:] {
		next := pending[0]
		if next.Action == model.Send {
			sends = append(sends, next)
		}
		if next.Control != model.Anyone && !seen[next.To] {
			seen[next.To], pending = true, append(pending, next.To.Edges...)
		}
	}
	return sends
}

package quirk

import (
	"fmt"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/imitate"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// findMovedMarks finds a label whose meaning depends on merging. One on the first statement of an option
// marks the state that Spin's transition leads to (retrans in pangen1.h), and that lies past all that is merged into it.
func (q *Quirks) findMovedMarks(property *model.Property) {
	for _, t := range q.started {
		if !slices.ContainsFunc(t.Labels, func(l *model.Label) bool { return l.OnGuard }) {
			continue
		}
		locality := q.locality(imitate.Declared(q.program))
		for _, e := range t.Edges {
			lands := locality.Lands(e)
			if word := q.movedMark(t, e, lands, property); word != "" {
				reason := fmt.Sprintf("Spin moves the %s label of line %d here, past the statements that it merges; "+
					"put the label before the `if` or `do`, or on a later statement", word, e.Span.Position().Line)
				at := t.Span.Last()
				if len(lands.Edges) > 0 {
					at = lands.Edges[0].Span
				}
				q.add(Finding{At: at, Effect: Misreads, Property: property, Reason: reason})
			}
		}
	}
}

// movedMark names the mark that Spin moves from the end of an edge to where it lands, if the property can tell.
func (q *Quirks) movedMark(t *model.Proctype, e *model.Edge, lands *model.Location, property *model.Property) string {
	from, claims := e.To, property.Kind == model.Formula || property.Kind == model.Claim
	if from == lands || !from.End && !from.Progress && !from.Accept {
		return ""
	}
	// A cycle meets both states or neither, if they are stored, lie on one way, and no run ends there.
	blocks := q.survey.Machine.MayBlock(t, lands)
	alike := !e.InAtomic && !blocks && isOnlyWay(t, from, lands)
	switch {
	case from.End && !lands.End && blocks && property.Kind == model.Deadlock:
		return "end"
	case from.Accept && !lands.Accept && !alike && (claims || property.Kind == model.Acceptance):
		return "accept"
	case from.Progress && !lands.Progress && (!alike && property.Kind == model.Progress || model.OpNonProgress.In(q.program.With(property))):
		return "progress"
	}
	return ""
}

// isOnlyWay reports whether nothing joins the statements in a row between two locations, or enters an atomic sequence.
func isOnlyWay(t *model.Proctype, from, to *model.Location) bool {
	for at := from; at != to; at = at.Edges[0].To {
		step := at.Edges[0]
		if step.To == t.Start || step.InAtomic || slices.ContainsFunc(t.Edges, func(e *model.Edge) bool { return e.To == step.To && e != step }) {
			return false
		}
	}
	return true
}

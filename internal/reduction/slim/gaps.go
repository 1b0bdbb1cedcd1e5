package slim

import (
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/text/source"
)

// checkGaps proves the changes in where processes rest.
func (p *proof) checkGaps(ctx context.Context, gaps []*gap) error {
	var joined []*model.Edge
	for _, g := range gaps {
		if g.owner.Provided != nil {
			if err := p.refuse(ungated, g.span(), "the `provided` clause of `%s` can stop it between any two statements", g.owner.Name); err != nil {
				return err
			}
		}
		joins, err := p.checkRests(g, g.before, g.after)
		if err == nil && p.mayHandOver(g.lead) {
			_, err = p.checkRests(g, handedOver(g.before), handedOver(g.after))
		}
		if err != nil {
			return err
		}
		if joins {
			joined = append(append(joined, g.lead), g.passed...)
		}
	}
	if len(joined) == 0 {
		return nil
	}
	return p.movers().checkJoined(ctx, joined)
}

// checkRests reports whether the edited model keeps control across a gap where the original rests.
func (p *proof) checkRests(g *gap, before, after []model.Control) (joins bool, err error) {
	old, edited := rests(before), rests(after)
	oldLast, editedLast := before[len(before)-1], after[len(after)-1]
	switch {
	case old == edited && oldLast == editedLast:
		return false, nil
	case p.kind.may.blankFields, old == 0, edited == 0 && !p.kind.may.joinSteps, oldLast == model.Deterministic, editedLast == model.Deterministic:
		return false, p.refuse(onlyEdits, g.span(), "what is atomic here differs from the original by more than a %s", p.kind)
	case edited == 0:
		return true, nil
	}
	// Both rest, one for more steps than the other. A process that arrives in control does not wait for a rendezvous.
	if receive := p.rendezvousReceive(g.to, func(int) bool { return oldLast != editedLast }); receive != nil {
		return false, p.refuse(unawaited, receive.Span, "`%s` is reached within an atomic sequence in only one of the models", receive.Text)
	}
	return false, p.checkArrival(g.owner, g.to)
}

// checkArrival makes sure that nothing can tell whether a process has reached a location, or is still
// on its way there by steps that do nothing.
func (p *proof) checkArrival(t *model.Proctype, at *model.Location) error {
	if p.visible.hasLabel(at) {
		return p.refuse(invisibleLabel, spanOf(t, at), "this label is watched, and would be reached at another time")
	}
	if receive := p.rendezvousReceive(at, p.isAwaited); receive != nil {
		return p.refuse(unawaited, receive.Span, "a sender can tell whether `%s` is ready, and it would be so at another time", receive.Text)
	}
	return nil
}

// rendezvousReceive returns a receive at a location that may use a rendezvous channel which matters.
func (p *proof) rendezvousReceive(at *model.Location, matters func(number int) bool) *model.Edge {
	for _, e := range at.Edges {
		if e.Action == model.Receive && slices.ContainsFunc(p.channelsAt(e), func(n int) bool { return p.isRendezvous(n) && matters(n) }) {
			return e
		}
	}
	return nil
}

func rests(controls []model.Control) int {
	n := 0
	for _, c := range controls {
		if c == model.Anyone {
			n++
		}
	}
	return n
}

// handedOver returns the controls of a gap whose lead is a rendezvous send.
func handedOver(controls []model.Control) []model.Control {
	return append([]model.Control{model.Anyone}, controls[1:]...)
}

func (g *gap) span() source.Span {
	if g.lead == nil {
		return spanOf(g.owner, g.to)
	}
	return g.lead.Span
}

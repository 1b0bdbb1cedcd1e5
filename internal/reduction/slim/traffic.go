package slim

import (
	"context"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/analysis/imitate"
	"github.com/chanopt/chanopt/internal/analysis/quirk"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// impatience returns a test of whether the sender on a rendezvous channel can tell that it has to wait.
func impatience(s *flow.Survey) func(*model.Edge) bool {
	locality := imitate.NewLocality(s.Program, imitate.Declared(s.Program), true)
	return quirk.NewExposure(s, locality, func(e *model.Edge) bool { return s.MayMeet(e, model.Receive, nil) }).Impatient
}

// isAwaited reports whether a sender can tell when a receiver comes to a rendezvous channel.
func (p *proof) isAwaited(number int) bool {
	if p.impatient == nil {
		p.impatient = impatience(p.survey)
	}
	return p.traffic.Find(number, func(u *flow.Site) bool { return u.Does(model.Send) && p.impatient(u.Edge) }) != nil
}

func otherHalf(e *model.Edge) model.Action {
	if e.Action == model.Send {
		return model.Receive
	}
	return model.Send
}

// channelsOf returns the channels that a send or receive may use; 0 stands for none.
func (p *proof) channelsOf(arc *flow.Arc) flow.ChannelSet {
	return p.survey.Resolve(&arc.Uses[0].Source)
}

// channelsAt returns the channels that a statement may send to or receive from, in any instance.
func (p *proof) channelsAt(e *model.Edge) []int {
	if e == nil || e.Message == nil {
		return nil
	}
	return flow.Numbers(p.survey.At(e.Message.Channel))
}

func (p *proof) isRendezvous(number int) bool { return p.survey.Channel(number).Capacity == 0 }

// mayHandOver reports whether a statement may be a rendezvous send, after which its process loses control.
func (p *proof) mayHandOver(e *model.Edge) bool {
	return e != nil && p.survey.MayMeet(e, model.Send, nil)
}

// neverFull reports whether every send finds room in a channel.
func (p *proof) neverFull(ctx context.Context, number int) bool {
	c := p.survey.Channel(number)
	return p.isCounted(number) || c.Capacity > 0 && p.model.NeverFull(ctx, c.Decl, p.setting.Lossy)
}

// isCounted reports whether a channel has room for all that is ever sent to it, whatever any capacity is.
func (p *proof) isCounted(number int) bool {
	return !p.isRendezvous(number) && p.model.Sends(number) <= p.survey.Channel(number).Capacity
}

// checkWellFormed refuses a send or receive that may name no channel, or have the wrong number of fields.
func (p *proof) checkWellFormed(arc *flow.Arc) error {
	if p.channelsOf(arc).Has(0) {
		return p.refuse(noFault, arc.Edge.Span, "`%s` may name no channel", arc.Edge.Text)
	}
	return p.checkFields(arc)
}

func (p *proof) checkFields(arc *flow.Arc) error {
	e := arc.Edge
	for _, number := range flow.Numbers(p.channelsOf(arc)) {
		c := p.survey.Channel(number)
		if fault := machine.Misuse(e.Message, e, c.Decl, c.Capacity); fault != machine.NoFault {
			return p.refuse(noFault, e.Span, "`%s` may be an error on `%s`: %s", e.Text, p.survey.ChannelName(number), fault)
		}
	}
	return nil
}

package slim

import (
	"context"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
	"github.com/chanopt/chanopt/internal/search/verify"
	"github.com/chanopt/chanopt/internal/text/ast"
)

// Mute leaves out the sends to a channel that nobody reads.
var Mute = &Edit{
	kind: "mute", reason: "the sends that are left out never block, and nothing can see them",
	find: (*writer).proposeMutes, may: differences{muteSends: true},
}

// checkMute proves that a send is a skip to all but its channel, which nothing looks at.
func (p *proof) checkMute(ctx context.Context, send *model.Edge) error {
	return firstError(p.arcs[send], func(s step) error {
		if err := p.checkWellFormed(s.Arc); err != nil {
			return err
		}
		if !p.cannotFail(send.Message.Channel, s) || !all(send.Message.Fields, func(f model.Field) bool { return p.cannotFail(f.Value, s) }) {
			return p.refuse(noFault, send.Span, "evaluating the arguments of `%s` may be an error", send.Text)
		}
		return firstError(flow.Numbers(p.channelsOf(s.Arc)), func(number int) error { return p.checkUnheard(ctx, send, number) })
	})
}

func (p *proof) checkUnheard(ctx context.Context, send *model.Edge, number int) error {
	name, tested := p.survey.ChannelName(number), p.traffic.Find(number, (*flow.Site).Looks)
	receive := p.traffic.Find(number, func(u *flow.Site) bool { return u.Does(model.Receive) })
	switch {
	case receive != nil:
		return p.refuse(unheard, receive.Span(), "this may receive from `%s`", name)
	case tested != nil:
		return p.refuse(unheard, tested.Span(), "this may look at `%s`", name)
	case p.isRendezvous(number) || !p.setting.Lossy && !p.neverFull(ctx, number):
		return p.refuse(neverBlocks, send.Span, "`%s` may block, as `%s` is not proved to have room", send.Text, name)
	}
	return nil
}

func (w *writer) proposeMutes(ctx context.Context) []reduction.Candidate {
	var changes []*change
	var muted []*model.Edge
	for _, s := range w.sites {
		if _, is := s.uses[0].Stmt.(*ast.Send); !is {
			continue
		}
		edges := s.edges()
		mutable := func(e *model.Edge) bool {
			return e.Action == model.Send && !besideDubiousElse(e) && w.checkMute(ctx, e) == nil
		}
		if channels := w.channelsAtAll(edges); len(channels) > 0 && all(edges, mutable) {
			muted = append(muted, edges...)
			changes = append(changes, &change{
				at: edges[0].Span, edits: []rewrite.Edit{rewrite.Replace(s.Range, "skip")}, groups: w.declaredNames(channels), channels: channels,
			})
		}
	}
	if len(changes) > 0 && w.withEmptyEnds(ctx) == verify.Fails {
		changes = w.addToken(changes, muted)
	}
	return w.proposals(ctx, changes, func(names []string) string { return "leave out the sends to " + english.WordSeries(names, "and") })
}

// besideDubiousElse reports whether a statement is, or is an option beside, an else that turns Spin's reduction off.
func besideDubiousElse(e *model.Edge) bool {
	return slices.ContainsFunc(e.From.Edges, func(option *model.Edge) bool { return option.DubiousElse })
}

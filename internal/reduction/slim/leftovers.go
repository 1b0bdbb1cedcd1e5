package slim

import (
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/dataflow"
	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/search/verify"
)

// leftoverStates bounds the search for what pan -q says of the original.
const leftoverStates = 100_000

// checkLeftovers is condition 23. A token is a send with which a process of the edited model starts.
// If pan -q fails the original, one message that is always left makes it fail the edited model too.
func (p *proof) checkLeftovers(ctx context.Context, d *difference) error {
	if len(d.muted) == 0 && len(d.tokens) == 0 {
		return nil
	}
	switch verdict := p.withEmptyEnds(ctx); {
	case verdict == verify.Holds && len(d.tokens) == 0:
		return nil
	case verdict == verify.Fails && len(d.tokens) == 1 && slices.ContainsFunc(d.muted, func(e *model.Edge) bool {
		return newComparer().Statement(e, d.tokens[0]) && p.isToken(e, d.muted)
	}):
		return nil
	}
	return p.refuse(noLeftovers, slices.Concat(d.muted, d.tokens)[0].Span, "only one of the models may end with messages in a channel, which pan -q reports")
}

// withEmptyEnds returns the verdict of pan -q on the original, or Holds if no muted send can change it.
func (p *proof) withEmptyEnds(ctx context.Context) verify.Verdict {
	if p.setting.LosesDeadlocks || slices.ContainsFunc(p.survey.Instances, neverEnds) {
		return verify.Holds
	}
	if p.emptyEnds == "" {
		options := verify.Options{EmptyEnds: true, WithTrace: true, Lossy: p.setting.Lossy, Jobs: 1, MaxStates: leftoverStates}
		r := verify.Check(ctx, p.program, &model.Property{Kind: model.Deadlock}, options)
		if p.emptyEnds = r.Verdict; r.Unmerged != "" {
			p.emptyEnds = verify.Unknown
		}
	}
	return p.emptyEnds
}

// neverEnds reports whether a process is always there, and never at a valid end.
func neverEnds(in *flow.Instance) bool {
	return in.Parent == nil && !slices.ContainsFunc(in.Graph.Nodes, func(n *flow.Node) bool { return n.Location.End })
}

// isToken reports whether a muted send means the same in any process at any time, and has its channel to itself.
func (p *proof) isToken(send *model.Edge, muted []*model.Edge) bool {
	channel, numbers := send.Message.Channel, p.channelsAt(send)
	varies := func(x *model.Expr) bool { return x != channel && x.Op != model.OpConst }
	rival := func(u *flow.Site) bool { return !slices.Contains(muted, u.Edge) }
	return channel.Op == model.OpVar && channel.Var.Owner == nil && dataflow.WritersOf(p.program).Constant(channel.Var) &&
		!model.Contains(send, varies) && len(numbers) == 1 && p.traffic.Find(numbers[0], rival) == nil
}

// mayStartWithToken reports whether an edge of the edited model may be taken for a token.
func (m *matcher) mayStartWithToken(g *gap, b *model.Edge) bool {
	return m.kind.may.muteSends && g.lead == nil && b.From == m.edited.Start && b.Action == model.Send && b.Control == model.Anyone &&
		b.To != b.From && dataflow.Singletons(m.program)[m.old.ID]
}

// addToken joins the changes into one group with a token, or returns nil if there can be none.
func (w *writer) addToken(changes []*change, muted []*model.Edge) []*change {
	i := slices.IndexFunc(muted, func(e *model.Edge) bool { return w.isToken(e, muted) })
	single := dataflow.Singletons(w.program)
	for _, proc := range w.processes() {
		if i < 0 || len(muted) == 1 && muted[0].From == proc.owner.Start {
			return nil
		}
	}
	for _, proc := range w.processes() {
		if edits := proc.startingWith(muted[i].Text + "; /* for pan -q, in place of all that would be left */ "); edits != nil && single[proc.owner.ID] && proc.owner.Provided == nil {
			token := &change{at: muted[i].Span, edits: edits}
			for _, c := range changes {
				token.groups = appendNew(token.groups, c.groups...)
			}
			return append(changes, token)
		}
	}
	return nil
}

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

// Sort sorts the sends to a bag, so that states which differ only in the order of its messages are one.
var Sort = &Edit{
	kind: "bag", reason: "no receive can see the order of the messages",
	find: (*writer).proposeSorts, handshakes: func(m *matcher) handshakes { return &sortMatcher{plainHandshakes: plainHandshakes{m}} },
}

// Bag is Fuse across the mailboxes that only a search shows to be never full.
var Bag = &Edit{
	kind: "bag", reason: reorders + ", and no mailbox that this rests on is ever full",
	find: (*writer).proposeOnHope, may: differences{joinSteps: true, hopeForRoom: true},
}

// sortMatcher reads the sends that have become sorted.
type sortMatcher struct {
	plainHandshakes
	sorted []*model.Edge // of the original
}

func (m *sortMatcher) follow(a, b *model.Edge) error {
	if a.Action == model.Send && b.Action == model.Send && b.Message.Sorted && !a.Message.Sorted {
		plain, message := *b, *b.Message
		message.Sorted, plain.Message = false, &message
		b, m.sorted = &plain, append(m.sorted, a)
	}
	return m.plainHandshakes.follow(a, b)
}

func (m *sortMatcher) check(context.Context, *flow.Survey) error {
	return firstError(m.sorted, m.checkSorted)
}

// checkSorted proves that it does not matter where a send puts its message.
func (p *proof) checkSorted(send *model.Edge) error {
	return firstError(p.arcs[send], func(s step) error {
		if err := p.checkWellFormed(s.Arc); err != nil {
			return err
		}
		return firstError(flow.Numbers(p.channelsOf(s.Arc)), func(number int) error {
			name := p.survey.ChannelName(number)
			if reader := p.movers().orderOf(number).keptBy; reader != nil {
				return p.refuse(unordered, reader.Span(), "this can see the order of the messages in `%s`", name)
			}
			if p.isRendezvous(number) {
				return p.refuse(unordered, send.Span, "`%s` is a rendezvous", name)
			}
			return nil
		})
	})
}

func (w *writer) proposeSorts(ctx context.Context) []reduction.Candidate {
	var changes []*change
	sorted := map[*model.Edge]bool{}
	for _, s := range w.sites {
		send, is := s.uses[0].Stmt.(*ast.Send)
		if !is || send.Sorted || slices.ContainsFunc(s.uses, func(use *statement) bool { return w.setting.Keep.Proctype(use.owner) }) {
			continue
		}
		operator, editable := spelledIn(send.Operator, s.Range)
		channels := w.channelsAtAll(s.edges())
		if editable && operator.Text() == "!" && slices.ContainsFunc(channels, w.hasOrders) && firstError(s.edges(), w.checkSorted) == nil {
			changes = append(changes, &change{
				at: send.Span(), edits: []rewrite.Edit{rewrite.Replace(operator, "!!")}, groups: w.declaredNames(channels), channels: channels,
			})
			for _, e := range s.edges() {
				sorted[e] = true
			}
		}
	}
	for _, c := range changes {
		c.merges = all(c.channels, func(number int) bool {
			return w.traffic.Find(number, func(u *flow.Site) bool { return u.Does(model.Send) && !u.Edge.Message.Sorted && !sorted[u.Edge] }) == nil
		})
	}
	return w.proposals(ctx, changes, func(names []string) string {
		return "sort the sends to " + english.WordSeries(names, "and")
	})
}

// hasOrders reports whether a channel may hold two unequal messages.
func (w *writer) hasOrders(number int) bool {
	return w.survey.Channel(number).Capacity > 1 && w.movers().orderOf(number).varies
}

// glance is how many states are searched for a full channel before a fusion is proposed that needs none.
const glance = 10_000

// proposeOnHope makes one candidate of all its blocks, as the proof has to search the model that has them.
func (w *writer) proposeOnHope(ctx context.Context) []reduction.Candidate {
	if w.setting.OnlyGains {
		return nil // fuse does more, with no search
	}
	for dashed := map[int]bool{}; ctx.Err() == nil; {
		h, known := newHope(dashed), len(dashed)
		movers := w.assume(false, h)
		changes := append(w.fusions(ctx, movers, movers), w.needlessYields(ctx, movers)...)
		for _, c := range changes {
			c.groups, c.merges = []string{"all"}, false
		}
		candidates := w.proposals(ctx, changes, func([]string) string { return "put each handler in one atomic, as no mailbox of it is ever full" })
		if len(candidates) == 0 || len(h.used) == 0 {
			return nil
		}
		after, err := w.draft.Apply(candidates[0].Edits)
		if err != nil {
			return nil
		}
		if _, _ = h.search(ctx, after.Program, verify.Options{Lossy: w.setting.Lossy, MaxStates: glance, Jobs: 1}); len(dashed) == known {
			return candidates
		}
	}
	return nil
}

package lsp

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/chanopt/chanopt/internal/analysis/bounds"
	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/text/source"
	"go.lsp.dev/protocol"
)

const (
	boundTime = 500 * time.Millisecond // for all the channels of one hover
	maxListed = 8                      // channels, and processes at each end
)

func hover(ctx context.Context, n *snapshot, params *protocol.HoverParams) *protocol.Hover {
	for _, c := range n.cursorsAt(params.TextDocumentPositionParams) {
		word, meanings := c.meanings()
		if len(meanings) == 0 {
			continue
		}
		s := meanings[0]
		channels := ""
		if c.Survey != nil {
			channels = c.describe(ctx, c.channelsNamed(word, s))
		}
		text := &protocol.MarkupContent{Kind: protocol.MarkupKindPlainText, Value: s.detail + "\n" + strings.ReplaceAll(channels, "`", "")}
		if n.can.markdown {
			text.Kind, text.Value = protocol.MarkupKindMarkdown, "```promela\n"+strings.ReplaceAll(s.detail, "```", "'''")+"\n```\n"+channels
		}
		return &protocol.Hover{Contents: text, Range: new(rangeOf(word))}
	}
	return nil
}

// channelsNamed returns the numbers of the channels that a word may mean: at this use if it is
// one, and otherwise anywhere.
func (c cursor) channelsNamed(word source.Range, s *symbol) []int {
	var here, created, anywhere []int
	for i, channel := range c.Survey.Layout.Channels {
		if spelled(s.name, channel.Decl.Span.First()) == s.at {
			created = append(created, i+1)
		}
	}
	c.Program.Walk(func(e *model.Expr) {
		if !e.IsChannel() {
			return
		}
		// The parameter of an inline or a macro is one spelling of what stands for it.
		exactly := slices.ContainsFunc(e.Span.Spellings(), func(at source.Spelling) bool { return at.Range == word })
		if exactly || e.Var.Path[len(e.Var.Path)-1].Name == s.name && e.Span.Range().Contains(word) {
			here = append(here, flow.Numbers(c.Survey.At(e))...)
		}
		if s.typeName == "chan" && spelled(s.name, e.Var.Span) == s.at {
			anywhere = append(anywhere, flow.Numbers(c.Survey.At(e))...)
		}
	})
	for _, numbers := range [][]int{here, created, anywhere} {
		if len(numbers) > 0 {
			slices.Sort(numbers)
			return slices.Compact(numbers)
		}
	}
	return nil
}

// describe returns a paragraph of Markdown for each channel.
func (a *analysis) describe(ctx context.Context, channels []int) string {
	if len(channels) == 0 {
		return ""
	}
	ctx, stop := context.WithTimeout(ctx, boundTime)
	defer stop()
	proofs := bounds.New(a.Survey, a.settings.Lossy)
	var b strings.Builder
	for _, number := range channels[:min(len(channels), maxListed)] {
		fmt.Fprintf(&b, "\n`%s`: %s\n- senders: %s\n- receivers: %s\n", a.Survey.ChannelName(number),
			a.size(ctx, proofs, number), a.users(number, model.Send), a.users(number, model.Receive))
	}
	if more := len(channels) - maxListed; more > 0 {
		fmt.Fprintf(&b, "\nand %d more\n", more)
	}
	return b.String()
}

func (a *analysis) size(ctx context.Context, proofs *bounds.Bounds, number int) string {
	capacity := a.Survey.Channel(number).Capacity
	if capacity == 0 {
		return "capacity 0, a rendezvous"
	}
	if bound := proofs.Of(ctx, number).Messages; bound <= capacity {
		return fmt.Sprintf("capacity %d, proved bound %d", capacity, bound)
	}
	return fmt.Sprintf("capacity %d, no smaller bound proved", capacity)
}

// users lists the processes that may send to a channel, or receive from it.
func (a *analysis) users(number int, action model.Action) string {
	var names []string
	for _, in := range a.Survey.Instances {
		if slices.ContainsFunc(in.Type.Edges, func(e *model.Edge) bool {
			if e.Action != action {
				return false
			}
			meant := in.At(e.Message.Channel)
			return meant != nil && meant.Has(number)
		}) {
			names = append(names, "`"+in.Name()+"`")
		}
	}
	if len(names) == 0 {
		return "none"
	}
	if more := len(names) - maxListed; more > 0 {
		names = append(names[:maxListed], fmt.Sprintf("and %d more", more))
	}
	return strings.Join(names, ", ")
}

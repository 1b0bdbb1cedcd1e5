package slim

import (
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/text/ast"
	"github.com/chanopt/chanopt/internal/text/source"
)

// link is some rendezvous channels with all their sends and receives. They share a declaration or a
// statement, so that an edit to the messages of one is an edit to all.
type link struct {
	channels     []int
	declarations []*ast.ChanInit
	sites        []*site
}

// rendezvousLinks returns the links that can be edited throughout.
func (w *writer) rendezvousLinks() []*link {
	if !slices.ContainsFunc(w.program.Edges(), w.mayHandOver) {
		return nil
	}
	declarations := map[source.Span]*ast.ChanInit{}
	w.draft.Tree.Inspect(func(n ast.Node) bool {
		if d, is := n.(*ast.Declarator); is && d.Chan != nil {
			declarations[d.Span()] = d.Chan
		}
		return true
	})
	// The changes serve only to group the statements.
	var uses []*change
	edges := map[*change][]*model.Edge{}
	for _, e := range w.program.Edges() {
		if channels := w.channelsNamed(e); len(channels) > 0 {
			c := &change{channels: channels}
			for _, number := range channels {
				c.groups = append(c.groups, w.survey.Channel(number).Decl.Span.Position().String())
			}
			if edges[c] = []*model.Edge{e}; w.siteOf[e] != nil {
				c.groups = append(c.groups, w.siteOf[e].Range.Position().String())
			}
			uses = append(uses, c)
		}
	}
	var links []*link
	for _, group := range grouped(uses) {
		l, editable := &link{}, true
		for _, c := range group {
			e := edges[c][0]
			editable = editable && surelyRendezvous(w.survey, e) && w.isEditable(w.siteOf[e])
			l.channels, l.sites = appendNew(l.channels, c.channels...), appendNew(l.sites, w.siteOf[e])
		}
		for _, number := range l.channels {
			declared := w.survey.Channel(number).Decl
			l.declarations = appendNew(l.declarations, declarations[declared.Span])
			editable = editable && declared.Capacity == 0 && declarations[declared.Span] != nil && !w.setting.Keep.Channel(declared)
		}
		if editable {
			links = append(links, l)
		}
	}
	return links
}

// channelsNamed is channelsAt, but goes by the name in a statement that is never reached.
func (w *writer) channelsNamed(e *model.Edge) []int {
	channels := w.channelsAt(e)
	for i := 0; e.Message != nil && len(w.arcs[e]) == 0 && i < len(w.survey.Layout.Channels); i++ {
		if w.survey.Channel(i+1).Decl.Var == e.Message.Channel.Var {
			channels = appendNew(channels, i+1)
		}
	}
	return channels
}

func (w *writer) isEditable(s *site) bool {
	return s != nil && all(s.uses, func(use *statement) bool {
		switch use.Stmt.(type) {
		case *ast.Send, *ast.Receive:
			return !w.setting.Keep.Proctype(use.owner)
		}
		return false
	})
}

// someOf lists names briefly.
func someOf(names []string) string {
	const most = 3
	if len(names) > most {
		names = append(names[:most-1:most-1], english.Plural(len(names)-most+1, "other", ""))
	}
	return english.WordSeries(names, "and")
}

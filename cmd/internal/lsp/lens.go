package lsp

import (
	"context"
	"slices"

	"go.lsp.dev/protocol"

	"github.com/chanopt/chanopt/internal/search/verify"
	"github.com/chanopt/chanopt/internal/text/source"
)

// lens is a command at a place.
type lens struct {
	at      source.Range
	command protocol.Command
}

func codeLenses(_ context.Context, n *snapshot, params *protocol.CodeLensParams) []protocol.CodeLens {
	all := []protocol.CodeLens{}
	a := n.modelOf(params.TextDocument.URI)
	if a == nil {
		return all
	}
	file := a.file(pathOf(params.TextDocument.URI))
	for _, l := range n.lenses(a) {
		if l.at.File == file {
			start := positionOf(file, l.at.Start)
			all = append(all, protocol.CodeLens{Range: protocol.Range{Start: start, End: start}, Command: l.command})
		}
	}
	return all
}

// lensActions are the lenses of the cursor's lines, for an editor that shows none.
func (n *snapshot) lensActions(c cursor) (actions []protocol.CommandOrCodeAction) {
	for _, l := range n.lenses(c.analysis) {
		if l.at.End = l.at.Start; overlap(l.at, c.lines()) {
			actions = append(actions, &l.command)
		}
	}
	return actions
}

func (n *snapshot) lenses(a *analysis) (all []lens) {
	add := func(at source.Range, title, command, property string) {
		all = append(all, lens{a.shownAt(at), newCommand(title, command, target{n.uriOf(a.tree.Main), property})})
	}
	if a.properties() != nil {
		add(source.Range{}, "Verify all", verifyCommand, "")
	}
	for _, p := range a.properties() {
		switch v, running := a.standing(p.Name); {
		case running:
			add(p.Span.Range(), "Cancel verifying "+p.Name, cancelCommand, p.Name)
		case v == nil:
			add(p.Span.Range(), "Verify "+p.Name, verifyCommand, p.Name)
		case v.Verdict == verify.Fails:
			add(p.Span.Range(), v.String()+"; walk through "+counted(len(v.violation.steps), "step"), walkCommand, p.Name)
		default:
			add(p.Span.Range(), v.String()+" ("+counted(v.States, "state")+")", verifyCommand, p.Name)
		}
	}
	if here := a.walking(); here != nil {
		for _, move := range [][2]string{{"First", firstCommand}, {"Previous", previousCommand}, {"Next", nextCommand}, {"Last", lastCommand}, {"End the walk", endCommand}} {
			all = append(all, lens{a.shownAt(here.At), protocol.Command{Title: move[0], Command: move[1]}})
		}
	}
	return all
}

// shownAt puts what has no place in a file, such as the property deadlock, at the start of the model.
func (a *analysis) shownAt(at source.Range) source.Range {
	if isReal(at) {
		return at
	}
	return source.Range{File: a.tree.Main}
}

// refreshLenses has the editor ask again if they have changed, as it does by itself only for the file that is edited.
func (s *server) refreshLenses() {
	if !s.latest.can.lensRefresh {
		return
	}
	var titles []string
	for _, a := range s.latest.models {
		for _, l := range s.latest.lenses(a) {
			titles = append(titles, l.command.Title)
		}
		titles = append(titles, said(a.walking()).Message)
	}
	if !slices.Equal(titles, s.titles) {
		s.titles = titles
		go func() { _ = s.ask(s.ctx, protocol.MethodWorkspaceCodeLensRefresh, nil) }()
	}
}

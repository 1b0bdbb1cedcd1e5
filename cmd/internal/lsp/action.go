package lsp

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/chanopt/chanopt/cmd/internal/lint"
	"github.com/chanopt/chanopt/internal/engine/result"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
	"github.com/chanopt/chanopt/internal/text/source"
)

// codeActions offers the rewrite on each line that has a hint.
func (s *server) codeActions(ctx context.Context, n *snapshot, params *protocol.CodeActionParams) []protocol.CommandOrCodeAction {
	actions := []protocol.CommandOrCodeAction{}
	if only := params.Context.Only; len(only) > 0 && !slices.Contains(only, protocol.CodeActionKindQuickFix) {
		return actions
	}
	for _, c := range n.cursors(params.TextDocument, params.Range.Start, params.Range.End) {
		// An editor also asks whenever the cursor moves, and must not be kept waiting then.
		if params.Context.TriggerKind != protocol.CodeActionTriggerKindAutomatic && c.isOnChannelOrHint() {
			s.awaitAdvice(ctx, n, c.analysis)
		}
		if action := n.rewriteAction(c); action != nil {
			actions = append(actions, action)
		}
		if !n.can.lenses && len(params.Context.Only) == 0 {
			actions = append(actions, n.lensActions(c)...)
		}
	}
	return actions
}

// rewriteAction returns nil if there is no rewrite, or the editor has no way to apply one.
func (n *snapshot) rewriteAction(c cursor) protocol.CommandOrCodeAction {
	hints := c.hintsAmong(slices.Concat(c.Diagnostics, c.suggestions()))
	if len(hints) == 0 {
		return nil
	}
	title, edit := n.rewriteOf(c.analysis)
	command := newCommand(title, rewriteCommand, target{URI: n.uriOf(c.tree.Main)})
	action := &protocol.CodeAction{Title: title, Kind: new(protocol.CodeActionKindQuickFix), Edit: edit}
	switch {
	case edit == nil, !n.can.actionLiterals && !n.can.applyEdit:
		return nil
	case !n.can.actionLiterals:
		return &command
	case !n.can.versionedEdits && n.can.applyEdit: // then only the server can tell that the text has changed
		action.Edit, action.Command = nil, command
	}
	for _, hint := range hints {
		action.Diagnostics = append(action.Diagnostics, n.convert(hint))
	}
	return action
}

// rewriteOf returns no edit unless it has been proved of the text as it is now.
func (n *snapshot) rewriteOf(a *analysis) (string, *protocol.WorkspaceEdit) {
	advice := a.advice()
	if advice == nil || !preservesAll(advice) || n.ctx.Err() != nil || !a.isCurrent(n) {
		return "", nil
	}
	changes, err := rewrite.InPlace(advice.Result)
	if err != nil {
		return "", nil
	}
	return title(advice), n.workspaceEdit(changes)
}

func (s *server) applyRewrite(ctx context.Context, n *snapshot, a *analysis) error {
	title, edit := n.rewriteOf(a)
	if edit == nil || !n.can.applyEdit {
		return refusal("there is no rewrite to apply to the model as it is now")
	}
	return s.ask(ctx, protocol.MethodWorkspaceApplyEdit, &protocol.ApplyWorkspaceEditParams{Label: &title, Edit: *edit})
}

func (s *server) awaitAdvice(ctx context.Context, n *snapshot, a *analysis) {
	if run := s.startSuggesting(a); run != nil {
		select {
		case <-run.done:
		case <-ctx.Done():
		case <-n.ctx.Done():
		}
	}
}

func preservesAll(advice *result.Advice) bool {
	return !slices.ContainsFunc(advice.Answers, func(a prove.Answer) bool { return a.Result != prove.Preserved })
}

// lines returns the whole lines that the cursor touches.
func (c cursor) lines() source.Range {
	file := c.at.File
	return source.Range{File: file, Start: file.Line(file.LineAt(c.at.Start)).Start, End: file.Line(file.LineAt(c.at.End)).End}
}

func (c cursor) hintsAmong(all []lint.Diagnostic) []lint.Diagnostic {
	return slices.DeleteFunc(slices.Clone(all), func(d lint.Diagnostic) bool { return d.Severity != lint.Hint || !overlap(d.At, c.lines()) })
}

func (c cursor) isOnChannelOrHint() bool {
	return len(c.hintsAmong(c.Diagnostics)) > 0 || slices.ContainsFunc(c.names().symbols, func(s *symbol) bool {
		return s.typeName == "chan" && overlap(s.at, c.lines())
	})
}

// workspaceEdit names the version of each open document if it may, so that an editor refuses the edit once the text has changed.
func (n *snapshot) workspaceEdit(changes []source.Change) *protocol.WorkspaceEdit {
	plain, versioned := &protocol.WorkspaceEdit{Changes: map[uri.URI][]protocol.TextEdit{}}, &protocol.WorkspaceEdit{}
	for _, change := range changes {
		file, edits := change.Before, &protocol.TextDocumentEdit{}
		u := n.uriOf(file)
		edits.TextDocument.URI = u
		if d, open := n.documentOf(file); open {
			edits.TextDocument.Version = new(d.version)
		}
		for _, e := range rewrite.TextEdits(change) {
			if bytes.Contains(file.Original, []byte("\r\n")) {
				e.New = strings.ReplaceAll(e.New, "\n", "\r\n")
			}
			edit := protocol.TextEdit{Range: rangeOf(source.Range{File: file, Start: e.Start, End: e.End}), NewText: e.New}
			plain.Changes[u], edits.Edits = append(plain.Changes[u], edit), append(edits.Edits, &edit)
		}
		versioned.DocumentChanges = append(versioned.DocumentChanges, edits)
	}
	if n.can.versionedEdits {
		return versioned
	}
	return plain
}

package lsp

import (
	"cmp"
	"slices"

	"go.lsp.dev/protocol"
)

// abilities are what the editor has said that it can do. It is sent nothing else.
type abilities struct {
	markdown, nestedSymbols        bool
	relatedInformation, fading     bool
	actionLiterals, versionedEdits bool
	applyEdit, showDocument        bool
	lenses, lensRefresh, progress  bool
	// An editor that lists kinds also copes with those that it does not know.
	allSymbolKinds, allCompletionKinds bool
}

// said returns the zero value for what the editor has left out.
func said[T any](p *T) T { return *cmp.Or(p, new(T)) }

func abilitiesOf(c protocol.ClientCapabilities) *abilities {
	text, workspace, window := said(c.TextDocument), said(c.Workspace), said(c.Window)
	formats, diagnostics := said(text.Hover).ContentFormat, said(text.PublishDiagnostics)
	return &abilities{
		markdown:           len(formats) > 0 && formats[0] == protocol.MarkupKindMarkdown,
		nestedSymbols:      said(said(text.DocumentSymbol).HierarchicalDocumentSymbolSupport),
		relatedInformation: said(diagnostics.RelatedInformation),
		fading:             slices.Contains(diagnostics.TagSupport.ValueSet, protocol.DiagnosticTagUnnecessary),
		actionLiterals:     said(text.CodeAction).CodeActionLiteralSupport.CodeActionKind.ValueSet != nil,
		versionedEdits:     said(said(workspace.WorkspaceEdit).DocumentChanges),
		applyEdit:          said(workspace.ApplyEdit),
		showDocument:       said(window.ShowDocument).Support,
		lenses:             text.CodeLens != nil,
		lensRefresh:        said(said(workspace.CodeLens).RefreshSupport),
		progress:           said(window.WorkDoneProgress),
		allSymbolKinds:     said(said(text.DocumentSymbol).SymbolKind).ValueSet != nil,
		allCompletionKinds: said(said(text.Completion).CompletionItemKind).ValueSet != nil,
	}
}

// The kinds that the first version of the protocol lacks, and those that stand in for them.
var (
	firstSymbolKinds = map[protocol.SymbolKind]protocol.SymbolKind{
		mtypeKind: protocol.SymbolKindConstant, typedefKind: protocol.SymbolKindClass, labelKind: protocol.SymbolKindConstant,
	}
	firstCompletionKinds = map[protocol.SymbolKind]protocol.CompletionItemKind{
		mtypeKind: protocol.CompletionItemKindValue, typedefKind: protocol.CompletionItemKindClass, macroKind: protocol.CompletionItemKindValue,
	}
)

func (can *abilities) symbolKind(kind protocol.SymbolKind) protocol.SymbolKind {
	if can.allSymbolKinds {
		return kind
	}
	return cmp.Or(firstSymbolKinds[kind], kind)
}

func (can *abilities) completionKind(kind protocol.SymbolKind) protocol.CompletionItemKind {
	if can.allCompletionKinds {
		return completionKinds[kind]
	}
	return cmp.Or(firstCompletionKinds[kind], completionKinds[kind])
}

package lsp

import (
	"fmt"
	"path/filepath"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/chanopt/chanopt/internal/text/source"
)

func offsetOf(file *source.File, p protocol.Position) int {
	return file.UTF16Offset(int(p.Line), int(p.Character))
}

func positionOf(file *source.File, offset int) protocol.Position {
	line, column := file.UTF16Position(offset)
	return protocol.Position{Line: uint32(max(line, 0)), Character: uint32(max(column, 0))}
}

func rangeOf(r source.Range) protocol.Range {
	return protocol.Range{Start: positionOf(r.File, r.Start), End: positionOf(r.File, r.End)}
}

// placeOf spells the start of a range for a message.
func placeOf(r source.Range) string {
	return fmt.Sprintf("%s:%d", filepath.Base(r.File.Name), positionOf(r.File, r.Start).Line+1)
}

// isReal reports whether a range lies in a file, as a macro from the settings does not.
func isReal(r source.Range) bool { return r.File != nil && !r.File.Virtual }

// overlap counts ranges that only touch, as the cursor does at the end of a word.
func overlap(a, b source.Range) bool { return a.File == b.File && a.Start <= b.End && b.Start <= a.End }

func (n *snapshot) uriOf(file *source.File) uri.URI {
	if d, open := n.documentOf(file); open {
		return d.uri
	}
	return uri.File(absolute(file.Name))
}

func (n *snapshot) locationOf(r source.Range) protocol.Location {
	return protocol.Location{URI: n.uriOf(r.File), Range: rangeOf(r)}
}

// cursor is a place in one model.
type cursor struct {
	*analysis
	at source.Range
}

// cursors returns a place in each model that holds a document.
func (n *snapshot) cursors(document protocol.TextDocumentIdentifier, from, to protocol.Position) []cursor {
	var all []cursor
	for _, a := range n.models {
		if file := a.file(pathOf(document.URI)); file != nil {
			all = append(all, cursor{a, source.Range{File: file, Start: offsetOf(file, from), End: offsetOf(file, to)}})
		}
	}
	return all
}

func (n *snapshot) cursorsAt(p protocol.TextDocumentPositionParams) []cursor {
	return n.cursors(p.TextDocument, p.Position, p.Position)
}

func isWordByte(b byte) bool {
	return b == '_' || '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z'
}

// wordAround returns the word that touches an offset, which may be empty.
func wordAround(file *source.File, offset int) source.Range {
	word := source.Range{File: file, Start: offset, End: offset}
	for word.Start > 0 && isWordByte(file.Text[word.Start-1]) {
		word.Start--
	}
	for word.End < len(file.Text) && isWordByte(file.Text[word.End]) {
		word.End++
	}
	return word
}

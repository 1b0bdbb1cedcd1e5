package lsp

import (
	"fmt"
	"path/filepath"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/chanopt/chanopt/internal/source"
)

// document is the text of a file as the editor has it.
type document struct {
	uri     uri.URI
	version int32
	text    []byte
	// includer is a file on disk that includes this one, perhaps through others, or "".
	includer string
}

// pathOf returns the name under which a document is read. One that has no file keeps its URI.
func pathOf(u uri.URI) string {
	if u.IsFile() {
		return identity(u.FsPath())
	}
	return identity(string(u))
}

// identity is the same for all ways to spell a path.
func identity(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}

func (s *server) didOpen(params *protocol.DidOpenTextDocumentParams) error {
	item, next := params.TextDocument, s.snapshot.next()
	path := pathOf(item.URI)
	d := document{uri: item.URI, version: item.Version, text: []byte(item.Text)}
	if item.URI.IsFile() {
		d.includer = findIncluder(path)
	}
	next.documents[path], next.saved[path] = d, true
	s.advance(next)
	return nil
}

func (s *server) didChange(params *protocol.DidChangeTextDocumentParams) error {
	path, next := pathOf(params.TextDocument.URI), s.snapshot.next()
	d, open := next.documents[path]
	if !open {
		return fmt.Errorf("%s was changed, but is not open", params.TextDocument.URI)
	}
	d.version = params.TextDocument.Version
	for _, change := range params.ContentChanges {
		d.text = changed(d.text, change)
	}
	next.documents[path] = d
	clear(next.saved)
	s.advance(next)
	return nil
}

// changed also takes a change to a range, which some editors send whatever they were asked for.
func changed(text []byte, change protocol.TextDocumentContentChangeEvent) []byte {
	switch change := change.(type) {
	case *protocol.TextDocumentContentChangeWholeDocument:
		return []byte(change.Text)
	case *protocol.TextDocumentContentChangePartial:
		file := source.NewFile("", text)
		start := offsetOf(file, change.Range.Start)
		end := max(start, offsetOf(file, change.Range.End))
		return file.Encode(file.Text[:start] + source.NewFile("", []byte(change.Text)).Text + file.Text[end:])
	}
	return text
}

func (s *server) didSave(params *protocol.DidSaveTextDocumentParams) error {
	next := s.snapshot.next()
	next.saved[pathOf(params.TextDocument.URI)] = true
	s.advance(next)
	return nil
}

func (s *server) didClose(params *protocol.DidCloseTextDocumentParams) error {
	next := s.snapshot.next()
	delete(next.documents, pathOf(params.TextDocument.URI))
	s.advance(next)
	return nil
}

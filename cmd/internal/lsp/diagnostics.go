package lsp

import (
	"maps"
	"reflect"
	"slices"
	"sync"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/chanopt/chanopt/cmd/internal/lint"
	"github.com/chanopt/chanopt/internal/text/source"
)

// publisher remembers what the editor shows.
type publisher struct {
	publishing sync.Mutex
	latest     *snapshot
	shown      map[uri.URI]*protocol.PublishDiagnosticsParams
	titles     []string // of the lenses
}

// publish sends the diagnostics of a snapshot, unless it has been superseded.
func (s *server) publish(n *snapshot) {
	s.publishing.Lock()
	defer s.publishing.Unlock()
	s.latest = n
	s.sendChanges()
}

// republish sends those of the latest again, once suggest, verify or a walk has changed them.
func (s *server) republish() {
	s.publishing.Lock()
	defer s.publishing.Unlock()
	s.sendChanges()
}

func (s *server) sendChanges() {
	if s.latest.ctx.Err() != nil {
		return
	}
	wanted := s.latest.diagnostics()
	for _, u := range slices.Sorted(maps.Keys(s.shown)) {
		if wanted[u] == nil {
			s.notify(protocol.MethodTextDocumentPublishDiagnostics, &protocol.PublishDiagnosticsParams{URI: u, Diagnostics: []protocol.Diagnostic{}})
		}
	}
	for _, u := range slices.Sorted(maps.Keys(wanted)) {
		if !reflect.DeepEqual(s.shown[u], wanted[u]) {
			s.notify(protocol.MethodTextDocumentPublishDiagnostics, wanted[u])
		}
	}
	s.shown = wanted
	s.refreshLenses()
}

// diagnostics has an entry for every open document, and for each other file that has findings.
func (n *snapshot) diagnostics() map[uri.URI]*protocol.PublishDiagnosticsParams {
	all := map[uri.URI]*protocol.PublishDiagnosticsParams{}
	for _, d := range n.documents {
		all[d.uri] = &protocol.PublishDiagnosticsParams{URI: d.uri, Version: protocol.NewOptional(d.version), Diagnostics: []protocol.Diagnostic{}}
	}
	type finding struct {
		protocol.Location
		message string
	}
	seen := map[finding]bool{}
	for _, a := range n.models {
		found := slices.Concat(a.Diagnostics, a.includeErrors(), a.suggestions(), a.verified(n.can.relatedInformation))
		if here := a.walking(); here != nil {
			found = append(found, *here)
		}
		for _, d := range found {
			d.At = a.shownAt(d.At)
			at := n.locationOf(d.At)
			if all[at.URI] == nil {
				all[at.URI] = &protocol.PublishDiagnosticsParams{URI: at.URI}
			}
			if key := (finding{at, d.Message}); !seen[key] {
				seen[key], all[at.URI].Diagnostics = true, append(all[at.URI].Diagnostics, n.convert(d))
			}
		}
	}
	return all
}

// includeErrors marks each #include that brings in an error, for the file with it may be out of sight.
func (a *analysis) includeErrors() []lint.Diagnostic {
	first := map[*source.File]*lint.Diagnostic{}
	for i, d := range a.Diagnostics {
		if d.Severity == lint.Error && first[d.At.File] == nil {
			first[d.At.File] = &a.Diagnostics[i]
		}
	}
	var marks []lint.Diagnostic
	for _, include := range slices.Backward(a.tree.Includes) {
		if d := first[include.File]; d != nil && include.File != a.tree.Main {
			marks = append(marks, lint.Diagnostic{
				Rule: d.Rule, Severity: lint.Error, At: include.Directive, Message: "in an included file: " + d.Message,
				Notes: []source.Note{{Span: d.At.Span(), Message: "the error is here"}},
			})
			if first[include.Directive.File] == nil {
				first[include.Directive.File] = d
			}
		}
	}
	return marks
}

func (n *snapshot) convert(d lint.Diagnostic) protocol.Diagnostic {
	converted := protocol.Diagnostic{
		Range: rangeOf(d.At), Code: protocol.String(d.Rule), Source: protocol.NewOptional("chanopt"), Severity: protocol.DiagnosticSeverityHint,
	}
	switch {
	case d.Rule == stepCode:
		converted.Severity = protocol.DiagnosticSeverityInformation
	case d.Rule == unreachedCode && n.can.fading:
		converted.Tags = protocol.NewDiagnosticTags(protocol.DiagnosticTagUnnecessary)
	case d.Severity == lint.Error:
		converted.Severity = protocol.DiagnosticSeverityError
	case d.Severity == lint.Warning:
		converted.Severity = protocol.DiagnosticSeverityWarning
	}
	for _, note := range d.Notes {
		switch at := note.Span.Range(); {
		case !isReal(at):
		case !n.can.relatedInformation:
			d.Message += "\n" + placeOf(at) + ": " + note.Message
		default:
			converted.RelatedInformation = append(converted.RelatedInformation,
				protocol.DiagnosticRelatedInformation{Location: n.locationOf(at), Message: note.Message})
		}
	}
	converted.Message = protocol.String(d.Message)
	return converted
}

package lint

import (
	"regexp"
	"slices"
	"strings"

	"github.com/chanopt/chanopt/internal/text/source"
)

var semanticsRule = &rule{
	id: "semantics", severity: Error, needs: ofText, check: checkSemantics,
	summary: "A name is not declared, or is used in a way that Spin refuses",
	doc: "This covers names, labels, arguments of `run`, constants and Spin's limits. In a file with syntax errors, a name" +
		" is reported only if the text that could not be read does not mention it.",
	problem: `
byte count;
active proctype p() { cuont++ }`,
	cure: `
byte count;
active proctype p() { count++ }`,
}

func checkSemantics(p *pass) {
	refusals := p.refusals
	if len(p.syntaxErrors) > 0 {
		refusals = p.certainRefusals()
	}
	for _, e := range refusals {
		if !isWideSend(e) {
			p.reportError(Error, e)
		}
	}
	if p.program != nil {
		p.reportFormulas(true)
	}
}

var word = regexp.MustCompile(`[A-Za-z_]\w*`)

// certainRefusals returns the errors that mending the syntax cannot remove: those about a name that
// is refused wherever the text has it, so that no declaration of it can have been lost.
func (p *pass) certainRefusals() source.ErrorList {
	if slices.ContainsFunc(p.syntaxErrors, isInDirective) {
		return nil
	}
	refused, names := map[source.Range]bool{}, map[string]bool{}
	for _, e := range p.refusals {
		if at, spelled := e.Span.Spelling(); spelled && e.Span == e.Span.First() && word.MatchString(at.Text()) {
			refused[at.Range], names[at.Text()] = true, true
		}
	}
	for _, file := range p.tree.Sources {
		if len(names) == 0 {
			return nil
		}
		for _, found := range word.FindAllStringIndex(file.Text, -1) {
			at := source.Range{File: file, Start: found[0], End: found[1]}
			contains := func(r source.Range) bool { return r.Contains(at) }
			if names[at.Text()] && !refused[at] && !slices.ContainsFunc(p.tree.Comments, contains) {
				delete(names, at.Text())
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(p.refusals), func(e *source.Error) bool {
		at, _ := e.Span.Spelling()
		return !refused[at.Range] || !names[at.Text()] || slices.ContainsFunc(p.syntaxErrors, func(s *source.Error) bool { return sameLine(s, e) })
	})
}

// isInDirective reports whether an error may stand for text that was never read, such as an included file.
func isInDirective(e *source.Error) bool {
	at := e.Span.Range()
	return at.File == nil || strings.HasPrefix(strings.TrimSpace(at.File.Line(at.File.LineAt(at.Start)).Text()), "#")
}

func sameLine(a, b *source.Error) bool {
	x, y := a.Span.Position(), b.Span.Position()
	return x.File == y.File && x.Line == y.Line
}

package syntax

import (
	"errors"
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/chanopt/chanopt/internal/text/preprocess"
	"github.com/chanopt/chanopt/internal/text/source"
)

// failure is a token that the grammar has no place for.
type failure struct {
	at       int
	expected string      // in plain words
	opened   source.Span // the bracket that expected would close
}

func (f *failure) Error() string { return "expected " + f.expected }

// asFailure turns "no match" into the failure to find what was expected at an index.
func asFailure(err error, at int, expected string) *failure {
	if f, ok := errors.AsType[*failure](err); ok {
		return f
	}
	return &failure{at: at, expected: expected}
}

const patternWords = "a variable, a constant or `eval(...)`"

// productionWords says in plain words what participle calls each part that a production can lack.
var productionWords = map[string]string{
	"Expression": "an expression", "Guard": "an expression", "Formula": "a formula",
	"Initialiser": "an initial value", "Constant": "a constant", "Reference": "a variable",
	"Pattern":     patternWords,
	"Declaration": "a type", "TypeName": "a type", "Declarator": "a name", "DeclaredName": "a name",
	"MtypeList": "`{`", "Braced": "`{`", "Proctype": "`proctype`", "ForRange": "`:` or `in`",
	"<name>": "a name", "<number>": "a number", "<string>": "a string in double quotes",
}

// reword takes the first part of what participle expected, which it shows only in its message.
func reword(e *participle.UnexpectedTokenError) *failure {
	anonymous := *e
	anonymous.Unexpected.Value = ""
	_, rest, _ := strings.Cut(anonymous.Message(), "(expected ")
	first, _, _ := strings.Cut(strings.TrimLeft(rest, "("), " ")
	f := &failure{at: e.Unexpected.Pos.Offset, expected: productionWords[strings.TrimRight(first, ")?*+")]}
	if parts := strings.Split(first, `"`); len(parts) == 3 {
		f.expected = "`" + parts[1] + "`"
	}
	return f
}

func (t *token) describe() string {
	switch {
	case t.kind == lexer.EOF:
		return "the end of the text"
	case t.has(implied):
		return "the end of the line"
	case t.kind == kindSymbol: // a formula's operators have several spellings
		return preprocess.Quote(t.span.Expanded())
	}
	return preprocess.Quote(t.text)
}

// report words the failure of the item that starts at an index, which is -1 in a lone formula.
// what is what that item should have been.
func (p *parser) report(err error, start int, what string) {
	f := asFailure(err, max(0, start), what)
	t := &p.tokens[f.at]
	if p.Stopped() || t.kind == kindBad || t.has(repaired) {
		return
	}
	if e := p.unknownName(f, start); e != nil {
		p.Report(p.blameMacro(e, start, f.at))
		return
	}
	message := "expected " + f.expected + ", found " + t.describe()
	if f.expected == "" {
		message = "did not expect " + t.describe() + " here"
	}
	if hint := p.hint(f); hint != "" {
		message += "; " + hint
	}
	e := &source.Error{Span: t.span, Message: message}
	if !f.opened.IsZero() {
		e = e.Note(f.opened, "the `%s` is here", f.opened.Expanded())
	}
	p.Report(p.blameMacro(e, start, f.at))
}

var partners = map[string]string{"(": ")", ")": "(", "[": "]", "]": "["}

// blameMacro adds to an error the macro, between two indices, whose body has a bracket too many.
func (p *parser) blameMacro(e *source.Error, start, end int) *source.Error {
	for _, t := range p.tokens[max(0, start, end-maxLookBack) : end+1] {
		partner, isBracket := partners[t.text]
		if !isBracket {
			continue
		}
		for _, x := range t.span.Expansions() {
			if body := x.Definition.Text(); x.Kind == source.MacroBody && strings.Count(body, t.text) > strings.Count(body, partner) {
				e.Message += "; macro `" + x.Name + "` has a `" + t.text + "` with no `" + partner + "`"
				if !slices.Contains(e.Span.Expansions(), x) {
					_ = e.Note(x.Definition, "`%s` is defined here", x.Name)
				}
				return e
			}
		}
	}
	return e
}

const forOldModels = "or pass --explicit-semicolons if the model is for `spin -o7`"

// continuesStatement reports whether a token can only stand after a part of a statement.
func (t *token) continuesStatement() bool {
	return preprocess.Precedence(t.text) > 0 || slices.Contains([]string{"unless", "of", "priority", "=", "?", "??", "[", ",", ".", ":", "@", "++", "--"}, t.text)
}

// hint explains the mistakes that people bring from other languages, and Spin's surprises.
func (p *parser) hint(f *failure) string {
	t, last := &p.tokens[f.at], &p.tokens[max(0, f.at-1)]
	_, isReserved := reserved[t.text]
	switch {
	case last.has(implied) && t.continuesStatement():
		return "the line end before it ends the statement, so move it to the line above, " + forOldModels
	case t.has(implied) && f.expected != "a statement":
		return "join the two lines, " + forOldModels
	case f.expected == "`:`" && !f.opened.IsZero():
		return "inside `(`, an arrow starts a choice of two values, so a `)` may be missing before it"
	case t.text == "!!":
		return "Spin reads `!!` as a sorted send, so write `! !` for two negations"
	case t.text == "=" && preprocess.Precedence(last.text) > 0:
		return "Promela has no `" + last.text + "=`"
	case t.text == "=" && f.expected == "`)`":
		return "a comparison is written `==`"
	case t.text == "eval":
		return "`eval` can only stand in a receive or a poll"
	case t.kind == kindInlineName && f.expected != "`;`":
		return "the call of an inline is a statement"
	case t.startsDeclaration() && last.text == "," && f.expected == "a name":
		return "write `;` between declarations of different types"
	case f.expected == "a name" && (isReserved || t.kind == kindType || t.kind == kindProcName):
		return "that word already has a meaning"
	case f.expected == "a statement" && t.endsSequence():
		return "write `skip` to do nothing"
	case f.expected == "`;`" && last.text == ">" && t.has(startsLine):
		return "a line end does not end a statement after `>`"
	}
	return ""
}

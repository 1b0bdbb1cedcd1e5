package mpi

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/chanopt/chanopt/internal/source"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	wordToken
	numberToken
	symbolToken
)

type token struct {
	kind tokenKind
	text string
	at   source.Range
}

func (t token) errorf(format string, args ...any) *source.Error {
	return source.Errorf(t.at.Span(), format, args...)
}

// String names the token for a message.
func (t token) String() string {
	const longest = 40
	first, _ := utf8.DecodeRuneInString(t.text)
	switch {
	case t.kind == endToken:
		return "the end of the file"
	case t.text == "/*":
		return "a comment that has no `*/`"
	case first == utf8.RuneError:
		return "a byte that is not text"
	case !unicode.IsPrint(first):
		return fmt.Sprintf("the character %U", first)
	case first > unicode.MaxASCII:
		return fmt.Sprintf("`%s` (%U)", t.text, first)
	case len(t.text) > longest:
		return "`" + t.text[:longest] + "...`"
	}
	return "`" + t.text + "`"
}

// typeset turns the signs that come with text pasted from a PDF into those that are typed.
var typeset = strings.NewReplacer("∗", "*", "−", "-")

// scan returns the first token at or after an offset.
func scan(file *source.File, offset int) token {
	rest := skipBlanks(file.Text[offset:])
	kind, length := measure(rest)
	start := len(file.Text) - len(rest)
	if kind == endToken {
		start = offset // point at what was cut short, not at the blank lines after it
	}
	return token{kind, typeset.Replace(rest[:length]), source.Range{File: file, Start: start, End: start + length}}
}

func skipBlanks(text string) string {
	for {
		text = strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' })
		switch {
		case strings.HasPrefix(text, "#"), strings.HasPrefix(text, "//"):
			_, text, _ = strings.Cut(text, "\n")
		case strings.HasPrefix(text, "/*"):
			_, after, closed := strings.Cut(text[2:], "*/")
			if !closed {
				return text
			}
			text = after
		default:
			return text
		}
	}
}

// measure returns the kind and the length of the token with which text starts.
func measure(text string) (tokenKind, int) {
	first, size := utf8.DecodeRuneInString(text)
	lengthWhile := func(is func(rune) bool) int { return len(text) - len(strings.TrimLeftFunc(text[size:], is)) }
	switch {
	case text == "":
		return endToken, 0
	case isDigit(first), (first == '-' || first == '−') && lengthWhile(isDigit) > size:
		return numberToken, lengthWhile(isDigit)
	case isLetter(first):
		return wordToken, lengthWhile(func(r rune) bool { return isLetter(r) || isDigit(r) })
	case strings.HasPrefix(text, ":="), strings.HasPrefix(text, "/*"):
		return symbolToken, 2
	}
	return symbolToken, size
}

func isDigit(r rune) bool  { return '0' <= r && r <= '9' }
func isLetter(r rune) bool { return r == '_' || r <= unicode.MaxASCII && unicode.IsLetter(r) }

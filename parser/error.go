package parser

import (
	"strings"

	"github.com/chanopt/chanopt/internal/ast"
	"github.com/chanopt/chanopt/internal/source"
)

// Error is one fault in a model, at its place in the file that the user wrote.
type Error struct {
	File         string
	Line, Column int // counted from 1; a column is a character
	Message      string
	// Context is the source line with a caret under the fault, and then notes on other places,
	// such as the macro or inline that it arose in. Each line of it ends with a line end.
	Context string
}

// Error returns "file:line:column: message".
func (e *Error) Error() string {
	if e.File == "" {
		return e.Message
	}
	return source.Position{File: e.File, Line: e.Line, Column: e.Column}.String() + ": " + e.Message
}

// Render returns the error and its context, for a terminal.
func (e *Error) Render() string { return e.Error() + "\n" + e.Context }

// ErrorList is all the faults of a model, by file and place. It is never empty.
type ErrorList []*Error

// Error returns one line per fault.
func (l ErrorList) Error() string {
	lines := make([]string, len(l))
	for i, e := range l {
		lines[i] = e.Error()
	}
	return strings.Join(lines, "\n")
}

// Render renders each fault in turn.
func (l ErrorList) Render() string {
	var text strings.Builder
	for _, e := range l {
		text.WriteString(e.Render())
	}
	return text.String()
}

// Unwrap lets [errors.As] find the first [Error].
func (l ErrorList) Unwrap() []error {
	errs := make([]error, len(l))
	for i, e := range l {
		errs[i] = e
	}
	return errs
}

func result(tree *ast.File, errs source.ErrorList) (*File, error) {
	if len(errs) == 0 {
		return (*File)(ast.NewHandle(tree)), nil
	}
	list := make(ErrorList, len(errs))
	for i, e := range errs {
		at := e.Span.Position()
		list[i] = &Error{File: at.File, Line: at.Line, Column: at.Column, Message: e.Message, Context: e.Context()}
	}
	return nil, list
}

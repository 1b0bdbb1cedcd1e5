// Package ast is the syntax tree of a Promela model, after macros and inline calls are expanded.
// Names are not resolved: an Ident may be a variable, an mtype constant or undeclared.
// Nothing changes a tree once it is built.
package ast

import (
	"iter"

	"github.com/chanopt/chanopt/internal/text/source"
)

// Node is any part of the tree.
type Node interface{ Span() source.Span }

// Extent gives a node its span. The span of a statement or declaration leaves out the separator after it.
type Extent struct{ At source.Span }

// Span returns the tokens that the node came from.
func (e Extent) Span() source.Span { return e.At }

// File is a model with everything that it includes.
type File struct {
	// Units are in the order of the text, followed by the properties given from outside.
	// Spin reads ltl blocks last, so they may use names that are declared after them.
	Units []Unit
	// Recovered says that there were errors and parts are missing. Prove nothing from such a tree.
	Recovered bool

	// ReadWith is kept so that an edited text can be read in the same way.
	ReadWith ReadOptions

	// Continued are the line ends that would end a statement without ReadWith.ExplicitSemicolons.
	Continued []Continuation

	Main *source.File
	Preprocessing
}

// Continuation is a line end inside a statement, given by the tokens on its two sides.
type Continuation struct{ Before, After source.Span }

// Preprocessing is what the preprocessor saw, in the order in which it saw it.
type Preprocessing struct {
	Sources   []*source.File // every file read, once each, the main file first; no virtual ones
	Includes  []Include      // those that were obeyed
	Macros    []*Macro       // every definition, -D included
	MacroUses []MacroUse     // every expansion, also inside other macros and in #if
	Tested    []Ident        // every name that #if, #elif, #ifdef or #ifndef looked at, defined or not
	Comments  []source.Range // with their delimiters; none from skipped text
	Skipped   []source.Range // the lines that a conditional left out
}

// MacroNames yields the name of each definition in Macros.
func (p *Preprocessing) MacroNames() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, m := range p.Macros {
			if !yield(m.Name.Name) {
				return
			}
		}
	}
}

// Include is an #include directive.
type Include struct {
	Directive source.Range // from # to the end of the file's name
	File      *source.File
	// Empty says that the file was not read again, because it has #pragma once.
	Empty bool
}

// Macro is a #define directive, or a -D option, whose ranges are in a virtual file.
type Macro struct {
	Name       Ident
	Directive  source.Range // from # to the end of the body
	Body       source.Range
	Parameters []string
	Function   bool // it takes arguments, perhaps none
	Variadic   bool // the last parameter takes all remaining arguments
}

// MacroUse is one expansion of a macro.
type MacroUse struct {
	Extent // the name and the arguments
	Macro  *Macro
}

// Handle carries a tree through the public API. A public type that is defined as Handle shows
// nothing to other modules, while packages of this one can convert it back.
type Handle struct{ file *File }

// NewHandle wraps a tree.
func NewHandle(file *File) *Handle { return &Handle{file} }

// Tree returns the tree inside.
func (h *Handle) Tree() *File { return h.file }

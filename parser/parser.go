// Package parser reads Promela models as Spin 6.5 does, with a C preprocessor of its own.
// It needs neither Spin nor a C compiler, and never runs embedded C.
//
// It checks only syntax. The package automata takes a [File] and gives it a meaning.
package parser

import (
	"slices"

	"github.com/chanopt/chanopt/internal/text/ast"
	"github.com/chanopt/chanopt/internal/text/source"
	"github.com/chanopt/chanopt/internal/text/syntax"
)

// Options say how to read a model. The zero value reads it as Spin does with no flags.
type Options struct {
	// Defines are macros, each as NAME or NAME=VALUE, like Spin's -D.
	Defines []string
	// Undefines are macros to remove again after Defines, like Spin's -U.
	Undefines []string
	// IncludeDirs are searched by #include after the folder of the including file, like Spin's -I.
	IncludeDirs []string
	// Formulas are more properties, each as it would stand in an ltl block. They see the model's macros.
	Formulas []string
	// ClaimFiles are the paths of files with more never claims. They see the model's macros.
	ClaimFiles []string
	// ExplicitSemicolons reads as Spin does with -o7: a line end separates no statements.
	ExplicitSemicolons bool
}

// frozen copies the options, because a model is read again with them whenever it is rewritten.
func (o Options) frozen() syntax.Options {
	return syntax.Options{
		Defines: slices.Clone(o.Defines), Undefines: slices.Clone(o.Undefines), IncludeDirs: slices.Clone(o.IncludeDirs),
		Formulas: slices.Clone(o.Formulas), ClaimFiles: slices.Clone(o.ClaimFiles), ExplicitSemicolons: o.ExplicitSemicolons,
	}
}

// File is a model that has been read, with everything that it includes.
// It never changes, so goroutines may share it.
type File ast.Handle

// ParseFile reads the model at path. If the model has errors, or a file cannot be read,
// it returns nil and an [ErrorList] with all of them.
func ParseFile(path string, options Options) (*File, error) {
	return result(syntax.ParseFile(path, options.frozen()))
}

// Parse is [ParseFile] for a model that is in memory. Errors carry name as the
// file's name, and included files are looked for in its folder.
func Parse(name string, src []byte, options Options) (*File, error) {
	return result(syntax.Parse(name, slices.Clone(src), options.frozen()))
}

func result(tree *ast.File, faults source.ErrorList) (*File, error) {
	if len(faults) == 0 {
		return (*File)(ast.NewHandle(tree)), nil
	}
	var list ErrorList
	for _, e := range faults {
		list = append(list, &Error{At: Position(e.Span.Position()), Message: e.Message, Excerpt: e.Context()})
	}
	return nil, list
}

// Paths returns the paths of all the files that were read, the model's own first.
func (f *File) Paths() []string { return (*ast.Handle)(f).Tree().Paths() }

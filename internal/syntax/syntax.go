// Package syntax reads Promela, as Spin 6.5 does, into a syntax tree.
package syntax

import (
	"github.com/chanopt/chanopt/internal/ast"
	"github.com/chanopt/chanopt/internal/source"
)

// Options say how to read a model.
type Options struct {
	Defines     []string          // NAME or NAME=VALUE
	Undefines   []string          // applied after Defines
	IncludeDirs []string          // searched after the folder of the including file
	Formulas    []string          // more ltl properties, read after the model
	ClaimFiles  []string          // files with more never claims, read after the model
	Overlay     map[string][]byte // unsaved text by path, read in place of the files
}

// ParseFile reads the model at path. The tree is never nil: after errors it holds what could be read.
func ParseFile(path string, options Options) (*ast.File, source.ErrorList) {
	return Parse(path, nil, options)
}

// Parse is ParseFile for a model whose main file has been read already.
func Parse(string, []byte, Options) (*ast.File, source.ErrorList) {
	return &ast.File{Recovered: true}, source.ErrorList{{Message: "the grammar is not written yet"}}
}

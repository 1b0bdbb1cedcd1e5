// Package automata gives a Promela model its meaning as a communicating system: its channels
// and their [Structure], the [Topology] of who uses which, and the message [Automaton].
//
// A [Model] is also what the packages emulation and suggest work on.
package automata

import (
	"github.com/chanopt/chanopt/internal/ast"
	"github.com/chanopt/chanopt/internal/handle"
	"github.com/chanopt/chanopt/internal/resolve"
	"github.com/chanopt/chanopt/internal/rewrite"
	"github.com/chanopt/chanopt/parser"
)

// Model is a model with its names and types resolved. It never changes, so goroutines may share it.
type Model handle.Model

// Position is a place in a file. Line and Column count from 1. The zero Position is nowhere.
type Position struct {
	File         string
	Line, Column int
}

// Load reads the model at path. An error is a [parser.ErrorList].
func Load(path string, options parser.Options) (*Model, error) {
	file, err := parser.ParseFile(path, options)
	if err != nil {
		return nil, err
	}
	return NewModel(file)
}

// NewModel resolves a file that has been parsed. An error is a [parser.ErrorList].
func NewModel(file *parser.File) (*Model, error) {
	tree := (*ast.Handle)(file).Tree()
	program, faults := resolve.Program(tree)
	if len(faults) > 0 {
		return nil, handle.PublicError(faults)
	}
	if len(program.Startup) == 0 {
		return nil, parser.ErrorList{{File: tree.Main.Name, Line: 1, Column: 1, Message: "the model starts no process: it needs an `init` or an `active proctype`"}}
	}
	return (*Model)(handle.NewModel(rewrite.NewDraft(tree, program, tree.ReadWith))), nil
}

func (m *Model) inner() *handle.Model { return (*handle.Model)(m) }

// Name returns the path or name under which the model was read.
func (m *Model) Name() string { return m.inner().Draft().Tree.Main.Name }

// Properties returns the names of all that Spin can check of the model: "deadlock", "assertions",
// each ltl block and never claim, and where they apply "progress", "acceptance" and "trace".
func (m *Model) Properties() []string { return handle.Names(m.inner().Draft().Program.Properties) }

// Package engine holds the model and the structure that the public packages and the programs share,
// and verifies a model as Spin would.
package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/resolve"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
	"github.com/chanopt/chanopt/internal/text/ast"
	"github.com/chanopt/chanopt/internal/text/source"
)

// Model is a model that has been read and resolved. It is safe for concurrent use.
// Its fields stay unexported, because a public type is defined as it.
type Model struct {
	draft    *rewrite.Draft
	analysed atomic.Pointer[prove.Model]
}

// NewModel resolves a tree that has no syntax errors. An error is a source.ErrorList.
func NewModel(tree *ast.File) (*Model, error) {
	program, faults := resolve.Program(tree)
	if len(faults) > 0 {
		return nil, faults
	}
	// An empty file, as a failed copy leaves, must not pass for a model whose properties all hold.
	if len(program.Startup) == 0 {
		start := source.Range{File: tree.Main}.Span()
		return nil, source.ErrorList{source.Errorf(start, "the model starts no process: it needs an `init` or an `active proctype`")}
	}
	again := tree.ReadWith
	again.Halt = nil // it was for the first reading
	return &Model{draft: rewrite.NewDraft(tree, program, again)}, nil
}

// Drafted returns the model of a draft, with its survey unless that is nil.
func Drafted(draft *rewrite.Draft, analysed *prove.Model) *Model {
	m := &Model{draft: draft}
	m.analysed.Store(analysed)
	return m
}

// Name returns the path or name under which the model was read.
func (m *Model) Name() string { return m.draft.Tree.Main.Name }

// Draft returns the model as the start of any edits.
func (m *Model) Draft() *rewrite.Draft { return m.draft }

// Program returns the meaning of the model.
func (m *Model) Program() *model.Program { return m.draft.Program }

// Paths returns the paths of all the files that were read.
func (m *Model) Paths() []string { return m.draft.Tree.Paths() }

// Text returns the model as one file that Spin runs with no flags.
func (m *Model) Text() ([]byte, error) {
	alone, err := rewrite.Standalone(m.draft, nil)
	if err != nil {
		return nil, err
	}
	return alone.Bytes(), nil
}

// Within returns the same model, for a recommendation that edits no text outside a scope.
func (m *Model) Within(scope rewrite.Scope) *Model { return &Model{draft: m.draft.Within(scope)} }

// Analysed returns the model with its survey, which is made once. The only error is the context's.
func (m *Model) Analysed(ctx context.Context) (*prove.Model, error) {
	if m.analysed.Load() == nil {
		analysed, err := prove.NewModel(ctx, m.Program())
		if err != nil {
			return nil, err
		}
		m.analysed.CompareAndSwap(nil, analysed)
	}
	return m.analysed.Load(), nil
}

// PropertyNames returns the names of all the model's properties.
func (m *Model) PropertyNames() []string { return Names(m.Program().Properties) }

// lacking says why a model does not have a property.
var lacking = map[string]string{
	"progress":   ", as it has no progress label, and pan -l would report any cycle",
	"acceptance": ", as no process has an accept label",
	"trace":      ", as it has no trace or notrace block",
}

// Select returns the properties with these names, once each; with no names, all that the model has.
func (m *Model) Select(names []string) ([]*model.Property, error) {
	all := m.Program().Properties
	if len(names) == 0 {
		return all, nil
	}
	var chosen []*model.Property
	for _, name := range names {
		at := slices.IndexFunc(all, func(p *model.Property) bool { return p.Name == name })
		if at < 0 {
			return nil, fmt.Errorf("%s has no property %q%s; it has %s", m.Name(), name, lacking[name], strings.Join(Names(all), ", "))
		}
		if !slices.Contains(chosen, all[at]) {
			chosen = append(chosen, all[at])
		}
	}
	return chosen, nil
}

// Names returns the names of properties.
func Names(properties []*model.Property) []string {
	names := make([]string, len(properties))
	for i, p := range properties {
		names[i] = p.Name
	}
	return names
}

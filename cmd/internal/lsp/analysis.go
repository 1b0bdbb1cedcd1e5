package lsp

import (
	"context"
	"iter"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/chanopt/chanopt/cmd/internal/lint"
	"github.com/chanopt/chanopt/internal/text/ast"
	"github.com/chanopt/chanopt/internal/text/source"
	"github.com/chanopt/chanopt/internal/text/syntax"
)

// analysis is what is known of one model. It lasts for as long as none of its files changes.
type analysis struct {
	*lint.Result
	path     string
	settings *settings
	tree     *ast.File
	files    map[string]*source.File // by identity
	names    func() *index

	ctx    context.Context // ends when the analysis is out of date
	retire context.CancelFunc

	mu     sync.Mutex
	search *search // the latest run of suggest, or nil
	// By the name of a property.
	verdicts  map[string]*verdict
	verifying map[string]*verification

	walk atomic.Pointer[walk]
}

// analyse returns nil if the snapshot is abandoned first.
func analyse(server context.Context, n *snapshot, path string) *analysis {
	if n.work.Err() != nil {
		return nil
	}
	options := n.settings.input()
	options.Overlay = map[string][]byte{}
	for name, d := range n.documents {
		options.Overlay[name] = d.text
	}
	tree, errs := syntax.ParseFile(path, options)
	result, err := lint.Check(n.work, tree, errs, lint.Options{Fairness: n.settings.fairness(), Lossy: n.settings.Lossy})
	if err != nil {
		return nil
	}
	a := &analysis{Result: result, path: path, settings: n.settings, tree: tree, files: map[string]*source.File{identity(path): tree.Main}}
	a.verdicts, a.verifying = map[string]*verdict{}, map[string]*verification{}
	a.names = sync.OnceValue(func() *index { return newIndex(tree) })
	a.ctx, a.retire = context.WithCancel(server)
	for _, file := range tree.Sources {
		a.files[identity(file.Name)] = file
	}
	return a
}

// isCurrent is false of a model that did not parse, since a file that it missed may be there now.
func (a *analysis) isCurrent(n *snapshot) bool {
	if a.settings != n.settings || a.tree.Recovered {
		return false
	}
	return !slices.ContainsFunc(a.tree.Sources, func(file *source.File) bool { return !n.holds(file) })
}

// file returns nil unless the model was read from the file at path.
func (a *analysis) file(path string) *source.File { return a.files[identity(path)] }

func (a *analysis) standsAlone() bool { return a.Program != nil && len(a.Program.Startup) > 0 }

func (a *analysis) holdsAny(paths iter.Seq[string]) bool {
	for path := range paths {
		if a.file(path) != nil {
			return true
		}
	}
	return false
}

// Package rewrite makes the edits that a person would make: it changes the user's text, and never
// reprints it, so comments, layout, macros, encoding and line ends stay.
package rewrite

import (
	"bytes"
	"maps"
	"slices"
	"sync"

	"github.com/chanopt/chanopt/internal/meaning/load"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/text/ast"
	"github.com/chanopt/chanopt/internal/text/source"
)

// Draft is a model with some of its files edited in memory, and read again. It is immutable.
type Draft struct {
	Tree    *ast.File
	Program *model.Program
	Options load.Options // those of the original

	original *Draft
	scope    Scope
	edited   map[string][]byte // by file name
	formulas []string          // those of Options, with the edits to them

	cataloguing sync.Once
	catalogued  *catalog
}

// Edit is a change to one of the files of a draft.
type Edit struct {
	File *source.File
	source.Edit
}

// Range returns what the edit replaces.
func (e Edit) Range() source.Range { return source.Range{File: e.File, Start: e.Start, End: e.End} }

// Replace returns the edit that puts text in the place of a range.
func Replace(r source.Range, text string) Edit {
	return Edit{r.File, source.Edit{Start: r.Start, End: r.End, New: text}}
}

// Insert returns the edit that adds text at an offset.
func Insert(file *source.File, at int, text string) Edit {
	return Edit{file, source.Edit{Start: at, End: at, New: text}}
}

// NewDraft returns the draft of a model as it was read, with these options.
func NewDraft(tree *ast.File, program *model.Program, options load.Options) *Draft {
	d := &Draft{Tree: tree, Program: program, Options: options, formulas: options.Formulas}
	d.original = d
	return d
}

// Original returns the draft from which this one was made, by any number of edits.
func (d *Draft) Original() *Draft { return d.original }

// Apply makes the edits and reads the result.
func (d *Draft) Apply(edits []Edit) (*Draft, error) {
	byFile := map[*source.File][]source.Edit{}
	for _, e := range edits {
		if !d.MayEdit(e.File) {
			return nil, refuse(e.Range().Span(), nil, "%s", leftAlone(e.File))
		}
		byFile[e.File] = append(byFile[e.File], e.Edit)
	}
	next := &Draft{Options: d.Options, original: d.original, scope: d.scope, edited: map[string][]byte{}, formulas: slices.Clone(d.formulas)}
	maps.Copy(next.edited, d.edited)
	for file, own := range byFile {
		text, err := file.Apply(d.keepingLines(file, own))
		if err != nil {
			return nil, err
		}
		if i := slices.Index(formulaFiles(d.Tree), file); i >= 0 {
			next.formulas[i] = string(text)
		} else {
			next.edited[file.Name] = text
		}
	}
	if err := next.read(d.overlay()); err != nil {
		return next, err
	}
	for _, p := range d.Program.Properties {
		if p.Name != p.ClaimName() && !slices.ContainsFunc(next.Program.Properties, func(q *model.Property) bool { return q.Name == p.Name }) {
			return nil, refuse(p.Span, nil, "with the labels gone, `%s` would name another property; rename this one", p.ClaimName())
		}
	}
	return next, nil
}

// read makes the tree and the program of the files, with the draft's edits.
func (d *Draft) read(files map[string][]byte) (err error) {
	options := d.Options
	options.Formulas, options.Overlay = d.formulas, files
	maps.Copy(options.Overlay, d.edited)
	main := d.original.Tree.Main.Name
	d.Tree, d.Program, err = load.Text(main, string(options.Overlay[main]), options)
	return err
}

// Shelved returns a function that reads the draft again, and meanwhile holds only its text.
func (d *Draft) Shelved() func() (*Draft, error) {
	options, original, edited, formulas, files := d.Options, d.original, d.edited, d.formulas, d.overlay()
	return func() (*Draft, error) {
		again := &Draft{Options: options, original: original, edited: edited, formulas: formulas}
		return again, again.read(maps.Clone(files))
	}
}

// overlay returns the bytes of each file, so that none is read from the disk again.
func (d *Draft) overlay() map[string][]byte {
	files := map[string][]byte{}
	for _, file := range d.Tree.Sources {
		files[file.Name] = file.Original
	}
	return files
}

// formulaFiles returns the text of each of Options.Formulas.
func formulaFiles(tree *ast.File) []*source.File {
	var files []*source.File
	for _, unit := range tree.Units {
		if file := unit.Span().Outermost().File; file != nil && file.Virtual {
			files = append(files, file)
		}
	}
	return files
}

// Changes returns the files that the draft has changed, in the order in which they are read. What
// goes into the user's files is InPlace.
func (d *Draft) Changes() []source.Change {
	var changes []source.Change
	for _, file := range d.original.Tree.Sources {
		if after, edited := d.edited[file.Name]; edited && !bytes.Equal(after, file.Original) {
			changes = append(changes, source.Change{Before: file, After: after})
		}
	}
	return changes
}

// SameText reports whether two drafts of one original have the same bytes.
func (d *Draft) SameText(other *Draft) bool {
	return slices.Equal(d.formulas, other.formulas) && slices.EqualFunc(d.Changes(), other.Changes(), func(a, b source.Change) bool {
		return a.Before == b.Before && bytes.Equal(a.After, b.After)
	})
}

package engine

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/meaning/load"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
	"github.com/chanopt/chanopt/internal/search/levels"
	"github.com/chanopt/chanopt/internal/search/verify"
	"github.com/chanopt/chanopt/internal/text/source"
)

// OpenStore takes a folder for the searches of Verify, with these properties and options. The model may
// have moved since the folder was last used, but not changed. The caller closes the store's Folder.
func (m *Model) OpenStore(path string, properties []*model.Property, o verify.Options) (*verify.Store, error) {
	read, sum := m.draft.Tree.ReadWith, sha256.New()
	for _, file := range m.draft.Tree.Sources {
		fmt.Fprintf(sum, "%d\n%s", len(file.Original), file.Original)
	}
	folder, err := levels.Open(path, []levels.Trait{
		{Name: "model", Value: fmt.Sprintf("%x", sum.Sum(nil))},
		{Name: "setting of -D and -U", Value: fmt.Sprintf("%q %q", read.Defines, read.Undefines)},
		{Name: "choice of properties", Value: strings.Join(slices.Sorted(slices.Values(Names(properties))), " ")},
		{Name: "--ltl", Value: fmt.Sprintf("%q", read.Formulas)},
		{Name: "--fair", Value: strconv.FormatBool(o.Fair)},
		{Name: "--lossy", Value: strconv.FormatBool(o.Lossy)},
		{Name: "--empty-channels", Value: strconv.FormatBool(o.EmptyEnds)},
		{Name: "--explicit-semicolons", Value: strconv.FormatBool(read.ExplicitSemicolons)},
		{Name: "--no-reduce", Value: strconv.FormatBool(o.NoReduce)},
		{Name: "--search bfs", Value: strconv.FormatBool(o.Search == verify.BFS)},
	})
	return &verify.Store{Folder: folder, Model: "written", Text: sync.OnceValues(m.Text)}, err
}

// pin is the edits that a folder's searches for one property rest on. What an editor finds depends on its time.
type pin struct {
	Kinds    []reduction.Kind
	Files    [][]byte // in the order of the model's
	Formulas []string
}

const (
	worthEditing = 1 << 17 // states
	mostEditing  = 30 * time.Second
)

// checkStored is check for a Store. A model is edited only once, when it has turned out to be large.
func (m *Model) checkStored(ctx context.Context, p *model.Property, o verify.Options, edit Editor) Verified {
	folder, name := o.Store.Folder, fmt.Sprintf("edits for %s, fair %v:", p.Name, o.Fair)
	if folder.Note(name) == nil && edit != nil {
		brief := o
		brief.MaxStates = worthEditing
		r := verify.Check(ctx, m.Program(), p, brief)
		if !errors.Is(r.Err, verify.ErrMaxStates) {
			return Verified{Result: r}
		}
		found := m.edits(ctx, p, o, edit)
		if r.Err = budget.Err(ctx); errors.Is(r.Err, context.Canceled) {
			r.Reason = budget.Reason(r.Err)
			return Verified{Result: r}
		}
		if found.Kinds != nil {
			folder.Abandon(o.Store.Prefix(p.Name))
		}
		note, _ := json.Marshal(found) // it has only text
		folder.Keep(name, note)
	}
	edited, err := m.pinned(folder.Note(name))
	if err != nil {
		return Verified{Result: verify.Result{Verdict: verify.Unknown, Reason: "the edited model in the folder cannot be read: " + err.Error(), Err: err}}
	}
	edited.pin = name
	return m.concluded(ctx, p, o, edited, verify.Check(ctx, edited.Program, named(edited.Program, p.Name), edited.options(o)))
}

// edits gives an editor half of the time and of the memory, and returns its last model.
func (m *Model) edits(ctx context.Context, p *model.Property, o verify.Options, edit Editor) (found pin) {
	ctx, cancel := budget.WithShare(ctx, 1, 2)
	defer cancel()
	ctx, stop := context.WithTimeout(ctx, mostEditing)
	defer stop()
	edit(budget.WithMemory(ctx, budget.Limit(ctx)/2), m, p.Name, o, func(e Edited) {
		found = pin{Kinds: e.Kinds, Formulas: e.Draft.Tree.ReadWith.Formulas}
		for _, file := range m.draft.Tree.Sources {
			if i := slices.IndexFunc(e.Draft.Tree.Sources, func(f *source.File) bool { return f.Name == file.Name }); i >= 0 {
				file = e.Draft.Tree.Sources[i]
			}
			found.Files = append(found.Files, file.Original)
		}
	})
	return found
}

func (m *Model) pinned(note []byte) (Edited, error) {
	var p pin
	if note != nil {
		if err := json.Unmarshal(note, &p); err != nil {
			return Edited{}, err
		}
	}
	if p.Kinds == nil {
		return Edited{Program: m.Program()}, nil
	}
	options := m.draft.Options
	options.Formulas, options.Overlay = p.Formulas, map[string][]byte{}
	for i, file := range m.draft.Tree.Sources {
		options.Overlay[file.Name] = p.Files[i]
	}
	tree, program, err := load.Text(m.Name(), string(p.Files[0]), options)
	return Edited{Program: program, Kinds: p.Kinds, Draft: rewrite.NewDraft(tree, program, options)}, err
}

// options returns those for a search of the edited model.
func (e Edited) options(o verify.Options) verify.Options {
	if o.Store != nil && e.Kinds != nil {
		o.Store = &verify.Store{Folder: o.Store.Folder, Model: e.pin, Text: sync.OnceValues(Drafted(e.Draft, nil).Text)}
	}
	return o
}

package engine

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
	"github.com/chanopt/chanopt/internal/search/verify"
)

// Edited is a model that is proved to have another's verdict for one property.
type Edited struct {
	Program *model.Program
	Kinds   []reduction.Kind // of the alterations
	Draft   *rewrite.Draft   // nil if there are none
	pin     string           // its name in a Store
}

// Editor reports ever smaller models for a property, until it is done or the context ends.
type Editor func(ctx context.Context, m *Model, property string, o verify.Options, smaller func(Edited))

// patience is how long a model is searched as it is written, before it is worth editing.
const patience = 500 * time.Millisecond

// check searches the model while an editor, if there is one, works on it, and starts again on each smaller model.
func (m *Model) check(ctx context.Context, p *model.Property, o verify.Options, edit Editor) Verified {
	if o.NoReduce || o.Compact || o.Search != "" && o.Search != verify.DFS {
		edit = nil
	}
	if edit != nil {
		if r, settles := m.checkUnfairly(ctx, p, o, edit); settles {
			return r
		}
	}
	switch {
	case o.Store != nil:
		return m.checkStored(ctx, p, o, edit)
	case edit == nil:
		return Verified{Result: verify.Check(ctx, m.Program(), p, o)}
	}
	smaller, stopEditing := m.startEditing(ctx, p, o, edit)
	defer stopEditing()
	for current := (Edited{Program: m.Program()}); ; {
		r, next := searchUntil(ctx, current.Program, p.Name, o, smaller)
		if next == nil && r.Err != nil && ctx.Err() == nil {
			if e, more := <-smaller; more { // the memory has run out, and may do for the next
				next = &e
			}
		}
		if next == nil {
			stopEditing()
			return m.concluded(ctx, p, o, current, r)
		}
		current = *next
	}
}

// concluded returns the answer for the user's model, given that of the one that was searched.
func (m *Model) concluded(ctx context.Context, p *model.Property, o verify.Options, searched Edited, r verify.Result) Verified {
	if searched.Kinds == nil || r.Verdict == verify.Holds || r.Err != nil {
		return Verified{Result: r, Edited: searched}
	}
	if inMemory := o; r.Run != nil {
		inMemory.Store = nil
		if real := verify.Follow(ctx, m.Program(), p, inMemory, searched.Program, r.Run); real.Verdict == verify.Fails {
			real.States, real.Transitions, real.Bytes, real.Stored = r.States, r.Transitions, r.Bytes, r.Stored
			return Verified{Result: real, Edited: searched}
		}
	}
	own := verify.Check(ctx, m.Program(), p, o)
	if own.Err != nil && r.Verdict == verify.Fails {
		own.Reason = "the model that suggest makes of it fails, but no such run of this one was found: " + own.Reason
	}
	return Verified{Result: own}
}

// searchUntil searches until it has a verdict, the budget ends, or a smaller model comes.
func searchUntil(ctx context.Context, p *model.Program, property string, o verify.Options, smaller <-chan Edited) (verify.Result, *Edited) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	done := make(chan verify.Result)
	go func() { done <- verify.Check(ctx, p, named(p, property), o) }()
	for {
		select {
		case r := <-done:
			return r, nil
		case e, more := <-smaller:
			if !more {
				smaller = nil
				continue
			}
			cancel()
			if r := <-done; r.Err == nil {
				return r, nil
			}
			return verify.Result{}, &e
		}
	}
}

// startEditing gives an editor half of the time and of the memory. The channel is closed when it ends.
func (m *Model) startEditing(ctx context.Context, p *model.Property, o verify.Options, edit Editor) (_ <-chan Edited, stop func()) {
	ctx, cancel := context.WithCancel(budget.WithProgress(ctx, func(budget.Progress) {}))
	smaller := make(chan Edited)
	var editing sync.WaitGroup
	editing.Go(func() {
		defer close(smaller)
		select {
		case <-time.After(patience):
		case <-ctx.Done():
			return
		}
		share, end := budget.WithShare(ctx, 1, 2)
		defer end()
		edit(budget.WithMemory(share, budget.Limit(ctx)/2), m, p.Name, o, func(e Edited) {
			select {
			case smaller <- e:
			case <-ctx.Done():
			}
		})
	})
	return smaller, func() { cancel(); editing.Wait() }
}

func named(p *model.Program, name string) *model.Property {
	return p.Properties[slices.IndexFunc(p.Properties, func(property *model.Property) bool { return property.Name == name })]
}

package verify

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/meaning/load"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/search/levels"
	"github.com/chanopt/chanopt/internal/search/space"
)

// Store is where the searches of one model keep their states. They go by levels, and go on from where
// they were stopped. The model must be as declared, and the search BFS or the default.
type Store struct {
	Folder *levels.Folder
	Model  string                 // tells its searches from those of other models in the folder
	Text   func() ([]byte, error) // the model as one file, for workers elsewhere
}

// Stored is what a search has taken of a Store.
type Stored struct {
	Levels int
	Bytes  int64 // the most that the folder held
}

// Prefix begins the name of each search for a property.
func (s *Store) Prefix(property string) string { return s.Model + " " + property + " " }

// variant is all that decides the graph of a model's property.
type variant struct {
	Fair, Lossy, WithTrace, WithAssertions, EmptyEnds bool `json:",omitempty"`
	NoReduce, Shortest, Merged, Asymmetric, Wary      bool `json:",omitempty"`
	AnyCycle, Wider                                   bool `json:",omitempty"`
}

type recipe struct {
	Text     []byte
	Property string
	variant
}

func (p *problem) variant() variant {
	o := cmp.Or(p.widens, p).options
	return variant{
		o.Fair, o.Lossy, o.WithTrace, o.WithAssertions, o.EmptyEnds, o.NoReduce, p.wantsShortest(), o.merged, o.asymmetric, o.wary,
		p.monitor != nil && p.monitor.anyCycle, p.widens != nil,
	}
}

// GraphOf makes again the graph that a search in another process has described. It lasts as long as the context.
func GraphOf(ctx context.Context, described []byte) (levels.Graph, error) {
	var r recipe
	if err := json.Unmarshal(described, &r); err != nil {
		return levels.Graph{}, err
	}
	_, program, err := load.Text(filepath.Join(os.DevNull, "model.pml"), string(r.Text), load.Options{Alone: true})
	if err != nil {
		return levels.Graph{}, err
	}
	at := slices.IndexFunc(program.Properties, func(property *model.Property) bool { return property.Name == r.Property })
	if at < 0 {
		return levels.Graph{}, fmt.Errorf("the model has no property %q", r.Property)
	}
	o := Options{
		Fair: r.Fair, Lossy: r.Lossy, WithTrace: r.WithTrace, WithAssertions: r.WithAssertions, EmptyEnds: r.EmptyEnds, NoReduce: r.NoReduce,
		Merge: Unmerged, Store: &Store{}, asymmetric: r.Asymmetric, wary: r.Wary,
	}
	if r.Shortest {
		o.Search = BFS
	}
	layouts := budget.Open(ctx)
	context.AfterFunc(ctx, layouts.Close)
	p, err := newProblem(ctx, program, program.Properties[at], o)
	if err == nil && r.Merged {
		p, err = p.merged(ctx)
	}
	if err == nil {
		if r.AnyCycle {
			p.monitor.anyCycle = true
		}
		p, err = p.reduced(ctx, layouts)
	}
	if err != nil {
		return levels.Graph{}, err
	}
	if p.seekSymmetry(ctx); r.Wider {
		p = p.widened()
	}
	return p.graph(), budget.Err(ctx)
}

// graph has stubborn sets that are a function of the state. The proviso of package levels sees nodes,
// and so serves only where a state is in at most one; see proviso.
func (p *problem) graph() levels.Graph {
	g := levels.Graph{Cycles: p.cycles(), Void: errBlocked, Recipe: func() ([]byte, error) {
		text, err := p.options.Store.Text()
		if err != nil {
			return nil, err
		}
		return json.Marshal(recipe{text, p.property.Name, p.variant()})
	}}
	if p.plan != nil {
		if g.Reduction = levels.Reduced; !g.Cycles && (p.monitor == nil || p.monitor.hasOneState()) {
			g.Reduction = levels.Watched
		}
	}
	g.New = func(ctx context.Context, account *budget.Account) space.System {
		s := p.newSteady(ctx, account, g.Reduction)
		if p.asksForTurns() {
			return newTurns(s)
		}
		return s
	}
	return g
}

func (m *monitor) hasOneState() bool {
	a := m.automaton
	return len(a.States) == 1 || len(a.States) == 2 && a.Sink == 1-a.Initial
}

// searchStored is the search in a Store.
func (p *problem) searchStored(ctx context.Context, t task) outcome {
	store, g := p.options.Store, p.graph()
	name, _ := json.Marshal(p.variant()) // it has only truth values
	found, err := store.Folder.Search(ctx, store.Prefix(p.property.Name)+string(name), g, t.Jobs, t.MaxStates)
	o := outcome{err: err, states: found.States, transitions: found.Transitions, bytes: found.Bytes, stored: &Stored{int(found.Levels), found.Disk}}
	account := budget.Open(ctx)
	defer account.Close()
	switch {
	case errors.Is(err, levels.ErrLimit):
		o.err = ErrMaxStates
	case found.Path != nil:
		if o.found, o.err = retrace(g.New(ctx, account), g.Reduction, found); o.found != nil {
			o.found = t.shorten(ctx, o.found, min(leastEffort+o.states, mostEffort))
		} else {
			o.err = cmp.Or(budget.Err(ctx), o.err)
		}
	case found.Doubt != nil:
		// A worker names places in its own copy of the model.
		s := g.New(ctx, account)
		expandAll(s, found.Doubt.Key)
		o.doubt, o.err = cmp.Or(s.Found().Doubt, found.Doubt.Reason), budget.Err(ctx)
	}
	return o
}

// retrace goes along the path and the cycle of a search by levels, and numbers each move among all.
func retrace(s space.System, how levels.Reduction, found levels.Outcome) (*finding, error) {
	plain, trim := s, 0
	if t, fair := s.(*turns); fair {
		plain, trim = t.inner, turnBytes
	}
	n, all, at := s.Found(), plain.Found(), s.First()
	successor := func(n *space.Node, wanted func(i int) bool) int {
		for i := range n.Len() {
			if wanted(i) {
				return i
			}
		}
		return -1
	}
	f := &finding{path: []digest{digestOf(at[:len(at)-trim])}}
	for step, next := range slices.Concat(found.Path[1:], found.Cycle) {
		isNext, taken := func(i int) bool { return levels.Digest(n.Key(i)) == next }, -1
		if how != levels.Unreduced && s.Open(at) {
			if _, reduced := s.Reduce(nil); reduced {
				taken = successor(n, isNext)
			}
		}
		if taken < 0 {
			expandAll(s, at)
			taken = successor(n, isNext)
		}
		if taken < 0 {
			return nil, cmp.Or(n.Err, errLost)
		}
		to, neglected := slices.Clone(n.Key(taken)), all.Neglected(taken)
		if expandAll(plain, at[:len(at)-trim]); all.Violation != nil { // the search had put this move off
			break
		}
		node := to[:len(to)-trim]
		choice := successor(all, func(i int) bool {
			return slices.Equal(all.Key(i), node) && all.Neglected(i).Without(neglected) == space.Pids{}
		})
		if choice < 0 {
			return nil, cmp.Or(all.Err, errLost)
		}
		if at = to; step < len(found.Path)-1 {
			f.path = append(f.path, digestOf(node))
		} else {
			f.cycle = append(f.cycle, hop{digestOf(node), int32(choice)})
		}
	}
	if expandAll(s, at); n.Violation != nil {
		for _, h := range f.cycle {
			f.path = append(f.path, h.to)
		}
		f.cycle, f.violation = nil, n.Violation
	} else if f.cycle == nil {
		return nil, cmp.Or(n.Err, errLost)
	}
	return f, nil
}

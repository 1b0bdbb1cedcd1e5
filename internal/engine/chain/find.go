package chain

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/meaning/load"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
	"github.com/chanopt/chanopt/internal/text/source"
)

const (
	// mostRetries bounds the proofs that are tried in other orders, once the likeliest has come to a dead end.
	mostRetries = 100
	// mostPartial bounds those that look for the edits of one class which can be proved without the others.
	mostPartial = 40
	// mostSlow bounds those that search.
	mostSlow = 4
)

// obstacle is a step that was not proved.
type obstacle struct {
	way
	edit *edit // the likeliest to blame; nil if it is one of the two models
	prove.Stop
	// misfit is set if the models of the step differ in something that is no edit.
	misfit bool
}

// finder looks for an order in which the edits of a diff can be proved, depth first.
type finder struct {
	*diff
	question
	own           [2]*version // the ends, in the lineage of the question
	seen          map[string]bool
	retries, slow int
	// patience ends the search for other orders. It is nil until the first dead end.
	patience context.Context
	release  context.CancelFunc
	// furthest is the dead end with the fewest edits left, and obstacles are what stopped it.
	furthest  *version
	obstacles []*obstacle
}

// find returns the steps from one end of a diff to the other, or else how far they go.
func (q question) find(ctx context.Context, d *diff) ([]*step, *finder) {
	f := &finder{diff: d, question: q, seen: map[string]bool{}, release: func() {}}
	defer func() { f.release() }()
	start, err := f.version(ctx, make([]bool, len(d.edits)))
	for side := 0; side < 2 && err == nil; side++ {
		f.own[side], err = f.surveyed(ctx, d.ends[side].draft, nil)
	}
	if err != nil {
		f.obstacles = []*obstacle{f.unreadable(err)}
		return nil, f
	}
	first, o := f.same(ctx, f.own[0], start)
	if o != nil {
		f.obstacles = []*obstacle{o}
		return nil, f
	}
	if rest := f.from(ctx, start); rest != nil {
		return append([]*step{first}, rest...), f
	}
	return nil, f
}

// same proves that a model of the user's is its outline: they differ only in hints and in claims that are not asked for.
func (f *finder) same(ctx context.Context, from, to *version) (*step, *obstacle) {
	s := &step{from: from, to: to, way: way{kind: Structure}}
	o := f.prove(ctx, s, f.Properties, false)
	if o != nil && o.misfit {
		s.way = layout.ways[0]
		if f.prove(ctx, s, f.Properties, false) == nil {
			return s, nil
		}
	}
	return s, o
}

func (f *finder) version(ctx context.Context, made []bool) (*version, error) {
	tree, program, err := load.Text(betweenName, f.write(made), load.Options{Halt: func() error { return budget.Err(ctx) }})
	if err != nil {
		return nil, err
	}
	return f.surveyed(ctx, rewrite.NewDraft(tree, program, load.Options{}), made)
}

// surveyed makes a model of the attempt's lineage.
func (q question) surveyed(ctx context.Context, draft *rewrite.Draft, made []bool) (*version, error) {
	m, err := prove.NewModel(ctx, draft.Program)
	if err != nil {
		return nil, err
	}
	m.Lineage = q.lineage
	return &version{m, draft, made}, nil
}

func (f *finder) unreadable(err error) *obstacle {
	o := &obstacle{Stop: prove.Stop{Cause: err.Error()}, misfit: true}
	if faults, placed := errors.AsType[source.ErrorList](err); placed {
		o.Cause, o.At = "on its own it makes no model: "+faults[0].Message, faults[0].Span
	}
	return o
}

func (v *version) pending() (n int) {
	for _, made := range v.made {
		if !made {
			n++
		}
	}
	return n
}

func (f *finder) isSpent(ctx context.Context) bool {
	return ctx.Err() != nil || f.patience != nil && (f.retries > mostRetries || f.patience.Err() != nil)
}

// from returns the steps from a version to the end, or nil. All the edits of a class are tried
// together, then some of them, and only then with a search.
func (f *finder) from(ctx context.Context, v *version) []*step {
	if v.pending() == 0 {
		last, o := f.same(ctx, v, f.own[1])
		if o != nil {
			f.deadEnd(ctx, v, []*obstacle{o})
			f.retries = mostRetries + 1
			return nil
		}
		return []*step{last}
	}
	key := fmt.Sprint(v.made)
	if f.seen[key] {
		return nil
	}
	f.seen[key] = true
	stopped := map[*class]*obstacle{}
	for _, stage := range []func(context.Context, *version, []*edit, *obstacle) (*step, *obstacle){f.all, f.some, f.bySearch} {
		for _, c := range order {
			edits := f.ready(v, slices.DeleteFunc(slices.Clone(f.edits), func(e *edit) bool { return v.made[e.id] || e.class != c }))
			if len(edits) == 0 || f.isSpent(ctx) {
				continue
			}
			s, o := stage(ctx, v, edits, stopped[c])
			if stopped[c] = o; s == nil {
				continue
			}
			if rest := f.from(ctx, s.to); rest != nil {
				return append([]*step{s}, rest...)
			}
		}
	}
	var obstacles []*obstacle
	for _, c := range order {
		if stopped[c] != nil {
			obstacles = append(obstacles, stopped[c])
		}
	}
	f.deadEnd(ctx, v, obstacles)
	return nil
}

func (f *finder) deadEnd(ctx context.Context, v *version, obstacles []*obstacle) {
	if f.patience == nil {
		f.patience, f.release = budget.WithShare(ctx, 1, 3)
	}
	if f.furthest == nil || v.pending() < f.furthest.pending() && len(obstacles) > 0 {
		f.furthest, f.obstacles = v, obstacles
	}
}

// ready returns those of the edits that need no others. A change of processes is proved with all that is left.
func (f *finder) ready(v *version, edits []*edit) []*edit {
	if len(edits) > 0 && edits[0].class == ofProcesses {
		others := slices.DeleteFunc(slices.Clone(f.edits), func(e *edit) bool { return v.made[e.id] || e.class == ofProcesses })
		return append(edits, others...)
	}
	for {
		made, n := with(v.made, edits), len(edits)
		edits = slices.DeleteFunc(slices.Clone(edits), func(e *edit) bool {
			return slices.ContainsFunc(e.needs, func(other *edit) bool { return !made[other.id] })
		})
		if len(edits) == n {
			return edits
		}
	}
}

func with(made []bool, edits []*edit) []bool {
	made = slices.Clone(made)
	for _, e := range edits {
		made[e.id] = true
	}
	return made
}

// try proves some edits of one class, in its quick or its slow ways.
func (f *finder) try(ctx context.Context, v *version, edits []*edit, slow bool) (*step, *obstacle) {
	if f.patience != nil {
		f.retries++
	}
	to, err := f.version(ctx, with(v.made, edits))
	var first *obstacle
	if err != nil {
		first = f.unreadable(err)
		first.way = edits[0].ways[0]
	}
	ways := slices.Clone(edits[0].ways)
	if edits[0].class == cut { // the narrower proof says more, where it succeeds
		ways[0], ways[1] = ways[1], ways[0]
	}
	for _, w := range ways {
		if err != nil || w.slow != slow || w.backward && f.OnlyGains {
			continue
		}
		s := &step{from: v, to: to, way: w, edits: edits}
		o := f.prove(ctx, s, f.Properties, false)
		if o == nil {
			return s, nil
		} else if first == nil || w == edits[0].ways[0] {
			first = o
		}
	}
	if first == nil {
		first = &obstacle{way: edits[0].ways[0], Stop: prove.Stop{Cause: "a model for finding bugs cannot have an edit undone"}}
	}
	if e := f.entryAt(first.At); e != nil {
		if i := slices.IndexFunc(edits, func(x *edit) bool { return slices.Contains(e.edits(), x) }); i >= 0 {
			first.edit = edits[i]
		}
	}
	return nil, first
}

func (f *finder) all(ctx context.Context, v *version, edits []*edit, _ *obstacle) (*step, *obstacle) {
	s, o := f.try(ctx, v, edits, false)
	if o != nil && o.Promising { // later edits could only stand in its way
		return f.bySearch(ctx, v, edits, o)
	}
	if o != nil && o.edit == nil && (len(edits) == 1 || edits[0].class == ofProcesses) {
		o.edit = edits[0]
	}
	return s, o
}

// some leaves out the edit that each failure points at, or if it points at none, tries each half.
func (f *finder) some(ctx context.Context, v *version, edits []*edit, whole *obstacle) (*step, *obstacle) {
	if whole == nil || edits[0].class == ofProcesses {
		return nil, whole
	}
	trials := 0
	var within func(edits []*edit, o *obstacle) *step
	within = func(edits []*edit, o *obstacle) *step {
		parts := [][]*edit{edits[:len(edits)/2], edits[len(edits)/2:]}
		if o.edit != nil {
			parts = [][]*edit{slices.DeleteFunc(slices.Clone(edits), func(e *edit) bool { return e == o.edit })}
		} else if len(edits) == 1 {
			if o.edit = edits[0]; whole.edit == nil {
				*whole = *o
			}
			return nil
		}
		for _, part := range parts {
			if part = f.ready(v, part); len(part) == 0 || trials == mostPartial || f.isSpent(ctx) {
				continue
			}
			trials++
			s, o := f.try(ctx, v, part, false)
			if s == nil {
				s = within(part, o)
			}
			if s != nil {
				return s
			}
		}
		return nil
	}
	s := within(edits, whole)
	if whole.edit == nil {
		whole.edit = edits[0]
	}
	return s, whole
}

func (f *finder) bySearch(ctx context.Context, v *version, edits []*edit, quick *obstacle) (*step, *obstacle) {
	c := edits[0].class
	if quick == nil || quick.misfit || quick.slow || f.slow == mostSlow || c == structure && !quick.OutOfEffort ||
		!slices.ContainsFunc(c.ways, func(w way) bool { return w.slow }) {
		return nil, quick
	}
	f.slow++
	share, release := budget.WithShare(ctx, 1, 2)
	defer release()
	s, _ := f.try(share, v, edits, true)
	if quick.slow = true; s != nil {
		return s, nil
	}
	return nil, quick
}

package symmetry

import (
	"context"
	"iter"
	"slices"

	"github.com/chanopt/chanopt/internal/base/scc"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/moves"
)

// longestOpening bounds the steps that are tried on the way to a scene.
const longestOpening = 1 << 15

// opening is one run of the model, as far as the state that a scene follows.
type opening struct {
	*machine.Runner
	moves *moves.Enumerator
	steps int
	// Whether a run, and whether a loop, lies ahead of a location, and whether it is in a loop.
	starts, loops, looping map[*model.Location]bool
}

// scenes yields the scene that follows the last run. Then comes a smaller one, in which each process has
// come to its loop: the first of a ring often does something more before it, such as to make the token.
func scenes(work *effort, s *Setting) iter.Seq[*scene] {
	return func(yield func(*scene) bool) {
		running := s.Machine
		running.Resets, running.Immortal, running.Room = nil, true, nil
		o := newOpening(work.ctx, machine.New(s.Survey.Program, running).NewRunner(s.View))
		defer func() { work.spend(stepCost * o.steps) }()
		if o.Start().Fault.Fatal() {
			return
		}
		starters := map[int]bool{}
		for pid := range o.Layout().Processes {
			starters[pid] = o.starts[o.Location(pid)]
		}
		starting := func(pid int) bool { return o.starts[o.Location(pid)] }
		// A process may wait for another before it starts the next.
		for o.advance(starting); o.any(starting) && s.Waived != Started && o.round(func(int) bool { return true }); {
			o.advance(starting)
		}
		if c := newScene(s, o.Runner); c == nil || !yield(c) {
			return
		}
		before := slices.Clone(o.State())
		o.advance(func(pid int) bool {
			at := o.Location(pid)
			return starters[pid] && !slices.ContainsFunc(at.Edges, waits) || o.loops[at] && !o.looping[at]
		})
		if c := newScene(s, o.Runner); c != nil && !slices.Equal(before, o.State()) {
			yield(c)
		}
	}
}

func waits(e *model.Edge) bool { return e.Action == model.Receive }

func newOpening(ctx context.Context, r *machine.Runner) *opening {
	o := &opening{Runner: r, moves: moves.New(r), starts: map[*model.Location]bool{}, loops: map[*model.Location]bool{}, looping: map[*model.Location]bool{}}
	o.moves.Context = ctx
	for _, t := range r.Machine.Program.Proctypes {
		components := scc.Build(len(t.Locations), func(id int, add func(int)) {
			for _, e := range t.Locations[id].Edges {
				add(e.To.ID)
			}
		}).Components()
		for again := true; again; {
			again = false
			for _, id := range components.Order {
				at := t.Locations[id]
				o.looping[at] = components.OnCycle(int(id))
				starts := slices.ContainsFunc(at.Edges, func(e *model.Edge) bool { return e.Spawn != nil || o.starts[e.To] })
				loops := o.looping[at] || slices.ContainsFunc(at.Edges, func(e *model.Edge) bool { return o.loops[e.To] })
				again, o.starts[at], o.loops[at] = again || starts != o.starts[at], starts, loops
			}
		}
	}
	return o
}

func (o *opening) any(is func(pid int) bool) bool {
	for pid := range o.Layout().Processes {
		if is(pid) {
			return true
		}
	}
	return false
}

// advance moves some processes for as long as they can.
func (o *opening) advance(which func(pid int) bool) {
	for o.round(which) {
	}
}

// round lets some processes make their first move, and reports whether any had one.
func (o *opening) round(which func(pid int) bool) (moved bool) {
	for pid := 0; pid < len(o.Layout().Processes) && o.steps < longestOpening && !o.moves.Looped && !o.moves.TooLong; pid++ {
		if o.steps++; !which(pid) {
			continue
		}
		var after machine.State
		o.moves.EachOf(pid, func(m *moves.Move) bool {
			if o.steps += len(m.Steps); !m.Failure.Fault.Fatal() {
				after = slices.Clone(o.State())
			}
			return false
		})
		if after != nil {
			o.steps += len(after) / 256
			o.Load(after)
			moved = true
		}
	}
	return moved
}

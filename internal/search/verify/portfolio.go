package verify

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/search/store"
)

// best returns a violation before a complete search, and that before one that was cut short.
func best(outcomes ...outcome) outcome {
	if i := slices.IndexFunc(outcomes, func(o outcome) bool { return o.found != nil }); i >= 0 {
		return outcomes[i]
	}
	return outcomes[max(slices.IndexFunc(outcomes, outcome.settles), 0)]
}

// race runs a differently seeded search on each job until one settles the task, as Swarm does
// (Holzmann, Joshi and Groce 2011). Each has its own store, so a seed gives the same search with any number of jobs.
func (t task) race(ctx context.Context) outcome {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	outcomes := make([]outcome, t.Jobs)
	var bytes atomic.Int64
	var jobs sync.WaitGroup
	for job := range outcomes {
		entrant, o := t, &outcomes[job]
		entrant.Seed += uint64(job)
		jobs.Go(func() {
			if *o = t.hunts.beside(ctx, entrant, t.Jobs); o.settles() {
				cancel()
			}
			o.seed = entrant.Seed
			bytes.Add(o.bytes)
		})
	}
	jobs.Wait()
	winner := best(outcomes...)
	winner.bytes = bytes.Load()
	return winner
}

// rival is a search that runs beside a large one, on a share of one core. Each may save a factor
// of millions or nothing, which only trying tells.
type rival struct {
	from int // it starts once the main search has so many nodes
	rest int // while that runs, it rests so many times as long as it works
	// An endless one is given only so long after the main search has run out of memory.
	endless bool
	// run is given the task with one job, and a pace that it must call. With no answer it returns an error.
	run func(ctx context.Context, t task) outcome
}

// stint is how long a rival works between two rests.
const stint = 10 * time.Millisecond

// thoroughly is the rival with the stubborn sets of the fixpoint, which cost tens of times more a state.
var thoroughly = rival{from: alone, rest: 4, run: func(ctx context.Context, t task) outcome {
	t.thorough = true
	return t.challenge(ctx)
}}

// portfolio searches depth first, with rivals that draw on the same budget. The first to settle the
// task wins. If the main search runs out of memory, the rivals go on with all of it, and no rests.
func (t task) portfolio(ctx context.Context, rivals ...rival) outcome {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	mainEnded, quiet := make(chan struct{}), budget.WithProgress(ctx, func(budget.Progress) {})
	outcomes, starts := make([]outcome, len(rivals)), make([]func(), len(rivals))
	brief, enough := context.WithCancel(quiet)
	defer enough()
	var jobs sync.WaitGroup
	for i, r := range rivals {
		own, o, quiet := t, &outcomes[i], quiet
		if r.endless {
			quiet = brief
		}
		own.Jobs, own.pace, o.err = 1, throttle(ctx, r.rest, mainEnded), context.Canceled // if it never starts
		starts[i] = sync.OnceFunc(func() {
			jobs.Go(func() {
				if *o = r.run(quiet, own); crowdedOut(*o, mainEnded) && ctx.Err() == nil {
					*o = r.run(quiet, own)
				}
				if o.settles() {
					cancel()
				}
			})
		})
	}
	t.pace = func(nodes int) {
		for i, r := range rivals {
			if nodes > r.from {
				starts[i]()
			}
		}
	}
	began := time.Now()
	o := t.depthFirst(ctx)
	if !o.outgrown() {
		cancel()
	}
	linger := time.AfterFunc(lingering*time.Since(began), enough)
	defer linger.Stop()
	close(mainEnded)
	jobs.Wait()
	winner := best(append([]outcome{o}, outcomes...)...)
	if winner.states == 0 { // a hunt stores none
		winner.states, winner.transitions, winner.bytes = o.states, o.transitions, o.bytes
	}
	return winner
}

// crowdedOut reports whether a rival has run out of memory beside the main search, and if so waits for that to end.
func crowdedOut(o outcome, mainEnded <-chan struct{}) bool {
	if !o.outgrown() {
		return false
	}
	select {
	case <-mainEnded:
		return false
	default:
		<-mainEnded
		return true
	}
}

// challenge first looks for a violation close by, which a depth-first search can pass for long.
func (t task) challenge(ctx context.Context) outcome {
	if o := t.plain(leastEffort).breadthFirst(ctx, quest{}); o.found != nil {
		return o
	}
	return t.depthFirst(ctx)
}

func (o outcome) settles() bool { return o.found != nil || o.err == nil }

// outgrown reports whether a search has no answer for want of memory.
func (o outcome) outgrown() bool {
	_, full := errors.AsType[*budget.OutOfMemoryError](o.err)
	return o.found == nil && (full || errors.Is(o.err, store.ErrFull))
}

// throttle returns a pace that rests between stints, until the channel is closed.
func throttle(ctx context.Context, rest int, until <-chan struct{}) func(int) {
	var began time.Time
	return func(int) {
		if worked := time.Since(began); began.IsZero() {
			began = time.Now()
		} else if worked > stint {
			select {
			case <-time.After(time.Duration(rest) * min(worked, time.Second)):
			case <-until:
			case <-ctx.Done():
			}
			began = time.Now()
		}
	}
}

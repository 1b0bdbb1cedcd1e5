package verify

import (
	"cmp"
	"context"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/chanopt/chanopt/internal/base/bitset"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/moves"
	"github.com/chanopt/chanopt/internal/search/hunt"
	"github.com/chanopt/chanopt/internal/text/source"
)

// Coverage is what the hunts have been through, beside the exact search.
type Coverage struct {
	Searches, Visits  int64
	States            int64 // how many of those visited were different; an estimate
	Depth             int   // in moves
	Taken, Statements int   // how many of the model's statements some move has taken, and all
}

const (
	// Hunts have one part in huntsShare of the memory.
	huntsShare = 16
	// Each hunt makes moves of eagerSteps steps in all before it rests, and then works one part in 1+huntsRest of the time.
	eagerSteps, huntsRest = 1 << 22, 7
	// randomVisits is how many it visits for each node that a Random search stores.
	randomVisits = 4
	// Once the exact search is out of memory, hunts go on for so many times as long as that took.
	lingering = 10
	// bout is how many nodes a hunt visits between two looks at the budget.
	bout = 64
)

// hunts is those of one task.
type hunts struct {
	problem *problem // without symmetry, which would hide who has moved
	mutex   sync.Mutex
	covered hunt.Coverage
	taken   bitset.Set // by statement

	numbers    map[*model.Edge]int // of the statements in the text
	statements int
}

// newHunts returns nil if there are to be none.
func (p *problem) newHunts() *hunts {
	if o := p.options; !o.Hunt || o.MaxStates > 0 || p.wantsShortest() || o.NoReduce && o.Search != Random {
		return nil
	}
	hs, written := &hunts{problem: p.whole(), numbers: map[*model.Edge]int{}}, map[source.Span]int{}
	for _, t := range p.machine.Program.Proctypes {
		for _, e := range t.Edges {
			if _, known := written[e.Span]; !known && !e.Implicit {
				written[e.Span] = len(written)
			}
			if !e.Implicit {
				hs.numbers[e] = written[e.Span]
			}
		}
	}
	hs.statements, hs.taken = len(written), bitset.New(len(written))
	return hs
}

// coverage returns nil if no hunt has begun.
func (hs *hunts) coverage() *Coverage {
	if hs == nil || hs.covered.Searches == 0 {
		return nil
	}
	c := &hs.covered
	return &Coverage{c.Searches, c.Visits, c.Nodes(), c.Depth, hs.taken.Len(), hs.statements}
}

// hunter is one of the hunts. Call end on it.
type hunter struct {
	*hunt.Hunter
	hunts  *hunts
	search *search
	moves  []hunt.Move
	taken  bitset.Set
	steps  int
	catch  *hunt.Catch
}

// begin starts a hunt, of which there may be so many at once.
func (hs *hunts) begin(ctx context.Context, t task, among int) *hunter {
	p := hs.problem
	x := p.newExpander()
	t.thorough, t.pace, t.newSystem, t.first = false, nil, p.newSystem, x.watched(x).First()
	h := &hunter{hunts: hs, search: t.newSearch(ctx), taken: bitset.New(hs.statements)}
	onMove := x.OnMove
	x.Reserve, x.OnMove = h.search.account.Reserve, func(m *moves.Move) bool {
		kept := x.Len()
		goesOn := onMove(m)
		if x.Len() > kept {
			h.moves = append(h.moves[:kept], h.describe(m))
		}
		return goesOn
	}
	h.Hunter = hunt.New(p.around(x, h.search), t.first, hunt.Options{
		Seed: t.Seed, Cycles: t.cycles, Account: h.search.account, Memory: min(p.memory/int64(huntsShare*among), 1<<28),
		Digest: func(key []byte) uint64 { return uint64(digestOf(key)) },
		Move:   func(move int) hunt.Move { return h.moves[move] },
	})
	return h
}

func (h *hunter) describe(m *moves.Move) (described hunt.Move) {
	h.steps += len(m.Steps)
	for i := range m.Steps {
		if statement, written := h.hunts.numbers[m.Steps[i].Edge]; written {
			h.taken.Add(statement)
			described.Statements = described.Statements*31 + uint64(statement+1)
		}
	}
	if len(m.Steps) > 0 {
		described.Pid = m.Steps[0].Pid
	}
	return described
}

// advance reports whether the hunt goes on after so many visits more.
func (h *hunter) advance(visits int) bool {
	for ; visits > 0 && h.catch == nil && !h.search.stopped.Load(); visits -= bout {
		var err error
		h.catch, err = h.Advance(min(visits, bout))
		h.search.fail(err)
	}
	return h.catch == nil && !h.search.stopped.Load()
}

// end never settles a task but by a violation.
func (h *hunter) end() outcome {
	hs, o := h.hunts, h.search.finish()
	hs.mutex.Lock()
	hs.covered.Add(h.Coverage)
	hs.taken.Union(h.taken)
	hs.mutex.Unlock()
	if h.catch == nil {
		return outcome{err: cmp.Or(o.err, context.Canceled)}
	}
	f := &finding{violation: h.catch.Violation}
	for _, s := range h.catch.Path {
		f.path = append(f.path, digest(s.Digest))
	}
	for _, s := range h.catch.Cycle {
		f.cycle = append(f.cycle, hop{digest(s.Digest), s.Successor})
	}
	f = h.search.shorten(h.search.ctx, f, leastEffort)
	f.guide = hs.problem
	return outcome{found: f}
}

// rivals returns a hunt for each job, so that all have work once the exact search is out of memory.
func (hs *hunts) rivals(jobs int) (rivals []rival) {
	for job := 0; hs != nil && job < jobs; job++ {
		rivals = append(rivals, rival{from: alone, rest: huntsRest, endless: true, run: func(ctx context.Context, t task) outcome {
			t.Seed += uint64(job)
			h := hs.begin(ctx, t, jobs)
			for h.advance(bout) {
				if h.steps > eagerSteps {
					t.pace(0)
				}
			}
			return h.end()
		}})
	}
	return rivals
}

// beside runs a shuffled search by turns with a hunt, so that the seed alone decides which ends first.
func (hs *hunts) beside(ctx context.Context, t task, among int) outcome {
	shuffle := rand.New(rand.NewPCG(t.Seed, 0))
	if hs == nil {
		return t.checkEmptiness(ctx, shuffle)
	}
	exact, caught := context.WithCancel(ctx)
	defer caught()
	h, began := hs.begin(ctx, t, among), time.Now()
	t.pace = func(nodes int) {
		if h.advance(randomVisits*nodes - int(h.Visits)); h.catch != nil {
			caught()
		}
	}
	o := t.checkEmptiness(exact, shuffle)
	for until := time.Now().Add(lingering * time.Since(began)); o.outgrown() && time.Now().Before(until) && h.advance(bout); {
	}
	if hunted := h.end(); hunted.found != nil {
		o.found, o.err = hunted.found, nil
	}
	return o
}

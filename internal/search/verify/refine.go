package verify

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sort"

	"github.com/chanopt/chanopt/internal/analysis/facts"
	"github.com/chanopt/chanopt/internal/analysis/ranges"
	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/search/space"
	"github.com/chanopt/chanopt/internal/search/store"
)

var errNothingToForget = errors.New("all the data are needed")

const (
	// large is how many nodes the exact search stores before one that forgets data joins it.
	large = 1 << 16
	// With its rests and its unknown values, a search that forgets less than fewBits cannot win.
	fewBits, manyBits = 4, 16
	// A round searches so many nodes breadth first, and then depth first, before it is weighed.
	glance, trial = 1 << 9, 1 << 14
	// fewValues are those of an item that may be put back just to make a search smaller.
	fewValues = 16
	// shortestEnd is how many moves before its end a false counterexample is first tried from.
	shortestEnd = 16
	// mostRounds is how often a script may go round its cycle before the data must repeat.
	mostRounds = 300
	// longestGuess is the memory of a move on unknown data, which may count up for ever.
	longestGuess = 4 << 20
)

// mayForget reports whether nothing looks at whether a process can move, which may be unknown (D8).
// The ranges are those of the declared structure.
func (p *problem) mayForget() bool {
	return p.survey != nil && p.watch == nil && p.block == nil && !p.options.Compact && p.options.Structure == nil &&
		(!p.demands(noScheduling) || facts.OfOrder.In(p.survey.Program, p.property) == nil)
}

// refiner looks for data without which the property still holds. It starts with none, and puts back
// what rules out each false counterexample (Clarke, Grumberg, Jha, Lu and Veith 2000).
type refiner struct {
	exact    *problem
	task     task
	data     *data
	open     [][]bool
	harmless map[*model.Expr]bool
	// forgotten are the items that a state can do without so far, the cheapest first.
	forgotten []item
	depth     int  // of the exact problem's frontier
	eager     bool // the last search that was weighed promises so much that it takes no rests
}

// refine is a rival of the problem's own search.
func (p *problem) refine(ctx context.Context, t task) outcome {
	bounds := ranges.Of(ctx, p.survey)
	r := &refiner{exact: p.whole(), task: t, data: dataOf(p), open: openLocations(p.machine, bounds), harmless: harmless(p.survey, bounds)}
	r.task.thorough, r.task.guesses, r.task.Jobs = false, true, 1
	r.task.pace = func(nodes int) {
		if t.pace != nil && !r.eager {
			t.pace(nodes)
		}
	}
	r.forgotten = r.data.byCost(ctx, r.exact, r.task.pace)
	r.depth = len(r.on(r.exact).frontier(ctx))
	for len(r.forgotten) > 0 && (t.Forgetful || r.data.bits(r.forgotten) >= fewBits) {
		if o, final := r.round(ctx); final {
			return o
		}
	}
	return outcome{err: errNothingToForget}
}

// round searches without what is forgotten so far. Unless the outcome is final, it has put something back.
func (r *refiner) round(ctx context.Context) (o outcome, final bool) {
	abstract := r.without(r.forgotten)
	t := r.on(abstract)
	if t.first == nil { // a divisor has the value that stands for any
		return outcome{err: errNothingToForget}, true
	}
	// A short counterexample is quick to try.
	if o = t.upTo(glance).breadthFirst(ctx, quest{}); o.found == nil && (o.err != nil || t.cycles) {
		o = t.upTo(trial).depthFirst(ctx)
	}
	if !o.settles() {
		far := t.frontier(ctx)
		r.eager = len(far) > r.depth && r.data.bits(r.forgotten) >= manyBits
		if len(far) < r.depth && r.narrow(ctx, abstract, far) {
			return o, false
		}
		o = t.depthFirst(ctx)
	}
	if o.found == nil {
		o.note = nameItems(r.forgotten)
		return o, true
	}
	account := budget.Open(ctx)
	defer account.Close()
	s, err := abstract.scriptOf(ctx, o.found, account, r.task.pace)
	if err != nil {
		return outcome{err: err}, true
	}
	guide := r.exact.following(s)
	tried := r.try(ctx, guide, nil)
	if tried.found != nil {
		o.found, tried.found.guide = tried.found, guide
		return o, true
	}
	final = tried.doubt != "" || !r.putBack(ctx, abstract, s, len(r.forgotten)) || ctx.Err() != nil
	return outcome{err: cmp.Or(budget.Err(ctx), errNothingToForget)}, final
}

func (t task) upTo(states int64) task {
	t.MaxStates = min(states, cmp.Or(t.MaxStates, states))
	return t
}

// frontier returns the way to where a breadth-first search has come after some moves. The more
// a state space branches, the shorter that is.
func (t task) frontier(ctx context.Context) []digest {
	moves := 0
	o := t.breadthFirst(ctx, quest{goal: func(*space.Node, int) bool { moves++; return moves > trial/2 }})
	if o.found == nil {
		return nil
	}
	return o.found.path
}

// narrow is for a problem that branches more than the model, by choices that it cannot decide. It
// puts back the cheap items that rule out a way, if there are such.
func (r *refiner) narrow(ctx context.Context, abstract *problem, way []digest) bool {
	account := budget.Open(ctx)
	defer account.Close()
	s, err := abstract.scriptOf(ctx, &finding{path: way}, account, r.task.pace)
	if err != nil {
		return false
	}
	s.idle = true
	cheap := sort.Search(len(r.forgotten), func(i int) bool { return r.data.cost[r.forgotten[i]] > fewValues })
	return r.putBack(ctx, abstract, s, cheap)
}

// whole returns the problem with no symmetry, which what is forgotten need not respect.
func (p *problem) whole() *problem {
	w := p.withoutGroup()
	if running := p.machine.Options; running.Immortal {
		running.Immortal = false
		w.machine = machine.New(p.machine.Program, running)
	}
	return w
}

func (r *refiner) without(items []item) *problem {
	a := *r.exact
	a.forgotten, a.view.Unknowns, a.view.Harmless = &abstraction{slotsOf(items), r.open}, true, r.harmless
	return &a
}

// on returns the task for another problem.
func (r *refiner) on(p *problem) task {
	t, x := r.task, p.newExpander()
	t.first, t.reduces = x.watched(x).First(), p.plan != nil
	t.newSystem = func(s *search) space.System {
		system := p.newSystem(s)
		if w, is := system.(wary); is {
			w.x.limitMoves()
		}
		return system
	}
	return t
}

func (x *expander) limitMoves() {
	room, left := x.Moves.Room, int64(longestGuess)
	x.Moves.Room = func(bytes int64) bool {
		if bytes > left {
			return false
		}
		left -= bytes
		return room(bytes)
	}
}

// try searches a problem that follows a script: from its own first node, or else from that
// of the script, which has forgotten more.
func (r *refiner) try(ctx context.Context, p *problem, origin *store.Packer) outcome {
	s := p.script
	t := r.on(p).plain(int64(leastEffort + len(s.moves) + mostRounds*(len(s.moves)-s.loop)))
	if origin != nil {
		state, rest := origin.Unpack(s.nodes[0])
		t.first = slices.Concat(p.newPacker().Pack(nil, state), []byte{0}, rest) // with the first cue
	}
	return t.depthFirst(ctx)
}

// putBack keeps enough among the first items to rule out a script, and reports false if nothing does.
// It finds the costliest that is needed by bisection, then the next, and so on (Junker 2004).
func (r *refiner) putBack(ctx context.Context, abstract *problem, whole *script, among int) bool {
	var s *script
	var origin *store.Packer
	rulesOut := func(kept int) bool {
		return r.try(ctx, r.without(r.forgotten[kept:]).following(s), origin).found == nil
	}
	// A long run does much that has nothing to do with its end. So look first for data that make the
	// end harmless, and else for the shortest last part that cannot happen.
	forced := *whole
	forced.forced, s = true, &forced
	explained := whole.loop == len(whole.moves) && rulesOut(among)
	for length := shortestEnd; !explained; length *= 2 {
		if s, origin = whole.from(max(whole.loop-length, 0)), abstract.newPacker(); length >= whole.loop {
			origin = nil
		}
		if explained = rulesOut(among); !explained && origin == nil {
			return false
		}
	}
	before := len(r.forgotten)
	for among > 0 && ctx.Err() == nil && (len(r.forgotten) == before || !rulesOut(0)) {
		among = sort.Search(among-1, func(last int) bool { return rulesOut(last + 1) })
		r.forgotten = slices.Delete(r.forgotten, among, among+1)
	}
	return len(r.forgotten) < before
}

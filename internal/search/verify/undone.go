package verify

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/base/scc"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/moves"
	"github.com/chanopt/chanopt/internal/search/space"
	"github.com/chanopt/chanopt/internal/search/store"
	"github.com/chanopt/chanopt/internal/text/source"
)

// Undone is what the runs of a model leave undone. Each error says why a list may lack something.
type Undone struct {
	// Unreached are the statements that no process comes to. It is empty if there is an error.
	Unreached    []Unreached
	UnreachedErr error
	// Stuck are the processes that can come to a statement which they never get past, while others go on for ever.
	Stuck    []Stuck
	StuckErr error
}

// Unreached is a statement, a d_step, or the closing brace of a proctype. As in pan's list, there is no skip, else or jump.
type Unreached struct {
	Proctype   string
	Span       source.Span
	Text       string
	End        bool
	Transition int
}

// Stuck is a process at a statement that has no end label.
type Stuck struct {
	Instance string
	Span     source.Span
	Text     string
}

// Asked says what FindUndone is to find out, besides the unreached statements.
type Asked struct {
	Stuck     bool
	WithClaim bool // a claim counts in _nr_pr
}

// FindUndone searches the whole model, past deadlocks and failed assertions, and with no symmetry and no edit,
// as those would lose who does what. If no limit is set on the states, and half of the time is not
// enough, the other half goes to a leaner search for the unreached statements alone.
func FindUndone(ctx context.Context, p *model.Program, o Options, asked Asked) (c Undone) {
	o = Options{Lossy: o.Lossy, NoReduce: o.NoReduce, Jobs: o.Jobs, MaxStates: o.MaxStates, withClaim: asked.WithClaim, asymmetric: true}
	s := newSurveyor(p)
	first, cancel := ctx, func() {}
	if o.MaxStates == 0 {
		first, cancel = budget.WithShare(ctx, 1, 2)
	}
	err := s.explore(first, p, o, asked.Stuck)
	if cancel(); asked.Stuck {
		c.Stuck, c.StuckErr = s.stuck, err
	}
	if _, doubt := errors.AsType[doubtError](err); err != nil && !doubt && s.missing > 0 && o.MaxStates == 0 {
		var taken map[*model.Edge]bool
		taken, err = Taken(ctx, p, o)
		for _, t := range p.Proctypes {
			for _, e := range t.Edges {
				if taken[e] {
					s.follow(t, e)
				}
			}
		}
	}
	if err != nil && s.missing > 0 {
		c.UnreachedErr = err
		return c
	}
	for _, t := range p.Proctypes {
		c.Unreached = append(c.Unreached, unreachedIn(t, s.reached[t.ID])...)
	}
	return c
}

func unreachedIn(t *model.Proctype, reached []bool) (all []Unreached) {
	told := map[int]bool{}
	for _, e := range t.Edges {
		told[e.Transition] = told[e.Transition] || reached[e.From.ID]
	}
	for _, e := range slices.Concat(t.Edges, t.Unreachable) {
		if !told[e.Transition] && isListed(e) {
			told[e.Transition], all = true, append(all, Unreached{t.Name, e.Span, e.Text, false, e.Transition})
		}
	}
	if !reached[t.Final.ID] {
		all = append(all, Unreached{t.Name, t.Span.Last(), "}", true, t.Death})
	}
	slices.SortFunc(all, func(a, b Unreached) int { return a.Transition - b.Transition })
	return all
}

func isListed(e *model.Edge) bool {
	skips := e.Action == model.Guard && e.Expr.Op == model.OpConst && e.Expr.Value == 1
	return e.InDStep || !skips && e.Action != model.Else
}

// doubtError says why some run cannot be followed.
type doubtError string

func (e doubtError) Error() string { return string(e) }

// surveyor is a rider that notes where processes get, and who moves.
type surveyor struct {
	reached [][]bool // by proctype and location
	wanted  [][]bool // likewise: it has to be reached, or something is listed
	missing int
	movers  space.Pids // from the open state
	stuck   []Stuck
	x       *expander
}

func newSurveyor(p *model.Program) *surveyor {
	s := &surveyor{}
	for _, t := range p.Proctypes {
		wanted := make([]bool, len(t.Locations))
		for _, e := range t.Edges {
			inside := e.Control == model.Deterministic
			wanted[e.To.ID] = wanted[e.To.ID] || !inside && (e.To == t.Final || slices.ContainsFunc(e.To.Edges, isListed))
		}
		wanted[t.Start.ID] = true
		for _, is := range wanted {
			if is {
				s.missing++
			}
		}
		s.reached, s.wanted = append(s.reached, make([]bool, len(wanted))), append(s.wanted, wanted)
	}
	for _, t := range p.Startup {
		s.reach(t, t.Start)
	}
	return s
}

func (s *surveyor) reach(t *model.Proctype, at *model.Location) {
	if !s.reached[t.ID][at.ID] && s.wanted[t.ID][at.ID] {
		s.missing--
	}
	s.reached[t.ID][at.ID] = true
}

func (s *surveyor) follow(t *model.Proctype, e *model.Edge) {
	if s.reach(t, e.To); e.Spawn != nil {
		s.reach(e.Spawn.Proctype, e.Spawn.Proctype.Start)
	}
}

func (*surveyor) counters() int { return 0 }

func (s *surveyor) ride(x *expander, m *moves.Move, _ []int) bool {
	s.x = x
	for _, step := range m.Steps {
		if s.movers.Add(step.Pid); step.Edge != nil {
			s.follow(x.Runner.Layout().Processes[step.Pid].Type, step.Edge)
		}
	}
	return true
}

// explore goes breadth first, and takes a stubborn set only if it leads to a state that is yet to be
// expanded (Bošnački and Holzmann 2005). Every state then leads to one with all its moves, so no move
// is put off for ever: each statement that can be taken is, and a process that can move again does.
func (s *surveyor) explore(ctx context.Context, p *model.Program, o Options, findStuck bool) error {
	o.rider = s
	exact, err := newProblem(ctx, p, &model.Property{Kind: model.Errors}, o)
	if err == nil && exact.merges() {
		exact, err = exact.merged(ctx)
	}
	if err != nil {
		return err
	}
	layouts := budget.Open(ctx)
	defer layouts.Close()
	reduced, err := exact.reduced(ctx, layouts)
	if err != nil {
		return err
	}
	search := task{Options: reduced.options, newSystem: reduced.newSystem, reduces: reduced.plan != nil}.newSearch(ctx)
	w := search.newWorker() // with only one, IDs count in the order of discovery
	graph, sets := &scc.Graph{Starts: []int32{0}}, newPidsNumbers()
	var movers []pidsNumber
	if first := w.system.First(); first != nil {
		w.adopt(first, 0)
	}
	var id store.ID
	link := func() (onward bool) {
		graph.Targets = graph.Targets[:graph.Starts[id]]
		for i := range w.Len() {
			to, _ := w.adopt(w.Key(i), id)
			graph.Targets, onward = append(graph.Targets, int32(to)), onward || to > id
		}
		return onward
	}
	for ; int(id) < search.nodes.Len() && w.Violation == nil && w.Doubt == "" && (findStuck || s.missing > 0); id++ {
		s.movers = space.Pids{}
		w.system.Open(w.node(id))
		if _, found := w.system.Reduce(link); !found {
			w.system.Expand()
			link()
		}
		if id%reportEvery == 0 {
			budget.Report(ctx, "coverage", int64(search.nodes.Len()))
		}
		if o.MaxStates > 0 && int64(id) > o.MaxStates {
			search.fail(ErrMaxStates)
		}
		const nodeBytes, edgeBytes = 48, 8 // in lists that grow, and for the components
		if search.fail(w.Err) || !search.reserve(int64(nodeBytes+edgeBytes*w.Len())) || search.stopped.Load() {
			break
		}
		graph.Starts, movers = append(graph.Starts, int32(len(graph.Targets))), append(movers, sets.of(s.movers))
	}
	doubt := w.Doubt
	if w.Violation != nil {
		doubt = w.Violation.Reason
	}
	if findStuck && doubt == "" && len(movers) > 0 {
		s.findStuck(w, graph, func(node int32) space.Pids { return sets.sets[movers[node]] })
	}
	if err = cmp.Or(budget.Err(ctx), search.finish().err); err == nil && doubt != "" {
		return doubtError(doubt)
	}
	return err
}

// findStuck looks at each set of states that runs go round in and never leave. Only some nodes may have been expanded.
func (s *surveyor) findStuck(w *worker, g *scc.Graph, movers func(node int32) space.Pids) {
	// One more node stands for all that were not expanded.
	beyond := int32(g.Len())
	g.Targets, g.Starts = g.Targets[:g.Starts[beyond]], append(g.Starts, g.Starts[beyond])
	for i, to := range g.Targets {
		g.Targets[i] = min(to, beyond)
	}
	c := g.Components()
	for rest := c.Order; len(rest) > 0; {
		component, member := c.Of[rest[0]], rest[0]
		closed, idle := c.Cyclic[component], everyone
		for ; len(rest) > 0 && c.Of[rest[0]] == component; rest = rest[1:] {
			if closed = closed && !slices.ContainsFunc(g.Successors(rest[0]), func(to int32) bool { return c.Of[to] != component }); closed {
				idle = idle.Without(movers(rest[0]))
			}
		}
		if !closed {
			continue
		}
		w.system.Open(w.node(store.ID(member)))
		for pid, process := range s.x.Runner.Layout().Processes {
			var own space.Pids
			own.Add(pid)
			if at := s.x.Runner.Location(pid); idle.And(own) == own && !at.End && len(at.Edges) > 0 {
				if found := (Stuck{flow.InstanceName(process.Type, pid), at.Edges[0].Span, at.Edges[0].Text}); !slices.Contains(s.stuck, found) {
					s.stuck = append(s.stuck, found)
				}
			}
		}
	}
}

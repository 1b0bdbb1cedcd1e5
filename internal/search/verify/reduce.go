package verify

import (
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/dataflow"
	"github.com/chanopt/chanopt/internal/analysis/facts"
	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/analysis/imitate"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/moves"
	"github.com/chanopt/chanopt/internal/search/space"
	"github.com/chanopt/chanopt/internal/search/stubborn"
)

// plan says how a search finds stubborn sets.
type plan struct {
	survey     *flow.Survey
	visibility *stubborn.Visibility
	fair       bool // the sets must keep the weakly fair runs
	cheap      bool // the fixpoint over moves may not be added to the cheap test of whole processes
}

// choosePlan returns nil where the order of independent moves matters: to the model, to a claim
// that counts steps, to who is blocked under fairness, to how long a channel gets, or to the length of a counterexample.
func (p *problem) choosePlan(survey *flow.Survey) *plan {
	m := p.monitor
	if p.watch != nil && len(p.watch.lengths) > 0 {
		return nil
	}
	fair := p.asksForTurns()
	if fair && !p.allowsFairSets(survey) || p.wantsShortest() || p.block != nil || m != nil && m.countsSteps || facts.OfOrder.In(survey.Program, p.property) != nil {
		return nil
	}
	chosen := &plan{survey: survey, fair: fair, cheap: fair && p.demands(wholeProcesses) || p.hasRacingOffer()}
	if m != nil {
		chosen.visibility = &stubborn.Visibility{Survey: survey, Atoms: slices.Concat(m.atoms, m.fallible), Accept: m.labels}
	}
	return chosen
}

// hasRacingOffer reports whether another process may decide if the fields of a rendezvous send have
// a bad index or divisor. The fixpoint takes a send with no receiver to read nothing, but Spin evaluates it.
func (p *problem) hasRacingOffer() bool {
	program := p.machine.Program
	if !imitate.HasRendezvous(program, p.options.Structure) {
		return false
	}
	writers, racing := dataflow.WritersOf(program), false
	shared := func(x *model.Expr) bool {
		return model.Outside.Has(x) || x.Op == model.OpVar && x.Var.Owner == nil && !writers.Constant(x.Var)
	}
	for _, e := range program.Edges() {
		for i := 0; e.Action == model.Send && i < len(e.Message.Fields); i++ {
			machine.Causes(e.Message.Fields[i].Value, machine.MayBeUndefined, func(cause *model.Expr) { racing = racing || model.Contains(cause, shared) })
		}
	}
	return racing
}

// reducer adds to an expander the stubborn sets of invisible moves (Valmari 1990). Each method
// offers sets to allowed, the cycle proviso, and reports whether one was taken or a violation met.
type reducer struct {
	*expander
	search     *search
	analysis   *stubborn.Analysis // nil once its tables are full
	tableBytes int64
	misses     int                // the states in a row that had no set
	held       []stubborn.Opening // of the moves that are being tried
}

// A space.Set is a pid, or byMoves plus the number of sets that the fixpoint offered before this one.
const byMoves space.Set = machine.MaxProcesses

func newReducer(x *expander, s *search) *reducer {
	r := &reducer{expander: x, search: s}
	r.analysis = stubborn.New(x.plan.survey, x.machine, stubborn.Options{
		View: x.view, Visibility: x.plan.visibility, UpToDeaths: true, Steady: x.options.Store != nil, Room: r.growTables,
	})
	return r
}

func (r *reducer) growTables(bytes int64) bool {
	if r.search.stopped.Load() || r.search.tables.Reserve(bytes) != nil {
		return false
	}
	r.tableBytes += bytes
	return true
}

// After so many states in a row with no set, only one state in so many is tried.
const (
	discouraged = 1 << 10
	retryEvery  = 1 << 5
)

// Reduce finds a set for a state that is met for the first time. It gives up on a model that allows no reduction.
func (r *reducer) Reduce(allowed func() bool) (space.Set, bool) {
	if r.misses++; r.analysis == nil || r.misses > discouraged && r.misses%retryEvery != 0 {
		return 0, false
	}
	name, found := r.byProcess(allowed)
	if !found && r.search.thorough && !r.analysis.Full() {
		name = byMoves
		found = r.byFixpoint(func() bool {
			taken := allowed()
			if !taken {
				name++
			}
			return taken
		})
	}
	if found {
		r.misses = 0
	}
	if r.analysis.Full() {
		r.search.tables.Release(r.tableBytes)
		r.analysis = nil
	}
	return name, found
}

// Repeat takes the set that Reduce has found for the same state.
func (r *reducer) Repeat(name space.Set) bool {
	if name < byMoves {
		r.ExpandOf(int(name))
		r.noteEndless()
		r.neglectOthers()
		return true
	}
	return r.analysis != nil && r.byFixpoint(func() bool { name--; return name < byMoves })
}

func (r *reducer) byProcess(allowed func() bool) (space.Set, bool) {
	for pid := len(r.Runner.Layout().Processes) - 1; pid >= 0; pid-- {
		if pid = r.analysis.Independent(r.Runner, pid); pid < 0 {
			break
		}
		if !r.surelyMoves(pid) || !r.keepsFairRuns(pid) {
			continue
		}
		if r.ExpandOf(pid); r.settled(allowed) {
			return space.Set(pid), true
		}
	}
	return 0, false
}

func (r *reducer) settled(allowed func() bool) bool {
	r.noteEndless()
	r.neglectOthers()
	return r.Violation != nil || r.Len() > 0 && allowed()
}

// byFixpoint tries the moves of each process alone, and then lets go of one process after another
// for as long as a set is left.
func (r *reducer) byFixpoint(allowed func() bool) bool {
	transitions := stubborn.Gather(r.Runner)
	if len(transitions) < 2 {
		return false
	}
	choice := r.analysis.At(r.Runner.State(), transitions)
	if choice == nil {
		return false
	}
	var invisible, movers []int
	for i, t := range transitions {
		if !t.Visible {
			invisible, movers = append(invisible, i), append(movers, t.Pid)
		}
	}
	movers = slices.Compact(movers)
	among := func(held []int, pid int, own bool) []int {
		if r.search.stopped.Load() {
			return nil
		}
		return choice.Largest(slices.DeleteFunc(slices.Clone(held), func(i int) bool { return (transitions[i].Pid == pid) != own })).Held
	}
	for _, pid := range slices.Backward(movers) {
		if r.try(transitions, among(invisible, pid, true), allowed) {
			return true
		}
	}
	held := choice.Largest(invisible).Held
	for _, pid := range movers {
		if fewer := among(held, pid, false); len(fewer) > 0 {
			held = fewer
		}
	}
	return r.try(transitions, held, allowed)
}

func (r *reducer) try(transitions []*stubborn.Transition, held []int, allowed func() bool) bool {
	if len(held) == 0 || len(held) == len(transitions) || r.analysis.Full() || r.search.stopped.Load() {
		return false
	}
	r.held = r.held[:0]
	for _, t := range held {
		r.held = append(r.held, transitions[t].Opening)
	}
	r.Clear()
	for i, o := range r.held {
		if r.Violation == nil && (i == 0 || o.Pid != r.held[i-1].Pid) {
			r.Moves.EachOf(o.Pid, r.ifHeld)
		}
	}
	return r.settled(allowed)
}

func (r *reducer) ifHeld(m *moves.Move) bool {
	return !slices.Contains(r.held, stubborn.OpeningOfMove(m)) || r.onMove(m)
}

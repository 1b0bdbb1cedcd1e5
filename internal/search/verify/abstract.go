package verify

import (
	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/analysis/ranges"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/moves"
	"github.com/chanopt/chanopt/internal/search/space"
)

// abstraction has states that lose some data after each move. The machine reads that as unknown, and
// lets each choice on it go either way, so the states have all the runs of the model, and more (Kurshan
// 1994; Clarke, Grumberg and Long 1994). Whatever cannot be ruled out in one of them is a violation.
type abstraction struct {
	slots func(*machine.Layout) []int
	open  [][]bool // by proctype and location: the model never blocks there
}

// openLocations returns those at which a process can move in every state that the model reaches.
func openLocations(m *machine.Machine, bounds *ranges.Ranges) (open [][]bool) {
	for _, t := range m.Program.Proctypes {
		of := make([]bool, len(t.Locations))
		for _, l := range t.Locations {
			of[l.ID] = t.Provided == nil && !m.Uses.Priorities && !bounds.MayBlock(l)
		}
		open = append(open, of)
	}
	return open
}

// harmless returns the indices and divisors that are right in every state that the model reaches.
func harmless(s *flow.Survey, bounds *ranges.Ranges) map[*model.Expr]bool {
	found, mayFail := map[*model.Expr]bool{}, ranges.Anywhere(s).MayFail
	for _, edge := range s.Program.Edges() {
		safe := !bounds.MayFail(edge)
		edge.Walk(func(e *model.Expr) {
			if soFar, shared := found[e]; e.Op != model.OpRemoteVar && machine.MayBeUndefined(e) {
				found[e] = (soFar || !shared) && (safe || !mayFail(e))
			}
		})
	}
	return found
}

// guesses are what an expander knows of the open state, if that has forgotten data.
type guesses struct {
	busy  bool // a process has a move whatever the data are, so timeout is false
	moved bool // there may be a move while timeout is false
}

// expandUnsure is Model.Expand for such a state, which counts as stuck unless some move is sure (D1, D2).
func (x *expander) expandUnsure() {
	x.Clear()
	x.guesses = guesses{}
	for pid := range x.Runner.Layout().Processes {
		if !x.mayBlock(pid) {
			x.busy = true
			x.Enabled.Add(pid)
		}
	}
	begun := x.Moves.Each(x.OnMove)
	x.Stuck = x.Violation == nil && !x.busy && (begun == machine.No || begun == machine.Maybe && x.demands(surelyMoves))
	if x.Stuck && x.Stutters && (begun == machine.No || x.demands(mayRepeat)) {
		x.OnMove(&moves.Move{})
	}
}

func (x *expander) mayBlock(pid int) bool {
	return !x.forgotten.open[x.Runner.Layout().Processes[pid].Type.ID][x.Runner.Location(pid).ID]
}

// weigh reports whether a move may be possible, and whether it surely is, so that fairness asks for it (D6).
func (x *expander) weigh(m *moves.Move) (may, must bool) {
	if x.forgotten == nil || len(m.Steps) == 0 {
		return true, len(m.Steps) > 0
	}
	timeout, last := m.Steps[0].Timeout, m.Steps[len(m.Steps)-1]
	x.moved = x.moved || !timeout
	may = (!timeout || !x.busy) && (last.Kind != machine.Cut || x.mayBlock(last.Pid))
	return may, m.Sure && (!timeout || !x.moved) || !x.demands(surelyEnabled)
}

// surelyMoves reports whether a process can move in each state that the open one stands for. Only then
// is it a stubborn set in all of them (D7).
func (x *expander) surelyMoves(pid int) bool {
	return x.forgotten == nil || !x.demands(sureSets) || !x.mayBlock(pid) ||
		x.Moves.EachOf(pid, func(m *moves.Move) bool { return !m.Sure }) == machine.Yes
}

// wary makes a violation of each doubt, so that the way to it is tried with more data.
type wary struct {
	space.System
	x *expander
}

func (w wary) Open(key []byte) bool {
	goesOn, x := w.System.Open(key), w.x
	if m := x.monitor; m != nil && x.demands(knownAtoms) {
		for _, atom := range m.atoms {
			w.suspect(x.Runner.Holds(atom, false) == machine.Maybe)
		}
		for _, atom := range m.atEnd {
			w.suspect(x.Runner.Holds(atom, false) == machine.Maybe)
		}
	}
	w.review()
	return goesOn && x.Violation == nil
}

func (w wary) Expand() {
	w.System.Expand()
	w.review()
}

func (w wary) Reduce(allowed func() bool) (space.Set, bool) {
	defer w.review()
	return w.System.Reduce(allowed)
}

func (w wary) Repeat(set space.Set) bool {
	defer w.review()
	return w.System.Repeat(set)
}

func (w wary) review() {
	x := w.x
	w.suspect(x.Runner.Imprecise && x.demands(knownWiring) || x.Doubt != "" && x.demands(noDoubt))
	x.Runner.Imprecise, x.Doubt, x.Moves.Looped, x.Moves.TooLong = false, "", false, false
}

func (w wary) suspect(is bool) {
	if is && w.x.Violation == nil {
		w.x.Violation = &space.Violation{Reason: "forgotten data leave this open"}
	}
}

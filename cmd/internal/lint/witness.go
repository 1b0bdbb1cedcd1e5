package lint

import (
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/moves"
	"github.com/chanopt/chanopt/internal/text/source"
)

// witnessEffort bounds the search, in steps taken and slots copied. It is work and not time, so
// that the findings are the same on any machine.
const (
	witnessEffort = 2_000_000
	effortPerStep = 150
)

// witness is what a short search of the model has seen to happen.
type witness struct {
	taken    map[*model.Edge]bool
	faults   map[reachedFault]bool
	visited  map[*model.Location]bool
	cuts     map[*model.Location]bool // where an atomic sequence or a d_step has blocked
	alive    map[*model.Proctype]int  // the most processes of each type at one time
	cutShort bool                     // an error has ended some run
	whole    bool                     // it has seen every run to its end
}

type reachedFault struct {
	fault machine.Fault
	at    source.Span
}

// witness searches the model when it is first asked to, which only a faulty model does.
func (p *pass) witness() *witness {
	if p.searched == nil {
		p.searched = &witness{
			taken: map[*model.Edge]bool{}, visited: map[*model.Location]bool{}, faults: map[reachedFault]bool{},
			cuts: map[*model.Location]bool{}, alive: map[*model.Proctype]int{},
		}
		options := machine.Options{Lossy: p.options.Lossy}
		if p.survey != nil {
			options.Resets = p.survey.Liveness.Resets
		}
		p.searched.search(machine.New(p.program, options).NewRunner(machine.View{}))
	}
	return p.searched
}

// severityOf returns Error if a run meets the fault at the site, and otherwise Warning.
func (p *pass) severityOf(fault machine.Fault, s *site) Severity {
	if len(s.visits) == 0 && p.survey != nil {
		return Warning
	}
	for reached := range p.witness().faults {
		if reached.fault == fault && s.span.Range().Contains(reached.at.Range()) {
			return Error
		}
	}
	return Warning
}

// search goes on at once from a state that a new statement led to, and breadth first from the rest.
func (w *witness) search(r *machine.Runner) {
	if !w.survives(r.Start()) {
		return
	}
	w.countProcesses(r.Layout())
	enumerator, effort := moves.New(r), 0
	fresh, stale := []string{string(moves.AppendKey(nil, r.State()))}, []string{}
	seen := map[string]bool{fresh[0]: true}
	var key []byte
	var state machine.State
	for len(fresh)+len(stale) > 0 && effort < witnessEffort && !enumerator.TooLong {
		if last := len(fresh) - 1; last >= 0 {
			key, fresh = append(key[:0], fresh[last]...), fresh[:last]
		} else {
			key, stale = append(key[:0], stale[0]...), stale[1:]
		}
		state, _ = moves.DecodeKey(state[:0], key)
		r.Load(state)
		enumerator.Each(func(m *moves.Move) bool {
			effort += len(state) + effortPerStep*len(m.Steps)
			isNew := w.record(m, r)
			if key = moves.AppendKey(key[:0], r.State()); w.survives(m.Failure) && !seen[string(key)] {
				next := string(key)
				if seen[next] = true; isNew {
					fresh = append(fresh, next)
				} else {
					stale = append(stale, next)
				}
			}
			return effort < witnessEffort
		})
	}
	w.whole = effort < witnessEffort && !enumerator.TooLong && !w.cutShort
}

// record reports whether the move takes a statement for the first time.
func (w *witness) record(m *moves.Move, after *machine.Runner) (isNew bool) {
	for _, step := range m.Steps {
		switch step.Kind {
		case machine.Cut:
			w.cuts[after.Location(step.Pid)] = true
		case machine.Statement:
			isNew = isNew || !w.taken[step.Edge] || step.Edge.Spawn != nil
			w.taken[step.Edge], w.visited[step.Edge.To] = true, true
			if step.Edge.Spawn != nil {
				w.countProcesses(after.Layout())
			}
		}
	}
	return isNew
}

func (w *witness) countProcesses(l *machine.Layout) {
	now := map[*model.Proctype]int{}
	for _, process := range l.Processes {
		now[process.Type]++
		w.visited[process.Type.Start] = true
		w.alive[process.Type] = max(w.alive[process.Type], now[process.Type])
	}
}

// survives notes a failure, and reports whether Spin's search would go on.
func (w *witness) survives(f machine.Failure) bool {
	if f.At != nil {
		w.faults[reachedFault{f.Fault, *f.At}] = true
	}
	survives := f.Fault == machine.NoFault || f.Fault == machine.AssertionViolated
	w.cutShort = w.cutShort || !survives
	return survives
}

// tried reports whether a process came to where an edge starts.
func (w *witness) tried(e *model.Edge) bool { return w.visited[e.From] }

func (w *witness) cutAt(e *model.Edge) bool { return w.cuts[e.From] }

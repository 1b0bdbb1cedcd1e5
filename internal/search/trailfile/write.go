package trailfile

import (
	"fmt"
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/search/trail"
)

// Write returns a violation of a property as a trail. Every statement has its line, so Spin merges none,
// and the depths are the numbers of a trail.Trail. claimed says that the property's claim takes its steps too.
func Write(run *trail.Run, property string) (text []byte, claimed bool) {
	p := run.Machine.Program
	w := writer{}
	var claim *model.Proctype
	if i := slices.IndexFunc(p.Properties, func(x *model.Property) bool { return x.Name == property }); i >= 0 && run.Machine.Options.Claim {
		var spinType int
		spinType, claim = claimOf(p, p.Properties[i])
		w.line(entry{claimMark, spinType, claimMark})
		w.shift = 1
	}
	s := newScript(run, claim)
	path, cycle := s.accepted()
	if claimed = path != nil; !claimed {
		for i := range s.moves {
			path = append(path, round{at: i})
		}
		cycle = s.loop
	}
	for i := 0; i <= len(path); i++ {
		if i == cycle && run.Cycle != trail.NoCycle {
			w.line(entry{cycleMark, cycleMark, cycleMark})
		}
		if i < len(path) {
			w.round(s, path[i])
		}
	}
	return w.text, claimed
}

type writer struct {
	text         []byte
	shift, depth int
}

func (w *writer) line(e entry) {
	w.text = fmt.Appendf(w.text, "%d:%d:%d\n", e.depth, e.process, e.transition)
}

func (w *writer) round(s *script, r round) {
	for _, transition := range r.claim {
		w.line(entry{w.depth, 0, transition})
	}
	if r.last || r.at == len(s.moves) {
		return
	}
	for _, e := range s.moves[r.at] {
		w.depth, e.process = e.depth, e.process+w.shift
		w.line(e)
	}
}

// script is a run as the lines of its moves, and what a claim reads before each of them and at the end.
type script struct {
	moves [][]entry
	loop  int // the move after the last; if that is their number, the last state repeats
	claim *model.Proctype
	// letters have the truth of each edge's condition. There are none if the run ends in an error.
	letters []string
}

func newScript(run *trail.Run, claim *model.Proctype) *script {
	s := &script{claim: claim, loop: -1}
	r := run.Machine.NewRunner(machine.View{})
	failure, number, inDStep := r.Start(), 0, false
	for i, step := range run.Steps {
		if i == run.Cycle {
			s.loop = len(s.moves)
		}
		if r.AtRest() {
			s.read(r, step.Timeout)
			s.moves = append(s.moves, nil)
		}
		if step.Edge == nil || !step.Edge.Implicit {
			number++
		}
		if last := len(s.moves) - 1; step.Kind != machine.Cut && !inDStep {
			s.moves[last] = append(s.moves[last], entry{number, step.Pid, transitionOf(r, step)})
		}
		// A merged statement keeps control as if it were in a d_step, but is in none.
		inDStep = step.Edge != nil && step.Edge.InDStep && step.Edge.Control == model.Deterministic
		failure = r.Take(step)
		r.Forget()
	}
	if s.loop < 0 {
		s.loop = len(s.moves)
	}
	if failure.Fault.Fatal() || !r.AtRest() {
		s.letters = nil
	} else {
		s.read(r, timesOut(r))
	}
	return s
}

func (s *script) read(r *machine.Runner, timeout bool) {
	if s.claim == nil {
		return
	}
	letter := make([]byte, len(s.claim.Edges))
	for i, e := range s.claim.Edges {
		if e.Expr == nil || r.Holds(e.Expr, timeout) == machine.Yes {
			letter[i] = 1
		}
	}
	s.letters = append(s.letters, string(letter))
}

package hints

import (
	"context"
	"slices"

	compiled "github.com/chanopt/chanopt/internal/claim"
	"github.com/chanopt/chanopt/internal/dataflow"
	"github.com/chanopt/chanopt/internal/imitate"
	"github.com/chanopt/chanopt/internal/machine"
	"github.com/chanopt/chanopt/internal/model"
)

// facts are what the rules ask of the model as a whole.
type facts struct {
	blank     *machine.Runner
	stores    map[*model.Var]*model.Edge // one statement that changes each variable
	remote    map[*model.Var]bool        // the locals that a remote reference reads
	anyRandom bool                       // a ?? stands somewhere
	counting  *model.Property            // a checked claim that may count steps
	liveness  bool                       // a checked property may be violated by a cycle
	held      map[*model.Location]hold
}

// hold says how a process can come to a location without giving up control.
type hold struct {
	atomic  bool
	noticed bool // losing control there could show: it is an error, or the sequence has done more than local work
}

func (j *Judge) findFacts() {
	j.facts = facts{
		blank: blankRunner(j.survey), stores: map[*model.Var]*model.Edge{},
		remote: map[*model.Var]bool{}, held: map[*model.Location]hold{},
	}
	note := func(x *model.Expr) {
		j.anyRandom = j.anyRandom || x.Message != nil && x.Message.Random
		if x.Op == model.OpRemoteVar {
			j.remote[x.Var] = true
		}
	}
	machine.WalkProgram(j.program, note)
	for _, t := range j.program.Proctypes {
		for _, e := range slices.Concat(t.Unreachable, t.Edges) {
			e.Walk(note)
			j.anyRandom = j.anyRandom || e.Message != nil && e.Message.Random
			for _, target := range dataflow.Targets(e) {
				if e.From != nil {
					j.stores[target.Var] = e
				}
			}
		}
	}
	for _, t := range j.program.Proctypes {
		j.findHolds(t)
	}
	for _, p := range j.program.Properties {
		if j.checked(p) {
			j.noteProperty(p)
		}
	}
}

func (j *Judge) noteProperty(p *model.Property) {
	j.liveness = j.liveness || p.Kind != model.Deadlock && p.Kind != model.Assertions && p.Kind != model.Trace
	if imitate.MayCountSteps(p) {
		// The translation has a budget of its own, so it ends without a deadline.
		if c, err := compiled.Compile(context.Background(), p); err != nil || !c.StutterInvariant {
			j.counting = p
		}
	}
}

func (j *Judge) findHolds(t *model.Proctype) {
	var noticed []*model.Location
	for _, e := range t.Edges {
		if e.Control == model.Anyone {
			continue
		}
		j.held[e.To] = hold{atomic: true}
		if e.Control == model.Deterministic || !j.private(t, e) {
			noticed = append(noticed, e.To)
		}
	}
	for len(noticed) > 0 {
		at := noticed[len(noticed)-1]
		if noticed = noticed[:len(noticed)-1]; j.held[at].noticed {
			continue
		}
		j.held[at] = hold{atomic: true, noticed: true}
		for _, e := range at.Edges {
			if e.Control != model.Anyone {
				noticed = append(noticed, e.To)
			}
		}
	}
}

// private reports whether a step could be put off for any time with no other process or property
// able to tell, and with nothing able to keep it from being taken then.
func (j *Judge) private(t *model.Proctype, e *model.Edge) bool {
	if t.Provided != nil || e.Spawn != nil || j.marked(e.From) || j.marked(e.To) {
		return false
	}
	for _, rival := range append([]*model.Edge{e}, e.Yields...) {
		if rival.Message != nil || rival.Action == model.EmbeddedC || j.touchesShared(rival) {
			return false
		}
	}
	// A rendezvous sender can tell that the process has left a place where it could receive.
	return !slices.ContainsFunc(e.From.Edges, j.mayMeet)
}

// marked reports whether a property or another process can see that a process is at a location.
func (j *Judge) marked(at *model.Location) bool {
	return at.Accept || at.Progress || j.eager.Watched(at)
}

// touchesShared reports whether a statement uses anything that another process can change or see.
func (j *Judge) touchesShared(e *model.Edge) bool {
	shared := false
	e.Walk(func(x *model.Expr) { shared = shared || looksOutside(x) || j.sharedVariable(x) })
	return shared
}

// looksOutside reports whether an operator asks about a channel or about processes.
func looksOutside(x *model.Expr) bool { return x.Op >= model.OpLen && x.Op != model.OpPid }

func (j *Judge) sharedVariable(x *model.Expr) bool {
	return x.Op == model.OpVar && (x.Var.Owner == nil && j.stores[x.Var] != nil || j.remote[x.Var])
}

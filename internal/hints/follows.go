package hints

import (
	"slices"

	"github.com/chanopt/chanopt/internal/flow"
	"github.com/chanopt/chanopt/internal/machine"
	"github.com/chanopt/chanopt/internal/model"
	"github.com/chanopt/chanopt/internal/source"
)

// checkWhatFollows looks for steps of the owner that Spin takes for local although others can
// tell when they happen. Without the hint, the channel operation before such a step still lets
// the others go first.
func (t *trial) checkWhatFollows() {
	name := quote(t.proctype.Name)
	for _, e := range t.proctype.Edges {
		if t.disguised(e) {
			t.object(TrulyLocal, Unsafe, e.Span, "after using %s, %s would hurry through a statement that Spin wrongly takes for local", t.spelled(), name)
		}
		if u := t.awaiting(e); u != nil {
			t.object(Unawaited, Unsafe, u.span(), "%s can tell whether %s is ready for a rendezvous, and the hint on %s would hurry it there",
				u.user(), name, t.spelled())
		}
	}
	spawns := slices.ContainsFunc(t.proctype.Edges, func(e *model.Edge) bool { return e.Spawn != nil })
	if !spawns && !slices.ContainsFunc(t.holders, func(h holder) bool { return h.Mortal }) {
		return
	}
	if at, found := t.census(spawns); found {
		t.object(Uncounted, Unsafe, at, "the model looks at which processes exist, and the hint on %s would hurry %s to its end or to a `run`",
			t.spelled(), name)
	}
}

// disguised reports a step that Spin may prefer although it touches a global, in an index or in
// the arguments of a run, or although a remote reference or a label shows it.
func (t *trial) disguised(e *model.Edge) bool {
	l := t.eager
	if !l.LocalEdge(t.proctype, e) {
		return false
	}
	shared := false
	e.Walk(func(x *model.Expr) {
		shared = shared || t.sharedVariable(x) && (x.Var.Owner != nil || !x.Var.Exclusive) || x.Op > model.OpNextPid
	})
	leaves := l.Watched(e.From) && e.To != e.From && l.LocalAt(t.proctype, e.From)
	slipsIn := t.held[e.From].atomic && t.marked(e.To)
	mergesIn := l.Merges(e) && l.Watched(e.To.Edges[0].To)
	return shared || leaves || slipsIn || mergesIn
}

// mayMeet reports whether an edge may be the receive of a rendezvous.
func (j *Judge) mayMeet(e *model.Edge) bool {
	return e.Action == model.Receive && slices.ContainsFunc(flow.Numbers(j.survey.At(e.Message.Channel)), j.isRendezvous)
}

// awaiting returns a send that acts differently when the rendezvous receive e is not ready.
func (t *trial) awaiting(e *model.Edge) *use {
	if e.Action != model.Receive {
		return nil
	}
	for _, number := range flow.Numbers(t.survey.At(e.Message.Channel)) {
		uses := t.uses[t.buffer[number]]
		for i := 0; i < len(uses) && t.isRendezvous(number); i++ {
			u := &uses[i]
			if u.by != nil && u.query == nil && u.edge.Action == model.Send && (decides(u.edge) || t.held[u.edge.From].noticed) {
				return u
			}
		}
	}
	return nil
}

// census finds a place where the model can tell in which order processes start and die. Waiting
// until the others have died is harmless, unless the owner starts more.
func (t *trial) census(spawns bool) (at source.Span, found bool) {
	exact := t.survey.Exact()
	look := func(x *model.Expr) {
		if x.Op == model.OpProcessCount || !exact && (x.Op == model.OpFirstPid || x.Op == model.OpRemoteLabel || x.Op == model.OpRemoteVar) {
			at, found = x.Span, true
		}
	}
	for _, p := range t.program.Properties {
		if t.checked(p) {
			machine.WalkProperty(p, look)
		}
	}
	for _, in := range t.survey.Instances {
		waits := map[*model.Expr]bool{}
		for _, e := range in.Type.Edges {
			if t.waitsForDeaths(e) && (!spawns || in.Type == t.proctype) {
				waits[e.Expr.Args[0]] = true
			}
			if !exact && e.Spawn != nil && e.Action != model.Guard {
				at, found = e.Span, true
			}
		}
		machine.WalkProctype(in.Type, func(x *model.Expr) {
			if !waits[x] {
				look(x)
			}
			if x.Op == model.OpPid && !in.ExactPid {
				at, found = x.Span, true
			}
		})
	}
	return at, found
}

// waitsForDeaths reports a guard that a death can only make true, and whose blocking shows nothing.
func (j *Judge) waitsForDeaths(e *model.Edge) bool {
	x := e.Expr
	if e.Action != model.Guard || len(x.Args) != 2 || x.Args[0].Op != model.OpProcessCount || x.Args[1].Op != model.OpConst {
		return false
	}
	monotone := x.Op == model.OpLt || x.Op == model.OpLe || x.Op == model.OpEq && x.Args[1].Value == 1
	return monotone && !decides(e) && !j.held[e.From].noticed
}

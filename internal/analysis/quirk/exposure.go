package quirk

import (
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/dataflow"
	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/analysis/imitate"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/text/source"
)

// Exposure is what can tell how far a process has come, and so whether Spin has hurried it.
type Exposure struct {
	Held map[*model.Location]Hold

	survey   *flow.Survey
	locality *imitate.Locality
	mayMeet  func(*model.Edge) bool
	writers  dataflow.Writers
	asked    map[*model.Edge]machine.Askers
	remote   map[*model.Var]bool // the locals that a remote reference reads
	pids     map[*model.Var]bool // see keptPid
	early    map[*flow.Node]bool // see prologue
	// solitary locations are those that have only early nodes.
	solitary map[*model.Location]bool
	// unmissed locations have only receives whose senders cannot tell that the process has left.
	unmissed map[*model.Location]bool
}

// Hold says how a process can come to a location without giving up control.
type Hold struct {
	Atomic  bool
	Noticed bool // losing control there could show: it is an error, or the sequence has done more than local work
}

// NewExposure examines a model. mayMeet reports whether an edge may be the receive of a rendezvous.
func NewExposure(s *flow.Survey, l *imitate.Locality, mayMeet func(*model.Edge) bool) *Exposure {
	x := &Exposure{
		Held: map[*model.Location]Hold{}, survey: s, locality: l, mayMeet: mayMeet,
		writers: dataflow.WritersOf(s.Program), asked: machine.Asked(s.Program),
		pids: map[*model.Var]bool{}, early: prologue(s), solitary: map[*model.Location]bool{}, unmissed: map[*model.Location]bool{},
	}
	for _, in := range s.Instances {
		for _, n := range in.Graph.Nodes {
			if so, seen := x.solitary[n.Location]; so || !seen {
				x.solitary[n.Location] = x.early[n]
			}
		}
	}
	_, x.remote = s.Program.Remote()
	for _, e := range s.Program.Edges() {
		if v := keptPid(e); v != nil {
			x.pids[v] = true
		}
	}
	for more := true; more; more = x.findUnmissed() {
		for _, t := range s.Program.Proctypes {
			x.findHolds(t)
		}
	}
	return x
}

// findUnmissed reports whether it has found more. A private step that ends in a wait can be put off
// until the wait is over, or until no process can move. At that point each process must leave its receives
// before their senders try them. So the set grows from nothing: two that send to each other stay out.
func (x *Exposure) findUnmissed() (more bool) {
	pressed, edges := map[*model.Channel]bool{}, x.survey.Program.Edges()
	for _, e := range edges {
		if e.Action == model.Send && x.Impatient(e) {
			for _, c := range x.survey.DeclaredAt(e.Message.Channel) {
				pressed[c] = true
			}
		}
	}
	missed := func(e *model.Edge) bool {
		return x.mayMeet(e) && slices.ContainsFunc(x.survey.DeclaredAt(e.Message.Channel), func(c *model.Channel) bool { return pressed[c] })
	}
	for _, e := range edges {
		if at := e.From; e.Control == model.Atomic && e.Message == nil && !x.unmissed[at] &&
			slices.ContainsFunc(at.Edges, x.mayMeet) && !slices.ContainsFunc(at.Edges, missed) {
			x.unmissed[at], more = true, true
		}
	}
	return more
}

func (x *Exposure) findHolds(t *model.Proctype) {
	var noticed []*model.Location
	for _, e := range t.Edges {
		if e.Control == model.Anyone {
			continue
		}
		x.Held[e.To] = Hold{Atomic: true}
		if e.Control == model.Deterministic || !x.private(t, e) {
			noticed = append(noticed, e.To)
		}
	}
	for len(noticed) > 0 {
		at := noticed[len(noticed)-1]
		if noticed = noticed[:len(noticed)-1]; x.Held[at].Noticed {
			continue
		}
		x.Held[at] = Hold{Atomic: true, Noticed: true}
		for _, e := range at.Edges {
			if e.Control != model.Anyone {
				noticed = append(noticed, e.To)
			}
		}
	}
}

// private reports whether a step could be put off for any time with no other process or property
// able to tell, and with nothing able to keep it from being taken then.
func (x *Exposure) private(t *model.Proctype, e *model.Edge) bool {
	if t.Provided != nil || e.Spawn != nil || x.Marked(e.From) || x.Marked(e.To) {
		return false
	}
	for _, rival := range append([]*model.Edge{e}, e.Yields...) {
		if rival.Message != nil || rival.Action == model.EmbeddedC || x.touchesShared(rival) {
			return false
		}
	}
	// A rendezvous sender can tell that the process has left a place where it could receive.
	return x.unmissed[e.From] || !slices.ContainsFunc(e.From.Edges, x.mayMeet)
}

// Marked reports whether a property or another process can see that a process is at a location.
func (x *Exposure) Marked(at *model.Location) bool {
	return at.Accept || at.Progress || x.locality.Named(at)
}

// touchesShared reports whether a statement uses anything that another process can change or see.
func (x *Exposure) touchesShared(e *model.Edge) bool {
	return model.Outside.In(e) || model.Contains(e, x.Shared)
}

// Shared reports whether an expression is a global that changes, or a local that a remote reference reads.
func (x *Exposure) Shared(e *model.Expr) bool {
	return e.Op == model.OpVar && (e.Var.Owner == nil && !x.writers.Constant(e.Var) || x.remote[e.Var])
}

// Decides reports whether the edge's being executable stops another edge from being taken.
func (x *Exposure) Decides(e *model.Edge) bool { return x.asked[e]&machine.ByRival != 0 }

// Impatient reports whether it can show that an edge was blocked for a while.
func (x *Exposure) Impatient(e *model.Edge) bool { return x.Decides(e) || x.Held[e.From].Noticed }

// Census finds a place where a process can tell in which order others start and die. Waiting until they
// have died is harmless, unless one of the hurried proctypes starts more.
func (x *Exposure) Census(hurried ...*model.Proctype) (at source.Span, found bool) {
	for _, in := range x.survey.Instances {
		look := func(e *model.Expr) {
			if x.counts(e) || e.Op == model.OpPid && !in.ExactPid {
				at, found = e.Span, true
			}
		}
		in.Type.Preamble(func(e *model.Expr) { e.Walk(look) })
		alone := !slices.ContainsFunc(hurried, func(t *model.Proctype) bool { return t != in.Type })
		for _, e := range in.Type.Edges {
			if x.solitary[e.From] || e.Action == model.Print && !slices.ContainsFunc(e.Args, isIndexed) || x.waitsForDeaths(in, e, alone) {
				continue
			}
			if keptPid(e) != nil {
				e = &model.Edge{Spawn: e.Spawn, Args: e.Stores[0].Target.Args} // it counts where it is read
			} else if !x.survey.Exact() && e.Spawn != nil && e.Action != model.Guard {
				at, found = e.Span, true
			}
			e.Walk(look)
		}
	}
	return at, found
}

// keptPid returns the variable in which an edge keeps the pid that its run returns, or nil.
func keptPid(e *model.Edge) *model.Var {
	if len(e.Stores) != 1 || e.Stores[0].Target == nil || e.Stores[0].Value.Op != model.OpNextPid {
		return nil
	}
	return e.Stores[0].Target.Var
}

func isIndexed(e *model.Expr) bool { return len(e.Args) > 0 }

// CensusIn is Census for a property.
func (x *Exposure) CensusIn(p *model.Property) (at source.Span, found bool) {
	if e := model.Find(p, x.counts); e != nil {
		return e.Span, true
	}
	return at, false
}

func (x *Exposure) counts(e *model.Expr) bool {
	return e.Op == model.OpProcessCount || !x.survey.Exact() && (x.pids[e.Var] || e.Op == model.OpFirstPid || model.Remotes.Has(e))
}

// waitsForDeaths reports a guard that a death can only make true, and whose blocking shows nothing.
// Unless the process alone starts others, it must wait until no other is left to do so.
func (x *Exposure) waitsForDeaths(in *flow.Instance, e *model.Edge, alone bool) bool {
	if e.Action != model.Guard || len(e.Expr.Args) != 2 || x.Impatient(e) {
		return false
	}
	count, bound, below := e.Expr.Args[0], e.Expr.Args[1], e.Expr.Op == model.OpLt || e.Expr.Op == model.OpLe
	if bound.Op == model.OpProcessCount {
		count, bound, below = bound, count, e.Expr.Op == model.OpGt || e.Expr.Op == model.OpGe
	}
	if count.Op != model.OpProcessCount {
		return false
	}
	if bound.Op != model.OpConst {
		return (below || e.Expr.Op == model.OpEq) && x.isFirstCount(in, bound)
	}
	// The count never falls below that of the process itself and those before it.
	equal := e.Expr.Op == model.OpEq
	return equal && bound.Value == 1 || alone && (below || equal && in.ExactPid && int(bound.Value) <= in.Index+1)
}

// isFirstCount reports whether a variable is set only to the _nr_pr of a process that is still the only one.
func (x *Exposure) isFirstCount(in *flow.Instance, e *model.Expr) bool {
	if e.Op != model.OpVar || len(e.Var.Init) > 0 || !slices.Equal(x.writers[e.Var.ID], []*model.Proctype{in.Type}) || slices.Contains(in.Type.Params, e.Var) {
		return false
	}
	spawned := reachedFrom(in.Type, func(edge *model.Edge) bool { return edge.Spawn != nil })
	return !slices.ContainsFunc(in.Type.Edges, func(edge *model.Edge) bool {
		return dataflow.WritesVar(edge, e.Var) && (!x.solitary[edge.From] || spawned[edge.From] || len(edge.Stores) != 1 || edge.Stores[0].Value.Op != model.OpProcessCount)
	})
}

// reachedFrom returns the locations that can follow an edge which passes a test.
func reachedFrom(t *model.Proctype, test func(*model.Edge) bool) map[*model.Location]bool {
	reached := map[*model.Location]bool{}
	for pending := slices.DeleteFunc(slices.Clone(t.Edges), func(e *model.Edge) bool { return !test(e) }); len(pending) > 0; pending = pending[1:] {
		if to := pending[0].To; !reached[to] {
			reached[to], pending = true, append(pending, to.Edges...)
		}
	}
	return reached
}

// prologue returns the nodes at which the first process is before any other can move.
func prologue(s *flow.Survey) map[*flow.Node]bool {
	early := map[*flow.Node]bool{}
	if len(s.Program.Startup) != 1 || !s.Complete {
		return early
	}
	g := s.Instances[0].Graph
	spawned, joined := make([]bool, len(g.Nodes)), make([]bool, len(g.Nodes))
	for changed := true; changed; {
		changed = false
		for _, arc := range g.Arcs {
			from, to, e := arc.From.ID, arc.To.ID, arc.Edge
			company := spawned[from] || e.Spawn != nil
			interrupted := joined[from] || company && arc.MayRest(true)
			if company && !spawned[to] || interrupted && !joined[to] {
				spawned[to], joined[to], changed = spawned[to] || company, joined[to] || interrupted, true
			}
		}
	}
	for _, n := range g.Nodes {
		early[n] = !joined[n.ID]
	}
	return early
}

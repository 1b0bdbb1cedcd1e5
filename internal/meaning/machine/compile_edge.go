package machine

import (
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/model"
)

// site is a compiled location.
type site struct {
	edges    []compiledEdge
	receives []compiledEdge // copies
	made     bool
	// interpreted is set where more than its statements decides whether a process moves.
	interpreted, final bool
	// guarded is set if guards alone decide among its edges, and compiled code runs them all.
	guarded bool
}

// condition says how a compiled edge finds out whether it is executable.
type condition uint8

const (
	byGuard condition = iota
	bySend
	byReceive
	byInterpreter
)

// compiledEdge begins with what finding the steps reads, so that this is near together.
type compiledEdge struct {
	first interval // of a guard
	rest  value
	edge  *model.Edge
	by    condition
	// lastResort is set if the edge yields to exactly those before it, and yields if to any others.
	lastResort, yields bool
	runs               bool // else the interpreter executes it
	next               turnKind
	message            compiledMessage
	effect             func(*Runner) // nil for a send, a receive, or a statement that does nothing
	to                 int32
	after              *site // where it leads, once Proceed has gone there
	dead               []*model.Var
}

// compiled reports whether the runner may use compiled code, which records nothing and knows no unknowns.
func (r *Runner) compiled() bool {
	return !r.view.Unknowns && r.Footprint == nil && r.Observation == nil && r.OnMessage == nil
}

// siteOf returns the compiled location of a process.
func (r *Runner) siteOf(p *Process) *site {
	if s := r.madeSite(p); s != nil {
		return s
	}
	return r.compileSite(p)
}

// madeSite is siteOf with no call, and nil if the location is not compiled yet.
func (r *Runner) madeSite(p *Process) *site {
	if at := uint(p.firstSite + int(r.state[p.Base])); at < uint(len(r.sites)) && r.sites[at].made {
		return &r.sites[at]
	}
	return nil
}

func (r *Runner) compileSite(p *Process) *site {
	t, m := p.Type, r.Machine
	if r.sites == nil {
		r.sites, r.edges = make([]site, m.locations), make([]*compiledEdge, m.edges)
	}
	l := t.Locations[r.state[p.Base]]
	s := &r.sites[p.firstSite+l.ID]
	*s = site{made: true, edges: make([]compiledEdge, len(l.Edges)), interpreted: t.Provided != nil || t.Deterministic || m.Uses.Priorities, final: l == t.Final}
	ordered := true // no edge so far yields to a later one, or is a send
	for i, e := range l.Edges {
		c := &s.edges[i]
		*c = r.view.compileEdge(e)
		c.lastResort = ordered && i > 0 && slices.Equal(e.Yields, l.Edges[:i])
		c.yields = len(e.Yields) > 0 && !c.lastResort
		ordered = ordered && !c.yields && e.Action != model.Send
		if c.runs = c.runs && !m.Uses.Last && !m.Options.PutBack[e]; m.Options.Resets != nil {
			c.dead = m.Options.Resets[t.ID].AfterEdge[e.ID]
		}
		if r.edges[p.firstEdge+e.ID] = c; e.Action == model.Receive {
			s.receives = append(s.receives, *c)
		}
	}
	s.guarded = !s.interpreted && !slices.ContainsFunc(s.edges, func(c compiledEdge) bool { return !c.runs || c.by != byGuard || c.yields })
	return s
}

func (v *View) compileEdge(e *model.Edge) compiledEdge {
	c := compiledEdge{edge: e, first: always, runs: e.Spawn == nil, to: int32(e.To.ID), next: turnAfter(e)}
	switch e.Action {
	case model.Guard:
		if e.Expr.Op != model.OpNextPid {
			c.first, c.rest = v.compileGuard(e.Expr)
		}
	case model.Else:
	case model.Assign:
		c.effect = v.compileStores(e.Stores)
	case model.Send, model.Receive:
		if c.by = bySend; e.Action == model.Receive {
			c.by = byReceive
		}
		if m := v.compileMessage(e); m != nil {
			c.message = *m
		} else {
			c.by, c.runs = byInterpreter, false
		}
	case model.Assert:
		holds := v.compile(e.Expr)
		c.effect = func(r *Runner) {
			if holds(r) == 0 {
				r.fail(AssertionViolated, &e.Span)
			}
		}
	case model.Print:
		c.effect = func(r *Runner) { r.evalAll(e.Args) }
	default:
		c.runs = false
	}
	return c
}

func (v *View) compileStores(stores []model.Store) func(*Runner) {
	if len(stores) != 1 || stores[0].Target == nil {
		return func(r *Runner) { r.assign(stores) }
	}
	source, kind := v.compile(stores[0].Value), stores[0].Target.Var.Type
	at, fixed := v.fixed(stores[0].Target)
	switch {
	case fixed && stores[0].Value.Op == model.OpConst:
		k := kind.Truncate(stores[0].Value.Value)
		return func(r *Runner) { r.Set(r.slotOf(at), k) }
	case fixed:
		return func(r *Runner) { r.Set(r.slotOf(at), kind.Truncate(source(r))) }
	}
	target := v.compileTarget(stores[0].Target)
	return func(r *Runner) { target.store(r, source(r)) }
}

package verify

import (
	"context"
	"fmt"
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/buchi"
	"github.com/chanopt/chanopt/internal/meaning/claim"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/search/space"
)

// monitor is an automaton that reads the states of a run, and accepts the violations.
type monitor struct {
	automaton *buchi.Automaton
	atoms     []*model.Expr

	endless     bool // a run that ends is dropped, and does not repeat its last state
	labels      bool // an accept label in a process accepts too
	cycles      bool // the sink is not the only way to be violated
	countsSteps bool // repeating a state may change the verdict
	merges      bool // Spin's merging may change the claim
	outlived    bool // Spin's automaton may follow a run that this one drops
	inner       bool // an accept label in the middle of an atomic sequence accepts too
	anyCycle    bool // the search takes every cycle for a fair one
	seesMoves   bool // an atom reads np_ or _last

	timeout *model.Expr   // in an atom, if it can be true
	atEnd   []*model.Expr // the atoms for a last state that is read again, if they differ

	fallible []*model.Expr // the conditions that may be an error
	// The automaton goes to its sink at a bad index (routed), or Spin surely evaluates each condition (certain).
	routed, certain bool
}

func followsAll() *buchi.Automaton {
	return &buchi.Automaton{States: []buchi.State{{Edges: []buchi.Edge{{To: 0}}}}, Sink: buchi.NoSink}
}

// newMonitor returns nil for a property that needs none.
func newMonitor(ctx context.Context, p *model.Program, property *model.Property) (*monitor, error) {
	switch property.Kind {
	case model.Acceptance:
		return &monitor{automaton: followsAll(), labels: true, cycles: true}, nil
	case model.Progress:
		c := claim.NonProgress()
		slices.Reverse(c.Automaton.States[0].Edges) // the search takes the last successor first
		return &monitor{automaton: c.Automaton, atoms: c.Atoms, cycles: true, endless: true}, nil
	case model.Formula, model.Claim:
		return claimMonitor(ctx, p, property)
	}
	return nil, nil
}

func claimMonitor(ctx context.Context, p *model.Program, property *model.Property) (*monitor, error) {
	c, err := claim.Compile(ctx, property)
	if err != nil {
		return nil, err
	}
	m := &monitor{automaton: c.Automaton, atoms: c.Atoms, countsSteps: !c.StutterInvariant, merges: c.Merges, outlived: c.Outlived}
	m.fallible, m.routed, m.certain = c.Fallible, property.Kind == model.Claim, c.Single
	m.labels = p.HasLocation(func(l *model.Location) bool { return l.Accept })
	m.cycles = m.labels || !c.Safety
	if property.Kind == model.Formula || mentionsTimeout(p) {
		m.timeout = model.Find(c, func(e *model.Expr) bool { return e.Op == model.OpTimeout })
	}
	m.seesMoves = model.OpNonProgress.In(c) || model.OpLast.In(c)
	if model.OpNonProgress.In(c) {
		m.atEnd, m.countsSteps = withoutNonProgress(c.Atoms), true
	}
	return m, nil
}

// mentionsTimeout reports whether timeout stands in a process or a formula. Otherwise Spin never sets it (ETIM in pan.h).
func mentionsTimeout(p *model.Program) bool {
	formulas := slices.DeleteFunc(slices.Clone(p.Properties), func(property *model.Property) bool { return property.Kind != model.Formula })
	return model.OpTimeout.In(p.With(formulas...)) || slices.ContainsFunc(p.Proctypes, func(t *model.Proctype) bool {
		return slices.ContainsFunc(t.Unreachable, func(e *model.Edge) bool { return model.OpTimeout.In(e) })
	})
}

// withoutNonProgress makes np_ false, as it is to Spin's claim once a run has ended (pangen2.c, NONPROGRESS).
func withoutNonProgress(exprs []*model.Expr) []*model.Expr {
	changed := slices.Clone(exprs)
	for i, e := range exprs {
		switch {
		case e.Op == model.OpNonProgress:
			changed[i] = &model.Expr{Op: model.OpConst, Span: e.Span}
		case model.Calculations.Has(e):
			copied := *e
			copied.Args = withoutNonProgress(e.Args)
			changed[i] = &copied
		}
	}
	return changed
}

// letter appends the values of the monitor's atoms in the open state, which is read again if the run has ended.
func (x *expander) letter(letter []bool, timeout, ended bool) []bool {
	if ended && x.monitor.atEnd != nil {
		return x.Letter(letter, x.monitor.atEnd, timeout)
	}
	return x.Letter(letter, x.monitor.atoms, timeout)
}

// errs returns the error, if any, in reading the runner's state, and whether it surely violates the
// property. It is told whether the automaton goes to its sink there.
func (m *monitor) errs(r *machine.Runner, sinks bool) (f machine.Failure, violates bool) {
	for _, e := range m.fallible {
		_, f = r.Eval(-1, e)
		arithmetic := f.Fault == machine.FatalIndex || f.Fault == machine.FatalDivision
		if f.Fault != machine.NoFault && (sinks || !m.routed || !arithmetic) {
			defined := f.Fault == machine.FatalIndex || !f.Fault.Undefined()
			// A claim or a formula that is violated by the value is violated by the error too.
			return f, defined && (m.certain || sinks)
		}
	}
	return machine.Failure{}, false
}

// watcher is the product with a monitor, and judges what that reads.
type watcher struct {
	*space.Product
	x       *expander
	timeout bool // at the open key
}

// watched wraps the expander, or a reducer of it, in the product with the monitor if there is one.
func (x *expander) watched(s space.System) space.System {
	if x.monitor != nil {
		s = x.newWatcher(s)
	}
	if x.forgotten != nil {
		s = wary{s, x}
	}
	return s
}

func (x *expander) newWatcher(s space.System) *watcher {
	w := &watcher{x: x}
	x.Lenient = x.monitor.anyCycle
	w.Product = space.NewProduct(s, x.monitor.automaton, func(letter []bool) []bool {
		w.timeout = x.monitor.timeout != nil && x.timedOut()
		return x.letter(letter, w.timeout, x.marks&ended != 0)
	})
	return w
}

func (w *watcher) Open(key []byte) bool {
	goesOn, x, m := w.Product.Open(key), w.x, w.x.monitor
	x.Accepting = x.Accepting && m.cycles
	switch f, violates := m.errs(x.Runner, w.Sinks); {
	case violates:
		x.Violation = &space.Violation{Reason: describe(f), Failure: f}
	case f.Fault != machine.NoFault:
		x.Doubt = describe(f) + " in the property, which Spin may or may not survive"
	case w.Sinks:
		x.Violation = &space.Violation{Reason: sinkReason}
	case m.timeout != nil && w.misreadsTimeout():
		x.Doubt = fmt.Sprintf("%v: Spin lets a claim try both values of timeout here, and they lead to different ends", m.timeout.Span.Position())
	default:
		return goesOn
	}
	return false
}

// misreadsTimeout reports whether it matters that Spin's claim first tries to move with timeout
// false, and then with timeout true if either it or the model cannot (pangen1.h, new_state).
func (w *watcher) misreadsTimeout() bool {
	if !w.timeout && len(w.Next) > 0 {
		return false
	}
	a := w.x.monitor.automaton
	other := a.Successors(nil, w.From, w.x.letter(nil, !w.timeout, w.x.marks&ended != 0))
	return slices.Contains(other, a.Sink) || !w.timeout && len(other) > 0
}

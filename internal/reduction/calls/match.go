package calls

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction/slim"
	"github.com/chanopt/chanopt/internal/text/source"
)

// matcher walks the two models side by side. Where the edited one lacks a run, the original's side
// goes into the callee, and comes back at the reply.
type matcher struct {
	*proof
	edited    slim.Shared
	proctypes map[*model.Proctype]*model.Proctype
	own       pairing             // the variables that both models have
	lent      map[*model.Var]bool // those of the edited model that stand for a callee's
	frames    []*frame
	pairs     []pair
	paired    map[pair]bool
	next      map[pair][]pair // for a certificate; the zero pair leads to the starts
	from      pair

	callers map[*model.Proctype]bool
	replies []*model.Edge // the first statement of each, in the edited model
	first   source.Span   // a run that is inlined
}

// frame is a call that is inlined.
type frame struct {
	*call
	locals  pairing
	results []*model.Expr           // stand for the fields of the reply, as further locals
	exits   []map[string]*model.Var // the elements that each way out clears
}

// pair is two locations with the same future. The frame is nil outside the calls.
type pair struct {
	frame       *frame
	old, edited *model.Location
}

// point is a location, and who may move there.
type point struct {
	at      *model.Location
	control model.Control
}

func end(e *model.Edge) point { return point{e.To, e.Control} }

// settled passes the jumps that a process takes without losing control. Braces make and unmake those.
func (p point) settled() point {
	_, idle := passIdle(p.at)
	for _, e := range idle {
		if p.control != model.Atomic || !slim.DoesNothing(e) {
			break
		}
		p = end(e)
	}
	return p
}

// next returns the only step that can follow within the same move, or nil.
func (p point) next() *model.Edge {
	if p.control != model.Atomic || len(p.at.Edges) != 1 || isMarked(p.at) {
		return nil
	}
	return p.at.Edges[0]
}

// match proves all that takes no search.
func (p *proof) match(ctx context.Context, after *prove.Model) (*matcher, error) {
	m := &matcher{
		proof: p, proctypes: map[*model.Proctype]*model.Proctype{}, own: newPairing(), lent: map[*model.Var]bool{},
		paired: map[pair]bool{}, next: map[pair][]pair{}, callers: map[*model.Proctype]bool{},
	}
	if r := after.Program.NewlyRejected(p.program); r != nil {
		return nil, source.Errorf(r.Span, "%s", r.Reason)
	}
	var err error
	if m.edited, err = slim.Share(ctx, after, p.setting); err == nil {
		err = m.matchDeclarations(after.Program)
	}
	if err != nil {
		return nil, err
	}
	if !p.shared.SameProperties(m.edited, *m.comparer(nil)) {
		return nil, source.Errorf(p.program.Proctypes[0].Span.First(), "the two models differ in their properties")
	}
	for _, t := range p.program.Proctypes {
		if edited := m.proctypes[t]; edited != nil && err == nil {
			err = m.arrive(nil, point{at: t.Start}, point{at: edited.Start})
		}
	}
	for i := 0; i < len(m.pairs) && err == nil; i++ {
		m.from = m.pairs[i]
		err = m.matchLocations(m.from)
	}
	return m, cmp.Or(err, m.checkFresh(), p.checkLateFailures(after))
}

func (m *matcher) differs(at *model.Location) error {
	var span source.Span
	if len(at.Edges) > 0 {
		span = at.Edges[0].Span
	}
	return m.refuse(onlyCalls, span, "this differs from the original by more than a call")
}

func (m *matcher) arrive(f *frame, old, edited point) error {
	old, edited = old.settled(), edited.settled()
	if f == nil && len(old.at.Edges) == 1 {
		c := m.calls[old.at.Edges[0]]
		if c != nil && m.needsNoStep(c) && (len(edited.at.Edges) != 1 || !m.sameRun(c.run, edited.at.Edges[0])) {
			return m.enter(m.frameOf(c), edited)
		}
	}
	p := pair{f, old.at, edited.at}
	if m.next[m.from] = append(m.next[m.from], p); !m.paired[p] {
		m.paired[p], m.pairs = true, append(m.pairs, p)
	}
	if old.control != edited.control {
		return m.differs(edited.at)
	}
	return nil
}

func (m *matcher) sameRun(a, b *model.Edge) bool {
	return b.Spawn != nil && m.proctypes[a.Spawn.Proctype] == b.Spawn.Proctype
}

func (m *matcher) frameOf(c *call) *frame {
	if i := slices.IndexFunc(m.frames, func(f *frame) bool { return f.call == c }); i >= 0 {
		return m.frames[i]
	}
	f := &frame{call: c, locals: newPairing()}
	for _, t := range c.channel.Fields {
		f.results = append(f.results, slim.ElementOf(&model.Var{Type: t, Owner: c.callee, Size: 1}, 0))
	}
	m.frames, m.callers[c.caller], m.first = append(m.frames, f), true, cmp.Or(m.first, c.run.Span)
	return f
}

func (m *matcher) matchLocations(p pair) error {
	old, edited := p.old, p.edited
	if len(old.Edges) != len(edited.Edges) {
		return m.differs(edited)
	}
	// A process that cannot block is at no end, and a caller that waits at no valid one.
	sameEnd := edited.End == (old.End && p.frame == nil) || machine.Exhaustive(edited.Edges)
	if !sameEnd || old.Accept != edited.Accept || old.Progress != edited.Progress {
		if err := m.refuse(sameLabels, m.first, "a label marks a state in only one of the models"); err != nil {
			return err
		}
	}
	for i, a := range old.Edges {
		if err := m.matchEdges(p.frame, a, edited.Edges[i]); err != nil {
			return err
		}
	}
	return nil
}

func (m *matcher) matchEdges(f *frame, a, b *model.Edge) error {
	switch {
	case !slim.SameRank(a, b) || a.DubiousElse != b.DubiousElse:
		return m.differs(b.From)
	case f != nil && slices.Contains(f.replies, a):
		return m.matchReply(f, a, b)
	case a.Spawn != nil && b.Spawn == nil && f == nil && m.calls[a] != nil:
		return m.matchEntry(m.frameOf(m.calls[a]), b)
	case a.Spawn != nil && !m.sameRun(a, b):
		return cmp.Or(m.refusals[a], m.differs(b.From))
	}
	expected := *a
	if a.Spawn != nil {
		expected.Spawn = &model.Spawn{Proctype: b.Spawn.Proctype, Args: a.Spawn.Args}
	}
	if !m.comparer(f).Statement(&expected, b) {
		return m.differs(b.From)
	}
	return m.arrive(f, end(a), end(b))
}

// expect matches the statements with those that the edited model runs, from an edge on, in one move.
// It returns the last, or nil.
func (m *matcher) expect(f *frame, statements []*model.Edge, first *model.Edge) (last *model.Edge) {
	for next := first; len(statements) > 0; statements, next = statements[1:], end(last).next() {
		if last = next; last == nil || last.InDStep || !m.comparer(f).Statement(statements[0], last) {
			return nil
		}
	}
	return last
}

func assignments(stores ...model.Store) (edges []*model.Edge) {
	for _, s := range stores {
		edges = append(edges, &model.Edge{Action: model.Assign, Stores: []model.Store{s}})
	}
	return edges
}

// matchEntry matches what is left of a run. The caller loses control after it, as it has to wait.
func (m *matcher) matchEntry(f *frame, b *model.Edge) error {
	statements := assignments(f.entry...)
	if statements == nil {
		statements = []*model.Edge{{Action: model.Guard, Expr: &model.Expr{Op: model.OpConst, Value: 1}}}
	}
	last := m.expect(f, statements, b)
	if last == nil {
		return m.differs(b.From)
	}
	return m.enter(f, end(last).settled())
}

// enter goes to the start of a callee. An inline cannot begin with a label, so a skip may come before one.
func (m *matcher) enter(f *frame, edited point) error {
	start := f.callee.Start
	if _, idle := passIdle(edited.at); len(idle) > 0 && len(start.Labels) > 0 && edited.control == model.Anyone && !m.showsArrival(start) {
		edited = end(idle[0])
	}
	return m.arrive(f, point{at: start}, edited)
}

// matchReply matches a reply with stores to the results, and each receive with a test and copies of them.
func (m *matcher) matchReply(f *frame, reply, b *model.Edge) error {
	var stores []model.Store
	for i, field := range reply.Message.Fields {
		stores = append(stores, model.Store{Target: f.results[i], Value: field.Value})
	}
	last := m.expect(f, assignments(stores...), b)
	if last == nil {
		return m.differs(b.From)
	}
	m.replies = append(m.replies, b)
	wait, tail := passIdle(last.To)
	tail = append(tail, last)
	if len(wait.Edges) != len(f.waits) || slices.ContainsFunc(tail, func(e *model.Edge) bool { return e.InDStep }) {
		return m.differs(wait)
	}
	if isMarked(wait) || wait.End {
		if err := m.refuse(sameLabels, reply.Span, "a label would mark the state after this reply"); err != nil {
			return err
		}
	}
	rests := slices.ContainsFunc(tail, func(e *model.Edge) bool { return e.Control == model.Anyone })
	if rests != (f.channel.Capacity > 0) && !m.mayMoveSeam(f.call, reply) {
		if err := m.refuse(sameSeam, reply.Span, "others can move between this reply and its receipt in only one of the models"); err != nil {
			return err
		}
	}
	for i, a := range f.waits {
		if err := m.matchWait(f, a, wait.Edges[i]); err != nil {
			return err
		}
	}
	return nil
}

// mayMoveSeam reports whether a reply or its receipt is a whole move, and private: it then commutes
// with all that others do, and is not seen (Lipton 1975).
func (p *proof) mayMoveSeam(c *call, reply *model.Edge) bool {
	atRest := all(c.body, func(e *model.Edge) bool { return e.To != reply.From || e.Control == model.Anyone })
	return atRest && len(reply.From.Edges) == 1 && hasPrivateFields(reply) || all(c.waits, func(e *model.Edge) bool {
		rest := end(e).settled()
		return rest.control == model.Anyone && hasPrivateFields(e) && !p.showsArrival(rest.at)
	})
}

func (m *matcher) matchWait(f *frame, a, b *model.Edge) error {
	var test *model.Expr
	var statements []*model.Edge
	for i, field := range a.Message.Fields {
		equal := &model.Expr{Op: model.OpEq, Args: []*model.Expr{f.results[i], field.Value}}
		switch {
		case field.Target != nil:
			statements = append(statements, assignments(model.Store{Target: field.Target, Value: f.results[i]})...)
		case field.Value != nil && test == nil:
			test = equal
		case field.Value != nil:
			test = &model.Expr{Op: model.OpAnd, Args: []*model.Expr{test, equal}}
		}
	}
	if test != nil {
		statements = slices.Insert(statements, 0, &model.Edge{Action: model.Guard, Expr: test})
	}
	last, next := m.expect(f, statements, b), b
	if last != nil {
		next = end(last).next()
	} else if statements != nil {
		return m.differs(b.From)
	}
	zeros := map[string]*model.Var{}
	for ; next != nil && m.clears(f, next, zeros); next = end(last).next() {
		last = next
	}
	if f.exits = append(f.exits, zeros); last == nil || len(b.Yields) > 0 {
		return m.differs(b.From)
	}
	return m.arrive(nil, end(a), end(last))
}

// clears reports whether an edge sets to 0 one more element of a local that only calls use, and notes it.
func (m *matcher) clears(f *frame, e *model.Edge, zeros map[string]*model.Var) bool {
	if e.InDStep || !slim.StoresZero(e) {
		return false
	}
	target := e.Stores[0].Target
	v, key := target.Var, target.Var.Name
	for _, index := range target.Args {
		key += fmt.Sprint("[", index.Value)
	}
	constant := all(target.Args, func(x *model.Expr) bool { return x.Op == model.OpConst }) && !machine.MayFail(target)
	isOwn := m.own.from[v] != nil || slices.ContainsFunc(f.caller.Locals, func(a *model.Var) bool { return a.Name == v.Name })
	if !constant || v.Owner == nil || isOwn || zeros[key] != nil {
		return false
	}
	zeros[key], m.lent[v] = v, true
	return true
}

// Package explore is the checker's own search of a whole model. It leaves out only the data that bears on
// nothing, dead locals, and the orders of steps that touch nothing but locals.
package explore

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/chanopt/chanopt/internal/base/bitset"
	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/base/scc"
	"github.com/chanopt/chanopt/internal/check/step"
	"github.com/chanopt/chanopt/internal/check/survey"
	"github.com/chanopt/chanopt/internal/meaning/claim"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/moves"
)

// Options say how Spin is run, and what it reports along with the property.
type Options struct {
	Fair, Lossy bool
	EmptyEnds   bool                 // pan -q
	Failures    bool                 // a failed assertion counts, on a run that the claim follows
	PutBack     map[*model.Edge]bool // the receives that Spin may take back wrongly
	NoEnds      bool                 // a run that ends is no cycle
	untraced    bool
}

var errViolated, errTooMany = errors.New("violated"), errors.New("too many states")

// dropped is the state of a claim after ours has dropped the run, where Spin's may not have.
const dropped = -1

type search struct {
	Options
	ctx      context.Context
	property *model.Property
	claim    *claim.Claim
	runner   *machine.Runner
	moves    *moves.Enumerator
	account  *budget.Account
	private  map[*model.Location]bool
	unread   []int
	visit    func(*machine.Runner, *moves.Move) error
	most     int // states; 0 for as many as the context allows

	index   map[string]int32
	keys    []string
	pending []int32 // may have a state again, or one that is closed
	closed  []bool
	nodes   []node // kept only if cycles count
	key     []byte
	state   machine.State
	failure machine.Failure // the last
}

type node struct {
	accepts bool
	enabled bitset.Set // under fairness
	arcs    []arc
}

type arc struct {
	to     int32
	movers []byte // under fairness
}

func (s *search) run(m *survey.Model) error {
	roots := m.Failures(s.Failures)
	s.property.Walk(func(x *model.Expr) { roots = append(roots, x) })
	for e := range s.PutBack {
		e.Operands(func(x *model.Expr) { roots = append(roots, x) })
	}
	on := machine.New(m.Program, machine.Options{Lossy: s.Lossy, Claim: s.claim != nil, Resets: m.Resets, Strict: true, PutBack: s.PutBack})
	s.runner, s.account, s.index = on.NewRunner(machine.View{Tracked: m.Cone(roots...)}), budget.Open(s.ctx), map[string]int32{}
	defer s.account.Close()
	s.moves, s.private = moves.New(s.runner), private(m, s.property, s.Fair)
	if m.Complete && len(s.PutBack) == 0 && !model.Remotes.In(m.Program.With()) { // a process that runs alone evaluates none of those
		s.unread = unread(m, s.property)
	}
	s.moves.Context, s.moves.HaltAtFailure = s.ctx, s.Failures
	cycles, first := m.NeedsCycles(s.ctx, s.property), 0
	if s.claim != nil {
		first = s.claim.Automaton.Initial
	}
	err := s.judge(s.runner.Start(), first)
	s.add(first)
	for done := 0; err == nil && len(s.pending) > 0; {
		id, n := s.pending[len(s.pending)-1], node{}
		if s.pending = s.pending[:len(s.pending)-1]; s.closed[id] {
			continue
		}
		s.closed[id], done = true, done+1
		if err = cmp.Or(s.expand(id, &n), budget.Err(s.ctx), s.account.Reserve(int64(len(s.keys[id])+120+36*len(n.arcs)))); cycles {
			s.nodes = append(s.nodes, make([]node, len(s.keys)-len(s.nodes))...)
			if s.nodes[id] = n; err == nil && (done&(done-1) == 0 || done == len(s.keys)) && s.hasCycle() {
				err = errViolated
			}
		}
		if err == nil && done == s.most {
			err = errTooMany
		}
	}
	return err
}

// private returns the locations whose steps may go ahead of all others: they touch only locals, nothing sees them,
// and they lead forward, so that no cycle puts off the rest.
func private(m *survey.Model, p *model.Property, fair bool) map[*model.Location]bool {
	found := map[*model.Location]bool{}
	_, remote := m.Program.Remote()
	if fair || m.CountsSteps(p) || survey.SeesTiming(m.Program, p) || survey.Provided(m.Program) {
		return found
	}
	seen := func(l *model.Location) bool { return l.Accept || l.Progress || m.Named[l] }
	for _, e := range m.Program.Edges() {
		local := e.Message == nil && e.Spawn == nil && e.Control == model.Anyone && e.To.ID > e.From.ID && !seen(e.From) && !seen(e.To) && !slices.ContainsFunc(e.To.Edges, m.MayMeet) &&
			!model.Contains(e, func(x *model.Expr) bool {
				return model.Outside.Has(x) || x.Var != nil && (remote[x.Var] || x.Var.Owner == nil && !m.Constant(x.Var))
			})
		found[e.From] = local && (found[e.From] || e == e.From.Edges[0])
	}
	return found
}

// unread returns the slots of the globals that are only ever written, as some elements of an array may be.
func unread(m *survey.Model, p *model.Property) (slots []int) {
	read := bitset.New(len(m.Layout.Slots))
	p.Walk(func(x *model.Expr) {
		if x.Op == model.OpVar && x.Var.Owner == nil {
			machine.AddRanges(read, []machine.Range{survey.Static(machine.GlobalSlot(x.Var), x)})
		}
	})
	for _, in := range m.Instances {
		for _, a := range in.AllArcs() {
			machine.AddRanges(read, a.Reads)
		}
		for _, n := range in.Nodes {
			machine.AddRanges(read, n.Tests.Reads)
		}
	}
	for slot, s := range m.Layout.Slots {
		if s.Var != nil && s.Var.Owner == nil && s.Var.Type.Kind != model.Chan && !m.Constant(s.Var) && !read.Has(slot) {
			slots = append(slots, slot)
		}
	}
	return slots
}

// add stores the runner's state, with one of the claim.
func (s *search) add(state int) int32 {
	for _, slot := range s.unread {
		s.runner.Set(slot, 0)
	}
	s.key = binary.AppendVarint(moves.AppendKey(s.key[:0], s.runner.State()), int64(state))
	id, known := s.index[string(s.key)]
	if !known {
		id, s.keys, s.closed = int32(len(s.keys)), append(s.keys, string(s.key)), append(s.closed, false)
		s.index[s.keys[id]] = id
	}
	if !s.closed[id] { // depth first, so that cycles close early
		s.pending = append(s.pending, id)
	}
	return id
}

// judge returns errViolated for a failure that counts, and rejects one after which Spin is undefined.
func (s *search) judge(f machine.Failure, state int) error {
	arithmetic := f.Fault == machine.FatalIndex || f.Fault == machine.FatalDivision
	switch s.failure = f; {
	case f.Fault == machine.NoFault || f.Fault == machine.AssertionViolated && !s.Failures:
		return nil
	case state == dropped || f.Fault.Undefined() && (!arithmetic || !s.Failures && s.property.Kind != model.Errors):
		return step.Reject("search", *f.At, "%v, and it is not known what Spin reports then", f.Fault)
	}
	return errViolated
}

// read returns the states of the claim after it has read the runner's.
func (s *search) read(state int, n *node) ([]int, error) {
	r, c := s.runner, s.claim
	if n.accepts = s.property.Kind != model.Progress && r.Accepting(); c == nil {
		return []int{0}, nil
	} else if state == dropped && n.accepts {
		return nil, step.Reject("search", s.property.Span, "Spin's automaton may or may not follow a run to an accept label")
	} else if state == dropped {
		return []int{dropped}, nil
	}
	var letter []bool
	for _, atom := range c.Atoms {
		letter = append(letter, r.Holds(atom, false) == machine.Yes)
	}
	for _, x := range c.Fallible {
		if _, f := r.Eval(-1, x); f.Fault != machine.NoFault {
			return nil, s.judge(f, dropped)
		}
	}
	next := c.Automaton.Successors(nil, state, letter)
	if at := slices.IndexFunc(next, func(to int) bool { return c.Automaton.States[to].Accepting }); at >= 0 {
		next[at], next[len(next)-1] = next[len(next)-1], next[at] // the last is followed first
	}
	if n.accepts = n.accepts || c.Automaton.States[state].Accepting; slices.Contains(next, c.Automaton.Sink) && (!s.Fair || !survey.LoopsAtAccept(s.property)) {
		return nil, errViolated
	} else if len(next) == 0 && c.Outlived {
		next = []int{dropped}
	}
	return next, nil
}

func (s *search) expand(id int32, n *node) error {
	var rest []byte
	s.key = append(s.key[:0], s.keys[id]...)
	s.state, rest = moves.DecodeKey(s.state[:0], s.key)
	state, _ := binary.Varint(rest)
	r := s.runner
	r.Load(s.state)
	next, err := s.read(int(state), n)
	if len(next) == 0 {
		return err
	} else if s.Fair {
		n.enabled = bitset.New(machine.MaxProcesses)
	}
	follow := func(m *moves.Move) bool {
		var movers []byte
		for i := 0; s.Fair && i < len(m.Steps); i++ {
			movers = slices.Compact(append(movers, byte(m.Steps[i].Pid)))
			n.enabled.Add(m.Steps[0].Pid)
		}
		if err = s.judge(m.Failure, next[0]); err == nil && s.visit != nil {
			err = s.visit(r, m)
		}
		for i := 0; err == nil && i < len(next); i++ {
			n.arcs = append(n.arcs, arc{s.add(next[i]), movers})
		}
		return err == nil
	}
	moved := false
	for pid := 0; !moved && pid < len(r.Layout().Processes); pid++ {
		moved = s.private[r.Location(pid)] && s.moves.EachOf(pid, follow) != machine.No
	}
	switch {
	case moved || s.moves.Each(follow) != machine.No:
	case s.property.Kind == model.Deadlock && (!r.ValidEnd() || s.EmptyEnds && r.HoldsMessages()):
		return errViolated
	case s.Fair && s.property.Kind == model.Acceptance:
		return step.Reject("W1", s.property.Span, "a run ends, which pan -f can take for a cycle")
	case s.property.NeedsCycleSearch() && !s.NoEnds:
		follow(&moves.Move{}) // the last state repeats
	}
	if err == nil && (s.moves.Looped || s.moves.TooLong) {
		return step.Reject("search", step.Nowhere, "an atomic sequence may never end")
	}
	return err
}

// hasCycle looks for an accepting component. Under fairness each process must move in it, or be blocked somewhere.
func (s *search) hasCycle() bool {
	parts := scc.Build(len(s.nodes), func(id int, add func(int)) {
		for _, a := range s.nodes[id].arcs {
			add(int(a.to))
		}
	}).Components()
	accepts, owed := map[int32]bool{}, map[int32][]int{}
	for id, n := range s.nodes {
		if part := parts.Of[id]; parts.Cyclic[part] {
			if _, seen := accepts[part]; !seen {
				owed[part] = slices.Collect(n.enabled.All())
			}
			accepts[part], owed[part] = accepts[part] || n.accepts, slices.DeleteFunc(owed[part], func(pid int) bool {
				return !n.enabled.Has(pid) || slices.ContainsFunc(n.arcs, func(a arc) bool { return parts.Of[a.to] == part && slices.Contains(a.movers, byte(pid)) })
			})
		}
	}
	for part, is := range accepts {
		if is && len(owed[part]) == 0 {
			return true
		}
	}
	return false
}

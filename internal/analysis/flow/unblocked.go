package flow

import (
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/dataflow"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/structure"
)

// Unblocked returns the locations at which a process that comes there in control can always go on, under a
// structure (nil for the declared one). Either the options cover every case, or the same move has tested
// the channel, as in atomic { nempty(c) -> c?x }. It errs by having too few.
func (s *Survey) Unblocked(under structure.Structure) map[*model.Location]bool {
	if under == nil {
		under = s.Machine.Options.Structure
	}
	a := &assurance{Survey: s, under: under, into: map[*model.Location][]*model.Edge{}, unblocked: map[*model.Location]bool{}}
	for _, t := range s.Program.Proctypes {
		var waits []*model.Location
		for _, e := range t.Edges {
			a.into[e.To] = append(a.into[e.To], e)
		}
		for _, at := range t.Locations {
			if !s.Machine.MayBlock(t, at) {
				a.unblocked[at] = true
			} else if t.Provided == nil && !s.Machine.Uses.Priorities && s.Complete && slices.ContainsFunc(at.Edges, func(e *model.Edge) bool { return e.Message != nil }) {
				waits = append(waits, at)
			}
		}
		for before := -1; len(waits) != before; {
			before, waits = len(waits), slices.DeleteFunc(waits, func(at *model.Location) bool {
				a.unblocked[at] = a.isTested(t, at)
				return a.unblocked[at]
			})
		}
	}
	return a.unblocked
}

type assurance struct {
	*Survey
	under     structure.Structure
	into      map[*model.Location][]*model.Edge
	unblocked map[*model.Location]bool
}

// isTested goes back along every move that comes to a location, as far as a guard that ensures one of its options.
func (a *assurance) isTested(t *model.Proctype, at *model.Location) bool {
	pending := slices.DeleteFunc(slices.Clone(a.into[at]), func(e *model.Edge) bool { return e.Control == model.Anyone })
	if len(pending) == 0 {
		return false
	}
	for seen := map[*model.Location]bool{}; len(pending) > 0; pending = pending[1:] {
		switch e := pending[0]; {
		case e.Control == model.Anyone || a.MayMeet(e, model.Send, a.under):
			return false
		case e.Action == model.Guard && e.Spawn == nil && a.ensures(e.Expr, at):
		case e.From == t.Start || !a.unblocked[e.From] || slices.ContainsFunc(at.Edges, func(option *model.Edge) bool { return a.spoils(e, option) }):
			return false
		case !seen[e.From]:
			seen[e.From], pending = true, append(pending, a.into[e.From]...)
		}
	}
	return true
}

func (a *assurance) ensures(x *model.Expr, at *model.Location) bool {
	switch x.Op {
	case model.OpAnd:
		return a.ensures(x.Args[0], at) || a.ensures(x.Args[1], at)
	case model.OpOr:
		return a.ensures(x.Args[0], at) && a.ensures(x.Args[1], at)
	}
	return slices.ContainsFunc(at.Edges, func(e *model.Edge) bool { return e.Message != nil && a.enables(x, e) })
}

// enables reports whether a send or receive is executable wherever a test is true.
func (a *assurance) enables(test *model.Expr, e *model.Edge) bool {
	m := e.Message
	channel, least, most := lengthsOf(test)
	if !model.Same(channel, m.Channel) || model.Outside.In(e) {
		return false
	}
	for _, c := range a.DeclaredAt(m.Channel) {
		capacity := a.under.Capacity(c.ID)
		if capacity == 0 || len(a.under.Sharers(c.ID)) > 1 || e.Action == model.Send && test.Op != model.OpNotFull && most >= capacity {
			return false
		}
	}
	for i, f := range m.Fields {
		if poll := test.Message; e.Action == model.Receive && f.Value != nil &&
			(poll == nil || poll.Random && !m.Random || i >= len(poll.Fields) || !model.Same(poll.Fields[i].Value, f.Value)) {
			return false
		}
	}
	return e.Action == model.Send || least > 0
}

// lengthsOf returns the channel that a test is about, or nil, and bounds on its length where the test is true.
func lengthsOf(test *model.Expr) (channel *model.Expr, least, most int) {
	const unlimited = machine.MaxChannels << 16
	switch test.Op {
	case model.OpEmpty:
		return Queried(test), 0, 0
	case model.OpNotFull:
		return Queried(test), 0, unlimited
	case model.OpNotEmpty, model.OpFull, model.OpPoll, model.OpLen:
		return Queried(test), 1, unlimited
	}
	if len(test.Args) != 2 || test.Args[0].Op != model.OpLen || test.Args[1].Op != model.OpConst {
		return nil, 0, 0
	}
	channel, bound := Queried(test.Args[0]), int(test.Args[1].Value)
	switch {
	case test.Op == model.OpLt:
		return channel, 0, bound - 1
	case test.Op == model.OpLe:
		return channel, 0, bound
	case test.Op == model.OpEq:
		return channel, bound, bound
	case test.Op == model.OpGe:
		return channel, bound, unlimited
	case test.Op == model.OpGt, test.Op == model.OpNe && bound == 0:
		return channel, bound + 1, unlimited
	}
	return nil, 0, 0
}

// spoils reports whether a step may undo what a test has said of a send or receive.
func (a *assurance) spoils(e, option *model.Edge) bool {
	m := option.Message
	if m == nil {
		return false
	}
	if e.Message != nil && (e.Action == option.Action || e.Message.Sorted) && a.At(e.Message.Channel).Intersects(a.At(m.Channel)) {
		return true
	}
	return slices.ContainsFunc(dataflow.Targets(e), func(target *model.Expr) bool {
		return dataflow.Mentions(m.Channel, target.Var) ||
			option.Action == model.Receive && slices.ContainsFunc(m.Fields, func(f model.Field) bool { return dataflow.Mentions(f.Value, target.Var) })
	})
}

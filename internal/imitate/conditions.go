package imitate

import (
	"slices"

	"github.com/chanopt/chanopt/internal/machine"
	"github.com/chanopt/chanopt/internal/model"
)

// The most conditions that Spin keeps for one transition, and for one location.
const (
	conditionsPerEdge     = 2
	conditionsPerLocation = 6
)

// condition is what must hold of a channel for an operation on it to count as local.
type condition struct {
	probe   model.Op // OpNotFull for a send, OpNotEmpty for a receive
	channel *model.Expr
}

func addCondition(list []condition, c condition) []condition {
	if slices.ContainsFunc(list, func(d condition) bool { return d.probe == c.probe && d.channel.Var == c.channel.Var }) {
		return list
	}
	return append(list, c)
}

// conditions returns what must hold for a process at the location to be preferred, if it ever is.
func (l *Locality) conditions(t *model.Proctype, at *model.Location) ([]condition, bool) {
	var all []condition
	for _, e := range at.Edges {
		if !l.LocalEdge(t, e) {
			return nil, false
		}
		var own []condition
		for _, member := range l.Sequence(t, e) {
			own = appendConditions(own, member)
		}
		if len(own) > conditionsPerEdge {
			return nil, false
		}
		for _, c := range own {
			all = addCondition(all, c)
		}
	}
	return all, len(all) <= conditionsPerLocation && t.Provided == nil
}

func appendConditions(list []condition, e *model.Edge) []condition {
	switch e.Action {
	case model.Send:
		return addCondition(list, condition{model.OpNotFull, e.Message.Channel})
	case model.Receive:
		return addCondition(list, condition{model.OpNotEmpty, e.Message.Channel})
	case model.Guard:
		e.Expr.Walk(func(x *model.Expr) {
			if x.Op >= model.OpEmpty && x.Op <= model.OpNotFull {
				list = addCondition(list, condition{x.Op, x.Args[0]})
			}
		})
	}
	return list
}

// holds evaluates the condition. In a model with unless, a send or receive needs a channel that
// is neither empty nor full.
func (c condition) holds(r *machine.Runner, pid int, unless bool) bool {
	layout := r.Layout()
	number := int(r.State()[layout.Processes[pid].FirstSlot(c.channel.Var)])
	if number < 1 || number > len(layout.Channels) {
		return false
	}
	channel := &layout.Channels[number-1]
	empty, full := r.Len(channel) == 0, r.Len(channel) >= channel.Capacity
	switch {
	case c.probe == model.OpEmpty:
		return empty
	case c.probe == model.OpFull:
		return full
	case unless:
		return !empty && !full
	case c.probe == model.OpNotFull:
		return !full
	}
	return !empty
}

// Unreduced returns what in the model makes Spin turn its reduction off, or "" if nothing does.
func Unreduced(p *model.Program) string {
	reason := ""
	machine.WalkProgram(p, func(e *model.Expr) {
		switch e.Op {
		case model.OpEnabled:
			reason = "enabled()"
		case model.OpPCValue:
			reason = "pc_value()"
		case model.OpLast:
			reason = "_last"
		}
	})
	if machine.FeaturesOf(p).Priorities {
		reason = "priorities"
	}
	if anyEdge(p, func(e *model.Edge) bool { return e.DubiousElse }) {
		reason = "an else beside a channel operation"
	}
	return reason
}

// anyEdge looks at every statement of the processes, reachable or not.
func anyEdge(p *model.Program, is func(*model.Edge) bool) bool {
	return slices.ContainsFunc(p.Proctypes, func(t *model.Proctype) bool {
		return slices.ContainsFunc(t.Edges, is) || slices.ContainsFunc(t.Unreachable, is)
	})
}

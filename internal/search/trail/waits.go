package trail

import (
	"slices"
	"strings"

	"github.com/chanopt/chanopt/internal/analysis/dataflow"
	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/moves"
	"github.com/chanopt/chanopt/internal/text/source"
)

// Wait is a statement that a process cannot take.
type Wait struct {
	Span source.Span
	Text string
	Why  string // such as "c is empty", or the values that the condition reads
	// For are the other processes that have a statement ahead which could end the wait, if their
	// channel variables stay as they are. In a huge model, only the first processes have them.
	For []string
}

// mostMoves are looked at to tell who can move. An atomic sequence may have millions.
const mostMoves = 1 << 12

// mostHelpers are the statements that are looked at to tell whom the processes wait for.
const mostHelpers = 1 << 21

func (d *describer) addWaits(end []Resting) {
	r := d.runner
	mobile, seen := map[int]bool{}, 0
	e := moves.New(r)
	e.Room = func(bytes int64) bool { return bytes < 1<<20 }
	e.Each(func(m *moves.Move) bool {
		for _, s := range m.Steps {
			mobile[s.Pid] = true
		}
		seen++
		return seen < mostMoves
	})
	if seen == mostMoves || e.Looped || e.TooLong {
		return
	}
	ahead, looked := make([][]*model.Edge, len(end)), 0
	for pid := range end {
		ahead[pid] = edgesFrom(r.Location(pid))
	}
	for pid := range end {
		for _, e := range r.Location(pid).Edges {
			if mobile[pid] {
				break
			}
			why, helps := d.obstacle(pid, e)
			w := Wait{Span: e.Span, Text: e.Text, Why: why}
			for other := range end {
				if looked += len(ahead[other]); other != pid && looked < mostHelpers && slices.ContainsFunc(ahead[other], func(x *model.Edge) bool { return helps(other, x) }) {
					w.For = append(w.For, end[other].Instance)
				}
			}
			end[pid].Waits = append(end[pid].Waits, w)
		}
	}
}

func edgesFrom(start *model.Location) (edges []*model.Edge) {
	seen := map[*model.Location]bool{start: true}
	edges = slices.Clone(start.Edges)
	for i := 0; i < len(edges); i++ {
		if to := edges[i].To; !seen[to] {
			seen[to], edges = true, append(edges, to.Edges...)
		}
	}
	return edges
}

// obstacle says why a process cannot take an edge, and which statements of others may change that.
func (d *describer) obstacle(pid int, e *model.Edge) (why string, helps func(other int, x *model.Edge) bool) {
	r := d.runner
	if provided := r.Layout().Processes[pid].Type.Provided; provided != nil {
		if value, _ := r.Eval(pid, provided); value == 0 {
			why, helps = d.condition(pid, provided)
			return strings.TrimSuffix("its provided clause is false: "+why, ": "), helps
		}
	}
	c := d.channelOf(pid, e)
	if c == nil {
		return d.condition(pid, e.Expr)
	}
	name, wanted := flow.ChannelName(r.Layout(), c), model.Send
	switch {
	case e.Action == model.Send && c.Capacity == 0:
		why, wanted = "nobody is ready to receive this from "+name, model.Receive
	case e.Action == model.Send:
		why, wanted = name+" is full", model.Receive
	case c.Capacity == 0:
		why = "nobody is ready to send this to " + name
	case r.Len(c) == 0:
		why = name + " is empty"
	case e.Message.Random:
		why = "no message in " + name + " matches"
	default:
		why, wanted = "the first message in "+name+" is "+strings.Join(d.messageAt(c, 0), ","), model.Receive
	}
	if takeable, _ := r.Takeable(pid, e); takeable == machine.Yes && c.Capacity > 0 {
		why = "" // an escape or a priority holds it back
	}
	return why, func(other int, x *model.Edge) bool { return x.Action == wanted && d.channelOf(other, x) == c }
}

func (d *describer) channelOf(pid int, e *model.Edge) *machine.Channel {
	if e.Message == nil {
		return nil
	}
	number, _ := d.runner.Eval(pid, e.Message.Channel)
	return channelNumbered(d.runner, number)
}

// condition is obstacle for an expression.
func (d *describer) condition(pid int, e *model.Expr) (why string, helps func(other int, x *model.Edge) bool) {
	r := d.runner
	var facts []string
	var globals []*model.Var
	var channels []*machine.Channel
	e.Walk(func(x *model.Expr) {
		if x.Op != model.OpVar {
			return
		}
		slots, exists := r.Slots(pid, x)
		if !exists {
			return
		}
		value := r.State()[slots.First]
		fact := Change{x.Var.ElementName(slots.First - r.Layout().Processes[pid].FirstSlot(x.Var)), Spell(r, x.Var.Type, value)}.String()
		if c := channelNumbered(r, value); c != nil && x.IsChannel() {
			fact = Change{"len(" + flow.ChannelName(r.Layout(), c) + ")", Spell(r, model.Type{Kind: model.Int}, int32(r.Len(c)))}.String()
			channels = append(channels, c)
		}
		if x.Var.Owner == nil {
			globals = append(globals, x.Var)
		}
		if !slices.Contains(facts, fact) {
			facts = append(facts, fact)
		}
	})
	return strings.Join(facts, ", "), func(other int, x *model.Edge) bool {
		return slices.Contains(channels, d.channelOf(other, x)) || slices.ContainsFunc(globals, func(v *model.Var) bool { return dataflow.WritesVar(x, v) })
	}
}

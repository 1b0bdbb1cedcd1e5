package slim

import (
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/base/bitset"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/text/source"
)

// maxLivenessBits bounds the nodes of the survey times its slots.
const maxLivenessBits = 1 << 30

// liveness is strong liveness, per instance and per element, through messages and runs: a value
// is live only if it can come to decide whether a step is possible, whether it fails, or what a
// property sees. Two states that agree on all that is live have the same moves, to two such states.
type liveness struct {
	*proof
	own       [][]bitset.Set // by instance and node: what that process may still need
	rests     [][]bool       // by instance and node: another process may move while it is there
	exposed   []bitset.Set   // by instance: what it may need at any node where it rests
	others    []bitset.Set   // by instance: the globals that others expose, and all that is visible
	transfers [][]transfer   // by instance and arc
	readers   [][]*reader    // by channel number
	compared  map[channelField]bool
	idle      *idleChoices
	omitted   map[*model.Edge]bool // their guards, indices and divisors need nothing
	changed   bool
}

func (p *proof) newLiveness(ctx context.Context) (*liveness, error) {
	return p.livenessWithout(ctx, nil)
}

// livenessWithout is for a model that lacks some statements, which cannot block or fail.
func (p *proof) livenessWithout(ctx context.Context, omitted map[*model.Edge]bool) (*liveness, error) {
	l := &liveness{proof: p, omitted: omitted, readers: make([][]*reader, len(p.survey.Layout.Channels)+1), compared: p.comparedFields(), idle: newIdleChoices(p)}
	bits := int64(0)
	for _, in := range p.survey.Instances {
		if bits += int64(len(in.Graph.Nodes)) * int64(len(p.survey.Layout.Slots)); bits > maxLivenessBits {
			return nil, source.Errorf(in.Type.Span, "the model has too much data to follow each element")
		}
		l.addInstance(in)
	}
	return l, l.solve(ctx)
}

// solve can be called again once fewer statements are omitted.
func (l *liveness) solve(ctx context.Context) error {
	for _, in := range l.survey.Instances {
		for _, n := range in.Graph.Nodes {
			if at := n.Location; !l.idle.at(in.Type, at) && (len(at.Edges) == 0 || !all(at.Edges, func(e *model.Edge) bool { return l.omitted[e] })) {
				machine.AddRanges(l.own[in.Index][n.ID], n.Tests.Reads)
			}
		}
	}
	always := slices.Clone(l.visible.slots)
	for i, slot := range l.survey.Layout.Slots {
		if slot.Var != nil && l.setting.Keep.Variable(slot.Var) { // its values in a trail stay right
			always.Add(i)
		}
	}
	for l.changed = true; l.changed; {
		l.changed = false
		l.others = l.ofOthers(l.exposed)
		for _, in := range l.survey.Instances {
			if err := ctx.Err(); err != nil {
				return err
			}
			l.others[in.Index].Union(always)
			l.sweep(in)
		}
	}
	return nil
}

func (l *liveness) addInstance(in *flow.Instance) {
	g := in.Graph
	own, rests, transfers := make([]bitset.Set, len(g.Nodes)), make([]bool, len(g.Nodes)), make([]transfer, len(g.Arcs))
	for _, n := range g.Nodes {
		own[n.ID], rests[n.ID] = l.newSlotSet(), n == in.Start
	}
	for _, arc := range g.Arcs {
		rests[arc.To.ID] = rests[arc.To.ID] || !l.untaken[arc.Edge] && arc.MayRest(l.mayHandOver(arc.Edge))
		transfers[arc.ID] = l.transferOf(step{in, arc})
	}
	exposed := l.newSlotSet()
	machine.AddRanges(exposed, in.Opening.Reads)
	l.own, l.rests, l.transfers, l.exposed = append(l.own, own), append(l.rests, rests), append(l.transfers, transfers), append(l.exposed, exposed)
}

func (l *liveness) sweep(in *flow.Instance) {
	own, needed := l.own[in.Index], l.newSlotSet()
	for _, n := range slices.Backward(in.Graph.Nodes) {
		for _, arc := range n.Arcs {
			if l.untaken[arc.Edge] {
				continue
			}
			copy(needed, own[arc.To.ID])
			l.stepBack(step{in, arc}, needed)
			l.changed = own[n.ID].Union(needed) || l.changed
		}
		if l.rests[in.Index][n.ID] {
			l.changed = l.exposed[in.Index].Union(own[n.ID]) || l.changed
		}
	}
}

// stepBack turns what is needed after an arc into what is needed before it.
func (l *liveness) stepBack(s step, needed bitset.Set) {
	e, omitted := &l.transfers[s.in.Index][s.ID], l.omitted[s.Edge]
	for i := len(e.stores) - 1; i >= 0; i-- {
		store := &e.stores[i]
		_, own := firstIn(needed, store.target)
		_, shared := firstIn(l.others[s.in.Index], store.target)
		if store.certain {
			needed.Remove(store.target[0].First)
		}
		if !omitted {
			machine.AddRanges(needed, store.always)
		}
		if own || shared {
			machine.AddRanges(needed, store.value)
			l.markStored(e.readers, store.field)
		}
	}
	for i, value := range e.sent {
		if len(value) > 0 && l.fieldIsLive(s, i) {
			machine.AddRanges(needed, value)
		}
	}
	for _, arg := range e.passed {
		if child := s.in.Child(s.Arc); child == nil || l.neededAtStart(child, arg.slot) {
			machine.AddRanges(needed, arg.value)
		}
	}
	if !omitted {
		machine.AddRanges(needed, e.always)
	}
}

func (l *liveness) neededAtStart(in *flow.Instance, slot int) bool {
	return machine.Covers(in.Opening.Reads, slot) || l.isLive(place{in, in.Start}, slot)
}

// isLive reports whether anything may need a slot when an instance is at a node.
func (l *liveness) isLive(at place, slot int) bool {
	return l.own[at.in.Index][at.ID].Has(slot) || l.others[at.in.Index].Has(slot)
}

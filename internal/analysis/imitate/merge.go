package imitate

import (
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/structure"
)

// MergedUnder returns the model as Spin's default verifier runs it: an edge that Spin merges with the
// next statement keeps control, as in a d_step. It returns p itself if nothing is merged. The
// structure (nil for the declared one) matters, as Spin merges no send in a model with a rendezvous.
//
// All IDs, offsets and spans are those of p. The copy has its own proctypes, and so its own
// locals, expressions and Properties (in the same order): analyse and compile those.
func MergedUnder(p *model.Program, under structure.Structure) *model.Program {
	return NewLocality(p, Declared(p), HasRendezvous(p, under)).merged(p)
}

// HasRendezvous reports whether a channel has no buffer, under a structure (nil for the declared one).
func HasRendezvous(p *model.Program, under structure.Structure) bool {
	if under == nil {
		under = structure.Declared(p)
	}
	for id := range under {
		if under.Capacity(id) == 0 {
			return true
		}
	}
	return false
}

func (l *Locality) merged(p *model.Program) *model.Program {
	// Within an atomic sequence a merge shows only in that no process of a higher priority gets between.
	merged, preempts := p, machine.FeaturesOf(p).Priorities
	for _, t := range p.Proctypes {
		merges := make([]bool, len(t.Edges))
		for _, e := range t.Edges {
			merges[e.ID] = (e.Control == model.Anyone || e.Control == model.Atomic && preempts) && l.Merges(e)
		}
		breakCycles(t, merges)
		for id, merge := range merges {
			if !merge {
				continue
			}
			if merged == p {
				merged = clone(p)
			}
			merged.Proctypes[t.ID].Edges[id].Control = model.Deterministic
		}
	}
	return merged
}

// breakCycles leaves a place to rest in a loop of jumps and assignments.
func breakCycles(t *model.Proctype, merges []bool) {
	walk := make([]*model.Edge, len(t.Edges))
	for _, start := range t.Edges {
		for e := start; merges[e.ID] && walk[e.ID] == nil; e = e.To.Edges[0] {
			if walk[e.ID] = start; walk[e.To.Edges[0].ID] == start {
				merges[e.ID] = false
			}
		}
	}
}

// Merges reports whether Spin runs the statement after an edge in the same transition.
func (l *Locality) Merges(e *model.Edge) bool {
	// A label on the first statement of an option marks the state after it, which has no label of its own.
	return !e.To.Accept && !e.To.Progress && l.joins(e)
}

// Lands returns where the transition ends that begins with an edge, whatever is marked on the way.
func (l *Locality) Lands(e *model.Edge) *model.Location {
	for seen := map[*model.Edge]bool{}; !seen[e] && l.joins(e); e = e.To.Edges[0] {
		seen[e] = true
	}
	return e.To
}

func (l *Locality) joins(e *model.Edge) bool {
	if l.unmerged || len(e.To.Edges) != 1 || !l.mayLead(e) {
		return false
	}
	next := e.To.Edges[0]
	entersAtomic := next.InAtomic && e.Control == model.Anyone
	return !entersAtomic && !e.To.Compound && l.mayFollow(next)
}

// mayLead reports whether statements can be merged into this one.
func (l *Locality) mayLead(e *model.Edge) bool {
	switch {
	case e.Action == model.Send && l.rendezvous, e.Action == model.Guard && e.Spawn != nil:
		return false
	case e.Action == model.Send, e.Action == model.Receive, e.Action == model.Guard && !IsJump(e):
		return l.mergeable(e)
	}
	return l.mayFollow(e)
}

// mayFollow reports whether a statement can be merged into the one before it: it cannot block,
// and has no label.
func (l *Locality) mayFollow(e *model.Edge) bool {
	labelled := len(e.From.Labels) > 0 && !e.From.Compound
	runs := e.Action == model.Assign || e.Action == model.Assert || e.Action == model.Print && !e.InC || IsJump(e)
	return runs && !labelled && l.mergeable(e)
}

func (l *Locality) mergeable(e *model.Edge) bool {
	escapable := slices.ContainsFunc(e.Yields, func(rival *model.Edge) bool { return rival.Escape })
	watched := l.named[e.From] && !e.From.Compound
	return !e.InDStep && !escapable && !watched && (e.InAtomic || !l.touchesGlobal(e))
}

// IsJump reports whether an edge is a goto, a break, or the step that ends a choice.
func IsJump(e *model.Edge) bool { return e.Implicit || e.Jump != model.NoJump }

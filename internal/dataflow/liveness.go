package dataflow

import (
	"github.com/chanopt/chanopt/internal/bitset"
	"github.com/chanopt/chanopt/internal/machine"
	"github.com/chanopt/chanopt/internal/model"
)

// Liveness says which locals may be read again before they are overwritten.
type Liveness struct {
	index []int          // by Var.ID: its place among its owner's locals
	live  [][]bitset.Set // by proctype ID, then location ID
	// Resets clear each local as it dies, so that states which differ only in dead values are one.
	Resets machine.Resets
}

// LivenessOf analyses every proctype. A local that a remote reference or a provided
// clause reads is live everywhere.
func LivenessOf(p *model.Program) *Liveness {
	l := &Liveness{index: make([]int, len(p.Vars))}
	remote := map[*model.Var]bool{}
	machine.WalkProgram(p, func(e *model.Expr) {
		if e.Op == model.OpRemoteVar {
			remote[e.Var] = true
		}
	})
	for _, t := range p.Proctypes {
		always := bitset.New(len(t.Locals))
		for i, v := range t.Locals {
			if l.index[v.ID] = i; remote[v] {
				always.Add(i)
			}
		}
		VarsIn(t.Provided, l.adder(t, always))
		l.live = append(l.live, l.solve(t, always))
		l.Resets = append(l.Resets, l.resets(t))
	}
	return l
}

// Live reports whether a local may still be read by the time its process is at the location.
func (l *Liveness) Live(v *model.Var, at *model.Location) bool {
	return l.live[v.Owner.ID][at.ID].Has(l.index[v.ID])
}

func (l *Liveness) adder(t *model.Proctype, set bitset.Set) func(*model.Var) {
	return func(v *model.Var) {
		if v.Owner == t {
			set.Add(l.index[v.ID])
		}
	}
}

func (l *Liveness) solve(t *model.Proctype, always bitset.Set) []bitset.Set {
	live := make([]bitset.Set, len(t.Locations))
	incoming := make([][]*model.Edge, len(t.Locations))
	for _, at := range t.Locations {
		live[at.ID] = bitset.New(len(t.Locals))
		live[at.ID].Union(always)
		for _, e := range at.Edges {
			Reads(e, l.adder(t, live[at.ID]))
			incoming[e.To.ID] = append(incoming[e.To.ID], e)
		}
	}
	pending := append([]*model.Location(nil), t.Locations...)
	through := bitset.New(len(t.Locals))
	for len(pending) > 0 {
		at := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		for _, e := range incoming[at.ID] {
			copy(through, live[at.ID])
			for _, target := range Targets(e) {
				if target.Var.Owner == t && len(target.Args) == 0 {
					through.Remove(l.index[target.Var.ID])
				}
			}
			if live[e.From.ID].Union(through) {
				pending = append(pending, e.From)
			}
		}
	}
	return live
}

func (l *Liveness) resets(t *model.Proctype) machine.ProctypeResets {
	resets := machine.ProctypeResets{AfterEdge: make([][]*model.Var, len(t.Edges))}
	for _, v := range t.Locals {
		if !l.Live(v, t.Start) {
			resets.AtStart = append(resets.AtStart, v)
		}
	}
	mayHold := bitset.New(len(t.Locals))
	for _, e := range t.Edges {
		copy(mayHold, l.live[t.ID][e.From.ID])
		for _, target := range Targets(e) {
			l.adder(t, mayHold)(target.Var)
		}
		for i := range mayHold.All() {
			if v := t.Locals[i]; !l.Live(v, e.To) {
				resets.AfterEdge[e.ID] = append(resets.AfterEdge[e.ID], v)
			}
		}
	}
	return resets
}

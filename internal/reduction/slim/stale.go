package slim

import (
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/dataflow"
	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/analysis/imitate"
	"github.com/chanopt/chanopt/internal/analysis/ranges"
	"github.com/chanopt/chanopt/internal/base/bitset"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/reduction"
)

// maxLookahead bounds the search for a store that makes a reset needless.
const maxLookahead = 64

// stale follows, through each instance, the slots that may hold a value which varies, and finds
// the first statement that can clear each once it is dead. Nothing here is part of a proof.
type stale struct {
	*writer
	unstored []*model.Var   // by Spin
	resets   machine.Resets // that Spin makes itself
	bounds   *ranges.Ranges
	locality *imitate.Locality
	uneven   map[*model.Var]bool // cleared on some paths to a state, and stale on others
	writers  dataflow.Writers
	offers   map[*site][]*clearing
	words    map[string]map[string]bool // of each inline
}

func (w *writer) proposeResets(ctx context.Context) []reduction.Candidate {
	st := &stale{
		writer: w, bounds: w.rangesOf(ctx), unstored: imitate.Unstored(w.program), resets: imitate.DeadResets(imitate.MergedUnder(w.program, nil)), locality: w.newLocality(), writers: dataflow.WritersOf(w.program),
		uneven: map[*model.Var]bool{}, offers: map[*site][]*clearing{}, words: map[string]map[string]bool{},
	}
	written := w.touchedByOthers(func(arc *flow.Arc) []machine.Range {
		if arc.Edge == nil || storesZero(arc.Edge) {
			return nil
		}
		return arc.Writes
	})
	for _, in := range w.survey.Instances {
		if ctx.Err() == nil {
			st.follow(in, written[in.Index])
		}
	}
	var changes []*change
	for _, s := range w.sites {
		if c := st.resetAt(s); c != nil {
			changes = append(changes, c)
		}
	}
	return w.proposals(ctx, changes, resetSummary)
}

func (w *writer) newLocality() *imitate.Locality {
	return localityOf(w.program)
}

func (st *stale) follow(in *flow.Instance, foreign bitset.Set) {
	held := make([]bitset.Set, len(in.Graph.Nodes))
	held[in.Start.ID] = st.newSlotSet()
	for _, param := range in.Type.Params {
		for slot := st.firstSlot(in, param); slot < st.firstSlot(in, param)+param.Size; slot++ {
			if in.Parent != nil && (!in.ExactPid || !in.Graph.Knows(in.Start, slot)) && st.survey.Liveness.Live(param, in.Type.Start) {
				held[in.Start.ID].Add(slot)
			}
		}
	}
	after := st.newSlotSet()
	for pending := []*flow.Node{in.Start}; len(pending) > 0; pending = pending[1:] {
		for _, arc := range pending[0].Arcs {
			if st.untaken[arc.Edge] {
				continue
			}
			copy(after, held[arc.From.ID])
			st.take(step{in, arc}, after, foreign)
			first := held[arc.To.ID] == nil
			if first {
				held[arc.To.ID] = st.newSlotSet()
			}
			if held[arc.To.ID].Union(after) || first {
				pending = append(pending, arc.To)
			}
		}
	}
	st.findUneven(in, held, foreign)
}

// findUneven finds the resets that may split a state in two, as they lie on only some of the paths to it.
func (st *stale) findUneven(in *flow.Instance, held []bitset.Set, foreign bitset.Set) {
	cleared, after := make([]bitset.Set, len(held)), st.newSlotSet()
	for i := range cleared {
		cleared[i] = st.newSlotSet()
	}
	for pending := slices.Clone(in.Graph.Arcs); len(pending) > 0; pending = pending[1:] {
		s := step{in, pending[0]}
		copy(after, cleared[s.From.ID])
		for _, stored := range st.live.transfers[in.Index][s.ID].stores {
			removeRanges(after, stored.target)
		}
		for _, c := range st.offers[st.siteOf[s.Edge]] {
			if c.wanted {
				slots, _ := st.clearedSlots(s, c.targets[s.Edge], nil)
				machine.AddRanges(after, slots)
			}
		}
		if cleared[s.To.ID].Union(after) {
			pending = append(pending, s.To.Arcs...)
		}
	}
	for _, arc := range in.Graph.Arcs {
		if s := (step{in, arc}); held[arc.From.ID] != nil && !st.untaken[arc.Edge] && !st.goesOn(s) {
			copy(after, held[arc.From.ID])
			st.take(s, after, foreign)
			for slot := range after.All() {
				if cleared[arc.To.ID].Has(slot) {
					st.uneven[st.survey.Layout.Slots[slot].Var] = true
				}
			}
		}
	}
}

func removeRanges(set bitset.Set, ranges []machine.Range) {
	for _, r := range ranges {
		for slot := r.First; slot <= r.Last; slot++ {
			set.Remove(slot)
		}
	}
}

// goesOn reports whether Spin stores no state after a step.
func (st *stale) goesOn(s step) bool {
	return !s.To.MayBlock && (s.Edge.Control != model.Anyone || st.locality.Merges(s.Edge))
}

// take updates what is held by a step, by Spin's own resets and by ours.
func (st *stale) take(s step, held, foreign bitset.Set) {
	for _, r := range s.Reads {
		for slot := r.First; slot <= r.Last; slot++ {
			if foreign.Has(slot) && st.live.isLive(place{s.in, s.From}, slot) {
				held.Add(slot)
			}
		}
	}
	for _, stored := range st.live.transfers[s.in.Index][s.ID].stores {
		if storesZero(s.Edge) {
			removeRanges(held, stored.target)
		} else {
			machine.AddRanges(held, stored.target)
		}
	}
	if resets := st.resets; resets != nil {
		for _, v := range resets[s.in.Type.ID].AfterEdge[s.Edge.ID] {
			held.Remove(st.firstSlot(s.in, v))
		}
	}
	for _, c := range st.clearingsAt(st.siteOf[s.Edge]) {
		slots, _ := st.clearedSlots(s, c.targets[s.Edge], nil)
		if slot, one := single(flow.Merge(slots)); one && held.Has(slot) && (st.plain == nil || !st.plain.deadAfter(s, slots)) {
			if st.bounds.LeavesZero(s.Edge, c.targets[s.Edge].Var) {
				held.Remove(slot)
			} else if budget := maxLookahead; !st.overwritten(s, slot, &budget) {
				c.wanted = true
				held.Remove(slot)
			}
		}
	}
}

// overwritten reports whether a slot is always written again before Spin next stores a state, or
// is cleared by the very next statements.
func (st *stale) overwritten(s step, slot int, budget *int) bool {
	clearsNext := len(s.To.Arcs) == 1 && storesZero(s.To.Arcs[0].Edge)
	if *budget--; *budget < 0 || !clearsNext && !st.goesOn(s) {
		return false
	}
	return all(s.To.Arcs, func(next *flow.Arc) bool {
		writes := func(stored store) bool {
			return (stored.certain || storesZero(next.Edge)) && machine.Covers(stored.target, slot)
		}
		return slices.ContainsFunc(st.live.transfers[s.in.Index][next.ID].stores, writes) || st.overwritten(step{s.in, next}, slot, budget)
	})
}

func storesZero(e *model.Edge) bool { return storesConstant(e) && isZero(e.Stores[0].Value) }

package advise

import (
	"errors"
	"fmt"
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/structure"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
	"github.com/chanopt/chanopt/internal/search/cost"
)

// offer makes a proved structure the recommendation if Spin stores less for it.
func (st *stage) offer(to structure.Structure) {
	key := fmt.Sprint(to)
	if st.weighed[key] || st.ctx.Err() != nil {
		return
	}
	st.weighed[key] = true
	plain, err := st.written(to)
	if err != nil {
		st.noteInexpressible(err)
		return
	}
	o := &offer{to, plain, st.withHints(plain)}
	if o.hinted.Model == st.from.Model {
		return
	}
	if c := st.judge.glance(o.hinted, st.best); c.Verdict == cost.Doubtful {
		st.undecided = append(st.undecided, o)
	} else {
		st.decide(o, c)
	}
}

// offer is a proved structure, as text without and with the hints that it can take.
type offer struct {
	structure     structure.Structure
	plain, hinted *version
}

func (st *stage) decide(o *offer, c cost.Comparison) {
	switch {
	case st.isPreferred(o, c):
		if st.adopt(st.from, o.hinted, c) {
			st.chosen, st.unhinted = o.structure, o.plain
		}
	case c.Verdict == cost.Better: // by too little to give up a tighter structure for
	case c.Verdict == cost.Worse || st.shares(o.structure) || !st.adoptForBytes(o):
		st.noteNoGain(st.notMade(o.hinted.alterations), c)
	}
}

// samplingError is the factor by which samples can misjudge two unlike structures.
const samplingError = 2

// isPreferred goes by the estimate, except between two offers that only samples compare and that lie
// within their error. Then the one with fewer slots wins, if it surely beats the model that both were made from.
func (st *stage) isPreferred(o *offer, c cost.Comparison) bool {
	near := !c.Counted && c.Ratio < samplingError && c.Ratio*samplingError > 1
	if !near || st.best == st.from || st.shares(o.structure) || slots(o.structure) == slots(st.chosen) {
		return c.Verdict == cost.Better
	}
	return slots(o.structure) < slots(st.chosen) && st.judge.glance(o.hinted, st.from).Verdict == cost.Better
}

// adoptForBytes takes a structure that gains no states that anyone can see, if it only has fewer
// slots and is known to cost no states either.
func (st *stage) adoptForBytes(o *offer) bool {
	v := o.plain
	if st.unhinted != nil && st.unhinted.Model != st.best.Model {
		v = o.hinted
	}
	if slots(o.structure) >= slots(st.chosen) {
		return false
	}
	verdict := st.judge.glance(v, st.best).Verdict
	sameStates := st.best == st.from && st.onlyFits(o.structure)
	if verdict == cost.Worse || verdict == cost.Doubtful && !sameStates || st.proveText(st.from, v) != nil {
		return false
	}
	v.ratio = st.best.ratio
	st.best, st.chosen, st.unhinted = v, o.structure, o.plain
	return true
}

// onlyFits reports whether the structure has the very same states as the declared one.
func (st *stage) onlyFits(to structure.Structure) bool {
	_, f := st.compare(st.ctx, st.from, []string{deadlock}, func(r *prove.Request) {
		r.Structure, r.Methods, r.SkipHints = to, []prove.Method{prove.Fits}, [2]bool{true, true}
	})
	return f == nil
}

func slots(s structure.Structure) int {
	total := 0
	for id, p := range s {
		if p.Carrier == id {
			total += p.Capacity
		}
	}
	return total
}

// adopt makes a cheaper version the recommendation, if its text can be proved.
func (s *search) adopt(from, cheaper *version, c cost.Comparison) bool {
	if f := s.proveText(from, cheaper); f != nil {
		s.noteUnproved(cheaper.alterations[min(len(from.alterations), len(cheaper.alterations)-1):], f)
		return false
	}
	s.promote(cheaper, c)
	return true
}

func (s *search) promote(cheaper *version, c cost.Comparison) {
	if cheaper.ratio = 0; c.Ratio > 0 {
		cheaper.ratio = s.best.ratio / c.Ratio
	}
	s.best = cheaper
}

// written returns the version that declares a structure, less the hints that no longer hold.
func (p *prover) written(to structure.Structure) (*version, error) {
	if slices.Equal(to, p.declared) {
		return p.from.edited(p.ctx, nil)
	}
	edits, err := rewrite.Restructure(p.from.Draft, p.from.Model.Survey, to)
	if err != nil {
		return nil, err
	}
	v, err := p.from.edited(p.ctx, edits, p.describe(to)...)
	if err != nil {
		return nil, err
	}
	return p.withoutSpoiltHints(v)
}

func (st *stage) noteInexpressible(err error) {
	if why, refused := errors.AsType[*rewrite.Inexpressible](err); refused {
		st.notes.reject(Rejection{Kind: Shorten, Reason: "a smaller structure was proved, but cannot be written: " + why.Reason, At: why.Span})
	}
}

// notMade returns the alterations that the best version lacks.
func (s *search) notMade(alterations []Alteration) []Alteration {
	return slices.DeleteFunc(slices.Clone(alterations), func(a Alteration) bool {
		return slices.ContainsFunc(s.best.alterations, func(b Alteration) bool { return same(a, b) })
	})
}

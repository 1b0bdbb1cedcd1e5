package slim

import (
	"context"
	"maps"
	"slices"

	"github.com/chanopt/chanopt/internal/check/certificate"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction"
)

// Certify implements reduction.Certifier.
func (e *Edit) Certify(ctx context.Context, before, after *prove.Model, s reduction.Setting) (certificate.Proof, error) {
	return certifyWithout(ctx, e, before, after, s, 0)
}

// Certify implements reduction.Certifier. The checker makes its own search.
func (Scrub) Certify(ctx context.Context, before, after *prove.Model, s reduction.Setting) (certificate.Proof, error) {
	return scrub.Certify(ctx, before, after, s)
}

func certifyWithout(ctx context.Context, kind *Edit, before, after *prove.Model, s reduction.Setting, waived condition) (certificate.Proof, error) {
	p, err := newProof(ctx, kind, before, s, waived)
	if err != nil {
		return certificate.Proof{}, err
	}
	if kind.may.dropSteps && isStopped(after.Program) {
		return s.Proof(kind.kind, before, &certificate.Edit{Stopped: true})
	}
	d, err := p.match(after.Program)
	if err != nil {
		return certificate.Proof{}, err
	}
	e := p.evidenceOf(d, after.Program)
	if kind.may.joinSteps || kind == Resume {
		e.Locks = before.Overlap(ctx, s.Lossy).Locks()
	}
	if kind.may.joinSteps {
		if err = p.checkGaps(ctx, d.gaps); err != nil && kind.may.hopeForRoom {
			err = p.checkOnHope(ctx, after)
			e.Roomy = slices.Sorted(maps.Keys(p.movers().hope.used))
		}
		if err != nil {
			return certificate.Proof{}, err
		}
		e.Early = slices.SortedFunc(maps.Keys(p.movers().early), func(a, b [2]int) int { return slices.Compare(a[:], b[:]) })
	}
	return s.Proof(kind.kind, before, e)
}

// evidenceOf leaves out the pairs within an idle choice, so that its guards are silent in both models.
func (p *proof) evidenceOf(d *difference, after *model.Program) *certificate.Edit {
	e, owners := &certificate.Edit{}, map[*model.Location]*model.Proctype{}
	for _, b := range after.Vars {
		if i := slices.IndexFunc(p.program.Vars, func(a *model.Var) bool { return d.vars == nil && a.ID == b.ID || d.vars != nil && d.vars(a, b) }); i >= 0 {
			e.Vars = append(e.Vars, [2]int{i, b.ID})
		}
	}
	clears := p.kind.may.addResets || p.kind.may.blankFields
	next := func(from way) locationPair {
		to := d.next[from]
		if t := owners[to.before]; clears && len(to.before.Edges) > 1 && p.live.idle.at(t, to.before) {
			for steps := 0; steps < len(t.Edges) && p.live.idle.at(t, to.before); steps++ {
				to = d.next[way{to, 0}]
			}
		}
		return to
	}
	var starts []locationPair
	for _, t := range p.program.Proctypes {
		for _, at := range t.Locations {
			owners[at] = t
		}
		starts = append(starts, next(way{edge: t.ID}))
	}
	reduction.Number(e, starts, func(at locationPair) (entry certificate.Pair, to []locationPair) {
		for i := range min(len(at.before.Edges), len(at.after.Edges)) {
			to = append(to, next(way{at, i}))
		}
		t := owners[at.before].ID
		return certificate.Pair{At: [2][2]int{{t, at.before.ID}, {t, at.after.ID}}}, to
	})
	return e
}

package count

import (
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/dataflow"
	"github.com/chanopt/chanopt/internal/check/certificate"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/reduction/slim"
	"github.com/chanopt/chanopt/internal/text/source"
)

// Certify implements reduction.Certifier.
func (r Processes) Certify(ctx context.Context, before, after *prove.Model, s reduction.Setting) (certificate.Proof, error) {
	p, err := r.newProof(ctx, before, s)
	if err != nil {
		return certificate.Proof{}, err
	}
	seen, err := slim.Share(ctx, after, s)
	if err != nil {
		return certificate.Proof{}, err
	}
	for _, c := range p.classes {
		if q, err := p.quotientOf(c); err == nil {
			m := q.newMatcher(after, seen)
			if _, same := m.match(); same {
				return s.Proof(r.Traits().Kind, before, m.evidence())
			}
		}
	}
	return certificate.Proof{}, source.Errorf(p.start(), "the edited model is no quotient of the original")
}

func (m *matcher) evidence() *certificate.Edit {
	e, owners := &certificate.Edit{Count: m.counted()}, map[*model.Location]int{}
	for _, a := range m.program.Vars {
		if b := m.vars[a]; b != nil {
			e.Vars = append(e.Vars, [2]int{a.ID, b.ID})
		}
	}
	var first []pair
	for _, t := range m.remains {
		for _, at := range t.Locations {
			owners[at] = t.ID
		}
		first = append(first, pair{t.Start, m.after.Program.Proctypes[t.ID].Start})
	}
	reduction.Number(e, first, func(at pair) (certificate.Pair, []pair) {
		t := owners[at.before]
		return certificate.Pair{At: [2][2]int{{t, at.before.ID}, {t, at.after.ID}}, Twins: m.twins[at]}, m.next[at]
	})
	starts := slices.Repeat([]int{-1}, len(m.program.Proctypes))
	for i, t := range m.remains {
		starts[t.ID] = e.Starts[i]
	}
	e.Starts = starts
	return e
}

func (m *matcher) counted() *certificate.Count {
	c := &certificate.Count{Of: m.of.ID, Alike: map[int][]int32{}}
	for _, s := range m.states {
		locals := slices.Repeat([]int32{machine.Unknown}, len(s.locals))
		for _, v := range m.of.Locals {
			if m.isLive(v, s.at) {
				copy(locals[v.Offset:][:v.Size], s.locals[v.Offset:])
			}
		}
		c.States = append(c.States, certificate.Counted{At: s.at.ID, Locals: locals, Counter: m.vars[s.counter].ID})
	}
	for _, e := range m.of.Edges {
		for _, target := range dataflow.Targets(e) {
			if target.Var.Owner != nil && m.isNeeded(e, target) {
				c.Needed = append(c.Needed, [2]int{e.ID, slices.Index(m.of.Locals, target.Var)})
			}
		}
	}
	for i, v := range m.of.Locals {
		var values []int32
		for _, b := range m.members {
			if !slices.Contains(values, b.locals[v.Offset]) {
				values = append(values, b.locals[v.Offset])
			}
		}
		if len(values) > 1 {
			c.Alike[i] = values
		}
	}
	return c
}

package count

import (
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/check/certificate"
	"github.com/chanopt/chanopt/internal/meaning/machine"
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
	e := &certificate.Edit{}
	for _, a := range m.program.Vars {
		if b := m.vars[a]; b != nil {
			e.Vars = append(e.Vars, [2]int{a.ID, b.ID})
		}
	}
	for _, t := range m.program.Proctypes {
		if hasType(m.members, t) {
			e.Counted = append(e.Counted, t.ID)
			continue
		}
		for _, at := range append(slices.Clone(m.pairs), pair{t.Final, m.after.Program.Proctypes[t.ID].Final}) {
			if slices.Contains(t.Locations, at.before) {
				e.Pairs = append(e.Pairs, certificate.Pair{At: [2][2]int{{t.ID, at.before.ID}, {t.ID, at.after.ID}}})
			}
		}
	}
	for _, s := range m.states {
		locals := slices.Repeat([]int32{machine.Unknown}, len(s.locals))
		for _, v := range m.of.Locals {
			varies := slices.ContainsFunc(m.members, func(b *birth) bool { return b.locals[v.Offset] != m.members[0].locals[v.Offset] })
			if e.Sliced = e.Sliced || varies; m.isLive(v, s.at) && !varies {
				copy(locals[v.Offset:][:v.Size], s.locals[v.Offset:])
			}
		}
		e.States = append(e.States, certificate.Counted{At: s.at.ID, Locals: locals, Counter: slices.Index(m.after.Program.Globals, m.vars[s.counter])})
	}
	return e
}

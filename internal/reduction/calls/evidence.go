package calls

import (
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/check/certificate"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction"
)

// Certify implements reduction.Certifier.
func (Inline) Certify(ctx context.Context, before, after *prove.Model, s reduction.Setting) (certificate.Proof, error) {
	return certify(ctx, before, after, s, 0)
}

func certify(ctx context.Context, before, after *prove.Model, s reduction.Setting, waived condition) (certificate.Proof, error) {
	p, err := newProof(ctx, before, s, waived)
	if err != nil {
		return certificate.Proof{}, err
	}
	m, err := p.match(ctx, after)
	if err != nil {
		return certificate.Proof{}, err
	}
	e, owners := &certificate.Edit{Vars: m.own.numbers(p.program.Vars)}, map[*model.Location]int{}
	for _, t := range slices.Concat(p.program.Proctypes, after.Program.Proctypes) {
		for _, at := range t.Locations {
			owners[at] = t.ID
		}
	}
	for _, f := range m.frames {
		c := certificate.Call{Run: [2]int{f.caller.ID, f.run.ID}, Locals: f.locals.numbers(f.callee.Locals)}
		for _, reply := range f.replies {
			c.Replies = append(c.Replies, reply.ID)
		}
		for _, result := range f.results {
			if v := f.locals.to[result.Var]; v != nil {
				c.Results = append(c.Results, v.ID)
			}
		}
		e.Calls = append(e.Calls, c)
	}
	starts := m.next[pair{}]
	slices.SortFunc(starts, func(a, b pair) int { return owners[a.edited] - owners[b.edited] })
	reduction.Number(e, starts, func(at pair) (certificate.Pair, []pair) {
		return certificate.Pair{At: [2][2]int{{owners[at.old], at.old.ID}, {owners[at.edited], at.edited.ID}}, Call: slices.Index(m.frames, at.frame) + 1}, m.next[at]
	})
	return s.Proof(Inline{}.Traits().Kind, before, e)
}

// numbers returns the IDs of those among some variables that are paired, each with its partner's.
func (p pairing) numbers(vars []*model.Var) (ids [][2]int) {
	for _, a := range vars {
		if b := p.to[a]; b != nil {
			ids = append(ids, [2]int{a.ID, b.ID})
		}
	}
	return ids
}

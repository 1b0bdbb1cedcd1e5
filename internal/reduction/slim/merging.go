package slim

import (
	"github.com/chanopt/chanopt/internal/analysis/imitate"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

func localityOf(p *model.Program) *imitate.Locality {
	return imitate.NewLocality(p, imitate.Declared(p), imitate.HasRendezvous(p, nil))
}

// checkMerging refuses an edit that decides whether Spin takes a process, in one move with a step
// that others can notice, to a location where its arrival is watched. Spin merges local statements
// into the end of an atomic sequence, and into no other global statement (pangen5.c, eligible).
func (m *matcher) checkMerging(after *model.Program) error {
	watched := m.watched()
	if len(watched) == 0 {
		return nil
	}
	old, edited := mergedUpTo(watched, m.program), mergedUpTo(watched, after)
	return firstError(m.pairs, func(pair locationPair) error {
		for i, a := range pair.before.Edges[:min(len(pair.before.Edges), len(pair.after.Edges))] {
			if b := pair.after.Edges[i]; old[a] != edited[b] {
				return m.refuse(invisibleLabel, b.Span, "in only one of the models, Spin merges all from `%s` up to a place that is watched", b.Text)
			}
		}
		return nil
	})
}

// watched returns the locations of both models at which the arrival of a process can be seen.
func (m *matcher) watched() map[*model.Location]bool {
	watched := map[*model.Location]bool{}
	for _, pair := range m.pairs {
		if m.visible.hasLabel(pair.before) || m.rendezvousReceive(pair.before, m.isAwaited) != nil {
			watched[pair.before], watched[pair.after] = true, true
		}
	}
	return watched
}

// mergedUpTo returns the noticeable edges after which a watched location can be reached in the same
// move, and only because Spin merges statements.
func mergedUpTo(watched map[*model.Location]bool, p *model.Program) map[*model.Edge]bool {
	locality, found := localityOf(p), map[*model.Edge]bool{}
	for _, t := range p.Proctypes {
		type path struct {
			first  *model.Edge
			merged bool
		}
		var pending []path
		into, seen := map[*model.Location][]*model.Edge{}, map[path]bool{}
		for _, e := range t.Edges {
			if into[e.To] = append(into[e.To], e); watched[e.To] {
				pending = append(pending, path{e, false})
			}
		}
		for ; len(pending) > 0; pending = pending[1:] {
			at := pending[0]
			if seen[at] {
				continue
			}
			seen[at] = true
			if e := at.first; at.merged && (e.Message != nil || watched[e.From] || usesShared(e)) {
				found[e] = true
			}
			for _, e := range into[at.first.From] {
				if e.Control != model.Anyone || locality.Merges(e) {
					pending = append(pending, path{e, at.merged || e.Control == model.Anyone})
				}
			}
		}
	}
	return found
}

func usesShared(e *model.Edge) bool {
	return e.Spawn != nil || model.Contains(e, func(x *model.Expr) bool { return model.Outside.Has(x) || x.Var != nil && x.Var.Owner == nil })
}

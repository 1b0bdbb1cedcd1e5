package prove

import (
	"slices"

	"github.com/chanopt/chanopt/internal/check/certificate"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// Evidence is what a certificate needs of a proof. Answers that rest on one proof share it.
type Evidence struct {
	Method              Method
	Fair, Merged, Alike bool
	LockStep            certificate.LockStep // for fits and reorder
	Rows                [][][]int64          // by search
}

// evidenceOf is for a plan that has succeeded. A structure that no text has can get no certificate.
func (c *comparison) evidenceOf(p *plan) []*Evidence {
	if c.Structure != nil {
		return nil
	}
	for known, e := range c.evidence {
		if slices.Equal(known.attempts, p.attempts) {
			return []*Evidence{e}
		}
	}
	e := &Evidence{Method: p.method, Fair: c.Fair, Merged: c.isRepeat, Alike: c.merging.alike}
	if c.evidence == nil {
		c.evidence = map[*plan]*Evidence{}
	}
	if c.evidence[p] = e; p.method != Fits && p.method != Reorder {
		return []*Evidence{e}
	}
	for side, m := range c.models {
		e.LockStep.Extra[side] = byPlace(m.Program, c.alignment.Extra[side])
	}
	attempts := p.attempts
	if p.parts != nil {
		e.LockStep.ByParts, attempts = true, p.parts
	}
	for _, a := range attempts {
		if o := a.outcome(); o.search != nil {
			e.LockStep.Searches, e.Rows = append(e.LockStep.Searches, *o.search), append(e.Rows, o.rows)
		}
	}
	return []*Evidence{e}
}

// searchAt describes a search of the lock step.
func (c *comparison) searchAt(tracked [2]*machine.Tracked, immortal bool, rows int) *certificate.Search {
	s := &certificate.Search{Immortal: immortal, Rows: rows}
	for side, t := range tracked {
		for id, is := range t.Vars {
			if is {
				s.Vars[side] = append(s.Vars[side], id)
			}
		}
		s.Fields[side] = byPlace(c.models[side].Program, t.Fields)
	}
	return s
}

func byPlace[T any](p *model.Program, byMessage map[*model.Message]T) map[int]T {
	found := map[int]T{}
	for i, m := range certificate.Messages(p) {
		if value, has := byMessage[m]; has {
			found[i] = value
		}
	}
	return found
}

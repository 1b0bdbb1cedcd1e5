package slim

import (
	"slices"

	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/text/source"
)

// pace is how control passes along the steps of a gap, up to stuttering.
type pace struct {
	moved, rested bool // there was a step; others could move between two
	last          model.Control
}

func (p pace) then(e *model.Edge) pace {
	return pace{true, p.rested || p.moved && p.last == model.Anyone, e.Control}
}

// controls returns the shortest list that has this pace, after a lead.
func (p pace) controls(lead model.Control) []model.Control {
	switch {
	case !p.moved:
		return []model.Control{lead}
	case p.rested && lead != model.Anyone:
		return []model.Control{lead, model.Anyone, p.last}
	}
	return []model.Control{lead, p.last}
}

// passSlice is bridge for a slice. It passes the fillers of the edited model, and then follows every
// path of the original up to a location that resembles the one reached. Each pace makes a gap.
func (m *matcher) passSlice(lead *model.Edge, at locationPair, before, after model.Control) {
	var edited pace
	ungated := m.old.Provided == nil || m.waived == ungated
	for seen := (map[*model.Location]bool{}); ungated; {
		e := onlyEdge(at.after, m.namedAfter, seen)
		if e == nil || !isFiller(e) {
			break
		}
		seen[e.From], at.after, edited = true, e.To, edited.then(e)
	}
	type point struct {
		at *model.Location
		pace
	}
	var end *model.Location
	seen := map[point]bool{}
	for pending := []point{{at: at.before}}; len(pending) > 0; pending = pending[1:] {
		here := pending[0]
		switch {
		case seen[here]:
		case ungated && m.mayPass(here.at) && !m.resembles(here.at, at.after):
			m.passed = append(m.passed, here.at)
			for _, e := range here.at.Edges {
				m.gone, pending = append(m.gone, e), append(pending, point{e.To, here.then(e)})
			}
		case end != nil && end != here.at:
			m.parted = append(m.parted, spanOf(m.old, here.at))
		default:
			end = here.at
			if g := (&gap{owner: m.old, lead: lead, to: end, before: here.controls(before), after: edited.controls(after)}); !slices.Equal(g.before, g.after) {
				m.gaps = append(m.gaps, g)
			}
		}
		seen[here] = true
	}
	if end == nil {
		end, m.parted = at.before, append(m.parted, spanOf(m.old, at.before))
	}
	m.pair(locationPair{end, at.after})
}

func (m *matcher) mayPass(at *model.Location) bool {
	return len(at.Edges) > 0 && !at.Accept && !at.Progress && !m.visible.named[at] && all(at.Edges, onlyComputes)
}

// resembles guesses whether two locations correspond. A slice keeps the lines, which tell equal statements apart.
func (m *matcher) resembles(a, b *model.Location) bool {
	return sameMarks(a, b) && m.visible.named[a] == m.namedAfter[b] && slices.EqualFunc(a.Edges, b.Edges, func(x, y *model.Edge) bool {
		if isSimple(x) && isFiller(y) {
			return linesOf(x.Span)[0] >= linesOf(y.Span)[0]
		}
		guess := model.Comparer{Vars: m.Vars, Labels: func(_, _ *model.Location) bool { return true }}
		return guess.Statement(x, y) && linesOf(x.Span) == linesOf(y.Span)
	})
}

// linesOf returns the line of the outermost call, and that of the text itself.
func linesOf(s source.Span) [2]int {
	return [2]int{s.First().Outermost().Position().Line, s.First().Position().Line}
}

// matchDropped accepts a filler in the place of a statement.
func (m *matcher) matchDropped(a, b *model.Edge) bool {
	dropped := m.kind.may.dropSteps && isSimple(a) && onlyComputes(a) && isFiller(b)
	if dropped {
		m.gone = append(m.gone, a)
	}
	return dropped
}

// finishSlice makes sure that a statement is either left out or kept, however it is reached.
func (m *matcher) finishSlice() error {
	if len(m.parted) > 0 && m.waived != onePlace {
		return m.refuse(onePlace, m.parted[0], "the paths through what is left out do not all meet here")
	}
	m.dropped, m.originals = setOf(m.gone), map[*model.Edge]*model.Edge{}
	return firstError(m.pairs, func(pair locationPair) error {
		for i, b := range pair.after.Edges[:min(len(pair.before.Edges), len(pair.after.Edges))] {
			a := pair.before.Edges[i]
			if m.originals[b] = a; m.dropped[a] && !isFiller(b) {
				return m.refuse(onlyEdits, a.Span, "`%s` is left out on some paths only", a.Text)
			}
		}
		return nil
	})
}

// pairVariables lets the edited model lack variables, and returns those of the original that it has.
// As a statement can match only if its variables are paired, no kept one names any other.
func (m *matcher) pairVariables(after *model.Program) (kept []*model.Var, err error) {
	paired := map[*model.Var]*model.Var{}
	m.Vars = func(a, b *model.Var) bool { return paired[a] == b }
	for _, v := range m.program.Vars {
		if rest := after.Vars[len(kept):]; len(rest) > 0 && slices.Equal(v.Path, rest[0].Path) && sameProctype(v.Owner, rest[0].Owner) && linesOf(v.Span) == linesOf(rest[0].Span) {
			paired[v], kept = rest[0], append(kept, v)
		} else if machine.MayFail(v.Init...) && err == nil {
			err = m.refuse(noFault, v.Span, "the first value of `%s` may be an error", v.Name)
		}
	}
	return kept, err
}

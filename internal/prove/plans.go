package prove

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/chanopt/chanopt/internal/claim"
	"github.com/chanopt/chanopt/internal/machine"
	"github.com/chanopt/chanopt/internal/model"
	"github.com/chanopt/chanopt/internal/reorder"
	"github.com/chanopt/chanopt/internal/rules"
	"github.com/chanopt/chanopt/internal/stubborn"
)

// subject is a property with what the methods need to know of it.
type subject struct {
	*question
	claims [2]*claim.Claim // nil unless it is a formula or a never claim that could be compiled
	// uncompiled says why a formula or claim has no automaton.
	uncompiled *Stop
	// counted is set if the property is checked with a claim that the model can count in _nr_pr.
	counted bool
	// labelled is set if a process has an accept label.
	labelled bool
}

func (c *comparison) makePlans(ctx context.Context) {
	refusal := c.refusal()
	var reorderable []*subject
	var subjects []*subject
	for _, q := range c.questions {
		if q.answer.Stop = refusal; refusal == nil {
			q.answer.Stop = c.refusalOf(q)
		}
		if q.answer.Stop != nil {
			continue
		}
		s := c.subjectOf(ctx, q)
		c.noteMerging(s)
		if subjects = append(subjects, s); c.declineReorder(s) == nil {
			reorderable = append(reorderable, s)
		}
	}
	for _, s := range subjects {
		for _, method := range AllMethods() {
			if slices.Contains(c.Methods, method) {
				s.plans = append(s.plans, c.plansBy(method, s, reorderable)...)
			}
		}
	}
}

func (c *comparison) subjectOf(ctx context.Context, q *question) *subject {
	s := &subject{question: q, labelled: hasAcceptLabel(c.Initial.Program)}
	for side, m := range c.models {
		compiled, err := m.Claim(ctx, q.Of[side])
		if s.claims[side] = compiled; err != nil {
			s.uncompiled = &Stop{Cause: "the property has no automaton: " + err.Error(), At: q.Of[side].Span}
		}
	}
	kind := q.Of[0].Kind
	hasClaim := kind == model.Formula || kind == model.Claim || kind == model.Progress
	machine.WalkProgram(c.Initial.Program, func(e *model.Expr) { s.counted = s.counted || hasClaim && e.Op == model.OpProcessCount })
	return s
}

// shared returns the attempt with this key, which make makes if it is the first to ask.
func (c *comparison) shared(key string, make func() attempt) attempt {
	if c.attempts[key] == nil {
		c.attempts[key] = make()
	}
	return c.attempts[key]
}

func declined(method Method, why *Stop) []*plan {
	return []*plan{{method: method, attempts: []attempt{&refusedAttempt{standing{hopeless: true, stop: why}}}}}
}

// refusedAttempt is a method that does not apply.
type refusedAttempt struct{ standing }

func (*refusedAttempt) try(context.Context, int) error { return nil }

func (c *comparison) plansBy(method Method, s *subject, reorderable []*subject) []*plan {
	var why *Stop
	switch method {
	case Fits:
		if why = c.declineFits(s); why == nil {
			return c.fitsPlans(s)
		}
	case Reorder:
		if why = c.declineReorder(s); why == nil {
			return c.reorderPlans(s, reorderable)
		}
	case Effect:
		if why = c.declineEffect(s); why == nil {
			return []*plan{{method: Effect, attempts: []attempt{&effectAttempt{comparison: c, subject: s}}}}
		}
	case Verdict:
		if why = cmp.Or(declineNonProgress(s), declineInnerLabel(c.Initial.Program, s.Of[0])); why == nil {
			return []*plan{{method: Verdict, attempts: []attempt{&verdictAttempt{comparison: c, subject: s}}}}
		}
	}
	return declined(method, why)
}

func (c *comparison) fitsPlans(s *subject) []*plan {
	key := fmt.Sprint("fits ", s.counted)
	if len(s.Atoms) > 0 {
		key += " " + s.answer.Property
	}
	explored := c.shared(key, func() attempt { return &fitsAttempt{comparison: c, subject: s} })
	plans := []*plan{{method: Fits, attempts: []attempt{explored}}}
	if c.wiring != nil {
		counted := c.shared("counted "+key, func() attempt { return &countingAttempt{comparison: c, subject: s} })
		plans = slices.Insert(plans, 0, &plan{method: Fits, attempts: []attempt{counted}})
	}
	return plans
}

// reorderPlans tries all properties in one proof first, then the property alone, then its parts.
func (c *comparison) reorderPlans(s *subject, all []*subject) []*plan {
	own := &plan{method: Reorder, attempts: c.reorderAttempts(c.goalOf(s, s.claims[0]))}
	plans := []*plan{own}
	alike := slices.DeleteFunc(slices.Clone(all), func(other *subject) bool { return other.counted != s.counted })
	if len(alike) > 1 {
		together := c.goalOf(alike[0], alike[0].claims[0])
		for _, other := range alike[1:] {
			together = together.join(c.goalOf(other, other.claims[0]))
		}
		joint := &plan{method: Reorder, attempts: c.reorderAttempts(together), joint: true}
		for i, a := range own.attempts {
			a.(*reorderAttempt).follow(joint, i)
		}
		plans = []*plan{joint, own}
	}
	if s.claims[0] != nil && s.claims[0].Parts != nil && len(s.Atoms) == 0 {
		byParts := &plan{method: Reorder}
		for _, part := range s.claims[0].Parts {
			for _, a := range c.reorderAttempts(c.goalOf(s, part)) {
				if !slices.Contains(byParts.attempts, a) {
					byParts.attempts = append(byParts.attempts, a)
				}
			}
		}
		plans = append(plans, byParts)
	}
	return plans
}

// goal is what one proof by reordering has to keep.
type goal struct {
	reorder.Goal
	counted          bool
	accept, progress bool
	atoms            [2][]*model.Expr // what the property sees on each side
	compared         [][2]*model.Expr // the conditions that mention channels
}

func (c *comparison) goalOf(s *subject, part *claim.Claim) goal {
	g := goal{counted: s.counted, compared: s.Atoms}
	switch s.Of[0].Kind {
	case model.Deadlock:
		g.Ends = true
	case model.Assertions:
		g.Assertions = true
	case model.Progress:
		g.Liveness, g.progress = true, true
	case model.Acceptance:
		g.Liveness, g.accept = true, true
	default:
		g.Claim, g.accept = true, hasAcceptLabel(c.Initial.Program)
		g.Liveness = g.accept || !part.Safety
		g.atoms = [2][]*model.Expr{part.Atoms, s.claims[1].Atoms}
	}
	// A run that ends repeats its last state, which only liveness can tell from stopping.
	g.Ends, g.Fair = g.Ends || g.Liveness, c.Fair && g.Liveness
	return g
}

func hasAcceptLabel(p *model.Program) bool {
	return slices.ContainsFunc(p.Proctypes, func(t *model.Proctype) bool {
		return slices.ContainsFunc(t.Locations, func(l *model.Location) bool { return l.Accept })
	})
}

func (g goal) join(h goal) goal {
	g.Ends, g.Assertions, g.Liveness, g.Fair = g.Ends || h.Ends, g.Assertions || h.Assertions, g.Liveness || h.Liveness, g.Fair || h.Fair
	g.Claim, g.accept, g.progress = g.Claim || h.Claim, g.accept || h.accept, g.progress || h.progress
	g.compared = slices.Concat(g.compared, h.compared)
	g.atoms = [2][]*model.Expr{slices.Concat(g.atoms[0], h.atoms[0]), slices.Concat(g.atoms[1], h.atoms[1])}
	return g
}

// key is the same for goals that see the same: what matters is what an atom reads, not what it says.
func (g goal) key(c *comparison) string {
	var parts []string
	for side, m := range c.models {
		parts = append(parts, fmt.Sprint(g.observer(c, side).Slots(m.Survey.Layout)))
		for _, atom := range g.atoms[side] {
			atom.Walk(func(e *model.Expr) {
				if !m.Survey.Exact() && (e.Proctype != nil || e.IsChannel()) {
					parts = append(parts, fmt.Sprintf("%p", e))
				}
			})
		}
	}
	for _, pair := range g.compared {
		parts = append(parts, fmt.Sprintf("%p", pair[0]))
	}
	return fmt.Sprint(g.Goal, g.counted, g.accept, g.progress, strings.Join(parts, " "))
}

func (g goal) observer(c *comparison, side int) *stubborn.Observer {
	if len(g.atoms[side]) == 0 && !g.accept && !g.progress {
		return nil
	}
	return &stubborn.Observer{Survey: c.models[side].Survey.Under(c.structureOf(side)), Atoms: g.atoms[side], Accept: g.accept, Progress: g.progress}
}

// reorderAttempts returns the obligations: that nothing is gained, and that nothing is lost.
func (c *comparison) reorderAttempts(g goal) []attempt {
	var attempts []attempt
	for _, leader := range []int{1, 0} {
		if leader == 0 && c.OnlyGains {
			break
		}
		attempts = append(attempts, c.shared(fmt.Sprint("reorder ", leader, g.key(c)), func() attempt {
			return &reorderAttempt{comparison: c, goal: g, leader: leader}
		}))
	}
	return attempts
}

// countsSteps reports whether repeating a state may change the verdict, which rule R13 excludes.
func (c *comparison) countsSteps(s *subject) bool {
	counts := s.uncompiled != nil || s.claims[0] != nil && !s.claims[0].StutterInvariant
	return counts && c.Ignored.Enforces(rules.StutterInvariance)
}

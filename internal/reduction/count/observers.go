package count

import (
	"cmp"
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/facts"
	"github.com/chanopt/chanopt/internal/analysis/imitate"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction/slim"
	"github.com/chanopt/chanopt/internal/search/verify"
	"github.com/chanopt/chanopt/internal/text/source"
)

// checkModel tests what must hold of the original, whichever class is counted.
func (p *proof) checkModel(ctx context.Context) error {
	if c := (facts.OfOrder | facts.Provided).In(p.program, p.shared.Properties()...); c != nil {
		return source.Errorf(cmp.Or(c.At, p.start()), "processes are not counted in a model with %s", c.Name)
	}
	for _, property := range p.shared.Properties() {
		// A fair run moves each process, and no counter says which one has moved.
		if p.setting.Fair && len(p.model.HearsFairness(ctx, []string{property.Name})) > 0 {
			if err := p.refuse(unfair, cmp.Or(property.Span, p.start()), "counting does not keep `%s` under weak fairness", property.Name); err != nil {
				return err
			}
		}
	}
	return p.checkEither(p.model, p.shared)
}

// checkEither tests what must hold of both models.
func (p *proof) checkEither(m *prove.Model, shared slim.Shared) error {
	var atoms []*model.Expr
	for _, property := range shared.Properties() {
		property.Walk(func(e *model.Expr) { atoms = append(atoms, e) })
	}
	if !facts.DeathsAreInvisible(m.Survey, atoms) {
		if err := p.refuse(anonymous, p.start(), "the model can tell how many processes there are, or when one dies"); err != nil {
			return err
		}
	}
	if at, why := mergingShows(m, shared); why != "" {
		return p.refuse(unhurried, cmp.Or(at, p.start()), "Spin merges other statements once processes are counted, and %s", why)
	}
	return nil
}

// mergingShows says what can tell that Spin runs a local statement in one step with the one before (rule M1).
func mergingShows(m *prove.Model, shared slim.Shared) (source.Span, string) {
	for _, property := range shared.Properties() {
		if verify.MergingShowsAtLabels(m.Program, property, nil) {
			return property.Span, "`" + property.Name + "` sees that at a label"
		}
	}
	for _, property := range shared.Dropping() {
		if len(m.LateFailures(property, nil)) > 0 {
			return property.Span, "`" + property.Name + "` may drop a run just before it fails"
		}
	}
	if !isAwaited(m) {
		return source.Span{}, ""
	}
	for i, t := range imitate.MergedUnder(m.Program, nil).Proctypes {
		for j, e := range m.Program.Proctypes[i].Edges {
			if t.Edges[j].Control != e.Control && mayReceive(m, e.To.Edges[0].To) {
				return e.To.Edges[0].Span, "a sender can tell whether this one has been run"
			}
		}
	}
	return source.Span{}, ""
}

// isAwaited reports whether a sender may act on a receiver's not being ready.
func isAwaited(m *prove.Model) bool {
	return facts.AsksForReceiver(m.Program, func(e *model.Edge) bool { return m.Survey.MayMeet(e, model.Send, nil) })
}

func mayReceive(m *prove.Model, at *model.Location) bool {
	return slices.ContainsFunc(at.Edges, func(e *model.Edge) bool { return m.Survey.MayMeet(e, model.Receive, nil) })
}

// checkClass tests that nothing looks at one of the processes.
func (q *quotient) checkClass() error {
	if len(q.of.Channels)+len(q.of.Hints) > 0 {
		return source.Errorf(q.of.Span.First(), "each `%s` owns a channel", q.of.Name)
	}
	checked := q.program.With(q.shared.Properties()...)
	if e := model.Find(checked, func(e *model.Expr) bool { return e.Proctype != nil && hasType(q.members, e.Proctype) }); e != nil {
		return q.refuse(anonymous, e.Span, "`%s` names one of the processes", e.Span.Expanded())
	}
	if slices.ContainsFunc(q.of.Locations, q.shared.HasLabel) {
		return q.refuse(unlabelled, q.of.Span.First(), "`%s` has an accept or progress label", q.of.Name)
	}
	return nil
}

// checkPids tests that a process whose pid can be seen has the same one in both models.
func (q *quotient) checkPids(after *prove.Model) error {
	// pids returns those of a proctype, or nil if one is not fixed.
	pids := func(m *prove.Model, t *model.Proctype) []int {
		all := []int{}
		for _, in := range m.Survey.Instances {
			if in.Type.ID == t.ID {
				if all = append(all, in.Index); !in.ExactPid {
					return nil
				}
			}
		}
		return all
	}
	var err error
	need := func(t *model.Proctype, at source.Span) {
		if own := pids(q.model, t); own == nil || pids(after, t) == nil || !slices.Equal(own, pids(after, t)) {
			err = cmp.Or(err, q.refuse(anonymous, at, "`%s` may have another pid once the processes are counted", t.Name))
		}
	}
	for _, t := range q.remains {
		isPid := func(e *model.Expr) {
			if e.Op == model.OpPid {
				need(t, e.Span)
			}
		}
		t.Preamble(func(e *model.Expr) { e.Walk(isPid) })
		for _, e := range t.Edges {
			if !q.onlyPrints(e) {
				e.Walk(isPid)
			}
			if e.Spawn != nil && !isBareRun(e) {
				need(e.Spawn.Proctype, e.Span)
			}
		}
	}
	// Spin takes the process that has the pid of a remote reference, whatever its type.
	byName := map[*model.Expr]bool{}
	q.program.With(q.shared.Properties()...).Walk(func(e *model.Expr) {
		switch {
		case e.Op == model.OpRemoteLabel && e.Args[0].Op == model.OpFirstPid && e.Args[0].Proctype == e.Proctype:
			byName[e.Args[0]] = true
		case e.Op == model.OpRemoteLabel:
			if need(e.Proctype, e.Span); e.Args[0].Op != model.OpConst || !slices.Contains(pids(q.model, e.Proctype), int(e.Args[0].Value)) {
				err = cmp.Or(err, q.refuse(anonymous, e.Span, "`%s` may name one of the processes", e.Span.Expanded()))
			}
		case e.Op == model.OpFirstPid && !byName[e]:
			need(e.Proctype, e.Span)
		}
	})
	return err
}

package slim

import (
	"cmp"
	"context"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/analysis/hints"
	"github.com/chanopt/chanopt/internal/analysis/ranges"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/search/verify"
	"github.com/chanopt/chanopt/internal/text/source"
)

// proof holds what is known of the model before the edits. All side conditions are facts about
// that model, so edits that are proved one by one are proved together.
type proof struct {
	kind    *Edit
	setting reduction.Setting
	waived  condition

	model   *prove.Model
	program *model.Program
	survey  *flow.Survey
	arcs    map[*model.Edge][]step
	runners map[bool]*machine.Runner // by whether _pid is known

	visible   *visibility
	traffic   flow.Traffic
	asked     map[*model.Edge]machine.Askers
	live      *liveness // a slice makes its own
	ranges    *ranges.Ranges
	emptyEnds verify.Verdict // that of pan -q, once a mute has asked
	// dropped and originals are those of the last slice that was matched: the edges that it lacks, and for each of its own, the original's.
	dropped   map[*model.Edge]bool
	originals map[*model.Edge]*model.Edge
	sharing   *sharing // made when fuse first asks

	// For a scrub, live leaves out the untaken edges, and plain does not.
	untaken map[*model.Edge]bool
	plain   *liveness

	impatient func(*model.Edge) bool // made when first asked for
}

// step is an arc of an instance, and place a node of one.
type (
	step struct {
		in *flow.Instance
		*flow.Arc
	}
	place struct {
		in *flow.Instance
		*flow.Node
	}
)

// newProof fails if no edit of the kind can be proved in this model.
func newProof(ctx context.Context, kind *Edit, m *prove.Model, s reduction.Setting, waived condition) (*proof, error) {
	if len(s.Properties) == 0 {
		s.Properties = nil
	}
	p := &proof{kind: kind, setting: s, waived: waived, model: m, program: m.Program, survey: m.Survey}
	if !p.survey.Complete {
		return nil, source.Errorf(startOf(p.program), "the model may start more processes or channels than can be followed")
	}
	if err := cmp.Or(p.checkUnderstood(p.program), p.checkSpin(m)); err != nil {
		return nil, err
	}
	p.indexSurvey()
	var err error
	if p.visible, err = p.newVisibility(ctx); err != nil {
		return nil, err
	}
	// A blank field leaves every step as it is, unless an xs lets Spin merge the send.
	if p.visible.timed != nil && (!kind.may.blankFields || p.program.HasHints()) {
		return nil, p.visible.timed
	}
	p.traffic, p.asked = p.survey.Traffic(p.visible.properties...), machine.Asked(p.program.With(p.visible.properties...))
	if kind.may.dropSteps {
		return p, nil
	}
	if p.live, err = p.newLiveness(ctx); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *proof) indexSurvey() {
	p.arcs, p.runners = map[*model.Edge][]step{}, map[bool]*machine.Runner{}
	for _, in := range p.survey.Instances {
		for _, arc := range in.Graph.Arcs {
			p.arcs[arc.Edge] = append(p.arcs[arc.Edge], step{in, arc})
		}
	}
}

// refuse reports that a condition does not hold.
func (p *proof) refuse(c condition, at source.Span, format string, args ...any) error {
	if c == p.waived {
		return nil
	}
	return Refuse(c.String(), at, format, args...)
}

// checkProgram proves all that the graphs show.
func (p *proof) checkProgram(ctx context.Context, after *model.Program) error {
	if err := p.checkUnderstood(after); err != nil {
		return err
	}
	if p.kind.may.dropSteps && isStopped(after) {
		return p.checkStopped(ctx, after)
	}
	d, err := p.match(after)
	if err != nil {
		return err
	}
	return cmp.Or(
		firstError(d.blanks, p.checkBlank),
		firstError(d.muted, func(e *model.Edge) error { return p.checkMute(ctx, e) }),
		p.checkLeftovers(ctx, d),
		firstError(d.gaps, p.checkResets),
		p.checkGaps(ctx, d.gaps),
		p.checkSlice(ctx, d.slice),
		p.checkHandshakes(ctx, d.own, after),
		ctx.Err(),
	)
}

func (p *proof) checkUnderstood(program *model.Program) error {
	if len(program.EmbeddedC) > 0 {
		return p.refuse(understood, program.EmbeddedC[0].Span, "embedded C may read any variable or channel")
	}
	for _, t := range program.Proctypes {
		if t.Deterministic {
			return p.refuse(understood, t.Span, "a D_proctype can tell how many of its options are executable")
		}
	}
	return nil
}

// checkSpin refuses a model on which Spin may not do what the graphs say.
func (p *proof) checkSpin(m *prove.Model) error {
	properties, err := listed(m.Program, p.setting)
	if err != nil {
		return err
	}
	if stop := m.Refusal(nil, properties...); stop != nil && p.waived != understood {
		return p.refuse(understood, stop.At, "%s", stop.Cause)
	}
	if err := p.checkLateFailures(m); err != nil {
		return err
	}
	options := hints.Options{Properties: p.setting.Properties, Fair: p.setting.Fair, Lossy: p.setting.Lossy}
	if problems := hints.Check(m.Survey, options); len(problems) > 0 {
		return p.refuse(safeHints, problems[0].At, "`%s` cannot be trusted: %s", problems[0].Hint.Span.Expanded(), problems[0].Reason)
	}
	return nil
}

// DoubtError is the one refusal that Find cannot foresee, as it takes a search of both models.
type DoubtError struct{ error }

func (e *DoubtError) Unwrap() error { return e.error }

// checkDoubts refuses two models that Spin may tell apart, though the language does not.
func (p *proof) checkDoubts(ctx context.Context, after *prove.Model) error {
	for _, property := range p.visible.properties {
		edited := prove.Side{Model: after, Property: after.Properties([]string{property.Name})[0]}
		if stop := prove.Doubt(ctx, p.setting.Lossy, prove.Side{Model: p.model, Property: property}, edited); stop != nil && p.waived != undoubted {
			return &DoubtError{source.Errorf(stop.At, "%s", stop.Cause)}
		}
	}
	return nil
}

// checkLateFailures refuses an edit that decides whether a claim sees a step before a failure after it.
func (p *proof) checkLateFailures(after *prove.Model) error {
	if after == p.model {
		return nil
	} else if p.kind.may.dropSteps {
		return p.checkLatePairs(after)
	}
	for _, property := range p.model.Properties(p.visible.dropping) {
		late := [2]map[prove.LateFailure]*model.Edge{p.model.LateFailures(property, nil), after.LateFailures(after.Properties([]string{property.Name})[0], nil)}
		for side, own := range late {
			for key, e := range own {
				if late[1-side][key] == nil {
					return p.refuseLate(property, e)
				}
			}
		}
	}
	return nil
}

func (p *proof) refuseLate(property *model.Property, failing *model.Edge) error {
	return p.refuse(sameLateFailures, failing.Span, "`%s` could drop the run before `%s` fails in only one of the models", property.Name, failing.Text)
}

func startOf(p *model.Program) source.Span {
	if len(p.Proctypes) == 0 {
		return source.Span{}
	}
	return p.Proctypes[0].Span.First()
}

// spanOf returns where to point for a location.
func spanOf(t *model.Proctype, at *model.Location) source.Span {
	if len(at.Edges) == 0 {
		return t.Span.Last()
	}
	return at.Edges[0].Span
}

func firstError[T any](items []T, check func(T) error) error {
	for _, item := range items {
		if err := check(item); err != nil {
			return err
		}
	}
	return nil
}

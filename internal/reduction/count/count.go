// Package count replaces equal processes by one counter for each of their local states. That is the
// quotient of the model by their permutations, which is bisimilar to it (German and Sistla 1992;
// Emerson and Trefler 1999), less the steps that only change a local state.
package count

import (
	"cmp"
	"context"
	"fmt"

	"github.com/chanopt/chanopt/internal/analysis/dataflow"
	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/analysis/ranges"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/reduction/slim"
	"github.com/chanopt/chanopt/internal/text/source"
)

// condition is one side condition of the proof. docs/processes.md states each as N and its number.
type condition int

const (
	// N1. The edited model is the quotient that the original's graph gives.
	isQuotient condition = iota + 1
	// N2. The processes start alike, but for values that nothing tells apart.
	sameStart
	// N3. Nothing names one of them, or sees a pid that moves, or a death.
	anonymous
	// N4. They have no accept or progress label that counts.
	unlabelled
	// N5. No verdict depends on weak fairness.
	unfair
	// N6. No else or d_step asks for their rendezvous, and no atomic sequence but for a lone send to others.
	plainRendezvous
	// N7. Nothing sees that a process is sooner or later past its local steps.
	unhurried
	// N8. If only the counters tell a valid end from a deadlock, no other timeout leads on.
	exactEnds
)

// Processes is the reduction.
type Processes struct {
	waived condition // for tests, which show that each is needed
}

// Traits implements reduction.Reduction.
func (Processes) Traits() reduction.Traits {
	return reduction.Traits{Kind: "count", OfStatements: true, Exclusive: true, Discards: true}
}

// Find returns a candidate for each class of equal processes, the largest first.
func (r Processes) Find(ctx context.Context, v reduction.Version, s reduction.Setting) (candidates []reduction.Candidate) {
	p, err := r.newProof(ctx, v.Model, s)
	if err != nil {
		return nil
	}
	for _, c := range p.classes {
		q, err := p.quotientOf(c)
		// Processes that are always in one state have no order to lose.
		if err != nil || ctx.Err() != nil || len(q.states) < 2 && !q.finishes || q.touches(s.Keep) {
			continue
		}
		for _, idle := range []bool{false, true} {
			candidate := q.candidate(v.Draft, idle)
			if candidate.Edits = q.accepted(ctx, v.Draft, candidate.Edits); candidate.Edits != nil {
				candidates = append(candidates, candidate)
				break
			}
		}
	}
	return candidates
}

// Prove implements reduction.Reduction.
func (r Processes) Prove(ctx context.Context, before, after *prove.Model, s reduction.Setting) ([]prove.Answer, *reduction.Failure) {
	if err := r.check(ctx, before, after, s); err != nil {
		return nil, slim.FailureOf(err)
	}
	return reduction.Alike(s.Properties, prove.Edit, "nothing tells the counted processes apart, so only their number in each state matters"), nil
}

// check looks for a class of which the edited model is the quotient.
func (r Processes) check(ctx context.Context, before, after *prove.Model, s reduction.Setting) error {
	p, err := r.newProof(ctx, before, s)
	if err != nil {
		return err
	}
	var first error
	for _, c := range p.classes {
		q, err := p.quotientOf(c)
		if err == nil {
			if err = q.check(ctx, after); err == nil {
				return p.shared.CheckDoubts(ctx, after)
			}
		}
		first = cmp.Or(ctx.Err(), first, err)
	}
	return first
}

// proof holds what is known of the model before the edit.
type proof struct {
	Processes
	setting reduction.Setting
	model   *prove.Model
	program *model.Program
	survey  *flow.Survey
	shared  slim.Shared
	ranges  *ranges.Bounds
	writers dataflow.Writers
	asked   map[*model.Edge]machine.Askers
	failing map[*model.Edge]bool
	runner  *machine.Runner // computes with constants
	live    map[*model.Var][]bool
	classes []*class
}

func (r Processes) newProof(ctx context.Context, m *prove.Model, s reduction.Setting) (p *proof, err error) {
	p = &proof{Processes: r, setting: s, model: m, program: m.Program, survey: m.Survey, live: map[*model.Var][]bool{}}
	if p.survey.Complete && p.survey.Bounded() {
		p.ranges, p.writers, p.runner = ranges.Anywhere(p.survey), dataflow.WritersOf(p.program), p.survey.NewRunner(machine.View{}, true)
		p.classes = p.findClasses()
	}
	if len(p.classes) == 0 {
		return nil, source.Errorf(p.start(), "no two processes are known to have equal graphs, and to start alike")
	}
	if p.shared, err = slim.Share(ctx, m, s); err != nil {
		return nil, err
	}
	p.asked, p.failing = machine.Asked(p.program), p.survey.Failing()
	return p, p.checkModel(ctx)
}

// refuse reports that a condition does not hold.
func (p *proof) refuse(c condition, at source.Span, format string, args ...any) error {
	if c == p.waived {
		return nil
	}
	return slim.Refuse(fmt.Sprint("N", int(c)), at, format, args...)
}

func (p *proof) start() source.Span {
	if len(p.program.Proctypes) == 0 {
		return source.Span{}
	}
	return p.program.Proctypes[0].Span.First()
}

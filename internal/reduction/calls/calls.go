// Package calls turns a run whose reply the caller waits for into the call of an inline. Spin removes
// a finished process only if it is the youngest, so such processes pile up and record the history.
//
// A caller that waits and its callee are one thread of control: procedure inlining (Allen and Cocke 1972).
// The two models are stutter-bisimilar (Browne, Clarke and Grumberg 1988) once finished callees are ignored.
package calls

import (
	"cmp"
	"context"
	"fmt"

	"github.com/chanopt/chanopt/internal/analysis/dataflow"
	"github.com/chanopt/chanopt/internal/analysis/facts"
	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/reduction/slim"
	"github.com/chanopt/chanopt/internal/text/source"
)

// condition is a side condition of the proof. docs/processes.md states each as C and its number.
type condition int

const (
	// C1. The edited model is the original with callees in the place of runs.
	onlyCalls condition = iota + 1
	// C2. The reply is the last thing that the callee does.
	repliesLast
	// C3. Only the caller receives from the channel, only its callees send to it, and nothing tests it.
	privateChannel
	// C4. The caller accepts each reply to a rendezvous, or the callee has no choice but to wait with it.
	accepted
	// C5. The callee's locals start afresh in each call.
	freshLocals
	// C6. The reply and its receipt are one step in both models or in neither, unless one of them is private.
	sameSeam
	// C7. Labels mark the same states, and none marks the wait or the reply.
	sameLabels
	// C8. Nothing can tell which processes there are.
	uncounted
	// C9. Nothing can tell which channels there are.
	unnumbered
	// C10. The original stays within Spin's limits on processes and channels.
	withinLimits
	// C11. If a claim can drop a run, no failure shares a move with a step that it sees.
	noLateFailure
)

// Inline is the reduction. One edit inlines one level of nested calls.
type Inline struct{}

// Traits implements reduction.Reduction.
func (Inline) Traits() reduction.Traits {
	return reduction.Traits{Kind: "call", OfStatements: true, Discards: true}
}

// Prove implements reduction.Reduction.
func (Inline) Prove(ctx context.Context, before, after *prove.Model, s reduction.Setting) ([]prove.Answer, *reduction.Failure) {
	if err := check(ctx, before, after, s, 0); err != nil {
		return nil, slim.FailureOf(err)
	}
	return reduction.Alike(s.Properties, prove.Edit, "a caller does nothing until its callee replies, and nothing counts the processes"), nil
}

// proof holds what is known of the model before the edit.
type proof struct {
	setting reduction.Setting
	waived  condition // by a test

	model   *prove.Model
	program *model.Program
	survey  *flow.Survey
	shared  slim.Shared
	writers dataflow.Writers
	// calls has each run that may be inlined, and refusals why the others may not.
	calls    map[*model.Edge]*call
	refusals map[*model.Edge]error
	// awaited has the sends that are replies wherever they are made.
	awaited map[source.Span]bool
	// asked is set if a sender, other than a callee with its reply, can tell when a receiver is ready.
	asked bool
}

func check(ctx context.Context, before, after *prove.Model, s reduction.Setting, waived condition) error {
	p, err := newProof(ctx, before, s, waived)
	if err != nil {
		return err
	}
	m, err := p.match(ctx, after)
	if err != nil {
		return err
	}
	if err := p.checkLimits(ctx, after, m); err != nil {
		return err
	}
	return p.checkDoubts(ctx, after, m.edited)
}

// checkDoubts is condition 3 of the edits. Spin may hurry a caller to its wait, but no callee can tell.
func (p *proof) checkDoubts(ctx context.Context, after *prove.Model, shared slim.Shared) error {
	edited := examine(after, shared, p.setting, p.waived)
	for i, property := range p.shared.Properties() {
		old := prove.Side{Model: p.model, Property: property, Awaited: p.awaited}
		if stop := prove.Doubt(ctx, p.setting.Lossy, old, prove.Side{Model: after, Property: shared.Properties()[i], Awaited: edited.awaited}); stop != nil {
			return source.Errorf(stop.At, "%s", stop.Cause)
		}
	}
	return ctx.Err()
}

// newProof fails if no call of the model can be inlined.
func newProof(ctx context.Context, m *prove.Model, s reduction.Setting, waived condition) (*proof, error) {
	shared, err := slim.Share(ctx, m, s)
	if err != nil {
		return nil, err
	}
	p := examine(m, shared, s, waived)
	return p, cmp.Or(p.checkUncounted(), p.checkLateFailures(m))
}

func examine(m *prove.Model, shared slim.Shared, s reduction.Setting, waived condition) *proof {
	p := &proof{setting: s, waived: waived, model: m, program: m.Program, survey: m.Survey, shared: shared, writers: dataflow.WritersOf(m.Program)}
	p.findCalls()
	p.asked = facts.AsksForReceiver(p.program, func(e *model.Edge) bool { return !p.awaited[e.Span] && p.survey.MayMeet(e, model.Send, nil) })
	return p
}

// refuse reports that a condition does not hold.
func (p *proof) refuse(c condition, at source.Span, format string, args ...any) error {
	if c == p.waived {
		return nil
	}
	return slim.Refuse(fmt.Sprint("C", int(c)), cmp.Or(at, p.program.Proctypes[0].Span.First()), format, args...)
}

func (p *proof) checkLateFailures(m *prove.Model) error {
	for _, property := range p.shared.Dropping() {
		if late := m.LateFailures(m.Properties([]string{property.Name})[0], nil); len(late) > 0 {
			return p.refuse(noLateFailure, property.Span, "`%s` could drop a run before a failure in only one of the models", property.Name)
		}
	}
	return nil
}

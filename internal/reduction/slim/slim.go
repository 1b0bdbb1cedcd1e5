// Package slim edits the messages of a model, so that Spin stores fewer states where the channels
// cannot change. Find finds edits, and Check proves the text that was written without trusting it.
package slim

import (
	"context"

	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/text/source"
)

// Edit is a reduction whose proof is that of this package: the two control-flow graphs are walked
// side by side, and each difference must be one that the edit may make, and meet its conditions.
type Edit struct {
	kind   reduction.Kind
	reason string // why it preserves the verdicts
	find   func(*writer, context.Context) []reduction.Candidate
	may    differences
	// clutters is set if it writes what no author would want in the source.
	clutters bool
	// handshakes is set for an edit to rendezvous.
	handshakes func(*matcher) handshakes
}

// differences are the ways in which an edited model may differ.
type differences struct {
	blankFields bool // and in nothing else, so that every step stays as it is
	muteSends   bool
	addResets   bool
	joinSteps   bool
	dropSteps   bool
	hopeForRoom bool // see hope
}

func (e *Edit) String() string { return string(e.kind) }

// Traits implements reduction.Reduction.
func (e *Edit) Traits() reduction.Traits {
	return reduction.Traits{Kind: e.kind, OfStatements: true, Discards: e.may.dropSteps || e.clutters, Searches: e.may.hopeForRoom}
}

// Find returns candidates that never overlap, and that Check accepts together.
func (e *Edit) Find(ctx context.Context, v reduction.Version, s reduction.Setting) []reduction.Candidate {
	p, err := newProof(ctx, e, v.Model, s, 0)
	if err != nil {
		return nil
	}
	return e.find(newWriter(p, v.Draft), ctx)
}

// Prove implements reduction.Reduction.
func (e *Edit) Prove(ctx context.Context, before, after *prove.Model, s reduction.Setting) ([]prove.Answer, *reduction.Failure) {
	err := e.Check(ctx, before, after, s)
	if err == nil {
		return reduction.Alike(s.Properties, prove.Edit, e.reason), nil
	}
	return nil, FailureOf(err)
}

// Check returns nil if after differs from before by such edits alone, which change the verdict
// of no listed property and add no deadlock. Any other error than the context's is a *source.Error,
// which says where and why that was not proved.
func (e *Edit) Check(ctx context.Context, before, after *prove.Model, s reduction.Setting) error {
	return checkWithout(ctx, e, before, after, s, 0)
}

// checkWithout is Check with one condition waived, by which tests show that each is needed.
func checkWithout(ctx context.Context, kind *Edit, before, after *prove.Model, s reduction.Setting, waived condition) error {
	p, err := newProof(ctx, kind, before, s, waived)
	if err != nil {
		return err
	}
	return p.check(ctx, after)
}

func (p *proof) check(ctx context.Context, after *prove.Model) error {
	if r := after.Program.NewlyRejected(p.program); r != nil {
		return source.Errorf(r.Span, "%s", r.Reason)
	}
	err := p.checkProgram(ctx, after.Program)
	if err != nil && p.kind.may.hopeForRoom {
		err = p.checkOnHope(ctx, after)
	}
	if err != nil {
		return err
	}
	if err := p.checkSpin(after); err != nil {
		return err
	}
	return p.checkDoubts(ctx, after)
}

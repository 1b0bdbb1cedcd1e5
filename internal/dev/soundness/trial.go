package soundness

import (
	"context"
	"fmt"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/analysis/imitate"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/structure"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/search/verify"
)

// Trial is a pair with the truth about it.
type Trial struct {
	Pair    Pair
	request prove.Request
	written *Written // made when a certificate first needs it
	spaces  [2]*space
	truths  []truth // by property
	// ownDeadlock says, by side, that it has a deadlock that the other lacks.
	ownDeadlock [2]bool
}

// truth is whether a property fails on each side, with Spin's merging of statements and without.
type truth struct{ merged, unmerged [2]bool }

func (t truth) preserved() bool { return t.merged[0] == t.merged[1] && t.unmerged[0] == t.unmerged[1] }

func (t truth) gains() bool { return t.merged[1] && !t.merged[0] || t.unmerged[1] && !t.unmerged[0] }

// NewTrial computes the verdicts of a pair. The error says why it cannot be judged.
func NewTrial(ctx context.Context, p Pair) (*Trial, error) {
	t, err := explored(ctx, p)
	if err != nil {
		return nil, err
	}
	return t, t.decide(ctx)
}

// NewSharpTrial is NewTrial with more properties, made to tell the two sides apart.
func NewSharpTrial(ctx context.Context, p Pair) (*Trial, error) {
	t, err := explored(ctx, p)
	if err != nil {
		return nil, err
	}
	if sharp := sharpen(p, t.spaces); sharp != p {
		if request, err := sharp.Request(ctx); err == nil {
			t.Pair, t.request = sharp, request // the spaces stay: they differ by one step that cannot block at most
		}
	}
	return t, t.decide(ctx)
}

func explored(ctx context.Context, p Pair) (*Trial, error) {
	request, err := p.Request(ctx)
	if err != nil {
		return nil, err
	}
	t := &Trial{Pair: p, request: request}
	for side := range t.spaces {
		m, under := sideOf(request, side)
		options := machine.Options{Structure: under, Lossy: request.Lossy, Resets: m.Survey.Liveness.Resets}
		if t.spaces[side], err = explore(machine.New(m.Program, options)); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// Differs reports whether some property is not preserved.
func (t *Trial) Differs() bool {
	return slices.ContainsFunc(t.truths, func(t truth) bool { return !t.preserved() })
}

func (t *Trial) surveyOf(s *space) *flow.Survey {
	m, under := sideOf(t.request, slices.Index(t.spaces[:], s))
	return m.Survey.Under(under)
}

// decide searches each side as it is written and as Spin merges it. It does not ask package verify
// whether merging can matter, for the proofs use that same judgement.
func (t *Trial) decide(ctx context.Context) error {
	t.truths = make([]truth, len(t.request.Properties))
	t.ownDeadlock = ownDeadlocks(t.spaces)
	for side := range t.spaces {
		m, under := sideOf(t.request, side)
		merged := imitate.MergedUnder(m.Program, under)
		for i, name := range t.request.Properties {
			fails, err := t.fails(ctx, m.Program, under, name)
			if t.truths[i].unmerged[side] = fails; err == nil && merged != m.Program {
				fails, err = t.fails(ctx, merged, under, name)
			}
			if err != nil {
				return err
			}
			t.truths[i].merged[side] = fails
		}
	}
	return nil
}

// fails explores every state of a program as it stands.
func (t *Trial) fails(ctx context.Context, p *model.Program, under structure.Structure, property string) (bool, error) {
	at := slices.IndexFunc(p.Properties, func(q *model.Property) bool { return q.Name == property })
	if at < 0 {
		return false, fmt.Errorf("only one side has the property %s", property)
	}
	options := verify.Options{Structure: under, Fair: t.request.Fair, Lossy: t.request.Lossy, WithTrace: true, NoReduce: true, Merge: verify.Unmerged, Jobs: 1, MaxStates: 30 * maxStates}
	r := verify.Check(ctx, p, p.Properties[at], options)
	// Plain pan reports a bad index in any search, and by rule A1 every proof keeps one.
	if r.Verdict == verify.Unknown && verify.Check(ctx, p, &model.Property{Kind: model.Errors}, options).Fault.Undefined() {
		return true, nil
	}
	if r.Verdict == verify.Unknown {
		return false, fmt.Errorf("%w: %s", ErrNoVerdict, r.Reason)
	}
	return r.Verdict == verify.Fails, nil
}

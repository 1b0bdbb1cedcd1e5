package result

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/chanopt/chanopt/internal/check/certificate"
	"github.com/chanopt/chanopt/internal/engine/certify"
	"github.com/chanopt/chanopt/internal/meaning/load"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
)

// Certificate is for the model's files with the edits if InPlace is set, and otherwise for Text.
func (r *Recommendation) Certificate(ctx context.Context) (*certificate.Certificate, error) {
	chain := certify.Chain{Original: r.Model.Draft(), Steps: r.Steps, Fairness: r.Asked.Fairness, Lossy: r.Asked.Lossy, OnlyGains: r.Asked.Hunt}
	// Models of a set that have come out the same share the steps of the first.
	chain.Properties = slices.DeleteFunc(r.Proved(), func(name string) bool {
		return slices.ContainsFunc(r.Steps, func(s certify.Step) bool { return !slices.Contains(s.Proofs[0].Setting.Properties, name) })
	})
	written := r.Result
	if r.InPlace {
		chain.Result = r.Result.Tree.ReadWith
	} else if text, err := r.Text(); err != nil {
		return nil, err
	} else if tree, program, err := load.Text(filepath.Join(os.DevNull, "written.pml"), string(text), load.Options{Halt: ctx.Err}); err != nil {
		return nil, err
	} else {
		written = rewrite.NewDraft(tree, program, load.Options{})
	}
	if len(r.Steps) == 0 || len(written.Program.Properties) != len(r.Result.Program.Properties) {
		last, err := r.lastStep(ctx, chain.Properties, written)
		if err != nil {
			return nil, err
		}
		chain.Steps = append(slices.Clip(chain.Steps), last)
	}
	return chain.Certificate(ctx)
}

// lastStep proves that the file, which may lack some claims, does what Result does.
func (r *Recommendation) lastStep(ctx context.Context, properties []string, written *rewrite.Draft) (step certify.Step, err error) {
	request := prove.Request{Properties: properties, Methods: []prove.Method{prove.Fits}, Lossy: r.Asked.Lossy, SkipHints: [2]bool{true, true}}
	if request.Initial, err = prove.NewModel(ctx, r.Result.Program); err != nil {
		return step, err
	}
	if request.Candidate, err = prove.NewModel(ctx, written.Program); err != nil {
		return step, err
	}
	answers, err := prove.Compare(ctx, request)
	if at := slices.IndexFunc(answers, func(a prove.Answer) bool { return a.Evidence == nil }); at >= 0 {
		err = errors.New("there is no certificate for " + answers[at].Property + ": " + answers[at].Reason)
	}
	return certify.Step{Read: func() (*rewrite.Draft, error) { return written, nil }, Proofs: []certify.Proof{{Answers: answers}}}, err
}

// Certificate is for the properties that are proved; of those that differ by edits, for the ones that one chain keeps.
func (c *Comparison) Certificate(ctx context.Context) (*certificate.Certificate, error) {
	if c.Drafts[0] == nil {
		return nil, errors.New("there is no comparison of two texts to certify")
	}
	chain := certify.Chain{
		Original: c.Drafts[0], Result: c.Drafts[1].Tree.ReadWith, Steps: c.Steps,
		Fairness: c.Fairness, Lossy: c.Request.Lossy, OnlyGains: c.Request.OnlyGains,
	}
	proved := slices.DeleteFunc(slices.Clone(c.Answers), func(a prove.Answer) bool {
		return !a.Result.Proved() || c.Steps != nil && !slices.Contains(c.Chained, a.Property)
	})
	for _, a := range proved {
		chain.Properties = append(chain.Properties, a.Property)
	}
	if c.Steps == nil {
		chain.Steps = []certify.Step{{Read: func() (*rewrite.Draft, error) { return c.Drafts[1], nil }, Proofs: []certify.Proof{{Answers: proved}}}}
	}
	return chain.Certificate(ctx)
}

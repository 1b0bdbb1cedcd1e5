package soundness

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/rules"
	"github.com/chanopt/chanopt/internal/check"
	"github.com/chanopt/chanopt/internal/check/certificate"
	"github.com/chanopt/chanopt/internal/engine/certify"
	"github.com/chanopt/chanopt/internal/meaning/load"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
)

// Written is a pair whose candidate has its structure in its text, as a certificate needs.
type Written struct {
	prove.Request
	drafts [2]*rewrite.Draft
}

// Written loads the pair.
func (p Pair) Written(ctx context.Context) (*Written, error) {
	r, err := p.Request(ctx)
	if err != nil {
		return nil, err
	}
	w := &Written{Request: r}
	for side, m := range [...]**prove.Model{&w.Initial, &w.Candidate} {
		tree, program, _ := load.Text("pair.pml", p.Text(side), load.Options{})
		w.drafts[side] = rewrite.NewDraft(tree, program, load.Options{})
		if *m, err = prove.NewModel(ctx, program); err != nil {
			return nil, err
		}
	}
	if w.Structure = nil; r.Structure == nil {
		return w, nil
	}
	edits, err := rewrite.Restructure(w.drafts[1], w.Candidate.Survey, r.Structure)
	if err != nil {
		return nil, err
	}
	if w.drafts[1], err = w.drafts[1].Apply(edits); err == nil {
		w.Candidate, err = prove.NewModel(ctx, w.drafts[1].Program)
	}
	return w, err
}

// Check returns what the checker says of the certificate for one of the answers to the request.
func (w *Written) Check(ctx context.Context, answers []prove.Answer, property string) error {
	answers = slices.DeleteFunc(slices.Clone(answers), func(a prove.Answer) bool {
		return a.Property != property && w.Initial.Properties([]string{a.Property})[0].Kind != model.Trace
	})
	c, err := certify.Chain{
		Original: w.drafts[0], Properties: []string{property}, Fairness: prove.FairnessOf(w.Fair, !w.Fair), Lossy: w.Lossy, OnlyGains: w.OnlyGains,
		Steps: []certify.Step{{Read: func() (*rewrite.Draft, error) { return w.drafts[1], nil }, Proofs: []certify.Proof{{Answers: answers}}}},
	}.Certificate(ctx)
	if err != nil {
		return err
	}
	text, err := certify.Bytes(c)
	if err == nil {
		_, err = check.Run(ctx, w.drafts[0].Tree, w.drafts[1].Tree, certificate.NewReader(bytes.NewReader(text)))
	}
	return err
}

// Checked is the fate of a certificate.
type Checked struct {
	Property string
	Wrong    bool  // the answer is
	Rejected error // nil if it was accepted
}

// Certify puts a question about the written pair, and has the checker judge each proof.
func (t *Trial) Certify(ctx context.Context, q Question) (all []Checked) {
	if t.written == nil {
		var err error
		if t.written, err = t.Pair.Written(ctx); err != nil {
			t.written = &Written{}
		}
	}
	w := *t.written
	if w.Initial == nil {
		return nil
	}
	w.Request = q.of(w.Request)
	answers, _ := prove.Compare(ctx, w.Request)
	for i, a := range answers {
		if wrong := t.isWrongToCertify(q, i, a); a.Result.Proved() && (wrong || !q.Traps) {
			rejected := w.Check(ctx, answers, a.Property)
			if written := *t; wrong && rejected == nil { // the text numbers shared channels otherwise, which a model can see
				written.request = t.written.Request
				wrong = written.decide(ctx) != nil || written.isWrongToCertify(q, i, a)
			}
			all = append(all, Checked{a.Property, wrong, rejected})
		}
	}
	return all
}

// isWrongToCertify allows for a certificate by effect claiming the verdict alone.
func (t *Trial) isWrongToCertify(q Question, property int, a prove.Answer) bool {
	return t.isWrong(q, property, a) && (q.Method != prove.Effect || !q.OnlyGains || t.truths[property].gains())
}

// certify counts the certificates of right answers that are accepted. It is a failure if one of a wrong
// answer is, which a prover gives that ignores some rules.
func (c *Campaign) certify(ctx context.Context, seed uint64, t *Trial, q Question) {
	for _, checked := range t.Certify(ctx, q) {
		switch {
		case checked.Wrong && checked.Rejected == nil:
			c.Failures = append(c.Failures, Failure{seed, t.Pair, fmt.Sprintf("%v, ignoring %b: the checker accepts a wrong answer for %s", q, q.Ignored, checked.Property)})
		case checked.Wrong:
			c.Caught++
		case checked.Rejected == nil:
			c.Certified++
		case q.Ignored == 0:
			c.Uncertified = append(c.Uncertified, Failure{seed, t.Pair, fmt.Sprintf("%v, %s: %v", q, checked.Property, checked.Rejected)})
		}
	}
}

// CheckCertificates gives the checker the proofs of a pair, and those of a prover that ignores some rules.
func (c *Campaign) CheckCertificates(ctx context.Context, seed uint64, t *Trial) {
	random := rand.New(rand.NewPCG(seed, uint64(c.Pairs)))
	for _, q := range Questions() {
		if c.Pairs%sampled == 0 {
			c.certify(ctx, seed, t, q)
		}
		q.Traps, q.Ignored = true, rules.Ignored(random.Uint64())&^rules.Ignore(rules.WatchedMessages) // reorder has no goal for a trace block
		if t.Differs() && q.Method != prove.Verdict {
			c.certify(ctx, seed, t, q)
		}
	}
}

package main

import (
	"bytes"
	"context"
	"errors"

	"github.com/chanopt/chanopt/internal/check"
	"github.com/chanopt/chanopt/internal/check/certificate"
	"github.com/chanopt/chanopt/internal/check/step"
	"github.com/chanopt/chanopt/internal/engine/certify"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction/slim"
)

// checkCertificate hands the proof of an edit to the checker, which may know less than the prover.
func (tr *trial) checkCertificate(ctx context.Context, kind *slim.Edit, before, after version) {
	s := tr.setting
	made, err := certify.Chain{
		Original: before.draft, Properties: s.Properties, Fairness: prove.FairnessOf(s.Fair, !s.Fair), Lossy: s.Lossy,
		Steps: []certify.Step{{Read: after.draft.Shelved(), By: kind, Proofs: []certify.Proof{{Setting: s}}}},
	}.Certificate(ctx)
	var text []byte
	if err == nil {
		text, err = certify.Bytes(made)
	}
	if err == nil {
		_, err = check.Run(ctx, before.draft.Tree, after.draft.Tree, certificate.NewReader(bytes.NewReader(text)))
	}
	if rejection, rejected := errors.AsType[*step.Rejection](err); rejected && !tr.strict {
		tr.rejected[rejection.Condition]++
	} else if err != nil {
		tr.report(before, after, "the certificate of a %s: %v", kind, err)
	} else {
		tr.accepted++
	}
}

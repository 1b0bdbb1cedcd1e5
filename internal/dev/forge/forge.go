// Package forge gives the checker certificates that no prover has approved.
package forge

import (
	"bytes"
	"context"

	"github.com/chanopt/chanopt/internal/check"
	"github.com/chanopt/chanopt/internal/check/certificate"
	"github.com/chanopt/chanopt/internal/engine/certify"
	"github.com/chanopt/chanopt/internal/meaning/load"
)

// Verdict claims that two texts have one verdict for a property, which is all that a prover would
// ask that goes by the language alone. The error is the checker's, or says that a text cannot be read.
func Verdict(ctx context.Context, original, result, property string, fair, lossy bool) (*check.Report, error) {
	before, _, err := load.Text("original.pml", original, load.Options{})
	if err != nil {
		return nil, err
	}
	after, _, err := load.Text("result.pml", result, load.Options{})
	if err != nil {
		return nil, err
	}
	properties := []string{property}
	text, err := certify.Bytes(&certificate.Certificate{
		Head:  certificate.Head{Properties: properties, Fair: fair, Unfair: !fair, Lossy: lossy},
		Steps: []certificate.Step{{Proofs: []certificate.Proof{{Kind: "verdict", Properties: properties, Fair: fair}}}},
	})
	if err != nil {
		return nil, err
	}
	return check.Run(ctx, before, after, certificate.NewReader(bytes.NewReader(text)))
}

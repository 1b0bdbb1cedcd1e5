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

// Check claims that one proof, with no evidence, keeps its properties. A proof by verdict is right
// wherever the language gives both texts one verdict. The error is the checker's, or says that a text cannot be read.
func Check(ctx context.Context, original, result string, proof certificate.Proof, lossy bool) (*check.Report, error) {
	before, _, err := load.Text("original.pml", original, load.Options{})
	if err != nil {
		return nil, err
	}
	after, _, err := load.Text("result.pml", result, load.Options{})
	if err != nil {
		return nil, err
	}
	text, err := certify.Bytes(&certificate.Certificate{
		Head:  certificate.Head{Properties: proof.Properties, Fair: proof.Fair, Unfair: !proof.Fair, Lossy: lossy},
		Steps: []certificate.Step{{Proofs: []certificate.Proof{proof}}},
	})
	if err != nil {
		return nil, err
	}
	return check.Run(ctx, before, after, certificate.NewReader(bytes.NewReader(text)))
}

// Proof returns one of a kind, for a property.
func Proof(kind, property string, fair bool) certificate.Proof {
	return certificate.Proof{Kind: kind, Properties: []string{property}, Fair: fair}
}

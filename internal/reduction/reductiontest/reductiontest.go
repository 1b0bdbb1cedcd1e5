// Package reductiontest hands the proof of one edit to the checker, for the tests of the provers.
package reductiontest

import (
	"bytes"
	"encoding/json"
	"errors"
	"path"
	"slices"
	"testing"

	"github.com/chanopt/chanopt/internal/check"
	"github.com/chanopt/chanopt/internal/check/certificate"
	"github.com/chanopt/chanopt/internal/check/step"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
)

// Rejection returns why the checker rejects a certificate of one proof, or nil if it accepts it.
func Rejection(t testing.TB, before, after *rewrite.Draft, s reduction.Setting, p certificate.Proof) *step.Rejection {
	t.Helper()
	head := certificate.Head{Properties: p.Properties, Fair: s.Fair, Unfair: !s.Fair, Lossy: s.Lossy, OnlyGains: s.OnlyGains}
	var text bytes.Buffer
	for _, line := range []certificate.Record{{Version: certificate.Version, Head: &head}, {Step: &certificate.Step{}}, {Proof: &p}, {End: true}} {
		if err := json.NewEncoder(&text).Encode(line); err != nil {
			t.Fatal(err)
		}
	}
	_, err := check.Run(t.Context(), before.Tree, after.Tree, certificate.NewReader(&text))
	r, rejected := errors.AsType[*step.Rejection](err)
	if err != nil && (!rejected || r.Condition == "evidence" || r.Condition == "limits") {
		t.Fatalf("the checker does not come to the conditions: %v", err)
	}
	return r
}

// Accepted fails a test whose proof is rejected, unless it is among those that the checker is known not to follow.
func Accepted(t testing.TB, r *step.Rejection, beyond ...string) {
	t.Helper()
	if r != nil && !slices.Contains(beyond, path.Base(t.Name())) {
		t.Errorf("the checker rejects it: %v", r)
	}
}

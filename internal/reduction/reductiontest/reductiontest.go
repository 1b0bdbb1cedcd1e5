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

func run(t testing.TB, before, after *rewrite.Draft, s reduction.Setting, p certificate.Proof) error {
	head := certificate.Head{Properties: p.Properties, Fair: s.Fair, Unfair: !s.Fair, Lossy: s.Lossy, OnlyGains: s.OnlyGains}
	var text bytes.Buffer
	for _, line := range []certificate.Record{{Version: certificate.Version, Head: &head}, {Step: &certificate.Step{}}, {Proof: &p}, {End: true}} {
		if err := json.NewEncoder(&text).Encode(line); err != nil {
			t.Fatal(err)
		}
	}
	_, err := check.Run(t.Context(), before.Tree, after.Tree, certificate.NewReader(&text))
	return err
}

// Rejected fails a test unless the checker rejects a proof by one of its conditions.
func Rejected(t testing.TB, before, after *rewrite.Draft, s reduction.Setting, p certificate.Proof) {
	t.Helper()
	err := run(t, before, after, s, p)
	if r, is := errors.AsType[*step.Rejection](err); !is || r.Condition == "evidence" || r.Condition == "limits" {
		t.Errorf("the checker says %v, want a condition that does not hold", err)
	}
}

// Accepted fails a test whose proof is rejected, unless the test is among some that need more precision than the checker has.
func Accepted(t testing.TB, before, after *rewrite.Draft, s reduction.Setting, p certificate.Proof, beyond ...string) {
	t.Helper()
	if err := run(t, before, after, s, p); err != nil && !slices.Contains(beyond, path.Base(t.Name())) {
		t.Errorf("the checker rejects it: %v", err)
	}
}

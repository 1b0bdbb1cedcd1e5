package fuzz

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/chanopt/chanopt/internal/check"
	"github.com/chanopt/chanopt/internal/check/certificate"
	"github.com/chanopt/chanopt/internal/check/step"
	"github.com/chanopt/chanopt/internal/meaning/load"
	"github.com/chanopt/chanopt/internal/text/ast"
)

const certificateFile = "written.cert"

// checkCertificate has the checker read what suggest wrote. It may know less than the provers, so a
// rejection is a fault only for a strict judge; Spin then says which of the two is right.
func (t *trial) checkCertificate(ctx context.Context, written string) error {
	text, err := os.ReadFile(filepath.Join(t.dir, certificateFile))
	if err != nil {
		t.fault("the certificate is not written", "%s", t.suggestion.stderr)
		return nil
	}
	kept := filepath.Join(t.dir, "original") // the model itself may have been edited
	if err := errors.Join(os.Mkdir(kept, 0o700), t.save(kept)); err != nil {
		return err
	}
	in := certificate.NewReader(bytes.NewReader(text))
	var trees [2]*ast.File
	for side, path := range [...]string{filepath.Join(kept, modelFile), written} {
		read := [...]certificate.Input{in.Head.Original, in.Head.Result}[side]
		if trees[side], _, err = load.File(path, load.Options{Defines: read.Defines}); err != nil {
			t.fault("the certificate's models cannot be read", "%v", err)
			return nil
		}
	}
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	report, err := check.Run(limited, trees[0], trees[1], in)
	switch rejection, rejected := errors.AsType[*step.Rejection](err); {
	case ctx.Err() != nil:
	case err == nil && !slices.Equal(report.Properties, t.suggestion.claimed()):
		t.fault("the certificate is for other properties", "%s", strings.Join(report.Properties, ", "))
	case err == nil:
		t.Counts.add("certificates accepted", 1)
	case !rejected:
		t.fault("the certificate cannot be read", "%v", err)
	case t.judge.Strict:
		t.fault("the certificate is rejected by condition "+rejection.Condition, "%v", err)
	default:
		t.Counts.add("certificates rejected", 1)
		t.Counts.add("certificates rejected, by condition "+rejection.Condition, 1)
	}
	return ctx.Err()
}

// Claim has Spin judge what the head of a certificate says of two texts; all is set if it names every property.
// It is skipped where the checker's assumption fails, that Spin accepts both and finishes.
func (j Judge) Claim(ctx context.Context, texts [2]string, claim certificate.Head, all bool) (Outcome, error) {
	c := Case{Text: texts[0], Lossy: claim.Lossy, Hunt: claim.OnlyGains}
	if claim.Fair != claim.Unfair {
		c.Fairness = map[bool]string{true: "--fair", false: "--fair=false"}[claim.Fair]
	}
	o, err := j.with(ctx, c, func(t *trial) error {
		if t.suggestion = (&answer{}); claim.WithoutHints {
			t.suggestion.Alterations = []alteration{{RemovesHint: true, Warning: "it is left aside"}}
		}
		path := filepath.Join(t.dir, writtenFile)
		if err := os.WriteFile(path, []byte(texts[1]), 0o600); err != nil {
			return err
		}
		return t.checkWritten(ctx, path, claim.Properties, all)
	})
	if len(o.Faults) > 0 && noVerdict.MatchString(o.Faults[0].Kind) {
		o.Skipped, o.Faults = o.Faults[0].Kind, nil
	}
	return o, err
}

var noVerdict = regexp.MustCompile(`^Spin rejects|then (rejected|unknown)$`)

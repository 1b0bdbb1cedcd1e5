package main

import (
	"context"
	"slices"
	"time"

	"github.com/chanopt/chanopt/internal/model"
	"github.com/chanopt/chanopt/internal/slim"
	"github.com/chanopt/chanopt/internal/spin"
	"github.com/chanopt/chanopt/internal/verify"
)

// maxStates is the size above which a model is skipped.
const maxStates = 3_000

const (
	holds   = string(verify.Holds)
	unknown = string(verify.Unknown)
)

type answer struct{ property, verdict string }

type verdicts []answer

// judge gives verdicts by our search of every state, or by Spin.
type judge struct {
	spin     bool
	compiler string
	reduce   bool // Spin searches both models with its reduction, which an edit must not mislead
}

// original returns nil for a model that is too large, or that the judge cannot decide.
func (j judge) original(ctx context.Context, v version, s slim.Setting) (verdicts, error) {
	ours := search(ctx, v.draft.Program, s, maxStates)
	if ours[0].verdict == unknown {
		return nil, ctx.Err()
	}
	if !j.spin {
		return ours, nil
	}
	theirs, err := j.ask(ctx, v, s)
	if slices.ContainsFunc(theirs, func(a answer) bool { return a.verdict == string(spin.Rejected) }) {
		return nil, err
	}
	return theirs, err
}

func (j judge) edited(ctx context.Context, v version, s slim.Setting) (verdicts, error) {
	if j.spin {
		return j.ask(ctx, v, s)
	}
	return search(ctx, v.draft.Program, s, 4*maxStates), ctx.Err()
}

// search tells the verdict without Spin's merging of statements too, where that differs.
func search(ctx context.Context, p *model.Program, s slim.Setting, limit int64) verdicts {
	var found verdicts
	for _, property := range p.Properties {
		if !slices.Contains(s.Properties, property.Name) {
			continue
		}
		r := verify.Check(ctx, p, property, verify.Options{NoReduce: true, Fair: s.Fair, Lossy: s.Lossy, Jobs: 1, MaxStates: limit})
		verdict := string(r.Verdict)
		if r.Unmerged == verify.Unknown {
			verdict = unknown
		} else if r.Unmerged != "" {
			verdict += " (unmerged, " + string(r.Unmerged) + ")"
		}
		found = append(found, answer{property.Name, verdict})
	}
	return found
}

func (j judge) ask(ctx context.Context, v version, s slim.Setting) (verdicts, error) {
	results, err := spin.Verify(ctx, spin.Model{Text: []byte(v.text())}, spin.Options{
		NoReduce: !j.reduce, Fair: s.Fair, Lossy: s.Lossy, Compiler: j.compiler, HashBits: 12, Timeout: 10 * time.Second, MemoryMB: 512,
	}, s.Properties...)
	var found verdicts
	for _, r := range results {
		found = append(found, answer{r.Property, string(r.Verdict)})
	}
	return found, err
}

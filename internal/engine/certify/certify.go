// Package certify puts the proofs of a chain of steps into a certificate. The checker believes none of it.
package certify

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/chanopt/chanopt/internal/check/certificate"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
	"github.com/chanopt/chanopt/internal/text/ast"
)

// Chain leads from one model to another.
type Chain struct {
	Original *rewrite.Draft
	// Result says how the last model is read.
	Result     ast.ReadOptions
	Steps      []Step
	Properties []string
	Fairness   prove.Fairness
	Lossy      bool
	OnlyGains  bool
}

// Step leads from one model to the next.
type Step struct {
	Read func() (*rewrite.Draft, error) // the model after it
	By   reduction.Prover               // may be nil if the answers have evidence
	// Backward is set if the proofs lead from the model after it to the one before.
	Backward bool
	// DropsHints is set if it removes an xr or xs that may change the original's verdicts.
	DropsHints bool
	Proofs     []Proof
}

// Proof is a call of a prover that has succeeded.
type Proof struct {
	Setting reduction.Setting
	Answers []prove.Answer
}

// Certificate reads the models between the ends once more, and searches none.
func (c Chain) Certificate(ctx context.Context) (*certificate.Certificate, error) {
	if len(c.Properties) == 0 {
		return nil, errors.New("nothing is proved, so there is no certificate")
	}
	made := &certificate.Certificate{Head: certificate.Head{
		Original: input(c.Original.Tree.ReadWith), Result: input(c.Result), Properties: c.Properties,
		Fair: c.Fairness != prove.UnfairOnly, Unfair: c.Fairness != prove.FairOnly, Lossy: c.Lossy, OnlyGains: c.OnlyGains,
	}}
	before := c.Original
	for i, s := range c.Steps {
		after, err := s.Read()
		step := certificate.Step{Backward: s.Backward}
		if err == nil && i < len(c.Steps)-1 {
			step.Model, err = textOf(after)
		}
		if err == nil {
			step.Proofs, err = s.proofs(ctx, before, after)
		}
		if err != nil {
			return nil, err
		}
		made.Steps, made.WithoutHints, before = append(made.Steps, step), made.WithoutHints || s.DropsHints, after
	}
	return made, ctx.Err()
}

// textOf returns the model as one file, in which all has the same numbers.
func textOf(d *rewrite.Draft) (string, error) {
	alone, err := rewrite.Standalone(d, nil)
	if err != nil {
		return "", err
	}
	return alone.Tree.Main.Text, nil
}

func input(o ast.ReadOptions) certificate.Input {
	return certificate.Input{
		Defines: o.Defines, Undefines: o.Undefines, IncludeDirs: o.IncludeDirs,
		Formulas: o.Formulas, ClaimFiles: o.ClaimFiles, ExplicitSemicolons: o.ExplicitSemicolons,
	}
}

func (s Step) proofs(ctx context.Context, before, after *rewrite.Draft) (all []certificate.Proof, err error) {
	by, ofStatements := s.By.(reduction.Certifier)
	if !ofStatements {
		var answers []prove.Answer
		for _, p := range s.Proofs {
			answers = append(answers, p.Answers...)
		}
		return byMethods(answers, before.Program)
	}
	if s.Backward {
		before, after = after, before
	}
	var models [2]*prove.Model
	for side, d := range [...]*rewrite.Draft{before, after} {
		if models[side], err = prove.NewModel(ctx, d.Program); err != nil {
			return nil, err
		}
	}
	for _, p := range s.Proofs {
		proof, err := by.Certify(ctx, models[0], models[1], p.Setting)
		if err != nil {
			return nil, err
		}
		all = append(all, proof)
	}
	return all, nil
}

// byMethods returns one proof for all the answers that share some evidence.
func byMethods(answers []prove.Answer, of *model.Program) (all []certificate.Proof, err error) {
	places := map[*prove.Evidence]int{}
	for _, a := range answers {
		for _, e := range a.Evidence {
			if _, known := places[e]; !known {
				p := certificate.Proof{Kind: string(e.Method), Fair: e.Fair, Merged: e.Merged, Alike: e.Alike, Rows: slices.Concat(e.Rows...)}
				if e.Method == prove.Fits || e.Method == prove.Reorder {
					if p.Evidence, err = json.Marshal(e.LockStep); err != nil {
						return nil, err
					}
				}
				for _, block := range of.Properties {
					if block.Kind == model.Trace && e.Method == prove.Fits { // rule L6
						p.Properties = append(p.Properties, block.Name)
					}
				}
				places[e], all = len(all), append(all, p)
			}
			if p := &all[places[e]]; !slices.Contains(p.Properties, a.Property) {
				p.Properties = append(p.Properties, a.Property)
			}
		}
	}
	return all, nil
}

// Package check decides whether a certificate shows that two models have the same verdicts in Spin. It shares the
// parser and the semantics with the provers, and nothing else.
package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/check/certificate"
	"github.com/chanopt/chanopt/internal/check/edits"
	"github.com/chanopt/chanopt/internal/check/explore"
	"github.com/chanopt/chanopt/internal/check/lockstep"
	"github.com/chanopt/chanopt/internal/check/step"
	"github.com/chanopt/chanopt/internal/check/survey"
	"github.com/chanopt/chanopt/internal/meaning/load"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/resolve"
	"github.com/chanopt/chanopt/internal/text/ast"
)

// methods are those of docs/method.md. effect has stored both products, so their verdicts cost no more than its emulations would.
var methods = map[string]step.Check{"fits": lockstep.Fits, "reorder": lockstep.Reorder, "effect": explore.Verdicts, "verdict": explore.Verdicts}

// Report is what an accepted certificate shows.
type Report struct {
	certificate.Head
	Steps       [][]string // the kinds of proof in each
	Assumed     []string
	Uncertified []string // the other properties of the result
}

// chain is a check under way.
type chain struct {
	Report
	ctx      context.Context
	in       *certificate.Reader
	ends     [2]*survey.Model
	required []string // the certified properties and the trace block, which pan checks in every search
	where    string
	covered  []map[coverage]bool // by step
	unlike   bool                // Spin's searches of the ends may differ
}

// coverage is one way to run Spin on a property.
type coverage struct {
	property     string
	fair, merged bool
}

// Run checks the rest of a certificate whose head has been read. The error is a *step.Rejection unless that cannot be read.
func Run(ctx context.Context, original, result *ast.File, in *certificate.Reader) (_ *Report, err error) {
	c := &chain{Report: Report{Head: in.Head}, ctx: ctx, in: in, where: "the head"}
	defer func() {
		if fault := recover(); fault != nil {
			err = step.Rejectf("evidence", "the checker cannot follow it: %v", fault)
		}
		r, rejected := errors.AsType[*step.Rejection](err)
		if err != nil && (ctx.Err() != nil || !rejected) { // a fixpoint that was cut short shows nothing
			r = &step.Rejection{Condition: "limits", Reason: budget.Reason(cmp.Or(budget.Err(ctx), err))}
		}
		if err = in.Err; r != nil && err == nil {
			r.Step, err = c.where, r
		}
	}()
	err = c.open(original, result)
	for before := c.ends[0]; err == nil && (before != c.ends[1] || in.Record.Step != nil); {
		if in.Record.Step == nil || before == c.ends[1] {
			return nil, step.Rejectf("chain", "the steps do not end at the result")
		}
		before, err = c.step(before)
	}
	if err == nil && in.Close() == nil {
		if err = cmp.Or(c.conclude(), ctx.Err()); err == nil {
			return &c.Report, nil
		}
	}
	return nil, err
}

func (c *chain) open(trees ...*ast.File) (err error) {
	c.required = slices.Clone(c.Properties)
	for side, tree := range trees {
		if c.ends[side], err = c.surveyed(tree); err != nil {
			return err
		}
		for _, p := range c.ends[side].Program.Properties {
			if p.Kind == model.Trace && !slices.Contains(c.required, p.Name) {
				c.required = append(c.required, p.Name)
			} else if side == 1 && !slices.Contains(c.required, p.Name) {
				c.Uncertified = append(c.Uncertified, p.Name)
			}
		}
	}
	if len(c.Properties) == 0 || !c.Fair && !c.Unfair {
		return step.Rejectf("claims", "it claims nothing")
	}
	return haveAll(c.ends[0], c.ends[1], c.required)
}

func haveAll(before, after *survey.Model, properties []string) error {
	for _, name := range properties {
		if before.Property(name) == nil || after.Property(name) == nil {
			return step.Rejectf("claims", "one of the models lacks the property %s", name)
		}
	}
	return nil
}

func (c *chain) surveyed(tree *ast.File) (*survey.Model, error) {
	p, faults := resolve.Program(tree)
	if len(faults) > 0 || len(p.Startup) == 0 {
		return nil, step.Rejectf("chain", "a model has an error, or no process")
	}
	return survey.New(c.ctx, tree, p)
}

// step checks the proofs of the next step, and returns the model that it leads to.
func (c *chain) step(before *survey.Model) (after *survey.Model, err error) {
	c.Steps, c.covered, after = append(c.Steps, nil), append(c.covered, map[coverage]bool{}), c.ends[1]
	name, kinds := fmt.Sprint("step ", len(c.Steps)), &c.Steps[len(c.Steps)-1]
	if c.where = name; c.in.Record.Step.Model != "" {
		tree, _, err := load.Text(filepath.Join(os.DevNull, "after "+name), c.in.Record.Step.Model, load.Options{Halt: c.ctx.Err})
		if err != nil || len(tree.Sources) > 1 {
			return nil, step.Rejectf("chain", "its model is not one file that can be read")
		} else if after, err = c.surveyed(tree); err != nil {
			return nil, err
		}
	}
	from, to := before, after
	if c.in.Record.Step.Backward && !c.OnlyGains {
		from, to = after, before
	}
	for c.in.Next(); c.in.Record.Proof != nil && err == nil; {
		p := c.in.Record.Proof
		if c.where = fmt.Sprintf("%s (%s)", name, p.Kind); !slices.Contains(*kinds, p.Kind) {
			*kinds = append(*kinds, p.Kind)
		}
		c.in.Next()
		for err = c.proof(p, from, to); err == nil && c.in.Record.Row != nil; {
			c.in.Next()
		}
	}
	return after, err
}

// proof checks one proof. By rule M1, one by the lock step counts for the merged models only where merging cannot be seen.
func (c *chain) proof(p *certificate.Proof, before, after *survey.Model) (err error) {
	check, byLockStep := methods[p.Kind], p.Kind == "fits" || p.Kind == "reorder"
	if check == nil && !p.Merged {
		check = edits.Kinds[p.Kind]
	}
	if err = haveAll(before, after, p.Properties); err != nil || check == nil || len(p.Properties) == 0 {
		return cmp.Or(err, step.Rejectf("chain", "the checker knows no such proof"))
	}
	covered := c.covered[len(c.covered)-1]
	for _, name := range p.Properties {
		for _, fair := range [...]bool{p.Fair, p.Fair != (p.Kind == "fits")} { // fits keeps every run, fair or not
			sees, steps := before.SeesMerging(before.Property(name), fair)
			seesAfter, stepsAfter := after.SeesMerging(after.Property(name), fair)
			if p.Alike && (steps || stepsAfter) {
				return step.Rejectf("M1", "%s can see which statements Spin merges", name)
			}
			if covered[coverage{name, fair, p.Merged}] = true; !byLockStep || !sees && !seesAfter {
				covered[coverage{name, fair, true}] = true
			}
		}
	}
	s := &step.Step{
		Ctx: c.ctx, Kind: p.Kind, Before: before, After: after, Properties: p.Properties, Fair: p.Fair, Lossy: c.Lossy, OnlyGains: c.OnlyGains,
		Given: p.Evidence, Reader: c.in, Assume: c.assume,
	}
	if p.Merged {
		s.Before, _ = before.Merged(before.Rendezvous || p.Alike)
		if s.After, err = after.Merged(after.Rendezvous || p.Alike); err != nil {
			return err
		}
	}
	err = check(s)
	c.unlike = c.unlike || !s.OneGraph
	return err
}

func (c *chain) assume(text string) {
	if !slices.Contains(c.Assumed, text) {
		c.Assumed = append(c.Assumed, text)
	}
}

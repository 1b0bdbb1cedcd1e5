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
func Run(ctx context.Context, original, result *ast.File, in *certificate.Reader) (*Report, error) {
	c := &chain{Report: Report{Head: in.Head}, ctx: ctx, in: in, where: "the head"}
	err := step.Attempt(func() {
		c.open(original, result)
		for before := c.ends[0]; before != c.ends[1] || in.Record.Step != nil; before = c.step(before) {
			step.Need(in.Record.Step != nil && before != c.ends[1], "chain", step.Nowhere, "the steps do not end at the result")
		}
		step.Must(in.Close())
		c.conclude()
	})
	r, rejected := errors.AsType[*step.Rejection](err)
	switch spent := budget.Err(ctx); {
	case in.Err != nil:
		return nil, in.Err
	case spent != nil || err != nil && !rejected: // a fixpoint that was cut short shows nothing
		r = &step.Rejection{Condition: "limits", Reason: budget.Reason(cmp.Or(spent, err))}
	case err == nil:
		return &c.Report, nil
	}
	r.Step = c.where
	return nil, r
}

func (c *chain) open(original, result *ast.File) {
	c.required, c.ends = slices.Clone(c.Properties), [2]*survey.Model{c.surveyed(original), c.surveyed(result)}
	for side, m := range c.ends {
		for _, p := range m.Program.Properties {
			if known := slices.Contains(c.required, p.Name); !known && p.Kind == model.Trace {
				c.required = append(c.required, p.Name)
			} else if !known && side == 1 {
				c.Uncertified = append(c.Uncertified, p.Name)
			}
		}
	}
	step.Need(len(c.Properties) > 0 && (c.Fair || c.Unfair), "claims", step.Nowhere, "it claims nothing")
	needProperties(c.ends[0], c.ends[1], c.required)
}

func needProperties(before, after *survey.Model, names []string) {
	for _, name := range names {
		step.Need(before.Property(name) != nil && after.Property(name) != nil, "claims", step.Nowhere, "one of the models lacks the property %s", name)
	}
}

func (c *chain) surveyed(tree *ast.File) *survey.Model {
	p, faults := resolve.Program(tree)
	step.Need(len(faults) == 0 && len(p.Startup) > 0, "chain", step.Nowhere, "a model has an error, or no process")
	m, err := survey.New(c.ctx, tree, p)
	step.Must(err)
	return m
}

// step checks the proofs of the next step, and returns the model that it leads to.
func (c *chain) step(before *survey.Model) *survey.Model {
	name, given, after := fmt.Sprint("step ", len(c.Steps)+1), c.in.Record.Step, c.ends[1]
	if c.where = name; given.Model != "" {
		tree, _, err := load.Text(filepath.Join(os.DevNull, "after "+name), given.Model, load.Options{Halt: c.ctx.Err})
		step.Need(err == nil && len(tree.Sources) == 1, "chain", step.Nowhere, "its model is not one file that can be read")
		after = c.surveyed(tree)
	}
	from, to, kinds, covered := before, after, []string(nil), map[coverage]bool{}
	if given.Backward && !c.OnlyGains {
		from, to = after, before
	}
	for c.in.Next(); c.in.Record.Proof != nil; {
		p := c.in.Record.Proof
		c.where, kinds = fmt.Sprintf("%s (%s)", name, p.Kind), append(kinds, p.Kind)
		c.in.Next()
		c.proof(p, from, to, covered)
	}
	slices.Sort(kinds)
	c.Steps, c.covered = append(c.Steps, slices.Compact(kinds)), append(c.covered, covered)
	return after
}

// proof checks one proof. By rule M1, one by the lock step counts for the merged models only where merging cannot be seen.
func (c *chain) proof(p *certificate.Proof, before, after *survey.Model, covered map[coverage]bool) {
	check, byLockStep := methods[p.Kind], p.Kind == "fits" || p.Kind == "reorder"
	if check == nil && !p.Merged {
		check = edits.Kinds[p.Kind]
	}
	step.Need(check != nil && len(p.Properties) > 0, "chain", step.Nowhere, "the checker knows no such proof")
	needProperties(before, after, p.Properties)
	for _, name := range p.Properties {
		for _, fair := range [...]bool{p.Fair, p.Fair != (p.Kind == "fits")} { // fits keeps every run, fair or not
			sees, steps := before.SeesMerging(before.Property(name), fair)
			seesAfter, stepsAfter := after.SeesMerging(after.Property(name), fair)
			step.Need(!p.Alike || !steps && !stepsAfter, "M1", step.Nowhere, "%s can see which statements Spin merges", name)
			if covered[coverage{name, fair, p.Merged}] = true; !byLockStep || !sees && !seesAfter {
				covered[coverage{name, fair, true}] = true
			}
		}
	}
	if p.Merged {
		before, after = before.Merged(before.Rendezvous || p.Alike), after.Merged(after.Rendezvous || p.Alike)
	}
	s := &step.Step{
		Ctx: c.ctx, Kind: p.Kind, Before: before, After: after, Properties: p.Properties, Fair: p.Fair, Lossy: c.Lossy, OnlyGains: c.OnlyGains,
		Given: p.Evidence, Reader: c.in, Assume: c.assume,
	}
	step.Must(check(s))
	c.unlike = c.unlike || !s.OneGraph
}

func (c *chain) assume(text string) {
	if !slices.Contains(c.Assumed, text) {
		c.Assumed = append(c.Assumed, text)
	}
}

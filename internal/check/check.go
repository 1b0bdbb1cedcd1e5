// Package check decides whether a certificate shows that two models have the same verdicts in Spin. It shares the
// parser and the semantics with the provers, and nothing else.
package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/check/certificate"
	"github.com/chanopt/chanopt/internal/check/lockstep"
	"github.com/chanopt/chanopt/internal/check/step"
	"github.com/chanopt/chanopt/internal/check/survey"
	"github.com/chanopt/chanopt/internal/meaning/load"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/resolve"
	"github.com/chanopt/chanopt/internal/text/ast"
	"github.com/chanopt/chanopt/internal/text/source"
)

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
	ctx    context.Context
	in     *certificate.Reader
	ends   [2]*survey.Model
	where  string
	lacks  map[coverage]int // a step that has no such proof
	unlike bool             // Spin's searches of the ends may differ
}

type coverage struct {
	property     string
	fair, merged bool
}

// Files checks a certificate for two models. The error is a *step.Rejection unless an input cannot be read.
func Files(ctx context.Context, original, result, path string) (*Report, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	in := certificate.NewReader(file)
	var trees [2]*ast.File
	for side, o := range [...]certificate.Input{in.Head.Original, in.Head.Result} {
		trees[side], _, err = load.File([...]string{original, result}[side], load.Options{
			Defines: o.Defines, Undefines: o.Undefines, IncludeDirs: o.IncludeDirs, Formulas: o.Formulas, ClaimFiles: o.ClaimFiles, ExplicitSemicolons: o.ExplicitSemicolons, Halt: ctx.Err,
		})
		if in.Err != nil || err != nil {
			return nil, cmp.Or(in.Err, err)
		}
	}
	return run(ctx, trees, in)
}

// Run is Files for models that have been read. It leaves the inputs of the head aside.
func Run(ctx context.Context, original, result *ast.File, text io.Reader) (*Report, error) {
	return run(ctx, [2]*ast.File{original, result}, certificate.NewReader(text))
}

func run(ctx context.Context, trees [2]*ast.File, in *certificate.Reader) (_ *Report, err error) {
	c := &chain{Report: Report{Head: in.Head}, ctx: ctx, in: in, where: "the head", lacks: map[coverage]int{}}
	defer func() {
		if fault := recover(); fault != nil {
			err = step.Reject("evidence", source.Span{}, "the checker cannot follow it: %v", fault)
		}
		var r *step.Rejection
		if err != nil && (ctx.Err() != nil || !errors.As(err, &r)) { // a fixpoint that was cut short shows nothing
			r = &step.Rejection{Condition: "limits", Reason: budget.Reason(cmp.Or(budget.Err(ctx), err))}
		}
		if err = in.Err; r != nil && err == nil {
			r.Step, err = c.where, r
		}
	}()
	for side := 0; side < 2 && err == nil; side++ {
		c.ends[side], err = c.surveyed(trees[side])
	}
	for before := c.ends[0]; err == nil && (before != c.ends[1] || in.Record.Step != nil); {
		if in.Record.Step == nil || before == c.ends[1] {
			return nil, step.Reject("chain", source.Span{}, "the steps do not end at the result")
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

func (c *chain) surveyed(tree *ast.File) (*survey.Model, error) {
	p, faults := resolve.Program(tree)
	if len(faults) > 0 || len(p.Startup) == 0 {
		return nil, step.Reject("chain", source.Span{}, "a model has an error, or no process")
	}
	return survey.New(c.ctx, tree, p)
}

func property(m *survey.Model, name string) *model.Property {
	if at := slices.IndexFunc(m.Program.Properties, func(p *model.Property) bool { return p.Name == name }); at >= 0 {
		return m.Program.Properties[at]
	}
	return nil
}

// required are the certified properties and the trace block, which pan checks in every search.
func (c *chain) required() []string {
	names := slices.Clone(c.Properties)
	for _, p := range slices.Concat(c.ends[0].Program.Properties, c.ends[1].Program.Properties) {
		if p.Kind == model.Trace && !slices.Contains(names, p.Name) {
			names = append(names, p.Name)
		}
	}
	return names
}

// step checks the proofs of the next step, and returns the model that it leads to.
func (c *chain) step(before *survey.Model) (after *survey.Model, err error) {
	c.Steps, after = append(c.Steps, nil), c.ends[1]
	name := fmt.Sprint("step ", len(c.Steps))
	if c.where = name; c.in.Record.Step.Model != "" {
		tree, _, err := load.Text(filepath.Join(os.DevNull, "after "+name), c.in.Record.Step.Model, load.Options{Halt: c.ctx.Err})
		if err != nil || len(tree.Sources) > 1 {
			return nil, step.Reject("chain", source.Span{}, "its model is not one file that can be read")
		} else if after, err = c.surveyed(tree); err != nil {
			return nil, err
		}
	}
	covered, from, to := map[coverage]bool{}, before, after
	if c.in.Record.Step.Backward && !c.OnlyGains {
		from, to = after, before
	}
	for c.in.Next(); c.in.Record.Proof != nil && err == nil; {
		p := c.in.Record.Proof
		c.where = fmt.Sprintf("%s (%s)", name, source.Printable(p.Kind))
		c.in.Next()
		if err = c.proof(p, from, to, covered); !slices.Contains(c.Steps[len(c.Steps)-1], p.Kind) {
			c.Steps[len(c.Steps)-1] = append(c.Steps[len(c.Steps)-1], p.Kind)
		}
		for err == nil && c.in.Record.Row != nil {
			c.in.Next()
		}
	}
	for _, name := range c.required() {
		for _, fair := range [...]bool{false, true} {
			if !covered[coverage{name, fair, false}] || !covered[coverage{name, fair, true}] {
				c.lacks[coverage{name, fair, covered[coverage{name, fair, false}]}] = len(c.Steps)
			}
		}
	}
	return after, err
}

// proof checks one proof. By rule M1 one about structure counts for the merged models only where merging cannot be seen.
func (c *chain) proof(p *certificate.Proof, before, after *survey.Model, covered map[coverage]bool) (err error) {
	s := &step.Step{
		Ctx: c.ctx, Kind: p.Kind, Before: before, After: after, Properties: p.Properties, Fair: p.Fair, Lossy: c.Lossy, OnlyGains: c.OnlyGains,
		Given: p.Evidence, Rows: func() iter.Seq[[]int64] { return c.rows }, Assume: c.assume,
	}
	check, ofStructure := structural[p.Kind], true
	if check == nil {
		check, ofStructure = kinds[p.Kind], false
	}
	if check == nil || len(p.Properties) == 0 || p.Merged && !ofStructure || slices.ContainsFunc(p.Properties, func(name string) bool { return property(before, name) == nil || property(after, name) == nil }) {
		return step.Reject("chain", source.Span{}, "the checker knows no such proof, or a model lacks its properties")
	}
	wanted := false
	for _, name := range p.Properties {
		seen := false
		for _, m := range [...]*survey.Model{before, after} {
			sees, steps := lockstep.SeesMerging(m, property(m, name), p.Fair && m.NeedsCycles(c.ctx, property(m, name)))
			if seen = seen || sees && ofStructure; steps && p.Alike {
				return step.Reject("M1", source.Span{}, "%s can see which statements Spin merges", name)
			}
		}
		if covered[coverage{name, p.Fair, p.Merged}] = true; !seen {
			covered[coverage{name, p.Fair, true}] = true
		}
		wanted = wanted || slices.Contains(c.required(), name) && (seen || !p.Merged)
	}
	if !wanted {
		return nil
	} else if p.Merged {
		s.Before, _ = before.Merged(before.Rendezvous || p.Alike)
		s.After, err = after.Merged(after.Rendezvous || p.Alike)
	}
	if p.Kind != "fits" || err != nil {
		c.unlike = true
		return cmp.Or(err, check(s))
	}
	wired, err := lockstep.Fits(s)
	c.unlike = c.unlike || !wired
	return err
}

func (c *chain) rows(yield func([]int64) bool) {
	for more := true; more && c.in.Record.Row != nil; {
		row := c.in.Record.Row
		c.in.Next()
		more = yield(row)
	}
}

func (c *chain) assume(text string) {
	if !slices.Contains(c.Assumed, text) {
		c.Assumed = append(c.Assumed, text)
	}
}

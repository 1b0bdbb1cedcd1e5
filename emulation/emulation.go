// Package emulation decides whether a change of communication structure, or an edit to statements,
// preserves a model's properties, mostly at far less cost than checking them.
//
// [Preserved] is never wrong. What cannot be proved is [Unknown], with the reason.
package emulation

import (
	"context"
	"fmt"
	"slices"

	"github.com/chanopt/chanopt/automata"
	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/engine"
	"github.com/chanopt/chanopt/internal/engine/chain"
	"github.com/chanopt/chanopt/internal/engine/result"
	"github.com/chanopt/chanopt/internal/meaning/structure"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/public"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
)

// Method is a way to answer.
type Method string

// The methods, cheapest first. More may be added.
const (
	Fits    Method = "fits"    // no move that tells the structures apart can be reached
	Reorder Method = "reorder" // each run is a reordering of one that both structures have
	Effect  Method = "effect"  // each difference sub-trace has an emulation with the same effect on the property
	Verdict Method = "verdict" // both verdicts were computed
	Edit    Method = "edit"    // each edit to statements meets the conditions of its kind
)

// Result says whether a property has the same verdict in both structures.
type Result string

// The results.
const (
	Preserved    Result = "preserved"
	NotPreserved Result = "not-preserved"
	Unknown      Result = "unknown"
	// ViolationsAreReal takes the place of Preserved under [Options.Hunt].
	ViolationsAreReal Result = "violations-are-real"
)

// Options say what to compare. Time is bounded by the context alone.
type Options struct {
	Properties []string // nil for all that either model has
	Methods    []Method // nil for all
	// Each property is proved with weak fairness (pan -f) and without. Set one of these to ask for one way only.
	Fair, Unfair bool
	Lossy        bool  // Spin will drop messages that are sent to a full channel (spin -m)
	Jobs         int   // cores to use; 0 for all
	MaxMemory    int64 // bytes that the searches may hold; 0 for no limit
	// Hunt asks only that every violation in the candidate is real. The method Verdict is not used.
	Hunt bool
}

// Comparison is the outcome of comparing two structures. It never changes, so goroutines may share it.
type Comparison result.Handle[result.Comparison]

// Answer is the outcome for one property.
type Answer struct {
	Property string
	Result   Result
	Method   Method // empty if the result is Unknown
	// Reason says why the result holds, or where the proof stopped and what may help.
	Reason string
	// Run is the violation that only one structure has, if the result is NotPreserved.
	Run *Run
}

// Compare compares two models that differ in communication structure and by the edits that package
// suggest knows, made or undone. If they differ in anything else, the error is a parser.ErrorList that
// says where. Running out of time or memory is no error: the properties that are left are Unknown.
func Compare(ctx context.Context, initial, candidate *automata.Model, options Options) (*Comparison, error) {
	return compare(ctx, [2]*engine.Model{(*engine.Model)(initial), (*engine.Model)(candidate)}, nil, options)
}

// CompareStructure is [Compare] for one model: as it is declared, and under a structure that was
// derived from its own.
func CompareStructure(ctx context.Context, candidate *automata.Structure, options Options) (*Comparison, error) {
	m, placements := (*engine.Structure)(candidate).Parts()
	return compare(ctx, [2]*engine.Model{m, m}, placements, options)
}

func compare(ctx context.Context, models [2]*engine.Model, under structure.Structure, o Options) (*Comparison, error) {
	ctx = public.WithMaxMemory(ctx, o.MaxMemory)
	r, err := newRequest(models, o)
	if err != nil {
		return nil, err
	}
	c := &result.Comparison{Request: r, MaxMemory: o.MaxMemory}
	var analysed [2]*prove.Model
	for side, m := range models {
		if analysed[side], err = m.Analysed(ctx); err != nil {
			for _, name := range r.Properties {
				c.Answers = append(c.Answers, prove.Answer{Property: name, Result: prove.Unknown, Reason: budget.Reason(err)})
			}
			return (*Comparison)(result.Hide(c)), nil
		}
	}
	c.Request.Initial, c.Request.Candidate, c.Request.Structure = analysed[0], analysed[1], under
	fairness := prove.FairnessOf(o.Fair, o.Unfair)
	if c.Answers, err = prove.CompareUnder(ctx, c.Request, fairness); err != nil {
		if c, err = chain.Compare(ctx, models, c.Request, fairness, err); err != nil {
			return nil, public.Error(err)
		}
		c.MaxMemory = o.MaxMemory
	}
	if c.Fairness = fairness; under == nil {
		c.Drafts = [2]*rewrite.Draft{models[0].Draft(), models[1].Draft()}
	}
	return (*Comparison)(result.Hide(c)), nil
}

func newRequest(models [2]*engine.Model, o Options) (prove.Request, error) {
	r := prove.Request{Methods: engine.Converted[prove.Method](o.Methods), Lossy: o.Lossy, Jobs: o.Jobs, OnlyGains: o.Hunt}
	for _, method := range r.Methods {
		if !slices.Contains(prove.AllMethods(), method) && method != prove.Edit {
			return r, fmt.Errorf("there is no method %q; the methods are fits, reorder, effect and verdict, and edit for statements", method)
		}
	}
	if r.Methods == nil {
		r.Methods = append(prove.AllMethods(), prove.Edit)
	} else if slices.Contains(r.Methods, prove.Edit) {
		r.Methods = append(r.Methods, prove.Fits) // which sees that a structure is the same
	}
	if o.Hunt {
		r.Methods = slices.DeleteFunc(r.Methods, func(method prove.Method) bool { return method == prove.Verdict })
	}
	names := o.Properties
	if len(names) == 0 {
		names = slices.Concat(models[0].PropertyNames(), models[1].PropertyNames())
	}
	for _, m := range models {
		chosen, err := m.Select(names)
		if err != nil {
			return r, err
		}
		r.Properties = engine.Names(chosen)
	}
	return r, nil
}

// Answers returns one answer for each property, in order.
func (c *Comparison) Answers() []Answer {
	var answers []Answer
	for _, a := range result.Of(c).Answers {
		answers = append(answers, Answer{a.Property, Result(a.Result), Method(a.Method), a.Reason, newRun(a.Run, a.RunInCandidate)})
	}
	return answers
}

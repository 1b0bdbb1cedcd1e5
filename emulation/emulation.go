// Package emulation decides whether a change of communication structure preserves a model's
// properties, mostly at far less cost than checking them.
//
// [Preserved] is never wrong. What cannot be proved is [Unknown], with the reason.
package emulation

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/chanopt/chanopt/automata"
	"github.com/chanopt/chanopt/internal/budget"
	"github.com/chanopt/chanopt/internal/handle"
	"github.com/chanopt/chanopt/internal/prove"
	"github.com/chanopt/chanopt/internal/structure"
)

// Method is a way to answer.
type Method string

// The methods, cheapest first.
const (
	Fits    Method = "fits"    // no move that tells the structures apart can be reached
	Reorder Method = "reorder" // each run is a reordering of one that both structures have
	Effect  Method = "effect"  // each difference sub-trace has an emulation with the same effect on the property
	Verdict Method = "verdict" // both verdicts were computed
)

// Result says whether a property has the same verdict in both structures.
type Result string

// The results.
const (
	Preserved    Result = "preserved"
	NotPreserved Result = "not-preserved"
	Unknown      Result = "unknown"
)

// Options say what to compare. Time is bounded by the context alone.
type Options struct {
	Properties []string // nil for all that either model has
	Methods    []Method // nil for all
	Fair       bool     // Spin will run with weak fairness (pan -f)
	Lossy      bool     // Spin will drop messages that are sent to a full channel (spin -m)
	Jobs       int      // cores to use; 0 for all
	MaxMemory  int64    // bytes that the searches may hold; 0 for no limit
}

// Comparison is the outcome of comparing two structures.
type Comparison handle.Comparison

// Answer is the outcome for one property.
type Answer struct {
	Property string
	Result   Result
	Method   Method // empty if the result is Unknown
	Nodes    int    // all that the proof stored
	// Reason says why the result holds, or where the proof stopped and what may help.
	Reason string
	// Run is the violation that only one structure has, if the result is NotPreserved.
	Run *Run
}

// Compare compares two models that differ only in communication structure. If they differ in
// anything else, the error is a parser.ErrorList that says where. When the context ends, the
// properties that are left are Unknown.
func Compare(ctx context.Context, initial, candidate *automata.Model, options Options) (*Comparison, error) {
	return compare(ctx, [2]*handle.Model{(*handle.Model)(initial), (*handle.Model)(candidate)}, nil, options)
}

// CompareStructure compares a model as it is declared with the same model under another structure,
// which must have come from that model's Structure method.
func CompareStructure(ctx context.Context, model *automata.Model, candidate *automata.Structure, options Options) (*Comparison, error) {
	owner, placements := (*handle.Structure)(candidate).Parts()
	if owner != (*handle.Model)(model) {
		return nil, errors.New("the structure is that of another model")
	}
	return compare(ctx, [2]*handle.Model{owner, owner}, placements, options)
}

func compare(ctx context.Context, models [2]*handle.Model, under structure.Structure, o Options) (*Comparison, error) {
	r, err := newRequest(models, o)
	if err != nil {
		return nil, err
	}
	if o.MaxMemory > 0 {
		ctx = budget.WithMemory(ctx, o.MaxMemory)
	}
	var analysed [2]*prove.Model
	for side, m := range models {
		if analysed[side], err = m.Analysed(ctx); err != nil {
			return unanswered(r, err), nil
		}
	}
	r.Initial, r.Candidate, r.Structure = analysed[0], analysed[1], under
	answers, err := prove.Compare(ctx, r)
	if err != nil {
		return nil, handle.PublicError(err)
	}
	return (*Comparison)(handle.NewComparison(r, answers)), nil
}

func newRequest(models [2]*handle.Model, o Options) (prove.Request, error) {
	r := prove.Request{Fair: o.Fair, Lossy: o.Lossy, Jobs: o.Jobs}
	for _, method := range o.Methods {
		if !slices.Contains(prove.AllMethods(), prove.Method(method)) {
			return r, fmt.Errorf("there is no method %q; the methods are fits, reorder, effect and verdict", method)
		}
		r.Methods = append(r.Methods, prove.Method(method))
	}
	names := o.Properties
	if len(names) == 0 {
		names = slices.Concat((*automata.Model)(models[0]).Properties(), (*automata.Model)(models[1]).Properties())
	}
	for _, m := range models {
		chosen, err := m.Select(names)
		if err != nil {
			return r, err
		}
		r.Properties = handle.Names(chosen)
	}
	return r, nil
}

func unanswered(r prove.Request, why error) *Comparison {
	var answers []prove.Answer
	for _, name := range r.Properties {
		answers = append(answers, prove.Answer{Property: name, Result: prove.Unknown, Reason: budget.Reason(why)})
	}
	return (*Comparison)(handle.NewComparison(r, answers))
}

// Answers returns one answer for each property, in order.
func (c *Comparison) Answers() []Answer {
	_, found := (*handle.Comparison)(c).Parts()
	answers := make([]Answer, len(found))
	for i, a := range found {
		answers[i] = Answer{a.Property, Result(a.Result), Method(a.Method), a.Nodes, a.Reason, nil}
		if a.Run != nil {
			answers[i].Run = newRun(a.Run, 0, a.RunInCandidate)
		}
	}
	return answers
}

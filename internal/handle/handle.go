// Package handle carries internal values through the public API. A public type that is defined
// as one of these shows nothing to other modules, while packages of this one can convert it back.
package handle

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/chanopt/chanopt/internal/advise"
	"github.com/chanopt/chanopt/internal/model"
	"github.com/chanopt/chanopt/internal/prove"
	"github.com/chanopt/chanopt/internal/rewrite"
	"github.com/chanopt/chanopt/internal/source"
	"github.com/chanopt/chanopt/internal/structure"
	"github.com/chanopt/chanopt/internal/transit"
	"github.com/chanopt/chanopt/parser"
)

// Model is a model that has been read and resolved. It is safe for concurrent use.
type Model struct {
	draft    *rewrite.Draft
	analysed atomic.Pointer[prove.Model]
}

// NewModel wraps a model.
func NewModel(d *rewrite.Draft) *Model { return &Model{draft: d} }

// Draft returns the model with its text.
func (m *Model) Draft() *rewrite.Draft { return m.draft }

// Analysed returns the model with its survey, which is made once. The only error is the context's.
func (m *Model) Analysed(ctx context.Context) (*prove.Model, error) {
	if m.analysed.Load() == nil {
		analysed, err := prove.NewModel(ctx, m.draft.Program)
		if err != nil {
			return nil, err
		}
		m.analysed.CompareAndSwap(nil, analysed)
	}
	return m.analysed.Load(), nil
}

// Select returns the properties with these names, once each; with no names, all that the model has.
func (m *Model) Select(names []string) ([]*model.Property, error) {
	all := m.draft.Program.Properties
	if len(names) == 0 {
		return all, nil
	}
	var chosen []*model.Property
	for _, name := range names {
		at := slices.IndexFunc(all, func(p *model.Property) bool { return p.Name == name })
		if at < 0 {
			return nil, fmt.Errorf("%s has no property %q; it has %s", m.draft.Tree.Main.Name, name, strings.Join(Names(all), ", "))
		}
		if !slices.Contains(chosen, all[at]) {
			chosen = append(chosen, all[at])
		}
	}
	return chosen, nil
}

// Names returns the names of properties.
func Names(properties []*model.Property) []string {
	names := make([]string, len(properties))
	for i, p := range properties {
		names[i] = p.Name
	}
	return names
}

// Structure is a communication structure for one model.
type Structure struct {
	model      *Model
	placements structure.Structure
}

// NewStructure wraps a structure.
func NewStructure(m *Model, s structure.Structure) *Structure { return &Structure{m, s} }

// Parts returns what NewStructure was given.
func (s *Structure) Parts() (*Model, structure.Structure) { return s.model, s.placements }

// Comparison is a request with its answers.
type Comparison struct {
	request prove.Request
	answers []prove.Answer
}

// NewComparison wraps a comparison. The request has no models if time ran out before they were surveyed.
func NewComparison(r prove.Request, answers []prove.Answer) *Comparison {
	return &Comparison{r, answers}
}

// Parts returns what NewComparison was given.
func (c *Comparison) Parts() (prove.Request, []prove.Answer) { return c.request, c.answers }

// Automata builds the two message automata. It reports false if there is nothing to build them from.
func (c *Comparison) Automata(ctx context.Context, limits transit.Options) ([2]*transit.Automaton, bool) {
	r := c.request
	if r.Initial == nil {
		return [2]*transit.Automaton{}, false
	}
	subjects := [2]transit.Subject{{Survey: r.Initial.Survey}, {Survey: r.Candidate.Survey, Structure: r.Structure}}
	limits.Lossy = r.Lossy
	automata, err := transit.BuildPair(ctx, subjects, limits)
	return automata, err == nil
}

// Recommendation is advice with what was asked.
type Recommendation struct {
	options advise.Options
	advice  *advise.Advice
}

// NewRecommendation wraps advice.
func NewRecommendation(o advise.Options, a *advise.Advice) *Recommendation {
	return &Recommendation{o, a}
}

// Parts returns what NewRecommendation was given.
func (r *Recommendation) Parts() (advise.Options, *advise.Advice) { return r.options, r.advice }

// PublicError turns faults in a model's text into a parser.ErrorList, and leaves other errors alone.
func PublicError(err error) error {
	var faults source.ErrorList
	var fault *source.Error
	switch {
	case errors.As(err, &faults):
	case errors.As(err, &fault):
		faults = source.ErrorList{fault}
	default:
		return err
	}
	list := make(parser.ErrorList, len(faults))
	for i, e := range faults {
		at := e.Span.Position()
		list[i] = &parser.Error{File: at.File, Line: at.Line, Column: at.Column, Message: e.Message, Context: e.Context()}
	}
	return list
}

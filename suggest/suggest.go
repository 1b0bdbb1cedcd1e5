// Package suggest finds a smaller model for Spin to verify in place of a given one: it alters
// the channels and the messages, proves that the properties are preserved, and rewrites the text.
package suggest

import (
	"context"
	"fmt"
	"slices"

	"github.com/chanopt/chanopt/automata"
	"github.com/chanopt/chanopt/internal/advise"
	"github.com/chanopt/chanopt/internal/budget"
	"github.com/chanopt/chanopt/internal/handle"
	"github.com/chanopt/chanopt/internal/prove"
)

// Kind is a kind of alteration.
type Kind string

// The alterations of structure, and then the edits to messages.
const (
	Shorten    Kind = "shorten"    // fewer slots
	Rendezvous Kind = "rendezvous" // no slots
	Share      Kind = "share"      // one buffer for several channels
	Split      Kind = "split"      // a channel for each pair of ends
	Exclusive  Kind = "exclusive"  // declare an xr or xs, or remove a bad one
	Drop       Kind = "drop"       // remove an unused channel
	Reset      Kind = "reset"      // clear a message variable where it is last used
	Blank      Kind = "blank"      // send a constant in a field that nobody reads
	Mute       Kind = "mute"       // send nothing to a channel that nobody reads
	Fuse       Kind = "fuse"       // receive and handle a message in one step
)

// Options say what to preserve and what to try. Time is bounded by the context alone.
type Options struct {
	Properties []string // nil for all that the model has
	Only       []Kind   // nil for every kind
	Keep       []string // channels to leave alone: an element, a whole array, or a local's name
	// Hunt asks for a model to find bugs in: every violation in it is real, but it may miss some.
	Hunt      bool
	Fair      bool  // Spin will run with weak fairness (pan -f)
	Lossy     bool  // Spin will drop messages that are sent to a full channel (spin -m)
	Jobs      int   // cores to use; 0 for all
	MaxMemory int64 // bytes that the searches may hold; 0 for no limit
}

// Recommendation is the smallest model that was proved. With no alterations, it is the model itself.
type Recommendation handle.Recommendation

// Suggest searches until it is done or the context ends, and returns the best that it has proved.
// The error is for options that do not fit the model.
func Suggest(ctx context.Context, model *automata.Model, options Options) (*Recommendation, error) {
	m := (*handle.Model)(model)
	properties, err := m.Select(options.Properties)
	if err != nil {
		return nil, err
	}
	o := advise.Options{
		Properties: handle.Names(properties), Keep: options.Keep,
		Hunt: options.Hunt, Fair: options.Fair, Lossy: options.Lossy, Jobs: options.Jobs,
	}
	for _, kind := range options.Only {
		if !slices.Contains(advise.AllKinds(), advise.Kind(kind)) {
			return nil, fmt.Errorf("there is no alteration %q; the kinds are %v", kind, advise.AllKinds())
		}
		o.Only = append(o.Only, advise.Kind(kind))
	}
	if options.MaxMemory > 0 {
		ctx = budget.WithMemory(ctx, options.MaxMemory)
	}
	advice, err := advise.Suggest(ctx, m.Draft(), o)
	if err != nil {
		return nil, handle.PublicError(err)
	}
	return (*Recommendation)(handle.NewRecommendation(o, advice)), nil
}

func (r *Recommendation) parts() (advise.Options, *advise.Advice) {
	return (*handle.Recommendation)(r).Parts()
}

// Alteration is one change to the model.
type Alteration struct {
	Kind     Kind
	Channels []string
	Summary  string // such as "link[0] with link[1]"
	At       automata.Position
	// Warning is set if the user must know more, such as that a wrong xr was removed.
	Warning string
}

// Alterations returns the recommended changes.
func (r *Recommendation) Alterations() []Alteration {
	_, advice := r.parts()
	var all []Alteration
	for _, a := range advice.Alterations {
		all = append(all, Alteration{Kind(a.Kind), slices.Clone(a.Channels), a.Summary, automata.Position(a.At.Position()), a.Warning})
	}
	return all
}

// Proved returns the properties that have the same verdict in the recommended model. After
// [Options.Hunt], they are those whose violations in it are real.
func (r *Recommendation) Proved() []string {
	options, advice := r.parts()
	if len(advice.Alterations) == 0 {
		return slices.Clone(options.Properties)
	}
	var names []string
	for _, a := range advice.Answers {
		if a.Result == prove.Preserved {
			names = append(names, a.Property)
		}
	}
	return names
}

// Gain estimates how many times fewer states Spin stores for the recommended model; 0 if that is not known.
func (r *Recommendation) Gain() float64 {
	_, advice := r.parts()
	return advice.Gain.Ratio
}

// Rejection is an alteration that was not made, or a channel that was left alone.
type Rejection struct {
	Kind     Kind // empty for a channel that was left alone
	Channels []string
	Reason   string
	At       automata.Position
}

// Rejections returns the tempting alterations that were not made, and then why each other channel stays.
func (r *Recommendation) Rejections() []Rejection {
	_, advice := r.parts()
	var all []Rejection
	for _, x := range slices.Concat(advice.Rejected, advice.Untouched) {
		all = append(all, Rejection{Kind(x.Kind), slices.Clone(x.Channels), x.Reason, automata.Position(x.At.Position())})
	}
	return all
}

// CutShort reports whether the budget ran out, so that a larger one may find more.
func (r *Recommendation) CutShort() bool {
	_, advice := r.parts()
	return advice.CutShort
}

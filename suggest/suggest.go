// Package suggest finds a smaller model for Spin to verify in place of a given one: it alters
// the channels and the messages, proves that the properties are preserved, and rewrites the text.
package suggest

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/chanopt/chanopt/automata"
	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/engine"
	"github.com/chanopt/chanopt/internal/engine/advise"
	"github.com/chanopt/chanopt/internal/engine/result"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/public"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
)

// Kind is a kind of alteration.
type Kind string

// The alterations of structure, and then the edits to messages. More may be added.
const (
	Shorten    Kind = "shorten"    // fewer slots
	Rendezvous Kind = "rendezvous" // no slots
	Share      Kind = "share"      // one buffer for several channels
	Split      Kind = "split"      // a channel for each pair of ends
	Exclusive  Kind = "exclusive"  // declare an xr or xs, or remove a bad one
	Drop       Kind = "drop"       // remove an unused channel
	Reset      Kind = "reset"      // clear a variable where it is last used
	Slice      Kind = "slice"      // leave out what no checked property depends on
	Blank      Kind = "blank"      // send a constant in a field that nobody reads
	Mute       Kind = "mute"       // send nothing to a channel that nobody reads
	Fuse       Kind = "fuse"       // make one step of statements that others need not come between
	Bag        Kind = "bag"        // sort a mailbox whose order no receive can see, and fuse across it
	Late       Kind = "late"       // test a guard within the rendezvous that follows it
	Resume     Kind = "resume"     // let a sender finish its step within a rendezvous
	Cut        Kind = "cut"        // end an atomic sequence at its rendezvous send
	Count      Kind = "count"      // replace equal processes by a counter for each of their states
	Call       Kind = "call"       // run an awaited process within its caller
	Scrub      Kind = "scrub"      // clear a variable that only a path which never runs would read
)

// Kinds returns every kind, in the order in which answers list them.
func Kinds() []Kind { return engine.Converted[Kind](advise.AllKinds()) }

// Options say what to preserve and what to try. Time is bounded by the context alone.
type Options struct {
	Properties []string // nil for all that the model has
	Only       []Kind   // nil for every kind
	// Keep names what to leave alone: a channel or an array of them, a variable, or a proctype. A local may be written P.x.
	Keep []string
	// Hunt asks for a model to find bugs in: every violation in it is real, but it may miss some.
	Hunt bool
	// InPlace asks only for alterations that [Recommendation.Diff] can make in the model's main file.
	// Set it if you will apply the diff, since other models may include the other files.
	// It leaves out what discards the author's text or changes what is printed, unless Only names the kinds.
	InPlace bool
	// IncludedToo lets InPlace alter the included files as well.
	IncludedToo bool
	// Each property is proved with weak fairness (pan -f) and without. Set one of these to ask for one way only.
	Fair, Unfair bool
	Lossy        bool  // Spin will drop messages that are sent to a full channel (spin -m)
	MaxMemory    int64 // bytes that the searches may hold; 0 for no limit
	// NextStep spends an eighth of the time, or a few seconds, on [Recommendation.Checks] and [Recommendation.Bulk].
	NextStep bool
	// Output is the path at which [Recommendation.Text] will be saved, for the command in its header; it may be empty.
	Output string
}

func (o Options) scope() rewrite.Scope {
	switch {
	case !o.InPlace:
		return rewrite.Everything
	case o.IncludedToo:
		return rewrite.OwnFiles
	}
	return rewrite.MainFile
}

// Suggest searches until it is done, or runs out of time or memory, and returns the best that it
// has proved. The error is for options that do not fit the model.
func Suggest(ctx context.Context, model *automata.Model, options Options) (*Recommendation, error) {
	r, done, err := newRecommendation(ctx, model, options)
	if err != nil {
		return nil, err
	}
	defer done()
	ctx = public.WithMaxMemory(ctx, options.MaxMemory)
	var aside []result.Rejection
	if len(options.Properties) == 0 && !options.InPlace {
		r.Asked.Properties, aside = provable(ctx, r.Model)
	}
	parts := 8
	if r.Asked.Intact || options.NextStep {
		parts--
	}
	searching, stop := budget.WithShare(ctx, parts, 8)
	defer stop()
	if r.Advice, err = advise.Suggest(searching, r.Model.Draft(), r.Asked); err != nil {
		return nil, public.Error(err)
	}
	r.Rejected = slices.Concat(aside, r.Rejected, leftAlone(r.Model))
	rest, stop := forecastTime(ctx)
	defer stop()
	if options.NextStep {
		share, stop := budget.WithShare(rest, 3, 4)
		defer stop()
		r.Next = nextStep(share, r, r.Asked.Properties, options)
	}
	told := slices.ContainsFunc(r.TradeOffs, func(t result.TradeOff) bool { return !t.Unfair })
	if r.Asked.Intact {
		r.InACopy = advise.InACopy(rest, r.Advice, r.Asked)
	} else if options.NextStep && !options.InPlace && !told {
		if t := advise.ForOneProperty(rest, r.Advice, r.Asked); t != nil {
			r.TradeOffs = append(r.TradeOffs, *t)
		}
	}
	return (*Recommendation)(result.Hide(r)), nil
}

// newRecommendation returns one that still lacks its advice. Call done when all searching is over.
func newRecommendation(ctx context.Context, model *automata.Model, options Options) (r *result.Recommendation, done func(), err error) {
	m := (*engine.Model)(model).Within(options.scope())
	// Each candidate is read from its text, within the budget. What is written later must be read whatever is left.
	var searched atomic.Bool
	m.Draft().Options.Halt = func() error {
		if searched.Load() {
			return nil
		}
		return budget.Err(ctx)
	}
	properties, err := m.Select(options.Properties)
	if err = cmp.Or(err, m.Draft().Editable()); err != nil {
		return nil, nil, public.Error(err)
	}
	r = &result.Recommendation{Model: m, Output: options.Output, InPlace: options.InPlace, Asked: result.Options{
		Properties: engine.Names(properties), Only: engine.Converted[advise.Kind](options.Only), Keep: slices.Clone(options.Keep),
		Hunt: options.Hunt, Fairness: prove.FairnessOf(options.Fair, options.Unfair), Lossy: options.Lossy,
		Intact: options.InPlace && options.Only == nil,
	}}
	r.Text = sync.OnceValues(func() ([]byte, error) {
		pruning, cancel := context.WithTimeout(context.Background(), pruningTime(ctx))
		defer cancel()
		return writer{r}.standalone(pruning)
	})
	return r, func() { searched.Store(true) }, nil
}

package suggest

import (
	"context"
	"slices"
	"time"

	"github.com/chanopt/chanopt/automata"
	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/engine/advise"
	"github.com/chanopt/chanopt/internal/engine/result"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/public"
	"github.com/chanopt/chanopt/internal/search/cost"
)

// Set has a model for each property. It never changes, so goroutines may share it.
type Set result.Handle[result.Set]

// SuggestEach is [Suggest] for each property alone, all within the one budget. A property gets a model of its
// own if that has at most half the states of the one for all. A claim's model keeps the assertions too,
// as Spin checks them with it. [Options.NextStep] is always on, and [Options.InPlace] off.
func SuggestEach(ctx context.Context, model *automata.Model, options Options) (*Set, error) {
	options.InPlace = false
	all, done, err := newRecommendation(ctx, model, options)
	if err != nil {
		return nil, err
	}
	defer done()
	ctx = public.WithMaxMemory(ctx, options.MaxMemory)
	searching, stop := budget.WithShare(ctx, 4, 5)
	defer stop()
	set := &result.Set{All: all}
	if err := searchEach(searching, set); err != nil {
		return nil, public.Error(err)
	}
	done()
	// The texts are made here, so that they share the time for taking out claims.
	writing, stop := context.WithTimeout(context.Background(), pruningTime(ctx))
	defer stop()
	for i, m := range set.Models {
		share, stop := budget.WithShare(writing, 1, len(set.Models)-i)
		text, err := writer{m.Recommendation}.standalone(share)
		m.Text = func() ([]byte, error) { return text, err }
		stop()
	}
	forecasting, stop := forecastTime(ctx)
	defer stop()
	for i, m := range set.Models {
		share, stop := budget.WithShare(forecasting, 1, len(set.Models)-i)
		m.Next = nextStep(share, m.Recommendation, m.For, options)
		stop()
	}
	return (*Set)(result.Hide(set)), nil
}

func searchEach(ctx context.Context, set *result.Set) (err error) {
	all, names := set.All, set.All.Asked.Properties
	for _, name := range names {
		for _, kept := range advise.Alone(all.Model.Program(), name) {
			if !slices.Contains(all.Asked.Properties, kept) {
				all.Asked.Properties = append(slices.Clone(all.Asked.Properties), kept)
			}
		}
	}
	began := time.Now()
	share, stop := budget.WithShare(ctx, 2, min(2*len(names), 5))
	defer stop()
	if all.Advice, err = advise.Suggest(share, all.Model.Draft(), all.Asked); err != nil {
		return err
	}
	took := time.Since(began)
	found := make([]*result.Recommendation, len(names))
	for i, name := range names {
		share, stop := budget.WithShare(ctx, 1, len(names)-i)
		found[i] = alone(share, all, name, took)
		stop()
	}
	// What the quick ones have left goes to those that were cut short.
	for i, r := range found {
		if r != all && r.CutShort && ctx.Err() == nil {
			share, stop := budget.WithShare(ctx, 1, len(slices.DeleteFunc(slices.Clone(found[i:]), func(r *result.Recommendation) bool { return r == all || !r.CutShort })))
			if more := advise.Further(share, r.Advice, r.Asked); len(more.Alterations) > 0 {
				r.Advice = advise.Joined(r.Advice, more)
			}
			stop()
		}
	}
	for i, name := range names {
		if found[i] == all || found[i].CutShort {
			found[i] = smallest(found, found[i], all, name)
		}
		add(set, name, found[i])
	}
	return nil
}

// smallest prefers a much smaller model that is proved for a property anyway, as a claim's is for the assertions.
func smallest(found []*result.Recommendation, best, all *result.Recommendation, name string) *result.Recommendation {
	for _, r := range found {
		if r != all && r.Gain.ExactAfter && slices.Contains(r.Asked.Properties, name) &&
			(!best.Gain.ExactAfter || advise.MinTradeOff*r.Gain.StatesAfter <= best.Gain.StatesAfter) {
			best = r
		}
	}
	return best
}

// alone returns the model for one property, or else that for all. It starts from the original if there is
// time for a search like the first, since an alteration for all can bar a better one.
func alone(ctx context.Context, all *result.Recommendation, name string, took time.Duration) *result.Recommendation {
	own := &result.Recommendation{Model: all.Model, Asked: all.Asked}
	own.Asked.Properties = advise.Alone(all.Model.Program(), name)
	if len(own.Asked.Properties) == len(all.Asked.Properties) || all.Final == nil || ctx.Err() != nil {
		return all
	}
	searching, stop := budget.WithShare(ctx, 5, 6)
	defer stop()
	deadline, limited := searching.Deadline()
	afresh := !all.CutShort && (!limited || 2*took < time.Until(deadline))
	if afresh {
		own.Advice, _ = advise.Suggest(searching, all.Model.Draft(), own.Asked) // the options have been accepted
	} else if more := advise.Further(searching, all.Advice, own.Asked); len(more.Alterations) > 0 {
		own.Advice = advise.Joined(all.Advice, more)
	}
	if own.Advice == nil || !own.Alters() || own.Result.SameText(all.Result) {
		return all
	}
	// Where no count ends, more alterations on top of the same ones are taken to be a gain.
	if ratio, counted := smallerBy(ctx, own, all); ratio >= advise.MinTradeOff || !counted && (!afresh || len(own.Alterations) > len(all.Alterations)) {
		return own
	}
	return all
}

// smallerBy compares the searches for deadlocks, each with the claims that its file will have.
func smallerBy(ctx context.Context, own, all *result.Recommendation) (ratio float64, counted bool) {
	inFile := func(r *result.Recommendation) *model.Program {
		p := r.Result.Program
		return p.With(slices.DeleteFunc(slices.Clone(p.Properties), func(q *model.Property) bool {
			return q.NeedsCycleSearch() && !slices.Contains(r.Asked.Properties, q.Name)
		})...)
	}
	estimator := cost.New(cost.Options{Properties: []string{"deadlock"}, Lossy: all.Asked.Lossy})
	defer estimator.Close()
	a, b := inFile(own), inFile(all)
	c, err := estimator.Compare(ctx, a, b, cost.DefaultEffort)
	switch {
	case err != nil:
		return 0, false
	case c.A.Exact && !c.B.Exact:
		if estimator.AtMost(ctx, b, advise.MinTradeOff*c.A.Counted) {
			return 1, true
		}
		return advise.MinTradeOff, true
	}
	return 1 / c.Ratio, c.Counted
}

// add lets properties whose models have come out the same share one.
func add(set *result.Set, name string, r *result.Recommendation) {
	at := slices.IndexFunc(set.Models, func(m *result.Member) bool { return m.Result.SameText(r.Result) })
	if at < 0 {
		set.Models = append(set.Models, &result.Member{Recommendation: r, For: []string{name}})
		return
	}
	m := set.Models[at]
	m.For, m.CutShort = append(m.For, name), m.CutShort || r.CutShort
	m.FairNeedsNoReduce = m.FairNeedsNoReduce || r.FairNeedsNoReduce
	for _, a := range r.Answers {
		if !slices.Contains(m.Asked.Properties, a.Property) {
			m.Asked.Properties, m.Answers = append(m.Asked.Properties, a.Property), append(m.Answers, a)
		}
	}
}

// Models returns the different models of the set.
func (s *Set) Models() []*Recommendation {
	var all []*Recommendation
	for _, m := range result.Of(s).Models {
		all = append(all, (*Recommendation)(result.Hide(m.Recommendation)))
	}
	return all
}

// For returns the model on which to check a property; nil if that was not asked for.
func (s *Set) For(property string) *Recommendation {
	at := slices.IndexFunc(result.Of(s).Models, func(m *result.Member) bool { return slices.Contains(m.For, property) })
	if at < 0 {
		return nil
	}
	return s.Models()[at]
}

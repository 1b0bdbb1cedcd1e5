package advise

import (
	"context"
	"maps"
	"slices"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/structure"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/reduction/catalog"
	"github.com/chanopt/chanopt/internal/search/cost"
	"github.com/chanopt/chanopt/internal/text/source"
)

const (
	// MinTradeOff is how much smaller a model must be to be worth a property.
	MinTradeOff = 2
	// worthACopy is the gain above which an answer for the user's own files tells what it has left out.
	worthACopy = 1.1
	// maxTradeOffTrials bounds the structures that are tried again without their culprit, and the properties that are tried alone.
	maxTradeOffTrials = 4
)

// blocked is a structure that one property was seen to stand in the way of.
type blocked struct {
	from     *version
	to       structure.Structure
	property string
}

// tradeOffs tries the smallest of the blocked structures for the other properties.
func (s *search) tradeOffs() []TradeOff {
	candidates := slices.Clone(s.notes.blocked)
	slices.SortStableFunc(candidates, func(a, b blocked) int { return slots(a.to) - slots(b.to) })
	var found []TradeOff
	for _, b := range candidates[:min(len(candidates), maxTradeOffTrials)] {
		if s.ctx.Err() != nil || slices.ContainsFunc(found, func(t TradeOff) bool { return t.Property == b.property }) {
			continue
		}
		if t, worthIt := s.tradeOff(b); worthIt {
			found = append(found, t)
		}
	}
	return found
}

func (s *search) tradeOff(b blocked) (TradeOff, bool) {
	without := *s
	without.Properties = slices.DeleteFunc(slices.Clone(s.Properties), func(name string) bool { return name == b.property })
	trying, stop := s.metered(s.ctx, s.meters.others)
	defer stop()
	without.trials = trials{}
	defer func() { without.trials.close() }()
	p := without.newProver(trying, b.from)
	if len(without.Properties) == 0 || p.failsFor(b.to, without.required()) != nil {
		return TradeOff{}, false
	}
	v, err := p.written(b.to)
	if err != nil {
		return TradeOff{}, false
	}
	v = without.withHints(v)
	c, err := s.judge.safety.Compare(s.ctx, v.Model.Program, s.best.Model.Program, gainEffort)
	if err != nil || c.Verdict == cost.Worse || c.Ratio*MinTradeOff > 1 {
		return TradeOff{}, false
	}
	return TradeOff{Property: b.property, Others: without.Properties, Alterations: s.notMade(v.alterations), Ratio: 1 / c.Ratio}, true
}

// InACopy returns what an intact recommendation would gain by the alterations that discard; nil if that is little.
func InACopy(ctx context.Context, from *Advice, options Options) *TradeOff {
	options.Intact, options.Only = false, kindsWith(nil, func(t reduction.Traits) bool { return t.Discards || needsNoSearch(t) })
	if len(proposals(ctx, from, options, discards)) == 0 {
		return nil
	}
	t := gainOf(ctx, from, options, worthACopy)
	if t != nil {
		if t.Alterations = slices.DeleteFunc(t.Alterations, func(a Alteration) bool { return !a.Discards }); len(t.Alterations) > 0 {
			return t
		}
	}
	return nil
}

// ForOneProperty returns the much smaller model that edits to statements give for one property alone, or
// nil. It tries the property for which most is proposed that is not proposed for all.
func ForOneProperty(ctx context.Context, from *Advice, options Options) *TradeOff {
	// Where Spin's search costs less than reading the model, no trial pays.
	tiny := from.Counted.Complete && from.Counted.States <= int64(max(trifling, readingStates*len(from.Result.Program.Edges())))
	if options.Only = kindsWith(options.Only, needsNoSearch); len(options.Properties) < 2 || from.DeadlocksSoon || tiny {
		return nil
	}
	looking, stop := budget.WithShare(ctx, 1, 2)
	defer stop()
	asked, common := options.Properties, proposals(looking, from, options, nil)
	var most map[proposal]bool
	var best []string
	trials := maxTradeOffTrials
	if from.Counted.Complete && from.Counted.States <= small {
		trials = 1
	}
	for _, name := range asked[:min(len(asked), trials)] {
		if options.Properties = Alone(from.Result.Program, name); containsAll(options.Properties, asked) {
			continue
		}
		own := proposals(looking, from, options, nil)
		if maps.DeleteFunc(own, func(p proposal, _ bool) bool { return common[p] }); len(own) > len(most) {
			most, best = own, options.Properties
		}
	}
	for _, other := range asked {
		if len(most) == 0 || ctx.Err() != nil {
			break
		}
		if slices.Contains(best, other) {
			continue
		}
		options.Properties = append(slices.Clone(best), other)
		both := proposals(ctx, from, options, nil)
		if !slices.ContainsFunc(slices.Collect(maps.Keys(most)), func(p proposal) bool { return !both[p] }) {
			continue
		}
		options.Properties = best
		t := gainOf(ctx, from, options, MinTradeOff)
		if t != nil {
			t.Property, t.AmongOthers = other, true
		}
		return t
	}
	return nil
}

// Alone returns the properties that a model for one of them has to keep: spin -run -ltl checks the assertions too.
func Alone(p *model.Program, name string) []string {
	if slices.ContainsFunc(p.Properties, func(q *model.Property) bool {
		return q.Name == name && (q.Kind == model.Formula || q.Kind == model.Claim)
	}) && name != "assertions" {
		return []string{"assertions", name}
	}
	return []string{name}
}

func needsNoSearch(t reduction.Traits) bool { return t.OfStatements && !t.Searches }

// proposal is an edit in a form that can be compared.
type proposal struct {
	file       *source.File
	start, end int
	text       string
}

// proposals returns the wanted edits (nil for all) that are found for a recommended model. That is far cheaper than to prove and weigh them.
func proposals(ctx context.Context, from *Advice, options Options, wanted func(reduction.Traits, reduction.Candidate) bool) map[proposal]bool {
	all := map[proposal]bool{}
	if from.Final == nil {
		return all
	}
	v := &version{Version: reduction.Version{Draft: from.Result, Model: from.Final, Keep: from.Kept}}
	s := &search{Options: options, original: v, best: v, rounds: 1}
	for _, r := range catalog.All() {
		if !s.allows(r.Traits().Kind) || ctx.Err() != nil {
			continue
		}
		for _, c := range r.Find(ctx, v.Version, s.setting()) {
			if wanted != nil && !wanted(r.Traits(), c) {
				continue
			}
			for _, e := range c.Edits {
				all[proposal{e.File, e.Start, e.End, e.New}] = true
			}
		}
	}
	return all
}

// gainOf returns a further step if it gains so much, or if the model is too large to tell.
func gainOf(ctx context.Context, from *Advice, options Options, least float64) *TradeOff {
	more := Further(ctx, from, options)
	if g := more.Gain; len(more.Alterations) == 0 || g.OnlyBytes || g.Ratio < least && (g.Ratio > 0 || from.Counted.Complete) {
		return nil
	}
	return &TradeOff{Others: options.Properties, Alterations: more.Alterations, Ratio: more.Gain.Ratio}
}

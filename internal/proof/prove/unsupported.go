package prove

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/quirk"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/structure"
	"github.com/chanopt/chanopt/internal/search/verify"
	"github.com/chanopt/chanopt/internal/text/source"
)

// liftingStates bounds a search that is to show a quirk of Spin harmless.
const liftingStates = 300_000

// Side is a property of a model under a structure, which is nil for the declared one.
type Side struct {
	Model     *Model
	Structure structure.Structure
	Property  *model.Property
	// Awaited are the sends whose receiver is known to be waiting already, so that it cannot be late.
	Awaited map[source.Span]bool
}

// Unsupported returns what keeps chanopt from following Spin on these properties of a model, whatever
// is made of it; or nil.
func Unsupported(ctx context.Context, m *Model, lossy bool, properties ...string) *Stop {
	if stop := m.Refusal(nil, m.Properties(properties)...); stop != nil {
		return stop
	}
	for _, property := range m.Properties(properties) {
		side := Side{Model: m, Property: property}
		for _, f := range m.Quirks().Under(nil, property) {
			// What Spin misses in a large model may yet be shown harmless in a smaller one.
			if r := side.search(ctx, lossy); r.Verdict != verify.Holds && (r.Err == nil || f.Effect != quirk.Misses) {
				return stopAt(f)
			}
		}
	}
	return nil
}

// Properties returns the properties of the model that have one of the names.
func (m *Model) Properties(names []string) []*model.Property {
	return slices.DeleteFunc(slices.Clone(m.Program.Properties), func(p *model.Property) bool { return !slices.Contains(names, p.Name) })
}

// Refusal returns a quirk of Spin that bars every proof about the model under a structure, or about one
// of the properties; or nil. The other quirks are left to Doubt.
func (m *Model) Refusal(s structure.Structure, properties ...*model.Property) *Stop {
	for _, f := range m.Quirks().Under(s, properties...) {
		if f.Effect != quirk.Misses && !f.Searched {
			return stopAt(f)
		}
	}
	return nil
}

// Doubt is given two sides that have one verdict by the language, and returns a quirk by which Spin may
// yet tell them apart, or nil.
func Doubt(ctx context.Context, lossy bool, initial, candidate Side) *Stop {
	return cmp.Or(initial.mayBeMisread(ctx, lossy), candidate.mayBeMisread(ctx, lossy), mayBeMissed(ctx, lossy, initial, candidate))
}

// mayBeMisread returns a quirk whose harm depends on values. A search that ends in Holds has met none.
func (s Side) mayBeMisread(ctx context.Context, lossy bool) *Stop {
	for _, f := range s.Model.Quirks().Under(s.Structure, s.Property) {
		if f.Searched && s.search(ctx, lossy).Verdict != verify.Holds {
			return stopAt(f)
		}
	}
	return nil
}

// mayBeMissed returns why Spin's reduction may miss an error. It cannot if the property holds in either side.
func mayBeMissed(ctx context.Context, lossy bool, sides ...Side) (stop *Stop) {
	for _, s := range sides {
		for _, f := range s.Model.Quirks().Under(s.Structure, s.Property) {
			if f.Effect == quirk.Misses && stop == nil && (f.Channel == nil || !s.Awaited[f.At]) {
				stop = stopAt(f)
			}
		}
		if claim, _ := s.Model.Claim(ctx, s.Property); stop == nil && claim != nil && !claim.StutterInvariant && s.Model.Quirks().Reorders {
			stop = &Stop{At: s.Property.Span, Cause: "the claim may count steps, so Spin's reduction may miss its violation in one model only"}
		}
	}
	lineage, name, verdict := sides[0].Model.Lineage, sides[0].Property.Name, verify.Unknown
	if stop == nil || lineage.spares(name) {
		return nil
	}
	for i := 0; verdict == verify.Unknown && i < len(sides); i++ {
		verdict = sides[i].search(ctx, lossy).Verdict
	}
	if lineage.lifts(name, verdict, stop) {
		return nil
	}
	return stop
}

// doubt is Doubt for a question that has been proved. Where the two models have one graph, and Spin sorts
// their statements alike, its searches are the same and miss the same.
func (c *comparison) doubt(ctx context.Context, q *question) *Stop {
	initial, candidate := Side{Model: c.Initial, Property: q.Of[0]}, Side{Model: c.Candidate, Structure: c.Structure, Property: q.Of[1]}
	alike := q.answer.Method == Fits && c.wiring != nil && (c.rendezvousOf(0) == nil) == (c.rendezvousOf(1) == nil) &&
		!c.Initial.Program.HasHints() && !c.Candidate.Program.HasHints()
	if alike || c.OnlyGains {
		return cmp.Or(initial.mayBeMisread(ctx, c.Lossy), candidate.mayBeMisread(ctx, c.Lossy))
	}
	return Doubt(ctx, c.Lossy, initial, candidate)
}

type searchKey struct {
	structure string
	property  *model.Property
	lossy     bool
}

func (s Side) search(ctx context.Context, lossy bool) verify.Result {
	if s.Structure == nil {
		s.Structure = s.Model.Survey.Machine.Options.Structure
	}
	key := searchKey{fmt.Sprint(s.Structure), s.Property, lossy}
	if known, is := s.Model.searches.Load(key); is {
		return known.(verify.Result)
	}
	short := s.options(lossy)
	short.Jobs, short.MaxStates = 1, liftingStates
	r := verify.Check(ctx, s.Model.Program, s.Property, short)
	if r = (verify.Result{Verdict: r.Verdict, Err: r.Err}); ctx.Err() == nil {
		s.Model.searches.Store(key, r)
	}
	return r
}

// options ask for all that Spin may report in its search for the property.
func (s Side) options(lossy bool) verify.Options {
	return verify.Options{
		Structure: s.Structure, Lossy: lossy, WithTrace: true,
		EmptyEnds: s.Property.Kind == model.Deadlock, WithAssertions: s.Property.Kind == model.Formula || s.Property.Kind == model.Claim,
	}
}

func stopAt(f quirk.Finding) *Stop {
	stop := &Stop{Cause: f.Reason, At: f.At}
	if f.Channel != nil {
		stop.Channels = []*model.Channel{f.Channel}
	}
	return stop
}

package advise

import (
	"context"
	"slices"
	"strings"

	"github.com/chanopt/chanopt/internal/engine/certify"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
)

// version is the model after some alterations. It does not change once it is proved.
type version struct {
	reduction.Version
	alterations []Alteration
	// answers are, by property, the weightiest of the proofs that lead here from the original.
	answers map[string]prove.Answer
	steps   []certify.Step // from the original
	// unstructured and structured are the ends of the last step that altered the structure.
	unstructured, structured *prove.Model
	droppedDoubtfulHints     bool
	// from is the version that it was proved against, and by is how. They are kept only while that may have to be repeated.
	from *version
	by   reduction.Prover
	// uncounted is set if an edit on the way to it may have added states, for all that is known.
	uncounted bool
	// ratio is how many times fewer states it is thought to have than the original; 0 if not known.
	ratio float64
}

func newVersion(ctx context.Context, draft *rewrite.Draft) (*version, error) {
	m, err := prove.NewModel(ctx, draft.Program)
	return &version{Version: reduction.Version{Draft: draft, Model: m}, ratio: 1}, err
}

// edited returns the version that the edits make, which is yet to be proved.
func (v *version) edited(ctx context.Context, edits []rewrite.Edit, made ...Alteration) (*version, error) {
	draft := v.Draft
	if len(edits) > 0 {
		var err error
		if draft, err = draft.Apply(edits); err != nil {
			return nil, err
		}
	}
	return v.redrafted(ctx, draft, made...)
}

func (v *version) redrafted(ctx context.Context, draft *rewrite.Draft, made ...Alteration) (_ *version, err error) {
	next := *v
	next.alterations = slices.Clone(v.alterations)
	for _, a := range made {
		next.alterations = append(slices.DeleteFunc(next.alterations, func(b Alteration) bool { return supersedes(a, b) }), a)
	}
	if next.Draft = draft; draft != v.Draft {
		if next.Model, err = prove.NewModel(ctx, draft.Program); err == nil {
			next.Model.Lineage = v.Model.Lineage
			next.Keep, err = v.keptIn(&next)
		}
	}
	return &next, err
}

func same(a, b Alteration) bool { return a.Kind == b.Kind && a.Summary == b.Summary }

// supersedes reports whether an earlier change of capacity is no longer worth telling.
func supersedes(a, earlier Alteration) bool {
	resizes := a.Kind == Shorten || a.Kind == Rendezvous
	return resizes && earlier.Kind == Shorten && slices.Equal(a.Channels, earlier.Channels)
}

// sortedAlterations goes by kind, but leaves a change of capacity after the sharing that it starts from.
func (v *version) sortedAlterations() (sorted []Alteration) {
	kinds := AllKinds()
	for _, a := range v.alterations {
		at := len(sorted)
		for at > 0 && slices.Index(kinds, sorted[at-1].Kind) > slices.Index(kinds, a.Kind) && !startsFrom(a, sorted[at-1]) {
			at--
		}
		sorted = slices.Insert(sorted, at, a)
	}
	return sorted
}

// startsFrom reports whether the capacity that an alteration changes may be one that an earlier has set.
func startsFrom(a, earlier Alteration) bool {
	declared := func(channel string) string { name, _, _ := strings.Cut(channel, "["); return name }
	return (a.Kind == Shorten || a.Kind == Rendezvous) && earlier.Kind == Share && slices.ContainsFunc(a.Channels, func(own string) bool {
		return slices.ContainsFunc(earlier.Channels, func(other string) bool { return declared(own) == declared(other) })
	})
}

// record adds the proofs of one more step. Preservation is transitive.
func (v *version) record(answers []prove.Answer) {
	merged := map[string]prove.Answer{}
	for _, a := range answers {
		weight := func(a prove.Answer) int {
			return slices.Index([]prove.Method{prove.Fits, prove.Edit, prove.Reorder, prove.Effect}, a.Method)
		}
		if earlier, known := v.answers[a.Property]; known {
			nodes := earlier.Nodes + a.Nodes
			if earlier.Method == prove.Edit && a.Method == prove.Edit && earlier.Reason != a.Reason {
				a.Reason = "each edit meets the conditions of its kind, on the model that the edits before it have made"
			} else if weight(earlier) > weight(a) || weight(earlier) == weight(a) && earlier.Nodes >= a.Nodes {
				a = earlier
			}
			a.Nodes = nodes
		}
		merged[a.Property] = a
	}
	v.answers = merged
}

func unchanged(properties []string) []prove.Answer {
	return reduction.Alike(properties, prove.Fits, "the model is left as it is")
}

func (s *search) answers() []prove.Answer {
	answers := unchanged(s.Properties)
	for i, name := range s.Properties {
		if a, proved := s.best.answers[name]; proved {
			if answers[i] = a; s.Hunt {
				answers[i].Result = prove.ViolationsAreReal
			}
		}
	}
	return answers
}

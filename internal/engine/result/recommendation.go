package result

import (
	"slices"

	"github.com/chanopt/chanopt/internal/engine"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
)

// Recommendation is advice, with what was asked.
type Recommendation struct {
	*Advice
	Model *engine.Model
	Asked Options
	// Output is where the text will be saved, if that is known.
	Output string

	// Text is made once, so that what Spin confirms is what is saved.
	Text func() ([]byte, error)
	// InPlace is set if the edits are for the model's own files.
	InPlace bool
	// Next is nil unless it was asked for.
	Next *NextStep
}

// Set is a model for each property.
type Set struct {
	// All is the model for all the properties, which none of them need use.
	All    *Recommendation
	Models []*Member
}

// Member is a model, and the properties to check on it. It may be proved for more.
type Member struct {
	*Recommendation
	For []string
}

// Alters reports whether the recommended model is another than the original.
func (r *Recommendation) Alters() bool { return len(r.Alterations) > 0 }

// Proved returns those of the properties asked for that have the same verdict in the recommended
// model; in a hunt, those whose violations in it are real.
func (r *Recommendation) Proved() []string {
	if !r.Alters() {
		return slices.Clone(r.Asked.Properties)
	}
	var names []string
	for _, a := range r.Answers {
		if a.Result == prove.Preserved || r.Asked.Hunt && a.Result == prove.ViolationsAreReal {
			names = append(names, a.Property)
		}
	}
	return names
}

// Unproved returns the model's properties that may have another verdict in the recommended one.
func (r *Recommendation) Unproved() []string {
	proved := r.Proved()
	return slices.DeleteFunc(r.Model.PropertyNames(), func(name string) bool {
		return !r.Alters() || slices.Contains(proved, name)
	})
}

// Patch returns the alterations as a diff of the model's own files; an empty one if there are none.
func (r *Recommendation) Patch() (rewrite.Patch, error) {
	changes, err := rewrite.InPlace(r.Result)
	return rewrite.NewPatch(changes), err
}

// NoReduceNotice is for a recommendation with FairNeedsNoReduce.
const NoReduceNotice = "With the new rendezvous, pan -f needs a verifier that is compiled with -DNOREDUCE."

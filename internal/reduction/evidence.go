package reduction

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/chanopt/chanopt/internal/check/certificate"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/proof/prove"
)

// Certifier is a Prover of edits to statements.
type Certifier interface {
	// Certify returns what the checker needs to follow the proof. It leaves the side conditions to the checker.
	Certify(ctx context.Context, before, after *prove.Model, s Setting) (certificate.Proof, error)
}

// Proof says that some evidence is for the properties of the setting.
func (s Setting) Proof(kind Kind, before *prove.Model, evidence *certificate.Edit) (p certificate.Proof, err error) {
	p = certificate.Proof{Kind: string(kind), Fair: s.Fair}
	for _, property := range before.Program.Properties {
		asked := len(s.Properties) == 0 || slices.Contains(s.Properties, property.Name) || property.Kind == model.Trace
		if asked && (property.Kind != model.Deadlock || !s.LosesDeadlocks) {
			p.Properties = append(p.Properties, property.Name)
		}
	}
	p.Evidence, err = json.Marshal(evidence)
	return p, err
}

// Number numbers the pairs that follow from the first ones, as a certificate lists them. For each, describe
// returns its entry, and the pairs that it leads to.
func Number[P comparable](e *certificate.Edit, first []P, describe func(P) (certificate.Pair, []P)) {
	var found []P
	numbers := map[P]int{}
	number := func(pairs []P) (all []int) {
		for _, p := range pairs {
			if _, known := numbers[p]; !known {
				numbers[p], found = len(found), append(found, p)
			}
			all = append(all, numbers[p])
		}
		return all
	}
	e.Starts = number(first)
	for i := 0; i < len(found); i++ {
		entry, next := describe(found[i])
		entry.Next = number(next)
		e.Pairs = append(e.Pairs, entry)
	}
}

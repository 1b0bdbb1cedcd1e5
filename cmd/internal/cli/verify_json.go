package cli

import (
	"github.com/chanopt/chanopt/internal/engine"
	"github.com/chanopt/chanopt/internal/search/verify"
)

type verificationJSON struct {
	File       string        `json:"file"`
	Properties []verdictJSON `json:"properties"`
	Warnings   []warningJSON `json:"warnings,omitempty"`
	Coverage   *worthJSON    `json:"coverage,omitempty"`
}

type verdictJSON struct {
	Name        string          `json:"name"`
	Verdict     verify.Verdict  `json:"verdict"`
	States      int64           `json:"states"`
	Transitions int64           `json:"transitions"`
	Bytes       int64           `json:"bytes"`
	Reason      string          `json:"reason,omitempty"`
	Unmerged    verify.Verdict  `json:"unmerged_verdict,omitempty"`
	Seed        uint64          `json:"seed,omitempty"`
	Omission    float64         `json:"omission_probability,omitempty"`
	Run         *runJSON        `json:"run,omitempty"`
	Assertions  *assertionsJSON `json:"assertions,omitempty"`
	Edits       []string        `json:"edits,omitempty"`
	Hunt        *coverage       `json:"hunt,omitempty"`
	Vacuous     string          `json:"vacuous,omitempty"`
	Trail       *trailJSON      `json:"trail,omitempty"`
	More        []violationJSON `json:"more_violations,omitempty"`
	MayBeMore   string          `json:"may_be_more,omitempty"`
	Store       *storeJSON      `json:"store,omitempty"`
}

type storeJSON struct {
	Levels int   `json:"levels"`
	Bytes  int64 `json:"disk_bytes"`
}

// assertionsJSON is about the runs that a property follows.
type assertionsJSON struct {
	Verdict verify.Verdict `json:"verdict"`
	Reason  string         `json:"reason"`
}

type warningJSON struct {
	Message string `json:"message"`
	placeJSON
}

func (v *verification) json() verificationJSON {
	j := verificationJSON{File: v.model.Name(), Coverage: v.worthJSON()}
	for i, r := range v.results {
		j.Properties = append(j.Properties, verdictJSON{
			Name: v.properties[i].Name, Verdict: r.Verdict, States: r.States, Transitions: r.Transitions, Bytes: r.Bytes, Reason: r.Reason,
			Unmerged: r.Unmerged, Seed: r.Seed, Omission: r.Omission, Edits: engine.Converted[string](r.Edited.Kinds), Hunt: coverageOf(r),
			Vacuous: v.vacuity(i), Store: (*storeJSON)(r.Stored),
		})
		v.addViolations(&j.Properties[i], i)
		if a := r.Assertion; a != nil {
			j.Properties[i].Assertions = &assertionsJSON{a.Verdict, a.Reason}
		}
	}
	for _, w := range v.warnings() {
		j.Warnings = append(j.Warnings, warningJSON{w.Reason, newPlaceJSON(w.Span)})
	}
	return j
}

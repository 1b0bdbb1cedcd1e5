package lint

import (
	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/analysis/quirk"
)

var caveatRule = &rule{
	id: "caveat", severity: Warning, needs: ofProgram, check: checkCaveat,
	summary: "Spin's verifier departs from the language",
	doc: "At this place Spin's verifier refuses to start, or does something other than what the text says. The message " +
		"says which. chanopt's verdicts may differ from Spin's here.",
	problem: `
active proctype p() { do :: skip od }`,
	cure: `
active proctype p() { bit b; do :: b = !b od }`,
}

func checkCaveat(p *pass) {
	survey := p.survey
	if survey == nil {
		var err error
		if survey, err = flow.NewSurvey(p.ctx, p.program); err != nil {
			return
		}
	}
	for _, f := range quirk.Of(survey).Under(nil, p.program.Properties...) {
		ofFormula := f.Property != nil && f.Property.Caveat != nil // an error of another rule
		if !f.Possible && !ofFormula && (f.Effect == quirk.Rejects || f.Effect == quirk.Misreads) {
			p.report(f.At, "%s", f.Reason)
		}
	}
}

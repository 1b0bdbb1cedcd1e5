package lint

import (
	"slices"
	"strings"

	"github.com/chanopt/chanopt/internal/analysis/dataflow"
	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/analysis/symmetry"
)

var nearSymmetryRule = &rule{
	id: "near-symmetry", severity: Hint, needs: ofProgram, check: checkNearSymmetry,
	summary: "One line tells processes apart that are otherwise alike",
	doc: "`chanopt verify` stores one of the states that differ only in which of some alike processes is which. Order or " +
		"arithmetic on their ids prevents that, and so does a particular id, such as a 0 that also stands for nobody.",
	problem: `
byte owner;
active [3] proctype p() {
	do
	:: atomic { owner == 255 -> owner = _pid }
	:: owner < _pid
	:: atomic { owner == _pid -> owner = 255 }
	od
}`,
	cure: `
byte owner;
active [3] proctype p() {
	do
	:: atomic { owner == 255 -> owner = _pid }
	:: owner != _pid
	:: atomic { owner == _pid -> owner = 255 }
	od
}`,
}

func checkNearSymmetry(p *pass) {
	survey := p.survey
	if survey == nil && slices.Contains(dataflow.Singletons(p.program), false) {
		survey, _ = flow.NewSurvey(p.ctx, p.program)
	}
	if survey == nil || !symmetry.HasAlikeProcesses(survey) {
		return
	}
	if flaw := symmetry.FindFlaw(p.ctx, symmetry.ForAssertions(survey)); flaw != nil {
		names := flaw.Class.Processes
		if len(names) > 4 {
			names = []string{names[0], "...", names[len(names)-1]}
		}
		p.report(flaw.At, "but for the %s on this line, %s would be alike, and `verify` could store fewer states", flaw.Why, strings.Join(names, ", "))
	}
}

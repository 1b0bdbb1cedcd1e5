package hints

import (
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/dataflow"
	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/analysis/imitate"
	"github.com/chanopt/chanopt/internal/analysis/quirk"
	compiled "github.com/chanopt/chanopt/internal/meaning/claim"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// facts are what the rules ask of the model as a whole.
type facts struct {
	blank     *machine.Runner
	stores    map[*model.Var]*model.Edge // one statement that changes each variable
	anyRandom bool                       // a ?? stands somewhere
	counting  *model.Property            // a checked claim that may count steps
	liveness  bool                       // a checked property may be violated by a cycle
	exposure  *quirk.Exposure
	unblocked map[*model.Location]bool
	hinted    *imitate.Locality // under the hints that are declared
	misread   *quirk.Finding    // what any hint at all would make Spin get wrong
}

func (j *Judge) findFacts() {
	j.facts = facts{
		blank: j.survey.NewRunner(machine.View{Unknowns: true}, true), stores: map[*model.Var]*model.Edge{},
		unblocked: j.survey.Unblocked(j.options.Structure), hinted: imitate.NewLocality(j.program, imitate.Declared(j.program), false),
		exposure: quirk.NewExposure(j.survey, j.eager, func(e *model.Edge) bool { return j.survey.MayMeet(e, model.Receive, j.options.Structure) }),
	}
	note := func(x *model.Expr) { j.anyRandom = j.anyRandom || x.Message != nil && x.Message.Random }
	j.program.Walk(note)
	for _, t := range j.program.Proctypes {
		for _, e := range slices.Concat(t.Unreachable, t.Edges) {
			e.Walk(note)
			j.anyRandom = j.anyRandom || e.Message != nil && e.Message.Random
			for _, target := range dataflow.Targets(e) {
				if e.From != nil {
					j.stores[target.Var] = e
				}
			}
		}
	}
	checked := slices.DeleteFunc(slices.Clone(j.program.Properties), func(p *model.Property) bool { return !j.checked(p) })
	for _, p := range checked {
		j.noteProperty(p)
	}
	j.uses = make([]flow.Traffic, len(j.buffer))
	for _, u := range j.survey.Traffic(checked...) {
		for _, number := range flow.Numbers(u.Channels) {
			j.uses[j.buffer[number]] = append(j.uses[j.buffer[number]], u)
		}
	}
	j.misread = quirk.AgainstHints(j.survey, j.options.Structure, checked...)
}

func (j *Judge) noteProperty(p *model.Property) {
	j.liveness = j.liveness || p.Kind != model.Deadlock && p.Kind != model.Assertions && p.Kind != model.Trace
	if imitate.MayCountSteps(p) {
		// The translation has a budget of its own, so it ends without a deadline.
		if c, err := compiled.Compile(context.Background(), p); err != nil || !c.StutterInvariant {
			j.counting = p
		}
	}
}

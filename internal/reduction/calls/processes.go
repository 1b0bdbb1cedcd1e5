package calls

import (
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/facts"
	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/analysis/imitate"
	"github.com/chanopt/chanopt/internal/analysis/quirk"
	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/search/verify"
	"github.com/chanopt/chanopt/internal/text/source"
)

// mostStates bounds the search that counts the calls.
const mostStates = 3_000_000

// checkUncounted makes sure that it cannot be seen that callees are gone, that others get other pids,
// or that they can die sooner. A process may still wait until it is the only one: that happens in
// either model once all the others have ended.
func (p *proof) checkUncounted() error {
	if c := (facts.OfOrder | facts.Provided | facts.RemoteVar | facts.RemoteLabel).In(p.program, p.shared.Properties()...); c != nil {
		return p.refuse(uncounted, c.At, "which process does a step can be seen through %s", c.Name)
	}
	locality := imitate.NewLocality(p.program, imitate.Declared(p.program), false)
	exposure := quirk.NewExposure(p.survey, locality, func(e *model.Edge) bool { return e.Action == model.Receive })
	at, found := exposure.Census(p.program.Proctypes...)
	var atoms []*model.Expr
	for _, property := range p.shared.Properties() {
		if !found {
			at, found = exposure.CensusIn(property)
		}
		property.Walk(func(e *model.Expr) { atoms = append(atoms, e) })
	}
	if found {
		return p.refuse(uncounted, at, "`%s` depends on which processes there are", at.Expanded())
	}
	if facts.SeesChannelLifetimes(p.survey, atoms) {
		return p.refuse(unnumbered, source.Span{}, "a local channel may be named after its process has ended, which could then die sooner")
	}
	return nil
}

// checkLimits shows that the original has room for all the processes and channels that any run starts,
// even if none dies. Up to its first lack of room, each run of the original is one of the edited model.
func (p *proof) checkLimits(ctx context.Context, after *prove.Model, m *matcher) error {
	const claim = 1
	room := machine.MaxProcesses - claim
	if p.waived == withinLimits || p.survey.Bounded() && len(p.survey.Instances) <= room {
		return nil
	}
	// The search counts the runs that are left, and the replies. Besides, each caller may be in a call.
	watch, started, channels := verify.Watch{Edges: m.replies}, 1, 0
	watch.Edges = append(watch.Edges, slices.DeleteFunc(after.Program.Edges(), func(e *model.Edge) bool { return e.Spawn == nil })...)
	room -= len(p.program.Startup)
	for _, in := range p.survey.Instances {
		if in.Many {
			channels = max(channels, len(in.Type.Channels))
		}
		if m.callers[in.Type] && in.Many {
			started = 2
		} else if m.callers[in.Type] {
			room--
		}
	}
	if channels > 0 {
		pending := len(slices.DeleteFunc(slices.Clone(p.survey.Instances), func(in *flow.Instance) bool { return !m.callers[in.Type] }))
		room = min(room, (machine.MaxChannels-len(p.survey.Layout.Channels))/channels-pending)
	}
	if watch.Times = room / started; room < 0 {
		return p.refuse(withinLimits, m.first, "the model may start more processes or channels than Spin allows")
	}
	for _, watch.WithClaim = range []bool{false, true} {
		if watch.WithClaim && !model.OpProcessCount.In(p.program) {
			break
		}
		seen, err := verify.Never(ctx, after.Program, watch, verify.Options{Lossy: p.setting.Lossy, MaxStates: mostStates})
		if seen != nil {
			return p.refuse(withinLimits, m.first, "finished processes may pile up until Spin reports too many, and that error would be lost")
		} else if err != nil {
			return p.refuse(withinLimits, m.first, "the calls could not be counted: %s", budget.Reason(err))
		}
	}
	return nil
}

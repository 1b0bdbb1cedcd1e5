// Package stubborn finds strong stubborn sets: the moves that may be held at a state, to be
// explored alone, because nothing that the other moves can bring about interferes with them.
//
// What a held move touches comes from running it. What the others may touch comes from the
// unfolded graphs of package flow, which may err only by touching too much.
package stubborn

import (
	"cmp"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/dataflow"
	"github.com/chanopt/chanopt/internal/analysis/facts"
	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/analysis/rules"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// Analysis computes stubborn sets for the states of one machine under one view. It builds its
// tables as states need them, and is not safe for concurrent use.
type Analysis struct {
	survey     *flow.Survey
	machine    *machine.Machine
	tracked    *machine.Tracked
	unfolding  *flow.Unfolding
	visibility *Visibility
	relevance  *dataflow.Relevance
	ignored    rules.Ignored
	anonymous  bool // deaths are disregarded

	room  func(bytes int64) bool
	bytes int64 // of the tables
	full  bool

	scratch *machine.Runner
	graphs  map[*machine.Layout]*flow.Graph
	scenes  map[*machine.Layout]*scene
	// patternGlobals are the globals that decide whether some receive matches.
	patternGlobals []machine.Range
	// remotelyRead are the proctypes into which the processes have remote references.
	remotelyRead map[*model.Proctype]bool
	choice       Choice
}

// Options configure an Analysis.
type Options struct {
	// View is that of the states. The machine must clear dead locals by the survey's Liveness.
	View       machine.View
	Visibility *Visibility
	// Relevance, if set, lets moves commute that conflict only over data which bears on no verdict.
	Relevance *dataflow.Relevance
	Ignored   rules.Ignored
	// UpToDeaths lets Independent disregard when processes die, where nothing can tell. Its sets
	// then keep every verdict, but not every state.
	UpToDeaths bool
	// Steady makes the answer of Independent depend on nothing but the state. It finds fewer sets.
	Steady bool
	// Room, if set, is told by how much the tables have grown, and says whether they may go on.
	Room func(bytes int64) bool
}

// New returns an analysis. The model must have none of facts.OfOrder.
func New(survey *flow.Survey, m *machine.Machine, options Options) *Analysis {
	if wider := survey.Under(m.Options.Structure); wider != survey {
		survey, options.Visibility = wider, options.Visibility.under(wider)
	}
	a := &Analysis{
		survey: survey, machine: m, tracked: options.View.Tracked, visibility: options.Visibility, ignored: options.Ignored,
		relevance: options.Relevance, room: options.Room, scratch: m.NewRunner(options.View),
	}
	a.forget()
	a.anonymous = options.UpToDeaths && facts.DeathsAreInvisible(survey, cmp.Or(a.visibility, &Visibility{}).Atoms)
	if a.unfolding = survey.Unfolding.With(trackedVars(m.Program, a.tracked)); options.Steady {
		a.unfolding = a.unfolding.Constants()
	}
	a.patternGlobals = patternGlobals(m.Program)
	a.remotelyRead = map[*model.Proctype]bool{}
	_, locals := m.Program.With().Remote()
	for v := range locals {
		a.remotelyRead[v.Owner] = true
	}
	return a
}

func trackedVars(p *model.Program, tracked *machine.Tracked) []bool {
	if tracked != nil {
		return tracked.Vars
	}
	return slices.Repeat([]bool{true}, len(p.Vars))
}

// patternGlobals covers what a sender reads when it asks whether a receiver waits.
func patternGlobals(p *model.Program) []machine.Range {
	ranges := []machine.Range{machine.One(machine.ProcessTable)}
	add := func(e *model.Expr) {
		if ranges = append(ranges, flow.GlobalSlots(e)...); (model.Remotes | model.Queries).Has(e) {
			ranges = append(ranges, everything)
		}
	}
	for _, t := range p.Proctypes {
		t.Provided.Walk(add)
		for _, e := range t.Edges {
			if e.Action == model.Receive {
				e.Message.Channel.Walk(add)
				for _, f := range e.Message.Fields {
					f.Value.Walk(add)
				}
			}
		}
	}
	return flow.Merge(ranges)
}

// everything is cut to the size of a layout before it is used.
var everything = machine.Range{First: 0, Last: 1 << 30}

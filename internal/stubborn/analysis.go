// Package stubborn finds strong stubborn sets: the moves that may be held at a state, to be
// explored alone, because nothing that the other moves can bring about interferes with them.
//
// What a held move touches comes from running it. What the others may touch comes from the
// unfolded graphs of package flow, which may err only by touching too much.
package stubborn

import (
	"github.com/chanopt/chanopt/internal/bitset"
	"github.com/chanopt/chanopt/internal/dataflow"
	"github.com/chanopt/chanopt/internal/flow"
	"github.com/chanopt/chanopt/internal/machine"
	"github.com/chanopt/chanopt/internal/model"
	"github.com/chanopt/chanopt/internal/rules"
	"github.com/chanopt/chanopt/internal/source"
)

// Analysis computes stubborn sets for the states of one machine under one view. It builds its
// tables as states need them, and is not safe for concurrent use.
type Analysis struct {
	survey    *flow.Survey
	machine   *machine.Machine
	tracked   *machine.Tracked
	unfolding *flow.Unfolding
	observer  *Observer
	relevance *dataflow.Relevance
	ignored   rules.Ignored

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
	View     machine.View
	Observer *Observer
	// Relevance, if set, lets moves commute that conflict only over data which bears on no verdict.
	Relevance *dataflow.Relevance
	Ignored   rules.Ignored
}

// New returns an analysis. The model must have passed Obstacle.
func New(survey *flow.Survey, m *machine.Machine, options Options) *Analysis {
	if wider := survey.Under(m.Options.Structure); wider != survey {
		survey, options.Observer = wider, options.Observer.under(wider)
	}
	a := &Analysis{
		survey: survey, machine: m, tracked: options.View.Tracked, observer: options.Observer, ignored: options.Ignored,
		relevance: options.Relevance,
		scratch:   m.NewRunner(options.View),
		graphs:    map[*machine.Layout]*flow.Graph{},
		scenes:    map[*machine.Layout]*scene{},
	}
	a.unfolding = survey.Unfolding.With(trackedVars(m.Program, a.tracked))
	a.patternGlobals = patternGlobals(m.Program)
	a.remotelyRead = map[*model.Proctype]bool{}
	for _, t := range m.Program.Proctypes {
		machine.WalkProctype(t, func(e *model.Expr) {
			if e.Op == model.OpRemoteVar {
				a.remotelyRead[e.Proctype] = true
			}
		})
	}
	return a
}

func trackedVars(p *model.Program, tracked *machine.Tracked) []bool {
	if tracked != nil {
		return tracked.Vars
	}
	all := make([]bool, len(p.Vars))
	for i := range all {
		all[i] = true
	}
	return all
}

// patternGlobals covers what a sender reads when it asks whether a receiver waits.
func patternGlobals(p *model.Program) []machine.Range {
	ranges := []machine.Range{machine.One(machine.ProcessTable)}
	add := func(e *model.Expr) {
		switch {
		case e.Op == model.OpVar && e.Var.Owner == nil:
			ranges = append(ranges, flow.StaticSlots(machine.GlobalSlot(e.Var), e.Var, e.Args))
		case e.Op == model.OpRemoteVar, e.Op == model.OpRemoteLabel, flow.Queried(e) != nil:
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

// Construct is a part of the language, and where a model uses it.
type Construct struct {
	Name string
	At   source.Span
}

// Obstacle returns a construct that makes the order of independent moves observable, by the
// processes or by the property, or nil. There is no stubborn set but the complete one then.
func Obstacle(p *model.Program, property *model.Property) *Construct {
	var found *Construct
	look := func(inProperty bool) func(*model.Expr) {
		return func(e *model.Expr) {
			name := orderObservers[e.Op]
			if e.Op == model.OpTimeout && inProperty {
				name = "timeout in a property"
			} else if e.Op == model.OpNonProgress && !inProperty {
				name = "np_ in a process"
			}
			if name != "" && found == nil {
				found = &Construct{name, e.Span}
			}
		}
	}
	for _, t := range p.Proctypes {
		machine.WalkProctype(t, look(false))
		if t.Deterministic && found == nil {
			found = &Construct{"D_proctype", t.Span}
		}
	}
	machine.WalkProperty(property, look(true))
	switch {
	case found != nil:
		return found
	case property.Kind == model.Trace:
		return &Construct{"a trace block", property.Span}
	case machine.FeaturesOf(p).Priorities:
		return &Construct{Name: "priorities"}
	}
	return nil
}

var orderObservers = map[model.Op]string{
	model.OpLast: "_last", model.OpEnabled: "enabled", model.OpPCValue: "pc_value", model.OpPriority: "priorities",
}

// scene is the analysis of one layout.
type scene struct {
	*Analysis
	layout    *machine.Layout
	visible   bitset.Set
	processes []*process
	futures   map[*model.Proctype]*action
}

// process is one live process in a scene, with its arcs resolved to the scene's slots.
type process struct {
	*machine.Process
	pid      int
	graph    *flow.Graph
	instance *flow.Instance // nil unless the survey knows which it is
	actions  []*action      // by arc ID, as far as needed
	death    *action
	outlooks []*outlook // by node ID, as far as needed
	waiting  [][]machine.Range
	marks    marks
}

func (a *Analysis) scene(l *machine.Layout) *scene {
	if s := a.scenes[l]; s != nil {
		return s
	}
	s := &scene{Analysis: a, layout: l, visible: a.observer.Slots(l), futures: map[*model.Proctype]*action{}}
	for pid := range l.Processes {
		p := &process{Process: &l.Processes[pid], pid: pid, graph: a.graph(l, pid)}
		p.waiting = make([][]machine.Range, len(p.Type.Locations))
		if a.survey.Exact() && pid < len(a.survey.Instances) {
			p.instance = a.survey.Instances[pid]
		}
		s.processes = append(s.processes, p)
	}
	a.scenes[l] = s
	return s
}

// graph returns the graph of a process, which all layouts that agree up to that process share.
func (a *Analysis) graph(l *machine.Layout, pid int) *flow.Graph {
	prefix := l.Prefix(pid + 1)
	if a.graphs[prefix] == nil {
		a.graphs[prefix] = a.unfolding.NewGraph(a.machine, l, pid)
	}
	return a.graphs[prefix]
}

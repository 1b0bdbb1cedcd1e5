package verify

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"github.com/chanopt/chanopt/internal/budget"
	"github.com/chanopt/chanopt/internal/dataflow"
	"github.com/chanopt/chanopt/internal/flow"
	"github.com/chanopt/chanopt/internal/machine"
	"github.com/chanopt/chanopt/internal/model"
)

// problem is one property of one model, ready to be searched. It is immutable once built.
type problem struct {
	property *model.Property
	options  Options
	monitor  *monitor        // nil unless an automaton reads the states
	block    *model.Property // the trace block, if it bears on the property
	machine  *machine.Machine
	view     machine.View
	ignored  []*model.Var // hidden variables that need not be stored
	plan     *plan        // nil if every move is explored
	// pace, if set, is called every few nodes, with the number stored so far.
	pace func(nodes int)
}

// newProblem returns an exact problem, which keeps all the data and all the moves.
func newProblem(ctx context.Context, p *model.Program, property *model.Property, o Options) (*problem, error) {
	watching, err := newMonitor(ctx, p, property)
	if err != nil {
		return nil, err
	}
	if o.Jobs <= 0 {
		o.Jobs = runtime.GOMAXPROCS(0)
	}
	o.Fair = o.Fair && watching != nil && watching.cycles
	counted := property.Kind == model.Formula || property.Kind == model.Claim || property.Kind == model.Progress
	return &problem{
		property: property, options: o, monitor: watching, block: blockFor(p, property),
		machine: machine.New(p, machine.Options{Structure: o.Structure, Lossy: o.Lossy, Claim: counted}),
	}, nil
}

// reduced returns the problem to search in place of an exact one. Its machine draws on the account.
// The only error is the context's.
func (p *problem) reduced(ctx context.Context, layouts *budget.Account) (*problem, error) {
	r, program, running := *p, p.machine.Program, p.machine.Options
	running.Room = func(bytes int64) bool { return ctx.Err() == nil && layouts.Reserve(bytes) == nil }
	if p.block == nil || p.block == p.property {
		r.view.Tracked = p.options.Slice
	}
	if p.options.NoReduce {
		r.machine, r.ignored = machine.New(program, running), p.needlessHidden(ctx)
		return &r, ctx.Err()
	}
	survey, err := flow.NewSurvey(ctx, program)
	if err != nil {
		return nil, err
	}
	running.Resets = survey.Liveness.Resets
	r.machine = machine.New(program, running)
	if r.view.Tracked == nil {
		r.view.Tracked = p.slice(survey.Buffers(p.options.Structure))
	}
	r.ignored = slices.DeleteFunc(slices.Clone(program.Globals), func(v *model.Var) bool {
		return !v.Hidden || ctx.Err() != nil || !p.scratch(v)
	})
	r.plan = r.choosePlan(survey)
	return &r, ctx.Err()
}

func (p *problem) slice(buffers dataflow.Buffers) *machine.Tracked {
	return dataflow.DependencesOf(p.machine.Program, buffers).Slice(cmp.Or(p.block, p.property))
}

// cycles reports whether a violation may be an infinite run.
func (p *problem) cycles() bool { return p.monitor != nil && p.monitor.cycles }

// violates reports whether a fault of the model fails the property.
func (p *problem) violates(f machine.Fault) bool {
	return f != machine.ReachedEmbeddedC && f != machine.NoRoom && (f.Fatal() || f != machine.NoFault && p.property.Kind == model.Assertions)
}

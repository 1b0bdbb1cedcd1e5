package verify

import (
	"context"
	"runtime"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/dataflow"
	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/analysis/symmetry"
	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/search/space"
	"github.com/chanopt/chanopt/internal/text/source"
)

// problem is one property of one model, ready to be searched. It is immutable once built.
type problem struct {
	property  *model.Property
	options   Options
	monitor   *monitor        // nil unless an automaton reads the states
	block     *model.Property // the trace block, if it bears on the property
	watch     *watch          // nil but for Never
	machine   *machine.Machine
	view      machine.View
	ignored   []*model.Var      // hidden variables that need not be stored
	unread    []int             // likewise, slots
	survey    *flow.Survey      // nil unless it is reduced
	forgotten *abstraction      // nil if no data are forgotten
	script    *script           // nil if every run counts
	plan      *plan             // nil if every move is explored
	group     *symmetry.Group   // nil if no state stands for another
	unsought  *symmetry.Setting // set if it would take long to look for one
	widens    *problem          // nil unless it is that one, with all that Spin might count besides
	memory    int64             // the limit of the budget
}

// newProblem returns an exact problem, which keeps all the data and all the moves.
func newProblem(ctx context.Context, p *model.Program, property *model.Property, o Options) (*problem, error) {
	watching, err := newMonitor(ctx, p, property)
	if err != nil {
		return nil, err
	}
	if watching != nil && watching.merges && o.Merge != Unmerged {
		return nil, source.Errorf(property.Span, "Spin may merge a printf or a constant assert of this claim into the step before it, "+
			"and so read other states than it says; remove the statement")
	}
	if o.Jobs <= 0 {
		o.Jobs = runtime.GOMAXPROCS(0)
	}
	o.Fair = o.Fair && watching != nil && watching.cycles
	counted := o.withClaim || property.Kind == model.Formula || property.Kind == model.Claim || property.Kind == model.Progress
	return &problem{
		property: property, options: o, monitor: watching, block: blockFor(p, property, o.WithTrace), memory: budget.Limit(ctx),
		machine: machine.New(p, machine.Options{Structure: o.Structure, Lossy: o.Lossy, Claim: counted, Strict: true}),
	}, nil
}

// reduced returns the problem to search in place of an exact one. Its machine draws on the account.
// The only error is the context's.
func (p *problem) reduced(ctx context.Context, layouts *budget.Account) (*problem, error) {
	r, program, running := *p, p.machine.Program, p.machine.Options
	running.Room = func(bytes int64) bool { return ctx.Err() == nil && layouts.Reserve(bytes) == nil }
	if p.options.NoReduce {
		running.PutBack = p.riskyReceives(nil)
		r.machine, r.ignored = machine.New(program, running), p.needlessHidden(ctx)
		return &r, budget.Err(ctx)
	}
	survey, err := flow.NewSurvey(ctx, program)
	if err != nil {
		return nil, err
	}
	r.survey = survey
	buffers := survey.Buffers(p.options.Structure)
	running.Resets, running.PutBack = survey.Liveness.Resets, p.riskyReceives(buffers)
	r.machine, r.view.Tracked = machine.New(program, running), p.slice(buffers)
	r.ignored = slices.DeleteFunc(slices.Clone(program.Globals), func(v *model.Var) bool {
		return !v.Hidden || ctx.Err() != nil || !p.scratch(v)
	})
	if r.plan = r.choosePlan(survey); p.block == nil {
		r.unread = unreadSlots(survey, p.property)
	}
	r.addSymmetry(ctx, survey)
	return &r, budget.Err(ctx)
}

// newSystem returns the System that a worker of the search explores.
func (p *problem) newSystem(s *search) space.System { return p.around(p.newExpander(), s) }

func (p *problem) around(x *expander, s *search) space.System {
	if x.Moves.Context = s.ctx; s.reduces {
		return x.watched(p.quotient(newReducer(x, s)))
	}
	return x.watched(p.quotient(x))
}

func (p *problem) slice(buffers dataflow.Buffers) *machine.Tracked {
	seen := []*model.Property{p.property}
	if p.block != nil {
		seen = append(seen, p.block)
	}
	if p.asserts() {
		seen = append(seen, &model.Property{Kind: model.Assertions})
	}
	return dataflow.DependencesOf(p.machine.Program, buffers).StrictSlice(seen...)
}

// asserts reports whether a failed assertion of a process is a violation.
func (p *problem) asserts() bool {
	return p.property.Kind == model.Assertions || p.options.WithAssertions
}

// traces reports whether a message that the trace block does not allow is a violation.
func (p *problem) traces() bool { return p.block == p.property || p.options.WithTrace }

// cycles reports whether a violation may be an infinite run.
func (p *problem) cycles() bool { return p.monitor != nil && p.monitor.cycles }

// violates reports whether a fault of the model fails the property.
func (p *problem) violates(f machine.Fault) bool {
	if f == machine.AssertionViolated || f == machine.FatalIndex || f == machine.FatalDivision {
		return p.asserts() || f != machine.AssertionViolated && p.property.Kind == model.Errors
	}
	return f.Fatal() && !f.Undefined()
}

package verify

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/dataflow"
	"github.com/chanopt/chanopt/internal/analysis/facts"
	"github.com/chanopt/chanopt/internal/analysis/flow"
	"github.com/chanopt/chanopt/internal/analysis/symmetry"
	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/search/space"
	"github.com/chanopt/chanopt/internal/search/stubborn"
)

// addSymmetry is called on a problem that has its other reductions.
func (p *problem) addSymmetry(ctx context.Context, survey *flow.Survey) {
	if p.options.asymmetric || p.block != nil || p.watch != nil || !symmetry.HasAlikeProcesses(survey) || len(p.carriedHidden()) > 0 {
		return
	}
	s := &symmetry.Setting{
		Survey: survey, Machine: p.machine.Options, View: p.view, Omitted: p.omitted(),
		Properties: []*model.Property{p.property}, Asserts: p.asserts(), Fair: p.asksForTurns(), Hopeful: !p.options.wary, Waived: p.options.waived,
	}
	m := p.monitor
	if m != nil {
		s.Conditions = slices.Concat(m.atoms, m.fallible)
	}
	// A death is a move, and takes the messages in the process's channels with it.
	s.DeathsUnseen = !p.wantsShortest() && (m == nil || !m.countsSteps) && facts.DeathsAreInvisible(survey, s.Conditions) &&
		(!p.options.EmptyEnds || len(survey.Layout.Channels) == len(survey.Program.Channels))
	if p.plan != nil {
		s.Assumed = func(l *machine.Layout, pid int, channel *model.Expr) []int {
			return stubborn.Assumed(survey, l, pid, channel)
		}
	}
	if g, done := symmetry.Glance(ctx, s); done {
		p.use(g)
	} else {
		p.unsought = s
	}
}

// briefSearch is the states that a search must outgrow before more than a glance is spent on symmetry.
const briefSearch = 1 << 15

// solveWithSymmetry is solve, but may first give the problem a group.
func (p *problem) solveWithSymmetry(ctx context.Context) outcome {
	if limit := p.options.MaxStates; p.options.Store != nil {
		p.seekSymmetry(ctx)
	} else if p.unsought != nil && (limit == 0 || limit > briefSearch) {
		brief := *p
		if brief.options.MaxStates = briefSearch; !p.wantsShortest() {
			if o := brief.solve(ctx); o.found != nil || !errors.Is(o.err, ErrMaxStates) {
				return o
			}
		}
		p.seekSymmetry(ctx)
	}
	return p.solve(ctx)
}

func (p *problem) seekSymmetry(ctx context.Context) {
	if p.unsought != nil {
		p.use(symmetry.Find(ctx, p.unsought))
	}
}

var errBlocked = errors.New("a send has blocked that the symmetry needs to go through")

// withLessSymmetry returns the problem to check instead, if an error comes of the symmetry. A run
// that was found without deaths may be none of the model, and a cycle may need too many rounds, or starve one
// process of a station. One that was taken for fair unseen is left to the search that follows.
func (p *problem) withLessSymmetry(reduced *problem, err error) *problem {
	again := *p
	again.options.fairOnly = true
	switch {
	case errors.Is(err, errBlocked):
		again.options.wary = true
	case errors.Is(err, errNoReplay) && reduced.group != nil && p.options.Fair == p.asksForTurns():
		again.options.asymmetric = true
	default:
		return nil
	}
	return &again
}

func (p *problem) use(g *symmetry.Group) {
	if p.group = g; g != nil && g.Immortal {
		running := p.machine.Options
		running.Immortal = true
		p.machine = machine.New(p.machine.Program, running)
	}
}

// omitted returns the slots that come back from the store as 0.
func (p *problem) omitted() (slots []int) {
	writers := dataflow.WritersOf(p.machine.Program)
	for _, v := range p.machine.Program.Globals {
		for slot := machine.GlobalSlot(v); slot < machine.GlobalSlot(v)+v.Size && !writers.Constant(v); slot++ {
			if _, unread := slices.BinarySearch(p.unread, slot); unread || slices.Contains(p.ignored, v) {
				slots = append(slots, slot)
			}
		}
	}
	slices.Sort(slots)
	return slots
}

// quotient wraps a System of the problem's model, if that has a symmetry.
func (p *problem) quotient(s space.System) space.System {
	if p.group == nil {
		return s
	}
	return space.NewQuotient(s, p.machine, p.newPacker(), p.group)
}

// longestLifted bounds the moves of a cycle that has to be repeated until the permutations cancel.
const longestLifted = 1 << 22

// lifter goes along a finding in the quotient, and along the run that it stands for in the whole
// System. A successor has the same number in both.
type lifter struct {
	*symmetry.Lifter
	x, y            *expander
	whole, quotient space.System // around x and y
	at, real        []byte
}

// lift returns the finding for the System without symmetry. The replay believes nothing of it.
func (p *problem) lift(ctx context.Context, f *finding) *finding {
	if p.group == nil {
		return f
	}
	l := &lifter{Lifter: p.group.NewLifter(), x: p.withoutGroup().newExpander(), y: p.newExpander()}
	l.whole, l.quotient = l.x.watched(l.x), l.y.watched(p.quotient(l.y))
	if l.at = l.quotient.First(); l.at == nil {
		return f
	}
	l.real = l.at
	lifted := &finding{path: []digest{digestOf(l.real)}}
	along := newPlaces(len(f.path), func(i int) digest { return f.path[i] })
	for at := along.last(digestOf(l.at)); at < len(f.path)-1 && l.goesOn(); {
		var best int
		if at, best = along.furthest(l.y.Found(), at); best < 0 || ctx.Err() != nil {
			return nil
		}
		l.take(best)
		lifted.path = append(lifted.path, digestOf(l.real))
	}
	home := l.real
	for i := 0; len(f.cycle) > 0 && l.goesOn(); i = (i + 1) % len(f.cycle) {
		before := l.real
		l.take(int(f.cycle[i].choice))
		expandAll(l.whole, before)
		choice := 0
		for choice < l.x.Len() && !bytes.Equal(l.x.Key(choice), l.real) {
			choice++
		}
		if choice == l.x.Len() || len(lifted.cycle) == longestLifted || ctx.Err() != nil {
			return nil
		}
		if lifted.cycle = append(lifted.cycle, hop{digestOf(l.real), int32(choice)}); i == len(f.cycle)-1 && bytes.Equal(l.real, home) {
			return lifted
		}
	}
	for _, h := range lifted.cycle {
		lifted.path = append(lifted.path, h.to)
	}
	if expandAll(l.whole, l.real); l.x.Violation == nil {
		return nil
	}
	return &finding{path: lifted.path, violation: l.x.Violation}
}

func (p *problem) withoutGroup() *problem {
	whole := *p
	whole.group = nil
	return &whole
}

// goesOn expands the node of the quotient, and reports whether it is no violation.
func (l *lifter) goesOn() bool {
	expandAll(l.quotient, l.at)
	return l.y.Violation == nil
}

func (l *lifter) take(successor int) {
	expandAll(l.whole, l.at)
	l.at, l.real = slices.Clone(l.y.Key(successor)), slices.Clone(l.x.Key(successor))
	if state, rest := l.x.Packer.Unpack(l.real); l.Covers(l.x.machine.Layout(state), state) {
		l.real = append(l.x.Packer.Pack(nil, l.Follow(state)), rest...)
	}
}

// bury takes the deaths that a guide has left out, before what has to wait for them. Nothing sees them.
func (r *replayer) bury() {
	for r.guide.machine.Options.Immortal && r.going() && !r.failure.Fault.Fatal() && r.Runner.AtRest() {
		youngest := len(r.Runner.Layout().Processes) - 1
		if youngest < 0 || r.Runner.Location(youngest) != r.Runner.Layout().Processes[youngest].Type.Final {
			return
		}
		r.make(r.Runner.StepsOf(nil, youngest, false))
	}
}

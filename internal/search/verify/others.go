package verify

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/chanopt/chanopt/internal/meaning/machine"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/moves"
	"github.com/chanopt/chanopt/internal/search/trail"
	"github.com/chanopt/chanopt/internal/text/source"
)

const invalidEnd = "invalid end state"

// excuser is a rider that lets a search pass over a violation: a failure, at which the run then stops, or with no
// failure a deadlock. A search that has one can only say Fails.
type excuser interface {
	excuses(r *machine.Runner, f machine.Failure, steps []machine.Step) bool
}

func (x *expander) excused(f machine.Failure, steps []machine.Step) bool {
	e, is := x.options.rider.(excuser)
	return is && e.excuses(x.Runner, f, steps)
}

// Others looks for up to so many more violations, each with a cause of its own: another place that fails,
// other statements at which a deadlock waits, or else a run that does without a statement which each
// earlier one ends with or repeats. The reason is set if the search for one more has no answer.
func Others(ctx context.Context, p *model.Program, property *model.Property, o Options, first Result, most int) (others []Result, reason string) {
	known := &causes{barred: map[source.Span]bool{}}
	o.rider, o.asymmetric, o.Merge = known, true, Merged
	for last := first; len(others) < most; others = append(others, last) {
		culprits := known.add(last)
		last = Result{Verdict: Holds}
		for _, culprit := range culprits {
			known.barred[culprit] = true
			r := Check(ctx, p, property, o)
			if r.Verdict != Holds {
				last = r
			}
			if r.Verdict == Fails || r.Err != nil {
				break
			}
			delete(known.barred, culprit)
		}
		switch last.Verdict {
		case Holds:
			return others, ""
		case Unknown:
			return others, last.Reason
		}
	}
	return others, ""
}

// causes are those of the violations that have been found. As a rider it keeps runs from the barred statements.
type causes struct {
	barred    map[source.Span]bool
	failures  []source.Span
	deadlocks []map[source.Span]bool
}

// add notes the cause of a violation. It returns the statements, of which the next must do without one;
// a zero span stands for none.
func (c *causes) add(r Result) (culprits []source.Span) {
	steps, cycle := r.Trail.Statements(0)
	steps = slices.DeleteFunc(steps[max(cycle, 0)%max(len(steps), 1):], func(s trail.Step) bool { return s.Kind != machine.Statement })
	failed := r.At != nil && slices.ContainsFunc(steps, func(s trail.Step) bool { return s.Failure.At != nil && *s.Failure.At == *r.At })
	switch {
	case failed:
		c.failures = append(c.failures, *r.At)
		return []source.Span{{}}
	case strings.HasPrefix(r.Reason, invalidEnd):
		waits := map[source.Span]bool{}
		for _, at := range r.Trail.End {
			if !at.ValidEnd {
				waits[at.Span] = true
			}
		}
		if !slices.ContainsFunc(c.deadlocks, func(other map[source.Span]bool) bool { return maps.Equal(other, waits) }) {
			c.deadlocks = append(c.deadlocks, waits)
			return []source.Span{{}}
		}
	}
	// From the end, and of a finite run only as far as the last statement that has an effect.
	for _, s := range slices.Backward(steps) {
		if !slices.Contains(culprits, s.Span) {
			culprits = append(culprits, s.Span)
		}
		if cycle == trail.NoCycle && (len(s.Changes) > 0 || s.Message != nil) {
			slices.Reverse(culprits)
			break
		}
	}
	return culprits
}

func (c *causes) excuses(r *machine.Runner, f machine.Failure, _ []machine.Step) bool {
	if f.At != nil {
		return slices.Contains(c.failures, *f.At)
	}
	waits := map[source.Span]bool{}
	for pid := range r.Layout().Processes {
		if at := r.Location(pid); !at.End && len(at.Edges) > 0 {
			waits[at.Edges[0].Span] = true
		}
	}
	return slices.ContainsFunc(c.deadlocks, func(known map[source.Span]bool) bool { return maps.Equal(known, waits) })
}

func (*causes) counters() int { return 0 }

func (c *causes) ride(_ *expander, m *moves.Move, _ []int) bool {
	return !slices.ContainsFunc(m.Steps, func(s machine.Step) bool { return s.Edge != nil && c.barred[s.Edge.Span] && !s.Edge.Span.IsZero() })
}

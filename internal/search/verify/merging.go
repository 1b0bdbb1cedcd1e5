package verify

import (
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/analysis/facts"
	"github.com/chanopt/chanopt/internal/analysis/imitate"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/meaning/structure"
)

// seesLocalSteps reports whether anything can tell that a process has yet to take a step that
// touches only its own variables and cannot block.
func (p *problem) seesLocalSteps() bool {
	program, under := p.machine.Program, p.options.Structure
	sends := func(e *model.Edge) bool { return e.Action == model.Send }
	return p.options.Fair || p.monitor != nil && p.monitor.countsSteps || (facts.OfLocalSteps|facts.RemoteVar).In(program, p.property) != nil ||
		imitate.HasRendezvous(program, under) && facts.AsksForReceiver(program, sends) || MergingShowsAtLabels(program, p.property, under)
}

// MergingShowsAtLabels reports whether Spin merges a statement that takes its process to a label
// which the property or a process looks at. That hides a state in which the process is not there yet.
func MergingShowsAtLabels(p *model.Program, property *model.Property, under structure.Structure) bool {
	named, _ := p.With(property).Remote()
	readsProgress := model.OpNonProgress.In(p.With(property))
	if len(named) == 0 && !readsProgress && property.Kind != model.Progress {
		return false
	}
	for i, merged := range imitate.MergedUnder(p, under).Proctypes {
		merges := func(e *model.Edge) bool { return merged.Edges[e.ID].Control != e.Control }
		for _, e := range p.Proctypes[i].Edges {
			if !merges(e) {
				continue
			}
			last := e.To.Edges[0]
			if named[last.To] || last.To.Progress && readsProgress {
				return true
			}
			// A search for cycles without progress sees nothing else, so it misses the hidden
			// state only between two progress labels.
			if property.Kind != model.Progress || !e.From.Progress {
				continue
			}
			for merges(last) {
				last = last.To.Edges[0]
			}
			if last.To.Progress {
				return true
			}
		}
	}
	return false
}

// merges reports whether to search with merged statements: as the options say where that may
// change the verdict, and elsewhere for the states that it saves.
func (p *problem) merges() bool {
	if p.seesLocalSteps() {
		return p.options.Merge != Unmerged
	}
	return !p.options.NoReduce && !p.wantsShortest()
}

// merged returns the problem as Spin's default verifier has it, which is p if nothing is merged.
func (p *problem) merged(ctx context.Context) (*problem, error) {
	written := p.machine.Program
	program := imitate.MergedUnder(written, p.options.Structure)
	if program == written {
		return p, nil
	}
	property := p.property
	if i := slices.Index(written.Properties, property); i >= 0 {
		property = program.Properties[i]
	} else if property.Formula != nil || property.Body != nil {
		return p, nil // it points into the program as written
	}
	o := p.options
	o.merged = true
	return newProblem(ctx, program, property, o)
}

// compare adds the verdict without merging, if that comes at a like cost. An unreduced search
// takes its counts from there, so that they are those of a plain interpreter.
func (r *Result) compare(ctx context.Context, written *problem) {
	bounded := *written
	if o := &bounded.options; !o.NoReduce && o.MaxStates == 0 {
		o.MaxStates = 100_000 + 8*r.States
	}
	other := bounded.check(ctx)
	if other.Verdict != Unknown && other.Verdict != r.Verdict {
		r.Unmerged = other.Verdict
	}
	if other.Verdict != Unknown && written.options.NoReduce {
		r.States, r.Transitions, r.Bytes, r.Stored = other.States, other.Transitions, other.Bytes, other.Stored
	}
}

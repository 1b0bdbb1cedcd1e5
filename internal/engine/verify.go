package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/chanopt/chanopt/internal/analysis/hints"
	"github.com/chanopt/chanopt/internal/analysis/quirk"
	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/search/verify"
	"github.com/chanopt/chanopt/internal/text/source"
)

// Verified is the answer of verify for one property.
type Verified struct {
	verify.Result
	// Assertion is set if the property holds, but Spin's search for it meets a failed assertion of a
	// process, or if that is not settled. It says which, and where.
	Assertion *verify.Result
	// Edited is the model that was searched, if it has Kinds. A violation is of the user's own all the same.
	Edited Edited
}

// Verify returns an answer for each property, which is unknown wherever Spin's may be another.
func (m *Model) Verify(ctx context.Context, properties []*model.Property, o verify.Options, edit Editor) []Verified {
	o.WithTrace, o.Hunt = true, true
	answers := make([]Verified, len(properties))
	analysed, err := m.Analysed(ctx)
	if err != nil {
		for i := range answers {
			answers[i].Result = verify.Result{Verdict: verify.Unknown, Reason: budget.Reason(err), Err: err}
		}
		return answers
	}
	clean := !slices.ContainsFunc(m.Program().Proctypes, func(t *model.Proctype) bool {
		return slices.ContainsFunc(t.Edges, func(e *model.Edge) bool { return e.Action == model.Assert })
	})
	for i, r := range m.search(ctx, properties, o, edit) {
		if r.Verdict != verify.Unknown {
			if doubt := doubtOf(analysed, properties[i], r.Result, o); doubt != "" {
				if r.Verdict == verify.Fails {
					doubt += ". As written, the model fails: " + r.Reason
				}
				r.Result = verify.Result{Verdict: verify.Unknown, Reason: doubt, States: r.States, Transitions: r.Transitions, Bytes: r.Bytes}
			}
		}
		answers[i] = r
		clean = clean || properties[i].Kind == model.Assertions && r.Verdict == verify.Holds
	}
	for i, p := range properties {
		if !clean && answers[i].Verdict == verify.Holds && p.NeedsCycleSearch() {
			answers[i].Assertion = assertionUnder(ctx, cmp.Or(answers[i].Edited.Program, m.Program()), p.Name, answers[i].States, answers[i].Edited.options(o))
		}
	}
	return answers
}

// doubtOf returns why Spin may not come to a verdict that the search has reached, or "".
func doubtOf(m *prove.Model, p *model.Property, r verify.Result, o verify.Options) string {
	for _, f := range m.Quirks().Under(nil, p) {
		// A search that takes two states for one still makes only real runs, though it may close a false cycle.
		spared := f.Conflates && r.Verdict == verify.Holds && !p.NeedsCycleSearch()
		if f.Effect == quirk.Misreads && !f.Searched && !spared && (r.Verdict == verify.Holds || !passesBy(m.Program, r, f.At)) {
			return fmt.Sprintf("%v: %s", f.At.Position(), f.Reason)
		}
	}
	if r.Verdict != verify.Holds || o.NoReduce || !hasHints(m.Program) { // pan checks hints only when it reduces
		return ""
	}
	for _, h := range hints.Check(m.Survey, hints.Options{Properties: []string{p.Name}, Fair: o.Fair, Lossy: o.Lossy}) {
		if h.Kind == hints.Wrong || h.Kind == hints.Unproved && h.Rule != hints.NoStepCount {
			return fmt.Sprintf("%v: no violation is found, but Spin stops with an error if this xr or xs is wrong: %s; remove it, or pass --no-reduce", h.Hint.Span.Position(), h.Reason)
		}
	}
	return ""
}

// passesBy reports whether a place is in a statement of a process, at which the violation never stands.
func passesBy(p *model.Program, violation verify.Result, place source.Span) bool {
	at := place.Position()
	onLine := func(e *model.Edge) bool {
		first, last := e.Span.Position(), e.Span.Last().Position()
		return first.File == at.File && first.Line <= at.Line && at.Line <= last.Line
	}
	return !slices.ContainsFunc(violation.Visited, onLine) &&
		slices.ContainsFunc(p.Proctypes, func(t *model.Proctype) bool { return slices.ContainsFunc(t.Edges, onLine) })
}

// assertionUnder looks for a failed assertion on the runs that a property follows, at a cost like
// that of the property's own search, which leaves out the data of assertions. It returns nil if there is none.
func assertionUnder(ctx context.Context, p *model.Program, property string, states int64, o verify.Options) *verify.Result {
	o.WithAssertions, o.Merge, o.MaxStates = true, verify.Merged, 1_000_000+8*states
	r := verify.Check(ctx, p, named(p, property), o)
	if r.Verdict == verify.Holds {
		return nil
	}
	return &verify.Result{Verdict: r.Verdict, Reason: r.Reason}
}

// search gives each property a short turn first, so that a hard one does not keep the easy ones from an answer.
func (m *Model) search(ctx context.Context, properties []*model.Property, o verify.Options, edit Editor) []Verified {
	results := make([]Verified, len(properties))
	deadline, limited := ctx.Deadline()
	turn := min(time.Second, time.Until(deadline)/time.Duration(4*len(properties)))
	var postponed []int
	for i, p := range properties {
		if !limited || i == len(properties)-1 && postponed == nil {
			results[i] = m.check(ctx, p, o, edit)
			continue
		}
		short, cancel := context.WithTimeout(ctx, turn)
		results[i] = m.check(short, p, o, nil)
		if cancel(); errors.Is(results[i].Err, context.DeadlineExceeded) {
			postponed = append(postponed, i)
		}
	}
	for _, i := range postponed {
		states := results[i].States
		if results[i] = m.check(ctx, properties[i], o, edit); results[i].Err != nil {
			results[i].States = max(results[i].States, states)
		}
	}
	return results
}

// BadHints returns the xr and xs that are wrong or unsafe; none if the context ends first.
func (m *Model) BadHints(ctx context.Context, o hints.Options) []hints.Problem {
	if !hasHints(m.Program()) {
		return nil
	}
	analysed, err := m.Analysed(ctx)
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(hints.Check(analysed.Survey, o), func(p hints.Problem) bool { return p.Kind == hints.Unproved })
}

func hasHints(p *model.Program) bool {
	return slices.ContainsFunc(p.Proctypes, func(t *model.Proctype) bool { return len(t.Hints) > 0 })
}

// Refusals returns why Spin gives no verdict on these properties of the model; none if the context ends first.
func (m *Model) Refusals(ctx context.Context, properties []*model.Property) []quirk.Finding {
	analysed, err := m.Analysed(ctx)
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(analysed.Quirks().Under(nil, properties...), func(f quirk.Finding) bool { return f.Effect != quirk.Rejects })
}

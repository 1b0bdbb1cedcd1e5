package engine

import (
	"context"
	"slices"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/search/trail"
	"github.com/chanopt/chanopt/internal/search/trailfile"
	"github.com/chanopt/chanopt/internal/search/verify"
)

// Replayed is a run that a trail of Spin has led to.
type Replayed struct {
	// Result fails if the run violates the Property. Otherwise it is unknown, and may have the run all the same.
	verify.Result
	Property *model.Property
	// Also are the other properties that it violates.
	Also []*model.Property
	// EmptyEnds says that it is a violation only to pan -q.
	EmptyEnds bool
	// ForeignClaim says that Spin searched with a claim which the model does not have.
	ForeignClaim bool
	// Searched says that the run was found by a search of its own, as none was found along the trail.
	Searched bool
}

// Replay follows a trail of Spin, and says which of the properties it violates. An error is a *trailfile.Error, or the budget's.
func (m *Model) Replay(ctx context.Context, text string, properties []*model.Property, lossy bool) (Replayed, error) {
	t, err := trailfile.Read(ctx, m.Program(), text, lossy)
	if err != nil {
		return Replayed{}, err
	}
	// Spin has looked for the violations of its claim, and with no claim for those of no formula.
	rank := func(p *model.Property) int {
		switch claims := p.NeedsCycleSearch() && p.Kind != model.Acceptance; {
		case p == t.Claim:
			return 0
		case claims == t.HasClaim && p.NeedsCycleSearch() == (t.Cycle != trail.NoCycle):
			return 1
		case claims == t.HasClaim:
			return 2
		}
		return 3
	}
	properties = slices.SortedStableFunc(slices.Values(properties), func(a, b *model.Property) int { return rank(a) - rank(b) })
	r := Replayed{ForeignClaim: t.HasClaim && t.Claim == nil}
	var violated []*model.Property
	for _, r.EmptyEnds = range []bool{false, true} {
		if violated, r.Result = verify.Judge(ctx, properties, &t.Run, verify.Options{EmptyEnds: r.EmptyEnds}); violated != nil {
			r.Property, r.Also = violated[0], violated[1:]
			break
		}
	}
	ends := func(p *model.Property) bool { return p.Kind == model.Deadlock || p.Kind == model.Trace }
	if t.Leftover != nil && r.Err == nil && !slices.ContainsFunc(violated, ends) {
		return Replayed{}, t.Leftover
	}
	return r, r.Err
}

// Lift returns a run of the model with the violation that a trail has shown in a smaller one. It trusts
// nothing of that model. The error says that the model lacks the property.
func (m *Model) Lift(ctx context.Context, small *Model, r Replayed, o verify.Options, edit Editor) (Replayed, error) {
	own, err := m.Select([]string{r.Property.Name})
	if err != nil {
		return Replayed{}, err
	}
	o.WithTrace, o.EmptyEnds = own[0].Kind == model.Trace, r.EmptyEnds
	lifted := Replayed{Result: verify.Follow(ctx, m.Program(), own[0], o, small.Program(), r.Run), Property: own[0]}
	if lifted.Verdict != verify.Fails && ctx.Err() == nil {
		lifted.Result, lifted.Searched = m.Verify(ctx, own, o, edit)[0].Result, true
	}
	return lifted, nil
}

// MoreViolations returns up to so many that differ in their cause from the first and from each other.
// The reason is set if there may be more, and the search for them has no answer.
func (m *Model) MoreViolations(ctx context.Context, p *model.Property, first verify.Result, o verify.Options, most int) (more []verify.Result, reason string) {
	analysed, err := m.Analysed(ctx)
	if err != nil {
		return nil, budget.Reason(err)
	}
	o.WithTrace = true
	more, reason = verify.Others(ctx, m.Program(), p, o, first, most)
	return slices.DeleteFunc(more, func(r verify.Result) bool {
		doubt := doubtOf(analysed, p, r, o)
		if doubt != "" {
			reason = doubt
		}
		return doubt != ""
	}), reason
}

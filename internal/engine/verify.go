package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/chanopt/chanopt/internal/hints"
	"github.com/chanopt/chanopt/internal/model"
	"github.com/chanopt/chanopt/internal/verify"
)

// Verify returns a result for each property. Each has a short turn first, so that a hard one does
// not keep the easy ones from an answer.
func (m *Model) Verify(ctx context.Context, properties []*model.Property, o verify.Options) []verify.Result {
	results := make([]verify.Result, len(properties))
	deadline, limited := ctx.Deadline()
	turn := min(time.Second, time.Until(deadline)/time.Duration(4*len(properties)))
	var postponed []int
	for i, p := range properties {
		if !limited || i == len(properties)-1 && postponed == nil {
			results[i] = verify.Check(ctx, m.Program(), p, o)
			continue
		}
		short, cancel := context.WithTimeout(ctx, turn)
		results[i] = verify.Check(short, m.Program(), p, o)
		if cancel(); errors.Is(results[i].Err, context.DeadlineExceeded) {
			postponed = append(postponed, i)
		}
	}
	for _, i := range postponed {
		states := results[i].States
		if results[i] = verify.Check(ctx, m.Program(), properties[i], o); results[i].Err != nil {
			results[i].States = max(results[i].States, states)
		}
	}
	return results
}

// BadHints returns the xr and xs that are wrong or unsafe; none if the context ends first.
func (m *Model) BadHints(ctx context.Context, o hints.Options) []hints.Problem {
	if !slices.ContainsFunc(m.Program().Proctypes, func(t *model.Proctype) bool { return len(t.Hints) > 0 }) {
		return nil
	}
	analysed, err := m.Analysed(ctx)
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(hints.Check(analysed.Survey, o), func(p hints.Problem) bool { return p.Kind == hints.Unproved })
}

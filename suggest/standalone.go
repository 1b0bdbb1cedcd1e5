package suggest

import (
	"context"
	"slices"
	"time"

	"github.com/chanopt/chanopt/internal/analysis/hints"
	"github.com/chanopt/chanopt/internal/analysis/imitate"
	"github.com/chanopt/chanopt/internal/meaning/model"
	"github.com/chanopt/chanopt/internal/proof/prove"
	"github.com/chanopt/chanopt/internal/reduction/rewrite"
)

// pruningTime is for taking out claims, which must also work once the search's budget is spent.
// When it runs out, the claims that are left stay, and that is always right.
func pruningTime(search context.Context) time.Duration {
	const least, most = 500 * time.Millisecond, 3 * time.Second
	if deadline, limited := search.Deadline(); limited {
		return min(max(time.Until(deadline), least), most)
	}
	return most
}

// standalone writes the recommendation without as many of its unproved claims as can go.
func (r writer) standalone(ctx context.Context) ([]byte, error) {
	var claims []string
	for _, p := range r.Result.Program.Properties {
		if (p.Kind == model.Formula || p.Kind == model.Claim) && slices.Contains(r.Unproved(), p.Name) {
			claims = append(claims, p.Name)
		}
	}
	if text := r.without(ctx, claims, nil); text != nil {
		return text, nil
	}
	var best []byte
	var gone []string
	for _, name := range claims {
		more := append(slices.Clone(gone), name)
		staying := slices.DeleteFunc(slices.Clone(claims), func(name string) bool { return slices.Contains(more, name) })
		if text := r.without(ctx, more, staying); text != nil {
			best, gone = text, more
		}
	}
	if best != nil {
		return best, nil
	}
	whole, err := rewrite.Standalone(r.Result, r.header(claims))
	if err != nil {
		return nil, err
	}
	return whole.Bytes(), nil
}

// without returns the file without some claims, or nil if the proofs may not hold of it. They were
// made with every claim present, so all that Spin derives from the claims is judged again on this text.
func (r writer) without(ctx context.Context, gone, staying []string) []byte {
	if len(gone) == 0 || ctx.Err() != nil {
		return nil
	}
	alone, err := rewrite.Standalone(r.Result, r.header(staying), gone...)
	if err != nil || imitate.Steers(r.Result.Program, alone.Program) {
		return nil
	}
	m, err := prove.NewModel(ctx, alone.Program)
	if err != nil {
		return nil
	}
	proved := append(r.Proved(), "deadlock")
	if prove.Unsupported(ctx, m, r.Asked.Lossy, proved...) != nil || len(hints.Check(m.Survey, hints.Options{Properties: proved, Fair: r.Asked.Fairness != prove.UnfairOnly, Lossy: r.Asked.Lossy})) > 0 {
		return nil
	}
	return alone.Bytes()
}

package suggest

import (
	"context"
	"errors"

	"github.com/chanopt/chanopt/internal/engine"
	"github.com/chanopt/chanopt/internal/engine/result"
	"github.com/chanopt/chanopt/internal/meaning/buchi"
	"github.com/chanopt/chanopt/internal/meaning/claim"
	"github.com/chanopt/chanopt/internal/meaning/model"
)

// provable sets aside the formulas and claims of which nothing can ever be proved, so that they do
// not keep the other properties from a smaller model.
func provable(ctx context.Context, m *engine.Model) (names []string, aside []result.Rejection) {
	for _, p := range m.Program().Properties {
		if obstacle := obstacleOf(ctx, p); obstacle != nil {
			aside = append(aside, result.Rejection{Reason: "the property " + p.Name + " is left out: " + obstacle.Reason, At: obstacle.Span})
		} else {
			names = append(names, p.Name)
		}
	}
	return names, aside
}

func obstacleOf(ctx context.Context, p *model.Property) *model.Caveat {
	if p.Caveat != nil || p.Kind != model.Formula && p.Kind != model.Claim {
		return p.Caveat
	}
	_, err := claim.Compile(ctx, p)
	if unsupported, is := errors.AsType[*claim.UnsupportedError](err); is {
		return &model.Caveat{Reason: unsupported.Reason, Span: unsupported.Span}
	} else if errors.Is(err, buchi.ErrTooLarge) {
		return &model.Caveat{Reason: err.Error(), Span: p.Span}
	}
	return nil
}

package suggest

import (
	"context"

	"github.com/chanopt/chanopt/internal/engine/certify"
	"github.com/chanopt/chanopt/internal/engine/result"
	"github.com/chanopt/chanopt/internal/public"
)

// Certificate returns the proofs as a file for the program chanopt-check. Its result is [Recommendation.Text];
// after [Options.InPlace], it is the model's own files with the edits.
func (r *Recommendation) Certificate(ctx context.Context) ([]byte, error) {
	c, err := result.Of(r).Certificate(ctx)
	if err != nil {
		return nil, public.Error(err)
	}
	return certify.Bytes(c)
}

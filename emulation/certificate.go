package emulation

import (
	"context"

	"github.com/chanopt/chanopt/internal/engine/certify"
	"github.com/chanopt/chanopt/internal/engine/result"
	"github.com/chanopt/chanopt/internal/public"
)

// Certificate returns the proofs as a file for the program chanopt-check. It is an error if
// nothing was proved, or if the comparison was made by [CompareStructure].
func (c *Comparison) Certificate(ctx context.Context) ([]byte, error) {
	made, err := result.Of(c).Certificate(ctx)
	if err != nil {
		return nil, public.Error(err)
	}
	return certify.Bytes(made)
}

package budget

import (
	"context"
	"time"
)

// WithShare returns a context with so many parts of the time that is left, if that is limited.
func WithShare(ctx context.Context, parts, of int) (context.Context, context.CancelFunc) {
	if deadline, limited := ctx.Deadline(); limited {
		return context.WithTimeout(ctx, time.Until(deadline)/time.Duration(of)*time.Duration(parts))
	}
	return context.WithCancel(ctx)
}

package differential

import (
	"context"

	"github.com/chanopt/chanopt/internal/model"
	"github.com/chanopt/chanopt/internal/spin"
	"github.com/chanopt/chanopt/internal/verify"
)

// explain names the known difference from Spin that accounts for a disagreement, if one does.
func (t *trial) explain(ctx context.Context, p *model.Property, ours verify.Result, theirs spin.Result) string {
	switch {
	case t.Fair && ours.Verdict == verify.Fails && ours.Run.Cycle == len(ours.Run.Steps):
		return "pan -f passes a run that ends in violation"
	case t.Fair && theirs.Error == "accept stutter":
		return "pan -f takes an end just after an accept label for a cycle"
	case p.Kind == model.Trace && t.program.Channels[0].Capacity == 0 && ours.Verdict == verify.Holds:
		return "a rendezvous send that nobody receives is an event to Spin's trace"
	}
	return ""
}

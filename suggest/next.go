package suggest

import (
	"context"
	"slices"
	"time"

	"github.com/chanopt/chanopt/internal/engine/result"
	"github.com/chanopt/chanopt/internal/public"
	"github.com/chanopt/chanopt/parser"
	"github.com/chanopt/chanopt/suggest/internal/forecast"
)

// Outlook is how a run of Spin is expected to end. It is an estimate, and no proof.
type Outlook string

// The outlooks.
const (
	Finishes Outlook = "finishes" // its states were counted to the end, and fit in memory
	Errs     Outlook = "error"    // the count met an error, at which Spin stops
	Likely   Outlook = "likely"   // it is estimated to fit several times over
	Unlikely Outlook = "unlikely"
	Unknown  Outlook = "unknown"
)

// Check is Spin's search for one property of a recommended model.
type Check struct {
	Property string
	// Flags stand between spin and the model's file.
	Flags []string
	// Outlook is for a Spin with [Options.MaxMemory], and at least 2 GiB.
	Outlook Outlook
	// States, Memory (in bytes) and Depth are counts or estimates; lower bounds if the outlook is Unknown.
	States, Memory, Depth int64
	// Verdict is "holds" or "fails" if a short run of chanopt's own checker has settled the property.
	Verdict string
}

// Checks says how to run Spin on [Recommendation.Text], and what to expect; nil without [Options.NextStep].
func (r *Recommendation) Checks() []Check {
	var all []Check
	if next := result.Of(r).Next; next != nil {
		for _, c := range next.Checks {
			all = append(all, Check{c.Property, slices.Clone(c.Flags), Outlook(c.Outlook), c.States, c.Memory, c.Depth, string(c.Verified)})
		}
	}
	return all
}

// Part is a piece of the state, with all its elements and instances.
type Part struct {
	Kind   string // "variable", "channel" or "proctype"
	Name   string
	Values int // in a sample of states; for a proctype, the combinations of its processes' locations
	At     parser.Position
}

// Bulk returns what still makes the recommended model big, the largest first; nil if it is small, and without [Options.NextStep].
func (r *Recommendation) Bulk() []Part {
	var all []Part
	if next := result.Of(r).Next; next != nil {
		for _, p := range next.Bulk {
			all = append(all, Part{p.Kind, p.Name, p.Values, public.Position(p.At)})
		}
	}
	return all
}

// forecastTime keeps a search that ends early from making the user wait for more than its answer. It
// leaves a moment for a violation to be replayed.
func forecastTime(ctx context.Context) (context.Context, context.CancelFunc) {
	const most, moment = 8 * time.Second, 300 * time.Millisecond
	if deadline, limited := ctx.Deadline(); limited {
		return context.WithTimeout(ctx, min(max(time.Until(deadline)-moment, time.Until(deadline)/2), most))
	}
	return context.WithCancel(ctx)
}

func nextStep(ctx context.Context, r *result.Recommendation, properties []string, options Options) *result.NextStep {
	const leastMemory = 2 << 30
	next := forecast.Of(ctx, r, properties, max(options.MaxMemory, leastMemory))
	if g := &r.Gain; r.Alters() && next.States > 0 && !g.ExactAfter && !g.OnlyBytes {
		if g.StatesAfter, g.ExactAfter = next.States, true; g.StatesBefore > g.StatesAfter {
			g.Ratio = float64(g.StatesBefore) / float64(g.StatesAfter)
		}
	}
	return next
}

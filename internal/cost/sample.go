package cost

import (
	"context"
	"math"

	"github.com/chanopt/chanopt/internal/imitate"
)

const (
	// spacing is the steps of a walk for each sample: neighbouring states tell little more than one.
	spacing = 4
	// traceEvery is the steps between the points at which two walks are compared.
	traceEvery = 1000
	// mostSteps bounds the memory of the samples.
	mostSteps = 1 << 20
)

// interval is an estimate of a number of states.
type interval struct{ low, states, high float64 }

// sampler sizes a search from two independent walks. What one finds and the other does not shows
// how much both have missed.
type sampler struct {
	system  *imitate.System
	walkers [2]*imitate.Walker
	traces  []uint64
	fitted  int // the traces that size is based on
	size    interval
}

func newSampler(system *imitate.System) *sampler {
	return &sampler{system: system, walkers: [2]*imitate.Walker{system.NewWalker(1), system.NewWalker(2)}}
}

func (s *sampler) run(ctx context.Context, steps int64) error {
	for len(s.traces) == 0 || int64(len(s.traces))*traceEvery < min(steps, mostSteps) {
		for _, w := range s.walkers {
			if err := w.Run(ctx, int64(len(s.traces)+1)*traceEvery, spacing); err != nil {
				return err
			}
		}
		s.traces = append(s.traces, s.walkers[0].Trace()^s.walkers[1].Trace())
	}
	if s.fitted == len(s.traces) {
		return nil
	}
	n, err := learn(ctx, tabulate(s.system.Machine, s.walkers))
	if err != nil {
		return err
	}
	s.size, s.fitted = n.size(), len(s.traces)
	return nil
}

func (s *sampler) alike(other *sampler) bool {
	last := min(len(s.traces), len(other.traces)) - 1
	return s.traces[last] == other.traces[last]
}

var Debug func(a ...any)

// size combines two estimates that err in opposite directions.
func (n *network) size() interval {
	weighed, recall := n.weigh()
	combined := n.combinations()
	if Debug != nil {
		Debug(n.table.rows, len(n.nodes), weighed, combined, recall)
	}
	low, high := min(weighed, combined), max(weighed, combined)
	slack := 1.1 / recall / recall
	return interval{low / 1.1, math.Sqrt(low*high) / recall, high * slack}
}

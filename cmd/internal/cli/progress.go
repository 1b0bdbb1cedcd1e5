package cli

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chanopt/chanopt/internal/base/budget"
	"github.com/chanopt/chanopt/internal/search/levels"
)

const (
	progressDelay    = time.Second
	progressInterval = 250 * time.Millisecond
	eraseLine        = "\r\x1b[K"
)

// showProgress keeps one line of a terminal up to date, until erase is called.
func showProgress(ctx context.Context, o *output) (_ context.Context, erase func()) {
	if !o.terminal {
		return ctx, func() {}
	}
	var latest atomic.Pointer[progress]
	latest.Store(&progress{Progress: budget.Progress{Phase: "working"}})
	done := make(chan struct{})
	var painter sync.WaitGroup
	painter.Go(func() {
		var meter meter
		began := time.Now()
		for wait := progressDelay; ; wait = progressInterval {
			select {
			case <-done:
				if wait != progressDelay {
					o.printf(eraseLine)
				}
				return
			case now := <-time.After(wait):
				o.printf("%s%s", eraseLine, o.paint(faint, meter.line(*latest.Load(), now.Sub(began))))
			}
		}
	})
	ctx = budget.WithProgress(ctx, func(p budget.Progress) { latest.Store(&progress{Progress: p}) })
	ctx = context.WithValue(ctx, levelsKey{}, func(p levels.Progress) {
		latest.Store(&progress{budget.Progress{Phase: p.Stage, Nodes: p.States, Bytes: p.Disk}, p.Level})
	})
	return ctx, sync.OnceFunc(func() { close(done); painter.Wait() })
}

// progress has a level if it is that of a search in a folder. Its bytes are then those on the disk.
type progress struct {
	budget.Progress
	level uint32
}

type levelsKey struct{}

// levelsShown returns what a search in a folder reports to, or nil if no progress is shown.
func levelsShown(ctx context.Context) func(levels.Progress) {
	show, _ := ctx.Value(levelsKey{}).(func(levels.Progress))
	return show
}

// meter works out the rate between one report of a phase and the next. The tasks of a search in a
// folder end in bursts, so its rate is that since its first report.
type meter struct {
	last, from progress
	at         time.Duration // of from
	rate       float64
}

func (m *meter) line(p progress, elapsed time.Duration) string {
	if p != m.last {
		grown, goesOn := p.Nodes, p.Phase == m.last.Phase && p.Nodes >= m.last.Nodes
		if goesOn {
			grown -= m.from.Nodes
		} else if p.level > 0 { // the search may have been resumed
			grown = 0
		}
		if m.rate, m.last = float64(grown)/(elapsed-m.at).Seconds(), p; !goesOn || p.level == 0 {
			m.from, m.at = p, elapsed
		}
	}
	// A line that wraps cannot be erased.
	if p.level > 0 {
		return fmt.Sprintf("%ds  %s: level %d, %d states, %.0f/s, %s on disk",
			int(elapsed.Seconds()), p.Phase, p.level, p.Nodes, m.rate, budget.FormatBytes(p.Bytes))
	}
	return fmt.Sprintf("%ds  %.28s: %d nodes, %.0f/s, %s",
		int(elapsed.Seconds()), p.Phase, p.Nodes, m.rate, budget.FormatBytes(p.Bytes))
}

package cli

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/chanopt/chanopt/internal/base/budget"
)

// programMemory is about what the program needs before it searches. The collector does not count
// the part that is its code.
const (
	programMemory = 40 << 20
	codeMemory    = 28 << 20
)

// searchMemory is what the searches may hold.
func (f *budgetFlags) searchMemory() int64 {
	return max(int64(f.memory)-programMemory, int64(f.memory)/3)
}

// heapMemory is what may be in use in all. It is below the collector's limit, as garbage comes on top.
func (f *budgetFlags) heapMemory() int64 {
	return max(f.searchMemory()+f.searchMemory()/32, programMemory)
}

// halved returns a context with half of the budget that start has just given.
func halved(ctx context.Context, f *budgetFlags) (context.Context, context.CancelFunc) {
	ctx, unwatch := watchHeap(ctx, f.heapMemory()/2)
	ctx, cancel := withTimeout(ctx, f.timeout/2)
	return ctx, func() { cancel(); unwatch() }
}

func withTimeout(ctx context.Context, timeout duration) (context.Context, context.CancelFunc) {
	if timeout == 0 {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, time.Duration(timeout))
}

// interruptible returns a context that ends at Ctrl-C. A second Ctrl-C ends the program.
func interruptible() (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

// startOnce is start for a command that does one piece of work, which Ctrl-C ends.
func (a *app) startOnce(f *budgetFlags) (ctx context.Context, stop func()) {
	interrupt, release := interruptible()
	ctx, end := a.start(interrupt, f)
	return ctx, func() { end(); release() }
}

// start returns the context for one piece of work, and shows its progress. Call stop before printing.
func (a *app) start(parent context.Context, f *budgetFlags) (ctx context.Context, stop func()) {
	ctx, cancel := f.limit(parent)
	ctx, erase := showProgress(ctx, a.stderr)
	return ctx, func() { cancel(); erase() }
}

// limit returns a context with the budget, to which it also holds the runtime.
func (f *budgetFlags) limit(parent context.Context) (context.Context, context.CancelFunc) {
	// The collector would run without pause if its limit were all that the searches may hold.
	searches := f.searchMemory()
	debug.SetMemoryLimit(searches + searches/16 + programMemory - codeMemory)
	if f.jobs > 0 && f.jobs < runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(f.jobs)
	}
	ctx := budget.WithMemory(parent, searches)
	ctx, unwatch := watchHeap(ctx, f.heapMemory())
	ctx, cancel := withTimeout(ctx, f.timeout)
	return ctx, func() { cancel(); unwatch() }
}

package cli

import (
	"context"
	"errors"
	"math"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/chanopt/chanopt/internal/budget"
)

const defaultTimeout = duration(30 * time.Second)

// programMemory is about what the program needs before it searches.
const programMemory = 32 << 20

// budgetFlags are the time, memory and cores that a command may use.
type budgetFlags struct {
	timeout duration
	memory  byteSize
	jobs    int // 0 for every core
}

// add registers --timeout, --max-memory and --jobs.
func (f *budgetFlags) add(command *cobra.Command) {
	f.timeout, f.memory = defaultTimeout, 2<<30
	flags := command.Flags()
	flags.Var(&f.timeout, "timeout", "stop after this `TIME` for each model, with what is known; 0 is no limit")
	flags.Var(&f.memory, "max-memory", "use at most this `SIZE` of memory")
	flags.Var((*jobCount)(&f.jobs), "jobs", "use `N` cores (default: all)")
}

// interruptible returns a context that ends at Ctrl-C. A second Ctrl-C ends the program.
func interruptible() (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

// start returns the context for one piece of work, and shows its progress. Call stop before printing.
func (a *app) start(parent context.Context, f *budgetFlags) (ctx context.Context, stop func()) {
	// The collector would run without pause if its limit were all that the searches may hold.
	memory := int64(f.memory)
	debug.SetMemoryLimit(max(memory+memory/16, 3*programMemory))
	if f.jobs > 0 && f.jobs < runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(f.jobs)
	}
	ctx = budget.WithMemory(parent, max(memory-programMemory, memory/2))
	ctx, unwatch := watchHeap(ctx, max(memory, 2*programMemory))
	cancel := func() {}
	if f.timeout > 0 {
		ctx, cancel = context.WithTimeout(ctx, time.Duration(f.timeout))
	}
	ctx, erase := showProgress(ctx, a.stderr)
	return ctx, func() { cancel(); unwatch(); erase() }
}

// duration is a time such as 90s or 5m. A bare number is seconds.
type duration time.Duration

func (d *duration) Type() string   { return "time" }
func (d *duration) String() string { return time.Duration(*d).String() }

func (d *duration) Set(text string) error {
	parsed, err := time.ParseDuration(text)
	if err != nil {
		parsed, err = time.ParseDuration(text + "s")
	}
	if err != nil || parsed < 0 {
		return errors.New("write a time such as 30s or 5m")
	}
	*d = duration(parsed)
	return nil
}

// byteSize is a size such as 512MiB or 2G. Every unit is a power of 1024, as in Spin.
type byteSize int64

func (s *byteSize) Type() string { return "size" }

func (s *byteSize) String() string { return budget.FormatBytes(int64(*s)) }

func (s *byteSize) Set(text string) error {
	digits := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(text), "b"), "i")
	shift := 0
	if digits != "" {
		shift = 10 * (strings.IndexByte("kmgt", digits[len(digits)-1]) + 1)
	}
	if shift > 0 {
		digits = digits[:len(digits)-1]
	}
	number, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if size := math.Ldexp(number, shift); err == nil && size >= 1<<20 && size < 1<<62 {
		*s = byteSize(size)
		return nil
	}
	return errors.New("write a size of at least 1MiB, such as 512MiB or 2GiB")
}

type jobCount int

func (n *jobCount) Type() string   { return "number" }
func (n *jobCount) String() string { return strconv.Itoa(int(*n)) }

func (n *jobCount) Set(text string) error {
	parsed, err := strconv.Atoi(text)
	if err != nil || parsed < 0 || parsed > 1024 {
		return errors.New("write a number of cores from 1 to 1024")
	}
	*n = jobCount(parsed)
	return nil
}

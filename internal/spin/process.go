package spin

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"
)

// Available returns an error that wraps ErrMissing unless Spin and a C compiler are on the PATH.
func Available() error {
	_, err := findCompiler()
	return err
}

// findCompiler returns one of a few fixed names, which are safe to pass to Spin's shell.
func findCompiler() (string, error) {
	if _, err := exec.LookPath("spin"); err != nil {
		return "", fmt.Errorf("%w: spin is not on the PATH; install it from your system's packages or spinroot.com", ErrMissing)
	}
	for _, name := range []string{"gcc", "cc", "clang"} {
		if _, err := exec.LookPath(name); err == nil {
			return name, nil
		}
	}
	return "", fmt.Errorf("%w: Spin needs a C compiler, and none of gcc, cc and clang is on the PATH", ErrMissing)
}

// QuickestCompiler returns the Options.Compiler for many small models: tcc, if it is installed.
func QuickestCompiler() string {
	if _, err := exec.LookPath("tcc"); err == nil {
		return "tcc"
	}
	return ""
}

// outcome is how a program ended.
type outcome struct {
	output   string
	failed   bool
	timedOut bool
	took     time.Duration
}

// grace is how long a program that is out of time has to print what it found.
const grace = 2 * time.Second

// run runs a program with no shell. When ctx ends, the program is killed with all that it started.
func run(ctx context.Context, dir string, timeout time.Duration, program string, args ...string) (outcome, error) {
	limited, cancel := context.WithTimeout(ctx, timeout+grace)
	defer cancel()
	var output clipped
	cmd := exec.CommandContext(limited, program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = dir, &output, &output, grace
	cmd.Env = append(cmd.Environ(), "LC_ALL=C", "TMPDIR="+dir)
	killTreeOnCancel(cmd)
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return outcome{}, err
	}
	interrupt := time.AfterFunc(timeout, func() { _ = cmd.Process.Signal(os.Interrupt) })
	err := cmd.Wait()
	result := outcome{string(slices.Concat(output.head, output.tail)), err != nil, !interrupt.Stop(), time.Since(began)}
	var exit *exec.ExitError
	if ctx.Err() != nil || errors.As(err, &exit) || result.timedOut {
		err = ctx.Err()
	}
	return result, err
}

// clipped keeps the start and the end of an output that may be endless.
type clipped struct{ head, tail []byte }

func (c *clipped) Write(p []byte) (int, error) {
	const keep = 1 << 20
	if len(c.head) < keep {
		c.head = append(c.head, p...)
	} else if c.tail = append(c.tail, p...); len(c.tail) > 2*keep {
		c.tail = slices.Clone(c.tail[len(c.tail)-keep:])
	}
	return len(p), nil
}

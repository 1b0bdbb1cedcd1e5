package cli

import (
	"context"
	"errors"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	"github.com/chanopt/chanopt/cmd/internal/lsp"
	"github.com/chanopt/chanopt/internal/base/release"
)

func newLSPCommand(a *app) *cobra.Command {
	var input inputFlags
	var editor int
	command := &cobra.Command{
		Use:   "lsp",
		Short: "Serve the same answers to an editor",
		Long: `lsp is a language server, on standard input and output. An editor starts it.
It lints as you type, runs suggest when you save, and offers the rewrite as a code action.
A lens on each property verifies it, and leads through a violation.`,
		Example: "  chanopt lsp -DN=3",
		Args:    arguments(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			defer debug.SetGCPercent(debug.SetGCPercent(quickGCPercent))
			defer debug.SetMemoryLimit(debug.SetMemoryLimit(quickMemoryLimit))
			err := lsp.Serve(command.Context(), a.stdin, a.stdout.w, lsp.Options{Version: release.Version(), Input: input.Options, Editor: editor, Limit: limitVerification})
			if errors.Is(err, lsp.ErrNoShutdown) {
				a.raise(statusFailed)
				return nil
			}
			return err
		},
	}
	input.add(command)
	command.Flags().Bool("stdio", true, "use standard input and output, as it always does; some editors pass this")
	command.Flags().IntVar(&editor, "clientProcessId", 0, "end when the editor's process `PID` does")
	return command
}

// limitVerification gives a search of the server the budget that verify would have, and then returns its memory to the system.
func limitVerification(parent context.Context, timeout time.Duration, bytes int64) (context.Context, func()) {
	ctx, stop := (&budgetFlags{timeout: duration(timeout), memory: byteSize(bytes)}).limit(parent)
	return ctx, func() {
		stop()
		debug.SetMemoryLimit(quickMemoryLimit)
		debug.FreeOSMemory()
	}
}

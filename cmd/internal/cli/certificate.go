package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/chanopt/chanopt/internal/text/save"
)

func addCertificateFlag(command *cobra.Command, path *string) {
	command.Flags().StringVar(path, "certificate", "", "write the proofs to `FILE`, for chanopt-check")
}

// writeCertificate has a budget of its own, as the search may have used up the first.
func (a *app) writeCertificate(path string, f *budgetFlags, certificate func(context.Context) ([]byte, error)) error {
	if path == "" {
		return nil
	}
	ctx, stop := a.startOnce(f)
	defer stop()
	text, err := certificate(ctx)
	if err != nil {
		return fmt.Errorf("%s is not written: %w", path, err)
	}
	return save.File(path, text)
}

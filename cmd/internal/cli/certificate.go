package cli

import (
	"context"
	"errors"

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
		return errors.New(path + " is not written: " + err.Error()) // its place may be in no file of the user's
	}
	return save.File(path, text)
}

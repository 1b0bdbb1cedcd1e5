package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

func newLSPCommand(_ *app) *cobra.Command {
	return &cobra.Command{
		Use:   "lsp",
		Short: "Serve the same answers to an editor",
		Args:  arguments(0, 0),
		RunE:  func(*cobra.Command, []string) error { return errors.ErrUnsupported },
	}
}

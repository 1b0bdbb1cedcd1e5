package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

func newLintCommand(_ *app) *cobra.Command {
	return &cobra.Command{
		Use:   "lint MODEL...",
		Short: "Find what is wrong or wasteful in the channels",
		Args:  arguments(1, -1),
		RunE:  func(*cobra.Command, []string) error { return errors.ErrUnsupported },
	}
}

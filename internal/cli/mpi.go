package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

func newMPICommand(_ *app) *cobra.Command {
	return &cobra.Command{
		Use:   "mpi PATH_MODEL",
		Short: "Translate an MPI path model to Promela, and measure it",
		Args:  arguments(1, 1),
		RunE:  func(*cobra.Command, []string) error { return errors.ErrUnsupported },
	}
}
